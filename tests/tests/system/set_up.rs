//! The scripts behind `make demo` and `make install`.

use std::{fs, process::Command};

use contra_tests::{built_core, network::assert_isolated, project_file, run};

#[test]
fn with_no_display_the_demo_plays_a_match_and_leaves_a_screenshot_of_both_windows() {
    assert_isolated();
    let folder = tempfile::tempdir().unwrap();
    let (core, screenshot) = (folder.path().join("contra_libretro.so"), folder.path().join("demo.png"));
    fs::copy(built_core(), &core).unwrap();
    let mut demo = Command::new("scripts/demo.sh");
    run(demo
        .current_dir(project_file(""))
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env("CORE", core)
        .env("SCREENSHOT", &screenshot));
    let colours = run(Command::new("convert").arg(screenshot).args(["-crop", "50%x100%", "-format", "%k ", "info:"]));
    assert_eq!(colours.split_whitespace().filter(|count| count.parse::<u32>().unwrap() > 8).count(), 2, "{colours}");
}

#[test]
fn install_follows_the_users_config_and_keeps_their_override() {
    let home = tempfile::tempdir().unwrap();
    let retroarch = home.path().join(".config/retroarch");
    fs::create_dir_all(retroarch.join("config/Contra")).unwrap();
    fs::write(
        retroarch.join("retroarch.cfg"),
        "libretro_directory = \"~/my cores\"\r\nlibretro_info_path = \"~/info\"\r\n",
    )
    .unwrap();
    fs::write(retroarch.join("config/Contra/Contra.cfg"), "video_scale = \"2\"").unwrap();
    for _ in 0..2 {
        let mut install = Command::new("scripts/install.sh");
        run(install
            .current_dir(project_file(""))
            .env("HOME", home.path())
            .env_remove("XDG_CONFIG_HOME")
            .env("CORE", built_core()));
    }
    assert!(
        home.path().join("my cores").join(built_core().file_name().unwrap()).exists()
            && home.path().join("info/contra_libretro.info").exists()
    );
    let written = fs::read_to_string(retroarch.join("config/Contra/Contra.cfg")).unwrap();
    assert_eq!(written, "video_scale = \"2\"\npause_nonactive = \"false\"\n");
}
