//! Baked visibility fields.

use throng::fields::{Field, PartitionId};

use crate::status::{ThrongError, ThrongStatus, array, invalid};
use crate::world::{ThrongWorld, edit};

/// Loads a field that `throng bake` wrote for this world's level, in any axes and units. A `size` of 0 removes the field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_set_field(
    world: Option<&mut ThrongWorld>,
    bytes: *const u8,
    size: usize,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    edit(world, error, |world| match unsafe { array(bytes, size, "bytes") }? {
        [] => {
            world.remove_field();
            Ok(())
        }
        bytes => Ok(world.set_field(Field::from_bytes(bytes)?)?),
    })
}

/// Loads one partition of the field from its bytes in the file. A `size` of 0 unloads it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_set_field_partition(
    world: Option<&mut ThrongWorld>,
    partition: u32,
    bytes: *const u8,
    size: usize,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| {
        let field = world.field_mut().ok_or_else(|| invalid("the world has no field"))?;
        // SAFETY: the header's contract.
        match unsafe { array(bytes, size, "bytes") }? {
            [] => {
                field.unload_partition(PartitionId(partition));
                Ok(())
            }
            bytes => Ok(field.load_partition(PartitionId(partition), bytes)?),
        }
    })
}
