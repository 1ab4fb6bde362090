//! The laws, one call at a time.

mod any_law;
mod at_load;
mod bad_input;
mod call_sites;
mod cap;
mod check;
mod combinators;
mod curves;
mod derivatives;
mod elastic;
mod forwarding;
mod hostile;
mod layers;
mod lift_off;
mod memory;
mod own_laws;
mod potential;
mod properties;
mod rate_state;
mod reference;
mod rising;
mod tyre;
