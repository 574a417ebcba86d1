//! Lone searches on each level: beside Detour with the `detour` feature, and beside landmass and polyanya's shortest
//! routes with `nav-peers`. An argument picks the levels whose names hold it.

use std::hint::black_box;

use throng::{Level, NavMesh, RouteFinder, Vec3};
use throng_bake::nav::{NavBakeDef, bake_nav_mesh};
use throng_bench::searches::{self, Polygons, Searcher};
use throng_bench::{levels, run};

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let mut levels = levels::levels();
    levels.retain(|(name, _)| name != "town");
    levels.push(("town".into(), levels::town(run::size(10_000, 100))));
    println!(
        "| level | polygons | searcher | found | µs | over throng's | pairs judged | mean length | worst length |"
    );
    println!("|---|--:|---|--:|--:|--:|--:|--:|--:|");
    for (name, mesh) in levels.into_iter().filter(|(name, _)| name.contains(&filter)) {
        let def = bake_nav_mesh(&Level::new(&mesh), &NavBakeDef::default()).expect("a level that bakes");
        compare(&name, &Polygons::new(&NavMesh::new(&def).expect("a valid mesh")));
    }
}

fn compare(level: &str, polygons: &Polygons) {
    let pairs = searches::pairs(polygons, run::size(1000, 4));
    let mut entrants: Vec<(&str, Box<dyn Searcher>)> = vec![
        ("throng", Box::new((polygons.nav_mesh(), RouteFinder::default()))),
        #[cfg(feature = "detour")]
        ("Detour", Box::new(searches::detour::Detour::new(polygons))),
        #[cfg(feature = "nav-peers")]
        ("landmass", Box::new(searches::landmass::Landmass::new(polygons))),
    ];
    let shortest = shortest(polygons, &pairs);
    let times = microseconds(&mut entrants, &pairs);
    for ((name, searcher), time) in entrants.iter_mut().zip(&times) {
        let lengths: Vec<_> = pairs.iter().map(|&pair| searches::length(searcher.as_mut(), pair)).collect();
        let ratios: Vec<_> = lengths
            .iter()
            .zip(&shortest)
            .filter_map(|(&own, &least)| Some(f64::from(own? / least?)))
            .collect();
        let judged = match ratios.len() {
            0 => "0 | - | -".into(),
            count => {
                let mean = run::mean_and_margin(&ratios).0;
                format!("{count} | {mean:.4} | {:.3}", run::percentile(&ratios, 100))
            }
        };
        println!(
            "| {level} | {} | {name} | {} | {time:.2} | {:.2} | {judged} |",
            polygons.outlines.len(),
            lengths.iter().flatten().count(),
            time / times[0],
        );
    }
}

/// The mean time of a search. Entrants take turns at all the pairs, and each pair counts with its best round. A longer
/// sample would be interrupted more often, which counts against the slow.
fn microseconds(entrants: &mut [(&str, Box<dyn Searcher>)], pairs: &[[Vec3; 2]]) -> Vec<f64> {
    let mut best = vec![vec![f64::INFINITY; pairs.len()]; entrants.len()];
    let mut waypoints = Vec::new();
    for _ in 0..run::size(5, 1) {
        for ((_, searcher), best) in entrants.iter_mut().zip(&mut best) {
            for (&[from, to], best) in pairs.iter().zip(best) {
                waypoints.clear();
                *best = best.min(run::seconds(|| _ = black_box(searcher.find(from, to, &mut waypoints))));
            }
        }
    }
    best.iter().map(|best| 1e6 * best.iter().sum::<f64>() / pairs.len() as f64).collect()
}

#[cfg(feature = "nav-peers")]
fn shortest(polygons: &Polygons, pairs: &[[Vec3; 2]]) -> Vec<Option<f32>> {
    let oracle = searches::oracle::Oracle::new(polygons);
    pairs.iter().map(|&pair| oracle.shortest(pair)).collect()
}

#[cfg(not(feature = "nav-peers"))]
fn shortest(_: &Polygons, _: &[[Vec3; 2]]) -> Vec<Option<f32>> {
    Vec::new()
}
