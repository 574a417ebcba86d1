//! A field in a world.

use super::World;
use crate::base::{Error, FieldError};
use crate::fields::Field;
use crate::frame::Extras;

impl World {
    /// Lets sight and cover checks that start at the field's sources use it in place of rays through the level.
    ///
    /// It must have been baked for this world's level, rounding aside. If the level is edited later, the field stands aside
    /// until the level is the same again. A world with no level accepts any field, and uses it in front of the
    /// [host's physics](Self::step_with_physics). The first field makes the world grow, for its jobs' answers.
    pub fn set_field(&mut self, mut field: Field) -> Result<(), Error> {
        if !self.level.is_empty() {
            field.match_level(&self.level)?;
        }
        let field = field.held_in(&self.store.heap()).map_err(FieldError::from)?;
        if !self.stages.extras().field {
            self.redeclare_with(self.def.clone(), Extras { field: true, ..self.stages.extras() })?;
        }
        self.field = Some(field);
        Ok(())
    }

    /// After the level has changed. A field that does not match it stands aside.
    pub(super) fn match_field(&mut self) {
        if let Some(field) = &mut self.field {
            let _ = field.match_level(&self.level);
        }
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
