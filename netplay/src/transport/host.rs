//! Keeps a room open, and gives its seat to one guest at a time.

use std::{sync::Arc, time::Duration};

use iroh::{Endpoint, SecretKey};
use tokio::sync::mpsc;

use super::{
    Admission, Invite, Refusal, Report, Role, Room, RoomKeys,
    dial::{self, Target},
    door::{Caller, Door, GREETING_TIME},
    endpoint::Purpose,
    greeting,
    link::{self, Ending, Line, Link},
    spares::Spares,
};
use crate::{
    Epoch, PlayerKey,
    session::Arrival,
    wire::{Answer, Directions, Farewell, Knock},
};

const CHECK_EVERY: Duration = Duration::from_millis(100);
/// How long a host looks for another room with its code. Deriving the keys takes a tenth of a second more.
const RIVAL_TIME: Duration = Duration::from_millis(800);
/// An invite waits this long for the host's relay to be known, and is looked over as often afterwards.
const INVITE_TIME: Duration = Duration::from_secs(3);
const MAX_REMOVED: usize = 256;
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
    admission: Admission,
    removed: Vec<(PlayerKey, u8)>,
}

pub(super) async fn serve(room: &Arc<Room>, is_standing: bool, admission: Admission) -> Result<(), String> {
    if is_standing && has_rival(room).await {
        room.bridge.report(Report::Refused(Refusal::CodeInUse)).await;
        return Ok(());
    }
    let (callers, mut calls) = mpsc::channel(4);
    let play = Door::open(room, Purpose::Play, SecretKey::generate(), callers.clone()).await?;
    let rendezvous = Door::open(room, Purpose::Rendezvous, room.keys.rendezvous.clone(), callers.clone()).await?;
    room.bridge.report(Report::Opened).await;
    let diagnosis = async {
        if let Some(trouble) = room.endpoints.diagnose(&rendezvous.endpoint).await {
            room.bridge.report(Report::Trouble(trouble)).await;
        }
    };
    let mut reporting = Box::pin(async { tokio::join!(diagnosis, issue_invites(room, &rendezvous.endpoint)) });
    let spares = Spares::new(room.endpoints.relay_urls());
    let (occupant, epoch, removed) = (None, Epoch(0), Vec::new());
    let mut host = Host { room: room.clone(), callers, play, spares, occupant, epoch, seating: 0, admission, removed };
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
            admission = room.bridge.admission.pop() => host.admission = admission,
            _ = &mut reporting => {}
        }
    }
}

/// Of two hosts with one code, the newer would silently get the guests.
async fn has_rival(room: &Arc<Room>) -> bool {
    let mut target = Target::rendezvous(room);
    target.addresses.extend(room.endpoints.taken_port());
    let could_be_found = !target.addresses.is_empty() || room.endpoints.can_look_up();
    could_be_found
        && tokio::time::timeout(RIVAL_TIME, dial::dial(room.clone(), target, Purpose::Dial))
            .await
            .is_ok_and(|rival| rival.is_some())
}

async fn issue_invites(room: &Room, rendezvous: &Endpoint) {
    if !room.endpoints.relay_urls().is_empty() {
        let _ = tokio::time::timeout(INVITE_TIME, rendezvous.online()).await;
    }
    let mut issued = None;
    loop {
        let route = room.endpoints.route_to(rendezvous);
        if issued.as_ref() != Some(&route) {
            issued = Some(route.clone());
            room.bridge.report(Report::Invite(Invite { code: room.code, route })).await;
        }
        tokio::time::sleep(INVITE_TIME).await;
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
        let farewell = self.reason_to_refuse(&knock);
        if knock.profile.game.id != self.room.profile.game.id && matches!(farewell, None | Some(Farewell::Full)) {
            bridge.report_if_room(Report::TurnedAway(Refusal::DifferentGame(knock.profile.game)));
            answer_and_close(line, Answer::DifferentGame(self.room.profile.game.clone()));
        } else if let Some(farewell) = farewell {
            link::close(&line.connection, farewell);
        } else if line.endpoint.id() == self.room.keys.rendezvous.public() {
            answer_and_close(line, Answer::GoTo(self.directions()));
        } else if earlier.is_none_or(|earlier| earlier.visit != knock.visit || earlier.number < knock.number) {
            self.link(line, knock).await;
        }
    }

    fn reason_to_refuse(&self, knock: &Knock) -> Option<Farewell> {
        let (owner, Admission { is_locked, expected }) = (owner_of(knock), &self.admission);
        match &self.occupant {
            Some(occupant) if owner_of(&occupant.knock) == owner => None,
            _ if self.removed.contains(&owner) => Some(Farewell::Removed),
            None if expected.contains(&owner.0) => None,
            _ if *is_locked => Some(Farewell::Locked),
            occupant => (occupant.is_some() || !expected.is_empty()).then_some(Farewell::Full),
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
        let Some(signature) = RoomKeys::vouch(&self.room.identity.key(), &line.connection, Role::Host) else { return };
        let (profile, directions) = (self.room.profile(), self.directions());
        let answer = Answer::Linked { epoch, seating, profile, signature, directions };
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
                self.vacate(Farewell::Left);
                Report::Parted(farewell)
            }
        };
        self.room.bridge.report(report).await;
    }

    fn vacate(&mut self, farewell: Farewell) {
        if let Some(occupant) = self.occupant.take() {
            link::close(&occupant.link.connection, farewell);
            if farewell == Farewell::Removed && self.removed.len() < MAX_REMOVED {
                self.removed.push(owner_of(&occupant.knock));
            }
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

fn owner_of(knock: &Knock) -> (PlayerKey, u8) {
    (knock.profile.key, knock.slot)
}

fn answer_and_close(mut line: Line, answer: Answer) {
    tokio::spawn(tokio::time::timeout(GREETING_TIME, async move {
        greeting::write(&mut line.send, &answer).await;
        // Closing first could lose the answer.
        line.connection.closed().await;
    }));
}
