//! Simulations and their gradients are right, or say that they are not.

#[path = "../common/mod.rs"]
mod common;
mod law_hooks;
