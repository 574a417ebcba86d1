//! A port in small: a lane back end that throng does not ship, one hand-written kernel, and the proof of both.

#[cfg(target_arch = "x86_64")]
mod sse2;

use std::error::Error;

#[cfg(target_arch = "x86_64")]
use sse2::Sse2 as OwnLanes;
use throng::KernelTable;
use throng_kernels::conform;
use throng_kernels::crowd::RankingParams;
#[cfg(not(target_arch = "x86_64"))]
type OwnLanes = throng_kernels::lanes::Scalar<4>;

/// `nearest_viewer`, a viewer at a time instead of a point at a time. The contract fixes the order of the sum and
/// the winner of a tie; the rest is free.
fn nearest_viewer(
    params: &RankingParams,
    viewers: &[[f32; 3]],
    x: &[f32],
    y: &[f32],
    z: &[f32],
    distance: &mut [f32],
    viewer: &mut [u32],
) {
    distance.fill(f32::INFINITY);
    viewer.fill(0);
    for (index, at) in (0..params.viewers).zip(viewers) {
        for i in 0..x.len() {
            let dx = x[i] - at[0];
            let dy = y[i] - at[1];
            let dz = z[i] - at[2];
            let squared = (dx * dx + dy * dy) + dz * dz;
            if squared < distance[i] {
                distance[i] = squared;
                viewer[i] = index;
            }
        }
    }
    distance.iter_mut().for_each(|squared| *squared = squared.sqrt());
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut kernels = KernelTable::from_lanes::<OwnLanes>();
    kernels.crowd.nearest_viewer.replace(nearest_viewer);

    let passed = conform::check(&kernels).map_err(|failure| failure.to_string())?;
    println!("{}: {} kernels conform in {} cases", kernels.name(), passed.kernels, passed.cases);

    // Each scene hands the table to its world with `set_kernels`.
    throng_porting::expect_golden(&throng_porting::scene_hashes(&kernels)?)?;
    println!("{}: every scene has its golden hash", kernels.name());
    Ok(())
}

#[test]
fn the_example_runs() {
    main().unwrap();
}
