//! A peer on loopback that speaks the wire by hand, and so can say anything.
//!
//! It makes its keys and proofs as `docs/wire.md` describes, so it also shows that those never change.

use std::{net::SocketAddr, time::Duration};

use contra_nes::{Cartridge, EMULATION_REVISION};
use contra_netplay::{
    Epoch, FrameCost, PlayerKey, RoomCode, Seats,
    room::Role,
    wire::{
        self, Answer, Answers, CloseReason, Control, GameInfo, Hello, JoinRequest, Linked, Lobby, Member, Message,
        PeerAddress, PlayerStatus, Profile, RoomsGame, Roster, Standing, Version, Welcome,
    },
};
use contra_tests::{PATIENCE, games::WITNESS, remote::CODE};
use iroh::{
    Endpoint, EndpointAddr, PublicKey, RelayMode, SecretKey,
    dns::DnsResolver,
    endpoint::{Connection, ConnectionError, PortmapperConfig, RecvStream, SendStream, presets},
};
use serde::{Serialize, de::DeserializeOwned};
use tokio::runtime::Runtime;

pub(crate) const VERSION: Version = Version { wire: wire::VERSION, emulation: EMULATION_REVISION };
pub(crate) const ALPN: &[u8] = b"contra";

/// The keys that a room's code gives.
pub(crate) struct RoomKeys {
    pub(crate) rendezvous: SecretKey,
    proof: [u8; 32],
}

impl RoomKeys {
    pub(crate) fn derive(code: RoomCode) -> Self {
        let symbols = code.to_string().replace('-', "");
        let params = argon2::Params::new(32 << 10, 2, 1, Some(32)).unwrap();
        let argon2 = argon2::Argon2::new(argon2::Algorithm::Argon2id, argon2::Version::V0x13, params);
        let mut secret = [0; 32];
        argon2.hash_password_into(symbols.as_bytes(), b"contra room code", &mut secret).unwrap();
        Self {
            rendezvous: SecretKey::from_bytes(&blake3::derive_key("contra rendezvous key", &secret)),
            proof: blake3::derive_key("contra proof key", &secret),
        }
    }

    /// The hello that `role` sends on this connection.
    pub(crate) fn hello(&self, connection: &Connection, role: Role, version: Version) -> Hello {
        Hello { version, proof: blake3::keyed_hash(&self.proof, &challenge(connection, role)).into() }
    }
}

/// What a hello's proof and a lasting key's signature cover.
fn challenge(connection: &Connection, role: Role) -> Vec<u8> {
    let mut binding = [0; 32];
    connection.export_keying_material(&mut binding, b"contra binding", b"").unwrap();
    [&binding[..], &[u8::from(role == Role::Host)]].concat()
}

fn signature(connection: &Connection, role: Role) -> Vec<u8> {
    identity().sign(&challenge(connection, role)).to_bytes().to_vec()
}

pub(crate) struct Peer {
    pub(crate) keys: RoomKeys,
    pub(crate) name: String,
    /// With none, it watches.
    pub(crate) pads: u8,
    runtime: Runtime,
}

/// One connection to the core, with its stream.
pub(crate) struct Line<'a> {
    pub(crate) connection: Connection,
    pub(crate) epoch: Epoch,
    peer: &'a Peer,
    send: SendStream,
    receive: RecvStream,
    _endpoint: Endpoint,
}

fn identity() -> SecretKey {
    SecretKey::from_bytes(&[9; 32])
}

impl Peer {
    pub(crate) fn new() -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        Self { keys: RoomKeys::derive(CODE.parse().unwrap()), name: "Mal".into(), pads: 1, runtime }
    }

    pub(crate) fn wait<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime
            .block_on(async { tokio::time::timeout(PATIENCE, work).await.expect("the core answers or hangs up") })
    }

    pub(crate) fn endpoint(&self, key: SecretKey, address: SocketAddr) -> Endpoint {
        self.wait(async {
            let builder = Endpoint::builder(presets::Minimal)
                .relay_mode(RelayMode::Disabled)
                .portmapper_config(PortmapperConfig::Disabled);
            let builder = builder.dns_resolver(DnsResolver::builder().disable_fallback().build()).clear_ip_transports();
            builder.secret_key(key).alpns(vec![ALPN.into()]).bind_addr(address).unwrap().bind().await.unwrap()
        })
    }

    pub(crate) fn any_endpoint(&self) -> Endpoint {
        self.endpoint(SecretKey::generate(), ([127, 0, 0, 1], 0).into())
    }

    fn profile(&self) -> Profile {
        // A `Name` cleans itself, so a raw one has to be put in as bytes.
        Profile {
            name: "@".to_owned().into(),
            key: PlayerKey(*identity().public().as_bytes()),
            relays: Vec::new(),
            frame_cost: FrameCost { shown: Duration::MAX, hidden: Duration::MAX },
        }
    }

    pub(crate) fn dial(&self, key: PublicKey, address: SocketAddr) -> Line<'_> {
        let endpoint = self.any_endpoint();
        let connection = self.wait(endpoint.connect(EndpointAddr::new(key).with_ip_addr(address), ALPN)).unwrap();
        let (send, receive) = self.wait(connection.open_bi()).unwrap();
        Line { connection, epoch: Epoch(0), peer: self, send, receive, _endpoint: endpoint }
    }

    pub(crate) fn hear_version(&self, address: SocketAddr, version: Version) -> Option<Version> {
        self.dial(self.keys.rendezvous.public(), address).trade_hellos(Role::Guest, version)
    }

    pub(crate) fn ask_to_join(
        &self,
        key: PublicKey,
        address: SocketAddr,
        forges_signature: bool,
    ) -> (Line<'_>, Option<Answer>) {
        let mut line = self.dial(key, address);
        line.trade_hellos(Role::Guest, VERSION).unwrap();
        let role = if forges_signature { Role::Host } else { Role::Guest };
        let signature = signature(&line.connection, role);
        let request = wire::encode(&JoinRequest {
            profile: self.profile(),
            pads: self.pads,
            slot: 0,
            signature,
            visit: rand::random(),
            number: 1,
        });
        // The request starts with the two bytes of the profile's name, which the raw one replaces.
        line.write_bytes(&[&wire::encode(&self.name)[..], &request[2..]].concat());
        let answer = line.read();
        (line, answer)
    }

    pub(crate) fn play_address(&self, address: SocketAddr) -> (PublicKey, SocketAddr) {
        let Some(Answer::GoTo(play_address)) = self.ask_to_join(self.keys.rendezvous.public(), address, false).1 else {
            panic!("no address")
        };
        (PublicKey::from_bytes(&play_address.endpoint).unwrap(), play_address.addresses[0])
    }

    pub(crate) fn take_seat(&self, (key, address): (PublicKey, SocketAddr)) -> (Line<'_>, Welcome) {
        let (mut line, Some(Answer::Linked(Linked { epoch, .. }))) = self.ask_to_join(key, address, false) else {
            panic!("no link")
        };
        line.epoch = epoch;
        let answers = Answers { played: Some((0, true)), proposed: None };
        line.write(&Message::Lobby(Lobby::PlayerStatus(PlayerStatus {
            name: self.name.clone().into(),
            answers,
            ..PlayerStatus::default()
        })));
        line.control(Control::Present { state_generation: 0, standing: Standing::Unseated });
        let connection = line.connection.clone();
        let answering_pings = self.runtime.spawn(async move {
            while let Ok(ping) = connection.read_datagram().await {
                if let Ok(wire::Datagram::Ping { number, .. }) =
                    wire::Datagram::decode(&wire::Packet::new(&ping).unwrap())
                {
                    let _ = connection.send_datagram(
                        wire::Datagram::Pong { number, held_ms: 0 }.encode(epoch).bytes().to_vec().into(),
                    );
                }
            }
        });
        let welcome = std::iter::from_fn(|| line.read()).find_map(|message| match message {
            Message::Control(Control::Welcome(welcome)) => Some(welcome),
            _ => None,
        });
        answering_pings.abort();
        (line, welcome.expect("a welcome"))
    }

    fn accept(&self, address: SocketAddr) -> Line<'_> {
        let endpoint = self.endpoint(self.keys.rendezvous.clone(), address);
        let connection = self.wait(async { endpoint.accept().await.unwrap().await.unwrap() });
        let (send, receive) = self.wait(connection.accept_bi()).unwrap();
        Line { connection, epoch: Epoch(1), peer: self, send, receive, _endpoint: endpoint }
    }

    pub(crate) fn answer_with_version(&self, address: SocketAddr, version: Version) {
        let mut line = self.accept(address);
        line.trade_hellos(Role::Host, version);
        line.reason();
    }

    /// Plays the host for a guest who is looking at `address`.
    pub(crate) fn host(&self, address: SocketAddr) -> Line<'_> {
        let mut line = self.accept(address);
        let key = *self.keys.rendezvous.public().as_bytes();
        let play_address = PeerAddress { endpoint: key, spares: Vec::new(), addresses: vec![address], relay: None };
        line.trade_hellos(Role::Host, VERSION).unwrap();
        line.read::<JoinRequest>().unwrap();
        line.write(&Answer::GoTo(play_address.clone()));
        let connection = self.wait(async { line._endpoint.accept().await.unwrap().await.unwrap() });
        (line.send, line.receive) = self.wait(connection.accept_bi()).unwrap();
        line.connection = connection;
        line.trade_hellos(Role::Host, VERSION).unwrap();
        line.read::<JoinRequest>().unwrap();
        let signature = signature(&line.connection, Role::Host);
        let answerer = (contra_netplay::Peer(0), Seats::from(0b01));
        let caller = (contra_netplay::Peer(1), Seats::from(0b10));
        line.write(&Answer::Linked(Linked {
            visit: 0,
            epoch: line.epoch,
            caller,
            answerer,
            hosts: true,
            profile: self.profile(),
            slot: 0,
            signature,
            address: play_address,
        }));
        let member = |(peer, seats)| Member {
            peer,
            seats,
            key: PlayerKey::default(),
            relays: Vec::new(),
            status: PlayerStatus::default(),
        };
        let info = GameInfo { id: Cartridge::parse(&WITNESS, "").unwrap().id(), ..GameInfo::default() };
        line.write(&Message::Lobby(Lobby::Roster(Roster {
            members: vec![member(answerer), member(caller)],
            seats: 2,
            open_seats: Seats::from(0b11),
            played: Some(RoomsGame { round: 0, info }),
            ..Roster::default()
        })));
        while !matches!(line.read().expect("the guest says what it has"), Message::Control(Control::Present { .. })) {}
        line
    }
}

impl Line<'_> {
    pub(crate) fn trade_hellos(&mut self, role: Role, version: Version) -> Option<Version> {
        self.write_raw(&self.peer.keys.hello(&self.connection, role, version).encode());
        Some(Hello::decode(&self.read_raw(Hello::LEN)?).unwrap().version)
    }

    /// The core may have hung up already.
    pub(crate) fn write_raw(&mut self, bytes: &[u8]) {
        let _ = self.peer.wait(self.send.write_all(bytes));
    }

    pub(crate) fn write_bytes(&mut self, message: &[u8]) {
        self.write_raw(&[&(message.len() as u32).to_le_bytes()[..], message].concat());
    }

    pub(crate) fn write(&mut self, message: &impl Serialize) {
        self.write_bytes(&wire::encode(message));
    }

    pub(crate) fn control(&mut self, control: Control) {
        self.write(&Message::Control(control));
    }

    pub(crate) fn read_raw(&mut self, len: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; len];
        self.peer.wait(self.receive.read_exact(&mut bytes)).ok().map(|()| bytes)
    }

    fn read<T: DeserializeOwned>(&mut self) -> Option<T> {
        let len = u32::from_le_bytes(self.read_raw(4)?.try_into().unwrap());
        Some(wire::decode(&self.read_raw(len as usize)?).unwrap())
    }

    /// `body` follows the byte that has the epoch.
    pub(crate) fn send_input(&self, body: &[u8]) {
        let _ = self.connection.send_datagram([&[self.epoch.0 as u8][..], body].concat().into());
    }

    /// Waits for the core to close the connection, and gives its reason.
    pub(crate) fn reason(&self) -> Option<CloseReason> {
        match self.peer.wait(self.connection.closed()) {
            ConnectionError::ApplicationClosed(close) => CloseReason::from_code(close.error_code.into_inner()),
            _ => None,
        }
    }
}
