//! `make install` and `make uninstall`, and what `make` takes from libretro's build systems.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use contra_tests::{project_file, run};
use tempfile::TempDir;

const FLATPAK: &str = ".var/app/org.libretro.RetroArch/config/retroarch";

/// An empty home folder, and a few bytes that stand for each core.
struct User {
    home: TempDir,
    core: TempDir,
}

impl User {
    fn new() -> Self {
        let user = Self { home: tempfile::tempdir().unwrap(), core: tempfile::tempdir().unwrap() };
        fs::write(user.core.path().join("contra_libretro.so"), "core").unwrap();
        fs::write(user.core.path().join("contra_link_libretro.so"), "link").unwrap();
        // Without this, the core would go into the folders of this machine's own RetroArch.
        user.write(".config/retroarch/retroarch.cfg", "");
        user
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.home.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.home.path().join(path)).unwrap()
    }

    fn files(&self) -> BTreeSet<String> {
        let list = run(Command::new("find").arg(self.home.path()).args(["-type", "f", "-printf", "%P\n"]));
        list.lines().map(String::from).collect()
    }

    fn make(&self, arguments: &[&str]) -> String {
        let core = format!("CORE={}", self.core.path().join("contra_libretro.so").display());
        let link = format!("LINK_CORE={}", self.core.path().join("contra_link_libretro.so").display());
        run(make()
            .env("HOME", self.home.path())
            .args(["--assume-old", "core", "--assume-old", "link", &core, &link])
            .args(arguments))
    }
}

/// With nothing inherited from the `make` that runs the tests.
fn make() -> Command {
    let mut make = Command::new("make");
    make.current_dir(project_file("")).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    make
}

#[test]
fn a_native_and_a_flatpak_retroarch_both_get_the_core_and_uninstall_takes_it_all_back() {
    let user = User::new();
    user.write(&format!("{FLATPAK}/retroarch.cfg"), "libretro_info_path = \"/app/share/libretro/info\"\n");
    let before = user.files();
    assert!(user.make(&["install"]).contains("Settings > Directory > Core Info"));
    for (folder, info) in [(".config/retroarch", "cores"), (FLATPAK, "info")] {
        assert_eq!(user.read(&format!("{folder}/cores/contra_libretro.so")), "core");
        assert!(user.read(&format!("{folder}/{info}/contra_libretro.info")).contains("corename"));
        assert!(user.read(&format!("{folder}/config/Contra/Contra.cfg")).contains("pause_nonactive = \"false\""));
        assert_eq!(user.read(&format!("{folder}/cores/contra_link_libretro.so")), "link");
        assert!(user.read(&format!("{folder}/{info}/contra_link_libretro.info")).contains("\"Contra Link\""));
        assert!(user.read(&format!("{folder}/config/Contra Link/Contra Link.cfg")).contains("pause_nonactive"));
    }
    user.make(&["uninstall"]);
    assert_eq!(user.files(), before);
}

#[test]
fn an_upgrade_replaces_the_first_versions_override_unless_it_was_changed() {
    const OVERRIDE: &str = ".config/retroarch/config/Contra/Contra.cfg";
    let first = "menu_pause_libretro = \"false\"\npause_nonactive = \"false\"\n";
    let changed = format!("{first}video_scale = \"2\"\n");
    let user = User::new();
    for (before, after) in [(first, "pause_nonactive = \"false\"\n"), (&changed, &changed)] {
        user.write(OVERRIDE, before);
        user.make(&["install"]);
        assert_eq!(user.read(OVERRIDE), after);
    }
}

#[test]
fn a_flatpak_that_was_never_started_is_found() {
    let user = User::new();
    user.write(".local/share/flatpak/app/org.libretro.RetroArch/current", "");
    user.make(&["install"]);
    assert_eq!(user.read(&format!("{FLATPAK}/cores/contra_libretro.so")), "core");
}

#[test]
fn the_users_own_settings_outlast_install_and_uninstall() {
    let user = User::new();
    let settings = [
        (".config/retroarch/retroarch.cfg", "libretro_directory = \"~/cores\"\n"),
        (".config/retroarch/config/Contra/Contra.cfg", "pause_nonactive = \"true\"\nmenu_pause_libretro = \"true\"\n"),
        (".config/retroarch/config/Contra/Contra.opt", "contra_voice = \"off\"\n"),
        (".config/retroarch/system/contra.toml", "relays = []\n"),
    ];
    for (path, text) in settings.iter() {
        user.write(path, text);
    }
    for task in ["install", "uninstall"] {
        user.make(&[task]);
        assert_eq!(user.files().contains("cores/contra_libretro.so"), task == "install");
        for (path, text) in settings.iter() {
            assert_eq!(user.read(path), *text);
        }
    }
}

#[test]
fn prefix_and_destdir_stage_everything_and_touch_no_users_folder() {
    let user = User::new();
    let before = user.files();
    let stage = format!("DESTDIR={}/a stage", user.home.path().display());
    let prefix = format!("PREFIX={}/own", user.home.path().display());
    let cases: [(&[&str], _); 3] =
        [(&[&stage], "a stage/usr/local"), (&[&stage, "PREFIX=/opt/games"], "a stage/opt/games"), (&[&prefix], "own")];
    for (variables, root) in cases {
        user.make(&[&["install"], variables].concat());
        assert_eq!(user.read(&format!("{root}/lib/libretro/contra_libretro.so")), "core");
        assert!(user.read(&format!("{root}/share/libretro/info/contra_libretro.info")).contains("corename"));
        assert_eq!(user.read(&format!("{root}/lib/libretro/contra_link_libretro.so")), "link");
        assert!(user.read(&format!("{root}/share/libretro/info/contra_link_libretro.info")).contains("corename"));
        assert!(user.files().difference(&before).all(|file| file.starts_with(root)));
        user.make(&[&["uninstall"], variables].concat());
        assert_eq!(user.files(), before);
    }
}

#[test]
fn libretros_platform_names_pick_the_target_and_the_files_name() {
    let cases: [(&[&str], _); 10] = [
        (&["platform=unix", "ARCH=x86_64"], "x86_64-unknown-linux-gnu contra_libretro.so"),
        (&["platform=unix", "ARCH=aarch64"], "aarch64-unknown-linux-gnu contra_libretro.so"),
        (&["platform=rpi4_64"], "aarch64-unknown-linux-gnu contra_libretro.so"),
        (&["platform=rpi3"], "armv7-unknown-linux-gnueabihf contra_libretro.so"),
        (&["platform=armv7-neon-hardfloat"], "armv7-unknown-linux-gnueabihf contra_libretro.so"),
        (&["platform=win"], "x86_64-pc-windows-gnu contra_libretro.dll"),
        (&["platform=win64"], "x86_64-pc-windows-gnu contra_libretro.dll"),
        (&["platform=osx", "ARCH=arm64"], "aarch64-apple-darwin contra_libretro.dylib"),
        (&["platform=android"], "aarch64-linux-android contra_libretro_android.so"),
        (&["platform=android-armv7"], "armv7-linux-androideabi contra_libretro_android.so"),
    ];
    for (variables, expected) in cases {
        let plan = run(make().args(["--dry-run", "dist"]).args(variables));
        assert!(plan.contains(&format!("dist.sh {expected}\n")), "{variables:?}: {plan}");
    }
    for (platform, why) in [("ios-arm64", "outside core"), ("libnx", "outside core"), ("amiga", "no recipe")] {
        let refusal = make().args(["--dry-run", &format!("platform={platform}")]).output().unwrap();
        assert!(!refusal.status.success() && String::from_utf8_lossy(&refusal.stderr).contains(why), "{refusal:?}");
    }
}

#[test]
fn the_info_file_has_every_field_of_libretros_own() {
    let keys = |file: &Path| -> BTreeSet<String> {
        let text = fs::read(file).unwrap();
        let text = String::from_utf8_lossy(&text);
        let keys = text.lines().filter_map(|line| line.split_once(" = ")).map(|(key, _)| key.to_owned());
        // Firmware has numbered keys, and this core has no firmware.
        keys.filter(|key| key.chars().all(|letter| letter.is_ascii_lowercase() || letter == '_')).collect()
    };
    let files = run(Command::new("dpkg").args(["-L", "libretro-core-info"]));
    let files = files.lines().filter(|file| file.ends_with("_libretro.info")).map(PathBuf::from);
    let theirs: BTreeSet<_> = files.flat_map(|file| keys(&file)).collect();
    assert!(theirs.contains("corename"));
    for ours in ["contra_libretro.info", "contra_link_libretro.info"] {
        assert_eq!(theirs.difference(&keys(&project_file(ours))).next(), None);
    }
}
