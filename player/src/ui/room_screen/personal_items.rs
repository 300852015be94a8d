//! The items about a player's own name, saves and states, which are the same in a room and outside one.

use super::{
    action::Action,
    entry::Field,
    item::{Effect, Item, Page, item},
    scene::Scene,
    state_slot::StateSlot,
};

pub(super) fn name_item(scene: &Scene) -> Item {
    item("Name", "Change what the others call you.", Effect::Enter(Field::Name)).showing(&scene.name)
}

pub(super) fn question_item(scene: &Scene) -> Option<Item> {
    scene.question.as_ref().map(|question| item("Answer", question.to_string(), Effect::Open(Page::Question)))
}

pub(super) fn save_items(scene: &Scene) -> impl Iterator<Item = Item> {
    let help = "Make the match's save yours. A copy of your own is kept.";
    let use_save = scene.may_use_save.then(|| item("Use save", help, Effect::Do(Action::UseSave)));
    let help = "Store the match's save as a file of its own, beside yours.";
    use_save.into_iter().chain(scene.may_keep_save.then(|| item("Keep save", help, Effect::Do(Action::KeepSave))))
}

pub(super) fn found_saves_item(scene: &Scene) -> Option<Item> {
    let help = "Go on from a save that another core has left.";
    (!scene.found_saves.is_empty()).then(|| item("Other saves", help, Effect::Open(Page::FoundSaves)))
}

pub(super) fn cheats_off_item(scene: &Scene) -> Option<Item> {
    let help = "Switch off the cheats that came with a state or a match.";
    scene.has_unlisted_cheats.then(|| item("Cheats off", help, Effect::Do(Action::SwitchCheatsOff)))
}

/// A picked game's states, which the frontend knows nothing of.
pub(super) fn state_items(scene: &Scene) -> Vec<Item> {
    let Some(slot) = scene.games.as_ref().and_then(|games| games.state_slot) else { return Vec::new() };
    let load = |slot| Effect::Do(Action::LoadState(slot));
    let mut items = vec![
        item("Save state", "Contra keeps one for each game that you pick.", Effect::Do(Action::SaveState(slot))),
        item("Load state", "Go back to the state that you saved. The game's save goes back too.", load(slot)),
    ];
    let help = "Go back to where you last left this game.";
    items.extend((slot == StateSlot::Saved).then(|| item("Where I left off", help, load(StateSlot::Left))));
    items
}
