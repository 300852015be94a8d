//! A core that is loaded, and has no game yet.

use std::{
    cell::RefCell,
    ffi::CString,
    path::{Path, PathBuf},
};

use libretro_rs::sys;

use super::{
    current_call::{self, Call},
    environment::environment,
    library::{Functions, Library},
    tables::text,
};
use crate::{
    declared::About,
    error::OpenError,
    frontend::{Folders, Frontend, Lent},
    options::CoreOption,
};

/// A core that is loaded, and has no game yet. No other `CoreFile` shares its global variables.
pub struct CoreFile {
    /// It is dropped before `frontend`, whose strings the core may still point to.
    library: Library,
    pub(super) frontend: RefCell<Frontend>,
    about: About,
    pub(crate) path: PathBuf,
    pub(crate) folders: Folders,
}

pub(super) fn c_path(path: &Path) -> Option<CString> {
    CString::new(path.as_os_str().as_encoded_bytes()).ok()
}

impl CoreFile {
    /// Loads the core at `path`, and lets it declare its options.
    pub fn open(path: &Path, folders: Folders) -> Result<Self, OpenError> {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let not_a_core = |why| OpenError::NotACore { file: file.to_string(), why };
        let library = Library::open(path).map_err(not_a_core)?;
        // SAFETY: libretro says that this may be called at any time.
        if unsafe { (library.functions.retro_api_version)() } != sys::RETRO_API_VERSION {
            return Err(not_a_core("it is for another version of libretro".into()));
        }
        let about = read_about(&library.functions);
        if about.name == "Contra Link" {
            return Err(OpenError::IsContraLink);
        }
        let frontend = RefCell::new(Frontend {
            core_path: c_path(path),
            system_folder: folders.system.as_deref().and_then(c_path),
            save_folder: folders.save.as_deref().and_then(c_path),
            assets_folder: folders.assets.as_deref().and_then(c_path),
            ..Frontend::default()
        });
        let core = Self { library, frontend, about, path: path.into(), folders };
        // SAFETY: libretro says that this comes first.
        core.call(Lent::default(), |core| unsafe { (core.retro_set_environment)(Some(environment)) });
        Ok(core)
    }

    /// What it says of itself.
    pub fn about(&self) -> &About {
        &self.about
    }

    /// Those that it has declared so far. Some cores wait until they have a game.
    pub fn options(&self) -> Vec<CoreOption> {
        self.frontend.borrow().options.declared.clone()
    }

    /// Lets `enter` call the core, and answers its callbacks meanwhile.
    pub(super) fn call<T>(&self, lent: Lent<'_>, enter: impl FnOnce(&Functions) -> T) -> T {
        let call = Call { frontend: &mut self.frontend.borrow_mut(), lent };
        current_call::during(call, || enter(&self.library.functions))
    }
}

fn read_about(core: &Functions) -> About {
    // SAFETY: all zeros is a valid `retro_system_info`. libretro says that this may be called at any time, and that it
    // gives strings.
    unsafe {
        let mut info: sys::retro_system_info = std::mem::zeroed();
        (core.retro_get_system_info)(&mut info);
        let extensions = text(info.valid_extensions).unwrap_or_default().to_lowercase();
        About {
            name: text(info.library_name).unwrap_or_default(),
            version: text(info.library_version).unwrap_or_default().trim().into(),
            extensions: extensions.split('|').filter(|extension| !extension.is_empty()).map(Into::into).collect(),
            needs_path: info.need_fullpath,
            blocks_extract: info.block_extract,
        }
    }
}
