//! The tangent plane of a contact in space.

use super::tangent::{NORMAL, carried, cross, direction};
use crate::error::Result;
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::VectorOps;
use crate::numerics::linear::{MatrixOps, frame_noise};
use crate::numerics::scalar::{Real, clamp, epsilon, is_float, real};

/// Two axes across a contact's normal, in which planar laws work.
///
/// The first axis is the heading, and the second is normal × heading. Vectors are arrays, and
/// matrices arrays of columns. nalgebra's convert with `into`, and glam's with `to_array` and
/// `to_cols_array_2d`.
///
/// ```
/// use friction_models::contact::ContactPlane;
/// use friction_models::prelude::*;
///
/// let plane = ContactPlane::new([0.0, 3.0, 4.0_f64])?.with_heading([1.0, 0.0, 0.0])?;
/// let unit_mass = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
/// let (slip, mobility) = (plane.to_plane([0.0, 0.0, -0.1]), plane.inverse_mass(&unit_mass));
///
/// let hit = Coulomb::new([0.8, 0.8])?.impulse(slip, &mobility, 0.08)?;
/// let [x, y, z] = plane.to_world(hit.impulse);
/// assert!(hit.stuck && x == 0.0 && (y + 0.048).abs() < 1e-15 && (z - 0.036).abs() < 1e-15);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// While a contact lasts, keep its plane and call [`tilted_to`](Self::tilted_to), and
/// [`twisted_by`](Self::twisted_by) if both bodies spin about the normal. A plane built afresh has
/// other axes, in which a stored impulse or deflection would point the wrong way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactPlane<T> {
    normal: [T; 3],
    heading: [T; 3],
    side: [T; 3],
}

impl<T: Real> ContactPlane<T> {
    /// The plane across `normal`, which may have any length. Its heading is the world axis that
    /// lies closest to it, projected into it.
    ///
    /// # Errors
    /// The normal is zero or not finite.
    pub fn new(normal: [T; 3]) -> Result<Self> {
        let normal = direction(NORMAL, &normal)?;
        let flatter = |best: usize, axis: usize| {
            if normal[axis].abs() < normal[best].abs() { axis } else { best }
        };
        let axis = (1..3).fold(0, flatter);
        Ok(Self::across(
            normal,
            &[0, 1, 2].map(|index| if index == axis { T::one() } else { T::zero() }),
        ))
    }

    /// Turns the first axis to `heading`, or to its projection into the plane. That is the axis of
    /// an anisotropic law's first limit.
    ///
    /// # Errors
    /// The heading is zero, is not finite, or lies along the normal.
    pub fn with_heading(self, heading: [T; 3]) -> Result<Self> {
        let heading = direction(["heading", "the heading's length"], &heading)?;
        let sine = cross(&self.normal, &heading).length();
        // Closer to the normal than this, half the digits of the projection would be rounding.
        let rule = "clear of zero, so that the heading does not lie along the normal";
        check::require(
            sine > epsilon::<T>().sqrt(),
            "the sine between heading and normal",
            sine,
            rule,
        )?;
        Ok(Self::across(self.normal, &heading))
    }

    /// The plane across a new normal, with the axes carried along by the smallest rotation.
    /// Impulses and states that you keep in the plane's axes stay valid.
    ///
    /// # Errors
    /// The normal is zero or not finite, or is opposite to the old one, where no rotation is the
    /// smallest.
    #[inline]
    pub fn tilted_to(&self, normal: [T; 3]) -> Result<Self> {
        let normal = direction(NORMAL, &normal)?;
        let cosine = self.normal.inner(&normal);
        let rule = "above -1, so that the normal does not flip to its opposite";
        let is_clear = T::one() + cosine > epsilon::<T>().sqrt();
        check::require(is_clear, "the cosine between the old and the new normal", cosine, rule)?;
        let heading = carried(&self.heading, &self.normal, &normal);
        // Past 90° the rotation magnifies rounding by more than `polished` can remove.
        Ok(if cosine < T::zero() {
            Self::across(normal, &heading)
        } else {
            Self::polished(normal, &heading)
        })
    }

    /// The plane with its axes turned about the normal by `angle`, in radians, from the heading
    /// towards the second axis.
    ///
    /// Where both bodies spin about the normal, turn by their mean spin times `dt` in each step.
    /// What you keep in the plane's axes then turns with them.
    ///
    /// ```
    /// use friction_models::contact::ContactPlane;
    ///
    /// let plane = ContactPlane::new([0.0, 0.0, 1.0])?.twisted_by(std::f64::consts::FRAC_PI_2)?;
    /// let [x, y, _] = plane.heading();
    /// assert!(x.abs() < 1e-15 && y == 1.0);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// The angle is not finite.
    #[inline]
    pub fn twisted_by(&self, angle: T) -> Result<Self> {
        let (sine, cosine) = Rule::Finite.check("angle", angle)?.sin_cos();
        let heading = self.to_world([cosine, sine]);
        Ok(Self::polished(self.normal, &carried(&heading, &self.normal, &self.normal)))
    }

    /// Builds the plane from a heading that is orthonormal up to rounding. One Newton step restores
    /// its length without a square root, so that the axes cannot drift.
    #[inline(always)]
    fn polished(normal: [T; 3], heading: &[T; 3]) -> Self {
        let heading = heading.add_scaled((T::one() - heading.inner(heading)) * real(0.5), heading);
        Self { normal, heading, side: cross(&normal, &heading) }
    }

    /// Builds the plane from any heading that does not lie along the normal.
    fn across(normal: [T; 3], heading: &[T; 3]) -> Self {
        let heading = cross(&cross(&normal, heading), &normal).heading();
        Self { normal, heading, side: cross(&normal, &heading) }
    }

    /// Builds a stored plane. Axes that are orthonormal up to rounding are kept as they are, so
    /// that it loads bit for bit.
    #[cfg(feature = "serde")]
    pub(crate) fn restored(normal: [T; 3], heading: [T; 3]) -> Result<Self> {
        let plane = Self::new(normal)?.with_heading(heading)?;
        let shift = plane.normal.minus(&normal).length() + plane.heading.minus(&heading).length();
        Ok(if shift <= frame_noise(3) {
            Self { normal, heading, side: cross(&normal, &heading) }
        } else {
            plane
        })
    }

    /// The unit normal.
    pub fn normal(&self) -> [T; 3] {
        self.normal
    }

    /// The first axis, in world coordinates.
    pub fn heading(&self) -> [T; 3] {
        self.heading
    }

    /// The tangential part of a world velocity, force or impulse.
    ///
    /// A vector along the normal gives exactly zero, so that rounding does not pass for sliding.
    #[inline]
    pub fn to_plane(&self, world: [T; 3]) -> [T; 2] {
        let noise = rounding::<T>() * self.normal.inner(&world).abs();
        [self.heading.inner(&world), self.side.inner(&world)]
            .mapped(|part| without_noise(part, noise))
    }

    /// A tangential vector in world coordinates.
    #[inline]
    pub fn to_world(&self, tangential: [T; 2]) -> [T; 3] {
        self.heading.scaled(tangential[0]).add_scaled(tangential[1], &self.side)
    }

    /// The tangential block of an inverse mass, which maps a world impulse at the contact to the
    /// change in its world velocity.
    ///
    /// A matrix that is the same in all directions stays exactly so, and a singular one stays
    /// positive semi-definite, in spite of rounding.
    #[inline]
    pub fn inverse_mass(&self, world: &[[T; 3]; 3]) -> [[T; 2]; 2] {
        let (along, across) = (self.heading.transformed(world), self.side.transformed(world));
        let [first, second] = [self.heading.inner(&along), self.side.inner(&across)];
        let [lower, upper] = [self.side.inner(&along), self.heading.inner(&across)];
        // Each entry sums nine world entries, so even a small one carries their rounding.
        let noise = rounding::<T>() * world.largest_diagonal() * real(2.0);
        let smallest_eigenvalue =
            (first + second - [first - second, lower + upper].length()) * real(0.5);
        if !((lower - upper).abs() < noise && smallest_eigenvalue > -noise) {
            return [[first, lower], [upper, second]];
        }
        let [first, second, coupling] =
            [first, second, lower].mapped(|entry| without_noise(entry, noise));
        let second = if (second - first).abs() < noise { first } else { second };
        let bound = first.sqrt() * second.sqrt();
        let coupling = clamp(coupling, -bound, bound);
        [[first, coupling], [coupling, second]]
    }
}

/// The relative rounding of a projection, below which a component is set to zero. It is zero for a
/// dual number, which would lose its derivative.
#[inline(always)]
fn rounding<T: Real>() -> T {
    if is_float::<T>() { frame_noise(2) } else { T::zero() }
}

#[inline(always)]
fn without_noise<T: Real>(value: T, noise: T) -> T {
    if value.abs() < noise { T::zero() } else { value }
}
