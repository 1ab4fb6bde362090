//! Laws that truly stick.

use super::{ContactStep, DynDry, Model, dry_step};
use crate::error::Result;
use crate::numerics::check::assert_length;
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::ellipsoid;
use crate::numerics::impulse::Impulse;
use crate::numerics::scalar::{Real, real, saturated, sign};
#[cfg(feature = "std")]
use crate::simd::Kernel;

/// A law that truly sticks: it says whether a contact holds, and what friction acts if it slides.
///
/// At rest, friction is whatever force inside the breakaway ellipsoid keeps the body still, so
/// nothing creeps or chatters. While sliding, it is the force on the sliding ellipsoid that
/// dissipates the most. Transition velocities play no part.
///
/// Use a dry law through [`resolve`](Self::resolve), [`contact`](crate::contact) or a simulation.
/// They all read its limits, frame and damping. A law of your own needs one method:
///
/// ```
/// use friction_models::prelude::*;
///
/// struct Hyperbolic;
///
/// impl Model<f64> for Hyperbolic {}
/// impl DryLaw<f64> for Hyperbolic {
///     fn limits(&self, _heading: &f64, speed: f64, load: f64) -> f64 {
///         load.max(0.0) / (1.0 + 3.0 * speed)
///     }
/// }
///
/// let mut body = Body::new(1.0, 0.0)?;
/// assert_eq!(body.step(&Hyperbolic, 0.75, 0.5), -0.75);
/// assert!(body.is_stuck());
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// Each method is marked [*Describes* or *Derived*](crate::law#a-law-of-your-own), which tells
/// what an override of it may do.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a law that truly sticks, on `{V}`",
    label = "this needs a `DryLaw`",
    note = "for a smooth `Law`, such as `Drake`, use `step_smooth` or `simulate_smooth`",
    note = "for a law with memory, such as `LuGre`, use `step_stateful` or `simulate_stateful`",
    note = "for an `AnyLaw`, call its `step_body` or `resolve`, or pass `law.dry()?`",
    note = "the law and the vectors must have the same type: `Coulomb::new([0.5, 0.5])` for `[f64; 2]`"
)]
pub trait DryLaw<T: Real, V: Coords<T> = T>: Model<T, V> {
    /// *Describes:* the semi-axes of the friction ellipsoid while sliding, along the law's own
    /// axes.
    ///
    /// `heading` is the unit vector of the motion in world coordinates, or zero where none is
    /// known. Limits are finite and not negative, and zero for a load at or below zero.
    fn limits(&self, heading: &V, speed: T, load: T) -> V;

    /// *Describes:* the semi-axes at rest, against a start along `heading`. By default, the sliding
    /// limits at zero speed. A limit below those counts as equal to them, since a force in between
    /// could not move the contact.
    #[inline]
    fn breakaway_limits(&self, heading: &V, load: T) -> V {
        self.limits(heading, T::zero(), load)
    }

    /// *Describes:* whether the sliding limits ignore the speed, which lets a simulation use closed
    /// forms.
    fn limits_are_constant(&self) -> bool {
        false
    }

    /// *Describes:* whether each axis has its limit to itself, as the joints of an arm do. The
    /// limits then span a box, and not an ellipsoid. By default, whether the [axes are
    /// joints](Model::axes_are_joints).
    #[inline]
    fn axes_are_independent(&self) -> bool {
        self.axes_are_joints()
    }

    /// *Describes:* the law's axes as columns in world coordinates, or `None` for the world's own.
    #[inline]
    fn frame(&self) -> Option<V::Matrix> {
        None
    }

    /// *Describes:* adds the viscous part's damping matrix, in world coordinates, to `out`, column
    /// by column. The drag is minus this matrix times the velocity, so its diagonal is positive.
    #[inline]
    fn add_damping(&self, _heading: &V, _out: &mut [T]) {}

    /// *Describes:* limits on this many `axes`, of any size, that are in the proportions which the
    /// law's limits always have. It is `None` where those change with the speed, the heading or the
    /// load. Two laws with the same proportions can stick as a [`Sum`](super::Sum).
    ///
    /// The default compares the limits at some twenty points, at speeds up to 1e6 and under loads
    /// from 1e-6 to 1e9. A sum asks at every step, so override it where you know the answer.
    fn proportions(&self, axes: usize) -> Option<V> {
        probed_proportions(&self, axes)
    }

    /// *Describes:* how many ellipsoids the law adds up: none for a viscous law, and two for dry
    /// laws of different shapes, which can stick together in one dimension only.
    #[inline]
    fn ellipsoid_count(&self) -> usize {
        1
    }

    /// *Derived:* the force while sliding, viscous part included, with no transition. Zero at rest.
    ///
    /// # Panics
    /// A dynamic vector has the wrong length.
    fn sliding_force(&self, velocity: V, load: T) -> V {
        let axes = velocity.dim();
        assert_length("velocity", self.axes().unwrap_or(axes), axes);
        let heading = velocity.heading();
        let limits = self.limits(&heading, velocity.length(), load).mapped(saturated);
        let opposing = |velocity: &V| match self.axes_are_independent() {
            true => limits.zipped(velocity, |limit, part| T::zero() - limit * sign(part)),
            false => ellipsoid::opposing_force(&limits, velocity),
        };
        let dry = match self.frame() {
            None => opposing(&velocity),
            Some(frame) => opposing(&heading.transformed_back(&frame)).transformed(&frame),
        };
        let mut damping = V::Matrix::zeroed(axes);
        self.add_damping(&heading, damping.entries_mut());
        dry.minus(&velocity.transformed(&damping))
    }

    /// *Derived:* the friction impulse over one step of a contact solver, and the velocity after
    /// it.
    ///
    /// The impulse `P` minimises `½·PᵀWP + Pᵀv_free` inside the ellipsoid of semi-axes
    /// `limits·dt`. Inside, the velocity becomes exactly zero; an axis with no limit stays free.
    /// The breakaway limits apply to a contact at rest, and to one that the step would stop or
    /// reverse: it sticks if the applied force is inside them, and only then. Otherwise it slides
    /// against its sliding limits, in this step already. A falling curve is read at the previous
    /// speed. A rising one and viscous terms are implicit, so any `dt` is stable. Nothing allocates
    /// at fixed sizes.
    ///
    /// `W` may be singular, as for a hinged body. Of impulses with the same effect, you then get
    /// the smallest in units of the limits.
    ///
    /// This is the whole step of one contact. Where several contacts share a body, use
    /// [`FrictionConstraint`](crate::contact::FrictionConstraint), and for many point masses,
    /// [`DryBatch`](super::DryBatch).
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// let floor = StaticKinetic::new([0.5, 0.5], [0.3, 0.3])?;
    /// let hit = floor.resolve(&ContactStep {
    ///     previous_velocity: [0.0, 0.0],
    ///     free_velocity: [0.03, 0.02],
    ///     inverse_mass: [[1.0, 0.2], [0.2, 2.0]],
    ///     load: 9.81,
    ///     dt: 0.01,
    /// })?;
    /// assert!(hit.stuck);
    /// assert_eq!(hit.velocity, [0.0, 0.0]);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// A length is wrong, a number is not finite, `dt` is negative, the inverse mass is not
    /// symmetric and positive semi-definite, the result overflows, or the law sums dry laws of
    /// different shapes. For joints on rising curves, no solution may be found.
    #[inline(always)]
    fn resolve(&self, step: &ContactStep<T, V>) -> Result<Impulse<V>> {
        dry_step::resolve(self, step)
    }

    /// The SIMD form of `resolve` for one of this crate's laws. It is no part of the public API.
    #[cfg(feature = "std")]
    #[doc(hidden)]
    fn resolve_kernel(&self, _dt: T) -> Option<Kernel<T>> {
        None
    }
}

/// The proportions that a law's limits keep at rest and over twelve decades of speed, if they do.
fn probed_proportions<T: Real, V: Coords<T>>(law: &DynDry<'_, T, V>, axes: usize) -> Option<V> {
    let mut shape = V::filled(axes, T::zero());
    for (tilt, load) in [(1.0, 1.0), (-0.5, 1e9), (-3.0, 1e-6)] {
        let heading = V::from_axes(axes, |axis| real::<T>(tilt).powi(axis as i32 + 1)).heading();
        shape = ellipsoid::sum_of_one_shape(&shape, &law.breakaway_limits(&heading, real(load)))?;
        for speed in [0.0, 1e-6, 1e-4, 1e-2, 1.0, 1e2, 1e6] {
            let limits = law.limits(&heading, real(speed), real(load));
            shape = ellipsoid::sum_of_one_shape(&shape, &limits)?;
        }
    }
    Some(shape)
}
