//! A room that the player is to open or find.

use contra_netplay::{
    RoomCode, SEATS,
    room::{Invite, Role},
};

use crate::storage::{Party, RoomNote, RoomRules};

/// A room, and all that is known of it before it is opened or found.
#[derive(Clone)]
pub(crate) struct RoomTarget {
    pub(crate) role: Role,
    pub(crate) code: RoomCode,
    /// For a host: others may be hosting with the same code.
    pub(crate) code_may_be_in_use: bool,
    /// For a guest or spectator.
    pub(crate) invite: Option<Invite>,
    pub(crate) party: Option<Party>,
    /// For a host who goes on with a room that has been open.
    pub(crate) rules: Option<RoomRules>,
    /// For a host who goes on with a match that began as another's: how many seats its room had.
    pub(crate) taken_over_size: Option<u8>,
    /// For a spectator: they join the queue at once.
    pub(crate) wants_seat: bool,
    /// For a guest or spectator: the player has chosen to join, and so trusts whoever hosts the room.
    pub(crate) is_players_choice: bool,
}

impl RoomTarget {
    /// For a code that the player has chosen, or been given.
    pub(crate) fn new(role: Role, code: RoomCode) -> Self {
        Self {
            role,
            code,
            code_may_be_in_use: true,
            invite: None,
            party: None,
            rules: None,
            taken_over_size: None,
            wants_seat: false,
            is_players_choice: true,
        }
    }

    pub(crate) fn by_invite(role: Role, invite: Invite) -> Self {
        Self { invite: Some(invite.clone()), ..Self::new(role, invite.code) }
    }

    pub(crate) fn from_note(note: &RoomNote) -> Option<Self> {
        let role = match (note.hosts, note.watches) {
            (true, _) => Role::Host,
            (false, true) => Role::Spectator,
            (false, false) => Role::Guest,
        };
        let invite = note.invite.as_ref().and_then(|text| text.parse().ok());
        Some(Self { invite, ..Self::new(role, note.code.parse().ok()?) })
    }

    pub(crate) fn to_note(&self) -> RoomNote {
        RoomNote {
            hosts: self.role == Role::Host,
            watches: self.role == Role::Spectator,
            code: self.code.to_string(),
            invite: self.invite.as_ref().map(ToString::to_string),
        }
    }

    /// The room of a party that is still waited for at that time.
    pub(crate) fn of_party(mut party: Party, seconds_since_1970: u64) -> Option<Self> {
        let room = party.room.as_ref().filter(|_| party.is_current(seconds_since_1970))?;
        let target = Self::from_note(room)?;
        party.others.truncate(SEATS - 1);
        if !party.others.is_empty() {
            let unlisted_seats = party.seats.len()..=party.others.len();
            party.seats.extend(unlisted_seats.map(|seat| 1 << seat));
        }
        let rules = Some(std::mem::take(&mut party.rules));
        Some(Self { code_may_be_in_use: false, rules, party: Some(party), ..target })
    }
}
