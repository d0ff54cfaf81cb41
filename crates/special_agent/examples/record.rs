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
/// Shaders are still being made before this frame.
const FIRST_FRAME: u32 = 10;
/// The frame of each click.
const CLICKS: [(u32, Symbol); 2] = [(2, Symbol::Dossier), (112, Symbol::Exit)];

fn main() {
    let arguments: Vec<_> = std::env::args().collect();
    let (start, last_frame, folder) = match &arguments[1..] {
        [scene, folder] if scene == "game" => {
            (Start::Mission(Mission::built_in().remove(1)), 190, PathBuf::from(folder))
        }
        [scene, folder] if scene == "lab" => (Start::Lab(default()), 105, PathBuf::from(folder)),
        _ => return eprintln!("usage: record game|lab FOLDER"),
    };
    let direct = move |mut commands: Commands,
                       play: Option<Res<Play>>,
                       lab: Option<ResMut<Lab>>,
                       mut frame: Local<u32>| {
        *frame += 1;
        if let Some(mut lab) = lab.filter(|_| *frame == FIRST_FRAME + 5) {
            lab.act(Action::Start);
        }
        if let Some((play, (_, symbol))) =
            play.zip(CLICKS.into_iter().find(|click| click.0 == *frame))
        {
            play.mission.find(symbol).for_each(|cell| _ = commands.write_message(Order::Go(cell)));
        }
        if (FIRST_FRAME..=last_frame).contains(&frame) {
            commands
                .spawn(Screenshot::primary_window())
                .observe(save_to_disk(folder.join(format!("{:04}.png", *frame))));
        } else if *frame > last_frame + 5 {
            commands.write_message(AppExit::Success);
        }
    };
    special_agent::app(start)
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
        .insert_resource(Tactic::Sneaky)
        .add_systems(PreUpdate, direct)
        .run();
}
