//! The file with a player's lasting key.

use std::io::{self, ErrorKind};

use contra_player::{
    Notice,
    notice::FileProblem,
    storage::{FilePath, Files, Folder, MAX_TEXT_LEN, decode_text, set_aside},
};
use data_encoding::HEXLOWER_PERMISSIVE;

const FILE: &str = "identity";
const MARK: &str = "contra-identity-";

fn describe(problem: FileProblem) -> Notice {
    Notice::File { name: FILE.into(), problem }
}

fn unusable(error: io::Error) -> Notice {
    Notice::CantUseSystemFolder(error.to_string())
}

/// Gives the key's secret. If there is no file, or it is damaged, a new one is made with `new_secret`.
pub fn read_or_create_identity(
    files: &mut dyn Files,
    new_secret: [u8; 32],
    notices: &mut Vec<Notice>,
) -> Result<[u8; 32], Notice> {
    let path = &Folder::System.join(FILE);
    if files.list(&Folder::System.join("")).iter().any(|entry| entry.name == FILE) {
        if let Some(secret) = read(files, path)? {
            return Ok(secret);
        }
        let new_name = set_aside(files, path).map_err(describe)?;
        notices.push(Notice::NewIdentity(Box::new(describe(FileProblem::SetAside { new_name }))));
    }
    let line = format!("{MARK}1 {}\n", HEXLOWER_PERMISSIVE.encode(&new_secret));
    match files.create(path, line.as_bytes()) {
        // If another copy of the core has got there first, its key stands.
        Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(unusable(error)),
        _ => {}
    }
    read(files, path)?.ok_or_else(|| unusable(ErrorKind::InvalidData.into()))
}

/// Gives nothing if the file is damaged.
fn read(files: &mut dyn Files, path: &FilePath) -> Result<Option<[u8; 32]>, Notice> {
    let bytes = files.read(path, MAX_TEXT_LEN).map_err(|error| describe(FileProblem::from_reading(&error)))?;
    let text = decode_text(&bytes);
    let Some((format, hex)) = text.strip_prefix(MARK).and_then(|rest| rest.split_once(' ')) else { return Ok(None) };
    match format.parse::<u32>() {
        Ok(1) => Ok(HEXLOWER_PERMISSIVE.decode(hex.trim().as_bytes()).ok().and_then(|secret| secret.try_into().ok())),
        Ok(2..) => Err(describe(FileProblem::FromNewerVersion)),
        _ => Ok(None),
    }
}
