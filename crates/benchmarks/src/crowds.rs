//! Runs of many agents, for the benchmark and for the tests on public maps.

use fastrand::Rng;
use tilepath::*;

use crate::maps::Map;

/// How the orders of a run ended.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    /// The orders given.
    pub agents: usize,
    /// Those that ended with an arrival.
    pub arrived: usize,
    /// Those that ended with a report.
    pub reported: usize,
    /// The travel time of those that arrived, over what each would take alone.
    pub stretch: f64,
    /// How often two agents were found on one tile.
    pub overlaps: usize,
}

/// Puts agents on this share of the open cells, at most 1,000, and moves them four ways until every order
/// has ended. They take the map's listed trips, and then random ones between cells that are left.
pub fn tile_run(map: &Map, share: f64, mixed_speeds: bool) -> Outcome {
    const TICK: f64 = 0.125;
    let (mut grid, mut random) = (map.grid(Topology::Square(Diagonals::Never)), Rng::with_seed(8));
    grid.prepare();
    let count =
        ((map.costs.iter().filter(|&&cost| cost > 0).count() as f64 * share) as usize).min(1000);
    let (mut crowd, mut finder, mut alone) =
        (TileCrowd::new(), Pathfinder::new(), std::collections::BTreeMap::new());
    let (mut goals, mut listed) =
        (std::collections::BTreeSet::new(), map.trips.iter().map(|trip| (trip.start, trip.goal)));
    while alone.len() < count {
        let (start, goal) = listed
            .next()
            .unwrap_or_else(|| (map.open_cell(&mut random), map.open_cell(&mut random)));
        let (query, speed) = (
            RouteQuery::new(start, goal).straightened(),
            if mixed_speeds { 1.0 + 3.0 * random.f64() } else { 2.0 },
        );
        if let Ok(route) = finder.find(&grid, &query)
            && crowd.occupant(start).is_none()
            && goals.insert(goal)
        {
            let id = crowd
                .add(&grid, start, CrowdAgent::new(Pace::new(speed)))
                .expect("the start is free");
            alone.insert(id, route.cost() / speed);
            crowd.send(id, &query, route).expect("it was just added");
        }
    }
    let (mut outcome, mut taken, mut bound) =
        (Outcome { agents: count, ..Outcome::default() }, 0.0, 0.0);
    let mut last_seen = vec![0; map.costs.len()];
    for tick in 1..=200_000u32 {
        for event in crowd.tick(&grid, TICK) {
            match event {
                CrowdEvent::Arrived { agent, .. } => {
                    outcome.arrived += 1;
                    (taken, bound) = (taken + f64::from(tick) * TICK, bound + alone[agent]);
                }
                CrowdEvent::Blocked { .. } | CrowdEvent::Failed { .. } => outcome.reported += 1,
                _ => {}
            }
        }
        for cell in
            alone.keys().filter_map(|&id| grid.topology().cell_at(crowd.position(&grid, id)?.0))
        {
            outcome.overlaps += usize::from(
                std::mem::replace(&mut last_seen[(cell.y * map.width + cell.x) as usize], tick)
                    == tick,
            );
        }
        if outcome.arrived + outcome.reported == count {
            break;
        }
    }
    Outcome { stretch: taken / bound, ..outcome }
}
