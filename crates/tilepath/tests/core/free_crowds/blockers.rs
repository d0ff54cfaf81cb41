//! Others close the way.

use tilepath::*;

use super::run::{End, Run, point, unit, wide};
use crate::{
    ascii::{EIGHT_WAY, Map},
    random::{Mix, Scene},
    seeds::for_seeds,
};

fn holder(radius: f64) -> CrowdAgent {
    wide().radius(radius).holds_ground(true)
}

fn seconds_past(holders: &[Point]) -> f64 {
    let (grid, mut run) = (Grid::new(15, 9, EIGHT_WAY).unwrap(), Run::default());
    holders.iter().for_each(|&at| _ = run.put(&grid, at, holder(0.45)));
    let id = run.start(&grid, wide(), RouteQuery::new(Cell::new(1, 4), Cell::new(13, 4)));
    let seconds = run.finish(&grid, |_| {});
    assert_eq!(run.ends[&id], End::Arrived(Some(Cell::new(13, 4))));
    assert_eq!(run.positions()[..holders.len()], *holders);
    seconds
}

#[test]
fn a_unit_goes_round_a_wall_of_standing_units() {
    let seconds = seconds_past(&[2.0, 3.0, 4.0, 5.0, 6.0].map(|y| point(7.0, y)));
    assert!(seconds < 6.0, "{seconds} s");
}

#[test]
fn a_unit_does_not_wedge_between_two() {
    let seconds = seconds_past(&[point(7.0, 3.55), point(7.0, 4.45)]);
    assert!(seconds < 6.0, "{seconds} s");
}

#[test]
fn a_gap_that_is_too_narrow_is_closed_even_if_no_cell_is_covered() {
    let seconds = seconds_past(&[1.7, 3.2, 4.8, 6.3].map(|y| point(7.45, y)));
    assert!(seconds < 7.0, "{seconds} s");
}

const TWO_DOORS: &str = "....#..../S...A...G/....#..../....#..../....#..../....B..../....#....";

#[test]
fn a_unit_takes_the_other_door() {
    let (map, mut run) = (Map::new(TWO_DOORS, EIGHT_WAY), Run::default());
    run.add(&map.grid, map.at('A'), ProfileId::default(), holder(0.4));
    let id = run.start(&map.grid, wide(), map.query());
    let seconds = run.finish(&map.grid, |_| {});
    assert!(run.ends[&id] == End::Arrived(Some(map.at('G'))) && seconds < 6.0, "{seconds} s");
}

#[test]
fn with_both_doors_held_it_is_blocked_in_seconds_even_if_the_nearest_cell_would_do() {
    let (map, mut run) = (Map::new(TWO_DOORS, EIGHT_WAY), Run::default());
    let holders =
        ['A', 'B'].map(|door| run.add(&map.grid, map.at(door), ProfileId::default(), holder(0.4)));
    let id = run.start(&map.grid, wide(), map.query().or_nearest());
    let seconds = run.finish(&map.grid, |_| {});
    assert!(run.ends[&id] == End::Blocked(Some(holders[1])) && seconds < 8.0, "{seconds} s");
}

#[test]
fn it_goes_back_to_a_door_whose_holder_has_left() {
    let (map, mut run) = (Map::new(TWO_DOORS, EIGHT_WAY), Run::default());
    let [first, _] =
        ['A', 'B'].map(|door| run.add(&map.grid, map.at(door), ProfileId::default(), holder(0.4)));
    let id = run.start(&map.grid, wide(), map.query());
    run.wait(&map.grid, 1.8);
    run.send(&map.grid, (first, ProfileId::default()), Cell::new(8, 6));
    run.finish(&map.grid, |_| {});
    assert_eq!(run.ends[&id], End::Arrived(Some(map.at('G'))));
}

#[test]
fn a_whole_group_behind_a_held_door_is_blocked_in_seconds() {
    let (map, mut run) = (
        Map::new("......#.../......#.../......D..G/......#.../......#...", EIGHT_WAY),
        Run::default(),
    );
    run.add(&map.grid, map.at('D'), ProfileId::default(), holder(0.4));
    (0..15).for_each(|at| _ = run.walker(&map.grid, Cell::new(at % 3, at / 3), map.at('G')));
    let seconds = run.finish(&map.grid, |_| {});
    assert!(run.ends.values().all(|end| matches!(end, End::Blocked(Some(_)))), "{:?}", run.ends);
    assert!(seconds < 10.0, "{seconds} s");
}

#[test]
fn a_queue_waits_for_one_that_the_game_holds_at_a_link() {
    let (mut map, mut run) = (Map::new(".....#....", EIGHT_WAY), Run::default());
    map.grid.add_link(Link::one_way(Cell::new(4, 0), Cell::new(6, 0), 1)).unwrap();
    let agent = CrowdAgent::new(Pace::new(4.0).stops_at_links(true));
    let ids = [2, 1, 0].map(|x| {
        run.start(&map.grid, agent, RouteQuery::new(Cell::new(x, 0), Cell::new(7 + x, 0)))
    });
    for id in ids {
        run.wait(&map.grid, 12.0);
        assert_eq!(run.crowd.cell(id), Some(Cell::new(4, 0)));
        run.crowd.finish_link(id).unwrap();
    }
    run.finish(&map.grid, |_| {});
    assert_eq!(run.at_goal(), 3);
}

#[test]
fn two_groups_pass_each_other_in_a_winding_corridor() {
    let text = "....#######..../.......####..../....##.####..../....##........./....#######....";
    let (map, mut run) = (Map::new(text, EIGHT_WAY), Run::default());
    for at in 0..6 {
        let (west, east) =
            (Cell::new(at % 2 * 2, at / 2 * 2), Cell::new(14 - at % 2 * 2, at / 2 * 2));
        run.start(&map.grid, wide(), RouteQuery::new(west, east));
        run.start(&map.grid, wide(), RouteQuery::new(east, west));
    }
    let seconds = run.finish(&map.grid, |_| {});
    assert!(run.at_goal() == 12 && seconds < 25.0, "{:?} in {seconds} s", run.ends);
}

#[test]
fn one_that_was_pushed_from_its_post_goes_back() {
    let (grid, mut run) = (Grid::new(24, 9, EIGHT_WAY).unwrap(), Run::default());
    let posts: Vec<_> =
        (0..25).map(|at| point(f64::from(9 + at % 5), f64::from(2 + at / 5))).collect();
    posts.iter().for_each(|&post| _ = run.put(&grid, post, wide()));
    (3..6).for_each(|y| {
        _ = run.start(&grid, wide(), RouteQuery::new(Cell::new(0, y), Cell::new(23, y)))
    });
    let furthest = |run: &Run| {
        posts.iter().zip(run.positions()).map(|(post, at)| at.distance(*post)).fold(0.0, f64::max)
    };
    let mut pushed = 0.0f64;
    run.finish(&grid, |run| pushed = pushed.max(furthest(run)));
    run.come_to_rest(&grid, 6.0);
    assert!(pushed > 0.4 && furthest(&run) <= 0.1, "{pushed} and then {}", furthest(&run));
}

#[test]
fn one_that_was_pushed_round_a_corner_finds_its_way_back() {
    let (map, mut run) =
        (Map::new("S.P.####/###.####/###...../###...../###....G", EIGHT_WAY), Run::default());
    let idler = run.add(&map.grid, map.at('P'), ProfileId::default(), wide());
    let id = run.start(&map.grid, wide(), map.query());
    run.finish(&map.grid, |run| assert!(run.crowd.route(idler).is_none()));
    run.come_to_rest(&map.grid, 4.0);
    assert_eq!(run.ends[&id], End::Arrived(Some(map.at('G'))));
    assert!(run.at(idler).distance(point(2.0, 0.0)) < 1e-4);
}

#[test]
fn among_holders_on_any_cells_it_arrives_if_a_way_is_left() {
    for_seeds(1000, |random| {
        let mut scene = Scene::new(random, EIGHT_WAY, Mix { walls: 120, ..Mix::default() }, 16, 1);
        let (mover, mut run) = (scene.movers[0].clone(), Run::default());
        let (start, goal) = (scene.open_cell(&mover), scene.open_cell(&mover));
        let count = scene.grid.area().cell_count() / 6;
        let held: std::collections::BTreeSet<_> =
            (0..count).map(|_| scene.open_cell(&mover)).collect();
        let (grid, query) = (&scene.grid, RouteQuery::new(start, goal));
        let held: Vec<_> = held.into_iter().filter(|&cell| cell != start && cell != goal).collect();
        if run.finder.find(grid, &query.clone().avoid(held.clone())).is_ok() {
            held.iter().for_each(|&cell| _ = run.add(grid, cell, mover.id, holder(0.45)));
            let id = run.start(grid, unit().radius(0.45), query);
            run.finish(grid, |_| {});
            assert_eq!(run.ends[&id], End::Arrived(Some(goal)));
        }
    });
}

#[test]
fn nobody_gives_up_in_a_queue_for_a_corridor_that_two_groups_share() {
    let tile = |cell: Cell| {
        if (11..20).contains(&cell.x) && cell.y != 5 { Tile::BLOCKED } else { Tile::OPEN }
    };
    let area = Area::new(Cell::new(0, 0), Cell::new(30, 10));
    let (grid, mut run) = (Grid::from_fn(area, EIGHT_WAY, tile).unwrap(), Run::default());
    for at in 0..20 {
        let [start, goal] = [at, at * 7 % 20].map(|at| Cell::new(at % 4, at / 4));
        let goal = Cell::new(1 + 2 * goal.x, 1 + 2 * goal.y);
        run.start(&grid, wide(), RouteQuery::new(start.offset(2, 3), goal.offset(22, 0)));
        run.start(&grid, wide(), RouteQuery::new(Cell::new(28 - start.x, start.y + 3), goal));
    }
    let seconds = run.finish(&grid, |_| {});
    assert!(run.at_goal() == 40 && seconds < 40.0, "{} in {seconds} s", run.at_goal());
}
