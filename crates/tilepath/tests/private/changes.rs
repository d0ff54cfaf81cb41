//! Checking a part of a route, with tiles assumed.

use super::{random::Scene, seeds::for_seeds};
use crate::*;

#[test]
fn a_part_of_a_route_notices_exactly_the_edits_that_affect_it() {
    for_seeds(300, |random| {
        let mut scene = Scene::mixed(random, 12);
        let mover = scene.mover();
        let query =
            RouteQuery::new(scene.open_cell(&mover), scene.open_cell(&mover)).profile(mover.id);
        let Ok(route) = Pathfinder::new().find(&scene.grid, &query.straightened()) else { return };
        let steps: Vec<_> = route.steps().collect();
        for _ in 0..10 {
            scene.edit();
            let (assumed, world) = match scene.random.bool() {
                true => scene.assumption(&route.cells().collect::<Vec<_>>()),
                false => (Vec::new(), scene.world.clone()),
            };
            let from = scene.random.usize(..steps.len());
            let to = scene.random.usize(from..steps.len() + 2);
            let now = |pair: &[Step]| {
                let moves = world.moves(&mover, pair[0].cell());
                moves
                    .iter()
                    .find(|step| (step.0, step.2) == (pair[1].cell(), pair[1].link()))
                    .map(|step| step.1)
            };
            let mut pairs = steps[from..=to.min(steps.len() - 1)].windows(2);
            let cut = pairs
                .clone()
                .find(|pair| now(pair).is_none())
                .map(|pair| RouteChange::Cut { step: pair[1].index() });
            let is_repriced = pairs.any(|pair| {
                now(pair).is_some_and(|cost| (cost - pair[1].cost() + pair[0].cost()).abs() > 1e-3)
            });
            let expected = cut.or(is_repriced.then_some(RouteChange::Repriced));
            assert_eq!(route.change_within(&scene.grid, from..to, &assumed), expected);
        }
    });
}

#[test]
fn a_wall_beside_an_any_angle_line_cuts_only_the_steps_near_it() {
    let mut grid = Grid::new(90, 3, Topology::default()).unwrap();
    let query = RouteQuery::new(Cell::new(0, 0), Cell::new(80, 1)).any_angle(0.45);
    let route = Pathfinder::new().find(&grid, &query).unwrap();
    let wall = Cell::new(30, 1);
    grid.set_blocked(wall, true).unwrap();
    assert_eq!(route.change_within(&grid, 0..25, &[]), None);
    assert_eq!(route.change_within(&grid, 25..35, &[]), Some(RouteChange::Cut { step: 26 }));
    assert_eq!(route.change_within(&grid, 35..80, &[]), None);
    assert_eq!(route.change_within(&grid, 0..80, &[(wall, Tile::OPEN)]), None);
}
