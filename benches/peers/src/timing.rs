//! Short timings, of which the best is the one that nothing disturbed.

use std::time::Instant;

/// The shortest of `calls` calls, in seconds.
pub fn best_of(calls: usize, mut work: impl FnMut()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    };
    (0..calls).map(time).fold(f64::INFINITY, f64::min)
}

/// Each contender's best time, where a round times all of them in turn.
pub fn interleaved<const N: usize>(
    rounds: usize,
    mut round: impl FnMut() -> anyhow::Result<[f64; N]>,
) -> anyhow::Result<[f64; N]> {
    let mut best = [f64::INFINITY; N];
    for _ in 0..rounds {
        best.iter_mut().zip(round()?).for_each(|(best, time)| *best = best.min(time));
    }
    Ok(best)
}
