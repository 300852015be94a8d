//! The frontend's controllers, as the inner core and the player get them.

use std::cell::Cell;

use contra_inner_core::InnerCore;
use contra_libretro_edge::{ButtonLabel, FrameControls, Frontend, PAD_BUTTON_IDS};
use contra_machine::{Buttons, buttons};
use contra_player::{GameOnScreen, Player, ui::Hotkeys};
use libretro_rs::sys::RETRO_DEVICE_JOYPAD;

thread_local! {
    /// For the inner core's questions during this thread's frame.
    static FRONTEND: Cell<Frontend> = Cell::default();
}

pub(crate) struct Input {
    pub(crate) hotkeys: Hotkeys,
    /// The frontend can give all of a pad's buttons in one call.
    has_bitmasks: bool,
    labels: Vec<ButtonLabel>,
    controllers: Vec<Vec<(u32, String)>>,
}

fn id_of(button: Buttons) -> u32 {
    PAD_BUTTON_IDS[button.trailing_zeros() as usize]
}

impl Input {
    pub(crate) fn new(frontend: &Frontend, machine: &InnerCore) -> Self {
        let labels = machine.button_labels();
        let is_games = |button: Buttons| {
            let is_labelled =
                labels.iter().any(|label| label.device == RETRO_DEVICE_JOYPAD && label.id == id_of(button));
            machine.game_buttons() & button != 0 && is_labelled
        };
        let hotkeys =
            if is_games(buttons::L2) || is_games(buttons::R2) { Hotkeys::StickClicks } else { Hotkeys::Triggers };
        let mut input =
            Self { hotkeys, has_bitmasks: frontend.has_input_bitmasks(), labels: Vec::new(), controllers: Vec::new() };
        input.read_names(machine);
        input
    }

    /// Takes the inner core's names for its controllers and their buttons, and adds Contra's two buttons.
    fn read_names(&mut self, machine: &InnerCore) {
        let named =
            |port: Vec<contra_inner_core::Controller>| port.into_iter().map(|kind| (kind.device, kind.name)).collect();
        self.controllers = machine.controllers().into_iter().map(named).collect();
        let theirs = machine.button_labels().into_iter();
        self.labels = theirs
            .map(|contra_inner_core::ButtonLabel { port, device, index, id, label }| ButtonLabel {
                port,
                device,
                index,
                id,
                label,
            })
            .collect();
        // A frontend offers every button of a core that names none, and otherwise only those that are named.
        if self.labels.is_empty() {
            return;
        }
        let (left, right) = self.hotkeys.buttons();
        for (button, label) in [(left, "Room Screen"), (right, "Push to Talk")] {
            let own =
                ButtonLabel { port: 0, device: RETRO_DEVICE_JOYPAD, index: 0, id: id_of(button), label: label.into() };
            self.labels.retain(|other| (other.port, other.device, other.id) != (own.port, own.device, own.id));
            self.labels.push(own);
        }
    }

    /// The inner core has other names for its controllers or buttons, and the frontend is told them.
    pub(crate) fn follow_names(&mut self, frontend: &Frontend, machine: &InnerCore) {
        self.read_names(machine);
        self.declare(frontend);
    }

    pub(crate) fn declare(&self, frontend: &Frontend) {
        if !self.controllers.is_empty() {
            frontend.declare_controllers(&self.controllers);
        }
        if !self.labels.is_empty() {
            frontend.declare_buttons(&self.labels);
        }
    }

    /// Only pads' buttons go over the wire and into replays. So mice, guns and sticks reach the inner core only offline.
    pub(crate) fn read(&self, frontend: &Frontend, player: &mut Player<InnerCore>) -> FrameControls {
        let is_offline = player.role().is_none() && player.game_on_screen() == GameOnScreen::Own;
        let passes_everything = is_offline && !player.is_room_screen_open();
        FRONTEND.set(*frontend);
        player.machine_mut().set_other_input(passes_everything.then_some(other_input));
        let held = |port| {
            if self.has_bitmasks { frontend.held_by_bitmask(port) } else { frontend.held(port, PAD_BUTTON_IDS.len()) }
        };
        FrameControls { held: std::array::from_fn(held), light_gun: None, crosshair: None }
    }
}

fn other_input(port: u32, device: u32, index: u32, id: u32) -> i16 {
    FRONTEND.get().indexed_input(port, device, index, id)
}
