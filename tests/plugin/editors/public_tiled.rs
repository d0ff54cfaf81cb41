//! Maps by the makers of Tiled and of bevy_ecs_tiled, against a reading of their XML.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use base64::prelude::*;
use bevy_ecs_tiled::prelude::TiledMap;
use roxmltree::{Document, Node};

use super::public_data;
use crate::support::*;

const REFUSED: [&str; 2] = ["isometric_staggered_grass_and_water.tmx", "hexagonal-mini.tmx"];

fn maps_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { maps_in(&path) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|ending| ending == "tmx"))
        .collect()
}

fn all<'a>(node: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants().filter(move |node| node.has_tag_name(tag))
}

fn number(node: Node, name: &str) -> f32 {
    node.attribute(name).map_or(0.0, |text| text.parse().unwrap())
}

/// The global ids of the tiles that have a collision shape, or are at least half of a terrain.
fn solid_tiles(path: &Path, map: Node, terrain: Option<&str>) -> BTreeSet<u32> {
    let mut solid = BTreeSet::new();
    for entry in all(map, "tileset") {
        let text = entry
            .attribute("source")
            .map(|source| fs::read_to_string(path.with_file_name(source)).unwrap());
        let external = text.as_deref().map(|text| Document::parse(text).unwrap());
        let (set, first) =
            (external.as_ref().map_or(entry, Document::root_element), number(entry, "firstgid"));
        solid.extend(
            all(set, "tile")
                .filter(|&tile| all(tile, "object").count() > 0)
                .map(|tile| (first + number(tile, "id")) as u32),
        );
        if let Some(color) =
            all(set, "wangcolor").position(|color| color.attribute("name") == terrain)
        {
            let is_half = |tile: &Node| {
                tile.attribute("wangid")
                    .unwrap()
                    .split(',')
                    .filter(|corner| corner.parse() == Ok(color + 1))
                    .count()
                    >= 2
            };
            solid.extend(
                all(set, "wangtile")
                    .filter(is_half)
                    .map(|tile| (first + number(tile, "tileid")) as u32),
            );
        }
    }
    solid
}

/// Every tile's id by the editor's coordinates, with 0 for none.
fn tiles(map: Node) -> Vec<(IVec2, u32)> {
    let blocks =
        if map.attribute("infinite") == Some("1") { all(map, "chunk") } else { all(map, "data") };
    let tiles = blocks.flat_map(|block| {
        let text = block.text().unwrap().trim();
        let ids: Vec<u32> = if text.contains(',') {
            text.split(',').map(|id| id.trim().parse().unwrap()).collect()
        } else {
            let bytes = miniz_oxide::inflate::decompress_to_vec_zlib(
                &BASE64_STANDARD.decode(text).unwrap(),
            )
            .unwrap();
            bytes.as_chunks().0.iter().map(|&id| u32::from_le_bytes(id)).collect()
        };
        let width = number(if block.has_tag_name("chunk") { block } else { map }, "width") as i32;
        let corner = IVec2::new(number(block, "x") as i32, number(block, "y") as i32);
        (0..).zip(ids).map(move |(index, id)| {
            (corner + IVec2::new(index % width, index / width), id & 0x0fff_ffff)
        })
    });
    tiles.collect()
}

fn covers(object: Node, point: Vec2) -> bool {
    let [x, y, width, height, rotation] =
        ["x", "y", "width", "height", "rotation"].map(|name| number(object, name));
    let (at, size) = (
        Vec2::from_angle(-rotation.to_radians()).rotate(point - Vec2::new(x, y)),
        Vec2::new(width, height),
    );
    if let Some(polygon) = all(object, "polygon").next() {
        let corners = polygon.attribute("points").unwrap().split(' ').map(|pair| {
            pair.split_once(',')
                .map(|(x, y)| Vec2::new(x.parse().unwrap(), y.parse().unwrap()) - at)
                .unwrap()
        });
        let corners: Vec<_> = corners.collect();
        return corners
            .iter()
            .zip(corners.iter().cycle().skip(1))
            .map(|(a, b)| a.angle_to(*b))
            .sum::<f32>()
            .abs()
            > 3.0;
    }
    let share =
        (at + Vec2::Y * if object.has_attribute("gid") { height } else { 0.0 }) / size * 2.0 - 1.0;
    if all(object, "ellipse").count() > 0 {
        share.length() < 1.0
    } else {
        share.is_finite() && share.abs().max_element() < 1.0
    }
}

/// Whether each cell is a wall. One that an object only grazes may be either, and is `None`.
fn walls(path: &Path, terrain: Option<&str>) -> BTreeMap<Cell, Option<bool>> {
    let text = fs::read_to_string(path).unwrap();
    let document = Document::parse(&text).unwrap();
    let (map, mut walls) = (document.root_element(), BTreeMap::new());
    let (solid, tiles, side) =
        (solid_tiles(path, map, terrain), tiles(map), number(map, "tilewidth"));
    let (left, bottom) = (
        tiles.iter().map(|tile| tile.0.x).min().unwrap(),
        tiles.iter().map(|tile| tile.0.y).max().unwrap(),
    );
    let layers = all(map, "objectgroup")
        .filter(|layer| matches!(layer.attribute("name"), Some("Collisions" | "Colliders")));
    let objects: Vec<_> = layers.flat_map(|layer| all(layer, "object")).collect();
    for (at, id) in tiles {
        let is_touched = |reach: f32| {
            let mut points = (0..441).map(|n| {
                (at.as_vec2()
                    + 0.5
                    + (Vec2::new((n % 21) as f32, (n / 21) as f32) / 10.0 - 1.0) * reach)
                    * side
            });
            points.any(|point| objects.iter().any(|&object| covers(object, point)))
        };
        let wall = walls.entry(cell(at.x - left, bottom - at.y)).or_insert_with(|| {
            if is_touched(0.34) { Some(true) } else { (!is_touched(0.46)).then_some(false) }
        });
        *wall = if solid.contains(&id) { Some(true) } else { *wall };
    }
    walls
}

#[test]
#[ignore = "needs TILEPATH_DATA"]
fn every_public_map_has_its_walls_and_can_be_walked() {
    let folder = public_data("tiled");
    let maps = maps_in(&folder);
    assert_eq!(maps.len(), 14);
    for path in maps {
        let (mut game, name) =
            (Game::with_loaders(&folder), path.file_name().unwrap().to_str().unwrap());
        let terrain = [("desert.tmx", "Brick"), ("isometric_grass_and_water.tmx", "Water")]
            .into_iter()
            .find(|pair| pair.0 == name)
            .map(|pair| pair.1);
        let nav =
            terrain.into_iter().map(TiledMatch::terrain).fold(TiledNav::new(), TiledNav::blocking);
        let map = TiledMap(game.load(path.strip_prefix(&folder).unwrap().to_str().unwrap()));
        game.spawn((map, nav));
        if REFUSED.contains(&name) {
            let agent = game.walker(cell(0, 0), PathRequest::to(cell(1, 0)));
            game.until_loaded(|game| !game.log().ends.is_empty());
            assert_is!(game.finish(agent), End::Failed(PathFailure::MapFailed { .. }));
            assert_is!(&game.log().problems[..], [MapError::LoadFailed { .. }]);
            continue;
        }
        game.until_grid();
        let (grid, walls) = (game.nav().grid(), walls(&path, terrain));
        assert!(walls.keys().all(|&cell| grid.area().contains(cell)), "{name}");
        let is_wrong = |&cell: &Cell| {
            walls.get(&cell).copied().unwrap_or(Some(false)) == Some(!grid.tile(cell).blocked)
        };
        assert_eq!(grid.area().cells().filter(is_wrong).collect::<Vec<_>>(), [], "{name}");
        assert_eq!(game.log().problems, [], "{name}");
        game.walk_across();
    }
}
