//! What all the tasks of one room share.

use std::sync::{
    Arc, Mutex, MutexGuard, PoisonError,
    atomic::{AtomicU8, AtomicU32, Ordering::Relaxed},
};

use iroh::SecretKey;

use super::{Setup, WebRtc, channels::Channels, endpoint::Endpoints, keys::RoomKeys, routing::Routing};
use crate::{
    Name, PlayerKey, RoomCode,
    room::{NetEvent, NetFailure, Role, RoomPlan, Routes},
    wire::{self, Profile, Version},
};

pub(super) struct Context {
    pub(super) channels: Arc<Channels>,
    pub(super) endpoints: Endpoints,
    /// There is none for a player who hides their address.
    pub(super) web_rtc: Option<Arc<dyn WebRtc>>,
    pub(super) code: RoomCode,
    pub(super) keys: RoomKeys,
    pub(super) version: Version,
    /// The player's lasting key.
    pub(super) secret_key: SecretKey,
    pub(super) slot: u8,
    /// How many seats each join request asks for. A spectator's ask for none.
    pads: AtomicU8,
    /// A random number that is the same in all the join requests for this room.
    pub(super) visit: u64,
    join_requests_sent: AtomicU32,
    /// Its frame cost is out of date.
    profile: Mutex<Profile>,
    routing: Mutex<Routing>,
}

impl Context {
    /// Takes about a tenth of a second, to derive the room's keys.
    pub(super) fn new(plan: &RoomPlan, setup: Setup, channels: Arc<Channels>) -> Result<Self, NetFailure> {
        let Setup { settings, identity, web_rtc, messages } = setup;
        let secret_key = identity.secret_key();
        channels.set_slot_lock(identity.slot_lock);
        for message in messages {
            channels.report_optional(NetEvent::SetupMessage(message));
        }
        let endpoints = Endpoints::new(plan.routes, &settings, plan.invite.as_ref().map(|invite| &invite.route))?;
        let profile = Profile {
            name: plan.name.clone(),
            key: PlayerKey(*secret_key.public().as_bytes()),
            relays: endpoints.relays_for_profile(),
            frame_cost: channels.frame_cost(),
        };
        Ok(Self {
            channels,
            endpoints,
            web_rtc: web_rtc.filter(|_| plan.routes == Routes::Internet),
            code: plan.code,
            keys: RoomKeys::derive(plan.code),
            version: Version { wire: wire::VERSION, emulation: plan.emulation_revision },
            secret_key,
            slot: identity.slot,
            pads: AtomicU8::new(if plan.role == Role::Spectator { 0 } else { plan.seats.len() as u8 }),
            visit: rand::random(),
            join_requests_sent: AtomicU32::new(0),
            profile: Mutex::new(profile),
            routing: Mutex::default(),
        })
    }

    /// This player's profile, with the latest frame cost.
    pub(super) fn profile(&self) -> Profile {
        Profile {
            frame_cost: self.channels.frame_cost(),
            ..self.profile.lock().unwrap_or_else(PoisonError::into_inner).clone()
        }
    }

    pub(super) fn rename(&self, name: Name) {
        self.profile.lock().unwrap_or_else(PoisonError::into_inner).name = name;
    }

    pub(super) fn pads(&self) -> u8 {
        self.pads.load(Relaxed)
    }

    pub(super) fn set_pads(&self, pads: u8) {
        self.pads.store(pads, Relaxed);
    }

    pub(super) fn next_join_request_number(&self) -> u32 {
        self.join_requests_sent.fetch_add(1, Relaxed)
    }

    pub(super) fn routing(&self) -> MutexGuard<'_, Routing> {
        self.routing.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
