//! The most memory that reading a large file takes. One test, since the count is the whole process's.
#![cfg(all(feature = "files", target_os = "linux"))]

use throng_bake::import::{ImportOptions, parse_gltf};
use throng_scenes::{SceneAgent, SceneOptions, parse_scene};

const BYTES: usize = 3 << 20;

fn status_bytes(key: &str) -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with(key)).unwrap();
    1024 * line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap()
}

/// No less than the most that `work` held at once.
fn peak(work: impl FnOnce()) -> usize {
    let before = status_bytes("VmRSS:");
    work();
    status_bytes("VmHWM:") - before
}

/// A tree of either whole file takes over 30 times its size.
#[test]
fn it_is_a_few_times_the_file_beyond_what_is_kept() {
    let extras = r#"{"a":0},"#.repeat(BYTES / 8);
    let gltf = format!(r#"{{"asset":{{"version":"2.0"}},"nodes":[{{"extras":[{extras}0]}}]}}"#);
    let agent = "[[agent]]\nposition = [1.5, 0, 2.5]\nsight = { range = 9 }\n";
    let agents = BYTES / agent.len();
    let scene = agent.repeat(agents);

    let taken = peak(|| {
        let error = parse_gltf(gltf.as_bytes(), None, &ImportOptions::default()).unwrap_err();
        assert_eq!(error.cause, "the file has no triangles");
    });
    assert!(taken < 4 * BYTES, "{taken}");
    let taken = peak(|| {
        let scene = parse_scene(scene.as_bytes(), "big.toml".as_ref(), &SceneOptions::default()).unwrap();
        assert_eq!(scene.agents.len(), agents);
    });
    assert!(taken < 4 * BYTES + agents * size_of::<SceneAgent>(), "{taken}");
}
