//! A change of host. The session elects the successor, and the room follows its result.

use contra_machine::Machine;
use contra_netplay::{Peer, room::NetCommand};

use super::state::{Phase, Room};
use crate::{context::Context, notice::Notice};

impl<M: Machine> Room<M> {
    /// The session has made that player, who may be this one, the host.
    pub(super) fn change_host(&mut self, context: &mut Context<M>, host: Peer) {
        let Phase::InMatch(current) = &mut self.phase else { return };
        let earlier = self.lobby.host_name();
        let has_left = current.host_left_because.take().is_some();
        let successor = (host != self.lobby.me()).then(|| self.lobby.name_of(host));
        context.notify(if !has_left && current.was_paused(self.lobby.host()) {
            Notice::PausedHostReplaced { earlier, successor }
        } else {
            Notice::NewHost { earlier, has_left, successor }
        });
        self.lobby.change_host(host);
        self.trust.note_election();
        self.spectator_notices.start_over();
        if !self.lobby.is_hosting() {
            return context.network.send(NetCommand::ChangeHost(host));
        }

        let guests = Vec::from_iter(current.session.players());
        self.lobby.change_roster(|roster| {
            roster.members.retain(|member| member.peer == host || guests.contains(&member.peer))
        });
        if !current.save().battery().is_empty() && !current.save().is_stored_here {
            context.notify(Notice::PlayingOnFormerHostsSave);
        }
        if !guests.is_empty() && !context.runner.machine().vets_states() {
            context.notify(Notice::GuestsAreAskedToTrust);
        }
        // Where players take turns, it may be the turn of one who is now gone.
        if guests.is_empty() && current.session.wiring().takes_turns() {
            current.rewire(context, self.lobby.wiring_when_alone());
        }
        self.is_taken_over = true;
        self.invite_received = None;
        context.network.send(NetCommand::BecomeHost(guests, self.admission_rules()));
    }
}
