//! Puts a field in front of a ray batch.

use glam::Vec3;
use throng_kernels::KernelTable;
use throng_runtime::Arena;

use super::{Field, FieldAnswer, FieldError, FieldQuery, SourceId};
use crate::base::{Scratch, standard_floats};
use crate::level::{Blocker, Level, Ray, RayHit, RayPhysics};
use crate::obstacles::{HostPhysics, Scene};

const BLOCK: usize = 512;
const PASSED_ON: usize = 256;
const LOOK_UP_BYTES: usize = Arena::bytes_for::<FieldQuery>(BLOCK) + Arena::bytes_for::<u16>(BLOCK);
const PASS_ON_BYTES: usize = Arena::bytes_for::<u16>(BLOCK)
    + Arena::bytes_for::<Ray>(PASSED_ON)
    + Arena::bytes_for::<Blocker>(PASSED_ON);

/// A field, and the physics that takes what the field leaves: see [`Field::rays`].
#[derive(Clone, Copy)]
pub struct FieldRays<'a> {
    field: &'a Field,
    kernels: &'a KernelTable,
    physics: &'a dyn RayPhysics,
    /// Where the level's own origin lies.
    offset: Vec3,
    /// Whether the physics may hold something that moves.
    obstacles: bool,
}

impl Field {
    /// Refuses a level other than the one that was baked. A level that differs only by rounding, as after a change of axes
    /// or units, is accepted, in time proportional to its triangles.
    pub fn check_level(&self, level: &Level) -> Result<(), FieldError> {
        let is_same = match &self.index.fingerprint {
            _ if self.knows(level) => true,
            Some(fingerprint) => fingerprint.matches(level, self.layers())?,
            None => false,
        };
        is_same
            .then_some(())
            .ok_or(FieldError::LevelChanged { baked: self.level_hash(), found: level.hash() })
    }

    /// As [`check_level`](Self::check_level), and remembers the level, so that later checks of it cost nothing.
    pub fn match_level(&mut self, level: &Level) -> Result<(), FieldError> {
        self.check_level(level)?;
        if !self.knows(level) {
            self.matched_level = level.hash();
        }
        Ok(())
    }

    fn knows(&self, level: &Level) -> bool {
        [self.level_hash(), self.matched_level].contains(&level.hash())
    }

    /// Whether a frame may use it.
    pub(crate) fn suits(&self, level: &Level, host: HostPhysics<'_>) -> bool {
        self.knows(level) || (host.rays.is_some() && level.is_empty())
    }

    /// In front of a scene that it [suits](Self::suits).
    pub(crate) fn before<'a>(&'a self, scene: &'a Scene<'a>) -> FieldRays<'a> {
        let obstacles = scene.may_move();
        FieldRays {
            field: self,
            kernels: scene.kernels,
            physics: scene,
            offset: scene.level.offset(),
            obstacles,
        }
    }

    /// The loaded source that answers for lines from `point`, in the level's own space, through these of its layers.
    #[inline]
    pub(crate) fn source_for(&self, point: Vec3, layers: u32) -> Option<SourceId> {
        let source = self.index.source_at(point).filter(|_| layers == self.layers())?;
        self.is_loaded(self.partition_of(source)?).then_some(source)
    }

    /// Answers those of up to 512 rays that start at a source, and returns how many are decided. `offset` is the level's.
    ///
    /// Not inlined, so its stack is free again before rays are traced.
    #[inline(never)]
    pub(crate) fn look_up(
        &self,
        kernels: &KernelTable,
        offset: Vec3,
        rays: &[Ray],
        answers: &mut [FieldAnswer],
        mut scratch: Scratch<'_>,
    ) -> usize {
        answers.fill(FieldAnswer::Undecided);
        scratch.with::<LOOK_UP_BYTES, _>(|mut arena, rest| {
            let queries = arena.take_one_dirty::<[FieldQuery; BLOCK]>();
            let places = arena.take_one_dirty::<[u16; BLOCK]>();
            let mut count = 0;
            // Rays often come in runs from one eye.
            let mut last = (Vec3::NAN, None);
            for (place, ray) in rays.iter().enumerate().filter(|(_, ray)| ray.level_layers == self.layers()) {
                if ray.from != last.0 {
                    last = (ray.from, self.index.source_at(ray.from - offset));
                }
                if let Some(source) = last.1 {
                    queries[count] = FieldQuery { source, target: ray.to - offset };
                    places[count] = place as u16;
                    count += 1;
                }
            }
            if count == 0 {
                return 0;
            }
            let found = &mut [FieldAnswer::Undecided; BLOCK][..count];
            self.answer(kernels, &queries[..count], found, rest);
            places.iter().zip(&*found).for_each(|(&place, &answer)| answers[usize::from(place)] = answer);
            found.iter().filter(|&&answer| answer != FieldAnswer::Undecided).count()
        })
    }

    /// The level's layers that were baked.
    pub fn layers(&self) -> u32 {
        self.index.layout.layers
    }

    /// Traces rays through this field first, and then through `physics`, which holds `level` and whatever moves.
    ///
    /// The field takes each ray that starts at a source and whose `level_layers` are the field's
    /// [`layers`](Self::layers). If it finds the level clear, `physics` still tests the ray's `obstacle_layers`.
    pub fn rays<'a>(
        &'a self,
        kernels: &'a KernelTable,
        level: &Level,
        physics: &'a dyn RayPhysics,
    ) -> Result<FieldRays<'a>, FieldError> {
        self.check_level(level)?;
        Ok(FieldRays { field: self, kernels, physics, offset: level.offset(), obstacles: true })
    }
}

impl FieldRays<'_> {
    /// As [`RayPhysics::any_hits`]. Returns for how many rays the field answered in the level's place.
    pub fn trace(&self, rays: &[Ray], blockers: &mut [Blocker]) -> usize {
        self.trace_with(rays, blockers, Scratch::Stack)
    }

    pub(crate) fn trace_with(
        &self,
        rays: &[Ray],
        blockers: &mut [Blocker],
        mut scratch: Scratch<'_>,
    ) -> usize {
        let len = rays.len().min(blockers.len());
        let mut answered = 0;
        for (rays, blockers) in rays[..len].chunks(BLOCK).zip(blockers[..len].chunks_mut(BLOCK)) {
            let answers = &mut [FieldAnswer::Undecided; BLOCK][..rays.len()];
            let look_up = || self.field.look_up(self.kernels, self.offset, rays, answers, scratch.reborrow());
            match standard_floats(look_up) {
                0 => self.physics.any_hits(rays, blockers),
                count => {
                    answered += count;
                    let codes = answers.iter().map(|&answer| answer as u8);
                    scratch.with::<PASS_ON_BYTES, _>(|arena, _| {
                        pass_on(self.physics, self.obstacles, rays, codes, blockers, arena);
                    });
                }
            }
        }
        answered
    }
}

/// Settles up to 512 rays, given the field's answer to each as a `u8`. Returns how many of those were decided.
#[inline]
pub(crate) fn trace_rest(
    scene: &Scene<'_>,
    rays: &[Ray],
    codes: &[u8],
    blockers: &mut [Blocker],
    arena: Arena<'_>,
) -> usize {
    let decided = codes.iter().map(|&code| u32::from(code != FieldAnswer::Undecided as u8)).sum::<u32>();
    if decided == 0 {
        scene.any_hits(rays, blockers);
    } else {
        pass_on(scene, scene.may_move(), rays, codes.iter().copied(), blockers, arena);
    }
    decided as usize
}

/// Traces the undecided rays, and the clear ones against what moves.
#[inline(never)]
fn pass_on(
    physics: &dyn RayPhysics,
    has_obstacles: bool,
    rays: &[Ray],
    codes: impl Iterator<Item = u8>,
    blockers: &mut [Blocker],
    mut arena: Arena<'_>,
) {
    // Each is twice a ray's place, plus 1 if it is undecided.
    let places = arena.take_one_dirty::<[u16; BLOCK]>();
    let mut count = 0;
    for (place, ((ray, code), blocker)) in rays.iter().zip(codes).zip(&mut *blockers).enumerate() {
        let undecided = code == FieldAnswer::Undecided as u8;
        let may_meet_obstacle =
            (code == FieldAnswer::Clear as u8) & has_obstacles & (ray.obstacle_layers != 0);
        let traced = undecided | may_meet_obstacle;
        *blocker =
            core::hint::select_unpredictable(traced, *blocker, (code == FieldAnswer::Blocked as u8).into());
        places[count % BLOCK] = 2 * place as u16 + u16::from(undecided);
        count += usize::from(traced);
    }

    let rest = arena.take_one_dirty::<[Ray; PASSED_ON]>();
    let found = arena.take_one_dirty::<[Blocker; PASSED_ON]>();
    for places in places[..count].chunks(PASSED_ON) {
        for ((&place, ray), hint) in places.iter().zip(&mut *rest).zip(&mut *found) {
            *ray = rays[usize::from(place / 2)];
            *hint = blockers[usize::from(place / 2)];
            ray.level_layers *= u32::from(place % 2);
        }
        physics.any_hits(&rest[..places.len()], &mut found[..places.len()]);
        places.iter().zip(&*found).for_each(|(&place, &blocker)| blockers[usize::from(place / 2)] = blocker);
    }
}

impl RayPhysics for FieldRays<'_> {
    /// A field knows no surfaces, so these all go to the physics.
    fn closest_hits(&self, rays: &[Ray], hits: &mut [Option<RayHit>]) {
        self.physics.closest_hits(rays, hits);
    }

    fn any_hits(&self, rays: &[Ray], blockers: &mut [Blocker]) {
        self.trace(rays, blockers);
    }
}

impl core::fmt::Debug for FieldRays<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("FieldRays").field(self.field).finish()
    }
}
