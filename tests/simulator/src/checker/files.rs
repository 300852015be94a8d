//! Every replay plays to its end as it was recorded, and every file of the player's own can be read.

use contra_machine::{
    Machine, Runner,
    replay::{Playback, PlaybackEvent, Replay, ReplayEnd, ReplayError},
};
use contra_netplay::session::Visibility;
use contra_player::storage::{
    Contents, Files, Folder, FriendList, MatchNotes, Party, Preferences, Stored, UnclosedRooms,
};
use web_time::Instant;

use crate::{clock::VirtualClock, computer::Computer, disk::Disk, toy::Toy, world::World};

fn play_replay(computer: &Computer, file: &[u8]) -> Result<(), String> {
    for &game in &computer.games_played {
        let clock = VirtualClock::new(Instant::now());
        let toy = Toy::new(game, computer.frame_cost, 0, Default::default(), clock.clone());
        let replay = match Replay::read(file, &toy.info()) {
            Err(ReplayError::OtherGame(_) | ReplayError::Newer) => continue,
            read => read.map_err(|why| why.to_string())?,
        };
        let mut runner = Runner::new(toy, Box::new(clock));
        let mut playback = Playback::start(replay, &mut runner).map_err(|why| why.to_string())?;
        while playback.position() < playback.frames() {
            playback.play(&mut runner, Visibility::Hidden).map_err(|why| why.to_string())?;
            while let Some(event) = playback.poll_event() {
                if let PlaybackEvent::Desync { at, .. } | PlaybackEvent::Damage(at) = event {
                    return Err(format!("a desync or damage after {at} frames"));
                }
            }
        }
        return if playback.end() == ReplayEnd::Whole { Ok(()) } else { Err(format!("it is {:?}", playback.end())) };
    }
    Err("it is of no game that was played there".into())
}

/// It is read from a copy, since a damaged file would be set aside.
fn read_own_file<T: Contents>(computer: &Computer) -> Result<(), String> {
    let path = Folder::System.join(T::FILE);
    let Some(content) = computer.disk.file(&path) else { return Ok(()) };
    let mut copy = Disk::new(computer.clock.clone());
    copy.replace(&path, content).unwrap();
    let mut notices = Vec::new();
    Stored::<T>::open(&mut copy, &mut notices);
    if notices.is_empty() { Ok(()) } else { Err(format!("{}'s {} can't be read", computer.name, T::FILE)) }
}

impl World {
    /// Every replay plays to its end with every hash equal, and the files of friends, parties and preferences can be read.
    pub fn check_files(&self) -> Result<(), String> {
        for computer in &self.computers {
            for (_, file) in computer.disk.files_starting(Folder::Save, "replays") {
                play_replay(computer, file).map_err(|why| format!("{}'s replay doesn't play: {why}", computer.name))?;
            }
            read_own_file::<FriendList>(computer)?;
            read_own_file::<MatchNotes>(computer)?;
            read_own_file::<Party>(computer)?;
            read_own_file::<UnclosedRooms>(computer)?;
            read_own_file::<Preferences>(computer)?;
        }
        Ok(())
    }
}
