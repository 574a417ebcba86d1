//! Queries on agents: spheres, cones, the nearest few, rays, sweeps and contacts.

use core::ffi::c_void;
use core::mem::offset_of;

use arrayvec::ArrayVec;
use throng::controller::CapsuleSweep;
use throng::{Contact, Filter, Hit, Neighbour, Queries, Ray, Search, Surface};

use crate::convert::ToC;
use crate::physics::{ThrongRay, ThrongSweep};
use crate::space::{Space, Spatial, spatial};
use crate::status::{
    Listing, Outcome, ThrongError, ThrongStatus, answer, array, array_to_fill, call, invalid, need,
    rows_refused,
};
use crate::types::{ThrongAgent, ThrongVec3};
use crate::world::{ThrongWorld, edit};

/// Rays or sweeps that are converted at a time.
const BATCH: usize = 64;

/// Whom to ask: `throng_queries(world)` between frames, or a chunk's `queries` until its callback returns.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongQueries {
    pub world: *const ThrongWorld,
    pub job: *const c_void,
}

impl ThrongQueries {
    pub(crate) fn of_job(queries: Option<&(Queries<'_>, Space)>) -> Self {
        Self { world: core::ptr::null(), job: queries.map_or(core::ptr::null(), core::ptr::from_ref).cast() }
    }

    /// Runs the body of an exported function.
    #[inline]
    unsafe fn ask(
        self,
        error: Option<&mut ThrongError>,
        body: impl FnOnce(&Queries<'_>, Space) -> Outcome,
    ) -> ThrongStatus {
        call(error, || {
            // SAFETY: the header's contract. Only `of_job` makes a `job`.
            match unsafe { (self.world.as_ref(), self.job.cast::<(Queries<'_>, Space)>().as_ref()) } {
                (Some(world), _) => body(&world.inner.queries()?, world.space),
                (None, Some((queries, space))) => body(queries, *space),
                (None, None) => {
                    Err(invalid("`queries` is of a null world, or of a job that did not set `queries`"))
                }
            }
        })
    }
}

/// Lets queries be made from now on. It adds two jobs to the end of the frame, and changes no state.
#[unsafe(no_mangle)]
pub extern "C" fn throng_enable_queries(
    world: Option<&mut ThrongWorld>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.enable_queries()?))
}

/// It is valid for as long as the world is, and always finds agents as they are now.
#[unsafe(no_mangle)]
pub extern "C" fn throng_queries(world: *const ThrongWorld) -> ThrongQueries {
    ThrongQueries { world, job: core::ptr::null() }
}

/// Which agents a query may find.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongFilter {
    /// Bit `n` admits faction `n`. `UINT64_MAX` admits all.
    pub factions: u64,
    /// An agent to leave out, or 0.
    pub ignore: ThrongAgent,
}

impl From<ThrongFilter> for Filter {
    fn from(filter: ThrongFilter) -> Self {
        Self::mask(filter.factions).ignoring(filter.ignore.into())
    }
}

/// A sphere, or a cone cut from one.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongSearch {
    pub centre: ThrongVec3,
    /// To a body's surface. It may be infinite.
    pub radius: f32,
    /// The cone's axis.
    pub direction: ThrongVec3,
    /// The cone's full angle. 360 is the whole sphere.
    pub fov_degrees: f32,
    pub filter: ThrongFilter,
}

spatial!(ThrongSearch { centre: vector, radius: length, direction: direction });

impl From<ThrongSearch> for Search {
    fn from(ThrongSearch { centre, radius, direction, fov_degrees, filter }: ThrongSearch) -> Self {
        Self::cone(centre.into(), direction.into(), radius, fov_degrees).filter(filter.into())
    }
}

/// A search for everyone in a sphere.
#[unsafe(no_mangle)]
pub extern "C" fn throng_search(centre: ThrongVec3, radius: f32) -> ThrongSearch {
    let Search { direction, fov_degrees, filter, .. } = Search::sphere(centre.into(), radius);
    let filter = ThrongFilter { factions: filter.factions, ignore: filter.ignore.to_c() };
    ThrongSearch { centre, radius, direction: direction.to_c(), fov_degrees, filter }
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ThrongNeighbour {
    pub agent: ThrongAgent,
    /// From the centre to the surface of its body. With no body, to its position.
    pub distance: f32,
    pub faction: u8,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ThrongContact {
    pub agent: ThrongAgent,
    pub other: ThrongAgent,
    /// The level unit vector from `agent` to `other`. Zero if they share an axis.
    pub normal: ThrongVec3,
    /// Between their sides now. Negative where they overlap.
    pub gap: f32,
}

// Results are sorted in the caller's array, so each pair of structs has one layout.
const _: () = {
    assert!(size_of::<Neighbour>() == size_of::<ThrongNeighbour>());
    assert!(offset_of!(Neighbour, distance) == offset_of!(ThrongNeighbour, distance));
    assert!(offset_of!(Neighbour, faction) == offset_of!(ThrongNeighbour, faction));
    assert!(size_of::<Contact>() == size_of::<ThrongContact>());
    assert!(offset_of!(Contact, other) == offset_of!(ThrongContact, other));
    assert!(offset_of!(Contact, normal) == offset_of!(ThrongContact, normal));
    assert!(offset_of!(Contact, gap) == offset_of!(ThrongContact, gap));
};

type Find = fn(&Queries<'_>, &Search, &mut [Neighbour]) -> Result<usize, throng::Error>;

const WITHIN: Find = |queries, search, room| Ok(queries.within(search, room)?.total());
const NEAREST: Find = |queries, search, room| Ok(queries.nearest(search, room)?.len());

/// One search, in the host's axes and units.
#[inline]
fn find(
    (queries, space): (&Queries<'_>, Space),
    how: Find,
    search: ThrongSearch,
    room: &mut [Neighbour],
) -> Result<usize, throng::Error> {
    let count = how(queries, &space.inward(search).into(), room)?;
    room.iter_mut().take(count).for_each(|found| found.distance = space.outward(found.distance));
    Ok(count)
}

/// Converts the first `count`, and returns `count`.
fn contacts_out(space: Space, count: usize, room: &mut [Contact]) -> usize {
    for contact in room.iter_mut().take(count) {
        contact.normal = space.0.direction_out(contact.normal);
        contact.gap = space.outward(contact.gap);
    }
    count
}

/// The agents in a sphere or a cone, nearest first. If there are more than `capacity`, it writes the nearest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_within(
    queries: ThrongQueries,
    search: Option<&ThrongSearch>,
    found: *mut ThrongNeighbour,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    unsafe {
        queries.ask(error, |queries, space| {
            let search = *need(search, "search")?;
            answer(count, || {
                Ok(find((queries, space), WITHIN, search, array_to_fill(found.cast(), capacity, "found")?)?)
            })
        })
    }
}

/// The nearest `capacity` of them. It looks no further than it must, and `*count` is how many it wrote.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_nearest(
    queries: ThrongQueries,
    search: Option<&ThrongSearch>,
    found: *mut ThrongNeighbour,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    unsafe {
        queries.ask(error, |queries, space| {
            let search = *need(search, "search")?;
            answer(count, || {
                Ok(find((queries, space), NEAREST, search, array_to_fill(found.cast(), capacity, "found")?)?)
            })
        })
    }
}

/// A batch's refused rows.
#[derive(Default)]
struct Refusals {
    first: Option<(usize, throng::Error)>,
    count: usize,
}

impl Refusals {
    fn note(&mut self, row: usize, error: throng::Error) {
        self.first.get_or_insert((row, error));
        self.count += 1;
    }

    fn outcome(self) -> Outcome {
        let Self { first: Some((row, error)), count } = self else { return Ok(()) };
        Err(rows_refused(format_args!("{count} of the rows refused, the first at index {row}: {error}")))
    }
}

unsafe fn search_each(
    searches: *const ThrongSearch,
    search_count: usize,
    each: usize,
    found: *mut ThrongNeighbour,
    counts: *mut usize,
    run: impl Fn(ThrongSearch, &mut [Neighbour]) -> Result<usize, throng::Error>,
) -> Outcome {
    // SAFETY: the header's contract.
    let searches = unsafe { array(searches, search_count, "searches") }?;
    // SAFETY: as above.
    let room = unsafe { array_to_fill(found.cast(), search_count.saturating_mul(each), "found") }?;
    // SAFETY: as above.
    let counts = unsafe { array_to_fill(counts, search_count, "counts") }?;
    let mut refusals = Refusals::default();
    for (row, &search) in searches.iter().enumerate() {
        match run(search, &mut room[row * each..][..each]) {
            Ok(count) => counts[row] = count,
            Err(error) => refusals.note(row, error),
        }
    }
    refusals.outcome()
}

/// `throng_within` for many. Search `i` has the `each` elements of `found` from `i * each`, and `counts[i]`, which may
/// be more. A bad search is refused alone, and finds nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_within_each(
    queries: ThrongQueries,
    searches: *const ThrongSearch,
    search_count: usize,
    each: usize,
    found: *mut ThrongNeighbour,
    counts: *mut usize,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    unsafe {
        queries.ask(error, |queries, space| {
            search_each(searches, search_count, each, found, counts, |search, room| {
                find((queries, space), WITHIN, search, room)
            })
        })
    }
}

/// `throng_nearest` for many, laid out as by `throng_within_each`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_nearest_each(
    queries: ThrongQueries,
    searches: *const ThrongSearch,
    search_count: usize,
    each: usize,
    found: *mut ThrongNeighbour,
    counts: *mut usize,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    unsafe {
        queries.ask(error, |queries, space| {
            search_each(searches, search_count, each, found, counts, |search, room| {
                find((queries, space), NEAREST, search, room)
            })
        })
    }
}

/// The first thing that a ray or a sweep meets. Fields that do not apply are 0.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct ThrongCastHit {
    pub is_hit: bool,
    /// The index, in the mesh of `piece`, of the triangle that a ray hit.
    pub triangle: u32,
    /// Whose body it is.
    pub agent: ThrongAgent,
    /// Of the level, for a ray.
    pub piece: u64,
    /// For a ray.
    pub obstacle: u64,
    /// How far it went.
    pub distance: f32,
    pub position: ThrongVec3,
    pub normal: ThrongVec3,
}

spatial!(ThrongCastHit { distance: length, position: vector, normal: direction });

impl ToC<ThrongCastHit> for Option<Hit> {
    fn to_c(&self) -> ThrongCastHit {
        let Some(hit) = self else { return ThrongCastHit::default() };
        let place = ThrongCastHit {
            is_hit: true,
            agent: hit.agent.to_c(),
            distance: hit.distance,
            position: hit.position.to_c(),
            normal: hit.normal.to_c(),
            ..ThrongCastHit::default()
        };
        match hit.surface {
            Some(Surface::Level(id)) => {
                ThrongCastHit { piece: id.piece.to_bits(), triangle: id.index, ..place }
            }
            Some(Surface::Obstacle(id)) => ThrongCastHit { obstacle: id.to_bits(), ..place },
            _ => place,
        }
    }
}

unsafe fn cast_each<C: Copy + Spatial, Cast>(
    space: Space,
    casts: &[C],
    filters: *const ThrongFilter,
    hits: *mut ThrongCastHit,
    convert: impl Fn(&C) -> Cast,
    run: impl Fn(&[Cast], &[Filter], &mut [Option<Hit>]) -> Result<(), throng::Error>,
) -> Outcome {
    // SAFETY: the header's contract.
    let filters = unsafe { array(filters, casts.len(), "filters") }?;
    // SAFETY: as above.
    let mut hits = unsafe { Listing::new(hits, casts.len()) }?;
    let mut refusals = Refusals::default();
    for (batch, (casts, filters)) in casts.chunks(BATCH).zip(filters.chunks(BATCH)).enumerate() {
        let casts: ArrayVec<Cast, BATCH> = casts.iter().map(|&cast| convert(&space.inward(cast))).collect();
        let filters: ArrayVec<Filter, BATCH> = filters.iter().map(|&filter| filter.into()).collect();
        let found = &mut [None; BATCH][..casts.len()];
        match run(&casts, &filters, found) {
            Err(throng::Error::Rows(refused)) => {
                refused
                    .rows()
                    .iter()
                    .for_each(|(row, error)| refusals.note(batch * BATCH + row, error.clone()));
            }
            outcome => outcome?,
        }
        found.iter().for_each(|hit| hits.push(space.outward(hit.to_c())));
    }
    refusals.outcome()
}

/// The first body, triangle or obstacle along each of `count` rays, which may be 1. A bad ray is refused alone, and
/// hits nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_cast_rays(
    queries: ThrongQueries,
    rays: *const ThrongRay,
    filters: *const ThrongFilter,
    count: usize,
    hits: *mut ThrongCastHit,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let convert = |&ray: &ThrongRay| bytemuck::cast::<_, Ray>(ray);
    // SAFETY: the header's contract.
    unsafe {
        queries.ask(error, |queries, space| {
            cast_each(space, array(rays, count, "rays")?, filters, hits, convert, |rays, filters, hits| {
                queries.cast_rays(rays, filters, hits)
            })
        })
    }
}

/// A sweep against everything on every layer.
#[unsafe(no_mangle)]
pub extern "C" fn throng_capsule_sweep(
    feet: ThrongVec3,
    motion: ThrongVec3,
    radius: f32,
    height: f32,
) -> ThrongSweep {
    CapsuleSweep::new(feet.into(), motion.into(), radius, height).to_c()
}

/// As `throng_cast_rays`, for moving bodies: capsules to the level, and upright cylinders to other bodies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_sweeps(
    queries: ThrongQueries,
    sweeps: *const ThrongSweep,
    filters: *const ThrongFilter,
    count: usize,
    hits: *mut ThrongCastHit,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let convert = |given: &ThrongSweep| {
        let mut sweep = CapsuleSweep::new(given.feet.into(), given.motion.into(), given.radius, given.height);
        sweep.layers = given.layers;
        sweep.fixed_only = given.fixed_only;
        sweep.user_data = given.user_data;
        sweep
    };
    // SAFETY: the header's contract.
    unsafe {
        queries.ask(error, |queries, space| {
            cast_each(
                space,
                array(sweeps, count, "sweeps")?,
                filters,
                hits,
                convert,
                |sweeps, filters, hits| queries.sweeps(sweeps, filters, hits),
            )
        })
    }
}

/// The bodies that `agent` touches, or that it stopped or was stopped by in the last frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_touching(
    queries: ThrongQueries,
    agent: ThrongAgent,
    filter: ThrongFilter,
    contacts: *mut ThrongContact,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    unsafe {
        queries.ask(error, |queries, space| {
            let room = array_to_fill(contacts.cast(), capacity, "contacts")?;
            answer(count, || {
                Ok(contacts_out(space, queries.touching(agent.into(), filter.into(), room)?.total(), room))
            })
        })
    }
}

/// Each pair that is touching, once, with its `agent` in `agents` and its `other` in `others`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_contacts(
    queries: ThrongQueries,
    agents: ThrongFilter,
    others: ThrongFilter,
    contacts: *mut ThrongContact,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    unsafe {
        queries.ask(error, |queries, space| {
            let room = array_to_fill(contacts.cast(), capacity, "contacts")?;
            answer(count, || {
                Ok(contacts_out(space, queries.contacts(agents.into(), others.into(), room)?.total(), room))
            })
        })
    }
}
