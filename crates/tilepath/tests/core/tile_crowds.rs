//! Agents that never share a tile.

use std::collections::{BTreeMap, BTreeSet};

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY, Map},
    random::{Scene, for_seeds},
};

#[derive(Default)]
struct Run {
    crowd: TileCrowd,
    finder: Pathfinder,
    profiles: BTreeMap<AgentId, ProfileId>,
    under_orders: BTreeSet<AgentId>,
    endings: BTreeMap<AgentId, CrowdEvent>,
}

impl Run {
    fn add(
        &mut self,
        grid: &Grid,
        cell: Cell,
        profile: ProfileId,
        agent: CrowdAgent,
    ) -> Option<AgentId> {
        let id = self.crowd.add(grid, cell, agent.profile(profile)).ok()?;
        self.profiles.insert(id, profile);
        Some(id)
    }

    fn walker(&mut self, grid: &Grid, from: Cell, to: Cell, speed: f64) -> AgentId {
        let id =
            self.add(grid, from, ProfileId::default(), CrowdAgent::new(Pace::new(speed))).unwrap();
        self.send(grid, id, to);
        id
    }

    fn send(&mut self, grid: &Grid, id: AgentId, goal: Cell) {
        let query = RouteQuery::new(self.crowd.cell(id).unwrap(), goal)
            .profile(self.profiles[&id])
            .escape();
        if let Ok(route) = self.finder.find(grid, &query) {
            self.crowd.send(id, &query, route).unwrap();
            self.under_orders.insert(id);
        }
    }

    /// Checks from positions alone that no two bodies overlap, and that no order ends twice.
    fn tick(&mut self, grid: &Grid, seconds: f64) {
        for event in self.crowd.tick(grid, seconds) {
            if matches!(
                event,
                CrowdEvent::Arrived { .. } | CrowdEvent::Blocked { .. } | CrowdEvent::Failed { .. }
            ) {
                assert!(self.under_orders.remove(&event.agent()), "an order ends once");
                self.endings.insert(event.agent(), *event);
            }
        }
        let bodies = self.profiles.iter().map(|(&id, &profile)| {
            let ((at, floor), size) = (
                self.crowd.position(grid, id).unwrap(),
                f64::from(grid.profile(profile).unwrap().footprint()),
            );
            assert_eq!(self.crowd.occupant(self.crowd.cell(id).unwrap()), Some(id));
            (at + Point::new(0.5, 0.5) * size, size, floor)
        });
        let bodies: Vec<_> = bodies.collect();
        for (at, a) in bodies.iter().enumerate() {
            // A diagonal may pass one neighbour at the distance of a corner.
            let least = |b: &(Point, f64, i32)| (a.1 + b.1) / 2.0 * 0.707;
            assert!(
                bodies[..at].iter().all(|b| a.2 != b.2 || a.0.distance(b.0) >= least(b)),
                "two bodies overlap"
            );
        }
    }

    fn finish(&mut self, grid: &Grid) -> usize {
        for _ in 0..20_000 {
            if self.under_orders.is_empty() {
                return self
                    .endings
                    .values()
                    .filter(|event| matches!(event, CrowdEvent::Arrived { .. }))
                    .count();
            }
            self.tick(grid, 0.1);
        }
        panic!("{} orders never end", self.under_orders.len());
    }
}

#[test]
fn two_trade_places_in_a_corridor_with_one_nook() {
    for speeds in [[3.0, 3.0], [1.0, 7.0], [7.0, 1.0]] {
        let (map, mut run) = (Map::new("A...B/##.##", FOUR_WAY), Run::default());
        run.walker(&map.grid, map.at('A'), map.at('B'), speeds[0]);
        run.walker(&map.grid, map.at('B'), map.at('A'), speeds[1]);
        assert_eq!(run.finish(&map.grid), 2);
    }
}

#[test]
fn a_dead_end_is_emptied_for_one_who_must_reach_its_far_end() {
    let (map, mut run) = (Map::new("...#####/S...abcG/...#####", FOUR_WAY), Run::default());
    for symbol in "abcG".chars() {
        run.add(&map.grid, map.at(symbol), ProfileId::default(), CrowdAgent::new(Pace::new(2.0)));
    }
    let id = run.walker(&map.grid, map.at('S'), map.at('G'), 3.0);
    assert_eq!((run.finish(&map.grid), run.crowd.cell(id)), (1, Some(map.at('G'))));
}

#[test]
fn one_who_holds_ground_is_gone_round_or_named() {
    for (text, arrives) in [("S.H.G/.###./.....", true), ("S.H.G/#####/.....", false)] {
        let (map, mut run) = (Map::new(text, FOUR_WAY), Run::default());
        let holder = run.add(
            &map.grid,
            map.at('H'),
            ProfileId::default(),
            CrowdAgent::new(Pace::new(3.0)).holds_ground(true),
        );
        let id = run.walker(&map.grid, map.at('S'), map.at('G'), 3.0);
        assert_eq!(run.finish(&map.grid), usize::from(arrives));
        assert!(
            arrives || matches!(run.endings[&id], CrowdEvent::Blocked { by, .. } if by == holder)
        );
        assert_eq!(run.crowd.cell(holder.unwrap()), Some(map.at('H')));
    }
}

#[test]
fn an_impossible_pass_ends_as_blocked() {
    let (map, mut run) = (Map::new("S..G", FOUR_WAY), Run::default());
    let other =
        run.add(&map.grid, map.at('G'), ProfileId::default(), CrowdAgent::new(Pace::new(3.0)));
    let id = run.walker(&map.grid, map.at('S'), map.at('G'), 3.0);
    run.finish(&map.grid);
    assert!(matches!(run.endings[&id], CrowdEvent::Blocked { by, .. } if by == other));
}

#[test]
fn a_group_settles_round_its_goal_and_comes_to_rest() {
    for (topology, goal) in [
        (FOUR_WAY, Cell::new(30, 12)),
        (EIGHT_WAY, Cell::new(30, 12)),
        (EIGHT_WAY, Cell::new(27, 9)),
        (Topology::Hex(HexLayout::RowOdd), Cell::new(30, 12)),
        (Topology::Staggered(Diagonals::BothSidesOpen), Cell::new(30, 12)),
    ] {
        let (grid, mut run) = (Grid::new(40, 24, topology).unwrap(), Run::default());
        let ids: Vec<_> =
            (0..60).map(|at| run.walker(&grid, Cell::new(at % 6, at / 6 + 7), goal, 4.0)).collect();
        assert_eq!(run.finish(&grid), 60);
        (0..10).for_each(|_| run.tick(&grid, 0.1));
        let distances = ids
            .iter()
            .map(|&id| run.crowd.position(&grid, id).unwrap().0.distance(topology.center(goal)));
        // A full disc of 60 cells has a radius of 4.4, and its cells lie 2.9 from the centre on average.
        let (mean, most) = (distances.clone().sum::<f64>() / 60.0, distances.fold(0.0, f64::max));
        assert!(mean < 4.0 && most < 1.6 * 4.4, "{mean} and {most} on {topology:?}");
        assert!(run.crowd.tick(&grid, 1.0).is_empty());
    }
}

#[test]
fn one_added_on_another_gets_the_nearest_free_cell_on_its_side_of_the_wall() {
    let (map, mut crowd) = (Map::new(".S#.", FOUR_WAY), TileCrowd::new());
    let mut add = || {
        crowd
            .add(&map.grid, map.at('S'), CrowdAgent::new(Pace::new(1.0)))
            .map(|id| crowd.cell(id).unwrap().x)
    };
    assert_eq!([add(), add()], [Ok(1), Ok(0)]);
    assert!(matches!(add(), Err(CrowdError::NoRoom { .. })));
}

#[test]
fn a_lone_agent_takes_its_routes_time_at_any_tick() {
    for seconds in [0.016, 0.1, 0.5] {
        let (grid, mut run) = (Grid::new(21, 1, FOUR_WAY).unwrap(), Run::default());
        run.walker(&grid, Cell::new(0, 0), Cell::new(20, 0), 7.0);
        let ticks =
            (1..).find(|_| (run.tick(&grid, seconds), run.under_orders.is_empty()).1).unwrap();
        assert!(
            (f64::from(ticks) * seconds - 20.0 / 7.0).abs() <= seconds,
            "{ticks} ticks of {seconds}"
        );
    }
}

#[test]
fn two_pass_through_a_link_from_both_ends() {
    let (mut map, mut run) = (Map::new("A.P#Q.B/#.###.#", FOUR_WAY), Run::default());
    map.grid.add_link(Link::two_way(map.at('P'), map.at('Q'), 1)).unwrap();
    run.walker(&map.grid, map.at('A'), map.at('B'), 3.0);
    run.walker(&map.grid, map.at('B'), map.at('A'), 3.0);
    assert_eq!(run.finish(&map.grid), 2);
}

#[test]
fn a_large_agent_clears_small_ones_from_its_way() {
    let (mut map, mut run) = (
        Map::new("....####..../S...ab....G./....cd....../....####....", EIGHT_WAY),
        Run::default(),
    );
    let big = map.grid.add_profile(Profile::new().size(2)).unwrap();
    "abcd".chars().for_each(|symbol| {
        _ = run.add(
            &map.grid,
            map.at(symbol),
            ProfileId::default(),
            CrowdAgent::new(Pace::new(3.0)),
        )
    });
    let id = run.add(&map.grid, map.at('S'), big, CrowdAgent::new(Pace::new(2.0))).unwrap();
    run.send(&map.grid, id, map.at('G'));
    assert_eq!(run.finish(&map.grid), 1);
}

#[test]
fn everyone_gets_through_the_doors_of_crowded_rooms() {
    for_seeds(4, |mut random| {
        let wall =
            |cell: Cell| cell.x % 6 == 0 && cell.y % 6 != 3 || cell.y % 6 == 0 && cell.x % 12 != 2;
        let area = Area::new(Cell::new(1, 1), Cell::new(23, 23));
        let grid =
            Grid::from_fn(
                area,
                FOUR_WAY,
                |cell| if wall(cell) { Tile::BLOCKED } else { Tile::OPEN },
            )
            .unwrap();
        let (mut run, mut cells) =
            (Run::default(), area.cells().filter(|&cell| !wall(cell)).collect::<Vec<_>>());
        random.shuffle(&mut cells);
        (0..60).for_each(|at| {
            _ = run.walker(&grid, cells[at], cells[at + 100], 1.0 + 3.0 * random.f64())
        });
        assert_eq!(run.finish(&grid), 60);
    });
}

#[test]
fn nothing_makes_two_overlap_or_an_order_go_on_for_ever() {
    for_seeds(60, |random| {
        let (mut scene, mut run) = (Scene::mixed(random, 12), Run::default());
        for _ in 0..150 {
            let (mover, id) = (scene.mover(), scene.random.choice(run.profiles.keys().copied()));
            let (cell, random) = (scene.open_cell(&mover), &mut scene.random);
            let pace = Pace::new([0.0, 1.0, 3.0, 3.0, 9.0, 9.0][random.usize(..6)]);
            let agent =
                CrowdAgent::new(pace).holds_ground(random.u8(..8) == 0).priority(random.u8(..2));
            match (random.u8(..14), id) {
                (0..3, _) => _ = run.add(&scene.grid, cell, mover.id, agent),
                (3, Some(id)) => {
                    run.crowd.remove(id).unwrap();
                    run.profiles.remove(&id);
                    run.under_orders.remove(&id);
                }
                (4, Some(id)) => _ = run.crowd.teleport(&scene.grid, id, cell),
                (5, Some(id))
                    if run.crowd.configure(&scene.grid, id, agent.profile(mover.id)).is_ok() =>
                {
                    run.profiles.insert(id, mover.id);
                    run.crowd.stop(id).unwrap();
                    run.under_orders.remove(&id);
                }
                (6, _) => scene.edit(),
                (_, Some(id)) => run.send(&scene.grid, id, cell),
                _ => {}
            }
            run.tick(&scene.grid, [0.0, 0.02, 0.1, 0.4][scene.random.usize(..4)]);
        }
        for (id, profile) in run.profiles.clone() {
            run.crowd
                .configure(&scene.grid, id, CrowdAgent::new(Pace::new(5.0)).profile(profile))
                .unwrap();
        }
        run.finish(&scene.grid);
    });
}
