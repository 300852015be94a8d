//! What the host sends its spectators: a state to start from, called a *view*, and then *feeds* of confirmed input.
//!
//! One feed is built for all of them, however many they are, and the host waits for none.

use std::time::Duration;

use web_time::Instant;

use super::{
    Arrival, Game, Transmit,
    chunks::{Outbox, Outgoing},
    hashes,
    match_state::MatchState,
};
use crate::{
    Epoch, Frame, Peer,
    wire::{CHUNK_LEN, Control, Feed, Span},
};

const FEED_EVERY: Duration = Duration::from_millis(95);
/// Packing a state takes a good part of a frame's time, so all who ask within this time share one.
const VIEW_EVERY: Duration = Duration::from_millis(500);

/// What the host keeps about one spectator.
struct SpectatorRecord {
    peer: Peer,
    epoch: Epoch,
    wants_view: bool,
    /// Holds at most one view.
    outbox: Outbox,
}

impl SpectatorRecord {
    fn is_ready_for_view(&self) -> bool {
        self.wants_view && !self.outbox.is_busy()
    }
}

#[derive(Default)]
pub(super) struct SpectatorFeed {
    spectators: Vec<SpectatorRecord>,
    /// How often the host's game has jumped to another state. Feeds can overtake a large view, and this keeps a
    /// spectator from playing them on the state from before the jump.
    state_generation: u32,
    /// The first frame that has not been sent. `None` while no spectator has a view of the current game.
    fed_to: Option<Frame>,
    last_feed: Option<Instant>,
    last_view: Option<Instant>,
}

impl SpectatorFeed {
    pub(super) fn add_spectator(&mut self, peer: Peer, epoch: Epoch) {
        self.spectators.push(SpectatorRecord { peer, epoch, wants_view: false, outbox: Outbox::default() });
    }

    pub(super) fn links(&self) -> impl Iterator<Item = (Peer, Epoch)> {
        self.spectators.iter().map(|spectator| (spectator.peer, spectator.epoch))
    }

    pub(super) fn remove_spectator(&mut self, peer: Peer) {
        self.spectators.retain(|spectator| spectator.peer != peer);
        if self.spectators.is_empty() {
            self.fed_to = None;
        }
    }

    /// A spectator can ask for a view, and acknowledge its chunks. Anything else from it is ignored.
    pub(super) fn handle(&mut self, from: Peer, epoch: Epoch, arrival: &Arrival) {
        let Some(spectator) = self.spectators.iter_mut().find(|spectator| spectator.peer == from) else { return };
        match arrival {
            Arrival::Linked => {
                spectator.epoch = epoch;
                spectator.outbox = Outbox::default();
            }
            _ if epoch != spectator.epoch => {}
            Arrival::Closed => spectator.outbox = Outbox::default(),
            // If a view is on its way, that is the answer.
            Arrival::Control(Control::Present { .. }) if !spectator.outbox.is_busy() => spectator.wants_view = true,
            Arrival::Control(Control::ChunkReceived) => _ = spectator.outbox.acknowledge(),
            _ => {}
        }
    }

    /// The host's game has jumped to another state, so every spectator needs a new view.
    pub(super) fn restart(&mut self) {
        self.state_generation = self.state_generation.wrapping_add(1);
        self.fed_to = None;
        self.last_view = None;
        for spectator in &mut self.spectators {
            spectator.wants_view = true;
        }
    }

    /// Sends whatever is due.
    pub(super) fn update(&mut self, match_state: &mut MatchState, now: Instant, game: &impl Game) {
        let is_due = |last: Option<Instant>, every| last.is_none_or(|last| now - last >= every);
        let sends_view =
            self.spectators.iter().any(SpectatorRecord::is_ready_for_view) && is_due(self.last_view, VIEW_EVERY);
        let confirmed = match_state.timeline.confirmed;
        // A feed goes just before a view too, so that the next feed starts at the view's frame.
        if let Some(first) = self.fed_to.filter(|&first| first < confirmed)
            && (sends_view || is_due(self.last_feed, FEED_EVERY))
        {
            if let Some(feed) = self.feed_from(first, match_state) {
                match_state.transmits.push_back(Transmit::Broadcast(Control::Feed(feed)));
            }
            self.fed_to = Some(confirmed);
            self.last_feed = Some(now);
        }
        if sends_view {
            let state = game.export(confirmed);
            let view =
                Outgoing::from(Control::View { state_generation: self.state_generation, frame: confirmed, state });
            for spectator in self.spectators.iter_mut().filter(|spectator| spectator.is_ready_for_view()) {
                if let Ok(Some(view)) = spectator.outbox.push(view.clone()) {
                    match_state.transmits.push_back(Transmit::Control(spectator.peer, spectator.epoch, view));
                }
                spectator.wants_view = false;
            }
            self.fed_to = Some(confirmed);
            self.last_view = Some(now);
        }
        for spectator in &mut self.spectators {
            while let Some(control) = spectator.outbox.poll(now) {
                match_state.transmits.push_back(Transmit::Control(spectator.peer, spectator.epoch, control));
            }
        }
    }

    /// The confirmed frames from `first` on, or `None` if their commands would not fit in one chunk. The spectators
    /// then see a gap in the feeds, and each asks for a view, which is sent in chunks at the pace of its own link.
    fn feed_from(&self, first: Frame, match_state: &MatchState) -> Option<Feed> {
        let end = match_state.timeline.confirmed;
        let inputs = first.until(end).map(|frame| match_state.timeline.input(frame));
        let command_bytes: usize = inputs.clone().filter_map(|input| input.command.as_deref()).map(<[u8]>::len).sum();
        if command_bytes > CHUNK_LEN {
            return None;
        }
        let mut spans = Vec::<Span>::new();
        for input in inputs {
            match spans.last_mut().filter(|span| span.pads == input.pads && span.frames < u8::MAX) {
                Some(span) if input.command.is_none() => span.frames += 1,
                _ => spans.push(Span { frames: 1, pads: input.pads, command: input.command.as_deref().map(Vec::from) }),
            }
        }
        let hash_frame = Some(hashes::last_hash_frame(end)).filter(|&frame| frame > first);
        let hash = hash_frame.and_then(|frame| Some((frame, match_state.hashes.at(frame)?)));
        Some(Feed { state_generation: self.state_generation, first, spans, hash })
    }
}
