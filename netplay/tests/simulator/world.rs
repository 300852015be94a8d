//! Two machines, and a model of the transport between them: pings, a reliable stream, and redialling.

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

use contra_netplay::{
    Epoch, Frame, Pad,
    session::{Arrival, Config, Session, Transmit},
    wire::{Control, Datagram, Packet},
};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{
    machine::{Machine, Stretch},
    network::{Link, ms},
};

pub(crate) const HOST: usize = 0;
pub(crate) const GUEST: usize = 1;
const TICK: Duration = ms(20);

enum Happening {
    Frame(usize),
    Tick,
    Arrive(usize, Epoch, Box<Arrival>),
    GuestLinked(Epoch),
}

/// One direction of the current link.
#[derive(Default)]
struct Direction {
    is_cut: bool,
    unsent: VecDeque<Control>,
    stream_busy_until: Duration,
    /// What a relay holds through a cut, and delivers after it.
    stale: Vec<(Epoch, Packet)>,
}

/// The guest's input after one welcome, as it went on the wire.
pub(crate) struct Stint {
    pub(crate) first: Frame,
    pub(crate) pads: Vec<Pad>,
    decisions: u32,
}

pub(crate) struct World {
    pub(crate) link: Link,
    pub(crate) machines: [Machine; 2],
    pub(crate) stints: Vec<Stint>,
    pub(crate) dice: StdRng,
    pub(crate) now: Duration,
    pub(crate) epoch: Epoch,
    pub(crate) guest_is_down: bool,
    origin: Instant,
    agenda: BTreeMap<(Duration, u64), Happening>,
    scheduled: u64,
    directions: [Direction; 2],
    is_open: bool,
    linked_at: Duration,
    last_pong: Duration,
}

impl World {
    pub(crate) fn new(link: Link, configs: [Config; 2], seed: u64) -> Self {
        let mut world = Self {
            link,
            machines: configs.map(Machine::new),
            stints: Vec::new(),
            dice: StdRng::seed_from_u64(seed),
            now: Duration::ZERO,
            epoch: Epoch(0),
            guest_is_down: false,
            origin: Instant::now(),
            agenda: BTreeMap::new(),
            scheduled: 0,
            directions: Default::default(),
            is_open: false,
            linked_at: Duration::ZERO,
            last_pong: Duration::ZERO,
        };
        for happening in [Happening::Tick, Happening::Frame(HOST), Happening::Frame(GUEST)] {
            let phase = Duration::from_micros(world.dice.random_range(0..17_000));
            world.schedule(phase, happening);
        }
        world
    }

    pub(crate) fn instant(&self) -> Instant {
        self.origin + self.now
    }

    fn schedule(&mut self, after: Duration, happening: Happening) {
        self.scheduled += 1;
        self.agenda.insert((self.now + after, self.scheduled), happening);
    }

    pub(crate) fn play(&mut self, time: Duration) -> &mut Self {
        let end = self.now + time;
        while let Some(next) = self.agenda.first_entry().filter(|next| next.key().0 <= end) {
            self.now = next.key().0;
            match next.remove() {
                Happening::Frame(who) => self.run_frame(who),
                Happening::Tick => self.tick(),
                Happening::Arrive(who, epoch, arrival) => self.deliver(who, epoch, *arrival),
                Happening::GuestLinked(epoch) => self.link_guest(epoch),
            }
        }
        self.now = end;
        self
    }

    /// Stops what each machine sends.
    pub(crate) fn set_cut(&mut self, from_host: bool, from_guest: bool) -> &mut Self {
        (self.directions[HOST].is_cut, self.directions[GUEST].is_cut) = (from_host, from_guest);
        self
    }

    pub(crate) fn cut(&mut self, time: Duration) -> &mut Self {
        self.set_cut(true, true).play(time).set_cut(false, false)
    }

    pub(crate) fn set_paused(&mut self, who: usize, paused: bool) -> &mut Self {
        self.machines[who].paused_since = paused.then_some(self.now);
        self
    }

    /// Closes the link, with whatever was on its streams.
    pub(crate) fn kill_link(&mut self) -> &mut Self {
        self.drop_streams();
        self.is_open = false;
        [HOST, GUEST].into_iter().for_each(|who| self.deliver(who, self.epoch, Arrival::Closed));
        self
    }

    /// The guest stays down until `guest_is_down` is cleared.
    pub(crate) fn crash_guest(&mut self) -> &mut Self {
        self.drop_streams();
        let guest = &mut self.machines[GUEST];
        (guest.session, guest.inbox, self.is_open, self.guest_is_down) = (None, Vec::new(), false, true);
        self
    }

    pub(crate) fn play_on(&mut self, who: usize) -> &mut Self {
        let now = self.instant();
        let machine = &mut self.machines[who];
        if let Some(session) = machine.session.as_mut().filter(|session| session.may_play_on(now)) {
            machine.stretches.last_mut().unwrap().alone_from = Some(session.confirmed());
            session.play_on(now);
        }
        self
    }

    pub(crate) fn deliver(&mut self, who: usize, epoch: Epoch, arrival: Arrival) {
        let at = self.instant();
        let machine = &mut self.machines[who];
        let is_lossy = !matches!(arrival, Arrival::Control(_) | Arrival::Linked | Arrival::Closed);
        if is_lossy && machine.inbox.len() >= 128 {
            let oldest = machine
                .inbox
                .iter()
                .position(|(.., old)| !matches!(old, Arrival::Control(_) | Arrival::Linked | Arrival::Closed));
            oldest.into_iter().for_each(|oldest| _ = machine.inbox.remove(oldest));
        }
        if machine.session.is_some() {
            machine.inbox.push((at, epoch, arrival));
        }
    }

    fn drop_streams(&mut self) {
        self.directions.iter_mut().for_each(|direction| direction.unsent.clear());
        self.agenda.retain(|_, due| match due {
            Happening::Arrive(_, _, arrival) => !matches!(**arrival, Arrival::Control(_)),
            due => !matches!(due, Happening::GuestLinked(_)),
        });
    }

    fn trip(&mut self, from: usize) -> Option<Duration> {
        self.link.trip(self.now, &mut self.dice).filter(|_| self.is_open && !self.directions[from].is_cut)
    }

    fn run_frame(&mut self, who: usize) {
        self.schedule(self.machines[who].period, Happening::Frame(who));
        if self.machines[who].paused_since.is_some() {
            return;
        }
        let now = self.instant();
        self.machines[who].run_frame(now, &mut self.dice);
        while let Some(transmit) = self.machines[who].session.as_mut().and_then(Session::poll_transmit) {
            match transmit {
                Transmit::Datagram(packet) => self.send_datagram(who, packet),
                Transmit::Control(epoch, control) => {
                    if let Control::Welcome(welcome) = &control {
                        self.stints.push(Stint {
                            first: welcome.frame,
                            pads: Vec::new(),
                            decisions: welcome.decisions,
                        });
                    }
                    self.directions[who].unsent.extend((epoch == self.epoch && self.is_open).then_some(control));
                }
            }
        }
        self.pump_stream(who);
    }

    fn send_datagram(&mut self, from: usize, packet: Packet) {
        if let (GUEST, Ok(Datagram::Inputs(inputs))) = (from, Datagram::decode(&packet)) {
            for stint in self.stints.iter_mut().rev().filter(|stint| stint.decisions <= inputs.decisions.into()).take(1)
            {
                let acknowledged = inputs.runs[0].first.wrapping_sub(stint.first.0 as u16);
                stint
                    .pads
                    .extend(inputs.runs[0].pads.iter().skip(stint.pads.len().saturating_sub(acknowledged.into())));
            }
        }
        if self.directions[from].is_cut && self.directions[from].stale.len() < 200 {
            self.directions[from].stale.push((self.epoch, packet.clone()));
        }
        for _ in 0..=u32::from(self.dice.random_bool(self.link.duplicates)) {
            if let Some(trip) = self.trip(from) {
                self.schedule(
                    trip,
                    Happening::Arrive(1 - from, self.epoch, Box::new(Arrival::Datagram(packet.clone()))),
                );
            }
        }
    }

    /// A lost segment holds up those behind it until it is sent again.
    fn pump_stream(&mut self, from: usize) {
        while !self.directions[from].unsent.is_empty() {
            let Some(trip) = self.trip(from) else { return };
            let direction = &mut self.directions[from];
            direction.stream_busy_until = direction.stream_busy_until.max(self.now + trip);
            let (after, control) = (direction.stream_busy_until - self.now, direction.unsent.pop_front().unwrap());
            self.schedule(after, Happening::Arrive(1 - from, self.epoch, Box::new(Arrival::Control(control))));
        }
    }

    fn tick(&mut self) {
        self.schedule(TICK, Happening::Tick);
        let pings = self.now - self.linked_at < ms(3000) || (self.now.as_millis() / TICK.as_millis()).is_multiple_of(5);
        let is_whole = !self.directions[HOST].is_cut && !self.directions[GUEST].is_cut;
        let is_silent = !self.is_open || self.now - self.last_pong > ms(550);
        if is_whole && is_silent && !self.guest_is_down && self.dice.random_bool(0.2) {
            self.redial();
        }
        for who in [HOST, GUEST] {
            self.pump_stream(who);
            if pings {
                self.ping(who);
            }
            if !self.directions[who].is_cut {
                for (epoch, packet) in std::mem::take(&mut self.directions[who].stale) {
                    let lateness = ms(self.dice.random_range(0..1500));
                    self.schedule(lateness, Happening::Arrive(1 - who, epoch, Box::new(Arrival::Datagram(packet))));
                }
            }
        }
    }

    fn ping(&mut self, from: usize) {
        let Some(there) = self.trip(from) else { return };
        let paused = self.machines[from].paused_since.is_some_and(|since| self.now - since > ms(100));
        self.schedule(there, Happening::Arrive(1 - from, self.epoch, Box::new(Arrival::Ping { paused })));
        let Some(back) = self.trip(1 - from) else { return };
        self.last_pong = self.now;
        self.schedule(
            there + back,
            Happening::Arrive(from, self.epoch, Box::new(Arrival::Pong { round_trip: there + back, missed: 0 })),
        );
    }

    fn redial(&mut self) {
        self.drop_streams();
        (self.epoch, self.is_open, self.linked_at, self.last_pong) =
            (Epoch(self.epoch.0 + 1), true, self.now, self.now);
        let (now, host) = (self.instant(), &mut self.machines[HOST]);
        if host.session.is_none() {
            host.session = Some(Session::host(now, self.epoch, host.config));
            host.stretches.push(Stretch { first: Frame(0), first_state: 0, alone_from: None, frames: Vec::new() });
        } else {
            self.deliver(HOST, self.epoch, Arrival::Linked);
        }
        // The host's answer is the first thing on the new stream.
        let trip = self.link.round_trip / 2;
        self.directions[HOST].stream_busy_until = self.now + trip;
        self.schedule(trip, Happening::GuestLinked(self.epoch));
    }

    fn link_guest(&mut self, epoch: Epoch) {
        let (now, guest) = (self.instant(), &mut self.machines[GUEST]);
        if guest.session.is_none() {
            guest.session = Some(Session::guest(now, epoch, guest.config, &guest.game));
        } else {
            self.deliver(GUEST, epoch, Arrival::Linked);
        }
    }
}
