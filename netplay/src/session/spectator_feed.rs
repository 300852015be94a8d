//! The host's side of its spectators. It does the same work for any number of them, and waits for none.

use std::time::Duration;

use web_time::Instant;

use super::{Arrival, Game, Transmit, hashes, match_state::MatchState};
use crate::{
    Epoch, Frame, Peer,
    wire::{Control, Feed, Span},
};

const FEED_EVERY: Duration = Duration::from_millis(95);
/// Packing a state takes a good part of a frame's time, so all who ask within this time share one.
const VIEW_EVERY: Duration = Duration::from_millis(500);

struct SpectatorRecord {
    peer: Peer,
    epoch: Epoch,
    wants_view: bool,
}

#[derive(Default)]
pub(super) struct SpectatorFeed {
    spectators: Vec<SpectatorRecord>,
    /// The first frame that has not been sent, once anyone has had a view.
    fed_to: Option<Frame>,
    last_feed: Option<Instant>,
    last_view: Option<Instant>,
}

impl SpectatorFeed {
    pub(super) fn admit(&mut self, peer: Peer, epoch: Epoch) {
        self.spectators.push(SpectatorRecord { peer, epoch, wants_view: false });
    }

    pub(super) fn release(&mut self, peer: Peer) {
        self.spectators.retain(|spectator| spectator.peer != peer);
        self.fed_to.take_if(|_| self.spectators.is_empty());
    }

    /// All that a spectator can do is to ask for a state.
    pub(super) fn handle(&mut self, from: Peer, epoch: Epoch, arrival: &Arrival) {
        match (self.spectators.iter_mut().find(|spectator| spectator.peer == from), arrival) {
            (Some(spectator), Arrival::Linked) => spectator.epoch = epoch,
            (Some(spectator), Arrival::Control(Control::Present { .. })) => spectator.wants_view = true,
            _ => {}
        }
    }

    /// The host's game has jumped.
    pub(super) fn restart(&mut self) {
        (self.fed_to, self.last_view) = (None, None);
        self.spectators.iter_mut().for_each(|spectator| spectator.wants_view = true);
    }

    pub(super) fn update(&mut self, match_state: &mut MatchState, now: Instant, game: &impl Game) {
        let is_due = |last: Option<Instant>, every| last.is_none_or(|last| now - last >= every);
        let shows_view =
            self.spectators.iter().any(|spectator| spectator.wants_view) && is_due(self.last_view, VIEW_EVERY);
        let frame = match_state.timeline.confirmed;
        if let Some(first) = self.fed_to.filter(|&first| first < frame)
            && (shows_view || is_due(self.last_feed, FEED_EVERY))
        {
            match_state.transmits.push_back(Transmit::Broadcast(Control::Feed(feed(match_state, first))));
            (self.fed_to, self.last_feed) = (Some(frame), Some(now));
        }
        if shows_view {
            let state = game.export(frame);
            for SpectatorRecord { peer, epoch, wants_view } in
                self.spectators.iter_mut().filter(|spectator| spectator.wants_view)
            {
                match_state.transmits.push_back(Transmit::Control(
                    *peer,
                    *epoch,
                    Control::View { frame, state: state.clone() },
                ));
                *wants_view = false;
            }
            (self.fed_to, self.last_view) = (Some(frame), Some(now));
        }
    }
}

fn feed(match_state: &MatchState, first: Frame) -> Feed {
    let (end, mut spans) = (match_state.timeline.confirmed, Vec::<Span>::new());
    for input in first.until(end).map(|frame| match_state.timeline.input(frame)) {
        match spans.last_mut().filter(|span| span.pads == input.pads && span.frames < u8::MAX) {
            Some(span) if input.command.is_none() => span.frames += 1,
            _ => spans.push(Span { frames: 1, pads: input.pads, command: input.command.as_deref().map(Vec::from) }),
        }
    }
    let hashed = Some(hashes::last_hash_frame(end)).filter(|&frame| frame > first);
    Feed { first, spans, hash: hashed.and_then(|frame| Some((frame, match_state.hashes.at(frame)?))) }
}
