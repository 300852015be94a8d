//! A host and a guest.

use crate::{
    group,
    player::View,
    remote::{Remote, Setup},
};

pub struct Pair {
    pub host: Remote,
    pub guest: Remote,
}

impl Pair {
    pub fn load(host: &Setup, guest: &Setup) -> Self {
        Self { host: host.load(), guest: guest.load() }
    }

    pub fn on_loopback() -> Self {
        let (host, guest, _) = Setup::on_loopback();
        Self::load(&host, &guest)
    }

    pub fn both(&self) -> [&Remote; 2] {
        [&self.host, &self.guest]
    }

    pub fn set(self, option: &str, value: &str) -> Self {
        for player in self.both().iter() {
            player.set(option, value);
        }
        self
    }

    #[track_caller]
    pub fn join(self) -> Self {
        self.host.go("host").wait_to_hear("is open");
        self.guest.go("join").wait_to_hear("You joined");
        self.host.wait_to_hear("joined on pad 2");
        self
    }

    pub fn mash(&self, rate: f64) -> &Self {
        for player in self.both().iter() {
            player.mash(rate);
        }
        self
    }

    #[track_caller]
    pub fn meet(&self) -> [View; 2] {
        group::meet(self.both())
    }

    /// The game's picture, once neither player's has a notice on it. The game's must stand still.
    #[track_caller]
    pub fn plain_picture(&self) -> u64 {
        self.host.wait(|view| view.picture == self.guest.look().picture).picture
    }

    #[track_caller]
    pub fn assert_in_sync(&self) -> [View; 2] {
        group::assert_in_sync(self.both())
    }
}
