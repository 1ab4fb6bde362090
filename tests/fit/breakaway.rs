//! Breakaway levels from effort ramps.

use friction_models::fit::{EffortRamp, Warning};

use crate::{map, noise, ticks, warns};

#[test]
fn ramps_in_both_directions_are_averaged_despite_noise_and_glitches() {
    // Six ramps of 0.5 per second, which break away at +1.5 and −1.7 and then run at once.
    let time = ticks(24_000, 1e-3);
    let ramp = |t: f64| 0.5 * (t % 4.0) * if t % 8.0 < 4.0 { 1.0 } else { -1.0 };
    let mut noise = noise(1, 0.0);
    let speed = |effort: f64| if (-1.7..1.5).contains(&effort) { 0.0 } else { effort.signum() };
    let mut velocity = map(&time, |t| speed(ramp(t)) + 0.01 * noise());
    velocity[1000] = 0.9;
    let effort = map(&time, |t| ramp(t) + 0.02 * noise());
    let breakaway = EffortRamp::new(&time, &velocity, &effort).unwrap().breakaway().unwrap();
    assert_eq!(breakaway.starts.len(), 6);
    for (start, level) in breakaway.starts.iter().zip([1.5, -1.7].repeat(3)) {
        assert!(
            (start.effort - level).abs() < 0.01
                && (start.time % 4.0 - 2.0 * level.abs()).abs() < 0.003
        );
    }
    assert!((breakaway.level - 1.6).abs() < 0.005 && (breakaway.ramp_rate - 0.5).abs() < 0.005);
    assert!((breakaway.standard_error.unwrap() - 0.1 / 5_f64.sqrt()).abs() < 0.003);
    assert!(
        (breakaway.threshold - 0.03).abs() < 0.002 && breakaway.warnings.is_empty(),
        "{breakaway}"
    );
}

#[test]
fn creep_makes_the_threshold_matter() {
    // With velocity = effort², the level at a threshold is its root.
    let time = ticks(2000, 1e-3);
    let velocity = map(&time, |t| t * t);
    let ramp = EffortRamp::new(&time, &velocity, &time).unwrap().with_threshold(0.25).unwrap();
    let breakaway = ramp.breakaway().unwrap();
    assert!((breakaway.level - 0.5).abs() < 1e-6);
    let is_root = |level: f64, threshold: f64| (level - threshold.sqrt()).abs() < 1e-5;
    assert!(
        warns!(breakaway, &Warning::ThresholdMatters { lowest, highest, .. } if is_root(lowest, 0.025) && is_root(highest, 2.5))
    );
    assert!(
        breakaway
            .to_string()
            .starts_with("breakaway 0.5, at a velocity threshold of 0.25 and a ramp rate of 1\n")
    );
}

#[test]
fn a_stutter_within_one_ramp_is_one_start() {
    let time = ticks(1000, 0.01);
    let velocity = map(&time, |t| f64::from(u8::from(t > 6.0 && t % 1.0 < 0.5)));
    let breakaway = EffortRamp::new(&time, &velocity, &time).unwrap().breakaway().unwrap();
    assert!(breakaway.starts.len() == 1 && (breakaway.level - 6.0).abs() < 0.011);
}
