//! The functions that a frontend calls. Each hands over to the one [`Game`], and no panic gets past it.

use std::{
    cell::Cell,
    ffi::{c_char, c_uint, c_void},
    panic::{AssertUnwindSafe, catch_unwind},
    ptr, slice,
    sync::{Mutex, MutexGuard, PoisonError, TryLockError},
};

pub use libretro_rs::sys;
use once_cell::sync::Lazy;

use crate::{
    console::{Console, Content},
    ffi::{
        declarations,
        frontend::{self, Frontend, Timing},
        logger,
    },
    game::Game,
};

/// As many as RetroArch has.
const MAX_PORTS: usize = 16;
/// The ids of the save, the clock, RAM and video RAM, in their order.
const MEMORY_IDS: [c_uint; 4] =
    [sys::RETRO_MEMORY_SAVE_RAM, sys::RETRO_MEMORY_RTC, sys::RETRO_MEMORY_SYSTEM_RAM, sys::RETRO_MEMORY_VIDEO_RAM];

/// What a frontend may ask for from inside one of its own callbacks, while the game is busy.
#[derive(Clone, Copy, Default)]
struct Interface {
    frontend: Frontend,
    /// For each of [`MEMORY_IDS`].
    memory: [Memory; MEMORY_IDS.len()],
    /// What was plugged in before there was a game.
    early_devices: [Option<c_uint>; MAX_PORTS],
}

/// One kind of the game's memory.
#[derive(Clone, Copy, Default)]
struct Memory {
    address: usize,
    len: usize,
    interest: Interest,
}

/// Whether the frontend has asked where that memory is.
#[derive(Clone, Copy, Default, PartialEq)]
enum Interest {
    #[default]
    NotAsked,
    /// The game has not been told yet, since it may have been busy.
    Asked,
    Shown,
}

static INTERFACE: Lazy<Mutex<Interface>> = Lazy::new(Mutex::default);

fn interface() -> MutexGuard<'static, Interface> {
    INTERFACE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A core's one game, or none. Each method is the libretro function with `retro_` before its name.
pub struct Core<C: Console>(Mutex<Option<Game<C>>>);

#[allow(missing_docs, reason = "libretro says what each does")]
#[allow(clippy::missing_safety_doc, reason = "each pointer is null, or as libretro describes it")]
impl<C: Console> Core<C> {
    #[allow(clippy::new_without_default, reason = "it is only for a static")]
    pub const fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// Gives the default result after a panic, and to a frontend that calls in again from a callback.
    fn guarded<T: Default>(&self, work: impl FnOnce(&mut Option<Game<C>>, &Frontend) -> T) -> T {
        let mut game = match self.0.try_lock() {
            Ok(game) => game,
            Err(TryLockError::Poisoned(game)) => game.into_inner(),
            Err(TryLockError::WouldBlock) => return T::default(),
        };
        let frontend = interface().frontend;
        let result = catch_unwind(AssertUnwindSafe(|| work(&mut game, &frontend))).unwrap_or_else(|_| {
            let _ = catch_unwind(AssertUnwindSafe(|| game.as_mut().map(|game| game.recover_from_bug(&frontend))));
            T::default()
        });
        logger::deliver(&frontend);
        result
    }

    fn with_game<T: Default>(&self, work: impl FnOnce(&mut Game<C>, &Frontend) -> T) -> T {
        self.guarded(|game, frontend| game.as_mut().map(|game| work(game, frontend)).unwrap_or_default())
    }

    fn show_memory_asked_for(game: &mut Game<C>) {
        for id in MEMORY_IDS.into_iter().filter(|&id| memory(id).interest == Interest::Asked) {
            interface().memory[id as usize].interest = Interest::Shown;
            game.start_showing(id);
        }
    }

    fn timing() -> Timing {
        frontend::declared_timing().unwrap_or_else(C::timing_without_game)
    }

    pub fn api_version(&self) -> c_uint {
        sys::RETRO_API_VERSION
    }

    pub fn set_environment(&self, callback: sys::retro_environment_t) {
        interface().frontend.environment = callback;
        self.guarded(|game, frontend| C::declare_core(frontend, game.as_ref().map(Game::console)));
    }

    pub fn set_video_refresh(&self, callback: sys::retro_video_refresh_t) {
        interface().frontend.video = callback;
    }

    /// The core sends its sound in batches only.
    pub fn set_audio_sample(&self, _: sys::retro_audio_sample_t) {}

    pub fn set_audio_sample_batch(&self, callback: sys::retro_audio_sample_batch_t) {
        interface().frontend.audio = callback;
    }

    pub fn set_input_poll(&self, callback: sys::retro_input_poll_t) {
        interface().frontend.input_poll = callback;
    }

    pub fn set_input_state(&self, callback: sys::retro_input_state_t) {
        interface().frontend.input_state = callback;
    }

    pub fn init(&self) {
        #[cfg(windows)]
        crate::ffi::pin::keep_library_loaded();
        logger::install();
    }

    pub unsafe fn get_system_info(&self, info: *mut sys::retro_system_info) {
        if !info.is_null() {
            // SAFETY: the frontend passes room for one.
            unsafe { info.write(declarations::system_info(&C::NAMES)) };
        }
    }

    pub unsafe fn get_system_av_info(&self, info: *mut sys::retro_system_av_info) {
        if !info.is_null() {
            // SAFETY: the frontend passes room for one.
            unsafe { info.write(Self::timing().to_sys()) };
        }
    }

    pub fn get_region(&self) -> c_uint {
        if Self::timing().frame_rate < 55.0 { sys::RETRO_REGION_PAL } else { sys::RETRO_REGION_NTSC }
    }

    pub unsafe fn load_game(&self, info: *const sys::retro_game_info) -> bool {
        let devices = interface().early_devices;
        self.unload_game();
        self.guarded(|slot, frontend| {
            // SAFETY: the frontend keeps the content alive during this call.
            let loaded = Game::<C>::load(frontend, unsafe { content(info) });
            let Ok(game) = loaded.inspect_err(|why| frontend.say(why)) else { return false };
            let place = |memory: &[Cell<u8>]| Memory {
                address: memory.as_ptr().expose_provenance(),
                len: memory.len(),
                interest: Interest::NotAsked,
            };
            let game = slot.insert(game);
            interface().memory = MEMORY_IDS.map(|id| place(game.console().memory(id)));
            frontend::remember_timing(Some(game.timing()));
            for (port, device) in devices.into_iter().enumerate() {
                if let Some(device) = device {
                    game.plug_in(frontend, port, device);
                }
            }
            game.declare(frontend);
            frontend.listen_to_keyboard();
            true
        })
    }

    pub fn load_game_special(&self, _: c_uint, _: *const sys::retro_game_info, _: usize) -> bool {
        false
    }

    pub fn unload_game(&self) {
        self.guarded(|game, frontend| {
            // Statics outlive `dlclose`, so nothing of a game may stay in them.
            *interface() = Interface { frontend: *frontend, ..Interface::default() };
            frontend::remember_timing(None);
            if let Some(game) = game.take() {
                game.unload(frontend);
            }
        });
    }

    pub fn run(&self) {
        self.with_game(|game, frontend| {
            game.run(frontend);
            Self::show_memory_asked_for(game);
        });
    }

    pub fn reset(&self) {
        self.with_game(Game::reset);
    }

    pub fn set_controller_port_device(&self, port: c_uint, device: c_uint) {
        self.guarded(|game, frontend| match game {
            Some(game) => game.plug_in(frontend, port as usize, device),
            None => {
                if let Some(early) = interface().early_devices.get_mut(port as usize) {
                    *early = Some(device);
                }
            }
        });
    }

    pub fn serialize_size(&self) -> usize {
        self.with_game(Game::state_len)
    }

    pub unsafe fn serialize(&self, data: *mut c_void, len: usize) -> bool {
        // SAFETY: the frontend passes that many bytes.
        let file = if data.is_null() { &mut [] } else { unsafe { slice::from_raw_parts_mut(data.cast(), len) } };
        self.with_game(|game, frontend| game.save_state(frontend, file))
    }

    pub unsafe fn unserialize(&self, data: *const c_void, len: usize) -> bool {
        // SAFETY: the frontend passes that many bytes.
        let file = if data.is_null() { &[] } else { unsafe { slice::from_raw_parts(data.cast(), len) } };
        self.with_game(|game, frontend| game.load_state(frontend, file))
    }

    pub fn cheat_reset(&self) {
        self.with_game(|game, _| game.clear_cheats());
    }

    pub unsafe fn cheat_set(&self, index: c_uint, enabled: bool, code: *const c_char) {
        // SAFETY: the frontend passes null or a string.
        let code = unsafe { frontend::c_str(code) }.filter(|_| enabled).unwrap_or_default().to_string_lossy();
        self.with_game(|game, frontend| game.set_cheat(frontend, index, &code));
    }

    pub fn get_memory_data(&self, id: c_uint) -> *mut c_void {
        let Memory { address, len, interest } = memory(id);
        if len == 0 {
            return ptr::null_mut();
        }
        if interest != Interest::Shown {
            interface().memory[id as usize].interest = Interest::Asked;
            self.with_game(|game, _| Self::show_memory_asked_for(game));
        }
        ptr::with_exposed_provenance_mut(address)
    }

    pub fn get_memory_size(&self, id: c_uint) -> usize {
        memory(id).len
    }
}

/// # Safety
/// `info` is null, or as libretro describes it.
unsafe fn content<'a>(info: *const sys::retro_game_info) -> Content<'a> {
    // SAFETY: the caller's promise.
    unsafe {
        let Some(game) = info.as_ref() else { return Content::default() };
        let file = (!game.data.is_null()).then(|| slice::from_raw_parts(game.data.cast(), game.size));
        Content { file, path: frontend::c_str(game.path).map(frontend::path) }
    }
}

fn memory(id: c_uint) -> Memory {
    interface().memory.get(id as usize).copied().unwrap_or_default()
}

/// Gives a library the C functions of a libretro core for that [`Console`](crate::Console).
#[macro_export]
macro_rules! export_core {
    ($console:ty) => {
        #[allow(unsafe_code)]
        const _: () = {
            use std::ffi::{c_char, c_uint, c_void};

            use $crate::exports::{Core, sys};

            static CORE: Core<$console> = Core::new();

            $crate::export_core! { CORE:
                retro_api_version = api_version() -> c_uint;
                retro_set_environment = set_environment(callback: sys::retro_environment_t);
                retro_set_video_refresh = set_video_refresh(callback: sys::retro_video_refresh_t);
                retro_set_audio_sample = set_audio_sample(callback: sys::retro_audio_sample_t);
                retro_set_audio_sample_batch = set_audio_sample_batch(callback: sys::retro_audio_sample_batch_t);
                retro_set_input_poll = set_input_poll(callback: sys::retro_input_poll_t);
                retro_set_input_state = set_input_state(callback: sys::retro_input_state_t);
                retro_init = init();
                retro_deinit = unload_game();
                retro_get_system_info = get_system_info(info: *mut sys::retro_system_info);
                retro_get_system_av_info = get_system_av_info(info: *mut sys::retro_system_av_info);
                retro_get_region = get_region() -> c_uint;
                retro_load_game = load_game(info: *const sys::retro_game_info) -> bool;
                retro_load_game_special = load_game_special(kind: c_uint, info: *const sys::retro_game_info, count: usize) -> bool;
                retro_unload_game = unload_game();
                retro_run = run();
                retro_reset = reset();
                retro_set_controller_port_device = set_controller_port_device(port: c_uint, device: c_uint);
                retro_serialize_size = serialize_size() -> usize;
                retro_serialize = serialize(data: *mut c_void, len: usize) -> bool;
                retro_unserialize = unserialize(data: *const c_void, len: usize) -> bool;
                retro_cheat_reset = cheat_reset();
                retro_cheat_set = cheat_set(index: c_uint, enabled: bool, code: *const c_char);
                retro_get_memory_data = get_memory_data(id: c_uint) -> *mut c_void;
                retro_get_memory_size = get_memory_size(id: c_uint) -> usize;
            }
        };
    };
    ($core:ident: $($name:ident = $method:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe, reason = "only the methods that take a pointer are unsafe")]
        unsafe extern "C" fn $name($($argument: $type),*) $(-> $result)? {
            // SAFETY: the frontend keeps libretro's rules.
            unsafe { $core.$method($($argument),*) }
        }
    )*};
}
