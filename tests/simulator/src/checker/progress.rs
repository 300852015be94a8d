//! A match goes on at full speed, and every press reaches it.

use contra_netplay::{Pad, SEATS, room::Role};
use contra_player::ui::Connection;

use crate::{clock::secs, computer::Computer, toy::PERIOD, world::World};

impl World {
    /// Plays for 3 s, in which every running computer must confirm frames at nearly full speed, and the host of each guest
    /// must go on agreeing with its hashes.
    pub fn converges(&mut self) -> Result<(), String> {
        const TIME: std::time::Duration = secs(3);
        // Hashes are compared every 50 frames.
        const LEAST_AGREEMENTS: usize = 3;
        let least_frames = (TIME.div_duration_f32(PERIOD) * 5.0 / 6.0) as usize;
        let progress = |computer: &Computer| (computer.history.frame_count(), computer.history.agreements.len());
        let before = Vec::from_iter(self.computers.iter().map(progress));
        self.play(TIME);
        for (computer, (frames_before, agreements_before)) in self.computers.iter().zip(before) {
            let (frames, agreements) = progress(computer);
            let (frames, agreements) = (frames - frames_before, agreements - agreements_before);
            let lacks_agreements = computer.role_in_match() == Some(Role::Guest) && agreements < LEAST_AGREEMENTS;
            if computer.is_running() && (frames < least_frames || lacks_agreements) {
                return Err(format!("{} confirmed {frames} frames and {agreements} hashes in {TIME:?}", computer.name));
            }
        }
        Ok(())
    }

    /// [`Self::kept_every_press`] will look only at those from now on.
    pub fn forget_presses(&mut self) -> &mut Self {
        for computer in &mut self.computers {
            computer.hands.pressed.clear();
        }
        self
    }

    /// Lets go of the pads, and plays until that is confirmed. Each scripted or random press must then be in the host's game,
    /// once and in order. The seats must have had the pads of their own numbers meanwhile.
    pub fn kept_every_press(&mut self) -> Result<(), String> {
        for computer in &mut self.computers {
            computer.hands.rest();
        }
        self.play(secs(2));
        for who in self.everyone().filter(|&who| matches!(self[who].role_in_match(), Some(Role::Host | Role::Guest))) {
            let host = &self[self.network.host_of(who).ok_or("a player has no host")?];
            for row in self[who].room().seats.iter().filter(|row| row.connection == Connection::Own) {
                let pads = host.history.frames().map(|frame| frame.input.pads);
                let mut played = Vec::from_iter(
                    [[Pad::default(); SEATS]].into_iter().chain(pads).map(|pads| pads[row.seat].buttons),
                );
                played.dedup();
                let pressed = Vec::from_iter(self[who].hands.pressed.iter().map(|held| held[row.local_pad]));
                if !played.ends_with(&pressed) {
                    let kept = played.iter().rev().zip(pressed.iter().rev()).take_while(|(a, b)| a == b).count();
                    let name = self[who].name;
                    return Err(format!("of {name}'s {} presses, the game got only the last {kept}", pressed.len()));
                }
            }
        }
        Ok(())
    }
}
