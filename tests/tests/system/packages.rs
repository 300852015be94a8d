//! However the core was installed, it plays a match in RetroArch. `make test` packs the tests' own build for this, and
//! `make test-packages` takes what `make dist` made.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use contra_tests::{built_core, link, project_file, remote::Setup, retroarch::RetroArch, room_screen::AtThePad, run};

use crate::retroarch::{report, trade_presses};

const CORE: &str = "contra_libretro.so";
const LINK: &str = "contra_link_libretro.so";

static PACKAGES: LazyLock<PathBuf> = LazyLock::new(|| {
    env::var_os("CONTRA_DIST").map(PathBuf::from).unwrap_or_else(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("packages");
        fs::create_dir_all(&folder).unwrap();
        for (built, name) in [(built_core(), CORE), (link::built_link(), LINK)] {
            run(Command::new("strip").arg(built).arg("-o").arg(folder.join(name)));
        }
        let mut pack = Command::new("scripts/package.sh");
        pack.current_dir(project_file("")).env("DPKG_DEB_COMPRESSOR_TYPE", "none");
        run(pack
            .arg(format!("{}-unknown-linux-gnu", env::consts::ARCH))
            .args([CORE, LINK].map(|name| folder.join(name)))
            .arg(&folder));
        folder
    })
});

/// Where one RetroArch has its cores, info files and overrides.
struct Folders([PathBuf; 3]);

impl Folders {
    /// Those of a user whose `retroarch.cfg` is in `folder`.
    fn configured_in(folder: &Path) -> Self {
        let folders = Self(["my cores", "info", "overrides"].map(|name| folder.join(name)));
        let config = folders.settings().map(|(key, value)| format!("{key} = \"{value}\"\n"));
        fs::write(folder.join("retroarch.cfg"), config.concat()).unwrap();
        folders
    }

    fn settings(&self) -> [(&str, &str); 3] {
        let [cores, info, overrides] = self.0.each_ref().map(|folder| folder.to_str().unwrap());
        [("libretro_directory", cores), ("libretro_info_path", info), ("rgui_config_directory", overrides)]
    }

    fn core(&self) -> PathBuf {
        self.0[0].join(CORE)
    }

    fn start(&self, setup: &Setup, netplay: &str) -> RetroArch {
        let core = self.core();
        let settings = [&self.settings()[..], &[("menu_pause_libretro", "true")]].concat();
        let player = RetroArch::start(setup, netplay, &settings, &["--libretro", core.to_str().unwrap()]);
        let maps = fs::read_to_string(format!("/proc/{}/maps", player.process.0.id())).unwrap();
        let loaded: Vec<_> = maps.lines().filter(|line| line.ends_with(CORE)).collect();
        assert!(!loaded.is_empty() && loaded.iter().all(|line| line.ends_with(core.to_str().unwrap())), "{loaded:#?}");
        player
    }

    /// Contra Link finds a core that is installed beside it.
    fn start_a_snes_game(&self) {
        fs::copy(link::library(link::FREE_SNES_CORE), self.0[0].join(link::file_name(link::FREE_SNES_CORE))).unwrap();
        let (setup, core) = (Setup::on_loopback().0.with_game("pads.sfc", &link::pads_game()), self.0[0].join(LINK));
        let player = RetroArch::start(&setup, "off", &self.settings(), &["--libretro", core.to_str().unwrap()]);
        player.wait_to_hear("Loaded pads in bsnes");
        assert!(self.0[1].join("contra_link_libretro.info").exists());
        player.quit();
    }

    fn play_a_match(&self) {
        self.start_a_snes_game();
        let (host, guest, _) = Setup::on_loopback();
        let host = self.start(&host, "host");
        host.wait_to_hear("is open");
        let guest = self.start(&guest, "join");
        guest.wait_to_hear("You joined");
        trade_presses(&host, &guest);
        // RetroArch saves no state without the info file.
        host.wait(|| {
            host.command("SAVE_STATE");
            host.next_frame();
            host.setup.folder.path().join("witness.state").exists().then_some(())
        });
        assert!(guest.log().contains("Contra/Contra.cfg"), "RetroArch has found the override");
        host.play(120);
        guest.command("MENU_TOGGLE");
        host.wait_to_hear("Ben paused");
        for setup in [guest.quit(), host.quit()] {
            let report = report(&setup);
            assert!(report["hashes_compared"].as_u64() >= Some(2) && report["desyncs"] == 0, "{report:#}");
        }
    }
}

#[test]
fn from_the_archive_it_plays_a_match() {
    let (download, user) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let name = format!("contra-{}-linux-{}", contra_info::VERSION, env::consts::ARCH);
    run(Command::new("tar").arg("-xf").arg(PACKAGES.join(format!("{name}.tar.gz"))).current_dir(&download));
    let unpacked = download.path().join(name);
    let licences = fs::read_to_string(unpacked.join("LICENSES-LINKED.txt")).unwrap();
    for words in ["== tetanes-core ", "== iroh ", "Xiph.Org", "Mozilla Public License"] {
        assert!(licences.contains(words), "{words}");
    }
    assert!(fs::read_to_string(unpacked.join("INSTALL.md")).unwrap().contains("install.sh"));

    let folders = Folders::configured_in(user.path());
    let mut install = Command::new(unpacked.join("install.sh"));
    run(install.current_dir("/").env_clear().env("HOME", user.path()).env("RETROARCH_DIR", user.path()));
    drop(download);
    folders.play_a_match();
}

#[test]
fn from_the_deb_it_plays_a_match() {
    // The root has this machine's list of packages, so that dpkg checks what the core depends on.
    let root = tempfile::tempdir().unwrap();
    let database = root.path().join("var/lib/dpkg");
    fs::create_dir_all(database.join("info")).unwrap();
    for file in ["status", "info/format"] {
        fs::copy(Path::new("/var/lib/dpkg").join(file), database.join(file)).unwrap();
    }
    let dpkg = |task: &str, package: &Path| {
        run(Command::new("dpkg").arg("--root").arg(root.path()).args(["--log", "/dev/null", task]).arg(package))
    };
    let architecture = run(Command::new("dpkg").arg("--print-architecture"));
    dpkg("--install", &PACKAGES.join(format!("libretro-contra_{}_{}.deb", contra_info::VERSION, architecture.trim())));

    let debians_config = fs::read_to_string("/etc/retroarch.cfg").unwrap();
    let debians_folder = |key: &str| {
        let value = debians_config.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(" = ")).unwrap();
        root.path().join(value.trim_matches(['"', '/']))
    };
    let overrides = root.path().join("overrides");
    let folders = Folders([debians_folder("libretro_directory"), debians_folder("libretro_info_path"), overrides]);
    // A package has no user's folder to put the override in, so the room screen offers it.
    let first_run = folders.start(&Setup::on_loopback().0, "off");
    first_run.open_screen().choose("More").choose("Run in background").wait_to_hear("switching windows doesn't pause");
    first_run.quit();
    folders.play_a_match();
    dpkg("--remove", "libretro-contra".as_ref());
    assert!(!folders.core().exists() && !folders.0[0].join(LINK).exists());
}

/// It builds the last commit for release, so only `make test-packages` runs it.
#[test]
fn from_a_clone_it_plays_a_match() {
    let (clone, user) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let url = format!("file://{}", project_file("").display());
    run(Command::new("git").args(["clone", "--quiet", &url]).arg(clone.path()));
    let folders = Folders::configured_in(user.path());
    let mut make = Command::new("make");
    make.current_dir(&clone).env_remove("MAKEFLAGS").env("CARGO_NET_OFFLINE", "true");
    run(make.arg("install").env("RETROARCH_DIR", user.path()));
    drop(clone);
    folders.play_a_match();
}

#[test]
fn each_library_exports_only_libretros_calls_and_needs_no_libopus() {
    for core in [built_core(), link::built_link()] {
        let ask = |fact: &str| run(Command::new(project_file("scripts/library.sh")).arg(fact).arg(&core));
        let (exports, needs) = (ask("exports"), ask("needs"));
        assert!(exports.lines().count() == 25 && exports.lines().all(|name| name.starts_with("retro_")), "{exports}");
        assert!(needs.contains("libc.so") && !needs.contains("opus"), "{needs}");
    }
}

#[test]
fn the_check_before_packing_refuses_a_library_that_players_could_not_load() {
    let folder = tempfile::tempdir().unwrap();
    let cases: [(_, &[_], _); 3] = [
        ("void helper() {}", &[], "also exports: helper"),
        ("", &["-Wl,--no-as-needed", "-lstdc++"], "may lack: libstdc++"),
        ("int gettid(); int retro_id() { return gettid(); }", &[], "needs glibc 2.30"),
    ];
    for (source, flags, why) in cases {
        fs::write(folder.path().join("core.c"), format!("void retro_run() {{}} {source}")).unwrap();
        run(Command::new("gcc").current_dir(&folder).args(["-shared", "-fPIC", "core.c", "-o", CORE]).args(flags));
        let mut check = Command::new(project_file("scripts/library.sh"));
        let refusal = check.arg("check").arg(folder.path().join(CORE)).output().unwrap();
        assert!(!refusal.status.success() && String::from_utf8_lossy(&refusal.stderr).contains(why), "{refusal:?}");
    }
}
