//! The cores that the frontend has, and what their info files say.

use std::{
    collections::BTreeMap,
    env::consts::{ARCH, DLL_EXTENSION},
    fs,
    path::{Path, PathBuf},
};

use contra_libretro_edge::{Frontend, RetroArchConfig, own_library_path, read_settings_file, setting};

/// They have online play of their own.
const CONTRAS_CORES: [&str; 2] = ["contra", "contra_link"];

/// A core that is installed, or that only has an info file.
#[derive(Default)]
pub(crate) struct CatalogueEntry {
    /// Its file's name without `_libretro.so`.
    pub(crate) id: String,
    pub(crate) library: Option<PathBuf>,
    pub(crate) info: Option<CoreInfo>,
}

/// What an info file says.
pub(crate) struct CoreInfo {
    pub(crate) name: Option<String>,
    /// In lower case.
    pub(crate) extensions: Vec<String>,
    pub(crate) needs_hardware_rendering: bool,
}

impl CatalogueEntry {
    pub(crate) fn name(&self) -> &str {
        self.info.as_ref().and_then(|info| info.name.as_deref()).unwrap_or(&self.id)
    }

    /// Whether its info file lists that extension.
    pub(crate) fn lists(&self, extension: &str) -> bool {
        self.info.as_ref().is_some_and(|info| info.extensions.iter().any(|listed| listed == extension))
    }
}

impl CoreInfo {
    /// None if the file names no extension, and so is of no use.
    fn read(path: &Path) -> Option<Self> {
        let text = read_settings_file(path).ok()?;
        let extensions = setting(&text, "supported_extensions")?.split('|');
        Some(Self {
            name: setting(&text, "corename").filter(|name| !name.is_empty()).map(String::from),
            extensions: extensions.map(|extension| extension.trim().trim_start_matches('.').to_lowercase()).collect(),
            needs_hardware_rendering: setting(&text, "hw_render").is_some_and(|said| said.eq_ignore_ascii_case("true")),
        })
    }
}

/// In the order of their ids. Where two folders have a file for one core, the first counts.
pub(crate) fn read(frontend: &Frontend) -> Vec<CatalogueEntry> {
    let config = RetroArchConfig::find();
    let configured = |key: &str| config.as_ref()?.path_setting(key);
    let named_path = frontend.core_path();
    let own_folder = named_path.clone().or_else(own_library_path).and_then(|path| folder_of(&path));
    let mut core_folders = Vec::from_iter(own_folder.into_iter().chain(configured("libretro_directory")));
    if named_path.is_none() {
        core_folders.extend(distributions_core_folders());
    }
    let usual_info_folders = core_folders.iter().flat_map(|folder| info_folders_for(folder));

    let mut entries = BTreeMap::<String, CatalogueEntry>::new();
    for (id, path) in core_folders.iter().flat_map(|folder| files_in(folder, DLL_EXTENSION)) {
        entries.entry(id).or_default().library.get_or_insert(path);
    }
    for folder in configured("libretro_info_path").into_iter().chain(usual_info_folders) {
        for (id, path) in files_in(&folder, "info") {
            let entry = entries.entry(id).or_default();
            entry.info = entry.info.take().or_else(|| CoreInfo::read(&path));
        }
    }
    entries.retain(|id, _| !CONTRAS_CORES.contains(&id.as_str()));
    entries.into_iter().map(|(id, entry)| CatalogueEntry { id, ..entry }).collect()
}

/// Where Linux distributions put their packages of cores.
fn distributions_core_folders() -> [PathBuf; 3] {
    [&format!("lib/{ARCH}-linux-gnu"), "lib64", "lib"]
        .map(|libraries| Path::new("/usr").join(libraries).join("libretro"))
}

/// Most frontends give the path of this core's file, and a few that of its folder.
fn folder_of(core_path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(core_path).ok()?;
    if path.is_dir() { Some(path) } else { path.parent().map(PathBuf::from) }
}

/// The info files are among the cores, or in a folder beside theirs, or where a distribution puts them: for cores in
/// `/usr/lib/x86_64-linux-gnu/libretro`, that is `/usr/share/libretro/info`.
fn info_folders_for(core_folder: &Path) -> impl Iterator<Item = PathBuf> {
    let above = core_folder.ancestors().skip(1);
    let beside = above.clone().take(1).map(|folder| folder.join("info"));
    let shared = above.take(3).map(|folder| folder.join("share/libretro/info"));
    [core_folder.to_owned(), core_folder.join("info")].into_iter().chain(beside).chain(shared)
}

/// The files in `folder` that are named after a core and have that extension, each with the core's id.
fn files_in(folder: &Path, extension: &str) -> Vec<(String, PathBuf)> {
    let with_id = |path: PathBuf| {
        path.extension().filter(|found| found.eq_ignore_ascii_case(extension))?;
        let stem = path.file_stem()?.to_str()?.to_lowercase();
        let id = stem.strip_suffix("_android").unwrap_or(&stem).strip_suffix("_libretro")?;
        // macOS leaves such a file beside each one on a memory card.
        (!id.starts_with('.')).then(|| (id.to_owned(), path))
    };
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| with_id(entry.path())).collect()
}
