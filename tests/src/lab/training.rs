//! What an instrumented build plays, so that the compiler learns where the time goes.

use std::path::Path;

use contra_tests::{frontend::Frontend, games, scripts};

pub(crate) fn train(core: &Path) {
    let folder = contra_tests::remote::folder_without_hint();
    let frontend = Frontend::new(core, folder.path());
    for game in [games::built_in(), games::efp()] {
        frontend.desk(|desk| desk.hides_output = false);
        frontend.load_file(&game);
        let straight = scripts::play(&frontend, 0..1500);
        frontend.load_file(&game);
        assert_eq!(scripts::play_with_rollbacks(&frontend, 0..500), straight[..10]);
    }
}
