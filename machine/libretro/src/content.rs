//! A game's file, and what it is known by.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use tempfile::TempDir;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

/// A longer file is a disc, which is known by samples of it so that it loads at once.
const MAX_WHOLE_LEN: u64 = 64 << 20;
const SAMPLES: u64 = 256;
const SAMPLE_LEN: u64 = 16 << 10;
/// Old copiers put this many bytes before a cartridge's ROM.
const COPIER_HEADER_LEN: usize = 512;
const COPIER_EXTENSIONS: [&str; 8] = ["smc", "sfc", "swc", "fig", "pce", "sgx", "sms", "gg"];
const CHUNKS: usize = 32;

/// The game to load.
#[derive(Clone, Copy)]
pub struct Content<'a> {
    /// Its file.
    pub path: &'a Path,
    /// The game's own name, without that of any archive. A core may name files after it.
    pub file_name: &'a Path,
    /// What is in its file, if the frontend has read it, and perhaps patched it.
    pub data: Option<&'a [u8]>,
}

/// What other players are told of a game's content.
pub(crate) struct Fingerprint {
    pub(crate) id: [u8; 16],
    pub(crate) chunk_hashes: Vec<u16>,
}

impl Content<'_> {
    /// For a core that reads the file itself: writes the data to a temporary folder, if it is patched or from an archive.
    pub(crate) fn copy_if_not_on_disk(&self, save_folder: Option<&Path>) -> io::Result<Option<(TempDir, PathBuf)>> {
        let is_on_disk = |data: &[u8]| {
            regular_len(self.path).is_ok_and(|len| len == data.len() as u64)
                && fs::read(self.path).is_ok_and(|file| file == data)
        };
        let Some(data) = self.data.filter(|data| !is_on_disk(data)) else { return Ok(None) };
        // Android gives an app no folder for temporary files.
        let folder = TempDir::new().or_else(|error| TempDir::new_in(save_folder.ok_or(error)?))?;
        let path = folder.path().join(self.file_name);
        fs::write(&path, data)?;
        Ok(Some((folder, path)))
    }

    /// What a core that doesn't read the file itself is given. bsnes-mercury misreads many ROMs behind a copier's header,
    /// and two copies that count as one game must play alike.
    pub(crate) fn read(&self) -> io::Result<Vec<u8>> {
        let file: Cow<'_, [u8]> = match self.data {
            Some(data) => data.into(),
            None => regular_len(self.path).and_then(|_| fs::read(self.path))?.into(),
        };
        Ok(without_copier_header(self.path, &file).to_vec())
    }

    /// `data` is what the core is given, which is nothing if it reads the file itself.
    pub(crate) fn fingerprint(&self, data: &[u8]) -> io::Result<Fingerprint> {
        let content = if data.is_empty() { Cow::Owned(read_telling_bytes(self.path)?) } else { Cow::Borrowed(data) };
        let rom = without_copier_header(self.path, &content);
        let hash = |chunk: &[u8]| if chunk.iter().all(|byte| *byte == chunk[0]) { 0 } else { xxh3_64(chunk) as u16 };
        Ok(Fingerprint {
            id: cartridge_id(self.path, &content),
            chunk_hashes: rom.chunks(rom.len().div_ceil(CHUNKS).max(1)).map(hash).collect(),
        })
    }
}

/// What a cartridge's file with that content is known by, whichever core plays it.
pub fn cartridge_id(path: &Path, content: &[u8]) -> [u8; 16] {
    xxh3_128(without_copier_header(path, content)).to_le_bytes()
}

fn without_copier_header<'a>(path: &Path, content: &'a [u8]) -> &'a [u8] {
    let has_header = has_extension(path, &COPIER_EXTENSIONS) && content.len() % 1024 == COPIER_HEADER_LEN;
    &content[if has_header { COPIER_HEADER_LEN } else { 0 }..]
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

/// Opening a pipe would wait for ever.
fn regular_len(path: &Path) -> io::Result<u64> {
    let metadata = fs::metadata(path)?;
    if metadata.is_file() { Ok(metadata.len()) } else { Err(io::Error::other("it is not a file")) }
}

/// The bytes that tell this game from others. A playlist stands for its first disc, and a cue sheet for its tracks, so
/// that what the files are called doesn't matter.
fn read_telling_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut path = path.to_owned();
    if has_extension(&path, &["m3u"])
        && let Some(disc) = lines_of(&path)?.into_iter().find(|line| !line.is_empty() && !line.starts_with('#'))
    {
        path = path.with_file_name(disc);
    }
    if !has_extension(&path, &["cue"]) {
        return read_whole_or_samples(&path, MAX_WHOLE_LEN);
    }
    let mut bytes = Vec::new();
    for track in lines_of(&path)?.iter().filter_map(|line| file_in_cue_line(line)) {
        // The core may find a track that is named a little wrongly, and says so itself if it doesn't.
        bytes.extend(read_whole_or_samples(&path.with_file_name(track), SAMPLES * SAMPLE_LEN).unwrap_or_default());
    }
    if bytes.is_empty() { read_whole_or_samples(&path, MAX_WHOLE_LEN) } else { Ok(bytes) }
}

fn lines_of(path: &Path) -> io::Result<Vec<String>> {
    let bytes = read_whole_or_samples(path, MAX_WHOLE_LEN)?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{FEFF}').lines().map(|line| line.trim().into()).collect())
}

/// The name in a line such as `FILE "Track 1.bin" BINARY`.
fn file_in_cue_line(line: &str) -> Option<&str> {
    let (keyword, rest) = line.split_once(char::is_whitespace)?;
    let (name, _kind) = rest.rsplit_once(char::is_whitespace)?;
    keyword.eq_ignore_ascii_case("FILE").then(|| name.trim().trim_matches('"'))
}

fn read_whole_or_samples(path: &Path, max_whole_len: u64) -> io::Result<Vec<u8>> {
    let len = regular_len(path)?;
    if len <= max_whole_len {
        return fs::read(path);
    }
    let (mut file, mut bytes) = (File::open(path)?, len.to_le_bytes().to_vec());
    for sample in 0..SAMPLES {
        file.seek(SeekFrom::Start(len / SAMPLES * sample))?;
        (&mut file).take(SAMPLE_LEN).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_is_known_by_its_content_whatever_its_names_header_or_line_endings() {
        let folder = tempfile::tempdir().unwrap();
        let id_of = |name: &str, bytes: &[u8]| {
            let path = folder.path().join(name);
            fs::write(&path, bytes).unwrap();
            Content { path: &path, file_name: name.as_ref(), data: None }.fingerprint(&[]).unwrap().id
        };
        let rom = Vec::from_iter((0..4096).map(|at| (at % 251) as u8));
        let id = id_of("Track 1.bin", &rom);
        assert_eq!(id_of("copied.SMC", &[&[0; 512], &rom[..]].concat()), id);
        assert_eq!(id_of("disc.cue", b"\xEF\xBB\xBFfile \"Track 1.bin\" BINARY\r\n  TRACK 01 MODE1/2352\r\n"), id);
        assert_eq!(id_of("discs.m3u", b"# Both discs\r\ndisc.cue\r\nother.cue\r\n"), id);
        assert_ne!(id_of("other.smc", &rom[1024..]), id);
    }
}
