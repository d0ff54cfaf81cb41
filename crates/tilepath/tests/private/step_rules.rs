//! Heights, step costs and doors slow a search only where they matter, and tables hear of each new surcharge.

use crate::{movement::View, tables::Tables, *};

const MIDDLE: Cell = Cell::new(4, 4);
const BESIDE: Cell = Cell::new(5, 4);

type Edit = fn(&mut Grid);

const NOTHING: Edit = |_| {};
const RAISE: Edit = |grid| grid.set_height(MIDDLE, 3).unwrap();
const LEVEL: Edit = |grid| grid.set_height(MIDDLE, 0).unwrap();
const CHARGE: Edit = |grid| grid.set_step_cost(MIDDLE, BESIDE, 2).unwrap();
const WAIVE: Edit = |grid| grid.set_step_cost(MIDDLE, BESIDE, 0).unwrap();
const HANG_DOOR: Edit = |grid| grid.set_tile(MIDDLE, Tile { door: true, ..Tile::OPEN }).unwrap();
const CLEAR: Edit = |grid| grid.set_tile(MIDDLE, Tile::OPEN).unwrap();

fn hiker() -> Profile {
    Profile::new().slope_cost(2, 1)
}

fn climber(most: u16) -> Profile {
    Profile::new().climb(most, most)
}

fn open_ground() -> Grid {
    Grid::new(9, 9, Topology::default()).unwrap()
}

fn view_after(profile: Profile, edits: &[Edit]) -> View {
    let mut grid = open_ground();
    edits.iter().for_each(|edit| edit(&mut grid));
    Tables::new(&grid.source, profile).view
}

#[test]
fn an_edit_says_whether_it_changed_a_surcharge() {
    let cases: [(Profile, &[(Edit, bool)]); 4] = [
        (hiker(), &[(RAISE, true), (NOTHING, false), (HANG_DOOR, false), (LEVEL, true)]),
        (climber(1), &[(RAISE, false), (NOTHING, false), (LEVEL, false)]),
        (Profile::new(), &[(CHARGE, true), (RAISE, false), (HANG_DOOR, false), (WAIVE, true)]),
        (Profile::new(), &[(HANG_DOOR, false), (CLEAR, false)]),
    ];
    for (profile, edits) in cases {
        let (mut grid, mut view) = (open_ground(), view_after(profile.clone(), &[]));
        for (turn, &(edit, expected)) in edits.iter().enumerate() {
            edit(&mut grid);
            let is_repriced = view.refresh(&grid.source, MIDDLE.into(), &mut Vec::new());
            assert_eq!(is_repriced, expected, "edit {turn} for {profile:?}");
        }
    }
}

#[test]
fn a_rule_is_read_only_if_both_the_map_and_the_mover_have_a_part_in_it() {
    let cases = [
        (Profile::new(), RAISE, false),
        (hiker(), NOTHING, false),
        (climber(1), NOTHING, false),
        (hiker(), RAISE, true),
        (climber(1), RAISE, true),
    ];
    for (profile, edit, expected) in cases {
        let rules = view_after(profile.clone(), &[edit]).step_rules;
        assert_eq!((rules.in_use.any(), rules.bytes() > 0), (expected, expected), "{profile:?}");
    }
}

#[test]
fn only_the_cells_round_a_rule_are_rough() {
    let cases = [
        (hiker(), RAISE, 9),
        // No step leads to the top or from it.
        (climber(1), RAISE, 8),
        (climber(3), RAISE, 0),
        (Profile::new(), CHARGE, 9),
        (Profile::new(), HANG_DOOR, 9),
    ];
    for (profile, edit, expected) in cases {
        assert_eq!(view_after(profile.clone(), &[edit]).rough_cells(), expected, "{profile:?}");
    }
}

#[test]
fn the_bounds_that_size_a_search_follow_the_map() {
    let dig_pit: Edit = |grid| grid.set_height(BESIDE, -7).unwrap();
    let cases: [(&[Edit], u16, u32); 4] =
        [(&[], 0, 0), (&[RAISE], 3, 6), (&[RAISE, dig_pit], 7, 20), (&[RAISE, CHARGE], 3, 6 + 255)];
    for (edits, height, surcharge) in cases {
        let View { step_rules, rule, .. } = view_after(hiker(), edits);
        assert_eq!(step_rules.greatest_height(), height);
        assert_eq!(step_rules.dearest_surcharge(&rule), surcharge);
    }
}

#[test]
fn the_memory_of_the_rules_is_the_sum_of_theirs() {
    let door_edge: Edit = |grid| grid.set_edge(MIDDLE, BESIDE, Edge::Door).unwrap();
    let bytes = |edits: &[Edit]| view_after(hiker(), edits).step_rules.bytes();
    let edits = [RAISE, CHARGE, HANG_DOOR, door_edge];
    assert_eq!(bytes(&edits), edits.iter().map(|&edit| bytes(&[edit])).sum::<usize>());
}
