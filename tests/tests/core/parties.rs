//! The invites that lead to a room, and the files that say who a player is.

use std::{fs, os::unix::fs::PermissionsExt};

use contra_tests::{
    PATIENCE,
    pair::Pair,
    player::Order,
    poll_for,
    remote::{NTSC, Remote, Setup},
};

/// With no code in its options.
fn start(setup: &Setup) -> Remote {
    let player = setup.start();
    player.order(Order::Load(setup.game.clone()));
    player.order(Order::Pace(Some(NTSC)));
    player
}

/// A host, and the invite that is in its save folder. Logs get pasted in public, so it is not in the log.
fn inviting_host() -> (Remote, String) {
    let host = start(&Setup::new("Ada", "bind = '127.0.0.1'"));
    host.go("host");
    let path = host.setup.folder.path().join("contra/invite.contra");
    let invite = poll_for(PATIENCE, || fs::read_to_string(&path).ok()).unwrap();
    assert!(host.wait_to_hear("is open").log.iter().all(|line| !line.contains(invite.trim())));
    assert_eq!((invite.lines().count(), fs::metadata(path).unwrap().permissions().mode() & 0o077), (1, 0));
    (host, invite.trim().into())
}

/// It has no `host_address`, so only an invite can lead it to a host.
fn outsider(more_config: &str) -> Setup {
    Setup::new("Ben", &format!("bind = '127.0.0.1'\n{more_config}"))
}

#[test]
fn an_invite_joins_from_the_environment_the_config_or_a_file() {
    let (host, invite) = inviting_host();
    let (first, second) = invite.split_at(30);
    let pasted = format!(" \"{first}\r\n{second}\" ");
    let joins = |guest: Remote, times: usize| {
        guest.wait_to_hear("You joined Ada's game");
        guest.order(Order::Unload);
        host.wait(|view| view.times_said("Ben left") == times);
        guest.setup.clone()
    };
    joins(start(&Setup { environment: vec![("CONTRA_INVITE", pasted.clone())], ..outsider("") }), 1);

    let again = start(&joins(start(&outsider(&format!("invite = '''{pasted}'''"))), 2));
    assert!(again.play(30).messages.is_empty(), "the one in the config joins by itself only once");
    again.go("join");
    let setup = joins(again, 3);
    let (_other_host, other) = inviting_host();
    let elsewhere = start(&Setup { environment: vec![("CONTRA_INVITE", other)], ..setup.clone() });
    elsewhere.wait_to_hear("You joined");
    elsewhere.order(Order::Unload);
    assert!(start(&setup).play(30).messages.is_empty(), "nor does another invite make it new again");

    let guest = outsider("");
    let opened = start(&guest.with_game("from Ada.txt", pasted.as_bytes()));
    joins(opened, 4);

    host.order(Order::Unload);
    assert!(host.setup.records("invite").is_empty());
}

#[test]
fn a_cut_off_invite_is_named_as_such_wherever_it_is_given() {
    let (_host, invite) = inviting_host();
    let cut = &invite[..invite.len() - 3];
    let from_environment = start(&Setup { environment: vec![("CONTRA_INVITE", cut.into())], ..outsider("") });
    from_environment.wait_to_hear("Can't use CONTRA_INVITE: the invite is cut off");
    for line in [format!("invite = '{cut}'"), format!("invite = '{cut}")] {
        start(&outsider(&line)).wait_to_hear("Can't use the invite in contra.toml: the invite is cut off");
    }
    let frontend = crate::frontend();
    assert!(!frontend.load(Some(("room.contra".as_ref(), cut.as_bytes()))));
    assert!(frontend.take_messages().contains("the invite is cut off"));
}

#[test]
fn damaged_identity_and_friends_files_are_set_aside_and_their_successors_are_private() {
    let (host, guest, _) = Setup::on_loopback();
    let folder = guest.folder.path().join("contra");
    for name in ["identity", "friends.json"] {
        fs::write(folder.join(name), "torn").unwrap();
    }
    let pair = Pair::load(&host, &guest).join();
    let told = pair.guest.order(Order::Unload);
    for name in ["identity", "friends.json"] {
        assert_eq!(told.times_said(&format!("is damaged, so it was set aside as {name}.damaged-1")), 1);
        assert_eq!(fs::read(folder.join(format!("{name}.damaged-1"))).unwrap(), b"torn");
        assert_eq!(fs::metadata(folder.join(name)).unwrap().permissions().mode() & 0o777, 0o600);
    }
}
