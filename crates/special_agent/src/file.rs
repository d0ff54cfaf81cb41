//! Reads the player's text files.

use std::{fmt, fs::File, io::Read, path::Path};

/// The longest file that is read.
const MOST_BYTES: u64 = 16 << 20;

/// Why a file cannot be used. It reads as `file:line:column: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct FileError {
    /// The file's name.
    pub file: String,
    /// The line, counting from 1, if the fault has one.
    pub line: Option<usize>,
    /// The column, likewise.
    pub column: Option<usize>,
    /// What is wrong.
    pub cause: String,
}

impl FileError {
    pub(crate) fn new(file: impl fmt::Display, cause: impl ToString) -> Self {
        Self { file: file.to_string(), line: None, column: None, cause: cause.to_string() }
    }

    /// The same, at a byte of the file's text.
    pub(crate) fn at(self, text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line = before.rsplit('\n').next().unwrap_or_default();
        Self {
            line: Some(before.matches('\n').count() + 1),
            column: Some(line.chars().count() + 1),
            ..self
        }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.file)?;
        self.line
            .iter()
            .chain(&self.column)
            .try_for_each(|number| write!(formatter, ":{number}"))?;
        write!(formatter, ": {}", self.cause)
    }
}

/// The text of a file, without its byte order mark.
pub(crate) fn read(path: &Path) -> Result<String, FileError> {
    let (error, mut bytes) =
        (|cause: &dyn fmt::Display| FileError::new(path.display(), cause), Vec::new());
    File::open(path)
        .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| error(&cause))?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(error(&format_args!(
            "the file is longer than the limit of {} MiB",
            MOST_BYTES >> 20
        )));
    }
    match std::str::from_utf8(&bytes) {
        Ok(text) => Ok(text.trim_start_matches('\u{feff}').to_owned()),
        Err(cause) => Err(error(&"this is not UTF-8; save the file with that encoding")
            .at(&String::from_utf8_lossy(&bytes), cause.valid_up_to())),
    }
}
