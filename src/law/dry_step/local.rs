//! A dry law under one load, seen along its own axes.

use crate::error::{Error, Result};
use crate::law::DryLaw;
use crate::numerics::check;
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::ellipsoid::with_friction;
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

/// All vectors and matrices are in the law's own axes. The law is behind `dyn`, so that the general
/// solvers are compiled once for each vector type, and not once for each law.
pub(crate) struct LocalLaw<'a, T: Real, V: Coords<T>> {
    law: &'a dyn DryLaw<T, V>,
    frame: Option<V::Matrix>,
    load: T,
    /// The time for which the limits act: `dt` makes them impulses, and 1 leaves them forces.
    duration: T,
}

impl<'a, T: Real, V: Coords<T>> LocalLaw<'a, T, V> {
    #[inline]
    pub(crate) fn new(law: &'a dyn DryLaw<T, V>, load: T, duration: T) -> Self {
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
        // A vector along one of the law's axes leaves rounding on the others. That must not count
        // as sliding.
        let noise = self.noise(world.dim()) * world.length();
        world
            .transformed_back(frame)
            .mapped(|part| if part.abs() < noise { T::zero() } else { part })
    }

    #[inline]
    pub(crate) fn to_world(&self, local: &V) -> V {
        self.frame.as_ref().map_or_else(|| local.clone(), |frame| local.transformed(frame))
    }

    /// A symmetric matrix in the law's axes.
    #[inline]
    pub(crate) fn matrix_to_local(&self, world: V::Matrix) -> V::Matrix {
        let Some(frame) = self.frame.as_ref().filter(|_| !world.vanishes()) else { return world };
        let mut local = world.conjugated(&frame.transposed());
        // Rounding would couple axes that are apart, which costs their closed forms.
        let noise = frame_noise::<T>(local.row_count()) * local.largest_diagonal();
        let is_noise = |entry: &&mut T| is_float::<T>() && entry.abs() < noise;
        local.entries_mut().iter_mut().filter(is_noise).for_each(|entry| *entry = T::zero());
        local
    }

    /// The relative rounding of a vector that has passed through the frame a few times. A dual
    /// number's derivative must not be dropped with it.
    fn noise(&self, axes: usize) -> T {
        if is_float::<T>() { frame_noise::<T>(axes) * real(4.0) } else { T::zero() }
    }

    /// Whether `velocity` is zero on every axis where `limits` is not.
    pub(crate) fn is_at_rest(&self, limits: &V, velocity: &V) -> bool {
        let slip = limits.zipped(velocity, with_friction);
        let rounding = || frame_noise::<T>(slip.dim()) * real(4.0) * velocity.length();
        slip.all_zero() || (self.frame.is_some() && slip.length() <= rounding())
    }

    /// The limits while sliding at `velocity`, or while setting off from rest along `coming`.
    #[inline]
    pub(crate) fn sliding(&self, velocity: &V, coming: &V) -> Result<V> {
        let heading = if velocity.all_zero() { coming.heading() } else { velocity.heading() };
        self.sliding_along(&heading, velocity.length())
    }

    #[inline]
    pub(crate) fn sliding_along(&self, heading: &V, speed: T) -> Result<V> {
        self.checked(self.law.limits(&self.to_world(heading), speed, self.load), heading.dim())
    }

    /// The limits at rest, against a push along `push`.
    #[inline]
    pub(crate) fn breakaway(&self, push: &V) -> Result<V> {
        if push.dim() == 1 && push.all_zero() {
            // With no push, a one-way clutch holds whichever way it is mounted.
            let along = |direction: T| self.breakaway_along(&V::filled(1, direction));
            return Ok(along(T::one())?.zipped(&along(-T::one())?, T::max));
        }
        self.breakaway_along(&push.heading())
    }

    #[inline]
    pub(crate) fn breakaway_along(&self, heading: &V) -> Result<V> {
        self.checked(self.law.breakaway_limits(&self.to_world(heading), self.load), heading.dim())
    }

    /// The damping matrix for a motion along `velocity`.
    #[inline]
    pub(crate) fn damping(&self, velocity: &V) -> V::Matrix {
        let mut damping = V::Matrix::zeroed(velocity.dim());
        self.law.add_damping(&self.to_world(&velocity.heading()), damping.entries_mut());
        self.matrix_to_local(damping)
    }

    #[inline]
    fn checked(&self, limits: V, axes: usize) -> Result<V> {
        check::length("the law's limits", axes, limits.dim())?;
        let rule = "a number and not negative";
        check::require_each("the law's limit", limits.components(), rule, |_, limit| {
            limit >= T::zero()
        })?;
        Ok(limits.mapped(|limit| saturated(product(limit, self.duration))))
    }
}
