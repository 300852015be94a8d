//! Saves that other cores have left, and saves that are bad.

use std::{
    fs,
    path::{Path, PathBuf},
};

use contra_tests::{
    PATIENCE, built_core,
    frontend::{Frontend, SAVE_RAM},
    games::{WITNESS, witness},
    poll_for,
    remote::skip_the_hint,
    room_screen::{A, AtThePad},
};
use tempfile::TempDir;

/// RetroArch 1.22's save folder for this core.
const SORTED: &str = "saves/Contra";

fn save_with(keepsake: u8) -> Vec<u8> {
    let mut save = vec![0; 0x2000];
    save[witness::KEEPSAKE] = keepsake;
    save
}

/// A frontend that is about to play `roms/game.nes`.
struct Start {
    frontend: Frontend,
    home: TempDir,
    save_folder: PathBuf,
}

impl Start {
    fn with(save_folder: &str, files: &[(&str, &[u8])]) -> Self {
        let home = tempfile::tempdir().unwrap();
        let save_folder = home.path().join(save_folder);
        skip_the_hint(&save_folder);
        for (path, content) in files {
            let path = home.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        let frontend = Frontend::new(&built_core(), &save_folder);
        assert!(frontend.load(Some((&home.path().join("roms/game.nes"), &WITNESS))));
        if let Ok(own) = fs::read(save_folder.join("game.srm")) {
            frontend.poke(SAVE_RAM, 0, &own[..own.len().min(0x2000)]);
        }
        Self { frontend, home, save_folder }
    }

    /// Plays a little, and returns all that was said.
    fn said(&self) -> String {
        self.frontend.run_frames(5);
        self.frontend.take_messages()
    }

    fn choose(&self, name: &str) {
        self.frontend.open_screen().choose("Other saves").choose(name);
    }

    #[track_caller]
    fn wait_to_hear(&self, words: &str) {
        assert!(poll_for(PATIENCE, || self.said().contains(words).then_some(())).is_some(), "no {words}");
    }

    /// In the save that the frontend stores, and in the cartridge.
    fn keepsakes(&self) -> [u8; 2] {
        [self.frontend.memory(SAVE_RAM)[witness::KEEPSAKE], self.frontend.peek_mapped(0x6000 + witness::KEEPSAKE)]
    }

    fn file(&self, path: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.home.path().join(path)).unwrap()
    }
}

#[test]
fn another_cores_save_is_offered_and_copied_wherever_retroarch_has_sorted_it() {
    for (save_folder, path) in [
        (SORTED, "saves/Nestopia/game.srm"),
        (SORTED, "saves/game.srm"),
        (SORTED, "roms/game.sav"),
        ("saves", "saves/FCEUmm/game.srm"),
        ("saves", "saves/roms/game.srm"),
        ("saves/roms/Contra", "saves/roms/Mesen/game.srm"),
        ("saves/roms/Contra", "saves/QuickNES/game.srm"),
        ("roms/Contra", "roms/Nestopia/game.srm"),
    ] {
        let start = Start::with(save_folder, &[(path, &save_with(0xAA))]);
        let name = path.split('/').rev().take(2).collect::<Vec<_>>();
        let name = format!("{}/{}", name[1], name[0]);
        assert!(start.said().starts_with(&format!("Found the save {name}.")), "{path}");
        assert_eq!(start.keepsakes(), [0; 2], "it is only offered");
        start.choose(&name);
        start.wait_to_hear("restarts from a copy");
        assert_eq!(start.keepsakes(), [0xAA; 2]);
        assert!(start.file(path) == save_with(0xAA));
    }
}

#[test]
fn nothing_is_offered_that_is_blank_or_another_consoles_or_another_games() {
    let save = save_with(0xAA);
    let files: [(_, &[u8]); 3] = [
        ("saves/FCEUmm/game.srm", &[0xFF; 0x2000]),
        ("saves/Snes9x/game.srm", &save),
        ("saves/Mesen/game 2.srm", &save),
    ];
    assert_eq!(Start::with(SORTED, &files).said(), "");
}

#[test]
fn a_player_with_a_save_is_told_nothing_and_keeps_it_if_they_choose_another() {
    let start =
        Start::with(SORTED, &[("saves/Contra/game.srm", &save_with(1)), ("saves/Mesen/game.srm", &save_with(2))]);
    assert_eq!(start.said(), "");
    start.choose("Mesen");
    start.wait_to_hear("Your earlier save is in");
    assert_eq!(start.keepsakes(), [2; 2]);
    let kept = fs::read_dir(start.save_folder.join("contra/saves")).unwrap().next().unwrap().unwrap();
    assert_eq!(start.file(kept.path())[witness::KEEPSAKE], 1);
}

#[test]
fn a_save_that_cannot_be_kept_is_not_replaced() {
    let (own, other) = (save_with(1), save_with(2));
    let files: [(_, &[u8]); 3] =
        [("saves/Contra/game.srm", &own), ("saves/Mesen/game.srm", &other), ("saves/Contra/contra/saves", b"a file")];
    let start = Start::with(SORTED, &files);
    start.choose("Mesen");
    start.wait_to_hear("Your save stays as it is");
    assert_eq!(start.keepsakes(), [1; 2]);
}

#[test]
fn the_frontends_run_ahead_does_not_take_the_choice_back() {
    let start = Start::with(SORTED, &[("saves/Mesen/game.srm", &save_with(2))]);
    let frontend = &start.frontend;
    frontend.open_screen().choose("Other saves");
    frontend.desk(|desk| desk.state_context = 1);
    frontend.desk(|desk| desk.pads[0] = A);
    let has_restarted = poll_for(PATIENCE, || {
        let before = frontend.save_state().unwrap();
        frontend.run();
        assert!(frontend.load_state(&before));
        frontend.take_messages().contains("restarts from a copy").then_some(())
    });
    assert_eq!((has_restarted, start.keepsakes()), (Some(()), [2; 2]));
}

#[test]
fn a_bad_save_is_named_with_its_cause_and_is_never_lost() {
    let half_compressed = b"#RZIPv\x01#\0\0\x02\0\0\x20\0\0\0\0\0\0\x40\0\0\0x";
    for (content, cause) in [
        (&save_with(1)[..3000], "with 3000 of 8192 bytes"),
        (&vec![1; (1 << 20) + 1], "is too large"),
        (half_compressed, "is compressed, and damaged"),
        (&[], "is empty"),
    ] {
        let others = Start::with(SORTED, &[("saves/Mesen/game.srm", content)]);
        let said = others.said();
        assert!(
            said.starts_with("The save Mesen/game.srm") && said.contains(cause) && !said.contains("Found"),
            "{said}"
        );
        assert!(others.file("saves/Mesen/game.srm") == content);
        drop(others);

        let own = Start::with(SORTED, &[("saves/Contra/game.srm", content)]);
        let said = own.said();
        assert!(said.starts_with("The save game.srm") && said.contains(cause) && said.lines().count() == 1, "{said}");
        assert!(content.is_empty() || own.file("saves/Contra/game.srm.damaged-1") == content);
    }
}
