//! The Power Pad and the Family Trainer.

use contra_tests::{
    frontend::{Frontend, SYSTEM_RAM},
    probe::{Header, Probe},
};
use libretro_rs::sys::RETRO_DEVICE_JOYPAD;

use crate::{frontend, load};

fn device_named(frontend: &Frontend, name: &str) -> u32 {
    frontend.desk(|desk| desk.controllers.iter().find(|(_, label)| label == name).unwrap().0)
}

/// Holds what the frontend's menu calls that button of the mat, and plays a script.
fn step_on(frontend: &Frontend, mat: &str, number: usize, script: &str) -> Result<(), String> {
    let probe = Probe::new(Header::ines(0), script);
    assert!(load(frontend, &probe.rom));
    frontend.plug_in(1, device_named(frontend, mat));
    frontend.desk(|desk| {
        let mut labels = desk.buttons.iter().filter(|(port, _)| *port == 1);
        desk.pads[1] = 1 << labels.position(|(_, label)| *label == format!("Mat {number}")).unwrap();
    });
    probe.run(frontend)
}

#[test]
fn each_button_of_the_power_pad_comes_on_its_own_line_at_its_own_turn() {
    let frontend = frontend();
    let (on_bit_3, on_bit_4) = ([2, 1, 5, 9, 6, 10, 11, 7], [4, 3, 12, 8]);
    for number in 1..=12 {
        let read = |turn: usize| {
            let bit_4 = on_bit_4.get(turn).is_none_or(|&button| button == number);
            format!(" 4017?{:02X}/1F", u8::from(on_bit_3[turn] == number) << 3 | u8::from(bit_4) << 4)
        };
        let script = format!("4016=01 4016=00{}", (0..8).map(read).collect::<String>());
        assert_eq!(step_on(&frontend, "Power Pad", number, &script), Ok(()), "button {number}");
    }
}

#[test]
fn each_button_of_the_family_trainer_pulls_its_column_low_while_its_row_is_chosen() {
    let frontend = frontend();
    for number in 1..=12 {
        let read = |row: usize| {
            let column = if (number - 1) / 4 == row { 0x10 >> ((number - 1) % 4) } else { 0 };
            format!(" 4016={:02X} 4017?{:02X}/1E", 7 ^ 4 >> row, 0x1E ^ column)
        };
        let script: String = (0..3).map(read).collect();
        assert_eq!(step_on(&frontend, "Family Trainer", number, &script), Ok(()), "button {number}");
    }
}

#[test]
fn a_state_keeps_the_mats_place_in_its_buttons_and_a_pad_can_take_the_port_back() {
    let frontend = frontend();
    // Between its first and its second read it waits until a byte of RAM is set.
    let script = "4016=01 4016=00 4017?00/08 run:A520F0FC 4017?08/08";
    assert_eq!(step_on(&frontend, "Power Pad", 1, script), Err("it doesn't finish".into()));
    let state = frontend.save_state().unwrap();
    let probe = Probe::new(Header::ines(0), script);
    for (device, is_heard) in [(device_named(&frontend, "Power Pad"), true), (RETRO_DEVICE_JOYPAD, false)] {
        assert!(load(&frontend, &probe.rom));
        frontend.plug_in(1, device);
        assert!(frontend.load_state(&state));
        frontend.poke(SYSTEM_RAM, 0x20, &[1]);
        assert_eq!(probe.run(&frontend).is_ok(), is_heard);
    }
}
