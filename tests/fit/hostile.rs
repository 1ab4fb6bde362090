//! Whatever the numbers, each entry point gives an error or a finite result.

use std::fmt::Debug;

use friction_models::Result;
use friction_models::fit::FrictionModel::*;
use friction_models::fit::{
    DwellLog, EffortRamp, Fitter, Loss, Samples, Settling, Smoothing, Trajectory, VelocityStep,
};
use proptest::prelude::*;
use proptest::sample::select;

use crate::{JOINT, assert_recovers, joint, map, seeded, sweep, ticks};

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
fn assert_finite(result: Result<impl Debug>) {
    if let Ok(value) = result {
        let text = format!("{value:?}");
        assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
    }
}

fn assert_fits_finitely(fitter: Fitter, samples: Result<Samples>) {
    let Ok(samples) = samples else { return };
    let Ok(fit) = fitter.fit(&samples) else { return };
    assert!(fit.to_string().starts_with("model: "));
    assert_eq!(fit.score_on(&samples), Ok(fit.score));
    assert_finite(fit.predict(&samples));
    assert!(fit.law().is_ok(), "{fit}");
    assert_finite(Ok(fit));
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

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn steady(fitter in fitter(), v in velocity(), effort in effort(), extra in column(vec![0.5; ROWS]), role in 0..3) {
        let samples = Samples::new(&v, &effort).and_then(|samples| match role {
            0 => samples.with_weights(&extra),
            1 => samples.with_regressor("extra", &extra),
            _ => Ok(samples),
        });
        assert_fits_finitely(fitter, samples);
    }

    #[test]
    fn trajectories(fitter in fitter(), t in time(), x in velocity(), effort in effort(), option in 0..6, value in number()) {
        let log = if option % 2 == 0 { Trajectory::from_positions(&t, &x, &effort) } else { Trajectory::from_velocities(&t, &x, &effort) };
        let samples = log.and_then(|log| match option / 2 {
            0 => log.with_smoothing(Smoothing::Cutoff(value))?.samples(),
            1 => log.with_trim(value)?.with_smoothing(Smoothing::Off)?.samples(),
            _ => log.samples(),
        });
        assert_finite(samples.clone());
        assert_fits_finitely(fitter, samples);
    }

    #[test]
    fn dwells(v in column([[0.3; 12], [-0.6; 12], [0.9; 12]].concat()), effort in effort(), option in 0..4, value in number()) {
        let log = DwellLog::new(&v, &effort).and_then(|log| match option {
            0 => log.with_command(&v)?.with_settling(Settling::Rows(value as usize)),
            1 => log.with_settling(Settling::Share(value)),
            2 => log.with_spike_limit(value),
            _ => Ok(log),
        });
        assert_finite(log.clone().and_then(|log| log.dwells()));
        assert_fits_finitely(Fitter::automatic(), log.and_then(|log| log.samples()));
    }

    #[test]
    fn ramps(t in time(), v in column([[0.0; 18], [1.0; 18]].concat()), effort in time(), threshold in number()) {
        assert_finite(EffortRamp::new(&t, &v, &effort).and_then(|ramp| ramp.with_threshold(threshold).unwrap_or(ramp).breakaway()));
    }
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn velocity_steps(
        t in time(),
        load_point in column(map(&ticks(ROWS as u32, 0.01), |t| t.max(3.0 * t - 0.2))),
        friction in column(map(&ticks(ROWS as u32, 1.0), |k| 0.6 + 0.01 * (k - 10.0).max(0.0) * (2.0 - k / 5.0).exp())),
        later in number(),
    ) {
        let fit = VelocityStep::new(&t, &load_point, &friction).and_then(|step| step.fit());
        assert_finite(fit.clone().and_then(|fit| fit.predict(&[later])));
        assert_finite(fit);
    }
}
