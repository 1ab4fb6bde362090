//! After how many cycles a sequence repeats.

use crate::numerics::scalar::{Real, real};

/// The longest pattern looked for: six period doublings. The next ones come within so narrow a
/// range of parameters that they cannot be told from chaos.
pub(super) const LONGEST_PATTERN: usize = 64;

/// How often a pattern must be seen. Chaos may come close to repeating once, but hardly twice.
pub(super) const SHOWINGS: usize = 3;

/// A pattern must repeat this much better than its parts do. A transient that alternates as it dies
/// away would otherwise pass for a doubled period.
const CONTRAST: f64 = 100.0;

/// The length of the pattern with which `count` cycles begin, where `difference` compares two of
/// them.
pub(super) fn shortest_pattern<T: Real>(
    count: usize,
    precision: T,
    difference: &dyn Fn(usize, usize) -> T,
) -> Option<usize> {
    let mismatch = |lag: usize, count: usize| {
        (lag..count).fold(T::zero(), |worst, later| worst.max(difference(later - lag, later)))
    };
    let (cycles, error) = (1..=count / SHOWINGS)
        .map(|lag| (lag, mismatch(lag, SHOWINGS * lag)))
        .find(|&(_, error)| error <= precision)?;
    let mut parts = (1..cycles).filter(|&lag| cycles.is_multiple_of(lag));
    parts.all(|lag| mismatch(lag, SHOWINGS * cycles) > error * real(CONTRAST)).then_some(cycles)
}
