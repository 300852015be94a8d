//! The switchboard of a guest or spectator: it finds the room, keeps its links up, and finds the room again if it moves.

use std::time::Duration;

use iroh::SecretKey;

use super::{
    Meeting, NetEvent, NetFailure, Refusal, Trouble,
    dial::Target,
    dispatch,
    endpoint::EndpointKind,
    knock, link,
    news::{Caller, Reached},
    switchboard::{Contact, Switchboard},
};
use crate::{
    Peer, PlayerKey, SEATS,
    session::{Arrival, REPLACED_AFTER},
    wire::{CloseReason, GuestInfo, Linked, Message},
};

/// An election takes about this long, and a room that refuses is not asked again sooner.
const BEFORE_SEARCH: Duration = Duration::from_millis(700);

impl Switchboard {
    pub(super) async fn look_for_room(&mut self) -> Result<(), NetFailure> {
        // Opened here to report a `bind` that can't work, which a dial would pass over.
        let (room, probe) =
            (self.room.clone(), self.room.endpoints.open(EndpointKind::Dial, SecretKey::generate()).await?);
        self.search = Some(Self::send_on_errand(&self.news, None, async move {
            let diagnosis = async {
                let trouble = room.endpoints.diagnose(&probe).await;
                room.bridge.report(NetEvent::Trouble(trouble.unwrap_or(Trouble::NoRoom))).await;
                probe.close().await;
                std::future::pending().await
            };
            let rendezvous = Target::rendezvous(&room);
            let found = tokio::select! {
                found = knock::reach(&room, &rendezvous) => found,
                never = diagnosis => never,
            };
            tokio::spawn(async move { probe.close().await });
            found
        }));
        Ok(())
    }

    pub(super) fn search_at(&mut self, target: Target) {
        let room = self.room.clone();
        self.search = Some(Self::send_on_errand(&self.news, None, async move {
            tokio::time::sleep(BEFORE_SEARCH).await;
            knock::reach(&room, &target).await
        }));
    }

    fn host_contact(&self) -> Option<&Contact> {
        self.contacts.get(&self.host?.0)
    }

    /// Only a refusal by this machine's own host, or by the room that it is looking for, is final.
    pub(super) fn arrive(&mut self, errand: Option<Peer>, reached: Reached) -> Result<(), Refusal> {
        match errand {
            Some(peer) => _ = self.contacts.entry(peer).and_modify(|contact| contact.dialler = None),
            None => self.search = None,
        }
        let (line, linked) = match reached {
            Err(refusal) if self.desk.is_none() && errand.is_none_or(|peer| self.is_host(peer)) => return Err(refusal),
            Err(_) => return Ok(()),
            Ok(reached) => *reached,
        };
        let Linked { epoch, caller, answerer: (peer, seats), hosts, profile, slot, directions, .. } = linked;
        let is_known = self.contacts.get(&peer).is_some_and(|contact| contact.owner.0 == profile.key);
        if is_known && caller == self.me && self.desk.is_none() {
            self.room.bridge.post_link(peer, epoch, Arrival::Linked);
        } else if hosts && self.may_move_to(profile.key) {
            Vec::from_iter(self.contacts.keys().copied()).into_iter().for_each(|peer| _ = self.forget(peer));
            let owner = (profile.key, slot);
            self.contacts.insert(peer, Contact::new(owner, seats));
            self.set_place(caller, Some((peer, owner, seats)));
            (self.desk, self.heirs) = (None, Vec::new());
            self.spares.shut();
            self.room.bridge.post(NetEvent::Joined(Meeting { peer, seats, epoch, profile }, caller.0, caller.1));
        } else {
            if hosts {
                link::close(&line.connection, CloseReason::Left)
            } else {
                link::hang_up(&line.connection)
            }
            tokio::spawn(async move { line.endpoint.close().await });
            return Ok(());
        }
        self.contacts.entry(peer).and_modify(|contact| contact.directions = Some(directions));
        self.start_link(peer, line, epoch, None);
        Ok(())
    }

    /// Anyone with the code can open a room under it, so a match follows only those who were in it.
    fn may_move_to(&self, key: PlayerKey) -> bool {
        match self.host {
            None if self.desk.is_none() => true,
            None => self.heirs.contains(&key) && self.contacts.values().all(Contact::is_silent),
            Some((_, (hosts_key, _), _)) => {
                key == hosts_key || self.heirs.contains(&key) && self.host_contact().is_none_or(Contact::is_silent)
            }
        }
    }

    pub(super) fn follow(&mut self, host: Peer) {
        let Some(&Contact { owner, seats, .. }) = self.contacts.get(&host) else {
            return self.room.bridge.post(NetEvent::PeerLeft(host, CloseReason::Left));
        };
        self.host
            .into_iter()
            .filter(|&(earlier, ..)| earlier != host)
            .for_each(|(earlier, ..)| _ = self.forget(earlier));
        self.set_place(self.me, Some((host, owner, seats)));
        self.told_door = None;
    }

    pub(super) async fn receive_fellow(&mut self, Caller { mut line, knock }: Caller) {
        let is_caller = |(peer, contact): &(&Peer, &Contact)| {
            **peer > self.me.0 && !self.is_host(**peer) && contact.owner == (knock.profile.key, knock.slot)
        };
        let caller = self.contacts.iter().find(is_caller).filter(|(_, contact)| !contact.is_outdated(&knock));
        if let (Some((peer, seats)), Some(directions)) =
            (caller.map(|(&peer, fellow)| (peer, fellow.seats)), self.directions())
            && let Some(epoch) = self.answer(&mut line, (peer, seats), directions).await
        {
            self.room.bridge.post_link(peer, epoch, Arrival::Linked);
            self.start_link(peer, line, epoch, Some(&knock));
        }
    }

    fn meet_fellows(&mut self, mut fellows: Vec<GuestInfo>) {
        fellows.retain(|fellow| fellow.peer != self.me.0 && !self.is_host(fellow.peer) && !fellow.seats.is_empty());
        fellows.truncate(SEATS - 1);
        self.heirs = fellows.iter().map(|fellow| fellow.owner.0).collect();
        let has_gone = |&peer: &Peer| !self.is_host(peer) && fellows.iter().all(|fellow| fellow.peer != peer);
        for peer in Vec::from_iter(self.contacts.keys().copied().filter(has_gone)) {
            self.part(peer, CloseReason::Left);
        }
        for GuestInfo { peer, owner, seats, directions } in fellows.into_iter().filter(|_| !self.me.1.is_empty()) {
            self.contacts.entry(peer).or_insert_with(|| Contact::new(owner, seats)).redirect(directions);
        }
    }

    pub(super) async fn tend_as_guest(&mut self) {
        let Some((host, ..)) = self.host else { return };
        if let Some(fellows) = self.contacts.get_mut(&host).and_then(|contact| contact.fellows.take()) {
            self.meet_fellows(fellows);
        }
        // Without a door the host passes this guest's input on, so a failure is only tried again.
        if self.contacts.keys().any(|&peer| peer != host) && self.ensure_door().await.is_ok() {
            self.announce_door(host);
        }
        for (&peer, contact) in &mut self.contacts {
            if contact.dialler.is_none()
                && (peer == host || peer < self.me.0)
                && let Some(target) = contact.directions.as_ref().and_then(knock::target)
            {
                let (room, old) = (self.room.clone(), contact.link.as_ref().map(|link| link.outlet.clone()));
                contact.dialler = Some(Self::send_on_errand(&self.news, Some(peer), async move {
                    match old {
                        Some(old) => knock::replace(&room, &old, &target).await,
                        None => knock::reach(&room, &target).await,
                    }
                }));
            }
        }
        let may_have_moved = !self.heirs.is_empty() || self.me.1.is_empty();
        if !may_have_moved || self.host_contact().is_some_and(|host| host.silence() < REPLACED_AFTER) {
            self.search = None;
        } else if self.search.is_none() {
            self.search_at(Target::rendezvous(&self.room));
        }
    }

    fn announce_door(&mut self, host: Peer) {
        let directions = self.directions();
        let is_news = std::mem::replace(&mut self.told_door, directions.clone()) != directions;
        if let (Some(contact), Some(directions)) = (self.contacts.get_mut(&host), directions)
            && (!std::mem::replace(&mut contact.is_informed, true) || is_news)
            && let Some(link) = &contact.link
        {
            dispatch::send(&self.room.bridge, &link.outlet, Message::Door(directions));
        }
    }
}
