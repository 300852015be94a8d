//! The host's side of its spectators. It does the same work for any number of them, and waits for none.

use std::time::Duration;

use web_time::Instant;

use super::{Arrival, Game, Transmit, audit, side::Side};
use crate::{
    Epoch, Frame, Peer,
    wire::{Control, Feed, Span},
};

const FEED_EVERY: Duration = Duration::from_millis(95);
/// Packing a state takes a good part of a frame's time, so all who ask within this time share one.
const VIEW_EVERY: Duration = Duration::from_millis(500);

struct Watcher {
    peer: Peer,
    epoch: Epoch,
    wants_view: bool,
}

#[derive(Default)]
pub(super) struct Gallery {
    watchers: Vec<Watcher>,
    /// The first frame that has not been sent, once anyone has had a view.
    fed_to: Option<Frame>,
    last_feed: Option<Instant>,
    last_view: Option<Instant>,
}

impl Gallery {
    pub(super) fn admit(&mut self, peer: Peer, epoch: Epoch) {
        self.watchers.push(Watcher { peer, epoch, wants_view: false });
    }

    pub(super) fn release(&mut self, peer: Peer) {
        self.watchers.retain(|watcher| watcher.peer != peer);
        self.fed_to.take_if(|_| self.watchers.is_empty());
    }

    /// All that a spectator can do is to ask for a state.
    pub(super) fn handle(&mut self, from: Peer, epoch: Epoch, arrival: &Arrival) {
        match (self.watchers.iter_mut().find(|watcher| watcher.peer == from), arrival) {
            (Some(watcher), Arrival::Linked) => watcher.epoch = epoch,
            (Some(watcher), Arrival::Control(Control::Present { .. })) => watcher.wants_view = true,
            _ => {}
        }
    }

    /// The host's game has jumped.
    pub(super) fn restart(&mut self) {
        (self.fed_to, self.last_view) = (None, None);
        self.watchers.iter_mut().for_each(|watcher| watcher.wants_view = true);
    }

    pub(super) fn tend(&mut self, side: &mut Side, now: Instant, game: &impl Game) {
        let is_due = |last: Option<Instant>, every| last.is_none_or(|last| now - last >= every);
        let shows_view = self.watchers.iter().any(|watcher| watcher.wants_view) && is_due(self.last_view, VIEW_EVERY);
        let frame = side.timeline.confirmed;
        if let Some(first) = self.fed_to.filter(|&first| first < frame)
            && (shows_view || is_due(self.last_feed, FEED_EVERY))
        {
            side.transmits.push_back(Transmit::Broadcast(Control::Feed(feed(side, first))));
            (self.fed_to, self.last_feed) = (Some(frame), Some(now));
        }
        if shows_view {
            let state = game.export(frame);
            for Watcher { peer, epoch, wants_view } in self.watchers.iter_mut().filter(|watcher| watcher.wants_view) {
                side.transmits.push_back(Transmit::Control(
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

fn feed(side: &Side, first: Frame) -> Feed {
    let (end, mut spans) = (side.timeline.confirmed, Vec::<Span>::new());
    for input in first.until(end).map(|frame| side.timeline.input(frame)) {
        match spans.last_mut().filter(|span| span.pads == input.pads && span.frames < u8::MAX) {
            Some(span) if input.command.is_none() => span.frames += 1,
            _ => spans.push(Span { frames: 1, pads: input.pads, command: input.command.as_deref().map(Vec::from) }),
        }
    }
    let hashed = Some(audit::last_hash_frame(end)).filter(|&frame| frame > first);
    Feed { first, spans, hash: hashed.and_then(|frame| Some((frame, side.hashes.at(frame)?))) }
}
