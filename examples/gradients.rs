//! Differentiates a whole simulation with dual numbers, and tunes a parameter by the gradient.

mod support;

use std::process::ExitCode;

use friction_models::prelude::*;
use friction_models::{Error, Real};
use nalgebra::convert;
use num_dual::Dual64;
use support::plot::{self, Panel};
use support::{GRAVITY, Outcome};

const DURATION: f64 = 0.8;
const SAMPLES: usize = 80;

/// The block's positions in mm. One function serves plain and dual numbers.
fn trajectory<T: Real>(mu_kinetic: T) -> Result<Vec<T>, Error> {
    let floor = Stribeck::new(convert(0.5), mu_kinetic, convert(0.01))?;
    let block = SpringBlock::new(convert(1.0), convert(1000.0), convert::<f64, T>(0.01))?
        .with_normal_load(convert(GRAVITY))?
        .with_damping(convert(4.0))?;
    Ok(block
        .simulate(&floor, convert(DURATION))?
        .samples(SAMPLES)
        .map(|at| at.position * convert(1e3))
        .collect())
}

fn main() -> ExitCode {
    support::exit_code(run())
}

fn run() -> Outcome {
    let (truth, first_guess) = (0.3, 0.42);
    let observed = trajectory(truth)?;

    println!("Tuning μ_kinetic to a trajectory simulated with {truth}:");
    let mut guess = first_guess;
    for iteration in 0..20 {
        // Each position carries its derivative by μ_kinetic, also across breakaways and stops.
        let positions = trajectory(Dual64::from_re(guess).derivative())?;
        let (mut gradient, mut curvature, mut squares) = (0.0, 0.0, 0.0);
        for (position, target) in positions.iter().zip(&observed) {
            gradient += (position.re - target) * position.eps;
            curvature += position.eps * position.eps;
            squares += (position.re - target).powi(2);
        }
        println!(
            "{iteration:>3}: μ_kinetic = {guess:.9}, RMS error {:.1e} mm",
            (squares / observed.len() as f64).sqrt()
        );
        let gauss_newton_step = gradient / curvature;
        if gauss_newton_step.abs() < 1e-9 {
            break;
        }
        guess -= gauss_newton_step;
    }
    if (guess - truth).abs() > 1e-6 {
        return Err("the tuning did not converge".into());
    }

    let over_time = |values: Vec<f64>| support::evenly(0.0, DURATION, SAMPLES).zip(values);
    let slopes = trajectory(Dual64::from_re(guess).derivative())?
        .iter()
        .map(|position| position.eps)
        .collect();
    let fit = Panel::new("Tuning by the gradient", "time (s)", "position (mm)")
        .dots("observed (simulated)", over_time(observed))
        .dashed("first guess", over_time(trajectory(first_guess)?))
        .line("tuned", over_time(trajectory(guess)?));
    let sensitivity =
        Panel::new("What the dual numbers carry", "time (s)", "∂position/∂μ_kinetic (mm)")
            .line("", over_time(slopes));
    plot::save(&support::plot_path("gradients"), 1, &[fit, sensitivity])
}
