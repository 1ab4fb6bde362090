//! How a vector in a contact's plane turns with the contact.

use crate::error::Result;
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::VectorOps;
use crate::numerics::scalar::{Real, in_safe_range, real};

/// `tangent` after the smallest rotation that takes the unit normal `from` to `to`.
///
/// The result lies across `to` even if `tangent` had strayed from its plane, so rounding does not
/// add up. A `from` of zero gives the projection.
#[inline(always)]
pub(super) fn carried<T: Real>(tangent: &[T; 3], from: &[T; 3], to: &[T; 3]) -> [T; 3] {
    tangent.add_scaled(-tangent.inner(to) / (T::one() + from.inner(to)), &from.added(to))
}

/// `tangent` turned about the unit `normal` by a small `angle`, without trigonometric functions.
///
/// The length is kept at any angle. The turn is `2·atan(angle/2)`, which falls short by
/// `angle³/12`.
#[inline(always)]
pub(super) fn twisted<T: Real>(tangent: &[T; 3], normal: &[T; 3], angle: T) -> [T; 3] {
    let half = angle * real(0.5);
    let sine = angle / (T::one() + half * half);
    // The two terms of the change are summed first. The one along `tangent` is often so small that
    // it would be rounded away if added alone.
    tangent.added(&cross(&normal.scaled(sine), tangent).add_scaled(-half * sine, tangent))
}

/// The unit vector along a `vector` that must be finite and not zero.
#[inline(always)]
pub(super) fn direction<T: Real>(
    [name, length]: [&'static str; 2],
    vector: &[T; 3],
) -> Result<[T; 3]> {
    let square = vector.inner(vector);
    if in_safe_range(square) {
        let length = square.sqrt();
        return Ok(vector.mapped(|part| part / length));
    }
    Rule::Finite.check_each(name, vector)?;
    check::require(!vector.all_zero(), length, T::zero(), "positive")?;
    Ok(vector.heading())
}

/// The names that [`direction`] gives a normal and its length in an error.
pub(super) const NORMAL: [&str; 2] = ["normal", "the normal's length"];

#[inline(always)]
pub(super) fn cross<T: Real>(a: &[T; 3], b: &[T; 3]) -> [T; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
