//! A dry law under one load, seen along its own axes.

use crate::error::{Error, Result};
use crate::law::{DryLaw, DynDry};
use crate::numerics::check;
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::linear::{MatrixOps, frame_noise};
use crate::numerics::scalar::{Real, is_float, product, real, saturated};

/// Checks that `law` can stick in a space of `axes` dimensions.
#[inline(always)]
pub(crate) fn check_law<T: Real, V: Coords<T>>(
    law: &(impl DryLaw<T, V> + ?Sized),
    axes: usize,
) -> Result<()> {
    law.check_axes(axes)?;
    if axes > 1 && law.ellipsoid_count() > 1 { Err(Error::SumOfEllipsoids) } else { Ok(()) }
}

/// A dry law under one load. Vectors and matrices are in the law's own axes, unless a method says
/// otherwise. The general paths see the law behind `dyn`. The quick ones know its type, so that
/// most of their tests fold away.
pub(crate) struct Grip<'a, T: Real, V: Coords<T>, L: ?Sized = DynDry<'a, T, V>> {
    pub(super) law: &'a L,
    pub(super) frame: Option<V::Matrix>,
    pub(super) load: T,
    /// The time for which the limits act: `dt` makes them impulses, and 1 leaves them forces.
    pub(super) duration: T,
}

impl<'a, T: Real, V: Coords<T>> Grip<'a, T, V> {
    #[inline]
    pub(crate) fn new(law: &'a DynDry<'a, T, V>, load: T, duration: T) -> Self {
        Self { law, frame: law.frame(), load, duration }
    }

    pub(crate) fn is_constant(&self) -> bool {
        self.law.limits_are_constant()
    }

    /// Whether the limits span a box. On one axis that is no different from an ellipsoid.
    pub(crate) fn is_box(&self, axes: usize) -> bool {
        axes > 1 && self.law.axes_are_independent()
    }

    #[inline]
    pub(crate) fn to_local(&self, world: &V) -> V {
        let Some(frame) = &self.frame else { return world.clone() };
        // Rotating a vector that lies along one of the law's axes leaves rounding on the others.
        // Zero that, or it would count as sliding. A dual number keeps it, for its derivative.
        let noise = if is_float::<T>() { self.frame_rounding(world) } else { T::zero() };
        world
            .transformed_back(frame)
            .mapped(|part| if part.abs() < noise { T::zero() } else { part })
    }

    /// A symmetric matrix in the law's axes.
    pub(crate) fn matrix_to_local(&self, world: V::Matrix) -> V::Matrix {
        let Some(frame) = self.frame.as_ref().filter(|_| !world.vanishes()) else { return world };
        world.in_frame(frame)
    }

    /// The rounding in each part of a vector that has passed through the frame a few times.
    pub(super) fn frame_rounding(&self, vector: &V) -> T {
        let rounding = |_| frame_noise::<T>(vector.dim()) * real(4.0) * vector.length();
        self.frame.as_ref().map_or(T::zero(), rounding)
    }

    /// The limits while sliding at `velocity`, or while setting off from rest along `coming`.
    pub(crate) fn sliding(&self, velocity: &V, coming: &V) -> Result<V> {
        let heading = if velocity.all_zero() { coming.heading() } else { velocity.heading() };
        self.sliding_along(&heading, velocity.length())
    }

    pub(crate) fn sliding_along(&self, heading: &V, speed: T) -> Result<V> {
        let limits = self.law.limits(&self.to_world(heading), speed, self.load);
        self.checked("the law's limit", limits, heading.dim())
    }

    /// The limits at rest, against a push along `push`.
    pub(crate) fn breakaway(&self, push: &V) -> Result<V> {
        if push.dim() == 1 && push.all_zero() {
            // With no push, a one-way clutch holds whichever way it is mounted.
            let along = |direction: T| self.breakaway_along(&V::filled(1, direction));
            return Ok(along(T::one())?.zipped(&along(-T::one())?, T::max));
        }
        self.breakaway_along(&push.heading())
    }

    /// A force that beats breakaway but not the sliding level could not move the contact, so these
    /// limits are at least that level.
    pub(crate) fn breakaway_along(&self, heading: &V) -> Result<V> {
        self.breakaway_above(heading, &self.sliding_along(heading, T::zero())?)
    }

    /// `breakaway_along`, given the `sliding` limits at zero speed.
    #[inline]
    pub(super) fn breakaway_above(&self, heading: &V, sliding: &V) -> Result<V> {
        let limits = self.law.breakaway_limits(&self.to_world(heading), self.load);
        let limits = self.checked("the law's breakaway limit", limits, heading.dim())?;
        Ok(limits.zipped(sliding, |limit, level| if level > limit { level } else { limit }))
    }

    /// The damping matrix for a motion along `velocity`.
    pub(crate) fn damping(&self, velocity: &V) -> V::Matrix {
        let mut damping = V::Matrix::zeroed(velocity.dim());
        self.law.add_damping(&self.to_world(&velocity.heading()), damping.entries_mut());
        self.matrix_to_local(damping)
    }

    #[inline]
    fn checked(&self, name: &'static str, limits: V, axes: usize) -> Result<V> {
        check::length("the law's limits", axes, limits.dim())?;
        let rule = "a number and not negative";
        check::require_each(name, limits.components(), rule, |_, limit| limit >= T::zero())?;
        Ok(limits.mapped(|limit| saturated(product(limit, self.duration))))
    }
}
