//! A game, read from a file and repaired.

use std::sync::Arc;

use contra_machine::{NameTags, Television};

use crate::{
    board::{Board, CHR_BANK, NROM_368_LEN, PRG_BANK, RAM_BANK, Region, WorkRam},
    flash,
    header::{self, Format, Header, System},
    known_games, work_ram,
};

const TRAINER_LEN: usize = 512;
/// The most banks that a NES 2.0 header can count.
const MAX_BANKS: usize = 0xEFF;
const VS_SYSTEM: RomError = RomError::Hardware("the Vs. System, Nintendo's arcade machine");
/// Only the Vs. System has these boards.
const VS_SYSTEM_MAPPERS: [u16; 2] = [99, 151];

/// Why a file can't be played. Each text is for the player.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum RomError {
    #[error("This file is empty. Copy or unpack the game again.")]
    Empty,
    #[error(
        "This file is too large for a NES game: over 64 MiB, or more ROM than a cartridge holds. Choose a .nes file."
    )]
    TooLarge,
    #[error(
        "This is a Famicom Disk System (FDS) disk image. Contra plays cartridges only: use FCEUmm or Mesen for it."
    )]
    Disk,
    #[error("This is an NSF music file, not a game. Play it with Game Music Emu or Mesen.")]
    Music,
    #[error("This game is in UNIF format, which Contra can't read. Use a .nes copy of it.")]
    Unif,
    #[error("This is an archive. Unpack it, or open the .nes file inside it with Load Content.")]
    Archive,
    #[error("This is not a NES game: it has no iNES header. Choose a .nes file.")]
    NoHeader,
    #[error("This file is truncated: it has {found} of {expected} bytes. Copy or unpack the game again.")]
    Truncated { found: usize, expected: u64 },
    #[error("This file's header declares no PRG ROM, so it has no program to run. Use another copy of the game.")]
    NoProgram,
    #[error("This game needs mapper {0}, which Contra doesn't support. Use FCEUmm or Mesen for it.")]
    Mapper(u16),
    #[error("This game needs {0}, which Contra doesn't support. Use FCEUmm or Mesen for it.")]
    Hardware(&'static str),
}

/// A game's ROM and the board that it sits on. Clones share the ROM.
#[derive(Clone)]
pub struct Cartridge {
    rom: Arc<Rom>,
    pub(crate) board: Board,
}

struct Rom {
    prg: Vec<u8>,
    chr: Vec<u8>,
    trainer: Vec<u8>,
    id: [u8; 16],
}

impl Cartridge {
    /// A longer file is refused.
    pub const MAX_FILE_LEN: usize = 64 << 20;

    /// Reads a `.nes` file. Its `name` matters only where the header is silent on the region.
    pub fn parse(file: &[u8], name: &str) -> Result<Self, RomError> {
        Self::read(file, name, Purpose::Play)
    }

    /// The [`Self::id`] of the game in that file, in a tenth of the time. A few games that have one can't be played.
    pub fn id_of(file: &[u8]) -> Result<[u8; 16], RomError> {
        Ok(Self::read(file, "", Purpose::Identify)?.id())
    }

    fn read(file: &[u8], name: &str, purpose: Purpose) -> Result<Self, RomError> {
        let (header, body) = split_header(file)?;
        if header.prg_len == 0 {
            return Err(RomError::NoProgram);
        }
        let rom_len = header.prg_len.saturating_add(header.chr_len);
        // Some tools drop a trainer and leave its flag.
        let trainer_len = if header.has_trainer && body.len() as u64 != rom_len { TRAINER_LEN } else { 0 };
        let expected = rom_len.saturating_add((header::LEN + trainer_len) as u64);
        if (file.len() as u64) < expected {
            return Err(RomError::Truncated { found: file.len(), expected });
        }
        let (trainer, rest) = body.split_at(trainer_len);
        let (prg, rest) = rest.split_at(header.prg_len as usize);
        let (prg, chr) = (whole_banks(prg, PRG_BANK)?, whole_banks(&rest[..header.chr_len as usize], CHR_BANK)?);

        let mut board = repair(&header, &prg, &chr, name, purpose)?;
        // A trainer is code for the RAM at $7000.
        if trainer.iter().any(|&byte| byte != 0) && !work_ram::usually_has_ram(board) {
            board.work_ram.get_or_insert(WorkRam { plain_len: RAM_BANK as u32, battery_len: 0 });
        }
        check_hardware(header.system, board)?;
        let id = identify(&prg, &chr, board.mapper);
        Ok(Self { rom: Arc::new(Rom { prg, chr, trainer: trainer.to_vec(), id }), board })
    }

    /// The same game with a battery, for one that has a save of that length although its header has lost the flag. A
    /// board that is known to have no RAM stays as it is.
    pub fn with_save_of_len(mut self, len: usize) -> Self {
        let could_be_its_save = match self.board.mapper {
            flash::MAPPER => len >= self.prg().len(),
            _ => len > 0 && self.board.work_ram != Some(WorkRam::NONE),
        };
        self.board.battery |= could_be_its_save;
        self
    }

    /// Equal for two copies of one game, whatever their headers, padding and names.
    pub fn id(&self) -> [u8; 16] {
        self.rom.id
    }

    /// A short hash of each 32nd of the ROM, or 0 for one that is only filler. Close revisions share most of them.
    pub fn chunk_hashes(&self) -> Vec<u16> {
        let rom = [self.prg(), self.chr()].concat();
        let hash = |part: &[u8]| {
            let is_filler = part.iter().all(|byte| *byte == part[0]);
            if is_filler { 0 } else { xxhash_rust::xxh3::xxh3_64(part) as u16 }
        };
        rom.chunks(rom.len().div_ceil(32)).map(hash).collect()
    }

    /// The region that the game was made for.
    pub fn region(&self) -> Region {
        self.board.region
    }

    pub(crate) fn prg(&self) -> &[u8] {
        &self.rom.prg
    }

    pub(crate) fn chr(&self) -> &[u8] {
        &self.rom.chr
    }

    pub(crate) fn trainer(&self) -> &[u8] {
        &self.rom.trainer
    }
}

/// Why a file is read.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Play,
    /// Of the board, only the mapper has to be right.
    Identify,
}

fn split_header(file: &[u8]) -> Result<(Header, &[u8]), RomError> {
    let starts = |magics: &[&[u8]]| magics.iter().any(|magic| file.starts_with(magic));
    Err(match file.split_first_chunk() {
        _ if file.is_empty() => RomError::Empty,
        _ if file.len() > Cartridge::MAX_FILE_LEN => RomError::TooLarge,
        _ if starts(&[b"FDS\x1a", b"\x01*NINTENDO-HVC*"]) => RomError::Disk,
        _ if starts(&[b"NESM\x1a", b"NSFE"]) => RomError::Music,
        _ if starts(&[b"UNIF"]) => RomError::Unif,
        _ if starts(&[b"PK\x03\x04", b"7z\xbc\xaf", b"Rar!", b"\x1f\x8b"]) => RomError::Archive,
        _ if !starts(&[b"NES\x1a"]) => RomError::NoHeader,
        None => RomError::Truncated { found: file.len(), expected: header::LEN as u64 },
        Some((header, body)) => return Ok((Header::parse(header), body)),
    })
}

/// A chip smaller than a bank repeats across it.
fn whole_banks(rom: &[u8], bank: usize) -> Result<Vec<u8>, RomError> {
    if rom.len() > MAX_BANKS * bank {
        return Err(RomError::TooLarge);
    }
    let mut banks = rom.to_vec();
    banks.extend(rom.iter().cycle().take(rom.len().next_multiple_of(bank) - rom.len()));
    Ok(banks)
}

fn check_hardware(system: System, board: Board) -> Result<(), RomError> {
    match system {
        System::VsArcade => Err(VS_SYSTEM),
        System::Famiclone => Err(RomError::Hardware("an enhanced Famiclone, such as V.R. Technology's VT03")),
        System::Nes if VS_SYSTEM_MAPPERS.contains(&board.mapper) => Err(VS_SYSTEM),
        System::Nes => board.unsupported_variant().map_or(Ok(()), |name| Err(RomError::Hardware(name))),
    }
}

/// The game database fills in only what a header lacks: it has wrong regions and boards of its own.
fn repair(header: &Header, prg: &[u8], chr: &[u8], name: &str, purpose: Purpose) -> Result<Board, RomError> {
    let mut board = header.board;
    if header.format == Format::Nes2 {
        return Ok(board);
    }
    // iNES files seldom set their PAL flag.
    if NameTags::parse(name).television == Some(Television::Pal) {
        board.region = Region::Pal;
    }
    let holds = |mapper| can_hold(mapper, unrepeated(prg).len(), unrepeated(chr).len());
    let mut crc = crc32fast::Hasher::new();
    crc.update(prg);
    crc.update(chr);
    let crc = crc.finalize();
    let is_mapper_in_doubt = header.format == Format::Overwritten || !holds(board.mapper);
    let listed = (purpose == Purpose::Play || is_mapper_in_doubt).then(|| board.look_up(prg, chr)).flatten();
    if known_games::is_for_vs_system(crc) {
        return Err(VS_SYSTEM);
    }
    if let Some(known) = listed.filter(|known| holds(known.mapper_num)) {
        let lost_half = header.format == Format::Overwritten && known.mapper_num & 0x0F == board.mapper;
        if known.mapper_num == board.mapper || lost_half || !holds(board.mapper) {
            board.mapper = known.mapper_num;
            board.submapper = known.submapper_num;
        }
    }
    if !holds(board.mapper) {
        board.mapper = [3, 2, 66].into_iter().find(|&plain_board| holds(plain_board)).unwrap_or(board.mapper);
    }
    // By custom, the flag for four nametables marks the mapper 78 board that switches between the two usual mirrorings.
    if board.mapper == 78 && board.four_screen {
        board.submapper = 3;
    }
    known_games::complete(&mut board, crc);
    Ok(board)
}

fn can_hold(mapper: u16, prg_len: usize, chr_len: usize) -> bool {
    let (prg_kib, chr_kib) = match mapper {
        0 if prg_len == NROM_368_LEN => (48, 8),
        0 => (32, 8),
        2 => (4096, 8),
        3 => (32, 2048),
        66 => (128, 32),
        _ => return true,
    };
    prg_len <= prg_kib << 10 && chr_len <= chr_kib << 10
}

/// An overdump repeats the chip's content.
fn unrepeated(mut rom: &[u8]) -> &[u8] {
    while rom.len() > CHR_BANK && rom[..rom.len() / 2] == rom[rom.len() / 2..] {
        rom = &rom[..rom.len() / 2];
    }
    rom
}

fn identify(prg: &[u8], chr: &[u8], mapper: u16) -> [u8; 16] {
    let (prg, chr) = (unrepeated(prg), unrepeated(chr));
    let mut hasher = blake3::Hasher::new();
    hasher.update(&mapper.to_le_bytes()).update(&(prg.len() as u32).to_le_bytes()).update(prg).update(chr);
    let mut id = [0; 16];
    hasher.finalize_xof().fill(&mut id);
    id
}
