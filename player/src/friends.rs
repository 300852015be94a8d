//! The player's friends, and what they and the player show each other while presence is on.

use std::collections::HashMap;

use contra_netplay::{
    Line, Name, PlayerKey,
    room::{FriendStatus, HostedRoom, Invite, NetCommand, Network, Routes, StatusForFriend},
};

use crate::{
    notice::Notice,
    storage::{FriendList, JobQueue, Person, Stored},
    ui::{PersonRow, PersonStatus},
};

const MAX_FRIENDS: usize = 64;
const MAX_MET: usize = 6;
const MAX_RELAYS: usize = 4;
const MAX_URL_LEN: usize = 200;

/// An unlocked room that this player hosts. Every friend sees its game's title.
pub(crate) struct ShownRoom {
    pub(crate) title: Line,
    pub(crate) invite: String,
    /// Every friend gets the invite, and not only those who are invited.
    pub(crate) is_open_to_friends: bool,
    /// These never get it.
    pub(crate) removed: Vec<PlayerKey>,
}

pub(crate) struct Friends {
    list: Stored<FriendList>,
    /// The routes that presence uses, while it is on.
    presence: Option<Routes>,
    online: HashMap<PlayerKey, FriendStatus>,
    own_name: Name,
    own_room: Option<ShownRoom>,
    /// To that room, until they have come or it closes.
    invited: Vec<PlayerKey>,
    /// What the network shows to friends is out of date.
    must_send_status: bool,
}

impl Friends {
    pub(crate) fn new(list: Stored<FriendList>) -> Self {
        Self {
            list,
            presence: None,
            online: HashMap::new(),
            own_name: Name::default(),
            own_room: None,
            invited: Vec::new(),
            must_send_status: false,
        }
    }

    /// Turns presence on over those routes, or off, and keeps what it shows up to date.
    pub(crate) fn update_presence(&mut self, network: &mut dyn Network, routes: Option<Routes>) {
        if self.presence != routes {
            if self.presence.is_some() {
                network.send(NetCommand::HidePresence);
            }
            self.presence = routes;
            self.online.clear();
            self.must_send_status = true;
        }
        if let Some(routes) = routes
            && std::mem::take(&mut self.must_send_status)
        {
            let statuses = self.list.get().friends.iter().map(|friend| self.status_for(friend)).collect();
            network.send(NetCommand::ShowPresence(routes, statuses));
        }
    }

    fn status_for(&self, friend: &Person) -> StatusForFriend {
        let is_invited = self.invited.contains(&friend.key);
        let mut status = FriendStatus { name: self.own_name.clone(), ..FriendStatus::default() };
        if let Some(room) = &self.own_room {
            let may_enter = (is_invited || room.is_open_to_friends) && !room.removed.contains(&friend.key);
            let invite = if may_enter { room.invite.clone() } else { String::new() };
            status.hosting = Some(HostedRoom { title: room.title.clone(), invite });
            status.invites = is_invited && may_enter;
        }
        StatusForFriend { key: friend.key, relays: friend.relays.clone(), status }
    }

    /// Notes a friend's status, or that they are offline. Returns a notice if they have just invited this player.
    pub(crate) fn note_status(&mut self, key: PlayerKey, status: Option<FriendStatus>) -> Option<Notice> {
        let earlier = self.online.remove(&key);
        let friend = self.list.get().friends.iter().find(|friend| friend.key == key)?;
        let status = self.online.entry(key).insert_entry(status?).into_mut();
        let invited_to =
            |status: &FriendStatus| Some(status.hosting.as_ref().filter(|_| status.invites)?.title.clone());
        let is_new = earlier.as_ref().and_then(invited_to).is_none();
        invited_to(status).filter(|_| is_new).map(|title| Notice::Invited { by: friend.name.clone(), title })
    }

    pub(crate) fn show_name(&mut self, name: Name) {
        self.own_name = name;
        self.must_send_status = true;
    }

    pub(crate) fn show_room(&mut self, room: Option<ShownRoom>) {
        self.own_room = room;
        self.must_send_status = true;
    }

    pub(crate) fn invite(&mut self, key: PlayerKey) {
        self.invited.push(key);
        self.must_send_status = true;
    }

    pub(crate) fn withdraw_invitations(&mut self) {
        self.invited.clear();
        self.must_send_status = true;
    }

    /// To the room that this friend is hosting, if they let this player in.
    pub(crate) fn invite_from(&self, key: PlayerKey) -> Option<Invite> {
        self.online.get(&key)?.hosting.as_ref()?.invite.parse().ok()
    }

    /// Notes someone from a match: a friend's details are brought up to date, and anyone else can be added later.
    pub(crate) fn note_met(&mut self, storage: &mut JobQueue, mut person: Person) {
        person.relays.retain(|url| url.len() <= MAX_URL_LEN);
        person.relays.truncate(MAX_RELAYS);
        self.invited.retain(|key| *key != person.key);
        self.change(storage, move |list| match list.friends.iter_mut().find(|friend| friend.key == person.key) {
            Some(friend) => *friend = person.clone(),
            None => {
                list.met.retain(|met| met.key != person.key);
                list.met.insert(0, person.clone());
                list.met.truncate(MAX_MET);
            }
        });
    }

    /// Makes a friend of someone who has been met. Returns what came of it.
    pub(crate) fn add(&mut self, storage: &mut JobQueue, key: PlayerKey) -> Option<Notice> {
        let person = self.list.get().met.iter().find(|met| met.key == key)?.clone();
        if self.list.get().friends.len() >= MAX_FRIENDS {
            return Some(Notice::TooManyFriends(MAX_FRIENDS));
        }
        let notice = Notice::FriendAdded(person.name.clone());
        self.change(storage, move |list| {
            list.met.retain(|other| other.key != key);
            list.friends.retain(|other| other.key != key);
            list.friends.push(person.clone());
        });
        Some(notice)
    }

    pub(crate) fn remove(&mut self, storage: &mut JobQueue, key: PlayerKey) {
        self.online.remove(&key);
        self.invited.retain(|invited| *invited != key);
        self.change(storage, move |list| list.friends.retain(|friend| friend.key != key));
    }

    fn change(&mut self, storage: &mut JobQueue, change: impl Fn(&mut FriendList) + Send + 'static) {
        self.list.change(storage, change);
        self.must_send_status = true;
    }

    /// For the room screen: friends first, and then those who have only been met.
    pub(crate) fn rows(&self) -> Vec<PersonRow> {
        let row = |person: &Person, status| PersonRow { key: person.key, name: person.name.clone(), status };
        let FriendList { friends, met } = self.list.get();
        let friends = friends.iter().map(|friend| row(friend, self.status_of(friend.key)));
        friends.chain(met.iter().map(|person| row(person, PersonStatus::Met))).collect()
    }

    fn status_of(&self, friend: PlayerKey) -> PersonStatus {
        match self.online.get(&friend) {
            Some(FriendStatus { hosting: Some(HostedRoom { title, invite }), invites, .. }) => {
                PersonStatus::Hosting { title: title.clone(), may_join: !invite.is_empty(), invites: *invites }
            }
            Some(_) => PersonStatus::Online { is_invited: self.invited.contains(&friend) },
            None => PersonStatus::Offline,
        }
    }
}
