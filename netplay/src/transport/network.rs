//! The frame thread's side of the transport: it starts and stops the workers, and passes commands and events along.

use std::sync::Arc;

use super::{
    Prepare,
    bridge::{Bridge, Order},
    presence::{self, PresenceChannels},
    routing::To,
    thread::Thread,
};
use crate::{
    PlayerKey,
    room::{NetCommand, NetEvent, Network, RoomPlan, Routes, StatusForFriend},
    session::Transmit,
    wire::{CloseReason, Message},
};
use std::collections::VecDeque;
use web_time::Instant;

/// A [`Network`] on iroh. It has one thread for the room and one for presence, each only while it is needed.
///
/// Dropping it leaves the room, goes offline and joins both threads, in about a tenth of a second.
pub struct IrohNetwork {
    prepare: Prepare,
    room: Option<RoomHandle>,
    /// The last room's thread, until it has ended. The next room's doesn't start before then.
    closing_room: Option<Thread>,
    presence: Option<PresenceHandle>,
    /// Likewise for presence.
    closing_presence: Option<Thread>,
    /// The friends who were last reported as online.
    online: Vec<PlayerKey>,
    /// Friends who were online when presence restarted, and are still to be reported as offline.
    lost_friends: Vec<PlayerKey>,
}

struct RoomHandle {
    bridge: Arc<Bridge>,
    /// Until the thread is started.
    plan: Option<Box<RoomPlan>>,
    thread: Option<Thread>,
    messages: VecDeque<(To, Message)>,
    orders: VecDeque<Order>,
}

struct PresenceHandle {
    routes: Routes,
    channels: Arc<PresenceChannels>,
    has_started: bool,
    thread: Option<Thread>,
}

impl IrohNetwork {
    /// Starts no thread and opens no socket until a command needs one.
    pub fn new(prepare: Prepare) -> Self {
        Self {
            prepare,
            room: None,
            closing_room: None,
            presence: None,
            closing_presence: None,
            online: Vec::new(),
            lost_friends: Vec::new(),
        }
    }

    fn open_room(&mut self, plan: Box<RoomPlan>) {
        self.close_room(CloseReason::Left);
        self.room = Some(RoomHandle {
            bridge: Arc::new(Bridge::new()),
            plan: Some(plan),
            thread: None,
            messages: VecDeque::new(),
            orders: VecDeque::new(),
        });
    }

    fn close_room(&mut self, reason: CloseReason) {
        if let Some(room) = self.room.take()
            && let Some(thread) = room.thread
        {
            room.bridge.closing.push_dropping_oldest(reason);
            self.closing_room = Some(thread);
        }
    }

    fn show_presence(&mut self, routes: Routes, friends: Vec<StatusForFriend>) {
        if self.presence.as_ref().is_some_and(|presence| presence.routes != routes) {
            self.stop_presence();
            self.lost_friends.append(&mut self.online);
        }
        self.online.retain(|key| friends.iter().any(|friend| friend.key == *key));
        let presence = self.presence.get_or_insert_with(|| PresenceHandle {
            routes,
            channels: Arc::new(PresenceChannels::new()),
            has_started: false,
            thread: None,
        });
        presence.channels.audience.push_dropping_oldest(Some(friends));
    }

    fn stop_presence(&mut self) {
        if let Some(presence) = self.presence.take()
            && let Some(thread) = presence.thread
        {
            presence.channels.audience.push_dropping_oldest(None);
            self.closing_presence = Some(thread);
        }
    }

    fn update(&mut self) {
        self.closing_room.take_if(|thread| thread.has_ended());
        self.closing_presence.take_if(|thread| thread.has_ended());
        if let Some(room) = &mut self.room {
            room.bridge.orders.take_from(&mut room.orders);
            room.bridge.messages_out.take_from(&mut room.messages);
            if self.closing_room.is_none()
                && let Some(plan) = room.plan.take()
            {
                let (prepare, working, failing) = (self.prepare.clone(), room.bridge.clone(), room.bridge.clone());
                room.thread = Thread::spawn(
                    move || super::run(*plan, &prepare, &working),
                    move |failure| failing.report_last(NetEvent::Failed(failure)),
                );
            }
        }
        if let Some(presence) = &mut self.presence
            && !presence.has_started
            && self.closing_presence.is_none()
        {
            let (routes, prepare) = (presence.routes, self.prepare.clone());
            let (working, failing) = (presence.channels.clone(), presence.channels.clone());
            presence.has_started = true;
            presence.thread = Thread::spawn(
                move || presence::run(routes, &prepare, &working),
                move |failure| failing.news.push_dropping_oldest(NetEvent::PresenceFailed(failure)),
            );
        }
    }

    fn poll_presence(&mut self) -> Option<NetEvent> {
        if let Some(key) = self.lost_friends.pop() {
            return Some(NetEvent::FriendSeen(key, None));
        }
        let event = self.presence.as_ref()?.channels.news.try_pop()?;
        if let NetEvent::FriendSeen(key, status) = &event {
            self.online.retain(|online| online != key);
            if status.is_some() {
                self.online.push(*key);
            }
        }
        Some(event)
    }
}

impl Network for IrohNetwork {
    fn send(&mut self, command: NetCommand) {
        match (command, &mut self.room) {
            (NetCommand::Open(plan), _) => self.open_room(plan),
            (NetCommand::Close(reason), _) => self.close_room(reason),
            (NetCommand::ShowPresence(routes, friends), _) => self.show_presence(routes, friends),
            (NetCommand::HidePresence, _) => {
                self.stop_presence();
                self.online.clear();
                self.lost_friends.clear();
            }
            (_, None) => {}
            (NetCommand::FrameBegan(now, cost), Some(room)) => room.bridge.note_frame(now, cost),
            (NetCommand::Transmit(Transmit::Datagram(peer, packet)), Some(room)) => {
                room.bridge.datagrams_out.push_dropping_oldest((peer, packet));
            }
            (NetCommand::Transmit(Transmit::Control(peer, epoch, control)), Some(room)) => {
                room.messages.push_back((To::Link(peer, epoch), Message::Control(control)));
            }
            (NetCommand::Transmit(Transmit::Broadcast(control)), Some(room)) => {
                room.messages.push_back((To::Spectators, Message::Control(control)));
            }
            (NetCommand::Voice(voice), Some(room)) => {
                room.bridge.voice_out.push_dropping_oldest((Instant::now(), voice))
            }
            (NetCommand::Lobby(peer, lobby), Some(room)) => {
                room.messages.push_back((peer.map_or(To::Everyone, To::Peer), Message::Lobby(lobby)));
            }
            (NetCommand::Admit(rules), Some(room)) => room.orders.push_back(Order::Admit(rules)),
            (NetCommand::Dismiss(peer, reason), Some(room)) => room.orders.push_back(Order::Dismiss(peer, reason)),
            (NetCommand::BecomeHost(guests, rules), Some(room)) => room.orders.push_back(Order::Lead(guests, rules)),
            (NetCommand::ChangeHost(host), Some(room)) => room.orders.push_back(Order::Follow(host)),
        }
        self.update();
    }

    fn poll(&mut self) -> Option<NetEvent> {
        self.update();
        self.room.as_ref().and_then(|room| room.bridge.next_report()).or_else(|| self.poll_presence())
    }
}

impl Drop for IrohNetwork {
    /// Both threads are told to stop before either is joined.
    fn drop(&mut self) {
        self.close_room(CloseReason::Left);
        self.stop_presence();
    }
}
