//! Judges a finished world against one machine that plays the same inputs.

use std::collections::BTreeMap;

use contra_netplay::{Frame, Pad, session::Event};

use crate::{
    machine::Stretch,
    network::secs,
    toy,
    world::{GUEST, HOST, World},
};

/// The one machine's game.
#[derive(Default)]
struct Reference {
    /// The state after each frame, and the pads on it.
    frames: BTreeMap<Frame, (u64, [Pad; 2])>,
    /// The frames on which the host had let go of the guest, who may have played them otherwise.
    vacant_from: Vec<Frame>,
}

/// The host's own pad is never predicted, and the guest's is taken from the wire, so neither comes from a rollback.
fn reference(world: &World) -> Result<Reference, String> {
    let mut reference = Reference::default();
    for stretch in &world.machines[HOST].stretches {
        // Any but the first starts from a state that the host adopted.
        reference.vacant_from.push(stretch.first);
        let (mut state, mut vacated) = (stretch.first_state, None);
        for (frame, (input, hosts_state)) in stretch.first.until(Frame(u32::MAX)).zip(&stretch.frames) {
            let stint = world.stints.iter().rposition(|stint| stint.first <= frame);
            let sent = stint
                .filter(|_| vacated != stint)
                .and_then(|at| world.stints[at].pads.get((frame - world.stints[at].first) as usize));
            let mut input = input.clone();
            input.pads[GUEST] = sent.copied().unwrap_or_default();
            // Only a stint that a later welcome replaced may end before the guest's input does.
            if toy::step(state, &input).0 != *hosts_state && stint != Some(world.stints.len() - 1) {
                (input.pads[GUEST], vacated) = (Pad(0), stint);
                reference.vacant_from.push(frame);
            }
            state = toy::step(state, &input).0;
            if state != *hosts_state {
                return Err(format!("the host confirmed a wrong state after {frame:?}"));
            }
            reference.frames.insert(frame, (state, [input.pads[HOST], input.pads[GUEST]]));
        }
    }
    Ok(reference)
}

fn check_guest(stretch: &Stretch, reference: &Reference, was_abandoned: bool) -> Result<(), String> {
    let end = stretch.alone_from.unwrap_or(Frame(u32::MAX));
    for (frame, (_, state)) in stretch.first.until(end).zip(&stretch.frames) {
        match reference.frames.get(&frame) {
            _ if was_abandoned && reference.vacant_from.contains(&frame) => break,
            Some((right, _)) if right != state => {
                return Err(format!("the guest confirmed a wrong state after {frame:?}"));
            }
            _ => {}
        }
    }
    Ok(())
}

impl World {
    /// Every confirmed frame of both machines is the one machine's, and nothing has ended the match.
    pub(crate) fn verdict(&self) -> Result<(), String> {
        let reference = reference(self)?;
        let stretches = &self.machines[GUEST].stretches;
        for (at, stretch) in stretches.iter().enumerate() {
            check_guest(stretch, &reference, at + 1 < stretches.len())?;
        }
        let mut events = self.machines.iter().flat_map(|machine| &machine.events);
        events
            .find(|event| matches!(event, Event::Desync(_) | Event::Ended { .. }))
            .map_or(Ok(()), |event| Err(format!("{event:?}")))
    }

    /// Both play at full speed, and go on agreeing.
    pub(crate) fn converges(&mut self) -> Result<(), String> {
        let agreed = |world: &Self| {
            world.machines.each_ref().map(|machine| machine.count(|event| matches!(event, Event::Agreed { .. })))
        };
        let before = agreed(self);
        let after = agreed(self.play(secs(5)));
        (0..2)
            .all(|who| after[who] >= before[who] + 5)
            .then_some(())
            .ok_or(format!("agreed hashes went from {before:?} to {after:?} in 5 s"))
    }

    /// Lets go of both pads, and plays until that is confirmed. Each press must then be in the game, once and in order.
    pub(crate) fn kept_every_press(&mut self) -> Result<(), String> {
        self.machines.iter_mut().for_each(|machine| machine.restlessness = 0.0);
        let reference = reference(self.play(secs(2)))?;
        for who in [HOST, GUEST] {
            let mut played: Vec<_> =
                std::iter::once(Pad(0)).chain(reference.frames.values().map(|(_, pads)| pads[who])).collect();
            played.dedup();
            if played[1..] != self.machines[who].pressed {
                return Err(format!(
                    "seat {who} pressed {} changes, and the game got {}",
                    self.machines[who].pressed.len(),
                    played.len() - 1
                ));
            }
        }
        Ok(())
    }
}
