//! What is known of each core. `docs/link-cores.md` gives the reasons.

use contra_machine::{Buttons, buttons};
use libretro_rs::sys::{RETRO_MEMORY_SYSTEM_RAM, RETRO_MEMORY_VIDEO_RAM};

use crate::options::CoreOption;

const FOURTEEN_BUTTONS: Buttons = (1 << 14) - 1;
const TWELVE_BUTTONS: Buttons = FOURTEEN_BUTTONS & !(buttons::L2 | buttons::R2);

/// What is known of one core.
pub(crate) struct KnownCore {
    /// As the core gives it.
    pub(crate) name: &'static str,
    /// It has been shown to be exact, so a room opens without the determinism test.
    pub(crate) is_exact: bool,
    /// The libretro ids of the memories that are hashed. If it has none of them, its states are.
    pub(crate) hashed_memories: &'static [u32],
    /// The buttons that the game may see.
    pub(crate) buttons: Buttons,
    /// The starts of the keys of options that change only the picture or the sound. Every other option changes emulation,
    /// so that one from a later version is safe.
    pub(crate) personal_options: &'static [&'static str],
    /// Options that the core reads only as a game loads, though their names don't say so.
    pub(crate) restart_options: &'static [&'static str],
    /// Loading a state doesn't bring back the battery RAM, so Contra writes it.
    pub(crate) battery_rides_beside_state: bool,
    /// Once a game runs, it gives only the length of the battery RAM that is in use.
    pub(crate) trims_battery: bool,
    /// It emulates the same when it is told that a frame's picture or sound is not wanted.
    pub(crate) may_skip_output: bool,
    /// To save a state it runs on a little, so every computer must save after the same frames.
    pub(crate) runs_on_to_save: bool,
    /// Loading a state resets a little that states lack. So in a match, every computer loads one before every frame.
    pub(crate) loads_before_each_frame: bool,
    /// Its sound runs on unbroken through a load only if it is told that states never leave this process. A build that
    /// never asks has its sound mended.
    pub(crate) needs_fast_states: bool,
    /// The buttons of the first pad whose last position it remembers, though not in its states.
    pub(crate) remembered_buttons: Buttons,
    /// Its states can be read only where pointers and numbers have the same sizes.
    pub(crate) states_depend_on_platform: bool,
    /// What to plug in for three or four players. The first that suits the game counts.
    pub(crate) multitaps: &'static [Multitap],
    /// It lists a multitap, but reads no pad after the second.
    pub(crate) reads_only_two_pads: bool,
}

pub(crate) struct Multitap {
    /// The extensions of the games that it is for. With none, it is for any.
    pub(crate) extensions: &'static [&'static str],
    /// Ports, with the device for each.
    pub(crate) devices: &'static [(u32, u32)],
}

/// What is assumed of any other core. Each is the choice that is safe if it is wrong.
const UNKNOWN: KnownCore = KnownCore {
    name: "",
    is_exact: false,
    hashed_memories: &[RETRO_MEMORY_SYSTEM_RAM],
    buttons: FOURTEEN_BUTTONS,
    personal_options: &[],
    restart_options: &[],
    battery_rides_beside_state: true,
    trims_battery: false,
    may_skip_output: false,
    runs_on_to_save: false,
    loads_before_each_frame: false,
    needs_fast_states: false,
    remembered_buttons: 0,
    states_depend_on_platform: false,
    multitaps: &[],
    reads_only_two_pads: false,
};

static KNOWN_CORES: [KnownCore; 5] = [
    KnownCore {
        name: "Snes9x",
        is_exact: true,
        hashed_memories: &[RETRO_MEMORY_SYSTEM_RAM, RETRO_MEMORY_VIDEO_RAM],
        buttons: TWELVE_BUTTONS,
        personal_options: &[
            "snes9x_aspect",
            "snes9x_blargg",
            "snes9x_gfx_",
            "snes9x_hires_blend",
            "snes9x_layer_",
            "snes9x_overscan",
            "snes9x_show_",
        ],
        restart_options: &["snes9x_randomize_memory"],
        battery_rides_beside_state: false,
        may_skip_output: true,
        multitaps: &[Multitap { extensions: &[], devices: &[(1, 257)] }],
        ..UNKNOWN
    },
    KnownCore {
        name: "bsnes-mercury",
        is_exact: true,
        hashed_memories: &[RETRO_MEMORY_SYSTEM_RAM, RETRO_MEMORY_VIDEO_RAM],
        buttons: TWELVE_BUTTONS,
        personal_options: &["bsnes_aspect_ratio", "bsnes_crop_overscan", "bsnes_gamma_ramp"],
        restart_options: &["bsnes_chip_hle", "bsnes_region", "bsnes_violate_accuracy"],
        battery_rides_beside_state: false,
        runs_on_to_save: true,
        reads_only_two_pads: true,
        ..UNKNOWN
    },
    KnownCore {
        name: "Genesis Plus GX",
        is_exact: true,
        buttons: TWELVE_BUTTONS,
        personal_options: &[
            "genesis_plus_gx_aspect_ratio",
            "genesis_plus_gx_audio_",
            "genesis_plus_gx_blargg_ntsc_filter",
            "genesis_plus_gx_cdda_volume",
            "genesis_plus_gx_fm_preamp",
            "genesis_plus_gx_lcd_filter",
            "genesis_plus_gx_left_border",
            "genesis_plus_gx_lowpass_range",
            "genesis_plus_gx_pcm_volume",
            "genesis_plus_gx_psg_preamp",
            "genesis_plus_gx_show_",
            "genesis_plus_gx_sound_output",
        ],
        restart_options: &["genesis_plus_gx_bios", "genesis_plus_gx_bram", "genesis_plus_gx_lock_on"],
        trims_battery: true,
        loads_before_each_frame: true,
        needs_fast_states: true,
        // The Master System's pause button.
        remembered_buttons: buttons::START,
        states_depend_on_platform: true,
        multitaps: &[
            // The Master Tap, and then the Team Player with pads of three buttons.
            Multitap { extensions: &["sms", "bms", "sg"], devices: &[(0, 2049)] },
            Multitap { extensions: &[], devices: &[(0, 1537)] },
        ],
        ..UNKNOWN
    },
    // A fork of the last. It has not been tested, but a save that is cut short must not depend on that.
    KnownCore { name: "Genesis Plus GX Wide", trims_battery: true, ..UNKNOWN },
    KnownCore {
        name: "Mednafen PCE Fast",
        is_exact: true,
        // L2 switches a pad between two buttons and six.
        buttons: TWELVE_BUTTONS | buttons::L2,
        personal_options: &["pce_keepaspect", "pce_fast_cdimagecache", "pce_initial_scanline", "pce_last_scanline"],
        ..UNKNOWN
    },
];

/// Whose choice of an option counts in a match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OptionKind {
    /// Each player's own.
    Personal,
    /// The host's, since it changes emulation.
    Emulation,
    /// The same, and the core reads it only as a game loads.
    Restart,
}

impl KnownCore {
    pub(crate) fn named(name: &str) -> &'static Self {
        // Mednafen's cores are now called Beetle.
        let name = name.replace("Beetle", "Mednafen");
        KNOWN_CORES.iter().find(|core| core.name == name).unwrap_or(&UNKNOWN)
    }

    pub(crate) fn kind_of(&self, option: &CoreOption) -> OptionKind {
        let name = option.name.to_lowercase();
        if self.personal_options.iter().any(|start| option.key.starts_with(start)) {
            OptionKind::Personal
        } else if self.restart_options.contains(&&*option.key) || name.contains("restart") || name.contains("reload") {
            OptionKind::Restart
        } else {
            OptionKind::Emulation
        }
    }

    /// What to plug in for three or four players of a game with that extension.
    pub(crate) fn multitap(&self, extension: &str) -> &'static [(u32, u32)] {
        let suits = |multitap: &&Multitap| multitap.extensions.is_empty() || multitap.extensions.contains(&extension);
        self.multitaps.iter().find(suits).map_or(&[], |multitap| multitap.devices)
    }
}
