//! Many contacts in one call.

mod forces;
#[cfg(feature = "rayon")]
mod parallel;
mod steps;
mod sticking;
#[cfg(feature = "std")]
mod tile;

pub use forces::Batch;
pub(super) use forces::{add_forces, add_forces_at_load};
#[cfg(feature = "rayon")]
pub(crate) use parallel::split;
#[cfg(feature = "rayon")]
pub use parallel::sweep;
pub use steps::StatefulBatch;
pub use sticking::DryBatch;

use crate::error::Result;
use crate::law::Model;
use crate::numerics::check;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::Real;

/// Checks that each slice has one entry per contact.
fn check_slices<T>(name: &'static str, contacts: usize, slices: &[impl AsRef<[T]>]) -> Result<()> {
    slices.iter().try_for_each(|slice| check::length(name, contacts, slice.as_ref().len()))
}

/// Checks velocities and output given as one slice per axis.
fn check_by_axis<T: Real, V: Coords<T>>(
    law: &(impl Model<T, V> + ?Sized),
    velocity: &[impl AsRef<[T]>],
    loads: &[T],
    out: &[&mut [T]],
) -> Result<()> {
    law.check_axes(velocity.len())?;
    check::length("velocity", V::AXES.unwrap_or(velocity.len()), velocity.len())?;
    check::length("out", velocity.len(), out.len())?;
    check_slices("a velocity slice (one entry per load)", loads.len(), velocity)?;
    check_slices("an output slice (one entry per load)", loads.len(), out)
}

/// Checks velocities and output given as one vector per contact.
fn check_vectors<T: Real, V: Coords<T>>(
    law: &(impl Model<T, V> + ?Sized),
    velocities: &[V],
    loads: &[T],
    out: &[V],
) -> Result<()> {
    check::length("loads", velocities.len(), loads.len())?;
    check::length("out", velocities.len(), out.len())?;
    let Some(axes) = velocities.first().map(V::dim) else { return Ok(()) };
    law.check_axes(axes)?;
    check_dims("a velocity", axes, velocities)?;
    check_dims("an output vector", axes, out)
}

fn check_dims<T: Real, V: Coords<T>>(name: &'static str, axes: usize, vectors: &[V]) -> Result<()> {
    let varying = if V::AXES.is_some() { &[] } else { vectors };
    varying.iter().try_for_each(|vector| check::length(name, axes, vector.dim()))
}
