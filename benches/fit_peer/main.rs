//! Our half of the comparison with SciPy: `benches/fit_peer/run` runs both.
//!
//! It times whole fits, from slices to the finished report, and writes each case's data, result
//! and time to the file that `FIT_PEER_CASES` names. Without that it does nothing.

mod logs;

use std::error::Error;
use std::time::{Duration, Instant};

use friction_models::fit::{Fit, Fitter, FrictionModel, Samples, Trajectory};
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
    let cases = CASES.into_iter().map(|(model, rows)| measure(model, rows));
    Ok(std::fs::write(path, Value::Array(cases.collect::<Result<_, _>>()?).to_string())?)
}

fn measure(model: FrictionModel, rows: usize) -> friction_models::Result<Value> {
    let is_steady = model == FrictionModel::Stribeck;
    let log = if is_steady { logs::steady(rows) } else { logs::reversing(rows) };
    let run = || -> friction_models::Result<Fit> {
        Fitter::new(model).fit(&if is_steady {
            Samples::new(&log.velocity, &log.effort)?
        } else {
            Trajectory::from_velocities(&log.time, &log.velocity, &log.effort)?.samples()?
        })
    };
    let (fit, began, mut best) = (run()?, Instant::now(), Duration::MAX);
    while began.elapsed() < Duration::from_millis(500) {
        let start = Instant::now();
        std::hint::black_box(run()?);
        best = best.min(start.elapsed());
    }
    let parameters: Map<String, Value> = fit
        .parameters
        .iter()
        .map(|estimate| (estimate.parameter.to_string(), json!(estimate.value)))
        .collect();
    Ok(json!({
        "model": model.to_string(),
        "time": log.time,
        "velocity": log.velocity,
        "effort": log.effort,
        "parameters": parameters,
        "rmse": fit.score.rmse,
        "seconds": best.as_secs_f64(),
    }))
}
