use crate::support::*;

fn occupant(game: &mut Game, from: Cell, to: Cell) -> Entity {
    game.walker(from, (Occupant::default(), PathRequest::to(to)))
}

/// Runs until every order has ended, and returns the least distance between any two.
fn run(game: &mut Game, agents: &[Entity]) -> f32 {
    let mut least = f32::INFINITY;
    game.until(|game| {
        let places: Vec<_> = agents.iter().map(|&agent| game.position(agent)).collect();
        for (index, place) in places.iter().enumerate() {
            assert!(
                game.nav()
                    .grid()
                    .is_open(default(), game.nav().cell_at((place * TILE).extend(0.0), 0).unwrap())
            );
            least =
                places[..index].iter().map(|other| other.distance(*place)).fold(least, f32::min);
        }
        agents.iter().all(|&agent| !game.has::<PathRequest>(agent))
    });
    least
}

#[test]
fn two_trade_places_in_a_corridor() {
    let mut game = Game::new();
    game.level("...../##.##");
    let agents =
        [occupant(&mut game, cell(0, 0), cell(4, 0)), occupant(&mut game, cell(4, 0), cell(0, 0))];
    assert!(run(&mut game, &agents) > 0.7);
    assert_eq!(
        agents.map(|agent| game.ends(agent)),
        [4, 0].map(|x| vec![End::Arrived(Some(cell(x, 0)))])
    );
}

#[test]
fn an_occupant_does_not_block_itself_and_can_be_asked_for() {
    let mut game = Game::new();
    game.level("...");
    let agent = occupant(&mut game, cell(0, 0), cell(2, 0));
    assert_near(game.arrive(agent), 2.0);
    assert_eq!(game.entered(agent), cells([(1, 0), (2, 0)]));
    assert_eq!([0, 2].map(|x| game.nav().occupant(cell(x, 0))), [None, Some(agent)]);
    game.despawn(agent);
    game.update();
    assert_eq!(game.nav().occupant(cell(2, 0)), None);
}

#[test]
fn an_idle_occupant_is_pushed_aside_unless_it_holds_its_ground() {
    for holds in [false, true] {
        let mut game = Game::new();
        game.level("...../##.##");
        let idle = game.walker(
            cell(2, 0),
            if holds { Occupant::default().holding_ground() } else { default() },
        );
        let agent = occupant(&mut game, cell(0, 0), cell(4, 0));
        assert!(run(&mut game, &[idle, agent]) > 0.7);
        if holds {
            assert_is!(game.finish(agent), End::Failed(PathFailure::Blocked { by, .. }) if by == Some(idle));
        } else {
            assert_eq!(game.finish(agent), End::Arrived(Some(cell(4, 0))));
        }
    }
}

#[test]
fn one_spawned_or_teleported_on_another_takes_the_nearest_free_cell() {
    let mut game = Game::new();
    game.level(".....");
    let [first, second] = [(); 2].map(|()| game.walker(cell(0, 0), Occupant::default()));
    game.update();
    assert_eq!([first, second].map(|agent| game.position(agent).x), [0.0, 1.0]);
    game.insert(second, at(cell(4, 0)));
    game.update();
    game.insert(first, at(cell(4, 0)));
    game.update();
    assert_eq!([first, second].map(|agent| game.position(agent).x), [3.0, 4.0]);
}

#[test]
fn groups_of_either_kind_get_through_a_door_and_settle() {
    for on_tiles in [true, false] {
        let mut game = Game::new();
        game.level(
            &[".....#........"; 9]
                .map(String::from)
                .into_iter()
                .enumerate()
                .map(|(y, row)| if y / 2 == 2 { row.replace('#', ".") } else { row })
                .collect::<Vec<_>>()
                .join("/"),
        );
        let agents: Vec<_> = (0..20)
            .map(|n| {
                game.spawn((at(cell(n % 4, n / 4)), Walker::new(4.0), PathRequest::to(cell(10, 4))))
            })
            .collect();
        for &agent in &agents {
            if on_tiles {
                game.insert(agent, Occupant::default())
            } else {
                game.insert(agent, Avoidance::new(0.35))
            }
        }
        assert!(run(&mut game, &agents) > 0.45);
        game.frames(40);
        let resting: Vec<_> = agents.iter().map(|&agent| game.position(agent)).collect();
        game.frames(20);
        for (&agent, resting) in agents.iter().zip(resting) {
            assert_is!(&game.ends(agent)[..], [End::Arrived(_)]);
            assert!(
                game.position(agent) == resting && resting.distance(Vec2::new(10.0, 4.0)) < 4.5,
                "{on_tiles}: {resting}"
            );
        }
    }
}

#[test]
fn free_units_pass_head_on() {
    let mut game = Game::new();
    game.level(&open_ground(9, 3));
    let agents = [(0, 8), (8, 0)].map(|(from, to)| {
        game.spawn((
            at(cell(from, 1)),
            Walker::new(4.0),
            Avoidance::new(0.4),
            PathRequest::to(cell(to, 1)),
        ))
    });
    assert!(run(&mut game, &agents) > 0.75);
    assert_eq!(agents.map(|agent| game.position(agent).round().x), [8.0, 0.0]);
}

#[test]
fn an_agent_can_join_and_leave_a_crowd_in_mid_walk() {
    let (mut game, _, agent) = Game::walking("S..........G", Diagonals::Never);
    game.frames(3);
    game.insert(agent, Occupant::default());
    game.frames(4);
    game.remove::<Occupant>(agent);
    game.insert(agent, Avoidance::new(0.3));
    game.frames(4);
    game.remove::<Avoidance>(agent);
    game.arrive(agent);
    assert_eq!((game.ends(agent).len(), game.position(agent).x), (1, 11.0));
}
