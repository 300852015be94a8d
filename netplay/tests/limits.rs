//! A session's limits on what it sends and stores, at sizes and speeds that no game in the simulator reaches.

use std::time::{Duration, Instant};

use contra_netplay::{
    Epoch, Frame, FrameCost, Peer, Seats, Wiring,
    session::{Arrival, Config, Event, Game, Input, Place, Played, Session, Transmit, Visibility},
    wire::{self, CHUNK_LEN, Change, CloseReason, Control, Decision, MAX_STATE_LEN, Standing, Sync},
};

const HOST: usize = 0;
const GUEST: usize = 1;
const EPOCH: Epoch = Epoch(1);
const PERIOD: Duration = Duration::from_micros(16_639);

/// A game in which nothing happens, and any command is allowed.
#[derive(Default)]
struct EmptyGame {
    frame: Frame,
}

impl Game for EmptyGame {
    fn advance(&mut self, _: &Input, _: Visibility) {
        self.frame = self.frame + 1;
    }

    fn resimulate(&mut self, from: Frame, inputs: &[Input]) {
        self.frame = from + inputs.len() as u32;
    }

    fn corrected_to(&self) -> Frame {
        self.frame
    }

    fn played(&self, _: Frame) -> Played {
        Played::default()
    }

    fn hash(&self, _: Frame) -> u64 {
        0
    }

    fn export(&self, _: Frame) -> Vec<u8> {
        Vec::new()
    }

    fn import(&mut self, frame: Frame, _: &[u8]) -> Result<(), String> {
        self.frame = frame;
        Ok(())
    }

    fn check(&mut self, _: &[u8]) -> Result<(), String> {
        Ok(())
    }
}

/// A host and its guest, on a link that loses nothing.
struct Pair {
    sessions: [Session; 2],
    games: [EmptyGame; 2],
    now: Instant,
}

impl Pair {
    /// They have played for a few seconds.
    fn playing() -> Self {
        let now = Instant::now();
        let config = Config {
            sync: Sync::Rollback,
            delay: None,
            frame_period: PERIOD,
            frame_cost: FrameCost::default(),
            adopts_states: true,
            wiring: Wiring::STRAIGHT,
        };
        let [hosts_place, guests_place] = [0, 1].map(|who| Place { peer: Peer(who), seats: Seats::from(1 << who) });
        let mut host = Session::host(now, hosts_place, config);
        host.add_peer(now, guests_place.peer, EPOCH, guests_place.seats);
        let guest = Session::join(now, guests_place, (hosts_place.peer, EPOCH), config);
        let mut pair = Self { sessions: [host, guest], games: Default::default(), now };
        for who in [HOST, GUEST].repeat(240) {
            pair.receive(who, Arrival::Pong { round_trip: PERIOD, missed: 0, is_relayed: false });
            for transmit in pair.run_frame(who, PERIOD / 2) {
                match transmit {
                    Transmit::Datagram(_, packet) => pair.receive(1 - who, Arrival::Datagram(packet)),
                    Transmit::Control(.., control) => pair.receive(1 - who, Arrival::Control(control)),
                    Transmit::Broadcast(_) => {}
                }
            }
        }
        assert!(pair.sessions[GUEST].confirmed() > Frame(0));
        pair
    }

    fn receive(&mut self, who: usize, arrival: Arrival) {
        self.sessions[who].handle(self.now, (Peer(1 - who as u32), EPOCH), arrival, &mut self.games[who]);
    }

    /// After that much more time. Returns what is to be sent.
    fn run_frame(&mut self, who: usize, after: Duration) -> Vec<Transmit> {
        self.now += after;
        let session = &mut self.sessions[who];
        session.begin_frame(self.now, Default::default());
        session.run_frame(self.now, &mut self.games[who]);
        std::iter::from_fn(|| session.poll_transmit()).collect()
    }

    fn violation_seen_by(&mut self, who: usize) -> Option<String> {
        self.run_frame(who, PERIOD);
        std::iter::from_fn(|| self.sessions[who].poll_event()).find_map(|(_, event)| match event {
            Event::Ended { reason: CloseReason::Violation, detail } => Some(detail),
            _ => None,
        })
    }
}

#[test]
fn a_frontend_with_no_speed_limit_sends_no_flood() {
    let mut pair = Pair::playing();
    let sent: usize = (0..10_000).map(|_| pair.run_frame(GUEST, Duration::from_micros(100)).len()).sum();
    assert!((60..400).contains(&sent), "{sent} in a second");
}

#[test]
fn a_command_over_the_limit_is_refused_and_so_is_a_third_at_the_limit() {
    let session = &mut Pair::playing().sessions[HOST];
    let lens = [MAX_STATE_LEN + 1, MAX_STATE_LEN, MAX_STATE_LEN, MAX_STATE_LEN];
    assert_eq!(lens.map(|len| session.command(vec![0; len])), [false, true, true, false]);
}

#[test]
fn a_host_cannot_make_a_guest_store_commands_without_limit() {
    let mut pair = Pair::playing();
    let confirmed = pair.sessions[GUEST].confirmed();
    for (index, violation) in (0..).zip([None, None, Some("oversized commands")]) {
        for _ in 0..MAX_STATE_LEN / CHUNK_LEN {
            pair.receive(GUEST, Arrival::Control(Control::Chunk(vec![1; CHUNK_LEN])));
        }
        let decision =
            Decision { number: 2 + index, frame: confirmed + 20 + index, change: Change::Command(Vec::new()) };
        let message = wire::encode(&Control::Decision(decision));
        pair.receive(GUEST, Arrival::Control(Control::EndOfChunks { payload_len: MAX_STATE_LEN as u64, message }));
        assert_eq!(pair.violation_seen_by(GUEST).as_deref(), violation);
    }
}

#[test]
fn a_guest_who_keeps_asking_for_a_command_and_never_takes_it_is_dropped() {
    let mut pair = Pair::playing();
    assert!(pair.sessions[HOST].command(vec![1; MAX_STATE_LEN]));
    for _ in 0..5 {
        let standing = Standing::Seated { confirmed: Frame(0), decisions: 1 };
        pair.receive(HOST, Arrival::Control(Control::Present { state_generation: 1, standing }));
    }
    assert_eq!(pair.violation_seen_by(HOST).as_deref(), Some("no sign of reading its messages"));
}
