//! Watching, over a real link. The simulator has the other stories about spectators.

use std::fs;

use contra_tests::{
    PATIENCE,
    group::{self, gather, setups},
    poll_for,
    remote::CODE,
    room_screen::{A, AtThePad, L},
};

use crate::voice::speak;

#[test]
fn a_spectator_sees_the_match_hears_voice_only_if_the_host_allows_it_and_stays_out_once_removed() {
    let [ada, ben, cy] = setups().map(|setup| setup.load());
    let [ada, ben] = gather([ada, ben]);
    cy.enter_code("--------").go("off").open_screen().choose("More").choose("Watch").type_keys(&format!("{CODE}\r"));
    assert_eq!(cy.wait_to_hear("You are watching Ada's game").netplay_option, "watch");
    cy.open_screen().tap(L);
    let before = cy.look();
    ada.mash(10.0).play(30);
    let [_, _, watching] = group::assert_in_sync([&ada, &ben, &cy]);
    assert!(
        watching.save == before.save && watching.mapped_frame == before.mapped_frame,
        "achievements see none of it"
    );

    speak(&ben).set("microphone", "frontend").set("voice", "open");
    assert!(speak(&cy).set("voice", "open").hears_nothing());
    ada.open_screen().choose("Seats").choose("They hear voice [no]");
    cy.wait_for_the_sentence();
    assert_eq!(cy.look().microphone.opens, 0);
    ben.wait_to_hear("Cy is watching");
    ben.wait_to_hear("Spectators can hear voice");
    ben.open_screen().choose("Voice").photograph("overheard");

    ada.find("Remove [Cy]").photograph("remove-spectator").tap(A);
    cy.wait_to_hear("Ada removed you");
    // With its first slot taken, the same player comes in the next.
    let slot = fs::File::open(cy.setup.folder.path().join("contra/slot-0.lock")).unwrap();
    poll_for(PATIENCE, || slot.try_lock().ok()).expect("a player who is out of the room lets go of its slot");
    cy.enter_code(CODE).go("watch").wait_to_hear("has removed you from room");
    assert_eq!(cy.setup.records("slot-1").len(), 1);
}
