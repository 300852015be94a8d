//! Makes a player for a game, with this computer's clock, disk, network and microphone.

use contra_edge::{OpusVoice, PlayerOptions, SystemClock};
use contra_library::{LoadedContent, Sources};
use contra_machine::Machine;
use contra_netplay::{room::Invite, transport::IrohNetwork};
use contra_player::{Invites, Platform, Player, Startup};

use crate::{config, disk_thread::DiskThread, ffi::Frontend, files::DiskFiles, voice::NativeMicrophone};

/// It starts no thread and opens no socket: a frontend may load a second copy of the core for run-ahead, and only the first
/// frame shows which copy is which.
pub(crate) fn new_player<M: Machine>(
    frontend: &Frontend,
    machine: M,
    title: String,
    is_built_in_game: bool,
    opened_invite: Option<Invite>,
    options: &PlayerOptions,
) -> Player<M> {
    let folders = config::Folders { system: frontend.system_folder(), save: frontend.save_folder() };
    let mut files = DiskFiles::new(folders.system.as_deref(), folders.save.as_deref());
    let configured_invite = config::invite(&folders);
    let invites = Invites {
        opened: opened_invite,
        from_environment: std::env::var_os("CONTRA_INVITE").map(|text| text.to_string_lossy().into()),
        from_config: configured_invite.clone().unwrap_or_default(),
        config_problem: configured_invite.err(),
    };
    let startup = Startup {
        title,
        user_name: frontend.user_name(),
        settings: options.player,
        role: options.role,
        invites,
        is_built_in_game,
        web_player: config::web_player(&folders),
    };
    let platform = Platform {
        clock: Box::new(SystemClock),
        network: Box::new(IrohNetwork::new(config::prepare(folders))),
        storage: Box::new(DiskThread::new(files.same_folders())),
        voice: Box::new(OpusVoice::new(NativeMicrophone::new(*frontend))),
        random_seed: rand::random(),
    };
    Player::new(machine, platform, &mut files, startup)
}

/// Where the games and saves of the core with that name are. It has no built-in game.
pub fn library_sources(frontend: &Frontend, core_name: &str, content: LoadedContent) -> Sources {
    let folders = config::Folders { system: frontend.system_folder(), save: frontend.save_folder() };
    Sources {
        content,
        game_folders: config::game_folders(&folders).unwrap_or_default(),
        file_to_read_first: None,
        built_in: Vec::new(),
        playlist_folder: frontend.playlist_folder(),
        core_name: core_name.into(),
        own_folder: folders.system.as_ref().map(|folder| folder.join("contra")),
        system_folder: folders.system,
        save_folder: folders.save,
    }
}
