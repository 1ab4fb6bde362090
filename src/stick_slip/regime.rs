//! Whether a run has settled, and into what.

use alloc::vec::Vec;

use super::pattern::{LONGEST_PATTERN, REPETITIONS, shortest_pattern};
use super::{Cycle, Run, Sample};
use crate::numerics::coords::{Coords, VectorOps, peak_by};
use crate::numerics::root;
use crate::numerics::scalar::{Real, epsilon, huge, real, with_root_derivative};

/// The share of a run, at its end, over which rest and steady sliding are judged.
const CLOSING_SHARE: f64 = 0.1;

/// The number of samples in that part. It is prime, so that the samples do not fall in step with a
/// period that is a round number.
const CLOSING_SAMPLES: usize = 61;

/// What the motion has settled into by the end of a run. See [`Run::regime`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Regime<T> {
    /// The block is stuck, and the spring's force no longer changes.
    AtRest,
    /// The block slides at the drive's constant velocity.
    SteadySliding,
    /// Stick-slip repeats, or else a limit cycle that never sticks does. [`Run::cycle`] is `None`
    /// for the latter.
    #[non_exhaustive]
    Periodic {
        /// After how many cycles: 1 for plain stick-slip, and 2 for a doubled period.
        cycles: usize,
        /// The time that those cycles take together.
        period: T,
    },
    /// The run shows none of these. It is too short, or chaotic, or oscillates with no damping at
    /// all.
    Unsettled,
}

impl<T: Real, V: Coords<T>> Run<T, V> {
    /// Whether the motion has settled, and after how many cycles it repeats.
    ///
    /// The motion is periodic if the run ends in three repetitions of a pattern of up to 64 cycles,
    /// whose periods, stick times and jumps agree. For an oscillation that never sticks, a cycle
    /// starts where the spring's force rises through the middle of its range. Rest and steady
    /// sliding must hold over the last tenth of the run. All are judged to the square root of the
    /// tolerance: 3e-5 by default, or 0.8 % in `f32`.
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
        self.pattern(precision)
            .or_else(|| self.steady(precision))
            .or_else(|| self.swing(precision))
            .unwrap_or(Regime::Unsettled)
    }

    /// Repeating stick-slip, if the run ends in it.
    fn pattern(&self, precision: T) -> Option<Regime<T>> {
        let latest: Vec<Cycle<T, V>> =
            self.consecutive_cycles_from_last().take(REPETITIONS * LONGEST_PATTERN).collect();
        // Late in a run, the rounding of the time and the position can exceed the differences
        // between cycles, so it is subtracted from them.
        let rounding = |size: T| size * epsilon() * real(8.0);
        let end = self.sample(self.duration());
        let (tick, grain) = (rounding(end.time), rounding(end.position.length()));
        let difference = |a: &Cycle<T, V>, b: &Cycle<T, V>| {
            let times = (a.period - b.period).abs().max((a.stick_time - b.stick_time).abs());
            let travel = a.peak_velocity.length() * a.slip_time + a.jump.length();
            ((times - tick) / a.period).max((a.jump.minus(&b.jump).length() - grain) / travel)
        };
        let cycles =
            shortest_pattern(latest.len(), precision, &|a, b| difference(&latest[a], &latest[b]))?;
        // The pattern has ended if the next breakaway is overdue. Allow one slip time more, because
        // a breakaway is recorded only once its slip is under way.
        let (last, next) = (&latest[0], &latest[cycles - 1]);
        let due = last.start + last.period + next.period * (T::one() + precision) + next.slip_time;
        let period = last.start + last.period - next.start;
        (end.time <= due + tick).then_some(Regime::Periodic { cycles, period })
    }

    /// A limit cycle that never sticks, found from its crossings of a Poincaré section. A
    /// closed-form run never has one, because its sliding is a linear oscillator.
    fn swing(&self, precision: T) -> Option<Regime<T>> {
        let (duration, axes) = (self.duration(), self.sample(T::zero()).position.dim());
        let closing: Vec<Sample<T, V>> = self.closing_samples().collect();
        let range = |value: &dyn Fn(&Sample<T, V>) -> T| {
            closing.iter().map(value).fold((huge::<T>(), -huge::<T>()), |(low, high), value| {
                (low.min(value), high.max(value))
            })
        };
        let width = |(low, high): (T, T)| high - low;
        let forces = (0..axes).map(|axis| (axis, range(&|at| at.spring_force.at(axis))));
        let (axis, (low, high)) =
            forces.reduce(|a, b| if width(b.1) > width(a.1) { b } else { a })?;
        let speed = peak_by(axes, |axis| width(range(&|at| at.velocity.at(axis))));
        let excess = |time: T| self.sample(time).spring_force.at(axis) - (low + high) * real(0.5);
        let (mut later, mut crossings) = ((duration, excess(duration)), Vec::new());
        for time in self.step_times_from_end() {
            let earlier = (time, excess(time));
            if earlier.1 < T::zero() && later.1 >= T::zero() {
                crossings.push(self.sample(with_root_derivative(
                    root::bracketed(excess, earlier, later),
                    later.0 - time,
                    excess,
                )));
            }
            later = earlier;
            if crossings.len() > REPETITIONS * LONGEST_PATTERN {
                break;
            }
        }
        let period = |index: usize| crossings[index].time - crossings[index + 1].time;
        let difference = |a: usize, b: usize| {
            let velocities = crossings[a].velocity.minus(&crossings[b].velocity).length() / speed;
            velocities.max((period(a) - period(b)).abs() / period(a))
        };
        let cycles = shortest_pattern(
            crossings.len().checked_sub(1).filter(|_| speed > T::zero())?,
            precision,
            &difference,
        )?;
        let (since, period) =
            (crossings[REPETITIONS * cycles].time, crossings[0].time - crossings[cycles].time);
        let never_sticks = self.cycles().all(|cycle| cycle.start < since);
        let goes_on = duration - crossings[0].time <= period * (T::one() + precision);
        (never_sticks && goes_on).then_some(Regime::Periodic { cycles, period })
    }

    /// Samples of the run's last part, from the end backwards.
    fn closing_samples(&self) -> impl Iterator<Item = Sample<T, V>> {
        let back = |index: usize| {
            self.duration() * real(CLOSING_SHARE * index as f64 / CLOSING_SAMPLES as f64)
        };
        (1..=CLOSING_SAMPLES).map(move |index| self.sample(self.duration() - back(index)))
    }

    /// Rest or steady sliding, if either holds over the run's last part.
    fn steady(&self, precision: T) -> Option<Regime<T>> {
        let (end, closing) = (self.sample(self.duration()), self.duration() * real(CLOSING_SHARE));
        let is_quiet = self.events().last().is_none_or(|event| event.time < end.time - closing);
        let is_constant = |value: fn(&Sample<T, V>) -> &V, scale: T| {
            self.closing_samples()
                .all(|sample| value(&sample).minus(value(&end)).length() <= scale * precision)
        };
        if closing.is_zero() || !is_quiet {
            return None;
        }
        // A constant force is not enough: the test must also look at the drive's travel. A slow
        // drive changes a loaded spring's force very little, and yet breaks the block away in the
        // end.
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
