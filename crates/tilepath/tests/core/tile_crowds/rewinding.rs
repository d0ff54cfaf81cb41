//! Crowds that are put back as they were, on a grid with the same cells and another past.

use tilepath::*;

use super::{meddling::meddle, run::*};
use crate::{random::Scene, seeds::for_seeds};

/// A crowd as the host of a game that rewinds runs it.
struct Host {
    crowd: TileCrowd,
    scheduler: Scheduler<AgentId>,
}

impl Host {
    /// Returns all that a game can see.
    fn tick(&mut self, grid: &Grid, ids: &[AgentId]) -> impl PartialEq + std::fmt::Debug + use<> {
        let Self { crowd, scheduler } = self;
        crowd.reroutes().submit(scheduler, |id| id);
        let mut budget = Budget::new(600);
        for answer in scheduler.run_replayably_in_traffic(grid, crowd.traffic(), &mut budget) {
            crowd.reroutes().answer(answer.key, answer.result);
        }
        let events = crowd.tick_hosted(grid, 0.07).to_vec();
        for event in &events {
            crowd.open_door(event.agent()).and(crowd.finish_link(event.agent())).ok();
        }
        let seen = |&id: &AgentId| (crowd.position(grid, id), crowd.waiting_for(id));
        (events, ids.iter().map(seen).collect::<Vec<_>>())
    }

    fn new(crowd: TileCrowd) -> Self {
        Self { crowd, scheduler: Scheduler::default() }
    }

    fn with(&self, crowd: TileCrowd) -> Self {
        let mut host = Self::new(crowd);
        host.scheduler.set_backlog(self.scheduler.backlog());
        host
    }
}

fn toggle(grid: &mut Grid, cell: Cell) {
    grid.set_blocked(cell, !grid.tile(cell).blocked).unwrap();
}

/// Runs a crowd among edits, beside copies that are rewound onto a grid which is for ever edited there and back.
fn assert_replays(mut grid: Grid, run: Run, random: &mut fastrand::Rng) {
    let ids: Vec<_> = run.profiles.keys().copied().collect();
    let cells: Vec<_> = grid.area().cells().collect();
    let mut restless = grid.clone();
    let mut first = Host::new(run.crowd);
    let mut cloned = first.with(first.crowd.clone());
    let mut restored = Host::new(TileCrowd::new());
    for tick in 0..150 {
        let [edited, touched] = [(); 2].map(|()| *random.choice(&cells).unwrap());
        if tick % 4 == 3 {
            toggle(&mut grid, edited);
            toggle(&mut restless, edited);
        }
        toggle(&mut restless, touched);
        toggle(&mut restless, touched);
        // A rewind finds a crowd that has run on, and a load finds none.
        if tick % 8 == 7 {
            restored.crowd = TileCrowd::new();
        }
        restored.crowd.restore(first.crowd.snapshot(), &restless);
        restored = first.with(restored.crowd);
        let seen = first.tick(&grid, &ids);
        assert_eq!(cloned.tick(&restless, &ids), seen, "the clone, on tick {tick}");
        assert_eq!(restored.tick(&restless, &ids), seen, "the snapshot, on tick {tick}");
        (0..tick % 5).for_each(|_| _ = restored.tick(&restless, &ids));
    }
}

#[test]
fn a_crowd_of_any_kind_replays_whatever_the_revision_of_its_grid() {
    for_seeds(100, |random| {
        let mut scene = Scene::either(random, 12);
        let mut run = Run::default();
        for _ in 0..150 {
            meddle(&mut scene, &mut run);
        }
        assert_replays(scene.grid, run, &mut scene.random);
    });
}

#[test]
fn a_congested_crowd_replays_too() {
    for_seeds(3, |mut random| {
        let grid = rooms(17, TOPOLOGIES[random.get_seed() as usize % 3]);
        let [starts, goals] = [(); 2].map(|()| open_cells(&grid, &mut random));
        let mut run = Run::default();
        for (from, to) in starts.into_iter().zip(goals).take(70) {
            run.walker(&grid, from, to, pace(6.0).follows_closely(random.bool()));
        }
        assert_replays(grid, run, &mut random);
    });
}
