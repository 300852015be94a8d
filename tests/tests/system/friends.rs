//! Friends and their presence, through routers and a relay.

use contra_tests::{
    pair::Pair,
    player::Order,
    remote::{NTSC, Remote},
    room_screen::{A, AtThePad, B, UP},
    routers::{Internet, Router},
};

fn friends_page(player: &Remote) -> &Remote {
    player.open_screen().choose("Friends")
}

#[test]
fn friends_see_join_and_invite_each_other_until_one_removes_the_other() {
    let internet = Internet::new([Router::SymmetricNat; 2]);
    let setups = [internet.player(0, "Ada", &internet.config), internet.player(1, "Ben", &internet.config)];
    let met = Pair::load(&setups[0], &setups[1]).join();
    for player in met.both().iter() {
        player.order(Order::Unload);
    }
    let [ada, ben] = setups.map(|setup| setup.load());
    for player in [&ada, &ben].iter() {
        player.enter_code("--------").order(Order::Pace(Some(NTSC)));
    }

    friends_page(&ben).choose("Ada [add]").wait_to_hear("Ada will be asked to be friends");
    assert_eq!(ben.play(30).resources.sockets, 0, "presence is off until it is turned on");
    ben.choose("Presence [off]");
    friends_page(&ada).choose("Presence [off]").play(240);
    ben.find("Ada [asked]");
    ada.choose("Ben [add]").find("Ben [online]");
    ben.find("Ada [online]");

    ada.open_screen().choose("Host []");
    ben.find("Ada [hosting witness]").photograph("friends").tap(A);
    ben.tap(UP);
    assert!(ben.photograph("friend-not-invited").focus().starts_with("Join [] Ask them to invite you"));
    friends_page(&ada).choose("Open to friends [no]").photograph("open-to-friends");
    ben.choose("Join").wait_to_hear("You joined Ada's game");
    ada.open_screen().choose("Leave");
    ben.wait_to_hear("The host, Ada, left");

    friends_page(&ben).choose("Ada [online]").choose("Invite");
    ada.wait_to_hear("Ben invites you to play witness");
    ada.open_screen().photograph("invited").choose("Join Ben [invites you]").wait_to_hear("You joined Ben's game");

    friends_page(&ada).choose("Ben [").choose("Remove").tap(B);
    friends_page(&ben).find("Ada [offline]");
    friends_page(&ada).choose("Presence [on]").open_screen().choose("Leave");
    ada.wait(|view| view.resources.threads <= 3);
}
