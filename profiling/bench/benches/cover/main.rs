//! Unlimited, capped and managed cover queries in `hide-and-seek`, after Champandard's article on
//! sensory reasoning. It prints counts, so its figures are the same on every machine. Then it times [`crowd`].
//!
//! One game is played, on the blackboard. Beside it, hiders without a blackboard ask for what they
//! would need to make the same decisions: their own point now and then, and the points around
//! them when they must move.

mod crowd;

use std::collections::{HashMap, VecDeque};
use std::sync::Mutex;

use throng::{
    AgentId, Faction, HostPhysics, KernelTable, Level, Ray, RayHit, RayPhysics, Serial, Stance, Vec3, World,
};
use throng_scenes::{SceneOptions, Simulation, builtin};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;
/// The bits of a line's two ends.
type Line = [[u32; 3]; 2];

const HIDERS: Faction = Faction(1);
/// As often as the scene's boost checks a claimed point.
const POLL_FRAMES: usize = 3;
/// Metres around a hider in which it looks for new cover.
const SEARCH_RADIUS: f32 = 12.0;
/// A line that was traced this recently is a repeat: the scene's `max_age_frames`.
const FRESH_FRAMES: usize = 12;

fn line(from: Vec3, to: Vec3) -> Line {
    [from, to].map(|end| end.to_array().map(f32::to_bits))
}

/// Notes the lines that start at a cover point.
struct Spy {
    level: Level,
    sources: Vec<Vec3>,
    lines: Mutex<Vec<Line>>,
}

impl RayPhysics for Spy {
    fn closest_hits(&self, rays: &[Ray], hits: &mut [Option<RayHit>]) {
        let from_cover = rays.iter().filter(|ray| self.sources.contains(&ray.from));
        self.lines.lock().expect("one thread").extend(from_cover.map(|ray| line(ray.from, ray.to)));
        self.level.rays(&KernelTable::best()).closest_hits(rays, hits);
    }
}

/// The lines that one policy traced in each frame, and how late each answer was that a hider used.
#[derive(Default)]
struct Log {
    frames: Vec<Vec<Line>>,
    delays: Vec<usize>,
}

impl Log {
    /// First come, first served.
    fn on_demand(requests: &[Vec<Line>], cap: usize) -> Self {
        let mut log = Self::default();
        let mut queue = VecDeque::new();
        for (frame, lines) in requests.iter().enumerate() {
            queue.extend(lines.iter().map(|&line| (frame, line)));
            let served: Vec<_> = queue.drain(..cap.min(queue.len())).collect();
            log.delays.extend(served.iter().map(|(asked, _)| frame - asked));
            log.frames.push(served.into_iter().map(|(_, line)| line).collect());
        }
        log
    }

    /// For each frame, the lines that were also traced in it or in the `window` frames before.
    fn repeats(&self, window: usize) -> Vec<usize> {
        let mut last_traced = HashMap::new();
        let frames = self.frames.iter().enumerate().map(|(frame, lines)| {
            lines
                .iter()
                .filter(|&line| last_traced.insert(line, frame).is_some_and(|last| frame - last <= window))
                .count()
        });
        frames.collect()
    }

    fn print(&self, name: &str) {
        let counts: Vec<usize> = self.frames.iter().map(Vec::len).collect();
        let mut busiest: Vec<usize> = (0..counts.len()).collect();
        busiest.sort_by_key(|&frame| std::cmp::Reverse(counts[frame]));
        let all = &busiest[..];
        let peaks = &busiest[..counts.len().div_ceil(100)];
        let percent = |repeats: &[usize], frames: &[usize]| {
            let sum = |values: &[usize]| frames.iter().map(|&frame| values[frame]).sum::<usize>() as f64;
            100.0 * sum(repeats) / sum(&counts).max(1.0)
        };
        let same_frame = self.repeats(0);
        let recent = self.repeats(FRESH_FRAMES - 1);
        let mean = |values: &[usize]| values.iter().sum::<usize>() as f64 / values.len().max(1) as f64;
        println!(
            "| {name} | {:.1} / {} | {:.0}% / {:.0}% | {:.0}% / {:.0}% | {:.1} / {} |",
            mean(&counts),
            counts[busiest[0]],
            percent(&same_frame, all),
            percent(&same_frame, peaks),
            percent(&recent, all),
            percent(&recent, peaks),
            mean(&self.delays),
            self.delays.iter().max().unwrap_or(&0),
        );
    }
}

/// The lines that hiders would ask for after this frame. Adds the ages of the blackboard's answers for the same points.
fn demand(world: &World, hiders: &[AgentId], ages: &mut Vec<usize>) -> Outcome<Vec<Line>> {
    let rules = &world.def().blackboard.cover;
    let mut lines = Vec::new();
    for (number, &hider) in hiders.iter().enumerate() {
        let position = world.position(hider)?;
        let own = world.claimed_cover(hider)?;
        let must_move = own.is_none() || world.cover_events().any(|event| event.agent == hider);
        let polls = (world.frame() as usize + number).is_multiple_of(POLL_FRAMES);
        for &id in world.cover_ids() {
            let cover = world.cover(id)?;
            let is_candidate = cover.claim.is_none() && cover.position.distance(position) <= SEARCH_RADIUS;
            if if must_move { is_candidate } else { polls && own == Some(cover) } {
                let age = world.cover_status(id, HIDERS, Stance::Crouched)?.age_frames;
                for threat in world.threats_near(HIDERS, cover.position, rules.threat_range)? {
                    lines.push(line(
                        rules.sources(cover.position)[0],
                        threat.position + Vec3::Y * rules.threat_eye_height,
                    ));
                    ages.extend(age.map(|frames| frames as usize));
                }
            }
        }
    }
    Ok(lines)
}

fn main() -> Outcome<()> {
    let frames = throng_bench::run::size(7200, 120);
    let start = || Simulation::new(builtin("hide-and-seek", &SceneOptions::default())?);
    let mut game = start()?;
    let mut copy = start()?;
    let world = game.world();
    let hiders = game.agents()[2..].to_vec();
    let points = world.cover_ids().iter().filter_map(|&id| world.cover(id).ok());
    let sources = points.flat_map(|cover| world.def().blackboard.cover.sources(cover.position)).collect();
    let spy = Spy { level: world.level().clone(), sources, lines: Mutex::default() };

    let mut managed = Log::default();
    let mut requests = Vec::new();
    let mut exposures = 0;
    // The opening rush for cover is left out.
    (0..60).try_for_each(|_| game.step(&Serial))?;
    for _ in 0..frames {
        game.prepare()?;
        copy.world_mut().restore(&game.world().snapshot()?)?;
        copy.world_mut().step_with_physics(game.dt(), &Serial, HostPhysics::default().rays(&spy))?;
        game.step(&Serial)?;
        let traced = std::mem::take(&mut *spy.lines.lock().expect("one thread"));
        assert_eq!(traced.len() as u64, copy.world().blackboard_stats().cover_queries);
        managed.frames.push(traced);
        requests.push(demand(game.world(), &hiders, &mut managed.delays)?);
        exposures += game.world().cover_events().count();
    }

    println!("{frames} frames, {exposures} exposures. Peaks are the busiest 1% of frames.\n");
    println!(
        "| policy | queries a frame, mean / most | repeated in the frame, all / peaks | repeated within {FRESH_FRAMES} frames, all / peaks | delay or age in frames, mean / most |"
    );
    println!("|---|---|---|---|---|");
    for (name, cap) in [("unlimited", usize::MAX), ("capped at 30", 30), ("capped at 10", 10)] {
        Log::on_demand(&requests, cap).print(name);
    }
    managed.print("managed");
    crowd::report()
}
