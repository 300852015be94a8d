//! The browser's part of `make bench`. `docs/performance.md` gives the method.

use std::{path::Path, thread::sleep, time::Duration};

use contra_tests::{
    browser::Tab,
    games,
    lag::{lag_ms, median},
    network::{GUEST, HOST, Network, SERVERS},
    pair::Pair,
    player::Order,
    remote::Setup,
    room_screen::A,
    switch::Link,
};

const STRETCH: Duration = Duration::from_secs(15);

/// With no network, the worker's only timers are its frames.
const TIME_FRAMES: &str = "{
    const real = setTimeout;
    self.frameTimes = [];
    self.setTimeout = (frame, ms) => real(() => {
        const began = performance.now();
        frame();
        frameTimes.push(performance.now() - began);
    }, ms);
}";

/// Notes when the lamp cartridge's picture turns white, by a clock that all browsers on this computer share.
const WATCH_LAMP: &str = "{
    const real = CanvasRenderingContext2D.prototype.putImageData;
    let wasLit = false;
    window.litAt = [];
    CanvasRenderingContext2D.prototype.putImageData = function (image, ...place) {
        const isLit = image.data[0] > 128;
        if (isLit && !wasLit) litAt.push(performance.timeOrigin + performance.now());
        wasLit = isLit;
        real.call(this, image, ...place);
    };
}";

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// For a tab that has a game open.
fn set_option(tab: &Tab, category: &str, option: &str, value: &str) {
    tab.click("Settings").click(category).select(option, value).click("Room");
}

fn frame_cost(core: &Path) {
    let network = Network::new(Link::default(), 1);
    let native = Setup { core: core.into(), game: games::built_in(), ..network.player(HOST, &[]) }.load();
    native.set("run_ahead", "off").go("off").mash(5.0).play(120);
    native.order(Order::Watch { traces: true });
    sleep(STRETCH);
    let runs = native.order(Order::TakeTrace).trace;
    let native_ms = mean(&Vec::from_iter(runs.iter().map(|run| (run.ended - run.began).as_secs_f64() * 1e3)));
    drop(native);

    let (site, tab) = (network.start_site(), network.player(HOST, &[]).start_chromium());
    set_option(tab.open(&site.address).play("Star Scramble"), "Console and Pads", "Run-Ahead", "off");
    tab.mash(5.0);
    sleep(Duration::from_secs(5));
    tab.order("evaluateInWorker", &[TIME_FRAMES]);
    sleep(STRETCH);
    let times: Vec<f64> = serde_json::from_value(tab.order("evaluateInWorker", &["frameTimes"])).unwrap();
    let (browser_ms, rate) = (mean(&times), times.len() as f64 / STRETCH.as_secs_f64());
    println!(
        "A frame takes {browser_ms:.2} ms in Chromium and {native_ms:.2} ms natively, which is {:.1} times (the target is 2). Chromium runs \
         {rate:.1} a second.",
        browser_ms / native_ms
    );
}

/// How much later the host sees a press than the guest who made it.
fn native_lag_ms(core: &Path, network: &Network, routes: &str, lamp: &[u8]) -> f64 {
    let [host, guest] =
        [HOST, GUEST].map(|machine| Setup { core: core.into(), ..network.player(machine, &SERVERS[..1]) });
    let pair = Pair::load(&host.with_game("lamp.nes", lamp), &guest.with_game("lamp.nes", lamp));
    let pair = pair.set("network", routes).set("input_delay", "0").set("run_ahead", "off").join();
    pair.host.play(600);
    for player in pair.both() {
        player.order(Order::Watch { traces: true });
    }
    pair.guest.order(Order::Mash { buttons: A, rate: 4.0 });
    sleep(STRETCH);
    let [host, guest] = pair.both().map(|player| player.order(Order::TakeTrace).trace);
    lag_ms(&guest, &host, GUEST) - lag_ms(&guest, &guest, GUEST)
}

fn browser_lag_ms(network: &Network, routes: &str, lamp: &[u8]) -> f64 {
    let site = network.start_site();
    let [host, guest] =
        [HOST, GUEST].map(|machine| network.player(machine, &[]).with_game("lamp.nes", lamp).start_chromium());
    for tab in [&host, &guest] {
        tab.evaluate_first(WATCH_LAMP).open(&site.address).add_game().play("lamp");
        set_option(tab, "Online Play", "Network", routes);
        set_option(tab, "Online Play", "Input Delay", "0");
        set_option(tab, "Console and Pads", "Run-Ahead", "off");
    }
    guest.fill("Code or link", &format!("{}\n", host.click("Host").link()));
    guest.wait_to_see(if routes == "internet" { "direct" } else { "relayed" });
    sleep(Duration::from_secs(10));
    let press =
        "dispatchEvent(new KeyboardEvent((window.isDown = !window.isDown) ? 'keydown' : 'keyup', { code: 'KeyX' }))";
    guest.evaluate::<u32>(&format!("setInterval(() => {press}, 207)"));
    sleep(STRETCH);
    let [own, others] = [&guest, &host].map(|tab| tab.evaluate::<Vec<f64>>("litAt"));
    median(own.iter().filter_map(|own| Some(others.iter().find(|other| *other > own)? - own)).collect())
}

fn lag(core: &Path) {
    let lamp = games::assemble("tests/cartridges/lamp.s", "tests/cartridges/layout.cfg");
    for (path, routes) in [("directly", "internet"), ("through a relay", "relay_only")] {
        let network = Network::new(Link::GATE, 1);
        let _server = network.start_server(SERVERS[0]);
        let (native, browser) = (native_lag_ms(core, &network, routes, &lamp), browser_lag_ms(&network, routes, &lamp));
        println!(
            "At 80 ms {path}, the other's press shows after {browser:.0} ms in Chromium, and {native:.0} ms natively (the target is 10 more)."
        );
    }
}

fn first_visit() {
    let network = Network::new(Link::GATE, 1);
    let (_server, site) = (network.start_server(SERVERS[0]), network.start_site());
    let host = network.player(HOST, &[]).start_chromium();
    let link = host.open(&site.address).click("Host Star Scramble").link();
    network.rules().bits_a_second = Some(20e6);
    let seconds = [(); 3].map(|()| {
        let guest = network.player(GUEST, &[]).start_chromium();
        let seconds = guest.open(&link).wait_to_see("You joined").evaluate::<f64>("performance.now()") / 1e3;
        guest.click("Leave");
        host.wait_to_see("1 free seat");
        seconds
    });
    println!("With an empty cache, on 20 Mbit/s, a link is in the match after {seconds:.1?} s (the target is 5).");
}

pub(crate) fn measure(core: &Path) {
    frame_cost(core);
    lag(core);
    first_visit();
}
