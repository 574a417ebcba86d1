//! Finds the nearest targets that each look can see.
//!
//! The `choose` kernel lists the nearest that no kept triangle hides. Rays go to as many of them as the look lacks. A
//! ray that is blocked leaves its triangle to be kept, and the look goes round again from where it has got to.

use arrayvec::ArrayVec;
use bytemuck::cast_ref;
use glam::Vec3;
use throng_kernels::lanes::prefetch;
use throng_kernels::rays::{RayParams, hit_in_leaf, one_closest_hit};
use throng_kernels::sight::{Answer, MAX_CHOSEN, OCCLUDERS, Occluder, Rank, Search};

use super::batch::BATCH_RAYS;
use super::field::Foreseen;
use super::look::{Look, Looker};
use super::schedule::CHUNK_LOOKS;
use super::targets::Group;
use crate::level::{Blocker, Level, Ray};

/// A shortlist has this many to spare, so that a few blocked rays need no second search.
const SPARE: u32 = 8;
/// Metres: where a search starts when nothing better is known.
pub(super) const USUAL_RADIUS: f32 = 16.0;
/// Metres: where it starts after a look that saw too few. Each round goes through its whole ring again, so a long range
/// is taken a ring at a time.
const WIDEST_RADIUS: f32 = 40.0;
/// How far past the last look's farthest target the next search starts.
const RADIUS_MARGIN: f32 = 1.25;
/// After this many hidden targets a look keeps the nearest blockers of a few rays a round, which hide more than any others.
const MANY_BLOCKED: u32 = 4;
const NEAREST_PER_ROUND: u32 = 3;
/// After this many it keeps no other.
const CROWD_BLOCKED: u32 = 16;

/// Some of the looks under way, by index.
type Order = ArrayVec<u32, CHUNK_LOOKS>;

impl Look {
    /// How many targets to trace next: those that it lacks, and more the more often it has been blocked.
    #[inline]
    fn wanted(&self, group: Group, slots: u32) -> u32 {
        (slots - self.seen[group as usize] + self.blocked / 2).min(MAX_CHOSEN as u32)
    }

    /// Keeps the triangle that blocked a ray, in place of one that has been of no use to this look, or else the farthest.
    #[inline(never)]
    fn keep_occluder(
        &mut self,
        search: &mut Search,
        level: &Level,
        ray: &Ray,
        blocker: Blocker,
        wants_nearest: bool,
    ) {
        let params = RayParams { offset: level.offset().into() };
        let hit = if wants_nearest {
            one_closest_hit(&params, level.bvh(), cast_ref(ray))
        } else {
            hit_in_leaf(&params, level.bvh().leaves, blocker.0, cast_ref(ray))
        };
        let occluder = Occluder::new(hit.leaf, hit.lane);
        if hit.leaf != 0 && !search.occluders.contains(&occluder) {
            let idle = (!self.useful).trailing_zeros() as usize;
            let slot = if idle < OCCLUDERS { idle } else { farthest_occluder(search, level) };
            search.occluders[slot] = occluder;
            self.useful |= 1 << slot;
        }
    }
}

/// The slot of the one whose box is farthest from the eye, and so likely to hide the least.
fn farthest_occluder(search: &Search, level: &Level) -> usize {
    let eye = Vec3::from(search.view.eye) - level.offset();
    let distance = |occluder: Occluder| {
        let leaf = level.bvh().leaves.get((occluder.0 as usize / 8).wrapping_sub(1))?;
        let [a, b, c] = leaf.triangle(occluder.0 as usize % 8).map(Vec3::from);
        Some((a.min(b).min(c) - eye).max(eye - a.max(b).max(c)).max(Vec3::ZERO).length_squared().to_bits())
    };
    (0..OCCLUDERS).max_by_key(|&slot| distance(search.occluders[slot]).unwrap_or(u32::MAX)).unwrap_or(0)
}

impl Looker<'_> {
    /// Adds the answers about one group of targets.
    pub fn search(&mut self, group: Group) {
        if self.targets.is_empty(group) {
            return;
        }
        let slots = self.def.slots(group);
        let has_room = |look: &Look| look.seen[group as usize] < slots;
        for look in &mut self.looks[..self.count] {
            look.blocked = 0;
            look.shadowed = 0;
            if look.backlog == 0 {
                look.progress.enter(group);
            }
        }
        // Under a budget of rays, a look does one stretch of distance in a frame. The rest keep their answers.
        let resumed = self.select(|look| look.progress.reached(group) > Rank::FIRST);
        self.keep_seen(group, &resumed, |look| [Rank::FIRST, look.progress.reached(group)]);
        let going = self
            .select(|look| has_room(look) && look.backlog == 0 && look.progress.reached(group) < Rank::LAST);
        self.trace_in_rounds(group, going);
        let stopped = self.select(|look| has_room(look) && look.backlog > 0);
        self.keep_seen(group, &stopped, |look| [look.progress.reached(group), Rank::LAST]);

        resumed.iter().chain(&stopped).for_each(|&index| self.looks[index as usize].shadowed += 1);
        self.fill_spare_slots(group, &self.select(|look| has_room(look) && look.blocked + look.shadowed > 0));
    }

    fn select(&self, test: impl Fn(&Look) -> bool) -> Order {
        let mut order = [0; CHUNK_LOOKS];
        let mut len = 0;
        for (index, look) in self.looks[..self.count].iter().enumerate() {
            order[len % CHUNK_LOOKS] = index as u32;
            len += usize::from(test(look));
        }
        let mut order = Order::from(order);
        order.truncate(len);
        order
    }

    fn trace_in_rounds(&mut self, group: Group, mut going: Order) {
        let slots = self.def.slots(group);
        let job = self.job;
        let mut used_up = going.clone();
        while !going.is_empty() {
            for &index in &used_up {
                let look = &mut self.looks[index as usize];
                let perceiver = &self.perceivers[look.row as usize];
                let search = &mut self.searches[index as usize];
                search.open_range = self.subjects.eyes[perceiver.eyes as usize].def.range;
                search.after = look.progress.after;
                search.radius = group.first_radius(perceiver.radius.max(search.after.distance() * 1.3));
                search.wanted = look.wanted(group, slots);
                search.keep = (search.wanted + SPARE).min(MAX_CHOSEN as u32);
                look.next = 0;
            }
            self.choose(group, &used_up);
            for &index in &used_up {
                let list = &self.lists[index as usize];
                self.looks[index as usize].useful |= list.useful;
                self.looks[index as usize].shadowed += list.hidden;
                self.tally.cache_hits += list.hidden;
            }

            self.batch.clear(self.frame.host.rays.is_some());
            let zone = job.block_zone("sight.ask").with_items(going.len());
            going.iter().for_each(|&index| self.ask(group, index as usize));
            drop(zone);
            self.batch.trace(job, &self.scene, self.arena.reborrow(), self.tally);
            let zone = job.block_zone("sight.settle").with_items(going.len());
            going.retain(|&mut index| self.settle(group, index as usize));
            drop(zone);
            used_up.clone_from(&going);
            used_up.retain(|&mut index| self.looks[index as usize].next == self.lists[index as usize].len);
        }
    }

    fn choose(&mut self, group: Group, order: &[u32]) {
        if !order.is_empty() {
            let _zone = self.job.block_zone("sight.choose").with_items(order.len());
            self.targets.choose(group, self.searches, order, self.watches, self.lists);
        }
    }

    /// Requests the rays to a look's next targets, as far as its allowance and the batch go.
    #[inline]
    fn ask(&mut self, group: Group, index: usize) {
        let look = &mut self.looks[index];
        let list = &self.lists[index];
        let search = &self.searches[index];
        // The look's end reads this and the memories. Fetching them a few at a time overlaps with other work.
        prefetch(&self.watches[search.watched[0] as usize]);
        let hint = self.perceivers[look.row as usize].hint;
        let eye = Vec3::from(search.view.eye);
        // The level ignores nothing, and user data is a cache miss.
        let ignores = self.scene.may_move();
        let end = list.len.min(look.next + look.wanted(group, self.def.slots(group)));
        let first = self.batch.requests();
        let room = (BATCH_RAYS - first).min(look.rays_left as usize);
        let places = &list.places[look.next as usize..end as usize];
        let targets = places.iter().map(|&place| &self.targets.records[place as usize]);
        let ray = |target, to: Vec3| {
            let ignored = if ignores { self.subjects.ignored(look.agent as usize, target) } else { [0; 2] };
            Ray::new(eye, to).layers(search.layers).ignoring(ignored)
        };
        let foreseen = &self.foreseen[look.foreseen[0] as usize..look.foreseen[1] as usize];
        let is_ordinary = self.frame.host.rays.is_none() & foreseen.is_empty();
        let all_plain = targets.clone().fold(is_ordinary, |all, target| all & target.is_plain());
        let mut count = 0;
        if all_plain {
            count = room.min(places.len());
            self.batch.extend(targets.take(count).map(|target| ray(target, target.aim.into())));
        } else {
            for (target, &place) in targets.zip(places) {
                let foreseen = Foreseen::of_target(foreseen, place);
                let traced = if count == 0 { look.progress.traced_of(target) } else { 0 };
                let points = traced..(target.points as usize).min(traced + room - count);
                count += points.len();
                for point in points {
                    self.batch.push(
                        ray(target, self.subjects.point(target, point)),
                        hint,
                        foreseen.answer(point),
                    );
                }
            }
        }
        look.requests = [first as u32, (first + count) as u32];
        look.all_plain = all_plain.into();
        look.rays_left -= count as u32;
        look.progress.spent += count as u32;
    }

    /// Takes a look's answers from the batch, and returns whether it goes round again.
    #[inline]
    fn settle(&mut self, group: Group, index: usize) -> bool {
        let slots = self.def.slots(group);
        let look = &mut self.looks[index];
        let list = &self.lists[index];
        let search = &mut self.searches[index];
        let answers = self.answers[index * self.def.watch_blocks()..].as_flattened_mut();
        let memories =
            &self.memories[look.row as usize * self.def.memory_slots()..][..self.def.memory_slots()];
        memories.iter().step_by(2).take(6).for_each(prefetch);
        let [mut request, end] = look.requests.map(|request| request as usize);
        let [mut next, mut len] = [look.next, look.answers];
        let full = len + slots - look.seen[group as usize];
        // Most looks need only this loop.
        while look.all_plain == 1 && request < end && len < full && !self.batch.answer(request).1.is_blocked()
        {
            answers[len as usize] = Answer::new(list.places[next as usize], 1, 1);
            len += 1;
            next += 1;
            request += 1;
        }
        let mut nearest_left = if look.blocked >= MANY_BLOCKED { NEAREST_PER_ROUND } else { 0 };
        while request < end && len < full {
            let place = list.places[next as usize];
            let target = &self.targets.records[place as usize];
            let points = target.points;
            let mut traced = look.progress.traced_of(target) as u32;
            let mut visible = look.progress.visible.min(traced);
            while traced < points && request < end {
                let (ray, blocker) = self.batch.answer(request);
                if !blocker.is_blocked() {
                    visible += 1;
                } else if self.frame.host.rays.is_some() {
                    self.perceivers[look.row as usize].hint = blocker;
                } else if nearest_left > 0 || look.blocked < CROWD_BLOCKED {
                    look.keep_occluder(search, self.frame.level, ray, blocker, nearest_left > 0);
                    nearest_left = nearest_left.saturating_sub(1);
                }
                traced += 1;
                request += 1;
            }
            if traced < points {
                look.progress.note_part(target, traced, visible);
                break;
            }
            look.progress.traced = 0;
            answers[len as usize] = Answer::new(place, visible, points);
            len += u32::from(visible > 0);
            look.blocked += u32::from(visible == 0);
            next += 1;
        }
        let first = core::mem::replace(&mut look.next, next);
        look.seen[group as usize] += len - core::mem::replace(&mut look.answers, len);

        let view = &search.view;
        if look.next > first {
            look.progress.after = self.targets.rank(view, list.places[look.next as usize - 1]);
        }
        let is_full = look.seen[group as usize] == slots;
        let is_done = is_full || (look.next == list.len && list.complete == 1);
        if is_full {
            look.farthest[group as usize] = look.progress.after;
        }
        if is_done && group == Group::Ordinary {
            let radius = if is_full { look.progress.after.distance() * RADIUS_MARGIN } else { WIDEST_RADIUS };
            self.perceivers[look.row as usize].radius = radius;
        } else if !is_done && look.rays_left == 0 {
            let waiting = &list.places[look.next as usize..list.len as usize];
            let wanted = waiting.iter().take(look.wanted(group, slots) as usize);
            let points: u32 = wanted.map(|&place| self.targets.records[place as usize].points).sum();
            look.backlog = points.saturating_sub(look.progress.traced).max(points.min(1));
        }

        !is_done && look.backlog == 0
    }

    /// Carries over, unchecked, the seen targets that are still in the cone and rank within a look's `stretch`.
    fn keep_seen(&mut self, group: Group, order: &[u32], stretch: impl Fn(&Look) -> [Rank; 2]) {
        let slots = self.def.slots(group);
        for &index in order {
            let search = &mut self.searches[index as usize];
            search.open_range = -1.0;
            search.after = stretch(&self.looks[index as usize])[0];
            search.radius = f32::MAX;
            search.wanted = slots;
            search.keep = slots;
        }
        self.choose(group, order);
        for index in order.iter().map(|&index| index as usize) {
            let look = &mut self.looks[index];
            let list = &self.lists[index];
            let answers = self.answers[index * self.def.watch_blocks()..].as_flattened_mut();
            look.useful |= list.useful;
            for &place in &list.places[..list.len as usize] {
                let rank = self.targets.rank(&self.searches[index].view, place);
                if rank <= stretch(look)[1] && look.seen[group as usize] < slots {
                    answers[look.answers as usize] = Answer::unchecked(place);
                    look.answers += 1;
                    look.seen[group as usize] += 1;
                    if look.seen[group as usize] == slots {
                        look.farthest[group as usize] = rank;
                    }
                }
            }
        }
    }

    /// A look that has slots to spare has tried its whole cone, so the nearest others in it are hidden. If it stopped
    /// early, those that it did not reach are unchecked.
    fn fill_spare_slots(&mut self, group: Group, order: &[u32]) {
        let slots = self.def.slots(group);
        for &index in order {
            let look = &self.looks[index as usize];
            let search = &mut self.searches[index as usize];
            search.open_range =
                self.subjects.eyes[self.perceivers[look.row as usize].eyes as usize].def.range;
            search.after = Rank::FIRST;
            // With few in the whole cone, rings would only add up to more.
            let is_crowded = look.blocked + look.shadowed > 2 * slots;
            search.radius = if is_crowded { group.first_radius(USUAL_RADIUS) } else { f32::MAX };
            search.wanted = slots;
            search.keep = slots;
            search.layers = 0;
        }
        self.choose(group, order);
        for index in order.iter().map(|&index| index as usize) {
            let look = &mut self.looks[index];
            let list = &self.lists[index];
            let search = &mut self.searches[index];
            search.layers = self.subjects.eyes[self.perceivers[look.row as usize].eyes as usize].def.layers;
            let answers = self.answers[index * self.def.watch_blocks()..].as_flattened_mut();
            let seen = look.answers as usize;
            let end = look.answers + slots - look.seen[group as usize];
            for &place in &list.places[..list.len as usize] {
                if look.answers < end && answers[..seen].iter().all(|answer| answer.place() != place) {
                    let is_reached = look.backlog == 0
                        || self.targets.rank(&search.view, place) <= look.progress.reached(group);
                    let hidden = Answer::new(place, 0, self.targets.records[place as usize].points);
                    answers[look.answers as usize] =
                        if is_reached { hidden } else { Answer::unchecked(place) };
                    look.answers += 1;
                }
            }
        }
    }
}
