//! Puts the game in a window.

use bevy::prelude::*;
use bevy_ecs_tilemap::TilemapPlugin;
use bevy_tilepath::prelude::*;

use crate::{
    art::{Art, palette},
    lab::{self, Board},
    mission::Mission,
    play,
    ui::{self, Screen},
    view,
};

/// What the window opens on.
pub enum Start {
    /// The title menu.
    Menu,
    /// A mission.
    Mission(Mission),
    /// The search lab.
    Lab(Box<Board>),
}

/// The whole game, ready to run.
pub fn app(start: Start) -> App {
    let window = Window { title: "Special Agent".into(), fit_canvas_to_parent: true, ..default() };
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(ImagePlugin::default_nearest())
            .set(WindowPlugin { primary_window: Some(window), ..default() }),
    )
    .add_plugins((TilemapPlugin, PathfindingOverlayPlugin::default()))
    .insert_resource(ClearColor(palette::INK))
    .init_resource::<Art>()
    .add_plugins((play::plugin, ui::plugin, view::plugin, lab::plugin));
    app.world_mut().resource_mut::<OverlayLayers>().enabled = false;
    let screen = match start {
        Start::Menu => Screen::Menu,
        Start::Mission(mission) => {
            play::start(app.world_mut(), mission);
            Screen::Mission
        }
        Start::Lab(board) => {
            app.insert_resource(*board);
            Screen::Lab
        }
    };
    app.insert_state(screen);
    app
}
