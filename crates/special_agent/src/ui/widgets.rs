use bevy::{ecs::system::SystemParam, prelude::*};

use crate::art::palette;

pub(crate) fn label(text: impl Into<String>, size: f32, color: Color) -> impl Bundle {
    (Text::new(text), TextFont::from_font_size(size), TextColor(color))
}

pub(crate) fn steps(count: usize) -> String {
    format!("{count} step{}", if count == 1 { "" } else { "s" })
}

/// Changes a label only if it differs, since that lays it out again.
pub(crate) fn set_text(text: &mut Mut<Text>, words: impl Into<String>) {
    text.set_if_neq(Text::new(words));
}

/// A button that stands for an action.
pub(crate) fn button(text: impl Into<String>, size: f32, action: impl Component) -> impl Bundle {
    let node = Node {
        padding: UiRect::axes(px(size * 0.6), px(size * 0.35)),
        flex_grow: 1.0,
        justify_content: JustifyContent::Center,
        ..default()
    };
    (
        Button,
        action,
        node,
        BackgroundColor(palette::NAVY),
        children![(label(text, size, palette::WHITE), TextLayout::no_wrap())],
    )
}

pub(crate) fn row() -> Node {
    Node { column_gap: px(6), align_items: AlignItems::Center, ..default() }
}

/// A backdrop that keeps clicks from the map.
pub(crate) fn panel(node: Node) -> impl Bundle {
    (node, BackgroundColor(palette::NIGHT), Interaction::default())
}

pub(super) fn highlight(
    mut buttons: Query<(&Interaction, &mut BackgroundColor), (With<Button>, Changed<Interaction>)>,
) {
    for (interaction, mut background) in &mut buttons {
        background.0 =
            if *interaction == Interaction::None { palette::NAVY } else { palette::SLATE };
    }
}

/// The actions of one kind that the player asks for, by button or by key.
#[derive(SystemParam)]
pub(crate) struct Controls<'w, 's, A: Component> {
    keys: Res<'w, ButtonInput<KeyCode>>,
    buttons: Query<'w, 's, (&'static Interaction, &'static A), Changed<Interaction>>,
}

impl<A: Component + Copy> Controls<'_, '_, A> {
    pub fn asked(&self, keys: &[(KeyCode, A)]) -> Vec<A> {
        let clicked = self
            .buttons
            .iter()
            .filter(|(interaction, _)| **interaction == Interaction::Pressed)
            .map(|(_, &action)| action);
        clicked
            .chain(
                keys.iter()
                    .filter(|(key, _)| self.keys.just_pressed(*key))
                    .map(|&(_, action)| action),
            )
            .collect()
    }
}
