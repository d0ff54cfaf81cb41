//! Random play against the whole plugin. `TILEPATH_OPERATIONS` sets its length.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use crate::support::*;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

const SIDE: i32 = 20;
const MOST_AGENTS: usize = 30;

struct Soak {
    game: Game,
    random: Rng,
    level: Level,
    /// Each agent, and whether it has an order that has yet to end.
    agents: BTreeMap<Entity, bool>,
    /// Agents that were put somewhere, or that a wall fell on or beside. They may be in a wall until they are seen clear of one.
    excused: BTreeSet<Entity>,
    link: Entity,
}

impl Soak {
    fn new(seed: u64) -> Self {
        let mut game =
            Game::with(PathfindingPlugin::default().budget([3_000, 60_000][seed as usize % 2]));
        let (level, link) =
            (game.level(&open_ground(SIDE as usize, SIDE as usize)), game.spawn(()));
        Self {
            game,
            random: Rng::with_seed(seed),
            level,
            link,
            agents: default(),
            excused: default(),
        }
    }

    fn any_cell(&mut self) -> Cell {
        cell(self.random.i32(0..SIDE), self.random.i32(0..SIDE))
    }

    fn operate(&mut self) {
        let (place, other) = (self.any_cell(), self.any_cell());
        let (agent, peer) = (
            self.random.choice(self.agents.keys()).copied(),
            self.random.choice(self.agents.keys()).copied(),
        );
        let (game, random) = (&mut self.game, &mut self.random);
        match (random.u32(0..1000), agent) {
            (0..250, _) => {
                let texture = random.choice([0, 0, 0, 0, 4, 20, WALL, WALL]).unwrap();
                game.edit::<TileTextureIndex>(self.level.tile(place)).0 = texture;
                let is_near = |agent: &&Entity| {
                    (game.position(**agent) - at(place).translation.xy() / TILE).abs().max_element()
                        < 1.0
                };
                self.excused.extend(self.agents.keys().filter(is_near).filter(|_| texture == WALL));
            }
            (250..500, Some(agent)) => {
                let request = match random.u8(0..8) {
                    0 => PathRequest::to(Goal::beside(peer.unwrap_or(agent))),
                    1 => PathRequest::to(place).any_angle(0.3),
                    2 => PathRequest::to(Goal::any_of([place, other])),
                    3 => PathRequest::to(place),
                    _ => PathRequest::to(place).or_nearest(),
                };
                game.insert(agent, request);
                self.agents.insert(agent, true);
            }
            (500..550, _) if self.agents.len() < MOST_AGENTS => {
                let agent = game.spawn((at(place), Walker::new(1.0 + random.f32() * 9.0)));
                match random.u8(0..3) {
                    0 => game.insert(agent, Occupant::default()),
                    1 => game.insert(agent, Avoidance::new(0.3)),
                    _ => {}
                }
                self.agents.insert(agent, false);
                self.excused.insert(agent);
            }
            (550..570, Some(agent)) => {
                game.despawn(agent);
                self.agents.remove(&agent);
                self.excused.remove(&agent);
            }
            (570..600, Some(agent)) => {
                game.insert(agent, at(place));
                self.excused.insert(agent);
            }
            (600..630, Some(agent)) => {
                let profiles = [
                    Profile::new(),
                    Profile::new().forbid_terrain(WATER),
                    Profile::new().diagonals(Diagonals::Never),
                ];
                game.insert(agent, NavProfile(random.choice(profiles).unwrap()));
            }
            (630..650, Some(agent)) => game.edit::<Walker>(agent).paused = random.u8(0..3) == 0,
            (650..665, Some(agent)) => {
                game.remove::<PathRequest>(agent);
                self.agents.insert(agent, false);
            }
            (665..675, _) => game.insert(self.link, NavLink::two_way(place, other, 1)),
            (675..677, _) => {
                game.despawn(self.level.map);
                if random.bool() {
                    self.frame(0.05);
                }
                self.level = self.game.level(&open_ground(SIDE as usize, SIDE as usize));
            }
            _ => {
                let seconds = [0.0, 0.016, 0.016, 0.05, 0.1, random.f64()][random.usize(0..6)];
                self.frame(seconds);
            }
        }
    }

    fn frame(&mut self, seconds: f64) {
        self.game.set_frame(seconds);
        self.game.update();
        let (log, game) =
            (std::mem::take(&mut *self.game.world_mut().resource_mut::<Log>()), &self.game);
        for (agent, end) in log.ends {
            assert_eq!(
                self.agents.insert(agent, false),
                Some(true),
                "an order of {agent} ended twice: {end:?}"
            );
        }
        let Some(nav) = game.grids().single() else { return };
        let is_wall = |cell| nav.grid().tile(cell).blocked;
        for (agent, cell) in log.entered {
            assert!(
                !is_wall(cell) || self.excused.contains(&agent),
                "{agent} entered the wall at {cell}"
            );
        }
        let mut taken = Vec::<Vec2>::new();
        for (&agent, &has_order) in &self.agents {
            assert_eq!(game.has::<PathRequest>(agent), has_order, "the order of {agent} was lost");
            let position = game.position(agent);
            let touched = [
                position.floor(),
                position.ceil(),
                position.floor().with_x(position.x.ceil()),
                position.ceil().with_x(position.x.floor()),
            ];
            let to_cell = |at: Vec2| cell(at.x as i32, at.y as i32);
            if !touched.map(to_cell).into_iter().any(is_wall) {
                self.excused.remove(&agent);
            }
            assert!(
                self.excused.contains(&agent) || !is_wall(to_cell(position.round())),
                "{agent} is in a wall at {position}"
            );
            if game.has::<Occupant>(agent) {
                assert!(
                    taken.iter().all(|other| other.distance(position) > 0.49),
                    "{agent} overlaps another at {position}"
                );
                taken.push(position);
            }
        }
    }

    /// With no more meddling, every order comes to an end.
    fn settle(&mut self) {
        self.agents.keys().for_each(|&agent| self.game.edit::<Walker>(agent).paused = false);
        let has_settled = (0..1500).any(|_| {
            self.frame(0.1);
            self.agents.values().all(|has_order| !has_order)
        });
        let open = self.agents.iter().filter(|(_, has_order)| **has_order);
        let open: Vec<_> = open
            .map(|(&agent, _)| {
                (
                    agent,
                    self.game.status(agent),
                    self.game.position(agent),
                    self.game.get::<PathRequest>(agent).goal(),
                )
            })
            .collect();
        assert!(has_settled, "these never ended: {open:?}");
    }

    fn run(&mut self, operations: u64) {
        for done in 1..=operations {
            self.operate();
            if done % 2_000 == 0 {
                self.settle();
            }
        }
    }
}

#[test]
fn random_play_breaks_no_promise() {
    let first = count("TILEPATH_FIRST_SEED", 0);
    for seed in first..first + count("TILEPATH_SEEDS", 2) {
        println!("seed {seed}");
        Soak::new(seed).run(4_000);
    }
}

/// Other tests would disturb the count of bytes, so this one runs alone.
#[test]
#[ignore = "run it alone"]
fn long_play_takes_no_more_memory() {
    let live = || ALLOCATOR.stats().bytes_allocated - ALLOCATOR.stats().bytes_deallocated;
    let (mut soak, tenth) =
        (Soak::new(count("TILEPATH_FIRST_SEED", 1)), count("TILEPATH_OPERATIONS", 40_000) / 10);
    let bytes = [(); 10].map(|()| {
        soak.run(tenth);
        live()
    });
    println!("live bytes after each tenth: {bytes:?}");
    let [early, late] = [&bytes[..5], &bytes[5..]].map(|half| *half.iter().max().unwrap());
    assert!(late < early + early / 10, "{bytes:?}");
}
