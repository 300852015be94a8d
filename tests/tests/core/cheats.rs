//! The cheats that states bring, and the frontend's own writes to memory.

use contra_tests::{
    frontend::{SAVE_RAM, SYSTEM_RAM},
    games::{WITNESS, witness},
    room_screen::AtThePad,
};

use crate::{load, witness};

#[test]
fn a_states_cheat_is_announced_once_and_stays_off_after_cheats_off() {
    let frontend = witness();
    frontend.set_cheats(&[witness::CHEAT]);
    let state = frontend.save_state().unwrap();
    assert!(load(&frontend, &WITNESS));
    let constant_after_load = || {
        assert!(frontend.load_state(&state));
        frontend.run_frames(2);
        frontend.memory(SYSTEM_RAM)[witness::CONSTANT]
    };
    assert_eq!([constant_after_load(), constant_after_load()], [0x55; 2]);
    assert_eq!(frontend.take_messages().matches("This state has a cheat on").count(), 1);
    frontend.open_screen().choose("Cheats off").run_frames(2);
    assert_eq!([frontend.memory(SYSTEM_RAM)[witness::CONSTANT], constant_after_load()], [0x11; 2]);
}

#[test]
fn cheat_search_sees_the_cartridges_ram_too() {
    assert_eq!(witness().desk(|desk| desk.searchable_len), 0x800 + 0x2000);
}

#[test]
fn a_write_during_the_input_poll_lands() {
    let frontend = witness();
    for address in [0x0123, 0x6123] {
        frontend.desk(|desk| desk.write_in_poll = Some((address, 0x55)));
        frontend.run_frames(3);
        assert_eq!(frontend.peek_mapped(address), 0x55);
    }
    assert_eq!([SYSTEM_RAM, SAVE_RAM].map(|id| frontend.memory(id)[0x123]), [0x55; 2]);
}
