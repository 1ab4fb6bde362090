//! What the test suites share.

// Each suite uses its own part of this module.
#![allow(dead_code)]

pub mod floors;

use std::ops::{Add, Mul};
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub const GRAVITY: f64 = 9.81;

pub type Outcome = Result<(), friction_models::Error>;

/// Seeded, so that every run tries the same cases. `PROPTEST_CASES` asks for more.
pub fn seeded(cases: u32) -> Config {
    let cases =
        std::env::var("PROPTEST_CASES").ok().and_then(|text| text.parse().ok()).unwrap_or(cases);
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn read_json(path: &Path) -> Value {
    let text =
        std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    serde_json::from_str(&text).expect("valid JSON")
}

/// The cases of a file in `tests/data`.
pub fn reference(name: &str) -> Vec<Value> {
    let cases = read_json(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name));
    cases.as_array().filter(|cases| !cases.is_empty()).expect("a list of cases").clone()
}

/// Another project's published results, from the folder that `FRICTION_DATA` names.
pub fn outside(name: &str) -> Value {
    read_json(
        &PathBuf::from(std::env::var_os("FRICTION_DATA").expect("FRICTION_DATA is set"))
            .join("outside")
            .join(name),
    )
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

pub fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().expect("a list").iter().map(number).collect()
}

pub fn norm(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |norm, value| norm.hypot(*value))
}

/// The value after one classical Runge-Kutta step of length `h`.
pub fn runge_kutta<Y>(rate: impl Fn(&Y) -> Y, value: &Y, h: f64) -> Y
where
    Y: Clone + Add<Output = Y> + Mul<f64, Output = Y>,
{
    let stage = |time: f64, slope: &Y| rate(&(value.clone() + slope.clone() * time));
    let k1 = rate(value);
    let k2 = stage(h / 2.0, &k1);
    let k3 = stage(h / 2.0, &k2);
    let k4 = stage(h, &k3);
    value.clone() + (k1 + (k2 + k3) * 2.0 + k4) * (h / 6.0)
}

#[track_caller]
pub fn assert_within(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found:e} is not {expected:e}: off by {:e}, allowed {tolerance:e}",
        (found - expected).abs()
    );
}

#[track_caller]
pub fn assert_relative(found: f64, expected: f64, tolerance: f64) {
    assert_within(found, expected, tolerance * expected.abs());
}

#[track_caller]
pub fn assert_all_within(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    let close =
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(close, "{found:?} is not {expected:?} to {tolerance:e}");
}

/// Asserts that `result` is an error whose message contains `words`.
#[track_caller]
pub fn assert_refused<T>(result: Result<T, friction_models::Error>, words: &str) {
    let message = result.err().unwrap_or_else(|| panic!("no error about `{words}`")).to_string();
    assert!(message.contains(words), "`{message}` does not say `{words}`");
}

/// Positive numbers, spread evenly over these decades.
pub fn decades(low: f64, high: f64) -> impl Strategy<Value = f64> + Clone {
    (low..high).prop_map(|exponent| 10_f64.powf(exponent))
}

/// The same with either sign, and sometimes zero.
pub fn signed(low: f64, high: f64) -> impl Strategy<Value = f64> + Clone {
    prop_oneof![1 => Just(0.0), 5 => decades(low, high), 5 => decades(low, high).prop_map(|size| -size)]
}

/// Friction limits, some of them zero.
pub fn limits<const N: usize>(low: f64, high: f64) -> impl Strategy<Value = [f64; N]> {
    proptest::array::uniform(prop_oneof![1 => Just(0.0), 7 => decades(low, high)])
}

/// A rotation about an oblique axis, column by column.
pub fn rotation(angles: [f64; 3]) -> [[f64; 3]; 3] {
    nalgebra::Rotation3::from_euler_angles(angles[0], angles[1], angles[2]).into_inner().into()
}
