//! The layers of docs/architecture.md, checked against the source.

use std::fs;
use std::path::{Path, PathBuf};

/// A module may import only from the rows before its own, so there can be no circle.
const LAYERS: &[&[&str]] = &[
    &["base"],
    &["agents", "grid"],
    &["level"],
    &["obstacles"],
    &["controller", "fields", "nav"],
    &["inputs"],
    &["lod"],
    &["movement", "sight"],
    &["routes"],
    &["blackboard", "queries"],
    &["frame"],
    &["saves"],
    &["world"],
    &["rollback"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&module))
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// What is wrong with a file, given its path from src.
fn faults(path: &Path, text: &str) -> Vec<String> {
    let stem = path.with_extension("");
    let names: Vec<_> =
        stem.iter().map(|name| name.to_str().unwrap()).filter(|&name| name != "mod").collect();
    let module = names[0];
    let Some(own) = layer(module) else { return vec![format!("`{module}` is in no layer")] };
    let breaks_a_rule = |line: &&str| {
        let mut imported = line.split("crate::").skip(1).map(|rest| rest.split("::").next().unwrap());
        imported.any(|other| other != module && layer(other).is_none_or(|other| other >= own))
            || line.contains(&"super::".repeat(names.len()))
            || line.starts_with("impl World ") && module != "world"
    };
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    code.filter(breaks_a_rule).map(|line| format!("{}: {}", path.display(), line.trim())).collect()
}

#[test]
fn a_module_imports_only_from_lower_layers() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let modules = files(&source).into_iter().filter(|path| *path != source.join("lib.rs"));
    let found: Vec<_> = modules
        .flat_map(|path| faults(path.strip_prefix(&source).unwrap(), &fs::read_to_string(&path).unwrap()))
        .collect();
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn each_way_round_the_layers_is_caught() {
    let count = |line| faults(Path::new("sight/cull.rs"), line).len();
    assert_eq!(count("use crate::lod::Lod;\nuse super::Sight;\n/// [`crate::World`]"), 0);
    let upwards =
        ["use crate::world::World;", "use crate::movement::Body;", "use crate::{World, base::Error};"];
    for line in
        upwards.into_iter().chain(["let _: crate::World;", "use super::super::World;", "impl World {"])
    {
        assert_eq!(count(line), 1, "{line}");
    }
}
