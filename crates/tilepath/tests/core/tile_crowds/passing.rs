//! How agents get past each other.

use tilepath::*;

use super::run::*;
use crate::ascii::{EIGHT_WAY, FOUR_WAY, Map, cells};

#[test]
fn a_lone_agent_takes_its_routes_time_at_any_tick() {
    for seconds in [0.016, 0.1, 0.5] {
        let grid = Grid::new(21, 1, FOUR_WAY).unwrap();
        let mut run = Run::default();
        run.walker(&grid, Cell::new(0, 0), Cell::new(20, 0), pace(7.0));
        while !run.under_orders.is_empty() {
            run.tick(&grid, seconds);
        }
        assert!((0.0..seconds).contains(&(run.seconds - 20.0 / 7.0)), "ticks of {seconds}");
    }
}

#[test]
fn two_trade_places_in_a_corridor_with_one_nook() {
    for speeds in [[3.0, 3.0], [1.0, 7.0], [7.0, 1.0]] {
        let map = Map::new("A...B/##.##", FOUR_WAY);
        let mut run = Run::default();
        run.walker(&map.grid, map.at('A'), map.at('B'), pace(speeds[0]));
        run.walker(&map.grid, map.at('B'), map.at('A'), pace(speeds[1]));
        assert_eq!(run.finish(&map.grid), 2);
    }
}

#[test]
fn the_higher_priority_and_then_the_older_order_goes_straight_on() {
    for (priorities, first) in [([0, 0], 0), ([0, 1], 1), ([2, 1], 0)] {
        let map = Map::new(".A.......B./.#########./...........", FOUR_WAY);
        let mut run = Run::default();
        let ends = [map.at('A'), map.at('B')];
        let ids = [0, 1].map(|at| {
            run.walker(&map.grid, ends[at], ends[1 - at], pace(4.0).priority(priorities[at]))
        });
        run.crowd.set_traffic(false);
        assert_eq!(run.finish(&map.grid), 2);
        assert_eq!(run.trails[&ids[first]][7], ends[1 - first]);
    }
}

#[test]
fn a_dead_end_is_emptied_for_one_who_must_reach_its_far_end() {
    for length in [4, 12] {
        let grid = walled(6 + length, 5, FOUR_WAY, |cell| cell.x >= 6 && cell.y != 2);
        let mut run = Run::default();
        (6..6 + length).for_each(|x| _ = run.add(&grid, Cell::new(x, 2), pace(2.0)));
        let end = Cell::new(5 + length, 2);
        let id = run.walker(&grid, Cell::new(0, 2), end, pace(3.0));
        assert_eq!((run.finish(&grid), run.cell(id)), (1, end));
    }
}

#[test]
fn one_who_holds_ground_is_gone_round_or_named() {
    for (text, arrives) in [("S.H.G/.###./.....", true), ("S.H.G/#####/.....", false)] {
        let map = Map::new(text, FOUR_WAY);
        let mut run = Run::default();
        let holder = run.add(&map.grid, map.at('H'), pace(3.0).holds_ground(true));
        let id = run.walker(&map.grid, map.at('S'), map.at('G'), pace(3.0));
        assert_eq!(run.finish(&map.grid), usize::from(arrives));
        assert!(arrives || run.blocker(id) == Some(holder));
        assert_eq!(run.cell(holder), map.at('H'));
    }
}

#[test]
fn a_far_door_is_taken_when_the_near_one_is_held() {
    let grid = walled(20, 60, EIGHT_WAY, |cell| cell.x == 10 && cell.y % 58 != 1);
    let mut run = Run::default();
    run.add(&grid, Cell::new(10, 1), pace(0.0));
    let id = run.walker(&grid, Cell::new(0, 1), Cell::new(19, 1), pace(9.0));
    assert_eq!((run.finish(&grid), run.reroutes), (1, 1));
    assert!(run.trails[&id].contains(&Cell::new(10, 59)));
}

#[test]
fn a_slanting_rank_of_guards_is_a_wall() {
    let grid = Grid::new(5, 5, Topology::Square(Diagonals::Always)).unwrap();
    let mut run = Run::default();
    (0..5).for_each(|x| _ = run.add(&grid, Cell::new(x, 4 - x), pace(0.0)));
    let id = run.walker(&grid, Cell::new(0, 1), Cell::new(3, 4), pace(5.0));
    run.finish(&grid);
    assert!(run.blocker(id).is_some());
}

#[test]
fn all_behind_a_held_door_give_up_together_and_go_on_if_it_clears() {
    for is_cleared in [false, true] {
        let grid = walled(21, 9, EIGHT_WAY, |cell| cell.x == 10 && cell.y != 4);
        let mut run = Run::default();
        let guard = run.add(&grid, Cell::new(10, 4), pace(5.0).holds_ground(true));
        let starts = Area::new(Cell::new(0, 0), Cell::new(3, 8)).cells();
        let ids: Vec<_> =
            starts.map(|at| run.walker(&grid, at, at.offset(16, 0), pace(5.0))).collect();
        (0..30).for_each(|_| _ = run.tick(&grid, 0.1));
        if is_cleared {
            run.send(&grid, guard, Cell::new(11, 0));
            assert_eq!(run.finish(&grid), 37);
        } else {
            assert_eq!(run.finish(&grid), 0);
            assert!(ids.iter().all(|&id| run.blocker(id) == Some(guard)));
            // One after another, their patience would last for three minutes.
            assert!(run.seconds < 30.0, "{}", run.seconds);
        }
    }
}

#[test]
fn an_impossible_pass_ends_as_blocked() {
    let map = Map::new("S..G", FOUR_WAY);
    let mut run = Run::default();
    let other = run.add(&map.grid, map.at('G'), pace(3.0));
    let id = run.walker(&map.grid, map.at('S'), map.at('G'), pace(3.0));
    (0..20).for_each(|_| _ = run.tick(&map.grid, 0.1));
    assert_eq!(run.crowd.waiting_for(id), Some(other));
    run.finish(&map.grid);
    assert_eq!(run.blocker(id), Some(other));
}

#[test]
fn two_pass_through_a_link_from_both_ends() {
    for stops in [false, true] {
        let mut map = Map::new("A.P#Q.B/#.###.#", FOUR_WAY);
        map.grid.add_link(Link::two_way(map.at('P'), map.at('Q'), 1)).unwrap();
        let mut run = Run::default();
        let agent = CrowdAgent::new(Pace::new(3.0).stops_at_links(stops));
        let ids = [('A', 'B'), ('B', 'A')]
            .map(|(a, b)| run.walker(&map.grid, map.at(a), map.at(b), agent));
        for _ in 0..50 {
            (0..5).for_each(|_| _ = run.tick(&map.grid, 0.1));
            ids.into_iter().for_each(|id| run.crowd.finish_link(id).unwrap());
        }
        assert_eq!(run.finish(&map.grid), 2);
    }
}

#[test]
fn nobody_is_pushed_over_a_ledge() {
    let mut map = Map::new("S.IG/##.#", FOUR_WAY);
    map.grid.set_edge(map.at('I'), Cell::new(2, 1), Edge::OneWay).unwrap();
    let mut run = Run::default();
    let idle = run.add(&map.grid, map.at('I'), pace(3.0));
    let id = run.walker(&map.grid, map.at('S'), map.at('G'), pace(3.0));
    run.finish(&map.grid);
    assert_eq!((run.blocker(id), run.cell(idle).y), (Some(idle), 0));
}

#[test]
fn a_large_agent_clears_small_ones_from_its_way() {
    let mut map = Map::new("....####..../S...ab....G./....cd....../....####....", EIGHT_WAY);
    let big = map.grid.add_profile(Profile::new().size(2)).unwrap();
    let mut run = Run::default();
    "abcd".chars().for_each(|symbol| _ = run.add(&map.grid, map.at(symbol), pace(3.0)));
    let id = run.add_as(&map.grid, map.at('S'), big, pace(2.0)).unwrap();
    run.send(&map.grid, id, map.at('G'));
    assert_eq!(run.finish(&map.grid), 1);
}

#[test]
fn agents_of_any_sizes_pass_in_a_passage_that_fits_only_one() {
    for sizes in [[1, 2], [2, 1], [2, 2], [3, 2], [1, 4], [4, 4]] {
        let wide = sizes[0].max(sizes[1]) as i32;
        let is_wall = |cell: Cell| (11..19).contains(&cell.x) && !(5..5 + wide).contains(&cell.y);
        let mut grid = walled(30, 14, EIGHT_WAY, is_wall);
        let mut run = Run::default();
        let ends = cells([(4, 5), (22, 5)]);
        for at in 0..2 {
            let profile = grid.add_profile(Profile::new().size(sizes[at])).unwrap();
            let id = run.add_as(&grid, ends[at], profile, pace(4.0)).unwrap();
            run.send(&grid, id, ends[1 - at]);
        }
        assert_eq!(run.finish(&grid), 2, "{sizes:?}");
    }
}

#[test]
fn yielding_keeps_to_the_request() {
    crate::seeds::for_seeds(30, |mut random| {
        let topology = TOPOLOGIES[random.usize(..3)];
        let grid = Grid::new(9, 7, topology).unwrap();
        let starts = open_cells(&grid, &mut random);
        let goals = open_cells(&grid, &mut random);
        let mut run = Run::default();
        let mut requests = Vec::new();
        for (&from, &to) in starts.iter().zip(&goals).take(20) {
            let mut avoided = open_cells(&grid, &mut random)[..8].to_vec();
            avoided.retain(|&cell| cell != from);
            let query = RouteQuery::new(from, to).avoid(avoided.clone());
            let Ok(route) = run.finder.find(&grid, &query) else { continue };
            let limit = route.cost() + f64::from(random.u8(..8));
            let id = run.add(&grid, from, pace(1.0 + 3.0 * random.f64()).holds_ground(true));
            run.ask(&grid, id, query.cost_limit(limit));
            requests.push((id, from, avoided, limit));
        }
        run.finish(&grid);
        for (id, from, avoided, limit) in requests {
            let trail = &run.trails[&id];
            let points = [&from].into_iter().chain(trail).map(|&cell| topology.center(cell));
            let length: f64 = points.clone().zip(points.skip(1)).map(|(a, b)| a.distance(b)).sum();
            assert!(length <= limit + 1e-6, "{length} is past {limit}");
            assert!(trail.iter().all(|cell| !avoided.contains(cell)));
        }
    });
}
