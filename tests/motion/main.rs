//! Bodies in motion: the sticking solver, the fixed-step body and the simulations.

#[path = "../common/mod.rs"]
mod common;

mod body;
mod body_stateful;
mod closed_form;
mod design;
mod integrated;
mod slider;
mod solver;
mod stateful;
