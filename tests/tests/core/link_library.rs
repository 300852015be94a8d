//! Games that Contra Link loads by itself: picked in a room, or for a replay.

use std::{ffi::CString, fs, path::Path, process::Command};

use contra_tests::{
    PATIENCE,
    frontend::{Frontend, SAVE_RAM},
    games::patched,
    link::{self, Computer, FREE_SNES_CORE, PC_ENGINE_CORE, TEST_CORE, open_room_screen, pads},
    pair::Pair,
    player::Order,
    poll_for, project_file,
    remote::Setup,
    room_screen::{A, AtThePad, B, DOWN},
};

/// In the SNES game's save, byte N counts the presses of A on pad N.
fn save_after(presses: u8) -> Vec<u8> {
    patched(&[0; 0x800], 0, &[presses, 0, 0, 0, b'P'])
}

/// The same game with one unused byte changed.
fn sequel_of(game: &[u8]) -> Vec<u8> {
    patched(game, 0x1000, &[0x22])
}

fn wait_for_save(path: &Path, is_right: impl Fn(&[u8]) -> bool) {
    let is_there = poll_for(PATIENCE, || fs::read(path).ok().filter(|save| is_right(save))).is_some();
    assert!(is_there, "{:?}", fs::read(path).map(|save| save[..5].to_vec()));
}

#[track_caller]
fn run_until(frontend: &Frontend, is_done: impl Fn() -> bool) {
    let run = || {
        frontend.run();
        is_done().then_some(())
    };
    assert!(poll_for(PATIENCE, run).is_some(), "{}", frontend.take_messages());
}

fn snes_setups() -> [Setup; 2] {
    let (host, guest, _) = Setup::on_loopback();
    [host, guest].map(|setup| setup.with_link(FREE_SNES_CORE, "pads.sfc", &link::pads_game()))
}

#[test]
fn a_host_picks_a_game_that_everyone_loads_and_whose_save_goes_to_its_own_file() {
    let [host, guest] = snes_setups();
    let sequel = sequel_of(&link::pads_game());
    fs::write(host.folder.path().join("Sequel.sfc"), &sequel).unwrap();
    fs::write(guest.folder.path().join("from a copier.smc"), [&[0; 512], &sequel[..]].concat()).unwrap();
    let sequels_save = host.folder.path().join("Sequel.srm");
    fs::write(&sequels_save, save_after(40)).unwrap();

    let pair = Pair::load(&host, &guest).set("run_ahead", "off").join();
    open_room_screen(&pair.host).choose("Change game").find("Sequel").photograph("link-games").tap(A);
    pair.guest.wait_to_hear("Ada proposes Sequel. You have it.");
    pair.host.choose("Play it");
    let before = pair.both().map(|player| player.wait_to_hear("stay with pads"));
    pair.guest.wait(|view| view.times_said("You joined Ada's game on pad 2") == 2);
    pair.mash(10.0);
    wait_for_save(&sequels_save, |save| save[0] > 42 && save[1] > 2);
    pair.host.play(120);
    for (player, before) in pair.both().into_iter().zip(before) {
        let now = player.look();
        assert!(now.save == before.save && now.ram == before.ram);
        assert_eq!(now.times_said("desync"), 0);
    }
    pair.guest.order(Order::Unload);
    assert!(!guest.folder.path().join("from a copier.srm").exists());
}

#[test]
fn a_guest_with_the_wrong_game_gets_the_right_one_from_a_zip_even_in_a_core_that_needs_a_file() {
    let (host, guest, _) = Setup::on_loopback();
    let game = link::pc_engine_game();
    let host = host.with_link(PC_ENGINE_CORE, "Sequel.pce", &sequel_of(&game));
    let guest = guest.with_link(PC_ENGINE_CORE, "pads.pce", &game);
    contra_tests::run(Command::new("zip").arg("-qj").arg(guest.folder.path().join("set.zip")).arg(&host.game));
    let pair = Pair::load(&host, &guest).join();
    pair.guest.order(Order::Hold(A));
    pair.host.wait(|view| view.ram[pads::PADS + 1] == 1);
    pair.host.play(120);
    let report = pair.host.finish();
    assert!(report["hashes_compared"].as_u64() >= Some(1) && report["desyncs"] == 0, "{report}");
}

#[test]
fn a_picked_game_leaves_the_save_of_another_consoles_namesake_whole() {
    let computer = Computer::with(&[TEST_CORE, FREE_SNES_CORE]);
    let save = computer.write("Contra Link/Sequel.srm", [7; 64]);
    let frontend = computer.link();
    frontend.desk(|desk| desk.folder = CString::new(save.parent().unwrap().to_str().unwrap()).unwrap());
    let namesake = computer.write("Sequel.testgame", "battery");
    frontend.load_file(&namesake);

    computer.write("Sequel.sfc", sequel_of(&link::pads_game()));
    frontend.load_file(&computer.write("pads.sfc", link::pads_game()));
    open_room_screen(&frontend).choose("More").choose("Games");
    run_until(&frontend, || {
        frontend.tap(DOWN);
        frontend.focus().starts_with("Sequel")
    });
    frontend.tap(A);
    run_until(&frontend, || fs::read(&save).is_ok_and(|save| save.starts_with(b"\0\0\0\0P")));

    frontend.load_file(&namesake);
    assert_eq!(fs::read(&save).unwrap(), [7; 64]);
}

#[test]
fn a_replay_opened_as_content_finds_its_game_whose_own_save_is_there_afterwards() {
    let [host, guest] = snes_setups();
    let pair = Pair::load(&host, &guest).join();
    pair.mash(10.0).host.play(180);
    pair.guest.finish();
    let replay =
        fs::read(fs::read_dir(guest.folder.path().join("contra/replays")).unwrap().next().unwrap().unwrap().path())
            .unwrap();

    let computer = Computer::with(&[FREE_SNES_CORE]);
    let frontend = computer.link();
    // With the game's name, the frontend would give it the game's save.
    let replay = computer.write("My copy.replay", replay);
    assert!(!frontend.load_by_path(&replay));
    assert!(frontend.take_messages().contains("This replay is of pads, which is not among your games"));

    computer.write("My copy.sfc", link::pads_game());
    computer.write("My copy.ips", "PATCHEOF");
    assert!(!frontend.load_by_path(&replay), "only the frontend can patch a game");
    fs::remove_file(computer.folder().join("My copy.ips")).unwrap();
    let save = computer.write("My copy.srm", save_after(100));
    assert!(frontend.load_by_path(&replay), "{}", frontend.take_messages());
    assert!(frontend.memory(SAVE_RAM).is_empty());
    run_until(&frontend, || frontend.focus() != "closed");
    frontend.choose("Yes");
    let is_second_pad_held =
        || frontend.desk(|desk| desk.picture[desk.size.0 * (84 * desk.size.1 / 224) + 4] & 0xC0C0C0 == 0xC0C0C0);
    run_until(&frontend, is_second_pad_held);
    assert_eq!(fs::read(&save).unwrap(), save_after(100));

    // What follows the replay is the player's own game, on their own save.
    frontend.tap(B);
    frontend.choose("Play alone").run_frames(10);
    frontend.tap(A);
    frontend.unload();
    assert_eq!(fs::read(&save).unwrap(), save_after(101));
    drop(frontend);

    let nes = Frontend::new(&contra_tests::built_core(), &computer.folder());
    assert!(!nes.load_by_path(&replay) && nes.take_messages().contains("it is for Contra Link"));
    drop(nes);
    let link = computer.link();
    assert!(!link.load_by_path(&project_file("tests/data/format-1.replay")));
    assert!(link.take_messages().contains("it is for Contra. Open"));
}
