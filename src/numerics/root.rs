//! Root finding and bisection within a bracket.

use crate::numerics::scalar::{Real, epsilon, real, tiny};

/// The most iterations. At least every fourth halves the bracket, so 200 narrow it by 2⁻⁵⁰ or more.
const MAX_ITERATIONS: usize = 200;

/// A root of `function` between two points at which its values differ in sign.
///
/// Each point comes with its value. The result lies on the side of `beyond`, or on the root, so
/// that a located event has really happened. The method is regula falsi with the Anderson-Björck
/// correction, and a bisection whenever three steps fail to halve the bracket.
#[inline(always)]
pub(crate) fn bracketed<T: Real>(
    mut function: impl FnMut(T) -> T,
    before: (T, T),
    beyond: (T, T),
) -> T {
    narrow(&mut function, before, beyond)
}

/// The search of [`bracketed`]. It takes the function behind `dyn`, so that all callers share one
/// copy.
fn narrow<T: Real>(function: &mut dyn FnMut(T) -> T, before: (T, T), beyond: (T, T)) -> T {
    if before.1.is_zero() {
        return before.0;
    }
    let half = real::<T>(0.5);
    let starts_positive = before.1 > T::zero();
    // `ends[0]` stays before the root and `ends[1]` beyond it.
    let mut ends = [before, beyond];
    let mut last_moved = None;
    let mut checkpoint = (beyond.0 - before.0).abs();
    for iteration in 1..=MAX_ITERATIONS {
        let [(a, fa), (b, fb)] = ends;
        let width = (b - a).abs();
        let resolution = epsilon::<T>() * a.abs().max(b.abs()) + tiny();
        if fb.is_zero() || width <= resolution + resolution {
            break;
        }
        let stalled = iteration % 4 == 0 && width > half * checkpoint;
        if iteration % 4 == 0 {
            // The bisection itself must not count as the progress of the next three steps.
            checkpoint = if stalled { half * width } else { width };
        }
        let share = fa / (fa - fb);
        let margin = resolution / width;
        let x = if stalled || !share.is_finite() {
            a + (b - a) * half
        } else if share < half {
            a + (b - a) * share.max(margin)
        } else {
            b + (a - b) * (fb / (fb - fa)).max(margin)
        };
        let value = function(x);
        let side = usize::from(value.is_zero() || (value > T::zero()) != starts_positive);
        if last_moved == Some(side) {
            let shrink = T::one() - value / ends[side].1;
            ends[1 - side].1 *= if shrink > T::zero() { shrink } else { half };
        }
        ends[side] = (x, value);
        last_moved = Some(side);
    }
    ends[1].0
}

/// The first root of `function` past `before`, where its value is negative. The search strides
/// outwards, twice as far each time, and gives up after a point beyond `limit`.
#[cfg(feature = "alloc")]
pub(crate) fn outwards<T: Real>(
    mut function: impl FnMut(T) -> T,
    mut before: (T, T),
    mut stride: T,
    limit: T,
) -> Option<T> {
    while before.0 <= limit && stride > T::zero() && stride.is_finite() {
        let next = (before.0 + stride, function(before.0 + stride));
        if next.1 >= T::zero() {
            return Some(bracketed(function, before, next));
        }
        (before, stride) = (next, stride + stride);
    }
    None
}

/// Where the answer to a question turns to yes, by bisection between a `no` and a `yes`. The
/// result is a `yes`, within the relative `tolerance` of a `no`.
#[cfg(feature = "alloc")]
pub(crate) fn boundary<T: Real, E>(
    mut answer: impl FnMut(T) -> Result<bool, E>,
    (mut no, mut yes): (T, T),
    tolerance: T,
) -> Result<T, E> {
    for _ in 0..MAX_ITERATIONS {
        if (yes - no).abs() <= tolerance * yes.abs() {
            break;
        }
        let middle = no + (yes - no) * real(0.5);
        *(if answer(middle)? { &mut yes } else { &mut no }) = middle;
    }
    Ok(yes)
}

#[cfg(test)]
mod tests {
    use super::bracketed;

    fn solve(function: impl Fn(f64) -> f64, before: f64, beyond: f64) -> f64 {
        bracketed(&function, (before, function(before)), (beyond, function(beyond)))
    }

    #[test]
    fn finds_smooth_roots_and_jumps_from_beyond() {
        assert!((solve(|x| x * x - 2.0, 0.0, 9.0) - 2f64.sqrt()).abs() < 1e-15);
        assert!((solve(|x| x.exp() - 1e-6, 20.0, -30.0) - 1e-6f64.ln()).abs() < 1e-14);
        let jump = solve(|x| if x < 0.3 { -1.0 } else { 5.0 }, 0.0, 1.0);
        assert!((0.3..0.3 + 1e-15).contains(&jump));
        for step in 1..100 {
            let at = f64::from(step) / 100.0;
            let found = solve(|x| 1e-4 * x + if x < at { -0.6 } else { 0.5 }, 0.0, 1.0);
            assert!((at..at + 1e-14).contains(&found), "{at}: {found}");
        }
    }
}
