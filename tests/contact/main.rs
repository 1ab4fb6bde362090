//! Contacts in real scenes: bodies through stops and reversals, engines, hinges and joints.

#[path = "../common/mod.rs"]
mod common;

mod body;
mod body_sweeps;
mod constraint;
mod hostile;
mod implicit;
mod joints;
mod plane;
mod scenes;
mod singular;
