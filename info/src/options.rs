//! The option table. Keys and values are a promise to users: add to them, and never change one.

/// A page of the frontend's options menu.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the labels say it")]
pub enum Category {
    Online,
    Voice,
    Console,
    Picture,
    Sound,
}

impl Category {
    /// In the menu's order.
    pub const ALL: [Self; 5] = [Self::Online, Self::Voice, Self::Console, Self::Picture, Self::Sound];

    /// What the menu calls it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Online => "Online Play",
            Self::Voice => "Voice Chat",
            Self::Console => "Console and Pads",
            Self::Picture => "Picture",
            Self::Sound => "Sound",
        }
    }
}

/// Whose choice counts in a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// It is about finding the other players.
    Room,
    /// It changes the game, so everyone gets the host's.
    Host,
    /// It can't change the game.
    Personal,
}

/// One core option.
#[derive(Clone, Copy, Debug)]
pub struct CoreOption {
    /// Its name in option files.
    pub key: &'static str,
    /// Its name in the menu.
    pub label: &'static str,
    /// The text below that.
    pub help: &'static str,
    /// Its page.
    pub category: Category,
    /// Whose choice counts.
    pub scope: Scope,
    /// Each value and its label, the default first.
    pub values: &'static [(&'static str, &'static str)],
}

const OFF_ON: &[(&str, &str)] = &[("off", "Off"), ("on", "On")];

const fn room_symbol(key: &'static str, label: &'static str) -> CoreOption {
    CoreOption {
        key,
        label,
        category: Category::Online,
        scope: Scope::Room,
        help: "A guest enters the host's code. A host leaves all eight blank for a fresh code, or fills them in to keep one.",
        values: &[
            ("-", "-"),
            ("0", "0"),
            ("1", "1"),
            ("2", "2"),
            ("3", "3"),
            ("4", "4"),
            ("5", "5"),
            ("6", "6"),
            ("7", "7"),
            ("8", "8"),
            ("9", "9"),
            ("A", "A"),
            ("B", "B"),
            ("C", "C"),
            ("D", "D"),
            ("E", "E"),
            ("F", "F"),
            ("G", "G"),
            ("H", "H"),
            ("J", "J"),
            ("K", "K"),
            ("M", "M"),
            ("N", "N"),
            ("P", "P"),
            ("Q", "Q"),
            ("R", "R"),
            ("S", "S"),
            ("T", "T"),
            ("V", "V"),
            ("W", "W"),
            ("X", "X"),
            ("Y", "Y"),
            ("Z", "Z"),
        ],
    }
}

const fn volume(key: &'static str, label: &'static str) -> CoreOption {
    CoreOption {
        key,
        label,
        category: Category::Sound,
        scope: Scope::Personal,
        help: "How loud this channel is.",
        values: &[
            ("100", "100%"),
            ("90", "90%"),
            ("80", "80%"),
            ("70", "70%"),
            ("60", "60%"),
            ("50", "50%"),
            ("40", "40%"),
            ("30", "30%"),
            ("20", "20%"),
            ("10", "10%"),
            ("0", "0%"),
        ],
    }
}

/// Every option, in the menu's order.
pub const OPTIONS: &[CoreOption] = &[
    CoreOption {
        key: "contra_netplay",
        label: "Play Online",
        category: Category::Online,
        scope: Scope::Room,
        help: "Host opens a room and shows its code. To join one, enter its code below, then choose Join, or Watch. The room screen, on L (the Q key) or with Select + Down held, does the same with a pad. Closing the game sets this back to Off.",
        values: &[("off", "Off"), ("host", "Host"), ("join", "Join"), ("watch", "Watch")],
    },
    room_symbol("contra_room_1", "Room Code, Symbol 1"),
    room_symbol("contra_room_2", "Room Code, Symbol 2"),
    room_symbol("contra_room_3", "Room Code, Symbol 3"),
    room_symbol("contra_room_4", "Room Code, Symbol 4"),
    room_symbol("contra_room_5", "Room Code, Symbol 5"),
    room_symbol("contra_room_6", "Room Code, Symbol 6"),
    room_symbol("contra_room_7", "Room Code, Symbol 7"),
    room_symbol("contra_room_8", "Room Code, Symbol 8"),
    CoreOption {
        key: "contra_network",
        label: "Network",
        category: Category::Online,
        scope: Scope::Room,
        help: "Internet works anywhere. LAN contacts nothing beyond the local network. Relay only hides your address from the other players, at the cost of a longer route.",
        values: &[("internet", "Internet"), ("lan", "LAN"), ("relay_only", "Relay only")],
    },
    CoreOption {
        key: "contra_presence",
        label: "Friends' Presence",
        category: Category::Online,
        scope: Scope::Room,
        help: "Shows your friends, and no one else, that you are online and what you are hosting, and shows you the same of them.",
        values: OFF_ON,
    },
    CoreOption {
        key: "contra_players",
        label: "Players",
        category: Category::Online,
        scope: Scope::Host,
        help: "Seats in your room, your own included. With 3 or 4 the console has a four-player adapter, offline too.",
        values: &[("2", "2"), ("3", "3"), ("4", "4")],
    },
    CoreOption {
        key: "contra_local_pads",
        label: "Players at This Machine",
        category: Category::Online,
        scope: Scope::Room,
        help: "How many seats this machine takes in a room, one for each of its first pads.",
        values: &[("1", "1"), ("2", "2"), ("3", "3")],
    },
    CoreOption {
        key: "contra_sync",
        label: "Sync",
        category: Category::Online,
        scope: Scope::Host,
        help: "Rollback shows your presses at once and corrects the other players'. Lockstep never shows a guess and is lighter on a slow machine, but delays every press.",
        values: &[("rollback", "Rollback"), ("lockstep", "Lockstep")],
    },
    CoreOption {
        key: "contra_input_delay",
        label: "Input Delay",
        category: Category::Online,
        scope: Scope::Personal,
        help: "Frames between a press and its effect. Auto follows the link and the slower machine. In lockstep the host's value is everyone's, and at least 2.",
        values: &[
            ("auto", "Auto"),
            ("0", "0"),
            ("1", "1"),
            ("2", "2"),
            ("3", "3"),
            ("4", "4"),
            ("5", "5"),
            ("6", "6"),
            ("7", "7"),
            ("8", "8"),
            ("9", "9"),
            ("10", "10"),
            ("11", "11"),
            ("12", "12"),
        ],
    },
    CoreOption {
        key: "contra_overlay",
        label: "Link Overlay",
        category: Category::Online,
        scope: Scope::Personal,
        help: "Shows ping, jitter, loss, delay, rollback depth and the route during a match, with a graph of the last seconds. Also shows how many frames Run-Ahead takes, in a match or alone.",
        values: OFF_ON,
    },
    CoreOption {
        key: "contra_replays",
        label: "Record Matches",
        category: Category::Online,
        scope: Scope::Personal,
        help: "Keeps a replay of each match, for the room screen to play. Past 100 MB the oldest go, unless you have marked them to keep.",
        values: &[("on", "On"), ("off", "Off")],
    },
    CoreOption {
        key: "contra_voice",
        label: "Voice Chat",
        category: Category::Voice,
        scope: Scope::Personal,
        help: "Push to talk sends while you hold R (the W key). Open sends whenever you speak, and cancels the echo from loudspeakers. The other two never open the microphone, and it is never open outside a room.",
        values: &[("push_to_talk", "Push to talk"), ("open", "Open"), ("listen_only", "Listen only"), ("off", "Off")],
    },
    CoreOption {
        key: "contra_microphone",
        label: "Microphone",
        category: Category::Voice,
        scope: Scope::Personal,
        help: "Auto takes the system's default microphone, and the frontend's if there is none.",
        values: &[("auto", "Auto"), ("system", "System"), ("frontend", "Frontend")],
    },
    CoreOption {
        key: "contra_microphone_gain",
        label: "Microphone Gain",
        category: Category::Voice,
        scope: Scope::Personal,
        help: "How loud you are to the others. The room screen's Voice page has a level meter.",
        values: &[
            ("0", "0 dB"),
            ("6", "+6 dB"),
            ("12", "+12 dB"),
            ("18", "+18 dB"),
            ("-12", "-12 dB"),
            ("-6", "-6 dB"),
        ],
    },
    CoreOption {
        key: "contra_voice_volume",
        label: "Voice Volume",
        category: Category::Voice,
        scope: Scope::Personal,
        help: "How loud the others are to you.",
        values: &[("100", "100%"), ("150", "150%"), ("200", "200%"), ("25", "25%"), ("50", "50%"), ("75", "75%")],
    },
    CoreOption {
        key: "contra_region",
        label: "Region",
        category: Category::Console,
        scope: Scope::Host,
        help: "Auto follows the game's header, or a tag such as (Europe) in its name. A change restarts the game, after any match has ended.",
        values: &[("auto", "Auto"), ("ntsc", "NTSC"), ("pal", "PAL"), ("dendy", "Dendy")],
    },
    CoreOption {
        key: "contra_adapter",
        label: "Four-Player Adapter",
        category: Category::Console,
        scope: Scope::Host,
        help: "What carries pads 3 and 4 when Players is above 2. Japanese games use the Famicom's. None suits taking turns at a game that an adapter confuses.",
        values: &[("four_score", "Four Score"), ("famicom", "Famicom"), ("none", "None")],
    },
    CoreOption {
        key: "contra_overclock",
        label: "Overclock",
        category: Category::Console,
        scope: Scope::Host,
        help: "Gives the console's processor more time in each frame, so that games don't slow down when the screen is busy. Their speed and the pitch of their sound stay the same. A few games misbehave with it.",
        values: &[("off", "Off"), ("2x", "2x"), ("3x", "3x"), ("4x", "4x")],
    },
    CoreOption {
        key: "contra_opposite_directions",
        label: "Opposite Directions",
        category: Category::Console,
        scope: Scope::Host,
        help: "Lets left and right, or up and down, be pressed together. A real pad can't, and some games glitch.",
        values: OFF_ON,
    },
    CoreOption {
        key: "contra_run_ahead",
        label: "Run-Ahead",
        category: Category::Console,
        scope: Scope::Personal,
        help: "Takes the game's own lag out of your presses, alone and in a match. Auto measures that lag as you play. A number that is more than the lag skips the start of each move.",
        values: &[("auto", "Auto"), ("off", "Off"), ("1", "1 frame"), ("2", "2 frames"), ("3", "3 frames")],
    },
    CoreOption {
        key: "contra_turbo",
        label: "Turbo Buttons",
        category: Category::Console,
        scope: Scope::Personal,
        help: "How fast X repeats A and Y repeats B.",
        values: &[
            ("medium", "Medium (15 a second)"),
            ("fast", "Fast (30 a second)"),
            ("slow", "Slow (7.5 a second)"),
            ("off", "Off"),
        ],
    },
    CoreOption {
        key: "contra_aspect",
        label: "Aspect Ratio",
        category: Category::Picture,
        scope: Scope::Personal,
        help: "Television gives pixels the shape that they had on a set of the game's region.",
        values: &[("tv", "Television"), ("4:3", "4:3"), ("square", "Square pixels")],
    },
    CoreOption {
        key: "contra_overscan",
        label: "Crop Overscan",
        category: Category::Picture,
        scope: Scope::Personal,
        help: "Cuts the eight pixels at the edges that a television hid, where many games leave glitches.",
        values: &[("top_bottom", "Top and bottom"), ("all", "All sides"), ("off", "Off")],
    },
    CoreOption {
        key: "contra_palette",
        label: "Palette",
        category: Category::Picture,
        scope: Scope::Personal,
        help: "The console's colours. Custom uses custom.pal or nes.pal, from the system folder. The NTSC filter makes its own.",
        values: &[
            ("composite", "Composite"),
            ("vivid", "Vivid"),
            ("classic", "Classic"),
            ("greyscale", "Greyscale"),
            ("ntsc", "NTSC television"),
            ("pal", "PAL television"),
            ("sony_us", "Sony television, US"),
            ("sony_japan", "Sony television, Japan"),
            ("playchoice", "PlayChoice-10"),
            ("custom", "Custom"),
        ],
    },
    CoreOption {
        key: "contra_ntsc_filter",
        label: "NTSC Filter",
        category: Category::Picture,
        scope: Scope::Personal,
        help: "Adds the colour fringes of a composite cable.",
        values: OFF_ON,
    },
    CoreOption {
        key: "contra_sprite_limit",
        label: "Sprite Limit",
        category: Category::Picture,
        scope: Scope::Personal,
        help: "Off draws more than eight sprites on a line, which stops most flicker. A few games use the limit to hide things.",
        values: &[("on", "On"), ("off", "Off")],
    },
    volume("contra_volume_pulse_1", "Pulse 1 Volume"),
    volume("contra_volume_pulse_2", "Pulse 2 Volume"),
    volume("contra_volume_triangle", "Triangle Volume"),
    volume("contra_volume_noise", "Noise Volume"),
    volume("contra_volume_samples", "Samples (DMC) Volume"),
    volume("contra_volume_expansion", "Cartridge Chip Volume"),
];
