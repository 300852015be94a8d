//! The English for every notice: the cause, and what to do next.

mod files;
mod lists;
mod rooms;

use std::fmt;

use contra_machine::{CommandKind, StateError};
use contra_netplay::{CodeError, Name, Seats, room::Role, session::Culprit, wire::CloseReason};

pub(crate) use self::lists::list_of_names;
use self::{
    files::{config_problem, file_problem, save_kept},
    lists::{list_of_pads, name_is_or_you_are},
    rooms::{
        WHERE_TO_UPDATE, cause_of_ending, console, different_game, match_summary, network_failure, refused, trouble,
    },
};
use super::notices::{Conflict, Ending, GameChange, InviteSource, Notice, OfferedSave, PaletteProblem};
use crate::{fitness::Fitness, time_text::minutes_and_seconds};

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
            format!("{purpose}, press L (Q key), or hold Select + Down for a second.")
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
            format!("Found the save {name}. To play from a copy of it, press L (Q key) and choose Other saves.")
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
            format!("This state has {cheats} on. To switch {them} off, press L (Q key) and choose Cheats off.")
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
            "This is your own game. For the match that was on screen, press L (Q key) and choose Play on.".into()
        }
        N::PlayingOnCopyOfMatch => "You play on a private copy of the match. Reset to go back to your own save.".into(),
        N::SaveOffered(why) => {
            let why = match why {
                OfferedSave::OfMatch => "Your save has changed since this match wrote it",
                OfferedSave::OfAlteredMatch => "Another host has loaded a state or used a cheat",
            };
            format!("{why}, so yours is untouched. For the match's, press L (Q key) and choose Use save.")
        }
        N::OnlyHostMay(change) => format!("Only the host can {} in a match.", game_change(*change)),
        N::NotInReplay(change) => {
            format!("You can't {} in a replay. Press B (Z key) to stop it.", game_change(*change))
        }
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
        N::Refused { role, code, refusal } => refused(*role, *code, refusal),
        N::RefusedWhilePlayingOn(refused) => format!("{refused} Your game goes on until you leave."),
        N::TurnedAway { is_theirs_older: true } => {
            format!("A friend tried to join with an older version of Contra. They must update. {WHERE_TO_UPDATE}")
        }
        N::TurnedAway { is_theirs_older: false } => {
            format!("A friend tried to join with a newer version of Contra. Update yours. {WHERE_TO_UPDATE}")
        }
        N::NoSeatFor { name, may_add_seat } => {
            let name = if name.as_str().is_empty() { "A friend" } else { name.as_str() };
            let remedy = if *may_add_seat { " For another seat, press L (Q key) and choose Seats." } else { "" };
            format!("{name} tried to join, but the room is full.{remedy}")
        }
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
        N::PlayerLeft(name) => format!("{name} left."),
        N::Ended { role: Role::Host, peer, ending: Ending::Theirs(CloseReason::ChangingGame) } => {
            format!("{peer} has gone to load the game. Their seat is kept.")
        }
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
        N::ChangingGame { host, .. } => format!("{host} is changing the game. You keep your place."),

        N::SatOut(name) => format!("{name} sits out."),
        N::NextUp(name) => format!("{} next up.", name_is_or_you_are(name.as_ref())),
        N::SeatRemoved { host } => format!("{host} has removed a seat, so you sit out, and are in the queue."),

        N::GameProposed { host, title, has_it } => {
            format!("{host} proposes {title}. You {} it.", if *has_it { "have" } else { "don't have" })
        }
        N::HostPicked { host, title } => format!("{host} picked {title}."),
        N::NowPlaying(title) => format!("Now playing {title}."),
        N::YouLackGame { host, title, relation } => {
            format!(
                "{host} is playing {}. It is not among your games. Load it, and you keep your place.",
                different_game(title, *relation)
            )
        }
        N::GuestLacksGame { name, title } => {
            format!("{name} has a different game, and no copy of {title}. They keep their place.")
        }
        N::YouLackCore { host, theirs, yours } => {
            format!(
                "{host} plays this game in {theirs}, and you have {yours}. You both need the same core and version."
            )
        }
        N::GuestLacksGameOrCore { name, title, core } => {
            format!("{name} has a different game than {title}, or another core or version than {core}.")
        }
        N::TurnedAwayOtherConsole { has_contra_link } => {
            format!("A friend tried to join with {}. They need your game and core.", console(*has_contra_link))
        }
        N::CoreNeedsLockstep(core) => {
            format!("{core} can't undo frames exactly and quickly, so matches use lockstep, with more input delay.")
        }
        N::CoreIsUnfit { core, why } => format!("{core} can't be played online: {why}. Try another core."),
        N::StateWaitsForYes(name) => {
            format!("{name}'s game is loaded only after your Yes. To give it, press L (Q key) and choose Answer.")
        }
        N::StateDeclined(name) => format!("You left the room, since you have not agreed to load {name}'s game."),
        N::GuestsAreAskedToTrust => "The match goes on when the others have agreed to load your game.".into(),
        N::GameNotFound { title, is_for_replay: true } => {
            format!("This replay is of {title}, which is not among your games. Put that game beside it.")
        }
        N::GameNotFound { title, is_for_replay: false } => format!("{title} is no longer among your games."),
        N::CantOpenGame { title, why } => format!("Can't load {title}: {}.", why.trim_end_matches('.')),
        N::LoadedGameWaits(title) => {
            format!(
                "RetroArch's save, states and achievements stay with {title}. Contra keeps this game's save and states."
            )
        }
        N::StateIsOfLoadedGame(title) => {
            format!("RetroArch's states are those of {title}. For this game's, press L (Q key) and choose More.")
        }
        N::PickedStateSaved => "The state is saved.".into(),
        N::SavedSinceLeftOff => {
            "The game has saved since you left it here, so that state would undo your progress.".into()
        }
        N::NoPickedState => "There is no such state of this game yet.".into(),
        N::CantUsePickedState(error) => format!("Can't use contra/states in the save folder: {error}."),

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
        N::MayPlayOn => "To go on with the match's game instead, press L (Q key) and choose Play on.".into(),

        N::Command { host, kind } => format!("{host} {}.", command(*kind)),
        N::MatchHasCheats => "This match has cheats on, so it earns you no achievements meanwhile.".into(),
        N::MatchHasNoMoreCheats => "The match's cheats are off.".into(),
        N::TooManyChanges => "Too many changes are waiting for the other players. Try again in a moment.".into(),
        N::YourPads(Seats::NONE) => "It is another player's turn, until you are passed a pad.".into(),
        N::YourPads(pads) => format!("You now play {}.", list_of_pads(*pads)),
        N::Paused(name) => format!("{name} paused"),
        N::PausedForAll(name) => format!("{name} paused the game. Any player can resume it."),
        N::Resumed => "The game goes on.".into(),
        N::AsksToGoBack { name, seconds, is_for_you } => {
            let next_step =
                if *is_for_you { "To say yes or no, press L (Q key) and choose Answer." } else { "The host decides." };
            format!("{name} asks to go back {seconds} s. {next_step}")
        }
        N::NothingToGoBackTo => "There is nothing to go back to yet.".into(),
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
            "Playing on without {name}, who can drop back in. If their game has closed, press L (Q key) and choose Take over."
        ),
        N::PlayingOnWithout { name, .. } => format!("Playing on without {name}, who can drop back in."),
        N::MatchGoesOnWithout(name) => format!("The match goes on without {name}, who can drop back in."),
        N::AdoptedGameOf(name) => format!("{name} played on meanwhile, and the game goes on from there."),
        N::GameOffered(name) => {
            format!(
                "{name} has played on alone. To go on together from that game, press L (Q key) and choose Take game."
            )
        }
        N::MatchResumedFrom(name) => format!("Your interrupted match goes on from {name}'s copy of it."),
        N::JoiningInterruptedMatch(code) => format!("Room {code} has gone on under another host, so you join it."),
        N::HostGoneWhilePlayingOn { host, ending } => {
            format!("{}. Your game goes on until you leave.", cause_of_ending(false, host, ending))
        }
        N::SeatOffered { host } => {
            format!("{host} has a seat for you. To play together again, press L (Q key) and choose Take a seat.")
        }
        N::SeatOfferedInOtherGame { host, title } => {
            format!(
                "{host} is playing a different game: {title}. To leave yours for it, press L (Q key) and choose Take a seat."
            )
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
        N::Invited { by, title } => format!("{by} invites you to play {title}. To join, press L (Q key)."),
        N::FriendAsked { name, is_here: true } => format!("You have asked {name} to be friends."),
        N::FriendAsked { name, is_here: false } => {
            format!("{name} will be asked to be friends when you next play together.")
        }
        N::AsksToBeFriends(name) => {
            format!("{name} asks to be friends. To say yes or no, press L (Q key) and choose Answer.")
        }
        N::NowFriends { name, offers_presence } => {
            let offer =
                if *offers_presence { " To see each other online, press L (Q key) and choose Answer." } else { "" };
            format!("You and {name} are now friends.{offer}")
        }
        N::FriendDeclined(name) => format!("{name} has not added you as a friend."),
        N::TooManyFriends(most) => format!("You have {most} friends, which is the most. Remove one first."),
        N::PresenceFailed(failure) => network_failure("Presence", failure),

        N::CantPlayReplay(why) => format!("Can't play this replay: {why}."),
        N::CantStartReplay(why @ (StateError::OtherCore(_) | StateError::WrongSize)) => {
            format!("Can't play this replay: {why}.")
        }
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
        CommandKind::GoBack => "took the game back",
        CommandKind::PlugIn => "changed the number of pads",
    }
}

fn conflict(feature: Conflict) -> String {
    match feature {
        Conflict::FastForward => {
            "Fast-forward doesn't work in a match: the game keeps to the other players' pace.".into()
        }
        Conflict::SlowMotion => "Slow motion slows the match for everyone. Switch it off to play at full speed.".into(),
        Conflict::Rewind => "Rewind doesn't work in a match, a replay or a picked game.".into(),
        Conflict::RunAhead => {
            "Run-ahead is off during replays, picked games and online play. Contra has a run-ahead of its own.".into()
        }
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
