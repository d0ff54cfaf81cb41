use bevy::prelude::*;

use super::actions::{Action, Campaign};
use crate::{
    art::{Art, Costume, palette},
    ui::{Screen, button, label, row},
};

pub(super) fn spawn(mut commands: Commands, art: Res<Art>, campaign: Res<Campaign>) {
    let column = Node { flex_direction: FlexDirection::Column, row_gap: px(8), ..default() };
    let page = Node {
        width: percent(100),
        height: percent(100),
        align_items: AlignItems::Center,
        justify_content: JustifyContent::Center,
        ..column.clone()
    };
    let portrait = |costume, facing| {
        let Sprite { image, texture_atlas, flip_x, .. } = art.person(costume, facing, None);
        (
            ImageNode { image, texture_atlas, flip_x, ..default() },
            Node { width: px(120), height: px(120), ..default() },
        )
    };
    commands
        .spawn((page, BackgroundColor(palette::NIGHT), DespawnOnExit(Screen::Menu)))
        .with_children(|page| {
            let cast = children![
                portrait(Costume::Guard, Vec2::X),
                portrait(Costume::Spy, Vec2::NEG_Y),
                portrait(Costume::Reinforcement, Vec2::NEG_X)
            ];
            page.spawn((
                Node { width: px(420), justify_content: JustifyContent::Center, ..row() },
                BackgroundColor(palette::FLOOR),
                cast,
            ));
            page.spawn(label("SPECIAL AGENT", 54.0, palette::GOLD));
            page.spawn(label("Take the dossier. Get out unseen.", 18.0, palette::STEEL));
            page.spawn(Node { width: px(420), margin: UiRect::top(px(14)), ..column })
                .with_children(|list| {
                    for (index, mission) in campaign.0.iter().enumerate() {
                        list.spawn(button(
                            format!("[{}] {:<12}", index + 1, mission.name),
                            20.0,
                            Action::Begin(index),
                        ));
                    }
                    list.spawn(button("[L] Search lab  ", 20.0, Action::Lab));
                    if cfg!(not(target_arch = "wasm32")) {
                        list.spawn(button("[Q] Quit        ", 20.0, Action::Quit));
                    }
                });
        });
}
