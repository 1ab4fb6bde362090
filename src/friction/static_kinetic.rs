//! Dry friction with a breakaway level at rest and a lower, kinetic level while sliding.

use crate::error::Result;
use crate::law::{DryLaw, Model};
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::sum_of_one_shape;
use crate::numerics::scalar::{Real, positive_part};
#[cfg(feature = "std")]
use crate::simd::Kernel;

/// The textbook pair of a static and a kinetic coefficient, per axis.
///
/// A contact at rest holds any force inside the breakaway ellipsoid, and a sliding one feels
/// [`Coulomb`](crate::Coulomb) friction at the kinetic level. The drop between them causes
/// stick-slip. No function of velocity alone can express this, so it is a [`DryLaw`] only; the
/// nearest [`Law`](crate::Law) is [`Stribeck`](crate::Stribeck).
///
/// | Parameter | Symbol | Unit | Range |
/// |---|---|---|---|
/// | `breakaway` | μ_s or F_s | force, or a coefficient if you pass a load | ≥ `kinetic` |
/// | `kinetic` | μ_k or F_c | the same | ≥ 0 |
///
/// ```
/// use friction_models::prelude::*;
///
/// let floor = StaticKinetic::new(0.5, 0.25)?;
/// let mut body = Body::new(1.0, 0.0)?.with_normal_load(10.0)?;
/// assert_eq!(body.step(&floor, 4.0, 0.125), -4.0); // holds
/// assert_eq!(body.step(&floor, 6.0, 0.125), -2.5); // breaks away
/// assert_eq!(body.step(&floor, 4.0, 0.125), -2.5); // and now 4 N keeps it going
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StaticKinetic<T, V = T> {
    breakaway: V,
    kinetic: V,
    scalar: core::marker::PhantomData<T>,
}

impl<T: Real, V: Coords<T>> StaticKinetic<T, V> {
    /// A law with a breakaway and a kinetic limit per axis.
    ///
    /// # Errors
    /// There are no axes, the lengths differ, a limit is negative or not finite, or a kinetic
    /// limit is above its breakaway limit.
    pub fn new(breakaway: V, kinetic: V) -> Result<Self> {
        Rule::NonNegative.check_each("breakaway", breakaway.components())?;
        Rule::NonNegative.check_each("kinetic", kinetic.components())?;
        check::length("kinetic", breakaway.dim(), kinetic.dim())?;
        check::require_each(
            "kinetic",
            kinetic.components(),
            "at most the breakaway level",
            |axis, level| level <= breakaway.at(axis),
        )?;
        Ok(Self { breakaway, kinetic, scalar: core::marker::PhantomData })
    }

    /// The limit at rest on each axis.
    #[doc(alias("mu_s", "F_s", "stiction"))]
    pub fn breakaway(&self) -> &V {
        &self.breakaway
    }

    /// The limit while sliding on each axis.
    #[doc(alias("mu_k", "F_c"))]
    pub fn kinetic(&self) -> &V {
        &self.kinetic
    }
}

impl<T: Real, V: Coords<T>> Model<T, V> for StaticKinetic<T, V> {
    fn axes(&self) -> Option<usize> {
        Some(self.kinetic.dim())
    }
}

impl<T: Real, V: Coords<T>> DryLaw<T, V> for StaticKinetic<T, V> {
    #[inline]
    fn limits(&self, _: &V, _: T, load: T) -> V {
        self.kinetic.scaled(positive_part(load))
    }

    #[inline]
    fn breakaway_limits(&self, _: &V, load: T) -> V {
        self.breakaway.scaled(positive_part(load))
    }

    #[inline]
    fn proportions(&self, _: usize) -> Option<V> {
        sum_of_one_shape(&self.breakaway, &self.kinetic)
    }

    fn limits_are_constant(&self) -> bool {
        true
    }

    #[cfg(feature = "std")]
    fn resolve_kernel(&self, dt: T) -> Option<Kernel<T>> {
        Kernel::sticking::<V, true>(&self.breakaway, &self.kinetic, dt)
    }
}
