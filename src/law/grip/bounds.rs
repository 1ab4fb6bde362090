//! The limits of a contact whose axes stick independently, and so span a box.

use super::Grip;
use crate::error::Result;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::impulse::{Impulse, InverseMass};
use crate::numerics::scalar::{Real, real};

/// Each axis's limit against a motion forwards, and against one backwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds<V> {
    forward: V,
    backward: V,
}

impl<T: Real, V: Coords<T>> Grip<'_, T, V> {
    /// The limits of each axis at rest.
    pub(crate) fn bounds(&self, axes: usize) -> Result<Bounds<V>> {
        Ok(self.bounds_and_sliding(axes)?.0)
    }

    /// The limits of each axis at rest, and its sliding limits at zero speed.
    #[inline]
    pub(crate) fn bounds_and_sliding(&self, axes: usize) -> Result<(Bounds<V>, Bounds<V>)> {
        let share = T::one() / real::<T>(axes as f64).sqrt();
        let (ahead, astern) = (V::filled(axes, share), V::filled(axes, -share));
        let sliding = Bounds {
            forward: self.sliding_along(&ahead, T::zero())?,
            backward: self.sliding_along(&astern, T::zero())?,
        };
        let at_rest = Bounds {
            forward: self.breakaway_above(&ahead, &sliding.forward)?,
            backward: self.breakaway_above(&astern, &sliding.backward)?,
        };
        Ok((at_rest, sliding))
    }
}

impl<V> Bounds<V> {
    /// These bounds, with the sliding limit against each axis's motion in `velocity`.
    #[inline]
    pub(crate) fn while_moving<T: Real>(&self, grip: &Grip<'_, T, V>, velocity: &V) -> Result<Self>
    where
        V: Coords<T>,
    {
        let mut bounds = self.clone();
        if !velocity.all_zero() {
            let sliding = grip.sliding(velocity, velocity)?;
            for axis in (0..velocity.dim()).filter(|&axis| !velocity.at(axis).is_zero()) {
                bounds.set(axis, velocity.at(axis), sliding.at(axis));
            }
        }
        Ok(bounds)
    }

    #[inline(always)]
    pub(crate) fn get<T: Real>(&self, axis: usize, direction: T) -> T
    where
        V: Coords<T>,
    {
        if direction < T::zero() { self.backward.at(axis) } else { self.forward.at(axis) }
    }

    pub(crate) fn set<T: Real>(&mut self, axis: usize, direction: T, limit: T)
    where
        V: Coords<T>,
    {
        let side = if direction < T::zero() { &mut self.backward } else { &mut self.forward };
        side.components_mut()[axis] = limit;
    }

    /// Whether the whole contact holds: some axis has friction, and each that has is held.
    pub(crate) fn are_stuck<T: Real>(&self, is_held: impl Fn(usize) -> bool) -> bool
    where
        V: Coords<T>,
    {
        let is_free = |axis| self.forward.at(axis).is_zero() && self.backward.at(axis).is_zero();
        let mut gripping = (0..self.forward.dim()).filter(|&axis| !is_free(axis)).peekable();
        gripping.peek().is_some() && gripping.all(is_held)
    }

    /// The impulse inside the box, for the velocity `free` without it.
    pub(crate) fn solve<T: Real>(&self, mass: &InverseMass<T, V>, free: &V) -> Result<Impulse<V>>
    where
        V: Coords<T>,
    {
        let lower = self.forward.mapped(|limit| T::zero() - limit);
        let hit = mass.solve_in_box(&lower, &self.backward, free)?;
        Ok(Impulse { stuck: self.are_stuck(|axis| hit.velocity.at(axis).is_zero()), ..hit })
    }
}
