use fastrand::Rng;

use crate::support::*;

const SIDE: i32 = 64;

/// Ground of mixed costs, on which every search takes real work.
fn rough(game: &mut Game) -> Level {
    patchy(game, SIDE, 1)
}

/// Squares `patch` cells wide, each of one cost.
fn patchy(game: &mut Game, side: i32, patch: usize) -> Level {
    let (mut random, patches) = (Rng::with_seed(7), side as usize / patch);
    let mut symbol = || random.choice([".", ".", "3", "9"]).unwrap();
    let rows =
        (0..patches).map(|_| (0..patches).map(|_| symbol().repeat(patch)).collect::<String>());
    game.level(&rows.flat_map(|row| vec![row; patch]).collect::<Vec<_>>().join("/"))
}

#[test]
fn a_burst_is_answered_in_fair_order_within_the_budget() {
    let (mut game, mut random) =
        (Game::with(PathfindingPlugin::default().budget(20_000)), Rng::with_seed(1));
    rough(&mut game);
    let mut any = || cell(random.i32(0..SIDE), random.i32(0..SIDE));
    let agents: Vec<_> =
        (0..400).map(|_| game.spawn((at(any()), PathRequest::to(any())))).collect();
    let mut frames = 0;
    game.until(|game| {
        frames += 1;
        assert!(game.gauge(&PathfindingPlugin::WORK_DONE) < 25_000.0);
        game.gauge(&PathfindingPlugin::REQUESTS_WAITING) == 0.0
    });
    assert!(frames > 5);
    let places: Vec<_> = game
        .log()
        .found
        .iter()
        .map(|found| agents.iter().position(|&agent| agent == found.0).unwrap())
        .collect();
    assert_eq!(places.len(), 400);
    assert!(
        places.iter().enumerate().all(|(answered, &asked)| answered.abs_diff(asked) < 50),
        "{places:?}"
    );
}

#[test]
fn an_edit_on_every_frame_does_not_starve_a_long_search() {
    let mut game = Game::with(PathfindingPlugin::default().budget(200));
    let level = rough(&mut game);
    let agent = game.walker(cell(0, 0), PathRequest::to(cell(SIDE - 1, SIDE - 1)));
    game.update();
    assert_is!(game.status(agent), PathStatus::Planning { .. });
    game.until(|game| {
        game.edit::<TileTextureIndex>(level.tile(cell(SIDE - 1, 0))).0 ^= 1;
        game.has::<Path>(agent)
    });
}

#[test]
fn an_agent_that_asks_on_every_frame_does_not_starve_the_rest() {
    let mut game = Game::with(PathfindingPlugin::default().budget(500).lanes(1));
    rough(&mut game);
    let (restless, patient) = (game.spawn(at(cell(0, 0))), game.spawn(at(cell(0, 0))));
    game.insert(restless, PathRequest::to(cell(60, 0)));
    game.insert(patient, PathRequest::to(cell(60, 60)));
    let mut turn = 0;
    game.until(|game| {
        turn += 1;
        game.insert(restless, PathRequest::to(cell(60, turn % SIDE)));
        game.has::<Path>(patient)
    });
}

#[test]
fn tables_are_built_unasked_and_then_idle_frames_do_no_work() {
    let [with_tables, without] = [usize::MAX, 0].map(|limit| {
        let mut game = Game::with(PathfindingPlugin::default().budget(5_000).table_limit(limit));
        patchy(&mut game, 3 * SIDE, 8);
        game.until(|game| game.gauge(&PathfindingPlugin::WORK_DONE) == 0.0);
        let (far, mut work) = (cell(3 * SIDE - 1, 3 * SIDE - 1), 0.0);
        for ends in [[cell(0, 0), far], [far, cell(0, 0)]] {
            let agent = game.spawn((at(ends[0]), PathRequest::to(ends[1])));
            while !game.has::<Path>(agent) {
                game.update();
                work += game.gauge(&PathfindingPlugin::WORK_DONE);
            }
        }
        work
    });
    assert!(with_tables < without / 2.0, "{with_tables} against {without}");
}

#[test]
fn agents_with_one_goal_share_a_field_and_still_get_the_cheapest_paths() {
    let (mut game, mut random) = (Game::new(), Rng::with_seed(2));
    rough(&mut game);
    let starts: Vec<_> = (0..300).map(|_| cell(random.i32(0..SIDE), random.i32(0..SIDE))).collect();
    let agents: Vec<_> =
        starts.iter().map(|&start| game.spawn((at(start), PathRequest::to(cell(5, 5))))).collect();
    game.until(|game| game.log().found.len() >= 300);
    assert_eq!(game.nav().shared_fields().count(), 1);
    for (&agent, &start) in agents.iter().zip(&starts).skip(297) {
        let cost = |cell| {
            Some(game.nav().grid().tile(cell)).filter(|tile| !tile.void).map(|tile| tile.cost)
        };
        assert_near(game.costs(agent)[0], cheapest(start, cell(5, 5), cost).unwrap());
    }
}

#[test]
fn the_least_and_the_greatest_budget_both_answer() {
    for budget in [0, u64::MAX] {
        let mut game = Game::with(PathfindingPlugin::default().budget(budget).lanes(1));
        rough(&mut game);
        let agent = game.spawn((at(cell(0, 0)), PathRequest::to(cell(40, 40))));
        game.until(|game| game.has::<Path>(agent));
    }
}
