//! The built site on a test network's server, with Debian's coturn for STUN.

use std::{
    fs::{self, File},
    path::Path,
    process::Stdio,
};

use serde_json::Value;
use tempfile::TempDir;

use crate::{PATIENCE, Process, network::command_in, poll_for, project_file};

const PORT: &str = "8443";

pub(crate) fn origin(host: impl std::fmt::Display) -> String {
    format!("https://{host}:{PORT}")
}

pub struct Site {
    pub address: String,
    folder: TempDir,
    _servers: [Process; 2],
}

impl Site {
    /// `config` gets the STUN server added, and is then the site's `config.json`.
    pub(crate) fn start(namespace: &str, host: &str, [certificate, key]: [&Path; 2], mut config: Value) -> Self {
        assert!(project_file("dist/web/index.html").exists(), "there is no site: `make web` builds it");
        let folder = tempfile::tempdir().unwrap();
        let mut stun = command_in(Some(namespace), "turnserver".as_ref());
        stun.args(["-n", "--stun-only", "--no-cli", "--no-tcp", "--no-tls", "--no-dtls", "--relay-threads=0"]);
        stun.args(["--log-file=stdout", "--listening-ip", host]).arg("--pidfile").arg(folder.path().join("pid"));
        stun.arg("--userdb").arg(folder.path().join("users")).stdout(Stdio::null());
        config["stun"] = [format!("stun:{host}:3478")].into();

        let log = folder.path().join("requests");
        let mut server = command_in(Some(namespace), "node".as_ref());
        server.arg(project_file("web/tools/serve.js")).args([host, PORT]).args([certificate, key]);
        server.arg(config.to_string()).stdout(File::create(&log).unwrap());
        let servers = [stun, server].map(|mut command| Process(command.spawn().unwrap()));
        let path = poll_for(PATIENCE, || Some(fs::read_to_string(&log).ok()?.split_once('\n')?.0.to_owned()));
        Self { address: origin(host) + &path.expect("the site starts"), folder, _servers: servers }
    }

    /// The method and the path of each request so far.
    pub fn requests(&self) -> Vec<String> {
        fs::read_to_string(self.folder.path().join("requests")).unwrap().lines().skip(1).map(String::from).collect()
    }
}
