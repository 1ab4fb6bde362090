//! Seeded sweeps over plausible systems: every law, drive, dimension and scalar.
//!
//! `SWEEP_SCALE=20` draws twenty times as many, and `SWEEP_SEED=7` runs and prints one scene. Pass
//! `--nocapture` to see how the runs ended.

mod agreement;
mod build;
mod gradients;
mod scene;
mod stepped;
mod tally;
mod trace;
