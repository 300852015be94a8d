//! The NES core's options, as values.

use contra_nes::{Adapter, Palette, Region, Volumes};
use contra_netplay::room::Role;

use crate::{
    player_options::{PlayerOptions, value_named},
    video_options::{Aspect, VideoOptions},
};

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
        let of_player = |&Self { role, player, .. }: &Self| PlayerOptions { role, player };
        of_player(self).differs_in_what_a_match_keeps(&of_player(other)) || self.differs_in_console(other)
    }

    /// The same for the console's options alone.
    pub fn differs_in_console(&self, other: &Self) -> bool {
        let kept = |Self { player, nes, .. }: &Self| {
            let adapter = (player.players > 2).then_some(nes.adapter);
            (adapter, nes.region, nes.opposite_directions, nes.overclock)
        };
        kept(self) != kept(other)
    }

    /// `value_of` gives an option's value by its key.
    pub fn from_values(value_of: impl Fn(&str) -> Option<String>) -> Self {
        let get = |name: &str| value_named(name, &value_of);
        let PlayerOptions { role, player } = PlayerOptions::from_values(&value_of);
        let channels = ["pulse_1", "pulse_2", "triangle", "noise", "samples", "expansion"];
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
