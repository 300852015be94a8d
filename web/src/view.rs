//! The room screen's scene as the page draws it.

use contra_netplay::{
    Line, Name,
    room::{Invite, Role},
};
use contra_player::{
    WebPlayer,
    notice::in_browser_words,
    ui::{
        Action, Choice, Connection, Fitness, OutlineItem, QUICK_LINES, RoomScene, Scene, SeatRow, StateSlot, outline,
    },
};
use serde_json::{Value, json};

use crate::replay;

/// What the shortcut for going back asks for. The menu has the other lengths.
const SECONDS_TO_GO_BACK: u8 = 10;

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

/// Whether choosing the item does such an action at once.
fn acts(item: &OutlineItem, is_it: impl Fn(&Action) -> bool) -> bool {
    matches!(&item.choice, Choice::Act(action) if is_it(action))
}

/// Takes the page that offers that action out of the items, and gives what is on it.
fn take_page(items: &mut Vec<OutlineItem>, action: &Action) -> Vec<OutlineItem> {
    let is_it = |item: &mut OutlineItem| matches!(item.choice, Choice::Page { .. }) && item.offers(action);
    match items.extract_if(.., is_it).next().map(|item| item.choice) {
        Some(Choice::Page { items, .. }) => items,
        _ => Vec::new(),
    }
}

impl Views {
    /// What has a control of its own in the page is taken out of the menu.
    pub(crate) fn of(&mut self, scene: &Scene) -> Value {
        let mut items = outline(scene);
        let question = scene.question.as_ref().map(|question| {
            let [yes, no] = [true, false].map(|is_yes| Action::Answer(question.clone(), is_yes));
            take_page(&mut items, &yes);
            json!({ "text": question.to_string(), "yes": self.number_of(yes), "no": self.number_of(no) })
        });
        let room = scene.room.as_ref().map(|inside| {
            let mut room = room(inside, scene.web_player.as_ref());
            room["readyMade"] = json!(items.iter().find_map(|item| match item.choice {
                Choice::Say { ready_made } => Some(ready_made),
                _ => None,
            }));
            room["shortcuts"] = self.take_shortcuts(&mut items, inside);
            room["proposal"] = self.menu(&take_page(&mut items, &Action::Propose(None))).into();
            room
        });
        let friends_rooms = items.iter().filter(|item| acts(item, |action| matches!(action, Action::JoinFriend(_))));
        json!({
            "name": scene.name.as_str(),
            "closeReason": (!scene.close_reason.is_empty()).then(|| in_browser_words(&scene.close_reason)),
            "microphoneLevel": scene.voice.level,
            "unusedCode": scene.unused_code.map(|code| code.to_string()),
            "question": question,
            "room": room,
            "replay": scene.replay.as_ref().map(replay::view_of),
            "friendsRooms": self.menu(friends_rooms),
            "menu": self.menu(&items),
        })
    }

    /// Gives the `Shortcuts`. One that is unavailable stays in the menu, which says why.
    fn take_shortcuts(&mut self, items: &mut Vec<OutlineItem>, room: &RoomScene) -> Value {
        let go_back = Action::GoBack(SECONDS_TO_GO_BACK);
        let go_back = items.iter().any(|item| item.offers(&go_back)).then(|| {
            json!({ "label": format!("Go back {SECONDS_TO_GO_BACK} s"), "help": "", "action": self.number_of(go_back) })
        });
        let mut take = |actions: &[Action]| {
            let at = items.iter().position(|item| acts(item, |action| actions.contains(action)))?;
            let OutlineItem { label, help, choice: Choice::Act(action), .. } = items.remove(at) else { return None };
            Some(json!({ "label": label, "help": help, "action": self.number_of(action) }))
        };
        json!({
            "pause": take(&[Action::Pause]),
            "resume": take(&[Action::Unpause]),
            // Taking an offered seat ends the game that was played alone, so it keeps its warning in the menu.
            "seat": if room.is_offered_seat { None } else { take(&[Action::SitOut, Action::TakeSeat, Action::LeaveQueue]) },
            "pass": take(&[Action::PassPad]),
            "goBack": go_back,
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

    fn menu<'a>(&mut self, items: impl IntoIterator<Item = &'a OutlineItem>) -> Vec<Value> {
        let item = |OutlineItem { label, value, help, choice }: &OutlineItem| {
            let choice = match choice {
                // The page has its own fields for these, and its Saves panel has the states.
                Choice::Say { .. }
                | Choice::EnterName
                | Choice::EnterCode(Role::Host | Role::Spectator)
                | Choice::Act(Action::SaveState(_) | Action::LoadState(StateSlot::Saved | StateSlot::Borrowed)) => {
                    return None;
                }
                Choice::Unavailable => json!({ "kind": "unavailable" }),
                Choice::Act(action) => {
                    let replay = if let Action::PlayReplay(path) = action { path.to_str() } else { None };
                    let replay = replay.map(|path| format!("save/{path}"));
                    json!({ "kind": "act", "replay": replay, "action": self.number_of(action.clone()) })
                }
                Choice::Page { on_opening, items } => {
                    let on_opening = on_opening.clone().map(|action| self.number_of(action));
                    json!({ "kind": "page", "onOpening": on_opening, "items": self.menu(items) })
                }
                // Its items are for a game that is not listed, which a page adds to the list instead.
                Choice::Games { .. } => json!({ "kind": "games" }),
                Choice::EnterCode(Role::Guest) => json!({ "kind": "code" }),
            };
            Some(json!({ "label": label, "value": value, "help": in_browser_words(help), "choice": choice }))
        };
        items.into_iter().filter_map(item).collect()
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
        "watching": Vec::from_iter(room.watching.iter().map(|(_, name)| name.as_str())),
        "queue": Vec::from_iter(room.rotation.queue.iter().map(Name::as_str)),
        "lackedGame": room.lacked_game.as_ref().map(Line::as_str),
        "quickLines": QUICK_LINES,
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
        "isSittingOut": row.is_sitting_out,
        "lacksGame": row.lacks_game,
    })
}
