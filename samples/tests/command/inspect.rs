//! `graph`, `level` and `los`.

use serde_json::json;
use throng::Backend;

use crate::Folder;

#[test]
fn the_graph_is_the_same_in_every_format() {
    let folder = Folder::new();
    let graph = folder.json("graph --format json");
    let mut earlier = Vec::new();
    let mut edges = 0;
    for job in graph["jobs"].as_array().unwrap() {
        let after = job["after"].as_array().unwrap();
        assert!(after.iter().all(|name| earlier.contains(&name)), "{job}");
        assert!(job["reads"].is_array() && job["writes"].is_array());
        earlier.push(&job["name"]);
        edges += after.len();
    }
    assert!(earlier.contains(&&json!("movement.commit")));
    assert_eq!(folder.run("graph").matches(" -> ").count(), edges);
    assert_eq!(folder.run("graph --format mermaid").matches(" --> ").count(), edges);
}

#[test]
fn a_level_is_described_in_metres() {
    let folder = Folder::new();
    folder.write("YARD.OBJ", &folder.read("yard.obj"));
    let level = folder.json("level YARD.OBJ --json --scale 0.5");
    assert_eq!(
        [&level["triangles"], &level["min"], &level["max"]],
        [&json!(12), &json!([-10.0, 0.0, -10.0]), &json!([10.0, 1.5, 10.0])]
    );
    // The floor, two faces, two ends and the top, at a quarter of their area.
    assert!((level["area"].as_f64().unwrap() - (1600.0 + 48.0 + 1.2 + 1.6) / 4.0).abs() < 1e-4);
    assert!(folder.run("level yard.obj").contains("40.00 x 3.00 x 40.00 m"));
    folder.write("bad.obj", "v 0 0 0\nf 1 2 3\n");
    folder.assert_fails("level bad.obj", "bad.obj: line 2: a face names vertex 3");
    folder.assert_fails("level gone.glb", "gone.glb: cannot be read");
}

#[test]
fn sight_lines_are_blocked_by_the_wall_alone() {
    let folder = Folder::new();
    let places =
        (0..10_000).map(|pair| (f64::from(pair % 100) / 10.0 - 4.95, f64::from(pair / 100) / 20.0 + 0.025));
    let (pairs, expected): (String, String) = places
        .map(|(x, y)| {
            (
                format!("{x:.2},{y:.4},-5,{x:.2},{y:.4},5\n"),
                if x.abs() < 4.0 && y < 3.0 { "0\n" } else { "1\n" },
            )
        })
        .unzip();
    folder.write("pairs.csv", &pairs);
    let backends = Backend::available().map(|backend| format!("--simd {backend}"));
    for flags in backends.chain(["--threads 1", "--threads 3 --repeat 4"].map(String::from)) {
        assert!(
            folder.run(&format!("los --pairs pairs.csv --level yard.obj {flags}")) == expected,
            "{flags}"
        );
    }
    folder.write("short.csv", "ax,ay,az,bx,by,bz\n1,2,3,4,5\n");
    folder.assert_fails("los --pairs short.csv --level yard.obj", "short.csv: line 2: the row has 5 cells");
    folder.assert_fails("los --pairs pairs.csv", "--level");
}
