//! Every page of the room screen at once, for an edge that draws its own.

use contra_netplay::room::Role;

use super::{
    action::Action,
    entry::Field,
    games_page::load_another_item,
    item::{Effect, Item, Page},
    menus::PRESET_LINES,
    scene::Scene,
};

/// One item of a page.
pub struct OutlineItem {
    /// What it is called.
    pub label: String,
    /// What it is set to, or whom it is about.
    pub value: String,
    /// What it does, or why it is unavailable.
    pub help: String,
    /// What choosing it does.
    pub choice: Choice,
}

/// What choosing an item does.
pub enum Choice {
    /// Nothing, for now.
    Unavailable,
    /// This.
    Act(Action),
    /// Opens another page.
    Page {
        /// What must be done for its items to be up to date.
        on_opening: Option<Action>,
        /// Its items.
        items: Vec<OutlineItem>,
    },
    /// Lists the games in [`Scene::games`], after [`Action::ListGames`]. One that is chosen is for [`Action::Propose`] if
    /// anyone else is in the room, and otherwise for [`Action::Pick`].
    Games {
        /// The items that go with the list.
        items: Vec<OutlineItem>,
    },
    /// Asks for a line of chat.
    Say {
        /// Lines to choose from.
        ready_made: &'static [&'static str],
    },
    /// Asks for the player's name.
    EnterName,
    /// Asks for the code of a room to enter in that role.
    EnterCode(Role),
}

impl OutlineItem {
    /// Whether it does that, or leads to an item that does.
    pub fn offers(&self, action: &Action) -> bool {
        match &self.choice {
            Choice::Act(own) => own == action,
            Choice::Page { on_opening, items } => {
                on_opening.as_ref() == Some(action) || items.iter().any(|item| item.offers(action))
            }
            Choice::Games { items } => {
                matches!(action, Action::ListGames | Action::Propose(_) | Action::Pick(_))
                    || items.iter().any(|item| item.offers(action))
            }
            Choice::Unavailable | Choice::Say { .. } | Choice::EnterName | Choice::EnterCode(_) => false,
        }
    }
}

/// The front page's items. Those that only close the screen or show the link are left out.
pub fn outline(scene: &Scene) -> Vec<OutlineItem> {
    outline_of(Page::Front.items(scene), scene)
}

fn outline_of(items: Vec<Item>, scene: &Scene) -> Vec<OutlineItem> {
    let convert = |Item { label, value, help, effect }| {
        let choice = match effect {
            None => Choice::Unavailable,
            Some(Effect::Close | Effect::Open(Page::Link)) => return None,
            Some(Effect::Do(action) | Effect::Finish(action)) => Choice::Act(action),
            Some(Effect::Open(Page::Say) | Effect::Enter(Field::Line)) => Choice::Say { ready_made: &PRESET_LINES },
            Some(Effect::Propose(game)) => Choice::Act(Action::Propose(Some(game))),
            Some(Effect::Open(Page::Games)) => {
                Choice::Games { items: outline_of(Vec::from_iter(load_another_item(scene)), scene) }
            }
            Some(Effect::Open(Page::Join)) if scene.rooms_nearby.as_ref().is_none_or(Vec::is_empty) => {
                Choice::EnterCode(Role::Guest)
            }
            Some(Effect::Open(page)) => {
                Choice::Page { on_opening: page.action_on_opening(), items: outline_of(page.items(scene), scene) }
            }
            Some(Effect::Enter(Field::Name)) => Choice::EnterName,
            Some(Effect::Enter(Field::Code)) => Choice::EnterCode(Role::Guest),
            Some(Effect::EnterCode(role)) => Choice::EnterCode(role),
        };
        Some(OutlineItem { label, value, help, choice })
    };
    items.into_iter().filter_map(convert).collect()
}
