//! An app that times each phase of its frames.

use std::time::{Duration, Instant};

use bevy::{
    diagnostic::{DiagnosticPath, DiagnosticsStore},
    ecs::schedule::SingleThreadedExecutor,
    prelude::*,
    time::TimeUpdateStrategy,
};
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::{prelude::*, tilepath::Cell};
use tilepath_benchmarks::maps::Map;

/// A system to compare with goes here.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Baseline;

#[derive(Resource, Default)]
struct Marks(Vec<Instant>);

/// The seconds of each phase.
#[derive(Clone, Copy)]
pub struct Frame {
    pub sync: f64,
    pub plan: f64,
    pub moving: f64,
    pub baseline: f64,
}

#[derive(Deref, DerefMut)]
pub struct Scene {
    #[deref]
    app: App,
    pub tiles: Vec<Entity>,
}

pub fn at(cell: Cell) -> Transform {
    Transform::from_xyz(cell.x as f32, cell.y as f32, 0.0)
}

impl Scene {
    /// A tilemap whose tables are ready. Its walls go by texture index, or else are `Obstacle`s.
    pub fn new(map: &Map, has_rules: bool) -> Self {
        use PathfindingSystems::{Move, Plan, Sync};
        let (mut app, mark) =
            (App::new(), || |mut marks: ResMut<Marks>| marks.0.push(Instant::now()));
        let marks = (
            mark().before(Sync),
            mark().after(Sync).before(Plan),
            mark().after(Plan).before(Move),
            mark().after(Move).before(Baseline),
            mark().after(Baseline),
        );
        app.add_plugins((MinimalPlugins, PathfindingPlugin::default()))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
            .init_resource::<Marks>()
            .add_systems(Update, marks.chain())
            .edit_schedule(Update, |schedule| {
                _ = schedule.set_executor(SingleThreadedExecutor::new())
            });
        let (world, rules) = (app.world_mut(), NavLayer::new());
        let shape = (
            TilemapSize::new(map.width as u32, map.height as u32),
            TilemapGridSize::new(1.0, 1.0),
            TilemapType::Square,
        );
        let tilemap = TilemapId(
            world.spawn((shape, if has_rules { rules.blocking([0]) } else { rules })).id(),
        );
        let tiles = map.area().cells().map(|cell| {
            let mut tile = world.spawn((
                TilePos::new(cell.x as u32, cell.y as u32),
                tilemap,
                TileTextureIndex(map.cost(cell.x, cell.y).into()),
            ));
            if !has_rules && !map.is_open(cell) {
                tile.insert(Obstacle::default());
            }
            tile.id()
        });
        let mut scene = Self { tiles: tiles.collect(), app };
        scene.until_none(&PathfindingPlugin::WORK_DONE);
        scene
    }

    pub fn frame(&mut self) -> Frame {
        self.update();
        let marks = std::mem::take(&mut self.world_mut().resource_mut::<Marks>().0);
        let [sync, plan, moving, baseline] =
            [0, 1, 2, 3].map(|at| (marks[at + 1] - marks[at]).as_secs_f64());
        Frame { sync, plan, moving, baseline }
    }

    pub fn gauge(&self, path: &DiagnosticPath) -> f64 {
        self.world()
            .resource::<DiagnosticsStore>()
            .get_measurement(path)
            .map_or(0.0, |measurement| measurement.value)
    }

    /// Runs frames until a diagnostic is 0.
    pub fn until_none(&mut self, path: &DiagnosticPath) -> Vec<Frame> {
        let mut frames = vec![self.frame()];
        while self.gauge(path) > 0.0 {
            frames.push(self.frame());
        }
        frames
    }
}
