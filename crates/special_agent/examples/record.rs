//! Plays the game or the lab by a script, and saves each frame. `docs/media/record` makes the GIFs with it.
//!
//! Usage: `record game|lab FOLDER`

use std::{path::PathBuf, time::Duration};

use bevy::{
    prelude::*,
    render::view::screenshot::{Screenshot, save_to_disk},
    time::TimeUpdateStrategy,
};
use special_agent::{
    Start,
    lab::{Action, Lab},
    mission::{Mission, Symbol},
    play::{Order, Play, Tactic},
};

const FRAME: Duration = Duration::from_millis(100);
/// Time stands still for this many frames, while shaders are made.
const WARM_UP: i32 = 40;
/// The frame of each click.
const CLICKS: [(i32, Symbol); 2] = [(1, Symbol::Dossier), (111, Symbol::Exit)];

fn main() {
    let arguments: Vec<_> = std::env::args().collect();
    let (start, last_frame, folder) = match &arguments[1..] {
        [scene, folder] if scene == "game" => {
            (Start::Mission(Mission::built_in().remove(1)), 190, PathBuf::from(folder))
        }
        [scene, folder] if scene == "lab" => (Start::Lab(default()), 90, PathBuf::from(folder)),
        _ => return eprintln!("usage: record game|lab FOLDER"),
    };
    let direct = move |mut commands: Commands,
                       play: Option<Res<Play>>,
                       lab: Option<ResMut<Lab>>,
                       mut count: Local<i32>| {
        *count += 1;
        let frame = *count - WARM_UP;
        commands.insert_resource(TimeUpdateStrategy::ManualDuration(if frame < 0 {
            Duration::ZERO
        } else {
            FRAME
        }));
        if let Some(mut lab) = lab.filter(|_| frame == 5) {
            lab.act(Action::Start);
        }
        if let Some((play, (_, symbol))) =
            play.zip(CLICKS.into_iter().find(|click| click.0 == frame))
        {
            play.mission.find(symbol).for_each(|cell| _ = commands.write_message(Order::Go(cell)));
        }
        if (1..=last_frame).contains(&frame) {
            commands
                .spawn(Screenshot::primary_window())
                .observe(save_to_disk(folder.join(format!("{frame:04}.png"))));
        } else if frame > last_frame + 5 {
            commands.write_message(AppExit::Success);
        }
    };
    special_agent::app(start)
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO))
        .insert_resource(Tactic::Sneaky)
        .add_systems(PreUpdate, direct)
        .run();
}
