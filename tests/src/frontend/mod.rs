//! A mock libretro frontend. It loads a core's library by its C interface, as RetroArch would.
//! `tests/portable` builds it for other platforms too, so it uses nothing else of this crate.

mod callbacks;
pub mod microphone;

use std::{
    ffi::{CString, c_char, c_uint, c_void},
    fs::File,
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
};

use libloading::Library;
use libretro_rs::sys;
use xxhash_rust::xxh3::xxh3_64;

use self::callbacks::DESK;
pub use self::callbacks::{BUTTONS, Desk};

pub const SAVE_RAM: c_uint = sys::RETRO_MEMORY_SAVE_RAM;
pub const SYSTEM_RAM: c_uint = sys::RETRO_MEMORY_SYSTEM_RAM;

/// A core has one game in a process, so tests take turns.
static TURN: Mutex<()> = Mutex::new(());

/// Calls one of the core's exports with the signature that libretro gives it.
macro_rules! call {
    ($frontend:expr, $name:ident($($argument:expr => $type:ty),*) -> $result:ty) => {{
        let name = stringify!($name).as_bytes();
        // SAFETY: the signature is libretro's, and every pointer outlives the call.
        unsafe { $frontend.library.get::<unsafe extern "C" fn($($type),*) -> $result>(name).unwrap()($($argument),*) }
    }};
}

pub struct Frontend {
    library: Library,
    /// Looked up once, since a lookup allocates.
    run: unsafe extern "C" fn(),
    _turn: MutexGuard<'static, ()>,
}

impl Frontend {
    /// `folder` is both the system and the save folder. The core is told that it is in `cores` inside that.
    pub fn new(core: &Path, folder: &Path) -> Self {
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let [folder, core_path] = [folder, &folder.join("cores").join(core.file_name().unwrap())]
            .map(|path| CString::new(path.as_os_str().as_encoded_bytes()).unwrap());
        DESK.set(Desk { folder, core_path, options_version: 2, sound: Vec::with_capacity(4096), ..Desk::default() });
        // SAFETY: it is a libretro core, and `retro_run` has this signature.
        let (run, library) =
            unsafe { Library::new(core).map(|library| (*library.get(b"retro_run").unwrap(), library)).unwrap() };
        let frontend = Self { library, run, _turn: turn };
        assert_eq!(call!(frontend, retro_api_version() -> c_uint), 1);
        frontend.set_environment();
        call!(frontend, retro_set_video_refresh(callbacks::video as _ => *const ()) -> ());
        call!(frontend, retro_set_audio_sample_batch(callbacks::audio as _ => *const ()) -> ());
        call!(frontend, retro_set_audio_sample(callbacks::audio_sample as _ => *const ()) -> ());
        call!(frontend, retro_set_input_poll(callbacks::poll as _ => *const ()) -> ());
        call!(frontend, retro_set_input_state(callbacks::input as _ => *const ()) -> ());
        call!(frontend, retro_init() -> ());
        frontend
    }

    pub fn set_environment(&self) {
        call!(self, retro_set_environment(callbacks::environment as _ => *const ()) -> ());
    }

    pub fn desk<T>(&self, work: impl FnOnce(&mut Desk) -> T) -> T {
        DESK.with_borrow_mut(work)
    }

    pub fn set_option(&self, key: &str, value: &str) {
        self.desk(|desk| {
            assert!(desk.declared[key].iter().any(|declared| declared == value), "{key} has no value {value}");
            desk.options.insert(key.into(), CString::new(value).unwrap());
            desk.options_changed = true;
        });
    }

    /// With no file, it starts the core with no game.
    #[must_use]
    pub fn load(&self, file: Option<(&Path, &[u8])>) -> bool {
        let path = file.map(|(path, _)| CString::new(path.as_os_str().as_encoded_bytes()).unwrap());
        let game = path.as_ref().zip(file).map(|(path, (_, bytes))| sys::retro_game_info {
            path: path.as_ptr(),
            data: bytes.as_ptr().cast(),
            size: bytes.len() as _,
            meta: std::ptr::null(),
        });
        call!(self, retro_load_game(game.as_ref() => Option<&sys::retro_game_info>) -> bool)
    }

    /// As for a core that needs a path: with nothing in memory.
    #[must_use]
    pub fn load_by_path(&self, path: &Path) -> bool {
        let path = CString::new(path.as_os_str().as_encoded_bytes()).unwrap();
        let game =
            sys::retro_game_info { path: path.as_ptr(), data: std::ptr::null(), size: 0, meta: std::ptr::null() };
        call!(self, retro_load_game(&game => &sys::retro_game_info) -> bool)
    }

    pub fn load_file(&self, path: &Path) {
        assert!(
            self.load(Some((path, &std::fs::read(path).unwrap()))),
            "{:?}",
            self.desk(|desk| desk.messages.clone())
        );
        // A core may name its pixel format only here.
        self.av_info();
    }

    pub fn unload(&self) {
        call!(self, retro_unload_game() -> ());
    }

    /// One frame, whose sound replaces the last one's.
    pub fn run(&self) {
        let pictures = self.desk(|desk| {
            desk.sound.clear();
            desk.pictures
        });
        // SAFETY: the library is still loaded.
        unsafe { (self.run)() };
        if !self.desk(|desk| desk.allows_extra_pictures) {
            assert_eq!(self.desk(|desk| desk.pictures), pictures + 1, "every run gives one picture");
        }
    }

    pub fn run_frames(&self, frames: u32) {
        for _ in 0..frames {
            self.run();
        }
    }

    /// A key for each character, with a frame after each.
    pub fn type_keys(&self, text: &str) {
        let keyboard = self.desk(|desk| desk.keyboard).unwrap();
        for character in text.chars() {
            let key = if character.is_ascii() { character.to_ascii_lowercase().into() } else { 0 };
            for is_down in [true, false] {
                // SAFETY: it takes only numbers.
                unsafe { keyboard(is_down, key, character.into(), 0) };
            }
            self.run();
        }
    }

    pub fn reset(&self) {
        call!(self, retro_reset() -> ());
    }

    pub fn plug_in(&self, port: c_uint, device: c_uint) {
        call!(self, retro_set_controller_port_device(port => c_uint, device => c_uint) -> ());
    }

    pub fn av_info(&self) -> sys::retro_system_av_info {
        let mut info = std::mem::MaybeUninit::zeroed();
        call!(self, retro_get_system_av_info(info.as_mut_ptr() => *mut sys::retro_system_av_info) -> ());
        // SAFETY: it is plain numbers.
        unsafe { info.assume_init() }
    }

    pub fn save_state(&self) -> Option<Vec<u8>> {
        let mut state = vec![0xEE; call!(self, retro_serialize_size() -> usize)];
        call!(self, retro_serialize(state.as_mut_ptr() => *mut u8, state.len() => usize) -> bool).then_some(state)
    }

    #[must_use]
    pub fn load_state(&self, state: &[u8]) -> bool {
        call!(self, retro_unserialize(state.as_ptr() => *const u8, state.len() => usize) -> bool)
    }

    /// Replaces the list, as RetroArch does.
    pub fn set_cheats(&self, codes: &[impl AsRef<str>]) {
        call!(self, retro_cheat_reset() -> ());
        for (index, code) in (0..).zip(codes) {
            let code = CString::new(code.as_ref()).unwrap();
            call!(self, retro_cheat_set(index => c_uint, true => bool, code.as_ptr() => *const c_char) -> ());
        }
    }

    fn with_memory<T>(&self, id: c_uint, work: impl FnOnce(&mut [u8]) -> T) -> T {
        let (data, len) = (
            call!(self, retro_get_memory_data(id => c_uint) -> *mut c_void),
            call!(self, retro_get_memory_size(id => c_uint) -> usize),
        );
        // SAFETY: the core exposes that many bytes, and doesn't run meanwhile.
        work(if len == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(data.cast(), len) } })
    }

    pub fn memory(&self, id: c_uint) -> Vec<u8> {
        self.with_memory(id, |memory| memory.to_vec())
    }

    pub fn poke(&self, id: c_uint, at: usize, bytes: &[u8]) {
        self.with_memory(id, |memory| memory[at..at + bytes.len()].copy_from_slice(bytes));
    }

    /// Reads through the memory map, as achievements do.
    pub fn peek_mapped(&self, address: usize) -> u8 {
        // SAFETY: the tests ask only for addresses inside an area.
        unsafe { *self.desk(|desk| desk.mapped(address)) }
    }

    /// Of RAM, and of the picture.
    pub fn hashes(&self) -> (u64, u64) {
        let picture: Vec<u8> = self.desk(|desk| desk.picture.iter().flat_map(|pixel| pixel.to_le_bytes()).collect());
        (xxh3_64(&self.memory(SYSTEM_RAM)), xxh3_64(&picture))
    }

    pub fn take_messages(&self) -> String {
        self.desk(|desk| std::mem::take(&mut desk.messages)).join("\n")
    }

    pub fn screenshot(&self, path: &Path) {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        self.desk(|desk| {
            let mut encoder = png::Encoder::new(File::create(path).unwrap(), desk.size.0 as u32, desk.size.1 as u32);
            encoder.set_color(png::ColorType::Rgb);
            let pixels: Vec<u8> =
                desk.picture.iter().flat_map(|pixel| pixel.to_be_bytes().into_iter().skip(1)).collect();
            encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
        });
    }
}

impl Drop for Frontend {
    fn drop(&mut self) {
        self.unload();
        call!(self, retro_deinit() -> ());
    }
}
