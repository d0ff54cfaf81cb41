//! Plain walkers with limits on how they speed up, brake and turn.

use std::f64::consts::PI;

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY, Map},
    bodies::{angle_between, distance_to_walls},
    random::{Mix, Scene},
    seeds::for_seeds,
};

const TICK: f64 = 1.0 / 60.0;
const RATES: [f64; 4] = [7.0, 30.0, 60.0, 240.0];

/// Acceleration, braking and turn rate.
type Limits = [f64; 3];
const TANK: Limits = [2.0, 4.0, 2.0];

#[derive(Clone)]
struct Drive {
    vehicle: Vehicle,
    limits: Limits,
    pace: Pace,
    follower: Follower,
    position: Point,
    entered: Vec<usize>,
}

impl Drive {
    fn new(grid: &Grid, query: &RouteQuery, limits: Limits) -> Option<Self> {
        let route = Pathfinder::new().find(grid, query).ok()?;
        let position = grid.topology().center(route.start());
        let handling = Handling::new().acceleration(limits[0]).braking(limits[1]);
        Some(Self {
            vehicle: Vehicle::new(handling.turn_rate(limits[2])),
            limits,
            pace: Pace::new(4.0),
            follower: Follower::new(grid, route, position),
            position,
            entered: Vec::new(),
        })
    }

    /// Checks that it never speeds up or turns faster than it may.
    fn tick(&mut self, grid: &Grid, seconds: f64) -> Stride {
        let before = self.vehicle;
        let Self { vehicle, follower, position, entered, .. } = self;
        let enter = |step: Step| entered.push(step.index());
        let stride = vehicle.drive(grid, follower, position, seconds, self.pace, enter);
        assert!(vehicle.speed() - before.speed() <= self.limits[0] * seconds + 1e-6);
        let turned = angle_between(before.heading(), vehicle.heading());
        assert!(turned <= self.limits[2] * seconds + 5e-3, "it turned by {turned}");
        stride
    }

    /// The seconds until it stands. It must never brake harder than it may.
    fn finish(
        &mut self,
        grid: &Grid,
        tick: f64,
        mut each_tick: impl FnMut(&Self),
    ) -> (f64, Stride) {
        for ticks in 1..1_000_000 {
            let before = self.vehicle.speed();
            let stride = self.tick(grid, tick);
            let lost = before - self.vehicle.speed();
            assert!(lost <= self.limits[1] * tick + 0.07, "it lost {lost} at {:?}", self.position);
            each_tick(self);
            if !matches!(stride, Stride::Walking { .. }) {
                return (f64::from(ticks) * tick, stride);
            }
        }
        panic!("it never stands");
    }

    fn run(&mut self, grid: &Grid, seconds: f64) {
        (0..(seconds / TICK) as u32).for_each(|_| _ = self.tick(grid, TICK));
    }

    fn cell(&self, grid: &Grid) -> Cell {
        let floor = self.follower.reached().cell().floor;
        grid.topology().cell_at(self.position).unwrap().on_floor(floor)
    }

    fn distance_to_walls(&self, grid: &Grid) -> f64 {
        distance_to_walls(grid, (self.position, self.cell(grid).floor))
    }

    fn redirect(&mut self, grid: &Grid, query: RouteQuery) {
        let start = if self.vehicle.is_joining() {
            self.cell(grid)
        } else {
            self.follower.origin(grid, self.position)
        };
        let query = query.starting_at(start);
        if let Ok(route) = Pathfinder::new().find(grid, &query) {
            self.follower = Follower::new(grid, route, self.position);
            self.vehicle.take_up(grid, &query, &self.follower, self.position);
            self.entered.clear();
        }
    }
}

fn open(start: (i32, i32), goal: (i32, i32)) -> (Grid, RouteQuery) {
    let query = RouteQuery::new(Cell::new(start.0, start.1), Cell::new(goal.0, goal.1));
    (Grid::new(60, 40, EIGHT_WAY).unwrap(), query.any_angle(0.5))
}

#[test]
fn a_straight_run_takes_the_time_that_its_limits_allow() {
    let (grid, query) = open((0, 0), (20, 0));
    let mut drive = Drive::new(&grid, &query, TANK).unwrap();
    let (seconds, _) = drive.finish(&grid, TICK, |_| {});
    // It covers 4 cells in 2 seconds, 14 at full speed, and 2 in the last second.
    assert!((seconds - 6.5).abs() <= TICK * 1.01, "{seconds} s");
    assert_eq!((drive.position, drive.vehicle.speed()), (Point::new(20.0, 0.0), 0.0));
}

#[test]
fn it_turns_on_the_spot_before_it_sets_off() {
    let (grid, query) = open((9, 0), (0, 0));
    let mut drive = Drive::new(&grid, &query, TANK).unwrap();
    drive.tick(&grid, PI / 2.0 - 0.01);
    assert_eq!(drive.position, Point::new(9.0, 0.0));
    drive.tick(&grid, 1.01);
    assert!(drive.position.distance(Point::new(8.0, 0.0)) < 1e-6);
}

#[test]
fn it_rounds_a_corner_without_stopping() {
    let map = Map::new("S...../#####./#####./#####G", FOUR_WAY);
    let mut drive = Drive::new(&map.grid, &map.query(), TANK).unwrap();
    let mut nearest = (f64::INFINITY, 0.0);
    drive.finish(&map.grid, TICK, |drive| {
        let distance = drive.position.distance(Point::new(5.0, 0.0));
        nearest = if distance < nearest.0 { (distance, drive.vehicle.speed()) } else { nearest };
    });
    assert!(nearest.0 > 0.19 && nearest.1 > 0.95, "{nearest:?}");
}

#[test]
fn it_stops_exactly_before_a_link_and_before_a_cut() {
    let mut map = Map::new("S.......#........G", FOUR_WAY);
    map.grid.add_link(Link::one_way(Cell::new(7, 0), Cell::new(9, 0), 1)).unwrap();
    let mut drive = Drive::new(&map.grid, &map.query(), TANK).unwrap();
    drive.pace = drive.pace.stops_at_links(true);
    assert!(matches!(drive.finish(&map.grid, TICK, |_| {}).1, Stride::AtLink { .. }));
    assert_eq!(drive.position, Point::new(7.0, 0.0));
    drive.position = drive.follower.advance().unwrap().point();
    map.grid.set_blocked(Cell::new(15, 0), true).unwrap();
    drive.follower.check(&map.grid);
    assert!(matches!(drive.finish(&map.grid, TICK, |_| {}).1, Stride::Halted { .. }));
    assert_eq!(drive.position, Point::new(14.0, 0.0));
}

#[test]
fn it_keeps_its_speed_onto_a_new_route_in_any_direction() {
    for goal in [(59, 20), (59, 27), (40, 39), (15, 0), (0, 20)] {
        let (grid, query) = open((2, 20), (59, 21));
        let mut drive = Drive::new(&grid, &query, TANK).unwrap();
        drive.run(&grid, 4.3);
        drive.redirect(&grid, open((0, 0), goal).1);
        for _ in 0..60 {
            drive.tick(&grid, TICK);
            assert!(drive.vehicle.speed() > 3.99, "toward {goal:?}");
        }
        drive.finish(&grid, TICK, |_| {});
        assert_eq!(drive.position, Point::new(goal.0.into(), goal.1.into()));
        assert!(drive.entered.iter().copied().eq(1..=drive.follower.route().step_count()));
    }
}

#[test]
fn a_chaser_that_plans_again_and_again_keeps_its_speed() {
    let (grid, query) = open((0, 5), (50, 10));
    let mut drive = Drive::new(&grid, &query, TANK).unwrap();
    drive.run(&grid, 2.1);
    for y in 10..35 {
        drive.redirect(&grid, open((0, 0), (55, y)).1);
        drive.run(&grid, 0.23);
        assert!(drive.vehicle.speed() > 3.99);
    }
}

#[test]
fn a_swing_keeps_off_avoided_cells_and_stops_for_a_new_wall() {
    let (mut grid, query) = open((2, 20), (59, 20));
    let mut drive = Drive::new(&grid, &query, TANK).unwrap();
    drive.run(&grid, 4.0);
    let lava = Area::new(Cell::new(16, 0), Cell::new(20, 39));
    let mut wary = drive.clone();
    wary.redirect(&grid, open((0, 0), (0, 21)).1.avoid(lava.cells()));
    drive.redirect(&grid, open((0, 0), (0, 21)).1);
    for _ in 0..900 {
        wary.tick(&grid, TICK);
        assert!(wary.position.x < 15.1);
    }
    assert!(wary.follower.is_finished());
    lava.cells().for_each(|cell| grid.set_blocked(cell, true).unwrap());
    assert!(matches!(drive.tick(&grid, TICK), Stride::Halted { .. }));
}

#[test]
fn absurd_numbers_neither_hang_it_nor_lose_it() {
    let map = Map::new("S...../#####./G.....", FOUR_WAY);
    let numbers = [f64::NAN, -1.0, 0.0, 1e-300, 1.0, 1e300, f64::INFINITY];
    for [limit, speed, seconds] in
        numbers.map(|a| numbers.map(|b| numbers.map(|c| [a, b, c]))).concat().concat()
    {
        let Drive { mut follower, mut position, .. } =
            Drive::new(&map.grid, &map.query(), TANK).unwrap();
        let mut vehicle =
            Vehicle::new(Handling::new().acceleration(limit).braking(limit).turn_rate(limit));
        vehicle.drive(&map.grid, &mut follower, &mut position, seconds, Pace::new(speed), |_| {});
        assert!(follower.is_on_course(&map.grid, position), "{limit} {speed} {seconds}");
        assert!(vehicle.speed().is_finite() && vehicle.heading().is_finite());
    }
}

fn any_limits(scene: &mut Scene) -> Limits {
    [(); 3].map(|()| [0.7, 3.0, 20.0, f64::INFINITY][scene.random.usize(..4)])
}

#[test]
fn on_any_map_it_keeps_to_its_route_and_its_limits_at_any_frame_rate() {
    for_seeds(300, |random| {
        let mut scene = Scene::either(random, 16);
        let mover = scene.mover();
        let query = RouteQuery::new(scene.open_cell(&mover), scene.open_cell(&mover));
        let query = query.profile(mover.id).straightened();
        let query = if scene.random.bool() { query.any_angle(0.3) } else { query };
        let limits = any_limits(&mut scene);
        let Some(mut start) = Drive::new(&scene.grid, &query, limits) else { return };
        let is_dear = start.follower.route().cost() > 100.0;
        start.pace = Pace::new(6.0).slowed_by_cost(scene.random.bool() && !is_dear);
        let grid = &scene.grid;
        let times = RATES.map(|rate| {
            let mut drive = start.clone();
            let check = |drive: &Drive| assert!(drive.follower.is_on_course(grid, drive.position));
            let mut seconds = 0.0;
            while !drive.follower.is_finished() {
                let (taken, stride) = drive.finish(grid, 1.0 / rate, check);
                assert!(matches!(stride, Stride::AtDoor { .. } | Stride::Finished { .. }));
                drive.follower.open_door();
                seconds += taken;
            }
            let route = drive.follower.route();
            assert_eq!(drive.position, grid.topology().center(route.end()));
            assert!(drive.entered.iter().copied().eq(1..=route.step_count()));
            seconds
        });
        // Each stop ends a tick.
        let stops = 1 + start.follower.route().steps().filter(|step| step.door().is_some()).count();
        for (seconds, rate) in times.into_iter().zip(RATES) {
            assert!((seconds - times[3]).abs() <= stops as f64 / rate + 0.02, "{times:?}");
        }
    });
}

fn walled_scene(random: fastrand::Rng) -> Scene {
    Scene::new(random, EIGHT_WAY, Mix { walls: 150, ..Mix::default() }, 24, 1)
}

fn any_query(scene: &mut Scene) -> RouteQuery {
    let mover = scene.movers[0].clone();
    let query = RouteQuery::new(scene.open_cell(&mover), scene.open_cell(&mover));
    if scene.random.bool() { query.any_angle(0.5) } else { query }
}

#[test]
fn its_corners_never_clip_a_wall() {
    for_seeds(150, |random| {
        let mut scene = walled_scene(random);
        let (query, limits) = (any_query(&mut scene), any_limits(&mut scene));
        let Some(start) = Drive::new(&scene.grid, &query, limits) else { return };
        for rate in RATES {
            start.clone().finish(&scene.grid, 1.0 / rate, |drive| {
                assert!(drive.distance_to_walls(&scene.grid) > 0.5 - 1e-3);
            });
        }
    });
}

#[test]
fn new_routes_at_any_moment_never_take_it_into_a_wall() {
    for_seeds(150, |random| {
        let mut scene = walled_scene(random);
        let (query, limits) = (any_query(&mut scene), any_limits(&mut scene));
        let Some(mut drive) = Drive::new(&scene.grid, &query, limits) else { return };
        let tick = 1.0 / RATES[scene.random.usize(..4)];
        for turn in 0.. {
            if turn < 300 && scene.random.f64() < tick {
                let query = any_query(&mut scene);
                drive.redirect(&scene.grid, query);
            }
            let stride = drive.tick(&scene.grid, tick);
            let distance = drive.distance_to_walls(&scene.grid);
            assert!(distance > 0.4, "{distance} at {:?}", drive.position);
            match stride {
                Stride::Finished { .. } if turn >= 300 => break,
                Stride::Halted { .. } => panic!("nothing has closed its way"),
                _ => assert!(turn < 100_000, "it never arrives"),
            }
        }
    });
}

#[test]
fn it_brakes_for_a_door_and_goes_on_with_leave() {
    let mut map = Map::new("S.........G", FOUR_WAY);
    map.grid.set_edge(Cell::new(6, 0), Cell::new(7, 0), Edge::Door).unwrap();
    let mut drive = Drive::new(&map.grid, &map.query(), TANK).unwrap();
    let (_, stride) = drive.finish(&map.grid, TICK, |_| {});
    drive.run(&map.grid, 1.0);
    assert!(matches!(stride, Stride::AtDoor { .. }) && drive.position == Point::new(6.0, 0.0));
    drive.follower.open_door();
    drive.finish(&map.grid, TICK, |_| {});
    assert!(drive.follower.is_finished());
}

#[test]
fn a_seam_costs_it_no_time() {
    let mut grid = Grid::new(40, 30, EIGHT_WAY).unwrap();
    grid.set_wrap(Wrap::Both).unwrap();
    let [within, across] = [Cell::new(5, 5), Cell::new(34, 24)].map(|start| {
        let goal = Cell::new((start.x + 12) % 40, (start.y + 12) % 30);
        let mut drive = Drive::new(&grid, &RouteQuery::new(start, goal), TANK).unwrap();
        drive.finish(&grid, TICK, |drive| assert!(grid.area().contains(drive.cell(&grid)))).0
    });
    assert!((within - across).abs() <= TICK, "{within} s and {across} s");
}
