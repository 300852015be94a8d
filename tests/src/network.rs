//! Machines in network namespaces, which reach each other and nothing else.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    net::Ipv4Addr,
    os::fd::AsRawFd,
    path::Path,
    process::{Command, Stdio},
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicU32, Ordering},
    },
    thread::JoinHandle,
};

use tempfile::TempDir;

use crate::{
    Process,
    pair::Pair,
    remote::Setup,
    site::Site,
    switch::{self, Link, Rules},
};

pub const HOST: usize = 0;
pub const GUEST: usize = 1;
/// Each can run a relay and a lookup service, or else be a third or fourth player.
pub const SERVERS: [usize; 2] = [2, 3];
/// The first server's name, once [`Network::name_first_server`] has been called.
pub const SERVER_NAME: &str = "server.test";
const MACHINES: usize = 4;

pub(crate) fn command_in(namespace: Option<&str>, program: &Path) -> Command {
    let Some(namespace) = namespace else { return Command::new(program) };
    let mut command = Command::new("ip");
    command.args(["netns", "exec", namespace]).arg(program);
    command
}

/// Does `work` on a thread in that namespace. The sockets that it opens stay there.
pub(crate) fn in_namespace<T: Send>(namespace: Option<&str>, work: impl FnOnce() -> T + Send) -> T {
    let Some(namespace) = namespace else { return work() };
    let entrance = File::open(Path::new("/run/netns").join(namespace)).unwrap();
    let enter_and_work = || {
        // SAFETY: it takes a descriptor, and moves only this thread.
        assert_eq!(unsafe { libc::setns(entrance.as_raw_fd(), libc::CLONE_NEWNET) }, 0);
        work()
    };
    std::thread::scope(|scope| scope.spawn(enter_and_work).join().unwrap())
}

pub fn assert_isolated() {
    assert!(std::env::var_os("CONTRA_ISOLATED").is_some(), "this needs namespaces of its own: run it through make");
}

/// Gives the machines of every network a name for that address. The mount is this test run's own.
pub(crate) fn name_address(name: &str, address: &str) {
    static HOSTS: Mutex<Option<File>> = Mutex::new(None);
    let mut hosts = HOSTS.lock().unwrap();
    let hosts = hosts.get_or_insert_with(|| {
        fs::write("/run/hosts", "127.0.0.1 localhost\n").unwrap();
        crate::run(Command::new("mount").args(["--bind", "/run/hosts", "/etc/hosts"]));
        File::options().append(true).open("/run/hosts").unwrap()
    });
    writeln!(hosts, "{address} {name}").unwrap();
}

pub(crate) fn ip(arguments: &str) {
    crate::run(Command::new("ip").args(arguments.split(' ')));
}

fn tun_device(name: &str) -> File {
    let device = File::options().read(true).write(true).open("/dev/net/tun").unwrap();
    let mut request = [0u8; size_of::<libc::ifreq>()];
    request[..name.len()].copy_from_slice(name.as_bytes());
    request[libc::IFNAMSIZ..][..2].copy_from_slice(&((libc::IFF_TUN | libc::IFF_NO_PI) as u16).to_ne_bytes());
    // SAFETY: the request is laid out as an `ifreq`.
    assert_eq!(unsafe { libc::ioctl(device.as_raw_fd(), libc::TUNSETIFF, request.as_mut_ptr()) }, 0);
    device
}

pub struct Network {
    names: Vec<String>,
    rules: Arc<Mutex<Rules>>,
    switch: Option<JoinHandle<()>>,
    certificates: TempDir,
}

impl Network {
    pub fn new(link: Link, seed: u64) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        assert_isolated();
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        let names: Vec<_> = (0..MACHINES).map(|machine| format!("net{number}m{machine}")).collect();
        let devices = names.iter().map(|name| tun_device(name)).collect();
        let rules = Arc::new(Mutex::new(Rules::default()));
        let shared = rules.clone();
        let switch = Some(std::thread::spawn(move || switch::forward(devices, &shared, seed)));
        let network = Self { names, rules, switch, certificates: tempfile::tempdir().unwrap() };
        network.rules().link = link;
        for (machine, name) in network.names.iter().enumerate() {
            ip(&format!("netns add {name}"));
            ip(&format!("link set {name} netns {name}"));
            network.ip(machine, &format!("link set {name} name eth0 up"));
            network.ip(machine, "link set lo up");
            network.set_addresses(machine, &[Self::address(machine)]);
        }
        let addresses = SERVERS.map(|server| Self::address(server).to_string());
        let certified = rcgen::generate_simple_self_signed([&addresses[..], &[SERVER_NAME.into()]].concat()).unwrap();
        fs::write(network.certificates.path().join("certificate.pem"), certified.cert.pem()).unwrap();
        fs::write(network.certificates.path().join("key.pem"), certified.signing_key.serialize_pem()).unwrap();
        network
    }

    /// Its last two bytes are unlikely to turn up in memory by chance.
    pub fn address(machine: usize) -> Ipv4Addr {
        Ipv4Addr::new(10, machine as u8 + 1, 173, 219)
    }

    pub fn ip(&self, machine: usize, arguments: &str) {
        ip(&format!("-n {} {arguments}", self.names[machine]));
    }

    pub fn set_addresses(&self, machine: usize, addresses: &[Ipv4Addr]) {
        self.ip(machine, "address flush dev eth0");
        for address in addresses.iter() {
            self.ip(machine, &format!("address add {address}/24 dev eth0"));
        }
        if !addresses.is_empty() {
            self.ip(machine, "route replace default dev eth0");
        }
    }

    pub fn rules(&self) -> MutexGuard<'_, Rules> {
        self.rules.lock().unwrap()
    }

    /// In both directions.
    pub fn set_blocked(&self, machine: usize, others: impl IntoIterator<Item = usize>, blocked: bool) {
        let mut rules = self.rules();
        for pair in others.into_iter().flat_map(|other| [(machine, other), (other, machine)]) {
            _ = if blocked { rules.blocked.insert(pair) } else { rules.blocked.remove(&pair) };
        }
    }

    pub fn set_cut(&self, machine: usize, cut: bool) {
        self.set_blocked(machine, 0..MACHINES, cut);
    }

    /// Puts a machine behind a NAT, or makes its NAT forget every mapping.
    pub fn renew_nat(&self, machine: usize) {
        self.rules().nats.insert(machine, Default::default());
    }

    /// The bytes that one machine has sent towards another.
    pub fn bytes(&self, from: usize, to: usize) -> usize {
        self.rules().bytes.get(&(from, to)).copied().unwrap_or(0)
    }

    /// The name has an IPv6 address too, which no machine can reach.
    pub fn name_first_server(&self) {
        name_address(SERVER_NAME, &Self::address(SERVERS[0]).to_string());
        name_address(SERVER_NAME, "2001:db8::1");
    }

    /// How many records the lookup services have been sent.
    pub fn records_published(&self) -> usize {
        let log = fs::read_to_string(self.certificates.path().join(crate::services::PUBLISHED));
        log.unwrap_or_default().lines().count()
    }

    /// Returns once its relay and lookup service listen.
    pub fn start_server(&self, machine: usize) -> Process {
        self.start_throttling_server(machine, None)
    }

    /// Its relay takes at most so much from each client.
    pub fn start_throttling_server(&self, machine: usize, bytes_a_second: Option<u32>) -> Process {
        let mut command = command_in(Some(&self.names[machine]), &crate::lab_program());
        command.arg("server").arg(self.certificates.path()).args(bytes_a_second.map(|rate| rate.to_string()));
        let mut server = Process(command.stdout(Stdio::piped()).spawn().unwrap());
        assert!(BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().is_some(), "the server didn't start");
        server
    }

    /// The site, on the first server and with its relay.
    pub fn start_site(&self) -> Site {
        let host = Self::address(SERVERS[0]).to_string();
        let [certificate, key] = ["certificate.pem", "key.pem"].map(|name| self.certificates.path().join(name));
        let config = serde_json::json!({ "relays": [format!("https://{host}")], "lookup": [] });
        Site::start(&self.names[SERVERS[0]], &host, [&certificate, &key], config)
    }

    /// A player who uses these servers' relays and the first server's lookup service, or has no `contra.toml` settings.
    pub fn player(&self, machine: usize, relays: &[usize]) -> Setup {
        let urls: Vec<_> = relays.iter().map(|&server| format!("https://{}", Self::address(server))).collect();
        let (lookup, certificate) = (Self::address(SERVERS[0]), self.certificates.path().join("certificate.pem"));
        let config =
            format!("relays = {urls:?}\nlookup = 'http://{lookup}:8080/pkarr'\nrelay_certificate = {certificate:?}");
        let setup = Setup::new(crate::group::NAMES[machine], if relays.is_empty() { "" } else { &config });
        Setup { namespace: Some(self.names[machine].clone()), ..setup }
    }

    pub fn pair(&self, relays: &[usize]) -> Pair {
        Pair::load(&self.player(HOST, relays), &self.player(GUEST, relays))
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        self.rules().is_off = true;
        self.switch.take().map(JoinHandle::join);
        for name in &self.names {
            let _ = Command::new("ip").args(["netns", "delete", name]).status();
        }
    }
}
