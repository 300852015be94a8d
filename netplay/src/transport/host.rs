//! Keeps a room open, and gives its seat to one guest at a time.

use std::{sync::Arc, time::Duration};

use iroh::SecretKey;
use tokio::sync::mpsc;

use super::{
    Refusal, Report, Room,
    door::{Caller, Door, GREETING_TIME},
    endpoint::Purpose,
    greeting,
    link::{self, Ending, Line, Link},
    spares::Spares,
};
use crate::{
    Epoch,
    session::Arrival,
    wire::{Answer, Directions, Farewell, Knock},
};

const CHECK_EVERY: Duration = Duration::from_millis(100);
const MAX_ADDRESSES: usize = 32;

struct Occupant {
    knock: Knock,
    link: Link,
}

struct Host {
    room: Arc<Room>,
    callers: mpsc::Sender<Caller>,
    play: Door,
    spares: Spares,
    occupant: Option<Occupant>,
    epoch: Epoch,
    seating: u32,
}

pub(super) async fn serve(room: &Arc<Room>) -> Result<(), String> {
    let (callers, mut calls) = mpsc::channel(4);
    let play = Door::open(room, Purpose::Play, SecretKey::generate(), callers.clone()).await?;
    let rendezvous = Door::open(room, Purpose::Rendezvous, room.keys.rendezvous.clone(), callers.clone()).await?;
    room.bridge.report(Report::Opened).await;
    let mut diagnosis = Box::pin(async {
        if let Some(trouble) = room.endpoints.diagnose(&rendezvous.endpoint).await {
            room.bridge.report(Report::Trouble(trouble)).await;
        }
        std::future::pending::<()>().await;
    });
    let spares = Spares::new(room.endpoints.relay_urls());
    let mut host = Host { room: room.clone(), callers, play, spares, occupant: None, epoch: Epoch(0), seating: 0 };
    let mut checks = tokio::time::interval(CHECK_EVERY);
    checks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            Some(caller) = calls.recv() => host.receive(caller).await,
            (epoch, ending) = ended(&mut host.occupant) => host.lose_link(epoch, ending).await,
            farewell = room.bridge.dismissals.pop() => {
                host.vacate(farewell);
                room.bridge.report(Report::Vacated).await;
            }
            _ = checks.tick(), if host.occupant.is_some() => host.tend_spares().await,
            () = &mut diagnosis => {}
        }
    }
}

async fn ended(occupant: &mut Option<Occupant>) -> (Epoch, Ending) {
    match occupant {
        Some(Occupant { link, .. }) => (link.epoch, link.ended().await),
        None => std::future::pending().await,
    }
}

impl Host {
    async fn receive(&mut self, Caller { line, knock }: Caller) {
        let earlier = self.occupant.as_ref().map(|occupant| &occupant.knock);
        let bridge = &self.room.bridge;
        if knock.profile.game != self.room.profile.game {
            bridge.report_if_room(Report::TurnedAway(Refusal::DifferentGame(knock.profile.title)));
            answer_and_close(line, Answer::DifferentGame(self.room.profile.title.clone()));
        } else if earlier.is_some_and(|earlier| (earlier.key, earlier.slot) != (knock.key, knock.slot)) {
            link::close(&line.connection, Farewell::Full);
        } else if line.endpoint.id() == self.room.keys.rendezvous.public() {
            answer_and_close(line, Answer::GoTo(self.directions()));
        } else if earlier.is_none_or(|earlier| earlier.visit != knock.visit || earlier.number < knock.number) {
            self.link(line, knock).await;
        }
    }

    async fn link(&mut self, mut line: Line, knock: Knock) {
        if line.endpoint.id() != self.play.endpoint.id() {
            // The spare that it came in by may have been shut since.
            let Some(spare) = self.spares.take(line.endpoint.id()) else {
                return;
            };
            std::mem::replace(&mut self.play, spare).shut();
        }
        let (epoch, seating) = (Epoch(self.epoch.0 + 1), self.seating + u32::from(self.occupant.is_none()));
        let answer = Answer::Linked { epoch, seating, profile: self.room.profile(), directions: self.directions() };
        // It fits any honest peer's flow-control window, so it doesn't wait.
        let Ok(Some(())) = tokio::time::timeout(CHECK_EVERY, greeting::write(&mut line.send, &answer)).await else {
            return;
        };
        (self.epoch, self.seating) = (epoch, seating);
        match self.occupant.take() {
            Some(earlier) => {
                earlier.link.retire(false);
                self.room.bridge.report_link(epoch, Arrival::Linked);
            }
            None => self.room.bridge.report(Report::Met(epoch, knock.profile.clone())).await,
        }
        self.occupant = Some(Occupant { knock, link: Link::start(line, epoch, &self.room.bridge) });
    }

    fn directions(&self) -> Directions {
        let address = self.play.endpoint.addr();
        Directions {
            endpoint: *address.id.as_bytes(),
            spares: self.spares.directions(),
            addresses: address.ip_addrs().copied().take(MAX_ADDRESSES).collect(),
            relay: address.relay_urls().next().map(ToString::to_string),
        }
    }

    async fn lose_link(&mut self, epoch: Epoch, ending: Ending) {
        let report = match ending {
            Ending::Closed => return self.room.bridge.report_link(epoch, Arrival::Closed),
            Ending::Violation(what) => Report::Violation(what),
            Ending::Farewell(farewell) => {
                self.vacate(farewell);
                Report::Parted(farewell)
            }
        };
        self.room.bridge.report(report).await;
    }

    fn vacate(&mut self, farewell: Farewell) {
        if let Some(occupant) = self.occupant.take() {
            link::close(&occupant.link.connection, farewell);
        }
        self.room.bridge.set_link(None);
        self.spares.shut();
    }

    async fn tend_spares(&mut self) {
        if !self.occupant.as_ref().is_some_and(|occupant| occupant.link.health().is_silent()) {
            self.spares.shut();
        } else if self.spares.keep_open(&self.room, &self.callers).await {
            // Where the system announces no change of network, as on Android, this is how iroh learns of one.
            self.play.endpoint.network_change().await;
        }
    }
}

fn answer_and_close(mut line: Line, answer: Answer) {
    tokio::spawn(tokio::time::timeout(GREETING_TIME, async move {
        greeting::write(&mut line.send, &answer).await;
        // Closing first could lose the answer.
        line.connection.closed().await;
    }));
}
