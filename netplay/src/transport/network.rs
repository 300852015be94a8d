//! The frame thread's side of the transport: it starts and stops the workers, and passes commands and events along.

use std::sync::Arc;

use web_time::Instant;

use super::{
    Prepare,
    channels::{Channels, MembershipCommand},
    nearby::NearbyHandle,
    platform::Worker,
    presence::{self, PresenceChannels, PresenceCommand},
    room,
    routing::Recipients,
};
use crate::{
    PlayerKey,
    room::{NetCommand, NetEvent, NetFailure, Network, RoomPlan, Routes, StatusForFriend},
    session::{FramePace, Transmit},
    wire::{CloseReason, Message},
};

/// A [`Network`] on iroh. It has one worker each for the room, for presence and for rooms nearby, only while that is
/// needed.
///
/// Dropping it leaves the room, goes offline and waits for the workers, which takes about a tenth of a second.
pub struct IrohNetwork {
    prepare: Prepare,
    room: Option<RoomHandle>,
    /// The last room's worker, until it has ended. The next room's doesn't start before then.
    closing_room: Option<Worker>,
    presence: Option<PresenceHandle>,
    /// The last presence's worker, likewise.
    closing_presence: Option<Worker>,
    /// The friends who were last reported as online.
    online_friends: Vec<PlayerKey>,
    /// Friends who were online when presence restarted, and have yet to be reported as offline.
    lost_friends: Vec<PlayerKey>,
    nearby: NearbyHandle,
}

struct RoomHandle {
    /// They exist before the worker does, and keep the commands that are sent until it starts.
    channels: Arc<Channels>,
    stage: RoomStage,
    pace: FramePace,
    /// A command has not fitted in its queue, and the room has been reported as failed.
    has_overflowed: bool,
}

enum RoomStage {
    /// The last room is still closing.
    Waiting(Box<RoomPlan>),
    Started(Worker),
}

struct PresenceHandle {
    routes: Routes,
    channels: Arc<PresenceChannels>,
    /// None while the last presence is still closing.
    worker: Option<Worker>,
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
            online_friends: Vec::new(),
            lost_friends: Vec::new(),
            nearby: NearbyHandle::default(),
        }
    }

    fn open_room(&mut self, plan: Box<RoomPlan>) {
        self.close_room(CloseReason::Left);
        let channels = Arc::new(Channels::new());
        self.room = Some(RoomHandle {
            channels,
            stage: RoomStage::Waiting(plan),
            pace: FramePace::default(),
            has_overflowed: false,
        });
    }

    fn close_room(&mut self, reason: CloseReason) {
        if let Some(RoomHandle { channels, stage: RoomStage::Started(worker), .. }) = self.room.take() {
            channels.close.push_dropping_oldest(reason);
            self.closing_room = Some(worker);
        }
    }

    fn show_presence(&mut self, routes: Routes, friends: Vec<StatusForFriend>) {
        if self.presence.as_ref().is_some_and(|presence| presence.routes != routes) {
            self.stop_presence();
            self.lost_friends.append(&mut self.online_friends);
        }
        self.online_friends.retain(|key| friends.iter().any(|friend| friend.key == *key));
        let presence = self.presence.get_or_insert_with(|| PresenceHandle {
            routes,
            channels: Arc::new(PresenceChannels::new()),
            worker: None,
        });
        presence.channels.command.push_dropping_oldest(PresenceCommand::Show(friends));
    }

    fn hide_presence(&mut self) {
        self.stop_presence();
        self.online_friends.clear();
        self.lost_friends.clear();
    }

    fn stop_presence(&mut self) {
        if let Some(PresenceHandle { channels, worker: Some(worker), .. }) = self.presence.take() {
            channels.command.push_dropping_oldest(PresenceCommand::Stop);
            self.closing_presence = Some(worker);
        }
    }

    /// Starts each worker that is wanted, once the one before it has ended.
    fn start_workers(&mut self) {
        self.closing_room.take_if(|worker| worker.has_ended());
        if self.closing_room.is_none()
            && let Some(room) = &mut self.room
        {
            room.start(&self.prepare);
        }
        self.closing_presence.take_if(|worker| worker.has_ended());
        if self.closing_presence.is_none()
            && let Some(presence) = &mut self.presence
        {
            presence.start(&self.prepare);
        }
        self.nearby.start_if_wanted(&self.prepare);
    }

    fn poll_presence(&mut self) -> Option<NetEvent> {
        if let Some(key) = self.lost_friends.pop() {
            return Some(NetEvent::FriendSeen(key, None));
        }
        let event = self.presence.as_ref()?.channels.events.try_pop()?;
        if let NetEvent::FriendSeen(key, status) = &event {
            self.online_friends.retain(|online| online != key);
            if status.is_some() {
                self.online_friends.push(*key);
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
            (NetCommand::HidePresence, _) => self.hide_presence(),
            (NetCommand::Nearby(wanted), _) => self.nearby.set(wanted),
            // Every other command is about the room.
            (_, None) => {}
            (NetCommand::FrameBegan(now, cost), Some(room)) => {
                room.pace.note_frame(now);
                room.channels.note_frame(now, cost, room.pace.is_crawling());
            }
            (_, Some(room)) if room.channels.is_join_waiting() => {}
            (NetCommand::Transmit(transmit), Some(room)) => room.transmit(transmit),
            (NetCommand::Voice(voice), Some(room)) => {
                room.channels.voice_out.push_dropping_oldest((Instant::now(), voice));
            }
            (NetCommand::Lobby(peer, lobby), Some(room)) => {
                room.send_message(peer.map_or(Recipients::Everyone, Recipients::Peer), Message::Lobby(lobby));
            }
            (NetCommand::Admit(rules), Some(room)) => room.send_command(MembershipCommand::Admit(rules)),
            (NetCommand::Dismiss(peer, reason), Some(room)) => {
                room.send_command(MembershipCommand::Dismiss(peer, reason));
            }
            (NetCommand::BecomeHost(guests, rules), Some(room)) => {
                room.send_command(MembershipCommand::BecomeHost(guests, rules));
            }
            (NetCommand::ChangeHost(host), Some(room)) => room.send_command(MembershipCommand::ChangeHost(host)),
            (NetCommand::AskForSeats(pads), Some(room)) => room.send_command(MembershipCommand::AskForSeats(pads)),
            (NetCommand::Rename(name), Some(room)) => room.send_command(MembershipCommand::Rename(name)),
        }
        self.start_workers();
    }

    fn poll(&mut self) -> Option<NetEvent> {
        self.start_workers();
        let about_room = self.room.as_ref().and_then(|room| room.channels.next_event());
        about_room.or_else(|| self.poll_presence()).or_else(|| self.nearby.poll().map(NetEvent::RoomsNearby))
    }
}

impl Drop for IrohNetwork {
    /// All workers are told to stop before any is waited for.
    fn drop(&mut self) {
        self.close_room(CloseReason::Left);
        self.stop_presence();
        self.nearby.set(None);
    }
}

impl RoomHandle {
    /// Starts the worker, unless that has been done.
    fn start(&mut self, prepare: &Prepare) {
        let RoomStage::Waiting(plan) = &self.stage else { return };
        let work = room::run(RoomPlan::clone(plan), prepare.clone(), self.channels.clone());
        let channels = self.channels.clone();
        self.stage = RoomStage::Started(Worker::spawn(|| work, move |result| channels.end(result)));
    }

    fn transmit(&mut self, transmit: Transmit) {
        match transmit {
            Transmit::Datagram(peer, packet) => self.channels.datagrams_out.push_dropping_oldest((peer, packet)),
            Transmit::Control(peer, epoch, control) => {
                self.send_message(Recipients::Link(peer, epoch), Message::Control(control));
            }
            Transmit::Broadcast(control) => self.send_message(Recipients::Spectators, Message::Control(control)),
        }
    }

    fn send_message(&mut self, recipients: Recipients, message: Message) {
        if !self.has_overflowed && self.channels.messages_out.try_push((recipients, message)).is_err() {
            self.overflow();
        }
    }

    fn send_command(&mut self, command: MembershipCommand) {
        if !self.has_overflowed && self.channels.commands.try_push(command).is_err() {
            self.overflow();
        }
    }

    /// A running worker empties its queues whatever the peers do, so a full one means that it is stuck. No link may go
    /// on without a message that was meant for it, so the room is closed.
    fn overflow(&mut self) {
        self.has_overflowed = true;
        // A worker that has ended has reported why.
        if !matches!(&self.stage, RoomStage::Started(worker) if worker.has_ended()) {
            self.channels.close.push_dropping_oldest(CloseReason::Left);
            self.channels.report_failure(NetFailure::BrokeDown);
        }
    }
}

impl PresenceHandle {
    /// Starts the worker, unless that has been done.
    fn start(&mut self, prepare: &Prepare) {
        if self.worker.is_none() {
            let work = presence::run(self.routes, prepare.clone(), self.channels.clone());
            let channels = self.channels.clone();
            self.worker = Some(Worker::spawn(|| work, move |result| channels.end(result)));
        }
    }
}
