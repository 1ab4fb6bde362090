//! The laws, one call at a time.

#[path = "../common/mod.rs"]
mod common;

mod at_load;
mod bad_input;
mod call_sites;
mod combinators;
mod curves;
mod derivatives;
mod elastic;
mod layers;
mod lift_off;
mod memory;
mod potential;
mod properties;
mod rate_state;
mod reference;
mod tyre;
