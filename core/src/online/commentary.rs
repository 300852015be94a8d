//! Tells the player what happens in a match.

use std::time::Instant;

use contra_netplay::{
    Peer, Seats, Wiring,
    session::{Culprit, Event},
    transport::Role,
};

use super::{
    bundle,
    lobby::Lobby,
    match_play::{Match, Told},
    overlay::NOTICEABLE,
    words,
};
use crate::{
    disk::Disk,
    libretro::{Frontend, Speed},
};

fn pads_of(seats: Seats, wiring: Wiring) -> Seats {
    let bit = |pad: u8| Seats::from(1u8.checked_shl(pad.into()).unwrap_or(0));
    seats.iter().fold(Seats::NONE, |pads, seat| pads | bit(wiring.0[seat.index()]))
}

impl Match {
    /// For what comes with no event.
    pub(super) fn comment(&mut self, frontend: &Frontend, now: Instant, lobby: &Lobby) {
        if let Some(deed) = self.game.deed.take() {
            frontend.say(&format!("{} {deed}.", lobby.name_of(lobby.host)));
        }
        let Told { unannounced_pauses, own_pads, is_offered_seat, .. } = &mut self.told;
        if !std::mem::replace(is_offered_seat, self.session.is_offered_seat(now)) && *is_offered_seat {
            let host = lobby.name_of(lobby.host);
            frontend
                .say(&format!("{host} has a seat for you. To play together again, press L and choose Take a seat."));
        }
        for (peer, _) in unannounced_pauses.extract_if(.., |(_, since)| now - *since >= NOTICEABLE) {
            frontend.say(&format!("{} paused", lobby.name_of(peer)));
        }
        let pads = pads_of(self.seats, self.session.wiring());
        if own_pads.as_mut().is_some_and(|told| std::mem::replace(told, pads) != pads) {
            frontend.say(&match pads {
                Seats::NONE => "It is another player's turn, until the host passes you a pad.".into(),
                pads => format!("You now play {}.", words::pads(pads)),
            });
        }
    }

    /// Returns what to say.
    pub(super) fn describe(
        &mut self,
        frontend: &Frontend,
        (peer, event): (Peer, Event),
        lobby: &Lobby,
        disk: &mut Disk,
    ) -> Option<String> {
        let (name, role) = (|| lobby.name_of(peer), self.role());
        if matches!(event, Event::Lost | Event::Paused(_) | Event::PlayedOn) {
            self.told.unannounced_pauses.retain(|&(pausing, _)| pausing != peer);
        }
        match event {
            Event::Seated => Some(self.describe_seating(peer, lobby)),
            Event::PlayedOn => Some(format!("The match goes on without {}, who can drop back in.", name())),
            Event::Adopted => Some(format!("{} played on meanwhile, and the game goes on from there.", name())),
            Event::Lost => Some(format!("Lost the link to {}. Reconnecting...", name())),
            Event::Reconnected => Some(format!("Reconnected to {}.", name())),
            Event::Paused(true) => {
                self.told.unannounced_pauses.push((peer, Instant::now()));
                None
            }
            Event::SpectatorDesync => Some("A desync was found, so you watch on from the host's game.".into()),
            Event::Desync(desync) => {
                self.told.last_bundle = Some(bundle::write(disk, frontend, role, &self.game.console, &desync));
                Some(
                    "A desync was found, and repaired from the host's game. The details are in your save folder."
                        .into(),
                )
            }
            Event::Evidence(state) => {
                let bundle = self.told.last_bundle.as_ref()?;
                bundle::add_guest_state(disk, frontend, bundle, &self.game.console, &state);
                None
            }
            Event::Delay(frames) => {
                Some(format!("Input delay is now {frames} frame{}.", if frames == 1 { "" } else { "s" }))
            }
            Event::Slowed(Culprit::OurMachine) if frontend.speed() == Speed::SlowMotion => None,
            Event::Slowed(culprit) => Some(words::slowed(&name(), culprit)),
            Event::DecreaseCancelled => {
                log::info!("A lower delay was cancelled, since play went on");
                None
            }
            Event::Agreed { frame, barrier: true } => {
                log::info!("The reconnection is proved by the hash at frame {}", frame.0);
                None
            }
            _ => None,
        }
    }

    fn describe_seating(&mut self, peer: Peer, lobby: &Lobby) -> String {
        let (host, wiring) = (lobby.name_of(lobby.host), self.session.wiring());
        if self.role() == Role::Spectator {
            return format!("You are watching {host}'s game.");
        }
        let Told { seated, has_had_company, own_pads, .. } = &mut self.told;
        let is_back = seated.contains(&peer);
        seated.retain(|&known| known != peer && lobby.knows(known));
        seated.push(peer);
        (*has_had_company, *own_pads) = (true, own_pads.or(Some(pads_of(self.seats, wiring))));
        let (name, pads) = (lobby.name_of(peer), words::pads(pads_of(lobby.seats_of(peer), wiring)));
        match (peer == lobby.me, is_back) {
            (false, false) => format!("{name} joined on {pads}."),
            (false, true) => format!("{name} is back on {pads}."),
            (true, false) => {
                seated.extend(lobby.others().map(|member| member.peer));
                format!("You joined {host}'s game on {pads}.")
            }
            (true, true) => format!("You are back in {host}'s game."),
        }
    }
}
