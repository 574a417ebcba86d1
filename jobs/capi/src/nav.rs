//! Navigation meshes, and what can be asked of them at once.

use alloc::boxed::Box;

use throng::{BodyDef, LinkKind, NavLink, NavMesh, NavMeshDef, NavMeshId, PieceId};

use crate::convert::{FromC, ToC, mirror_enum};
use crate::defs::ThrongBodyDef;
use crate::pieces::ThrongPieceId;
use crate::space::{Space, ThrongConvention, spatial};
use crate::status::{
    Listing, Outcome, ThrongError, ThrongStatus, answer, array, call, copy_of, give, invalid, need,
};
use crate::types::ThrongVec3;
use crate::world::{ThrongWorld, edit, read};

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub enum ThrongLinkKind {
    /// A kind that this header has no name for. No link can be given it.
    #[default]
    Other = 0,
    Jump = 1,
    Drop = 2,
    Ladder = 3,
}

mirror_enum!(LinkKind => ThrongLinkKind { Jump, Drop, Ladder });

fn link_kind(kind: u32) -> Option<LinkKind> {
    let kinds = [LinkKind::Jump, LinkKind::Drop, LinkKind::Ladder];
    kinds.into_iter().find(|known| known.to_c() as u32 == kind)
}

/// A jump, a drop or a ladder.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongNavLink {
    /// Each end is within a metre of a polygon. One may be in a mesh that is added later.
    pub from: ThrongVec3,
    pub to: ThrongVec3,
    /// A `ThrongLinkKind`.
    pub kind: u32,
    pub both_ways: bool,
    /// Below 64. It costs its length times this area's cost.
    pub area: u8,
    /// Comes back in `ThrongLinkState`.
    pub user_data: u64,
}

spatial!(ThrongNavLink { from: vector, to: vector });

/// In area 0, and both ways unless it is a drop. `kind` is a `ThrongLinkKind`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_nav_link(kind: u32, from: ThrongVec3, to: ThrongVec3) -> ThrongNavLink {
    // An unknown kind is kept, for `throng_nav_mesh_create` to refuse.
    let NavLink { both_ways, area, user_data, .. } =
        NavLink::new(link_kind(kind).unwrap_or(LinkKind::Jump), from.into(), to.into());
    ThrongNavLink { from, to, kind, both_ways, area, user_data }
}

fn link_from((index, given): (usize, ThrongNavLink)) -> Outcome<NavLink> {
    let kind = link_kind(given.kind).ok_or_else(|| {
        invalid(format_args!("link {index} of the navigation mesh has the unknown kind {}", given.kind))
    })?;
    let mut link = NavLink::new(kind, given.from.into(), given.to.into());
    link.both_ways = given.both_ways;
    link.area = given.area;
    link.user_data = given.user_data;
    Ok(link)
}

/// Where the feet of a body of one size may be, as convex polygons. The arrays are copied.
#[repr(C)]
pub struct ThrongNavMeshDef {
    /// In the level's own space.
    pub vertices: *const ThrongVec3,
    pub vertex_count: usize,
    /// The corners of each polygon, one polygon after another, in either winding.
    pub indices: *const u32,
    pub index_count: usize,
    /// How many corners each polygon has. NULL if all are triangles.
    pub corner_counts: *const u32,
    /// The area of each polygon, below 64. NULL if all are 0.
    pub areas: *const u8,
    pub polygon_count: usize,
    pub links: *const ThrongNavLink,
    pub link_count: usize,
    /// What the polygons keep from walls: the radius of the largest body that they suit.
    pub radius: f32,
    /// The headroom above them.
    pub height: f32,
    /// Edges that lie along each other, seen from above, are joined if their heights differ by no more.
    pub climb: f32,
}

/// No polygons, for a default body.
#[unsafe(no_mangle)]
pub extern "C" fn throng_nav_mesh_def() -> ThrongNavMeshDef {
    let NavMeshDef { radius, height, climb, .. } = NavMeshDef::default();
    ThrongNavMeshDef {
        vertices: core::ptr::null(),
        vertex_count: 0,
        indices: core::ptr::null(),
        index_count: 0,
        corner_counts: core::ptr::null(),
        areas: core::ptr::null(),
        polygon_count: 0,
        links: core::ptr::null(),
        link_count: 0,
        radius,
        height,
        climb,
    }
}

unsafe fn mesh_from(space: Space, given: Option<&ThrongNavMeshDef>) -> Outcome<ThrongNavMesh> {
    let given = need(given, "def")?;
    let polygons_unless = |is_null: bool| if is_null { 0 } else { given.polygon_count };
    let mut def = NavMeshDef::default();
    // SAFETY: the header's contract.
    unsafe {
        let vertices = array(given.vertices, given.vertex_count, "vertices")?;
        let corner_counts =
            array(given.corner_counts, polygons_unless(given.corner_counts.is_null()), "corner_counts")?;
        let areas = array(given.areas, polygons_unless(given.areas.is_null()), "areas")?;
        let links = array(given.links, given.link_count, "links")?;
        def.vertices = copy_of(vertices.iter().map(|&vertex| space.inward(vertex).into()))?;
        def.indices = copy_of(array(given.indices, given.index_count, "indices")?.iter().copied())?;
        def.corner_counts = copy_of(corner_counts.iter().copied())?;
        def.areas = copy_of(areas.iter().copied())?;
        def.links = links
            .iter()
            .map(|&link| space.inward(link))
            .enumerate()
            .map(link_from)
            .collect::<Outcome<_>>()?;
    }
    if def.corner_counts.is_empty() && given.polygon_count.checked_mul(3) != Some(given.index_count) {
        return Err(invalid(format_args!(
            "with no `corner_counts`, `index_count` ({}) must be three times `polygon_count` ({})",
            given.index_count, given.polygon_count
        )));
    }
    def.radius = given.radius;
    def.height = given.height;
    def.climb = given.climb;
    Ok(ThrongNavMesh { mesh: NavMesh::new(&def)?, origin: space })
}

/// Walkable ground, ready to be added to any number of worlds.
pub struct ThrongNavMesh {
    mesh: NavMesh,
    origin: Space,
}

/// The mesh, if it suits a world with this convention.
pub(crate) fn nav_mesh_for(space: Space, mesh: Option<&ThrongNavMesh>) -> Outcome<&NavMesh> {
    let ThrongNavMesh { mesh, origin } = need(mesh, "mesh")?;
    space.check_origin(Some(*origin), "navigation mesh").map(|()| mesh)
}

/// Checks and joins the polygons. It touches no world, and can run on a loading thread. An error names the
/// polygon or the link.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_nav_mesh_create(
    def: Option<&ThrongNavMeshDef>,
    mesh: Option<&mut *mut ThrongNavMesh>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    call(error, || give(mesh, || unsafe { mesh_from(Space::default(), def) }))
}

/// As `throng_nav_mesh_create`, for a world that has this convention.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_nav_mesh_create_in(
    convention: Option<&ThrongConvention>,
    def: Option<&ThrongNavMeshDef>,
    mesh: Option<&mut *mut ThrongNavMesh>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    call(error, || give(mesh, || unsafe { mesh_from(Space::new(convention)?, def) }))
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_nav_mesh_destroy(mesh: Option<Box<ThrongNavMesh>>) {
    drop(mesh);
}

/// Names a navigation mesh in a world. 0 names none.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongNavMeshId {
    pub number: u32,
}

/// The world keeps its own share of `mesh`, so the caller can destroy it at once. The world may grow.
#[unsafe(no_mangle)]
pub extern "C" fn throng_add_nav_mesh(
    world: Option<&mut ThrongWorld>,
    mesh: Option<&ThrongNavMesh>,
    id: Option<&mut ThrongNavMeshId>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world.as_deref());
    edit(world, error, |world| {
        answer(id, || Ok(ThrongNavMeshId { number: world.add_nav_mesh(nav_mesh_for(space, mesh)?)?.0 }))
    })
}

/// As `throng_add_nav_mesh`, for the ground of a streamed piece. It goes when the piece does.
#[unsafe(no_mangle)]
pub extern "C" fn throng_add_piece_nav_mesh(
    world: Option<&mut ThrongWorld>,
    piece: ThrongPieceId,
    mesh: Option<&ThrongNavMesh>,
    id: Option<&mut ThrongNavMeshId>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world.as_deref());
    let piece = PieceId::from_bits(piece.bits);
    edit(world, error, |world| {
        answer(id, || {
            Ok(ThrongNavMeshId { number: world.add_piece_nav_mesh(piece, nav_mesh_for(space, mesh)?)?.0 })
        })
    })
}

/// Bodies keep their goals, and go as near to them as the other meshes allow.
#[unsafe(no_mangle)]
pub extern "C" fn throng_remove_nav_mesh(
    world: Option<&mut ThrongWorld>,
    id: ThrongNavMeshId,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.remove_nav_mesh(NavMeshId(id.number))?))
}

/// What a metre of an area counts for: from 0.01 to 10,000, and 1 at first. Infinity closes it.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_area_cost(
    world: Option<&mut ThrongWorld>,
    area: u8,
    cost: f32,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.set_area_cost(area, cost)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_area_cost(
    world: Option<&ThrongWorld>,
    area: u8,
    cost: Option<&mut f32>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    read(world, error, |world| answer(cost, || Ok(world.area_cost(area)?)))
}

fn body_or_default(body: Option<&ThrongBodyDef>) -> Outcome<BodyDef> {
    body.map_or(Ok(BodyDef::default()), BodyDef::from_c)
}

/// The way that `body` would take, found at once and under no budget: the corners after `from`, and then the end.
/// A NULL `body` is the default one. A route that does not reach its goal ends as near as it can.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_find_route(
    world: Option<&ThrongWorld>,
    from: ThrongVec3,
    to: ThrongVec3,
    body: Option<&ThrongBodyDef>,
    waypoints: *mut ThrongVec3,
    capacity: usize,
    count: Option<&mut usize>,
    reaches_goal: Option<&mut bool>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| {
        // SAFETY: the header's contract.
        let listing = unsafe { Listing::new(waypoints, capacity) }?;
        answer(reaches_goal, || {
            let route = world.find_route(
                space.inward(from).into(),
                space.inward(to).into(),
                &body_or_default(body)?,
            )?;
            listing.finish(route.waypoints.iter().map(|waypoint| space.outward(waypoint.to_c())), count)?;
            Ok(route.reaches_goal)
        })
    })
}

#[repr(C)]
pub struct ThrongWalkable {
    pub found: bool,
    pub position: ThrongVec3,
}

/// The nearest place to `point`, within about `reach`, at which `body` can stand. A NULL `body` is the default one.
#[unsafe(no_mangle)]
pub extern "C" fn throng_nearest_walkable(
    world: Option<&ThrongWorld>,
    point: ThrongVec3,
    reach: f32,
    body: Option<&ThrongBodyDef>,
    walkable: Option<&mut ThrongWalkable>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| {
        let place = world.nearest_walkable(
            space.inward(point).into(),
            space.inward(reach),
            &body_or_default(body)?,
        )?;
        answer(walkable, || {
            Ok(ThrongWalkable {
                found: place.is_some(),
                position: space.outward(place.unwrap_or_default().to_c()),
            })
        })
    })
}
