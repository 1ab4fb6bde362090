//! Two inertias joined by a lossy gear.

use super::Transmission;
use super::torque::InputTorque;
use super::transmission::{ratio_sign, required_input};
use crate::error::Result;
use crate::numerics::check::{self, Rule};
use crate::numerics::compensated;
use crate::numerics::scalar::{Real, nan, product, real, sign};

/// What the gear of a [`Drivetrain`] did in its last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum GearMode {
    /// It ended at rest.
    Stuck,
    /// It ended moving, with power leaving through the output.
    Driving,
    /// It ended moving, with power entering through the output. A self-locking gear needs the
    /// input's help for this.
    BackDriven,
    /// It wedged, which stopped both shafts at once. The step went on from rest.
    Jammed,
}

/// Two inertias joined by a rigid, lossy gear, for your own loop. A stuck gear does not creep.
///
/// ```text
/// J_in·ω̇ = τ_in − gear.input_torque_at(load + J_out·ω̇/ratio, ω, θ)
/// ```
///
/// The loss depends on the torque in the mesh, and so on the acceleration itself; each step solves
/// for both. Signs are those of [`Transmission`]. For play or compliance, put a
/// [`Backlash`](crate::Backlash) between the output and a [`Body`](crate::Body).
///
/// ```
/// use friction_models::prelude::*;
///
/// // A gear that holds a load of 100 for inputs from 8 to 12.5.
/// let mut hoist = Drivetrain::new(Gear::new(10.0_f64, 0.8)?, 0.01, 2.0)?;
/// hoist.step(9.0, 100.0, 0.1); // input torque, load, dt
/// assert_eq!((hoist.mode(), hoist.velocity()), (GearMode::Stuck, 0.0));
/// hoist.step(13.0, 100.0, 0.1);
/// assert_eq!(hoist.mode(), GearMode::Driving);
/// assert!((hoist.velocity() - 0.1 * 0.5 / (0.01 + 0.02 / 0.8)).abs() < 1e-12);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # Numerics and limits
///
/// With constant torques and no ripple a step of any length is exact, through a stop and a
/// reversal. Evaluate varying torques at the middle of the step, for second-order accuracy. Ripple
/// is constant within a step, so a step should cover a small part of a tooth. In `f32` each step's
/// rounding error is carried into the next, so a slow turn still advances a large angle.
///
/// At rest, and where a step brings it to rest, the gear stays while the input torque is within
/// its [`holding_range`](Transmission::holding_range), breakaway values included. Once it moves it
/// has the running losses.
///
/// A self-locking gear with `J_in + η_back·J_out/ratio² ≤ 0` cannot be driven back, because braking
/// the output loads the mesh, which brakes it harder. It runs as long as the input keeps ahead of
/// the output, and jams as soon as the output would overtake. In a real gear, elasticity spreads
/// that impact over time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drivetrain<G, T> {
    gear: G,
    input_inertia: T,
    output_inertia: T,
    angle: T,
    velocity: T,
    mode: GearMode,
    /// The rounding errors of the angle and the velocity, which the next step adds back.
    pub(crate) angle_remainder: T,
    pub(crate) velocity_remainder: T,
}

/// The torques of a step. A positive input drives its shaft's motion, and a positive load resists
/// it.
#[derive(Clone, Copy)]
struct Torques<T> {
    input: T,
    load: T,
}

/// The progress of a step, which a stop can split into two parts.
#[derive(Clone, Copy)]
struct PartialStep<T> {
    /// How far the input has turned, and how much its velocity has changed.
    turn: T,
    change: T,
    velocity: T,
    mode: GearMode,
    time_left: T,
}

impl<T: Real, G: Transmission<T>> Drivetrain<G, T> {
    /// A drivetrain at rest, with each inertia about its own shaft.
    ///
    /// # Errors
    /// The input inertia is not positive and finite, the output inertia is negative or not finite,
    /// or the ratio or the output inertia reflected to the input overflows.
    pub fn new(gear: G, input_inertia: T, output_inertia: T) -> Result<Self> {
        Rule::Positive.check("input inertia", input_inertia)?;
        Rule::NonNegative.check("output inertia", output_inertia)?;
        let ratio = gear.ratio();
        check::no_overflow("ratio", &[ratio, T::one() / ratio])?;
        check::no_overflow("reflected inertia", &[input_inertia + output_inertia / ratio / ratio])?;
        let (angle, velocity, mode) = (T::zero(), T::zero(), GearMode::Stuck);
        let (angle_remainder, velocity_remainder) = (T::zero(), T::zero());
        Ok(Self {
            gear,
            input_inertia,
            output_inertia,
            angle,
            velocity,
            mode,
            angle_remainder,
            velocity_remainder,
        })
    }

    /// Sets the input's angle, in radians.
    ///
    /// # Errors
    /// The angle is not finite.
    pub fn with_angle(self, angle: T) -> Result<Self> {
        Ok(Self { angle: Rule::Finite.check("angle", angle)?, angle_remainder: T::zero(), ..self })
    }

    /// Sets the input's angular velocity. Until the next step, a moving gear counts as driving.
    ///
    /// # Errors
    /// The velocity is not finite.
    pub fn with_velocity(self, velocity: T) -> Result<Self> {
        let mode = if velocity.is_zero() { GearMode::Stuck } else { GearMode::Driving };
        Ok(Self {
            velocity: Rule::Finite.check("velocity", velocity)?,
            mode,
            velocity_remainder: T::zero(),
            ..self
        })
    }

    /// Restores the mode of a stored drivetrain, and checks it against the velocity.
    #[cfg(feature = "serde")]
    pub(crate) fn with_mode(self, mode: GearMode) -> Result<Self> {
        let agrees =
            mode == GearMode::Jammed || (mode == GearMode::Stuck) == self.velocity.is_zero();
        check::require(agrees, "velocity", self.velocity, "zero when stuck, and only then")?;
        Ok(Self { mode, ..self })
    }

    /// The gear.
    pub fn gear(&self) -> &G {
        &self.gear
    }

    /// The inertia on the input shaft.
    pub fn input_inertia(&self) -> T {
        self.input_inertia
    }

    /// The inertia on the output shaft.
    pub fn output_inertia(&self) -> T {
        self.output_inertia
    }

    /// The input's angle.
    pub fn angle(&self) -> T {
        self.angle
    }

    /// The input's angular velocity.
    pub fn velocity(&self) -> T {
        self.velocity
    }

    /// The output's angle.
    pub fn output_angle(&self) -> T {
        self.angle / self.gear.ratio()
    }

    /// The output's angular velocity.
    pub fn output_velocity(&self) -> T {
        self.velocity / self.gear.ratio()
    }

    /// What the gear did in the last step.
    pub fn mode(&self) -> GearMode {
        self.mode
    }

    /// Advances by `dt` under a torque on the input and a load on the output.
    ///
    /// A `dt` of zero changes nothing. Where [`try_step`](Self::try_step) would refuse a number,
    /// the angle and velocity become NaN.
    pub fn step(&mut self, input_torque: T, load: T, dt: T) {
        if self.try_step(input_torque, load, dt).is_err() {
            (self.angle, self.velocity) = (nan(), nan());
        }
    }

    /// [`step`](Self::step), for input that you do not trust.
    ///
    /// # Errors
    /// A number is not finite, `dt` is negative, or the motion overflows. The drivetrain is then
    /// unchanged.
    pub fn try_step(&mut self, input_torque: T, load: T, dt: T) -> Result<()> {
        Rule::Finite.check("input torque", input_torque)?;
        Rule::Finite.check("load", load)?;
        Rule::Finite.check("velocity", self.velocity)?;
        if Rule::NonNegative.check("dt", dt)?.is_zero() {
            return Ok(());
        }
        let forward = Torques { input: input_torque, load: load * ratio_sign(&self.gear) };
        let (zero, velocity) = (T::zero(), self.velocity);
        let mut partial = PartialStep {
            turn: zero,
            change: zero,
            velocity,
            mode: GearMode::Stuck,
            time_left: dt,
        };
        if !velocity.is_zero() {
            partial = self.run(partial, forward, sign(velocity));
        }
        if partial.time_left > T::zero() {
            let holding = self.gear.holding_range_at(load, self.angle + partial.turn);
            if !holding.contains(&input_torque) {
                let direction = if input_torque > *holding.end() { T::one() } else { -T::one() };
                partial = self.run(partial, forward, direction);
            }
        }
        let angle = compensated::add((self.angle, self.angle_remainder), partial.turn);
        let velocity = compensated::velocity(
            (velocity, self.velocity_remainder),
            partial.change,
            partial.velocity,
        );
        check::no_overflow("gear's motion", &[angle.0, velocity.0])?;
        ((self.angle, self.angle_remainder), (self.velocity, self.velocity_remainder)) =
            (angle, velocity);
        self.mode = partial.mode;
        Ok(())
    }

    /// Moves in one direction until the time is up or the gear stops.
    fn run(&self, from: PartialStep<T>, forward: Torques<T>, direction: T) -> PartialStep<T> {
        let half = real::<T>(0.5);
        let torques = Torques { input: direction * forward.input, load: direction * forward.load };
        let midpoint = self.angle + from.turn + half * from.velocity * from.time_left;
        let Some((acceleration, mode)) = self.acceleration(torques, midpoint) else {
            return PartialStep { velocity: T::zero(), mode: GearMode::Jammed, ..from };
        };
        let speed = direction * from.velocity;
        let final_speed = speed + acceleration * from.time_left;
        let (duration, final_speed, mode) = if final_speed <= T::zero() {
            let stop_time = if speed.is_zero() { speed } else { speed / -acceleration };
            (stop_time, T::zero(), GearMode::Stuck)
        } else {
            (from.time_left, final_speed, mode)
        };
        PartialStep {
            turn: from.turn + direction * (half * speed + half * final_speed) * duration,
            change: from.change + direction * product(acceleration, duration),
            velocity: T::zero() + direction * final_speed,
            mode: if from.mode == GearMode::Jammed { from.mode } else { mode },
            time_left: from.time_left - duration,
        }
    }

    /// The input's acceleration along its motion and the gear's mode, or `None` if no acceleration
    /// balances the torques, which is a jam.
    ///
    /// The balance is convex and piecewise linear in the acceleration. Newton's method, started on
    /// the piece where every stage drives, visits each piece at most once and ends on the largest
    /// root. Where there are two roots, that is the one that an elastic gear would keep to.
    fn acceleration(&self, torques: Torques<T>, angle: T) -> Option<(T, GearMode)> {
        let load_per_acceleration = self.output_inertia / self.gear.ratio().abs();
        let inertia = |piece: &InputTorque<T>| {
            self.input_inertia + product(piece.slope, load_per_acceleration)
        };
        let mut piece = required_input(&self.gear, T::zero(), Some(angle));
        loop {
            let surplus = torques.input - piece.drag - product(piece.slope, torques.load);
            let acceleration = surplus / inertia(&piece);
            let mesh_load = torques.load + product(load_per_acceleration, acceleration);
            let next = required_input(&self.gear, mesh_load, Some(angle));
            if next.back_driven_stages <= piece.back_driven_stages {
                let driving = piece.back_driven_stages == 0;
                let mode = if driving { GearMode::Driving } else { GearMode::BackDriven };
                return Some((acceleration, mode));
            }
            if inertia(&next) <= T::zero() {
                return None;
            }
            piece = next;
        }
    }
}
