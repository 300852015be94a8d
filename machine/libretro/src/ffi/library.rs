//! Loads a core's file, so that its global variables are this copy's alone.

use std::{
    ffi::{c_char, c_uint, c_void},
    fs,
    path::Path,
    sync::{Mutex, PoisonError},
};

use libretro_rs::sys::*;
use tempfile::TempDir;

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        /// A core's functions. They may be called for as long as its [`Library`] lives.
        pub(super) struct Functions {
            $(pub(super) $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Functions {
            fn find_in(library: &libloading::Library) -> Result<Self, String> {
                Ok(Self {
                    // SAFETY: libretro says that a function of this name has this type.
                    $($name: *unsafe { library.get(stringify!($name).as_bytes()) }
                        .map_err(|_| concat!("it has no ", stringify!($name)))?,)*
                })
            }
        }
    };
}

functions! {
    retro_api_version() -> c_uint;
    retro_get_system_info(*mut retro_system_info);
    retro_get_system_av_info(*mut retro_system_av_info);
    retro_set_environment(retro_environment_t);
    retro_set_video_refresh(retro_video_refresh_t);
    retro_set_audio_sample(retro_audio_sample_t);
    retro_set_audio_sample_batch(retro_audio_sample_batch_t);
    retro_set_input_poll(retro_input_poll_t);
    retro_set_input_state(retro_input_state_t);
    retro_init();
    retro_deinit();
    retro_load_game(*const retro_game_info) -> bool;
    retro_unload_game();
    retro_set_controller_port_device(c_uint, c_uint);
    retro_reset();
    retro_run();
    retro_serialize_size() -> usize;
    retro_serialize(*mut c_void, usize) -> bool;
    retro_unserialize(*const c_void, usize) -> bool;
    retro_cheat_reset();
    retro_cheat_set(c_uint, bool, *const c_char);
    retro_get_region() -> c_uint;
    retro_get_memory_data(c_uint) -> *mut c_void;
    retro_get_memory_size(c_uint) -> usize;
}

pub(super) struct Library {
    pub(super) functions: Functions,
    _library: libloading::Library,
    /// It is dropped after the library, since Windows deletes no file that is loaded.
    _folder_of_copy: Option<TempDir>,
}

impl Library {
    /// Loading a file twice gives the same copy of it. So if it is loaded already, a copy of the file is loaded instead.
    pub(super) fn open(path: &Path) -> Result<Self, String> {
        static OPENING: Mutex<()> = Mutex::new(());
        let _opening = OPENING.lock().unwrap_or_else(PoisonError::into_inner);

        // A bare name would be looked for among the system's libraries.
        let mut path = std::path::absolute(path).map_err(|error| error.to_string())?;
        if !fs::metadata(&path).map_err(|error| error.to_string())?.is_file() {
            return Err("it is not a file".into());
        }
        let mut folder_of_copy = None;
        if is_loaded(&path) {
            let cant_copy = |error| format!("it is in use, and a copy of it can't be made ({error})");
            // An Android app can't write to the temporary folder, but it owns the cores' folder.
            let folder = TempDir::new().or_else(|_| TempDir::new_in(path.with_file_name(""))).map_err(cant_copy)?;
            let copy = folder.path().join(path.file_name().unwrap_or_default());
            fs::copy(&path, &copy).map_err(cant_copy)?;
            path = copy;
            folder_of_copy = Some(folder);
        }
        // SAFETY: this runs the file's initialisers. The player has installed it as a core.
        let library = unsafe { libloading::Library::new(&path) }.map_err(|error| error.to_string())?;
        Ok(Self { functions: Functions::find_in(&library)?, _library: library, _folder_of_copy: folder_of_copy })
    }
}

#[cfg(unix)]
fn is_loaded(path: &Path) -> bool {
    // SAFETY: with `RTLD_NOLOAD`, nothing is loaded or run.
    unsafe { libloading::os::unix::Library::open(Some(path), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }.is_ok()
}

#[cfg(windows)]
fn is_loaded(path: &Path) -> bool {
    libloading::os::windows::Library::open_already_loaded(path).is_ok()
}
