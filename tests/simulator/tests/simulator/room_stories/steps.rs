//! Steps that many stories take.

use std::collections::BTreeSet;

use contra_machine::{Buttons, buttons};
use contra_netplay::{Pad, SEATS, Wiring};
use contra_player::{
    Notice,
    notice::KeptSave,
    storage::Folder,
    ui::{Choice, Scene, outline},
};
use contra_simulator::{Computer, Game, PERIOD, World, ms, secs, toy::times_saved};
use serde_json::Value;

/// No story saves this often, so the count in a save shows whose it began as.
const SAVES_BETWEEN_OWNERS: u32 = 1_000_000;

/// That many computers playing [`Game::QUEST`] alone, each with a save that [`owner_of`] knows.
pub(super) fn world_with_saves(computers: usize) -> World {
    let mut world = World::switched_off(computers, 1);
    for who in world.everyone() {
        let count = u64::from(SAVES_BETWEEN_OWNERS) * (who as u64 + 1);
        world[who].saves.insert(Game::QUEST.id, count.to_le_bytes().into());
        world.start_game(who, Game::QUEST);
    }
    world
}

/// The same, with all of them in a match.
pub(super) fn match_with_saves(players: usize) -> World {
    let mut world = world_with_saves(players);
    world.start_match(1..players);
    world
}

/// Who had this save first.
pub(super) fn owner_of(save: &[u8]) -> usize {
    (times_saved(save) / SAVES_BETWEEN_OWNERS - 1) as usize
}

/// That seat plays pad 1, and the others nothing.
pub(super) fn turn_of(seat: usize) -> Wiring {
    let mut wiring = Wiring([SEATS as u8; SEATS]);
    wiring.0[seat] = 0;
    wiring
}

pub(super) fn times_told(computer: &Computer, wanted: &Notice) -> usize {
    computer.count(|notice| notice == wanted)
}

/// What is now in each file of that kind that the player has been told of.
pub(super) fn kept_saves(computer: &Computer, kind: KeptSave) -> Vec<&[u8]> {
    let mut saves = Vec::new();
    for notice in &computer.notices {
        if let Notice::SaveKept { which, name } = notice
            && *which == kind
        {
            saves.push(computer.disk.file(&Folder::Save.join(format!("saves/{name}"))).unwrap());
        }
    }
    saves
}

pub(super) trait Steps {
    /// Plays until the player has been told that.
    fn hears(&mut self, who: usize, notice: Notice) -> &mut Self;

    /// Plays until they have been told it once more than so far.
    fn hears_again(&mut self, who: usize, notice: Notice) -> &mut Self;

    /// Plays until they have been told something that passes the test.
    fn hears_any(&mut self, who: usize, is_wanted: impl Fn(&Notice) -> bool) -> &mut Self;

    /// Plays until the game on that screen reads these pads.
    fn sees_pads(&mut self, who: usize, pads: [Buttons; SEATS]) -> &mut Self;

    /// Everyone lets go of every button.
    fn let_go(&mut self) -> &mut Self;

    /// Everyone lets go. These screens must then show the same moving game, and [`World::check`] must pass.
    fn assert_in_sync(&mut self, players: &[usize]) -> &mut Self;

    /// The whole computer stops, with its network.
    fn sleep(&mut self, who: usize) -> &mut Self;

    fn wake(&mut self, who: usize) -> &mut Self;

    /// Waits until the game offers to go on without someone, and accepts.
    fn play_on_when_offered(&mut self, who: usize) -> &mut Self;

    /// From now on the room screen takes presses on every computer.
    fn allow_room_screens(&mut self) -> &mut Self;

    /// Presses and lets go of each button in turn.
    fn press(&mut self, who: usize, buttons: &[Buttons]) -> &mut Self;

    /// Opens the room screen, chooses each item of that path with a pad, and closes it.
    fn choose(&mut self, who: usize, path: &[&str]) -> &mut Self;

    /// Closes the game, and reads the report of its last match.
    fn quit_for_report(&mut self, who: usize) -> Value;
}

impl Steps for World {
    #[track_caller]
    fn hears(&mut self, who: usize, notice: Notice) -> &mut Self {
        self.hears_any(who, |told| *told == notice)
    }

    #[track_caller]
    fn hears_again(&mut self, who: usize, notice: Notice) -> &mut Self {
        let before = times_told(&self[who], &notice);
        self.play_until(|world| times_told(&world[who], &notice) > before)
    }

    #[track_caller]
    fn hears_any(&mut self, who: usize, is_wanted: impl Fn(&Notice) -> bool) -> &mut Self {
        self.play_until(|world| world[who].was_told(&is_wanted))
    }

    #[track_caller]
    fn sees_pads(&mut self, who: usize, pads: [Buttons; SEATS]) -> &mut Self {
        self.play_until(|world| world[who].memory().pads == pads.map(Pad::holding))
    }

    fn let_go(&mut self) -> &mut Self {
        for computer in &mut self.computers {
            computer.hands.held = [0; SEATS];
        }
        self.press_at_random(0.0)
    }

    #[track_caller]
    fn assert_in_sync(&mut self, players: &[usize]) -> &mut Self {
        const FRAMES_WATCHED: usize = 180;
        const LEAST_FRAMES_SHARED: usize = 70;
        self.let_go().play(secs(2));
        let mut seen = vec![BTreeSet::new(); players.len()];
        for _ in 0..FRAMES_WATCHED {
            self.play(PERIOD);
            for (hashes, &who) in seen.iter_mut().zip(players) {
                hashes.insert(self[who].memory().hash());
            }
        }
        let shared = seen[0].iter().filter(|hash| seen.iter().all(|hashes| hashes.contains(hash))).count();
        assert!(shared >= LEAST_FRAMES_SHARED, "they shared {shared} frames, and were told:\n{}", self.transcript());
        self.check().unwrap();
        self
    }

    fn sleep(&mut self, who: usize) -> &mut Self {
        self.set_paused(who, true).split(&[who])
    }

    fn wake(&mut self, who: usize) -> &mut Self {
        self.set_paused(who, false).heal()
    }

    #[track_caller]
    fn play_on_when_offered(&mut self, who: usize) -> &mut Self {
        self.play_until(|world| world[who].session().may_play_on(world.network.instant()));
        self.play_on(who).play(ms(100))
    }

    fn allow_room_screens(&mut self) -> &mut Self {
        for computer in &mut self.computers {
            computer.input.allows_room_screen = true;
        }
        self
    }

    fn press(&mut self, who: usize, buttons: &[Buttons]) -> &mut Self {
        for &button in buttons {
            self.hold(who, button).play(ms(40)).hold(who, 0).play(ms(40));
        }
        self
    }

    #[track_caller]
    fn choose(&mut self, who: usize, path: &[&str]) -> &mut Self {
        let change_chance = std::mem::take(&mut self[who].hands.change_chance);
        self.hold(who, 0).play(ms(40));
        self[who].input.allows_room_screen = true;
        let way = way_to(&self.press(who, &[buttons::L])[who].scene(), path);
        self.press(who, &way).press(who, &[buttons::A]);
        self[who].input.allows_room_screen = false;
        self[who].hands.change_chance = change_chance;
        self
    }

    fn quit_for_report(&mut self, who: usize) -> Value {
        self.quit(who);
        let reports = self[who].disk.files_starting(Folder::Save, "match-");
        serde_json::from_slice(reports.last().expect("a match leaves a report").1).unwrap()
    }
}

/// The buttons that lead from the top of the room screen to an item. Each step of `path` begins an item's label, which may
/// be followed by its value.
#[track_caller]
pub(super) fn way_to(scene: &Scene, path: &[&str]) -> Vec<Buttons> {
    let (mut items, mut way) = (outline(scene), Vec::new());
    for (depth, wanted) in path.iter().enumerate() {
        let texts = Vec::from_iter(items.iter().map(|item| format!("{} {}", item.label, item.value)));
        let at = texts
            .iter()
            .position(|text| text.starts_with(wanted))
            .unwrap_or_else(|| panic!("no {wanted} in {texts:?}"));
        if depth == 0 {
            let columns = if scene.room.is_some() { 2 } else { 1 };
            way.extend([vec![buttons::DOWN; at / columns], vec![buttons::RIGHT; at % columns]].concat());
        } else {
            let first_focus = items.iter().position(|item| !matches!(item.choice, Choice::Unavailable)).unwrap();
            way.extend([vec![buttons::A], vec![buttons::DOWN; at - first_focus]].concat());
        }
        items = if let Choice::Page { items, .. } = items.swap_remove(at).choice { items } else { Vec::new() };
    }
    way
}
