//! A crowd that is put back to an earlier tick.

use tilepath::*;

use super::run::{Run, TICK, unit};
use crate::{random::Scene, seeds::for_seeds};

/// What a cell held before an edit, or holds after it.
type Content = (Cell, Tile, i16);

fn swap(grid: &mut Grid, (cell, tile, height): Content) -> Content {
    let old = (cell, grid.tile(cell), grid.height(cell));
    grid.set_tile(cell, tile).unwrap();
    grid.set_height(cell, height).unwrap();
    old
}

#[test]
fn a_copy_that_is_put_back_on_a_map_that_is_edited_back_goes_the_same_way() {
    let reroutes = std::cell::Cell::new(0);
    for_seeds(80, |random| {
        let mut scene = Scene::either(random, 16);
        let mut run = Run { crowd: FreeCrowd::replayable(), ..Run::default() };
        for _ in 0..16 {
            let mover = scene.mover();
            let (cell, goal) = (scene.open_cell(&mover), scene.aim(&mover).goal());
            if scene.grid.is_open(mover.id, cell) {
                let agent = unit().holds_ground(scene.random.bool());
                let id = run.add(&scene.grid, cell, mover.id, agent);
                run.send(&scene.grid, (id, mover.id), goal);
            }
        }
        // Each stretch is played, undone and played again, so the grid's history is never the same twice.
        for _ in 0..8 {
            let edits: Vec<_> = (0..15)
                .map(|_| {
                    let (cell, mut tile) = (scene.cell(), scene.tile());
                    tile.door = scene.random.u8(..8) == 0;
                    (scene.random.u8(..3) == 0).then_some((cell, tile, scene.random.i16(0..2)))
                })
                .collect();
            let play = |run: &mut Run, grid: &mut Grid| {
                let (mut undo, mut film) = (Vec::new(), Vec::new());
                for &edit in &edits {
                    undo.extend(edit.map(|content| swap(grid, content)));
                    let events = run.crowd.tick(grid, TICK).to_vec();
                    events.iter().for_each(|event| run.crowd.open_door(event.agent()).unwrap());
                    let velocities = run.agents.iter().map(|agent| run.crowd.velocity(agent.0));
                    film.push((events, run.positions(), velocities.collect::<Vec<_>>()));
                }
                (undo, film)
            };
            let snapshot = run.crowd.clone();
            let (undo, first) = play(&mut run, &mut scene.grid);
            undo.into_iter().rev().for_each(|content| _ = swap(&mut scene.grid, content));
            run.crowd = snapshot;
            let (_, second) = play(&mut run, &mut scene.grid);
            first.iter().zip(&second).for_each(|(first, second)| assert_eq!(first, second));
            let events = first.iter().flat_map(|frame| &frame.0);
            let count = events.filter(|event| matches!(event, CrowdEvent::Rerouted { .. })).count();
            reroutes.set(reroutes.get() + count);
        }
    });
    assert!(reroutes.get() > 100, "only {} searches were played again", reroutes.get());
}
