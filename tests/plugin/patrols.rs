use crate::support::*;

fn patrol(repeat: Repeat, wait: f32) -> (Game, Level, Entity) {
    let mut game = Game::new();
    let level = game.level("......./.......");
    let stops = [1, 3, 5]
        .into_iter()
        .fold(Patrol::new(repeat), |patrol, x| patrol.stop(PathRequest::to(cell(x, 0)), wait));
    let guard = game.walker(cell(0, 0), stops);
    (game, level, guard)
}

fn stops(game: &Game, guard: Entity) -> Vec<i32> {
    game.ends(guard)
        .into_iter()
        .map(|end| if let End::Arrived(Some(cell)) = end { cell.x } else { -1 })
        .take(6)
        .collect()
}

#[test]
fn a_patrol_goes_once_in_a_loop_or_back_and_forth() {
    for (repeat, expected) in [
        (Repeat::Once, &[1, 3, 5][..]),
        (Repeat::Loop, &[1, 3, 5, 1, 3, 5]),
        (Repeat::BackAndForth, &[1, 3, 5, 3, 1, 3]),
    ] {
        let (mut game, _, guard) = patrol(repeat, 0.0);
        game.frames(60);
        assert_eq!(stops(&game, guard), expected);
    }
}

#[test]
fn a_patrol_waits_at_each_stop() {
    let (mut game, _, guard) = patrol(Repeat::Loop, 1.0);
    game.frames(21);
    assert_eq!(game.position(guard), Vec2::X);
    game.frames(8);
    assert_eq!(stops(&game, guard), [1, 3]);
}

#[test]
fn a_patrol_yields_to_an_order_and_skips_a_closed_stop() {
    let (mut game, level, guard) = patrol(Repeat::Loop, 0.0);
    game.insert(level.tile(cell(5, 0)), Obstacle::default());
    game.frames(3);
    game.insert(guard, PathRequest::to(cell(6, 1)));
    game.frames(80);
    assert_eq!(stops(&game, guard), [1, 6, 3, -1, 1, 3]);
}
