//! A field in a world, and in its frame.

use super::{Field, FieldRays};
use crate::{Blocker, Error, Frame, HostPhysics, Level, Ray, RayPhysics, Scene, World};

impl World {
    /// Lets sight and cover checks that start at the field's sources use it in place of rays through the level.
    ///
    /// It must have been baked for this world's level. If the level is edited later, the field stands aside
    /// until the level is the same again. A world with no level accepts any field, and uses it in front of the
    /// [host's physics](Self::step_with_physics).
    pub fn set_field(&mut self, field: Field) -> Result<(), Error> {
        if !is_empty(&self.level) {
            field.check_level(&self.level)?;
        }
        self.field = Some(field);
        Ok(())
    }

    /// Goes back to rays alone.
    pub fn remove_field(&mut self) -> Option<Field> {
        self.field.take()
    }

    /// The field that was set.
    pub fn field(&self) -> Option<&Field> {
        self.field.as_ref()
    }

    /// The field that was set, for loading and unloading partitions between frames.
    pub fn field_mut(&mut self) -> Option<&mut Field> {
        self.field.as_mut()
    }
}

fn is_empty(level: &Level) -> bool {
    level.pieces().next().is_none()
}

impl Field {
    /// Whether a frame may use it.
    pub(crate) fn suits(&self, level: &Level, host: HostPhysics<'_>) -> bool {
        self.check_level(level).is_ok() || (host.rays.is_some() && is_empty(level))
    }
}

impl Frame<'_> {
    /// Traces a batch as sight and cover do: through the world's field, and then through `scene`. Returns for how
    /// many rays the field answered in the level's place.
    #[inline]
    pub fn trace(&self, scene: &Scene<'_>, rays: &[Ray], blockers: &mut [Blocker]) -> usize {
        let Some(field) = self.field else {
            scene.any_hits(rays, blockers);
            return 0;
        };
        let obstacles = scene.host.rays.is_some() || !scene.obstacles.is_empty();
        FieldRays { field, kernels: self.kernels, physics: scene, offset: self.level.offset(), obstacles }
            .trace(rays, blockers)
    }
}
