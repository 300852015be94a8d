//! The page with no one else in it: games, saves and controls.

use std::{cell::Cell, fs, panic, process::Command};

use contra_machine::SaveOwner;
use contra_nes::{Cartridge, Console, Region};
use contra_tests::{
    browser::{PHONE, PHONE_ON_ITS_SIDE, Tab},
    frontend::{SAVE_RAM, SYSTEM_RAM},
    games::{WITNESS, patched, witness},
    network::{HOST, Network},
    pair::Pair,
    player::Order,
    room_screen::{A, B, DOWN, RIGHT, START, UP},
    run, scripts,
    site::Site,
    switch::Link,
};
use serde_json::json;

/// At the first screen. Fields are dropped in order.
struct Visit {
    tab: Tab,
    site: Site,
    network: Network,
}

fn visit() -> Visit {
    let network = Network::new(Link::default(), 1);
    let (site, tab) = (network.start_site(), network.player(HOST, &[]).start_chromium());
    tab.open(&site.address);
    Visit { tab, site, network }
}

#[track_caller]
fn wait_for_pad(tab: &Tab, pad: u16) {
    let saved_pad = || Some(u16::from(tab.stored("battery.srm").first()?[witness::SAVED_PADS]));
    tab.wait_until(&format!("pad {pad:#x}"), || saved_pad() == Some(pad));
}

fn import(tab: &Tab, name: &str, content: &[u8]) {
    let path = tab.setup().folder.path().join(name);
    fs::write(&path, content).unwrap();
    tab.choose_file("Import", &path);
}

fn save_with(keepsake: u8) -> Vec<u8> {
    patched(&[0; 0x2000], witness::KEEPSAKE, &[keepsake])
}

#[test]
fn games_come_from_zips_bad_files_are_named_and_all_of_it_is_there_offline() {
    let Visit { tab, site, network: _network } = visit();
    let folder = tab.setup().folder.path();
    tab.wait_to_see("Your games").photograph("first-screen");
    fs::write(folder.join("notes.txt"), "Not a game").unwrap();
    fs::write(folder.join("cut.zip"), b"PK\x03\x04").unwrap();
    fs::File::create(folder.join("huge.nes")).unwrap().set_len(300 << 20).unwrap();
    fs::rename(&tab.setup().game, folder.join("<i>Witness.NES")).unwrap();
    run(Command::new("zip").current_dir(folder).args(["set.zip", "<i>Witness.NES", "notes.txt"]));
    run(Command::new("zip").current_dir(folder).args(["notes.zip", "notes.txt"]));
    for (file, words) in [
        ("notes.txt", "it has no iNES header"),
        ("cut.zip", "cut.zip is damaged"),
        ("huge.nes", "the limit is 64 MiB"),
        ("notes.zip", "has no .nes file"),
        ("set.zip", "<i>Witness is in your library"),
    ] {
        tab.choose_file("Add a game", &folder.join(file)).wait_to_see(words);
    }
    tab.play("<i>Witness").set_key("KeyZ", true);
    wait_for_pad(&tab, B);
    tab.click("Close the game").wait_to_see("Your games").photograph("library");
    assert_eq!(tab.devtools("Page.getInstallabilityErrors", json!({}))["installabilityErrors"], json!([]));

    tab.evaluate::<bool>("navigator.serviceWorker.ready.then(() => true)");
    drop(site);
    tab.devtools("Network.clearBrowserCache", json!({}));
    tab.reload().play("<i>Witness").set_key("Enter", true);
    wait_for_pad(&tab, START);
}

#[test]
fn saves_states_and_replays_go_between_the_page_and_the_core() {
    let pair = Pair::on_loopback();
    pair.host.order(Order::Poke(SAVE_RAM, witness::KEEPSAKE, vec![0x5A]));
    let Pair { host: core, guest } = pair.join();
    guest.play(120);
    guest.finish();
    core.set("netplay", "off").play(5);
    core.order(Order::Poke(SYSTEM_RAM, 0x600, vec![0xC3]));
    let replay =
        fs::read_dir(guest.setup.folder.path().join("contra/replays")).unwrap().next().unwrap().unwrap().path();
    for player in [&core, &guest] {
        player.order(Order::Pace(None));
    }

    let Visit { tab, .. } = &visit();
    tab.add_game().play("witness").click("Saves");
    import(tab, "empty.srm", &[]);
    tab.wait_to_see("That save is empty");
    import(tab, "witness.SRM", &core.look().save);
    tab.wait_to_see("Your earlier one is kept as a copy");
    assert_eq!(tab.stored("save/saves/witness").len(), 1);
    tab.reload().click("Saves");
    assert_eq!(fs::read(tab.download("Export save", "srm")).unwrap()[witness::KEEPSAKE], 0x5A);

    import(tab, "witness.state", &core.order(Order::SaveState).state);
    assert_eq!(tab.wait_to_see("The state is loaded").ram()[0x600], 0xC3);
    tab.photograph("saves").wait_until("a copy from before the state", || tab.stored("save/saves/").len() == 2);
    assert!(core.order(Order::LoadState(tab.stored("/states/").remove(0))).succeeded);

    tab.choose_file("Import", &replay)
        .wait_to_see("The replay has ended.")
        .click("Stop")
        .click("Room")
        .click("Replays");
    let label: String = tab
        .wait_to_see("Ada, Ben")
        .evaluate("document.querySelector('details details summary').ariaLabel.replace(/ +/g, ' ')");
    let exported = tab.click(&label).download("Export", "replay");
    assert!(exported.file_name() == replay.file_name() && fs::read(exported).unwrap() == fs::read(&replay).unwrap());
    tab.click("Play").wait_to_see("The replay has ended.").click("Delete").click("Delete for good");
    tab.wait_to_see("None yet");
}

#[test]
fn a_replay_finds_its_game_and_can_be_stepped_through_and_played_on_from() {
    let Pair { host, guest } = Pair::on_loopback().join();
    guest.order(Order::Hold(A | UP));
    guest.play(240);
    guest.finish();
    let folder = guest.setup.folder.clone();
    let replay = fs::read_dir(folder.path().join("contra/replays")).unwrap().next().unwrap().unwrap().path();
    drop((host, guest));

    let Visit { tab, .. } = &visit();
    let position = || tab.evaluate::<u32>("document.querySelector('[type=range]').valueAsNumber");
    tab.choose_file("Add a game", &replay).wait_to_see("This replay is of witness, which is not among your games");
    tab.choose_file("Add a game", &tab.setup().game).wait_to_see("The replay has ended.");
    tab.click("Close the game").click("Play Star Scramble").click("Saves").choose_file("Import", &replay);
    tab.wait_to_see("Play from here").wait_until("the replay", || position() > 0).click("Slower").wait_to_see("x1/2");
    tab.click("One frame back").wait_to_see("Step");

    let frames = tab.evaluate::<u32>("Number(document.querySelector('[type=range]').max)");
    tab.click("Time").wait_until("the middle", || position().abs_diff(frames / 2) < 5);
    let middle = position();
    tab.click("One frame on").wait_until("the next frame", || position() == middle + 1).photograph("replay");
    let saves = tab.stored("battery.srm");
    tab.click("Play from here").wait_to_see("You play on a private copy").set_key("KeyZ", true);
    tab.wait_until("a copy of the save", || !tab.stored("save/saves/witness").is_empty());
    assert!(tab.stored("battery.srm") == saves, "the player's own save is untouched");

    tab.order("resize", &[PHONE]);
    tab.click("Saves").choose_file("Import", &replay).wait_to_see("Play from here").photograph("phone-replay");
    tab.order("resize", &[PHONE_ON_ITS_SIDE]);
    tab.photograph("phone-replay-on-its-side").click("Stop").wait_to_see("START");
}

#[test]
fn a_held_key_gamepad_button_or_thumb_rewinds() {
    let Visit { tab, .. } = &visit();
    let frame = || witness::frame(&tab.ram());
    let rewinds = |hold: &dyn Fn(bool)| {
        let before = Cell::new(0);
        tab.wait_until("some play", || before.replace(frame()) > 120);
        hold(true);
        tab.wait_until("an earlier frame", || frame() + 60 < before.get());
        hold(false);
    };
    tab.add_game().play("witness").click("Saves");
    rewinds(&|is_held| _ = tab.set_key("KeyR", is_held));
    rewinds(&|is_held| {
        tab.evaluate::<bool>(&format!(
            "navigator.getGamepads = () => [{{ buttons: {{ 6: {{ pressed: {is_held} }} }}, axes: [] }}];
             dispatchEvent(new Event('gamepadconnected'))"
        ));
    });

    tab.order("resize", &[PHONE]);
    let place = tab.order("locate", &["Rewind button"]);
    tab.click("Saves");
    rewinds(&|is_held| {
        let [x, y] = ["x", "y"].map(|field| place[field].as_f64().unwrap() + 10.0);
        let (kind, points) =
            if is_held { ("touchStart", json!([{ "x": x, "y": y }])) } else { ("touchEnd", json!([])) };
        tab.click("Saves").devtools("Input.dispatchTouchEvent", json!({ "type": kind, "touchPoints": points }));
        tab.click("Saves");
    });
}

/// A state that passes every check of its ranges, and then makes the engine panic.
fn state_that_panics(rom: &[u8]) -> Vec<u8> {
    thread_local!(static HAS_PANICKED: Cell<bool> = const { Cell::new(false) });
    let earlier_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        HAS_PANICKED.set(true);
        earlier_hook(panic);
    }));
    let mut console = Console::new(&Cartridge::parse(rom, "").unwrap(), Region::Ntsc).unwrap();
    let mut good = vec![0; console.state_len()];
    console.write_state(&console.snapshot(), SaveOwner::ThisPlayer, &mut good).unwrap();
    let forge = |at| {
        let mut state = patched(&good, at, &[0xFF]);
        scripts::reseal(&mut state);
        state
    };
    let panics = |state: &Vec<u8>| {
        console.read_state(state).is_ok_and(|(snapshot, _)| console.try_out(&snapshot).is_err() && HAS_PANICKED.get())
    };
    (scripts::registers_in(&good)..).take(1500).map(forge).find(panics).expect("some forged state panics")
}

#[test]
fn neither_a_panic_nor_full_storage_nor_a_second_tab_loses_a_save() {
    let Visit { tab, site, .. } = &visit();
    let keepsake = |tab: &Tab| fs::read(tab.download("Export save", "srm")).unwrap()[witness::KEEPSAKE];
    // Mapper 9 uses its latches as indices.
    let rom = patched(&WITNESS, 6, &[0x92]);
    fs::write(&tab.setup().game, &rom).unwrap();
    tab.add_game().play("witness").click("Saves");
    import(tab, "first.srm", &save_with(1));
    tab.wait_to_see("started again on that save")
        .click("Room")
        .click("Host")
        .wait_to_see("Send a friend")
        .click("Saves");
    import(tab, "forged.state", &state_that_panics(&rom));
    tab.wait_to_see("broke down, so the game and any match have ended").click("Close this message");
    assert_eq!(keepsake(tab.play("witness").click("Saves")), 1);

    let origin: String = tab.evaluate("location.origin");
    tab.devtools("Storage.overrideQuotaForOrigin", json!({ "origin": origin, "quotaSize": 1 }));
    tab.wait_to_see("storage is full").set_key("KeyX", true);
    assert_eq!(keepsake(tab), 1);
    tab.click("Pause").set_key("KeyX", false).devtools("Storage.overrideQuotaForOrigin", json!({ "origin": origin }));
    wait_for_pad(tab, A);

    let (copies, second) = (tab.stored("save/saves/").len(), tab.new_tab());
    second.open(&site.address).play("witness").wait_to_see("Another tab has this game open");
    second.wait_until("a copy", || second.stored("save/saves/").len() == copies + 1);
    wait_for_pad(&second, A);
}

#[test]
fn keys_can_be_changed_and_gamepads_and_thumbs_play_too() {
    let Visit { tab, .. } = &visit();
    tab.add_game().play("witness").click("Settings").click("Keyboard").click("A X").tap_key("KeyK");
    tab.photograph("settings").reload().wait_to_see("Play with friends").set_key("KeyK", true).set_key("KeyX", true);
    wait_for_pad(tab, A);
    tab.set_key("KeyK", false).evaluate::<bool>(
        "navigator.getGamepads = () => [null, { buttons: [{ pressed: true }], axes: [0.1, -0.9] }];
         dispatchEvent(new Event('gamepadconnected'))",
    );
    wait_for_pad(tab, B | UP);

    tab.order("resize", &[PHONE]);
    // From the centre of that control, as a share of its width.
    let point = |id: u8, name: &str, right: f64, down: f64| {
        let place = tab.order("locate", &[name]);
        let [x, y, width, height] = ["x", "y", "width", "height"].map(|field| place[field].as_f64().unwrap());
        json!({ "id": id, "x": x + width * (0.5 + right), "y": y + height * (0.5 + down) })
    };
    for (kind, points, pad) in [
        ("touchStart", json!([point(0, "D-pad", 0.0, -0.4), point(1, "B button", 0.0, 0.0)]), UP | B),
        ("touchMove", json!([point(0, "D-pad", 0.6, 0.6), point(1, "A button", 0.0, 0.0)]), DOWN | RIGHT | A),
        ("touchEnd", json!([]), 0),
    ] {
        tab.devtools("Input.dispatchTouchEvent", json!({ "type": kind, "touchPoints": points }));
        wait_for_pad(tab, pad);
    }
    tab.click("Close the game").wait_to_see("Your games").photograph("phone-first-screen");
    tab.click("Play Star Scramble").wait_to_see("START").photograph("phone");
    tab.order("resize", &[PHONE_ON_ITS_SIDE]);
    tab.photograph("phone-on-its-side").order("resize", &[PHONE]);
    tab.click("Room").click("Host").wait_to_see("Copy link").photograph("phone-room");
    for shape in [PHONE, PHONE_ON_ITS_SIDE] {
        tab.order("resize", &[shape]);
        assert!(tab.wait_to_see("waiting for a friend").evaluate::<bool>(
            "(() => {
                 const [notices, panel] = ['.messages', '.panel'].map((part) => document.querySelector(part).getBoundingClientRect());
                 return notices.right <= panel.left || notices.bottom <= panel.top;
             })()"
        ));
    }
}
