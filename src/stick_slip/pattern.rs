//! Finds the number of cycles after which a motion repeats.

use crate::numerics::scalar::{Real, real};

/// The longest pattern looked for, in cycles: six period doublings. Further doublings occur within
/// so narrow a range of parameters that they cannot be told from chaos.
pub(super) const LONGEST_PATTERN: usize = 64;

/// How many times in a row a pattern must occur. Chaos may come close to repeating once, but hardly
/// twice.
pub(super) const REPETITIONS: usize = 3;

/// A pattern's mismatch must be this many times smaller than that of any shorter pattern that
/// divides it. A transient that alternates as it decays would otherwise pass for a doubled period.
const CONTRAST: f64 = 100.0;

/// The length of the shortest pattern that repeats at the start of `count` cycles. `difference`
/// compares two cycles by their indices, and they agree if it is at most `precision`.
pub(super) fn shortest_pattern<T: Real>(
    count: usize,
    precision: T,
    difference: &dyn Fn(usize, usize) -> T,
) -> Option<usize> {
    let mismatch = |lag: usize, count: usize| {
        (lag..count).fold(T::zero(), |worst, later| worst.max(difference(later - lag, later)))
    };
    let (cycles, error) = (1..=count / REPETITIONS)
        .map(|lag| (lag, mismatch(lag, REPETITIONS * lag)))
        .find(|&(_, error)| error <= precision)?;
    let mut parts = (1..cycles).filter(|&lag| cycles.is_multiple_of(lag));
    parts.all(|lag| mismatch(lag, REPETITIONS * cycles) > error * real(CONTRAST)).then_some(cycles)
}
