//! iroh on a thread of its own: finds the other players, and keeps links to them.
//!
//! The frame thread talks to it only through bounded channels and atomics, so no call here waits, apart from a drop.

mod bridge;
mod desk;
mod dial;
mod dispatch;
mod door;
mod endpoint;
mod framing;
mod greeting;
mod guest;
mod headroom;
mod host;
mod knock;
mod limit;
mod link;
mod network;
mod news;
mod outlet;
mod presence;
mod quic;
mod routing;
mod settings;
mod spares;
mod switchboard;
mod thread;

use std::{sync::Arc, time::Duration};

use self::{bridge::Bridge, endpoint::Endpoints};
pub use self::{
    greeting::{ALPN, RoomKeys},
    network::IrohNetwork,
    settings::{Identity, Prepare, Purpose, Settings, Setup},
};
use crate::{
    FrameCost, PlayerKey, RoomCode,
    room::{AdmissionRules, Invite, Meeting, NetEvent, NetFailure, Refusal, Role, RoomPlan, Routes, Trouble},
    wire::{self, Profile, Version},
};

/// iroh would wait 3 s for an unreachable peer to acknowledge a close.
const CLOSING_TIME: Duration = Duration::from_millis(100);

/// What a transport's tasks share.
struct Room {
    bridge: Arc<Bridge>,
    keys: RoomKeys,
    endpoints: Endpoints,
    version: Version,
    profile: Profile,
    identity: Identity,
    code: RoomCode,
    visit: knock::Visit,
}

impl Room {
    fn profile(&self) -> Profile {
        Profile { frame_cost: self.bridge.frame_cost(), ..self.profile.clone() }
    }
}

fn runtime() -> Result<tokio::runtime::Runtime, NetFailure> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| NetFailure::CantStart(error.to_string()))
}

fn run(plan: RoomPlan, prepare: &Prepare, bridge: &Arc<Bridge>) -> Result<(), NetFailure> {
    let Setup { settings, identity, messages } = prepare(Purpose::Room).map_err(NetFailure::Setup)?;
    for message in messages {
        bridge.report_if_room(NetEvent::SetupMessage(message));
    }
    let route = plan.invite.map(|invite| invite.route);
    let endpoints = Endpoints::new(plan.routes, &settings, route.as_ref())?;
    let version = Version { wire: wire::VERSION, emulation: plan.emulation_revision };
    let (code, keys) = (plan.code, RoomKeys::derive(plan.code));
    let profile = Profile {
        key: PlayerKey(*identity.key().public().as_bytes()),
        relays: endpoints.own_relays(),
        name: plan.name,
        game: plan.game,
        frame_cost: FrameCost::default(),
    };
    let visit = knock::Visit::new(if plan.role == Role::Spectator { 0 } else { plan.seats.len() as u8 });
    let room = Arc::new(Room { bridge: bridge.clone(), keys, endpoints, version, profile, identity, code, visit });
    let runtime = runtime()?;
    let result = runtime.block_on(async {
        let hosting = (plan.role == Role::Host).then_some((plan.seats, plan.code_may_be_in_use, plan.admission));
        let mut work = Box::pin(switchboard::run(&room, hosting));
        let reason = tokio::select! {
            biased;
            never = dispatch::run(bridge) => match never {},
            result = &mut work => return result,
            reason = bridge.closing.pop() => reason,
        };
        // Before the work is dropped, which would close the links with no reason given.
        let _ = tokio::time::timeout(CLOSING_TIME, dispatch::say_farewell(bridge, reason)).await;
        Ok(())
    });
    runtime.shutdown_timeout(CLOSING_TIME);
    result
}
