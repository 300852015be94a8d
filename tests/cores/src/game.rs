//! The words of a game.

/// What a core's states leave out, or what else it takes in. With none, it is exact.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flaw {
    /// `forgetful`: a counter that loading a state sets to 0.
    Forgetful,
    /// `inexact`: a counter that loading a state leaves as it is.
    Inexact,
    /// `random`: noise.
    Random,
    /// `clock`: the time of day, in seconds.
    Clock,
}

pub(crate) struct Game {
    pub(crate) flaw: Option<Flaw>,
    /// `state=BYTES`, or 0 for `no-states`. What follows the RAM is filler.
    pub(crate) state_len: usize,
    /// `noisy`: that filler can't be packed.
    pub(crate) is_noisy: bool,
    /// Unless `no-ram`.
    pub(crate) shows_ram: bool,
    /// `battery` or `battery-outside-state`.
    pub(crate) has_battery: bool,
    pub(crate) is_battery_in_state: bool,
    /// `memory-card`: as the game is unloaded, the core writes its RAM to `test.card` in the save folder.
    pub(crate) has_memory_card: bool,
    /// `hardware`: it needs OpenGL.
    pub(crate) needs_hardware: bool,
    /// `nosy`: it asks for all that a core must not be given, and says how much it was granted.
    pub(crate) is_nosy: bool,
    /// `bios`: it needs `test.bios` in the system folder.
    pub(crate) needs_bios: bool,
    /// `size=WIDTHxHEIGHT`.
    pub(crate) size: (usize, usize),
    /// `resizes`: every other 30 frames, the picture is twice as wide and high.
    pub(crate) resizes: bool,
    /// `format=1555`, `8888` or `565`, as libretro numbers them.
    pub(crate) pixel_format: u32,
    /// `rate=SAMPLES`.
    pub(crate) sample_rate: f64,
    /// Of its square wave, which is 0 for `silent`.
    pub(crate) loudness: i16,
    /// `fps=FRAMES`.
    pub(crate) frame_rate: f64,
}

impl Game {
    /// Any other word, such as `refuses`, is a game that doesn't load.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut game = Self {
            flaw: None,
            state_len: 1024,
            is_noisy: false,
            shows_ram: true,
            has_battery: false,
            is_battery_in_state: true,
            has_memory_card: false,
            needs_hardware: false,
            is_nosy: false,
            needs_bios: false,
            size: (256, 224),
            resizes: false,
            pixel_format: 2,
            sample_rate: 44_100.0,
            loudness: 4000,
            frame_rate: 60.0,
        };
        for word in text.split_whitespace() {
            match word.split_once('=').unwrap_or((word, "")) {
                ("exact", _) => {}
                ("forgetful", _) => game.flaw = Some(Flaw::Forgetful),
                ("inexact", _) => game.flaw = Some(Flaw::Inexact),
                ("random", _) => game.flaw = Some(Flaw::Random),
                ("clock", _) => game.flaw = Some(Flaw::Clock),
                ("state", len) => game.state_len = len.parse().ok().filter(|&len| len >= 1024)?,
                ("no-states", _) => game.state_len = 0,
                ("noisy", _) => game.is_noisy = true,
                ("no-ram", _) => game.shows_ram = false,
                ("battery", _) => game.has_battery = true,
                ("battery-outside-state", _) => {
                    game.has_battery = true;
                    game.is_battery_in_state = false;
                }
                ("memory-card", _) => game.has_memory_card = true,
                ("hardware", _) => game.needs_hardware = true,
                ("nosy", _) => game.is_nosy = true,
                ("bios", _) => game.needs_bios = true,
                ("size", size) => {
                    let (width, height) = size.split_once('x')?;
                    game.size = (width.parse().ok()?, height.parse().ok()?);
                }
                ("resizes", _) => game.resizes = true,
                ("format", name) => {
                    game.pixel_format = ["1555", "8888", "565"].iter().position(|&known| known == name)? as u32
                }
                ("rate", rate) => game.sample_rate = rate.parse().ok()?,
                ("silent", _) => game.loudness = 0,
                ("fps", rate) => game.frame_rate = rate.parse().ok()?,
                _ => return None,
            }
        }
        Some(game)
    }
}
