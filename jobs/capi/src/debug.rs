//! Debug drawing.

use throng::{DebugKind, DebugLine};

use crate::convert::ToC;
use crate::space::{Space, spatial};
use crate::status::{Listing, ThrongError, ThrongStatus, invalid};
use crate::types::ThrongVec3;
use crate::world::{ThrongWorld, read};

#[repr(C)]
pub enum ThrongDebugKind {
    Cones = 0,
    Rays = 1,
    Tiers = 2,
    Cover = 3,
    Contacts = 4,
    Routes = 5,
    NavMesh = 6,
}

#[repr(C)]
pub struct ThrongDebugLine {
    pub from: ThrongVec3,
    pub to: ThrongVec3,
    /// sRGB red, green, blue and alpha.
    pub color: [u8; 4],
}

spatial!(ThrongDebugLine { from: vector, to: vector });

/// `kind` is a `ThrongDebugKind`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_debug_lines(
    world: Option<&ThrongWorld>,
    kind: u32,
    lines: *mut ThrongDebugLine,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| {
        let kind = DebugKind::ALL
            .get(kind as usize)
            .ok_or_else(|| invalid(format_args!("there is no debug kind {kind}")))?;
        // SAFETY: the header's contract.
        let mut listing = unsafe { Listing::new(lines, capacity) }?;
        world.debug_lines(*kind, |DebugLine { from, to, color }| {
            listing.push(space.outward(ThrongDebugLine { from: from.to_c(), to: to.to_c(), color }));
        });
        listing.finish([], count)
    })
}
