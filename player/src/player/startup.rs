//! Making a player: reading their files, and deciding whether they go straight into a room.

use std::collections::VecDeque;

use contra_machine::{Machine, Picture, Runner};
use contra_netplay::{
    room::{Invite, Role},
    wire::GameInfo,
};
use rand::{SeedableRng, rngs::StdRng};

use super::state::{NextRoom, Player};
use crate::{
    context::Context,
    found_saves::FoundSaves,
    friends::Friends,
    game_finder::GameFinder,
    library::LibraryGame,
    mode::Mode,
    notice::{InviteSource, Notice},
    own_game::OwnGame,
    platform::{Platform, Startup},
    room_target::RoomTarget,
    storage::{Files, Folder, InviteFile, JobQueue, MatchNotes, Party, Preferences, Stored},
    ui::{Hotkeys, NoticeBoard, RoomScreen, Shortcuts, WayToRoom},
    voice::Voice,
};

fn parse_invite(source: InviteSource, text: Option<String>, startup_notices: &mut Vec<Notice>) -> Option<Invite> {
    match text.filter(|text| !text.trim().is_empty())?.parse() {
        Ok(invite) => Some(invite),
        Err(why) => {
            startup_notices.push(Notice::BadInvite(source, why));
            None
        }
    }
}

impl<M: Machine> Player<M> {
    /// `machine` has the game at power-on. This is the only call that waits for `files`. No room is opened until the first
    /// frame.
    pub fn new(machine: M, platform: Platform, files: &mut dyn Files, startup: Startup) -> Self {
        let Startup { title, user_name, settings, role, invites, is_built_in_game, web_player } = startup;
        let seconds_since_1970 = platform.clock.since_1970().as_secs();
        let mut startup_notices = Vec::new();
        let mut preferences = Stored::<Preferences>::open(files, &mut startup_notices);
        let mut party = Stored::<Party>::open(files, &mut startup_notices);
        let unclosed_rooms = Stored::open(files, &mut startup_notices);
        let match_notes = Stored::<MatchNotes>::open(files, &mut startup_notices);
        let friends = Friends::new(Stored::open(files, &mut startup_notices));

        if let Some(invite) = &invites.opened {
            let room = Some(RoomTarget::by_invite(Role::Guest, invite.clone()).to_note());
            let waiting = Party { written_at: seconds_since_1970, room, ..Party::default() };
            startup_notices.extend(party.change_now(files, |party| *party = waiting.clone()));
        }
        let from_environment = parse_invite(InviteSource::Environment, invites.from_environment, &mut startup_notices);
        let from_config = parse_invite(InviteSource::Config, invites.from_config, &mut startup_notices);
        let configured_invite = from_config.as_ref().map(ToString::to_string);
        let config_joins_by_itself = role.is_none() && preferences.get().used_invite != configured_invite;
        let invite_to_follow = from_environment.clone().or(from_config.clone().filter(|_| config_joins_by_itself));
        let invited = invite_to_follow.map(|invite| RoomTarget::by_invite(role.unwrap_or(Role::Guest), invite));
        let game_info = GameInfo { title: title.into(), ..machine.game_info() };
        let target = RoomTarget::of_party(party.get().clone(), seconds_since_1970)
            .filter(|_| party.get().game.is_none_or(|game| game == game_info.id))
            .or(invited.filter(|target| target.role != Role::Host));
        let next_room = target.map(NextRoom::from).or(role.map(NextRoom::FromSettings));

        // A player who is going online hears of it when the room fails to open.
        startup_notices.extend(invites.config_problem.filter(|_| next_room.is_none()).map(Notice::Config));
        if !preferences.get().has_seen_hint {
            startup_notices.push(Notice::HowToOpenRoomScreen { is_going_online: next_room.is_some() });
            // A folder that can't be written to gets its notice when online play needs it.
            let _ = preferences.change_now(files, |preferences| preferences.has_seen_hint = true);
        }
        let mut room_screen = RoomScreen::default();
        if invites.opened.is_some() || is_built_in_game && next_room.is_none() {
            room_screen.open();
        }

        let (width, height) = machine.info().picture_size;
        let mut context = Context {
            own_game: OwnGame::new(&machine),
            borrowed_save: None,
            last_match: None,
            interrupted_match: match_notes.get().hosted.clone(),
            match_notes,
            games: GameFinder::new(LibraryGame { id: game_info.id, title: game_info.title.clone() }),
            game_info,
            is_game_picked: false,
            runner: Runner::new(machine, platform.clock),
            settings,
            is_slow_motion: false,
            is_testing_core: false,
            user_name,
            network: platform.network,
            storage: JobQueue::new(platform.storage, files.has(Folder::Save)),
            preferences,
            party,
            unclosed_rooms,
            configured_invite,
            invite_file: InviteFile::default(),
            web_player,
            friends,
            shown_nearby: None,
            voice: Voice::new(platform.voice),
            random: StdRng::from_seed(platform.random_seed),
            events: VecDeque::with_capacity(16),
        };
        let name = context.own_name();
        context.friends.show_name(name);
        Self {
            found_saves: FoundSaves::new(context.own_game.save()),
            context,
            mode: Mode::Solo,
            next_room,
            role_known_to_edge: role,
            given_invite: from_environment.or(from_config),
            close_reason: None,
            full_room: None,
            untrusted_replay: None,
            nearby: None,
            rooms_nearby: Vec::new(),
            waiting_game: None,
            listing: None,
            is_game_rooms_choice: false,
            has_played_picked_game: false,
            save_when_picked: Vec::new(),
            keeps_picked_games: true,
            knows_what_stays: false,
            startup_notices,
            cheats: None,
            hosts_cheats: Vec::new(),
            knows_of_hosts_cheats: false,
            chosen_save: None,
            waiting_game_saved_at: None,
            replays: Vec::new(),
            may_run_in_background: false,
            room_screen,
            shortcuts: Shortcuts::default(),
            swallowed: 0,
            hotkeys: Hotkeys::default(),
            way_to_room: WayToRoom::Button(Hotkeys::default()),
            was_in_hosts_game: false,
            frames_to_keep_room: 0,
            has_just_rewound: false,
            notice_board: NoticeBoard::default(),
            drawn_picture: Picture::new(width, height),
        }
    }
}
