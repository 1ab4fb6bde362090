//! A quarter car on a hill, at 60 Hz. It drives off, brakes until the wheel locks, and stays parked.
//! One tyre law does all of it, with no special case for low speed.

mod support;

use std::f64::consts::FRAC_PI_2;
use std::process::ExitCode;

use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use support::plot::{self, Panel};
use support::{GRAVITY, Outcome, evenly};

const MASS: f64 = 400.0;
const WHEEL_INERTIA: f64 = 1.5;
const RADIUS: f64 = 0.3;
/// Uphill, in radians.
const SLOPE: f64 = 0.15;
const RATE: u32 = 60;
const DT: f64 = 1.0 / RATE as f64;
/// The speed at which the steady curves are drawn, in m/s.
const CRUISE: f64 = 20.0;

/// The first axis lies along the wheel, and the second across it.
type PlanarTyre = Tyre<f64, [f64; 2]>;

#[derive(Clone, Copy, Default)]
struct Car {
    position: f64,
    velocity: f64,
    /// The wheel's spin times its radius.
    rim_speed: f64,
    /// The tyre's state.
    tread: [f64; 2],
    friction: f64,
}

fn main() -> ExitCode {
    support::exit_code(run())
}

fn load() -> f64 {
    MASS * GRAVITY * SLOPE.cos()
}

/// The tyre's force and its next state. The slip moves as a `Body` of this mass under this force,
/// and stepping it implicitly keeps the stiff tread stable at any rate.
fn grip(
    tyre: &PlanarTyre,
    car: &Car,
    rolling: f64,
    slip: f64,
    mass: f64,
    force: f64,
) -> Outcome<(f64, [f64; 2])> {
    let (mut body, mut tread) =
        (Body::new(mass, [slip, 0.0])?.with_normal_load(load())?, car.tread);
    let [friction, _] = body.step_stateful(&tyre.rolling_at(rolling), &mut tread, [force, 0.0], DT);
    Ok((friction, tread))
}

/// One step under the engine's torque, with a brake that holds up to `brake`.
fn step(tyre: &PlanarTyre, car: &Car, engine: f64, brake: f64) -> Outcome<Car> {
    // The wheel's inertia and its torques, as a mass and forces at the rim.
    let (rim_mass, drive, brake) =
        (WHEEL_INERTIA / RADIUS.powi(2), engine / RADIUS, brake / RADIUS);
    let downhill = -MASS * GRAVITY * SLOPE.sin();

    // Suppose that the brake holds the wheel. Then the slip is the car's own velocity.
    let (mut friction, mut tread) = grip(tyre, car, 0.0, car.velocity, MASS, downhill)?;
    let needed = friction - drive - rim_mass * car.rim_speed / DT;
    let mut rim_speed = 0.0;
    if needed.abs() > brake {
        // It cannot, so the tyre acts between the car and the turning wheel.
        let on_rim = drive + brake.copysign(needed);
        let mass = 1.0 / (1.0 / MASS + 1.0 / rim_mass);
        let force = mass * (downhill / MASS - on_rim / rim_mass);
        (friction, tread) =
            grip(tyre, car, car.rim_speed, car.velocity - car.rim_speed, mass, force)?;
        rim_speed = car.rim_speed + (on_rim - friction) / rim_mass * DT;
    }
    let velocity = car.velocity + (friction + downhill) / MASS * DT;
    Ok(Car { position: car.position + velocity * DT, velocity, rim_speed, tread, friction })
}

/// The engine's torque and the brake's limit, in N·m.
fn pedals(time: f64) -> (f64, f64) {
    match time {
        ..1.0 => (0.0, 2000.0),
        ..6.0 => (750.0, 0.0),
        _ => (0.0, (1500.0 * (time - 6.0)).min(2000.0)),
    }
}

/// The steady force per unit of load at cruising speed, for a slip velocity as a share of that speed.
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
    let curve = Stribeck::new([1.2, 1.1], [0.75, 0.7], 8.0)?.with_shape(1.0)?;
    let tyre = Tyre::new(LuGre::new(curve, 250.0)?.with_bristle_damping(2.0)?, 0.2)?;

    let (mut car, mut history) = (Car::default(), Vec::new());
    for tick in 0..70 * RATE {
        let time = f64::from(tick) * DT;
        history.push((time, car));
        let (engine, brake) = pedals(time);
        car = step(&tyre, &car, engine, brake)?;
    }

    let at = |seconds: u32| history[(seconds * RATE) as usize].1;
    let locked = history.iter().find(|(time, car)| *time > 6.0 && car.rim_speed == 0.0);
    let (lock_time, locked) = locked.ok_or("the wheel never locked")?;
    let (top, slip) = (at(6).velocity, 100.0 * (at(6).rim_speed / at(6).velocity - 1.0));
    println!("A quarter car on a {:.0} % hill, at {RATE} Hz:", 100.0 * SLOPE.tan());
    println!("  it reaches {top:.1} m/s, with the wheel {slip:.1} % faster");
    println!("  the wheel locks at {lock_time:.2} s and {:.1} m/s", locked.velocity);
    println!("  parked, it moves {:.1e} m in a minute", (car.position - at(10).position).abs());

    let shown = &history[..=(10 * RATE) as usize];
    let trace = |value: fn(&Car) -> f64| shown.iter().map(move |(time, car)| (*time, value(car)));
    let speeds = Panel::new("Drive off, lock and park", "time (s)", "speed (m/s)")
        .line("car", trace(|car| car.velocity))
        .line("rim", trace(|car| car.rim_speed));
    let forces = Panel::new("The tyre's force", "time (s)", "force / load")
        .line("tyre", trace(|car| car.friction / load()))
        .dashed("what holds the car on the hill", trace(|_| SLOPE.tan()));
    let [curves, ellipse] = steady_panels(&tyre);
    plot::save(&support::plot_path("wheel"), 2, &[speeds, forces, curves, ellipse])
}
