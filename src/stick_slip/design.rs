//! Design answers for a one-dimensional block: will it stick-slip, and what ends it?

use nalgebra::DVector;

use super::oscillator::Oscillator;
use super::stateful::linearised;
use super::{Drive, SpringBlock, dry};
use crate::error::{Error, Result};
use crate::law::grip::line::Resistance;
use crate::law::{DryLaw, DynDry, StatefulLaw, rate_and_force};
use crate::numerics::check::{self, Rule};
use crate::numerics::ode::growth;
use crate::numerics::scalar::{Real, is_float, plain, real, with_root_derivative};
use crate::numerics::{difference, root};

/// The ratio between speeds in the scan for a band of stick-slip. A narrower band can be missed.
const SCAN_RATIO: f64 = 1.1;

/// The number of speeds in a downward scan. At 10 % each, they span about ten decades.
const SCAN_POINTS: i32 = 240;

/// The number of speeds above `F_s/√(k·m)` at which the friction curve is sampled. They span over
/// six decades.
const SURVEY_POINTS_ABOVE: i32 = 160;

/// The length of a trial run, in units of the block's natural period plus its viscous settling time
/// `c/k`. A slip that ends at all does so within its first oscillation, but a falling curve can
/// prolong that.
const TRIAL_LENGTH: f64 = 12.0;

/// The usual hand estimates of a stick-slip cycle. They are rough: compare [`Cycle`](crate::Cycle).
///
/// They ignore damping and the drive's motion during the slip, and their stick time is right for
/// the first stick only.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct CycleEstimate<T> {
    /// The sum of the estimated stick and slip times.
    pub period: T,
    /// One over the estimated period.
    pub frequency: T,
    /// `2·(F_s − F_k)/k`, in the drive's direction.
    pub jump: T,
    /// `F_s/(k·|V|)`.
    pub stick_time: T,
    /// `π·√(m/k)`.
    pub slip_time: T,
}

/// How small disturbances of steady sliding behave.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Stability<T> {
    /// The damping plus the slope of the friction curve, `c + dF/dv`.
    pub net_damping: T,
    /// The exponential rate of the slowest disturbance; negative where it dies away.
    pub growth_rate: T,
    /// Whether disturbances die away. A start from rest can stick-slip even so.
    pub is_stable: bool,
}

impl<T: Real> SpringBlock<T> {
    fn direction(&self) -> T {
        if *self.drive_velocity() < T::zero() { -T::one() } else { T::one() }
    }

    fn resistance(&self, law: &DynDry<'_, T>, speed: T) -> Result<Resistance<T>> {
        Resistance::of(law, self.direction(), speed, self.normal_load())
    }

    fn drive_speed(&self) -> Result<T> {
        Rule::Positive.check("drive speed", self.drive_velocity().abs())
    }

    /// The hand estimates of the cycle, with the law's level at the drive's speed as `F_k`.
    ///
    /// # Errors
    /// The drive velocity is zero, the law's limits are not valid, or an estimate overflows.
    pub fn estimate(&self, law: &(impl DryLaw<T> + ?Sized)) -> Result<CycleEstimate<T>> {
        let speed = self.drive_speed()?;
        let Resistance { breakaway, kinetic, .. } = self.resistance(&law, speed)?;
        let (stick_time, slip_time) =
            (breakaway / self.stiffness() / speed, T::pi() / self.frequency());
        let (period, jump) = (
            stick_time + slip_time,
            self.direction() * (breakaway - kinetic) / self.stiffness() * real(2.0),
        );
        check::no_overflow("estimate", &[period, jump])?;
        Ok(CycleEstimate { period, frequency: T::one() / period, jump, stick_time, slip_time })
    }

    /// The stability of steady sliding at the drive's velocity.
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// let guide = Stribeck::new(1.5, 1.0, 0.01)?;
    /// let at = |speed| SpringBlock::new(1.0, 1000.0, speed)?.with_damping(10.0)?.stability(&guide);
    /// assert!(!at(0.007)?.is_stable); // on the steep part of the curve
    /// assert!(at(0.03)?.is_stable);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// The drive velocity is zero, the law's limits are not valid, or the result overflows.
    pub fn stability(&self, law: &(impl DryLaw<T> + ?Sized)) -> Result<Stability<T>> {
        let net_damping = self.net_damping(&law, self.drive_speed()?)?;
        let (decay, natural) = (net_damping / (self.mass() + self.mass()), self.frequency());
        // A root of zero would make a dual number's derivative NaN.
        let excess = decay.abs() - natural;
        let spread = if excess > T::zero() {
            excess.sqrt() * (decay.abs() + natural).sqrt()
        } else {
            T::zero()
        };
        let growth_rate =
            if decay > natural { -natural * (natural / (decay + spread)) } else { spread - decay };
        check::no_overflow("growth rate", &[growth_rate, decay])?;
        Ok(Stability { net_damping, growth_rate, is_stable: net_damping > T::zero() })
    }

    /// [`stability`](Self::stability) for a law with memory.
    ///
    /// The law's memory can outweigh the slope of its steady curve, which is what `net_damping`
    /// contains. So that may be positive for unstable sliding, or negative for stable sliding. An
    /// oscillation that neither grows nor decays has a `growth_rate` of zero, and counts as not
    /// stable.
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// let bristles = LuGre::new(Stribeck::new(0.5, 0.3, 2e-3)?.with_shape(1.0)?, 3e4)?;
    /// let block = SpringBlock::new(1.0, 10.0, 1e-7)?.with_normal_load(10.0)?;
    /// assert!(!block.stability_stateful(&bristles)?.is_stable);
    /// // Far less damping than the curve's slope of −1,000 steadies it.
    /// assert!(block.with_damping(1.0)?.stability_stateful(&bristles)?.is_stable);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// The drive velocity is zero, or the law's slopes there are not finite.
    pub fn stability_stateful(&self, law: &(impl StatefulLaw<T> + ?Sized)) -> Result<Stability<T>> {
        let (speed, velocity, load) =
            (self.drive_speed()?, self.drive_velocity(), self.normal_load());
        let steady = |velocity: &T| law.steady_state_under(*velocity, load);
        let force = |velocity: &T| rate_and_force(law, &steady(velocity), velocity, load).1;
        let net_damping = self.damping() - difference::square_jacobian(force, velocity, |_| speed);
        let jacobian = linearised::<T, T, DVector<T>, _>(self, law, &steady(velocity), velocity);
        Rule::Finite.check_each("the law's slopes in steady sliding", jacobian.as_slice())?;
        let growth_rate = growth::growth_rate(jacobian.as_slice(), jacobian.nrows())
            .ok_or(Error::NotConverged { name: "eigenvalues" })?;
        Ok(Stability { net_damping, growth_rate, is_stable: growth_rate < T::zero() })
    }

    fn net_damping(&self, law: &DynDry<'_, T>, speed: T) -> Result<T> {
        let level = |speed: &T| law.limits(&self.direction(), *speed, self.normal_load());
        let slope = difference::square_jacobian(level, &speed, |_| speed);
        Ok(self.damping() + self.resistance(law, speed)?.viscous + slope)
    }

    /// The drive velocity above which the block, once it has broken away, never sticks again.
    ///
    /// It is `None` where no speed is fast enough, as without damping, and zero where there is no
    /// stick-slip at any speed. It has the direction of the block's drive velocity, whose size
    /// plays no part. With a falling curve stick-slip may be confined to a band of speeds; this is
    /// the band's top, found by a scan in steps of 10 % over ten decades and then by bisection.
    /// A dual number's derivative of that top is good to about three digits.
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// let floor = StaticKinetic::new(0.5_f64, 0.3)?;
    /// let block = SpringBlock::new(1.0, 1000.0, 0.01)?.with_normal_load(9.81)?;
    /// assert_eq!(block.critical_velocity(&floor)?, None);
    /// let critical = block.with_damping(6.0)?.critical_velocity(&floor)?;
    /// assert!(critical.is_some_and(|speed| (speed - 0.04392).abs() < 1e-5));
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// The law's limits are not valid, the result overflows, or a trial run fails as
    /// [`simulate`](Self::simulate) can.
    pub fn critical_velocity(&self, law: &(impl DryLaw<T> + ?Sized)) -> Result<Option<T>> {
        let speed = if law.limits_are_constant() {
            self.critical_speed_in_closed_form(&law)?
        } else {
            self.critical_speed_by_scan(&law)?
        };
        check::no_overflow("critical velocity", speed.as_slice())?;
        Ok(speed.map(|speed| self.direction() * speed))
    }

    /// The velocity amplitude of the oscillation that a sudden drop in force excites:
    /// `drop/√(k·m)`.
    fn swing_speed(&self, drop: T) -> T {
        drop / self.stiffness().sqrt() / self.mass().sqrt()
    }

    fn critical_speed_in_closed_form(&self, law: &DynDry<'_, T>) -> Result<Option<T>> {
        let Resistance { breakaway, kinetic, viscous } = self.resistance(law, T::zero())?;
        let damping = self.damping() + viscous;
        // The problem is linear, so it is solved with unit mass, stiffness and drop in force, and
        // then scaled.
        let unit = Oscillator {
            mass: T::one(),
            stiffness: T::one(),
            damping: self.swing_speed(damping),
            friction: T::zero(),
            drive: T::zero(),
            force: T::one(),
            velocity: T::zero(),
        };
        let trough = |drive: T| {
            let slip = Oscillator { drive, ..unit };
            slip.first_extreme(-T::one()).map_or(drive, |time| slip.at(time).velocity)
        };
        if unit.damping >= real(2.0) {
            return Ok(Some(T::zero()));
        }
        if unit.damping.is_zero() {
            return Ok((breakaway == kinetic).then(T::zero));
        }
        // An upper bound for the root: with light damping the critical speed is 1/√(2π·damping),
        // and with heavier damping it is lower.
        let fast = T::one() / unit.damping.sqrt();
        let critical =
            root::bracketed(trough, (T::zero(), trough(T::zero())), (fast, trough(fast)));
        let critical = with_root_derivative(critical, fast, trough);
        Ok(Some(critical * self.swing_speed(breakaway - kinetic)))
    }

    fn critical_speed_by_scan(&self, law: &DynDry<'_, T>) -> Result<Option<T>> {
        let at_rest = self.resistance(law, T::zero())?;
        let damping = self.damping() + at_rest.viscous;
        // Sample the curve for its largest drop below breakaway, and for the highest speed at which
        // steady sliding is unstable.
        let (mut drop, mut unstable, mut rises) = (T::zero(), T::zero(), false);
        for step in -SCAN_POINTS..=SURVEY_POINTS_ABOVE {
            let speed = self.swing_speed(at_rest.breakaway) * real::<T>(SCAN_RATIO).powi(step);
            let slope = self.net_damping(law, speed)?;
            drop = drop.max(at_rest.breakaway - self.resistance(law, speed)?.kinetic);
            unstable = if slope < T::zero() { speed } else { unstable };
            rises |= slope > T::zero();
        }
        if drop.is_zero() && unstable.is_zero() {
            return Ok(Some(T::zero()));
        }
        if !rises {
            return Ok(None);
        }
        // The scan starts at four times the critical speed of constant levels with the same drop.
        // Where only the curve's rise damps the block, its damping is taken as 1e-4 of √(k·m).
        let light_damping = if damping.is_zero() {
            real(100.0)
        } else {
            T::one() / self.swing_speed(damping).sqrt()
        };
        let mut fast =
            (self.swing_speed(drop) * light_damping.max(T::one())).max(unstable) * real(4.0);
        if self.sticks_again(law, fast)? {
            return Ok(None);
        }
        for _ in 0..SCAN_POINTS {
            let slow = fast / real(SCAN_RATIO);
            if self.sticks_again(law, slow)? {
                let slides_on = |speed: T| self.sticks_again(law, speed).map(|sticks| !sticks);
                let critical = root::boundary(slides_on, (slow, fast), self.tolerance())?;
                return self.with_critical_derivative(law, critical).map(Some);
            }
            fast = slow;
        }
        Ok(Some(T::zero()))
    }

    /// Adds a dual number's derivative to the critical speed, since bisection finds only its value.
    ///
    /// Just above the critical speed, the block's velocity has a minimum in its first oscillation.
    /// The drive speed that keeps this minimum constant shifts with a parameter as the critical
    /// speed does. At the critical speed itself the minimum changes too steeply to be differenced.
    fn with_critical_derivative(&self, law: &DynDry<'_, T>, critical: T) -> Result<T> {
        if is_float::<T>() {
            return Ok(critical);
        }
        // The difference is taken 30 steps above the critical speed. A step is small against that
        // distance, and large against the error of the minimum.
        let step = plain(critical * self.tolerance().sqrt() * real(0.1));
        let trough = |steps: f64| {
            let found = self.first_trough(law, plain(critical) + step * real(steps))?;
            found
                .map(|trough| trough.least_speed())
                .ok_or(Error::NotConverged { name: "derivative of the critical velocity" })
        };
        let (depth, rise) = (trough(30.0)?, plain(trough(31.0)? - trough(29.0)?));
        let shift = (depth - plain(depth)) * (step + step) / rise;
        Ok(plain(critical) - shift)
    }

    fn sticks_again(&self, law: &DynDry<'_, T>, speed: T) -> Result<bool> {
        Ok(self.first_trough(law, speed)?.is_none())
    }

    /// The first minimum of the speed in a slip that starts at breakaway, or `None` if the block
    /// stops instead. If it does not stop then it never will, because a path in the phase plane
    /// cannot cross itself.
    fn first_trough(&self, law: &DynDry<'_, T>, speed: T) -> Result<Option<dry::Trough<T>>> {
        let at_rest = self.resistance(law, T::zero())?;
        let settling =
            T::two_pi() / self.frequency() + (self.damping() + at_rest.viscous) / self.stiffness();
        let block = self
            .with_initial_velocity(T::zero())?
            .with_initial_position(-self.direction() * at_rest.breakaway / self.stiffness())?;
        let drive = Drive::constant(self.direction() * speed)?;
        dry::first_trough(
            &block,
            law,
            &drive.segments(1, settling * real(TRIAL_LENGTH))?[0],
            self.direction(),
        )
    }
}
