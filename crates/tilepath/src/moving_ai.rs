//! Reads the `.map` files of the Moving AI benchmarks (Sturtevant, IEEE TCIAIG 2012).

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};

use crate::{
    grid::Grid,
    limits::MAX_FILE_BYTES,
    map::Tile,
    space::{Area, Cell, Topology},
};

/// Why a text is no Moving AI map.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
#[non_exhaustive]
pub struct MapTextError {
    /// The line at fault, counted from 1.
    pub line: usize,
    /// What is wrong with it.
    pub cause: String,
}

fn fault(line: usize, cause: impl ToString) -> MapTextError {
    MapTextError { line, cause: cause.to_string() }
}

impl Grid {
    /// Reads a map in the Moving AI format. `y` counts rows from the top of the file.
    ///
    /// `.`, `G` and `S` are open, and `@`, `O`, `T` and `W` are blocked. CRLF, a byte order mark and
    /// trailing blanks are fine.
    ///
    /// # Errors
    /// If the header or a row is malformed, or the map passes the [`limits`](crate::limits).
    pub fn from_moving_ai(text: &str, topology: Topology) -> Result<Self, MapTextError> {
        if text.len() > MAX_FILE_BYTES {
            return Err(fault(1, format_args!("the text is longer than {MAX_FILE_BYTES} bytes")));
        }
        let mut lines =
            (1..).zip(text.trim_start_matches('\u{feff}').trim_end().lines().map(str::trim));
        let (area, mut last) = header(&mut lines)?;
        let (width, height) = (area.width() as usize, area.height() as usize);
        let mut rows = Vec::new();
        for (line, row) in lines {
            if rows.len() == height {
                return Err(fault(
                    line,
                    format_args!("the header gives {height} rows, but there are more"),
                ));
            }
            if let Some((column, symbol)) =
                (1..).zip(row.chars()).find(|(_, symbol)| !".GS@OTW".contains(*symbol))
            {
                return Err(fault(
                    line,
                    format_args!("unknown symbol {symbol:?} in column {column}"),
                ));
            }
            if row.len() != width {
                return Err(fault(
                    line,
                    format_args!("the row has {} cells, but the width is {width}", row.len()),
                ));
            }
            rows.push(row.as_bytes());
            last = line;
        }
        if rows.len() < height {
            return Err(fault(
                last,
                format_args!("the map ends after {} of its {height} rows", rows.len()),
            ));
        }
        let tile = |cell: Cell| Tile {
            blocked: !b".GS".contains(&rows[cell.y as usize][cell.x as usize]),
            ..Tile::OPEN
        };
        Self::from_fn(area, topology, tile).map_err(|error| fault(last, error))
    }
}

/// The map's area, and the number of the header's last line.
fn header<'a>(
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Result<(Area, usize), MapTextError> {
    let (mut width, mut height, mut last) = (None, None, 1);
    for (line, text) in lines.filter(|(_, text)| !text.is_empty()) {
        let (word, value) = text
            .split_once(char::is_whitespace)
            .map_or((text, ""), |(word, rest)| (word, rest.trim()));
        let size = || {
            let size = value.parse::<i32>().ok().filter(|&size| size > 0);
            size.ok_or_else(|| {
                fault(
                    line,
                    format!("the {word} must be a whole number above 0, not {:?}", clipped(value)),
                )
            })
        };
        match word {
            "type" => {}
            "width" => width = Some(size()?),
            "height" => height = Some(size()?),
            "map" => {
                let (width, height) = width
                    .zip(height)
                    .ok_or_else(|| fault(line, "the header needs a width and a height"))?;
                let area = Area::new(Cell::new(0, 0), Cell::new(width - 1, height - 1));
                return Grid::check_size(area, 1)
                    .map(|()| (area, line))
                    .map_err(|error| fault(line, error));
            }
            _ => {
                return Err(fault(
                    line,
                    format!("expected type, height, width or map, not {:?}", clipped(word)),
                ));
            }
        }
        last = line;
    }
    Err(fault(last, "the text ends before the line that says \"map\""))
}

fn clipped(text: &str) -> String {
    text.chars().take(24).collect()
}
