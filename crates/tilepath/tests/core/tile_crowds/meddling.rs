//! Crowds on any map, in which the game changes anything at any time.

use tilepath::*;

use super::run::*;
use crate::{ascii::FOUR_WAY, random::Scene, seeds::for_seeds};

fn any_agent(random: &mut fastrand::Rng) -> CrowdAgent {
    let speed = [0.0, 1.0, 3.0, 3.0, 9.0, 9.0, f64::INFINITY][random.usize(..7)];
    let pace =
        Pace::new(speed).slowed_by_cost(random.u8(..8) == 0).stops_at_links(random.u8(..4) == 0);
    let agent = CrowdAgent::new(pace).holds_ground(random.u8(..8) == 0);
    agent.priority(random.u8(..2)).follows_closely(random.bool())
}

pub fn meddle(scene: &mut Scene, run: &mut Run) {
    let mover = scene.mover();
    let id = scene.random.choice(run.profiles.keys().copied());
    let cell = scene.open_cell(&mover);
    let agent = any_agent(&mut scene.random);
    let (grid, random) = (&scene.grid, &mut scene.random);
    match (random.u8(..32), id) {
        (0..7, _) => _ = run.add_as(grid, cell, mover.id, agent),
        (7, Some(id)) => {
            run.crowd.remove(id).unwrap();
            run.profiles.remove(&id);
            run.under_orders.remove(&id);
        }
        (8, Some(id)) => _ = run.crowd.teleport(grid, id, cell),
        (9, Some(id)) if run.crowd.configure(grid, id, agent.profile(mover.id)).is_ok() => {
            run.profiles.insert(id, mover.id);
            run.crowd.stop(id).unwrap();
            run.under_orders.remove(&id);
        }
        (10..13, Some(id)) => _ = run.crowd.configure(grid, id, agent.profile(run.profiles[&id])),
        (13, Some(id)) => run.crowd.finish_link(id).and(run.crowd.open_door(id)).unwrap(),
        (14, Some(id)) => {
            _ = run.crowd.step(grid, id, run.cell(id).offset(random.i32(-1..2), random.i32(-1..2)))
        }
        (15, _) => run.crowd.set_traffic(random.bool()),
        (16..19, _) => scene.edit(),
        (19, Some(id)) => _ = run.send(grid, id, Goal::beside(cell)),
        (20, Some(id)) => {
            _ = run.ask(grid, id, RouteQuery::new(run.cell(id), cell).or_nearest().any_angle(0.3))
        }
        (21..24, Some(id)) => {
            _ = run.send(grid, id, Goal::within(grid.area().min_cell().offset(2, 2), 1.5))
        }
        (_, Some(id)) => _ = run.send(grid, id, cell),
        _ => {}
    }
}

#[test]
fn nothing_makes_two_overlap_or_an_order_go_on_for_ever() {
    for_seeds(200, |random| {
        let mut scene = Scene::either(random, 12);
        let mut run = Run::default();
        for _ in 0..200 {
            meddle(&mut scene, &mut run);
            run.tick(&scene.grid, [0.0, 0.02, 0.02, 0.1, 0.4][scene.random.usize(..5)]);
        }
        for (id, profile) in run.profiles.clone() {
            // The grid may have lost the profile, or have shrunk away from under it.
            _ = run.crowd.configure(&scene.grid, id, pace(5.0).profile(profile));
            run.crowd.open_door(id).and(run.crowd.finish_link(id)).unwrap();
        }
        run.door_seconds = Some(0.3);
        run.finish(&scene.grid);
        run.rest(&scene.grid);
    });
}

#[test]
fn a_copy_of_a_crowd_on_a_copy_of_its_grid_has_the_same_future() {
    for_seeds(20, |random| {
        let mut scene = Scene::mixed(random, 12);
        let mut run = Run::default();
        for _ in 0..100 {
            meddle(&mut scene, &mut run);
            run.tick(&scene.grid, 0.02);
        }
        let mut copy = run.crowd.clone();
        let grid = scene.grid.clone();
        for _ in 0..100 {
            assert_eq!(copy.tick(&grid, 0.1), run.crowd.tick(&scene.grid, 0.1));
        }
    });
}

#[test]
fn a_crowd_goes_on_across_a_resize() {
    let mut grid = Grid::new(12, 4, FOUR_WAY).unwrap();
    let mut run = Run::default();
    for from in Area::new(Cell::new(0, 0), Cell::new(2, 3)).cells() {
        run.walker(&grid, from, from.offset(6, 0), pace(3.0));
        run.walker(&grid, from.offset(6, 0), from, pace(4.0));
    }
    let stray = run.walker(&grid, Cell::new(11, 0), Cell::new(11, 3), pace(0.5));
    for (corner, ticks) in [(Cell::new(-7, -3), 5), (Cell::new(0, 0), 4), (Cell::new(-1, -9), 3)] {
        (0..ticks).for_each(|_| _ = run.tick(&grid, 0.1));
        grid.resize(Area::new(corner, Cell::new(9, 5))).unwrap();
    }
    assert_eq!(run.finish(&grid), 24);
    assert!(matches!(run.endings[&stray], CrowdEvent::Failed { .. }));
}

#[test]
fn no_tick_or_speed_is_too_strange() {
    let grid = Grid::new(6, 1, FOUR_WAY).unwrap();
    for speed in [f64::NAN, -1.0, 1e-300] {
        let mut run = Run::default();
        let strange = run.walker(&grid, Cell::new(1, 0), Cell::new(5, 0), pace(speed));
        let other = run.walker(&grid, Cell::new(5, 0), Cell::new(0, 0), pace(5.0));
        for seconds in [f64::NAN, -1.0, 1e-300, f64::INFINITY, f64::MAX, 1e9, 1e9] {
            run.tick(&grid, seconds);
        }
        assert_eq!(run.blocker(other), Some(strange), "{speed}");
    }
}
