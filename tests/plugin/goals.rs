use crate::support::*;

fn reached(text: &str, goal: impl Into<Goal>) -> (f64, Vec2, End) {
    let mut game = Game::new();
    let level = game.level(text);
    game.insert(level.map, NavSettings::new(Diagonals::Never));
    let agent = game.walker(level.find('S'), ());
    (game.go(agent, PathRequest::to(goal)), game.position(agent), game.finish(agent))
}

#[test]
fn a_world_position_means_its_cell() {
    assert_eq!(
        reached("S...", Vec2::new(37.0, -3.0)),
        (2.0, Vec2::new(2.0, 0.0), End::Arrived(Some(cell(2, 0))))
    );
}

#[test]
fn of_several_goals_the_cheapest_is_taken_and_named() {
    assert_eq!(
        reached(".9S...", Goal::any_of(cells([(0, 0), (5, 0)]))).2,
        End::Arrived(Some(cell(5, 0)))
    );
}

#[test]
fn areas_neighbours_and_ranges_end_at_their_edge() {
    assert_eq!(reached("S..../.....", Area::new(cell(3, 0), cell(4, 1))).1, Vec2::new(3.0, 0.0));
    assert_eq!(reached("S......", Goal::within(cell(6, 0), 2.5)).1, Vec2::new(4.0, 0.0));
    let (cost, _, end) = reached("S..../...#./.....", Goal::beside(cell(3, 1)));
    assert_eq!((cost, end), (3.0, End::Arrived(Some(cell(3, 1)))));
}

#[test]
fn an_entity_is_followed_as_it_moves() {
    let mut game = Game::new();
    game.level(&open_ground(12, 6));
    let quarry = game.spawn((at(cell(6, 0)), Walker::new(3.0), PathRequest::to(cell(11, 5))));
    let hunter = game.walker(cell(0, 0), PathRequest::to(quarry));
    game.arrive(hunter);
    assert!(game.position(hunter).distance(game.position(quarry)) < 1.0);
    assert!(game.costs(hunter).len() > 1 && game.position(hunter).y >= 1.0);
}

#[test]
fn a_tile_entity_is_a_goal() {
    let mut game = Game::new();
    let tile = game.level(".../...").tile(cell(2, 1));
    let agent = game.walker(cell(0, 0), PathRequest::to(tile));
    assert_eq!(game.finish(agent), End::Arrived(Some(cell(2, 1))));
}

#[test]
fn one_request_can_avoid_cells_price_them_or_set_a_limit() {
    let mut game = Game::new();
    let level = game.level(".../...");
    game.insert(level.map, NavSettings::new(Diagonals::Never));
    let to = || PathRequest::to(cell(2, 0));
    let requests = [
        to().avoid([cell(1, 0)]),
        to().dearer([cell(1, 0)], 1),
        to().dearer([cell(1, 0)], 9),
        to(),
        to().cost_limit(1.5),
    ];
    let [agents @ .., limited] = requests.map(|request| game.walker(cell(0, 0), request));
    assert_eq!(agents.map(|agent| game.arrive(agent)), [4.0, 3.0, 4.0, 2.0]);
    assert_is!(game.finish(limited), End::Failed(PathFailure::OverLimit { .. }));
}

#[test]
fn a_system_can_ask_the_other_questions() {
    use bevy_tilepath::tilepath::{Field, FieldOfView, MoveRange, RouteQuery};
    let mut game = Game::new();
    game.level("..#../...../..#..");
    game.update();
    let (nav, query) = (game.nav(), RouteQuery::new(cell(0, 0), cell(4, 0)));
    let would_block =
        |tower| nav.search(|finder, grid| finder.would_block(grid, &[tower], [&query]));
    assert_eq!([would_block(cell(2, 1)), would_block(cell(0, 2))], [true, false]);
    let (mut range, mut field, mut view) = (
        MoveRange::new(cell(0, 0), 1.0),
        Field::toward(cell(4, 1)),
        FieldOfView::new(cell(0, 0), 9.0),
    );
    range.update(nav.grid()).and(field.update(nav.grid())).unwrap();
    view.update(nav.grid());
    assert_eq!(
        (range.cells().len(), field.cost(cell(0, 1)), view.contains(cell(4, 0))),
        (3, Some(4.0), false)
    );
}

#[test]
fn a_preview_gives_the_route_and_moves_nobody() {
    use bevy::ecs::system::RunSystemOnce;
    let mut game = Game::new();
    game.level(".~./...");
    let agent = game.walker(cell(0, 0), NavProfile(Profile::new().forbid_terrain(WATER)));
    game.update();
    let ask = move |preview: PathPreview| {
        [2, 1].map(|x| preview.route(agent, &PathRequest::to(cell(x, 0))).unwrap())
    };
    let [dry, wet] = game.world_mut().run_system_once(ask).unwrap();
    assert_near(dry.unwrap().cost(), 4.0);
    assert_is!(wet, Err(PathFailure::GoalBlocked { .. }));
    game.frames(3);
    assert_eq!(game.position(agent), Vec2::ZERO);
}

#[test]
fn an_agent_that_is_sent_beside_itself_takes_one_step() {
    let mut game = Game::new();
    game.level("....");
    let agent = game.walker(cell(0, 0), ());
    game.go(agent, PathRequest::to(Goal::beside(agent)));
    assert_eq!(game.entered(agent), [cell(1, 0)]);
}
