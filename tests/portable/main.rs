//! `contra-portable CORE FOLDER` is the mock frontend, taking one order a line and answering each with one line.

#[allow(unused, unreachable_pub, reason = "the other tests use the rest")]
#[path = "../src/frontend/mod.rs"]
mod frontend;

use std::{fs, io, path::PathBuf};

use frontend::{Frontend, SYSTEM_RAM};

fn main() -> io::Result<()> {
    let [_, core, folder] = &std::env::args_os().map(PathBuf::from).collect::<Vec<_>>()[..] else {
        return Err(io::Error::other("Usage: contra-portable CORE FOLDER"));
    };
    let frontend = Frontend::new(core, folder);
    for line in io::stdin().lines() {
        println!("{}", obey(&frontend, &line?.split('\t').collect::<Vec<_>>())?);
    }
    Ok(())
}

fn obey(frontend: &Frontend, order: &[&str]) -> io::Result<String> {
    match *order {
        ["platform"] => return Ok(format!("{} {}", std::env::consts::ARCH, std::env::consts::OS)),
        ["option", key, value] => frontend.set_option(key, value),
        ["load", game] => frontend.load_file(game.as_ref()),
        ["unload"] => frontend.unload(),
        ["run", first, second] => {
            frontend.desk(|desk| desk.pads[..2].copy_from_slice(&[first, second].map(|pad| pad.parse().unwrap())));
            frontend.run();
        }
        ["hashes"] => return Ok(format!("{:016x?}", frontend.hashes())),
        ["peek", address] => return Ok(frontend.memory(SYSTEM_RAM)[address.parse::<usize>().unwrap()].to_string()),
        ["messages"] => return Ok(frontend.take_messages().replace('\n', " ")),
        ["save-state", file] => fs::write(file, frontend.save_state().unwrap())?,
        ["load-state", file] => assert!(frontend.load_state(&fs::read(file)?), "{}", frontend.take_messages()),
        _ => return Err(io::Error::other(format!("There is no order {order:?}"))),
    }
    Ok(String::new())
}
