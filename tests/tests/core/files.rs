//! Who can read the core's files, two copies in one folder, and things that are no file of the core's.

use std::{
    fs::{self, File, Permissions},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};

use contra_tests::{
    pair::Pair,
    player::Order,
    remote::{Remote, Setup},
};

fn all_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| [all_under(&path), vec![path]].concat()).collect()
}

#[test]
fn only_the_user_can_read_what_a_match_leaves_or_the_replays_of_the_first_release() {
    let (host, guest, _) = Setup::on_loopback();
    let (folder, replays) = (host.folder.path().join("contra"), host.folder.path().join("contra/replays"));
    fs::create_dir(&replays).and_then(|()| fs::set_permissions(&replays, Permissions::from_mode(0o755))).unwrap();
    let pair = Pair::load(&host, &guest).join();
    pair.host.wait(|_| !all_under(&replays).is_empty());
    pair.host.order(Order::Unload);
    // The test made `player.json`, but the core has replaced it.
    for path in all_under(&folder) {
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn two_hosts_in_one_folder_each_keep_an_invite_and_one_left_by_a_crash_is_replaced() {
    let setup = Setup::new("Ada", "bind = '127.0.0.1'");
    let invite_in = |name: &str| fs::read_to_string(setup.folder.path().join("contra").join(name)).unwrap_or_default();
    let host = |code: &str, file: &str| -> Remote {
        let host = setup.load();
        host.enter_code(&code.replace('-', "")).go("host").wait(|_| invite_in(file).contains(code));
        host
    };
    let first = host("AAAA-1111", "invite.contra");
    host("BBBB-2222", "invite-2.contra").order(Order::Unload);
    assert!(invite_in("invite.contra").contains("AAAA-1111") && invite_in("invite-2.contra").is_empty());
    drop(first);
    host("CCCC-3333", "invite.contra");
}

#[test]
fn a_huge_file_a_pipe_or_a_folder_in_the_place_of_a_file_is_named_and_left_alone() {
    type Make = fn(&Path);
    let kinds: [(Make, &str); 3] = [
        (|path| File::create(path).unwrap().set_len(300_000_000).unwrap(), "too large (the limit is 1 MiB)"),
        (|path| assert!(Command::new("mkfifo").arg(path).status().unwrap().success()), "not a regular file"),
        (|path| fs::create_dir(path).unwrap(), "is a directory"),
    ];
    for (make, cause) in kinds {
        let setup = Setup::new("Ada", "bind = '127.0.0.1'");
        let own_files = ["contra/player.json", "contra/friends.json", "contra/party.json", "contra/identity"];
        let paths = own_files.map(|name| setup.folder.path().join(name));
        fs::remove_file(&paths[0]).unwrap();
        for path in paths.iter().chain([&setup.folder.path().join("witness.srm")]) {
            make(path);
        }
        let look_at_files = || paths.each_ref().map(|path| fs::metadata(path).unwrap().modified().unwrap());
        let before = look_at_files();
        let host = setup.load();
        host.go("host").wait_to_hear("is open");
        let said = host.order(Order::Unload).messages;
        for name in own_files {
            assert!(said.iter().any(|line| line.contains(name) && line.contains(cause)), "{name}: {said:?}");
        }
        assert_eq!(look_at_files(), before);
    }
}
