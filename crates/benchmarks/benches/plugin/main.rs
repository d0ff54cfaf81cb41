//! The plugin in a headless app. See docs/performance.md.

mod frames;
mod requests;
mod scene;

use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use tilepath_benchmarks::report::{is_wanted, option};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

fn main() {
    let threads: usize =
        option("threads").map_or(1, |count| count.parse().expect("--threads is a number"));
    // The thread that runs the schedule works too.
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads - 1).build());
    let parts: [(_, fn()); 5] = [
        ("requests", requests::bursts),
        ("threads", requests::threads),
        ("walkers", frames::walkers),
        ("tilemap", frames::tilemap),
        ("scaling", requests::scaling),
    ];
    match option("burst") {
        Some(map) => requests::print_seconds(&map),
        None => {
            parts.into_iter().filter(|(part, _)| is_wanted(part)).for_each(|(_, measure)| measure())
        }
    }
}
