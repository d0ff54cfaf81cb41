//! Runs a random case many times. `TILEPATH_SEEDS` multiplies the count.

use fastrand::Rng;

/// Runs a case for each seed, and names the seed of one that fails.
pub fn for_seeds(count: u64, case: impl Fn(Rng)) {
    struct Report(u64);
    impl Drop for Report {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("the failing seed is {}", self.0);
            }
        }
    }
    let times = std::env::var("TILEPATH_SEEDS")
        .map_or(1, |times| times.parse().expect("TILEPATH_SEEDS is a number"));
    for seed in 0..count * times {
        let _report = Report(seed);
        case(Rng::with_seed(seed));
    }
}
