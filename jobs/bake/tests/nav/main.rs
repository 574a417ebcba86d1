//! Baking navigation meshes.

mod real_levels;
mod settings;
mod shapes;

use glam::{Vec3, vec3};
use throng::controller::{CharacterLimits, Moved, Mover, step_characters};
use throng::{KernelTable, Level, Mesh, NavMesh, NavMeshDef, Ray, Scene};
use throng_bake::nav::{NavBakeDef, bake_nav_mesh};

/// Metres from a polygon to the real floor.
const HEIGHT_ERROR: f32 = 0.5;

/// A level, and what was baked from it.
struct Ground {
    level: Level,
    def: NavMeshDef,
    mesh: NavMesh,
}

impl Ground {
    fn of(mesh: &Mesh) -> Self {
        Self::new(mesh, &NavBakeDef::default())
    }

    fn new(mesh: &Mesh, def: &NavBakeDef) -> Self {
        let level = Level::new(mesh);
        let def = bake_nav_mesh(&level, def).unwrap();
        Self::from_def(level, def)
    }

    fn from_def(level: Level, def: NavMeshDef) -> Self {
        Self { level, mesh: NavMesh::new(&def).unwrap(), def }
    }

    fn region(&self, point: Vec3) -> Option<u32> {
        self.mesh.nearest(point, 0.1).map(|(_, polygon)| self.mesh.polygon(polygon).region)
    }

    #[track_caller]
    fn joins(&self, a: Vec3, b: Vec3) -> bool {
        self.region(a).unwrap() == self.region(b).unwrap()
    }

    fn regions(&self) -> u32 {
        self.mesh.polygons().map(|polygon| polygon.region + 1).max().unwrap_or(0)
    }

    fn floor(&self, point: Vec3) -> Option<Vec3> {
        let ray = Ray::new(point + Vec3::Y * HEIGHT_ERROR, point - Vec3::Y * HEIGHT_ERROR);
        self.level.cast_ray(&ray).map(|hit| hit.position)
    }

    /// Whether the controller takes a default body along a straight line, to within half its radius.
    fn can_walk(&self, from: Vec3, to: Vec3) -> bool {
        const STRIDE: f32 = 0.05;
        const LANDING_STEPS: u32 = 10;
        let kernels = KernelTable::best();
        let scene = Scene::new(&self.level, &kernels);
        let mut mover =
            Mover { feet: self.floor(from).unwrap_or(from) + Vec3::Y * 0.2, dt: 0.05, ..Mover::default() };
        let mut moved = [Moved::default()];
        (0..2 * (LANDING_STEPS + (from.distance(to) / STRIDE) as u32)).any(|step| {
            let left = (to - mover.feet).with_y(0.0);
            mover.displacement =
                if step < LANDING_STEPS { Vec3::ZERO } else { left.clamp_length_max(STRIDE) };
            step_characters(&scene, &CharacterLimits::default(), &[mover], &mut moved);
            mover.feet = moved[0].feet;
            mover.state = moved[0].state;
            mover.state.is_grounded() && left.length() < 0.15 && (to.y - mover.feet.y).abs() < HEIGHT_ERROR
        })
    }
}

/// Walks between each polygon's middle and each edge that leads to another. Gives the count, and those that failed.
fn walks(ground: &Ground) -> (usize, Vec<[Vec3; 2]>) {
    let mut walks = Vec::new();
    for polygon in ground.mesh.polygons() {
        let corners: Vec<Vec3> = polygon.corners().collect();
        let middle = corners.iter().sum::<Vec3>() / corners.len() as f32;
        for (index, _) in polygon.neighbours().enumerate().filter(|(_, beyond)| beyond.is_some()) {
            let edge = corners[index].midpoint(corners[(index + 1) % corners.len()]);
            walks.extend([[middle, edge], [edge, middle]]);
        }
    }
    (walks.len(), walks.into_iter().filter(|&[from, to]| !ground.can_walk(from, to)).collect())
}

fn polygons(def: &NavMeshDef) -> impl Iterator<Item = &[Vec3]> {
    let mut rest = &def.vertices[..];
    def.corner_counts.iter().map_while(move |&count| rest.split_off(..count as usize))
}

fn yard(side: f32) -> Mesh {
    Mesh::from_height_field(vec3(-0.5, 0.0, -0.5) * side, side, 2, &[0.0; 4]).unwrap()
}

fn cuboid(mesh: &mut Mesh, min: [f32; 3], max: [f32; 3]) {
    mesh.append(&Mesh::cuboid(min.into(), max.into()).unwrap()).unwrap();
}

fn quad(mesh: &mut Mesh, corners: [[f32; 3]; 4]) {
    let [a, b, c, d] = corners.map(Vec3::from);
    mesh.append(&Mesh::from_triangles(&[[a, b, c], [a, c, d]]).unwrap()).unwrap();
}
