//! The core options, as values.

use contra_info::CoreOption;
use contra_machine::RunAhead;
use contra_nes::{Adapter, Palette, Region, Volumes};
use contra_netplay::{
    room::{Role, Routes},
    wire::Sync,
};
use contra_player::{MicrophoneSource, VoicePolicy, VoiceSettings, ui::MenuSetting};

use crate::video_options::{Aspect, VideoOptions};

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

/// All that the options say.
#[derive(Clone, Copy, PartialEq)]
pub struct Options {
    /// What the Online Play option asks for.
    pub role: Option<Role>,
    /// For the player.
    pub player: contra_player::Settings,
    /// For the console.
    pub nes: contra_nes::Settings,
    /// For whatever shows the picture.
    pub video: VideoOptions,
}

impl Options {
    /// Whether they differ in anything that a match keeps as it was when it began.
    pub fn differs_in_what_a_match_keeps(&self, other: &Self) -> bool {
        let kept = |Self { role, player, nes, .. }: &Self| {
            let room = role.map(|role| (player.code, player.routes, player.seats_wanted(role)));
            let adapter = (player.players > 2).then_some(nes.adapter);
            let console = (adapter, nes.region, nes.opposite_directions, nes.overclock);
            (room, player.players, player.records_replays, player.sync, console)
        };
        kept(self) != kept(other)
    }

    /// `value_of` gives an option's value by its key.
    pub fn from_values(value_of: impl Fn(&str) -> Option<String>) -> Self {
        let get = |name: &str| {
            let option = option_with(&format!("contra_{name}"));
            option.values[place_of(value_of(option.key), option)].0
        };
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
        let channels = ["pulse_1", "pulse_2", "triangle", "noise", "samples", "expansion"];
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
        let nes = contra_nes::Settings {
            region: match get("region") {
                "ntsc" => Some(Region::Ntsc),
                "pal" => Some(Region::Pal),
                "dendy" => Some(Region::Dendy),
                _ => None,
            },
            adapter: match get("adapter") {
                "famicom" => Adapter::Famicom,
                "none" => Adapter::None,
                _ => Adapter::FourScore,
            },
            opposite_directions: get("opposite_directions") == "on",
            overclock: match get("overclock") {
                "2x" => 1,
                "3x" => 2,
                "4x" => 3,
                _ => 0,
            },
            turbo_period: match get("turbo") {
                "fast" => Some(2),
                "medium" => Some(4),
                "slow" => Some(8),
                _ => None,
            },
            palette: match get("palette") {
                "vivid" => Palette::Vivid,
                "classic" => Palette::Classic,
                "greyscale" => Palette::Greyscale,
                "ntsc" => Palette::NtscTelevision,
                "pal" => Palette::PalTelevision,
                "sony_us" => Palette::SonyAmerican,
                "sony_japan" => Palette::SonyJapanese,
                "playchoice" => Palette::PlayChoice,
                "custom" => Palette::Custom,
                _ => Palette::Composite,
            },
            ntsc_filter: get("ntsc_filter") == "on",
            extra_sprites: get("sprite_limit") == "off",
            volumes: Volumes(
                channels.map(|channel| get(&format!("volume_{channel}")).parse().unwrap_or(100.0) / 100.0),
            ),
        };
        let video = VideoOptions {
            aspect: match get("aspect") {
                "4:3" => Aspect::FourByThree,
                "square" => Aspect::SquarePixels,
                _ => Aspect::Television,
            },
            crop_sides: get("overscan") == "all",
            crop_top_and_bottom: get("overscan") != "off",
        };
        Self { role, player, nes, video }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::from_values(|_| None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_declared_value_means_something_of_its_own() {
        for option in contra_info::OPTIONS {
            let with = |value: &str| {
                Options::from_values(|key| match key {
                    _ if key == option.key => Some(value.into()),
                    "contra_netplay" => Some("host".into()),
                    _ => Some("0".into()),
                })
            };
            for (at, (first, _)) in option.values.iter().enumerate() {
                for (second, _) in &option.values[..at] {
                    assert!(with(first) != with(second), "{}: {first} and {second} are the same", option.key);
                }
            }
        }
    }
}
