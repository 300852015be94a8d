//! The room screen's scene as the page draws it.

use contra_netplay::room::{Invite, Role};
use contra_player::{
    WebPlayer,
    notice::in_browser_words,
    ui::{Action, Choice, Connection, Fitness, OutlineItem, RoomScene, Scene, SeatRow, outline},
};
use serde_json::{Value, json};

/// Makes `View`s, and remembers what each of their buttons does.
#[derive(Default)]
pub(crate) struct Views {
    /// Every action that has been offered. The page knows one by its place here, which never changes, so a press that comes
    /// just after the menu has changed still means what its button said.
    actions: Vec<Action>,
}

pub(crate) fn name_of(role: Role) -> &'static str {
    match role {
        Role::Host => "host",
        Role::Guest => "guest",
        Role::Spectator => "spectator",
    }
}

impl Views {
    pub(crate) fn of(&mut self, scene: &Scene) -> Value {
        json!({
            "name": scene.name.as_str(),
            "closeReason": (!scene.close_reason.is_empty()).then(|| in_browser_words(&scene.close_reason)),
            "microphoneLevel": scene.voice.level,
            "room": scene.room.as_ref().map(|inside| room(inside, scene.web_player.as_ref())),
            "menu": self.menu(outline(scene)),
        })
    }

    /// The action with that number, if the scene still offers it.
    pub(crate) fn action(&self, number: usize, scene: &Scene) -> Option<Action> {
        self.actions.get(number).filter(|action| outline(scene).iter().any(|item| item.offers(action))).cloned()
    }

    fn number_of(&mut self, action: Action) -> usize {
        self.actions.iter().position(|known| *known == action).unwrap_or_else(|| {
            self.actions.push(action);
            self.actions.len() - 1
        })
    }

    fn menu(&mut self, items: Vec<OutlineItem>) -> Vec<Value> {
        let item = |OutlineItem { label, value, help, choice }| {
            let choice = match choice {
                Choice::Unavailable => json!({ "kind": "unavailable" }),
                Choice::Act(action) => {
                    let replay = if let Action::PlayReplay(path) = &action { path.to_str() } else { None };
                    let replay = replay.map(|path| format!("save/{path}"));
                    json!({ "kind": "act", "replay": replay, "action": self.number_of(action) })
                }
                Choice::Page { on_opening, items } => {
                    let on_opening = on_opening.map(|action| self.number_of(action));
                    json!({ "kind": "page", "onOpening": on_opening, "items": self.menu(items) })
                }
                Choice::Say { ready_made } => json!({ "kind": "say", "readyMade": ready_made }),
                Choice::EnterName => json!({ "kind": "name" }),
                Choice::EnterCode(role) => json!({ "kind": "code", "role": name_of(role) }),
            };
            json!({ "label": label, "value": value, "help": in_browser_words(&help), "choice": choice })
        };
        items.into_iter().map(item).collect()
    }
}

fn room(room: &RoomScene, web_player: Option<&WebPlayer>) -> Value {
    let mut seats = Vec::from_iter(&room.seats);
    seats.sort_by_key(|row| room.wiring.0[row.seat]);
    json!({
        "role": name_of(room.role),
        "code": room.code.to_string(),
        "link": web_player.zip(room.invite.as_ref()).map(|(web_player, invite)| link(web_player, invite)),
        "seats": Vec::from_iter(seats.into_iter().map(|row| seat(row, room))),
        "size": room.size,
        "watching": room.watching,
        "isLocked": room.is_locked,
        "status": in_browser_words(&room.status),
        "lines": room.lines,
    })
}

fn link(web_player: &WebPlayer, invite: &Invite) -> Value {
    let as_text = |row: Vec<bool>| String::from_iter(row.into_iter().map(|is_dark| if is_dark { '#' } else { ' ' }));
    let qr_code = web_player.qr_code(invite).map(|rows| Vec::from_iter(rows.into_iter().map(as_text)));
    json!({ "address": web_player.link(invite), "qrCode": qr_code })
}

fn seat(row: &SeatRow, room: &RoomScene) -> Value {
    let (route, ping) = match row.connection {
        Connection::Own => ("you", None),
        Connection::Up { ping, is_relayed } => (if is_relayed { "relayed" } else { "direct" }, Some(ping)),
        Connection::ThroughHost => ("by host", None),
        Connection::Paused => ("paused", None),
        Connection::Missing => ("missing", None),
    };
    let pad = usize::from(room.wiring.0[row.seat]);
    json!({
        "seat": row.seat,
        "pad": (pad < contra_netplay::SEATS).then_some(pad + 1),
        "name": row.label(),
        "route": route,
        "pingMs": ping.map(|ping| ping.as_millis() as u32),
        "isSlow": row.fitness != Fitness::Good,
        "isReady": row.is_ready,
    })
}
