//! Tests of calls that are private to the crate. `lib.rs` takes them in.

mod bypass;
mod changes;
mod copies;
mod step_rules;
mod tolls;
mod views;

#[allow(dead_code, reason = "the public tests use the rest")]
#[path = "../core/oracle.rs"]
mod oracle;
#[allow(dead_code, reason = "the public tests use the rest")]
#[path = "../core/parts.rs"]
mod parts;
#[allow(dead_code, reason = "the public tests use the rest")]
#[allow(clippy::unneeded_struct_pattern, reason = "the public tests need those patterns")]
#[path = "../core/question.rs"]
mod question;
#[allow(dead_code, reason = "the public tests use the rest")]
#[path = "../core/random.rs"]
mod random;
#[path = "../core/seeds.rs"]
mod seeds;
