//! However a view was made, it holds what one made at once would.

use super::{random::Scene, seeds::for_seeds};
use crate::{tables::Tables, *};

/// Compares all that a search reads, which is more than the moves that the oracle knows of.
pub fn assert_as_if_fresh(grid: &Grid, profile: ProfileId, original: &Grid) {
    let tables = grid.tables(profile).unwrap();
    let fresh = Tables::new(&original.source, original.profile(profile).unwrap().clone());
    let [view, expected] = [&tables.view, &fresh.view];
    for vertex in view.layout.vertices(original.area()) {
        let cell = view.layout.cell(vertex);
        assert_eq!(view.at(vertex), expected.at(vertex), "{cell}");
        assert_eq!(
            view.bans(&grid.source, vertex),
            expected.bans(&original.source, vertex),
            "{cell}"
        );
        assert!(view.arcs.from(vertex).eq(expected.arcs.from(vertex)), "{cell}");
    }
    let summary = |view: &movement::View| {
        (
            view.open_cells(),
            view.rough_cells(),
            view.cheapest_ground(),
            view.is_uniform(),
            view.is_symmetric(),
        )
    };
    assert_eq!(summary(view), summary(expected));
    assert_eq!(format!("{:?}", tables.jumps()), format!("{:?}", fresh.jumps()));
}

#[test]
fn a_view_that_is_derived_between_edits() {
    for_seeds(150, |random| {
        let mut scene = Scene::mixed(random, 20);
        scene.add_mover_among(&[0, 1, 4]);
        let mover = scene.movers.pop().unwrap();
        while scene
            .grid
            .derive_some(mover.id, &mut Budget::new(scene.random.u64(..40)))
            .is_pending()
        {
            (0..scene.random.u8(..6)).for_each(|_| scene.edit());
        }
        assert_as_if_fresh(&scene.grid, mover.id, &scene.grid);
    });
}

#[test]
fn a_view_that_is_resized_between_edits() {
    for_seeds(200, |random| {
        let mut scene = Scene::mixed(random, 26);
        scene.grid.prepare();
        let [min, max] = scene.world.area.into();
        let mut shift =
            |cell: Cell| cell.offset(scene.random.i32(-4..=4), scene.random.i32(-4..=4));
        let area = Area::new(shift(min), shift(max));
        while scene
            .grid
            .resize_some(area, &mut Budget::new(scene.random.u64(..60)), |_| Tile::OPEN)
            .is_pending()
        {
            (0..scene.random.u8(..6)).for_each(|_| scene.edit());
        }
        scene.grid.prepare();
        scene
            .movers
            .iter()
            .for_each(|mover| assert_as_if_fresh(&scene.grid, mover.id, &scene.grid));
    });
}
