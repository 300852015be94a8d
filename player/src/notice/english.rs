//! The English for every notice: the cause, and what to do next.

use std::fmt;

use contra_machine::CommandKind;
use contra_netplay::{
    CodeError, Name, RoomCode, Seats,
    room::{NetFailure, Refusal, Role, Trouble},
    session::Culprit,
    wire::{CloseReason, GameInfo},
};

use super::config_problem::{ConfigMistake, ConfigProblem, UrlFault};
use super::notices::{
    Conflict, Ending, FileProblem, GameChange, InviteSource, KeptSave, MatchSummary, Notice, OfferedSave,
    PaletteProblem, Relayed,
};
use crate::{game_relation::GameRelation, time_text::minutes_and_seconds, ui::Fitness};

/// For a file past `storage::MAX_TEXT_LEN`.
const TOO_LARGE: &str = "too large (the limit is 1 MiB)";
const WHERE_TO_UPDATE: &str = "The newest is under Releases on the page that Contra came from.";

impl fmt::Display for Notice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&english(self))
    }
}

fn english(notice: &Notice) -> String {
    use Notice as N;
    match notice {
        N::HowToOpenRoomScreen { is_going_online } => {
            let purpose = if *is_going_online { "To see your room" } else { "To play online" };
            format!("{purpose}, press L, or hold Select + Down for a second.")
        }
        N::BadInvite(InviteSource::Environment, why) => format!("Can't use CONTRA_INVITE: {why}."),
        N::BadInvite(InviteSource::Config, why) => format!("Can't use the invite in contra.toml: {why}."),
        N::Config(problem) => config_problem(problem),
        N::TextFromEdge(text) => text.clone(),
        N::CantUsePalette { file, problem: PaletteProblem::Missing } => {
            format!("There is no {file}. Put your palette there, and load the game again.")
        }
        N::CantUsePalette { file, problem: PaletteProblem::Unreadable(why) } => {
            format!("Can't use the palette {file}: {why}.")
        }
        N::RunsInBackground => "From the next game that you load, switching windows doesn't pause Contra.".into(),
        N::CantRunInBackground { file, why } => format!("Can't write {file}: {why}."),
        N::CantUsePatch { name, why } => format!("The game runs without the patch {name}: {why}."),
        N::BadSave { name, why, kept_as } => {
            let kept = kept_as.as_ref().map_or(String::new(), |kept| format!(" It is kept as {kept}."));
            format!("The save {name} {why}.{kept} If you have a good copy, close the game and put that in its place.")
        }
        N::FoundSave(name) => {
            format!("Found the save {name}. To play from a copy of it, press L and choose Other saves.")
        }
        N::UsingFoundSave { name, kept_as } => {
            let kept = |kept| format!(" Your earlier save is in your save folder as contra/saves/{kept}.");
            format!("The game restarts from a copy of {name}.{}", kept_as.as_ref().map_or(String::new(), kept))
        }
        N::CantUseFoundSaveNow => {
            "Your save can't be changed in a match or a replay. Choose it again afterwards.".into()
        }
        N::CantKeepOwnSave(error) => {
            format!("Your save stays as it is, since Contra can't keep a copy of it in contra/saves: {error}.")
        }

        N::BrokeDownAlone => "The emulated console broke down, so the game restarts. Your save is safe.".into(),
        N::RecoveredFromBug => "Contra hit a bug, so the game restarts. Your save is safe.".into(),
        N::CantSaveState(why) => format!("Can't save the state: {why}."),
        N::CantLoadState(why) => format!("Can't load the state: {why}."),
        N::StateIsAnotherPlayers => {
            "This state is from another player's game, so it plays on a private copy of their save. \
                                     Yours is untouched: reset to go back to it."
                .into()
        }
        N::StateBringsCheats(count) => {
            let (cheats, them) =
                if *count == 1 { ("a cheat".into(), "it") } else { (format!("{count} cheats"), "them") };
            format!("This state has {cheats} on. To switch {them} off, press L and choose Cheats off.")
        }
        N::UnlistedCheatsAreOff => "The cheats that came with the state or match are off.".into(),
        N::MatchMovesToAnotherPlayersSave => {
            "This state is from another player's game, so the match plays on a private copy of their save. \
             Leave to go back to yours."
                .into()
        }
        N::MatchKeepsItsSave => "The match keeps its own save, not the one in the state.".into(),
        N::SavedOwnGame { has_other_game: true } => {
            "The state brings back your own game. The one on screen is in it too, for Play on.".into()
        }
        N::SavedOwnGame { has_other_game: false } => "The state has your own game, not the one on screen.".into(),
        N::LoadedOwnGame => {
            "This is your own game. For the match that was on screen, press L and choose Play on.".into()
        }
        N::PlayingOnCopyOfMatch => "You play on a private copy of the match. Reset to go back to your own save.".into(),
        N::SaveOffered(why) => {
            let why = match why {
                OfferedSave::OfMatch => "Your save has changed since this match wrote it",
                OfferedSave::OfAlteredMatch => "Another host has loaded a state or used a cheat",
            };
            format!("{why}, so yours is untouched. For the match's, press L and choose Use save.")
        }
        N::OnlyHostMay(change) => format!("Only the host can {} in a match.", game_change(*change)),
        N::NotInReplay(change) => format!("You can't {} in a replay. Press B to stop it.", game_change(*change)),
        N::SettingWaitsForMatchToEnd => "That change takes effect when this match ends.".into(),
        N::Conflict(feature) => conflict(*feature),

        N::BadCode(Role::Host, why) => {
            format!("Can't open a room: {why}. Fill in the rest, or clear them all for a fresh code.")
        }
        N::BadCode(_, CodeError::Blank) => {
            "The room code is blank. Enter the host's code under Core Options > Online Play.".into()
        }
        N::BadCode(_, why) => format!("Can't join: {why}. Enter the rest under Core Options > Online Play."),
        N::HostKeepsSeatForGuest { seats, pads } => {
            format!(
                "One seat is kept for a guest, so only {seats} of your {pads} pads will play. Raise Players for more."
            )
        }
        N::RoomOpened { code, seats_kept_for } => match &seats_kept_for[..] {
            [] => format!("Room {code} is open. Read this code to a friend."),
            [guest] => format!("Room {code} is open. {guest}'s seat is kept."),
            guests => format!("Room {code} is open. Seats are kept for {}.", list_of_names(guests)),
        },
        N::RoomIsStillLocked => "The room is still locked, so only those who were in it can join.".into(),
        N::LookingForRoom(code) => format!("Looking for room {code}..."),
        N::WaitingForNextGame { host } => format!("Waiting for {host}'s next game..."),
        N::HostDidNotComeBack => "The host has not come back in ten minutes, so Contra has stopped waiting.".into(),
        N::StoppedLooking(code) => {
            format!("No room {code} found in ten minutes, so Contra has stopped looking. Join again once it is open.")
        }
        N::RoomHasAnotherHost { code, expected } => {
            format!("Room {code} is no longer {expected}'s, so you have not joined it.")
        }
        N::Trouble { role, code, trouble: what } => trouble(*role, *code, what),
        N::NetworkFailed(failure) => network_failure("Online play", failure),
        N::Refused { role, code, refusal, relation, will_rejoin } => {
            refused(*role, *code, refusal, *relation, *will_rejoin)
        }
        N::RefusedWhilePlayingOn(refused) => format!("{refused} Your game goes on until you leave."),
        N::TurnedAway { refusal, relation } => turned_away(refusal, *relation),
        N::GoesOnUnderNewCode { earlier } => {
            format!("Room {earlier} still has its host, so your game goes on under a new code.")
        }

        N::PlayerJoined { name, pads } => format!("{name} joined on {}.", list_of_pads(*pads)),
        N::PlayerIsBack { name, pads } => format!("{name} is back on {}.", list_of_pads(*pads)),
        N::YouJoined { host, pads } => format!("You joined {host}'s game on {}.", list_of_pads(*pads)),
        N::YouAreBack { host } => format!("You are back in {host}'s game."),
        N::YouAreWatching { host } => format!("You are watching {host}'s game."),
        N::SpectatorJoined(name) if name.as_str().is_empty() => "Someone is watching.".into(),
        N::SpectatorJoined(name) => format!("{name} is watching."),
        N::SpectatorsJoined(names) if names.len() > 4 || names.iter().any(|name| name.as_str().is_empty()) => {
            format!("{} people have started to watch.", names.len())
        }
        N::SpectatorsJoined(names) => format!("{} are watching.", list_of_names(names)),
        N::SpectatorsCanHear(true) => "Spectators can hear voice chat.".into(),
        N::SpectatorsCanHear(false) => "Spectators no longer hear voice chat.".into(),
        N::TooFewSeats { seats, pads } => format!("The room has seats for only {seats} of your {pads} pads."),
        N::SlowComputer { whose, fitness, frame_ms } => {
            let whose = whose.as_ref().map_or("This".into(), |name| format!("{name}'s"));
            let (task, effect) = if *fitness == Fitness::TooSlow {
                ("to run this game at full speed", "the match will be slow")
            } else {
                ("for smooth rollback", "Auto adds input delay")
            };
            format!("{whose} machine is too slow {task} ({frame_ms} ms a frame), so {effect}.")
        }
        N::ChatLine(name, line) => format!("{name}: {line}"),
        N::ChatLineWaits(name) => format!("{name} wrote a line. Press L to read it."),
        N::PlayerLeft(name) => format!("{name} left."),
        N::Ended { role: Role::Host, peer, ending } => {
            format!("{}. The room is still open.", cause_of_ending(true, peer, ending))
        }
        N::Ended { peer, ending, .. } => format!("{}. Back to your own game.", cause_of_ending(false, peer, ending)),
        N::YouLeft { role: Role::Host, other_players: 2.. } => {
            "You left the match, which goes on under another host.".into()
        }
        N::YouLeft { role: Role::Host, .. } => "You closed the room.".into(),
        N::YouLeft { .. } => "You left the match. Back to your own game.".into(),
        N::ChangingGame { role: Role::Host, .. } => {
            "Now close this game and load the next, within 10 minutes. The room opens again by itself.".into()
        }
        N::ChangingGame { host, .. } => format!("{host} is changing the game. You will be told which to load."),

        N::NewHost { earlier, has_left, successor } => {
            let went = if *has_left { "left" } else { "is gone" };
            format!("{earlier} {went}. {} now the host, and the match goes on.", name_is_or_you_are(successor.as_ref()))
        }
        N::PausedHostReplaced { earlier, successor } => format!(
            "{} now the host. The match goes on without {earlier}, who can drop back in.",
            name_is_or_you_are(successor.as_ref())
        ),
        N::AwaitingNewHost { earlier } => {
            format!("The host, {earlier}, left. You watch on if another player takes the room over.")
        }
        N::MatchWentOnWithoutYou { host } => format!("The match went on without you, and {host} is now the host."),
        N::PlayingOnFormerHostsSave => "The match stays on the save that it began on, whoever hosts.".into(),
        N::MayPlayOn => "To go on with the match's game instead, press L and choose Play on.".into(),

        N::Command { host, kind } => format!("{host} {}.", command(*kind)),
        N::MatchHasCheats => "This match has cheats on, so it earns you no achievements meanwhile.".into(),
        N::MatchHasNoMoreCheats => "The match's cheats are off.".into(),
        N::TooManyChanges => "Too many changes are waiting for the other players. Try again in a moment.".into(),
        N::YourPads(Seats::NONE) => "It is another player's turn, until the host passes you a pad.".into(),
        N::YourPads(pads) => format!("You now play {}.", list_of_pads(*pads)),
        N::Paused(name) => format!("{name} paused"),
        N::Crawling => "The game runs so slowly here that the others see you as paused. \
                        Bring its window to the front, or switch off slow motion."
            .into(),
        N::LinkLost(name) => format!("Lost the link to {name}. Reconnecting..."),
        N::Reconnected(name) => format!("Reconnected to {name}."),
        N::LinkTurnedBad(name) => format!("The link to {name} has turned bad. Expect some jumps."),
        N::Slowed(name, Culprit::Link) => {
            format!("The link to {name} keeps holding the game. A cable or more input delay would help.")
        }
        N::Slowed(name, Culprit::TheirComputer) => format!("{name}'s machine is running slowly, which holds the game."),
        N::Slowed(_, Culprit::OurComputer) => {
            "This machine is running slowly, which holds the game. Close other programs.".into()
        }
        N::RelayThrottles(name) => {
            format!("The relay is throttling the link to {name}. Switch voice off, or use a relay of your own.")
        }
        N::InputDelay(1) => "Input delay is now 1 frame.".into(),
        N::InputDelay(frames) => format!("Input delay is now {frames} frames."),
        N::PlayingOnAlone => "Playing on alone. You will be offered your seat when the room is found again.".into(),
        N::PlayingOnWithout { name, may_take_over: true } => format!(
            "Playing on without {name}, who can drop back in. If their game has closed, press L and choose Take over."
        ),
        N::PlayingOnWithout { name, .. } => format!("Playing on without {name}, who can drop back in."),
        N::MatchGoesOnWithout(name) => format!("The match goes on without {name}, who can drop back in."),
        N::AdoptedGameOf(name) => format!("{name} played on meanwhile, and the game goes on from there."),
        N::GameOffered(name) => {
            format!("{name} has played on alone. To go on together from that game, press L and choose Take game.")
        }
        N::MatchResumedFrom(name) => format!("Your interrupted match goes on from {name}'s copy of it."),
        N::JoiningInterruptedMatch(code) => format!("Room {code} has gone on under another host, so you join it."),
        N::HostGoneWhilePlayingOn { host, ending } => {
            format!("{}. Your game goes on until you leave.", cause_of_ending(false, host, ending))
        }
        N::SeatOffered { host } => {
            format!("{host} has a seat for you. To play together again, press L and choose Take a seat.")
        }
        N::DesyncRepaired => {
            "A desync was found, and repaired from the host's game. The details are in your save folder.".into()
        }
        N::SpectatorDesync => "A desync was found, so you watch on from the host's game.".into(),
        N::BrokeDownInMatch => "The emulated console broke down, so the match has ended.".into(),
        N::MatchSummary(summary) => match_summary(summary),

        N::VoiceGivesWay => {
            "The link is too slow for both voice and the game, so the others hear only part of what you say.".into()
        }
        N::MicrophoneFailed(why) => format!("The others can't hear you: {why}. You can still hear them."),
        N::Invited { by, title } => format!("{by} invites you to play {title}. Join from Friends on the room screen."),
        N::FriendAdded(name) => {
            format!("{name} is now a friend. You see each other once both have added the other, with presence on.")
        }
        N::TooManyFriends(most) => format!("You have {most} friends, which is the most. Remove one first."),
        N::PresenceFailed(failure) => network_failure("Presence", failure),

        N::CantPlayReplay(why) => format!("Can't play this replay: {why}."),
        N::CantStartReplay(why) => format!("Can't play this replay: it is damaged ({why})."),
        N::ReplayCommand(kind) => format!("The host {}.", command(*kind)),
        N::ReplayPlayers(names) => format!("Playing: {}.", Vec::from_iter(names.iter().map(Name::as_str)).join(", ")),
        N::ReplayDesync { at_second, resumed_at_second } => format!(
            "A desync from the recorded match at {}. The replay goes on from {}.",
            minutes_and_seconds(*at_second),
            minutes_and_seconds(*resumed_at_second)
        ),
        N::ReplayEndsInDesync { at_second } => {
            format!("The replay can't go on: a desync from the recorded match at {}.", minutes_and_seconds(*at_second))
        }
        N::ReplaySkipsDamage { at_second } => format!(
            "The file is damaged at {}, so the replay skips part of the match and goes on.",
            minutes_and_seconds(*at_second)
        ),
        N::ReplayEndsInDamage => "The replay ends here, where its file is damaged.".into(),
        N::ReplayCantGoOn(why) => format!("The replay can't go on: {why}."),
        N::ReplayEnded { is_cut_off: true } => "The replay ends here, where its file is cut off.".into(),
        N::ReplayEnded { is_cut_off: false } => "The replay has ended.".into(),

        N::File { name, problem } => file_problem(name, problem),
        N::CantUseSystemFolder(error) => {
            format!("Can't use the contra folder in the system folder: {error}. Make it writable.")
        }
        N::TemporaryIdentity(why) => format!("{why} Until then, friends won't know you, and a crash loses your seat."),
        N::NewIdentity(why) => format!("{why} You have a new one, so friends must add you again."),
        N::CantWriteSaveFolder(error) => format!("Can't write to the contra folder in the save folder: {error}."),
        N::CantRecord(error) => format!("Can't record this match in the save folder: {error}."),
        N::CantMoveReplay(error) => format!("Can't move the replay in the save folder: {error}."),
        N::DiskTooSlow => "Can't write a file: the disk is not keeping up.".into(),
        N::DiskTooSlowToRecord => "The replay of this match ends here: the disk is not keeping up.".into(),
        N::SaveKept { which, name } => save_kept(*which, name),
        N::CantKeepSave { name, error } => {
            format!("Can't write contra/saves/{name} in your save folder: {error}.")
        }
    }
}

/// As in "Ada, Ben and Cy".
pub(crate) fn list_of_names(names: &[impl ToString]) -> String {
    match &Vec::from_iter(names.iter().map(ToString::to_string))[..] {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        one_or_none => one_or_none.concat(),
    }
}

fn name_is_or_you_are(name: Option<&Name>) -> String {
    name.map_or("You are".into(), |name| format!("{name} is"))
}

fn list_of_pads(pads: Seats) -> String {
    let numbers = list_of_names(&Vec::from_iter(pads.iter().map(|pad| pad.index() + 1)));
    match pads.len() {
        0 => "the bench".into(),
        1 => format!("pad {numbers}"),
        _ => format!("pads {numbers}"),
    }
}

fn game_change(change: GameChange) -> &'static str {
    match change {
        GameChange::Reset => "reset the game",
        GameChange::LoadState => "load a state",
        GameChange::Cheats => "use cheats",
    }
}

fn command(kind: CommandKind) -> &'static str {
    match kind {
        CommandKind::Reset => "reset the game",
        CommandKind::Load => "loaded a state",
        CommandKind::Start => "started the game",
        CommandKind::Cheats => "changed the cheats",
    }
}

fn conflict(feature: Conflict) -> String {
    match feature {
        Conflict::FastForward => {
            "Fast-forward doesn't work in a match: the game keeps to the other players' pace.".into()
        }
        Conflict::SlowMotion => "Slow motion slows the match for everyone. Switch it off to play at full speed.".into(),
        Conflict::Rewind => "Rewind doesn't work in a match or a replay.".into(),
        Conflict::RunAhead => "Run-ahead is off during replays and online play, which has rollback of its own.".into(),
        Conflict::FrontendNetplay => {
            "RetroArch's own netplay is on, so Contra's stays off. Stop it, then choose Host or Join again.".into()
        }
        Conflict::LightGun(name) => format!(
            "A player has a {name}, which takes the place of pad 2. If several have one, that of the lowest pad counts."
        ),
        Conflict::Achievements => {
            "This frontend may award achievements for a game that you only watch, or that has another player's \
             cheats, and Contra can't stop it. Switch them off."
                .into()
        }
    }
}

fn trouble(role: Role, code: RoomCode, trouble: &Trouble) -> String {
    match trouble {
        Trouble::NoNetwork => "No network. Connect this machine to one; Contra keeps trying.".into(),
        Trouble::NoRelay if role == Role::Host => {
            format!(
                "No relay answers, so room {code} can't be reached from other networks. Check your internet connection."
            )
        }
        Trouble::NoRelay => {
            format!("No relay answers, and no room {code} found yet. Check your internet connection. Still looking.")
        }
        Trouble::InvitesRelay => {
            "The invite's relay is not one that your Network option allows. Set Network to Internet. Still looking."
                .into()
        }
        Trouble::NoRoom => format!(
            "No room {code} found yet. Check the code, and that the host's Network option matches yours. Still looking."
        ),
    }
}

fn network_failure(feature: &str, failure: &NetFailure) -> String {
    match failure {
        NetFailure::Setup(text) => text.clone(),
        NetFailure::NoRelayAllowed => {
            "Network is set to Relay only, but contra.toml leaves no relay. List one under relays.".into()
        }
        NetFailure::BadCertificate => {
            "The relay_certificate in contra.toml has no whole PEM certificate. Copy it again.".into()
        }
        NetFailure::CantListen(Some(0), cause) => {
            format!("Can't listen on the address that you chose: {cause}. Change bind in contra.toml.")
        }
        NetFailure::CantListen(Some(port), cause) => {
            format!("Can't listen on port {port} of the address that you chose: {cause}. Change bind in contra.toml.")
        }
        NetFailure::CantListen(None, cause) => format!("No network: {cause}. Check this machine's connection."),
        NetFailure::CantStart(error) => format!("{feature} can't start: {error}."),
        NetFailure::BrokeDown => "The network code failed. Host or join again.".into(),
    }
}

fn config_problem(problem: &ConfigProblem) -> String {
    match problem {
        ConfigProblem::Misplaced { is_in_save_folder, path } => format!(
            "{path} in the {} folder is misplaced, and is not read. Move it to the system folder itself, then try again.",
            if *is_in_save_folder { "save" } else { "system" }
        ),
        ConfigProblem::TwoFiles { read, unread } => {
            format!("{unread} has settings that are not read, since {read} is beside it. Keep one, then try again.")
        }
        ConfigProblem::CantRead(error) => format!("Can't read contra.toml: {error}. Fix or remove it, then try again."),
        ConfigProblem::TooLarge => format!("contra.toml is {TOO_LARGE}. Fix or remove it, then try again."),
        ConfigProblem::NotText => "Can't read contra.toml as text. Save it as UTF-8, then try again.".into(),
        ConfigProblem::Line(number, mistake) => {
            format!("contra.toml, line {number}: {}. Fix it, then try again.", config_mistake(mistake))
        }
        ConfigProblem::TokenWithoutRelays => {
            "The relay_token in contra.toml is not used, since the file lists no relays of your own.".into()
        }
    }
}

fn config_mistake(mistake: &ConfigMistake) -> String {
    match mistake {
        ConfigMistake::CurlyQuotes => "it has curly quotes, where straight ones are needed".into(),
        ConfigMistake::Syntax(what) => format!("it is not like key = \"value\" ({what})"),
        ConfigMistake::UnknownKey { key, known } => {
            let key = key.as_ref().map_or(String::new(), |key| format!(" `{key}`"));
            format!("unknown key{key}. The keys are {}", list_of_names(known))
        }
        ConfigMistake::RepeatedKey(key) => format!("{key} is set twice"),
        ConfigMistake::NeedsText(key) => format!("{key} must be text in quotes"),
        ConfigMistake::BadBind => "bind must be an IP address, with or without a port".into(),
        ConfigMistake::BadWebPlayer => "web_player must be a page's address that starts with https://".into(),
        ConfigMistake::BadHostAddress => "host_address must be an IP address and port, with a colon between".into(),
        ConfigMistake::BadUrl { key, entry, fault } => {
            let fault = match fault {
                UrlFault::NotHttp => "is not a URL that starts with https:// or http://",
                UrlFault::TlsToBareIpv6 => "needs a host name, since TLS to a bare IPv6 address fails",
                UrlFault::BeyondLoopback => "is not on this machine, and a loopback bind lets nothing leave it",
            };
            format!("entry {entry} of {key} {fault}")
        }
        ConfigMistake::CantReadCertificate(error) => format!("can't read the relay_certificate: {error}"),
        ConfigMistake::CertificateTooLarge => format!("the relay_certificate is {TOO_LARGE}"),
    }
}

fn different_game(theirs: &GameInfo, relation: GameRelation) -> String {
    let relation = match relation {
        GameRelation::OtherRevision => ", another revision of the same title",
        GameRelation::OtherRegion => ", the same title from another region",
        GameRelation::Unknown => "",
    };
    format!("a different game: {}{relation}", theirs.title)
}

fn refused(role: Role, code: RoomCode, refusal: &Refusal, relation: GameRelation, will_rejoin: bool) -> String {
    match refusal {
        Refusal::Locked => format!("Room {code} is locked. Ask the host to unlock it."),
        Refusal::Removed => format!("The host has removed you from room {code}."),
        Refusal::NoSpectators => format!("Room {code} is closed to spectators. Ask the host to let them in."),
        Refusal::NoSitting => "The host lets no spectator take a seat. Ask them to allow it, or watch again.".into(),
        Refusal::CodeInUse => {
            format!("Room code {code} is already in use by another host. Join that room, or change or clear your code.")
        }
        Refusal::TheirsIsOlder => {
            format!("The host has an older version of Contra, and must update before you can join. {WHERE_TO_UPDATE}")
        }
        Refusal::OursIsOlder => {
            format!("The host has a newer version of Contra. Update yours, then join again. {WHERE_TO_UPDATE}")
        }
        Refusal::DifferentGame(theirs) => {
            let next_step = if will_rejoin {
                "Load that one, and Contra joins by itself"
            } else {
                "Load the same one and join again"
            };
            format!("The host is playing {}. {next_step}.", different_game(theirs, relation))
        }
        Refusal::Full if role == Role::Spectator => {
            format!("Room {code} has all the spectators that it takes. Try again later.")
        }
        Refusal::Full => format!("Room {code} is full. Join again when a seat is free."),
    }
}

fn turned_away(refusal: &Refusal, relation: GameRelation) -> String {
    match refusal {
        Refusal::DifferentGame(theirs) => {
            format!("A friend tried to join with {}. They need the same one as you.", different_game(theirs, relation))
        }
        Refusal::TheirsIsOlder => {
            format!("A friend tried to join with an older version of Contra. They must update. {WHERE_TO_UPDATE}")
        }
        Refusal::OursIsOlder => {
            format!("A friend tried to join with a newer version of Contra. Update yours. {WHERE_TO_UPDATE}")
        }
        // Of these, the network reports only a full room: the rest are the host's own rules at work.
        Refusal::Full
        | Refusal::Locked
        | Refusal::Removed
        | Refusal::NoSpectators
        | Refusal::NoSitting
        | Refusal::CodeInUse => "A friend tried to join, but the room is full.".into(),
    }
}

fn cause_of_ending(is_host: bool, peer: &Name, ending: &Ending) -> String {
    match ending {
        Ending::Ours(CloseReason::Desyncs, _) | Ending::Theirs(CloseReason::Desyncs) => format!(
            "The match with {peer} has ended after three desyncs in a minute. \
             Please report the desync folders in your save folder"
        ),
        Ending::Ours(CloseReason::Violation, what) => format!("{peer} was dropped for sending {what}"),
        Ending::Ours(CloseReason::TimedOut, _) if is_host => {
            format!("{peer} has been missing for two minutes, so the seat is free again")
        }
        Ending::Ours(CloseReason::TimedOut, _) => {
            format!("{peer} has been missing for two minutes, so the match has ended")
        }
        Ending::Ours(CloseReason::Removed, _) => format!("You removed {peer}"),
        Ending::Ours(..) => "The emulated console broke down, so the match has ended".into(),
        Ending::Theirs(CloseReason::Removed) if !is_host => format!("{peer} removed you from the room"),
        Ending::Theirs(CloseReason::NoSpectators) => format!("{peer} has closed the room to spectators"),
        Ending::Theirs(CloseReason::Violation) => {
            format!("{peer} dropped the link over a bad message. Both of you should update Contra")
        }
        Ending::Theirs(CloseReason::TimedOut) => format!("{peer} stopped waiting for you"),
        Ending::Theirs(CloseReason::Fault) => format!("{peer}'s game broke down"),
        Ending::Theirs(_) if is_host => format!("{peer} left"),
        Ending::Theirs(_) => format!("The host, {peer}, left"),
    }
}

fn match_summary(summary: &MatchSummary) -> String {
    let MatchSummary { seconds, ping_ms, input_delay, held_percent, reconnections, relayed } = *summary;
    let relayed = match relayed {
        Relayed::Never => "never",
        Relayed::Partly => "partly",
        Relayed::Always => "always",
    };
    format!(
        "Match of {}: ping {ping_ms} ms, delay {input_delay}, held {held_percent:.1}%, reconnections {reconnections}, \
         {relayed} relayed.",
        minutes_and_seconds(seconds)
    )
}

fn save_kept(which: KeptSave, name: &str) -> String {
    let place = format!("in your save folder as contra/saves/{name}");
    match which {
        KeptSave::OfMatch => format!("The match's save is {place}. Yours is untouched."),
        KeptSave::OfGameOnScreen => format!("The save of the game on screen is {place}. Yours is untouched."),
        KeptSave::ForOwner => format!("The match's save is kept for its owner {place}."),
        KeptSave::Earlier => format!("The match writes to your save again. The earlier one is {place}."),
        KeptSave::Replaced => format!("The match's save is now yours. Your old one is {place}."),
    }
}

fn file_problem(name: &str, problem: &FileProblem) -> String {
    let file = format!("contra/{name} in the system folder");
    match problem {
        FileProblem::CantRead(error) => format!("Can't read {file}: {error}."),
        FileProblem::TooLarge => format!("{file} is {TOO_LARGE}, and is left alone. Move it away."),
        FileProblem::CantWrite(error) => format!("Can't write {file}: {error}."),
        FileProblem::FromNewerVersion => format!("{file} is from a newer version, and is left alone. Update Contra."),
        FileProblem::SetAside { new_name } => format!("{file} is damaged, so it was set aside as {new_name}."),
        FileProblem::CantSetAside(error) => format!("{file} is damaged, and can't be set aside: {error}."),
    }
}
