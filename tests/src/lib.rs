//! What the tests and benchmarks share: a mock frontend, players in processes of their own, and networks to join them.
#![allow(missing_docs, reason = "nothing outside this crate uses it")]

pub mod board_cases;
pub mod browser;
pub mod frontend;
pub mod games;
pub mod group;
pub mod introspection;
pub mod lag;
pub mod laggard;
pub mod link;
pub mod link_machines;
pub mod network;
pub mod pair;
pub mod player;
pub mod probe;
pub mod remote;
pub mod retroarch;
pub mod room_screen;
pub mod routers;
pub mod scripts;
pub mod services;
pub mod site;
pub mod speech;
pub mod switch;

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

/// Far more than anything should take, even on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(40);

pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// Where cargo has put this program's binaries.
fn build_folder() -> PathBuf {
    let folder = std::env::current_exe().unwrap().parent().unwrap().to_owned();
    if folder.ends_with("deps") { folder.parent().unwrap().to_owned() } else { folder }
}

/// The library that cargo has built along with the tests.
pub fn built_core() -> PathBuf {
    built_library("contra_libretro")
}

pub(crate) fn built_library(name: &str) -> PathBuf {
    build_folder().join("deps").join(libloading::library_filename(name))
}

pub fn lab_program() -> PathBuf {
    build_folder().join("contra-lab")
}

/// `make test` builds it.
pub fn relay_program() -> PathBuf {
    build_folder().join("iroh-relay")
}

/// Asks until there is an answer, or gives none once the time is up.
pub fn poll_for<T>(time: Duration, mut ask: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + time;
    loop {
        match ask() {
            None if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(15)),
            answer => return answer,
        }
    }
}

/// Runs a program that must succeed, and returns its output.
pub fn run(command: &mut std::process::Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}. `make test` installs what the tests need."));
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{command:?}: {text}{}", String::from_utf8_lossy(&output.stderr));
    text
}

/// A child process that is killed when this is dropped.
pub struct Process(pub std::process::Child);

impl Process {
    pub fn signal(&self, signal: i32) {
        // SAFETY: the child has not been waited for, so its id is still its own.
        assert_eq!(unsafe { libc::kill(self.0.id() as i32, signal) }, 0);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
