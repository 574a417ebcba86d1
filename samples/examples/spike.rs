//! A game's job that makes every 60th frame slow, and with `--fixed` the cure.
//! Built with `--features tracy`, it waits for the viewer.

use std::error::Error;
use std::sync::Arc;

use throng::{Blocker, JobDef, Ray, RayPhysics, Serial, Vec3, World};
use throng_profiling::FrameStats;
use throng_scenes::{SceneOptions, Simulation, builtin};

const ROWS_A_CHUNK: usize = 512;
/// Frames between two checks of one agent.
const PERIOD: u64 = 60;

/// Once a second, notes for each agent whether the watchtower has a line to its head.
fn add_watchtower(world: &mut World, staggered: bool) -> Result<(), throng::Error> {
    let tower = world.viewers()[0] + Vec3::Y * 12.0;
    let agents = world.agent_columns();
    let access = world.scene_access();
    let in_view = world.add_column::<u8>("game.in_view")?;
    let job = JobDef::new("game.watchtower").before("movement.commit").writes_chunks(in_view, ROWS_A_CHUNK);
    let job = access.declare(job.reads(agents.ids).reads(agents.x).reads(agents.y).reads(agents.z));
    world.add_job(job.per_rows(agents.table, ROWS_A_CHUNK, move |job, frame| {
        let ids = job.read(agents.ids);
        let [x, y, z] = [agents.x, agents.y, agents.z].map(|axis| job.read(axis));
        let rows = job.range(ROWS_A_CHUNK, job.rows(agents.table));
        let mut due = [0; ROWS_A_CHUNK];
        let mut rays = [Ray::new(tower, tower); ROWS_A_CHUNK];
        let mut count = 0;
        for row in rows.clone() {
            let turn = if staggered { u64::from(ids[row].slot) } else { 0 };
            if (frame.number + turn) % PERIOD == PERIOD - 1 {
                due[count] = row - rows.start;
                rays[count].to = Vec3::new(x[row], y[row] + 1.6, z[row]);
                count += 1;
            }
        }
        let mut blockers = [Blocker::default(); ROWS_A_CHUNK];
        access.scene(job, frame).any_hits(&rays[..count], &mut blockers[..count]);
        let in_view = job.write(in_view);
        for (&row, blocker) in due[..count].iter().zip(blockers) {
            in_view[row] = (blocker == Blocker::default()).into();
        }
        job.set_items(count);
    }))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut town = Simulation::new(builtin("town", &SceneOptions::default())?)?;
    add_watchtower(town.world_mut(), std::env::args().any(|argument| argument == "--fixed"))?;
    // Nobody has seen anybody yet, so the first frames are not typical.
    (0..PERIOD).try_for_each(|_| town.step(&Serial))?;

    let recorder = Arc::new(FrameStats::default());
    town.world_mut().set_profiler(Some(recorder.clone()));
    #[cfg(feature = "tracy")]
    {
        let tracy = throng_profiling::Tracy::new().marking_main_frames();
        eprintln!("waiting for Tracy's viewer to connect");
        while !tracy.is_connected() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        town.world_mut()
            .set_profiler(Some(Arc::new(throng_profiling::Both::new(Arc::new(tracy), recorder.clone()))));
    }
    (0..10 * PERIOD).try_for_each(|_| town.step(&Serial))?;

    let summary = recorder.summary();
    println!("frame p50 {:.2?}, p99 {:.2?}\n\n{summary}", summary.frame_time.p50, summary.frame_time.p99);
    Ok(())
}
