//! The laws, one call at a time.

mod at_load;
mod bad_input;
mod call_sites;
mod combinators;
mod curves;
mod derivatives;
mod elastic;
mod hostile;
mod layers;
mod lift_off;
mod memory;
mod potential;
mod properties;
mod rate_state;
mod reference;
mod tyre;
