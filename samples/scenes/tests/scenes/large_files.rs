//! Scene files that are read in many parts.

use std::fmt::Write;

use throng_scenes::{Scene, SceneError, SceneOptions, parse_scene};

use crate::assert_refused;

const AGENTS: usize = 3000;

fn read(text: &str) -> Result<Scene, SceneError> {
    parse_scene(text.as_bytes(), "big.toml".as_ref(), &SceneOptions::default())
}

/// Agent n stands at x = n and sees n + 1 cm. What only looks like a header is in a comment, a string and a list.
fn many_agents() -> String {
    let mut text = String::from("seed = 5\n");
    for n in 0..AGENTS {
        let header = ["[[agent]]", "  [[ \"agent\" ]] # [[crowd]]", "[['agent']]"][n % 3];
        let path = "path =\t[\n[1, 0, 2],\n\n# ]\n[3, 0, 4]]";
        let faction = "faction = '''\n[[agent]]\n\n# red'''";
        writeln!(text, "{header}\nposition = [{n}, 0, 0]\n{path}\n{faction}\n").unwrap();
        writeln!(text, "[[crowd]]\ncount = {n}\n[agent.sight]\nrange = {}e-2", n + 1).unwrap();
    }
    text + "[movement]\nstep_height = 0.25"
}

#[test]
fn every_table_stays_with_its_agent() {
    let scene = read(&many_agents()).unwrap();
    assert_eq!((scene.agents.len(), scene.seed, scene.world.movement.limits.step_height), (AGENTS, 5, 0.25));
    assert_eq!(scene.factions[0].name, "[[agent]]\n\n# red");
    for (n, (agent, crowd)) in scene.agents.iter().zip(&scene.crowds).enumerate() {
        assert_eq!((agent.def.position.x, agent.path.len(), crowd.count), (n as f32, 2, n));
        assert_eq!(agent.def.sight.unwrap().range, ((n + 1) as f64 / 100.0) as f32);
    }
}

#[test]
fn errors_name_their_line_of_the_whole_file() {
    let text = many_agents();
    for (good, bad) in [
        ("position = [2900,", "position = [true,"),
        ("range = 2901e-2", "range = = 1"),
        ("count = 2900", "cuont = 2900"),
        ("step_height = 0.25", "step_height = 0,25"),
    ] {
        let line = text.lines().position(|line| line.starts_with(good)).unwrap() + 1;
        assert_refused(read(&text.replace(good, bad)), &format!("big.toml: line {line}: "));
    }
    assert_refused(read("\nagent = [{}]\n[[agent]]"), "line 2: `agent`: it is defined here, and again");
    assert_eq!(read("agent = [{}, {}]").unwrap().agents.len(), 2);
}

#[test]
fn a_part_past_a_limit_is_refused_and_comment_lines_do_not_count() {
    let nine_mib = "a".repeat(9 << 20);
    assert_refused(
        read(&format!("\n[[agent]]\nfaction = '{nine_mib}'")),
        "line 2: more than the limit of 8 MiB",
    );
    assert_refused(read(&format!("x = [{}]", "{a.a.a.a.a.a.a.a.a.a=1},".repeat(50_001))), "500000 tables");
    assert_eq!(read(&format!("# {nine_mib}\n[[agent]]")).unwrap().agents.len(), 1);
}
