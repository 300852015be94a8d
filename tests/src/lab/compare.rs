//! The board cases and the test ROMs on any core, for the table that ends `docs/games.md`.

use std::{fs, path::Path};

use contra_tests::{board_cases, frontend::Frontend};

use crate::collections::{StatusIn, count_test_roms};

pub(crate) fn run(core: &Path, test_roms: &Path) {
    println!("{}", core.display());
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("probe.nes");
    for (title, cases) in board_cases::groups() {
        let mut passed = 0;
        for case in &cases {
            // Some cores read the file themselves, and some keep things from one game to the next.
            fs::write(&path, &case.probe.rom).unwrap();
            match case.probe.play(&Frontend::new(core, folder.path()), &path) {
                Ok(()) => passed += 1,
                Err(why) => println!("    {}: {why}", case.name),
            }
        }
        println!("{title}: {passed} of {}", cases.len());
    }
    count_test_roms(core, test_roms, StatusIn::Save);
}
