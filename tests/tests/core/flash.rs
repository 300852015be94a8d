//! Mapper 30, whose games save to the flash chip that holds their program.

use std::{fs, sync::LazyLock};

use contra_nes::{Cartridge, Console, Controls, Output, Region};
use contra_tests::{
    built_core,
    frontend::{Frontend, SAVE_RAM, SYSTEM_RAM},
    games,
    pair::Pair,
    player::Order,
    remote::Setup,
    room_screen::{A, B},
};

use crate::{frontend, load};

const BANK_LEN: usize = 0x4000;
/// Where `cartridges/flasher.s` keeps its count, in RAM and on the chip.
const CLEARED: usize = 0;
const SAVE: usize = 0x1000;

/// An erased bank, then the program's.
pub(crate) static FLASHER: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let file = games::assemble("tests/cartridges/flasher.s", "tests/cartridges/layout.cfg");
    [&file[..16], &[0xFF; BANK_LEN], &file[16..][..BANK_LEN]].concat()
});

/// Returns the count that the game then reads from the chip.
fn press(frontend: &Frontend, button: u16) -> u8 {
    for pad in [button, 0] {
        frontend.desk(|desk| desk.pads[0] = pad);
        frontend.run_frames(3);
    }
    frontend.memory(SYSTEM_RAM)[CLEARED]
}

#[test]
fn what_a_game_flashes_is_its_save() {
    let frontend = frontend();
    assert!(load(&frontend, &FLASHER));
    assert_eq!([A, A].map(|button| press(&frontend, button)), [1, 2]);
    let save = frontend.memory(SAVE_RAM);
    assert!(save == games::patched(&FLASHER[16..], SAVE, &[0, 0]));

    assert!(load(&frontend, &FLASHER));
    frontend.poke(SAVE_RAM, 0, &save);
    assert_eq!([0, A, B].map(|button| press(&frontend, button)), [2, 3, 0]);
    assert!(frontend.memory(SAVE_RAM) == FLASHER[16..]);
}

#[test]
fn a_state_brings_the_flash_back_at_a_size_that_never_changes() {
    let frontend = frontend();
    assert!(load(&frontend, &FLASHER));
    let [blank, flashed] = [0, A].map(|button| {
        press(&frontend, button);
        frontend.save_state().unwrap()
    });
    assert_eq!(blank.len(), flashed.len());
    for (state, cleared) in [(&blank, 0), (&flashed, 1), (&blank, 0)] {
        assert!(frontend.load_state(state));
        assert_eq!(frontend.memory(SAVE_RAM)[SAVE] == 0, cleared == 1);
        assert_eq!(press(&frontend, 0), cleared);
    }
}

#[test]
fn a_rollback_undoes_a_write_and_the_hash_shows_one() {
    let mut console = Console::new(&Cartridge::parse(&FLASHER, "").unwrap(), Region::Ntsc).unwrap();
    let before = console.snapshot();
    for _ in 0..3 {
        console.run_frame(Controls { pads: [A as u8, 0, 0, 0], ..Controls::default() }, Output::default()).unwrap();
    }
    assert_eq!((console.battery()[SAVE], before.battery()[SAVE]), (0, 0xFF));
    console.restore(&before);
    assert_eq!((console.battery()[SAVE], console.snapshot().hash()), (0xFF, before.hash()));
    console.set_battery(&games::patched(&FLASHER[16..], SAVE, &[0]));
    assert_ne!(console.snapshot().hash(), before.hash());
}

#[test]
fn the_ram_that_a_core_without_flash_saved_does_not_overwrite_the_program() {
    let (folder, foreign) = (tempfile::tempdir().unwrap(), [0; 0x2000]);
    fs::write(folder.path().join("game.srm"), foreign).unwrap();
    let frontend = Frontend::new(&built_core(), folder.path());
    assert!(load(&frontend, &FLASHER));
    frontend.poke(SAVE_RAM, 0, &foreign);
    assert_eq!(press(&frontend, 0), 0);
    assert!(frontend.memory(SAVE_RAM) == FLASHER[16..]);
}

#[test]
fn a_guest_plays_on_the_hosts_flash_and_keeps_its_own() {
    let (host, guest, _) = Setup::on_loopback();
    let pair = Pair::load(&host.with_game("flasher.nes", &FLASHER), &guest.with_game("flasher.nes", &FLASHER));
    pair.host.order(Order::Poke(SAVE_RAM, SAVE, vec![0; 5]));
    let pair = pair.join();
    pair.host.order(Order::Hold(A));
    assert!(pair.guest.wait(|view| view.ram[CLEARED] == 6).save == FLASHER[16..]);
    pair.host.wait(|view| view.save[SAVE + 5] == 0);
}
