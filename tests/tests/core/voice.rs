//! Voice chat: who hears what, and when the microphone is open.

use std::{fs, process::Command, time::Duration};

use contra_tests::{
    PATIENCE, Process,
    frontend::microphone::Device,
    pair::Pair,
    player::Order,
    poll_for,
    remote::{Remote, Setup},
    room_screen::{AtThePad, R},
    speech::{self, SENTENCE},
};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::scripted_peer::Peer;

pub(crate) fn speak(player: &Remote) -> &Remote {
    player.order(Order::Microphone(Device::Hearing(SENTENCE.clone())));
    player
}

#[test]
fn a_sentence_is_heard_while_the_button_is_held_and_the_screen_shows_it() {
    let pair = Pair::on_loopback().set("microphone", "frontend").join();
    speak(&pair.host);
    let plain = pair.plain_picture();
    assert_eq!(pair.host.look().microphone.opens, 0);
    pair.host.order(Order::Hold(R));
    pair.guest.mash(15.0).wait_for_the_sentence();
    for (player, name) in [(&pair.host, "talking"), (&pair.guest, "hearing")] {
        player.wait(|view| view.picture != plain);
        player.photograph(name);
    }
    pair.host.order(Order::Hold(0));
    assert!(pair.guest.hears_nothing());
    let [host, guest] = pair.assert_in_sync();
    assert_eq!((host.microphone.greedy_reads, guest.tally.odd_sound_runs), (0, 0));
    assert!(host.microphone.is_open && host.picture != plain, "a badge shows for as long as it is open");
    pair.host.photograph("microphone-idle");
    pair.host.set("netplay", "off").wait(|view| !view.microphone.is_open && view.picture == plain);
}

#[test]
fn a_sentence_is_heard_through_the_systems_microphone() {
    let (mut host, guest, _) = Setup::on_loopback();
    let folder = host.folder.path().to_owned();
    let (socket, sentence, alsa) = (folder.join("socket"), folder.join("sentence.wav"), folder.join("asound.conf"));
    let server = format!("unix:{}", socket.display());
    let pulse = |program| {
        let mut command = Command::new(program);
        command.envs([("HOME", &folder), ("XDG_RUNTIME_DIR", &folder)]).env("PULSE_SERVER", &server);
        command
    };
    let mut daemon = pulse("pulseaudio");
    daemon.args(["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--log-target=null"]);
    daemon.args(["-L", "module-null-sink sink_name=mouth norewinds=1", "-L"]);
    let daemon = daemon.arg(format!("module-native-protocol-unix auth-anonymous=1 socket={}", socket.display()));
    let daemon = Process(daemon.spawn().unwrap());
    poll_for(PATIENCE, || socket.exists().then_some(())).expect("PulseAudio starts");
    speech::write_sentence(&sentence);
    let wave = fs::read(&sentence).unwrap();
    fs::write(&sentence, wave[44..].repeat(20)).unwrap();
    fs::write(&alsa, format!("pcm.default {{ type pulse server \"{server}\" device mouth.monitor }}")).unwrap();
    host.environment.push(("ALSA_CONFIG_PATH", alsa.display().to_string()));
    host.environment.push(("HOME", folder.display().to_string()));

    let pair = Pair::load(&host, &guest).join();
    // Auto must prefer the system's to this one.
    pair.host.order(Order::Microphone(Device::Hearing(vec![0])));
    pair.host.set("voice", "open");
    let mut mouth = pulse("pacat");
    let _mouth = Process(mouth.args(["--raw", "--rate=22050", "--channels=1"]).arg(&sentence).spawn().unwrap());
    pair.guest.wait_for_the_sentence();
    drop(daemon);
    let told = pair.host.wait_to_hear("The others can't hear you: the microphone was unplugged");
    assert_eq!(told.microphone.opens, 0);
    pair.assert_in_sync();
}

#[test]
fn voice_is_switched_on_and_muted_from_the_room_screen_and_goes_on_while_the_game_is_held() {
    let pair = Pair::on_loopback().set("sync", "lockstep").join();
    speak(&pair.host).open_screen().choose("Voice").choose("Microphone [off]").find("Microphone [on]");
    pair.guest.wait_for_the_sentence();
    pair.host.photograph("voice");
    pair.guest.open_screen().choose("Voice").choose("Mute Ada");
    assert!(pair.guest.hears_nothing());
    pair.guest.choose("Mute Ada [on]");
    // The guest's game now stands still on every other frame.
    pair.host.order(Order::Pace(Some(30.0)));
    pair.guest.watch().wait_for_the_sentence();
    assert!(pair.guest.look().tally.held > 30);
}

#[test]
fn the_microphone_stays_closed_outside_a_room_and_for_those_who_only_listen() {
    let pair = Pair::on_loopback();
    speak(&pair.guest).set("voice", "open").go("off").order(Order::Hold(R));
    assert_eq!(pair.guest.play(30).microphone.opens, 0);
    speak(&pair.host).set("voice", "open");
    pair.guest.set("voice", "listen_only");
    let pair = pair.join();
    pair.guest.wait_for_the_sentence();
    assert!(pair.guest.set("voice", "off").hears_nothing());
    assert_eq!(pair.guest.look().microphone.opens, 0);
    pair.host.set("voice", "listen_only").wait(|view| !view.microphone.is_open);
}

#[test]
fn a_microphone_that_fails_gets_one_message_and_the_player_goes_on_listening() {
    let pair = Pair::on_loopback().join();
    speak(&pair.guest).set("voice", "open");
    let failures = [
        ("auto", Device::Unsupported, "the system has no microphone"),
        ("frontend", Device::Unsupported, "this frontend has no microphone support"),
        ("frontend", Device::Refused, "has it switched off"),
        ("frontend", Device::Stalling(Duration::from_millis(40)), "so slow that it holds up the game"),
        ("frontend", Device::Unplugged, "was unplugged"),
    ];
    for (told, (source, device, cause)) in (1..).zip(failures) {
        pair.host.set("voice", "off").set("microphone", source).play(2);
        pair.host.order(Order::Microphone(device));
        pair.host.set("voice", "open").wait_to_hear(cause);
        let view = pair.host.play(30);
        assert_eq!((view.times_said("The others can't hear you"), view.microphone.is_open), (told, false));
    }
    pair.host.wait_for_the_sentence();
    speak(&pair.host).set("voice", "push_to_talk").wait(|view| view.microphone.is_open);
    pair.assert_in_sync();
}

#[test]
fn damaged_oversized_and_flooding_voice_is_dropped_in_bounded_memory() {
    let (host, _, address) = Setup::on_loopback();
    let (host, peer, mut dice) = (host.load(), Peer::new(), StdRng::seed_from_u64(1));
    host.go("host").wait_to_hear("is open");
    let (line, _) = peer.take_seat(peer.play_address(address));
    let before = host.play(10).resources.resident_kib;
    for _ in 0..60 {
        for _ in 0..500 {
            let len = [0, 2, 3, 40, 160, 1000][dice.random_range(0..6)];
            let noise = (0..len).map(|_| dice.random());
            let packet: Vec<u8> = [0xC0 | line.epoch.0 as u8].into_iter().chain(noise).collect();
            peer.wait(line.connection.send_datagram_wait(packet.into())).unwrap();
        }
        host.play(1);
    }
    let after = host.look();
    assert!(after.resources.resident_kib < before + (16 << 10) && after.times_said("was dropped") == 0);
    assert_eq!(after.tally.odd_sound_runs, 0);
}
