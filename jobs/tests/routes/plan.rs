//! Floor plans: a level of walls, its navigation mesh, and the shortest ways by brute force.

use throng::{AgentId, BodyDef, NavMesh, NavMeshDef, Route, Vec3, WorldDef};

use crate::rig::{Rig, at, yard};

/// The least x and z, and the greatest.
pub type Rect = [f32; 4];

pub const RADIUS: f32 = 0.3;

pub fn corners([x0, z0, x1, z1]: Rect, y: f32) -> [Vec3; 4] {
    [at(x0, z0), at(x1, z0), at(x1, z1), at(x0, z1)].map(|corner| corner.with_y(y))
}

pub struct Plan {
    /// The floor reaches this far from 0.
    pub half: f32,
    pub walls: Vec<Rect>,
}

impl Plan {
    pub fn new(half: f32, walls: &[Rect]) -> Self {
        Self { half, walls: walls.to_vec() }
    }

    /// Walls that leave no pocket too narrow to count.
    pub fn random(seed: u64, half: f32, count: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let wall = |_| {
            let [x, z] = [(); 2].map(|()| random.i32(-half as i32 + 2..half as i32 - 9) as f32);
            let long = random.i32(1..8) as f32;
            if random.bool() { [x, z, x + long, z + 1.0] } else { [x, z, x + 1.0, z + long] }
        };
        Self { half, walls: (0..count).map(wall).collect() }
    }

    fn grown(&self, radius: f32) -> Vec<Rect> {
        self.walls
            .iter()
            .map(|&[x0, z0, x1, z1]| [x0 - radius, z0 - radius, x1 + radius, z1 + radius])
            .collect()
    }

    pub fn is_free(&self, point: Vec3, radius: f32) -> bool {
        !self
            .grown(radius)
            .iter()
            .any(|&[x0, z0, x1, z1]| (x0..=x1).contains(&point.x) && (z0..=z1).contains(&point.z))
    }

    pub fn spot(&self, random: &mut fastrand::Rng) -> Vec3 {
        let mut draw = || (2.0 * random.f32() - 1.0) * (self.half - 1.0);
        std::iter::repeat_with(|| at(draw(), draw())).find(|&point| self.is_free(point, 0.5)).unwrap()
    }

    /// The floor is halved until no piece holds part of a wall, which makes T-junctions everywhere.
    pub fn def(&self, radius: f32) -> NavMeshDef {
        let mut def = NavMeshDef::default();
        def.radius = radius;
        let walls = self.grown(radius);
        let mut open = vec![[-self.half, -self.half, self.half, self.half]];
        while let Some(piece) = open.pop() {
            let inside: Vec<_> = walls
                .iter()
                .filter(|w| w[0] < piece[2] && w[2] > piece[0] && w[1] < piece[3] && w[3] > piece[1])
                .collect();
            let cuts = inside.iter().flat_map(|wall| (0..4).map(|side| (side % 2, wall[side])));
            let cuts = cuts.filter(|&(axis, cut)| piece[axis] < cut && cut < piece[axis + 2]);
            let shortest = |&(axis, cut): &(usize, f32)| (cut - piece[axis]).min(piece[axis + 2] - cut);
            if let Some((axis, cut)) = cuts.max_by(|a, b| shortest(a).total_cmp(&shortest(b))) {
                for end in [axis, axis + 2] {
                    let mut half = piece;
                    half[end] = cut;
                    open.push(half);
                }
            } else if inside.is_empty() {
                def.push_polygon(&corners(piece, 0.0), 0);
            }
        }
        def
    }

    pub fn mesh(&self) -> NavMesh {
        NavMesh::new(&self.def(RADIUS)).unwrap()
    }

    pub fn rig_with(&self, def: &WorldDef) -> Rig {
        let boxes: Vec<_> =
            self.walls.iter().map(|&[x0, z0, x1, z1]| [[x0, 0.0, z0], [x1, 3.0, z1]]).collect();
        let mut rig = Rig::new(def, yard(&boxes));
        rig.world.add_nav_mesh(&self.mesh()).unwrap();
        rig
    }

    pub fn rig(&self) -> Rig {
        self.rig_with(&WorldDef::default())
    }

    /// Whether a line keeps `radius` from every wall, by the slab test in f64.
    pub fn is_clear(&self, from: Vec3, to: Vec3, radius: f32) -> bool {
        self.grown(radius).iter().all(|wall| {
            let span = |axis: usize, from: f32, to: f32| {
                let [a, b] =
                    [wall[axis], wall[axis + 2]].map(|side| f64::from(side - from) / f64::from(to - from));
                [a.min(b), a.max(b)]
            };
            let [x, z] = [span(0, from.x, to.x), span(1, from.z, to.z)];
            x[0].max(z[0]).max(0.0) >= x[1].min(z[1]).min(1.0)
        })
    }

    /// Checks that a route keeps off the walls, and gets there if any does. Returns its length over the shortest.
    pub fn judge(&self, from: Vec3, to: Vec3, route: &Route, seed: u64) -> Option<f32> {
        let mut metres = 0.0;
        for (a, b) in std::iter::once(&from).chain(&route.waypoints).zip(&route.waypoints) {
            assert!(self.is_clear(*a, *b, RADIUS - 0.04), "seed {seed}: {a} to {b}");
            metres += a.distance(*b);
        }
        let shortest = self.shortest(from, to);
        assert_eq!(route.reaches_goal, shortest.is_some(), "seed {seed}: {from} to {to}");
        shortest.map(|shortest| metres / shortest)
    }

    /// Metres, by Dijkstra's search over the walls' corners.
    pub fn shortest(&self, from: Vec3, to: Vec3) -> Option<f32> {
        let mut points = vec![(from, 0.0), (to, f32::INFINITY)];
        points.extend(
            self.grown(RADIUS)
                .iter()
                .flat_map(|&wall| corners(wall, 0.0))
                .map(|corner| (corner, f32::INFINITY)),
        );
        loop {
            let nearest = (0..points.len()).min_by(|&a, &b| points[a].1.total_cmp(&points[b].1))?;
            let (here, metres) = points.swap_remove(nearest);
            if here == to || metres.is_infinite() {
                return metres.is_finite().then_some(metres);
            }
            for (point, best) in &mut points {
                if metres + here.distance(*point) < *best && self.is_clear(here, *point, RADIUS - 0.001) {
                    *best = metres + here.distance(*point);
                }
            }
        }
    }
}

pub fn send(rig: &mut Rig, from: Vec3, goal: Vec3) -> AgentId {
    let agent = rig.add(from, BodyDef::default());
    rig.world.set_goal(agent, goal).unwrap();
    agent
}

/// One alone searches, and twelve share a field. They start in a column, from `first` on in z.
pub fn send_some(rig: &mut Rig, count: usize, first: Vec3, goal: Vec3) {
    (0..count).for_each(|index| _ = send(rig, first + at(0.0, index as f32), goal));
}
