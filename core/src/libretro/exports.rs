//! The functions that a frontend calls. Each hands over to the one [`Player`], and no panic gets past it.

use std::{
    cell::Cell,
    ffi::{c_char, c_uint, c_void},
    panic::{AssertUnwindSafe, catch_unwind},
    ptr, slice,
    sync::{Mutex, MutexGuard, PoisonError, TryLockError},
};

use libretro_rs::sys;
use once_cell::sync::Lazy;

use super::{
    declarations,
    frontend::{self, Frontend, Timing},
    logger,
};
use crate::{content::Content, player::Player};

/// What a frontend may ask for from inside one of its own callbacks, while the player is busy.
#[derive(Clone, Copy, Default)]
struct Shelf {
    frontend: Frontend,
    timing: Option<Timing>,
    /// The address and length of each.
    ram: (usize, usize),
    save: (usize, usize),
}

static SHELF: Lazy<Mutex<Shelf>> = Lazy::new(Mutex::default);
static PLAYER: Mutex<Option<Player>> = Mutex::new(None);

fn shelf() -> MutexGuard<'static, Shelf> {
    SHELF.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn remember_timing(timing: Timing) {
    shelf().timing = Some(timing);
}

/// Gives the default result after a panic, and to a frontend that calls in again from a callback.
fn guarded<T: Default>(work: impl FnOnce(&mut Option<Player>, &Frontend) -> T) -> T {
    let mut player = match PLAYER.try_lock() {
        Ok(player) => player,
        Err(TryLockError::Poisoned(player)) => player.into_inner(),
        Err(TryLockError::WouldBlock) => return T::default(),
    };
    let frontend = shelf().frontend;
    let result = catch_unwind(AssertUnwindSafe(|| work(&mut player, &frontend))).unwrap_or_else(|_| {
        let _ = catch_unwind(AssertUnwindSafe(|| player.as_mut().map(|player| player.recover_from_bug(&frontend))));
        T::default()
    });
    logger::deliver(&frontend);
    result
}

fn with_player<T: Default>(work: impl FnOnce(&mut Player, &Frontend) -> T) -> T {
    guarded(|player, frontend| player.as_mut().map(|player| work(player, frontend)).unwrap_or_default())
}

#[unsafe(no_mangle)]
extern "C" fn retro_api_version() -> c_uint {
    sys::RETRO_API_VERSION
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_environment(callback: sys::retro_environment_t) {
    shelf().frontend.environment = callback;
    guarded(|_, frontend| frontend.declare_core());
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_video_refresh(callback: sys::retro_video_refresh_t) {
    shelf().frontend.video = callback;
}

/// The core sends its sound in batches only.
#[unsafe(no_mangle)]
extern "C" fn retro_set_audio_sample(_: sys::retro_audio_sample_t) {}

#[unsafe(no_mangle)]
extern "C" fn retro_set_audio_sample_batch(callback: sys::retro_audio_sample_batch_t) {
    shelf().frontend.audio = callback;
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_input_poll(callback: sys::retro_input_poll_t) {
    shelf().frontend.input_poll = callback;
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_input_state(callback: sys::retro_input_state_t) {
    shelf().frontend.input_state = callback;
}

#[unsafe(no_mangle)]
extern "C" fn retro_init() {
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
        unsafe { info.write(shelf().timing.unwrap_or_else(crate::screen::default_timing).to_sys()) };
    }
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_region() -> c_uint {
    let is_50_hz = shelf().timing.is_some_and(|timing| timing.frame_rate < 55.0);
    if is_50_hz { sys::RETRO_REGION_PAL } else { sys::RETRO_REGION_NTSC }
}

/// # Safety
/// `game` is null, or as libretro describes it.
unsafe fn content<'a>(game: *const sys::retro_game_info) -> Content<'a> {
    // SAFETY: the caller's promise.
    unsafe {
        let Some(game) = game.as_ref() else { return Content::default() };
        let file = (!game.data.is_null()).then(|| slice::from_raw_parts(game.data.cast(), game.size));
        Content { file, path: frontend::c_str(game.path).map(frontend::path) }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_load_game(game: *const sys::retro_game_info) -> bool {
    retro_unload_game();
    guarded(|slot, frontend| {
        // SAFETY: the frontend keeps the content alive during this call.
        let loaded = Player::load(frontend, unsafe { content(game) }).and_then(|player| {
            frontend
                .declare_pixels()
                .then_some(player)
                .ok_or("This frontend can't show 32-bit pictures. Update it.".into())
        });
        let Ok(player) = loaded.inspect_err(|why| frontend.say(why)) else { return false };
        let place = |memory: &[Cell<u8>]| (memory.as_ptr().expose_provenance(), memory.len());
        let (player, mut shelf) = (slot.insert(player), shelf());
        (shelf.timing, shelf.ram, shelf.save) =
            (Some(player.timing()), place(player.mirrors().ram()), place(player.mirrors().save()));
        drop(shelf);
        frontend.declare_game(player.mirrors());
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
    guarded(|player, frontend| {
        // Statics outlive `dlclose`, so nothing of a game may stay in them.
        *shelf() = Shelf { frontend: *frontend, ..Shelf::default() };
        if let Some(player) = player.take() {
            player.unload(frontend);
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn retro_run() {
    with_player(Player::run);
}

#[unsafe(no_mangle)]
extern "C" fn retro_reset() {
    with_player(Player::reset);
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_controller_port_device(port: c_uint, device: c_uint) {
    with_player(|player, _| player.plug_in(port as usize, device));
}

#[unsafe(no_mangle)]
extern "C" fn retro_serialize_size() -> usize {
    with_player(Player::state_len)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_serialize(data: *mut c_void, len: usize) -> bool {
    // SAFETY: the frontend passes that many bytes.
    let file = if data.is_null() { &mut [] } else { unsafe { slice::from_raw_parts_mut(data.cast(), len) } };
    with_player(|player, frontend| player.save_state(frontend, file))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_unserialize(data: *const c_void, len: usize) -> bool {
    // SAFETY: the frontend passes that many bytes.
    let file = if data.is_null() { &[] } else { unsafe { slice::from_raw_parts(data.cast(), len) } };
    with_player(|player, frontend| player.load_state(frontend, file))
}

#[unsafe(no_mangle)]
extern "C" fn retro_cheat_reset() {
    with_player(|player, _| player.clear_cheats());
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_cheat_set(index: c_uint, enabled: bool, code: *const c_char) {
    // SAFETY: the frontend passes null or a string.
    let code = unsafe { frontend::c_str(code) }.filter(|_| enabled).unwrap_or_default().to_string_lossy();
    with_player(|player, frontend| player.set_cheat(frontend, index, &code));
}

fn memory(id: c_uint) -> (usize, usize) {
    match id {
        sys::RETRO_MEMORY_SYSTEM_RAM => shelf().ram,
        sys::RETRO_MEMORY_SAVE_RAM => shelf().save,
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
