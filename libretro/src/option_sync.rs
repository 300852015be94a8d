//! Keeps the frontend's options and the player in step, in both directions.

use contra_edge::{PlayerOptions, next_value};
use contra_netplay::room::Role;
use contra_player::{Request, ui::MenuSetting};

use crate::ffi::Frontend;

const ROLE_OPTION: &str = "contra_netplay";

pub(crate) struct OptionSync {
    /// As they were last read, or set by the core.
    options: PlayerOptions,
    overrides: OptionOverrides,
}

/// The options that the room screen has changed, in a frontend that doesn't let a core do that.
type OptionOverrides = Vec<OptionOverride>;

struct OptionOverride {
    key: &'static str,
    value: &'static str,
    /// It holds until the player changes this in the frontend.
    frontends_value: Option<String>,
}

fn value_of(frontend: &Frontend, overrides: &OptionOverrides, key: &str) -> Option<String> {
    let frontends_value = frontend.option(key);
    let overridden = overrides.iter().find(|option| option.key == key && option.frontends_value == frontends_value);
    overridden.map(|option| option.value.into()).or(frontends_value)
}

impl OptionSync {
    pub(crate) fn new(frontend: &Frontend) -> Self {
        Self { options: PlayerOptions::from_values(|key| frontend.option(key)), overrides: Vec::new() }
    }

    pub(crate) fn options(&self) -> &PlayerOptions {
        &self.options
    }

    /// Reads the options again, and returns them as they were before.
    pub(crate) fn read(&mut self, frontend: &Frontend) -> PlayerOptions {
        let options = PlayerOptions::from_values(|key| value_of(frontend, &self.overrides, key));
        std::mem::replace(&mut self.options, options)
    }

    /// What the change from `before` asks of a player who has that role now.
    pub(crate) fn request_since(&self, before: &PlayerOptions, players_role: Option<Role>) -> Option<Request> {
        let now = &self.options;
        let asks_for_other_role = now.role != before.role && now.role != players_role;
        let Some(role) = now.role else { return asks_for_other_role.then_some(Request::Leave) };
        // In a frontend that won't take the core's Off, the option still shows a room that has failed.
        let route = |options: &PlayerOptions| (options.player.routes, options.player.seats_wanted(role));
        let tries_again = players_role.is_none() && route(now) != route(before);
        (asks_for_other_role || tries_again || now.player.code != before.player.code).then_some(Request::Enter(role))
    }

    /// Shows the player's role in the frontend's menu, so that Off there leaves, and Host or Join after a failure tries again.
    pub(crate) fn show_role(&mut self, frontend: &Frontend, role: Option<Role>) {
        let value = match role {
            None => "off",
            Some(Role::Host) => "host",
            Some(Role::Guest) => "join",
            Some(Role::Spectator) => "watch",
        };
        if frontend.set_option(ROLE_OPTION, value) {
            self.options.role = role;
        }
    }

    /// So that the next game doesn't go online unasked.
    pub(crate) fn switch_role_off(&mut self, frontend: &Frontend) {
        if frontend.option(ROLE_OPTION).is_some_and(|value| value != "off") {
            self.show_role(frontend, None);
        }
    }

    /// Gives that setting's option its next value. It counts from the next [`Self::read`].
    pub(crate) fn step(&mut self, frontend: &Frontend, setting: MenuSetting) {
        let (key, value) = next_value(setting, |key| value_of(frontend, &self.overrides, key));
        self.overrides.retain(|option| option.key != key);
        if !frontend.set_option(key, value) {
            self.overrides.push(OptionOverride { key, value, frontends_value: frontend.option(key) });
        }
    }
}
