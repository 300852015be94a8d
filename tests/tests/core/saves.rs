//! No one loses a save.

use contra_nes::{Cartridge, Console, Region};
use contra_tests::{
    built_core,
    frontend::{Frontend, SAVE_RAM, SYSTEM_RAM},
    games::{self, WITNESS, witness},
    pair::Pair,
    player::Order,
};

use crate::{boards::scribbler, frontend, load};

fn with_keepsakes(pair: Pair) -> Pair {
    pair.host.order(Order::Poke(SAVE_RAM, witness::KEEPSAKE, vec![0xAA]));
    pair.guest.order(Order::Poke(SAVE_RAM, witness::KEEPSAKE, vec![0xBB]));
    pair.join()
}

#[test]
fn a_match_never_writes_the_guests_save_and_the_hosts_goes_on() {
    let pair = with_keepsakes(Pair::on_loopback());
    let [hosts, guests] = pair.both().map(|player| player.look().save);
    pair.mash(10.0).host.order(Order::Reset);
    let [host, guest] = pair.assert_in_sync();
    assert!(guest.save == guests && host.save != hosts);
    assert_eq!((host.save[witness::KEEPSAKE], guest.save[witness::KEEPSAKE]), (0xAA, 0xBB));
    pair.host.order(Order::Unload);
    assert_eq!(
        pair.guest.wait(|view| view.save != guests).save[witness::KEEPSAKE],
        0xBB,
        "its own game writes it again"
    );
}

#[test]
fn a_guests_state_brings_back_their_own_game_which_goes_on_saving() {
    let pair = with_keepsakes(Pair::on_loopback());
    let state = pair.guest.order(Order::SaveState).state;
    pair.guest.wait_to_hear("The state brings back your own game");
    let frontend = frontend();
    assert!(load(&frontend, &WITNESS) && frontend.load_state(&state));
    frontend.run_frames(10);
    assert!(frontend.take_messages().contains("choose Play on"));
    assert_eq!(frontend.memory(SAVE_RAM)[..4], frontend.memory(SYSTEM_RAM)[witness::DIGEST..][..4]);
    assert_eq!(frontend.peek_mapped(0x6000 + witness::KEEPSAKE), 0xBB);
}

#[test]
fn a_borrowed_state_plays_on_a_private_copy_that_the_frontend_never_sees_as_its_save() {
    let mut hosts = Console::new(&Cartridge::parse(&WITNESS, "").unwrap(), Region::Ntsc).unwrap();
    hosts.set_battery(&[0xAA; 0x2000]);
    let borrowed = hosts.pack_state(&hosts.snapshot());
    let frontend = frontend();
    assert!(load(&frontend, &WITNESS));
    frontend.poke(SAVE_RAM, witness::KEEPSAKE, &[0xBB]);
    let own = frontend.memory(SAVE_RAM);
    for state in [Some(borrowed), None] {
        assert!(frontend.load_state(&state.or_else(|| frontend.save_state()).unwrap()));
        frontend.run_frames(10);
        assert!(frontend.memory(SAVE_RAM) == own && frontend.peek_mapped(0x6000 + witness::KEEPSAKE) == 0xAA);
    }
    assert_eq!(frontend.take_messages().matches("private copy").count(), 1);
    frontend.reset();
    frontend.run_frames(10);
    assert_eq!(frontend.memory(SAVE_RAM)[..4], frontend.memory(SYSTEM_RAM)[witness::DIGEST..][..4]);
    assert_eq!(frontend.peek_mapped(0x6000 + witness::KEEPSAKE), 0xBB);
}

#[test]
fn a_save_moves_between_this_core_and_nestopia() {
    let play = |core: &std::path::Path, save: &[u8]| {
        let frontend = Frontend::new(core, env!("CARGO_TARGET_TMPDIR").as_ref());
        assert!(load(&frontend, &WITNESS));
        frontend.poke(SAVE_RAM, 0, save);
        frontend.run_frames(30);
        assert_eq!(frontend.memory(SAVE_RAM)[..4], frontend.memory(SYSTEM_RAM)[witness::DIGEST..][..4]);
        frontend.memory(SAVE_RAM)
    };
    let first: Vec<u8> = (0..0x2000).map(|at| (at % 251) as u8).collect();
    let last = play(&built_core(), &play(&games::nestopia(), &play(&built_core(), &first)));
    assert_eq!(last[6..], first[6..]);
}

#[test]
fn each_board_exposes_the_save_that_other_cores_write() {
    let frontend = frontend();
    for (mapper, len) in [(1, 0x2000), (4, 0x2000), (159, 128), (16, 256), (80, 128), (30, 0x20000)] {
        assert!(load(&frontend, &scribbler(mapper, false)));
        assert_eq!(frontend.memory(SAVE_RAM).len(), len, "mapper {mapper}");
    }
    // No real board of mapper 30 has both flash and CHR ROM. A header that claims both gets no flash.
    assert!(load(&frontend, &scribbler(30, true)) && frontend.memory(SAVE_RAM).is_empty());
    assert!(frontend.load(None) && frontend.memory(SAVE_RAM).is_empty());
}

#[test]
fn a_longer_save_is_shown_whole_so_that_the_frontend_keeps_its_tail() {
    let folder = tempfile::tempdir().unwrap();
    let save = vec![0x77; 0x8000];
    std::fs::write(folder.path().join("Game v1.1.srm"), &save).unwrap();
    let frontend = Frontend::new(&built_core(), folder.path());
    for path in ["Game v1.1.nes", "set.zip#Game v1.1.nes"] {
        assert!(frontend.load(Some((path.as_ref(), &WITNESS))));
        frontend.poke(SAVE_RAM, 0, &save);
        frontend.run_frames(10);
        assert!(frontend.load_state(&frontend.save_state().unwrap()));
        assert_eq!(frontend.memory(SAVE_RAM)[6..], save[6..]);
    }
}

#[test]
fn a_host_whose_frontend_keeps_the_save_across_a_load_keeps_it() {
    let pair = Pair::on_loopback();
    let old = pair.host.order(Order::SaveState).state;
    let pair = with_keepsakes(pair);
    pair.host.order(Order::Pace(None));
    assert_eq!(pair.host.order(Order::LoadState(old)).save[witness::KEEPSAKE], 0);
    pair.host.order(Order::Poke(SAVE_RAM, witness::KEEPSAKE, vec![0xAA]));
    pair.host.go("host");
    pair.guest.wait_to_hear("Ada loaded a state");
    assert_eq!(pair.assert_in_sync()[0].save[witness::KEEPSAKE], 0xAA);
}

#[test]
fn a_state_from_a_copy_whose_header_has_no_battery_does_not_stop_the_saving() {
    let frontend = frontend();
    assert!(load(&frontend, &games::patched(&WITNESS, 6, &[0])) && frontend.memory(SAVE_RAM).is_empty());
    frontend.run_frames(10);
    let state = frontend.save_state().unwrap();
    assert!(load(&frontend, &WITNESS) && frontend.load_state(&state));
    frontend.run_frames(10);
    assert_eq!(frontend.memory(SAVE_RAM)[..4], frontend.memory(SYSTEM_RAM)[witness::DIGEST..][..4]);
}
