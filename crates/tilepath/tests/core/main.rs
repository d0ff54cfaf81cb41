//! The core through its public API. `TILEPATH_SEEDS` multiplies the number of random cases.

mod ascii;
mod cases;
mod errors;
mod oracle;
mod random;
mod routes;
mod stepping;
mod work;
