//! The state file, which users keep and peers send. `docs/formats.md` gives its layout.

use std::{
    borrow::Cow,
    panic::{AssertUnwindSafe, catch_unwind},
};

use contra_machine::{SaveOwner, StateError};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    board::Board,
    cheat::{Cheat, MAX_CHEATS},
    console::{Console, Output},
    constants::EMULATION_REVISION,
    controls::{Adapter, Controls},
    difference,
    engine_state::EngineState,
    flash::Flash,
    overclock::MAX_OVERCLOCK,
    snapshot::{Additions, ENCODING, Snapshot},
    zapper_light::ZapperLight,
};

const MAGIC: &[u8; 8] = b"CONTRA\x1aS";
const FORMAT_VERSION: u16 = 1;
/// Magic, format version, the body's length and its checksum.
const HEADER_LEN: usize = 8 + 2 + 4 + 8;
const SETTINGS: [u8; 4] = *b"SETT";
const CHEATS: [u8; 4] = *b"CHTS";
/// Left out with two pads.
const ADAPTER: [u8; 4] = *b"PADS";
/// Left out with no Zapper.
const ZAPPER_LIGHT: [u8; 4] = *b"GLOW";
/// Left out while they are all at their defaults.
const ADDITIONS: [u8; 4] = *b"REV2";
const ENGINE: LargeSection = LargeSection { plain: *b"TNES", deflated: *b"TNEZ" };
/// Left out unless the game has changed its flash chip.
const FLASH: LargeSection = LargeSection { plain: *b"FLSH", deflated: *b"FLSZ" };
const MAX_INFLATED_LEN: usize = 1 << 20;
/// Room for every cheat, a Zapper, the additions, and the engine's few fields that come and go.
const SLACK: usize = MAX_CHEATS * 5 + size_of::<ZapperLight>() + size_of::<Additions>() + 256;

/// The two tags of a section that is worth compressing.
struct LargeSection {
    plain: [u8; 4],
    deflated: [u8; 4],
}

#[derive(Clone, Copy)]
enum Compression {
    None,
    Deflate,
}

/// What a state file holds.
struct Contents {
    settings: Settings,
    cheats: Vec<Cheat>,
    engine: EngineState,
    flash_changes: Vec<u8>,
    additions: Additions,
}

#[derive(Serialize, Deserialize)]
struct Settings {
    emulation_revision: u16,
    game: [u8; 16],
    /// Its battery save is another player's.
    borrowed: bool,
    opposite_directions: bool,
    board: Board,
    #[serde(skip)]
    adapter: Adapter,
}

impl Console {
    /// A length that any state of this game can be written in.
    pub fn state_len(&self) -> usize {
        let mut bare = self.snapshot();
        bare.cheats = [].into();
        bare.adapter = Adapter::None;
        bare.engine.zapper_light = None;
        let flash_len = bare.flash.take().map_or(0, |flash| flash.max_changes_len());
        self.encode(&bare, SaveOwner::ThisPlayer, Compression::None).len() + flash_len + SLACK
    }

    /// Writes a snapshot of this game, padded to fill `file`.
    pub fn write_state(&self, snapshot: &Snapshot, owner: SaveOwner, file: &mut [u8]) -> Result<(), StateError> {
        let mut bytes = self.encode(snapshot, owner, Compression::None);
        if bytes.len() > file.len() {
            // A host's copy of the game declares more RAM than this one.
            bytes = self.encode(snapshot, owner, Compression::Deflate);
        }
        let (used, padding) = file.split_at_mut_checked(bytes.len()).ok_or(StateError::NoRoom)?;
        used.copy_from_slice(&bytes);
        padding.fill(0);
        Ok(())
    }

    /// A snapshot of this game as a state that is small enough to send. Its save is marked as another player's.
    pub fn pack_state(&self, snapshot: &Snapshot) -> Vec<u8> {
        self.encode(snapshot, SaveOwner::AnotherPlayer, Compression::Deflate)
    }

    fn encode(&self, snapshot: &Snapshot, owner: SaveOwner, compression: Compression) -> Vec<u8> {
        let engine = &snapshot.engine;
        let Snapshot { board, opposite_directions, adapter, .. } = *snapshot;
        let (game, borrowed) = (self.cartridge.id(), owner == SaveOwner::AnotherPlayer);
        let settings =
            Settings { emulation_revision: EMULATION_REVISION, game, borrowed, opposite_directions, board, adapter };
        let memory = [&engine.ram[..], &encode(&engine.registers), &engine.cartridge_ram].concat();
        let mut body = Vec::with_capacity(memory.len() + SLACK);
        let sections =
            [(SETTINGS, encode(&settings)), (CHEATS, encode(&*snapshot.cheats)), ENGINE.pack(memory, compression)];
        let flash = snapshot.changed_flash().map(|flash| FLASH.pack(flash.changes.to_vec(), compression));
        let adapter = (adapter != Adapter::None).then(|| (ADAPTER, encode(&adapter)));
        let zapper_light = engine.zapper_light.as_ref().map(|zapper_light| (ZAPPER_LIGHT, encode(zapper_light)));
        let additions = snapshot.additions().map(|additions| (ADDITIONS, encode(&additions)));
        for (tag, section) in sections.into_iter().chain(adapter).chain(zapper_light).chain(additions).chain(flash) {
            body.extend_from_slice(&tag);
            body.extend_from_slice(&(section.len() as u32).to_le_bytes());
            body.extend_from_slice(&section);
        }
        let (len, checksum) = ((body.len() as u32).to_le_bytes(), xxh3_64(&body).to_le_bytes());
        [&MAGIC[..], &FORMAT_VERSION.to_le_bytes(), &len, &checksum, &body].concat()
    }

    /// Reads a state of this game and checks its layout and ranges. This console is left as it was.
    pub fn read_state(&self, file: &[u8]) -> Result<(Snapshot, SaveOwner), StateError> {
        let Contents { settings, cheats, engine, flash_changes, additions } = decode_file(file)?;
        let Settings { board, borrowed, opposite_directions, adapter, .. } = settings;
        let Additions { work_ram, ram_protection, overclock, mat } = additions;
        let board = Board { work_ram, ..board };
        if settings.game != self.cartridge.id() {
            return Err(StateError::OtherGame);
        }
        if board.mapper != self.board.mapper || !board.is_buildable() {
            return Err(StateError::Damaged("board"));
        }
        if overclock > MAX_OVERCLOCK {
            return Err(StateError::Damaged("overclock"));
        }
        let rebuilt = (board != self.board).then(|| Self::on_board(&self.cartridge, board));
        let rebuilt = rebuilt.transpose().map_err(|_| StateError::Damaged("board"))?;
        let on_board = rebuilt.as_ref().unwrap_or(self);
        if let Some(part) = engine.impossible_part(&on_board.bus) {
            return Err(StateError::Damaged(part));
        }
        let flash = match &on_board.flash {
            Some(flash) if *flash.changes == *flash_changes => Some(flash.clone()),
            Some(_) => {
                Some(Flash::with_changes(self.cartridge.prg(), &flash_changes).ok_or(StateError::Damaged("flash"))?)
            }
            None if flash_changes.is_empty() => None,
            None => return Err(StateError::Damaged("flash")),
        };
        let snapshot = Snapshot {
            flash,
            board,
            battery: on_board.battery_range(),
            cheats: cheats.into(),
            opposite_directions,
            adapter,
            engine,
            ram_protection,
            overclock,
            mat,
            is_from_revision_1: settings.emulation_revision == 1,
        };
        Ok((snapshot, if borrowed { SaveOwner::AnotherPlayer } else { SaveOwner::ThisPlayer }))
    }

    /// Runs a frame from `snapshot`, to find faults that no range check can. This console is left as it was,
    /// apart from its last picture.
    pub fn try_out(&mut self, snapshot: &Snapshot) -> Result<(), StateError> {
        let before = self.snapshot();
        let ran = catch_unwind(AssertUnwindSafe(|| {
            self.restore(snapshot);
            self.run_frame(Controls::default(), Output { picture: true, ..Output::default() }).is_ok()
        }));
        self.restore(&before);
        ran.is_ok_and(|ran| ran).then_some(()).ok_or(StateError::Damaged("the console can't run it"))
    }
}

/// Names the first part in which two state files differ, with both values. It needs no ROM.
pub fn first_difference(ours: &[u8], theirs: &[u8]) -> Result<Option<String>, StateError> {
    let describe = |file| {
        let Contents { settings, cheats, engine, flash_changes, additions } = decode_file(file)?;
        Ok([
            ("game", serde_json::json!(settings.game)),
            ("board", serde_json::json!(settings.board)),
            ("opposite_directions", settings.opposite_directions.into()),
            ("adapter", serde_json::json!(settings.adapter)),
            ("cheats", serde_json::json!(cheats)),
            ("additions", serde_json::json!(additions)),
            ("ram", serde_json::json!(engine.ram[..])),
            ("cartridge_ram", serde_json::json!(engine.cartridge_ram)),
            ("flash_changes", serde_json::json!(flash_changes)),
            ("registers", serde_json::json!(engine.registers)),
        ])
    };
    let (ours, theirs) = (describe(ours)?, describe(theirs)?);
    Ok(ours.iter().zip(&theirs).find_map(|((part, ours), (_, theirs))| difference::first(part, ours, theirs)))
}

fn encode(value: &(impl Serialize + ?Sized)) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, ENCODING).expect("writing to memory can't fail")
}

fn decode<'a, T: DeserializeOwned>(bytes: &'a [u8], part: &'static str) -> Result<(T, &'a [u8]), StateError> {
    let (value, used) = bincode::serde::decode_from_slice(bytes, ENCODING).map_err(|_| StateError::Damaged(part))?;
    Ok((value, &bytes[used..]))
}

fn decode_file(file: &[u8]) -> Result<Contents, StateError> {
    let body = checked_body(file)?;
    let missing = || StateError::Damaged("a section is missing");
    let (mut settings, _): (Settings, _) = decode(section(body, SETTINGS).ok_or_else(missing)?, "settings")?;
    if settings.emulation_revision > EMULATION_REVISION {
        return Err(StateError::Newer);
    }
    if let Some(adapter) = section(body, ADAPTER) {
        (settings.adapter, _) = decode(adapter, "adapter")?;
    }
    let (cheats, _): (Vec<Cheat>, _) = decode(section(body, CHEATS).ok_or_else(missing)?, "cheats")?;
    if cheats.len() > MAX_CHEATS {
        return Err(StateError::Damaged("cheats"));
    }
    let memory = ENGINE.unpack(body)?.ok_or_else(missing)?;
    let (ram, rest) = memory.split_first_chunk().ok_or(StateError::Damaged("RAM"))?;
    let (registers, cartridge_ram) = decode(rest, "registers")?;
    let zapper_light = section(body, ZAPPER_LIGHT).map(|section| decode(section, "Zapper")).transpose()?;
    let zapper_light = zapper_light.map(|(zapper_light, _)| zapper_light);
    let cartridge_ram = cartridge_ram.to_vec();
    let engine = EngineState { registers, ram: *ram, cartridge_ram, zapper_light, namco_levels: Default::default() };
    let additions = section(body, ADDITIONS).map(|section| decode(section, "additions")).transpose()?;
    let additions = additions.map(|(additions, _)| additions).unwrap_or_default();
    Ok(Contents { settings, cheats, engine, flash_changes: FLASH.unpack(body)?.unwrap_or_default().into(), additions })
}

impl LargeSection {
    /// Returns the tag and the bytes to write.
    fn pack(&self, content: Vec<u8>, compression: Compression) -> ([u8; 4], Vec<u8>) {
        match compression {
            Compression::None => (self.plain, content),
            Compression::Deflate => (self.deflated, miniz_oxide::deflate::compress_to_vec(&content, 3)),
        }
    }

    fn unpack<'a>(&self, body: &'a [u8]) -> Result<Option<Cow<'a, [u8]>>, StateError> {
        let Some(deflated) = section(body, self.deflated) else { return Ok(section(body, self.plain).map(Cow::from)) };
        let inflated = miniz_oxide::inflate::decompress_to_vec_with_limit(deflated, MAX_INFLATED_LEN);
        inflated.map(|content| Some(content.into())).map_err(|_| StateError::Damaged("compression"))
    }
}

fn checked_body(file: &[u8]) -> Result<&[u8], StateError> {
    if !file.starts_with(MAGIC) && !MAGIC.starts_with(file) {
        return Err(StateError::Foreign);
    }
    let (header, rest) = file.split_at_checked(HEADER_LEN).ok_or(StateError::Truncated)?;
    let ((version, len, checksum), _): ((u16, u32, u64), _) = decode(&header[MAGIC.len()..], "header")?;
    if version != FORMAT_VERSION {
        return Err(if version > FORMAT_VERSION { StateError::Newer } else { StateError::Damaged("header") });
    }
    let (body, padding) = rest.split_at_checked(len as usize).ok_or(StateError::Truncated)?;
    if xxh3_64(body) != checksum || padding.iter().any(|&byte| byte != 0) {
        return Err(StateError::Damaged("wrong checksum"));
    }
    Ok(body)
}

/// Unknown sections are passed over, so that a later release can add its own.
fn section(mut body: &[u8], wanted: [u8; 4]) -> Option<&[u8]> {
    loop {
        let (tag, rest) = body.split_first_chunk()?;
        let (len, rest) = rest.split_first_chunk()?;
        let (content, rest) = rest.split_at_checked(u32::from_le_bytes(*len) as usize)?;
        if *tag == wanted {
            return Some(content);
        }
        body = rest;
    }
}
