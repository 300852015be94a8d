//! How these stories begin, and the steps and questions that they share.

use std::time::Duration;

use contra_netplay::{
    FrameCost,
    session::{Culprit, Step},
    wire::{CloseReason, Sync},
};
use contra_player::{Notice, notice::Ending, storage::Folder};
use contra_simulator::{Computer, GUEST, Game, HOST, Link, World, ms};

/// What every computer in a story has in common.
#[derive(Clone, Copy)]
pub(super) struct Setup {
    pub(super) sync: Sync,
    pub(super) delay: Option<u8>,
    pub(super) frame_cost: FrameCost,
    pub(super) game: Game,
}

pub(super) const ROLLBACK: Setup = Setup {
    sync: Sync::Rollback,
    delay: None,
    frame_cost: FrameCost { shown: ms(1), hidden: Duration::from_micros(300) },
    game: Game::ARCADE,
};
pub(super) const LOCKSTEP: Setup = Setup { sync: Sync::Lockstep, ..ROLLBACK };

/// The host's room has just opened, and the others are looking for it. `pads` gives each computer's number of pads; one with
/// none watches. Everyone presses buttons at random.
pub(super) fn gathering(link: Link, pads: &[u8], setup: Setup, seed: u64) -> World {
    let mut world = World::switched_off(pads.len(), seed);
    world.network.link = link;
    for (computer, &pads) in world.computers.iter_mut().zip(pads) {
        computer.game = setup.game;
        computer.frame_cost = setup.frame_cost;
        computer.settings.sync = setup.sync;
        computer.settings.input_delay = setup.delay;
        computer.settings.local_pads = pads;
        computer.take_seat_chance = 0.03;
    }
    world.start(HOST).host(HOST).play_until(|world| world.network.host_of(HOST).is_some());
    for who in world.everyone().skip(1) {
        world.come_back(who);
    }
    world.press_at_random(0.1);
    world
}

pub(super) trait MatchStory {
    /// Loads the game, and looks for the room.
    fn come_back(&mut self, who: usize) -> &mut Self;

    /// Cuts the first guest off for that long.
    fn cut(&mut self, time: Duration) -> &mut Self;

    fn desync_guest(&mut self) -> &mut Self;

    /// Everyone lets go of their buttons.
    fn rest(&mut self) -> &mut Self;

    fn forget_steps(&mut self) -> &mut Self;

    /// The text of the report on that player's only match.
    fn quit_and_read_report(&mut self, who: usize) -> String;

    /// The host's input delay, and the first guest's.
    fn delays(&self) -> [u8; 2];

    /// The three guests of a match of four, from the one who joined first.
    fn guests_by_number(&self) -> [usize; 3];
}

impl MatchStory for World {
    fn come_back(&mut self, who: usize) -> &mut Self {
        if self[who].settings.local_pads == 0 { self.start(who).watch(who) } else { self.start(who).join(who) }
    }

    fn cut(&mut self, time: Duration) -> &mut Self {
        self.split(&[GUEST]).play(time).heal()
    }

    fn desync_guest(&mut self) -> &mut Self {
        self[GUEST].toy().desync();
        self
    }

    fn rest(&mut self) -> &mut Self {
        for computer in &mut self.computers {
            computer.hands.rest();
        }
        self
    }

    fn forget_steps(&mut self) -> &mut Self {
        for computer in &mut self.computers {
            computer.steps.clear();
        }
        self
    }

    fn quit_and_read_report(&mut self, who: usize) -> String {
        let reports = self.quit(who)[who].disk.files_starting(Folder::Save, "match-");
        let [(_, report)] = reports[..] else { panic!("there are {} reports", reports.len()) };
        String::from_utf8_lossy(report).into_owned()
    }

    fn delays(&self) -> [u8; 2] {
        [HOST, GUEST].map(|who| self[who].session().gauges().delay)
    }

    fn guests_by_number(&self) -> [usize; 3] {
        let mut guests = [1, 2, 3];
        guests.sort_by_key(|&who| self.network.peer_of(who));
        guests
    }
}

pub(super) fn resimulated(computer: &Computer) -> u32 {
    let frames = |step: &Step| if let Step::Advanced { resimulated } = step { u32::from(*resimulated) } else { 0 };
    computer.steps.iter().map(frames).sum()
}

pub(super) fn blamed(computer: &Computer, culprit: Culprit) -> bool {
    computer.was_told(|notice| matches!(notice, Notice::Slowed(_, blamed) if *blamed == culprit))
}

pub(super) fn adopted_a_game(computer: &Computer) -> bool {
    computer.was_told(|notice| matches!(notice, Notice::AdoptedGameOf(_)))
}

pub(super) fn ended_for(computer: &Computer, reason: CloseReason) -> bool {
    computer.was_told(|notice| matches!(notice, Notice::Ended { ending: Ending::Ours(ours, _), .. } if *ours == reason))
}
