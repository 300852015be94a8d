//! The room screen: a lobby that the core draws over the game, driven by the first pad or a keyboard.
//!
//! It is no part of the emulated state, and the game runs on behind it with the pads at rest.

mod entry;
mod item;
mod menus;
mod paint;
mod presses;
mod scene;
mod seating;

use self::{
    entry::{Entry, Field, Outcome},
    item::{Effect, Item, Page},
};
pub(crate) use self::{
    paint::draw_countdown,
    presses::{Press, Presses},
    scene::{Acquaintance, Action, Connection, Fitness, ReplayRow, RoomScene, Scene, SeatRow, Standing, VoiceScene},
};
use crate::{drawing::Canvas, pads::Buttons};

pub(crate) const HOW_TO_OPEN: &str = "press L, or hold Select + Down for a second";

/// The open screen.
struct View {
    page: Page,
    focus: usize,
    /// The pages that Back leads to, with their focus.
    trail: Vec<(Page, usize)>,
    entry: Option<Entry>,
    is_in_room: bool,
    /// What the log last said has the focus.
    announced: String,
}

#[derive(Default)]
pub(crate) struct RoomScreen {
    view: Option<View>,
    presses: Presses,
}

impl RoomScreen {
    pub(crate) fn open(&mut self) {
        let (trail, announced) = Default::default();
        self.view = Some(View { page: Page::Front, focus: 0, trail, entry: None, is_in_room: false, announced });
    }

    pub(crate) fn close(&mut self) {
        if self.view.take().is_some() {
            log::info!("Room screen: closed");
        }
    }

    pub(crate) fn is_open(&self) -> bool {
        self.view.is_some()
    }

    pub(crate) fn shows_meter(&self) -> bool {
        self.view.as_ref().is_some_and(|view| view.page == Page::Voice)
    }

    /// The first pad's buttons that the game must not see.
    pub(crate) fn swallowed(&self) -> Buttons {
        self.presses.swallowed()
    }

    /// Takes a frame's input. `scene` is asked only if there is a press on the open screen.
    pub(crate) fn take_input(
        &mut self,
        buttons: Buttons,
        key: Option<Press>,
        scene: impl FnOnce() -> Scene,
    ) -> Option<Action> {
        let key = key.filter(|_| self.is_open());
        let press = key.or(self.presses.read(buttons, key.is_some(), self.is_open()))?;
        let Some(view) = &mut self.view else {
            if press == Press::Toggle {
                self.open();
            }
            return None;
        };
        match view.press(press, &scene())? {
            Effect::Do(action) => return Some(action),
            _ => self.close(),
        }
        None
    }

    pub(crate) fn draw(&mut self, canvas: &mut Canvas<'_>, scene: &Scene) {
        let Some(view) = &mut self.view else { return };
        let items = view.settle(scene);
        view.announce(&items);
        match &view.entry {
            Some(entry) => paint::entry(canvas, scene, entry),
            None => paint::page(canvas, scene, view.page, &items, view.focus),
        }
    }
}

impl View {
    fn go_to_front(&mut self) {
        (self.page, self.focus) = self.trail.drain(..).next().unwrap_or((Page::Front, self.focus));
    }

    /// Keeps the page and the focus on something that exists, and returns the page's items.
    fn settle(&mut self, scene: &Scene) -> Vec<Item> {
        if self.page.items(scene).is_empty() {
            self.go_to_front();
        }
        if std::mem::replace(&mut self.is_in_room, scene.room.is_some()) != self.is_in_room {
            *self.trail.first_mut().map_or(&mut self.focus, |(_, focus)| focus) = 0;
        }
        let items = self.page.items(scene);
        self.focus = self.focus.min(items.len().saturating_sub(1));
        items
    }

    /// For screen readers that follow the log, and for tests.
    fn announce(&mut self, items: &[Item]) {
        let focused = match (&self.entry, items.get(self.focus)) {
            (Some(entry), _) => format!("key {} after {} symbols", entry.symbol(), entry.text.chars().count()),
            (None, Some(Item { label, value, effect: Some(_), .. })) => format!("{label} [{value}]"),
            (None, Some(Item { label, value, help, .. })) => format!("{label} [{value}] {help} It is unavailable"),
            (None, None) => String::new(),
        };
        if focused != self.announced {
            log::info!("Room screen: {focused}");
            self.announced = focused;
        }
    }

    /// Returns an action to do, or that the screen closes.
    fn press(&mut self, press: Press, scene: &Scene) -> Option<Effect> {
        let mut items = self.settle(scene);
        let effect = match (&mut self.entry, press) {
            (_, Press::Toggle) => Effect::Close,
            (Some(entry), _) => match entry.press(press) {
                Outcome::Going => return None,
                Outcome::Cancelled => return self.entry.take().and(None),
                Outcome::Finished(action) => Effect::Finish(action),
            },
            (None, Press::Move(right, down)) => {
                self.focus = entry::step(self.focus, (right, down), self.page.columns(scene), items.len());
                return None;
            }
            (None, Press::Choose | Press::Done) => items.get_mut(self.focus)?.effect.take()?,
            (None, Press::Back | Press::Escape | Press::Erase) => match self.trail.pop() {
                Some(earlier) => {
                    (self.page, self.focus) = earlier;
                    return None;
                }
                None => Effect::Close,
            },
            (None, Press::Shift | Press::Character(_)) => return None,
        };
        self.follow(effect, scene)
    }

    fn follow(&mut self, effect: Effect, scene: &Scene) -> Option<Effect> {
        match effect {
            Effect::Open(page) => {
                self.trail.push((self.page, self.focus));
                (self.page, self.focus) =
                    (page, page.items(scene).iter().position(|item| item.effect.is_some()).unwrap_or(0));
                return (page == Page::Replays).then_some(Effect::Do(Action::ListReplays));
            }
            Effect::Enter(Field::Name) => self.entry = Some(Entry::new(Field::Name, scene.name.as_str())),
            Effect::EnterCode(role) => self.entry = Some(Entry { role, ..Entry::new(Field::Code, "") }),
            Effect::Enter(field) => self.entry = Some(Entry::new(field, "")),
            Effect::Finish(action) => {
                self.entry = None;
                self.go_to_front();
                return Some(Effect::Do(action));
            }
            Effect::Do(_) | Effect::Close => return Some(effect),
        }
        None
    }
}
