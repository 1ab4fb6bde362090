//! Whole runs. These suites share a program, since each program compiles its own copy of the
//! simulators. Run one as `cargo test --test runs sweeps::`.

mod common;
mod motion;
mod simulation;
mod sweeps;
