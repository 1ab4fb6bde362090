//! Simulations and their gradients are right, or say that they are not.

mod creep;
mod derivatives;
mod errors;
mod hard_runs;
mod law_hooks;
mod long_runs;
mod regime;
mod smooth;
