//! Jacobians by central differences.

use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::scalar::{Real, epsilon, real};

/// The speed over which a force is taken to bend at rest, where the velocity gives no scale. It is
/// the default transition velocity.
const SPEED_AT_REST: f64 = 1e-6;

/// The scale for differences by a velocity.
pub(crate) fn speed_scale<T: Real>(velocity: &impl Coords<T>) -> T {
    if velocity.all_zero() { real(SPEED_AT_REST) } else { velocity.length() }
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
    let mut probe = point.clone();
    // This step balances the truncation error against the rounding error.
    let relative_step = epsilon::<T>().cbrt();
    for column in 0..point.dim() {
        let step = scale(column) * relative_step;
        let (low, high) = (point.at(column) - step, point.at(column) + step);
        probe.components_mut()[column] = low;
        let below = function(&probe);
        probe.components_mut()[column] = high;
        let above = function(&probe);
        probe.components_mut()[column] = point.at(column);
        for row in 0..above.dim() {
            out[column * above.dim() + row] = if high == low {
                T::zero()
            } else {
                (above.at(row) - below.at(row)) / (high - low)
            };
        }
    }
}
