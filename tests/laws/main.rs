//! The laws, one call at a time.

#[path = "../common/mod.rs"]
mod common;

mod bad_input;
mod call_sites;
mod combinators;
mod curves;
mod derivatives;
mod layers;
mod memory;
mod potential;
mod properties;
mod rate_state;
mod reference;
