//! [`PerAxis`] itself, and its implementations as a smooth law and as a dry one.

use crate::error::{Error, Result};
use crate::law::{DryLaw, Law, Model};
use crate::numerics::check::{self, assert_length};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, product, sign};

/// A one-axis law for each joint of an arm, or for each axis of a blade.
///
/// Each axis has its limit to itself, so one can hold while another slides. With one law on all
/// axes, the limits would share an ellipsoid, in which six joints slip at 41 % of their limits.
///
/// The laws are an array, for arrays and `SVector`s, or a `Vec`, for `DVector`s. For laws of
/// several types, use `&dyn DryLaw<T>` or a `Box`. All axes feel the same load.
///
/// Joints with smooth laws are a [`Law`], and dry ones a [`DryLaw`]. Joints with memory are a
/// [`StatefulLaw`](crate::StatefulLaw), whose state has the form that
/// [`JointState`](super::JointState) gives.
///
/// ```
/// use friction_models::law::PerAxis;
/// use friction_models::prelude::*;
///
/// let arm = PerAxis::new([StaticKinetic::new(4.0_f64, 3.0)?, StaticKinetic::new(1.0, 0.5)?])?;
/// let hit = arm.resolve(&ContactStep {
///     previous_velocity: [0.0, 0.0],
///     free_velocity: [-0.01, 0.07], // what torques of 1 and 2 would do
///     inverse_mass: [[1.0, -1.0], [-1.0, 4.0]],
///     load: 1.0,
///     dt: 0.01,
/// })?;
/// assert_eq!(hit.velocity[0], 0.0); // the shoulder holds while the elbow moves
/// assert!((hit.velocity[1] - 0.045).abs() < 1e-15);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # Numerics and limits
///
/// [`resolve`](DryLaw::resolve) is exact through the full inverse mass, by a few active-set steps,
/// and held joints end exactly still. The breakaway rule applies joint by joint, and `stuck` means
/// that all joints with friction hold. Where the matrix is singular, the velocity is unique but the
/// joints may share the impulse in any way.
///
/// Where it is open which joints break away, as many as possible stay stuck, and by preference
/// those that were. That choice is exact while at most eight joints are at rest or come to it in
/// the step. With more, you get a consistent choice in which joints that turn round let go first.
///
/// A joint on a rising curve has the level of its speed after the step. Newton's method finds those
/// speeds, which takes a few times as long as a step with the same slope given as
/// [`Viscous`](crate::Viscous).
///
/// In `f32`, drag that couples the axes must keep `c·dt/m` below about 1e4. Beyond that, a slow
/// creep is lost in the rounding.
///
/// [`Body`](crate::Body) and [`FrictionConstraint`](crate::contact::FrictionConstraint) take it
/// too. A spring-block takes it as a smooth law or with memory, but not as a dry law.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PerAxis<S> {
    laws: S,
}

impl<S> PerAxis<S> {
    /// Joins the laws, in the order of the axes.
    ///
    /// # Errors
    /// There are no laws.
    pub fn new<L>(laws: S) -> Result<Self>
    where
        S: AsRef<[L]>,
    {
        if laws.as_ref().is_empty() {
            Err(Error::Empty { name: "the list of laws" })
        } else {
            Ok(Self { laws })
        }
    }

    /// The law of each axis.
    pub fn laws(&self) -> &S {
        &self.laws
    }
}

macro_rules! per_axis {
    ([$($generics:tt)*] $laws:ty) => {
        impl<T: Real, V: Coords<T>, L: Model<T>, $($generics)*> Model<T, V> for PerAxis<$laws> {
            #[inline]
            fn axes(&self) -> Option<usize> {
                Some(self.laws.len())
            }

            #[inline]
            fn check_axes(&self, axes: usize) -> Result<()> {
                check::length("velocity", self.laws.len(), V::AXES.unwrap_or(axes))?;
                check::length("velocity", self.laws.len(), axes)
            }

            fn axes_are_joints(&self) -> bool {
                true
            }
        }

        impl<T: Real, V: Coords<T>, L: Law<T>, $($generics)*> Law<T, V> for PerAxis<$laws> {
            #[inline]
            fn add_force(&self, velocity: &[T], load: T, out: &mut [T]) {
                assert_length("velocity", self.laws.len(), velocity.len());
                assert_length("out", self.laws.len(), out.len());
                for (axis, law) in self.laws.iter().enumerate() {
                    law.add_force(&velocity[axis..=axis], load, &mut out[axis..=axis]);
                }
            }

            fn add_jacobian(&self, velocity: &[T], load: T, out: &mut [T]) {
                assert_length("velocity", self.laws.len(), velocity.len());
                for (axis, (law, slope)) in with_diagonal(&self.laws, out).enumerate() {
                    law.add_jacobian(&velocity[axis..=axis], load, slope);
                }
            }

            #[inline]
            fn is_monotone(&self) -> bool {
                self.laws.iter().all(|law| law.is_monotone())
            }

            fn dissipation_potential_under(&self, velocity: V, load: T) -> Option<T> {
                assert_length("velocity", self.laws.len(), velocity.dim());
                self.laws.iter().zip(velocity.components()).try_fold(T::zero(), |sum, (law, &v)| {
                    Some(sum + law.dissipation_potential_under(v, load)?)
                })
            }

            fn add_forces(&self, velocity: &[&[T]], loads: &[T], out: &mut [&mut [T]]) {
                assert_length("velocity", self.laws.len(), velocity.len());
                assert_length("out", self.laws.len(), out.len());
                for (axis, law) in self.laws.iter().enumerate() {
                    law.add_forces(&velocity[axis..=axis], loads, &mut out[axis..=axis]);
                }
            }
        }

        impl<T: Real, V: Coords<T>, L: DryLaw<T>, $($generics)*> DryLaw<T, V> for PerAxis<$laws> {
            #[inline]
            fn limits(&self, heading: &V, speed: T, load: T) -> V {
                each_axis(&self.laws, heading, |law, part| {
                    law.limits(&sign(part), product(speed, part.abs()), load)
                })
            }

            #[inline]
            fn breakaway_limits(&self, heading: &V, load: T) -> V {
                each_axis(&self.laws, heading, |law, part| law.breakaway_limits(&sign(part), load))
            }

            fn limits_are_constant(&self) -> bool {
                self.laws.iter().all(|law| law.limits_are_constant())
            }

            #[inline]
            fn add_damping(&self, heading: &V, out: &mut [T]) {
                assert_length("velocity", self.laws.len(), heading.dim());
                for (axis, (law, damping)) in with_diagonal(&self.laws, out).enumerate() {
                    law.add_damping(&sign(heading.at(axis)), damping);
                }
            }

            fn ellipsoid_count(&self) -> usize {
                usize::from(self.laws.iter().any(|law| law.ellipsoid_count() > 0))
            }

            fn sliding_force(&self, velocity: V, load: T) -> V {
                each_axis(&self.laws, &velocity, |law, part| law.sliding_force(part, load))
            }
        }
    };
}

per_axis!([const N: usize] [L; N]);
#[cfg(feature = "alloc")]
per_axis!([] alloc::vec::Vec<L>);

#[inline(always)]
fn each_axis<T: Real, V: Coords<T>, L>(laws: &[L], vector: &V, answer: impl Fn(&L, T) -> T) -> V {
    assert_length("velocity", laws.len(), vector.dim());
    V::from_axes(laws.len(), |axis| answer(&laws[axis], vector.at(axis)))
}

/// Each law with its entry on the diagonal of `matrix`.
#[inline(always)]
fn with_diagonal<'a, L, T>(
    laws: &'a [L],
    matrix: &'a mut [T],
) -> impl Iterator<Item = (&'a L, &'a mut [T])> {
    assert_length("the matrix", laws.len() * laws.len(), matrix.len());
    laws.iter().zip(matrix.chunks_mut(laws.len() + 1).map(|chunk| &mut chunk[..1]))
}
