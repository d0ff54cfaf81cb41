use std::collections::{BTreeMap, BTreeSet};

use crate::map::MapError;

/// The names that a map has, by kind, to check its rules against.
#[derive(Debug, Default)]
pub(super) struct Names(BTreeMap<&'static str, BTreeSet<String>>);

impl Names {
    pub fn add(&mut self, kind: &'static str, name: impl ToString) {
        self.0
            .entry(kind)
            .or_default()
            .extend(Some(name.to_string()).filter(|name| !name.is_empty()));
    }

    pub fn check(&self, kind: &'static str, name: impl ToString) -> Result<(), MapError> {
        let (name, known) = (name.to_string(), self.0.get(kind));
        if known.is_some_and(|known| known.contains(&name)) {
            return Ok(());
        }
        Err(MapError::UnknownName {
            kind,
            name,
            available: known.into_iter().flatten().cloned().collect(),
        })
    }
}
