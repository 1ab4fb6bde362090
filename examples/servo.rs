//! A geared servo joint follows a slow sine, with no friction compensation and with three kinds.
//!
//! Each compensator's parameters are 10 % off the plant's, as a real calibration's would be.

mod support;

use std::f64::consts::TAU;
use std::process::ExitCode;

use friction_models::prelude::*;
use support::plot::{self, Panel};
use support::{Outcome, exit_code, plot_path};

const RATIO: f64 = 25.0;
const CONTROL_PERIOD: f64 = 1e-3;
const PLANT_SUBSTEPS: usize = 20;
/// The resolution of a 14-bit encoder, in radians.
const ENCODER_STEP: f64 = TAU / 16_384.0;

/// The link swings 50 mrad to each side, every two seconds.
const AMPLITUDE: f64 = 0.05;
const PERIOD: f64 = 2.0;
const SAMPLES_PER_PERIOD: usize = (PERIOD / CONTROL_PERIOD) as usize;

/// The link's wanted angle and velocity.
fn reference(time: f64) -> (f64, f64) {
    let rate = TAU / PERIOD;
    (AMPLITUDE * (1.0 - (rate * time).cos()), AMPLITUDE * rate * (rate * time).sin())
}

/// The friction at the motor's shaft, with every parameter multiplied by `scale`.
fn motor_friction(scale: f64) -> Outcome<LuGre<f64>> {
    let curve = Stribeck::new(0.03 * scale, 0.02 * scale, scale)?;
    Ok(LuGre::new(curve, 10.0 * scale)?
        .with_bristle_damping(0.01 * scale)?
        .with_viscous(1e-3 * scale)?)
}

/// A motor, a two-stage gearbox, a flexible shaft with backlash, and a link on a ball bearing.
struct Joint {
    friction: LuGre<f64>,
    bristles: f64,
    motor: Drivetrain<[Gear<f64>; 2], f64>,
    shaft: Backlash<f64>,
    bearing: Coulomb<f64>,
    link: Body<f64>,
}

impl Joint {
    fn new() -> Outcome<Self> {
        let stage = Gear::planetary(RATIO.sqrt())?.with_backlash(1e-4)?;
        let gearbox = [stage.with_ripple(0.3)?.with_teeth(16.0)?; 2];
        let friction = motor_friction(1.0)?;
        Ok(Self {
            friction,
            bristles: friction.rest_state(),
            motor: Drivetrain::new(gearbox, 2e-5, 1e-3)?,
            shaft: Backlash::new(gearbox.backlash(), 2000.0)?.with_damping(1.0)?,
            bearing: Coulomb::rolling(0.005, 0.02)?,
            link: Body::new(0.02, 0.0)?.with_normal_load(200.0)?,
        })
    }

    fn step(&mut self, motor_torque: f64, dt: f64) {
        let twist_rate = self.motor.output_velocity() - self.link.velocity();
        let twist = self.motor.output_angle() - self.link.position() + twist_rate * dt / 2.0;
        let shaft_torque = self.shaft.torque(twist, twist_rate);
        let friction = self.friction.step(&mut self.bristles, self.motor.velocity(), dt);
        self.motor.step(motor_torque + friction, shaft_torque, dt);
        self.link.step(&self.bearing, shaft_torque, dt);
    }

    fn encoder(&self) -> f64 {
        (self.motor.angle() / ENCODER_STEP).round() * ENCODER_STEP
    }
}

/// A PI velocity loop inside a proportional position loop, both on the motor's encoder.
#[derive(Default)]
struct Controller {
    last_angle: f64,
    integral: f64,
}

impl Controller {
    fn torque(&mut self, angle: f64, wanted_angle: f64, wanted_velocity: f64) -> f64 {
        let velocity = (angle - self.last_angle) / CONTROL_PERIOD;
        let error = wanted_velocity + 15.0 * (wanted_angle - angle) - velocity;
        self.last_angle = angle;
        self.integral += error * CONTROL_PERIOD;
        0.012 * error + 0.2 * self.integral
    }
}

/// The link's angle over time, after one period to settle.
struct Tracking {
    name: &'static str,
    samples: Vec<(f64, f64)>,
}

impl Tracking {
    /// Runs the loop. `feedforward` turns the motor's reference velocity into extra torque.
    fn run(name: &'static str, mut feedforward: impl FnMut(f64) -> f64) -> Outcome<Self> {
        let (mut joint, mut controller) = (Joint::new()?, Controller::default());
        let mut samples = Vec::new();
        for time in (0..3 * SAMPLES_PER_PERIOD).map(|tick| tick as f64 * CONTROL_PERIOD) {
            samples.push((time, joint.link.position()));
            let (angle, velocity) = reference(time);
            let torque = controller.torque(joint.encoder(), RATIO * angle, RATIO * velocity)
                + feedforward(RATIO * velocity);
            for _ in 0..PLANT_SUBSTEPS {
                joint.step(torque, CONTROL_PERIOD / PLANT_SUBSTEPS as f64);
            }
        }
        Ok(Self { name, samples: samples.split_off(SAMPLES_PER_PERIOD) })
    }

    fn errors(&self) -> impl Iterator<Item = (f64, f64)> {
        self.samples.iter().map(|&(time, angle)| (time, reference(time).0 - angle))
    }

    fn rms_error(&self) -> f64 {
        let squares: f64 = self.errors().map(|(_, error)| error * error).sum();
        (squares / self.samples.len() as f64).sqrt()
    }

    /// How far the motion's fundamental trails the reference, in degrees.
    fn phase_lag(&self) -> f64 {
        let part = |wave: fn(f64) -> f64| -> f64 {
            self.samples.iter().map(|(time, angle)| -angle * wave(TAU * time / PERIOD)).sum()
        };
        part(f64::sin).atan2(part(f64::cos)).to_degrees()
    }
}

/// Tracks the sine four ways, with a model whose parameters are `scale` times the plant's.
fn compare(scale: f64) -> Outcome<[Tracking; 4]> {
    let model = motor_friction(scale)?;
    let (&breakaway, &kinetic) = (model.curve().breakaway(), model.curve().kinetic());
    let viscous = Viscous::new(model.viscous())?;

    let coulomb = Feedforward::new(Coulomb::new(kinetic)?.plus(viscous));

    let two_levels = Feedforward::new(StaticKinetic::new(breakaway, kinetic)?.plus(viscous));
    let pushing = BreakawayFeedforward::new(two_levels, 0.1)?;
    let mut travel = 0.0;

    let lugre = Feedforward::new(model);
    let mut bristles = lugre.rest_state();

    Ok([
        Tracking::run("none", |_| 0.0)?,
        Tracking::run("Coulomb + viscous", |velocity| coulomb.effort(velocity))?,
        Tracking::run("breakaway", |velocity| pushing.step(&mut travel, velocity, CONTROL_PERIOD))?,
        Tracking::run("LuGre", |velocity| lugre.step(&mut bristles, velocity, CONTROL_PERIOD))?,
    ])
}

fn run() -> Outcome {
    let (too_low, too_high) = (compare(0.9)?, compare(1.1)?);
    for (model, runs) in [("model 10 % low", &too_low), ("model 10 % high", &too_high)] {
        println!("{model:<18} RMS error (mrad)   cut by   phase lag (°)");
        for run in runs {
            let (error, lag) = (run.rms_error(), run.phase_lag());
            let cut = runs[0].rms_error() / error;
            println!("{:<18} {:>16.3} {cut:>8.1} {lag:>15.2}", run.name, 1e3 * error);
        }
        println!();
    }

    let in_mrad = |(time, angle): (f64, f64)| (time, 1e3 * angle);
    let near_the_turn = |point: &(f64, f64)| (2.85..3.3).contains(&point.0);
    let mut angles =
        Panel::new("A reversal, with the model 10 % low", "time (s)", "link angle (mrad)");
    let mut errors = Panel::new("Error", "time (s)", "reference − angle (mrad)");
    for run in &too_low {
        angles =
            angles.line(run.name, run.samples.iter().copied().filter(near_the_turn).map(in_mrad));
        errors = errors.line(run.name, run.errors().map(in_mrad).step_by(5));
    }
    let wanted = too_low[0].samples.iter().map(|&(time, _)| (time, reference(time).0));
    let angles = angles.dashed("reference", wanted.filter(near_the_turn).map(in_mrad).step_by(10));
    plot::save(&plot_path("servo"), 2, &[angles, errors])
}

fn main() -> ExitCode {
    exit_code(run())
}

#[test]
fn compensation_cuts_the_error_threefold() -> Outcome {
    for scale in [0.9, 1.1] {
        let [none, coulomb, breakaway, lugre] = compare(scale)?;
        for run in [&coulomb, &breakaway, &lugre] {
            assert!(3.0 * run.rms_error() < none.rms_error(), "{} at {scale}", run.name);
        }
        assert!(lugre.rms_error() < coulomb.rms_error());
    }
    Ok(())
}
