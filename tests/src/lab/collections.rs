//! Folders of other people's ROMs, which stay outside the project.

use std::{
    fs,
    path::{Path, PathBuf},
    thread,
};

use contra_nes::{Cartridge, Controls, Region, oracle::Oracle};
use contra_tests::{
    frontend::{Frontend, SAVE_RAM},
    games, project_file,
    remote::skip_the_hint,
    scripts,
};

const TEST_ROMS_TO_PASS: usize = 114;
/// These test another revision of the MMC3 than their iNES headers stand for, so they are given its submapper.
const SUBMAPPERS: [(&str, u8); 2] = [("6-MMC6.nes", 1), ("6-MMC3_alt.nes", 4)];
const ORACLE_FRAMES: u32 = 600;
const ORACLE_FRAMES_IN_OTHER_REGIONS: u32 = 100;

/// Whether the fast path equals the plain engine on every ROM that loads, with no fault in either.
fn check_against_engine(roms: &[PathBuf]) -> bool {
    let check = |rom: &PathBuf| {
        let cartridge = Cartridge::parse(&fs::read(rom).unwrap(), &rom.to_string_lossy()).ok()?;
        let mut is_equal = true;
        for region in [Region::Ntsc, Region::Pal, Region::Dendy] {
            let mut oracle = Oracle::new(&cartridge, region, 1).ok()?;
            let frames = if region == cartridge.region() { ORACLE_FRAMES } else { ORACLE_FRAMES_IN_OTHER_REGIONS };
            let play = |frame| {
                let [first, second] = scripts::pads_at(frame);
                oracle.run_frame(Controls { pads: [first as u8, second as u8, 0, 0], ..Controls::default() })
            };
            if let Err(mismatch) = (0..frames).try_for_each(play) {
                println!("{}, {region:?}: FAILED at {mismatch}", rom.display());
                is_equal = false;
            }
        }
        Some(is_equal)
    };
    let roms_a_thread = roms.len().div_ceil(thread::available_parallelism().map_or(1, usize::from)).max(1);
    let verdicts: Vec<bool> = thread::scope(|scope| {
        let start = |roms: &'_ [PathBuf]| roms.iter().filter_map(check).collect::<Vec<_>>();
        let threads: Vec<_> = roms.chunks(roms_a_thread).map(|roms| scope.spawn(move || start(roms))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    let equal = verdicts.iter().filter(|&&is_equal| is_equal).count();
    println!("The fast path equals the engine on {equal} of the {} ROMs that load.", verdicts.len());
    equal == verdicts.len()
}

/// Each game must match a straight run when it is rolled back, or be refused for its mapper.
pub(crate) fn play_games(core: &Path, folder: &Path) -> bool {
    let screenshots = project_file("target/screenshots");
    // Any message fails a game, and a first start has one.
    skip_the_hint(&screenshots);
    let frontend = Frontend::new(core, &screenshots);
    let (mut played, mut refused, mut failed) = (0, 0, 0);
    for game in games::in_folder(folder) {
        let name = Path::new(game.file_name().unwrap());
        if !frontend.load(Some((&game, &fs::read(&game).unwrap()))) {
            let why = frontend.take_messages();
            *if why.contains("mapper") { &mut refused } else { &mut failed } += 1;
            println!("{}: {why}", name.display());
            continue;
        }
        let straight = scripts::play(&frontend, 0..600);
        frontend.screenshot(&screenshots.join(name.with_extension("png")));
        frontend.load_file(&game);
        let (agrees, messages) =
            (scripts::play_with_rollbacks(&frontend, 0..600) == straight, frontend.take_messages());
        if agrees && messages.is_empty() {
            played += 1;
        } else {
            failed += 1;
            println!("{}: FAILED. Rollbacks agree: {agrees}. {messages}", name.display());
        }
    }
    println!(
        "{played} played, {refused} refused for their mapper, {failed} failed. Screenshots are in target/screenshots."
    );
    check_against_engine(&games::in_folder(folder)) && failed == 0 && played > 0
}

/// Where a test ROM's bytes at $6000 are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StatusIn {
    MemoryMap,
    /// Every core shows that, once the header has the battery flag.
    Save,
}

/// The code that a ROM reports at $6000, or `None` if it reports nothing there.
fn verdict(frontend: &Frontend, status_in: StatusIn) -> Option<u8> {
    const RUNNING: u8 = 0x80;
    const WANTS_RESET: u8 = 0x81;
    let status = || {
        let [code, signature @ ..] = match status_in {
            StatusIn::MemoryMap => [0x6000, 0x6001, 0x6002, 0x6003].map(|address| frontend.peek_mapped(address)),
            StatusIn::Save => *frontend.memory(SAVE_RAM).first_chunk()?,
        };
        (signature == [0xDE, 0xB0, 0x61]).then_some(code)
    };
    for step in 0..600 {
        frontend.run_frames(10);
        match status() {
            None if step >= 12 => return None,
            None | Some(RUNNING) => {}
            Some(WANTS_RESET) => {
                frontend.run_frames(10);
                frontend.reset();
                frontend.run_frames(30);
            }
            done => return done,
        }
    }
    status()
}

fn read_test_rom(path: &Path, status_in: StatusIn) -> Vec<u8> {
    let mut rom = fs::read(path).unwrap();
    if let Some((_, submapper)) = SUBMAPPERS.iter().find(|(name, _)| path.ends_with(name)) {
        // NES 2.0, with 8 KiB of RAM for the report.
        rom[6] |= 2;
        rom[7..11].copy_from_slice(&[0x08, submapper << 4, 0, 0x70]);
    }
    if status_in == StatusIn::Save {
        rom[6] |= 2;
    }
    rom
}

/// Names each ROM that fails, and returns how many pass.
pub(crate) fn count_test_roms(core: &Path, folder: &Path, status_in: StatusIn) -> usize {
    let home = tempfile::tempdir().unwrap();
    let frontend = Frontend::new(core, home.path());
    let (mut passed, mut reported) = (0, 0);
    for rom in games::in_folder(folder) {
        // Some cores read the file themselves.
        let (path, bytes) = (home.path().join(rom.file_name().unwrap()), read_test_rom(&rom, status_in));
        fs::write(&path, &bytes).unwrap();
        let Some(code) = frontend.load(Some((&path, &bytes))).then(|| verdict(&frontend, status_in)).flatten() else {
            continue;
        };
        reported += 1;
        match code {
            0 => passed += 1,
            _ => println!("{}: code {code}", rom.strip_prefix(folder).unwrap().display()),
        }
    }
    println!("{passed} of the {reported} ROMs that report through $6000 pass.");
    passed
}

pub(crate) fn run_test_roms(core: &Path, folder: &Path) -> bool {
    let passed = count_test_roms(core, folder, StatusIn::MemoryMap);
    check_against_engine(&games::in_folder(folder)) && passed >= TEST_ROMS_TO_PASS
}
