//! What [`Peers`] does as a host: it keeps the room open, lets newcomers in, and tells its guests of each other.

use iroh::PublicKey;
use web_time::Instant;

use super::{
    dial::{self, Target},
    dispatch,
    handshake::Caller,
    host_state::HostState,
    listener::Listener,
    peers::{Membership, PeerRecord, Peers, spawn_dial_task},
    quic,
    rendezvous::Rendezvous,
};
use crate::{
    Peer, Seats,
    room::{AdmissionRules, Meeting, NetEvent, NetFailure},
    session::REPLACED_AFTER,
    wire::{Answer, CloseReason, GuestInfo, Message, PeerAddress},
};

/// A new host numbers its newcomers from the next multiple of this, since the last host may have given out numbers that
/// the new one never heard of.
const PEER_NUMBERS_PER_HOST: u32 = 1 << 16;

/// Which listener a caller belongs on.
enum ListenerChoice {
    /// The one that it has called. It should redial at this address.
    Stay(PeerAddress),
    /// The one at this address.
    Redirect(PeerAddress),
}

impl Peers {
    pub(super) async fn open_room(&mut self, seats: Seats, rules: AdmissionRules) -> Result<(), NetFailure> {
        self.own_peer = Peer(0);
        self.own_seats = seats;
        self.set_membership(Membership::Host(HostState::new(self.own_peer)));
        self.set_admission_rules(rules);
        self.ensure_room_is_open().await
    }

    async fn ensure_room_is_open(&mut self) -> Result<(), NetFailure> {
        self.ensure_listening().await?;
        if let Some(host) = self.membership.host_state()
            && host.rendezvous.is_none()
        {
            host.rendezvous = Some(Rendezvous::open(&self.context, self.events.clone()).await?);
        }
        Ok(())
    }

    /// Takes the room over with these guests. The last host and any other peer can come back as newcomers.
    pub(super) fn become_host(&mut self, guests: &[Peer], rules: AdmissionRules) {
        let highest = self.records.keys().fold(self.own_peer, |highest, &peer| highest.max(peer));
        let host = HostState::new(Peer((highest.0 | (PEER_NUMBERS_PER_HOST - 1)).saturating_add(1)));
        for peer in self.peers_where(|peer, _| !guests.contains(&peer)) {
            if let Some(link) = self.records[&peer].link() {
                quic::hang_up(&link.connection);
            }
            self.remove(peer);
        }
        self.stay_in_place();
        // The guests dial their host.
        for record in self.records.values_mut() {
            record.dial_task = None;
        }
        self.set_membership(Membership::Host(host));
        self.set_admission_rules(rules);
        // One of the guests may have left since the session counted it.
        for &guest in guests.iter().filter(|guest| !self.records.contains_key(guest)) {
            self.context.channels.report(NetEvent::PeerLeft(guest, CloseReason::Left));
        }
    }

    /// Whoever the new rules bar is dismissed.
    pub(super) fn set_admission_rules(&mut self, rules: AdmissionRules) {
        let Some(host) = self.membership.host_state() else { return };
        let barred = self.records.iter().filter_map(|(&peer, record)| {
            let (key, _slot) = record.owner;
            Some((peer, rules.bars(key, record.is_spectator())?))
        });
        let barred = Vec::from_iter(barred);
        self.context.routing().listening_spectators = rules.listeners();
        host.admission = rules;
        for (peer, reason) in barred {
            self.dismiss(peer, reason);
            self.context.channels.report(NetEvent::PeerLeft(peer, reason));
        }
    }

    pub(super) fn dismiss(&mut self, peer: Peer, reason: CloseReason) {
        if let Some(link) = self.records.get(&peer).and_then(PeerRecord::link) {
            quic::close(&link.connection, reason);
        }
        self.remove(peer);
    }

    /// The peers who have seats, earliest first.
    fn guests(&self) -> impl Iterator<Item = (&Peer, &PeerRecord)> {
        self.records.iter().filter(|(_, record)| !record.is_spectator())
    }

    /// Refuses a caller, redirects it to the right listener, or links to it.
    pub(super) async fn answer_as_host(&mut self, Caller { mut connection, request }: Caller) {
        let channels = self.context.channels.clone();
        let owner = (request.profile.key, request.slot);
        let wants_to_watch = request.pads == 0;
        let earlier = self.peers_where(|_, record| record.owner == owner).first().copied();
        // A player who comes back to watch, or a spectator who comes back to play, is a newcomer.
        let returning = earlier.filter(|peer| self.records[peer].is_spectator() == wants_to_watch);

        let taken = self.guests().fold(self.own_seats, |taken, (_, guest)| taken | guest.seats);
        let spectators = self.records.len() - self.guests().count();
        let Some(host) = self.membership.host_state() else { return };
        let seats = match returning {
            Some(peer) => Ok(self.records[&peer].seats),
            None => host.admission.seat(request.profile.key, request.pads.into(), taken, spectators),
        };
        if seats == Err(CloseReason::Full) && !wants_to_watch && earlier.is_none() {
            channels.report_optional(NetEvent::NoSeatFor(request.profile.name.clone()));
        }
        let seats = match seats {
            Ok(seats) => seats,
            Err(reason) => return quic::close(&connection.quic, reason),
        };
        let is_outdated = earlier.is_some_and(|peer| self.records[&peer].has_newer_link_than(&request));
        if is_outdated || (returning.is_none() && channels.is_backlog_full()) {
            return;
        }

        let called = connection.endpoint.id();
        let choice =
            if wants_to_watch { self.choose_spectator_listener(called).await } else { self.choose_listener(called) };
        let own_address = match choice {
            Some(ListenerChoice::Stay(address)) => address,
            Some(ListenerChoice::Redirect(address)) => return connection.answer_and_close(Answer::GoTo(address)),
            None => return,
        };

        let Some(host) = self.membership.host_state() else { return };
        let peer = returning.unwrap_or_else(|| host.next_peer());
        if wants_to_watch {
            // The next rules will say the same, but a paused host sends none.
            host.admission.visitors.note_watching(request.profile.key);
        }
        let Some(epoch) = self.accept_link(&mut connection, peer, seats, own_address).await else { return };
        if returning.is_some() {
            channels.report_link_opened(peer, epoch);
        } else {
            if let Some(earlier) = earlier {
                self.remove_and_report(earlier, CloseReason::ChangedPlace);
            }
            self.records.insert(peer, PeerRecord::new(owner, seats));
            channels.report(NetEvent::PeerAdded(Meeting { peer, seats, epoch, profile: request.profile.clone() }));
        }
        self.start_link(peer, connection, epoch, Some(&request));
    }

    /// For a player who has called the listener with that key. If that is a spare, it becomes the host's main listener.
    fn choose_listener(&mut self, called: PublicKey) -> Option<ListenerChoice> {
        if let Some(spare) = self.spares.take(called) {
            self.listeners.push(spare.kept_on_a_live_relay(&self.context));
        }
        let address = self.own_address()?;
        let may_stay = self.listeners.iter().any(|listener| listener.key() == called);
        Some(if may_stay { ListenerChoice::Stay(address) } else { ListenerChoice::Redirect(address) })
    }

    /// For a spectator who has called the listener with that key. The spectators' listener is opened for the first one.
    async fn choose_spectator_listener(&mut self, called: PublicKey) -> Option<ListenerChoice> {
        if self.membership.host_state()?.spectator_listener.is_none() {
            let listener = self.open_listener().await.ok()?;
            self.membership.host_state()?.spectator_listener = Some(listener);
        }
        let listener = self.membership.host_state()?.spectator_listener.as_ref()?;
        let address = listener.address();
        Some(if listener.key() == called { ListenerChoice::Stay(address) } else { ListenerChoice::Redirect(address) })
    }

    pub(super) async fn update_as_host(&mut self) {
        // A new host's fixed port may still be held by the last host, so it keeps trying until that is free.
        let _ = self.ensure_room_is_open().await;
        self.announce_guests();
        self.announce_new_listener();
        self.close_unused_listeners();
        self.update_spares().await;
        self.look_for_successor();
    }

    /// Sends the list of guests on every new link, and to everyone when it has changed.
    fn announce_guests(&mut self) {
        let describe = |(&peer, guest): (&Peer, &PeerRecord)| GuestInfo {
            peer,
            owner: guest.owner,
            seats: guest.seats,
            address: guest.address.clone(),
        };
        let guests: Vec<_> = self.guests().map(describe).collect();
        let Some(host) = self.membership.host_state() else { return };
        let has_changed = host.announced_guests != guests;
        for record in self.records.values_mut().filter(|record| has_changed || !record.is_informed) {
            let mut guests = guests.clone();
            // A spectator is never told where the guests are.
            if record.is_spectator() {
                for guest in &mut guests {
                    guest.address = None;
                }
            }
            if let Some(link) = record.link() {
                dispatch::send(&self.context, link, &Message::GuestList(guests));
            }
            record.is_informed = true;
        }
        host.announced_guests = guests;
    }

    /// When one guest has made a spare the main listener, the others need its address and the key of the next spare.
    fn announce_new_listener(&mut self) {
        let Some(host) = self.membership.host_state() else { return };
        let current = self.listeners.last().map(Listener::key);
        let has_changed = host.announced_listener.is_some() && host.announced_listener != current;
        host.announced_listener = current;
        if has_changed && let Some(address) = self.own_address() {
            let message = Message::Address(address);
            for link in self.guests().filter_map(|(_, guest)| guest.link()) {
                dispatch::send(&self.context, link, &message);
            }
        }
    }

    /// Closes each listener but the main one, once no link runs on it.
    fn close_unused_listeners(&mut self) {
        let is_unused = |listener: &mut Listener| {
            let mut links = self.records.values().filter_map(PeerRecord::link);
            !links.any(|link| link.endpoint.id() == listener.key())
        };
        let all_but_last = ..self.listeners.len().saturating_sub(1);
        for listener in self.listeners.extract_if(all_but_last, is_unused) {
            listener.close();
        }
    }

    /// Keeps the spares open for as long as any guest's link is silent.
    async fn update_spares(&mut self) {
        if !self.guests().any(|(_, guest)| guest.is_silent()) {
            return self.spares.close();
        }
        let opened_any = self.spares.keep_open(&self.context, &self.events).await;
        if opened_any && let Some(listener) = self.listeners.last() {
            // Where the system announces no change of network, as on Android, this is how iroh learns of one.
            listener.endpoint.network_change().await;
            self.spares.watch_relay_of(listener, &self.context, &self.events);
        }
    }

    /// Dials each guest who may have been elected: any that fell silent while this host was long paused, or all of
    /// them once all have been silent for long. If one answers as a host, this computer joins it.
    fn look_for_successor(&mut self) {
        let now = Instant::now();
        let is_cut_off = self.guests().count() > 1 && self.guests().all(|(_, guest)| guest.silence() >= REPLACED_AFTER);
        self.possible_successors.clear();
        for (&peer, guest) in self.records.iter_mut().filter(|(_, record)| !record.is_spectator()) {
            let may_be_elected =
                is_cut_off || guest.is_silent() && self.host_pauses.could_explain(guest.silence(), now);
            if !may_be_elected {
                guest.dial_task = None;
                continue;
            }
            self.possible_successors.push(guest.owner.0);
            if guest.dial_task.is_none()
                && let Some(target) = guest.address.as_ref().and_then(Target::from_address)
            {
                let search = dial::search(self.context.clone(), target);
                guest.dial_task = Some(spawn_dial_task(&self.events, Some(peer), search));
            }
        }
    }
}
