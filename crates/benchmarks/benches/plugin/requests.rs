//! Many requests in one frame.

use std::{hint::black_box, process::Command};

use tilepath::{Cell, Grid, Pathfinder, RouteQuery, Topology};
use tilepath_benchmarks::{
    maps::{self, Map},
    report::*,
    scene::*,
};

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

fn quietest_burst(map: &Map, mut between: impl FnMut()) -> Vec<f64> {
    let runs = (0..RUNS).map(|_| burst(&mut Scene::new(map, true), &trips(map, REQUESTS)));
    let runs = runs.inspect(|_| between());
    runs.reduce(|best, run| best.iter().zip(run).map(|(a, b)| a.min(b)).collect())
        .unwrap_or_default()
}

/// A prepared grid, and the queries that the plugin makes of a burst.
fn for_the_core(map: &Map) -> (Grid, Vec<RouteQuery>) {
    let mut grid = map.grid(Topology::default());
    grid.prepare();
    let query = |[start, goal]: [Cell; 2]| RouteQuery::new(start, goal).straightened();
    (grid, trips(map, REQUESTS).into_iter().map(query).collect())
}

/// What the machine allows: the gain of two threads that share nothing and never wait.
fn plain_gain(map: &Map) -> f64 {
    let (grid, queries) = for_the_core(map);
    let answer = |share: &[RouteQuery]| {
        let mut finder = Pathfinder::new();
        share.iter().for_each(|query| _ = black_box(finder.find(&grid, query)));
    };
    let (first, second) = queries.split_at(REQUESTS / 2);
    let side_by_side = || {
        std::thread::scope(|scope| {
            scope.spawn(|| answer(first));
            answer(second);
        });
    };
    let runs = [(); RUNS].map(|()| [timed(|| answer(&queries)).1, timed(side_by_side).1]);
    least(&runs.map(|run| run[0])) / least(&runs.map(|run| run[1]))
}

pub fn bursts() {
    table(
        "10,000 requests, one thread",
        "Map | Frames | Median frame (ms) | Worst over median | Total over the core's",
    );
    for map in maps() {
        let ((grid, queries), mut finder) = (for_the_core(&map), Pathfinder::new());
        let mut core = Vec::new();
        // The two take turns, so that both meet the same noise.
        let frames = quietest_burst(&map, || {
            let all = || queries.iter().map(|query| finder.find(&grid, query)).collect::<Vec<_>>();
            core.push(timed(all).1);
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
        .for_each(|map| println!("{}", quietest_burst(map, || ()).iter().sum::<f64>()));
}

/// A process has one thread pool, so each count gets a process. They take turns, against the noise.
pub fn threads() {
    table(
        "The same on two threads",
        "Map | Times as fast as one | The core alone on two plain threads",
    );
    for map in maps() {
        let [one, two, one_again, two_again] = [1, 2, 1, 2].map(|threads| {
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
        row(&map.name, &[one.min(one_again) / two.min(two_again), plain_gain(&map)]);
    }
}
