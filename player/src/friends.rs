//! The player's friends, and what they and the player show each other while presence is on.

use std::collections::HashMap;

use contra_netplay::{
    Line, Name, PlayerKey,
    room::{FriendStatus, HostedRoom, Invite, NetCommand, Network, Routes, StatusForFriend},
    wire::Friendship,
};

use crate::{
    notice::Notice,
    storage::{FriendList, HexKey, JobQueue, Person, Stored},
    ui::{PersonRow, PersonStatus, Question},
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
    /// The player has said no to these since the game was loaded, and is not asked by them again.
    declined: Vec<PlayerKey>,
    /// The player has a new friend, and has yet to say whether they want presence.
    pub(crate) is_presence_offered: bool,
}

/// What comes of one step towards being friends.
#[derive(Default)]
pub(crate) struct FriendshipStep {
    /// For the other player, if they are in the room.
    pub(crate) word: Option<Friendship>,
    pub(crate) notice: Option<Notice>,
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
            declined: Vec::new(),
            is_presence_offered: false,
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
                list.asking.retain(|asking| list.met.iter().any(|met| met.key == asking.0));
            }
        });
    }

    /// Whether that friend has been asked to add this player, and has not answered.
    pub(crate) fn awaits_answer_from(&self, key: PlayerKey) -> bool {
        self.list.get().asked.contains(&HexKey(key))
    }

    /// Makes a friend of someone who has been met. That answers them if they have asked, and otherwise asks them.
    pub(crate) fn add(&mut self, storage: &mut JobQueue, key: PlayerKey, is_here: bool) -> FriendshipStep {
        let Some(person) = self.list.get().met.iter().find(|met| met.key == key).cloned() else {
            return FriendshipStep::default();
        };
        if self.list.get().friends.len() >= MAX_FRIENDS {
            return FriendshipStep { word: None, notice: Some(Notice::TooManyFriends(MAX_FRIENDS)) };
        }
        let (name, has_asked) = (person.name.clone(), self.list.get().asking.contains(&HexKey(key)));
        self.declined.retain(|declined| *declined != key);
        self.change(storage, move |list| {
            list.met.retain(|other| other.key != key);
            list.friends.retain(|other| other.key != key);
            list.friends.push(person.clone());
            list.forget_questions(key);
            list.asked.extend((!has_asked).then_some(HexKey(key)));
        });
        if has_asked {
            FriendshipStep { word: Some(Friendship::Yes), notice: Some(self.welcome(name)) }
        } else {
            FriendshipStep { word: Some(Friendship::Ask), notice: Some(Notice::FriendAsked { name, is_here }) }
        }
    }

    /// Both have now added the other.
    fn welcome(&mut self, name: Name) -> Notice {
        self.is_presence_offered = self.presence.is_none();
        Notice::NowFriends { name, offers_presence: self.is_presence_offered }
    }

    pub(crate) fn decline(&mut self, storage: &mut JobQueue, key: PlayerKey) -> FriendshipStep {
        self.declined.push(key);
        self.change(storage, move |list| list.forget_questions(key));
        FriendshipStep { word: Some(Friendship::No), notice: None }
    }

    /// That player, who is in the room, has said this.
    pub(crate) fn hear(&mut self, storage: &mut JobQueue, person: Person, word: Friendship) -> FriendshipStep {
        let (key, name, list) = (person.key, person.name.clone(), self.list.get());
        let (is_friend, was_asked) =
            (list.friends.iter().any(|friend| friend.key == key), self.awaits_answer_from(key));
        let mut step = FriendshipStep::default();
        match word {
            Friendship::Ask if is_friend => step.word = Some(Friendship::Yes),
            Friendship::Ask if self.declined.contains(&key) => step.word = Some(Friendship::No),
            Friendship::Ask if !list.asking.contains(&HexKey(key)) => {
                self.note_met(storage, person.clone());
                self.change(storage, move |list| {
                    list.forget_questions(key);
                    list.asking.push(HexKey(key));
                });
                step.notice = Some(Notice::AsksToBeFriends(name.clone()));
            }
            Friendship::Ask | Friendship::Yes | Friendship::No => {}
        }
        if was_asked && word == Friendship::No {
            self.remove(storage, key);
            self.note_met(storage, person);
            step.notice = Some(Notice::FriendDeclined(name));
        } else if was_asked {
            self.change(storage, move |list| list.forget_questions(key));
            step.notice = Some(self.welcome(name));
        }
        step
    }

    /// The first that the player has yet to answer.
    pub(crate) fn question(&self) -> Option<Question> {
        let FriendList { met, asking, .. } = self.list.get();
        let person = met.iter().find(|person| asking.contains(&HexKey(person.key)));
        let about_presence = (self.is_presence_offered && self.presence.is_none()).then_some(Question::Presence);
        person.map(|person| Question::Friend(person.key, person.name.clone())).or(about_presence)
    }

    pub(crate) fn remove(&mut self, storage: &mut JobQueue, key: PlayerKey) {
        self.online.remove(&key);
        self.invited.retain(|invited| *invited != key);
        self.change(storage, move |list| {
            list.friends.retain(|friend| friend.key != key);
            list.forget_questions(key);
        });
    }

    fn change(&mut self, storage: &mut JobQueue, change: impl Fn(&mut FriendList) + Send + 'static) {
        self.list.change(storage, change);
        self.must_send_status = true;
    }

    /// For the room screen: friends first, and then those who have only been met.
    pub(crate) fn rows(&self) -> Vec<PersonRow> {
        let row = |person: &Person, status| PersonRow { key: person.key, name: person.name.clone(), status };
        let FriendList { friends, met, .. } = self.list.get();
        let friends = friends.iter().map(|friend| row(friend, self.status_of(friend.key)));
        friends.chain(met.iter().map(|person| row(person, PersonStatus::Met))).collect()
    }

    fn status_of(&self, friend: PlayerKey) -> PersonStatus {
        match self.online.get(&friend) {
            Some(FriendStatus { hosting: Some(HostedRoom { title, invite }), invites, .. }) => {
                PersonStatus::Hosting { title: title.clone(), may_join: !invite.is_empty(), invites: *invites }
            }
            Some(_) => PersonStatus::Online { is_invited: self.invited.contains(&friend) },
            None if self.awaits_answer_from(friend) => PersonStatus::Asked,
            None => PersonStatus::Offline,
        }
    }
}
