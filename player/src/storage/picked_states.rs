//! The states of picked games, in the folder `states`. The frontend's own are of the game that it has loaded.

use std::io::ErrorKind;

use contra_netplay::{GameId, wire::MAX_STATE_LEN};
use data_encoding::HEXLOWER;

use super::{
    files::{FilePath, Folder},
    jobs::{JobQueue, JobResult},
};
use crate::{notice::Notice, ui::StateSlot};

fn path_of(game: GameId, slot: StateSlot) -> FilePath {
    let ending = match slot {
        StateSlot::Saved => "state",
        StateSlot::Left => "auto.state",
        StateSlot::Borrowed => "borrowed.state",
    };
    Folder::Save.join("states").join(format!("{}.{ending}", HEXLOWER.encode(&game)))
}

pub(crate) fn write_picked_state(storage: &mut JobQueue, game: GameId, slot: StateSlot, packed: Vec<u8>) {
    storage.run(Folder::Save, move |files| {
        let notice = match files.replace(&path_of(game, slot), &packed) {
            Ok(()) => (slot != StateSlot::Left).then_some(Notice::PickedStateSaved),
            Err(error) => Some(Notice::CantUsePickedState(error.to_string())),
        };
        notice.map(JobResult::Answer)
    });
}

pub(crate) fn read_picked_state(storage: &mut JobQueue, game: GameId, slot: StateSlot) {
    storage.run(Folder::Save, move |files| {
        Some(match files.read(&path_of(game, slot), MAX_STATE_LEN as u64) {
            Ok(packed) => JobResult::PickedStateRead(slot, packed),
            Err(error) if error.kind() == ErrorKind::NotFound => JobResult::Answer(Notice::NoPickedState),
            Err(error) => JobResult::Answer(Notice::CantUsePickedState(error.to_string())),
        })
    });
}
