//! Jacobians by central differences.

use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::scalar::{Real, epsilon, real};

/// The velocity scale of a difference at rest, where the velocity itself gives none. It is the
/// default transition velocity.
const SPEED_AT_REST: f64 = 1e-6;

/// The factor by which a difference step is shortened, to test whether the slope has converged.
const REFINEMENT: f64 = 8.0;

/// The relative difference, beyond rounding, up to which the slopes from two such steps agree.
const SLOPE_AGREEMENT: f64 = 1e-6;

/// [`jacobian`] with respect to a velocity.
///
/// A sliding contact's force varies on the scale of its whole speed, but a joint's on that of its
/// own axis, which may be far slower. So a slow axis's step is shortened for as long as that
/// changes its slopes.
pub(crate) fn by_velocity<T: Real, V: Coords<T>, Y: Coords<T>>(
    function: &dyn Fn(&V) -> Y,
    velocity: &V,
    out: &mut [T],
) {
    let speed = if velocity.all_zero() { real(SPEED_AT_REST) } else { velocity.length() };
    for axis in 0..velocity.dim() {
        let slowest = velocity
            .at(axis)
            .abs()
            .max(speed.min(real(SPEED_AT_REST)) / real(REFINEMENT * REFINEMENT));
        let (mut scale, (mut slopes, _)) = (speed, column(&function, velocity, axis, speed));
        while scale.is_finite() && scale > slowest * real(REFINEMENT) {
            scale /= real(REFINEMENT);
            let (finer, rounding) = column(&function, velocity, axis, scale);
            if finer.minus(&slopes).length() <= finer.length() * real(SLOPE_AGREEMENT) + rounding {
                break;
            }
            slopes = finer;
        }
        out[axis * slopes.dim()..][..slopes.dim()].copy_from_slice(slopes.components());
    }
}

/// [`jacobian`] as a matrix, for a function from a space to itself.
pub(crate) fn square_jacobian<T: Real, X: Coords<T>>(
    function: impl Fn(&X) -> X,
    point: &X,
    scale: impl Fn(usize) -> T,
) -> X::Matrix {
    let mut matrix = X::Matrix::zeroed(point.dim());
    jacobian(function, point, scale, matrix.entries_mut());
    matrix
}

/// Writes `function`'s Jacobian at `point` to `out`, column by column.
/// `scale(column)` is the change in that argument over which the function bends.
pub(crate) fn jacobian<T: Real, X: Coords<T>, Y: Coords<T>>(
    function: impl Fn(&X) -> Y,
    point: &X,
    scale: impl Fn(usize) -> T,
    out: &mut [T],
) {
    for index in 0..point.dim() {
        let slopes = column(&function, point, index, scale(index)).0;
        out[index * slopes.dim()..][..slopes.dim()].copy_from_slice(slopes.components());
    }
}

/// The slopes by one argument, and their rounding.
#[inline]
fn column<T: Real, X: Coords<T>, Y: Coords<T>>(
    function: &impl Fn(&X) -> Y,
    point: &X,
    index: usize,
    scale: T,
) -> (Y, T) {
    // This step balances the truncation error against the rounding error.
    let step = scale * epsilon::<T>().cbrt();
    let (low, high) = (point.at(index) - step, point.at(index) + step);
    let mut probe = point.clone();
    probe.components_mut()[index] = low;
    let below = function(&probe);
    probe.components_mut()[index] = high;
    let above = function(&probe);
    let slope = |rise: T| if high == low { T::zero() } else { rise / (high - low) };
    let rounding = slope(above.peak() * epsilon() * real(16.0));
    (above.zipped(&below, |above, below| slope(above - below)), rounding)
}

/// The slope of `function` at `time`, by a second-order forward difference that stays within the
/// step of length `span`.
#[cfg(feature = "alloc")]
#[inline]
pub(crate) fn onward_slope<T: Real, Y: Coords<T>>(
    function: impl Fn(T) -> Y,
    time: T,
    span: T,
) -> Y {
    // A small part of the step resolves the function, and is still long against rounding.
    let step = (time + span * epsilon::<T>().powf(real(0.2)) * real(0.5)) - time;
    let start = function(time);
    let [near, far] = [step, step + step].map(|ahead| function(time + ahead).minus(&start));
    near.zipped(&far, |near, far| {
        if step.is_zero() { T::zero() } else { (near + near - far * real(0.5)) / step }
    })
}
