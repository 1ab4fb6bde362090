//! Stiction in a two-link arm. Under a slow position command each joint sticks and slips, and a
//! joint that holds is exactly still while the other moves.

mod support;

use std::process::ExitCode;

use friction_models::law::PerAxis;
use friction_models::nalgebra::{Matrix2, Vector2, matrix, vector};
use friction_models::prelude::*;
use support::Outcome;
use support::plot::{self, Panel};

/// The length of each link, in m. The arm moves in a level plane.
const LENGTH: f64 = 0.4;
/// The point mass at the far end of each link, in kg.
const MASS: f64 = 1.5;
const DT: f64 = 1e-3;

/// The mass matrix, and the centrifugal and Coriolis torques.
fn dynamics(angle: &Vector2<f64>, velocity: &Vector2<f64>) -> (Matrix2<f64>, Vector2<f64>) {
    let ((sine, cosine), unit) = (angle.y.sin_cos(), MASS * LENGTH * LENGTH);
    let mass = matrix![3.0 + 2.0 * cosine, 1.0 + cosine; 1.0 + cosine, 1.0] * unit;
    let swing = vector![velocity.y * (2.0 * velocity.x + velocity.y), -velocity.x * velocity.x];
    (mass, swing * unit * sine)
}

fn run() -> Outcome {
    // Torques at breakaway and while sliding, in N·m, and the gearbox's drag.
    let shoulder = StaticKinetic::new(3.0, 2.0)?.plus(Viscous::new(0.5)?);
    let elbow = StaticKinetic::new(1.2, 0.8)?.plus(Viscous::new(0.1)?);
    let joints = PerAxis::new([shoulder, elbow])?;

    let (start, rate, gains) = (vector![0.0, 1.2], vector![0.02, -0.03], vector![80.0, 40.0]);
    let (mut angle, mut velocity, mut history) = (start, Vector2::zeros(), Vec::new());
    let mut stuck_steps = [0_u32; 2];
    for step in 1..=8000 {
        let time = f64::from(step) * DT;
        let command = start + rate * time;
        let (mass, swing) = dynamics(&angle, &velocity);
        let inverse_mass = mass.try_inverse().ok_or("the arm has no mass")?;
        let torque = gains.component_mul(&(command - angle)) + swing;

        // One call solves both joints, because the mass matrix couples their friction.
        let hit = joints.resolve(&ContactStep {
            previous_velocity: velocity,
            free_velocity: velocity + inverse_mass * torque * DT,
            inverse_mass,
            load: 1.0,
            dt: DT,
        })?;
        velocity = hit.velocity;
        angle += velocity * DT;

        (0..2).for_each(|joint| stuck_steps[joint] += u32::from(velocity[joint] == 0.0));
        history.push((time, command, angle));
    }

    let mut panels = Vec::new();
    for (joint, name) in ["shoulder", "elbow"].into_iter().enumerate() {
        let share = f64::from(stuck_steps[joint]) / history.len() as f64;
        println!("The {name} is exactly still for {:.0} % of the time.", 100.0 * share);
        let commanded =
            history.iter().map(|(time, command, _)| (*time, command[joint].to_degrees()));
        let reached = history.iter().map(|(time, _, angle)| (*time, angle[joint].to_degrees()));
        let panel = Panel::new(&format!("The {name} sticks and slips"), "time (s)", "angle (°)");
        panels.push(panel.line("joint", reached).dashed("command", commanded));
    }
    plot::save(&support::plot_path("arm"), 1, &panels)
}

fn main() -> ExitCode {
    support::exit_code(run())
}
