//! Folders of other people's ROMs, which stay outside the project.

use std::{fs, path::Path};

use contra_tests::{frontend::Frontend, games, project_file, remote::skip_the_hint, scripts};

const TEST_ROMS_TO_PASS: usize = 70;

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
    failed == 0 && played > 0
}

/// The code that a ROM reports at $6000, or `None` if it reports nothing there.
fn verdict(frontend: &Frontend) -> Option<u8> {
    const RUNNING: u8 = 0x80;
    const WANTS_RESET: u8 = 0x81;
    let status = || {
        ([0x6001, 0x6002, 0x6003].map(|address| frontend.peek_mapped(address)) == [0xDE, 0xB0, 0x61])
            .then(|| frontend.peek_mapped(0x6000))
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

pub(crate) fn run_test_roms(core: &Path, folder: &Path) -> bool {
    let frontend = Frontend::new(core, &std::env::temp_dir());
    let (mut passed, mut reported) = (0, 0);
    for rom in games::in_folder(folder) {
        let Some(code) = frontend.load(Some((&rom, &fs::read(&rom).unwrap()))).then(|| verdict(&frontend)).flatten()
        else {
            continue;
        };
        reported += 1;
        match code {
            0 => passed += 1,
            _ => println!("{}: code {code}", rom.strip_prefix(folder).unwrap().display()),
        }
    }
    println!("{passed} of the {reported} ROMs that report through $6000 pass.");
    passed >= TEST_ROMS_TO_PASS
}
