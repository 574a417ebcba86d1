//! 300 agents on given routes across each level, beside DetourCrowd with the `detour` feature. An argument picks
//! the levels whose names hold it.

use throng::Level;
use throng_bench::trips::{self, Outcome, Throng};
use throng_bench::{levels, run};
use throng_scenes::Trip;

fn print(level: &str, crowd: &str, Outcome { arrived, fell, median_seconds, nanoseconds }: Outcome) {
    println!("| {level} | {crowd} | {arrived} | {fell} | {median_seconds:.1} | {nanoseconds:.0} |");
}

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    println!("| level | crowd | arrived | fell | half there, s | ns an agent |\n|---|---|--:|--:|--:|--:|");
    for (name, mesh) in levels::levels().into_iter().filter(|(name, _)| name.contains(&filter)) {
        let level = Level::new(&mesh);
        let trips = Trip::across(&level, run::size(300, 4), 0).expect("room for the trips");
        print(&name, "throng", trips::run(&mut Throng::new(level, &trips), &trips));
        #[cfg(feature = "detour")]
        match throng_bench::detour::Detour::new(&mesh, &trips) {
            Some(mut crowd) => print(&name, "DetourCrowd", trips::run(&mut crowd, &trips)),
            None => println!("| {name} | DetourCrowd | Recast cannot bake it | | | |"),
        }
    }
}
