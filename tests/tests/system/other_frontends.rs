//! libretro.py, a frontend that shares no code or assumption with the mock.

use std::process::Command;

use contra_tests::{built_core, games::WITNESS, lab_program, project_file, run};

#[test]
fn libretro_py_plays_saves_and_cheats() {
    let folder = tempfile::tempdir().unwrap();
    let game = folder.path().join("witness.nes");
    std::fs::write(&game, &*WITNESS).unwrap();
    let python = lab_program().ancestors().nth(2).unwrap().join("python/bin/python");
    let output = run(Command::new(python).arg(project_file("tests/libretro_py.py")).arg(built_core()).arg(game));
    assert_eq!(output, "passed\n");
}
