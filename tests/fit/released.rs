//! Fits that release 0.1.0 stored, each with what it predicted then. The file is never edited.
#![cfg(feature = "serde")]

use friction_models::fit::{Fit, RateStateFit, Smoothing, Trajectory};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::common::numbers;
use crate::{map, ticks};

#[track_caller]
fn assert_opens_whole<F: Serialize + DeserializeOwned>(
    name: &str,
    predict: impl Fn(&F) -> Vec<f64>,
) {
    let all: Value = serde_json::from_str(include_str!("released.json")).unwrap();
    let fit: F = serde_json::from_value(all[name]["fit"].clone()).unwrap();
    assert_eq!(serde_json::to_value(&fit).unwrap(), all[name]["fit"]);
    let (now, then) = (predict(&fit), numbers(&all[name]["predicted"]));
    assert_eq!(now.len(), then.len());
    assert!(now.iter().zip(&then).all(|(a, b)| (a - b).abs() < 1e-9), "{name}: {now:?}");
}

#[test]
fn stored_fits_open_whole_and_predict_as_they_did() {
    let time = ticks(8, 0.02);
    let velocity = map(&time, |t| (1.3 * (t + 1.0) + 0.1).sin().powi(3));
    let log = Trajectory::from_velocities(&time, &velocity, &[0.0; 8]).unwrap();
    let samples = log.with_smoothing(Smoothing::Off).unwrap().samples().unwrap();
    let samples = samples.with_regressor("gravity", &map(&time, |t| (0.4 * t).cos())).unwrap();
    for name in ["stribeck", "asymmetric", "dahl", "lugre"] {
        assert_opens_whole(name, |fit: &Fit| fit.predict(&samples).unwrap());
    }
    assert_opens_whole("rate_state", |fit: &RateStateFit| fit.predict(&[-1.0, 0.5, 10.0]).unwrap());
}
