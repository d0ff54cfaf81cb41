//! A search that edits keep interrupting ends all the same, with the cheapest route.

use std::task::Poll;

use tilepath::*;

use crate::{
    ascii::EIGHT_WAY,
    question::Question,
    random::{Mix, Scene, any_topology},
    seeds::for_seeds,
    work::{counted, switchbacks},
};

/// Resumes a search with an edit before each slice, and holds its answer to that of a search on the grid
/// as it then is. Returns how many slices it took.
fn slices_taken(
    grid: &mut Grid,
    query: &RouteQuery,
    slice: u64,
    mut edit: impl FnMut(&mut Grid, i32),
) -> i32 {
    let mut finder = Pathfinder::new();
    finder.begin(query);
    for frame in 0..300 {
        edit(grid, frame);
        if let Poll::Ready(answer) = finder.resume(grid, &mut Budget::new(slice)) {
            let summary = |route: Route| (route.cost(), route.is_partial(), route.change(grid, 0));
            assert_eq!(answer.map(summary), counted(grid, query).0.map(summary));
            assert_eq!(finder.last_engine(), Some("incremental"));
            return frame;
        }
    }
    panic!("the search does not end")
}

/// Moves some obstacles to new places within an area.
fn shuffler(area: Area, count: usize) -> impl FnMut(&mut Grid, i32) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut places: Vec<_> = area.cells().collect();
    move |grid, _| {
        places[..count].iter().for_each(|&cell| grid.set_blocked(cell, false).unwrap());
        random.shuffle(&mut places);
        places[..count].iter().for_each(|&cell| grid.set_blocked(cell, true).unwrap());
    }
}

#[test]
fn obstacles_that_move_in_and_round_the_goal() {
    let area = Area::new(Cell::new(0, 184), Cell::new(15, 199));
    let middle = Cell::new(7, 191);
    let goals = [
        area.into(),
        Goal::within(middle, 3.0),
        Goal::any_of(area.cells().step_by(5)),
        Goal::beside(middle),
    ];
    for (goal, count) in goals.into_iter().flat_map(|goal| [(goal.clone(), 5), (goal, 30)]) {
        let (mut grid, _) = switchbacks(EIGHT_WAY, true);
        let slices = slices_taken(
            &mut grid,
            &RouteQuery::new(Cell::new(0, 0), goal),
            2000,
            shuffler(area, count),
        );
        assert!(slices < 70, "{slices} slices");
    }
}

#[test]
fn obstacles_that_move_round_a_goal_that_cannot_be_reached() {
    let (mut grid, _) = switchbacks(EIGHT_WAY, true);
    let query = RouteQuery::new(Cell::new(0, 0), Cell::new(7, 200)).or_nearest();
    let area = Area::new(Cell::new(0, 194), Cell::new(15, 199));
    assert!(slices_taken(&mut grid, &query, 2000, shuffler(area, 20)) < 100);
}

#[test]
fn more_edits_in_each_slice_than_a_grid_lists() {
    let (mut grid, query) = switchbacks(EIGHT_WAY, true);
    let corner = Area::new(Cell::new(0, 12), Cell::new(24, 19));
    let slices = slices_taken(&mut grid, &query, 2000, |grid, frame| {
        for (edit, cell) in (0..5000).zip(corner.cells().cycle()) {
            grid.set_blocked(cell, (edit / 200 + frame) % 2 == 0).unwrap();
        }
    });
    assert!(slices < 120, "{slices} slices");
}

#[test]
fn a_link_that_is_added_in_each_slice() {
    let (mut grid, query) = switchbacks(EIGHT_WAY, true);
    let slices = slices_taken(&mut grid, &query, 2000, |grid, frame| {
        grid.add_link(Link::one_way(Cell::new(frame % 200, 199), Cell::new(0, 5), 1)).unwrap();
    });
    assert!(slices < 70, "{slices} slices");
}

/// Maps large enough for a search to outlast many edits, some of which cut what it has found.
#[test]
fn the_incremental_engine_equals_dijkstra() {
    let ran = std::cell::Cell::new(0);
    for_seeds(100, |mut random| {
        let mut rate = |rates: &[u32]| rates[random.usize(..rates.len())];
        let mix = Mix {
            walls: rate(&[50, 250]),
            costs: rate(&[0, 400]),
            edges: rate(&[0, 30]),
            links: rate(&[0, 10]),
            oddities: 3,
        };
        let topology = any_topology(&mut random);
        let mut scene = Scene::new(random, topology, mix, 30, 1);
        let mut finder = Pathfinder::new();
        for _ in 0..5 {
            let question = Question::random(&mut scene);
            finder.begin(&question.query);
            let answer = (0..2000).find_map(|slice| {
                (0..if slice < 40 { 6 } else { 0 }).for_each(|_| scene.edit());
                let Poll::Ready(answer) =
                    finder.resume(&scene.grid, &mut Budget::new(if slice < 2 { 1 } else { 60 }))
                else {
                    return None;
                };
                Some(answer)
            });
            question.assert_answered_by(&scene.world, &answer.expect("the search ends"));
            ran.set(ran.get() + u32::from(finder.last_engine() == Some("incremental")));
        }
    });
    assert!(ran.get() > 150, "it ran only {} times", ran.get());
}
