//! One backward Euler step of a contact with a smooth law, or with a law that has memory.

mod equation;
mod line;
mod newton;
mod resolve;
mod slopes;

pub(crate) use resolve::{Balance, ImplicitStep};
pub(super) use resolve::{resolve_smooth, resolve_stateful};
