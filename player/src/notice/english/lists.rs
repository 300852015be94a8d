//! The English for several people or pads.

use contra_netplay::{Name, Seats};

/// As in "Ada, Ben and Cy".
pub(crate) fn list_of_names(names: &[impl ToString]) -> String {
    match &Vec::from_iter(names.iter().map(ToString::to_string))[..] {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        one_or_none => one_or_none.concat(),
    }
}

pub(super) fn name_is_or_you_are(name: Option<&Name>) -> String {
    name.map_or("You are".into(), |name| format!("{name} is"))
}

pub(super) fn list_of_pads(pads: Seats) -> String {
    let numbers = list_of_names(&Vec::from_iter(pads.iter().map(|pad| pad.index() + 1)));
    match pads.len() {
        0 => "the bench".into(),
        1 => format!("pad {numbers}"),
        _ => format!("pads {numbers}"),
    }
}
