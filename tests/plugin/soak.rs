//! Random play against the whole plugin. `TILEPATH_OPERATIONS` sets its length.

use std::collections::{BTreeMap, BTreeSet};

use bevy::ecs::{entity_disabling::Disabled, schedule::SingleThreadedExecutor};
use bevy_tilepath::tilepath::Formation;
use fastrand::Rng;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use crate::support::*;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

const SIDE: i32 = 20;
const MOST_AGENTS: usize = 30;
/// Once the world holds still, every order ends within this many frames of a tenth of a second. The slowest
/// agent walks a cell a second, and one of a crowd may take 160 cells' worth of time to give up.
const FRAMES_TO_SETTLE: usize = 2_400;

/// Bevy keeps about 9 kB for each, with its table. Under half of that is allowed, so that a leak still shows.
const BYTES_PER_ARCHETYPE: usize = 4_096;

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Frozen;

struct Soak {
    game: Game,
    random: Rng,
    level: Level,
    /// Each agent, and whether it has an order that has yet to end.
    agents: BTreeMap<Entity, bool>,
    /// Agents that were put somewhere, or that a wall fell on or beside. They may be in a wall until they are seen clear of one.
    excused: BTreeSet<Entity>,
    link: Entity,
    body: Entity,
    rocks: [Entity; 3],
    /// Where each agent was after the last frame, unless the game has moved it since.
    places: BTreeMap<Entity, Vec2>,
}

impl Soak {
    fn new(seed: u64) -> Self {
        let mut game = Game::with(
            PathfindingPlugin::default().budget([3_000, 60_000, 300][seed as usize % 3]),
        );
        game.world_mut().register_disabling_component::<Frozen>();
        let rocks = [(); 3].map(|()| game.spawn((Obstacle::default(), at(cell(-9, -9)))));
        let (level, link) =
            (game.level(&open_ground(SIDE as usize, SIDE as usize)), game.spawn(()));
        let body = game.spawn(NavBody::new(0.4));
        game.add_observer(|door: On<DoorReached>, mut walkers: Query<&mut Walker>| {
            walkers.get_mut(door.entity).unwrap().pass_door();
        });
        Self {
            body,
            game,
            random: Rng::with_seed(seed),
            level,
            link,
            rocks,
            places: default(),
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
                if texture == WALL {
                    self.excuse_those_near(place);
                }
            }
            (250..500, Some(agent)) => {
                let request = match random.u8(0..14) {
                    8 => PathRequest::to(place).wait_at_most(5.0),
                    9 => PathRequest::to(place).take_shortcuts().or_nearest(),
                    10 => PathRequest::to(other).then(place).or_nearest(),
                    11 => PathRequest::to(at(place).translation + 0.3 * TILE).exactly(),
                    12 => PathRequest::to(Goal::within(other, 4.0).at_least(2.0).in_sight()),
                    13 => PathRequest::to(place).fewest_turns(),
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
                let walker = Walker::new(1.0 + random.f32() * 9.0);
                let vehicle =
                    walker.acceleration(8.0).braking(12.0).turn_rate(5.0).turning_transform();
                let agent =
                    game.spawn((at(place), if random.u8(..4) == 0 { vehicle } else { walker }));
                match random.u8(0..6) {
                    0 => game.insert(agent, Occupant::default()),
                    1 => game.insert(agent, Occupant::default().following_closely()),
                    2 => game.insert(agent, Avoidance::new(0.3)),
                    3 => game.insert(agent, Avoidance::new(0.3).avoiding_occupants()),
                    _ => {}
                }
                self.agents.insert(agent, false);
                self.excused.insert(agent);
            }
            (550..570, Some(agent)) => {
                game.despawn(agent);
                self.agents.remove(&agent);
                self.places.remove(&agent);
                self.excused.remove(&agent);
            }
            (570..600, Some(agent)) => {
                game.insert(agent, at(place));
                self.places.remove(&agent);
                self.excused.insert(agent);
            }
            (600..630, Some(agent)) => {
                let profiles = [
                    Profile::new(),
                    Profile::new().forbid_terrain(WATER),
                    Profile::new().diagonals(Diagonals::Never),
                    Profile::new().climb(1, 2).slope_cost(1, 0),
                    Profile::new().turn_cost(1),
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
            (677..740, Some(agent)) => self.meddle_with(agent),
            (740..770, _) => {
                let rock = self.rocks[random.usize(..3)];
                game.insert(rock, at(place));
                self.excuse_those_near(place);
            }
            (770..780, _) => {
                let (entity, was_at) = match random.choice(self.rocks) {
                    Some(rock) if random.u8(..4) > 0 => (rock, game.position(rock)),
                    _ => (self.link, Vec2::NAN),
                };
                self.toggle(entity);
                self.excuse_those_near(cell(was_at.x as i32, was_at.y as i32));
            }
            (780..790, Some(_)) => {
                let members = random.choose_multiple(self.agents.keys().copied(), 5);
                self.agents.extend(members.iter().map(|&member| (member, true)));
                let squad = Squad::new(members, PathRequest::to(place).or_nearest());
                squad.formation(Formation::Wedge).keeping_together().apply(game.world_mut());
            }
            (790..810, _) => {
                let rules = [
                    TileRule::new(),
                    TileRule::new().door(),
                    TileRule::new().height(random.i16(0..4)),
                ];
                game.insert(self.level.tile(place), random.choice(rules).unwrap());
                // A door opens a wall, and any other rule closes it again.
                self.excuse_those_near(place);
            }
            (810..815, _) => game.insert(self.body, at(place)),
            _ => {
                let seconds = [0.0, 0.016, 0.016, 0.05, 0.1, random.f64()][random.usize(0..6)];
                self.frame(seconds);
            }
        }
    }

    fn excuse_those_near(&mut self, place: Cell) {
        let center = at(place).translation.xy() / TILE;
        let is_near =
            |agent: &&Entity| (self.game.position(**agent) - center).abs().max_element() < 1.0;
        self.excused.extend(self.agents.keys().filter(is_near));
    }

    /// An occupant that is put where every cell within its reach is taken can be given none.
    fn is_without_room(&self, agent: Entity) -> bool {
        let (game, nav) = (&self.game, self.game.nav());
        let held = game.world().get::<NavProfile>(agent);
        let profile = held.and_then(|it| nav.grid().find_profile(&it.0)).unwrap_or_default();
        let at = game.position(agent).round();
        let mut reach = vec![cell(at.x as i32, at.y as i32)];
        for index in 0.. {
            let Some(&place) = reach.get(index) else { return true };
            if nav.occupant(place).is_none_or(|holder| holder == agent) {
                break;
            }
            let next = nav.grid().moves(profile, place).map(|(next, _)| next);
            let new: Vec<_> = next.filter(|next| !reach.contains(next)).collect();
            reach.extend(new);
        }
        false
    }

    fn is_disabled(&self, entity: Entity) -> bool {
        self.game.has::<Disabled>(entity) || self.game.has::<Frozen>(entity)
    }

    fn toggle(&mut self, entity: Entity) {
        match self.random.bool() {
            _ if self.is_disabled(entity) => self.game.remove::<(Disabled, Frozen)>(entity),
            true => self.game.insert(entity, Disabled),
            false => self.game.insert(entity, Frozen),
        }
    }

    /// What Bevy lets a game do to any entity.
    fn meddle_with(&mut self, agent: Entity) {
        let game = &mut self.game;
        match self.random.u8(0..10) {
            0 => game.remove::<Path>(agent),
            1 => game.remove::<(OnFloor, PathStatus, Motion)>(agent),
            2 => game.remove::<NavProfile>(agent),
            3 => game.insert(agent, FinishStep),
            4 if game.has::<ChildOf>(agent) => game.remove::<ChildOf>(agent),
            4 => game.insert(agent, ChildOf(self.link)),
            5 if self.agents.len() < MOST_AGENTS => {
                let clone = game.world_mut().entity_mut(agent).clone_and_spawn();
                self.agents.insert(clone, self.agents[&agent]);
                self.excused.insert(clone);
            }
            6 => {
                game.remove::<(Occupant, Avoidance)>(agent);
                match self.random.u8(0..3) {
                    0 => game.insert(agent, Occupant::default()),
                    1 => game.insert(agent, Avoidance::new(0.3)),
                    _ => {}
                }
                // A crowd may have to put it somewhere else.
                self.places.remove(&agent);
                self.excused.insert(agent);
            }
            _ => self.toggle(agent),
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
        let has_link = nav.grid().links().next().is_some();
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
            let last = self.places.insert(agent, position).unwrap_or(position);
            if self.is_disabled(agent) {
                assert_eq!(position, last, "{agent} moved while it was disabled");
                continue;
            }
            if !has_link && !game.has::<Occupant>(agent) {
                let walk = f64::from(game.get::<Walker>(agent).speed) * seconds;
                // A free unit may be pushed too, by others and by a new wall.
                let most =
                    if game.has::<Avoidance>(agent) { 2.5 * walk + 0.5 } else { walk + 0.01 };
                assert!(
                    f64::from(position.distance(last)) <= most,
                    "{agent} jumped from {last} to {position}"
                );
            }
            let is_idle = matches!(
                game.status(agent),
                PathStatus::Idle { .. }
                    | PathStatus::Failed { .. }
                    | PathStatus::Arrived { .. }
                    | PathStatus::AlreadyThere { .. }
                    | PathStatus::ArrivedNearest { .. }
            );
            assert_eq!(is_idle, !has_order, "{agent} has the status {:?}", game.status(agent));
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
            if game.has::<Occupant>(agent) && !self.is_without_room(agent) {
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
        for &agent in self.agents.keys() {
            self.game.edit::<Walker>(agent).paused = false;
            self.game.remove::<(Disabled, Frozen)>(agent);
        }
        let has_settled = (0..FRAMES_TO_SETTLE).any(|_| {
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
            if done % 1_000 == 0 {
                self.settle();
            }
        }
    }
}

#[test]
fn random_play_breaks_no_promise() {
    let first = count("TILEPATH_FIRST_SEED", 0);
    for seed in first..first + count("TILEPATH_SEEDS", 3) {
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
    // Frames are so small here that handing their systems to threads would take half of the time.
    for (_, schedule) in soak.game.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    // Bevy never frees an archetype, and random play keeps finding new ones for a long time.
    let readings = [(); 10].map(|()| {
        soak.run(tenth);
        (live(), soak.game.world().archetypes().len())
    });
    println!("live bytes and archetypes after each tenth: {readings:?}");
    let [early, late] = [&readings[..5], &readings[5..]].map(|half| *half.iter().max().unwrap());
    let for_archetypes = (late.1 - early.1) * BYTES_PER_ARCHETYPE;
    assert!(late.0 < early.0 + early.0 / 10 + for_archetypes, "{readings:?}");
}
