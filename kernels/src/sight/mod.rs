//! The kernels of sight. `choose` finds the targets that are worth a ray, the [ray kernels](crate::rays) trace them,
//! and `merge` turns the answers into a perceiver's new watch list and its events.

mod case;
mod choose;
mod choose_reference;
mod extent;
mod layout;
mod merge;
mod shadow;
mod velocity;
mod view;

use crate::bvh::Leaf;
use crate::table::kernels;

pub use layout::{
    Answer, Changes, ChooseParams, MAX_CHOSEN, MergeParams, OCCLUDERS, Observer, Occluder, Rank, Search,
    Shortlist, Target, WatchBlock, WatchState,
};
pub use velocity::PackedVelocity;
pub use view::{Cone, Tag, Verdict, View};

kernels! {
    /// The kernels of the sight stage.
    pub struct SightKernels;

    /// For each search that `order` names, lists the nearest candidates that its occluders do not hide.
    ///
    /// A candidate is [wanted](View::wants), [covered](View::judge), not the view's own key, and ranks after
    /// [`Search::after`]. Beyond [`Search::open_range`] it must also be seen in the search's watch list.
    ///
    /// - **Layout.** `x`, `y`, `z`, `tags` and `targets` are indexed by *place*: the
    ///   [grid's](crate::cells::GridParams) cell order, from [`ChooseParams::first_place`]. `lists[i]` belongs to
    ///   `searches[i]`. Lists that `order` does not name, and places past a list's length, are left alone.
    /// - **Padding.** The four columns hold each [aim](Target::aim) and [`Tag`], and have 16 more elements than there are places, of any value. `offsets` goes on for
    ///   one element past every point.
    /// - **Rings.** A search starts at [`Search::radius`], and widens as the reference does until it has enough.
    /// - **Occluders.** One hides a point only by a margin, so that the ray kernels find that line blocked too.
    /// - **Rounding.** As the reference orders its operations, with nothing fused.
    fn choose(ChooseParams)
        reads(
            searches: Search, order: u32, cell_start: u32, x: f32, y: f32, z: f32, tags: u32,
            targets: Target, offsets: f32, leaves: Leaf, watches: WatchBlock,
        )
        writes(lists: Shortlist)
    {
        lanes: choose::choose, reference: choose_reference::choose, case: case::choose
    }

    /// Replaces each observer's watch list with its answers, in their order.
    ///
    /// - **Layout.** Observer `i` owns [`MergeParams::blocks`] elements, from `i * blocks`, of `answers`, `previous` and
    ///   `changes`. Only the blocks that its old or its new list reaches are written. `previous` gets the old list.
    /// - **Awareness.** A target that was seen and still is gains the observer's gain, times `1 - distance * fading`,
    ///   `(1 + cos angle) / 2`, its visibility and its share of clear points. A newly seen one starts from 0.
    /// - **Rounding.** As the reference orders its operations, with nothing fused.
    fn merge(MergeParams) reads(observers: Observer, answers: [Answer; 8], targets: Target)
        writes(watches: WatchBlock, previous: WatchBlock, changes: Changes)
    {
        lanes: merge::lanes, reference: merge::reference, case: case::merge
    }
}
