//! Finds the cells under an object.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::tiled::{ObjectData, ObjectShape};
use tilepath::{Area, Cell, Point, Topology};

/// A cell is covered if an outline enters this much of it, about its centre.
const INNER_PART: f64 = 0.8;
/// The distance between the points at which an outline is tested, in cells.
const SAMPLE_SPACING: f64 = 0.05;
const CURVE_CORNERS: u8 = 32;

pub(super) struct Outline {
    corners: Vec<Point>,
    is_closed: bool,
}

impl Outline {
    /// `place` takes the editor's coordinates to the grid's. `is_diamond` says that the map is isometric.
    pub fn of(object: &ObjectData, is_diamond: bool, place: impl Fn(Vec2) -> Point) -> Self {
        let listed =
            |points: &[(f32, f32)]| points.iter().map(|&point| Vec2::from(point)).collect();
        let curve = |at: &dyn Fn(Vec2) -> Vec2| {
            (0..CURVE_CORNERS)
                .map(|n| {
                    at(Vec2::from_angle((f32::from(n) + 0.5) * TAU / f32::from(CURVE_CORNERS)))
                })
                .collect()
        };
        let corners: Vec<Vec2> = match object.shape {
            // A tile stands upright on an isometric map, so only its foot is on the ground.
            ObjectShape::Rect { .. } if object.tile_data().is_some() && is_diamond => {
                vec![Vec2::NEG_ONE]
            }
            ObjectShape::Rect { width, height } => {
                // A tile hangs from its bottom left corner.
                let height = if object.tile_data().is_some() { -height } else { height };
                listed(&[(0.0, 0.0), (width, 0.0), (width, height), (0.0, height)])
            }
            ObjectShape::Ellipse { width, height } => {
                curve(&|way| (way + 1.0) * Vec2::new(width, height) / 2.0)
            }
            ObjectShape::Capsule { width, height } => {
                let (half, radius) = (Vec2::new(width, height) / 2.0, width.min(height) / 2.0);
                curve(&|way| half + way.signum() * (half - radius) + way * radius)
            }
            ObjectShape::Polyline { ref points } | ObjectShape::Polygon { ref points } => {
                listed(points)
            }
            ObjectShape::Point(..) => vec![Vec2::ZERO],
            ObjectShape::Text { .. } => Vec::new(),
        };
        let (turn, origin) =
            (Vec2::from_angle(object.rotation * PI / 180.0), Vec2::new(object.x, object.y));
        let corners: Vec<_> = corners
            .into_iter()
            .map(|corner| place(origin + turn.rotate(corner)))
            .filter(|corner| corner.is_finite())
            .collect();
        Self {
            is_closed: corners.len() > 2 && !matches!(object.shape, ObjectShape::Polyline { .. }),
            corners,
        }
    }

    /// Its cells within an area. A shape that is too thin to cover any has those that its edge runs through.
    pub fn cells(&self, topology: Topology, area: Area) -> Vec<Cell> {
        let [min, max] = <[Cell; 2]>::from(area.grown(2)).map(|cell| topology.center(cell));
        let samples = || {
            self.sides()
                .flat_map(|side| samples(side, min, max))
                .filter_map(|point| Some((topology.cell_at(point)?, point)))
        };
        let mut cells = Vec::new();
        if self.is_closed {
            let is_deep = |&(cell, point): &(Cell, Point)| {
                let center = topology.center(cell);
                topology.cell_at(center + (point - center) * (1.0 / INNER_PART)) == Some(cell)
            };
            let clamped = self.corners.iter().filter_map(|corner| {
                topology
                    .cell_at(Point::new(corner.x.clamp(min.x, max.x), corner.y.clamp(min.y, max.y)))
            });
            let bounds = clamped
                .map(Area::from)
                .reduce(Area::union)
                .and_then(|bounds| bounds.grown(1).intersection(area));
            cells.extend(
                bounds
                    .into_iter()
                    .flat_map(Area::cells)
                    .filter(|&cell| self.contains(topology.center(cell))),
            );
            cells.extend(samples().filter(is_deep).map(|(cell, _)| cell));
        }
        if cells.is_empty() {
            cells.extend(samples().map(|(cell, _)| cell));
        }
        cells.retain(|&cell| area.contains(cell));
        cells.sort_unstable();
        cells.dedup();
        cells
    }

    fn sides(&self) -> impl Iterator<Item = [Point; 2]> {
        let closing = self
            .corners
            .last()
            .zip(self.corners.first())
            .filter(|_| self.is_closed || self.corners.len() == 1);
        self.corners.iter().zip(self.corners.iter().skip(1)).chain(closing).map(|(&a, &b)| [a, b])
    }

    fn contains(&self, point: Point) -> bool {
        let crosses = |[a, b]: &[Point; 2]| {
            (a.y > point.y) != (b.y > point.y)
                && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
        };
        self.sides().filter(crosses).count() % 2 == 1
    }
}

/// Points along the part of a side that lies within a box, so that a huge shape is no more work than the map.
fn samples([a, b]: [Point; 2], min: Point, max: Point) -> impl Iterator<Item = Point> {
    let (mut from, mut to) = (0.0_f64, 1.0_f64);
    for (start, way, min, max) in [(a.x, b.x - a.x, min.x, max.x), (a.y, b.y - a.y, min.y, max.y)] {
        if way != 0.0 {
            let (first, second) = ((min - start) / way, (max - start) / way);
            (from, to) = (from.max(first.min(second)), to.min(first.max(second)));
        }
    }
    let steps = (a.distance(b) * (to - from) / SAMPLE_SPACING).ceil().max(1.0);
    (0..if from <= to { steps as u64 + 1 } else { 0 })
        .map(move |step| a + (b - a) * (from + (to - from) * step as f64 / steps))
}
