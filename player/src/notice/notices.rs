//! The kinds of notice, with what each needs to know.

use contra_machine::{
    CommandKind, StateError, Unfit,
    replay::{PlaybackError, ReplayError},
};
use contra_netplay::{
    CodeError, Line, Name, RoomCode, Seats,
    room::{InviteError, NetFailure, Refusal, Role, Trouble},
    session::Culprit,
    wire::CloseReason,
};

use super::config_problem::ConfigProblem;
use crate::{fitness::Fitness, game_relation::GameRelation};

/// Why there is no custom palette.
#[derive(Clone, Debug, PartialEq)]
pub enum PaletteProblem {
    /// There is no such file.
    Missing,
    /// The file can't be read, or is no palette, for this reason.
    Unreadable(String),
}

/// Something to tell the player. Its `Display` is the English.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the English for each says it")]
pub enum Notice {
    // Starting up.
    HowToOpenRoomScreen {
        is_going_online: bool,
    },
    BadInvite(InviteSource, InviteError),
    Config(ConfigProblem),
    /// What an edge had to say as it read its files for the network, which passes text along and knows no notices.
    TextFromEdge(String),
    CantUsePalette {
        file: String,
        problem: PaletteProblem,
    },
    RunsInBackground,
    CantRunInBackground {
        file: String,
        why: String,
    },
    CantUsePatch {
        name: String,
        why: String,
    },
    BadSave {
        name: String,
        why: String,
        /// The name of a copy beside it.
        kept_as: Option<String>,
    },
    /// With its name.
    FoundSave(String),
    UsingFoundSave {
        name: String,
        /// The name of the copy of the player's own save, unless that was blank.
        kept_as: Option<String>,
    },
    CantUseFoundSaveNow,
    /// So no found save has replaced it.
    CantKeepOwnSave(String),

    // The game on screen.
    BrokeDownAlone,
    RecoveredFromBug,
    CantSaveState(StateError),
    CantLoadState(StateError),
    StateIsAnotherPlayers,
    /// With the number of codes.
    StateBringsCheats(usize),
    UnlistedCheatsAreOff,
    MatchMovesToAnotherPlayersSave,
    MatchKeepsItsSave,
    /// The game on screen is not the player's own. With `has_other_game`, it is in the state too.
    SavedOwnGame {
        has_other_game: bool,
    },
    LoadedOwnGame,
    PlayingOnCopyOfMatch,
    SaveOffered(OfferedSave),
    OnlyHostMay(GameChange),
    NotInReplay(GameChange),
    SettingWaitsForMatchToEnd,
    Conflict(Conflict),

    // Opening and finding a room.
    BadCode(Role, CodeError),
    HostKeepsSeatForGuest {
        seats: u8,
        pads: u8,
    },
    RoomOpened {
        code: RoomCode,
        seats_kept_for: Vec<Name>,
    },
    RoomIsStillLocked,
    LookingForRoom(RoomCode),
    WaitingForNextGame {
        host: Name,
    },
    HostDidNotComeBack,
    StoppedLooking(RoomCode),
    RoomHasAnotherHost {
        code: RoomCode,
        expected: Name,
    },
    Trouble {
        role: Role,
        code: RoomCode,
        trouble: Trouble,
    },
    NetworkFailed(NetFailure),
    Refused {
        role: Role,
        code: RoomCode,
        refusal: Refusal,
    },
    /// The same for a guest who has played on alone, and stays in that game.
    RefusedWhilePlayingOn(Box<Notice>),
    /// For a host: someone with another version has tried to join.
    TurnedAway {
        is_theirs_older: bool,
    },
    NoSeatFor {
        name: Name,
        may_add_seat: bool,
    },
    GoesOnUnderNewCode {
        earlier: RoomCode,
    },

    // Who is in the room.
    PlayerJoined {
        name: Name,
        pads: Seats,
    },
    PlayerIsBack {
        name: Name,
        pads: Seats,
    },
    YouJoined {
        host: Name,
        pads: Seats,
    },
    YouAreBack {
        host: Name,
    },
    YouAreWatching {
        host: Name,
    },
    SpectatorJoined(Name),
    /// Two or more.
    SpectatorsJoined(Vec<Name>),
    SpectatorsCanHear(bool),
    TooFewSeats {
        seats: usize,
        pads: u8,
    },
    /// With no name, it is this player's.
    SlowComputer {
        whose: Option<Name>,
        fitness: Fitness,
        frame_ms: u128,
    },
    ChatLine(Name, Line),
    PlayerLeft(Name),
    /// This player, in that role, no longer plays with `peer`.
    Ended {
        role: Role,
        peer: Name,
        ending: Ending,
    },
    YouLeft {
        role: Role,
        other_players: usize,
    },
    ChangingGame {
        role: Role,
        host: Name,
    },

    // Taking turns.
    SatOut(Name),
    /// With no name, it is this player.
    NextUp(Option<Name>),
    SeatRemoved {
        host: Name,
    },

    // Which game is played.
    GameProposed {
        host: Name,
        title: Line,
        has_it: bool,
    },
    HostPicked {
        host: Name,
        title: Line,
    },
    NowPlaying(Line),
    /// `relation` is that of the room's game to the one in this player's machine.
    YouLackGame {
        host: Name,
        title: Line,
        relation: GameRelation,
    },
    GuestLacksGame {
        name: Name,
        title: Line,
    },
    /// Each is an inner core's name and version.
    YouLackCore {
        host: Name,
        theirs: Line,
        yours: Line,
    },
    GuestLacksGameOrCore {
        name: Name,
        title: Line,
        core: Line,
    },
    TurnedAwayOtherConsole {
        has_contra_link: bool,
    },
    CoreNeedsLockstep(Line),
    CoreIsUnfit {
        core: Line,
        why: Unfit,
    },
    StateWaitsForYes(Name),
    StateDeclined(Name),
    GuestsAreAskedToTrust,
    GameNotFound {
        title: Line,
        is_for_replay: bool,
    },
    CantOpenGame {
        title: Line,
        why: String,
    },
    /// With the title of the game that the edge has loaded, as the next has.
    LoadedGameWaits(Line),
    StateIsOfLoadedGame(Line),
    PickedStateSaved,
    NoPickedState,
    SavedSinceLeftOff,
    CantUsePickedState(String),

    // A change of host.
    /// With no `successor`, it is this player.
    NewHost {
        earlier: Name,
        has_left: bool,
        successor: Option<Name>,
    },
    /// The same, after the guests have played on without a paused host.
    PausedHostReplaced {
        earlier: Name,
        successor: Option<Name>,
    },
    AwaitingNewHost {
        earlier: Name,
    },
    MatchWentOnWithoutYou {
        host: Name,
    },
    PlayingOnFormerHostsSave,
    MayPlayOn,

    // In a match.
    Command {
        host: Name,
        kind: CommandKind,
    },
    MatchHasCheats,
    MatchHasNoMoreCheats,
    TooManyChanges,
    YourPads(Seats),
    /// Their frontend has stopped.
    Paused(Name),
    PausedForAll(Name),
    Resumed,
    AsksToGoBack {
        name: Name,
        seconds: u8,
        is_for_you: bool,
    },
    NothingToGoBackTo,
    /// This player's own frontend runs so few frames that it counts as paused.
    Crawling,
    LinkLost(Name),
    Reconnected(Name),
    LinkTurnedBad(Name),
    Slowed(Name, Culprit),
    RelayThrottles(Name),
    InputDelay(u8),
    PlayingOnAlone,
    PlayingOnWithout {
        name: Name,
        may_take_over: bool,
    },
    MatchGoesOnWithout(Name),
    AdoptedGameOf(Name),
    GameOffered(Name),
    MatchResumedFrom(Name),
    JoiningInterruptedMatch(RoomCode),
    HostGoneWhilePlayingOn {
        host: Name,
        ending: Ending,
    },
    SeatOffered {
        host: Name,
    },
    SeatOfferedInOtherGame {
        host: Name,
        title: Line,
    },
    DesyncRepaired,
    SpectatorDesync,
    BrokeDownInMatch,
    MatchSummary(MatchSummary),

    // Voice and friends.
    VoiceGivesWay,
    MicrophoneFailed(String),
    Invited {
        by: Name,
        title: Line,
    },
    FriendAsked {
        name: Name,
        is_here: bool,
    },
    AsksToBeFriends(Name),
    NowFriends {
        name: Name,
        offers_presence: bool,
    },
    FriendDeclined(Name),
    TooManyFriends(usize),
    PresenceFailed(NetFailure),

    // Replays.
    CantPlayReplay(ReplayError),
    CantStartReplay(StateError),
    ReplayCommand(CommandKind),
    ReplayPlayers(Vec<Name>),
    ReplayDesync {
        at_second: u64,
        resumed_at_second: u64,
    },
    ReplayEndsInDesync {
        at_second: u64,
    },
    ReplaySkipsDamage {
        at_second: u64,
    },
    ReplayEndsInDamage,
    ReplayCantGoOn(PlaybackError),
    ReplayEnded {
        is_cut_off: bool,
    },

    // Files. Each `String` alone is the system's error.
    /// About one of the player's own files in the system folder.
    File {
        name: String,
        problem: FileProblem,
    },
    CantUseSystemFolder(String),
    /// With the notice that says why the `identity` file can't be used.
    TemporaryIdentity(Box<Notice>),
    /// With the notice that says what became of the old one.
    NewIdentity(Box<Notice>),
    CantWriteSaveFolder(String),
    CantRecord(String),
    CantMoveReplay(String),
    DiskTooSlow,
    DiskTooSlowToRecord,
    SaveKept {
        which: KeptSave,
        name: String,
    },
    CantKeepSave {
        name: String,
        error: String,
    },
}

impl Notice {
    /// Logs get posted in public, so chat must reach none. No other notice has anything private: no invite, address or
    /// token.
    pub fn is_chat(&self) -> bool {
        matches!(self, Self::ChatLine(..))
    }
}

/// Where an invite was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InviteSource {
    /// In `CONTRA_INVITE`.
    Environment,
    /// In `contra.toml`.
    Config,
}

/// Something that only the owner of the game on screen may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum GameChange {
    Reset,
    LoadState,
    Cheats,
}

/// A feature of the frontend that can't be had together with online play or a replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the English for each says it")]
pub enum Conflict {
    FastForward,
    SlowMotion,
    Rewind,
    RunAhead,
    FrontendNetplay,
    /// A light gun, by the console's name for it, leaves no room for a second pad or for another gun.
    LightGun(&'static str),
    Achievements,
}

/// Who ended two players' play together, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// This player did. For a violation, the text says what the other sent.
    Ours(CloseReason, String),
    /// The other player did.
    Theirs(CloseReason),
}

impl Ending {
    /// What the other player has to be told.
    pub(crate) fn reason_to_send(&self) -> Option<CloseReason> {
        match self {
            Self::Ours(reason, _) => Some(*reason),
            Self::Theirs(_) => None,
        }
    }
}

/// What is wrong with one of the player's own files. Each `String` alone is the system's error.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the English for each says it")]
pub enum FileProblem {
    CantRead(String),
    TooLarge,
    CantWrite(String),
    FromNewerVersion,
    SetAside { new_name: String },
    CantSetAside(String),
}

impl FileProblem {
    /// For an error from reading a text file.
    pub fn from_reading(error: &std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::FileTooLarge {
            Self::TooLarge
        } else {
            Self::CantRead(error.to_string())
        }
    }
}

/// A battery save that has been written to a file of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeptSave {
    /// That of this match, or of the last.
    OfMatch,
    /// That of a game which the player plays alone, on another's save.
    OfGameOnScreen,
    /// That of a match whose owner is not storing it. The file is kept up to date.
    ForOwner,
    /// The player's own, from before their match went on writing to it.
    Earlier,
    /// The player's own, from before they chose Use save.
    Replaced,
    /// The player's own, from before their game went back to an earlier moment.
    BeforeGoingBack,
}

/// Why a match's save is only offered to its owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OfferedSave {
    /// Their own has changed since the match last wrote it.
    OfMatch,
    /// Another host has loaded a state or used a cheat.
    OfAlteredMatch,
}

/// A finished match in a few figures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MatchSummary {
    /// Its length.
    pub seconds: u64,
    /// The median.
    pub ping_ms: usize,
    /// The median, in frames.
    pub input_delay: usize,
    /// Of frames on which the game stood still, apart from pauses and lost links.
    pub held_percent: f64,
    /// How often a lost link came back.
    pub reconnections: u32,
    /// How much of it went through a relay.
    pub relayed: Relayed,
}

/// How much of a match went through a relay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Relayed {
    Never,
    Partly,
    Always,
}
