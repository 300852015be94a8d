//! The pages for a player who is in a room.

use contra_netplay::room::Role;

use super::{
    action::Action,
    friends_page::friends_item,
    item::{Effect, Item, Page, item, yes_or_no},
    personal_items::{cheats_off_item, found_saves_item, name_item, question_item, save_items, state_items},
    scene::{RoomScene, Scene},
};

const SECONDS_TO_GO_BACK: [u8; 3] = [5, 10, 30];

/// In two columns, with what an evening needs most at the top. Each of the first four keeps its place, and what is urgent
/// takes that of another, so that no item moves under the player's thumb as a link comes and goes.
pub(super) fn front(scene: &Scene, room: &RoomScene) -> Vec<Item> {
    let mut first_places = urgent_items(scene, room).into_iter().chain(pause_item(room));
    let mut items = Vec::from_iter(first_places.next());
    if room.has_company() {
        items.push(seat_item(room));
        items.push(match room.may_take_over {
            true => item(
                "Take over",
                "If the host's game has closed: go on with this one, and let them join you.",
                Effect::Do(Action::TakeOver),
            ),
            false => item(
                "Say",
                "Send the others a line. In the game, hold L (Q key) for quick chat.",
                Effect::Open(Page::Say),
            ),
        });
        items.extend(pass_item(room));
    } else {
        items.extend(ways_to_share(scene, room));
    }
    if room.role == Role::Host {
        items.push(change_game_item(scene));
    }
    if room.has_company() && room.role != Role::Spectator {
        items.push(
            item("Go back", "Rewind the game for everyone.", Effect::Open(Page::GoBack))
                .only_if(room.has_match, NO_MATCH),
        );
    }
    if room.role == Role::Host {
        items.push(item(
            "Seats",
            "Add or swap seats, remove someone, or rule on spectators.",
            Effect::Open(Page::Seats),
        ));
        let lock = item("Lock", "A locked room lets no one new in.", Effect::Do(Action::ToggleLock));
        items.push(lock.showing(if room.is_locked { "on" } else { "off" }));
    }
    items.extend([item("Voice", "Talk, set the levels, or mute someone.", Effect::Open(Page::Voice)), friends_item()]);
    items.extend(first_places);
    items.extend(found_saves_item(scene));
    items.extend(cheats_off_item(scene));
    items.extend(save_items(scene));
    let leaving = match room.role {
        Role::Host if room.others().count() > 1 => "The others play on under a new host.",
        Role::Host => "Close the room, and go on with your own game.",
        Role::Guest | Role::Spectator => "Go back to your own game.",
    };
    items.push(item("More", "Start together from power-on, or change your name.", Effect::Open(Page::More)));
    items.push(item("Leave", leaving, Effect::Do(Action::Leave)));
    items
}

const NO_MATCH: &str = "You are not in the room's game at the moment.";

/// What the player has been told to come here for.
fn urgent_items(scene: &Scene, room: &RoomScene) -> Vec<Item> {
    let mut items = Vec::new();
    let help = "Stop waiting. Whoever is away can drop back in.";
    items.extend(room.may_play_on.then(|| item("Play on", help, Effect::Do(Action::StopWaiting))));
    items.extend(room.offered_game.as_ref().map(|guest| {
        item("Take game", format!("Leave this game, for the one that {guest} played."), Effect::Do(Action::TakeGame))
    }));
    let help = "Leave the game that you played alone, for theirs.";
    items.extend(room.is_offered_seat.then(|| item("Take a seat", help, Effect::Do(Action::TakeSeat))));
    items.extend(question_item(scene));
    items.extend(room.proposal.as_ref().filter(|_| room.role == Role::Host).map(|proposal| {
        item("Next game", format!("See who has {}, and play it.", proposal.game.title), Effect::Open(Page::Proposal))
    }));
    items
}

fn pause_item(room: &RoomScene) -> Option<Item> {
    let pause = match &room.paused_by {
        Some(name) => item("Resume", format!("{name} paused. Go on, for everyone."), Effect::Do(Action::Unpause)),
        None => item("Pause", "Stop the game for everyone, until any player resumes.", Effect::Do(Action::Pause)),
    };
    let is_offered = room.has_company() && room.role != Role::Spectator && !room.may_play_on && !room.is_offered_seat;
    is_offered.then(|| pause.only_if(room.has_match, NO_MATCH))
}

fn seat_item(room: &RoomScene) -> Item {
    let rotation = &room.rotation;
    if !rotation.is_sitting_out {
        return item("Sit out", "Give your seat up, and stay to watch and chat.", Effect::Do(Action::SitOut))
            .only_if(room.role == Role::Host || !room.spectators.are_shut_out, "The host lets no one watch.")
            .only_if(room.has_match || room.lacked_game.is_some(), NO_MATCH);
    }
    if rotation.wants_seat {
        return item("Leave the queue", "Stay, and only watch.", Effect::Do(Action::LeaveQueue));
    }
    let (label, help) = match rotation.is_seat_free {
        true => ("Take a seat", "Stop watching, and play."),
        false => ("Queue", "Every seat is taken. Play when it is your turn."),
    };
    item(label, help, Effect::Do(Action::TakeSeat)).only_if(rotation.may_sit, "The host lets no spectator take a seat.")
}

fn pass_item(room: &RoomScene) -> Option<Item> {
    let next = room.rotation.pad_would_go_to.as_ref();
    let help = next.map_or(String::new(), |name| format!("Let {name} play in your place."));
    let pass = item("Pass the pad", help, Effect::Do(Action::PassPad))
        .only_if(next.is_some(), "You have no pad, or there is no one to take it.")
        .only_if(room.has_match, NO_MATCH);
    (room.role != Role::Spectator).then_some(pass)
}

fn change_game_item(scene: &Scene) -> Item {
    match scene.games {
        Some(_) => item("Change game", "Pick the next from your games. Everyone stays.", Effect::Open(Page::Games)),
        None => {
            item("Change game", "Keep this room together while you load another game.", Effect::Do(Action::ChangeGame))
        }
    }
}

/// They are on the front page until someone has come.
fn ways_to_share(scene: &Scene, room: &RoomScene) -> impl Iterator<Item = Item> {
    let link = item("Link", "Show a QR code, for a friend to join in a browser.", Effect::Open(Page::Link))
        .only_if(room.invite.is_some(), "The room is not open yet.");
    let nearby = room.is_open_to_network.map(|is_open| {
        let help = "Anyone on this network sees the room under Join, and can come in.";
        item("Open nearby", help, Effect::Do(Action::OpenToNetwork(!is_open))).showing(yes_or_no(is_open))
    });
    scene.web_player.is_some().then_some(link).into_iter().chain(nearby)
}

pub(super) fn more(scene: &Scene, room: &RoomScene) -> Vec<Item> {
    let mut items = Vec::new();
    if room.role != Role::Spectator {
        let help = "For a start from power-on, once all are ready. You can also just play.";
        items.push(item("Ready", help, Effect::Do(Action::ToggleReady)).showing(yes_or_no(room.is_ready)));
    }
    if room.role == Role::Host {
        let start = item("Start", "Start everyone from power-on, after a countdown.", Effect::Finish(Action::Start));
        items.push(start.only_if(room.may_start, "Starts everyone from power-on, once all are ready."));
    }
    items.push(name_item(scene));
    items.extend(ways_to_share(scene, room).filter(|_| room.has_company()));
    items.extend(state_items(scene));
    items
}

pub(super) fn go_back(room: &RoomScene) -> Vec<Item> {
    let help = match room.role {
        Role::Host => "Everyone goes back, and the game's save with them.",
        Role::Guest | Role::Spectator => "The game pauses until the host has answered.",
    };
    Vec::from(
        SECONDS_TO_GO_BACK
            .map(|seconds| item(format!("{seconds} seconds"), help, Effect::Finish(Action::GoBack(seconds)))),
    )
}
