//! Trains the two kinds of network.
//!
//! A step's samples are split into a fixed number of shares, whose gradients are added in order, so the result
//! does not depend on the number of threads.

mod adam;
mod compact;
mod network;
mod paper;
mod positions;
#[cfg(test)]
mod tests;

use glam::Vec3;
use throng::fields::FieldKind;
use throng::fields::raw::Layout;

pub use compact::train as compact;
use network::Workspace;
pub use paper::train as paper;

use super::probe::Probe;
use super::work::Work;
use super::{BakeDef, BakeError};

/// Shares of a step, and so the most threads that train one partition.
const SHARES: usize = 8;
/// How much of the progress bar goes to casting the training rays.
const CASTING: f64 = 0.1;

/// What each source's training ray takes in memory.
pub fn bytes_per_ray(kind: FieldKind) -> u64 {
    match kind {
        FieldKind::Paper => size_of::<f32>() as u64,
        FieldKind::Compact => size_of::<compact::Sample>() as u64,
        _ => 0,
    }
}

/// One partition to bake.
pub struct Task<'a, 'w> {
    pub def: &'a BakeDef,
    pub layout: &'a Layout,
    pub probe: &'a Probe,
    pub work: &'a Work<'w>,
    pub sources: &'a [Vec3],
    /// The lowest corner of its voxel.
    pub corner: Vec3,
}

impl Task<'_, '_> {
    /// `[source][direction]`: the depth as a share of the range.
    fn labels(&self, directions: &[Vec3]) -> Result<Vec<f32>, BakeError> {
        let range = self.layout.range;
        let mut labels = vec![0.0; directions.len() * self.sources.len()];
        self.work.each(labels.chunks_mut(directions.len()).zip(self.sources), |(labels, &source)| {
            for (to, depth) in labels.iter_mut().zip(self.probe.depths(source, directions, range)) {
                *to = depth.map_or(1.0, |depth| depth / range);
            }
            self.work.advance(CASTING)
        })?;
        Ok(labels)
    }

    /// Runs each share of one of `steps` steps, with a workspace for each thread.
    fn run_shares<S: Send>(
        &self,
        shares: &mut [S],
        spaces: &mut [Workspace],
        steps: usize,
        run: impl Fn(&mut S, &mut Workspace) + Send + Sync,
    ) -> Result<(), BakeError> {
        let each = shares.len().div_ceil(spaces.len());
        self.work.each(shares.chunks_mut(each).zip(spaces), |(shares, space)| {
            shares.iter_mut().for_each(|share| run(share, space));
            Ok(())
        })?;
        self.work.advance((1.0 - CASTING) * self.sources.len() as f64 / steps as f64)
    }

    fn workspaces(&self, network: &network::Network<'_>) -> Vec<Workspace> {
        (0..self.work.threads().min(SHARES)).map(|_| network.workspace()).collect()
    }
}

/// Like `Rng::usize`, but the same on 32-bit CPUs.
fn below(rng: &mut fastrand::Rng, limit: usize) -> usize {
    rng.u32(..limit as u32) as usize
}

fn shuffle<T>(items: &mut [T], rng: &mut fastrand::Rng) {
    (1..items.len()).for_each(|i| items.swap(i, below(rng, i + 1)));
}
