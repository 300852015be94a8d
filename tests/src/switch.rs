//! Carries IP packets between the machines of a [`crate::network::Network`], and delays, drops and translates them.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap, HashSet},
    fs::File,
    io::{Read, Write},
    os::fd::AsRawFd,
    sync::Mutex,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, rngs::StdRng};

const TCP: u8 = 6;
const UDP: u8 = 17;
/// The flags of the segment that opens a TCP connection, without those that announce congestion.
const SYN: u8 = 0x02;

#[derive(Clone, Copy, Debug, Default)]
pub struct Link {
    pub round_trip_ms: f64,
    /// Each way, plus or minus.
    pub jitter_ms: f64,
    pub loss: f64,
}

impl Link {
    pub const GATE: Self = Self { round_trip_ms: 80.0, jitter_ms: 10.0, loss: 0.005 };
}

/// A router that gives each UDP port another, and lets in only answers.
#[derive(Default)]
pub struct Nat {
    outside_ports: HashMap<u16, u16>,
    /// An outside port, and a machine and port that it has sent to.
    opened: HashSet<(u16, usize, u16)>,
}

#[derive(Default)]
pub struct Rules {
    /// Between the players. The way to a server is half as long.
    pub link: Link,
    /// The way to a server, if it is not that.
    pub link_to_servers: Option<Link>,
    /// Machines that can send and receive no UDP.
    pub udp_blocked: HashSet<usize>,
    /// Pairs of sender and receiver between which nothing gets through.
    pub blocked: HashSet<(usize, usize)>,
    /// What each machine can send to each other. The rest waits in a queue, as in a router.
    pub bits_a_second: Option<f64>,
    queues_empty_at: HashMap<(usize, usize), Duration>,
    pub nats: HashMap<usize, Nat>,
    pub carries_multicast: bool,
    /// By sender and receiver, with the Ethernet headers that they would have had. Blocked packets count too.
    pub bytes: HashMap<(usize, usize), usize>,
    /// How many TCP connections each machine has begun.
    pub connections: HashMap<usize, usize>,
    /// Packets from one player to any single address that is not the other's.
    pub unicast_to_strangers: usize,
    pub(crate) is_off: bool,
    ports_used: u16,
}

impl Rules {
    /// Returns false if a NAT drops it.
    fn translate(&mut self, packet: &mut [u8], from: usize, to: usize) -> bool {
        let header_len = usize::from(packet[0] & 0x0F) * 4;
        let is_udp = packet[9] == UDP;
        let Some(udp) = packet.get_mut(header_len..header_len + 8).filter(|_| is_udp) else { return true };
        let (mut source, mut target) = (u16::from_be_bytes([udp[0], udp[1]]), u16::from_be_bytes([udp[2], udp[3]]));
        if let Some(nat) = self.nats.get_mut(&from) {
            source = *nat.outside_ports.entry(source).or_insert_with(|| {
                self.ports_used += 1;
                10_000 + self.ports_used
            });
            nat.opened.insert((source, to, target));
        }
        if let Some(nat) = self.nats.get(&to) {
            let inside = nat.outside_ports.iter().find(|(_, outside)| **outside == target);
            let Some((&inside, _)) = inside.filter(|_| nat.opened.contains(&(target, from, source))) else {
                return false;
            };
            target = inside;
        }
        // A checksum of zero means none.
        udp[..4].copy_from_slice([source.to_be_bytes(), target.to_be_bytes()].as_flattened());
        udp[6..].fill(0);
        true
    }

    fn trip(
        &mut self,
        packet: &mut [u8],
        (from, to): (usize, usize),
        age: Duration,
        dice: &mut StdRng,
    ) -> Option<Duration> {
        *self.bytes.entry((from, to)).or_default() += packet.len() + 14;
        let tcp_flags = packet.get(usize::from(packet[0] & 0x0F) * 4 + 13).filter(|_| packet[9] == TCP);
        *self.connections.entry(from).or_default() += usize::from(tcp_flags.is_some_and(|flags| flags & 0x3F == SYN));
        let halved =
            Link { round_trip_ms: self.link.round_trip_ms / 2.0, jitter_ms: self.link.jitter_ms / 2.0, ..self.link };
        let Link { round_trip_ms, jitter_ms, loss } =
            if from + to == 1 { self.link } else { self.link_to_servers.unwrap_or(halved) };
        let is_blocked = self.blocked.contains(&(from, to))
            || packet[9] == UDP && [from, to].iter().any(|machine| self.udp_blocked.contains(machine));
        let passes = !is_blocked && !dice.random_bool(loss) && self.translate(packet, from, to);
        let milliseconds = round_trip_ms / 2.0 + dice.random_range(-jitter_ms..=jitter_ms);
        let empty_at = self.queues_empty_at.entry((from, to)).or_default();
        let sending_time = self.bits_a_second.map_or(0.0, |rate| packet.len() as f64 * 8.0 / rate);
        *empty_at = age.max(*empty_at) + Duration::from_secs_f64(sending_time);
        passes.then(|| *empty_at - age + Duration::from_secs_f64(milliseconds.max(0.0) / 1000.0))
    }
}

/// Machine `n` has the addresses 10.`n + 1`.x.y.
pub(crate) fn forward(mut devices: Vec<File>, rules: &Mutex<Rules>, seed: u64) {
    let (began, mut dice, mut buffer) = (Instant::now(), StdRng::seed_from_u64(seed), [0; 2048]);
    let mut in_flight = BinaryHeap::<Reverse<(Instant, usize, Vec<u8>)>>::new();
    let mut waits: Vec<_> = devices
        .iter()
        .map(|device| libc::pollfd { fd: device.as_raw_fd(), events: libc::POLLIN, revents: 0 })
        .collect();
    while !rules.lock().unwrap().is_off {
        let next =
            in_flight.peek().map_or(Duration::MAX, |Reverse((due, ..))| due.saturating_duration_since(Instant::now()));
        let timeout = libc::timespec { tv_sec: 0, tv_nsec: next.min(Duration::from_millis(50)).as_nanos() as _ };
        // SAFETY: the list has that length.
        unsafe { libc::ppoll(waits.as_mut_ptr(), waits.len() as _, &timeout, std::ptr::null()) };
        for from in (0..devices.len()).filter(|&from| waits[from].revents & libc::POLLIN != 0) {
            let len = devices[from].read(&mut buffer).unwrap_or(0);
            let (packet, mut rules) = (&buffer[..len], rules.lock().unwrap());
            let is_ipv4 = len >= 20 && packet[0] >> 4 == 4;
            rules.unicast_to_strangers +=
                usize::from(is_ipv4 && from <= 1 && packet[16] < 224 && !matches!(packet[16..18], [10, 1 | 2]));
            for to in (0..devices.len()).filter(|&to| is_ipv4 && to != from) {
                if packet[16..18] == [10, to as u8 + 1] || packet[16] == 224 && rules.carries_multicast {
                    let mut packet = packet.to_vec();
                    let trip = rules.trip(&mut packet, (from, to), began.elapsed(), &mut dice);
                    in_flight.extend(trip.map(|trip| Reverse((Instant::now() + trip, to, packet))));
                }
            }
        }
        while in_flight.peek().is_some_and(|Reverse((due, ..))| *due <= Instant::now()) {
            let Reverse((_, to, packet)) = in_flight.pop().unwrap();
            // It fails while that machine's device is down.
            let _ = devices[to].write(&packet);
        }
    }
}
