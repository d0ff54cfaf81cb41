//! Queries that assume other tiles, and ways out that go round older walls.

use std::task::Poll;

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY, Map, cells},
    oracle::close,
    question::Question,
    random::Scene,
    seeds::for_seeds,
};

#[test]
fn a_query_is_answered_as_if_the_grid_held_the_tiles_that_it_assumes() {
    for_seeds(300, |random| {
        let mut scene = Scene::either(random, 16);
        let mut finder = Pathfinder::new();
        for _ in 0..6 {
            scene.upkeep();
            let mut question = Question::random(&mut scene);
            let link_ends = scene.world.links.values().map(|link| link.to).take(1);
            let near: Vec<_> = [question.query.start(), question.aim.focus()[0]]
                .into_iter()
                .chain(link_ends)
                .collect();
            let (tiles, _) = scene.assumption(&near);
            question.query = question.query.assuming(tiles.clone().into());
            let edits = u32::from(scene.random.u8(..2)) * 6;
            finder.begin(&question.query);
            let answer = (0..20_000).find_map(|slice| {
                if slice < edits {
                    scene.edit();
                }
                let Poll::Ready(answer) = finder.resume(&scene.grid, &mut Budget::new(12)) else {
                    return None;
                };
                Some(answer)
            });
            let mut world = scene.world.clone();
            world.tiles.extend(tiles.into_iter().filter(|tile| scene.world.area.contains(tile.0)));
            let answer = answer.unwrap();
            question.assert_answered_by(&world, &answer);
            assert_eq!(
                finder.is_reachable(&scene.grid, &question.query),
                answer.is_ok_and(|route| !route.is_partial())
            );
        }
    });
}

#[test]
fn an_any_angle_route_is_the_one_that_a_grid_with_those_tiles_gives() {
    for_seeds(150, |random| {
        let mut scene = Scene::either(random, 16);
        let mover = scene.mover();
        let ends = [scene.cell(), scene.open_cell(&mover)];
        let (tiles, _) = scene.assumption(&ends);
        let mut edited = scene.grid.clone();
        tiles.iter().for_each(|&(cell, tile)| _ = edited.set_tile(cell, tile));
        // A named method takes the same cells on both, so that the same route is pulled.
        let query = RouteQuery::new(ends[0], ends[1])
            .profile(mover.id)
            .any_angle(0.4)
            .method(Method::AStar(Heuristic::None));
        let assumed = Pathfinder::new().find(&scene.grid, &query.clone().assuming(tiles.into()));
        assert_eq!(assumed, Pathfinder::new().find(&edited, &query));
    });
}

#[test]
fn a_mover_that_carries_an_obstacle_does_not_block_itself() {
    let mut map = Map::new("#9G", EIGHT_WAY);
    map.grid.prepare();
    let query = RouteQuery::new(map.at('#'), map.at('G'));
    assert!(matches!(map.find(query.clone()), Err(RouteError::StartBlocked { .. })));
    let open = [(map.at('#'), Tile::OPEN), (map.at('9'), Tile::OPEN)];
    assert_eq!(map.cost(query.clone().assuming(open.into())), 2.0);
    let mut free = Tile::OPEN;
    free.cost = 0;
    let odd = [open[0], (map.at('G'), free), (Cell::new(i32::MAX, i32::MIN), free)];
    assert!(matches!(map.find(query.assuming(odd.into())), Err(RouteError::GoalBlocked { .. })));
}

#[test]
fn a_way_out_of_a_new_wall_does_not_lead_through_an_old_one() {
    let map = Map::new("G..####..", FOUR_WAY);
    let query = RouteQuery::new(Cell::new(4, 0), map.at('G')).escape().or_nearest();
    assert_eq!(map.find(query.clone()).unwrap().end(), map.at('G'));
    let east = query.escaping_around(cells([(3, 0)]));
    assert_eq!(map.find(east.clone()).unwrap().end(), Cell::new(7, 0));
    assert!(matches!(
        map.find(east.escaping_around(cells([(6, 0)]))),
        Err(RouteError::StartBlocked { .. })
    ));
}

#[test]
fn a_way_out_takes_the_fewest_steps_that_bring_no_old_wall_under_the_mover() {
    for_seeds(400, |random| {
        let mut scene = Scene::either(random, 10);
        let mover = scene.mover();
        let [start, goal] = [scene.cell(), scene.cell()];
        let walls: Vec<_> =
            scene.world.area.cells().filter(|_| scene.random.u8(..4) == 0).collect();
        for cell in Area::from(start)
            .grown(1)
            .cells()
            .filter(|&cell| scene.world.area.contains(cell))
            .collect::<Vec<_>>()
        {
            scene.set_tile(cell, Tile::BLOCKED);
        }
        let world = &scene.world;
        let is_allowed = |from, to| {
            world.under(&mover, to).all(|cell| {
                !walls.contains(&cell) || world.under(&mover, from).any(|under| under == cell)
            })
        };
        // A mover that digs needs no way out.
        let seeds = match world.ground(&mover, start) {
            Some(_) => vec![(start, 0.0)],
            None => world.ways_out_by(&mover, start, is_allowed),
        };
        let query =
            RouteQuery::new(start, goal).profile(mover.id).escape().escaping_around(walls.clone());
        let answer = Pathfinder::new().find(&scene.grid, &query);
        assert_eq!(matches!(answer, Err(RouteError::StartBlocked { .. })), seeds.is_empty());
        let ends = world
            .dijkstra(&mover, seeds)
            .into_iter()
            .filter(|end| world.under(&mover, end.0).any(|cell| cell == goal));
        let cheapest = ends.map(|end| end.1).min_by(f64::total_cmp);
        assert!(
            close(answer.as_ref().map_or(-1.0, Route::cost), cheapest.unwrap_or(-1.0)),
            "{answer:?}, {cheapest:?}"
        );
        if let Ok(route) = answer {
            let mut way_out = route
                .cells()
                .zip(route.cells().skip(1))
                .take_while(|step| world.ground(&mover, step.0).is_none());
            assert!(way_out.all(|(from, to)| is_allowed(from, to)));
        }
    });
}
