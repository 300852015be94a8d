//! A host's save, when many frames are confirmed at once.

use contra_simulator::{
    GUEST, Game, HOST, World, ms, secs,
    toy::{SAVE_BUTTON, times_saved},
};

#[test]
fn a_save_that_is_confirmed_together_with_the_load_of_anothers_state_is_kept() {
    let mut world = World::in_match(2, Game::QUEST);
    let guests_state = world.borrowed_state(GUEST);
    world.cut_one_way(GUEST, HOST).play(ms(100)).tap(HOST, SAVE_BUTTON);
    assert!(world.load_state(HOST, &guests_state));
    assert_eq!(times_saved(world.play(ms(150))[HOST].stored_save()), 0);
    world.heal().play(secs(1)).check().unwrap();
    assert!(times_saved(world[HOST].stored_save()) > 0);
}
