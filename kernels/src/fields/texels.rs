//! The `field_texels` kernel.

use fastrand::Rng;

use super::map::{BEYOND_RANGE, DirectionMap, case_offsets};
use crate::lanes::{F32, I32, Lanes};
use crate::table::Case;

#[inline(always)]
pub fn lanes<L: Lanes>(map: &DirectionMap, x: &[f32], y: &[f32], z: &[f32], places: &mut [u32]) {
    let columns = map.columns as i32;
    let rows = map.rows as i32;
    let map = *map;
    let offsets = x.chunks_exact(L::WIDTH).zip(y.chunks_exact(L::WIDTH)).zip(z.chunks_exact(L::WIDTH));
    for (((x, y), z), places) in offsets.zip(places.chunks_exact_mut(L::WIDTH)) {
        let place = map.project_lanes(F32::<L>::load(x), F32::load(y), F32::load(z));
        let texel = place.v.to_i32().min(rows - 1) * columns + place.u.to_i32().min(columns - 1);
        // A refused offset's level is -1, which sets every bit.
        let level: I32<L> = place.level.min(f32::from(BEYOND_RANGE)).to_i32();
        (texel << 8 | level).store(places);
    }
}

pub fn reference(map: &DirectionMap, x: &[f32], y: &[f32], z: &[f32], places: &mut [u32]) {
    for (i, out) in places.iter_mut().enumerate() {
        let place = map.project([x[i], y[i], z[i]]);
        let texel = (place.v as u32).min(map.rows - 1) * map.columns + (place.u as u32).min(map.columns - 1);
        *out = if place.level < 0.0 { u32::MAX } else { texel << 8 | u32::from(place.level as u8) };
    }
}

pub fn case(rng: &mut Rng, len: usize) -> Case {
    let (map, [x, y, z]) = case_offsets(rng, len);
    Case::new(&map).input(&x).input(&y).input(&z).blank_output::<u32>(x.len())
}
