//! What all laws share.

use super::{AtLoad, Rotated, Sum};
use crate::error::Result;
use crate::numerics::check;
use crate::numerics::coords::Coords;
use crate::numerics::scalar::Real;

/// What all laws share: their number of axes, and the combinators.
///
/// For your own law, an empty `impl` will do.
///
/// Each method is marked [*Describes* or *Derived*](crate::law#a-law-of-your-own), which tells
/// what an override of it may do.
pub trait Model<T: Real, V: Coords<T> = T> {
    /// *Describes:* the number of axes, or `None` if the law takes dynamic vectors of any length.
    fn axes(&self) -> Option<usize> {
        V::AXES
    }

    /// *Describes:* checks that the law, and every part of it, takes vectors of this length.
    ///
    /// # Errors
    /// [`Error::Length`](crate::Error::Length) with both lengths.
    #[inline]
    fn check_axes(&self, axes: usize) -> Result<()> {
        check::length("velocity", self.axes().unwrap_or(axes), axes)
    }

    /// *Describes:* whether each axis of the world is a joint of its own, as in a
    /// [`PerAxis`](super::PerAxis). Compensators then treat the axes one by one.
    #[inline]
    fn axes_are_joints(&self) -> bool {
        false
    }

    /// *Derived:* this law and another acting together. See [`Sum`].
    fn plus<B: Model<T, V>>(self, other: B) -> Sum<Self, B>
    where
        Self: Sized,
    {
        Sum::new(self, other)
    }

    /// *Derived:* this law under one load, whatever load it is later given. See [`AtLoad`].
    ///
    /// # Errors
    /// The load is negative or not finite.
    fn at_load(self, load: T) -> Result<AtLoad<Self, T>>
    where
        Self: Sized,
    {
        AtLoad::new(self, load)
    }

    /// *Derived:* this law with its axes along the columns of `frame`. See [`Rotated`].
    ///
    /// # Errors
    /// The frame has the wrong size, is not finite, or is not orthonormal.
    fn rotated(self, frame: V::Matrix) -> Result<Rotated<Self, T, V>>
    where
        Self: Sized,
    {
        Rotated::new(self, frame)
    }
}
