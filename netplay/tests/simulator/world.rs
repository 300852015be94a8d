//! Machines, and a model of the links between them: datagrams, pings and a reliable stream.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    time::Duration,
};

use contra_netplay::{
    Epoch,
    session::{Arrival, Config, Session, Transmit},
    wire::{Control, Packet},
};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use web_time::Instant;

use crate::{
    machine::{Machine, Mail},
    network::{Link, ms},
    rooms::Board,
};

/// The first host, and its first guest.
pub(crate) const HOST: usize = 0;
pub(crate) const GUEST: usize = 1;
const TICK: Duration = ms(20);

/// A sender and a receiver.
pub(crate) type Way = (usize, usize);

enum Happening {
    Frame(usize),
    Tick,
    Arrive(Way, Epoch, Box<Arrival>),
    /// The answer to a knock, which is the first thing on a new stream.
    Answer(Way, Mail),
}

/// One direction of the current link between two machines.
#[derive(Default)]
struct Direction {
    epoch: Epoch,
    is_open: bool,
    linked_at: Duration,
    last_pong: Duration,
    unsent: VecDeque<Control>,
    stream_busy_until: Duration,
    /// What a relay holds through a cut, and delivers after it.
    stale: Vec<(Epoch, Packet)>,
}

pub(crate) struct World {
    pub(crate) link: Link,
    pub(crate) machines: Vec<Machine>,
    pub(crate) boards: Vec<Board>,
    pub(crate) cuts: BTreeSet<Way>,
    pub(crate) dice: StdRng,
    pub(crate) now: Duration,
    origin: Instant,
    agenda: BTreeMap<(Duration, u64), Happening>,
    scheduled: u64,
    /// A row for each sender.
    directions: Vec<Vec<Direction>>,
}

impl World {
    pub(crate) fn new(link: Link, configs: impl IntoIterator<Item = Config>, seed: u64) -> Self {
        let machines = Vec::from_iter(configs.into_iter().map(Machine::new));
        let boards = (0..machines.len()).map(|who| Board::new(who == HOST)).collect();
        let directions = machines.iter().map(|_| machines.iter().map(|_| Direction::default()).collect()).collect();
        let ((cuts, now, agenda, scheduled), dice) = (Default::default(), StdRng::seed_from_u64(seed));
        let mut world =
            Self { link, machines, boards, cuts, dice, now, origin: Instant::now(), agenda, scheduled, directions };
        for happening in [Happening::Tick].into_iter().chain(world.everyone().map(Happening::Frame)) {
            let phase = Duration::from_micros(world.dice.random_range(0..17_000));
            world.schedule(phase, happening);
        }
        world
    }

    pub(crate) fn everyone(&self) -> std::ops::Range<usize> {
        0..self.machines.len()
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
                Happening::Arrive(way, epoch, arrival) => self.deliver(way, epoch, arrival),
                Happening::Answer((_, to), mail) => self.post(to, mail),
            }
        }
        self.now = end;
        self
    }

    /// Stops what the first two machines send each other.
    pub(crate) fn set_cut(&mut self, from_host: bool, from_guest: bool) -> &mut Self {
        self.cuts =
            [from_host.then_some((HOST, GUEST)), from_guest.then_some((GUEST, HOST))].into_iter().flatten().collect();
        self
    }

    pub(crate) fn cut(&mut self, time: Duration) -> &mut Self {
        self.set_cut(true, true).play(time).heal()
    }

    /// Cuts these machines off from the rest.
    pub(crate) fn split(&mut self, group: &[usize]) -> &mut Self {
        for (&inside, outside) in
            group.iter().flat_map(|inside| (0..self.machines.len()).map(move |other| (inside, other)))
        {
            self.cuts.extend([(inside, outside), (outside, inside)].into_iter().filter(|_| !group.contains(&outside)));
        }
        self
    }

    pub(crate) fn heal(&mut self) -> &mut Self {
        self.cuts.clear();
        self
    }

    pub(crate) fn can_reach(&self, first: usize, second: usize) -> bool {
        !self.cuts.contains(&(first, second)) && !self.cuts.contains(&(second, first)) && !self.boards[second].is_down
    }

    pub(crate) fn set_paused(&mut self, who: usize, paused: bool) -> &mut Self {
        self.machines[who].paused_since = paused.then_some(self.now);
        self
    }

    pub(crate) fn play_on(&mut self, who: usize) -> &mut Self {
        let now = self.instant();
        self.machines[who].session.iter_mut().for_each(|session| session.play_on(now));
        self
    }

    fn direction(&mut self, way: Way) -> &mut Direction {
        &mut self.directions[way.0][way.1]
    }

    /// For how long no ping of the first machine's has come back.
    pub(crate) fn silence(&self, way: Way) -> Duration {
        self.now - self.directions[way.0][way.1].last_pong
    }

    pub(crate) fn is_silent(&self, way: Way) -> bool {
        !self.directions[way.0][way.1].is_open || self.silence(way) > ms(550)
    }

    /// Whatever was on the link's streams dies with it. No one is told.
    pub(crate) fn drop_link(&mut self, first: usize, second: usize) {
        let ways = [(first, second), (second, first)];
        for way in ways {
            let direction = self.direction(way);
            (direction.is_open, direction.unsent) = (false, VecDeque::new());
        }
        self.agenda.retain(|_, due| match due {
            Happening::Arrive(way, _, arrival) => !(ways.contains(way) && matches!(**arrival, Arrival::Control(_))),
            _ => true,
        });
    }

    /// Closes the link, and both ends see that.
    pub(crate) fn kill_link(&mut self, first: usize, second: usize) -> &mut Self {
        self.drop_link(first, second);
        [(first, second), (second, first)].into_iter().for_each(|way| self.inject(way, Arrival::Closed));
        self
    }

    /// Replaces the link. `answer` gives what the caller then hears.
    pub(crate) fn open_link(&mut self, (answerer, caller): Way, answer: impl FnOnce(Epoch) -> Mail) -> Epoch {
        self.drop_link(answerer, caller);
        let (now, epoch) = (self.now, Epoch(self.direction((answerer, caller)).epoch.0 + 1));
        let trip = self.link.round_trip / 2;
        for way in [(answerer, caller), (caller, answerer)] {
            let direction = self.direction(way);
            (direction.epoch, direction.is_open, direction.linked_at, direction.last_pong) = (epoch, true, now, now);
            direction.stream_busy_until = now + trip;
        }
        self.schedule(trip, Happening::Answer((answerer, caller), answer(epoch)));
        epoch
    }

    pub(crate) fn is_knocking(&self, who: usize) -> bool {
        self.agenda.values().any(|due| matches!(due, Happening::Answer((_, caller), _) if *caller == who))
    }

    pub(crate) fn forget_answers_to(&mut self, who: usize) {
        self.agenda.retain(|_, due| !matches!(due, Happening::Answer((_, caller), _) if *caller == who));
    }

    /// As if it had come on the current link.
    pub(crate) fn inject(&mut self, way: Way, arrival: Arrival) {
        let epoch = self.direction(way).epoch;
        self.deliver(way, epoch, Box::new(arrival));
    }

    fn deliver(&mut self, (from, to): Way, epoch: Epoch, arrival: Box<Arrival>) {
        if let Some(&(peer, _)) = self.boards[to].contacts.get(&from) {
            self.post(to, Mail::Arrival(peer, epoch, arrival));
        }
    }

    pub(crate) fn post(&mut self, to: usize, mail: Mail) {
        let (at, inbox) = (self.instant(), &mut self.machines[to].inbox);
        if mail.is_lossy() && inbox.len() >= 256 {
            inbox.iter().position(|(_, old)| old.is_lossy()).map(|oldest| inbox.remove(oldest));
        }
        inbox.push((at, mail));
    }

    fn trip(&mut self, way: Way) -> Option<Duration> {
        (self.direction(way).is_open && !self.cuts.contains(&way)).then(|| self.link.trip(self.now, &mut self.dice))?
    }

    fn run_frame(&mut self, who: usize) {
        self.schedule(self.machines[who].period, Happening::Frame(who));
        if self.machines[who].paused_since.is_some() {
            return;
        }
        let (now, me) = (self.instant(), self.boards[who].place.0);
        let events = self.machines[who].run_frame(now, me, &mut self.dice);
        while let Some(transmit) = self.machines[who].session.as_mut().and_then(Session::poll_transmit) {
            for to in self.everyone() {
                let Some(&(peer, seats)) = self.boards[who].contacts.get(&to) else { continue };
                let direction = self.direction((who, to));
                match &transmit {
                    Transmit::Datagram(meant, packet) if *meant == peer => self.send_datagram((who, to), packet),
                    Transmit::Control(meant, epoch, control) if (*meant, *epoch) == (peer, direction.epoch) => {
                        direction.unsent.extend(direction.is_open.then(|| control.clone()));
                    }
                    Transmit::Broadcast(control) if seats.is_empty() && direction.is_open => {
                        direction.unsent.push_back(control.clone());
                    }
                    _ => continue,
                }
                self.pump_stream((who, to));
            }
        }
        events.into_iter().for_each(|(peer, event)| self.react(who, peer, &event));
    }

    fn send_datagram(&mut self, way: Way, packet: &Packet) {
        let (is_cut, direction) = (self.cuts.contains(&way), self.direction(way));
        let epoch = direction.epoch;
        if is_cut && direction.stale.len() < 200 {
            direction.stale.push((epoch, packet.clone()));
        }
        for _ in 0..=u32::from(self.dice.random_bool(self.link.duplicates)) {
            if let Some(trip) = self.trip(way) {
                self.schedule(trip, Happening::Arrive(way, epoch, Box::new(Arrival::Datagram(packet.clone()))));
            }
        }
    }

    /// A lost segment holds up those behind it until it is sent again.
    fn pump_stream(&mut self, way: Way) {
        while !self.direction(way).unsent.is_empty() {
            let Some(trip) = self.trip(way) else { return };
            let (now, direction) = (self.now, self.direction(way));
            direction.stream_busy_until = direction.stream_busy_until.max(now + trip);
            let (after, control) = (direction.stream_busy_until - now, direction.unsent.pop_front().unwrap());
            let arrival = Happening::Arrive(way, direction.epoch, Box::new(Arrival::Control(control)));
            self.schedule(after, arrival);
        }
    }

    fn tick(&mut self) {
        self.schedule(TICK, Happening::Tick);
        self.everyone().for_each(|who| self.tend(who));
        let everyone = self.everyone();
        for way in everyone.clone().flat_map(|from| everyone.clone().map(move |to| (from, to))) {
            self.pump_stream(way);
            if self.now - self.direction(way).linked_at < ms(3000)
                || (self.now.as_millis() / TICK.as_millis()).is_multiple_of(5)
            {
                self.ping(way);
            }
            if !self.cuts.contains(&way) {
                for (epoch, packet) in std::mem::take(&mut self.direction(way).stale) {
                    let lateness = ms(self.dice.random_range(0..1500));
                    self.schedule(lateness, Happening::Arrive(way, epoch, Box::new(Arrival::Datagram(packet))));
                }
            }
        }
    }

    fn ping(&mut self, (from, to): Way) {
        let Some(there) = self.trip((from, to)) else { return };
        let paused = self.machines[from].paused_since.is_some_and(|since| self.now - since > ms(100));
        let epoch = self.direction((from, to)).epoch;
        self.schedule(there, Happening::Arrive((from, to), epoch, Box::new(Arrival::Ping { paused })));
        let Some(back) = self.trip((to, from)) else { return };
        self.direction((from, to)).last_pong = self.now;
        let pong = Arrival::Pong { round_trip: there + back, missed: 0 };
        self.schedule(there + back, Happening::Arrive((to, from), epoch, Box::new(pong)));
    }
}
