//! Units with limits on how they speed up, brake and turn.

use tilepath::*;

use super::run::{Run, TICK, point, wide};
use crate::{
    ascii::EIGHT_WAY,
    bodies::{angle_between, distance_to_walls},
    random::{Mix, Scene},
    seeds::for_seeds,
};

fn tank() -> CrowdAgent {
    wide().handling(Handling::new().acceleration(3.0).braking(5.0).turn_rate(2.0))
}

#[test]
fn a_tank_keeps_to_its_limits_and_does_not_orbit_its_goal() {
    for goal in [(25, 10), (10, 11), (9, 10), (11, 11), (0, 0)] {
        let (grid, mut run) = (Grid::new(30, 20, EIGHT_WAY).unwrap(), Run::default());
        let id =
            run.start(&grid, tank(), RouteQuery::new(Cell::new(10, 10), Cell::new(goal.0, goal.1)));
        let (mut speed, mut heading, mut turned) = (0.0, point(1.0, 0.0), 0.0);
        run.finish(&grid, |run| {
            let (velocity, now) = (run.crowd.velocity(id).unwrap(), run.crowd.heading(id).unwrap());
            let change = velocity.length() - speed;
            assert!(change <= 3.0 * TICK + 1e-9 && -change <= 2.0 * 5.0 * TICK + 1e-9, "{change}");
            assert!(angle_between(heading, now) <= 2.0 * TICK + 1e-9);
            assert!(velocity.length() < 1e-6 || angle_between(velocity, now) < 1e-6);
            turned += angle_between(heading, now);
            speed = velocity.length();
            heading = now;
        });
        assert!(run.at(id).distance(point(goal.0.into(), goal.1.into())) <= 0.05);
        assert!(turned < 4.0, "it turned by {turned} toward {goal:?}");
    }
}

#[test]
fn a_plain_unit_faces_the_way_that_it_last_went() {
    let (grid, mut run) = (Grid::new(5, 5, EIGHT_WAY).unwrap(), Run::default());
    let id = run.start(&grid, wide(), RouteQuery::new(Cell::new(2, 4), Cell::new(2, 0)));
    run.crowd.set_heading(id, point(-3.0, 0.0)).unwrap();
    assert_eq!(run.crowd.heading(id), Some(point(-1.0, 0.0)));
    run.finish(&grid, |_| {});
    assert!(run.crowd.heading(id).unwrap().distance(point(0.0, -1.0)) < 1e-9);
}

#[test]
fn tanks_fill_a_goal_and_come_to_rest() {
    let (grid, mut run) = (Grid::new(30, 15, EIGHT_WAY).unwrap(), Run::default());
    for at in 0..9 {
        run.start(
            &grid,
            tank(),
            RouteQuery::new(
                Cell::new(at % 3 * 2, 4 + at / 3 * 2),
                Goal::within(Cell::new(20, 7), 2.0),
            ),
        );
    }
    let seconds = run.finish(&grid, |_| {});
    assert!(run.at_goal() == 9 && seconds < 15.0, "{seconds} s");
    run.come_to_rest(&grid, 12.0);
}

#[test]
fn on_any_walled_map_a_tank_arrives_and_never_clips_a_wall() {
    for_seeds(100, |random| {
        let mut scene = Scene::new(random, EIGHT_WAY, Mix { walls: 200, ..Mix::default() }, 18, 1);
        let (mover, mut run) = (scene.movers[0].clone(), Run::default());
        let query = RouteQuery::new(scene.open_cell(&mover), scene.open_cell(&mover));
        let [a, b, c] = [(); 3].map(|()| [0.7, 3.0, 20.0, f64::INFINITY][scene.random.usize(..4)]);
        if run.finder.find(&scene.grid, &query).is_ok() {
            let handling = Handling::new().acceleration(a).braking(b).turn_rate(c);
            let id = run.start(&scene.grid, wide().handling(handling), query);
            run.finish(&scene.grid, |run| {
                let distance = distance_to_walls(&scene.grid, run.crowd.position(id).unwrap());
                assert!(distance > 0.399, "{distance}");
            });
            assert_eq!(run.at_goal(), 1, "{:?}", run.ends);
        }
    });
}
