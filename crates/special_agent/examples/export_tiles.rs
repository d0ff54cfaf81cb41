//! Writes the game's tileset to `assets/tiles.png`, for the examples and the editors' maps.

fn main() -> image::ImageResult<()> {
    let (tiles, path) = (
        special_agent::art::tileset(),
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/tiles.png"),
    );
    image::save_buffer(path, tiles.rgba(), tiles.size().x, tiles.size().y, image::ColorType::Rgba8)
}
