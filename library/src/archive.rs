//! Reads games out of a zip file, without trusting what it says of itself.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, FileReader, RECOMMENDED_BUFFER_SIZE, ZipArchive, ZipArchiveEntryWayfinder};

use crate::{
    file_access::open_regular,
    game_copy::{extension_of, is_resource_fork},
    loader::GameIdentifier,
};

/// Entries past these limits are left out.
const MAX_ENTRIES: usize = 100_000;
const MAX_UNPACKED_LEN: u64 = 4 << 30;

/// An open zip file.
pub(crate) struct Archive {
    pub(crate) path: PathBuf,
    /// The members that may be games, in the archive's order.
    pub(crate) names: Vec<String>,
    members: HashMap<String, (ZipArchiveEntryWayfinder, CompressionMethod)>,
    zip: ZipArchive<FileReader>,
}

impl Archive {
    pub(crate) fn open(path: &Path, loader: &impl GameIdentifier) -> io::Result<Self> {
        let file = open_regular(path, File::options().read(true))?;
        // Members that are together longer than the file overlap, which only a zip bomb's do.
        let mut packed_len_left = file.metadata()?.len();
        let mut unpacked_len_left = MAX_UNPACKED_LEN;
        let mut buffer = vec![0; RECOMMENDED_BUFFER_SIZE];
        let zip = ZipArchive::from_file(file, &mut buffer).map_err(io::Error::other)?;
        let (mut names, mut members) = (Vec::new(), HashMap::new());
        let mut entries = zip.entries(&mut buffer);
        for _ in 0..MAX_ENTRIES {
            let Some(entry) = entries.next_entry().map_err(io::Error::other)? else { break };
            let name = String::from_utf8_lossy(entry.file_path().as_bytes()).replace('\\', "/");
            let is_game = loader.is_game_extension(&extension_of(name.as_ref())) && !is_resource_fork(name.as_ref());
            let (packed_len, unpacked_len) = (entry.compressed_size_hint(), entry.uncompressed_size_hint());
            let fits = packed_len <= packed_len_left && unpacked_len <= unpacked_len_left.min(loader.max_game_len());
            if is_game && fits && !entry.is_dir() && !members.contains_key(&name) {
                packed_len_left -= packed_len;
                unpacked_len_left -= unpacked_len;
                members.insert(name.clone(), (entry.wayfinder(), entry.compression_method()));
                names.push(name);
            }
        }
        Ok(Self { path: path.into(), names, members, zip })
    }

    /// Unpacks no more than the member claims to hold, and checks its CRC.
    pub(crate) fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let &(place, method) = self.members.get(name).ok_or(io::ErrorKind::NotFound)?;
        let entry = self.zip.get_entry(place).map_err(io::Error::other)?;
        let unpacker: Box<dyn Read> = match method {
            CompressionMethod::STORE => Box::new(entry.reader()),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(entry.reader())),
            _ => return Err(io::Error::other("it is not compressed with Deflate")),
        };
        let mut bytes = Vec::new();
        entry.verifying_reader(unpacker.take(place.uncompressed_size_hint())).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
