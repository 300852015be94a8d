//! How much each notice matters, and which notices outdate each other.

use contra_netplay::{Name, room::Role};

use super::notices::Notice;

/// How a notice is to be shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Importance {
    /// The status line, the overlay or a panel in the picture says it, so it is only for the log.
    ShownElsewhere,
    /// It has done its job once the room screen is open.
    Hint,
    /// Another player's words.
    Chat,
    /// It is soon out of date.
    News,
    /// Something has gone wrong or is about a save, so it waits until it has been seen.
    Problem,
}

/// What a notice is about. A newer one replaces any older one on the same subject.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// Whether and how this player is in a room.
    Room,
    /// Where another player is, and how their link is.
    Player(Name),
    /// Being friends with that player.
    Friendship(Name),
    /// Who is watching.
    Spectators,
    /// Which pads this player has.
    Pads,
    /// Who is next up.
    Queue,
    /// Which game is played.
    Game,
    /// What has last been done to the game on screen.
    Command,
    /// How a replay is going.
    Replay,
}

impl Notice {
    /// How it is to be shown.
    pub fn importance(&self) -> Importance {
        use Notice as N;
        match self {
            N::LookingForRoom(_)
            | N::WaitingForNextGame { .. }
            | N::InputDelay(_)
            | N::LinkLost(_)
            | N::Paused(_)
            | N::PausedForAll(_)
            | N::Resumed
            | N::AsksToGoBack { .. } => Importance::ShownElsewhere,
            N::HowToOpenRoomScreen { .. }
            | N::RoomOpened { .. }
            | N::FoundSave(_)
            | N::AsksToBeFriends(_)
            | N::Invited { .. }
            | N::SeatOffered { .. }
            | N::GameOffered(_)
            | N::StateWaitsForYes(_)
            | N::MayPlayOn => Importance::Hint,
            N::ChatLine(..) => Importance::Chat,
            N::BadInvite(..)
            | N::Config(_)
            | N::TextFromEdge(_)
            | N::CantUsePalette { .. }
            | N::CantRunInBackground { .. }
            | N::CantUsePatch { .. }
            | N::BadSave { .. }
            | N::CantKeepOwnSave(_)
            | N::BrokeDownAlone
            | N::RecoveredFromBug
            | N::CantSaveState(_)
            | N::CantLoadState(_)
            | N::SaveOffered(_)
            | N::BadCode(..)
            | N::Trouble { .. }
            | N::NetworkFailed(_)
            | N::RefusedWhilePlayingOn(_)
            | N::YouLackGame { .. }
            | N::YouLackCore { .. }
            | N::CoreIsUnfit { .. }
            | N::GameNotFound { .. }
            | N::CantOpenGame { .. }
            | N::CantUsePickedState(_)
            | N::BrokeDownInMatch
            | N::MicrophoneFailed(_)
            | N::PresenceFailed(_)
            | N::CantPlayReplay(_)
            | N::CantStartReplay(_)
            | N::File { .. }
            | N::CantUseSystemFolder(_)
            | N::TemporaryIdentity(_)
            | N::NewIdentity(_)
            | N::CantWriteSaveFolder(_)
            | N::CantRecord(_)
            | N::CantMoveReplay(_)
            | N::DiskTooSlow
            | N::DiskTooSlowToRecord
            | N::CantKeepSave { .. } => Importance::Problem,
            _ => Importance::News,
        }
    }

    /// What it is about, if a later notice could outdate it.
    pub fn subject(&self) -> Option<Subject> {
        use Notice as N;
        Some(match self {
            N::Ended { role: Role::Host, peer: name, .. }
            | N::PlayerJoined { name, .. }
            | N::PlayerIsBack { name, .. }
            | N::PlayerLeft(name)
            | N::SatOut(name)
            | N::SpectatorJoined(name)
            | N::NoSeatFor { name, .. }
            | N::GuestLacksGame { name, .. }
            | N::Paused(name)
            | N::LinkLost(name)
            | N::Reconnected(name)
            | N::LinkTurnedBad(name)
            | N::Slowed(name, _)
            | N::RelayThrottles(name)
            | N::PlayingOnWithout { name, .. }
            | N::MatchGoesOnWithout(name)
            | N::GameOffered(name) => Subject::Player(name.clone()),
            N::BadCode(..)
            | N::RoomOpened { .. }
            | N::LookingForRoom(_)
            | N::WaitingForNextGame { .. }
            | N::HostDidNotComeBack
            | N::StoppedLooking(_)
            | N::Trouble { .. }
            | N::NetworkFailed(_)
            | N::Refused { .. }
            | N::RefusedWhilePlayingOn(_)
            | N::YouJoined { .. }
            | N::YouAreBack { .. }
            | N::YouAreWatching { .. }
            | N::Ended { .. }
            | N::YouLeft { .. }
            | N::NewHost { .. }
            | N::PausedHostReplaced { .. }
            | N::AwaitingNewHost { .. }
            | N::PlayingOnAlone
            | N::SeatOffered { .. }
            | N::SeatOfferedInOtherGame { .. } => Subject::Room,
            N::FriendAsked { name, .. }
            | N::AsksToBeFriends(name)
            | N::NowFriends { name, .. }
            | N::FriendDeclined(name)
            | N::Invited { by: name, .. } => Subject::Friendship(name.clone()),
            N::SpectatorsJoined(_) => Subject::Spectators,
            N::YourPads(_) | N::SeatRemoved { .. } => Subject::Pads,
            N::NextUp(_) => Subject::Queue,
            N::GameProposed { .. }
            | N::HostPicked { .. }
            | N::NowPlaying(_)
            | N::YouLackGame { .. }
            | N::GameNotFound { .. }
            | N::ChangingGame { .. } => Subject::Game,
            N::Command { .. } | N::NothingToGoBackTo | N::PickedStateSaved | N::NoPickedState => Subject::Command,
            N::ReplayCommand(_) | N::ReplayPlayers(_) | N::ReplayEnded { .. } => Subject::Replay,
            _ => return None,
        })
    }
}
