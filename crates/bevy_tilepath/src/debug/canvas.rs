//! Draws in the coordinates of a floor, and knows what is on screen.

use std::f64::consts::TAU;

use bevy::{ecs::system::SystemParam, prelude::*};
use tilepath::{Area, Cell, HexLayout, Point, Topology};

use super::OverlayLayers;
use crate::grids::{Frame, NavGrid};

#[derive(SystemParam)]
pub(super) struct Screen<'w, 's> {
    pub layers: Res<'w, OverlayLayers>,
    cameras: Query<'w, 's, (&'static Camera, &'static GlobalTransform)>,
}

impl Screen<'_, '_> {
    /// A canvas for each floor of a grid that is to be drawn and is in view.
    pub fn canvases<'a>(&self, nav: &'a NavGrid) -> impl Iterator<Item = Canvas<'a>> {
        let floors = nav
            .frames
            .iter()
            .filter(|&(&floor, _)| self.layers.floor.is_none_or(|only| only == floor));
        floors.filter_map(|(&floor, frame)| {
            Some(Canvas { nav, frame, view: self.view(nav, frame, floor)? })
        })
    }

    fn view(&self, nav: &NavGrid, frame: &Frame, floor: i32) -> Option<Area> {
        let whole =
            Area::from(<[Cell; 2]>::from(nav.grid().area()).map(|cell| cell.on_floor(floor)));
        let corners = self.cameras.iter().filter(|(camera, _)| camera.is_active).flat_map(
            |(camera, transform)| {
                let Rect { min, max } = camera.logical_viewport_rect().unwrap_or_default();
                [min, max, min.with_x(max.x), max.with_x(min.x)].map(|corner| {
                    let ray = camera.viewport_to_world(transform, corner).ok()?;
                    let is_flat = camera.clip_from_view().w_axis.w == 1.0;
                    let hit = frame.hit(ray)?.as_vec3();
                    // A corner above the horizon sees no end of the floor.
                    nav.cell_under(hit, floor)
                        .filter(|_| is_flat || (hit - ray.origin).dot(*ray.direction) > 0.0)
                })
            },
        );
        corners
            .map(|cell| cell.map_or(whole, |cell| Area::from(cell).grown(1)))
            .reduce(Area::union)?
            .intersection(whole)
    }
}

pub(super) struct Canvas<'a> {
    pub nav: &'a NavGrid,
    frame: &'a Frame,
    /// The cells on screen.
    pub view: Area,
}

impl Canvas<'_> {
    pub fn center(&self, cell: Cell) -> Point {
        self.nav.grid().topology().center(cell)
    }

    fn at(&self, point: Point) -> Vec3 {
        self.frame.position(point).as_vec3()
    }

    pub fn line(&self, gizmos: &mut Gizmos, from: Point, to: Point, color: Color) {
        gizmos.line(self.at(from), self.at(to), color);
    }

    pub fn arrow(&self, gizmos: &mut Gizmos, from: Point, to: Point, color: Color) {
        let back = (from - to) * (0.18 / from.distance(to).max(0.01));
        let side = Point::new(-back.y, back.x) * 0.7;
        [from, to + back + side, to + back - side]
            .into_iter()
            .for_each(|end| self.line(gizmos, end, to, color));
    }

    pub fn ring(&self, gizmos: &mut Gizmos, center: Point, radius: f64, color: Color) {
        self.polygon(gizmos, center, radius, 16, 0.0, color);
    }

    /// The edge of a cell, shrunk to a share of its size.
    pub fn outline(&self, gizmos: &mut Gizmos, cell: Cell, share: f64, color: Color) {
        let (corners, phase) = match self.nav.grid().topology() {
            Topology::Hex(HexLayout::Row | HexLayout::RowOdd | HexLayout::RowEven) => (6, 0.5),
            Topology::Hex(_) => (6, 0.0),
            _ => (4, 0.5),
        };
        self.polygon(
            gizmos,
            self.center(cell),
            share * 0.5 / (TAU / 2.0 / f64::from(corners)).cos(),
            corners,
            phase,
            color,
        );
    }

    fn polygon(
        &self,
        gizmos: &mut Gizmos,
        center: Point,
        radius: f64,
        corners: u8,
        phase: f64,
        color: Color,
    ) {
        let angles =
            (0..=corners).map(|corner| (f64::from(corner) + phase) * TAU / f64::from(corners));
        gizmos.linestrip(
            angles.map(|angle| self.at(center + Point::new(angle.cos(), angle.sin()) * radius)),
            color,
        );
    }

    /// Words that are `size` cells high, `rise` cells above a point.
    pub fn text(
        &self,
        gizmos: &mut Gizmos,
        point: Point,
        rise: f32,
        size: f32,
        text: &str,
        color: Color,
    ) {
        let cell = self.frame.vector(Point::new(0.0, 1.0)).length() as f32;
        gizmos.text(
            Isometry3d::from_translation(self.at(point) + Vec3::Y * rise * cell),
            text,
            size * cell,
            Vec2::ZERO,
            color,
        );
    }
}
