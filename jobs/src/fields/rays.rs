//! Puts a field in front of a ray batch.

use glam::Vec3;
use throng_kernels::KernelTable;
use throng_runtime::{Arena, JobContext};

use super::{Field, FieldAnswer, FieldError, FieldQuery};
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
        let obstacles = scene.host.rays.is_some() || !scene.obstacles.is_empty();
        FieldRays {
            field: self,
            kernels: scene.kernels,
            physics: scene,
            offset: scene.level.offset(),
            obstacles,
        }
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
        self.trace_with(None, rays, blockers, Scratch::Stack)
    }

    pub(crate) fn trace_with(
        &self,
        job: Option<&JobContext<'_>>,
        rays: &[Ray],
        blockers: &mut [Blocker],
        mut scratch: Scratch<'_>,
    ) -> usize {
        let len = rays.len().min(blockers.len());
        let mut answered = 0;
        for (rays, blockers) in rays[..len].chunks(BLOCK).zip(blockers[..len].chunks_mut(BLOCK)) {
            let mut answers = [FieldAnswer::Undecided; BLOCK];
            match scratch.with::<LOOK_UP_BYTES, _>(|arena, rest| {
                standard_floats(|| self.look_up(job, rays, &mut answers, arena, rest))
            }) {
                0 => self.physics.any_hits(rays, blockers),
                count => {
                    answered += count;
                    scratch
                        .with::<PASS_ON_BYTES, _>(|arena, _| self.pass_on(rays, &answers, blockers, arena));
                }
            }
        }
        answered
    }

    /// Returns how many answers are decided. Not inlined, so its stack is free again before rays are traced.
    #[inline(never)]
    fn look_up(
        &self,
        job: Option<&JobContext<'_>>,
        rays: &[Ray],
        answers: &mut [FieldAnswer; BLOCK],
        mut arena: Arena<'_>,
        scratch: Scratch<'_>,
    ) -> usize {
        let queries = arena.take_one_dirty::<[FieldQuery; BLOCK]>();
        let places = arena.take_one_dirty::<[u16; BLOCK]>();
        let mut count = 0;
        // Rays often come in runs from one eye.
        let mut last = (Vec3::NAN, None);
        for (place, ray) in rays.iter().enumerate().filter(|(_, ray)| ray.level_layers == self.field.layers())
        {
            if ray.from != last.0 {
                last = (ray.from, self.field.index.source_at(ray.from - self.offset));
            }
            if let Some(source) = last.1 {
                queries[count] = FieldQuery { source, target: ray.to - self.offset };
                places[count] = place as u16;
                count += 1;
            }
        }
        if count == 0 {
            return 0;
        }
        let _zone = job.map(|job| job.zone("fields.look_up").with_items(count));
        let mut found = [FieldAnswer::Undecided; BLOCK];
        self.field.answer(self.kernels, &queries[..count], &mut found[..count], scratch);
        places.iter().zip(&found[..count]).for_each(|(&place, &answer)| answers[usize::from(place)] = answer);
        found[..count].iter().filter(|&&answer| answer != FieldAnswer::Undecided).count()
    }

    /// Traces the undecided rays, and the clear ones against what moves.
    #[inline(never)]
    fn pass_on(&self, rays: &[Ray], answers: &[FieldAnswer], blockers: &mut [Blocker], mut arena: Arena<'_>) {
        let places = arena.take_one_dirty::<[u16; BLOCK]>();
        let mut count = 0;
        for (place, ((ray, &answer), blocker)) in rays.iter().zip(answers).zip(&mut *blockers).enumerate() {
            let undecided = answer == FieldAnswer::Undecided;
            let may_meet_obstacle =
                (answer == FieldAnswer::Clear) & self.obstacles & (ray.obstacle_layers != 0);
            let traced = undecided | may_meet_obstacle;
            *blocker =
                core::hint::select_unpredictable(traced, *blocker, (answer == FieldAnswer::Blocked).into());
            places[count % BLOCK] = place as u16;
            count += usize::from(traced);
        }

        let rest = arena.take_one_dirty::<[Ray; PASSED_ON]>();
        let found = arena.take_one_dirty::<[Blocker; PASSED_ON]>();
        for places in places[..count].chunks(PASSED_ON) {
            for ((&place, ray), hint) in places.iter().zip(&mut *rest).zip(&mut *found) {
                let place = usize::from(place);
                *ray = rays[place];
                *hint = blockers[place];
                ray.level_layers *= u32::from(answers[place] == FieldAnswer::Undecided);
            }
            self.physics.any_hits(&rest[..places.len()], &mut found[..places.len()]);
            places.iter().zip(&*found).for_each(|(&place, &blocker)| blockers[usize::from(place)] = blocker);
        }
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
