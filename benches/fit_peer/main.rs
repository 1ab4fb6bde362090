//! Our half of the comparison with SciPy: `benches/fit_peer/run` runs both.
//!
//! It times whole fits, from slices to the finished report, and writes each case's data, result
//! and time to the file that `FIT_PEER_CASES` names. Without that it does nothing.

mod logs;

use std::error::Error;
use std::time::{Duration, Instant};

use friction_models::fit::{
    Estimate, Fitter, FrictionModel, Samples, Score, Trajectory, VelocityStep,
};
use friction_models::{RateState, RateStateParameters, Slider};
use logs::Log;
use serde_json::{Map, Value, json};

const CASES: [(FrictionModel, usize); 7] = [
    (FrictionModel::Stribeck, 20),
    (FrictionModel::Stribeck, 200),
    (FrictionModel::Stribeck, 2_000),
    (FrictionModel::Stribeck, 200_000),
    (FrictionModel::Dahl, 2_000),
    (FrictionModel::Dahl, 25_000),
    (FrictionModel::LuGre, 2_000),
];

fn main() -> Result<(), Box<dyn Error>> {
    let Some(path) = std::env::var_os("FIT_PEER_CASES") else {
        println!("to compare the fits with SciPy, use benches/fit_peer/run");
        return Ok(());
    };
    let cases = CASES.into_iter().map(|(model, rows)| joint(model, rows)).chain([velocity_step()]);
    Ok(std::fs::write(path, Value::Array(cases.collect::<Result<_, _>>()?).to_string())?)
}

fn joint(model: FrictionModel, rows: usize) -> friction_models::Result<Value> {
    let is_steady = model == FrictionModel::Stribeck;
    let log = if is_steady { logs::steady(rows) } else { logs::reversing(rows) };
    measure(&model.to_string(), &log, || {
        let fit = Fitter::new(model).without_diagnosis().fit(&if is_steady {
            Samples::new(&log.velocity, &log.effort)?
        } else {
            Trajectory::from_velocities(&log.time, &log.velocity, &log.effort)?.samples()?
        })?;
        Ok((fit.parameters, fit.score))
    })
}

/// A step from 3 to 10 at time zero.
fn velocity_step() -> friction_models::Result<Value> {
    let rock = RateState::new(RateStateParameters {
        reference_friction: 0.6,
        reference_velocity: 3.0,
        direct_effect: 0.008,
        evolution_effect: 0.009,
        slip_distance: 8.0,
    })?;
    let run = Slider::new(3e-3, 10.0)?.simulate(&rock, 50.0)?;
    let time: Vec<f64> = (-1000..5000).map(|row| 0.01 * f64::from(row)).collect();
    let velocity: Vec<f64> = time.iter().map(|&t| if t < 0.0 { 3.0 } else { 10.0 }).collect();
    let load_point: Vec<f64> = time.iter().zip(&velocity).map(|(t, v)| t * v).collect();
    let mut noise = logs::noise(5e-4);
    let friction = time.iter().map(|&t| Ok(run.at(t.max(0.0))?.friction + 2e-5 * t + noise()));
    let log = Log { effort: friction.collect::<friction_models::Result<_>>()?, time, velocity };
    measure("rate-state", &log, || {
        let fit = VelocityStep::new(&log.time, &load_point, &log.effort)?.fit()?;
        Ok((fit.parameters, fit.score))
    })
}

fn measure(
    model: &str,
    log: &Log,
    fit: impl Fn() -> friction_models::Result<(Vec<Estimate>, Score)>,
) -> friction_models::Result<Value> {
    let ((estimates, score), began, mut best) = (fit()?, Instant::now(), Duration::MAX);
    while began.elapsed() < Duration::from_millis(500) {
        let start = Instant::now();
        std::hint::black_box(fit()?);
        best = best.min(start.elapsed());
    }
    let parameters: Map<String, Value> = estimates
        .iter()
        .map(|estimate| (estimate.parameter.to_string(), json!(estimate.value)))
        .collect();
    Ok(json!({
        "model": model,
        "time": log.time,
        "velocity": log.velocity,
        "effort": log.effort,
        "parameters": parameters,
        "rmse": score.rmse,
        "seconds": best.as_secs_f64(),
    }))
}
