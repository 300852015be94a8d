//! Two homes behind nftables routers, and the relay of `make relay` on the internet between them.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
    sync::atomic::{AtomicU32, Ordering},
};

use tempfile::TempDir;

use crate::{
    PATIENCE, Process,
    network::{assert_isolated, command_in, ip, name_address},
    poll_for, project_file,
    remote::Setup,
    site::Site,
};

const RELAY_PORT: &str = "3340";
const MACHINES: [&str; 5] = ["net", "router0", "router1", "home0", "home1"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Router {
    /// It keeps a port for all destinations, and lets in only answers.
    HomeNat,
    /// It draws a new port for each destination.
    SymmetricNat,
    BlocksUdp,
    /// It has no IPv4 and no NAT, and lets in only answers.
    Ipv6Only,
}

impl Router {
    fn rules(self) -> String {
        let udp = if self == Self::BlocksUdp { "meta l4proto udp drop;" } else { "" };
        let nat = match self {
            Self::Ipv6Only => "accept",
            Self::SymmetricNat => "masquerade fully-random",
            _ => "masquerade",
        };
        format!(
            "table inet router {{
                chain input {{ type filter hook input priority 0; iifname wan meta l4proto udp drop; }}
                chain forward {{ type filter hook forward priority 0; {udp} iifname wan ct state new drop; }}
                chain out {{ type nat hook postrouting priority 100; oifname wan {nat}; }}
            }}"
        )
    }
}

pub struct Internet {
    prefix: String,
    is_ipv6: bool,
    pub relay: Option<Process>,
    /// The lines that `make relay` printed.
    pub config: String,
    folder: TempDir,
}

impl Internet {
    pub fn new(routers: [Router; 2]) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        assert_isolated();
        let (prefix, folder) =
            (format!("world{}", COUNT.fetch_add(1, Ordering::Relaxed)), tempfile::tempdir().unwrap());
        let mut internet =
            Self { prefix, is_ipv6: routers[0] == Router::Ipv6Only, relay: None, config: String::new(), folder };
        for machine in MACHINES {
            ip(&format!("netns add {}", internet.namespace(machine)));
            internet.ip(machine, "link set lo up");
            let settings = "cd /proc/sys/net; echo 1 | tee ipv4/ip_forward ipv6/conf/all/forwarding; echo 0 >ipv6/conf/default/accept_dad";
            internet.run(machine, "sh", &["-ec", settings]);
        }
        internet.ip("net", &format!("address add {} dev lo", internet.address(9, 1)));
        for (home, router) in routers.into_iter().enumerate() {
            internet.connect(home, router);
        }
        internet.start_relay();
        internet
    }

    /// Networks from 10 on are the homes'. Every address is one that is set aside for tests or for private use.
    fn address(&self, network: usize, machine: u8) -> String {
        match (self.is_ipv6, network) {
            (true, _) => format!("2001:db8:{network}::{machine}"),
            (false, 10..) => format!("192.168.{network}.{machine}"),
            (false, _) => format!("198.18.{network}.{machine}"),
        }
    }

    fn connect(&self, home: usize, kind: Router) {
        let (router, house, bits) =
            (format!("router{home}"), format!("home{home}"), if self.is_ipv6 { 64 } else { 24 });
        for (network, upper, device, lower) in
            [(home, "net", &*format!("to{home}"), &router), (10 + home, &router, "lan", &house)]
        {
            self.ip(upper, &format!("link add {device} up type veth peer name wan netns {}", self.namespace(lower)));
            self.ip(upper, &format!("address add {}/{bits} dev {device}", self.address(network, 1)));
            self.ip(lower, &format!("address add {}/{bits} dev wan", self.address(network, 2)));
            self.ip(lower, "link set wan up");
            self.ip(lower, &format!("route add default via {}", self.address(network, 1)));
        }
        if self.is_ipv6 {
            self.ip("net", &format!("route add {}/64 via {}", self.address(10 + home, 0), self.address(home, 2)));
        }
        let rules = self.folder.path().join("rules.nft");
        fs::write(&rules, kind.rules()).unwrap();
        self.run(&router, "nft", &["-f", rules.to_str().unwrap()]);
    }

    fn name_the_relay(&self) -> String {
        name_address("relay.test", &self.address(9, 1));
        "relay.test".into()
    }

    fn start_relay(&mut self) {
        let mut command = command_in(Some(&self.namespace("net")), &project_file("scripts/relay.sh"));
        command
            .arg(crate::relay_program())
            .arg(if self.is_ipv6 { self.name_the_relay() } else { self.address(9, 1) })
            .env("RELAY_FOLDER", self.folder.path());
        let mut relay =
            Process(command.env("PORT", RELAY_PORT).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let lines = BufReader::new(relay.0.stdout.as_mut().unwrap()).lines().skip(1).map(Result::unwrap);
        self.config = lines.take_while(|line| !line.is_empty()).map(|line| line + "\n").collect();
        let is_listening = || self.run("net", "ss", &["-ltn"]).contains(RELAY_PORT).then_some(());
        assert!(poll_for(PATIENCE, is_listening).is_some(), "the relay didn't start");
        self.relay = Some(relay);
    }

    /// Beside the relay.
    pub fn start_site(&self) -> Site {
        let host = self.address(9, 1);
        let [certificate, key] = ["pem", "key"].map(|ending| self.folder.path().join(format!("{host}.{ending}")));
        let token = fs::read_to_string(self.folder.path().join("token")).unwrap();
        let relays = [format!("https://{host}:{RELAY_PORT}")];
        let config = serde_json::json!({ "relays": relays, "relay_token": token.trim(), "lookup": [] });
        Site::start(&self.namespace("net"), &host, [&certificate, &key], config)
    }

    /// Whether the internet drops all that one home sends the other.
    pub fn set_homes_blocked(&self, is_blocked: bool) {
        let policy = if is_blocked { "drop" } else { "accept" };
        let rules = format!(
            "add table inet net; add chain inet net forward {{ type filter hook forward priority 0; policy {policy}; }}"
        );
        self.run("net", "nft", &[&rules]);
    }

    fn namespace(&self, machine: &str) -> String {
        format!("{}{machine}", self.prefix)
    }

    fn ip(&self, machine: &str, arguments: &str) {
        ip(&format!("-n {} {arguments}", self.namespace(machine)));
    }

    fn run(&self, machine: &str, program: &str, arguments: &[&str]) -> String {
        crate::run(command_in(Some(&self.namespace(machine)), program.as_ref()).args(arguments))
    }

    /// One of the counters of the relay's machine, such as `TcpInSegs`.
    pub fn relay_counter(&self, name: &str) -> u64 {
        let counters = self.run("net", "nstat", &["--ignore", "--noupdate", "--zeros", name]);
        counters.lines().nth(1).and_then(|line| line.split_whitespace().nth(1)?.parse().ok()).unwrap()
    }

    pub fn player(&self, home: usize, name: &str, config: &str) -> Setup {
        Setup { namespace: Some(self.namespace(&format!("home{home}"))), ..Setup::new(name, config) }
    }
}

impl Drop for Internet {
    fn drop(&mut self) {
        for machine in MACHINES {
            let _ = std::process::Command::new("ip").args(["netns", "delete", &self.namespace(machine)]).status();
        }
    }
}
