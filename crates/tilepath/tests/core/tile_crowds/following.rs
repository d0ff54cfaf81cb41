//! Entering a cell that another is leaving.

use tilepath::*;

use super::run::*;
use crate::{
    ascii::{FOUR_WAY, Map, cells},
    random::any_topology,
    seeds::for_seeds,
};

/// Four in a queue at the start of a row, each sent eight cells on.
fn queue(grid: &Grid, speeds: [f64; 4]) -> (Run, [AgentId; 4]) {
    let mut run = Run::default();
    let ids = [0, 1, 2, 3]
        .map(|x| run.walker(grid, Cell::new(x, 0), Cell::new(x + 8, 0), pace(speeds[x as usize])));
    (run, ids)
}

fn xs(run: &Run, grid: &Grid, ids: [AgentId; 4]) -> [f64; 4] {
    ids.map(|id| (run.crowd.position(grid, id).unwrap().0.x * 1000.0).round() / 1000.0)
}

#[test]
fn a_straight_queue_moves_off_as_one_at_the_pace_of_its_leader() {
    for speeds in [[2.0; 4], [9.0, 3.0, 7.0, 2.0]] {
        let grid = Grid::new(12, 1, FOUR_WAY).unwrap();
        let (mut run, ids) = queue(&grid, speeds);
        run.tick(&grid, 1.1);
        assert_eq!(xs(&run, &grid, ids), [2.2, 3.2, 4.2, 5.2]);
    }
}

#[test]
fn only_one_who_follows_closely_does_so_round_a_corner() {
    for (is_close, seconds) in [(false, 2.0), (true, 1.0)] {
        let map = Map::new("AB/#C", FOUR_WAY);
        let mut run = Run::default();
        run.walker(&map.grid, map.at('B'), map.at('C'), pace(1.0));
        run.walker(&map.grid, map.at('A'), map.at('B'), pace(1.0).follows_closely(is_close));
        while !run.under_orders.is_empty() {
            run.tick(&map.grid, 0.125);
        }
        assert_eq!(run.seconds, seconds);
    }
}

#[test]
fn a_full_ring_turns_only_if_all_follow_closely() {
    for (is_close, arrivals) in [(false, 0), (true, 4)] {
        let grid = Grid::new(2, 2, FOUR_WAY).unwrap();
        let ring = cells([(0, 0), (1, 0), (1, 1), (0, 1)]);
        let mut run = Run::default();
        for at in 0..4 {
            run.walker(
                &grid,
                ring[at],
                ring[(at + 1) % 4],
                pace(2.0).follows_closely(is_close || at > 0),
            );
        }
        assert_eq!(run.finish(&grid), arrivals);
    }
}

#[test]
fn a_queue_does_not_gain_on_a_leader_that_is_paused_in_mid_step() {
    let grid = Grid::new(12, 1, FOUR_WAY).unwrap();
    let (mut run, ids) = queue(&grid, [2.0; 4]);
    run.tick(&grid, 0.2);
    run.crowd.configure(&grid, ids[3], pace(0.0)).unwrap();
    run.tick(&grid, 0.2);
    assert_eq!(xs(&run, &grid, ids), [0.4, 1.4, 2.4, 3.4]);
    assert_eq!(run.crowd.waiting_for(ids[2]), Some(ids[3]));
    run.tick(&grid, 2.0);
    assert_eq!(xs(&run, &grid, ids), [0.0, 1.0, 2.0, 3.4], "they go back to their cells");
    run.crowd.configure(&grid, ids[3], pace(2.0)).unwrap();
    assert_eq!(run.finish(&grid), 4);
}

#[test]
fn a_queue_backs_up_when_a_wall_comes_down_in_front_of_it() {
    let mut grid = Grid::new(12, 1, FOUR_WAY).unwrap();
    let (mut run, ids) = queue(&grid, [2.0; 4]);
    run.tick(&grid, 0.2);
    grid.set_blocked(Cell::new(4, 0), true).unwrap();
    run.tick(&grid, 0.1);
    assert_eq!(xs(&run, &grid, ids), [0.2, 1.2, 2.2, 3.2]);
    assert_eq!(run.finish(&grid), 0);
    assert!(matches!(run.endings[&ids[3]], CrowdEvent::Failed { .. }));
    assert!(run.trails[&ids[3]].is_empty());
}

#[test]
fn square_sprites_never_overlap_by_default() {
    for_seeds(6, |mut random| {
        let grid = rooms(11, FOUR_WAY);
        let mut run = Run::default();
        let goals = open_cells(&grid, &mut random);
        let trips = open_cells(&grid, &mut random).into_iter().zip(goals).take(35);
        let ids: Vec<_> =
            trips.map(|(a, b)| run.walker(&grid, a, b, pace(1.0 + 4.0 * random.f64()))).collect();
        while !run.under_orders.is_empty() {
            run.tick(&grid, 0.04);
            let points: Vec<_> =
                ids.iter().map(|&id| run.crowd.position(&grid, id).unwrap().0).collect();
            for (at, a) in points.iter().enumerate() {
                let is_apart = |b: &Point| (a.x - b.x).abs().max((a.y - b.y).abs()) > 1.0 - 2e-3;
                assert!(points[..at].iter().all(is_apart));
            }
        }
    });
}

/// The run itself checks the distances and the centres, and equal speeds put its ticks on the borders of cells.
#[test]
fn close_followers_keep_their_distance_on_every_kind_of_grid() {
    for_seeds(24, |mut random| {
        let grid = Grid::new(7, 7, any_topology(&mut random)).unwrap();
        let spread = if random.bool() { 0.0 } else { 3.0 };
        let mut run = Run::default();
        let goals = open_cells(&grid, &mut random);
        for (from, to) in open_cells(&grid, &mut random).into_iter().zip(goals).take(25) {
            let id = run.add(&grid, from, pace(2.0 + spread * random.f64()).follows_closely(true));
            run.send(&grid, id, to);
        }
        (0..400).for_each(|_| _ = run.tick(&grid, 1.0 / 32.0));
        run.finish(&grid);
    });
}
