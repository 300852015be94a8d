//! The pages on which a game is picked from the library.

use std::ops::Range;

use contra_netplay::room::Role;

use super::{
    action::Action,
    item::{Effect, Item, Page, item, remark},
    scene::{GamesScene, Proposal, RoomScene, Scene},
};
use crate::{library::LibraryGame, ui::font::BODY};

/// More games than this are listed in groups, so that no page takes long to make or to go through.
const MAX_GAMES_ON_PAGE: usize = 48;
const MAX_GROUPS: usize = 24;
/// How much of a group's first and last titles its label has.
const CELLS_OF_TITLE: usize = 13;

/// Only a room's host can change its game.
fn games_of(scene: &Scene) -> Option<&GamesScene> {
    scene.games.as_ref().filter(|_| scene.room.as_ref().is_none_or(|room| room.role == Role::Host))
}

pub(super) fn all_games(scene: &Scene) -> Vec<Item> {
    let Some(games) = games_of(scene) else { return Vec::new() };
    let mut items = Vec::from_iter(load_another_item(scene));
    items.extend(some_games(scene, 0..games.listing.games.len()));
    items.push(match games.listing.is_complete {
        true => remark(
            "No more games",
            "Contra looks beside the loaded game, in playlists, and under games in contra.toml.",
        ),
        false => remark("Looking for games...", ""),
    });
    items
}

pub(super) fn load_another_item(scene: &Scene) -> Option<Item> {
    let help = "Keep this room together while you load a game that is not listed.";
    scene.room.is_some().then(|| item("Load another", help, Effect::Finish(Action::ChangeGame)))
}

/// The games at those places in the listing, or groups of them.
pub(super) fn some_games(scene: &Scene, places: Range<usize>) -> Vec<Item> {
    let Some(GamesScene { listing, current, .. }) = games_of(scene) else { return Vec::new() };
    let games = listing.games.get(places.clone()).unwrap_or_default();
    if games.len() <= MAX_GAMES_ON_PAGE {
        return games
            .iter()
            .map(|game| game_item(scene, game).only_if(game.id != *current, "You are playing it."))
            .collect();
    }
    let group_len = games.len().div_ceil(MAX_GROUPS).max(MAX_GAMES_ON_PAGE / 4);
    let group = |(start, games): (usize, &[LibraryGame])| {
        let [first, last] = [&games[0], &games[games.len() - 1]]
            .map(|game| BODY.start_of(game.title.as_str(), CELLS_OF_TITLE).trim_end());
        item(format!("{first} - {last}"), "", Effect::Open(Page::SomeGames(start, start + games.len())))
            .showing(games.len())
    };
    places.step_by(group_len).zip(games.chunks(group_len)).map(group).collect()
}

fn game_item(scene: &Scene, game: &LibraryGame) -> Item {
    let effect = match scene.room.as_ref().is_some_and(RoomScene::has_company) {
        true => Effect::Propose(game.clone()),
        false => Effect::Do(Action::Pick(game.clone())),
    };
    // A row has no room for a long title.
    item(game.title.as_str(), game.title.as_str(), effect)
}

pub(super) fn proposal(room: &RoomScene) -> Vec<Item> {
    let Some(Proposal { game, answers }) = room.proposal.as_ref().filter(|_| room.role == Role::Host) else {
        return Vec::new();
    };
    let mut items = vec![
        item("Play it", "Everyone's own copy is loaded.", Effect::Do(Action::Pick(game.clone()))).showing(&game.title),
        item("Not this one", "Go on with the game that you are playing.", Effect::Finish(Action::Propose(None))),
    ];
    items.extend(answers.iter().map(|(name, has_it)| match has_it {
        Some(true) => remark(name.as_str(), "They are ready for it.").showing("has it"),
        Some(false) => remark(name.as_str(), "They keep their place, and are told its name.").showing("lacks it"),
        None => remark(name.as_str(), "Their games are being searched.").showing("looking"),
    }));
    items
}
