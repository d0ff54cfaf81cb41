//! The core through its public API. `TILEPATH_SEEDS` multiplies the number of random cases.

mod any_angle;
mod ascii;
mod assuming;
mod bodies;
mod cases;
mod cost_matrix;
mod deriving;
mod doors;
mod errors;
mod estimates;
mod fields;
mod free_crowds;
mod given_routes;
mod goals;
mod hierarchy;
mod interrupted;
mod oracle;
mod order_life;
mod parts;
mod prospects;
mod question;
mod random;
mod reach;
#[cfg(feature = "serde")]
mod replaying;
mod resizing;
mod routes;
#[cfg(feature = "serde")]
mod saving;
#[cfg(feature = "serde")]
mod saving_routes;
mod scheduler_budget;
mod scheduling;
mod seeds;
mod shared_fields;
mod sharing;
mod sight;
mod slices;
mod squads;
mod step_cases;
mod step_rules;
mod stepping;
mod structure;
mod tiers;
mod tile_crowds;
mod units;
mod vehicles;
mod work;
mod wrapping;
