//! The pages for a player who is in no room.

use contra_netplay::room::{NearbyRoom, Role};

use super::{
    action::Action,
    friends_page::{friends_item, friends_rooms},
    item::{Effect, Item, Page, item},
    personal_items::{cheats_off_item, found_saves_item, name_item, question_item, save_items, state_items},
    scene::Scene,
};

/// What has just happened comes first, then the ways into a room that take no typing, and then the rest.
pub(super) fn front(scene: &Scene) -> Vec<Item> {
    let mut items = Vec::new();
    let help = "Go on with the match's game, as the host of its room.";
    items.extend(scene.may_play_on.then(|| item("Play on", help, Effect::Do(Action::PlayOn))));
    items.extend(found_saves_item(scene).filter(|_| scene.offers_found_saves));
    if let Some(code) = scene.full_room {
        let watch =
            |label, help, wants_seat| item(label, help, Effect::Do(Action::WatchFullRoom { wants_seat })).showing(code);
        items.push(watch("Queue", "Watch until a seat is free, and then play.", true));
        items.push(watch("Watch", "Watch without playing.", false));
    }
    items.extend(friends_rooms(scene));
    items.extend(question_item(scene));
    items.extend(scene.last_room.map(|(role, code)| {
        let label = match role {
            Role::Host => "Host again",
            Role::Guest => "Join again",
            Role::Spectator => "Watch again",
        };
        item(label, "Go back to your last room.", Effect::Do(Action::Resume)).showing(code)
    }));

    items.push(item("Host", "Open a room, and share its code.", Effect::Do(Action::Host)));
    items.push(match scene.rooms_nearby {
        Some(_) => item("Join", "Enter a friend's code, or choose a room on this network.", Effect::Open(Page::Join)),
        None => item("Join", "Enter the code of a friend's room.", Effect::EnterCode(Role::Guest)),
    });
    items.push(friends_item());
    items.push(item("Replays", "Watch your earlier matches of this game.", Effect::Open(Page::Replays)));

    let help = "Go on alone with a copy of the last match's game.";
    items.extend(scene.may_play_last_match.then(|| item("Play on", help, Effect::Do(Action::PlayOn))));
    items.extend(found_saves_item(scene).filter(|_| !scene.offers_found_saves));
    items.extend(cheats_off_item(scene));
    items.extend(save_items(scene));
    items.extend(scene.games.iter().filter_map(|games| games.waiting.as_ref()).map(|game| {
        item("Back to", "The game that you loaded is as you left it.", Effect::Do(Action::Pick(game.clone())))
            .showing(&game.title)
    }));
    items.push(item("More", "Watch a room, pick a game, or change your name.", Effect::Open(Page::More)));
    items.push(item(
        "Play alone",
        "L (Q key) opens this screen again, and so does holding Select + Down.",
        Effect::Close,
    ));
    items
}

pub(super) fn more(scene: &Scene) -> Vec<Item> {
    let mut items =
        vec![item("Watch", "Enter a room's code, to watch without playing.", Effect::EnterCode(Role::Spectator))];
    items
        .extend(scene.games.is_some().then(|| item("Games", "Play another of your games.", Effect::Open(Page::Games))));
    items.extend(state_items(scene));
    items.push(name_item(scene));
    let help = "Add Contra.cfg to RetroArch, so that switching windows stalls no one.";
    items.extend(
        scene.may_run_in_background.then(|| item("Run in background", help, Effect::Do(Action::RunInBackground))),
    );
    items
}

pub(super) fn join(scene: &Scene) -> Vec<Item> {
    let enter_code = item("Enter a code", "The host reads it from their screen.", Effect::EnterCode(Role::Guest));
    let room = |NearbyRoom { code, host, title }: &NearbyRoom| {
        let help = format!("Room {code}, on this network.");
        item(host.clone().or_player(1).as_str(), help, Effect::Finish(Action::Join(Role::Guest, *code))).showing(title)
    };
    [enter_code].into_iter().chain(scene.rooms_nearby.iter().flatten().map(room)).collect()
}
