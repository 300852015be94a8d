//! Inner cores as machines, with no frontend and no network, so that a match's frames can be played at full speed.

use std::{collections::BTreeMap, path::Path};

use contra_inner_core::{Content, CoreFile, Folders, InnerCore, State};
use contra_machine::{Controls, Machine, Output, Picture, SaveOwner, Sound};
use contra_netplay::Pad;
use xxhash_rust::xxh3::xxh3_64;

use crate::scripts;

/// The host plays this many frames alone before the guest joins.
const FRAMES_ALONE: u32 = 250;
const FRAMES_BETWEEN_ROLLBACKS: u32 = 7;
/// Where in the script the wrong input is from.
const WRONG_INPUT: u32 = 5000;

/// With the core's default options. Its folders are the game's.
pub fn load(library: &Path, game: &Path) -> InnerCore {
    let folder = game.parent().map(Into::into);
    let core = CoreFile::open(library, Folders { system: folder.clone(), save: folder, assets: None }).unwrap();
    InnerCore::load(
        core,
        Content { path: game, file_name: game.file_name().unwrap().as_ref(), data: None },
        &mut BTreeMap::new(),
    )
    .unwrap()
}

/// The script's input on that frame, for four pads.
pub fn controls_at(frame: u32) -> Controls {
    let pads = [scripts::pads_at(frame), scripts::pads_at(frame + 777)];
    // The script has only a NES's buttons, so these are the others.
    let others = |pad: usize| xxh3_64(&[(frame / 9).to_le_bytes(), [pad as u8; 4]].concat()) as u16 & 0x3F00;
    Controls { pads: std::array::from_fn(|pad| Pad::holding(pads.as_flattened()[pad] | others(pad))) }
}

/// Gives the guest the host's game, as a welcome does. Returns the host's state.
pub fn join(host: &InnerCore, guest: &mut InnerCore) -> State {
    let state = host.save_state();
    let (received, _) = guest.read_state(&host.pack_state(&state)).unwrap();
    guest.try_out(&received).unwrap();
    guest.expect_game_of(SaveOwner::AnotherPlayer);
    guest.load_state(&received);
    state
}

/// Plays a frame of a match, and saves the state after it as a match does. Only a frame with a `picture` has sound.
pub fn play_shared(machine: &mut InnerCore, frame: u32, picture: Option<&mut Picture>, state: &mut State) {
    let mut sound = picture.is_some().then(Sound::default);
    machine.run_shared_frame(&controls_at(frame), Output { picture, sound: sound.as_mut() }).unwrap();
    machine.save_state_into(state);
}

/// A host of four plays straight through, and shows every frame. A guest joins, mispredicts often, and shows only some
/// frames. The error says where their hashes or pictures first differ.
pub fn play_with_rollbacks(host: &mut InnerCore, guest: &mut InnerCore, frames: u32) -> Result<(), String> {
    let _ = host.apply_settings(Some(4));
    for frame in 0..FRAMES_ALONE {
        host.run_frame(&controls_at(frame), Output::default()).unwrap();
    }
    for frame in 0..FRAMES_ALONE / 5 {
        guest.run_frame(&controls_at(WRONG_INPUT + frame), Output::default()).unwrap();
    }
    let mut hosts = join(host, guest);
    let (mut guests, mut predicted) = (guest.save_state(), guest.save_state());
    let (mut hosts_picture, mut guests_picture) = (Picture::new(0, 0), Picture::new(0, 0));
    for frame in FRAMES_ALONE..FRAMES_ALONE + frames {
        let since_rollback = frame % FRAMES_BETWEEN_ROLLBACKS;
        if since_rollback == 0 {
            for ahead in 0..=frame % 3 {
                play_shared(guest, WRONG_INPUT + frame + ahead, Some(&mut guests_picture), &mut predicted);
            }
            guest.load_state(&guests);
        }
        play_shared(host, frame, Some(&mut hosts_picture), &mut hosts);
        play_shared(guest, frame, (since_rollback >= 3).then_some(&mut guests_picture), &mut guests);
        if InnerCore::hash(&hosts) != InnerCore::hash(&guests) {
            return Err(format!("the hashes differ after frame {frame}"));
        }
        // An interlaced picture is made of two frames, so only the last before a rollback is compared.
        if since_rollback == FRAMES_BETWEEN_ROLLBACKS - 1 && frame > FRAMES_ALONE + 3 && hosts_picture != guests_picture
        {
            return Err(format!("the pictures differ after frame {frame}"));
        }
    }
    Ok(())
}
