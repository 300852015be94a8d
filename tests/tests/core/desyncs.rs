//! A real fault: a byte of the emulated RAM is changed inside the guest's process.

use std::{fs, hint::black_box};

use contra_tests::{PATIENCE, games::witness, introspection::Needle, pair::Pair, player::Order, poll_for};

#[test]
fn the_fault_changes_nothing_beside_a_whole_landmark() {
    let mut memory = b"<only here, whole>only here, whol!".to_vec();
    let needle = Needle::new(&black_box(&mut memory)[1..17]);
    assert!(needle.corrupt(4) > 0);
    assert_eq!(black_box(memory), b"<only\xDFhere, whole>only here, whol!");
}

#[test]
fn a_desync_is_repaired_and_its_report_shows_the_first_difference() {
    let pair = Pair::on_loopback().join();
    pair.mash(10.0).host.play(60);
    assert!(pair.guest.order(Order::Corrupt(Needle::new(&witness::landmark()), witness::DIGESTED)).succeeded);
    pair.host.wait_to_hear("A desync was found");
    let [_, guest] = pair.meet();
    assert_eq!(guest.times_said("desync"), 1);
    assert!(guest.ram[witness::LANDMARK..].starts_with(&witness::landmark()));

    for player in pair.both() {
        let bundle = poll_for(PATIENCE, || {
            player
                .setup
                .records("desync-")
                .pop()
                .filter(|bundle| fs::metadata(bundle.join("guest.state")).is_ok_and(|file| file.len() > 0))
        })
        .unwrap();
        let read = |name| fs::read(bundle.join(name)).unwrap();
        let explanation = contra_nes::first_difference(&read("host.state"), &read("guest.state")).unwrap().unwrap();
        // The digest has taken in the wrong byte, unless the fault came on the very frame of the hash.
        assert!(
            ["ram[0x0008]", "ram[0x0009]", "ram[0x0707]"].iter().any(|part| explanation.contains(part)),
            "{explanation}"
        );
    }
}
