//! How a level's build time grows with its triangles, and what streaming a piece in costs the frame.

use std::time::Instant;

use throng::{AgentDef, BodyDef, Level, Mesh, NavMesh, NavMeshDef, Piece, Serial, Vec3, World, WorldDef};

/// Milliseconds.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = work();
    (result, start.elapsed().as_secs_f64() * 1e3)
}

/// Rolling ground of about so many triangles. Returns its width too.
fn hills(corner: Vec3, spacing: f32, triangles: usize) -> (Mesh, f32) {
    let side = (triangles / 2).isqrt() + 1;
    let height = |index: usize| {
        let [x, z] = [index % side, index / side].map(|steps| steps as f32 * spacing);
        3.0 * (0.05 * x).sin() * (0.04 * z).cos() + 0.3 * (0.7 * x + 0.9 * z).sin()
    };
    let heights: Vec<_> = (0..side * side).map(height).collect();
    (Mesh::from_height_field(corner, spacing, side, &heights).unwrap(), (side - 1) as f32 * spacing)
}

fn builds(sizes: &[usize]) {
    println!("| ns a triangle, by the ground's spacing | 0.25 m | 1 m | 4 m |\n|---|--:|--:|--:|");
    for &triangles in sizes {
        let costs = [0.25, 1.0, 4.0].map(|spacing| {
            let mesh = hills(Vec3::ZERO, spacing, triangles).0;
            format!("{:.0}", timed(|| Level::new(&mesh)).1 * 1e6 / mesh.triangles().len() as f64)
        });
        println!("| {triangles} | {} |", costs.join(" | "));
    }
}

/// Squares of 8 m.
fn walkable(corner: Vec3, width: f32) -> NavMesh {
    let side = (width / 8.0) as usize;
    let mut def = NavMeshDef::default();
    for index in 0..side * side {
        let first = corner + Vec3::new((index % side) as f32, 0.0, (index / side) as f32) * 8.0;
        def.push_polygon(
            &[Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Z, Vec3::Z].map(|step| first + step * 8.0),
            0,
        );
    }
    NavMesh::new(&def).unwrap()
}

/// Eight pieces with their navigation meshes come into a running world, in which every agent has a goal. Prints the median of each step.
fn streams(triangles: usize, agents: u32) {
    let mut def = WorldDef::with_capacity(agents);
    def.capacity.nav_polygons = (triangles / 16) as u32;
    let mut world = World::new(&def).unwrap();
    let mut times: [Vec<f64>; 4] = Default::default();
    let mut corner = Vec3::ZERO;
    for index in 0..agents {
        let feet = Vec3::new((index % 300) as f32, 4.0, (index / 300) as f32) * 0.9;
        world.spawn(&AgentDef::at(feet).body(BodyDef::default())).unwrap();
    }
    for _ in 0..8 {
        let (mesh, width) = hills(corner, 1.0, triangles);
        let nav_mesh = walkable(corner, width);
        let (built, build) = timed(|| Piece::new(&mesh, u32::MAX));
        let bytes = built.to_bytes();
        let (piece, load) = timed(|| Piece::from_bytes(&bytes).unwrap());
        let (mut edit, begin) = timed(|| world.begin_level_edit());
        let prepare =
            timed(|| edit.add_piece(piece).and_then(|id| edit.add_piece_nav_mesh(id, &nav_mesh)).unwrap()).1;
        world.step(1.0 / 60.0, &Serial).unwrap();
        let apply = timed(|| world.apply_level_edit(&edit).unwrap()).1;
        times
            .iter_mut()
            .zip([build, load, prepare, begin + apply])
            .for_each(|(times, time)| times.push(time));
        let agents = world.agent_ids().to_vec();
        world.set_goals(&agents, &vec![Vec3::ONE; agents.len()]).unwrap();
        corner.x += width;
    }
    let medians = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        format!("{:.3}", times[times.len() / 2])
    });
    println!("| {triangles}, {agents} | {} |", medians.join(" | "));
}

fn main() {
    let is_measured = std::env::args().any(|argument| argument == "--bench");
    println!(
        "| ms, by a piece's triangles and the agents | build | load | edit | in the frame |\n|---|--:|--:|--:|--:|"
    );
    let cases: &[_] = if is_measured { &[(250_000, 10_000), (250_000, 100_000)] } else { &[(2000, 10)] };
    cases.iter().for_each(|&(triangles, agents)| streams(triangles, agents));
    builds(if is_measured { &[1_000_000, 4_000_000, 4_400_000, 10_000_000] } else { &[2000] });
}
