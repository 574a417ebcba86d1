//! Everything that can trace a level's sight lines, behind one call, and the same for building.

use std::rc::Rc;

use parry3d::query::RayCast;
use parry3d::shape::TriMesh;
use throng::{Backend, Blocker, KernelTable, Level, Mesh, Piece, Ray, RayPhysics};

/// Overwrites a blocker for each ray.
pub type Trace = Box<dyn Fn(&[Ray], &mut [Blocker])>;
/// Builds a hierarchy on one thread, and drops it.
pub type Build = Box<dyn Fn(&Mesh)>;

/// Rays in each call, as sight makes them.
const BATCH: usize = 512;

fn one_at_a_time(blocked: impl Fn(&Ray) -> bool + 'static) -> Trace {
    Box::new(move |rays, blockers| {
        rays.iter().zip(blockers).for_each(|(ray, out)| *out = blocked(ray).into())
    })
}

fn trimesh(mesh: &Mesh) -> TriMesh {
    TriMesh::new(mesh.vertices().to_vec(), mesh.triangles().to_vec()).expect("a level with triangles")
}

/// throng on each vector back end with no hints, parry3d, and with the `embree` feature Embree in every mode.
pub fn tracers(mesh: &Mesh) -> Vec<(String, Trace)> {
    let mut tracers: Vec<(String, Trace)> = Vec::new();
    let level = Rc::new(Level::new(mesh));
    for backend in Backend::available().filter(|&backend| backend != Backend::Scalar) {
        let level = level.clone();
        let kernels = KernelTable::new(backend).expect("an available back end");
        let trace = move |rays: &[Ray], blockers: &mut [Blocker]| {
            for (rays, blockers) in rays.chunks(BATCH).zip(blockers.chunks_mut(BATCH)) {
                blockers.fill(Blocker::NONE);
                level.rays(&kernels).any_hits(rays, blockers);
            }
        };
        tracers.push((format!("throng {backend}"), Box::new(trace)));
    }
    let parry = trimesh(mesh);
    let blocked = move |ray: &Ray| {
        parry.intersects_local_ray(&parry3d::query::Ray::new(ray.from, ray.to - ray.from), 1.0)
    };
    tracers.push(("parry3d".into(), one_at_a_time(blocked)));
    #[cfg(feature = "embree")]
    tracers.extend(embree_tracers(mesh));
    tracers
}

#[cfg(feature = "embree")]
fn embree_tracers(mesh: &Mesh) -> Vec<(String, Trace)> {
    use crate::embree::{Device, Scene, SceneOptions};

    let mut tracers: Vec<(String, Trace)> = Vec::new();
    for (suffix, isa) in [("", None), (" avx2", Some("avx2"))] {
        let scene = Rc::new(Device::new(isa).scene(mesh, SceneOptions::default()));
        let single = scene.clone();
        tracers.push((format!("rtcOccluded1{suffix}"), one_at_a_time(move |ray| single.occluded(ray))));
        type Packets = fn(&Scene, &[Ray], bool, &mut [Blocker]);
        let widths: [(usize, Packets); 3] = [
            (4, Scene::occluded_packets::<4>),
            (8, Scene::occluded_packets::<8>),
            (16, Scene::occluded_packets::<16>),
        ];
        for (width, trace) in widths.into_iter().filter(|width| width.0 <= scene.widest_packet()) {
            for (mode, coherent) in [("", false), (" coherent", true)] {
                let scene = scene.clone();
                let trace =
                    move |rays: &[Ray], blockers: &mut [Blocker]| trace(&scene, rays, coherent, blockers);
                tracers.push((format!("rtcOccluded{width}{mode}{suffix}"), Box::new(trace)));
            }
        }
    }
    tracers
}

/// throng, parry3d, and with the `embree` feature Embree at its default quality.
pub fn builders() -> Vec<(&'static str, Build)> {
    #[cfg(feature = "embree")]
    let device = crate::embree::Device::new(None);
    vec![
        ("throng", Box::new(|mesh| drop(std::hint::black_box(Piece::new(mesh, u32::MAX))))),
        ("throng with its ground map", Box::new(|mesh| drop(std::hint::black_box(Level::new(mesh))))),
        ("parry3d", Box::new(|mesh| drop(std::hint::black_box(trimesh(mesh))))),
        #[cfg(feature = "embree")]
        ("embree", Box::new(move |mesh| drop(device.scene(mesh, Default::default())))),
    ]
}
