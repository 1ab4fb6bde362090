//! A quarter car on a hill, at 60 Hz. It drives off, brakes until the wheel locks, and stays
//! parked while it is rocked. On a level road it then brakes while it steers. One tyre law does all
//! of it, with no special case for low speed.

mod support;

use std::f64::consts::{FRAC_PI_2, TAU};
use std::process::ExitCode;

use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use support::plot::{self, Panel};
use support::{GRAVITY, Outcome, evenly};

const MASS: f64 = 400.0;
const WHEEL_INERTIA: f64 = 1.5;
const RADIUS: f64 = 0.3;
/// The road's uphill slope, in radians.
const SLOPE: f64 = 0.15;
/// The steps per second.
const RATE: u32 = 60;
const DT: f64 = 1.0 / RATE as f64;
/// The speed at which the steady curves are drawn, in m/s.
const CRUISE: f64 = 20.0;

/// The first axis lies along the wheel, and the second across it.
type PlanarTyre = Tyre<f64, [f64; 2]>;

/// A quarter car. Each vector has a component along the wheel, and then one across it.
#[derive(Clone, Copy, Default)]
struct Car {
    /// The road's slope, in radians.
    slope: f64,
    position: f64,
    velocity: [f64; 2],
    /// The wheel's spin times its radius.
    rim_speed: f64,
    /// The tyre's state.
    tread: [f64; 2],
    friction: [f64; 2],
}

fn main() -> ExitCode {
    support::exit_code(run())
}

fn tyre() -> Outcome<PlanarTyre> {
    let curve = Stribeck::new([1.2, 1.1], [0.75, 0.7], 8.0)?.with_shape(1.0)?;
    let tread = LuGre::new(curve, 250.0)?.with_bristle_damping(2.0)?;
    Ok(Tyre::new(tread, 0.2)?.with_elastic_share(0.5)?)
}

impl Car {
    fn load(&self) -> f64 {
        MASS * GRAVITY * self.slope.cos()
    }

    /// One step under the engine's torque, with a brake that holds up to `brake`.
    fn step(&self, tyre: &PlanarTyre, engine: f64, brake: f64) -> Outcome<Self> {
        // The wheel's inertia and its torques, as a mass and forces at the rim.
        let (rim_mass, drive, brake) =
            (WHEEL_INERTIA / RADIUS.powi(2), engine / RADIUS, brake / RADIUS);

        // First try the step with the wheel locked by the brake.
        let locked = self.roll(tyre, 0.0, 0.0)?;
        let needed = locked.friction[0] - drive - rim_mass * self.rim_speed / DT;
        if needed.abs() <= brake {
            return Ok(locked);
        }
        // The brake cannot hold that, so it slips, and the tyre acts on a wheel that turns.
        self.roll(
            tyre,
            self.rim_speed + (drive + brake.copysign(needed)) / rim_mass * DT,
            1.0 / rim_mass,
        )
    }

    /// An implicit step, stable for the stiff tread at any `DT`. `free_rim` is the speed that the
    /// rim would reach without the road, and `rim_mobility` its inverse mass, or zero if locked.
    fn roll(&self, tyre: &PlanarTyre, free_rim: f64, rim_mobility: f64) -> Outcome<Self> {
        let ([along, across], mut tread) = (self.velocity, self.tread);
        let free = along - GRAVITY * self.slope.sin() * DT;
        let rolling = tyre.rolling_at(if rim_mobility > 0.0 { self.rim_speed } else { 0.0 });
        let hit = rolling.resolve_stateful(
            &mut tread,
            &ContactStep {
                previous_velocity: [along - self.rim_speed, across],
                free_velocity: [free - free_rim, across],
                // An impulse along the wheel moves the car and turns the wheel. One across it moves
                // the car.
                inverse_mass: [[1.0 / MASS + rim_mobility, 0.0], [0.0, 1.0 / MASS]],
                load: self.load(),
                dt: DT,
            },
        )?;
        let velocity = [free + hit.impulse[0] / MASS, hit.velocity[1]];
        Ok(Self {
            position: self.position + velocity[0] * DT,
            velocity,
            rim_speed: free_rim - hit.impulse[0] * rim_mobility,
            tread,
            friction: hit.impulse.map(|impulse| impulse / DT),
            ..*self
        })
    }
}

/// Simulates 0.25 s on a level road, from `speed`, with a side slip of 5 % and a brake torque of
/// 600 N·m.
fn brake_and_steer(tyre: &PlanarTyre, speed: f64) -> Outcome<Vec<Car>> {
    let mut cars =
        vec![Car { velocity: [speed, 0.05 * speed], rim_speed: speed, ..Car::default() }];
    for tick in 0..RATE as usize / 4 {
        cars.push(cars[tick].step(tyre, 0.0, 600.0)?);
    }
    Ok(cars)
}

/// How far the parked car moves in a minute, under a force of ±5 % of its weight at 1 Hz.
fn walk_when_rocked(tyre: &PlanarTyre) -> Outcome<f64> {
    let rocked = |car: Car, seconds: u32| {
        (0..seconds * RATE).try_fold(car, |mut car, tick| {
            car.velocity[0] += 0.05 * GRAVITY * (TAU * f64::from(tick) * DT).sin() * DT;
            car.step(tyre, 0.0, 2000.0)
        })
    };
    let settled = rocked(Car { slope: SLOPE, ..Car::default() }, 10)?;
    Ok((rocked(settled, 60)?.position - settled.position).abs())
}

/// The engine's torque and the brake's limit, in N·m.
fn pedals(time: f64) -> (f64, f64) {
    match time {
        ..1.0 => (0.0, 2000.0),
        ..6.0 => (750.0, 0.0),
        _ => (0.0, (1500.0 * (time - 6.0)).min(2000.0)),
    }
}

/// The steady force per unit of load at cruising speed, for a slip velocity as a share of that
/// speed.
fn steady(tyre: &PlanarTyre, slip: [f64; 2]) -> [f64; 2] {
    let rolling = tyre.rolling_at(CRUISE * (1.0 - slip[0]));
    rolling.steady_force(slip.map(|share| share * CRUISE), 1.0).map(|force| -force)
}

fn steady_panels(tyre: &PlanarTyre) -> [Panel; 2] {
    let mut curves =
        Panel::new("Slip curves at 20 m/s", "braking slip (%)", "braking force / load");
    let mut ellipse =
        Panel::new("Combined slip at 20 m/s", "braking force / load", "side force / load");
    for degrees in [0.0, 2.0, 5.0, 12.0_f64] {
        let (label, side) = (format!("slip angle {degrees}°"), degrees.to_radians().tan());
        let force = |slip: f64| steady(tyre, [slip, side]);
        curves =
            curves.line(&label, evenly(0.0, 1.0, 400).map(|slip| (100.0 * slip, force(slip)[0])));
        ellipse = ellipse.line(&label, evenly(-1.0, 1.0, 800).map(|slip| force(slip).into()));
    }
    let [along, across] = *tyre.bristles().curve().breakaway();
    let limit = evenly(-FRAC_PI_2, FRAC_PI_2, 90).map(|at| (along * at.sin(), across * at.cos()));
    [curves, ellipse.dashed("friction ellipse", limit)]
}

fn run() -> Outcome {
    let tyre = tyre()?;
    let (mut car, mut history) = (Car { slope: SLOPE, ..Car::default() }, Vec::new());
    for tick in 0..=10 * RATE {
        let time = f64::from(tick) * DT;
        history.push((time, car));
        let (engine, brake) = pedals(time);
        car = car.step(&tyre, engine, brake)?;
    }

    let at = |seconds: u32| history[(seconds * RATE) as usize].1;
    let locked = history.iter().find(|(time, car)| *time > 6.0 && car.rim_speed == 0.0);
    let (lock_time, locked) = locked.ok_or("the wheel never locked")?;
    let (top, slip) = (at(6).velocity[0], 100.0 * (at(6).rim_speed / at(6).velocity[0] - 1.0));
    println!("A quarter car on a {:.0} % hill, at {RATE} Hz:", 100.0 * SLOPE.tan());
    println!("  it reaches {top:.1} m/s, with the wheel {slip:.1} % faster");
    println!("  the wheel locks at {lock_time:.2} s and {:.1} m/s", locked.velocity[0]);
    for tyre in [tyre, tyre.with_elastic_share(0.0)?] {
        let (share, walk) = (tyre.elastic_share(), 1e3 * walk_when_rocked(&tyre)?);
        println!(
            "  parked and rocked, with an elastic share of {share}, it moves {walk:.3} mm a minute"
        );
    }

    let trace = |value: fn(&Car) -> f64| history.iter().map(move |(time, car)| (*time, value(car)));
    let speeds = Panel::new("Drive off, lock and park", "time (s)", "speed (m/s)")
        .line("car", trace(|car| car.velocity[0]))
        .line("rim", trace(|car| car.rim_speed));
    let forces = Panel::new("The tyre's force", "time (s)", "force / load")
        .line("tyre", trace(|car| car.friction[0] / car.load()))
        .dashed("what holds the car on the hill", trace(|_| SLOPE.tan()));

    println!("Braking with 600 N·m at a side slip of 5 %, after 0.25 s:");
    let mut side = Panel::new("Braking while steering", "time (s)", "side speed / its start");
    let mut braking = Panel::new("The braking force meanwhile", "time (s)", "force (N)");
    for speed in [CRUISE, 2.0] {
        let (cars, label) = (brake_and_steer(&tyre, speed)?, format!("from {speed} m/s"));
        let Car { velocity: [_, across], friction: [force, _], .. } = cars[cars.len() - 1];
        println!("  {label}, the side speed is {across:.3} m/s and the tyre's force {force:.0} N");
        let timed = || (0..).map(|tick| f64::from(tick) * DT).zip(&cars);
        side = side
            .line(&label, timed().map(|(time, car)| (time, car.velocity[1] / cars[0].velocity[1])));
        braking = braking.line(&label, timed().map(|(time, car)| (time, car.friction[0])));
    }

    let [curves, ellipse] = steady_panels(&tyre);
    plot::save(&support::plot_path("wheel"), 2, &[speeds, forces, side, braking, curves, ellipse])
}

/// The expected values are those of the same equations, integrated in fine steps.
#[test]
fn braking_while_steering_is_close_at_60_hz() -> Outcome {
    let tyre = tyre()?.with_elastic_share(0.0)?;
    let (fast, slow) = (brake_and_steer(&tyre, 20.0)?[15], brake_and_steer(&tyre, 2.0)?[15]);
    assert!((fast.velocity[1] / 0.160 - 1.0).abs() < 0.15, "{}", fast.velocity[1]);
    assert!((slow.friction[0] / -1922.0 - 1.0).abs() < 0.02, "{}", slow.friction[0]);
    Ok(())
}
