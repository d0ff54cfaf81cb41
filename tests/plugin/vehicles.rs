//! Walkers that take time to speed up, slow down and turn.

use crate::support::*;

const FRAME: f32 = 0.02;

fn tank() -> Walker {
    Walker::new(4.0).acceleration(2.0).braking(4.0).turn_rate(2.0).turning_transform()
}

fn facing(game: &Game, agent: Entity) -> Vec3 {
    game.get::<Transform>(agent).rotation * Vec3::X
}

#[test]
fn a_straight_run_takes_the_time_that_the_limits_allow() {
    let (mut game, _) = Game::on(&open_ground(15, 1));
    let agent = game.spawn((at(cell(0, 0)), tank(), PathRequest::to(cell(14, 0))));
    game.arrive(agent);
    // It speeds up over 4 cells in 2 s, runs 8 cells in 2 s, and brakes over 2 cells in 1 s.
    assert!((game.world().resource::<Time>().elapsed_secs() - 5.0).abs() < 2.0 * FRAME);
}

#[test]
fn it_keeps_to_its_limits_and_clear_of_walls_through_a_change_of_order() {
    for kind in [Kind::Plain, Kind::Free] {
        let (mut game, _) = Game::on(
            "............/............/............/########..../............/............",
        );
        let agent = game.agent_of(kind, cell(1, 1), PathRequest::to(cell(11, 0)).any_angle(0.4));
        game.insert(agent, tank());
        let (mut speed, mut heading, mut frames) = (0.0, Vec3::X, 0);
        game.until(|game| {
            frames += 1;
            if frames == 80 {
                game.insert(agent, PathRequest::to(cell(0, 5)).any_angle(0.4));
            }
            let now = game.get::<Motion>(agent).velocity().length() / TILE;
            assert!(now - speed < 2.05 * FRAME, "{kind:?} went from {speed} to {now}");
            assert!(
                facing(game, agent).angle_between(heading) < 2.1 * FRAME,
                "{kind:?} in frame {frames}"
            );
            (speed, heading) = (now, facing(game, agent));
            let wall = Rect::new(-0.5, 2.5, 7.5, 3.5).inflate(0.2);
            assert!(!wall.contains(game.position(agent)), "{kind:?} at {}", game.position(agent));
            !game.has::<PathRequest>(agent)
        });
        assert_eq!(game.ends(agent), [End::Arrived(Some(cell(0, 5)))]);
        assert!(heading.x < -0.9);
    }
}

#[test]
fn one_that_is_moved_while_it_joins_a_new_route_plans_from_there() {
    for frames in (30..90).step_by(5) {
        let (mut game, _) = Game::on("......./#.####./#.#..../#.#....");
        let agent = game.spawn((at(cell(0, 0)), tank(), PathRequest::to(cell(6, 0))));
        game.frames(frames);
        game.insert(agent, PathRequest::to(cell(1, 3)));
        game.frames(2);
        game.insert(agent, at(cell(4, 3)));
        game.until(|game| {
            let at = game.position(agent).round().as_ivec2();
            assert!(!game.nav().grid().tile(cell(at.x, at.y)).blocked, "after {frames} frames");
            !game.has::<PathRequest>(agent)
        });
        assert_eq!(game.ends(agent), [End::Arrived(Some(cell(1, 3)))]);
    }
}

#[test]
fn it_sets_out_facing_as_its_transform_does() {
    let (mut game, _) = Game::on(&open_ground(5, 1));
    let backward = at(cell(0, 0)).with_rotation(Quat::from_rotation_z(3.0));
    let agent = game.spawn((backward, tank(), PathRequest::to(cell(4, 0))));
    game.frames(70);
    assert_eq!(game.position(agent), Vec2::ZERO, "it turns on the spot for 1.5 s");
    game.arrive(agent);
    assert!(facing(&game, agent).x > 0.999);
}

#[test]
fn on_the_ground_plane_its_forward_points_ahead() {
    let mut game = Game::new();
    game.spawn(NavArray::from_fn(UVec2::splat(5), 1.0, |_| TileRule::new()).on_ground_plane());
    let [turned, plain] =
        [Walker::new(4.0).turning_transform(), Walker::new(4.0)].map(|it| game.spawn(it));
    [turned, plain].into_iter().for_each(|agent| _ = game.go(agent, PathRequest::to(cell(0, 4))));
    assert!(game.get::<Transform>(turned).forward().z > 0.999);
    assert_eq!(game.get::<Transform>(plain).rotation, Quat::IDENTITY);
}
