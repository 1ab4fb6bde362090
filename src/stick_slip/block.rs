//! The spring-block and its settings.

use super::settings::{DEFAULT_STEP_LIMIT, check_tolerance};
use crate::error::Result;
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ode::default_tolerance;
use crate::numerics::scalar::{Real, in_safe_range};

/// The default limit on a run's events. A closed-form run with this many takes about 180 MB.
const DEFAULT_EVENT_LIMIT: usize = 2_000_000;

/// A block that a spring pulls over a surface: the classic stick-slip oscillator.
///
/// ```text
/// m·ẍ = k·(V·t − x) − c·ẋ + friction
/// ```
///
/// With a vector for the drive velocity, the block moves over a plane or through space. For a force
/// in place of the spring's drive, a changing load or more masses, use a
/// [`Mechanism`](super::Mechanism).
///
/// ```
/// use friction_models::prelude::*;
///
/// let floor = StaticKinetic::new(0.5_f64, 0.3)?;
/// let block = SpringBlock::new(1.0, 1000.0, 0.01)?.with_normal_load(9.81)?;
/// let run = block.simulate(&floor, 10.0)?;
/// let cycle = run.cycle().expect("it sticks and slips");
/// assert!((cycle.period - 0.50185).abs() < 1e-5);
/// assert!((cycle.jump - 5.0185e-3).abs() < 1e-7);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # A block on a belt
///
/// Seen from a belt that runs at `U`, a fixed anchor is a drive at `−U`. Add `U·t` to positions
/// and `U` to velocities to get back to the room. The damping acts against the belt; a damper to
/// the anchor gives the same motion, shifted by `c·U/k`.
///
/// ```
/// use friction_models::prelude::*;
///
/// let belt = 0.2_f64;
/// let run = SpringBlock::new(1.0, 1.0, -belt)?.simulate(&StaticKinetic::new(1.0, 0.5)?, 30.0)?;
/// let riding = run.at(2.0)?;
/// assert!(riding.stuck && (riding.position + belt * riding.time - 0.4).abs() < 1e-15);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # Numerics and limits
///
/// In one dimension, with constant limits and a piecewise constant drive, the run is a closed
/// form from event to event. It is exact to rounding, and its memory grows with the events, not
/// with the duration. All else is integrated by the adaptive stiff method Rodas5P, with dense
/// output and located events, and keeps 22 numbers a step in one dimension.
///
/// In several dimensions the velocity need not pass exactly through zero. So the block sticks when
/// its speed falls below ten times the tolerance times the drive's speed, with the force inside the
/// breakaway limit. There, an axis with a breakaway limit must also have a kinetic one.
///
/// Dual numbers carry derivatives by any parameter through a whole run, events included. Those hold
/// as long as a small change of the parameter leaves the sequence of events as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpringBlock<T, V = T> {
    mass: T,
    stiffness: T,
    drive_velocity: V,
    damping: T,
    normal_load: T,
    initial_position: Option<V>,
    initial_velocity: Option<V>,
    tolerance: T,
    event_limit: usize,
    step_limit: usize,
    longest_step: Option<T>,
}

impl<T: Real, V: Coords<T>> SpringBlock<T, V> {
    /// An undamped block under a load of 1, at rest on a slack spring.
    ///
    /// # Errors
    /// The mass or stiffness is not positive and finite, they or their ratio lie beyond about
    /// 1e±292 (1e±31 in `f32`), or the drive velocity is empty or not finite.
    pub fn new(mass: T, stiffness: T, drive_velocity: V) -> Result<Self> {
        Rule::Positive.check("mass", mass)?;
        Rule::Positive.check("stiffness", stiffness)?;
        for (name, value) in
            [("mass", mass), ("stiffness", stiffness), ("stiffness / mass", stiffness / mass)]
        {
            check::require(in_safe_range(value), name, value, "clear of overflow and underflow")?;
        }
        Rule::Finite.check_each("drive velocity", drive_velocity.components())?;
        Ok(Self {
            mass,
            stiffness,
            drive_velocity,
            damping: T::zero(),
            normal_load: T::one(),
            initial_position: None,
            initial_velocity: None,
            tolerance: default_tolerance(),
            event_limit: DEFAULT_EVENT_LIMIT,
            step_limit: DEFAULT_STEP_LIMIT,
            longest_step: None,
        })
    }

    /// Sets the viscous damping between the block and the surface.
    ///
    /// # Errors
    /// The damping is negative or not finite.
    pub fn with_damping(self, damping: T) -> Result<Self> {
        Ok(Self { damping: Rule::NonNegative.check("damping", damping)?, ..self })
    }

    /// Sets the normal load: `mass·g` on a level floor. At or below zero there is no dry friction.
    ///
    /// # Errors
    /// The load is not finite.
    pub fn with_normal_load(self, load: T) -> Result<Self> {
        Ok(Self { normal_load: Rule::Finite.check("normal load", load)?, ..self })
    }

    /// Sets where the block starts. The drive starts at zero, so this also loads the spring.
    ///
    /// # Errors
    /// The position has the wrong length or is not finite.
    pub fn with_initial_position(self, position: V) -> Result<Self> {
        check::vector("initial position", self.axes(), position.components())?;
        Ok(Self { initial_position: Some(position), ..self })
    }

    /// Sets the block's velocity at the start. A law with memory starts steady at that velocity.
    ///
    /// # Errors
    /// The velocity has the wrong length or is not finite.
    pub fn with_initial_velocity(self, velocity: V) -> Result<Self> {
        check::vector("initial velocity", self.axes(), velocity.components())?;
        Ok(Self { initial_velocity: Some(velocity), ..self })
    }

    /// Sets the integrator's relative tolerance per step: by default 1e-9, or 6e-5 in `f32`.
    ///
    /// # Errors
    /// The tolerance is below 8 machine epsilons or above 0.01.
    pub fn with_tolerance(self, tolerance: T) -> Result<Self> {
        Ok(Self { tolerance: check_tolerance(tolerance)?, ..self })
    }

    /// Sets the longest integration step. For a drive given as a function the default is 1/256 of
    /// the run, so a shorter pulse can be missed. Other drives have no limit by default. With
    /// `serde`, this setting can be stored in text formats only.
    ///
    /// # Errors
    /// The step is not positive and finite.
    pub fn with_longest_step(self, step: T) -> Result<Self> {
        Ok(Self { longest_step: Some(Rule::Positive.check("longest step", step)?), ..self })
    }

    /// Sets the most events that a run may have: by default 2,000,000.
    #[must_use]
    pub fn with_event_limit(self, limit: usize) -> Self {
        Self { event_limit: limit, ..self }
    }

    /// Sets the most integration steps that a run may take: by default 1,000,000.
    #[must_use]
    pub fn with_step_limit(self, limit: usize) -> Self {
        Self { step_limit: limit, ..self }
    }

    /// The mass.
    pub fn mass(&self) -> T {
        self.mass
    }

    /// The spring's stiffness.
    pub fn stiffness(&self) -> T {
        self.stiffness
    }

    /// The velocity of the spring's far end.
    pub fn drive_velocity(&self) -> &V {
        &self.drive_velocity
    }

    /// The viscous damping.
    pub fn damping(&self) -> T {
        self.damping
    }

    /// The normal load.
    pub fn normal_load(&self) -> T {
        self.normal_load
    }

    /// The position at the start, if one was set.
    pub fn initial_position(&self) -> Option<&V> {
        self.initial_position.as_ref()
    }

    /// The velocity at the start, if one was set.
    pub fn initial_velocity(&self) -> Option<&V> {
        self.initial_velocity.as_ref()
    }

    /// The integrator's relative tolerance.
    pub fn tolerance(&self) -> T {
        self.tolerance
    }

    /// The longest integration step, if one was set.
    pub fn longest_step(&self) -> Option<T> {
        self.longest_step
    }

    /// The most events that a run may have.
    pub fn event_limit(&self) -> usize {
        self.event_limit
    }

    /// The most integration steps that a run may take.
    pub fn step_limit(&self) -> usize {
        self.step_limit
    }

    pub(super) fn axes(&self) -> usize {
        self.drive_velocity.dim()
    }

    /// The undamped angular frequency.
    pub(super) fn frequency(&self) -> T {
        (self.stiffness / self.mass).sqrt()
    }

    /// An estimate of the highest speed that the initial state alone can give the block: `|v₀| +
    /// |x₀|·√(k/m)`.
    pub(super) fn released_speed(&self) -> T {
        self.or_zero(self.initial_velocity()).length()
            + self.or_zero(self.initial_position()).length() * self.frequency()
    }

    /// `setting`, or zero if it was not given.
    pub(super) fn or_zero(&self, setting: Option<&V>) -> V {
        setting.cloned().unwrap_or_else(|| self.drive_velocity.zeros_like())
    }
}
