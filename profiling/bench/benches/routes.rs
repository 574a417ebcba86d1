//! 300 agents across each level, given their routes or only their goals, beside DetourCrowd with the `detour` feature. An argument picks
//! the levels whose names hold it.

use throng::{Level, NavMesh};
use throng_bake::nav::{NavBakeDef, bake_nav_mesh};
use throng_bench::trips::{self, Outcome, Throng};
use throng_bench::{levels, run};
use throng_scenes::Trip;

fn print(
    level: &str,
    given: &str,
    crowd: &str,
    Outcome { arrived, fell, median_seconds, nanoseconds }: Outcome,
) {
    println!("| {level} | {given} | {crowd} | {arrived} | {fell} | {median_seconds:.1} | {nanoseconds:.0} |");
}

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    println!(
        "| level | given | crowd | arrived | fell | half there, s | ns an agent |\n|---|---|---|--:|--:|--:|--:|"
    );
    for (name, mesh) in levels::levels().into_iter().filter(|(name, _)| name.contains(&filter)) {
        let level = Level::new(&mesh);
        let trips = Trip::across(&level, run::size(300, 4), 0).expect("room for the trips");
        let ground =
            NavMesh::new(&bake_nav_mesh(&level, &NavBakeDef::default()).expect("ground")).expect("a mesh");
        for (given, ground) in [("routes", None), ("goals", Some(&ground))] {
            print(
                &name,
                given,
                "throng",
                trips::run(&mut Throng::new(level.clone(), ground, &trips), &trips),
            );
            #[cfg(feature = "detour")]
            match throng_bench::detour::Detour::new(&mesh, &trips, ground.is_some()) {
                Some(mut crowd) => print(&name, given, "DetourCrowd", trips::run(&mut crowd, &trips)),
                None => println!("| {name} | {given} | DetourCrowd | Recast cannot bake it | | | |"),
            }
        }
    }
}
