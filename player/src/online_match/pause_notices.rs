//! Announces each pause once, however often the player's frontend starts and stops during it.

use std::time::Duration;

use contra_machine::Machine;
use contra_netplay::{
    Peer,
    room::{Lobby, Role},
    session::{Event, HoldReason, PAUSE_OVER_AFTER, Session},
};
use web_time::Instant;

use crate::{context::Context, notice::Notice, ui::NOTICEABLE_PAUSE};

/// Stops that are each too short to notice are announced when they have gone on for this long.
const NOTICEABLE_BURSTS: Duration = Duration::from_secs(2);

struct Pause {
    peer: Peer,
    is_stopped: bool,
    /// When the player's frontend last stopped, or went on.
    changed_at: Instant,
    is_announced: bool,
}

#[derive(Default)]
pub(super) struct PauseNotices {
    /// At most one for each other player.
    pauses: Vec<Pause>,
    has_told_of_own_crawl: bool,
}

impl PauseNotices {
    pub(super) fn includes(&self, peer: Peer) -> bool {
        self.pauses.iter().any(|pause| pause.peer == peer)
    }

    /// Takes in a session's event about that player.
    pub(super) fn note_event(&mut self, now: Instant, peer: Peer, event: &Event) {
        match *event {
            Event::Paused(is_stopped) => {
                let earlier = self.pauses.extract_if(.., |pause| pause.peer == peer).next();
                let is_announced = earlier.is_some_and(|earlier| earlier.is_announced);
                self.pauses.push(Pause { peer, is_stopped, changed_at: now, is_announced });
            }
            Event::Lost | Event::PlayedOn => self.pauses.retain(|pause| pause.peer != peer),
            _ => {}
        }
    }

    /// Call this on every frame, after the session's events.
    pub(super) fn update<M: Machine>(&mut self, context: &mut Context<M>, session: &Session, lobby: &Lobby) {
        let now = context.now();
        self.pauses.retain(|pause| {
            let is_over = !pause.is_stopped && now - pause.changed_at >= PAUSE_OVER_AFTER;
            !is_over && session.players().any(|peer| peer == pause.peer)
        });
        for pause in self.pauses.iter_mut().filter(|pause| pause.is_stopped && !pause.is_announced) {
            let has_long_bursts = matches!(session.absence_of(pause.peer, now), Some(HoldReason::Paused(time)) if time >= NOTICEABLE_BURSTS);
            let is_awaited = pause.peer == session.host_peer() || session.is_seated(pause.peer);
            if is_awaited && (has_long_bursts || now - pause.changed_at >= NOTICEABLE_PAUSE) {
                pause.is_announced = true;
                context.notify(Notice::Paused(lobby.name_of(pause.peer)));
            }
        }

        if session.is_crawling()
            && lobby.role() != Role::Spectator
            && lobby.others().next().is_some()
            && !self.has_told_of_own_crawl
        {
            self.has_told_of_own_crawl = true;
            context.notify(Notice::Crawling);
        }
    }
}
