//! Drag in proportion to the velocity.
//!
//! Use [`Viscous`] alone for a damper, or add it to any other law with
//! [`plus`](crate::law::Model::plus) for the drag of a lubricant. It ignores the load, and holds
//! nothing at rest. [`LuGre`](crate::lugre::LuGre) has a viscous term of its own, which is the same
//! on all axes.
//!
//! ```
//! use friction_models::prelude::*;
//! use friction_models::viscous::Viscous;
//!
//! let bearing = Coulomb::new(0.25)?.plus(Viscous::new(0.5)?);
//! assert_eq!(bearing.force_under(2.0, 8.0), -2.0 - 1.0);
//! assert_eq!(bearing.force_under(2.0, 0.0), -1.0); // only the drag is left
//! # Ok::<(), friction_models::Error>(())
//! ```

use core::marker::PhantomData;

use crate::error::Result;
use crate::law::{DryLaw, Law, Model};
use crate::numerics::check::{Rule, assert_length};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, real};
#[cfg(feature = "std")]
use crate::simd::Kernel;

/// The drag of a lubricant film, per axis: `f = −c∘v`, whatever the load.
///
/// | Parameter | Symbol | Unit | Range |
/// |---|---|---|---|
/// | `coefficient` | c | force per velocity | ≥ 0 |
///
/// ```
/// use friction_models::prelude::*;
///
/// let oil = Viscous::new([0.5, 2.0])?;
/// assert_eq!(oil.force([2.0, -1.0]), [-1.0, 2.0]);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// As a [`DryLaw`] it holds nothing, but adds implicit damping to the law that it is summed with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viscous<T, V = T> {
    coefficient: V,
    scalar: PhantomData<T>,
}

impl<T: Real, V: Coords<T>> Viscous<T, V> {
    /// A law with one coefficient per axis.
    ///
    /// # Errors
    /// There are no axes, or a coefficient is negative or not finite.
    pub fn new(coefficient: V) -> Result<Self> {
        Rule::NonNegative.check_each("viscous coefficient", coefficient.components())?;
        Ok(Self { coefficient, scalar: PhantomData })
    }

    /// The coefficient on each axis.
    #[doc(alias("sigma2", "F_v"))]
    pub fn coefficient(&self) -> &V {
        &self.coefficient
    }

    #[inline]
    fn add_diagonal(&self, factor: T, out: &mut [T]) {
        let axes = self.coefficient.dim();
        assert_length("the matrix", axes * axes, out.len());
        for axis in 0..axes {
            out[axis * axes + axis] += factor * self.coefficient.at(axis);
        }
    }
}

impl<T: Real, V: Coords<T>> Model<T, V> for Viscous<T, V> {
    fn axes(&self) -> Option<usize> {
        Some(self.coefficient.dim())
    }
}

impl<T: Real, V: Coords<T>> Law<T, V> for Viscous<T, V> {
    #[inline(always)]
    fn add_force(&self, velocity: &[T], _: T, out: &mut [T]) {
        assert_length("velocity", self.coefficient.dim(), velocity.len());
        assert_length("out", self.coefficient.dim(), out.len());
        for (axis, force) in out.iter_mut().enumerate() {
            *force -= self.coefficient.at(axis) * velocity[axis];
        }
    }

    #[inline]
    fn add_jacobian(&self, velocity: &[T], _: T, out: &mut [T]) {
        assert_length("velocity", self.coefficient.dim(), velocity.len());
        self.add_diagonal(-T::one(), out);
    }

    #[inline]
    fn is_monotone(&self) -> bool {
        true
    }

    fn dissipation_potential_under(&self, velocity: V, _: T) -> Option<T> {
        assert_length("velocity", self.coefficient.dim(), velocity.dim());
        Some(velocity.inner(&self.coefficient.zipped(&velocity, |c, v| c * v)) * real(0.5))
    }

    #[cfg(feature = "std")]
    fn kernel(&self) -> Option<Kernel<T>> {
        Kernel::viscous(&self.coefficient)
    }
}

impl<T: Real, V: Coords<T>> DryLaw<T, V> for Viscous<T, V> {
    #[inline]
    fn limits(&self, _: &V, _: T, _: T) -> V {
        self.coefficient.zeros_like()
    }

    #[inline]
    fn proportions(&self, _: usize) -> Option<V> {
        Some(self.coefficient.zeros_like())
    }

    fn limits_are_constant(&self) -> bool {
        true
    }

    #[inline]
    fn add_damping(&self, _: &V, out: &mut [T]) {
        self.add_diagonal(T::one(), out);
    }

    #[inline]
    fn ellipsoid_count(&self) -> usize {
        0
    }

    #[inline]
    fn sliding_force(&self, velocity: V, _: T) -> V {
        self.force(velocity)
    }
}
