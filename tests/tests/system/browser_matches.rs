//! Real browsers in rooms, with each other and with the core.

use std::fs;

use contra_tests::{
    PATIENCE,
    browser::{PHONE, PHONE_ON_ITS_SIDE, Tab, assert_hashes_equal},
    frontend::microphone::Device,
    games::{self, WITNESS, patched, witness},
    network::{GUEST, HOST, Network, SERVERS, assert_isolated},
    player::Order,
    poll_for, project_file, relay_program,
    remote::{CODE, Setup},
    room_screen::{A, AtThePad, B, R},
    routers::{Internet, Router},
    run,
    speech::{self, SENTENCE},
    switch::Link,
};
use serde_json::json;

const NEAR: Link = Link { round_trip_ms: 20.0, jitter_ms: 0.0, loss: 0.0 };

/// Counts the page's WebRTC connections and its requests for the microphone, and keeps what its loudspeaker plays.
const SPIES: &str = "
    window.spied = { connections: 0, microphones: 0, sound: [] };
    window.RTCPeerConnection = new Proxy(RTCPeerConnection, {
        construct: (Real, settings) => (spied.connections++, new Real(...settings)),
    });
    const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = (wishes) => (spied.microphones++, ask(wishes));
    window.AudioWorkletNode = new Proxy(AudioWorkletNode, { construct: (Real, settings) => (spied.worklet = new Real(...settings)) });
    window.record = () => {
        const { context } = spied.worklet;
        const recorder = context.createScriptProcessor(16384, 1, 1);
        recorder.onaudioprocess = ({ inputBuffer }) => spied.sound.push(...inputBuffer.getChannelData(0));
        spied.worklet.connect(recorder).connect(context.destination);
        return context.sampleRate;
    };";

/// Waits until the host has confirmed that many more.
fn play_frames(host: &Tab, frames: usize) {
    let end = host.frames_confirmed_at().len() + frames;
    host.wait_until("the match to go on", || host.frames_confirmed_at().len() >= end);
}

#[test]
fn two_browsers_behind_nats_play_directly_and_fall_back_to_the_relay_with_no_press_lost() {
    let internet = Internet::new([Router::HomeNat; 2]);
    let site = internet.start_site();
    let [host, guest] = [(0, "Ada"), (1, "Ben")].map(|(home, name)| internet.player(home, name, "").start_chromium());
    let link = host.open(&site.address).add_game().click("Host witness").link();
    guest.open(&link).wait_to_see("is playing a different game: witness").photograph("other-game");
    host.wait_to_see("lacks the game");
    guest.choose_file("Choose the file", &games::built_in()).wait_to_see("another game or revision than the host's");
    guest.choose_file("Choose the file", &guest.setup().game).wait_to_see("You joined");
    let relay_is_busy = || {
        let before = internet.relay_counter("TcpInSegs");
        std::thread::sleep(std::time::Duration::from_secs(1));
        internet.relay_counter("TcpInSegs") - before > 120
    };
    host.wait_to_see("direct").wait_until("a quiet relay", || !relay_is_busy());

    let mut changes = 0;
    let mut press = |times: u8| {
        for _ in 0..2 * times {
            changes += 1;
            guest.set_key("KeyX", changes % 2 == 1);
            std::thread::sleep(std::time::Duration::from_millis(70));
        }
    };
    for (is_blocked, route) in [(true, "relayed"), (false, "direct")] {
        press(3);
        internet.set_homes_blocked(is_blocked);
        press(8);
        host.wait_to_see(route).wait_until(route, || relay_is_busy() == is_blocked);
    }
    host.click("Saves").wait_until("every press", || host.ram()[witness::CHANGES + 1] == changes).click("Room");

    guest.fill("Your name", "<b>Ben</b>\n").fill("Your line", "<img src=x onerror=alert(1)>\n");
    host.wait_to_see("<b>Ben</b>: <img src=x onerror=alert(1)>").photograph("room");
    assert_eq!(host.evaluate::<u32>("document.querySelectorAll('.panel img, .seats bdi *').length"), 0);
    assert_hashes_equal([guest.finish("guest"), host.finish("host")], 5);
    let is_for_a_file = |request: &String| request.starts_with("GET /") && !request.to_lowercase().contains("invite");
    assert!(site.requests().iter().all(is_for_a_file), "{:#?}", site.requests());
}

#[test]
fn a_link_from_the_core_takes_a_browser_into_its_match_and_they_talk() {
    let network = Network::new(NEAR, 1);
    let (_server, site) = (network.start_server(SERVERS[0]), network.start_site());
    let setup = network.player(HOST, &SERVERS[..1]);
    let config = setup.folder.path().join("contra.toml");
    fs::write(&config, format!("{}\nweb_player = {:?}", fs::read_to_string(&config).unwrap(), site.address)).unwrap();
    let (host, guest) = (setup.load(), network.player(GUEST, &[]).start_chromium());
    host.go("host").mash(5.0).wait_to_hear("is open");
    guest.evaluate_first(SPIES).open(&site.address).add_game();
    let link = poll_for(PATIENCE, || fs::read_to_string(setup.records("invite").first()?).ok()).unwrap();
    guest.open(link.trim()).wait_to_see("You joined Ada's game").wait_to_see("relayed");
    guest.set_key("KeyX", true);
    host.wait(|view| u16::from(view.ram[witness::PADS + 1]) == A);
    assert_eq!(guest.evaluate::<[u32; 2]>("[spied.connections, spied.microphones]"), [0, 0]);

    let permit = |setting| {
        guest.devtools("Browser.setPermission", json!({ "permission": { "name": "microphone" }, "setting": setting }))
    };
    permit("denied");
    guest.set_key("KeyW", true).wait_to_see("refused the microphone. Allow it").set_key("KeyW", false);
    permit("granted");
    guest.click("Close this message").set_key("KeyW", true);
    host.wait_for_the_sentence();
    guest.set_key("KeyW", false).click("Settings").click("Sound").select("Triangle Volume", "0").click("Room");

    host.order(Order::Microphone(Device::Hearing(SENTENCE.clone())));
    host.set("microphone", "frontend").order(Order::Hold(R));
    let rate = guest.evaluate("record()");
    speech::wait_for_the_sentence("the browser", rate, || {
        std::thread::sleep(std::time::Duration::from_secs(1));
        guest.evaluate("spied.sound.splice(0).map((sample) => Math.round(sample * 30000))")
    });
    assert_hashes_equal([guest.finish("guest"), host.finish()], 5);
}

#[test]
fn the_core_joins_a_browser_by_its_link_and_the_match_survives_a_reload() {
    let network = Network::new(NEAR, 1);
    let (_server, site) = (network.start_server(SERVERS[0]), network.start_site());
    let host = network.player(HOST, &[]).start_chromium();
    let link = host.open(&site.address).add_game().click("Host witness").link();
    let guest = Setup { environment: vec![("CONTRA_INVITE", link)], ..network.player(GUEST, &SERVERS[..1]) }.load();
    guest.enter_code("--------").go("off").mash(5.0).wait_to_hear("You joined");
    host.set_key("KeyX", true);
    let before = guest.wait(|view| u16::from(view.ram[witness::PADS]) == A && view.frame() > 300).frame();

    host.reload().wait_to_see("Ben");
    host.set_key("KeyX", false).set_key("KeyZ", true);
    let back = guest.wait(|view| u16::from(view.ram[witness::PADS]) == B).frame();
    assert!(back > before, "the match went on from where it was");
    guest.wait(|view| view.frame() > back + 240);
    assert_hashes_equal([guest.finish(), host.finish("host")], 3);
}

#[test]
fn a_page_and_the_core_pick_games_for_each_other_and_each_save_stays_with_its_game() {
    let network = Network::new(NEAR, 1);
    let (_server, site) = (network.start_server(SERVERS[0]), network.start_site());
    let (page, cores_setup) = (network.player(HOST, &[]).start_chromium(), network.player(GUEST, &SERVERS[..1]));
    let sequel = patched(&WITNESS, witness::CONSTANT_IN_FILE, &[0x22]);
    let [pages_sequel, _] =
        [page.setup(), &cores_setup].map(|setup| setup.clone().with_game("Sequel.nes", &sequel).game);
    let title = || page.evaluate::<String>("document.querySelector('h1').textContent");
    let saved_pads = || {
        let mut pads =
            Vec::from_iter(page.stored("battery.srm").iter().map(|save| u16::from(save[witness::SAVED_PADS])));
        pads.sort();
        pads
    };
    let link = page.open(&site.address).add_game().click("Host witness").link();
    let core = Setup { environment: vec![("CONTRA_INVITE", link)], ..cores_setup.clone() }.load();
    core.enter_code("--------").go("off").wait_to_hear("You joined");
    page.set_key("KeyX", true).wait_until("the first game's save", || saved_pads() == [A]);

    page.click("Change game").choose_file("Add a game", &pages_sequel).click("Sequel").wait_to_see("has it");
    page.photograph("proposal").click("Play it Sequel").wait_to_see("Now playing Sequel");
    page.set_key("KeyX", false).set_key("KeyZ", true).wait_until("a save of each game", || saved_pads() == [A, B]);
    core.wait_to_hear("picked Sequel");
    core.order(Order::Hold(A));
    page.click("Saves").wait_until("the core's press in the sequel", || {
        let ram = page.ram();
        ram[witness::CONSTANT] == 0x22 && u16::from(ram[witness::PADS + 1]) == A
    });
    core.order(Order::Hold(0));
    assert_eq!(core.look().times_said("Lost the link"), 0);
    let exported = page.download("Export save", "srm");
    assert!(exported.ends_with("Sequel.srm") && u16::from(fs::read(exported).unwrap()[witness::SAVED_PADS]) == B);

    page.reload().wait_to_see("Ben").click("Leave").wait_to_see("Play with friends");
    assert_eq!(title(), "Sequel");
    core.finish();
    drop(core);
    let core = cores_setup.load();
    core.go("host").wait_to_hear("is open");
    page.fill("Code or link", &format!("{CODE}\n")).wait_to_see("You joined Ben's game");
    assert_eq!(title(), "witness", "the page has loaded the host's game by itself");
    core.open_screen().choose("Change game").choose("Sequel");
    page.wait_to_see("Ben proposes Sequel. You have it.");
    core.choose("Play it");
    assert!(!page.wait_to_see("Ben picked Sequel").text().contains("proposes"), "the newer notice replaces the older");
    page.wait_until("the sequel", || title() == "Sequel").wait_to_see("Pass the pad");
    assert_eq!(page.order("faults", &[]), json!([]));
}

#[test]
fn two_pages_chat_pause_go_back_take_turns_and_meet_again_as_friends() {
    let network = Network::new(NEAR, 1);
    let (_server, site) = (network.start_server(SERVERS[0]), network.start_site());
    let [ada, ben] = [HOST, GUEST].map(|machine| network.player(machine, &[]).start_chromium());
    for tab in [&ada, &ben] {
        tab.open(&site.address).add_game().play("witness").fill("Your name", &format!("{}\n", tab.setup().name));
    }
    let link = ada.click("Host").link();
    ben.fill("Code or link", &format!("{link}\n")).wait_to_see("You joined").tap_key("Escape");
    let quickly = |key| ben.set_key("KeyQ", true).tap_key(key).set_key("KeyQ", false);

    ben.wait_to_see("Quick chat").set_key("KeyQ", true).photograph("quick-menu").set_key("KeyQ", false);
    quickly("ArrowUp");
    ada.wait_to_see("Ben: Nice one!").click("Pause");
    ben.wait_to_see("Resume").photograph("paused").tap_key("Enter");
    ada.click("Saves").wait_until("some seconds of play", || witness::frame(&ada.ram()) > 600);
    assert_eq!(ada.ram()[witness::CHANGES + 1], 0, "the game saw none of those presses");

    quickly("KeyA");
    let before = witness::frame(&ada.wait_to_see("Ben asks to go back 10 s").photograph("question").ram());
    ada.click("Yes").wait_until("an earlier frame", || witness::frame(&ada.ram()) < before);

    ada.click("Room");
    ben.click("Sit out").wait_to_see("Take a seat");
    ada.wait_to_see("Watching: Ben");
    ben.order("resize", &[PHONE]);
    ben.click("Quick chat").photograph("phone-quick-menu").click("Again?");
    ada.wait_to_see("Ben: Again?");
    ben.order("resize", &[PHONE_ON_ITS_SIDE]);
    ben.click("Quick chat").photograph("phone-quick-menu-on-its-side").click("Take a seat");
    ada.wait_until("Ben in his seat", || !ada.text().contains("Watching: Ben"));
    ada.click("Seats").click("Add a seat 2 now").wait_to_see("1 free seat").click("Friends").click("Ben add");
    ben.wait_to_see("Ada asks to be friends").click("Yes");
    for friend in [&ada, &ben] {
        friend.wait_to_see("Turn presence on").click("Yes");
    }
    ben.click("Close the game").wait_to_see("Your games");
    ada.click("Open to friends");
    ben.wait_to_see("Your friends are playing").photograph("phone-friends-rooms").click("Join Ada friend");
    ben.wait_to_see("Ada's game");
    assert_eq!(ben.order("faults", &[]), json!([]));
}

#[test]
fn two_tabs_play_each_other_with_the_host_hidden_and_relay_only_opens_no_webrtc() {
    let network = Network::new(NEAR, 1);
    let (_server, site) = (network.start_server(SERVERS[0]), network.start_site());
    let host = network.player(HOST, &[]).start_chromium();
    host.watch_confirmed_frames().evaluate_first(SPIES).open(&site.address).add_game().play("witness");
    host.click("Settings").click("Online Play").select("Network", "relay_only").click("Room").click("Host");
    host.wait_to_see("Send a friend the link");
    let code: String = host.evaluate("document.querySelector('.code').textContent");
    let guest = host.new_tab();
    guest.evaluate_first(SPIES).open(&site.address).fill("Code or link", &format!(" {}\n", code.to_lowercase()));
    guest.wait_to_see("You joined").click("Close the game").play("witness");
    guest.fill("Code or link", &format!("{code}\n")).wait_to_see("relayed");
    assert!(host.evaluate::<bool>("document.hidden"));

    guest.reload().wait_to_see("relayed");
    assert_eq!(guest.evaluate::<String>("document.querySelector('tr:has([data-route=you]) .pad').textContent"), "2");
    guest.mash(5.0);
    play_frames(&host, 240);
    assert!([&host, &guest].iter().all(|tab| tab.evaluate::<u32>("spied.connections") == 0));
    let report = guest.finish("guest");
    assert_eq!(report["held_frames"]["pause"], 0, "{report:#}");
    assert_hashes_equal([report, host.show().finish("host")], 3);
}

#[test]
fn each_way_of_not_getting_in_says_what_to_do() {
    let network = Network::new(NEAR, 1);
    let (server, site) = (network.start_server(SERVERS[0]), network.start_site());
    let guest = network.player(GUEST, &[]).start_chromium();
    guest.open(&site.address).fill("Code or link", "K7QM\n").wait_to_see("the code has 4 of its 8 symbols");
    guest.open(&format!("{}#contra-invite-1-K7QM-2X", site.address)).wait_to_see("cut off. Copy the whole line");
    guest.fill("Code or link", "AAAA-AAAA\n").wait_to_see("No room AAAA-AAAA found yet. Check the code");
    guest.photograph("no-room").click("Leave").wait_to_see("Play with friends").reload();
    guest.wait_to_see("Play with friends");
    assert_eq!(guest.evaluate::<String>("document.querySelector('.join input').value"), "AAAA-AAAA");

    let [host, other] = [HOST, SERVERS[1]]
        .map(|machine| Setup { game: games::built_in(), ..network.player(machine, &SERVERS[..1]) }.load());
    host.go("host").wait_to_hear("is open");
    other.go("join").wait_to_hear("You joined");
    guest.fill("Code or link", &format!("Room {CODE} is open. Come!\n")).wait_to_see("is full.").photograph("full");
    guest.click("Watch K7QM-2XWD").wait_to_see("You are watching Ada's game").click("Leave");
    guest.fill("Code or link", &format!("{CODE}\n")).click("Queue K7QM-2XWD").wait_to_see("You are next up");
    guest.fill("Your line", "Me next\n").wait_to_see(": Me next");
    other.set("netplay", "off");
    guest.wait_to_see("Sit out").click("Leave");

    drop(server);
    guest.click("Host").wait_to_see("No relay answers").click("Leave");
    guest.evaluate_first(
        "const real = fetch; window.fetch = (url) => url == 'config.json' ? Response.json({ relay: [] }) : real(url)",
    );
    guest.reload().click("Host").wait_to_see("config.json can't be used: it has an unknown key, relay");
    guest.evaluate_first("delete window.AudioWorkletNode").reload().wait_to_see("too old for Contra. Update it");
}

#[test]
fn firefox_joins_chromium_by_a_link() {
    let network = Network::new(NEAR, 1);
    let (_server, site) = (network.start_server(SERVERS[0]), network.start_site());
    let (host, guest) = (network.player(HOST, &[]).start_chromium(), network.player(GUEST, &[]).start_firefox());
    guest.open(&site.address).add_game();
    let link = host.watch_confirmed_frames().open(&site.address).add_game().click("Host witness").link();
    guest.open("about:blank").open(&link).wait_to_see("direct").set_key("KeyX", true);
    host.click("Saves").wait_until("the press", || u16::from(host.ram()[witness::PADS + 1]) == A).click("Room");
    play_frames(&host, 180);
    guest.photograph("firefox");
    assert_hashes_equal([guest.finish("guest"), host.finish("host")], 2);
}

#[test]
fn with_no_display_the_web_demo_plays_a_match_and_leaves_a_screenshot() {
    assert_isolated();
    let screenshot = project_file("target/screenshots/web-demo.png");
    fs::create_dir_all(screenshot.parent().unwrap()).unwrap();
    let mut demo = std::process::Command::new("node");
    demo.arg(project_file("web/tools/demo.js")).arg(relay_program()).arg(&screenshot);
    assert!(run(demo.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY")).contains("the match was played by script"));
}
