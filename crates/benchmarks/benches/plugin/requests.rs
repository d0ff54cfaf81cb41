//! Many requests in one frame.

use std::process::Command;

use bevy::prelude::*;
use bevy_tilepath::{
    prelude::*,
    tilepath::{Cell, Pathfinder, RouteQuery, Topology},
};
use fastrand::Rng;
use tilepath_benchmarks::{
    maps::{self, Map},
    report::*,
};

use crate::scene::{Scene, at};

const REQUESTS: usize = 10_000;
/// Each frame does the same work in every run, so its least time is the one without the machine's noise.
const RUNS: usize = 3;

fn maps() -> Vec<Map> {
    let is_wanted = |map: &Map| {
        (map.width, map.height) == (512, 512)
            && option("map").is_none_or(|name| map.name.contains(&name))
    };
    maps::for_routes().into_iter().filter(is_wanted).collect()
}

/// Trips between the ends of the map's own queries, paired at random.
pub fn trips(map: &Map, count: usize) -> Vec<[Cell; 2]> {
    let (mut random, own) = (Rng::with_seed(1), map.spread(usize::MAX, 0));
    (0..count)
        .map(|_| [random.choice(&own).unwrap().start, random.choice(&own).unwrap().goal])
        .collect()
}

/// The seconds of planning in each frame, until all are answered.
fn burst(scene: &mut Scene, trips: &[[Cell; 2]]) -> Vec<f64> {
    trips
        .iter()
        .for_each(|&[start, goal]| _ = scene.world_mut().spawn((at(start), PathRequest::to(goal))));
    scene.until_none(&PathfindingPlugin::REQUESTS_WAITING).iter().map(|frame| frame.plan).collect()
}

fn quietest_burst(map: &Map) -> Vec<f64> {
    let runs = (0..RUNS).map(|_| burst(&mut Scene::new(map, true), &trips(map, REQUESTS)));
    runs.reduce(|best, run| best.iter().zip(run).map(|(a, b)| a.min(b)).collect())
        .unwrap_or_default()
}

pub fn bursts() {
    table(
        "10,000 requests, one thread",
        "Map | Frames | Median frame (ms) | Worst over median | Total over the core's",
    );
    for map in maps() {
        let (frames, mut grid, mut finder) =
            (quietest_burst(&map), map.grid(Topology::default()), Pathfinder::new());
        grid.prepare();
        let queries: Vec<_> = trips(&map, REQUESTS)
            .into_iter()
            .map(|[start, goal]| RouteQuery::new(start, goal).straightened())
            .collect();
        let core = [(); RUNS].map(|()| {
            timed(|| queries.iter().map(|query| finder.find(&grid, query)).collect::<Vec<_>>()).1
        });
        row(
            &map.name,
            &[
                frames.len() as f64,
                median(&frames) * 1e3,
                greatest(&frames) / median(&frames),
                frames.iter().sum::<f64>() / least(&core),
            ],
        );
    }
}

pub fn print_seconds(name: &str) {
    maps()
        .iter()
        .filter(|map| map.name == name)
        .for_each(|map| println!("{}", quietest_burst(map).iter().sum::<f64>()));
}

/// A process has one thread pool, so each count gets a process.
pub fn threads() {
    table("The same on two threads", "Map | Times as fast as one");
    for map in maps() {
        let [one, two] = [1, 2].map(|threads| {
            let mut run = Command::new(std::env::current_exe().expect("the benchmark has a path"));
            let output = run
                .args([format!("--burst={}", map.name), format!("--threads={threads}")])
                .output()
                .expect("the benchmark runs");
            String::from_utf8_lossy(&output.stdout)
                .trim()
                .parse::<f64>()
                .expect("it prints its seconds")
        });
        row(&map.name, &[one / two]);
    }
}

pub fn scaling() {
    let live = || {
        (crate::ALLOCATOR.stats().bytes_allocated - crate::ALLOCATOR.stats().bytes_deallocated)
            as f64
    };
    let growth = |name, measure: &dyn Fn(usize) -> [f64; 2]| {
        let [small, large] = [1, 10].map(|factor| {
            (0..RUNS)
                .map(|_| measure(factor))
                .reduce(|a, b| [a[0].min(b[0]), b[1]])
                .unwrap_or_default()
        });
        row(name, &[large[0] / small[0], large[1] / small[1]]);
    };
    let town = Map::town(512);
    table("Ten times as many", "Of | Time | Memory");
    growth("requests", &|factor| {
        let (mut scene, trips) = (Scene::new(&town, true), trips(&town, 2_000 * factor));
        let before = live();
        [burst(&mut scene, &trips).iter().sum(), live() - before]
    });
    growth("walkers", &|factor| {
        let mut scene = Scene::new(&town, true);
        let before = live();
        [crate::frames::walk(&mut scene, &town, 5_000 * factor).0, live() - before]
    });
    let towns = [Map::town(324), Map::town(1024)];
    growth("cells, to spawn, read and prepare", &|factor| {
        let before = live();
        let (_scene, seconds) = timed(|| Scene::new(&towns[factor / 10], true));
        [seconds, live() - before]
    });
}
