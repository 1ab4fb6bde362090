//! The classic LuGre spring-block run beside diffsol's BDF and SciPy's LSODA, at equal error.
//!
//! The peers get hand-written rates with constants folded in, the exact Jacobian, and an
//! absolute tolerance for each variable.

use std::path::Path;

use anyhow::{Context, Result};
use diffsol::{DenseMatrix, NalgebraLU, NalgebraMat, OdeBuilder, OdeSolverMethod};
use friction_models::prelude::*;

use crate::python::Python;
use crate::timing::{best_of, interleaved};

const BRISTLE_STIFFNESS: f64 = 1e5;
const BRISTLE_DAMPING: f64 = 316.22776601683796;
const VISCOUS: f64 = 0.4;
const SPRING: f64 = 2.0;
const DRIVE: f64 = 0.1;

/// Two times within each of the three slips, where an error in timing shows, and the end.
const TIMES: [f64; 7] = [8.0, 9.0, 15.0, 16.0, 21.0, 22.0, 25.0];

/// The sizes of position, velocity and deflection, which scale the absolute tolerances.
const SCALES: [f64; 3] = [1.0, 0.1, 1e-5];

pub fn compare(work: &Path) -> Result<()> {
    let python = &mut Python::start(work)?;
    let reference = lsoda(python, 3e-14)?;
    // From 1e-12 to 1e-4, four to a decade.
    let tolerances: Vec<_> = (-48..=-16).map(|step| 10_f64.powf(f64::from(step) / 4.0)).collect();
    let errors = |solve: &mut dyn FnMut(f64) -> Result<Vec<f64>>| -> Vec<f64> {
        let error = |positions: Vec<f64>| {
            let errors = positions.iter().zip(&reference).map(|(x, exact)| (x - exact).abs());
            errors.max_by(f64::total_cmp).filter(|_| positions.len() == TIMES.len())
        };
        tolerances.iter().map(|&tol| solve(tol).ok().and_then(error).unwrap_or(f64::NAN)).collect()
    };
    let errors = [errors(&mut ours), errors(&mut bdf), errors(&mut |tol| lsoda(python, tol))];

    println!("\nThe classic LuGre spring-block for 25 s, at equal error in position\n");
    println!(
        "| Error, m | Ours, ms | diffsol BDF | SciPy LSODA | Tolerances |\n|--:|--:|--:|--:|---|"
    );
    for target in [1e-4, 1e-5, 1e-6, 1e-7] {
        // The loosest tolerance that meets the target, as do the two next tighter ones, so that
        // no solver wins by a lucky cancellation.
        let [a, b, c] = errors.each_ref().map(|errors| {
            let meets = |window: &[f64]| window.iter().all(|&error| error <= target);
            let found = errors.windows(3).rposition(meets).map(|index| tolerances[index + 2]);
            found.with_context(|| format!("a solver never agrees to {target:e}: {errors:?}"))
        });
        let (a, b, c) = (a?, b?, c?);
        lsoda(python, c)?;
        let [ours, bdf, lsoda] = interleaved(40, || {
            Ok([best_of(10, || drop(ours(a))), best_of(4, || drop(bdf(b))), python.best_of(1)?])
        })?;
        let (time, bdf, lsoda) = (ours * 1e3, bdf / ours, lsoda / ours);
        println!("| {target:e} | {time:.3} | {bdf:.1} | {lsoda:.0} | {a:.1e}, {b:.1e}, {c:.1e} |");
    }
    Ok(())
}

fn ours(tolerance: f64) -> Result<Vec<f64>> {
    let law = LuGre::new(Stribeck::new(1.5, 1.0, 1e-3)?, BRISTLE_STIFFNESS)?
        .with_bristle_damping(BRISTLE_DAMPING)?
        .with_viscous(VISCOUS)?;
    let block = SpringBlock::new(1.0, SPRING, DRIVE)?.with_tolerance(tolerance)?;
    let run = block.simulate_stateful(&law, TIMES[TIMES.len() - 1])?;
    TIMES.iter().map(|&time| Ok(run.at(time)?.position)).collect()
}

fn bdf(tolerance: f64) -> Result<Vec<f64>> {
    let drop = |v: f64| 0.5 * (-1e6 * v * v).exp();
    // Linear in all its arguments, so it serves for the Jacobian's product too.
    let fill = |stretch: f64, v: f64, z: f64, z_rate: f64, out: &mut [f64]| {
        let friction = BRISTLE_STIFFNESS * z + BRISTLE_DAMPING * z_rate + VISCOUS * v;
        out.copy_from_slice(&[v, SPRING * stretch - friction, z_rate]);
    };
    let mut problem = OdeBuilder::<NalgebraMat<f64>>::new()
        .rtol(tolerance)
        .atol(SCALES.map(|scale| scale * tolerance))
        .rhs_implicit(
            |y, _, time, out| {
                let (x, v, z) = (y[0], y[1], y[2]);
                let z_rate = v - BRISTLE_STIFFNESS * v.abs() * z / (1.0 + drop(v));
                fill(DRIVE * time - x, v, z, z_rate, out);
            },
            |y, _, _, direction, out| {
                let (v, z, drop) = (y[1], y[2], drop(y[1]));
                let gain = BRISTLE_STIFFNESS / (1.0 + drop);
                let by_v = 1.0 - gain * z * (v.signum() + 2e6 * v * v.abs() * drop / (1.0 + drop));
                let z_rate = by_v * direction[1] - gain * v.abs() * direction[2];
                fill(-direction[0], direction[1], direction[2], z_rate, out);
            },
        )
        .init(|_, _, y| y.fill(0.0), 3)
        .build()?;
    problem.ode_options.max_number_timesteps = 1_000_000;
    let (states, _) = problem.bdf::<NalgebraLU<f64>>()?.solve_dense(&TIMES)?;
    Ok((0..TIMES.len()).map(|column| states.get_index(0, column)).collect())
}

fn lsoda(python: &mut Python, tolerance: f64) -> Result<Vec<f64>> {
    let numbers = [&[tolerance][..], &SCALES, &TIMES].concat();
    let words: Vec<_> = numbers.iter().map(|number| format!("{number:e}")).collect();
    python.ask(&format!("lugre {}", words.join(" ")))
}
