//! Whatever the numbers, each entry point gives an error or a finite result, and often the latter.

use friction_models::Result;
use friction_models::fit::FrictionModel::*;
use friction_models::fit::{
    DwellLog, EffortRamp, Estimate, Fitter, Loss, RecordedDrive, Samples, Score, Settling,
    Smoothing, Trajectory, VelocityStep, Warning, unwrap_angles,
};
use proptest::prelude::*;
use proptest::sample::select;

use crate::common::floors::{Tally, for_all};
use crate::{JOINT, assert_recovers, joint, map, sweep, ticks};

const ROWS: usize = 36;

fn number() -> impl Strategy<Value = f64> + Clone {
    let sizes = [
        0.0,
        5e-324,
        1e-310,
        1e-300,
        1e-150,
        0.3,
        1.0,
        1e150,
        1e300,
        f64::MAX,
        f64::INFINITY,
        f64::NAN,
    ];
    (select(sizes.to_vec()), select(vec![1.0, 1.0, -1.0])).prop_map(|(size, sign)| size * sign)
}

/// A sensible column, perhaps in a hostile unit and perhaps with hostile entries.
fn column(sensible: Vec<f64>) -> impl Strategy<Value = Vec<f64>> {
    let entries =
        prop_oneof![3 => Just(Vec::new()), 1 => prop::collection::vec((0..ROWS, number()), 1..3)];
    (prop_oneof![Just(1.0), number()], entries).prop_map(move |(unit, entries)| {
        let mut column = map(&sensible, |value| value * unit);
        entries.into_iter().for_each(|(row, value)| column[row] = value);
        column
    })
}

fn time() -> impl Strategy<Value = Vec<f64>> {
    column(ticks(ROWS as u32, 0.02))
}

fn velocity() -> impl Strategy<Value = Vec<f64>> {
    column(sweep(ROWS as i32))
}

fn effort() -> impl Strategy<Value = Vec<f64>> {
    column(map(&sweep(ROWS as i32), |v| (joint(v) + 0.01 * (1e3 * v).sin()) / 2.0))
}

fn fitter() -> impl Strategy<Value = Fitter> {
    let models = [CoulombViscous, Asymmetric, Stribeck, Dahl, LuGre].map(Fitter::new);
    let losses = select(vec![Loss::Squared, Loss::Squared, Loss::Huber, Loss::Tukey]);
    (select([&models[..], &[Fitter::automatic(); 2]].concat()), losses, 0..8, number()).prop_map(
        |(fitter, loss, option, value)| match option {
            0 => fitter.with_offset(),
            1 => fitter.with_inertia(),
            2 => fitter.with_free_shape(),
            3 => fitter.with_shape(value).unwrap_or(fitter),
            4 => fitter.with_minimum_speed(value).unwrap_or(fitter),
            _ => fitter.with_loss(loss),
        },
    )
}

#[track_caller]
fn assert_finite(numbers: &[f64]) {
    assert!(numbers.iter().all(|number| number.is_finite()), "{numbers:?}");
}

fn assert_finite_warnings(warnings: &[Warning]) {
    for warning in warnings {
        match *warning {
            Warning::UnequalDirections { rmse_ratio, .. } => assert_finite(&[rmse_ratio]),
            Warning::BreakawayExtrapolated { slowest_speed: speed, .. }
            | Warning::Standstill { speed, .. } => assert_finite(&[speed]),
            Warning::ThresholdMatters { lowest, highest, .. } => assert_finite(&[lowest, highest]),
            Warning::FollowsAcceleration { rmse_ratio: number, .. }
            | Warning::FollowsPosition { rmse_ratio: number, .. }
            | Warning::FollowsLoad { rmse_ratio: number, .. }
            | Warning::RunsDiffer { rmse_ratio: number, .. }
            | Warning::RatioAtBound { bound: number, .. }
            | Warning::FollowsSpeed { rmse_ratio: number, .. }
            | Warning::OneLoad { load: number, .. } => assert_finite(&[number]),
            Warning::DelayedEffort { rmse_ratio, delay: size, .. }
            | Warning::LaggingVelocity { rmse_ratio, lag: size, .. }
            | Warning::Hysteresis { rmse_ratio, distance: size, .. }
            | Warning::Ripple { rmse_ratio, period: size, .. }
            | Warning::Drift { rmse_ratio, change: size, .. } => assert_finite(&[rmse_ratio, size]),
            _ => {}
        }
    }
}

fn assert_finite_report(parameters: &[Estimate], score: &Score, warnings: &[Warning]) {
    for estimate in parameters {
        assert_finite(&[estimate.value, estimate.standard_error.unwrap_or_default()]);
        assert_finite(&estimate.interval.unwrap_or_default());
    }
    let shares = [
        score.r_squared,
        score.r_squared_positive,
        score.r_squared_negative,
        score.r_squared_ceiling,
    ];
    assert_finite(&shares.map(Option::unwrap_or_default));
    assert_finite(&[score.rmse]);
    assert_finite_warnings(warnings);
}

fn assert_fits_finitely(tally: &Tally, fitter: Fitter, samples: Result<Samples>) {
    let Some(samples) = tally.ok("samples", samples) else { return };
    for column in
        [Some(samples.velocity()), Some(samples.effort()), samples.time(), samples.acceleration()]
    {
        assert_finite(column.unwrap_or_default());
    }
    let cutoffs = [samples.velocity_cutoff(), samples.acceleration_cutoff()];
    assert_finite(&cutoffs.map(Option::unwrap_or_default));

    let Some(fit) = tally.ok("fit", fitter.fit(&samples)) else { return };
    assert!(fit.to_string().starts_with("model: "));
    assert_eq!(fit.score_on(&samples), Ok(fit.score));
    assert_finite(&tally.ok("prediction", fit.predict(&samples)).unwrap_or_default());
    assert!(fit.loaded_law().is_ok() && (fit.law().is_ok() || samples.load().is_some()), "{fit}");
    assert_finite(&[fitter.rest_speed(&samples).unwrap_or_default()]);
    assert_finite(&[fit.validate(&samples).unwrap_or_default().rmse]);
    assert_finite(&fit.speed_range);
    assert_finite_report(&fit.parameters, &fit.score, &fit.warnings);
}

#[test]
fn extreme_units_still_give_the_answer() {
    let velocity = sweep(40);
    for unit in [1e-280, 1e280] {
        let samples =
            Samples::new(&map(&velocity, |v| v * unit), &map(&velocity, |v| joint(v) * unit));
        let fit = Fitter::automatic().fit(&samples.unwrap()).unwrap();
        assert_recovers(&fit, &JOINT.map(|(name, value)| (name, value * unit))[..3], 1e-8);
        assert_recovers(&fit, &JOINT[3..], 1e-8);
    }
}

#[test]
fn steady() {
    let floors = [("fit", 23.0), ("prediction", 23.0), ("samples", 50.0)];
    let cases = (fitter(), velocity(), effort(), column(vec![0.5; ROWS]), 0..3);
    for_all(1500, &floors, cases, |tally, (fitter, v, effort, extra, role)| {
        let samples = Samples::new(&v, &effort).and_then(|samples| match role {
            0 => samples.with_weights(&extra),
            1 => samples.with_regressor("extra", &extra),
            _ => Ok(samples),
        });
        assert_fits_finitely(tally, fitter, samples);
        Ok(())
    });
}

#[test]
fn trajectories() {
    let floors = [("fit", 12.0), ("prediction", 12.0), ("samples", 18.0)];
    let cases = (fitter(), time(), velocity(), effort(), 0..6, number());
    for_all(1500, &floors, cases, |tally, (fitter, t, x, effort, option, value)| {
        let log = if option % 2 == 0 {
            Trajectory::from_positions(&t, &x, &effort)
        } else {
            Trajectory::from_velocities(&t, &x, &effort)
        };
        let samples = log.and_then(|log| match option / 2 {
            0 => log.with_smoothing(Smoothing::Cutoff(value))?.samples(),
            1 => log.with_trim(value)?.with_smoothing(Smoothing::Off)?.samples(),
            _ => log.samples(),
        });
        assert_fits_finitely(tally, fitter, samples);
        Ok(())
    });
}

#[test]
fn model_selections() {
    let floors = [("selection", 10.0), ("delay and ripple", 5.0)];
    let smooth = column(map(&ticks(ROWS as u32, 0.2), f64::cos));
    let cases = (fitter(), time(), velocity(), smooth, effort());
    for_all(300, &floors, cases, |tally, (fitter, t, x, v, effort)| {
        let log = Trajectory::from_velocities(&t, &v, &effort).and_then(|log| log.with_trim(0.0));
        let Ok(samples) = log.and_then(|log| log.samples()?.with_position(&x)) else {
            return Ok(());
        };
        for fit in [
            tally.ok("selection", fitter.select_model(&samples).map(|found| found.fit)),
            tally.ok("delay and ripple", fitter.with_delay().with_ripple().fit(&samples)),
        ] {
            fit.inspect(|fit| assert_finite_report(&fit.parameters, &fit.score, &fit.warnings));
        }
        Ok(())
    });
}

#[test]
fn dwells() {
    let floors = [("dwells", 33.0), ("fit", 29.0), ("prediction", 29.0), ("samples", 33.0)];
    let cases = (column([[0.3; 12], [-0.6; 12], [0.9; 12]].concat()), effort(), 0..4, number());
    for_all(1500, &floors, cases, |tally, (v, effort, option, value)| {
        let log = DwellLog::new(&v, &effort).and_then(|log| match option {
            0 => log.with_command(&v)?.with_settling(Settling::Rows(value as usize)),
            1 => log.with_settling(Settling::Share(value)),
            2 => log.with_spike_limit(value),
            _ => Ok(log),
        });
        let dwells = log.clone().and_then(|log| log.dwells()).unwrap_or_default();
        tally.count("dwells", !dwells.is_empty());
        for dwell in dwells {
            assert_finite(&[dwell.velocity, dwell.effort, dwell.effort_deviation]);
        }
        assert_fits_finitely(tally, Fitter::automatic(), log.and_then(|log| log.samples()));
        Ok(())
    });
}

#[test]
fn ramps() {
    let floors = [("breakaway", 13.0)];
    let cases = (time(), column([[0.0; 18], [1.0; 18]].concat()), time(), number());
    for_all(1500, &floors, cases, |tally, (t, v, effort, threshold)| {
        let found = EffortRamp::new(&t, &v, &effort)
            .and_then(|ramp| ramp.with_threshold(threshold).unwrap_or(ramp).breakaway());
        if let Some(found) = tally.ok("breakaway", found) {
            let error = found.standard_error.unwrap_or_default();
            assert_finite(&[found.level, error, found.threshold, found.ramp_rate]);
            for start in &found.starts {
                assert_finite(&[start.time, start.effort, start.ramp_rate]);
            }
            assert_finite_warnings(&found.warnings);
        }
        Ok(())
    });
}

#[test]
fn velocity_steps() {
    let floors = [("fit", 9.0), ("prediction", 6.0)];
    let load_point = column(map(&ticks(ROWS as u32, 0.01), |t| t.max(3.0 * t - 0.2)));
    let friction = column(map(&ticks(ROWS as u32, 1.0), |k| {
        0.6 + 0.01 * (k - 10.0).max(0.0) * (2.0 - k / 5.0).exp()
    }));
    let cases = (time(), load_point, friction, number());
    for_all(80, &floors, cases, |tally, (t, load_point, friction, later)| {
        let fit = VelocityStep::new(&t, &load_point, &friction).and_then(|step| step.fit());
        if let Some(fit) = tally.ok("fit", fit) {
            assert_finite(&tally.ok("prediction", fit.predict(&[later])).unwrap_or_default());
            assert_finite(&[fit.step_time, fit.velocities[0], fit.velocities[1]]);
            assert_finite_report(&fit.parameters, &fit.score, &fit.warnings);
        }
        Ok(())
    });
}

#[test]
fn runs_with_loads_and_positions() {
    let floors = [("fit", 3.0), ("prediction", 3.0), ("samples", 5.0)];
    let cases = (fitter(), time(), velocity(), effort(), time(), velocity(), 0..4);
    for_all(1000, &floors, cases, |tally, (fitter, t, v, effort, load, angle, option)| {
        let run = |effort: &[f64]| {
            let samples = match option / 2 {
                0 => Samples::new(&v, effort)?,
                _ => Trajectory::from_velocities(&t, &v, effort)?.samples()?,
            };
            samples.with_load(&load)?.with_position(&unwrap_angles(&angle, 1.5)?)
        };
        let samples =
            run(&effort).and_then(|first| Samples::join([first, run(&map(&effort, |e| e + 0.3))?]));
        let fitter = if option % 2 == 0 { fitter.with_offset() } else { fitter.without_load() };
        assert_fits_finitely(tally, fitter, samples);
        Ok(())
    });
}

#[test]
fn recorded_drives() {
    let load_point = column(map(&ticks(ROWS as u32, 0.01), |t| t.max(3.0 * t - 0.2).min(0.5)));
    let friction = column(map(&ticks(ROWS as u32, 1.0), |k| {
        0.6 + 0.01 * (k - 10.0).max(0.0) * (2.0 - k / 5.0).exp()
    }));
    for_all(50, &[("fit", 5.0)], (time(), load_point, friction), |tally, (t, x, friction)| {
        let fit = RecordedDrive::new(&t, &x, &friction).and_then(|record| record.fit());
        if let Some(fit) = tally.ok("fit", fit) {
            assert_finite(&fit.predict(&t).unwrap());
            assert_finite_report(&fit.parameters, &fit.score, &fit.warnings);
        }
        Ok(())
    });
}
