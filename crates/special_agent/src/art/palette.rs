//! The colours of the game.

use bevy::color::Color;

macro_rules! colors {
    ($($name:ident $letter:literal $hex:literal,)*) => {
        $(
            #[doc = concat!("Written ", stringify!($letter), " in pictures.")]
            pub const $name: Color = Color::srgb_u8(($hex >> 16) as u8, ($hex >> 8 & 255) as u8, ($hex & 255) as u8);
        )*

        pub(super) fn of(letter: char) -> Option<Color> {
            match letter {
                $($letter => Some($name),)*
                _ => None,
            }
        }
    };
}

colors! {
    INK 'k' 0x10121c,
    NIGHT 'n' 0x1d2338,
    NAVY 'N' 0x2e3856,
    SLATE 'l' 0x47557a,
    SHADE 'd' 0x6c7c99,
    FLOOR 'f' 0x7d8da8,
    MIST 'm' 0x8696b0,
    STEEL 'e' 0xb9c6d8,
    WHITE 'w' 0xf4f4ee,
    SKIN 's' 0xeebb94,
    BARK 'B' 0x6b4429,
    WOOD 'o' 0xa8733d,
    SAND 'a' 0xd9a860,
    GOLD 'y' 0xffd84d,
    ORANGE 'O' 0xf08a24,
    RED 'r' 0xe03e3e,
    WINE 'R' 0x8f2335,
    SEA 'S' 0x2f6aa8,
    BLUE 'b' 0x3f8ee0,
    ICE 'i' 0xa6e3f2,
    MOSS 'G' 0x1f7a4d,
    GREEN 'g' 0x52e08a,
}
