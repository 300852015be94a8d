//! The player's friends, and what they and the player show each other while presence is on.

use std::{collections::HashMap, path::Path};

use contra_netplay::{
    Line, Name, PlayerKey,
    transport::{Audience, Invite, Network, News, Presence, Status},
};

use crate::{
    config,
    disk::Disk,
    libretro::Frontend,
    room_screen::{Acquaintance, Standing},
    stored::{FriendList, Person, Stored},
};

const MAX_FRIENDS: usize = 64;
const MAX_MET: usize = 6;
const MAX_RELAYS: usize = 4;
const MAX_URL_LEN: usize = 200;

pub(super) struct Friends {
    list: Stored<FriendList>,
    /// On which network it was started, if it is on. It has no thread if it failed to start.
    presence: Option<(Network, Option<Presence>)>,
    online: HashMap<PlayerKey, Status>,
    own: Status,
    invited: Vec<PlayerKey>,
    has_news: bool,
}

impl Friends {
    pub(super) fn open(system_folder: Option<&Path>, notices: &mut Vec<String>) -> Self {
        let (list, own) = (Stored::open(system_folder, notices), Status::default());
        Self { list, presence: None, online: HashMap::new(), own, invited: Vec::new(), has_news: false }
    }

    /// Starts or stops presence, and takes in what it has found out.
    pub(super) fn tend(&mut self, frontend: &Frontend, network: Option<Network>) {
        let is_unwanted = |(started, presence): &mut (Network, Option<Presence>)| {
            Some(*started) != network && presence.as_ref().is_none_or(Presence::close)
        };
        if self.presence.take_if(is_unwanted).is_some() {
            self.online.clear();
        }
        if let Some(network) = network.filter(|_| self.presence.is_none()) {
            let started = Presence::start(network, config::prepare(frontend.system_folder(), false));
            let started = started.inspect_err(|error| frontend.say(&format!("Presence can't start: {error}.")));
            (self.presence, self.has_news) = (Some((network, started.ok())), true);
        }
        let Some((_, Some(presence))) = self.presence.as_ref().filter(|(started, _)| Some(*started) == network) else {
            return;
        };
        if std::mem::take(&mut self.has_news) {
            presence.show(self.list.get().friends.iter().map(|friend| self.audience(friend)).collect());
        }
        for news in std::iter::from_fn(|| presence.poll()).collect::<Vec<_>>() {
            match news {
                News::Seen(key, Some(status)) => self.see(frontend, key, status),
                News::Seen(key, None) => _ = self.online.remove(&key),
                News::Notice(text) => frontend.say(&text),
                _ => {}
            }
        }
    }

    fn audience(&self, friend: &Person) -> Audience {
        let status = Status { invites: self.invited.contains(&friend.key), ..self.own.clone() };
        Audience { key: friend.key, relays: friend.relays.clone(), status }
    }

    fn see(&mut self, frontend: &Frontend, key: PlayerKey, status: Status) {
        let Some(friend) = self.list.get().friends.iter().find(|friend| friend.key == key) else { return };
        let invitation =
            |status: &Status| status.hosting.as_ref().filter(|_| status.invites).map(|(title, _)| title.clone());
        let earlier = self.online.get(&key).and_then(invitation);
        if let Some(title) = invitation(&status).filter(|_| earlier.is_none()) {
            frontend
                .say(&format!("{} invites you to play {title}. Join from Friends on the room screen.", friend.name));
        }
        self.online.insert(key, status);
    }

    pub(super) fn show_name(&mut self, name: Name) {
        (self.own.name, self.has_news) = (name, true);
    }

    pub(super) fn show_room(&mut self, room: Option<(Line, &Invite)>) {
        (self.own.hosting, self.has_news) = (room.map(|(title, invite)| (title, invite.to_string())), true);
    }

    pub(super) fn invite(&mut self, key: PlayerKey) {
        self.invited.push(key);
        self.has_news = true;
    }

    pub(super) fn withdraw_invitations(&mut self) {
        self.invited.clear();
        self.has_news = true;
    }

    pub(super) fn invite_of(&self, key: PlayerKey) -> Option<Invite> {
        self.online.get(&key)?.hosting.as_ref()?.1.parse().ok()
    }

    /// Notes someone from a match: a friend's details are brought up to date, and anyone else can be added later.
    pub(super) fn meet(&mut self, disk: &mut Disk, mut person: Person) {
        person.relays.retain(|url| url.len() <= MAX_URL_LEN);
        person.relays.truncate(MAX_RELAYS);
        self.invited.retain(|key| *key != person.key);
        self.change(disk, move |list| match list.friends.iter_mut().find(|friend| friend.key == person.key) {
            Some(friend) => *friend = person.clone(),
            None => {
                list.met.retain(|met| met.key != person.key);
                list.met.insert(0, person.clone());
                list.met.truncate(MAX_MET);
            }
        });
    }

    /// Returns what to tell the player.
    pub(super) fn add(&mut self, disk: &mut Disk, key: PlayerKey) -> Option<String> {
        let person = self.list.get().met.iter().find(|met| met.key == key)?.clone();
        if self.list.get().friends.len() >= MAX_FRIENDS {
            return Some(format!("You have {MAX_FRIENDS} friends, which is the most. Remove one first."));
        }
        let told = format!(
            "{} is now a friend. You see each other once both have added the other, with presence on.",
            person.name
        );
        self.change(disk, move |list| {
            [&mut list.met, &mut list.friends].into_iter().for_each(|people| people.retain(|other| other.key != key));
            list.friends.push(person.clone());
        });
        Some(told)
    }

    pub(super) fn remove(&mut self, disk: &mut Disk, key: PlayerKey) {
        self.online.remove(&key);
        self.change(disk, move |list| list.friends.retain(|friend| friend.key != key));
    }

    fn change(&mut self, disk: &mut Disk, change: impl Fn(&mut FriendList) + Send + 'static) {
        self.list.change(disk, change);
        self.has_news = true;
    }

    pub(super) fn acquaintances(&self) -> Vec<Acquaintance> {
        let friends = self.list.get().friends.iter().map(|friend| {
            let standing = match self.online.get(&friend.key) {
                Some(Status { hosting: Some((title, _)), invites, .. }) => {
                    Standing::Hosting { title: title.clone(), invites: *invites }
                }
                Some(_) => Standing::Online { is_invited: self.invited.contains(&friend.key) },
                None => Standing::Offline,
            };
            (friend, standing)
        });
        let met = self.list.get().met.iter().map(|person| (person, Standing::Met));
        let row =
            |(person, standing): (&Person, _)| Acquaintance { key: person.key, name: person.name.clone(), standing };
        friends.chain(met).map(row).collect()
    }
}
