use std::{ffi::OsString, path::PathBuf};

use lexopt::prelude::*;

use crate::{FileError, Start, lab::Board, mission::Mission};

/// The text of `--help`.
pub const USAGE: &str = "\
Special Agent: a small stealth game, and a lab to watch A* in.

Usage:
  special-agent              Open the title menu
  special-agent FILE         Play a mission file (.ron)
  special-agent --lab [MAP]  Open the search lab, on a mission or a Moving AI map (.map)

Options:
  -h, --help     Show this text
  -V, --version  Show the version";

/// What the command line asks for.
pub enum Command {
    /// Show [`USAGE`].
    Help,
    /// Show the version.
    Version,
    /// Open the window.
    Open(Start),
}

/// Why the command line cannot be carried out.
#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    /// It is not well formed.
    #[error("{0}; try --help")]
    Usage(#[from] lexopt::Error),
    /// Its file cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
}

impl Command {
    /// Reads the arguments, and the file that they name.
    pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Result<Self, CommandError> {
        let (mut parser, mut is_lab, mut path) =
            (lexopt::Parser::from_args(arguments), false, None);
        while let Some(argument) = parser.next()? {
            match argument {
                Short('h') | Long("help") => return Ok(Self::Help),
                Short('V') | Long("version") => return Ok(Self::Version),
                Long("lab") => is_lab = true,
                Value(value) if path.is_none() => path = Some(PathBuf::from(value)),
                _ => return Err(argument.unexpected().into()),
            }
        }
        Ok(Self::Open(match (is_lab, path) {
            (false, None) => Start::Menu,
            (false, Some(path)) => Start::Mission(Mission::open(&path)?),
            (true, None) => Start::Lab(Box::default()),
            (true, Some(path)) => Start::Lab(Box::new(Board::open(&path)?)),
        }))
    }
}
