//! Bodies in motion: the sticking solver, the fixed-step body and the simulations.

mod body;
mod body_stateful;
mod chain;
mod closed_form;
mod design;
mod integrated;
mod slider;
mod solver;
mod stateful;
