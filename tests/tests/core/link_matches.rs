//! Matches in Contra Link, over iroh on loopback.

use std::{cell::RefCell, collections::BTreeSet, time::Duration};

use contra_tests::{
    group,
    link::{self, FREE_SNES_CORE, PC_ENGINE_CORE, TEST_CORE, pads, test_ram},
    pair::Pair,
    player::Order,
    remote::{Remote, Setup},
    room_screen::{A, L, R, R2},
    speech,
};

use crate::voice::speak;

/// 40 MB take most of a minute to send.
const LONG_WAIT: Duration = Duration::from_secs(240);

fn test_pair(hosts_game: &str, guests_game: &str) -> Pair {
    let (host, guest, _) = Setup::on_loopback();
    let with_game = |setup: Setup, words: &str| setup.with_link(TEST_CORE, "game.testgame", words.as_bytes());
    Pair::load(&with_game(host, hosts_game), &with_game(guest, guests_game))
}

fn with_snes_game(setup: Setup) -> Setup {
    setup.with_link(FREE_SNES_CORE, "pads.sfc", &link::pads_game())
}

fn set_inner_option(player: &Remote, key: &str, value: &str) {
    player.order(Order::Option(key.into(), value.into()));
}

#[test]
fn a_snes_match_stays_in_sync_with_l_and_r_in_play() {
    let (host, guest, _) = Setup::on_loopback();
    let pair = Pair::load(&with_snes_game(host), &with_snes_game(guest))
        .set("input_delay", "0")
        .set("run_ahead", "off")
        .join();
    pair.guest.order(Order::Hold(L | R));
    pair.host.wait(|view| view.ram[pads::PADS + 2] == 0x30);
    pair.mash(20.0).host.play(200);
    pair.assert_in_sync();
    let reports = pair.both().map(Remote::finish);
    assert!(
        reports.iter().all(|report| report["hashes_compared"].as_u64() >= Some(3) && report["desyncs"] == 0),
        "{reports:?}"
    );
    assert!(reports.iter().any(|report| report["rollbacks"].as_u64() > Some(0)), "{reports:?}");
}

#[test]
fn a_room_of_four_has_a_multitap_or_says_that_the_core_reads_none() {
    let players = group::gather(group::setups::<3>().map(|setup| {
        let player = setup.with_link(PC_ENGINE_CORE, "pads.pce", &link::pc_engine_game()).load();
        // RetroArch does so after every load.
        player.set("run_ahead", "off").order(Order::PlugIn(libretro_rs::sys::RETRO_DEVICE_JOYPAD));
        player
    }));
    players[2].order(Order::Hold(A));
    players[0].wait(|view| view.ram[pads::PADS..][..4] == [0, 0, 1, 0]);

    let snes = with_snes_game(Setup::on_loopback().0).load();
    snes.set("players", "4").go("off").wait_to_hear("bsnes-mercury reads only two pads");
}

#[test]
fn the_hosts_reset_reaches_everyone_alike() {
    let pair = test_pair("forgetful", "forgetful").join();
    let before = pair.mash(10.0).guest.wait(|view| view.frame() > 200).frame();
    pair.host.order(Order::Reset);
    pair.guest.wait(|view| view.frame() < before && view.times_said("Ada reset") == 1);
    pair.assert_in_sync();
}

#[test]
fn the_hosts_emulation_options_hold_for_all_and_the_guest_gets_their_own_back() {
    let (host, guest, _) = Setup::on_loopback();
    let [host, guest] = [host, guest].map(|setup| setup.with_link(TEST_CORE, "game.testgame", b""));
    let pair = Pair::load(&host, &guest);
    set_inner_option(&pair.host, "test_step", "2");
    set_inner_option(&pair.host, "test_region", "b");
    pair.host.order(Order::Load(host.game.clone()));
    set_inner_option(&pair.guest, "test_step", "3");
    let pair = pair.join();
    set_inner_option(&pair.host, "test_step", "1");
    pair.host.wait_to_hear("match");
    let options = |ram: &[u8]| [ram[test_ram::STEP_OPTION], ram[test_ram::REGION_OPTION]];
    assert_eq!(pair.mash(10.0).assert_in_sync().map(|view| options(&view.ram)), [[2, b'b']; 2]);
    pair.guest.go("off").wait(|view| options(&view.ram) == [3, b'a']);
}

#[test]
fn a_different_core_is_named_before_play() {
    let (host, guest, _) = Setup::on_loopback();
    let game = [b' '; 0x8000];
    let pair = Pair {
        host: host.with_link(FREE_SNES_CORE, "game.sfc", &game).load(),
        guest: guest.with_link(TEST_CORE, "game.testgame", &game).load(),
    };
    pair.host.go("host").wait_to_hear("is open");
    pair.guest
        .go("join")
        .wait_to_hear("Ada plays this game in bsnes-mercury v094 (Performance), and you have Contra Test Core 1.");
    pair.host.wait_to_hear("another core or version than bsnes-mercury");
    assert_eq!(pair.guest.play(60).times_said("You joined"), 0);
}

#[test]
fn a_player_with_the_nes_core_is_told_that_the_room_is_contra_links() {
    let (host, guest, _) = Setup::on_loopback();
    let pair = Pair::load(&host.with_link(TEST_CORE, "game.testgame", b""), &guest);
    pair.host.go("host").wait_to_hear("is open");
    pair.guest.go("join").wait_to_hear("The host plays with Contra Link");
    pair.host.wait_to_hear("tried to join with Contra, the NES core");
}

#[test]
fn a_different_game_is_named_before_play() {
    let pair = test_pair("exact", "battery");
    pair.host.go("host").wait_to_hear("is open");
    pair.guest.go("join").wait_to_hear("not among your games");
}

#[test]
fn talking_is_on_r2_and_is_heard_at_the_inner_cores_rate() {
    let pair = test_pair("silent rate=32040", "silent rate=32040").set("microphone", "frontend").join();
    speak(&pair.guest).order(Order::Hold(R));
    assert!(!pair.guest.play(20).microphone.is_open);
    pair.guest.order(Order::Hold(R2));
    speech::wait_for_the_sentence("The host", 32_040, || {
        pair.host.play(30);
        pair.host.order(Order::TakeSound).sound
    });
}

#[test]
fn a_core_that_is_only_deterministic_plays_in_lockstep_with_states_of_40_mb_whose_transfer_shows() {
    let words = "forgetful no-ram noisy state=40000000";
    let pair = test_pair(words, words);
    pair.host.go("host").wait_within(LONG_WAIT, |view| view.times_said("is open") > 0);
    pair.host.wait_to_hear("matches use lockstep");
    // The game's own picture never changes, so only the line with the percentage can.
    let pictures = RefCell::new(BTreeSet::new());
    pair.guest.go("join").wait_within(LONG_WAIT, |view| {
        if pictures.borrow_mut().insert(view.picture) && pictures.borrow().len() == 30 {
            pair.guest.photograph("link-joining");
            pair.host.photograph("link-being-joined");
        }
        view.times_said("You joined") > 0
    });
    assert!(
        pictures.borrow().len() >= 30,
        "{} pictures, and {:#?}",
        pictures.borrow().len(),
        pair.guest.look().messages
    );
    // Past the match's second snapshot.
    pair.mash(10.0).host.play(500);
    for report in pair.both().map(Remote::finish) {
        assert!(report["rollbacks"] == 0 && report["desyncs"] == 0, "{report}");
        assert!(report["hashes_compared"].as_u64() >= Some(1), "{report}");
    }
}

#[test]
fn a_core_that_is_not_deterministic_or_has_no_states_opens_no_room_but_plays_alone() {
    for words in ["random", "no-states"] {
        let player = Setup::on_loopback().0.with_link(TEST_CORE, "game.testgame", words.as_bytes()).load();
        let view = player.go("host").wait(|view| view.netplay_option == "off");
        assert!(view.times_said("Contra Test Core") > 0 && view.times_said("is open") == 0, "{:#?}", view.messages);
        assert!(player.play(10).frame() > view.frame());
    }
}
