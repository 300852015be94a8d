//! The shape that `docs/architecture.md` promises: imports go one way, between crates, modules and files.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

/// Each crate of the product, with the only others that it may depend on.
const CRATES: [(&str, &[&str]); 12] = [
    ("info", &[]),
    ("netplay", &[]),
    ("machine", &["netplay"]),
    ("machine/nes", &["machine", "netplay"]),
    ("machine/libretro", &["machine", "netplay"]),
    ("player", &["info", "machine", "netplay"]),
    ("library", &["edge", "player"]),
    ("edge", &["info", "machine", "nes", "netplay", "player"]),
    ("web", &["edge", "info", "machine", "nes", "netplay", "player"]),
    ("libretro", &["edge", "info", "library", "machine", "netplay", "player"]),
    ("link", &["edge", "info", "inner-core", "library", "libretro-edge", "machine", "player"]),
    ("core", &["edge", "info", "library", "libretro-edge", "machine", "nes", "netplay", "player"]),
];

/// A module's names from its crate's root, such as `["room", "state"]`.
type Module = Vec<String>;
/// Each file of a crate, with the paths that it imports. A path starts at the crate's root.
type Imports = BTreeMap<Module, Vec<Module>>;

fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn read_sources(folder: &Path, module: &[String], sources: &mut BTreeMap<Module, String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let own = if name == "mod" || name == "lib" { module.to_vec() } else { [module, &[name]].concat() };
        if path.is_dir() {
            read_sources(&path, &own, sources);
        } else {
            sources.insert(own, fs::read_to_string(path).unwrap());
        }
    }
}

/// Reads `a::{b, c::d}` from the front of `text`, as `a::b` and `a::c::d`.
fn read_paths(text: &mut &str, mut path: Module, paths: &mut Vec<Module>) {
    loop {
        *text = text.trim_start();
        if let Some(list) = text.strip_prefix('{') {
            *text = list;
            while !text.trim_start().starts_with('}') {
                read_paths(text, path.clone(), paths);
                *text = text[text.find([',', '}']).unwrap()..].trim_start_matches(',');
            }
            *text = &text.trim_start()[1..];
            return;
        }
        let (name, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
        path.push(name.into());
        *text = rest.strip_prefix("::").unwrap_or(rest);
        if !rest.starts_with("::") {
            return paths.push(path);
        }
    }
}

/// The paths into its own crate that a file names, outside its comments and its tests.
fn paths_in(module: &[String], source: &str, modules: &BTreeSet<&Module>) -> Vec<Module> {
    let product = source.split("\nmod tests {").next().unwrap();
    let code = Vec::from_iter(product.lines().map(|line| line.split("//").next().unwrap())).join("\n");
    // A visibility such as `pub(in crate::a)` imports nothing.
    let code = code.replace("pub(in crate::", "pub(in ");
    let mut paths = Vec::new();
    let mut rest = &code[..];
    while let Some(start) = rest.find(|c: char| c.is_alphabetic()) {
        rest = &rest[start..];
        read_paths(&mut rest, Vec::new(), &mut paths);
    }
    let from_root = |path: Module| {
        let is_child = modules.contains(&[module, &path[..1]].concat());
        let steps_up = path.iter().take_while(|name| *name == "super").count();
        match path[0].as_str() {
            _ if path.len() == 1 => None,
            "crate" => Some(path[1..].to_vec()),
            "self" => Some([module, &path[1..]].concat()),
            "super" => Some([&module[..module.len() - steps_up], &path[steps_up..]].concat()),
            _ => is_child.then(|| [module, &path].concat()),
        }
    };
    paths.into_iter().filter_map(from_root).collect()
}

fn imports_of(sources: &BTreeMap<Module, String>) -> Imports {
    let modules = sources.keys().collect();
    sources.iter().map(|(module, source)| (module.clone(), paths_in(module, source, &modules))).collect()
}

/// The file that defines what `path` names, even if another file passes it on.
fn file_of(path: &[String], imports: &Imports) -> Module {
    let file = (0..=path.len()).rev().map(|len| &path[..len]).find(|file| imports.contains_key(*file)).unwrap();
    let passed_on = |import: &&Module| import.len() > file.len() + 1 && import.last() == path.get(file.len());
    match imports[file].iter().filter(passed_on).find(|import| import.starts_with(file)) {
        Some(import) => file_of(import, imports),
        None => file.to_vec(),
    }
}

/// The imports that are part of some circle. An import between two folders counts for those whole folders.
fn circles(imports: &Imports) -> BTreeSet<(String, String)> {
    let mut edges = BTreeSet::new();
    for (from, paths) in imports {
        for to in paths.iter().map(|path| file_of(path, imports)).filter(|to| to != from) {
            let shared = from.iter().zip(&to).take_while(|(ours, theirs)| ours == theirs).count();
            let name = |module: &Module| module[..module.len().min(shared + 1)].join("::");
            edges.insert((name(from), name(&to)));
        }
    }
    let leads_back = |(from, to): &&(String, String)| {
        let (mut reached, mut to_visit) = (BTreeSet::from([to]), vec![to]);
        while let Some(visited) = to_visit.pop() {
            to_visit
                .extend(edges.iter().filter(|edge| edge.0 == *visited && reached.insert(&edge.1)).map(|edge| &edge.1));
        }
        reached.contains(from)
    };
    edges.iter().filter(leads_back).cloned().collect()
}

#[test]
fn no_crate_depends_on_one_above_it() {
    for (folder, allowed) in CRATES {
        let manifest = fs::read_to_string(project().join(folder).join("Cargo.toml")).unwrap();
        for dependency in manifest.lines().filter_map(|line| line.strip_prefix("contra-")?.split(['.', ' ']).next()) {
            assert!(allowed.contains(&dependency), "{folder} depends on {dependency}");
        }
        assert!(
            ["core", "libretro", "link", "machine/libretro"].contains(&folder) || !manifest.contains("libretro-"),
            "{folder} depends on libretro"
        );
    }
}

#[test]
fn there_is_no_circle_of_files_or_modules() {
    let circles_in = |folder: &str| {
        let mut sources = BTreeMap::new();
        read_sources(&project().join(folder).join("src"), &[], &mut sources);
        circles(&imports_of(&sources))
            .into_iter()
            .map(|(from, to)| format!("{folder}: {from} -> {to}"))
            .collect::<Vec<_>>()
    };
    let found = Vec::from_iter(CRATES.iter().flat_map(|(folder, _)| circles_in(folder)));
    assert!(found.is_empty(), "these imports go round:\n{}", found.join("\n"));
}

#[test]
fn a_circle_is_found_through_lists_re_exports_and_folders() {
    let circles_with = |last_file: &str| {
        let files = [
            ("", "pub use self::a::A;"),
            ("a", "use crate::{b::{B, one::B}};"),
            ("b", "pub use one::B;"),
            ("b/one", "struct B;"),
            ("b/two", last_file),
        ];
        let module = |name: &str| name.split_terminator('/').map(String::from).collect();
        circles(&imports_of(&files.iter().map(|(name, source)| (module(name), source.to_string())).collect())).len()
    };
    assert_eq!(circles_with("use super::B; // crate::A"), 0);
    assert_eq!(circles_with("fn f() { crate::A::new(); }"), 2);
}
