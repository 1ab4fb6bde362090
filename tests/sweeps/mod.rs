//! Seeded sweeps over plausible systems: every law, drive, dimension and scalar.
//!
//! `FRICTION_SWEEP=20` draws twenty times as many, and `FRICTION_SEED=7` runs and prints one
//! scene. Pass `--nocapture` to see how the runs ended.

mod agreement;
mod build;
mod difference;
mod gradients;
mod scene;
mod stepped;
mod tally;
mod trace;
