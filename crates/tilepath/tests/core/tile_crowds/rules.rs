//! Crowds under the rules on steps: wrapping, heights, step costs and the game's own rule.

use std::sync::Arc;

use tilepath::*;

use super::run::*;
use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY, Map, cells},
    random::Scene,
    seeds::for_seeds,
};

#[test]
fn an_agent_walks_to_a_seam_and_reappears_beyond_it() {
    let mut grid = Grid::new(9, 1, FOUR_WAY).unwrap();
    grid.set_wrap(Wrap::X).unwrap();
    let mut run = Run::default();
    let id = run.walker(&grid, Cell::new(0, 0), Cell::new(7, 0), pace(1.0));
    let xs = [0.25, 0.5, 0.5].map(|seconds| {
        run.tick(&grid, seconds);
        run.crowd.position(&grid, id).unwrap().0.x
    });
    assert_eq!(xs, [-0.25, 8.25, 7.75]);
}

#[test]
fn two_groups_pass_in_a_gap_on_a_seam() {
    for topology in TOPOLOGIES {
        let mut grid = walled(40, 8, topology, |cell| cell.x == 20 || cell.x == 0 && cell.y != 3);
        grid.set_wrap(Wrap::Both).unwrap();
        let mut run = Run::default();
        for east in Area::new(Cell::new(2, 0), Cell::new(3, 7)).cells() {
            run.walker(&grid, east, east.offset(35, 0), pace(4.0).follows_closely(true));
            run.walker(&grid, east.offset(35, 0), east, pace(4.0));
        }
        assert_eq!(run.finish(&grid), 32, "{topology:?}");
    }
}

#[test]
fn a_large_agent_holds_its_cells_on_both_sides_of_a_seam_and_no_others() {
    let mut grid = Grid::new(12, 3, FOUR_WAY).unwrap();
    grid.set_wrap(Wrap::X).unwrap();
    let large = grid.add_profile(Profile::new().size(2)).unwrap();
    let mut run = Run::default();
    let id = run.add_as(&grid, Cell::new(0, 0), large, pace(1.0)).unwrap();
    run.add(&grid, Cell::new(6, 0), pace(0.0));
    let small = run.add(&grid, Cell::new(10, 1), pace(1.0));
    let held = |run: &Run| -> Vec<_> {
        (0..12).filter(|&x| run.crowd.occupant(Cell::new(x, 0)) == Some(id)).collect()
    };
    run.send(&grid, id, Cell::new(9, 0));
    run.tick(&grid, 0.25);
    assert_eq!(held(&run), [0, 1, 11]);
    assert_eq!(run.finish(&grid), 1);
    assert_eq!(held(&run), [9, 10]);
    assert_ne!(run.cell(small), Cell::new(10, 1));
}

#[test]
fn a_new_seam_does_not_lay_a_large_agent_over_another() {
    let mut grid = Grid::new(12, 4, FOUR_WAY).unwrap();
    grid.set_wrap(Wrap::X).unwrap();
    let large = grid.add_profile(Profile::new().size(2)).unwrap();
    let mut run = Run::default();
    let small = run.add(&grid, Cell::new(0, 0), pace(0.0));
    let id = run.add_as(&grid, Cell::new(7, 0), large, pace(0.0)).unwrap();
    grid.resize(Area::new(Cell::new(0, 0), Cell::new(7, 3))).unwrap();
    run.tick(&grid, 0.1);
    assert_eq!(run.crowd.occupant(Cell::new(0, 0)), Some(small));
    assert!(cells([(6, 0), (7, 1)]).contains(&run.cell(id)), "it moves by one step");
}

#[test]
fn an_agent_steps_aside_where_that_is_cheapest_and_never_down_a_cliff() {
    let spoilers: [fn(&mut Grid, Cell, Cell); 3] = [
        |grid, from, to| grid.set_step_cost(from, to, 9).unwrap(),
        |grid, _, to| grid.set_height(to, 1).unwrap(),
        |grid, _, to| grid.set_height(to, -2).unwrap(),
    ];
    for (spoil, nooks) in spoilers.into_iter().flat_map(|it| [(it, ['A', 'B']), (it, ['B', 'A'])]) {
        let mut map = Map::new("##A##/S.I.G/##B##", FOUR_WAY);
        let (middle, [bad, good]) = (map.at('I'), nooks.map(|nook| map.at(nook)));
        spoil(&mut map.grid, middle, bad);
        let hiker = map.grid.add_profile(Profile::new().climb(1, 3).slope_cost(9, 0)).unwrap();
        // It could not come back from ahead, either.
        map.grid.set_height(Cell::new(3, 1), -3).unwrap();
        let mut run = Run::default();
        let idle = run.add_as(&map.grid, middle, hiker, pace(4.0)).unwrap();
        run.walker(&map.grid, map.at('S'), map.at('G'), pace(4.0));
        assert_eq!((run.finish(&map.grid), run.cell(idle)), (1, good));
    }
}

#[test]
fn step_costs_count_towards_the_limit_on_a_way_round() {
    for (cost, arrivals) in [(0, 1), (1, 0)] {
        let mut map = Map::new("S.H.G/#...#", FOUR_WAY);
        map.grid.set_step_cost(Cell::new(1, 1), Cell::new(2, 1), cost).unwrap();
        let mut run = Run::default();
        run.add(&map.grid, map.at('H'), pace(0.0));
        let id = run.add(&map.grid, map.at('S'), pace(4.0));
        run.ask(&map.grid, id, RouteQuery::new(map.at('S'), map.at('G')).cost_limit(6.0));
        assert_eq!(run.finish(&map.grid), arrivals);
    }
}

#[test]
fn a_way_round_keeps_to_the_games_own_rule() {
    for forbidden in [0, 2] {
        let map = Map::new("...../S.H.G/.....", EIGHT_WAY);
        let mut run = Run::default();
        run.add(&map.grid, map.at('H'), pace(0.0));
        let id = run.add(&map.grid, map.at('S'), pace(4.0));
        let rule = Arc::new(move |_, to: Cell| (to.y != forbidden).then_some(0));
        run.ask(&map.grid, id, RouteQuery::new(map.at('S'), map.at('G')).with_rule(rule));
        assert_eq!(run.finish(&map.grid), 1);
        assert!(run.trails[&id].iter().all(|cell| cell.y != forbidden));
    }
}

#[test]
fn every_move_in_a_crowd_is_one_that_the_oracle_allows() {
    for_seeds(60, |random| {
        let mut scene = Scene::ruled(random, 12);
        let mut run = Run { door_seconds: Some(0.2), ..Run::default() };
        let mut starts = Vec::new();
        for _ in 0..scene.grid.area().cell_count().min(150) / 5 {
            let mover = scene.mover();
            let [from, to] = [(); 2].map(|()| scene.open_cell(&mover));
            let agent = pace(4.0).follows_closely(scene.random.bool());
            if scene.grid.is_open(mover.id, from)
                && let Some(id) = run.add_as(&scene.grid, from, mover.id, agent)
            {
                run.send(&scene.grid, id, to);
                starts.push((id, mover, run.cell(id)));
            }
        }
        run.finish(&scene.grid);
        for (id, mover, mut from) in starts {
            for &to in &run.trails[&id] {
                let moves = scene.world.moves(&mover, from);
                assert!(moves.iter().any(|step| step.0 == to), "from {from} to {to}");
                from = to;
            }
        }
    });
}
