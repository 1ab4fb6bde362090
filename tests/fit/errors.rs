//! Bad data get a message that names the cause and the row.

use std::fmt::Debug;

use friction_models::Result;
use friction_models::fit::FrictionModel::{Asymmetric, Dahl, Stribeck};
use friction_models::fit::{
    DwellLog, EffortRamp, Fitter, Samples, Settling, Smoothing, Trajectory,
};

const RISING: [f64; 6] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];

#[track_caller]
fn assert_says(result: Result<impl Debug>, message: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

#[test]
fn bad_columns() {
    assert_says(Samples::new(&[], &[]), "velocity is empty");
    assert_says(Samples::new(&RISING, &RISING[1..]), "effort has length 5, but must have length 6");
    assert_says(
        Samples::new(&[1.0, 2.0], &[1.0, f64::NAN]),
        "effort[1] is NaN, but must be finite",
    );
    let samples = Samples::new(&[1.0, 2.0], &[1.0, 2.0]).unwrap();
    assert_says(samples.clone().with_weights(&[1.0, -1.0]), "weights[1] is -1.0");
    assert_says(samples.with_regressor("gravity", &[f64::INFINITY, 0.0]), "regressor[0] is inf");
    let backwards = [0.0, 1.0, 2.0, 1.5, 4.0, 5.0];
    let message = "time[3] is 1.5, but must be above the one before it";
    assert_says(Trajectory::from_positions(&backwards, &RISING, &RISING), message);
    assert_says(EffortRamp::new(&backwards, &RISING, &RISING), message);
}

#[test]
fn too_little_data() {
    let fit = |fitter: Fitter, velocity: &[f64]| {
        fitter.fit(&Samples::new(velocity, &RISING[..velocity.len()])?)
    };
    let automatic = Fitter::automatic();
    assert_says(
        fit(automatic, &[1.0, 2.0]),
        "too few usable samples in motion: found 2, but need at least 3",
    );
    assert_says(fit(automatic, &[0.0; 6]), "in motion: found 0");
    assert_says(
        fit(automatic, &[2.0, -2.0, 2.0, 2.0]),
        "too few different speeds: found 1, but need at least 2",
    );
    assert_says(
        fit(Fitter::new(Stribeck), &RISING[..4]),
        "too few usable samples: found 4, but need at least 5",
    );
    assert_says(fit(Fitter::new(Asymmetric), &RISING), "negative velocities: found 0");
    assert_says(fit(Fitter::new(Dahl), &RISING), "lack a trajectory");
    assert_says(fit(automatic.with_inertia(), &RISING), "lack a trajectory");
    assert_says(fit(automatic, &RISING).unwrap().stateful_law(), "fit Dahl or LuGre");
    assert_says(DwellLog::new(&RISING, &RISING).unwrap().dwells(), "too few dwells");
    let unsteady = DwellLog::new(&RISING, &RISING).unwrap().with_command(&RISING).unwrap();
    assert_says(unsteady.dwells(), "lack a command that is held");
    let time = crate::ticks(20, 1.0);
    assert_says(
        EffortRamp::new(&time, &[0.0; 20], &time).unwrap().breakaway(),
        "lack a start from rest",
    );
}

#[test]
fn bad_settings() {
    let trajectory = Trajectory::from_positions(&RISING, &RISING, &RISING).unwrap();
    assert_says(trajectory.with_smoothing(Smoothing::Cutoff(0.5)), "below half the sampling rate");
    assert_says(trajectory.with_trim(-1.0), "trim is -1.0");
    assert_says(Fitter::automatic().with_shape(0.0), "shape is 0.0");
    assert_says(Fitter::automatic().with_minimum_speed(f64::NAN), "minimum speed is NaN");
    let log = DwellLog::new(&RISING, &RISING).unwrap();
    assert_says(log.with_settling(Settling::Share(1.0)), "settling share is 1.0");
    assert_says(log.with_spike_limit(f64::NAN), "spike limit is NaN");
}
