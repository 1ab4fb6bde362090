//! A massless slider with rate-and-state friction.

use super::drive::Leg;
use super::{DEFAULT_STEP_LIMIT, Drive, check_time, check_tolerance, combined_size, even_times};
use crate::error::{Error, Result};
use crate::law::StatefulLaw;
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::rodas::{Rodas, System, default_tolerance};
use crate::numerics::scalar::{Real, epsilon, real, to_f64};
use crate::numerics::track::{NODES, Track};
use crate::rate_state::RateState;

/// The laboratory's friction experiment: a slider without mass, loaded through a spring.
///
/// ```text
/// dμ/dt = k·(V_drive − V)
/// ```
///
/// The stiffness is in μ per distance: the machine's, divided by the normal load. The slider
/// starts in steady sliding, and a [`Drive`] gives it steps, holds and reversals.
///
/// ```
/// use friction_models::prelude::*;
///
/// let rock = RateState::new(RateStateParameters {
///     reference_friction: 0.6_f64,
///     reference_velocity: 1.0,
///     direct_effect: 0.01,
///     evolution_effect: 0.005,
///     slip_distance: 10.0,
/// })?;
/// let run = Slider::new(1e-3, 10.0)?.simulate(&rock, 100.0)?; // a step from 1 to 10
/// let end = run.at(100.0)?;
/// assert!((end.friction - (0.6 + 0.005 * 10_f64.ln())).abs() < 1e-9);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// Below the law's [critical stiffness](RateState::critical_stiffness) the velocity can grow
/// without bound, which ends in [`Error::Runaway`]. A [`SpringBlock`](crate::SpringBlock), which
/// has inertia, shows stick-slip cycles there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slider<T> {
    stiffness: T,
    drive_velocity: T,
    initial_velocity: Option<T>,
    tolerance: T,
    step_limit: usize,
}

impl<T: Real> Slider<T> {
    /// A slider that has been sliding at the law's reference velocity until time zero.
    ///
    /// # Errors
    /// The stiffness is not positive and finite, or the drive velocity is not finite.
    pub fn new(stiffness: T, drive_velocity: T) -> Result<Self> {
        Ok(Self {
            stiffness: Rule::Positive.check("stiffness", stiffness)?,
            drive_velocity: Rule::Finite.check("drive velocity", drive_velocity)?,
            initial_velocity: None,
            tolerance: default_tolerance(),
            step_limit: DEFAULT_STEP_LIMIT,
        })
    }

    /// Sets the velocity of the steady sliding before time zero.
    ///
    /// # Errors
    /// The velocity is not positive and finite.
    pub fn with_initial_velocity(self, velocity: T) -> Result<Self> {
        Ok(Self {
            initial_velocity: Some(Rule::Positive.check("initial velocity", velocity)?),
            ..self
        })
    }

    /// Sets the integrator's tolerance per step, relative to the direct effect for μ: by default
    /// 1e-9, or 6e-5 in `f32`.
    ///
    /// # Errors
    /// The tolerance is below 8 machine epsilons or above 0.01.
    pub fn with_tolerance(self, tolerance: T) -> Result<Self> {
        Ok(Self { tolerance: check_tolerance(tolerance)?, ..self })
    }

    /// Sets the most integration steps that a run may take: by default 1,000,000.
    #[must_use]
    pub fn with_step_limit(self, limit: usize) -> Self {
        Self { step_limit: limit, ..self }
    }

    /// The stiffness, in μ per distance.
    pub fn stiffness(&self) -> T {
        self.stiffness
    }

    /// The velocity of the load point.
    pub fn drive_velocity(&self) -> T {
        self.drive_velocity
    }

    /// The velocity before time zero, if one was set.
    pub fn initial_velocity(&self) -> Option<T> {
        self.initial_velocity
    }

    /// The integrator's tolerance.
    pub fn tolerance(&self) -> T {
        self.tolerance
    }

    /// The most integration steps that a run may take.
    pub fn step_limit(&self) -> usize {
        self.step_limit
    }

    /// Runs for `duration`.
    ///
    /// # Errors
    /// The duration is negative or not finite, the slider runs away, the run passes its limit on
    /// steps, or the tolerance cannot be met.
    pub fn simulate<S: Coords<T>>(
        &self,
        law: &RateState<T, S>,
        duration: T,
    ) -> Result<SliderRun<T, S>> {
        self.simulate_with(law, &Drive::constant(self.drive_velocity)?, duration)
    }

    /// [`simulate`](Self::simulate) with another drive in place of the slider's own.
    ///
    /// # Errors
    /// As `simulate`, or the drive's velocity is not finite.
    pub fn simulate_with<S: Coords<T>>(
        &self,
        law: &RateState<T, S>,
        drive: &Drive<'_, T>,
        duration: T,
    ) -> Result<SliderRun<T, S>> {
        let legs = drive.legs(1, duration)?;
        let track = with_storage!(combined_size(1, Some(1), 1, S::AXES), [2, 3, 4], Y => self.integrate::<S, Y<T>>(law, &legs))?;
        Ok(SliderRun { law: law.clone(), stiffness: self.stiffness, duration, track })
    }

    fn integrate<S: Coords<T>, Y: Coords<T>>(
        &self,
        law: &RateState<T, S>,
        legs: &[Leg<'_, T, T>],
    ) -> Result<Track<T>> {
        let parameters = law.parameters();
        let start = self.initial_velocity.unwrap_or(parameters.reference_velocity);
        let state = law.steady_state(start);
        let mut y = Y::from_axes(1 + state.dim(), |i| {
            if i == 0 { law.friction(&state, start) } else { state.at(i - 1) }
        });
        check::no_overflow("steady state", y.components())?;
        let top_speed = legs.iter().fold(start, |top, leg| top.max(leg.speed));
        let mut solver = Rodas::new(
            self.tolerance,
            real(1e-3 * to_f64(parameters.slip_distance.at(0) / top_speed)),
        );
        let mut track = Track::new(1 + y.dim());
        let (mut time, mut drive_position) = (T::zero(), T::zero());
        for leg in legs {
            let system = Loading { law, leg, stiffness: self.stiffness };
            while time < leg.end || track.len() == 0 {
                let step =
                    solver.advance(&system, time, &y, (leg.end - time).min(leg.longest_step));
                leg.check()?;
                // A finite-time blow-up outruns the clock's resolution, or else the solver.
                let surge = system.velocity(&y).abs() / top_speed;
                let is_stalled = step.is_none() || track.len() >= self.step_limit;
                if surge * epsilon() > real(1e-2) || (is_stalled && surge > real(1e4)) {
                    let (stiffness, critical_stiffness) =
                        (to_f64(self.stiffness), to_f64(law.critical_stiffness()));
                    return Err(Error::Runaway {
                        time: to_f64(time),
                        stiffness,
                        critical_stiffness,
                    });
                }
                if track.len() >= self.step_limit {
                    return Err(Error::TooManySteps { limit: self.step_limit, time: to_f64(time) });
                }
                let step = step.ok_or(Error::ToleranceNotMet { time: to_f64(time) })?;
                track.open(time, step.span);
                for node in NODES {
                    track.extend(&[drive_position + leg.travel(time, step.span * real(node))]);
                    track.extend(step.at(real(node)).components());
                }
                drive_position += leg.travel(time, step.span);
                check::no_overflow("drive position", &[drive_position])?;
                time = if step.span >= leg.end - time { leg.end } else { time + step.span };
                y = step.end;
            }
        }
        Ok(track)
    }
}

/// The slider on one leg of its drive. The ODE state is μ, and then the law's state.
struct Loading<'a, T, S> {
    law: &'a RateState<T, S>,
    leg: &'a Leg<'a, T, T>,
    stiffness: T,
}

impl<T: Real, S: Coords<T>> Loading<'_, T, S> {
    fn velocity(&self, y: &impl Coords<T>) -> T {
        self.law.velocity_from(&y.components()[1..], y.at(0))
    }
}

impl<T: Real, S: Coords<T>, Y: Coords<T>> System<T, Y> for Loading<'_, T, S> {
    fn rate(&self, time: T, y: &Y) -> Y {
        let velocity = self.velocity(y);
        Y::from_axes(y.dim(), |i| match i {
            0 => self.stiffness * (self.leg.velocity(time) - velocity),
            _ => self.law.state_rate(i - 1, y.at(i), velocity, y.at(0)),
        })
    }

    fn scale(&self, y: &Y) -> Y {
        Y::from_axes(
            y.dim(),
            |i| if i == 0 { self.law.parameters().direct_effect } else { T::one() },
        )
    }

    fn time_slope(&self, time: T, span: T, y: &Y) -> Option<Y> {
        let acceleration = self.leg.acceleration(time, span)?;
        Some(Y::from_axes(
            y.dim(),
            |i| if i == 0 { self.stiffness * acceleration } else { T::zero() },
        ))
    }
}

/// The motion of a [`Slider`] over a whole run, which can be read at any time.
#[derive(Clone, Debug, PartialEq)]
pub struct SliderRun<T, S = T> {
    law: RateState<T, S>,
    stiffness: T,
    duration: T,
    /// The drive's position, μ, and the law's state.
    track: Track<T>,
}

/// The state of a [`Slider`] at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SliderSample<T, S = T> {
    /// The time.
    pub time: T,
    /// The coefficient μ.
    pub friction: T,
    /// How far the slider has slipped.
    pub position: T,
    /// The slider's velocity.
    pub velocity: T,
    /// How far the load point has moved.
    pub drive_position: T,
    /// The law's state. [`RateState::ages`] turns it into θ.
    pub state: S,
}

impl<T: Real, S: Coords<T>> SliderRun<T, S> {
    /// The length of the run.
    pub fn duration(&self) -> T {
        self.duration
    }

    /// The state at `time`.
    ///
    /// # Errors
    /// The time is outside the run.
    pub fn at(&self, time: T) -> Result<SliderSample<T, S>> {
        Ok(self.sample(check_time(time, self.duration)?))
    }

    /// `intervals + 1` samples at even times, from the start to the end.
    pub fn samples(&self, intervals: usize) -> impl ExactSizeIterator<Item = SliderSample<T, S>> {
        even_times(self.duration, intervals).map(|time| self.sample(time))
    }

    fn sample(&self, time: T) -> SliderSample<T, S> {
        let channel = self.track.at(time);
        let (drive_position, friction) = (channel(0), channel(1));
        let state =
            S::from_axes(self.law.parameters().slip_distance.dim(), |index| channel(2 + index));
        let position = drive_position - (friction - self.track.first(1)) / self.stiffness;
        SliderSample {
            time,
            friction,
            position,
            velocity: self.law.velocity(&state, friction),
            drive_position,
            state,
        }
    }
}
