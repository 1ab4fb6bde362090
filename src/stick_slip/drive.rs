//! How the far end of the spring moves.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::OnceCell;
use core::fmt;

use super::settings::STEPS_PER_RUN;
use crate::error::{Error, Result};
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::difference;
use crate::numerics::ode::record::{NODES, WEIGHTS};
use crate::numerics::ode::{Integrator, Step, System};
use crate::numerics::scalar::{Real, nan, plain, real, to_f64};

/// The number of times at which a drive's function is sampled before a run, to estimate its top
/// speed.
const PROBES_PER_RUN: usize = 256;

/// The number of those times at which its acceleration is sampled too.
const PROBES_OF_CHANGE: usize = 8;

/// The factor on top speed ÷ top acceleration that gives the time for which a drive's speed is
/// taken to last. See [`Segment::persistence`].
const LASTING: f64 = 10.0;

/// The time of a sample. Multiples of the golden ratio space the samples unevenly, since even ones
/// could all fall on the zeros of a sine.
fn probe_time<T: Real>(duration: T, probe: usize) -> T {
    duration * real((probe as f64 * 0.618_033_988_749_895) % 1.0)
}

type Function<'a, T, V> = dyn Fn(T) -> V + Send + Sync + 'a;

/// The velocity of a spring's far end over time. Its position starts at zero.
///
/// ```
/// use friction_models::prelude::*;
///
/// let floor = StaticKinetic::new(5.0_f64, 3.0)?;
/// let block = SpringBlock::new(1.0, 1000.0, 0.0)?;
///
/// // Pull for 2 s, hold for 1 s, then push back.
/// let there_and_back = Drive::piecewise([(0.0, 0.01), (2.0, 0.0), (3.0, -0.01)])?;
/// let run = block.simulate_with(&floor, &there_and_back, 5.0)?;
/// assert!(run.at(5.0)?.drive_position.abs() < 1e-15);
///
/// let shaker = Drive::from_fn(|time: f64| 0.01 * time.cos());
/// let run = block.simulate_with(&floor, &shaker, 5.0)?;
/// assert!((run.at(5.0)?.drive_position - 0.01 * 5_f64.sin()).abs() < 1e-10);
/// # Ok::<(), friction_models::Error>(())
/// ```
pub struct Drive<'a, T, V = T>(Kind<'a, T, V>);

enum Kind<'a, T, V> {
    Piecewise(Vec<(T, V)>),
    Function(Box<Function<'a, T, V>>),
}

impl<'a, T: Real, V: Coords<T>> Drive<'a, T, V> {
    /// One velocity throughout.
    ///
    /// # Errors
    /// The velocity is empty or not finite.
    pub fn constant(velocity: V) -> Result<Self> {
        Self::piecewise([(T::zero(), velocity)])
    }

    /// Steps, holds and reversals: each `(time, velocity)` holds from that time until the next.
    /// Before the first, the drive stands still.
    ///
    /// # Errors
    /// There are no entries, a time is negative, the times do not rise, a number is not finite,
    /// or the velocities differ in length.
    pub fn piecewise(changes: impl IntoIterator<Item = (T, V)>) -> Result<Self> {
        let mut changes: Vec<(T, V)> = changes.into_iter().collect();
        let times: Vec<T> = changes.iter().map(|change| change.0).collect();
        Rule::NonNegative.check_each("drive times", &times)?;
        check::ascending("drive times", &times)?;
        for (_, velocity) in &changes {
            check::length("drive velocity", changes[0].1.dim(), velocity.dim())?;
            Rule::Finite.check_each("drive velocity", velocity.components())?;
        }
        if !times[0].is_zero() {
            changes.insert(0, (T::zero(), changes[0].1.zeros_like()));
        }
        Ok(Self(Kind::Piecewise(changes)))
    }

    /// Your own velocity as a function of time.
    ///
    /// The solver follows it to its tolerance, but may miss a feature shorter than 1/256 of the
    /// run, unless you set a [longest step](super::SpringBlock::with_longest_step). Jumps are
    /// cheaper and exact with [`piecewise`](Self::piecewise). To apply a force, rather than move a
    /// very soft spring very far, use a [`Mechanism`](super::Mechanism).
    pub fn from_fn(velocity: impl Fn(T) -> V + Send + Sync + 'a) -> Self {
        Self(Kind::Function(Box::new(velocity)))
    }

    /// Splits a run at the drive's jumps. There is always at least one segment, even if the
    /// duration is zero.
    pub(super) fn segments(&self, axes: usize, duration: T) -> Result<Vec<Segment<'_, T, V>>> {
        Rule::NonNegative.check("duration", duration)?;
        match &self.0 {
            Kind::Piecewise(changes) => {
                check::length("drive velocity", axes, changes[0].1.dim())?;
                let begun =
                    &changes[..changes.partition_point(|change| change.0 < duration).max(1)];
                let top_speed =
                    begun.iter().fold(T::zero(), |top, change| top.max(change.1.length()));
                let segment = |(index, (_, velocity)): (usize, &(T, V))| Segment {
                    end: begun.get(index + 1).map_or(duration, |next| next.0),
                    speed: if velocity.all_zero() { top_speed } else { velocity.length() },
                    longest_step: duration,
                    profile: Profile::Constant(velocity.clone()),
                };
                Ok(begun.iter().enumerate().map(segment).collect())
            }
            Kind::Function(function) => {
                // Invalid values are skipped here. The run itself will meet them, and its error
                // then names the earliest.
                let answers = (0..PROBES_PER_RUN).filter_map(|probe| {
                    checked_velocity(&**function, probe_time(duration, probe), axes).ok()
                });
                Ok(vec![Segment {
                    end: duration,
                    speed: answers.fold(T::zero(), |top, velocity| top.max(velocity.length())),
                    longest_step: duration / real(STEPS_PER_RUN),
                    profile: Profile::Function {
                        function: &**function,
                        axes,
                        failure: OnceCell::new(),
                    },
                }])
            }
        }
    }
}

impl<T: fmt::Debug, V: fmt::Debug> fmt::Debug for Drive<'_, T, V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Piecewise(changes) => formatter.debug_tuple("Drive").field(changes).finish(),
            Kind::Function(_) => formatter.debug_tuple("Drive").finish_non_exhaustive(),
        }
    }
}

/// A stretch of a run over which the drive is smooth.
pub(super) struct Segment<'a, T, V> {
    pub(super) end: T,
    /// The typical speed: the segment's own if that is constant and not zero, else the run's top
    /// one.
    pub(super) speed: T,
    longest_step: T,
    profile: Profile<'a, T, V>,
}

enum Profile<'a, T, V> {
    Constant(V),
    /// `failure` keeps the error for the function's first invalid value, since the integrator
    /// itself sees only NaN.
    Function {
        function: &'a Function<'a, T, V>,
        axes: usize,
        failure: OnceCell<Error>,
    },
}

impl<T: Real, V: Coords<T>> Segment<'_, T, V> {
    #[inline(always)]
    pub(super) fn constant_velocity(&self) -> Option<&V> {
        match &self.profile {
            Profile::Constant(velocity) => Some(velocity),
            Profile::Function { .. } => None,
        }
    }

    #[inline(always)]
    pub(super) fn velocity(&self, time: T) -> V {
        match &self.profile {
            Profile::Constant(velocity) => velocity.clone(),
            Profile::Function { function, axes, failure } => {
                checked_velocity(*function, time, *axes).unwrap_or_else(|error| {
                    failure.get_or_init(|| error);
                    V::filled(*axes, nan())
                })
            }
        }
    }

    /// How far the drive moves in `span` from `time`.
    #[inline]
    pub(super) fn travel(&self, time: T, span: T) -> V {
        match &self.profile {
            Profile::Constant(velocity) => velocity.scaled(span),
            Profile::Function { axes, .. } => NODES.iter().zip(WEIGHTS).fold(
                V::filled(*axes, T::zero()),
                |sum, (&node, weight)| {
                    sum.add_scaled(span * real(weight), &self.velocity(time + span * real(node)))
                },
            ),
        }
    }

    /// How long the drive keeps its speed, in radians of an oscillation at `frequency`, and at most
    /// 1. Below 1, the drive changes too quickly for the block to follow.
    pub(super) fn persistence(&self, frequency: T) -> T {
        let Profile::Function { function, axes, .. } = &self.profile else { return T::one() };
        let velocity = |time: T| {
            checked_velocity(*function, time, *axes).unwrap_or_else(|_| V::filled(*axes, nan()))
        };
        let change = |probe: usize| {
            difference::onward_slope(velocity, probe_time(self.end, probe), self.longest_step)
                .length()
        };
        let quickest =
            (0..PROBES_OF_CHANGE).map(change).filter(T::is_finite).fold(T::zero(), T::max);
        let radians = self.speed * frequency * real(LASTING);
        if radians > T::zero() && radians < quickest { plain(radians / quickest) } else { T::one() }
    }

    /// The acceleration at the start of a step, or `None` for a constant drive. The difference
    /// is one-sided, so that the function is never asked about times outside the run.
    #[inline]
    pub(super) fn acceleration(&self, time: T, span: T) -> Option<V> {
        if self.constant_velocity().is_some() {
            return None;
        }
        Some(difference::onward_slope(|time| self.velocity(time), time, span))
    }

    /// Takes the integrator's next step within this segment, or gives `None` at its end.
    #[inline]
    pub(super) fn step<Y: Coords<T>>(
        &self,
        integrator: &mut Integrator<T, Y>,
        system: &impl System<T, Y>,
        longest: Option<T>,
    ) -> Result<Option<Step<T, Y>>> {
        let step = integrator.step(system, self.end, longest.unwrap_or(self.longest_step));
        self.check().and(step)
    }

    /// Reports the first invalid value that the user's function returned.
    #[inline]
    pub(super) fn check(&self) -> Result<()> {
        match &self.profile {
            Profile::Function { failure, .. } => failure.get().cloned().map_or(Ok(()), Err),
            Profile::Constant(_) => Ok(()),
        }
    }
}

#[inline(never)]
fn checked_velocity<T: Real, V: Coords<T>>(
    function: &Function<'_, T, V>,
    time: T,
    axes: usize,
) -> Result<V> {
    let velocity = function(time);
    check::length("drive velocity", axes, velocity.dim())?;
    match velocity.components().iter().find(|value| !value.is_finite()) {
        Some(&value) => Err(Error::DriveNotFinite { time: to_f64(time), value: to_f64(value) }),
        None => Ok(velocity),
    }
}
