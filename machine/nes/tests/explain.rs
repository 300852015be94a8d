//! The command behind `make explain`.

use std::{fs, path::Path, process::Command};

use contra_nes::{BUILT_IN_GAME, Cartridge, Console, Region};

#[test]
fn it_names_the_first_part_that_differs_or_the_file_that_is_missing() {
    let report = Path::new(env!("CARGO_TARGET_TMPDIR")).join("report");
    let _ = fs::remove_dir_all(&report);
    fs::create_dir_all(&report).unwrap();
    let cartridge = Cartridge::parse(BUILT_IN_GAME, "").unwrap();
    let mut console = Console::new(&cartridge, Region::Ntsc).unwrap();
    let save = |console: &Console, name| fs::write(report.join(name), console.pack_state(&console.snapshot())).unwrap();
    let explain = || {
        let output = Command::new(env!("CARGO_BIN_EXE_contra-explain")).arg(&report).output().unwrap();
        (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };

    save(&console, "host.state");
    assert!(matches!(explain(), (false, text) if text.contains("guest.state")));
    console.reset();
    save(&console, "guest.state");
    assert!(explain().1.starts_with("First difference, host against guest: registers."));
    console.ram()[0x123] = 7;
    save(&console, "guest.state");
    assert_eq!(explain(), (true, "First difference, host against guest: ram[0x0123]: 0 against 7\n".into()));
}
