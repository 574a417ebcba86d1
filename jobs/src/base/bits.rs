//! Sets that are held as bits.

use super::ids::Faction;

/// The places of the set bits, lowest first.
#[inline]
pub(crate) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    core::iter::from_fn(move || {
        let bit = (mask != 0).then_some(mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}

/// The factions of a mask, in rising order.
#[inline]
pub(crate) fn factions_in(mask: u64) -> impl Iterator<Item = Faction> {
    set_bits(mask).map(|bit| Faction(bit as u8))
}
