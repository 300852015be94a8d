//! The options that every console has, as values.

use contra_info::CoreOption;
use contra_machine::RunAhead;
use contra_netplay::{
    room::{Role, Routes},
    wire::Sync,
};
use contra_player::{MicrophoneSource, VoicePolicy, VoiceSettings, ui::MenuSetting};

fn option_with(key: &str) -> &'static CoreOption {
    contra_info::OPTIONS.iter().find(|option| option.key == key).expect("every option that is read is in the table")
}

/// A value that is missing or not on the option's list means the default, which is the first.
fn place_of(value: Option<String>, option: &CoreOption) -> usize {
    option.values.iter().position(|(listed, _)| Some(*listed) == value.as_deref()).unwrap_or(0)
}

/// The key of the option behind a setting on the room screen, and the value that comes after its present one.
pub fn next_value(setting: MenuSetting, value_of: impl Fn(&str) -> Option<String>) -> (&'static str, &'static str) {
    let option = option_with(match setting {
        MenuSetting::Presence => "contra_presence",
        MenuSetting::VoicePolicy => "contra_voice",
        MenuSetting::MicrophoneGain => "contra_microphone_gain",
        MenuSetting::VoiceVolume => "contra_voice_volume",
    });
    (option.key, option.values[(place_of(value_of(option.key), option) + 1) % option.values.len()].0)
}

/// The value of the option whose key is `contra_` and that name. It is always one of those on its list.
pub(crate) fn value_named(name: &str, value_of: impl Fn(&str) -> Option<String>) -> &'static str {
    let option = option_with(&format!("contra_{name}"));
    option.values[place_of(value_of(option.key), option)].0
}

/// What the options say to a player on any console.
#[derive(Clone, Copy, PartialEq)]
pub struct PlayerOptions {
    /// What the Online Play option asks for.
    pub role: Option<Role>,
    /// All the rest.
    pub player: contra_player::Settings,
}

impl PlayerOptions {
    /// Whether they differ in anything that a match keeps as it was when it began.
    pub fn differs_in_what_a_match_keeps(&self, other: &Self) -> bool {
        let kept = |Self { role, player }: &Self| {
            let room = role.map(|role| (player.code, player.routes, player.seats_wanted(role)));
            (room, player.players, player.records_replays, player.sync)
        };
        kept(self) != kept(other)
    }

    /// `value_of` gives an option's value by its key.
    pub fn from_values(value_of: impl Fn(&str) -> Option<String>) -> Self {
        let get = |name: &str| value_named(name, &value_of);
        let role = match get("netplay") {
            "host" => Some(Role::Host),
            "join" => Some(Role::Guest),
            "watch" => Some(Role::Spectator),
            _ => None,
        };
        let code = (1..=8).map(|place| get(&format!("room_{place}"))).collect::<String>().parse();
        let routes = match get("network") {
            "lan" => Routes::Lan,
            "relay_only" => Routes::RelayOnly,
            _ => Routes::Internet,
        };
        let player = contra_player::Settings {
            code,
            routes,
            presence: get("presence") == "on",
            players: get("players").parse().unwrap_or(2),
            local_pads: get("local_pads").parse().unwrap_or(1),
            records_replays: get("replays") == "on",
            sync: if get("sync") == "lockstep" { Sync::Lockstep } else { Sync::Rollback },
            input_delay: get("input_delay").parse().ok(),
            run_ahead: match get("run_ahead") {
                "auto" => RunAhead::Auto,
                frames => frames.parse().map_or(RunAhead::Off, RunAhead::Frames),
            },
            shows_overlay: get("overlay") == "on",
            voice: VoiceSettings {
                policy: match get("voice") {
                    "open" => VoicePolicy::Open,
                    "listen_only" => VoicePolicy::ListenOnly,
                    "off" => VoicePolicy::Off,
                    _ => VoicePolicy::PushToTalk,
                },
                source: match get("microphone") {
                    "system" => MicrophoneSource::System,
                    "frontend" => MicrophoneSource::Frontend,
                    _ => MicrophoneSource::Auto,
                },
                volume_percent: get("voice_volume").parse().unwrap_or(100),
                gain_db: get("microphone_gain").parse().unwrap_or(0),
            },
        };
        Self { role, player }
    }
}
