//! A field in a world.

use super::World;
use crate::base::Error;
use crate::fields::Field;

impl World {
    /// Lets sight and cover checks that start at the field's sources use it in place of rays through the level.
    ///
    /// It must have been baked for this world's level. If the level is edited later, the field stands aside
    /// until the level is the same again. A world with no level accepts any field, and uses it in front of the
    /// [host's physics](Self::step_with_physics).
    pub fn set_field(&mut self, field: Field) -> Result<(), Error> {
        if !self.level.is_empty() {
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
