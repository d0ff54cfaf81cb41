//! A profile's view is derived when it is needed, or in slices.

use tilepath::*;

use crate::{
    ascii::EIGHT_WAY,
    random::{Mix, RULES, Scene},
    routes::ask_between_edits,
    seeds::for_seeds,
};

#[test]
fn only_the_default_profile_is_derived_from_the_start() {
    let mut grid = Grid::new(40, 40, EIGHT_WAY).unwrap();
    let big = grid.add_profile(Profile::new().size(2)).unwrap();
    assert!(grid.is_derived(ProfileId::default()) && !grid.is_derived(big));
    assert!(grid.is_open(big, Cell::new(38, 38)) && !grid.is_open(big, Cell::new(39, 0)));
    assert!(!grid.is_derived(big), "a query does not change the answer");
    assert!(grid.prepare_some(big, &mut Budget::unlimited()).is_ready() && grid.is_derived(big));
    grid.remove_profile(big).unwrap();
    assert!(!grid.is_derived(big) && grid.derive_some(big, &mut Budget::new(0)).is_ready());
}

#[test]
fn deriving_goes_the_same_way_whatever_is_asked_meanwhile() {
    for_seeds(120, |random| {
        let [mut asked, mut quiet] = [(); 2].map(|()| Scene::either(random.clone(), 16));
        let mover = asked.movers[2].clone();
        loop {
            let [first, second] = [&mut asked, &mut quiet].map(|scene| {
                (0..scene.random.u8(..4)).for_each(|_| scene.edit());
                let mut budget = Budget::new(scene.random.u64(..60));
                let is_ready = scene.grid.derive_some(mover.id, &mut budget).is_ready();
                assert_eq!(scene.grid.is_derived(mover.id), is_ready);
                (is_ready, budget.spent())
            });
            assert_eq!(first, second);
            asked.assert_same_moves(&mover);
            if first.0 {
                break;
            }
        }
        quiet.assert_same_moves(&mover);
        let regions = |grid: &Grid| {
            grid.area().cells().map(|cell| grid.region(mover.id, cell)).collect::<Vec<_>>()
        };
        assert_eq!(regions(&asked.grid), regions(&quiet.grid));
        ask_between_edits(quiet, 3);
    });
}

#[test]
fn movers_of_every_size_obey_the_rule() {
    for_seeds(15, |mut random| {
        let topology = Topology::Square(RULES[random.usize(..4)]);
        let mix = Mix { walls: 2, costs: 20, edges: 3, ..Mix::default() };
        let mut scene = Scene::new(random, topology, mix, 24, 1);
        scene.add_mover_among(&[3, 4, 5, 6, 8, 11, 15]);
        let mover = scene.movers.pop().unwrap();
        // The first look derives the view, and the edits mend it.
        scene.grid.is_open(mover.id, scene.world.area.min_cell());
        (0..3).for_each(|_| scene.edit());
        scene.assert_same_moves(&mover);
    });
}

#[test]
fn the_largest_mover_is_derived_for_about_the_work_of_a_small_one() {
    let mut grid = Grid::new(512, 512, EIGHT_WAY).unwrap();
    let [small, large] = [Profile::new().key(Key(0)), Profile::new().size(16)].map(|profile| {
        let id = grid.add_profile(profile).unwrap();
        (1..).find(|_| {
            let mut budget = Budget::new(20_000);
            let is_ready = grid.derive_some(id, &mut budget).is_ready();
            assert!(budget.spent() < 26_000, "{budget:?}");
            is_ready
        })
    });
    assert!(small > Some(4) && large < small.map(|slices| 3 * slices / 2), "{small:?}, {large:?}");
}

#[cfg(feature = "serde")]
#[test]
fn loading_derives_only_the_default_profile() {
    let mut grid = Grid::new(50, 50, EIGHT_WAY).unwrap();
    let big = grid.add_profile(Profile::new().size(16)).unwrap();
    grid.prepare();
    let loaded = Grid::from_bytes(&grid.to_bytes().unwrap()).unwrap();
    assert!(loaded.is_derived(ProfileId::default()) && !loaded.is_derived(big));
    assert!(loaded.is_open(big, Cell::new(34, 34)) && !loaded.is_open(big, Cell::new(35, 34)));
}

#[test]
fn a_grid_lists_its_last_4096_edits() {
    let mut grid = Grid::new(2, 1, EIGHT_WAY).unwrap();
    let before = grid.revision();
    for edit in 1..=4097 {
        grid.set_blocked(Cell::new(0, 0), edit % 2 == 1).unwrap();
        assert_eq!(grid.edits_since(before).map(Iterator::count), (edit <= 4096).then_some(edit));
    }
}
