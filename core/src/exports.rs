//! The functions that a frontend calls. Each hands over to the one [`Game`], and no panic gets past it.

use std::{
    cell::Cell,
    ffi::{c_char, c_uint, c_void},
    panic::{AssertUnwindSafe, catch_unwind},
    ptr, slice,
    sync::{Mutex, MutexGuard, PoisonError, TryLockError},
};

use contra_edge::Options;
use contra_nes::Region;
use libretro_rs::sys;
use once_cell::sync::Lazy;

use crate::{
    content::Content,
    game::Game,
    libretro::{
        controllers::PORTS,
        declarations,
        frontend::{self, Frontend, Timing},
        logger,
    },
    screen::timing_of,
};

/// What a frontend may ask for from inside one of its own callbacks, while the game is busy.
#[derive(Clone, Copy, Default)]
struct Interface {
    frontend: Frontend,
    /// The address and length of each.
    ram: (usize, usize),
    save: (usize, usize),
    /// What was plugged in before there was a game.
    early_devices: [Option<c_uint>; PORTS],
}

static INTERFACE: Lazy<Mutex<Interface>> = Lazy::new(Mutex::default);
static GAME: Mutex<Option<Game>> = Mutex::new(None);

fn interface() -> MutexGuard<'static, Interface> {
    INTERFACE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn timing() -> Timing {
    frontend::declared_timing().unwrap_or_else(|| timing_of(Options::default().video, Region::Ntsc))
}

/// Gives the default result after a panic, and to a frontend that calls in again from a callback.
fn guarded<T: Default>(work: impl FnOnce(&mut Option<Game>, &Frontend) -> T) -> T {
    let mut game = match GAME.try_lock() {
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

fn with_game<T: Default>(work: impl FnOnce(&mut Game, &Frontend) -> T) -> T {
    guarded(|game, frontend| game.as_mut().map(|game| work(game, frontend)).unwrap_or_default())
}

#[unsafe(no_mangle)]
extern "C" fn retro_api_version() -> c_uint {
    sys::RETRO_API_VERSION
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_environment(callback: sys::retro_environment_t) {
    interface().frontend.environment = callback;
    guarded(|_, frontend| frontend.declare_core());
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_video_refresh(callback: sys::retro_video_refresh_t) {
    interface().frontend.video = callback;
}

/// The core sends its sound in batches only.
#[unsafe(no_mangle)]
extern "C" fn retro_set_audio_sample(_: sys::retro_audio_sample_t) {}

#[unsafe(no_mangle)]
extern "C" fn retro_set_audio_sample_batch(callback: sys::retro_audio_sample_batch_t) {
    interface().frontend.audio = callback;
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_input_poll(callback: sys::retro_input_poll_t) {
    interface().frontend.input_poll = callback;
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_input_state(callback: sys::retro_input_state_t) {
    interface().frontend.input_state = callback;
}

#[unsafe(no_mangle)]
extern "C" fn retro_init() {
    #[cfg(windows)]
    crate::libretro::pin::keep_library_loaded();
    logger::install();
}

#[unsafe(no_mangle)]
extern "C" fn retro_deinit() {
    retro_unload_game();
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_get_system_info(info: *mut sys::retro_system_info) {
    if !info.is_null() {
        // SAFETY: the frontend passes room for one.
        unsafe { info.write(declarations::system_info()) };
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_get_system_av_info(info: *mut sys::retro_system_av_info) {
    if !info.is_null() {
        // SAFETY: the frontend passes room for one.
        unsafe { info.write(timing().to_sys()) };
    }
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_region() -> c_uint {
    if timing().frame_rate < 55.0 { sys::RETRO_REGION_PAL } else { sys::RETRO_REGION_NTSC }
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

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_load_game(info: *const sys::retro_game_info) -> bool {
    let devices = interface().early_devices;
    retro_unload_game();
    guarded(|slot, frontend| {
        // SAFETY: the frontend keeps the content alive during this call.
        let loaded = Game::load(frontend, unsafe { content(info) }).and_then(|game| {
            frontend
                .declare_pixels()
                .then_some(game)
                .ok_or_else(|| "This frontend can't show 32-bit pictures. Update it.".to_owned())
        });
        let Ok(game) = loaded.inspect_err(|why| frontend.say(why)) else { return false };
        let place = |memory: &[Cell<u8>]| (memory.as_ptr().expose_provenance(), memory.len());
        let (game, mut interface) = (slot.insert(game), interface());
        interface.ram = place(game.memory().ram());
        interface.save = place(game.memory().save());
        drop(interface);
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

#[unsafe(no_mangle)]
extern "C" fn retro_load_game_special(_: c_uint, _: *const sys::retro_game_info, _: usize) -> bool {
    false
}

#[unsafe(no_mangle)]
extern "C" fn retro_unload_game() {
    guarded(|game, frontend| {
        // Statics outlive `dlclose`, so nothing of a game may stay in them.
        *interface() = Interface { frontend: *frontend, ..Interface::default() };
        frontend::remember_timing(None);
        if let Some(game) = game.take() {
            game.unload(frontend);
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn retro_run() {
    with_game(Game::run);
}

#[unsafe(no_mangle)]
extern "C" fn retro_reset() {
    with_game(Game::reset);
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_controller_port_device(port: c_uint, device: c_uint) {
    guarded(|game, frontend| match game {
        Some(game) => game.plug_in(frontend, port as usize, device),
        None => {
            if let Some(early) = interface().early_devices.get_mut(port as usize) {
                *early = Some(device);
            }
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn retro_serialize_size() -> usize {
    with_game(Game::state_len)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_serialize(data: *mut c_void, len: usize) -> bool {
    // SAFETY: the frontend passes that many bytes.
    let file = if data.is_null() { &mut [] } else { unsafe { slice::from_raw_parts_mut(data.cast(), len) } };
    with_game(|game, frontend| game.save_state(frontend, file))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_unserialize(data: *const c_void, len: usize) -> bool {
    // SAFETY: the frontend passes that many bytes.
    let file = if data.is_null() { &[] } else { unsafe { slice::from_raw_parts(data.cast(), len) } };
    with_game(|game, frontend| game.load_state(frontend, file))
}

#[unsafe(no_mangle)]
extern "C" fn retro_cheat_reset() {
    with_game(|game, _| game.clear_cheats());
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_cheat_set(index: c_uint, enabled: bool, code: *const c_char) {
    // SAFETY: the frontend passes null or a string.
    let code = unsafe { frontend::c_str(code) }.filter(|_| enabled).unwrap_or_default().to_string_lossy();
    with_game(|game, frontend| game.set_cheat(frontend, index, &code));
}

fn memory(id: c_uint) -> (usize, usize) {
    match id {
        sys::RETRO_MEMORY_SYSTEM_RAM => interface().ram,
        sys::RETRO_MEMORY_SAVE_RAM => interface().save,
        _ => (0, 0),
    }
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_memory_data(id: c_uint) -> *mut c_void {
    match memory(id) {
        (_, 0) => ptr::null_mut(),
        (address, _) => ptr::with_exposed_provenance_mut(address),
    }
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_memory_size(id: c_uint) -> usize {
    memory(id).1
}
