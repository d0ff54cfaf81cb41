use bevy::ecs::change_detection::{ContiguousComponentTicksMut, ContiguousMut};

use crate::prefetch::prefetch;

/// One component of every entity in a table. Bevy can mark all as changed, and this marks them one by one.
pub(super) struct Column<'w, T> {
    pub values: &'w mut [T],
    pub ticks: ContiguousComponentTicksMut<'w>,
}

impl<'w, T> Column<'w, T> {
    pub fn of(column: ContiguousMut<'w, T>) -> Self {
        let (values, ticks) = ContiguousMut::bypass_change_detection_split(column);
        Self { values, ticks }
    }

    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        prefetch(&self.values[row]);
        prefetch(&self.ticks.changed()[row]);
    }

    /// A value to write, which counts as changed.
    #[inline(always)]
    pub fn change(&mut self, row: usize) -> &mut T {
        self.ticks.changed_mut()[row] = self.ticks.this_run();
        &mut self.values[row]
    }
}
