//! `merge`: a block of eight answers at a time, or one by one.

use bytemuck::{cast_slice, cast_slice_mut};

use super::{Answer, Changes, MergeParams, Observer, Target, WatchBlock, WatchState};
use crate::lanes::{F32, F32x8, I32, I32x8, Lanes, Mask8, max, min, to_i32};

/// Metres. Keeps a target at the observer's feet dead ahead.
const TINY: f32 = 1e-6;
const FULL_AWARENESS: i32 = 0xffff;
/// [`WatchState::visible`] in a word.
const VISIBLE: i32 = 0xff_0000;
/// The rows of eight words in a [`WatchBlock`]: the id's two, the state, the feet's three and the velocity.
const ROWS: usize = 7;
const STATE: usize = 2;

/// How many blocks an observer's old or new list reaches.
#[inline(always)]
fn blocks_used(observer: &Observer) -> usize {
    observer.watched[1].max(observer.answers).div_ceil(8) as usize
}

#[inline(always)]
pub(super) fn lanes<L: Lanes>(
    params: &MergeParams,
    observers: &[Observer],
    answers: &[[Answer; 8]],
    targets: &[Target],
    watches: &mut [WatchBlock],
    previous: &mut [WatchBlock],
    changes: &mut [Changes],
) {
    let targets = cast_slice::<_, u32>(targets);
    let watches = cast_slice_mut::<_, [[i32; 8]; ROWS]>(watches);
    let previous = cast_slice_mut::<_, [[i32; 8]; ROWS]>(previous);
    let zero = I32x8::<L>::splat(0);
    for (observer, first) in observers.iter().zip((0..).step_by(params.blocks as usize)) {
        let used = blocks_used(observer);
        let list = &mut watches[observer.watched[0] as usize..][..used];
        let old = &mut previous[first..][..used];
        let changes = &mut changes[first..][..used];
        for ((old, block), changes) in old.iter_mut().zip(&*list).zip(&mut *changes) {
            *old = *block;
            changes.lost = (I32x8::<L>::load(&block[STATE]) & VISIBLE).ne(0).bits() as u8;
        }

        for (index, block) in list.iter_mut().enumerate() {
            let live = Mask8::<L>::first((observer.answers as usize).saturating_sub(8 * index));
            let answer = live.select(I32x8::<L>::load(cast_slice::<_, u32>(&answers[first + index])), zero);
            let words = answer.shr_unsigned(8) * Target::WORDS;
            let [x, y, z, visibility] = I32x8::<L>::gather_quads(targets, words + 4);
            let [low, high, velocity, _] = I32x8::<L>::gather_quads(targets, words + 8);
            let unchecked = (answer & Answer::UNCHECKED as i32).ne(0);
            let visible = answer & 7;
            let points = (answer >> 3) & 7;
            let is_seen = visible.gt(0);

            // Each answer's old entry, or zeros.
            let mut was = [zero; ROWS];
            for (old, changes) in old.iter().zip(&mut *changes) {
                let mut lanes = I32x8::<L>::splat(-1);
                let mut stay = 0;
                for (lane, (&old_low, &old_high)) in old[0].iter().zip(&old[1]).enumerate() {
                    let same = low.eq(old_low) & high.eq(old_high) & live;
                    lanes = same.select(I32::splat(lane as i32), lanes);
                    stay |= u8::from((same & (is_seen | unchecked)).any()) << lane;
                }
                changes.lost &= !stay;
                for row in STATE..ROWS {
                    was[row] = lanes.lt(0).select(was[row], I32x8::<L>::load(&old[row]).permute(lanes));
                }
            }
            let was_seen = (was[STATE] & VISIBLE).ne(0);

            let dx = F32::from_bits(x) - observer.feet[0];
            let dy = F32::from_bits(y) - observer.feet[1];
            let dz = F32::from_bits(z) - observer.feet[2];
            let distance = (dx * dx + dy * dy + dz * dz).sqrt() + TINY;
            let cosine = (dx * observer.heading[0] + dz * observer.heading[1] + TINY) / distance;
            let nearness = (F32x8::<L>::splat(1.0) - distance * observer.fading).max(params.least_share);
            let centrality = (cosine * 0.5 + 0.5).max(params.least_share);
            let share = F32::from_bits(visibility) * visible.to_f32() / points.max(1).to_f32();
            let gain =
                (nearness * observer.gain * centrality * share + 0.5).min(FULL_AWARENESS as f32).to_i32();
            let raised = ((was[STATE] & FULL_AWARENESS) + gain).min(FULL_AWARENESS);
            let awareness = (is_seen & was_seen).select(raised, zero);

            live.select(low, zero).store(&mut block[0]);
            live.select(high, zero).store(&mut block[1]);
            unchecked.select(was[STATE], awareness | visible << 16 | points << 24).store(&mut block[STATE]);
            for (row, now) in (STATE + 1..ROWS).zip([x, y, z, velocity]) {
                unchecked.select(was[row], is_seen.select(now, zero)).store(&mut block[row]);
            }
            changes[index].seen = (is_seen & !was_seen).bits() as u8;
            changes[index].aware = (is_seen & awareness.ge(params.aware_at as i32)).bits() as u8;
            changes[index].checked = (live & !unchecked).bits() as u8;
        }
    }
}

pub(super) fn reference(
    params: &MergeParams,
    observers: &[Observer],
    answers: &[[Answer; 8]],
    targets: &[Target],
    watches: &mut [WatchBlock],
    previous: &mut [WatchBlock],
    changes: &mut [Changes],
) {
    for (observer, first) in observers.iter().zip((0..).step_by(params.blocks as usize)) {
        let used = blocks_used(observer);
        let list = &mut watches[observer.watched[0] as usize..][..used];
        let old = &mut previous[first..][..used];
        let changes = &mut changes[first..][..used];
        old.copy_from_slice(list);
        list.fill(WatchBlock::default());
        for (changes, block) in changes.iter_mut().zip(&*old) {
            let lost = (0..8).map(|lane| u8::from(block.state[lane].visible > 0) << lane).sum();
            *changes = Changes { lost, ..Changes::default() };
        }

        for (entry, answer) in answers[first..].as_flattened()[..observer.answers as usize].iter().enumerate()
        {
            let target = &targets[answer.place() as usize];
            let is_checked = answer.0 & Answer::UNCHECKED == 0;
            let mut state =
                WatchState { awareness: 0, visible: answer.0 as u8 & 7, points: answer.0 as u8 >> 3 & 7 };
            let mut motion =
                if state.visible > 0 { (target.feet, target.velocity) } else { Default::default() };
            let mut was = WatchState::default();
            if let Some(at) = (0..8 * used).find(|at| old[at / 8].id.map(|word| word[at % 8]) == target.id) {
                let block = &old[at / 8];
                was = block.state[at % 8];
                changes[at / 8].lost &= !(u8::from(state.visible > 0 || !is_checked) << (at % 8));
                if !is_checked {
                    state = was;
                    motion = (block.feet.map(|axis| axis[at % 8]), block.velocity[at % 8]);
                }
            }

            let lane = entry % 8;
            let changes = &mut changes[entry / 8];
            changes.checked |= u8::from(is_checked) << lane;
            if is_checked && state.visible > 0 {
                if was.visible > 0 {
                    state.awareness = was.awareness.saturating_add(gain(params, observer, target, state));
                }
                changes.seen |= u8::from(was.visible == 0) << lane;
                changes.aware |= u8::from(u32::from(state.awareness) >= params.aware_at) << lane;
            }
            let block = &mut list[entry / 8];
            block.id.iter_mut().zip(target.id).for_each(|(words, word)| words[lane] = word);
            block.feet.iter_mut().zip(motion.0).for_each(|(axis, value)| axis[lane] = value);
            block.state[lane] = state;
            block.velocity[lane] = motion.1;
        }
    }
}

fn gain(params: &MergeParams, observer: &Observer, target: &Target, state: WatchState) -> u16 {
    let [dx, dy, dz] = [0, 1, 2].map(|axis| target.feet[axis] - observer.feet[axis]);
    let distance = libm::sqrtf(dx * dx + dy * dy + dz * dz) + TINY;
    let cosine = (dx * observer.heading[0] + dz * observer.heading[1] + TINY) / distance;
    let nearness = max(1.0 - distance * observer.fading, params.least_share);
    let centrality = max(cosine * 0.5 + 0.5, params.least_share);
    let share = target.visibility * f32::from(state.visible) / f32::from(state.points);
    to_i32(min(nearness * observer.gain * centrality * share + 0.5, FULL_AWARENESS as f32)) as u16
}
