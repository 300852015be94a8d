//! Which page is open, what has the focus, and what each press does.

use contra_machine::Buttons;
use contra_netplay::room::Role;

use super::{
    action::Action,
    entry::{self, Entry, Field, Outcome},
    item::{Effect, Item, Page},
    paint,
    scene::Scene,
};
use crate::ui::{
    canvas::Canvas,
    presses::{Press, Presses},
};

/// Some frontends pass one key both as a key and as the button that it is bound to, so buttons are ignored for this long.
const FRAMES_DEAF_AFTER_KEY: u32 = 8;

/// In a list of games, left and right move by this many rows.
const ROWS_A_LEAP: isize = 6;

/// The open screen.
struct View {
    page: Page,
    focus: usize,
    /// The page and row that last had the focus, and what that row did.
    last_focused: Option<(Page, usize, Effect)>,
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
    frames_deaf: u32,
}

impl RoomScreen {
    pub(crate) fn open(&mut self) {
        self.view = Some(View {
            page: Page::Front,
            focus: 0,
            last_focused: None,
            trail: Vec::new(),
            entry: None,
            is_in_room: false,
            announced: String::new(),
        });
    }

    /// For a question that the player's last choice has raised.
    pub(crate) fn open_at_question(&mut self) {
        self.open();
        if let Some(view) = &mut self.view {
            view.trail.push((Page::Front, 0));
            view.page = Page::Question;
        }
    }

    pub(crate) fn close(&mut self) {
        if self.view.take().is_some() {
            log::info!("Room screen: closed");
        }
    }

    pub(crate) fn is_open(&self) -> bool {
        self.view.is_some()
    }

    fn page(&self) -> Option<Page> {
        self.view.as_ref().map(|view| view.page)
    }

    /// And nothing is being typed there.
    pub(crate) fn is_on_front_page(&self) -> bool {
        self.view.as_ref().is_some_and(|view| view.page == Page::Front && view.entry.is_none())
    }

    pub(crate) fn shows_meter(&self) -> bool {
        self.page() == Some(Page::Voice)
    }

    pub(crate) fn lists_rooms(&self) -> bool {
        self.page() == Some(Page::Join)
    }

    pub(crate) fn lists_games(&self) -> bool {
        self.page().is_some_and(Page::lists_games)
    }

    /// Call this on every frame, with the first pad's buttons and any key that was typed.
    pub(crate) fn read_press(&mut self, held: Buttons, key: Option<Press>) -> Option<Press> {
        let key = key.filter(|_| self.is_open());
        self.frames_deaf = if key.is_some() { FRAMES_DEAF_AFTER_KEY } else { self.frames_deaf.saturating_sub(1) };
        let button = self.presses.read(held).filter(|_| self.frames_deaf == 0);
        key.or(button).filter(|&press| self.is_open() || press == Press::Toggle)
    }

    /// For a press from [`Self::read_press`].
    pub(crate) fn press(&mut self, press: Press, scene: &Scene) -> Option<Action> {
        let Some(view) = &mut self.view else {
            self.open();
            return None;
        };
        match view.press(press, scene)? {
            Effect::Do(action) => return Some(action),
            _ => self.close(),
        }
        None
    }

    /// A `notice` takes the place of the help.
    pub(crate) fn draw(&mut self, canvas: &mut Canvas<'_>, scene: &Scene, notice: Option<&str>) {
        let Some(view) = &mut self.view else { return };
        let items = view.settle(scene);
        view.announce(&items);
        match &view.entry {
            Some(entry) => paint::entry(canvas, scene, entry),
            None => paint::page(canvas, scene, view.page, &items, view.focus),
        }
        // The front page says why a room ended.
        if let Some(notice) = notice.filter(|&notice| notice != scene.close_reason || scene.room.is_some()) {
            paint::notice(canvas, scene, notice);
        }
    }
}

impl View {
    fn go_to_front(&mut self) {
        if let Some(&(_, front_focus)) = self.trail.first() {
            self.focus = front_focus;
        }
        self.page = Page::Front;
        self.trail.clear();
    }

    /// Keeps the page and the focus on something that exists, and returns the page's items.
    fn settle(&mut self, scene: &Scene) -> Vec<Item> {
        if self.page.items(scene).is_empty() {
            self.go_to_front();
        }
        if std::mem::replace(&mut self.is_in_room, scene.room.is_some()) != self.is_in_room {
            *self.trail.first_mut().map_or(&mut self.focus, |(_, focus)| focus) = 0;
            self.last_focused = None;
        }
        let items = self.page.items(scene);
        self.follow_moved_item(&items);
        self.focus = self.focus.min(items.len().saturating_sub(1));
        self.note_focus(&items);
        items
    }

    fn note_focus(&mut self, items: &[Item]) {
        let effect = items.get(self.focus).and_then(|item| item.effect.clone());
        self.last_focused = effect.map(|effect| (self.page, self.focus, effect));
    }

    /// Pages gain and lose rows as people, rooms and games come and go. The focus stays with its item, so that a host never
    /// removes the wrong person, nor a guest joins the wrong room.
    fn follow_moved_item(&mut self, items: &[Item]) {
        let Some((.., effect)) =
            self.last_focused.as_ref().filter(|(page, row, _)| (*page, *row) == (self.page, self.focus))
        else {
            return;
        };
        let is_same = |item: &Item| item.effect.as_ref() == Some(effect);
        if !items.get(self.focus).is_some_and(is_same) {
            self.focus = items.iter().position(is_same).unwrap_or(self.focus);
        }
    }

    /// For screen readers that follow the log, and for tests.
    fn announce(&mut self, items: &[Item]) {
        let focused = match (&self.entry, items.get(self.focus)) {
            // The keys would spell the line out, and no log may have chat.
            (Some(Entry { field: Field::Line, .. }), _) => "writing a line".into(),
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
                Outcome::Cancelled => {
                    self.entry = None;
                    return None;
                }
                Outcome::Finished(action) => Effect::Finish(action),
            },
            (None, Press::Move(right, down)) => {
                let (right, down) =
                    if self.page.lists_games() { (0, down + right * ROWS_A_LEAP) } else { (right, down) };
                self.focus = entry::step(self.focus, (right, down), self.page.columns(scene), items.len());
                self.note_focus(&items);
                return None;
            }
            (None, Press::Choose | Press::Done) => items.get_mut(self.focus)?.effect.take()?,
            (None, Press::Back | Press::Escape | Press::Erase) => match self.trail.pop() {
                Some((page, focus)) => {
                    self.page = page;
                    self.focus = focus;
                    return None;
                }
                None => Effect::Close,
            },
            (None, Press::Character(_)) if self.page == Page::Join => {
                self.entry.insert(Entry::for_code(Role::Guest, None)).press(press);
                return None;
            }
            (None, Press::Shift | Press::Character(_)) => return None,
        };
        self.carry_out(effect, scene)
    }

    /// Returns the effect again if it is not one within the screen.
    fn carry_out(&mut self, effect: Effect, scene: &Scene) -> Option<Effect> {
        match effect {
            Effect::Open(page) => {
                self.trail.push((self.page, self.focus));
                self.page = page;
                self.focus = page.items(scene).iter().position(|item| item.effect.is_some()).unwrap_or(0);
                return page.action_on_opening().map(Effect::Do);
            }
            Effect::Propose(game) => {
                self.trail.push((self.page, self.focus));
                self.page = Page::Proposal;
                self.focus = 0;
                return Some(Effect::Do(Action::Propose(Some(game))));
            }
            Effect::Enter(Field::Name) => self.entry = Some(Entry::new(Field::Name, scene.name.as_str())),
            Effect::EnterCode(role) => self.entry = Some(Entry::for_code(role, scene.unused_code)),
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
