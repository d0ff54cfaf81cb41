//! Follows obstacles and other marks that are not tiles.

use bevy::{
    ecs::{entity::EntityHashMap, query::QueryData},
    math::DAffine3,
    platform::collections::HashMap,
    prelude::*,
};
use bevy_ecs_tilemap::tiles::TilePos;
use tilepath::{Area, Cell, Point, Topology};

use super::Sheets;
use crate::{
    grids::{Ancestry, NavGrid, NavGrids, local_of, world_of},
    map::*,
};

/// The cells of an editor's shape, and what the map's rules say of them.
#[derive(Component, Clone, Debug, PartialEq)]
pub(crate) struct ShapeStamp {
    pub grid: Entity,
    pub cells: Vec<Cell>,
    pub rule: TileRule,
}

#[derive(Debug, Default)]
struct Stamp {
    rule: TileRule,
    areas: Vec<(Entity, Area)>,
    /// Where its parent was.
    parent: DAffine3,
}

type Bucket = crate::grids::Bucket<4>;

#[derive(Resource, Debug, Default)]
pub(super) struct Stamps {
    stamps: EntityHashMap<Stamp>,
    buckets: HashMap<(Entity, Bucket), Vec<(Entity, Area, TileRule)>>,
    touched: Vec<Entity>,
}

impl Stamps {
    /// Each part of a stamp that lies in an area. A cell may come twice for one stamp.
    pub fn within(&self, grid: Entity, area: Area) -> impl Iterator<Item = (Area, TileRule)> {
        let buckets = Bucket::over(area).take(if self.buckets.is_empty() { 0 } else { usize::MAX });
        let found = buckets.filter_map(move |bucket| self.buckets.get(&(grid, bucket))).flatten();
        found.filter_map(move |&(_, stamped, rule)| Some((stamped.intersection(area)?, rule)))
    }

    fn set(&mut self, sheets: &mut Sheets, entity: Entity, new: Option<Stamp>) {
        let old = self.stamps.remove(&entity).unwrap_or_default();
        if !new.as_ref().is_some_and(|new| (new.rule, &new.areas) == (old.rule, &old.areas)) {
            for (grid, bucket) in old
                .areas
                .iter()
                .flat_map(|&(grid, area)| Bucket::over(area).map(move |bucket| (grid, bucket)))
            {
                let rest = self
                    .buckets
                    .remove(&(grid, bucket))
                    .into_iter()
                    .flatten()
                    .filter(|entry| entry.0 != entity)
                    .collect();
                self.buckets.extend(
                    Some(rest)
                        .filter(|rest: &Vec<_>| !rest.is_empty())
                        .map(|rest| ((grid, bucket), rest)),
                );
            }
            sheets.dirty.extend(old.areas);
            for (rule, &(grid, area)) in
                new.iter().flat_map(|new| new.areas.iter().map(|area| (new.rule, area)))
            {
                for bucket in Bucket::over(area) {
                    let part = bucket.area().intersection(area);
                    self.buckets
                        .entry((grid, bucket))
                        .or_default()
                        .extend(part.map(|part| (entity, part, rule)));
                }
                sheets.dirty.push((grid, area));
            }
        }
        self.stamps.extend(new.map(|new| (entity, new)));
    }
}

#[derive(QueryData)]
pub(super) struct StampData {
    entity: Entity,
    own: (Has<Obstacle>, Option<&'static TileCost>, Option<&'static TileRule>),
    shape: Option<&'static ShapeStamp>,
    footprint: Option<&'static Footprint>,
    grid: Option<&'static OnGrid>,
    floor: Option<&'static OnFloor>,
    parent: Option<&'static ChildOf>,
}

type IsStamp = (
    Or<(With<Obstacle>, With<TileCost>, With<TileRule>, With<ShapeStamp>)>,
    With<Transform>,
    Without<TilePos>,
);
type Edited = Or<(
    Changed<Transform>,
    Changed<TileCost>,
    Changed<TileRule>,
    Changed<Footprint>,
    Changed<OnGrid>,
    Changed<OnFloor>,
)>;

pub(super) fn observe(app: &mut App) {
    type Parts = (Obstacle, TileCost, TileRule, ShapeStamp, Footprint, OnGrid, OnFloor);
    app.add_observer(|event: On<Insert, Parts>, mut stamps: ResMut<Stamps>| {
        stamps.touched.push(event.entity)
    });
    app.add_observer(|event: On<Remove, Parts>, mut stamps: ResMut<Stamps>| {
        stamps.touched.push(event.entity)
    });
}

pub(super) fn read(
    mut commands: Commands,
    mut stamps: ResMut<Stamps>,
    mut sheets: ResMut<Sheets>,
    grids: Res<NavGrids>,
    resizes: Res<super::build::Resizes>,
    all: Query<StampData, IsStamp>,
    edited: Query<Entity, (IsStamp, Edited)>,
    parented: Query<(Entity, &ChildOf), (IsStamp, Without<ShapeStamp>)>,
    ancestry: Ancestry,
) {
    let world = |entity| world_of(entity, |entity| local_of(&ancestry, entity));
    let mut touched = std::mem::take(&mut stamps.touched);
    if grids.were_moved {
        touched.extend(all.iter().map(|stamp| stamp.entity));
    } else {
        let mut last = None;
        touched.extend(&edited);
        touched.extend(parented.iter().filter_map(|(entity, &ChildOf(parent))| {
            let (_, now) = *last.insert(
                last.filter(|&(last, _)| last == parent).unwrap_or_else(|| (parent, world(parent))),
            );
            stamps.stamps.get(&entity).is_none_or(|stamp| stamp.parent != now).then_some(entity)
        }));
    }
    for entity in touched {
        let new = all.get(entity).ok().map(|data| {
            let rule = data
                .shape
                .map_or(TileRule::new(), |shape| shape.rule)
                .under(TileRule::of(data.own.0, data.own.1, data.own.2));
            let areas = match data.shape {
                Some(_) if rule == TileRule::new() => Vec::new(),
                Some(shape) => shape.cells.iter().map(|&cell| (shape.grid, cell.into())).collect(),
                None => {
                    let named = data.grid.map(|grid| grids.get(grid.0).map(NavGrid::entity));
                    let under = grids
                        .iter()
                        .filter(|nav| named.is_none_or(|named| named == Some(nav.entity())));
                    let on = |nav: &NavGrid| {
                        let whole =
                            resizes.0.get(&nav.entity()).copied().unwrap_or(nav.grid().area());
                        Some((
                            nav.entity(),
                            covered(nav, &data, world(entity).translation.as_vec3())?
                                .intersection(whole)?,
                        ))
                    };
                    under.filter_map(on).collect()
                }
            };
            Stamp { rule, areas, parent: data.parent.map_or(default(), |parent| world(parent.0)) }
        });
        if new.as_ref().is_some_and(|new| {
            new.rule.cost == Some(0)
                && stamps.stamps.get(&entity).is_none_or(|old| old.rule != new.rule)
        }) {
            report(&mut commands, entity, MapError::ZeroCost);
        }
        stamps.set(&mut sheets, entity, new);
    }
}

fn covered(nav: &NavGrid, data: &StampDataItem, position: Vec3) -> Option<Area> {
    let size =
        data.footprint.copied().unwrap_or_default().0.min(UVec2::splat(1 << 26)).as_ivec2() - 1;
    let (floor, topology) = (data.floor.map_or(0, |floor| floor.0), nav.grid().topology());
    let center = nav.point_at(position, floor).filter(|_| size.min_element() >= 0)?;
    let first = match topology {
        Topology::Square(_) => {
            topology.cell_at(center - Point::new(size.x.into(), size.y.into()) * 0.5)?
        }
        _ => topology.cell_at(center)?.offset(-size.x / 2, -size.y / 2),
    };
    Some(Area::new(first.on_floor(floor), first.offset(size.x, size.y).on_floor(floor)))
}
