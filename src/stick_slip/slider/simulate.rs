//! The slider's equations, and their integration.

use super::{Slider, SliderRun};
use crate::error::{Error, Result};
use crate::law::StatefulLaw;
use crate::numerics::check;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ode::record::{DenseRecord, NODES};
use crate::numerics::ode::{Integrator, System};
use crate::numerics::scalar::{Real, epsilon, real, to_f64};
use crate::rate_state::RateState;
use crate::stick_slip::Drive;
use crate::stick_slip::drive::Segment;
use crate::stick_slip::storage::{combined_size, with_storage};

/// The slider has run away once the rounding error of its velocity reaches this share of the
/// drive's speed. The drive's velocity is then all but lost in `V_drive − V`.
const RUNAWAY_ROUNDING: f64 = 1e-2;

/// If the integration fails with the slider at over this many times the drive's speed, the failure
/// is reported as a runaway: the velocity blows up in finite time.
const RUNAWAY_SURGE: f64 = 1e4;

impl<T: Real> Slider<T> {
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
        self.simulate_with(law, &Drive::constant(self.drive_velocity())?, duration)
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
        let segments = drive.segments(1, duration)?;
        let record = with_storage!(combined_size(1, Some(1), 1, S::AXES), [2, 3, 4], Y => self.integrate::<S, Y<T>>(law, &segments))?;
        Ok(SliderRun { law: law.clone(), stiffness: self.stiffness(), duration, record })
    }

    fn integrate<S: Coords<T>, Y: Coords<T>>(
        &self,
        law: &RateState<T, S>,
        segments: &[Segment<'_, T, T>],
    ) -> Result<DenseRecord<T>> {
        let parameters = law.parameters();
        let start = self.initial_velocity().unwrap_or(parameters.reference_velocity);
        let state = law.steady_state(start);
        let y = Y::from_axes(1 + state.dim(), |i| {
            if i == 0 { law.friction(&state, start) } else { state.at(i - 1) }
        });
        check::no_overflow("steady state", y.components())?;
        let top_speed = segments.iter().fold(start, |top, segment| top.max(segment.speed));
        // A thousandth of the state's evolution time, slip distance ÷ speed.
        let first_span = real(1e-3 * to_f64(parameters.slip_distance.at(0) / top_speed));
        let (mut record, mut drive_position) = (DenseRecord::new(1 + y.dim()), T::zero());
        let mut integrator = Integrator::new(y, self.tolerance(), first_span, self.step_limit());
        for segment in segments {
            if !segment.speed.is_zero() {
                integrator.expect_transient(parameters.slip_distance.at(0) / segment.speed);
            }
            let system = SliderEquations { law, segment, stiffness: self.stiffness() };
            loop {
                let step = segment.step(&mut integrator, &system, None);
                segment.check()?;
                let surge = system.velocity(&integrator.y).abs() / top_speed;
                let is_stalled = step.is_err() && surge > real(RUNAWAY_SURGE);
                if is_stalled || surge * epsilon() > real(RUNAWAY_ROUNDING) {
                    return Err(Error::Runaway {
                        time: to_f64(integrator.time),
                        stiffness: to_f64(self.stiffness()),
                        critical_stiffness: to_f64(law.critical_stiffness()),
                    });
                }
                let Some(step) = step? else { break };
                let room = record.open(step.time, step.span)?;
                for (node, values) in NODES.into_iter().zip(room.chunks_mut(1 + step.end.dim())) {
                    values[0] = drive_position + segment.travel(step.time, step.span * real(node));
                    values[1..].copy_from_slice(step.at(real(node)).components());
                }
                drive_position += segment.travel(step.time, step.span);
                check::no_overflow("drive position", &[drive_position])?;
            }
        }
        Ok(record)
    }
}

/// The slider on one segment of its drive. The ODE state is μ, and then the law's state.
struct SliderEquations<'a, T, S> {
    law: &'a RateState<T, S>,
    segment: &'a Segment<'a, T, T>,
    stiffness: T,
}

impl<T: Real, S: Coords<T>> SliderEquations<'_, T, S> {
    fn velocity(&self, y: &impl Coords<T>) -> T {
        self.law.velocity_from(&y.components()[1..], y.at(0))
    }
}

impl<T: Real, S: Coords<T>, Y: Coords<T>> System<T, Y> for SliderEquations<'_, T, S> {
    fn rate(&self, time: T, y: &Y) -> Y {
        let velocity = self.velocity(y);
        Y::from_axes(y.dim(), |i| match i {
            0 => self.stiffness * (self.segment.velocity(time) - velocity),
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
        let acceleration = self.segment.acceleration(time, span)?;
        Some(Y::from_axes(
            y.dim(),
            |i| if i == 0 { self.stiffness * acceleration } else { T::zero() },
        ))
    }
}
