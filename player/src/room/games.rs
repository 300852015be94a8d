//! Which game a room plays: proposing one, going on with it over the same links, and those who lack it.

use std::time::Duration;

use contra_machine::Machine;
use contra_netplay::{
    Line, Peer,
    session::Links,
    wire::{Answers, GameInfo, RoomsGame},
};

use super::state::{Phase, Room};
use crate::{
    context::Context,
    game_finder::Purpose,
    game_relation,
    library::LibraryGame,
    notice::Notice,
    online_match::{Match, MatchStart},
};

/// Between two matches of a room, the last picture stays for this long at most. The player's own game would only flash by.
const TIME_BETWEEN_MATCHES: Duration = Duration::from_secs(3);

pub(super) fn library_game(info: &GameInfo) -> LibraryGame {
    LibraryGame { id: info.id, title: info.title.clone() }
}

impl<M: Machine> Room<M> {
    /// For a host: asks everyone whether they have that game, or withdraws the question.
    pub(crate) fn propose(&mut self, game: Option<LibraryGame>) {
        if self.lobby.is_hosting() {
            let info = game.map(|LibraryGame { id, title }| GameInfo { id, title, ..GameInfo::default() });
            self.lobby.change_roster(|roster| roster.proposed = info);
        }
    }

    /// Ends any match, so that the machine can be given another game. Pass the result to [`Self::begin_round`].
    pub(crate) fn end_round(&mut self, context: &mut Context<M>) -> Option<Links> {
        let mut links = None;
        if let Phase::InMatch(current) = &mut self.phase {
            links = Some(current.session.take_links());
            self.finish_match_before_next(context);
        }
        context.end_takeover(None);
        if std::mem::take(&mut self.is_taken_over) {
            self.party.take_if(|party| party.others.is_empty());
        }
        links
    }

    /// For a match that another follows at once, with the seats as they are.
    pub(super) fn finish_match_before_next(&mut self, context: &mut Context<M>) {
        if let Some(current) = self.match_on_screen_mut() {
            current.has_sequel = true;
            self.holds_picture_until = Some(context.now() + TIME_BETWEEN_MATCHES);
        }
        self.drop_match(context);
    }

    /// Goes on with the game that is now in the machine. A host makes it the room's.
    pub(crate) fn begin_round(&mut self, context: &mut Context<M>, links: Option<Links>) {
        if self.lobby.is_hosting() {
            self.lobby.begin_round(context.game_info.clone());
            self.publish_admission(context);
        }
        if let Some(links) = links {
            self.phase = Phase::InMatch(Box::new(Match::new(context, &self.lobby, MatchStart::LastRounds(links))));
        }
    }

    /// Whether the player's own game should stand still, since a match is about to come on screen.
    pub(crate) fn holds_picture(&self, context: &Context<M>) -> bool {
        self.holds_picture_until.is_some_and(|until| context.now() < until) && context.games.lacked().is_none()
    }

    /// The inner core that the host runs this same game in, if this guest or spectator has another core or version.
    pub(super) fn lacked_core(&self, own_game: &GameInfo) -> Option<&Line> {
        let hosts = &self.lobby.roster().played.as_ref()?.info;
        (hosts.id == own_game.id && hosts.core != own_game.core).then_some(&hosts.core)
    }

    /// Call this on every frame of a match, before the lobby transmits.
    pub(super) fn update_games(&mut self, context: &mut Context<M>) {
        if self.lobby.is_hosting() {
            return self.tell_who_lacks_game(context);
        }
        let lacked_core = self.lacked_core(&context.game_info).cloned();
        if lacked_core.is_none() {
            self.follow_rooms_game(context);
        }
        let Some(current) = self.current_match() else { return };
        let roster = self.lobby.roster();
        let has_played = match context.games.lacked() {
            _ if current.is_of_rooms_game(&self.lobby) => Some(true),
            Some(_) => Some(false),
            None => lacked_core.is_some().then_some(false),
        };
        let proposed = roster.proposed.as_ref().and_then(|game| match self.answers.proposed {
            Some((id, has_it)) if id == game.id => Some((id, has_it)),
            _ if game.id == context.game_info.id => Some((game.id, true)),
            _ => Some((game.id, context.games.has(game.id)?)),
        });
        let answers = Answers { played: self.lobby.round().zip(has_played), proposed };
        let earlier = std::mem::replace(&mut self.answers, answers);
        let host = || self.lobby.host_name();
        if let (Some(RoomsGame { info, .. }), Some(false)) = (&roster.played, has_played)
            && answers.played != earlier.played
        {
            let relation = game_relation::between(&context.game_info, info);
            context.notify(match lacked_core {
                Some(theirs) => Notice::YouLackCore { host: host(), theirs, yours: context.game_info.core.clone() },
                None => Notice::YouLackGame { host: host(), title: info.title.clone(), relation },
            });
        }
        if let (Some(game), Some((_, has_it))) = (&roster.proposed, proposed)
            && proposed != earlier.proposed
        {
            context.notify(Notice::GameProposed { host: host(), title: game.title.clone(), has_it });
        }
        self.lobby.answer(answers);
    }

    /// For a guest or spectator: enters the room's round if the machine has its game, and otherwise asks for that game.
    fn follow_rooms_game(&mut self, context: &mut Context<M>) {
        let (Phase::InMatch(current), Some(played)) = (&mut self.phase, &self.lobby.roster().played) else { return };
        self.round_offered.take_if(|_| current.is_of_rooms_game(&self.lobby) || !current.session.is_playing_on());
        if current.is_of_rooms_game(&self.lobby) {
            self.gives_game_up &= current.session.is_playing_on();
            self.has_had_place |= current.session.is_playing();
            return;
        }
        let (round, has_game) = (played.round, played.info.id == context.game_info.id);
        let is_of_earlier_game = current.round().is_some() || !has_game && current.session.is_playing();
        // A game that has been played alone is replaced only by the player's choice.
        if is_of_earlier_game && current.session.is_playing_on() && !self.gives_game_up {
            if self.round_offered.replace(round) != Some(round) {
                context.notify(Notice::SeatOfferedInOtherGame {
                    host: self.lobby.host_name(),
                    title: played.info.title.clone(),
                });
            }
            return;
        }
        if has_game {
            context.games.wanted.take_if(|wanted| wanted.purpose == Purpose::Room);
        } else if context.games.wanted.as_ref().is_none_or(|wanted| wanted.game.id != played.info.id) {
            context.games.want(&library_game(&played.info), Purpose::Room);
            if self.has_had_place {
                context.notify(Notice::HostPicked { host: self.lobby.host_name(), title: played.info.title.clone() });
            }
        }
        if is_of_earlier_game {
            let links = self.end_round(context);
            self.begin_round(context, links);
        }
        if has_game && let Phase::InMatch(current) = &mut self.phase {
            current.enter_round(round);
        }
    }

    fn tell_who_lacks_game(&mut self, context: &mut Context<M>) {
        let lacks_it = |peer: &Peer| self.lobby.has_rooms_game(*peer) == Some(false);
        self.known_to_lack_game.retain(lacks_it);
        while let Some(member) =
            self.lobby.others().find(|member| lacks_it(&member.peer) && !self.known_to_lack_game.contains(&member.peer))
        {
            self.known_to_lack_game.push(member.peer);
            let (name, GameInfo { title, core, .. }) = (member.shown_name(), context.game_info.clone());
            let notice = match core.as_str() {
                "" => Notice::GuestLacksGame { name, title },
                _ => Notice::GuestLacksGameOrCore { name, title, core },
            };
            if self.repeats.allows(context.now(), &notice) {
                context.notify(notice);
            }
        }
    }
}
