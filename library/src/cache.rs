//! What earlier searches have learnt, so that a file that has not changed is not read again.
//!
//! The file is a checksum and then the records. It is no stored format: one that can't be used is just written afresh.

use std::{
    collections::{HashMap, HashSet},
    error::Error,
    path::{Path, PathBuf},
};

use contra_player::GameId;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    file_access::{create_private_folders, read_whole, write_beside},
    stamps::Stamp,
};

/// Raise it whenever a record or a stamp changes its meaning.
const FORMAT: u64 = 1;
const MAX_FILE_LEN: usize = 32 << 20;
/// Records that this run had no use for are kept too, since the next may load a game from another folder.
const MAX_UNUSED_RECORDS: usize = 50_000;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Record {
    /// With none, the file is no game that can be played.
    Game(Option<GameId>),
    /// The names of the members that may be games.
    Archive(Vec<String>),
}

pub(crate) struct Cache {
    path: Option<PathBuf>,
    /// Of the checksum, so that another version's file fails it.
    seed: u64,
    records: HashMap<Stamp, Record>,
    used: HashSet<Stamp>,
    is_changed: bool,
}

impl Cache {
    pub(crate) fn read(path: Option<PathBuf>, loader_version: &str) -> Self {
        let seed = xxh3_64_with_seed(loader_version.as_bytes(), FORMAT);
        let records = path.as_deref().and_then(|path| read_records(path, seed)).unwrap_or_default();
        Self { path, seed, records, used: HashSet::new(), is_changed: false }
    }

    pub(crate) fn get(&mut self, stamp: Stamp) -> Option<&Record> {
        self.used.insert(stamp);
        self.records.get(&stamp)
    }

    pub(crate) fn insert(&mut self, stamp: Stamp, record: Record) {
        self.used.insert(stamp);
        self.records.insert(stamp, record);
        self.is_changed = true;
    }

    pub(crate) fn forget(&mut self, stamp: Stamp) {
        self.is_changed |= self.records.remove(&stamp).is_some();
    }

    pub(crate) fn write_if_changed(&mut self) {
        if std::mem::take(&mut self.is_changed)
            && let Some(path) = &self.path
            && let Err(error) = self.write(path)
        {
            log::warn!("Can't write the library's cache, so the next search reads every game again: {error}");
        }
    }

    fn write(&self, path: &Path) -> Result<(), Box<dyn Error>> {
        let (mut kept, unused): (Vec<_>, Vec<_>) =
            self.records.iter().partition(|(stamp, _)| self.used.contains(stamp));
        kept.extend(unused.into_iter().take(MAX_UNUSED_RECORDS));
        let records = bincode::serde::encode_to_vec(kept, bincode::config::standard())?;
        let checksum = xxh3_64_with_seed(&records, self.seed).to_le_bytes();
        create_private_folders(path.parent().unwrap_or(path))?;
        write_beside(path, &[&checksum[..], &records].concat())?.persist(path)?;
        Ok(())
    }
}

fn read_records(path: &Path, seed: u64) -> Option<HashMap<Stamp, Record>> {
    let file = read_whole(path, MAX_FILE_LEN as u64).ok()?;
    let (checksum, records) = file.split_first_chunk()?;
    if u64::from_le_bytes(*checksum) != xxh3_64_with_seed(records, seed) {
        return None;
    }
    let config = bincode::config::standard().with_limit::<{ 2 * MAX_FILE_LEN }>();
    let (records, _): (Vec<(Stamp, Record)>, _) = bincode::serde::decode_from_slice(records, config).ok()?;
    Some(records.into_iter().collect())
}
