//! `bake`, `merge` and `los --field`.

use std::fs;

use crate::Folder;

/// A floor, and a wall 4 m high across x = 5.
const LEVEL: &str = "v -30 0 -30\nv -30 0 30\nv 30 0 30\nv 30 0 -30\nf 1 2 3 4\n\
                     v 5 0 -4\nv 5 4 -4\nv 5 4 4\nv 5 0 4\nf 5 6 7 8\n";
const BAKE: &str = "bake --level wall.obj --sources posts.csv --test-pairs 2000";

fn wall_folder() -> Folder {
    let folder = Folder::new();
    folder.write("wall.obj", LEVEL);
    folder.write("posts.csv", "x,y,z\n0,1.6,0\n20,1.6,0\n");
    // Clear, blocked, blocked, and one that starts at no source.
    folder.write("pairs.csv", "0,1.6,0,-9,1.6,0\n0,1.6,0,20,1.6,0\n20,1.6,0,-9,1.6,0\n1,1.6,0,9,1.6,0\n");
    folder
}

#[test]
fn each_kind_bakes_reports_and_answers() {
    let folder = wall_folder();
    for kind in ["paper --width 32 --rays 16000 --epochs 40", "compact --rays 8000", "depth", "exact"] {
        // A slow machine logs progress, so standard error may not be empty.
        let output = folder.command(&format!("{BAKE} --out f --kind {kind}")).output().unwrap();
        let report = String::from_utf8(output.stdout).unwrap();
        for row in
            ["2 of 2 sources", "accuracy", "precision", "recall", "F1", "majority", "false clear", "bytes"]
        {
            assert!(report.contains(row), "{kind}: {report}");
        }
        assert_eq!(folder.run("los --pairs pairs.csv --field f --repeat 2"), "1\n0\n0\n?\n", "{kind}");
        assert_eq!(
            folder.run("los --pairs pairs.csv --field f --level wall.obj --simd scalar"),
            "1\n0\n0\n0\n"
        );
    }
}

#[test]
fn a_hybrid_leaves_an_edge_to_a_ray() {
    let folder = wall_folder();
    folder.write("edge.csv", "0,1.6,0,10,1.6,8.01\n");
    folder.run(&format!("{BAKE} --kind depth --out guess --png depth.png"));
    folder.run(&format!("{BAKE} --kind depth --out hybrid --hybrid"));
    assert!(fs::read(folder.0.path().join("depth.png")).unwrap().starts_with(b"\x89PNG"));
    assert_ne!(folder.run("los --pairs edge.csv --field guess"), "?\n");
    assert_eq!(folder.run("los --pairs edge.csv --field guess --hybrid"), "?\n");
    assert_eq!(folder.run("los --pairs edge.csv --field hybrid"), "?\n");
    assert_eq!(folder.run("los --pairs edge.csv --field hybrid --level wall.obj"), "1\n");
}

#[test]
fn shards_merge_into_the_same_file() {
    let folder = wall_folder();
    for flags in ["--out whole", "--out a --shard 0/2", "--out b --shard 1/2", "--out other --range 50"] {
        folder.run(&format!("{BAKE} --kind exact {flags}"));
    }
    assert_eq!(folder.run("los --pairs pairs.csv --field a"), "1\n0\n?\n?\n");
    folder.run("merge b a --out merged");
    assert!(
        fs::read(folder.0.path().join("merged")).unwrap() == fs::read(folder.0.path().join("whole")).unwrap()
    );
    folder.assert_fails("merge a --out merged", "a shard is missing");
    folder.assert_fails("merge a other --out merged", "other: the shards come from different bakes");
}

#[test]
fn sources_can_be_generated_cover_points() {
    let folder = wall_folder();
    let report = folder.run("bake --level wall.obj --cover --kind depth --out f --test-pairs 100");
    let field = throng_bake::fields::read_field(&folder.0.path().join("f")).unwrap();
    assert!(
        field.sources().len() >= 12 && field.sources().all(|source| (source.x - 5.0).abs() < 1.0),
        "{report}"
    );
}

#[test]
fn bad_files_and_flags_are_named() {
    let folder = wall_folder();
    folder.run(&format!("{BAKE} --kind depth --out f"));
    fs::write(folder.0.path().join("cut"), &fs::read(folder.0.path().join("f")).unwrap()[..9000]).unwrap();
    folder.assert_fails("los --pairs pairs.csv --field cut", "cut: the field is truncated");
    folder.assert_fails("los --pairs pairs.csv --field wall.obj", "wall.obj: not a visibility field");
    folder.assert_fails(
        "los --pairs pairs.csv --field f --level yard.obj",
        "f: the field was baked for another level",
    );
    folder.assert_fails("los --pairs pairs.csv", "--level");
    for (flags, words) in [
        ("--kind depth --out wall.obj", "also an input"),
        ("--kind depth --out missing/f", "cannot be written"),
        ("--kind depth --out g --shard 2/2", "i from 0 to n - 1"),
        ("--kind depth --out g --epochs 3", "--epochs does not apply"),
        ("--kind depth --out g --range 0", "`range` must be"),
        ("--kind depth --out g --png p --png-source 2", "only 2 sources"),
        ("--kind neural --out g", "paper, compact, depth, exact"),
    ] {
        folder.assert_fails(&format!("{BAKE} {flags}"), words);
    }
    assert!(!folder.0.path().join("g").exists() && !folder.0.path().join("g.partial").exists());
}
