//! The stiff integrator behind the simulations and the default step of a law with memory.

mod derivatives;
mod integrator;
#[cfg(feature = "alloc")]
pub(crate) mod record;
mod rodas;
mod step;
mod system;

pub(crate) use integrator::{Integrator, default_tolerance};
pub(crate) use step::Step;
pub(crate) use system::System;
