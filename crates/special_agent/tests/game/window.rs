//! Drives the real window. It needs an X display of 1280x720, `xdotool` and ImageMagick.

use std::{
    process::{Child, Command},
    thread::sleep,
    time::Duration,
};

use bevy::color::{Color, ColorToPacked};
use special_agent::lab::colors;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// How many cells' worth of pixels have a colour.
fn cells_of(color: Color) -> usize {
    let png = Command::new("import")
        .args(["-window", "root", "png:-"])
        .output()
        .expect("ImageMagick is installed")
        .stdout;
    let (screen, wanted) = (
        image::load_from_memory(&png).expect("there is a display").into_rgb8(),
        color.to_srgba().to_u8_array(),
    );
    screen
        .pixels()
        .filter(|pixel| pixel.0.iter().zip(wanted).all(|(part, wanted)| part.abs_diff(wanted) <= 2))
        .count()
        / (40 * 40)
}

fn wait_for(color: Color, cells: usize) -> bool {
    (0..120).any(|_| {
        sleep(Duration::from_millis(500));
        cells_of(color) >= cells
    })
}

#[test]
#[ignore = "needs a display"]
fn a_click_on_start_makes_the_path_appear() {
    let _game =
        Running(Command::new(env!("CARGO_BIN_EXE_special-agent")).arg("--lab").spawn().unwrap());
    assert!(wait_for(colors::GROUND, 250), "the board never appeared");
    assert_eq!(cells_of(colors::PATH), 0);
    assert!(
        Command::new("xdotool")
            .args(["mousemove", "990", "22", "sleep", "1", "click", "1"])
            .status()
            .expect("xdotool is installed")
            .success()
    );
    assert!(wait_for(colors::PATH, 20), "the path never appeared");
}
