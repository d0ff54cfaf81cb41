//! A name that two glob imports share cannot be used, so this fails to compile on a clash.

use std::any::type_name;

use bevy::prelude::*;
use bevy_ecs_ldtk::prelude::*;
use bevy_ecs_tiled::prelude::*;
use bevy_tilepath::prelude::*;

macro_rules! names {
    ($($kind:ty),*) => { [$(type_name::<$kind>()),*] };
}

#[test]
fn the_prelude_clashes_with_none_of_its_neighbours() {
    let ours = names!(
        Arrived,
        Avoidance,
        CellEntered,
        Diagonals,
        Goal,
        LdtkMatch,
        LdtkNav,
        NavArea,
        NavEdge,
        NavGrids,
        NavLayer,
        NavLink,
        NavProfile,
        NavSettings,
        Obstacle,
        Occupant,
        OnFloor,
        OnGrid,
        OverlayLayers,
        Path,
        PathFailed,
        PathFailure,
        PathFound,
        PathPreview,
        PathRequest,
        PathStatus,
        PathfindingOverlayPlugin,
        PathfindingPlugin,
        PathfindingSystems,
        Patrol,
        TileCost,
        TileRule,
        TiledMatch,
        TiledNav,
        Walker
    );
    assert!(ours.iter().all(|name| name.contains("tilepath::")));
    assert!(
        names!(App, LevelIid, TiledMap, TilePos).iter().all(|name| !name.contains("tilepath::"))
    );
}
