//! A player's own `.pal` file.

use std::{fs, path::Path};

use contra_tests::{built_core, frontend::Frontend, games::WITNESS, remote::skip_the_hint};

use crate::load;

/// The picture's hash, and what the player was told.
fn play(system_folder: &Path, palette: &str) -> (u64, String) {
    skip_the_hint(system_folder);
    let frontend = Frontend::new(&built_core(), system_folder);
    assert!(load(&frontend, &WITNESS));
    frontend.run_frames(5);
    frontend.set_option("contra_palette", palette);
    // Until any notice has gone from the picture.
    frontend.run_frames(900);
    (frontend.hashes().1, frontend.take_messages())
}

#[test]
fn a_file_under_nestopias_or_fceumms_name_colours_the_game_only_when_custom_is_chosen() {
    let folder = tempfile::tempdir().unwrap();
    let mut pictures = vec![play(folder.path(), "composite").0];
    for (name, file) in [("nes.pal", vec![0x40; 192]), ("custom.pal", vec![0x80; 1536])] {
        fs::write(folder.path().join(name), file).unwrap();
        let (picture, messages) = play(folder.path(), "custom");
        assert!(!pictures.contains(&picture) && messages.is_empty(), "{name}: {messages}");
        pictures.push(picture);
    }
    assert_eq!(play(folder.path(), "composite").0, pictures[0]);
}

#[test]
fn a_missing_or_bad_file_is_named_once_and_the_game_keeps_its_usual_colours() {
    let folder = tempfile::tempdir().unwrap();
    let usual = play(folder.path(), "composite").0;
    for (len, cause) in
        [(None, "There is no"), (Some(100), "has 100 bytes"), (Some(300 << 20), "Can't use the palette")]
    {
        if let Some(len) = len {
            fs::File::create(folder.path().join("custom.pal")).unwrap().set_len(len).unwrap();
        }
        let (picture, messages) = play(folder.path(), "custom");
        assert!(messages.contains(cause) && messages.matches("custom.pal").count() == 1, "{messages}");
        assert_eq!(picture, usual);
        assert_eq!(play(folder.path(), "composite").1, "");
    }
}
