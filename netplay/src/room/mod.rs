//! Rooms, with no I/O: how they are named, who gets in, what their players know of each other, and all that a player
//! asks of a network.

mod admission;
mod code;
mod event;
mod handover;
mod host_pauses;
mod invite;
mod lobby;
mod nearby;
mod network;
mod presence;
mod rules;

pub use self::{
    admission::{AdmissionRules, MAX_SPECTATORS, Owner},
    code::{CodeError, RoomCode},
    event::{Meeting, NetEvent, NetFailure, Refusal, Trouble},
    host_pauses::HostPauses,
    invite::{Invite, InviteError, Route},
    lobby::{ChatLine, Lobby, LobbyEvent, Waiting},
    nearby::{Nearby, NearbyRoom},
    network::{NetCommand, Network, Role, RoomPlan, Routes},
    presence::{FriendStatus, HostedRoom, StatusForFriend},
};
