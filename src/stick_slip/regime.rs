//! Whether a run has settled, and into what.

use alloc::vec::Vec;

use super::{Cycle, Run, Sample};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, epsilon, real};

/// The longest pattern looked for: six period doublings. The next ones come within so narrow a
/// range of parameters that they cannot be told from chaos.
const LONGEST_PATTERN: usize = 64;

/// How often a pattern must be seen. Chaos may come close to repeating once, but hardly twice.
const SHOWINGS: usize = 3;

/// A pattern must repeat this much better than its parts do. A transient that alternates as it dies
/// away would otherwise pass for a doubled period.
const CONTRAST: f64 = 100.0;

/// The last part of a run, over which rest and steady sliding are judged.
const CLOSING_SHARE: f64 = 0.1;

/// The samples of that part. Their number is prime, so that they do not keep time with a round period.
const CLOSING_SAMPLES: usize = 61;

/// What the motion has settled into by the end of a run. See [`Run::regime`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Regime<T> {
    /// The block is stuck, and the spring's force no longer changes.
    AtRest,
    /// The block slides at the drive's constant velocity.
    SteadySliding,
    /// Stick-slip repeats.
    #[non_exhaustive]
    Periodic {
        /// After how many cycles: 1 for plain stick-slip, and 2 for a doubled period.
        cycles: usize,
        /// The time that those cycles take together.
        period: T,
    },
    /// The run shows none of these. It is too short, or chaotic, or oscillates without sticking.
    Unsettled,
}

impl<T: Real, V: Coords<T>> Run<T, V> {
    /// Whether the motion has settled, and after how many cycles it repeats.
    ///
    /// A pattern of up to 64 cycles counts once the run ends in three of them whose periods, stick
    /// times and jumps agree. Rest and steady sliding must hold over the last tenth of the run.
    /// Both are judged to the square root of the tolerance: 3e-5 by default, or 0.8 % in `f32`.
    ///
    /// ```
    /// use friction_models::prelude::*;
    /// use friction_models::stick_slip::Regime;
    ///
    /// let floor = Stribeck::new(1.0_f64, 0.5, 0.3)?.with_shape(1.0)?;
    /// let shaken = Drive::from_fn(|time: f64| 0.2 + 0.3 * (0.7 * time).cos());
    /// let run = SpringBlock::new(1.0, 1.0, 0.0)?.simulate_with(&floor, &shaken, 600.0)?;
    /// let Regime::Periodic { cycles, period, .. } = run.regime() else { panic!("it repeats") };
    /// assert_eq!(cycles, 2);
    /// assert!((period - 17.952).abs() < 1e-3); // two periods of the drive
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    pub fn regime(&self) -> Regime<T> {
        let precision = self.tolerance.sqrt();
        self.pattern(precision).or_else(|| self.steady(precision)).unwrap_or(Regime::Unsettled)
    }

    fn pattern(&self, precision: T) -> Option<Regime<T>> {
        let latest: Vec<Cycle<T, V>> =
            self.consecutive_cycles_from_last().take(SHOWINGS * LONGEST_PATTERN).collect();
        // Late in a run the clock and the position are coarser than the cycles themselves.
        let rounding = |size: T| size * epsilon() * real(8.0);
        let end = self.sample(self.duration());
        let (tick, grain) = (rounding(end.time), rounding(end.position.length()));
        let difference = |a: &Cycle<T, V>, b: &Cycle<T, V>| {
            let times = (a.period - b.period).abs().max((a.stick_time - b.stick_time).abs());
            let travel = a.peak_velocity.length() * a.slip_time + a.jump.length();
            ((times - tick) / a.period).max((a.jump.minus(&b.jump).length() - grain) / travel)
        };
        let mismatch = |lag: usize, count: usize| {
            let pairs = latest[..count].iter().zip(&latest[lag..count]);
            pairs.fold(T::zero(), |worst, (a, b)| worst.max(difference(a, b)))
        };
        let (cycles, error) = (1..=latest.len() / SHOWINGS)
            .map(|lag| (lag, mismatch(lag, SHOWINGS * lag)))
            .find(|&(_, error)| error <= precision)?;
        let is_distinct = (1..cycles)
            .filter(|&lag| cycles.is_multiple_of(lag))
            .all(|lag| mismatch(lag, SHOWINGS * cycles) > error * real(CONTRAST));
        // A breakaway is recorded only once its slip is under way.
        let (last, next) = (&latest[0], &latest[cycles - 1]);
        let due = last.start + last.period + next.period * (T::one() + precision) + next.slip_time;
        let period = last.start + last.period - next.start;
        (is_distinct && end.time <= due + tick).then_some(Regime::Periodic { cycles, period })
    }

    fn steady(&self, precision: T) -> Option<Regime<T>> {
        let (end, closing) = (self.sample(self.duration()), self.duration() * real(CLOSING_SHARE));
        let samples = || {
            (1..=CLOSING_SAMPLES).map(|index| {
                self.sample(end.time - closing * real(index as f64 / CLOSING_SAMPLES as f64))
            })
        };
        let is_quiet = self.events().last().is_none_or(|event| event.time < end.time - closing);
        let is_constant = |value: fn(&Sample<T, V>) -> &V, scale: T| {
            samples().all(|sample| value(&sample).minus(value(&end)).length() <= scale * precision)
        };
        if closing.is_zero() || !is_quiet {
            return None;
        }
        // How far the spring stretches must be small against the drive's travel too. A slow drive
        // changes a loaded spring's force very little, and yet breaks the block away in the end.
        let travel = end.drive_position.minus(&self.sample(end.time - closing).drive_position);
        let (force, pulled) = (end.spring_force.length(), travel.length() * self.stiffness);
        let noise = force * self.tolerance / precision;
        if end.stuck {
            let held = force.max(self.sample(T::zero()).spring_force.length());
            let drift = end.drive_position.length().max(held / self.stiffness) * self.tolerance;
            let is_held = travel.length() <= drift && is_constant(|at| &at.spring_force, held);
            return is_held.then_some(Regime::AtRest);
        }
        let is_steady = is_constant(|at| &at.velocity, end.velocity.length())
            && is_constant(|at| &at.spring_force, pulled + noise);
        is_steady.then_some(Regime::SteadySliding)
    }
}
