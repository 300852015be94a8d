//! The guest's part: it follows the host, and checks everything that it is told.

use std::time::Instant;

use super::{
    Game, delay,
    event::Violation,
    exchange::MAX_AHEAD,
    side::{MAX_OPEN_DECISIONS, Side},
    timeline::Timeline,
};
use crate::{
    Frame, Seat,
    wire::{Change, Control, Decision, Standing, Welcome},
};

/// Over a year of play. No counter that starts below this can overflow.
const MAX_COUNT: u32 = 1 << 31;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guest {
    /// Waiting for a welcome, with no game to play.
    Outside,
    Seated,
    /// Playing on without the host.
    Alone,
}

impl Guest {
    pub(super) fn present(self, side: &mut Side, game: &impl Game) {
        let confirmed = side.timeline.confirmed;
        let standing = match self {
            Self::Outside => Standing::Outside,
            Self::Seated => Standing::Seated { confirmed, decisions: side.decisions },
            Self::Alone => Standing::PlayedOn(game.export(confirmed)),
        };
        side.send(Control::Present { lineage: side.lineage, standing });
    }

    pub(super) fn handle(
        &mut self,
        side: &mut Side,
        at: Instant,
        control: Control,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        match control {
            Control::Present { .. } | Control::Hash { .. } | Control::Evidence(_) | Control::Late { .. } => {
                return Err("a message that only a guest may send".into());
            }
            Control::Rollcall => self.present(side, game),
            Control::Welcome(welcome) => return self.sit_down(side, at, &welcome, game),
            _ if *self != Self::Seated => {}
            Control::Resume { barrier } => side.audit.barrier = Some(barrier),
            Control::Agreed { frame } => side.agree(frame.min(side.timeline.confirmed)),
            Control::Decision(decision) => return follow(side, &decision, game),
            Control::Repair { lineage, differed_at, host_hash, evidence, frame, state } => {
                let differed_at = differed_at.min(side.timeline.confirmed);
                let own_state = side.timeline.export(differed_at, game);
                let own_hash = side.audit.hash(differed_at).unwrap_or_default();
                side.send(Control::Evidence(own_state.clone()));
                side.differ(at, differed_at, [host_hash, own_hash], [evidence, own_state]);
                side.lineage = lineage;
                return self.repair(side, frame, &state, game);
            }
        }
        Ok(())
    }

    fn sit_down(
        &mut self,
        side: &mut Side,
        now: Instant,
        welcome: &Welcome,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        let &Welcome { lineage, decisions, seats, sync, delay, frame, .. } = welcome;
        if seats != 1 << side.seat.index() || frame.0.max(decisions) > MAX_COUNT {
            return Err("an impossible welcome".into());
        }
        import(game, frame, &welcome.state)?;
        (side.lineage, side.decisions, side.config.sync) = (lineage, decisions, sync);
        side.timeline = Timeline::new(frame, &[Seat::HOST, side.seat], welcome.wiring);
        side.timeline.decided_to = Some(frame);
        side.sit_down_with(Seat::HOST, now, delay::allowed(delay, sync));
        *self = Self::Seated;
        Ok(())
    }

    fn repair(&mut self, side: &mut Side, frame: Frame, state: &[u8], game: &mut impl Game) -> Result<(), Violation> {
        if frame > side.timeline.log(side.seat).end() {
            return Err("a state from the far future".into());
        }
        if side.timeline.can_restart_at(frame) {
            import(game, frame, state)?;
            side.catch_up_to = side.catch_up_to.max(side.timeline.restart_at(frame));
            side.audit.restart_at(frame);
        } else {
            side.send(Control::Present { lineage: side.lineage, standing: Standing::Outside });
        }
        Ok(())
    }
}

fn import(game: &mut impl Game, frame: Frame, state: &[u8]) -> Result<(), Violation> {
    game.import(frame, state).map_err(|why| Violation(format!("a bad state: {why}")))
}

fn follow(side: &mut Side, decision: &Decision, game: &mut impl Game) -> Result<(), Violation> {
    // After a new link, those that died with the old one come again, in order.
    if decision.number != side.decisions + 1 {
        return Ok(());
    }
    let timeline = &side.timeline;
    if decision.frame < timeline.decided_to.unwrap_or_default().max(timeline.first_frame_free_of_orders()) {
        return Err("a change to a confirmed frame".into());
    }
    if decision.frame - timeline.log(side.seat).end() > 2 * MAX_AHEAD || timeline.orders_to_come() >= MAX_OPEN_DECISIONS
    {
        return Err("changes for the far future".into());
    }
    if let Change::Command(command) = &decision.change {
        game.check(command).map_err(|why| Violation(format!("a bad command: {why}")))?;
    }
    side.apply(decision.frame, &decision.change);
    Ok(())
}
