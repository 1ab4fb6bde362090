//! The stored form: exact round trips, and samples that every later version must open.

#[path = "../common/mod.rs"]
mod common;

mod chain;
mod config;
mod contact;
mod drivetrain;
mod laws;
mod motion;

use std::fmt::Debug;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Checks that `value` survives JSON and TOML exactly, and that the sample of this name in
/// `tests/stored/samples` opens as `value`. A sample, once released, is never changed.
#[track_caller]
fn assert_stored<X: Serialize + DeserializeOwned + PartialEq + Debug>(name: &str, value: X) {
    let text = assert_round_trips(&value);
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/stored/samples/{name}.toml"));
    if !path.exists() && std::env::var_os("WRITE_NEW_SAMPLES").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    let sample = std::fs::read_to_string(&path)
        .unwrap_or_else(|_| panic!("no sample {name}; set WRITE_NEW_SAMPLES"));
    assert_eq!(toml::from_str::<X>(&sample).unwrap(), value);
    let refusal = toml::from_str::<X>(&format!("colour = 1\n{sample}")).unwrap_err().to_string();
    assert!(refusal.contains("unknown field `colour`"), "{refusal}");
}

/// Returns the TOML form.
#[track_caller]
fn assert_round_trips<X: Serialize + DeserializeOwned + PartialEq + Debug>(value: &X) -> String {
    assert_eq!(&serde_json::from_str::<X>(&serde_json::to_string(value).unwrap()).unwrap(), value);
    let text = toml::to_string(value).unwrap();
    assert_eq!(&toml::from_str::<X>(&text).unwrap(), value);
    text
}

#[track_caller]
fn assert_unloadable<X: DeserializeOwned + Debug>(json: &str, words: &str) {
    let message = serde_json::from_str::<X>(json).unwrap_err().to_string();
    assert!(message.contains(words), "`{message}` does not say `{words}`");
}
