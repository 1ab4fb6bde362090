//! Many contacts in one call.

use super::Law;
use crate::check;
use crate::coords::{Coords, VectorOps};
use crate::error::Result;
use crate::scalar::Real;

/// Forces for many contacts at once. Every [`Law`] has it.
pub trait Batch<T: Real, V: Coords<T> = T>: Law<T, V> {
    /// Writes the force of each contact, from one slice per axis and one load per contact.
    ///
    /// # Errors
    /// `N` is not the law's number of axes, or the slices differ in length. Nothing is written.
    fn force_batch<const N: usize>(
        &self,
        velocity: [&[T]; N],
        loads: &[T],
        mut out: [&mut [T]; N],
    ) -> Result<()> {
        self.check_axes(N)?;
        for axis in 0..N {
            check::length("a velocity slice", loads.len(), velocity[axis].len())?;
            check::length("an output slice", loads.len(), out[axis].len())?;
        }
        out.iter_mut().for_each(|slice| slice.fill(T::zero()));
        self.add_forces(&velocity, loads, &mut out);
        Ok(())
    }
}

impl<T: Real, V: Coords<T>, L: Law<T, V> + ?Sized> Batch<T, V> for L {}

/// The batch form of a law that has no kernel.
pub(crate) fn add_one_by_one<T: Real, V: Coords<T>>(
    law: &(impl Law<T, V> + ?Sized),
    velocity: &[&[T]],
    loads: &[T],
    out: &mut [&mut [T]],
) {
    for (contact, &load) in loads.iter().enumerate() {
        let force =
            law.force_under(V::from_axes(velocity.len(), |axis| velocity[axis][contact]), load);
        for (axis, slice) in out.iter_mut().enumerate() {
            slice[contact] += force.at(axis);
        }
    }
}
