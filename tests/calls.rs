//! The calls of a user's own loop. These suites share a program, since each program compiles its
//! own copy of the generic code. Run one as `cargo test --test calls contact::`.

mod batch;
mod common;
mod contact;
mod drivetrain;
mod laws;
