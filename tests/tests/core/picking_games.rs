//! Changing the game in a room, with real files and real links. The simulator has the other stories about it.

use std::fs;

use contra_tests::{
    PATIENCE,
    games::{WITNESS, patched, witness},
    pair::Pair,
    player::Order,
    poll_for,
    remote::Setup,
    room_screen::{A, AtThePad, B},
};

use crate::voice::speak;

fn sequel() -> Vec<u8> {
    patched(&WITNESS, witness::CONSTANT_IN_FILE, &[0x22])
}

#[test]
fn everyones_own_copy_is_loaded_with_voice_unbroken_and_each_save_goes_to_its_own_file() {
    let (host, guest, _) = Setup::on_loopback();
    fs::write(host.folder.path().join("Sequel.nes"), sequel()).unwrap();
    let sequels_save = host.folder.path().join("Sequel.srm");
    fs::write(&sequels_save, patched(&[0; 0x2000], witness::KEEPSAKE, &[7])).unwrap();
    let shelf = guest.folder.path().join("my games/nes");
    fs::create_dir_all(&shelf).unwrap();
    fs::write(shelf.join("another name.NES"), sequel()).unwrap();
    let config = guest.folder.path().join("contra.toml");
    fs::write(&config, fs::read_to_string(&config).unwrap() + "\nGames = 'my games'").unwrap();

    let pair = Pair::load(&host, &guest).set("microphone", "frontend").join();
    speak(&pair.guest).set("voice", "open");
    pair.host.open_screen().choose("Change game").find("Sequel").photograph("games").tap(A);
    pair.guest.wait_to_hear("Ada proposes Sequel. You have it.");
    pair.host.play(10);
    pair.host.photograph("next-game").choose("Play it");
    let [host_before, guest_before] = pair.both().map(|player| player.wait_to_hear("stay with witness"));
    pair.guest.wait(|view| view.times_said("You joined Ada's game on pad 2") == 2);
    pair.host.wait_for_the_sentence();

    pair.guest.order(Order::Hold(B));
    let has_saved = |save: &Vec<u8>| save[witness::SAVED_PADS + 1] == B as u8;
    let save = poll_for(PATIENCE, || fs::read(&sequels_save).ok().filter(has_saved)).expect("the sequel saves");
    assert_eq!(save[witness::KEEPSAKE], 7);
    for (player, before) in [(&pair.host, host_before), (&pair.guest, guest_before)] {
        let now = player.look();
        assert!(now.save == before.save && now.ram == before.ram && now.mapped_frame == before.mapped_frame);
        assert_eq!((now.notifications, now.times_said("Lost the link"), now.times_said("desync")), (0, 0, 0));
    }
    assert_eq!(pair.guest.look().microphone.opens, 1);

    // The frontend's state is of the game that it has loaded, and so is a guest's game after the room.
    let state = pair.guest.order(Order::SaveState).state;
    pair.guest.set("netplay", "off").wait_to_hear("Now playing witness");
    assert!(pair.guest.order(Order::LoadState(state)).succeeded);
    pair.guest.order(Order::Unload);
    assert!(!pair.guest.setup.folder.path().join("another name.srm").exists());
}

#[test]
fn a_guest_who_lacks_the_game_keeps_their_seat_while_they_load_it() {
    let (host, guest, _) = Setup::on_loopback();
    let pair = Pair::load(&host.with_game("Sequel.nes", &sequel()), &guest);
    pair.host.go("host");
    pair.guest.go("join").wait_to_hear("different game: Sequel");
    pair.guest.open_screen().photograph("lacks-game").order(Order::Unload);

    let download = tempfile::tempdir().unwrap();
    fs::write(download.path().join("new.nes"), sequel()).unwrap();
    pair.guest.order(Order::Load(download.path().join("new.nes")));
    pair.guest.go("off").wait_to_hear("You joined Ada's game on pad 2");
    pair.mash(10.0).assert_in_sync();
}
