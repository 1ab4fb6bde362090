//! Splitting and averaging dwell logs.

use friction_models::fit::{DwellLog, Fitter, Settling, Warning};

use crate::{JOINT, assert_recovers, joint, map, noise, warns};

const SPEEDS: [f64; 8] = [0.01, 0.03, 0.05, 0.08, 0.15, 0.3, 0.6, 1.0];

/// Command, velocity and effort: each speed both ways, with a rest and a ramp before it, a lag,
/// start-up kicks and backlash spikes.
fn log(rows_at: impl Fn(f64) -> usize) -> [Vec<f64>; 3] {
    let mut command = Vec::new();
    for target in SPEEDS.iter().flat_map(|&speed| [speed, -speed]) {
        command.extend([0.0; 200]);
        command.extend((1..100).map(|row| target * f64::from(row) / 100.0));
        command.extend(vec![target; rows_at(target.abs())]);
    }
    let (mut noise, mut speed) = (noise(1, 0.0), 0.0);
    let (mut velocity, mut effort) = (Vec::new(), Vec::new());
    for (row, target) in command.iter().enumerate() {
        let push = (target - speed) / 10.0;
        speed += push;
        velocity.push(speed + 0.002 * noise());
        effort.push(
            joint(speed) + 300.0 * push + 0.05 * noise() + if row % 97 == 0 { 20.0 } else { 0.0 },
        );
    }
    [command, velocity, effort]
}

#[test]
fn command_and_measurement_find_the_same_dwells() {
    for rows_at in [|_| 900, |speed: f64| (600.0 / speed.sqrt()) as usize] {
        let [command, velocity, effort] = log(rows_at);
        let measured = DwellLog::new(&velocity, &effort).unwrap();
        for log in [measured, measured.with_command(&command).unwrap()] {
            let dwells = log.dwells().unwrap();
            assert_eq!(dwells.len(), 16, "{dwells:#?}");
            for (dwell, speed) in
                dwells.iter().zip(SPEEDS.iter().flat_map(|&speed| [speed, -speed]))
            {
                assert!(
                    (dwell.velocity - speed).abs() < 4e-4
                        && (dwell.effort - joint(speed)).abs() < 0.01
                );
                assert!((dwell.effort_deviation - 0.05).abs() < 0.01);
            }
            let fit = Fitter::automatic().fit(&log.samples().unwrap()).unwrap();
            assert_recovers(&fit, &JOINT, 0.02);
            assert!(
                warns!(fit, Warning::SpikesDropped { .. })
                    && warns!(fit, Warning::BreakawayExtrapolated { .. })
            );
        }
    }
}

#[test]
fn settling_and_spikes_are_cut_as_told() {
    let command = [[1.0; 30], [2.0; 30]].concat();
    let mut effort = map(&command, |v| 10.0 * v);
    (effort[3], effort[25]) = (110.0, 60.0);
    let log = DwellLog::new(&command, &effort).unwrap().with_command(&command).unwrap();
    let first = |log: DwellLog<'_>| {
        let dwell = log.dwells().unwrap().remove(0);
        (dwell.rows, dwell.spikes, (dwell.effort * 1e9).round() / 1e9)
    };
    assert_eq!(first(log), (10..30, 1, 10.0));
    let plain = log.with_spike_limit(f64::INFINITY).unwrap();
    assert_eq!(first(plain.with_settling(Settling::Rows(5)).unwrap()), (5..30, 0, 12.0));
    assert_eq!(first(plain.with_settling(Settling::Share(0.0)).unwrap()), (0..30, 0, 15.0));
}

#[test]
fn the_steps_of_a_coarse_sensor_are_no_spikes() {
    let velocity: Vec<f64> = (0..600).map(|row| f64::from(u8::from(row % 4 == 0))).collect();
    let (command, effort) = ([0.25; 600], [1.0; 600]);
    let dwells = DwellLog::new(&velocity, &effort)
        .unwrap()
        .with_command(&command)
        .unwrap()
        .dwells()
        .unwrap();
    assert_eq!((dwells[0].velocity, dwells[0].spikes), (0.25, 0));
}

#[test]
fn an_encoders_counts_are_neither_spikes_nor_one_dwell() {
    let speeds = [0.05, 0.09, 0.3, 0.96, 1.08, 2.02, -0.05, -1.08];
    let command: Vec<f64> = speeds.iter().flat_map(|&speed| [speed; 900]).collect();
    let (mut angle, mut noise) = (0.3_f64, noise(2, 0.0));
    let counts = map(&command, |speed| {
        let before = angle.floor();
        angle += speed;
        angle.floor() - before
    });
    let mut effort = map(&command, |v| v.signum() + 0.5 * v + 0.01 * noise());
    effort[700] = 30.0;
    // The same counts in rad/s, and over steps that jitter.
    let scaled = map(&counts, |count| count * 0.1534);
    let jittered = map(&counts, |count| count / (1.0 + 0.01 * noise()));
    // As differences of a rising angle, equal counts differ in their last digits.
    let mut angle = 1e3;
    let rounded = map(&counts, |count| {
        let before = angle;
        angle += count * 0.1534;
        angle - before
    });
    for (mut velocity, unit) in
        [(counts, 1.0), (rounded, 0.1534), (scaled, 0.1534), (jittered, 1.0)]
    {
        velocity[1600] = 50.0 * unit;
        let measured = DwellLog::new(&velocity, &effort).unwrap();
        for log in [measured.with_command(&command).unwrap(), measured] {
            let dwells = log.dwells().unwrap();
            assert_eq!(dwells.len(), speeds.len(), "{dwells:#?}");
            for (dwell, speed) in dwells.iter().zip(speeds) {
                assert!((dwell.velocity / unit - speed).abs() < 0.004, "{dwells:#?}");
            }
            assert_eq!(dwells.iter().map(|dwell| dwell.spikes).sum::<usize>(), 2);
        }
    }
}
