//! Jacobians by central differences.

use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, epsilon};

/// The relative step that balances truncation against rounding in a central difference.
#[inline]
pub(crate) fn relative_step<T: Real>() -> T {
    epsilon::<T>().cbrt()
}

/// Calls `store(row, column, derivative)` for each entry of `function`'s Jacobian at `point`.
/// `scale(column)` is the change in that argument over which the function bends.
pub(crate) fn jacobian<T: Real, X: Coords<T>, Y: Coords<T>>(
    function: impl Fn(&X) -> Y,
    point: &X,
    scale: impl Fn(usize) -> T,
    mut store: impl FnMut(usize, usize, T),
) {
    let mut probe = point.clone();
    let relative_step = relative_step::<T>();
    for column in 0..point.dim() {
        let step = scale(column) * relative_step;
        let (low, high) = (point.at(column) - step, point.at(column) + step);
        probe.components_mut()[column] = low;
        let below = function(&probe);
        probe.components_mut()[column] = high;
        let above = function(&probe);
        probe.components_mut()[column] = point.at(column);
        for row in 0..above.dim() {
            let slope = if high == low {
                T::zero()
            } else {
                (above.at(row) - below.at(row)) / (high - low)
            };
            store(row, column, slope);
        }
    }
}
