//! The classic LuGre spring-block inside diffsol's BDF solver, with this crate's Jacobians.
//!
//! `cargo run --manifest-path examples/integrations/Cargo.toml --bin diffsol_lugre`

use diffsol::{DenseMatrix, NalgebraLU, NalgebraMat, OdeBuilder, OdeSolverMethod};
use friction_models::StateJacobians;
use friction_models::prelude::*;

const MASS: f64 = 1.0;
const STIFFNESS: f64 = 2.0;
const DRIVE: f64 = 0.1;
const TOLERANCE: f64 = 1e-10;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let law = LuGre::new(Stribeck::new(1.5, 1.0, 1e-3)?, 1e5)?
        .with_bristle_damping(1e5_f64.sqrt())?
        .with_viscous(0.4)?;

    // The solver's state is the position, the velocity, and then the law's own state.
    let rates = |y: &[f64], _: &[f64], time: f64, out: &mut [f64]| {
        let mut friction = [0.0];
        law.rates(&y[2..], &y[1..2], 1.0, &mut out[2..], &mut friction);
        out[0] = y[1];
        out[1] = (STIFFNESS * (DRIVE * time - y[0]) + friction[0]) / MASS;
    };
    let jacobian_times = |y: &[f64], _: &[f64], _: f64, change: &[f64], out: &mut [f64]| {
        let mut blocks = [[0.0]; 4];
        let [rate_by_state, rate_by_velocity, force_by_state, force_by_velocity] = &mut blocks;
        law.jacobians(
            &y[2..],
            &y[1..2],
            1.0,
            StateJacobians { rate_by_state, rate_by_velocity, force_by_state, force_by_velocity },
        );
        out[0] = change[1];
        out[1] = (force_by_velocity[0] * change[1] + force_by_state[0] * change[2]
            - STIFFNESS * change[0])
            / MASS;
        out[2] = rate_by_velocity[0] * change[1] + rate_by_state[0] * change[2];
    };
    let problem = OdeBuilder::<NalgebraMat<f64>>::new()
        .rtol(TOLERANCE)
        .atol([1.0, DRIVE, law.state_scale()].map(|scale| scale * TOLERANCE))
        .rhs_implicit(rates, jacobian_times)
        .init(|_, _, y| y.copy_from_slice(&[0.0, 0.0, law.rest_state()]), 3)
        .build()?;

    let times = [5.0, 8.0, 15.0, 25.0];
    let (states, _) = problem.bdf::<NalgebraLU<f64>>()?.solve_dense(&times)?;
    let run = SpringBlock::new(MASS, STIFFNESS, DRIVE)?.simulate_stateful(&law, 25.0)?;
    println!("{:>8}{:>16}{:>16}", "time (s)", "diffsol (m)", "SpringBlock (m)");
    for (column, time) in times.into_iter().enumerate() {
        let (theirs, ours) = (states.get_index(0, column), run.at(time)?.position);
        println!("{time:>8}{theirs:>16.9}{ours:>16.9}");
        assert!((theirs - ours).abs() < 1e-6);
    }
    Ok(())
}
