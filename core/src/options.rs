//! The core options, as values.

use contra_console::{Adapter, Palette, Region, Volumes};
use contra_netplay::{
    CodeError, RoomCode,
    transport::{Network, Role},
    wire::Sync,
};

use crate::{
    libretro::Frontend,
    look::{Aspect, Look},
    voice::{Policy, Source, VoiceOptions},
};

/// The room that the player wants to be in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Request {
    pub(crate) role: Role,
    pub(crate) code: Result<RoomCode, CodeError>,
    pub(crate) network: Network,
    /// Seats to take.
    pub(crate) pads: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Options {
    pub(crate) role: Option<Role>,
    pub(crate) code: Result<RoomCode, CodeError>,
    pub(crate) network: Network,
    pub(crate) presence: bool,
    pub(crate) players: u8,
    pub(crate) local_pads: u8,
    pub(crate) records: bool,
    pub(crate) sync: Sync,
    pub(crate) input_delay: Option<u8>,
    pub(crate) overlay: bool,
    pub(crate) voice: VoiceOptions,
    pub(crate) region: Option<Region>,
    /// For more than two players.
    adapter: Adapter,
    pub(crate) opposite_directions: bool,
    /// Frames from one turbo press to the next.
    pub(crate) turbo_period: Option<u8>,
    pub(crate) look: Look,
    pub(crate) extra_sprites: bool,
    pub(crate) volumes: Volumes,
}

/// The options that the room screen has changed, in a frontend that doesn't let a core do that.
#[derive(Default)]
pub(crate) struct Switches(Vec<Switch>);

struct Switch {
    key: &'static str,
    value: &'static str,
    /// It holds until the player changes this in the frontend.
    frontends: Option<String>,
}

impl Switches {
    fn value(&self, frontend: &Frontend, key: &str) -> Option<String> {
        let frontends = frontend.option(key);
        let switch = self.0.iter().find(|switch| switch.key == key && switch.frontends == frontends);
        switch.map(|switch| switch.value.into()).or(frontends)
    }

    /// Gives an option its next value.
    pub(crate) fn step(&mut self, frontend: &Frontend, key: &'static str) {
        let Some(option) = contra_info::OPTIONS.iter().find(|option| option.key == key) else { return };
        let now = self.value(frontend, key);
        let at = option.values.iter().position(|(value, _)| Some(*value) == now.as_deref()).unwrap_or(0);
        let (value, _) = option.values[(at + 1) % option.values.len()];
        self.0.retain(|switch| switch.key != key);
        if !frontend.set_option(key, value) {
            self.0.push(Switch { key, value, frontends: frontend.option(key) });
        }
    }
}

impl Options {
    pub(crate) fn read(frontend: &Frontend, switches: &Switches) -> Self {
        Self::from_values(|key| switches.value(frontend, key))
    }

    pub(crate) fn request(&self) -> Option<Request> {
        self.role.map(|role| self.request_as(role, self.code))
    }

    pub(crate) fn request_as(&self, role: Role, code: Result<RoomCode, CodeError>) -> Request {
        let pads = match role {
            Role::Host => self.local_pads.min(self.players - 1),
            Role::Guest => self.local_pads,
            _ => 0,
        };
        Request { role, code, network: self.network, pads }
    }

    pub(crate) fn adapter(&self) -> Adapter {
        self.adapter_for(self.players)
    }

    pub(crate) fn adapter_for(&self, players: u8) -> Adapter {
        if players > 2 { self.adapter } else { Adapter::None }
    }

    /// A value that is missing or not on an option's list means the default.
    fn from_values(value_of: impl Fn(&str) -> Option<String>) -> Self {
        let get = |name: &str| {
            let option = contra_info::OPTIONS.iter().find(|option| option.key.strip_prefix("contra_") == Some(name));
            let option = option.expect("every option that is read is in the table");
            let chosen = value_of(option.key);
            option.values.iter().find(|(value, _)| Some(*value) == chosen.as_deref()).unwrap_or(&option.values[0]).0
        };
        let role = match get("netplay") {
            "host" => Some(Role::Host),
            "join" => Some(Role::Guest),
            "watch" => Some(Role::Spectator),
            _ => None,
        };
        let code = (1..=8).map(|place| get(&format!("room_{place}"))).collect::<String>().parse();
        let network = match get("network") {
            "lan" => Network::Lan,
            "relay_only" => Network::RelayOnly,
            _ => Network::Internet,
        };
        let channels = ["pulse_1", "pulse_2", "triangle", "noise", "samples", "expansion"];
        Self {
            role,
            code,
            network,
            presence: get("presence") == "on",
            players: get("players").parse().unwrap_or(2),
            local_pads: get("local_pads").parse().unwrap_or(1),
            records: get("replays") == "on",
            sync: if get("sync") == "lockstep" { Sync::Lockstep } else { Sync::Rollback },
            input_delay: get("input_delay").parse().ok(),
            overlay: get("overlay") == "on",
            voice: VoiceOptions {
                policy: match get("voice") {
                    "open" => Policy::Open,
                    "listen_only" => Policy::ListenOnly,
                    "off" => Policy::Off,
                    _ => Policy::PushToTalk,
                },
                source: match get("microphone") {
                    "system" => Source::System,
                    "frontend" => Source::Frontend,
                    _ => Source::Auto,
                },
                volume_percent: get("voice_volume").parse().unwrap_or(100),
                gain_db: get("microphone_gain").parse().unwrap_or(0),
            },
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
            turbo_period: match get("turbo") {
                "fast" => Some(2),
                "medium" => Some(4),
                "slow" => Some(8),
                _ => None,
            },
            look: Look {
                aspect: match get("aspect") {
                    "4:3" => Aspect::FourByThree,
                    "square" => Aspect::SquarePixels,
                    _ => Aspect::Television,
                },
                crop_sides: get("overscan") == "all",
                crop_top_and_bottom: get("overscan") != "off",
                palette: match get("palette") {
                    "vivid" => Palette::Vivid,
                    "classic" => Palette::Classic,
                    "greyscale" => Palette::Greyscale,
                    _ => Palette::Composite,
                },
                ntsc_filter: get("ntsc_filter") == "on",
            },
            extra_sprites: get("sprite_limit") == "off",
            volumes: Volumes(
                channels.map(|channel| get(&format!("volume_{channel}")).parse().unwrap_or(100.0) / 100.0),
            ),
        }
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
