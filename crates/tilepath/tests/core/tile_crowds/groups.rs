//! Where agents are put, and where they come to rest.

use tilepath::*;

use super::run::*;
use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY, Map},
    seeds::for_seeds,
};

#[test]
fn one_added_on_another_gets_the_nearest_free_cell_on_its_side_of_the_wall() {
    let map = Map::new(".S#.", FOUR_WAY);
    let mut crowd = TileCrowd::new();
    let add = |crowd: &mut TileCrowd| crowd.add(&map.grid, map.at('S'), pace(1.0));
    let ids = [add(&mut crowd).unwrap(), add(&mut crowd).unwrap()];
    assert_eq!(ids.map(|id| crowd.cell(id).unwrap().x), [1, 0]);
    assert!(matches!(add(&mut crowd), Err(CrowdError::NoRoom { .. })));
    crowd.remove(ids[1]).unwrap();
    assert_eq!(add(&mut crowd).map(|id| crowd.cell(id).unwrap().x), Ok(0));
}

#[test]
fn a_group_settles_round_its_goal_and_comes_to_rest() {
    for (topology, goal) in [
        (FOUR_WAY, Cell::new(30, 12)),
        (EIGHT_WAY, Cell::new(30, 12)),
        (EIGHT_WAY, Cell::new(27, 9)),
        (HEX, Cell::new(30, 12)),
        (Topology::Staggered(Diagonals::BothSidesOpen), Cell::new(30, 12)),
    ] {
        let grid = Grid::new(40, 24, topology).unwrap();
        let mut run = Run::default();
        let start = |at| Cell::new(at % 6, at / 6 + 7);
        let ids: Vec<_> = (0..60).map(|at| run.walker(&grid, start(at), goal, pace(4.0))).collect();
        assert_eq!(run.finish(&grid), 60);
        (0..10).for_each(|_| _ = run.tick(&grid, 0.1));
        assert_eq!(run.tick(&grid, 60.0), 0, "{topology:?}");
        let distances =
            ids.iter().map(|&id| topology.center(run.cell(id)).distance(topology.center(goal)));
        // A full disc of 60 cells has a radius of 4.4, and its cells lie 2.9 from the centre on average.
        let mean = distances.clone().sum::<f64>() / 60.0;
        let most = distances.fold(0.0, f64::max);

        assert!(mean < 4.0 && most < 1.6 * 4.4, "{mean} and {most} on {topology:?}");
        assert!(ids.iter().all(|&id| run.arrival(id) == (run.cell(id) == goal).then_some(goal)));
        assert!(run.crowd.occupant(goal).is_some());
    }
}

#[test]
fn a_group_fills_the_cells_within_range() {
    for_seeds(24, |mut random| {
        let topology = TOPOLOGIES[random.usize(..3)];
        let grid = Grid::new(30, 17, topology).unwrap();
        let centre = Cell::new(20, 8);
        let is_in_range = |cell| topology.center(cell).distance(topology.center(centre)) < 3.001;
        let places = grid.area().cells().filter(|&cell| is_in_range(cell)).count();
        let count = [20, places, 50][random.usize(..3)];
        let (is_close, spread) = (random.bool(), if random.bool() { 0.0 } else { 3.0 });
        let mut run = Run::default();
        let starts =
            open_cells(&grid, &mut random).into_iter().filter(|cell| cell.x < 8).take(count);
        for start in starts {
            let agent = pace(3.0 + spread * random.f64()).follows_closely(is_close);
            run.walker(&grid, start, Goal::within(centre, 3.0), agent);
        }
        assert_eq!(run.finish(&grid), count);
        run.rest(&grid);
        let ids = run.profiles.keys().copied();
        assert_eq!(
            ids.clone().filter(|&id| is_in_range(run.cell(id))).count(),
            count.min(places),
            "{count} on {topology:?}"
        );
        assert!(ids.clone().all(|id| run.arrival(id).is_some() == is_in_range(run.cell(id))));
    });
}

#[test]
fn a_group_that_holds_its_ground_surrounds_an_idle_agent_and_leaves_it_be() {
    let grid = Grid::new(15, 9, EIGHT_WAY).unwrap();
    let mut run = Run::default();
    let target = Cell::new(10, 4);
    let prey = run.add(&grid, target, pace(4.0).holds_ground(true));
    let agent = pace(4.0).holds_ground(true);
    let starts = (0..12).map(|at| Cell::new(at % 2, at / 2));
    let ids: Vec<_> = starts.map(|at| run.walker(&grid, at, Goal::beside(target), agent)).collect();
    assert_eq!(run.finish(&grid), 12);
    assert_eq!(ids.iter().filter(|&&id| run.arrival(id).is_some()).count(), 8);
    assert_eq!(run.cell(prey), target);
}

#[test]
fn large_agents_settle_round_a_goal_too() {
    let mut grid = Grid::new(30, 16, EIGHT_WAY).unwrap();
    let big = grid.add_profile(Profile::new().size(2)).unwrap();
    let mut run = Run::default();
    let goal = Cell::new(22, 8);
    for at in 0..8 {
        let id = run.add_as(&grid, Cell::new(at % 2 * 3, at / 2 * 3), big, pace(4.0)).unwrap();
        run.send(&grid, id, goal);
    }
    assert_eq!(run.finish(&grid), 8);
    run.rest(&grid);
    assert!(run.profiles.keys().all(|&id| Area::from(goal).grown(6).contains(run.cell(id))));
    assert_eq!(run.profiles.keys().filter(|&&id| run.arrival(id).is_some()).count(), 1);
}

#[test]
fn one_who_is_pushed_off_its_goal_goes_back_and_says_nothing() {
    let map = Map::new("S..D..G/.##.##./###A###", FOUR_WAY);
    let mut run = Run::default();
    let doorman = run.walker(&map.grid, map.at('A'), map.at('D'), pace(4.0));
    run.finish(&map.grid);
    // The plugin stops an agent whose order has ended.
    run.crowd.stop(doorman).unwrap();
    run.walker(&map.grid, map.at('S'), map.at('G'), pace(4.0));
    assert_eq!(run.finish(&map.grid), 2);
    run.rest(&map.grid);
    assert!(run.trails[&doorman].len() > 2 && run.cell(doorman) == map.at('D'));
    assert_eq!((run.reroutes, run.crowd.route(doorman)), (0, None));
}

#[test]
fn one_who_is_kept_from_its_goal_goes_back_when_the_way_clears() {
    let map = Map::new("S.D.G/##A##", FOUR_WAY);
    let mut run = Run::default();
    let doorman = run.walker(&map.grid, map.at('A'), map.at('D'), pace(4.0));
    run.finish(&map.grid);
    let other = run.walker(&map.grid, map.at('S'), map.at('G'), pace(4.0));
    while run.cell(other) != map.at('D') {
        run.tick(&map.grid, 0.05);
    }
    run.crowd.configure(&map.grid, other, pace(0.0)).unwrap();
    run.rest(&map.grid);
    assert_eq!(run.cell(doorman), map.at('A'));
    run.crowd.configure(&map.grid, other, pace(4.0)).unwrap();
    run.rest(&map.grid);
    assert_eq!([doorman, other].map(|id| run.cell(id)), [map.at('D'), map.at('G')]);
}

#[test]
fn an_order_takes_its_cell_from_one_who_was_sent_somewhere_else() {
    let grid = Grid::new(12, 7, FOUR_WAY).unwrap();
    let mut run = Run::default();
    let area = Area::new(Cell::new(8, 3), Cell::new(9, 3));
    let first = run.walker(&grid, Cell::new(0, 3), area, pace(4.0));
    run.finish(&grid);
    let second = run.walker(&grid, Cell::new(8, 0), Cell::new(8, 3), pace(4.0));
    run.finish(&grid);
    run.rest(&grid);
    assert_eq!([second, first].map(|id| run.cell(id)), [area.min_cell(), area.max_cell()]);
}

#[test]
fn one_who_is_kept_far_from_a_full_goal_is_blocked() {
    let map = Map::new("S.H.......AG", FOUR_WAY);
    let mut run = Run::default();
    run.walker(&map.grid, map.at('A'), map.at('G'), pace(4.0));
    let guard = run.add(&map.grid, map.at('H'), pace(0.0));
    let id = run.walker(&map.grid, map.at('S'), map.at('G'), pace(4.0));
    assert_eq!((run.finish(&map.grid), run.blocker(id)), (1, Some(guard)));
}

#[test]
fn one_who_is_sent_again_takes_the_goal_if_it_has_come_free() {
    let grid = Grid::new(9, 5, FOUR_WAY).unwrap();
    let mut run = Run::default();
    let goal = Cell::new(6, 2);
    let [first, second] = [3, 0].map(|x| run.walker(&grid, Cell::new(x, 2), goal, pace(4.0)));
    run.finish(&grid);
    assert_eq!([first, second].map(|id| run.arrival(id)), [Some(goal), None]);
    run.send(&grid, first, Cell::new(8, 4));
    run.send(&grid, second, goal);
    run.finish(&grid);
    assert_eq!((run.arrival(second), run.cell(second)), (Some(goal), goal));
}
