//! Friends who both have presence on, and can reach each other, see each other's status. Every computer is on one
//! local network.

use std::{collections::BTreeMap, time::Duration};

use contra_netplay::room::{FriendStatus, Nearby, NetEvent, StatusForFriend};

use super::model::{Network, key_of};
use crate::clock::secs;

/// A friend who has not answered for this long is offline.
const OFFLINE_AFTER: Duration = secs(12);

#[derive(Default)]
pub(super) struct Presence {
    friends: Vec<StatusForFriend>,
    /// What each friend who is online last showed, and when.
    online: BTreeMap<usize, (FriendStatus, Duration)>,
}

impl Presence {
    pub(super) fn show(&mut self, friends: Vec<StatusForFriend>) {
        self.online.retain(|&who, _| friends.iter().any(|friend| friend.key == key_of(who)));
        self.friends = friends;
    }
}

impl Network {
    fn status_shown(&self, by: usize, to: usize) -> Option<&FriendStatus> {
        let friends = &self.nodes[by].presence.as_ref()?.friends;
        Some(&friends.iter().find(|friend| friend.key == key_of(to))?.status)
    }

    pub(super) fn update_nearby(&mut self, who: usize) {
        let shown = |other: usize| match &self.nodes[other].nearby {
            Some(Nearby::Show(room)) if self.can_talk(who, other) => Some(room.clone()),
            _ => None,
        };
        if self.nodes[who].nearby == Some(Nearby::Look) {
            let rooms = Vec::from_iter((0..self.nodes.len()).filter_map(shown));
            let node = &mut self.nodes[who];
            if std::mem::replace(&mut node.rooms_seen, rooms.clone()) != rooms {
                node.port.queues().presence_events.push_back(NetEvent::RoomsNearby(rooms));
            }
        }
    }

    pub(super) fn update_presence(&mut self, who: usize) {
        for friend in 0..self.nodes.len() {
            if self.status_shown(who, friend).is_none() {
                continue;
            }
            let status = self.status_shown(friend, who).filter(|_| self.can_talk(who, friend)).cloned();
            let node = &mut self.nodes[who];
            let online = &mut node.presence.as_mut().unwrap().online;
            let has_changed = match &status {
                Some(status) => {
                    online.insert(friend, (status.clone(), self.now)).is_none_or(|(earlier, _)| earlier != *status)
                }
                None => {
                    let has_gone = online.get(&friend).is_some_and(|(_, heard)| self.now - *heard > OFFLINE_AFTER);
                    has_gone && online.remove(&friend).is_some()
                }
            };
            if has_changed {
                node.port.queues().presence_events.push_back(NetEvent::FriendSeen(key_of(friend), status));
            }
        }
    }
}
