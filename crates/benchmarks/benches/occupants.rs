//! Agents that never share a tile. See docs/performance.md.

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use tilepath::*;
use tilepath_benchmarks::{
    crowds::{Scenario, TOPOLOGIES, tile_run},
    maps::{self, Map},
    multitude::{crowd_on, short_trips},
    report::*,
};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

/// The runs of LaCAM3 that travel times are compared with had no more agents than this.
const MOST_COMPARED: usize = 1000;

fn main() {
    let parts: [(_, fn()); 3] = [("flow", flow), ("arrivals", arrivals), ("scale", scale)];
    parts.into_iter().filter(|(part, _)| is_wanted(part)).for_each(|(_, measure)| measure());
}

fn wanted_maps() -> impl Iterator<Item = Map> {
    let name = option("map").unwrap_or_default();
    maps::for_crowds().into_iter().filter(move |map| map.name.contains(&name))
}

fn flow() {
    table(
        "Travel time over the time alone, following closely unless it says otherwise",
        "Map | 4-way | Default | No traffic | Mixed speeds | 8-way | 8-way default | Hex | 8-way seconds over 4-way | Not arrived",
    );
    let [four_way, eight_way, hex] = TOPOLOGIES.map(|(_, topology)| topology);
    for map in wanted_maps() {
        for percent in [10, 30] {
            let mut default = Scenario::new(&map, four_way, percent);
            default.agents = default.agents.min(MOST_COMPARED);
            let close = Scenario { follows_closely: true, ..default };
            let runs = [
                close,
                default,
                Scenario { has_traffic: false, ..close },
                Scenario { has_mixed_speeds: true, ..close },
                Scenario { topology: eight_way, ..close },
                Scenario { topology: eight_way, ..default },
                Scenario { topology: hex, ..close },
            ]
            .map(|scenario| tile_run(&map, scenario));
            let missing: usize = runs.iter().map(|run| default.agents - run.arrived).sum();
            let mut figures = runs.map(|run| run.stretch).to_vec();
            figures.extend([runs[4].seconds / runs[0].seconds, missing as f64]);
            row(&format!("{}, {percent}%", map.name), &figures);
        }
    }
}

/// Whether a setting is the one that an option names, if that is given.
fn is_chosen(name: &str, setting: &str) -> bool {
    option(name).is_none_or(|chosen| chosen.eq_ignore_ascii_case(setting))
}

/// `--percent=N`, `--moves=hex` and `--speeds=mixed` choose among the runs, of which some take most of an hour.
fn arrivals() {
    table(
        "Arrivals, with the default settings",
        "Map | Cells taken | Moves | Speeds | Agents | Arrived | On their goals at the end | Overlaps | Time over the time alone",
    );
    let chosen =
        option("percent").map(|percent| percent.parse().expect("a percentage is a number"));
    for map in wanted_maps() {
        for percent in chosen.map_or(vec![10, 20, 30, 40], |percent| vec![percent]) {
            for (moves, topology) in TOPOLOGIES {
                for (speeds, has_mixed_speeds) in [("equal", false), ("mixed", true)] {
                    if !is_chosen("moves", moves) || !is_chosen("speeds", speeds) {
                        continue;
                    }
                    let scenario =
                        Scenario { has_mixed_speeds, ..Scenario::new(&map, topology, percent) };
                    let run = tile_run(&map, scenario);
                    println!(
                        "| {} | {percent}% | {moves} | {speeds} | {} | {} | {} | {} | {:.2} |",
                        map.name,
                        scenario.agents,
                        run.arrived,
                        run.on_goals,
                        run.overlaps,
                        run.stretch
                    );
                }
            }
        }
    }
}

/// Towns of the same density, timed for five seconds. Each tick counts with its best time of three runs.
fn scale() {
    table(
        "Agents on trips of 30 to 60 steps through a town",
        "Scene | Mean tick (ms) | Worst tick (ms) | Bytes for each agent, with its route and its share of the tables",
    );
    let live = || (ALLOCATOR.stats().bytes_allocated - ALLOCATOR.stats().bytes_deallocated) as f64;
    for (side, agents) in [(324, 10_000), (1024, 10_000), (1024, 100_000)] {
        let map = Map::town(side);
        let mut grid = map.grid(Topology::default());
        grid.prepare();
        let trips = short_trips(&map, &grid, agents);
        let mut ticks = [f64::INFINITY; 300];
        let mut bytes = 0.0;
        for _ in 0..3 {
            let before = live();
            let mut crowd = crowd_on(&grid, &trips);
            for best in &mut ticks {
                *best = best.min(timed(|| crowd.tick(&grid, 1.0 / 60.0).len()).1 * 1e3);
            }
            bytes = live() - before;
        }
        let name = format!("{} on {side}x{side}", trips.len());
        row(&name, &[mean(&ticks), greatest(&ticks), bytes / trips.len() as f64]);
    }
}
