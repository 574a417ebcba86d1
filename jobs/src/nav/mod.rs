//! Walkable ground: navigation meshes, and the searches over them. It knows nothing of agents.
//!
//! A mesh is an asset, in the level's own space. What obstacles cut out of it, and the nodes of a search, lie in
//! memory that the caller owns.

mod cuts;
mod def;
mod finder;
mod funnel;
mod graph;
mod ground;
mod mesh;
mod meshes;
mod part;
mod polygon;
mod search;
mod tree;
mod walks;
mod wedge;

pub(crate) use cuts::{Cut, Cuts, Cutter, Outline, PAGE_CELLS, PAGE_EDGES};
pub use def::{LinkKind, MAX_AREAS, NavLink, NavMeshDef};
pub use finder::{Route, RouteFinder};
pub(crate) use funnel::{Corridor, End, pull};
pub(crate) use graph::{Cell, Graph};
pub(crate) use ground::{Flow, Ground, Spot, miss};
pub use mesh::{NavMesh, NavPolygon};
pub(crate) use meshes::NavMeshes;
pub use part::MAX_POLYGONS;
pub(crate) use polygon::{Edge, bounds, distance, nearest_point, sides};
pub(crate) use search::{MOST_RIVALS, Node, Progress, Search};
pub(crate) use walks::Walks;
