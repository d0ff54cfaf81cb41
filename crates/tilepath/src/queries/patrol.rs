/// How a patrol goes through its stops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Repeat {
    /// From the first to the last, and no more.
    Once,
    /// From the last on to the first again.
    #[default]
    Loop,
    /// From the last back through the others.
    BackAndForth,
}

impl Repeat {
    /// Which of `stops` stops comes after `visits` have been made, unless the patrol is over.
    ///
    /// ```
    /// use tilepath::Repeat;
    ///
    /// let order = |repeat: Repeat| (0..6).map_while(|visits| repeat.stop(visits, 3)).collect::<Vec<_>>();
    /// assert_eq!(order(Repeat::Once), [0, 1, 2]);
    /// assert_eq!(order(Repeat::Loop), [0, 1, 2, 0, 1, 2]);
    /// assert_eq!(order(Repeat::BackAndForth), [0, 1, 2, 1, 0, 1]);
    /// assert_eq!(Repeat::Loop.stop(0, 0), None);
    /// ```
    pub fn stop(self, visits: u64, stops: usize) -> Option<usize> {
        let last = (stops as u64).checked_sub(1)?;
        let stop = match self {
            Self::Once => Some(visits).filter(|&visits| visits <= last)?,
            Self::Loop => visits % (last + 1),
            Self::BackAndForth => last - last.abs_diff(visits % last.saturating_mul(2).max(1)),
        };
        Some(stop as usize)
    }
}
