//! Which room the player wants to be in. The options, the room screen, an invite and a party can each say.

use std::{path::Path, time::Duration};

use contra_console::Adapter;
use contra_netplay::{
    CodeError, RoomCode, SEATS,
    transport::{Invite, Role},
};

use crate::{
    clock, config,
    disk::Disk,
    libretro::Frontend,
    options::{Options, Request},
    stored::{Party, RoomNote, Stored},
};

/// How long a party waits for its next game.
const PARTY_TIME: Duration = Duration::from_secs(600);

/// A room, and all that is known of it before it is opened or found.
#[derive(Clone)]
pub(super) struct Choice {
    pub(super) role: Role,
    pub(super) code: RoomCode,
    /// Others may be hosting with the same code.
    pub(super) is_standing: bool,
    pub(super) invite: Option<Invite>,
    pub(super) party: Option<Party>,
    /// For a match that goes on: how many seats its room had, and its adapter.
    pub(super) layout: Option<(u8, Adapter)>,
}

impl Choice {
    /// With a blank code, it gets a fresh one.
    pub(super) fn host(code: Result<RoomCode, CodeError>) -> Result<Self, CodeError> {
        let fresh = code == Err(CodeError::Blank);
        let code = if fresh { RoomCode::random() } else { code? };
        Ok(Self { role: Role::Host, is_standing: !fresh, ..Self::join(code) })
    }

    pub(super) fn join(code: RoomCode) -> Self {
        Self { role: Role::Guest, code, is_standing: false, invite: None, party: None, layout: None }
    }

    #[must_use]
    pub(super) fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub(super) fn accept(invite: Invite) -> Self {
        Self { invite: Some(invite.clone()), ..Self::join(invite.code) }
    }

    pub(super) fn recall(note: &RoomNote) -> Option<Self> {
        let (code, invite) = (note.code.parse().ok()?, note.invite.as_ref().and_then(|text| text.parse().ok()));
        let role = if note.hosts {
            Role::Host
        } else if note.watches {
            Role::Spectator
        } else {
            Role::Guest
        };
        Some(Self { role, code, is_standing: true, invite, party: None, layout: None })
    }

    pub(super) fn note(&self) -> RoomNote {
        let invite = self.invite.as_ref().map(ToString::to_string);
        RoomNote {
            hosts: self.role == Role::Host,
            watches: self.role == Role::Spectator,
            code: self.code.to_string(),
            invite,
        }
    }

    fn rejoin(mut party: Party) -> Option<Self> {
        party.others.truncate(SEATS - 1);
        let unlisted = party.seats.len()..=party.others.len();
        party.seats.extend(unlisted.map(|seat| 1 << seat).filter(|_| !party.others.is_empty()));
        let recalled = Self::recall(party.room.as_ref().filter(|_| is_current(&party))?)?;
        Some(Self { is_standing: false, party: Some(party), ..recalled })
    }
}

impl Party {
    /// One whose ten minutes start now.
    pub(super) fn fresh() -> Self {
        Self { written_at: clock::since_1970().as_secs(), ..Self::default() }
    }
}

/// The clock may have been set back a little since.
pub(super) fn is_current(party: &Party) -> bool {
    clock::since_1970().as_secs().abs_diff(party.written_at) < PARTY_TIME.as_secs()
}

pub(super) struct Wishes {
    /// It overrules the options, until the player changes them.
    choice: Option<Choice>,
    /// From the environment or `contra.toml`. Join uses it when the code is blank.
    given_invite: Option<Invite>,
    /// The one in `contra.toml`, as a room's note has it.
    pub(super) configured_invite: Option<String>,
    party: Stored<Party>,
    /// What the options asked for at the last look.
    asked: Option<Request>,
    /// The request that ended by itself, in a frontend whose option may still show it.
    spent: Option<Request>,
    frontend_took_off: bool,
}

impl Wishes {
    /// `opened` is an invite that was loaded as content.
    pub(super) fn at_load(
        system_folder: Option<&Path>,
        options: &Options,
        opened: Option<Invite>,
        used_invite: Option<&str>,
        notices: &mut Vec<String>,
    ) -> Self {
        let mut party = Stored::<Party>::open(system_folder, notices);
        if let Some(invite) = &opened {
            // The host's game is likely to be another, and loading it must not lose the invite.
            let room = Some(Choice::accept(invite.clone()).note());
            let waiting = Party { room, ..Party::fresh() };
            notices.extend(party.change_now(|party| *party = waiting.clone()).err());
        }
        let mut read = |place: &str, text: Option<String>| {
            let parsed = text.filter(|text| !text.trim().is_empty())?.parse::<Invite>();
            parsed.inspect_err(|why| notices.push(format!("Can't use {place}: {why}."))).ok()
        };
        let from_environment =
            read("CONTRA_INVITE", std::env::var_os("CONTRA_INVITE").map(|text| text.to_string_lossy().into()));
        let from_config = read("the invite in contra.toml", config::invite(system_folder));
        let configured_invite = from_config.as_ref().map(ToString::to_string);
        let is_unused = options.role.is_none() && used_invite != configured_invite.as_deref();
        let invite = from_environment.as_ref().or(from_config.as_ref().filter(|_| is_unused));
        let role = options.role.unwrap_or(Role::Guest);
        let invited =
            invite.filter(|_| role != Role::Host).map(|invite| Choice::accept(invite.clone()).with_role(role));
        let choice = Choice::rejoin(party.get().clone()).or(invited);
        let given_invite = from_environment.or(from_config);
        let asked = options.request();
        Self { choice, given_invite, configured_invite, party, asked, spent: None, frontend_took_off: false }
    }

    pub(super) fn wanted(&self, options: &Options) -> Option<Request> {
        let chosen = self.choice.as_ref().map(|choice| options.request_as(choice.role, Ok(choice.code)));
        chosen.or(options.request().filter(|&request| Some(request) != self.spent))
    }

    /// The room that [`Self::wanted`] stands for.
    pub(super) fn resolve(&self, request: Request) -> Result<Choice, CodeError> {
        let fits = |invite: &Invite| request.code == Ok(invite.code) || request.code == Err(CodeError::Blank);
        match (&self.choice, request.role, self.given_invite.clone().filter(fits)) {
            (Some(choice), ..) => Ok(choice.clone()),
            (None, Role::Host, _) => Choice::host(request.code),
            (None, role, Some(invite)) => Ok(Choice::accept(invite).with_role(role)),
            (None, role, None) => Ok(Choice::join(request.code?).with_role(role)),
        }
    }

    pub(super) fn options_changed(&mut self, disk: &mut Disk, before: &Options, now: &Options) {
        // A frontend that has taken the core's own Off reports it as a change, and any Host or Join after it is new.
        let took_off = std::mem::take(&mut self.frontend_took_off);
        self.spent = self.spent.filter(|_| !took_off && before.request() == now.request());
        self.asked = now.request();
        let is_overruled = |choice: &mut Choice| {
            before.role != now.role && now.role != Some(choice.role) || now.role.is_some() && before.code != now.code
        };
        if self.choice.take_if(is_overruled).is_some() {
            self.end_party(disk);
        }
    }

    /// The option is set to match, so that Off in the frontend's menu leaves.
    pub(super) fn choose(&mut self, frontend: &Frontend, choice: Choice) {
        let value = match choice.role {
            Role::Host => "host",
            Role::Guest => "join",
            _ => "watch",
        };
        frontend.set_option("contra_netplay", value);
        self.choice = Some(choice);
    }

    /// Brings the option in line with a choice that was made at load.
    pub(super) fn show_choice(&mut self, frontend: &Frontend) {
        self.choice.take().into_iter().for_each(|choice| self.choose(frontend, choice));
    }

    /// So that choosing Host or Join again is a change, which tries again.
    pub(super) fn switch_off(&mut self, frontend: &Frontend) {
        (self.choice, self.spent) = (None, self.asked);
        self.frontend_took_off = frontend.set_option("contra_netplay", "off");
    }

    /// Keeps the room for the next game. Returns it as that game will find it.
    pub(super) fn keep_party(&mut self, disk: &mut Disk, party: Party) -> Option<Choice> {
        let party = Party { written_at: clock::since_1970().as_secs(), ..party };
        self.party.change(disk, move |kept| *kept = party.clone());
        Choice::rejoin(self.party.get().clone())
    }

    pub(super) fn end_party(&mut self, disk: &mut Disk) {
        if *self.party.get() != Party::default() {
            self.party.change(disk, |party| *party = Party::default());
        }
    }
}
