//! Runs every method on the lab's query, a little on each frame.

use bevy_tilepath::tilepath::{RouteQuery, Stepper};

use super::{Board, METHODS};

const STEPS_A_FRAME: usize = 6_000;

/// How many cells each method explores, with four moves and with eight.
#[derive(Debug, Default)]
pub struct Comparison {
    counts: Vec<usize>,
    stepper: Option<Stepper>,
}

impl Comparison {
    /// The count for an index of [`METHODS`], once it is known.
    pub fn explored(&self, method: usize, has_diagonals: bool) -> Option<usize> {
        self.counts.get(2 * method + usize::from(has_diagonals)).copied()
    }

    pub(super) fn advance(&mut self, board: &Board) {
        for _ in 0..STEPS_A_FRAME {
            let done = self.counts.len();
            let Some(&(_, method)) = METHODS.get(done / 2) else { return };
            let stepper = self.stepper.get_or_insert_with(|| {
                Stepper::new(
                    &RouteQuery::new(board.start, board.goal)
                        .profile(board.movers[done % 2])
                        .method(method),
                )
            });
            stepper.step(&board.grid);
            self.counts.extend(
                self.stepper
                    .take_if(|stepper| stepper.result().is_some())
                    .map(|stepper| stepper.closed().len()),
            );
        }
    }
}
