//! The level's triangles, as many as the page has room for.

use glam::{Vec2, Vec3, Vec3Swizzles};
use throng::Level;

use super::pack;

/// 48 bytes each.
const MAX_TRIANGLES: usize = 100_000;
/// Metres. A triangle this far outside the agents' area counts for a quarter of its size.
const NEARBY: f32 = 30.0;

/// Nine floats a triangle, and a note if some were left out. The largest near `area` are kept.
pub fn triangles(level: &Level, area: Option<[Vec2; 2]>) -> (String, Option<String>) {
    let mut triangles: Vec<[Vec3; 3]> = level.triangles().map(|triangle| triangle.corners).collect();
    let all = triangles.len();
    if all <= MAX_TRIANGLES {
        return (pack::array(triangles.as_flattened()), None);
    }
    let importance = |&[a, b, c]: &[Vec3; 3]| {
        let low = a.min(b).min(c).xz();
        let high = a.max(b).max(c).xz();
        let gap = area.map_or(0.0, |[min, max]| (low - max).max(min - high).max(Vec2::ZERO).length());
        (b - a).cross(c - a).length() / (1.0 + gap / NEARBY).powi(2)
    };
    triangles.select_nth_unstable_by(MAX_TRIANGLES, |a, b| importance(b).total_cmp(&importance(a)));
    let note =
        format!("Of the level's {all} triangles, the {MAX_TRIANGLES} largest near the agents are drawn.");
    (pack::array(triangles[..MAX_TRIANGLES].as_flattened()), Some(note))
}
