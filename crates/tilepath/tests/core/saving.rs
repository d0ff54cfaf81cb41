//! Saved grids come back whole, and damaged data is a typed error.

use tilepath::*;

use crate::{ascii::EIGHT_WAY, random::Scene, seeds::for_seeds};

const RON_V1: &str = include_str!("../fixtures/grid-v1.ron");
const BYTES_V1: &[u8] = include_bytes!("../fixtures/grid-v1.bin");
const RON_V2: &str = include_str!("../fixtures/grid-v2.ron");
const BYTES_V2: &[u8] = include_bytes!("../fixtures/grid-v2.bin");

fn assert_same(a: &Grid, b: &Grid) {
    assert_eq!(
        (a.area(), a.topology(), a.has_equal_diagonals()),
        (b.area(), b.topology(), b.has_equal_diagonals())
    );
    let rules = |grid: &Grid| {
        let sight = (grid.has_sight_through_corners(), grid.eye_height());
        (grid.wrap(), grid.has_alternating_diagonals(), sight)
    };
    assert_eq!(rules(a), rules(b));
    assert!(a.links().eq(b.links()) && a.profiles().eq(b.profiles()));
    for cell in a.area().cells() {
        assert_eq!((a.tile(cell), a.height(cell)), (b.tile(cell), b.height(cell)));
        let [min, size] =
            [a.area().min_cell(), Cell::new(a.area().width() as i32, a.area().height() as i32)];
        for near in Area::from(cell).grown(2).cells() {
            let x = min.x + (near.x - min.x).rem_euclid(size.x);
            let other =
                Cell::new(x, min.y + (near.y - min.y).rem_euclid(size.y)).on_floor(cell.floor);
            let between = |grid: &Grid| (grid.edge(cell, other), grid.step_cost(cell, other));
            assert_eq!(between(a), between(b));
        }
        assert!(a.profiles().all(|(id, _)| a.moves(id, cell).eq(b.moves(id, cell))));
    }
}

/// The grid that the fixtures of version 1 hold. It uses every part of that format.
fn sample() -> Result<Grid, GridError> {
    let mut grid = Grid::over(Area::new(Cell::new(-1, 0), Cell::new(3, 2).on_floor(1)), EIGHT_WAY)?;
    let mut door = Tile::OPEN;
    (door.cost, door.terrain, door.lock, door.sight) = (9, Terrain(2), Some(Key(5)), Sight::Opaque);
    grid.set_tiles([
        (Cell::new(0, 0), Tile::BLOCKED),
        (Cell::new(1, 1), door),
        (Cell::new(3, 2).on_floor(1), Tile::VOID),
    ])?;
    grid.set_edge(Cell::new(2, 0), Cell::new(3, 0), Edge::Wall)?;
    grid.set_edge(Cell::new(2, 2), Cell::new(2, 1), Edge::OneWay)?;
    grid.set_equal_diagonals(true);
    let mut stairs = Link::two_way(Cell::new(-1, 2), Cell::new(0, 0).on_floor(1), 3);
    (stairs.kind, stairs.lock) = (LinkKind(1), Some(Key(5)));
    let removed = grid.add_link(stairs)?;
    grid.add_link(stairs)?;
    grid.remove_link(removed)?;
    let profile = Profile::new()
        .size(2)
        .diagonals(Diagonals::Never)
        .ignore_costs()
        .terrain_cost(Terrain(2), 4);
    grid.add_profile(
        profile
            .forbid_terrain(Terrain(7))
            .only_terrain([Terrain(0), Terrain(2)])
            .key(Key(5))
            .forbid_link(LinkKind(3)),
    )?;
    Ok(grid)
}

#[test]
fn version_1_keeps_opening() {
    let windows = format!("\u{feff}{}\r\n \r\n", RON_V1.replace('\n', "\r\n"));
    for loaded in [Grid::from_ron(RON_V1), Grid::from_ron(&windows), Grid::from_bytes(BYTES_V1)] {
        assert_same(&sample().unwrap(), &loaded.unwrap());
    }
}

#[test]
fn a_grid_of_version_1_opens_inside_another_value() {
    let (_, data) = RON_V1.split_once("data: ").unwrap();
    let text = format!("(7, {} 9)", data.trim_end().strip_suffix(')').unwrap());
    let bytes = [&[7], BYTES_V1.strip_prefix(b"tilepath\x01\x04Grid").unwrap(), &[9]].concat();
    let loaded: [(u8, Grid, u8); 2] =
        [ron::from_str(&text).unwrap(), postcard::from_bytes(&bytes).unwrap()];
    for (before, grid, after) in loaded {
        assert_eq!((before, after), (7, 9));
        assert_same(&sample().unwrap(), &grid);
    }
}

#[test]
fn a_profile_of_version_1_keeps_opening() {
    let text = r#"(version: 1, kind: "Profile", data: (size: 2, diagonals: None, ignore_costs: false,
        terrain_costs: {}, forbidden_terrain: [], only_terrain: None, keys: [5], forbidden_links: []))"#;
    let bytes = b"tilepath\x01\x07Profile\x02\0\0\0\0\0\x01\x05\0";
    let profile = Profile::new().size(2).key(Key(5));
    assert_eq!(
        [Profile::from_ron(text), Profile::from_bytes(bytes)],
        [Ok(profile.clone()), Ok(profile)]
    );
}

/// The same with all that version 2 adds.
fn sample_with_rules() -> Result<Grid, GridError> {
    let mut grid = sample()?;
    grid.set_wrap(Wrap::X)?;
    grid.set_alternating_diagonals(true);
    grid.set_sight_through_corners(false);
    grid.set_eye_height(Some(2));
    let mut gate = Tile::OPEN;
    (gate.door, gate.zones) = (true, [Zone(0), Zone(15)].into_iter().collect());
    grid.set_tile(Cell::new(2, 1), gate)?;
    grid.set_heights([(Cell::new(0, 1), 3), (Cell::new(0, 2), i16::MIN)])?;
    grid.set_edge(Cell::new(3, 1), Cell::new(-1, 1), Edge::Door)?;
    grid.set_edge(Cell::new(-1, 0), Cell::new(3, 0), Edge::OneWay)?;
    grid.set_step_cost(Cell::new(1, 2), Cell::new(2, 1), 7)?;
    grid.set_step_cost(Cell::new(3, 2), Cell::new(-1, 2), 255)?;
    let miner = Profile::new().climb(1, 3).slope_cost(2, 1).turn_cost(4).dig(Terrain(0), 6);
    grid.add_profile(miner.only_zones([Zone(15)]))?;
    Ok(grid)
}

#[test]
fn version_2_keeps_opening() {
    let grid = sample_with_rules().unwrap();
    for loaded in [Grid::from_ron(RON_V2), Grid::from_bytes(BYTES_V2)] {
        assert_same(&grid, &loaded.unwrap());
    }
}

#[test]
fn any_grid_comes_back_whole_and_hands_out_the_same_ids() {
    for_seeds(60, |random| {
        let mut scene = Scene::ruled(random, 10);
        (0..20).for_each(|_| scene.edit());
        let (link, saved) = (Link::one_way(scene.cell(), scene.cell(), 1), &scene.grid);
        for mut loaded in [
            Grid::from_ron(&saved.to_ron().unwrap()).unwrap(),
            Grid::from_bytes(&saved.to_bytes().unwrap()).unwrap(),
        ] {
            assert_same(saved, &loaded);
            assert_eq!(loaded.add_link(link), saved.clone().add_link(link));
        }
        for (_, profile) in saved.profiles() {
            assert_eq!(Profile::from_ron(&profile.to_ron().unwrap()).as_ref(), Ok(profile));
            assert_eq!(Profile::from_bytes(&profile.to_bytes().unwrap()).as_ref(), Ok(profile));
        }
    });
}

#[test]
fn data_cut_short_anywhere_is_an_error() {
    assert!(
        (0..BYTES_V1.len()).all(|end| matches!(
            Grid::from_bytes(&BYTES_V1[..end]),
            Err(SaveError::Truncated { .. })
        ))
    );
    for end in 0..RON_V1.trim_end().len() {
        assert!(
            matches!(Grid::from_ron(&RON_V1[..end]), Err(SaveError::Truncated { .. })),
            "{:?}",
            Grid::from_ron(&RON_V1[..end])
        );
    }
}

#[test]
fn each_fault_names_its_cause() {
    let error = |old: &str, new: &str| {
        assert!(RON_V1.contains(old));
        Grid::from_ron(&RON_V1.replacen(old, new, 1)).unwrap_err()
    };
    assert!(matches!(
        error("version: 1,", "version: 3, more: [],"),
        SaveError::Newer { version: 3, .. }
    ));
    assert!(matches!(error("kind: \"Grid\"", "kind: \"Walker\""), SaveError::WrongKind { .. }));
    assert!(matches!(
        error("x: 3", "x: 2000000000"),
        SaveError::Grid { 0: GridError::TooLarge { .. }, .. }
    ));
    assert!(matches!(
        error("cost: 9", "cost: 0"),
        SaveError::Grid { 0: GridError::ZeroCost { .. }, .. }
    ));
    assert!(matches!(
        error("size: 2", "size: 99"),
        SaveError::Grid { 0: GridError::MoverSize { .. }, .. }
    ));
    assert!(error("x: 3", "x: 8000").to_string().contains("row 0 has 5 cells"));
    assert!(error("(1, 1)", "(1, 77)").to_string().contains("the palette lacks"));
    assert!(error("cost: 9", "cots: 9").to_string().contains("cots"));
    assert!(
        Grid::from_bytes(&[BYTES_V1, &[0]].concat())
            .unwrap_err()
            .to_string()
            .contains("follow its end")
    );
    assert!(matches!(Grid::from_bytes(b"tilepath\x03\x04Grid?"), Err(SaveError::Newer { .. })));
}

/// A file with a few random faults.
pub fn damaged(original: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.u8(1..4) {
        let (at, from) = (random.usize(..bytes.len()), random.usize(..original.len()));
        match random.u8(..5) {
            0 => bytes[at] = random.u8(..),
            1 => bytes[at] = original[from],
            2 => _ = bytes.remove(at),
            3 => {
                _ = bytes.splice(at..at, original[from..].iter().copied().take(random.usize(..12)))
            }
            _ => {
                _ = bytes
                    .splice(at..at, [[0xff, b'9'][random.usize(..2)]].repeat(random.usize(..10)))
            }
        }
    }
    bytes
}

/// Whatever still loads must be a sound grid.
fn fuzz(original: &[u8], load: impl Fn(&[u8]) -> Option<Grid>) {
    for_seeds(3000, |mut random| {
        let bytes = damaged(original, &mut random);
        if let Some(mut grid) = load(&bytes) {
            grid.prepare();
            _ = Pathfinder::new().find(
                &grid,
                &RouteQuery::new(grid.area().min_cell(), grid.area().max_cell()).or_nearest(),
            );
            assert_same(&grid, &Grid::from_bytes(&grid.to_bytes().unwrap()).unwrap());
        }
    });
}

#[test]
fn damaged_files_never_panic() {
    fuzz(BYTES_V1, |bytes| Grid::from_bytes(bytes).ok());
    fuzz(BYTES_V2, |bytes| Grid::from_bytes(bytes).ok());
    fuzz(RON_V2.as_bytes(), |bytes| Grid::from_ron(&String::from_utf8_lossy(bytes)).ok());
    fuzz(RON_V1.as_bytes(), |bytes| Grid::from_ron(&String::from_utf8_lossy(bytes)).ok());
    let text = b"type octile\nheight 3\nwidth 4\nmap\n.@G.\nT.S.\n....\n";
    fuzz(text, |bytes| Grid::from_moving_ai(&String::from_utf8_lossy(bytes), EIGHT_WAY).ok());
}

/// Bytes hold a variant's index, and text its name.
#[test]
fn saved_enums_keep_their_order_and_their_names() {
    fn check<T: serde::Serialize>(variants: &[T], names: &str) {
        let indices = variants.iter().map(|it| postcard::to_allocvec(it).unwrap()[0]);
        assert!(indices.eq(0..variants.len() as u8), "{names}");
        assert_eq!(ron::to_string(variants).unwrap(), format!("[{names}]"));
    }
    use {Diagonals::*, HexLayout::*};
    check(&[Never, BothSidesOpen, OneSideOpen, Always], "Never,BothSidesOpen,OneSideOpen,Always");
    check(
        &[Row, RowOdd, RowEven, Column, ColumnOdd, ColumnEven],
        "Row,RowOdd,RowEven,Column,ColumnOdd,ColumnEven",
    );
    check(
        &[Topology::Square(Never), Topology::Staggered(Never), Topology::Hex(Row)],
        "Square(Never),Staggered(Never),Hex(Row)",
    );
    check(&[Sight::Auto, Sight::Clear, Sight::Opaque], "Auto,Clear,Opaque");
    check(&[Edge::Open, Edge::Wall, Edge::OneWay, Edge::Door], "Open,Wall,OneWay,Door");
    check(&[Wrap::None, Wrap::X, Wrap::Y, Wrap::Both], "r#None,X,Y,Both");
    check(&[Door::Edge, Door::Cell, Door::Dig], "Edge,Cell,Dig");
}
