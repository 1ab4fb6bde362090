//! The slider and its settings.

use crate::error::Result;
use crate::numerics::check::Rule;
use crate::numerics::ode::default_tolerance;
use crate::numerics::scalar::Real;
use crate::stick_slip::settings::{DEFAULT_STEP_LIMIT, check_tolerance};

/// The laboratory's friction experiment: a slider without mass, loaded through a spring.
///
/// ```text
/// dμ/dt = k·(V_drive − V)
/// ```
///
/// The stiffness is in μ per distance: the machine's, divided by the normal load. The slider
/// starts in steady sliding, and a [`Drive`](crate::Drive) gives it steps, holds and reversals.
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
/// Below the law's [critical stiffness](crate::RateState::critical_stiffness) the velocity can grow
/// without bound, which ends in [`Error::Runaway`](crate::Error::Runaway). A
/// [`SpringBlock`](crate::SpringBlock), which has inertia, shows stick-slip cycles there.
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
}
