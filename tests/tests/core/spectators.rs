//! Watching, over a real link. The simulator has the other stories about spectators.

use contra_tests::{
    group::{self, gather, setups},
    remote::CODE,
    room_screen::{AtThePad, L},
};

use crate::voice::speak;

#[test]
fn a_spectator_sees_the_match_and_hears_voice_only_if_the_host_allows_it() {
    let [ada, ben, cy] = setups().map(|setup| setup.load());
    let [ada, ben] = gather([ada, ben]);
    cy.enter_code("--------").go("off").open_screen().choose("Watch").type_keys(&format!("{CODE}\r"));
    assert_eq!(cy.wait_to_hear("You are watching Ada's game").netplay_option, "watch");
    cy.tap(L);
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
}
