//! The integrator behind the simulations and the default step of a law with memory.

mod derivatives;
mod dopri;
#[cfg(feature = "alloc")]
pub(crate) mod growth;
mod integrator;
#[cfg(feature = "alloc")]
pub(crate) mod record;
mod response;
mod rodas;
mod step;
mod system;

pub(crate) use integrator::{Integrator, default_tolerance};
#[cfg(feature = "alloc")]
pub(crate) use response::Response;
#[cfg(feature = "alloc")]
pub(crate) use step::Step;
#[cfg(feature = "alloc")]
pub(crate) use step::climb;
pub(crate) use system::{System, Trial, Verdict, overreach, worse};
