//! A core with a game in it, behind safe functions.

use std::{cell::Ref, ffi::CString, path::Path, ptr, slice};

use libretro_rs::sys;

use super::{
    callbacks,
    core_file::{CoreFile, c_path},
};
use crate::{
    error::OpenError,
    frontend::{Frontend, Lent},
    options::OptionSource,
};

/// Cores copy a cheat's code into a buffer of 256 bytes, without checking.
const MAX_CHEAT_LEN: usize = 255;

/// One running copy of a core. Every call into it is safe by libretro's contract, since it has a game.
pub(crate) struct Instance {
    core: CoreFile,
    /// The core may keep pointers to these two, and may write to the data.
    _path: Option<CString>,
    _data: Vec<u8>,
    /// The length of its battery RAM, if that is fixed whatever the core says later.
    fixed_battery_len: Option<usize>,
}

impl Instance {
    /// `data` is empty for a core that reads the file itself.
    pub(crate) fn load(
        core: CoreFile,
        (path, mut data): (&Path, Vec<u8>),
        options: &mut dyn OptionSource,
        is_quiet: bool,
    ) -> Result<Self, OpenError> {
        core.frontend.borrow_mut().options.read_from(options);
        let path = c_path(path);
        let game = sys::retro_game_info {
            path: path.as_ref().map_or(ptr::null(), |path| path.as_ptr()),
            data: if data.is_empty() { ptr::null() } else { data.as_mut_ptr().cast_const().cast() },
            size: data.len(),
            meta: ptr::null(),
        };
        // SAFETY: this is the order that libretro asks for, and what `game` points to outlives the core. All zeros is a
        // valid `retro_system_av_info`.
        let audio_and_video = core.call(Lent { options: Some(options), is_quiet, ..Lent::default() }, |core| unsafe {
            (core.retro_init)();
            (core.retro_set_video_refresh)(Some(callbacks::video));
            (core.retro_set_audio_sample)(Some(callbacks::sample));
            (core.retro_set_audio_sample_batch)(Some(callbacks::samples));
            (core.retro_set_input_poll)(Some(callbacks::poll_input));
            (core.retro_set_input_state)(Some(callbacks::input));
            if !(core.retro_load_game)(&game) {
                (core.retro_deinit)();
                return None;
            }
            let mut info = std::mem::zeroed();
            (core.retro_get_system_av_info)(&mut info);
            Some(info)
        });
        let Some(audio_and_video) = audio_and_video else {
            let (name, frontend) = (core.about().name.clone(), core.frontend.borrow());
            return Err(match frontend.refused_rendering {
                Some(api) => OpenError::NeedsHardwareRendering { core: name, api },
                None => OpenError::RefusedGame { core: name, said: frontend.last_complaint.clone() },
            });
        };
        core.frontend.borrow_mut().set_audio_and_video(&audio_and_video);
        Ok(Self { core, _path: path, _data: data, fixed_battery_len: None })
    }

    pub(crate) fn frontend(&self) -> Ref<'_, Frontend> {
        self.core.frontend.borrow()
    }

    pub(crate) fn frontend_mut(&mut self) -> &mut Frontend {
        self.core.frontend.get_mut()
    }

    pub(crate) fn run_frame(&mut self, lent: Lent<'_>) {
        let frontend = self.frontend_mut();
        frontend.samples.clear();
        frontend.samples_follow_restart = std::mem::take(&mut frontend.has_restarted_sound);
        let frame_time = frontend.frame_time.and_then(|time| Some((time.callback?, time.reference)));
        // SAFETY: the core has a game, and the callback is its own.
        self.core.call(lent, |core| unsafe {
            // Every frame is said to take the usual time, so that it is the same frame on every computer.
            if let Some((tell_time, usual)) = frame_time {
                tell_time(usual);
            }
            (core.retro_run)();
        });
    }

    pub(crate) fn reset(&mut self) {
        // SAFETY: the core has a game.
        self.core.call(Lent::quiet(), |core| unsafe { (core.retro_reset)() });
    }

    pub(crate) fn is_pal(&self) -> bool {
        // SAFETY: the core has a game.
        self.core.call(Lent::quiet(), |core| unsafe { (core.retro_get_region)() }) == sys::RETRO_REGION_PAL
    }

    pub(crate) fn plug_in(&mut self, port: u32, device: u32) {
        // SAFETY: the core has a game.
        self.core.call(Lent::quiet(), |core| unsafe { (core.retro_set_controller_port_device)(port, device) });
    }

    pub(crate) fn set_cheats(&mut self, codes: &[String]) {
        let codes = codes.iter().filter(|code| code.len() <= MAX_CHEAT_LEN);
        // SAFETY: the core has a game, and each code is a string.
        self.core.call(Lent::quiet(), |core| unsafe {
            (core.retro_cheat_reset)();
            for (index, code) in (0..).zip(codes.filter_map(|code| CString::new(code.as_str()).ok())) {
                (core.retro_cheat_set)(index, true, code.as_ptr());
            }
        });
    }

    pub(crate) fn state_len(&self) -> usize {
        // SAFETY: the core has a game.
        self.core.call(Lent::quiet(), |core| unsafe { (core.retro_serialize_size)() })
    }

    /// Leaves `state` empty if the core can't save one now.
    pub(crate) fn save_state(&self, state: &mut Vec<u8>) {
        state.resize(self.state_len(), 0);
        let (data, len) = (state.as_mut_ptr().cast(), state.len());
        // SAFETY: the core has a game, and `data` has the room that it asked for.
        if len > 0 && !self.core.call(Lent::quiet(), |core| unsafe { (core.retro_serialize)(data, len) }) {
            state.clear();
        }
    }

    /// Returns whether the core took it. Its length must be one that this core's states have.
    pub(crate) fn load_state(&mut self, state: &[u8]) -> bool {
        let frontend = self.frontend_mut();
        frontend.has_restarted_sound = frontend.has_fast_states;
        // SAFETY: the core has a game, and `state` has that length. What is in it is beyond checking, which is why a
        // stranger's state needs the player's consent.
        self.core.call(Lent::quiet(), |core| unsafe { (core.retro_unserialize)(state.as_ptr().cast(), state.len()) })
    }

    /// For a core whose battery RAM stays as it is at the start, though it later gives only the length that is in use.
    pub(crate) fn fix_battery_len(&mut self) {
        self.fixed_battery_len = Some(self.memory(sys::RETRO_MEMORY_SAVE_RAM).len());
    }

    fn find_memory(&self, id: u32) -> (*mut u8, usize) {
        let fixed_len = self.fixed_battery_len.filter(|_| id == sys::RETRO_MEMORY_SAVE_RAM);
        // SAFETY: the core has a game.
        let (data, len) = self.core.call(Lent::quiet(), |core| unsafe {
            ((core.retro_get_memory_data)(id), fixed_len.unwrap_or_else(|| (core.retro_get_memory_size)(id)))
        });
        if data.is_null() { (ptr::dangling_mut(), 0) } else { (data.cast(), len) }
    }

    /// The memory with that libretro id. Don't hold it across [`Self::save_state`], in which some cores run on a little.
    pub(crate) fn memory(&self, id: u32) -> &[u8] {
        let (data, len) = self.find_memory(id);
        // SAFETY: libretro says that the core has that memory. The calls that free it or change it take `&mut self`.
        unsafe { slice::from_raw_parts(data, len) }
    }

    pub(crate) fn memory_mut(&mut self, id: u32) -> &mut [u8] {
        let (data, len) = self.find_memory(id);
        // SAFETY: libretro says that the core has that memory, and the core can't run while it is borrowed.
        unsafe { slice::from_raw_parts_mut(data, len) }
    }

    /// The memory of one entry in the core's map.
    pub(crate) fn mapped_memory(&mut self, area: usize) -> &mut [u8] {
        match self.frontend_mut().memory_map.get(area) {
            // SAFETY: libretro says that an entry's memory has its length, and lasts until the game is unloaded. The core
            // can't run while it is borrowed.
            Some((area, address)) if area.has_memory => unsafe {
                slice::from_raw_parts_mut(ptr::with_exposed_provenance_mut(*address), area.len)
            },
            _ => &mut [],
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the core has a game, and is not called again.
        self.core.call(Lent::quiet(), |core| unsafe {
            (core.retro_unload_game)();
            (core.retro_deinit)();
        });
    }
}
