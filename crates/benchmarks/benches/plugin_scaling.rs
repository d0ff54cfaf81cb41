//! The plugin at ten times the size. It stands alone because counting allocations would skew the other timings.

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use tilepath_benchmarks::{maps::Map, report::*, scene::*};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

const RUNS: usize = 3;

fn main() {
    let live = || (ALLOCATOR.stats().bytes_allocated - ALLOCATOR.stats().bytes_deallocated) as f64;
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
        [walk(&mut scene, &town, 5_000 * factor).0, live() - before]
    });
    let towns = [Map::town(324), Map::town(1024)];
    growth("cells, to spawn, read and prepare", &|factor| {
        let before = live();
        let (_scene, seconds) = timed(|| Scene::new(&towns[factor / 10], true));
        [seconds, live() - before]
    });
}
