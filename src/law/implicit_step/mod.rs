//! One backward Euler step of a contact with a smooth law, or with a law that has memory.

mod bristles;
mod equation;
mod line;
mod monotone;
mod newton;
mod resolve;
mod slopes;

pub(crate) use bristles::balance_bristles;
pub(crate) use monotone::balance_monotone;
pub(crate) use resolve::{Balance, ImplicitStep};
pub(super) use resolve::{resolve_smooth, resolve_stateful};
