//! libretro's functions. Each needs its arguments to be as libretro says.

use std::{
    ffi::{CStr, c_char, c_uint, c_void},
    path::PathBuf,
    ptr, slice,
    sync::Mutex,
};

use libretro_rs::sys::*;

use crate::{console::Console, game::Game};

const EXPERIMENTAL: c_uint = RETRO_ENVIRONMENT_EXPERIMENTAL;
/// The microphone and network packets, which are newer than the bindings, and then the rest of what a core could spy with.
const FORBIDDEN_CALLS: [c_uint; 8] = [
    75 | EXPERIMENTAL,
    78,
    RETRO_ENVIRONMENT_GET_CAMERA_INTERFACE,
    RETRO_ENVIRONMENT_GET_LOCATION_INTERFACE,
    RETRO_ENVIRONMENT_GET_MIDI_INTERFACE,
    RETRO_ENVIRONMENT_GET_SENSOR_INTERFACE,
    RETRO_ENVIRONMENT_GET_USERNAME,
    RETRO_ENVIRONMENT_GET_VFS_INTERFACE,
];

static ENVIRONMENT: Mutex<retro_environment_t> = Mutex::new(None);
static VIDEO: Mutex<retro_video_refresh_t> = Mutex::new(None);
static AUDIO: Mutex<retro_audio_sample_batch_t> = Mutex::new(None);
static POLL: Mutex<retro_input_poll_t> = Mutex::new(None);
static INPUT: Mutex<retro_input_state_t> = Mutex::new(None);
static CONSOLE: Mutex<Option<Console>> = Mutex::new(None);

fn callback<T: Copy>(callback: &Mutex<Option<T>>) -> T {
    callback.lock().unwrap().expect("the frontend has set it")
}

fn with_console<T>(work: impl FnOnce(&mut Console) -> T) -> T {
    work(CONSOLE.lock().unwrap().as_mut().expect("a game is loaded"))
}

fn ask<T>(command: c_uint, data: &mut T) -> bool {
    // SAFETY: each caller passes the type that libretro names for its command.
    unsafe { callback(&ENVIRONMENT)(command, ptr::from_mut(data).cast()) }
}

fn text(pointer: *const c_char) -> Option<String> {
    // SAFETY: each caller passes a string from the frontend, or null.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned())
}

fn option(key: &CStr) -> Option<u8> {
    let mut variable = retro_variable { key: key.as_ptr(), value: ptr::null() };
    ask(RETRO_ENVIRONMENT_GET_VARIABLE, &mut variable);
    text(variable.value)?.bytes().next()
}

fn folder(command: c_uint) -> Option<PathBuf> {
    let mut path = ptr::null();
    ask(command, &mut path);
    text(path).map(Into::into)
}

fn say(message: &str) {
    let message = format!("{message}\0");
    ask(RETRO_ENVIRONMENT_SET_MESSAGE, &mut retro_message { msg: message.as_ptr().cast(), frames: 60 });
}

fn geometry(console: &Console) -> retro_game_geometry {
    let (base, first) = (console.size(), console.game.size);
    retro_game_geometry {
        base_width: base.0 as c_uint,
        base_height: base.1 as c_uint,
        max_width: 2 * first.0 as c_uint,
        max_height: 2 * first.1 as c_uint,
        aspect_ratio: 4.0 / 3.0,
    }
}

#[unsafe(no_mangle)]
extern "C" fn retro_api_version() -> c_uint {
    RETRO_API_VERSION
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_system_info(info: &mut retro_system_info) {
    *info = retro_system_info {
        library_name: c"Contra Test Core".as_ptr(),
        library_version: c"1".as_ptr(),
        valid_extensions: c"testgame".as_ptr(),
        need_fullpath: false,
        block_extract: false,
    };
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_system_av_info(info: &mut retro_system_av_info) {
    with_console(|console| {
        let timing = retro_system_timing { fps: console.game.frame_rate, sample_rate: console.game.sample_rate };
        *info = retro_system_av_info { geometry: geometry(console), timing };
    });
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_environment(environment: retro_environment_t) {
    *ENVIRONMENT.lock().unwrap() = environment;
    let variable = |key: &CStr, value: &CStr| retro_variable { key: key.as_ptr(), value: value.as_ptr() };
    let mut variables = [
        variable(c"test_step", c"Step; 1|2|3"),
        variable(c"test_region", c"Region (Restart); a|b"),
        retro_variable { key: ptr::null(), value: ptr::null() },
    ];
    ask(RETRO_ENVIRONMENT_SET_VARIABLES, &mut variables);
    let kinds = [(c"Pad", RETRO_DEVICE_JOYPAD), (c"Mouse", RETRO_DEVICE_MOUSE), (c"Multitap", 257)]
        .map(|(name, id)| retro_controller_description { desc: name.as_ptr(), id });
    let port = retro_controller_info { types: kinds.as_ptr(), num_types: kinds.len() as c_uint };
    ask(
        RETRO_ENVIRONMENT_SET_CONTROLLER_INFO,
        &mut [port, port, retro_controller_info { types: ptr::null(), num_types: 0 }],
    );
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_video_refresh(video: retro_video_refresh_t) {
    *VIDEO.lock().unwrap() = video;
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_audio_sample(_: retro_audio_sample_t) {}

#[unsafe(no_mangle)]
extern "C" fn retro_set_audio_sample_batch(audio: retro_audio_sample_batch_t) {
    *AUDIO.lock().unwrap() = audio;
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_input_poll(poll: retro_input_poll_t) {
    *POLL.lock().unwrap() = poll;
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_input_state(input: retro_input_state_t) {
    *INPUT.lock().unwrap() = input;
}

#[unsafe(no_mangle)]
extern "C" fn retro_init() {}

#[unsafe(no_mangle)]
extern "C" fn retro_deinit() {}

#[unsafe(no_mangle)]
extern "C" fn retro_load_game(info: &retro_game_info) -> bool {
    // SAFETY: the frontend gives the game's data, unless there is none.
    let data = if info.data.is_null() { &[] } else { unsafe { slice::from_raw_parts(info.data.cast(), info.size) } };
    let Some(mut game) = Game::parse(&String::from_utf8_lossy(data)) else { return false };
    // Room for any of libretro's interfaces.
    let mut interface = [0_u64; 32];
    if game.is_nosy {
        say(&format!("granted {}", FORBIDDEN_CALLS.iter().filter(|&&call| ask(call, &mut interface)).count()));
    }
    interface[0] = retro_hw_context_type_RETRO_HW_CONTEXT_OPENGL.into();
    if game.needs_hardware && !ask(RETRO_ENVIRONMENT_SET_HW_RENDER, &mut interface) {
        return false;
    }
    let has_bios =
        || folder(RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY).is_some_and(|system| system.join("test.bios").exists());
    if game.needs_bios && !has_bios() {
        say("test.bios is missing");
        return false;
    }
    if !ask(RETRO_ENVIRONMENT_SET_PIXEL_FORMAT, &mut game.pixel_format) {
        return false;
    }
    let mut console = Console::new(game);
    console.settings[0] = option(c"test_step").unwrap_or(b'1') - b'0';
    console.settings[1] = option(c"test_region").unwrap_or(b'a');
    if console.game.shows_ram {
        let (ptr, len) = (console.ram.as_mut_ptr().cast(), console.ram.len());
        let area = retro_memory_descriptor {
            flags: RETRO_MEMDESC_SYSTEM_RAM.into(),
            ptr,
            offset: 0,
            start: 0x1000,
            select: 0,
            disconnect: 0,
            len,
            addrspace: ptr::null(),
        };
        ask(RETRO_ENVIRONMENT_SET_MEMORY_MAPS, &mut retro_memory_map { descriptors: &area, num_descriptors: 1 });
    }
    *CONSOLE.lock().unwrap() = Some(console);
    true
}

#[unsafe(no_mangle)]
extern "C" fn retro_load_game_special(_: c_uint, _: *const retro_game_info, _: usize) -> bool {
    false
}

#[unsafe(no_mangle)]
extern "C" fn retro_unload_game() {
    let console = CONSOLE.lock().unwrap().take().filter(|console| console.game.has_memory_card);
    if let Some((console, saves)) = console.zip(folder(RETRO_ENVIRONMENT_GET_SAVE_DIRECTORY)) {
        std::fs::write(saves.join("test.card"), &console.ram[..]).expect("the save folder can be written to");
    }
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_controller_port_device(port: c_uint, device: c_uint) {
    assert!(port < 2, "the core was given a port that it doesn't have");
    if port == 1 {
        with_console(|console| console.settings[3] = (device >> 8) as u8);
    }
}

#[unsafe(no_mangle)]
extern "C" fn retro_reset() {
    with_console(|console| console.ram.fill(0));
}

#[unsafe(no_mangle)]
extern "C" fn retro_run() {
    let mut has_new_options = false;
    ask(RETRO_ENVIRONMENT_GET_VARIABLE_UPDATE, &mut has_new_options);
    // SAFETY: the frontend's callbacks take any port, device and button.
    let read = |port, device, id| unsafe { callback(&INPUT)(port, device, 0, id) };
    // SAFETY: it takes no argument.
    unsafe { callback(&POLL)() };
    let pads =
        [0, 1, 2, 3].map(|port| (0..16).map(|id| u16::from(read(port, RETRO_DEVICE_JOYPAD, id) != 0) << id).sum());
    let mouse = read(0, RETRO_DEVICE_MOUSE, RETRO_DEVICE_ID_MOUSE_X) as u8;
    with_console(|console| {
        if let Some(step) = option(c"test_step").filter(|_| has_new_options) {
            console.settings[0] = step - b'0';
        }
        let size_before = console.size();
        console.run_frame(pads, mouse);
        let ((width, height), (pixels, pitch), sound) = (console.size(), console.draw(), console.sound());
        if (width, height) != size_before {
            ask(RETRO_ENVIRONMENT_SET_GEOMETRY, &mut geometry(console));
        }
        // SAFETY: the picture and the sound have the sizes that are given.
        unsafe {
            callback(&VIDEO)(pixels.as_ptr().cast(), width as c_uint, height as c_uint, pitch);
            callback(&AUDIO)(sound.as_ptr(), sound.len() / 2);
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn retro_serialize_size() -> usize {
    with_console(|console| console.game.state_len)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_serialize(data: *mut c_void, len: usize) -> bool {
    // SAFETY: the frontend gives that much room.
    with_console(|console| console.save(unsafe { slice::from_raw_parts_mut(data.cast(), len) }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_unserialize(data: *const c_void, len: usize) -> bool {
    // SAFETY: the frontend gives that many bytes.
    with_console(|console| console.load(unsafe { slice::from_raw_parts(data.cast(), len) }))
}

#[unsafe(no_mangle)]
extern "C" fn retro_cheat_reset() {
    with_console(|console| console.settings[2] = 0);
}

#[unsafe(no_mangle)]
extern "C" fn retro_cheat_set(_: c_uint, is_enabled: bool, _: *const c_char) {
    with_console(|console| console.settings[2] = console.settings[2].wrapping_add(is_enabled.into()));
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_region() -> c_uint {
    with_console(|console| if console.game.frame_rate < 55.0 { RETRO_REGION_PAL } else { RETRO_REGION_NTSC })
}

fn memory(id: c_uint) -> (*mut c_void, usize) {
    with_console(|console| match id {
        RETRO_MEMORY_SYSTEM_RAM if console.game.shows_ram => (console.ram.as_mut_ptr().cast(), console.ram.len()),
        RETRO_MEMORY_SAVE_RAM if console.game.has_battery => {
            (console.battery.as_mut_ptr().cast(), console.battery.len())
        }
        _ => (ptr::null_mut(), 0),
    })
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_memory_data(id: c_uint) -> *mut c_void {
    memory(id).0
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_memory_size(id: c_uint) -> usize {
    memory(id).1
}
