use bevy::{
    ecs::system::SystemParam,
    input::mouse::{AccumulatedMouseScroll, MouseScrollUnit},
    prelude::*,
};

/// The mouse.
#[derive(SystemParam)]
pub(crate) struct Cursor<'w, 's> {
    pub buttons: Res<'w, ButtonInput<MouseButton>>,
    scroll: Res<'w, AccumulatedMouseScroll>,
    window: Single<'w, 's, &'static Window>,
    camera: Single<'w, 's, (&'static Camera, &'static GlobalTransform)>,
    widgets: Query<'w, 's, &'static Interaction>,
}

impl Cursor<'_, '_> {
    /// Its place in the window, unless it is over a panel.
    pub fn on_screen(&self) -> Option<Vec2> {
        self.window
            .cursor_position()
            .filter(|_| self.widgets.iter().all(|interaction| *interaction == Interaction::None))
    }

    pub fn in_world(&self) -> Option<Vec2> {
        self.camera.0.viewport_to_world_2d(self.camera.1, self.on_screen()?).ok()
    }

    /// The notches that the wheel has turned in this frame.
    pub fn wheel(&self) -> f32 {
        self.scroll.delta.y / if self.scroll.unit == MouseScrollUnit::Line { 1.0 } else { 50.0 }
    }
}

/// Moves and zooms the camera.
#[derive(SystemParam)]
pub(crate) struct Lens<'w, 's> {
    window: Single<'w, 's, &'static Window>,
    camera: Single<'w, 's, (&'static mut Transform, &'static mut Projection), With<Camera>>,
}

impl Lens<'_, '_> {
    pub fn window_size(&self) -> Vec2 {
        self.window.size()
    }

    pub fn center(&self) -> Vec2 {
        self.camera.0.translation.xy()
    }

    /// World units a pixel.
    pub fn scale(&self) -> f32 {
        if let Projection::Orthographic(projection) = &*self.camera.1 {
            projection.scale
        } else {
            1.0
        }
    }

    pub fn set(&mut self, center: Vec2, scale: f32) {
        self.camera.0.translation = center.extend(0.0);
        if scale != self.scale()
            && let Projection::Orthographic(projection) = &mut *self.camera.1
        {
            projection.scale = scale;
        }
    }
}
