//! Machines, and a model of the links between them: datagrams, pings and a reliable stream.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    time::Duration,
};

use contra_netplay::{
    Epoch,
    session::{Arrival, Config, Session, Transmit},
    wire::{self, Control, Packet},
};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use web_time::Instant;

use crate::{
    machine::{Machine, NetEvent},
    network::{Link, RateLimit, ms},
    rooms::RoomState,
};

/// The first host, and its first guest.
pub(crate) const HOST: usize = 0;
pub(crate) const GUEST: usize = 1;
const TICK: Duration = ms(20);

/// The transport's limit on one message.
const MAX_MESSAGE_LEN: usize = 512 << 10;
/// No more chunks than this may be on their way on one stream, since the transport's queues are short.
const MAX_CHUNKS_IN_FLIGHT: usize = 4;

/// A sender and a receiver, by their indexes in the world.
pub(crate) type Route = (usize, usize);

enum Task {
    Frame(usize),
    Tick,
    Arrive(Route, Epoch, Box<Arrival>),
    /// The answer to a join request, which is the first thing on a new stream.
    Answer(Route, NetEvent),
}

/// One direction of the current link between two machines.
#[derive(Default)]
struct Direction {
    epoch: Epoch,
    is_open: bool,
    linked_at: Duration,
    last_pong: Duration,
    unsent: VecDeque<Control>,
    /// When the last message that was sent arrives.
    stream_busy_until: Duration,
    /// When the last message that was sent has left the sender, on a link with a slow stream.
    stream_sent_until: Duration,
    /// The transport's limit on the stream's bytes. `None` until the first message.
    byte_limit: Option<RateLimit>,
    /// The datagrams that a relay holds through a cut, and delivers late after it.
    stale: Vec<(Epoch, Packet)>,
}

pub(crate) struct World {
    pub(crate) link: Link,
    pub(crate) machines: Vec<Machine>,
    pub(crate) rooms: Vec<RoomState>,
    /// The routes on which nothing gets through.
    pub(crate) cuts: BTreeSet<Route>,
    pub(crate) dice: StdRng,
    pub(crate) now: Duration,
    /// How many bytes of messages have been sent on each route.
    pub(crate) stream_bytes: BTreeMap<Route, usize>,
    origin: Instant,
    /// By when they are due, and then in the order in which they were scheduled.
    tasks: BTreeMap<(Duration, u64), Task>,
    scheduled: u64,
    /// A row for each sender.
    directions: Vec<Vec<Direction>>,
}

impl World {
    pub(crate) fn new(link: Link, configs: impl IntoIterator<Item = Config>, seed: u64) -> Self {
        let machines = Vec::from_iter(configs.into_iter().enumerate().map(|(who, config)| Machine::new(who, config)));
        let rooms = (0..machines.len()).map(|who| RoomState::new(who == HOST)).collect();
        let directions = machines.iter().map(|_| machines.iter().map(|_| Direction::default()).collect()).collect();
        let mut world = Self {
            link,
            machines,
            rooms,
            cuts: BTreeSet::new(),
            dice: StdRng::seed_from_u64(seed),
            now: Duration::ZERO,
            stream_bytes: BTreeMap::new(),
            origin: Instant::now(),
            tasks: BTreeMap::new(),
            scheduled: 0,
            directions,
        };
        for task in [Task::Tick].into_iter().chain(world.everyone().map(Task::Frame)) {
            let phase = Duration::from_micros(world.dice.random_range(0..17_000));
            world.schedule(phase, task);
        }
        world
    }

    pub(crate) fn everyone(&self) -> std::ops::Range<usize> {
        0..self.machines.len()
    }

    pub(crate) fn instant(&self) -> Instant {
        self.origin + self.now
    }

    fn schedule(&mut self, after: Duration, task: Task) {
        self.scheduled += 1;
        self.tasks.insert((self.now + after, self.scheduled), task);
    }

    pub(crate) fn play(&mut self, time: Duration) -> &mut Self {
        let end = self.now + time;
        while let Some(next) = self.tasks.first_entry().filter(|next| next.key().0 <= end) {
            self.now = next.key().0;
            match next.remove() {
                Task::Frame(who) => self.run_frame(who),
                Task::Tick => self.tick(),
                Task::Arrive(route, epoch, arrival) => self.deliver(route, epoch, arrival),
                Task::Answer((_, to), net_event) => self.post(to, net_event),
            }
        }
        self.now = end;
        self
    }

    /// Sets which directions between [`HOST`] and [`GUEST`] are cut, and heals every other route.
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
        for &inside in group {
            for outside in self.everyone().filter(|other| !group.contains(other)) {
                self.cuts.extend([(inside, outside), (outside, inside)]);
            }
        }
        self
    }

    pub(crate) fn heal(&mut self) -> &mut Self {
        self.cuts.clear();
        self
    }

    pub(crate) fn can_reach(&self, first: usize, second: usize) -> bool {
        !self.cuts.contains(&(first, second)) && !self.cuts.contains(&(second, first)) && !self.rooms[second].is_down
    }

    pub(crate) fn set_paused(&mut self, who: usize, paused: bool) -> &mut Self {
        self.machines[who].paused_since = paused.then_some(self.now);
        self
    }

    pub(crate) fn play_on(&mut self, who: usize) -> &mut Self {
        let now = self.instant();
        self.machines[who].play_on(now);
        self
    }

    fn direction(&mut self, route: Route) -> &mut Direction {
        &mut self.directions[route.0][route.1]
    }

    /// For how long no ping of the first machine's has come back.
    pub(crate) fn silence(&self, route: Route) -> Duration {
        self.now - self.directions[route.0][route.1].last_pong
    }

    pub(crate) fn is_silent(&self, route: Route) -> bool {
        !self.directions[route.0][route.1].is_open || self.silence(route) > ms(550)
    }

    /// Ends a link without telling either end. The messages on its streams are lost.
    pub(crate) fn drop_link(&mut self, first: usize, second: usize) {
        let routes = [(first, second), (second, first)];
        for route in routes {
            let direction = self.direction(route);
            direction.is_open = false;
            direction.unsent.clear();
        }
        self.tasks.retain(|_, due| match due {
            Task::Arrive(route, _, arrival) => !(routes.contains(route) && matches!(**arrival, Arrival::Control(_))),
            _ => true,
        });
    }

    /// Closes the link, and both ends see that.
    pub(crate) fn kill_link(&mut self, first: usize, second: usize) -> &mut Self {
        self.drop_link(first, second);
        self.inject((first, second), Arrival::Closed);
        self.inject((second, first), Arrival::Closed);
        self
    }

    /// Replaces the link. `answer` gives what the caller then hears.
    pub(crate) fn open_link(&mut self, (answerer, caller): Route, answer: impl FnOnce(Epoch) -> NetEvent) -> Epoch {
        self.drop_link(answerer, caller);
        let now = self.now;
        let epoch = Epoch(self.direction((answerer, caller)).epoch.0 + 1);
        let trip = self.link.round_trip / 2;
        for route in [(answerer, caller), (caller, answerer)] {
            let direction = self.direction(route);
            direction.epoch = epoch;
            direction.is_open = true;
            direction.linked_at = now;
            direction.last_pong = now;
            direction.stream_busy_until = now + trip;
            direction.stream_sent_until = now;
            direction.byte_limit = None;
        }
        self.schedule(trip, Task::Answer((answerer, caller), answer(epoch)));
        epoch
    }

    pub(crate) fn awaits_answer(&self, who: usize) -> bool {
        self.tasks.values().any(|due| matches!(due, Task::Answer((_, caller), _) if *caller == who))
    }

    pub(crate) fn forget_answers_to(&mut self, who: usize) {
        self.tasks.retain(|_, due| !matches!(due, Task::Answer((_, caller), _) if *caller == who));
    }

    /// Delivers something at once, as if it had come on the current link.
    pub(crate) fn inject(&mut self, route: Route, arrival: Arrival) {
        let epoch = self.direction(route).epoch;
        self.deliver(route, epoch, Box::new(arrival));
    }

    fn deliver(&mut self, (from, to): Route, epoch: Epoch, arrival: Box<Arrival>) {
        if let Some(&(peer, _)) = self.rooms[to].contacts.get(&from) {
            self.post(to, NetEvent::Arrival(peer, epoch, arrival));
        }
    }

    /// Puts an event in a machine's inbox. Like the transport's queue, a full one drops its oldest datagram.
    pub(crate) fn post(&mut self, to: usize, net_event: NetEvent) {
        let at = self.instant();
        let inbox = &mut self.machines[to].inbox;
        if net_event.is_lossy()
            && inbox.len() >= 256
            && let Some(oldest) = inbox.iter().position(|(_, old)| old.is_lossy())
        {
            inbox.remove(oldest);
        }
        inbox.push((at, net_event));
    }

    /// How long a packet sent on this route now takes, if it arrives.
    fn trip(&mut self, route: Route) -> Option<Duration> {
        if !self.direction(route).is_open || self.cuts.contains(&route) {
            return None;
        }
        self.link.trip(self.now, &mut self.dice)
    }

    fn run_frame(&mut self, who: usize) {
        self.schedule(self.machines[who].period, Task::Frame(who));
        if self.machines[who].paused_since.is_some() {
            return;
        }
        let now = self.instant();
        let events = self.machines[who].run_frame(now, &mut self.dice);
        while let Some(transmit) = self.machines[who].session.as_mut().and_then(Session::poll_transmit) {
            if let Transmit::Control(successor, _, Control::Vote(_)) = transmit {
                self.machines[who].history.record_vote(successor);
            }
            for to in self.everyone() {
                let Some(&(peer, seats)) = self.rooms[who].contacts.get(&to) else { continue };
                let direction = self.direction((who, to));
                match &transmit {
                    Transmit::Datagram(meant, packet) if *meant == peer => self.send_datagram((who, to), packet),
                    Transmit::Control(meant, epoch, control) if (*meant, *epoch) == (peer, direction.epoch) => {
                        if direction.is_open {
                            direction.unsent.push_back(control.clone());
                        }
                    }
                    Transmit::Broadcast(control) if seats.is_empty() && direction.is_open => {
                        direction.unsent.push_back(control.clone());
                    }
                    _ => continue,
                }
                self.pump_stream((who, to));
            }
        }
        for (peer, event) in events {
            self.react(who, peer, &event);
        }
    }

    fn send_datagram(&mut self, route: Route, packet: &Packet) {
        let is_cut = self.cuts.contains(&route);
        let direction = self.direction(route);
        let epoch = direction.epoch;
        if is_cut && direction.stale.len() < 200 {
            direction.stale.push((epoch, packet.clone()));
        }
        for _ in 0..=u32::from(self.dice.random_bool(self.link.duplicates)) {
            if let Some(trip) = self.trip(route) {
                self.schedule(trip, Task::Arrive(route, epoch, Box::new(Arrival::Datagram(packet.clone()))));
            }
        }
    }

    /// Sends a stream's waiting messages in order. One that is lost holds up the rest until the next try.
    fn pump_stream(&mut self, route: Route) {
        while !self.direction(route).unsent.is_empty() {
            let Some(trip) = self.trip(route) else { return };
            let control = self.direction(route).unsent.pop_front().unwrap();
            let len = wire::encode(&control).len();
            self.check_transport_limits(route, &control, len);
            *self.stream_bytes.entry(route).or_default() += len;

            let now = self.now;
            let speed = self.link.stream_bytes_per_second;
            let time_to_send = speed.map_or(Duration::ZERO, |speed| Duration::from_secs(len as u64) / speed);
            let direction = self.direction(route);
            direction.stream_sent_until = direction.stream_sent_until.max(now) + time_to_send;
            direction.stream_busy_until = direction.stream_busy_until.max(direction.stream_sent_until + trip);
            let after = direction.stream_busy_until - now;
            let arrival = Task::Arrive(route, direction.epoch, Box::new(Arrival::Control(control)));
            self.schedule(after, arrival);
        }
    }

    /// Panics if the real transport would drop the link for this message.
    fn check_transport_limits(&mut self, route: Route, control: &Control, len: usize) {
        assert!(len <= MAX_MESSAGE_LEN, "a message of {len} bytes");
        let now = self.now;
        let byte_limit = self.direction(route).byte_limit.get_or_insert_with(|| RateLimit::new(1 << 20, 8 << 20));
        assert!(byte_limit.allows(now, len), "a flood of messages");
        if matches!(control, Control::Chunk(_)) {
            let is_chunk = |task: &&Task| match task {
                Task::Arrive(on, _, arrival) => {
                    *on == route && matches!(**arrival, Arrival::Control(Control::Chunk(_)))
                }
                _ => false,
            };
            assert!(self.tasks.values().filter(is_chunk).count() < MAX_CHUNKS_IN_FLIGHT, "too many chunks in flight");
        }
    }

    /// The transport's periodic work: dialling, retrying streams, pings, and a relay's late datagrams.
    fn tick(&mut self) {
        self.schedule(TICK, Task::Tick);
        for who in self.everyone() {
            self.update_links(who);
        }
        let everyone = self.everyone();
        for route in everyone.clone().flat_map(|from| everyone.clone().map(move |to| (from, to))) {
            self.pump_stream(route);
            if self.now - self.direction(route).linked_at < ms(3000)
                || (self.now.as_millis() / TICK.as_millis()).is_multiple_of(5)
            {
                self.ping(route);
            }
            if !self.cuts.contains(&route) {
                for (epoch, packet) in std::mem::take(&mut self.direction(route).stale) {
                    let lateness = ms(self.dice.random_range(0..1500));
                    self.schedule(lateness, Task::Arrive(route, epoch, Box::new(Arrival::Datagram(packet))));
                }
            }
        }
    }

    fn ping(&mut self, (from, to): Route) {
        let Some(there) = self.trip((from, to)) else { return };
        let paused = self.machines[from].paused_since.is_some_and(|since| self.now - since > ms(100));
        let epoch = self.direction((from, to)).epoch;
        self.schedule(there, Task::Arrive((from, to), epoch, Box::new(Arrival::Ping { paused })));
        let Some(back) = self.trip((to, from)) else { return };
        self.direction((from, to)).last_pong = self.now;
        let pong = Arrival::Pong { round_trip: there + back, missed: 0 };
        self.schedule(there + back, Task::Arrive((to, from), epoch, Box::new(pong)));
    }
}
