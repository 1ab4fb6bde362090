//! Several runs in one fit.

use friction_models::fit::FrictionModel::{CoulombViscous, Dahl, LuGre};
use friction_models::fit::Parameter::*;
use friction_models::fit::{Fitter, Samples, Trajectory, Warning};

use crate::rig::Rig;
use crate::{assert_recovers, map, noise, sweep, ticks, warns};

#[test]
fn memory_and_derivatives_start_afresh_after_a_restart_a_pause_or_a_join() {
    for model in [Dahl, LuGre] {
        let (rig, mut noise) = (Rig::random(model, 3), noise(1, 0.0));
        let [first, second] = [(0.0, 0.0), (7.3, 0.4)].map(|(start, offset)| {
            let time = map(&ticks(1000, 0.002), |t| start + t);
            let effort = map(&rig.friction(&time), |e| e + offset - 0.1 + 5e-4 * noise());
            [map(&time, |t| rig.motion(t, 0) + offset), effort, time]
        });
        let samples = |[position, effort, time]: &[Vec<f64>; 3]| {
            Trajectory::from_positions(time, position, effort)
                .unwrap()
                .with_trim(0.02)
                .unwrap()
                .samples()
                .unwrap()
        };
        let paused = [0, 1, 2].map(|k| [&first[k][..], &second[k]].concat());
        let restarted = [paused[0].clone(), paused[1].clone(), first[2].repeat(2)];
        let joined = Samples::join([samples(&first), samples(&second)]).unwrap();
        for samples in [samples(&paused), samples(&restarted), joined] {
            assert_eq!(samples.runs(), [0..1000, 1000..2000]);
            let fit = Fitter::new(model).with_offset().fit(&samples).unwrap();
            assert_recovers(&fit, &rig.truth(), 0.02);
            assert_recovers(&fit, &[(Offset, -0.1), (RunOffset(1), 0.4)], 0.01);
            assert!(fit.score.rmse < 1e-3, "{fit}");
        }
    }
}

#[test]
fn a_burst_of_lost_rows_keeps_the_memory() {
    let (rig, time) = (Rig::random(Dahl, 3), ticks(2000, 0.002));
    let columns = [map(&time, |t| rig.motion(t, 0)), rig.friction(&time), time];
    let [position, effort, time] = columns.map(|all| [&all[..900], &all[910..]].concat());
    let samples = Trajectory::from_positions(&time, &position, &effort).unwrap().samples().unwrap();
    assert_eq!(samples.runs().len(), 1);
    assert_recovers(&Fitter::new(Dahl).fit(&samples).unwrap(), &rig.truth(), 1e-3);
}

fn steady(velocity: &[f64], offset: f64, seed: u64) -> Samples {
    let mut noise = noise(seed, 0.0);
    Samples::new(velocity, &map(velocity, |v| v.signum() + 0.5 * v + offset + 0.01 * noise()))
        .unwrap()
}

#[test]
fn runs_get_offsets_only_where_they_differ_and_can_be_told_from_friction() {
    let (both, fitter) = (sweep(100), Fitter::new(CoulombViscous).with_offset());
    let fit =
        |fitter: Fitter, runs: [Samples; 2]| fitter.fit(&Samples::join(runs).unwrap()).unwrap();
    assert_eq!(
        fit(fitter, [steady(&both, 0.2, 1), steady(&both, 0.2, 2)]).value(RunOffset(1)),
        None
    );

    let differing = || [steady(&both, 0.2, 1), steady(&both, 0.5, 2)];
    let apart = fit(fitter, differing());
    assert_recovers(&apart, &[(Offset, 0.2), (RunOffset(1), 0.3)], 0.02);
    assert!(apart.to_string().contains("offset_of_run_2"));
    let alike = Samples::join([steady(&both, 0.2, 3), steady(&both, 0.2, 4)]).unwrap();
    assert!(apart.validate(&alike).unwrap().rmse < 0.012);
    assert!(warns!(fit(Fitter::automatic(), differing()), Warning::RunsDiffer { .. }));

    let [there, back] = [1.0, -1.0].map(|sign| map(&both, |v| sign * v.abs()));
    let one_way_each = fit(fitter, [steady(&there, 0.2, 1), steady(&back, 0.2, 2)]);
    assert_recovers(&one_way_each, &[(Kinetic, 1.0), (Offset, 0.2)], 0.02);
}

#[test]
fn runs_must_have_the_same_columns() {
    let (velocity, time) = (sweep(6), ticks(6, 1.0));
    let plain = || steady(&velocity, 0.0, 1);
    for (other, cause) in [
        (plain().with_load(&time), "a load in some"),
        (plain().with_regressor("gravity", &time), "the same regressors"),
        (
            Trajectory::from_velocities(&time, &velocity, &velocity).unwrap().samples(),
            "time and motion",
        ),
    ] {
        assert!(Samples::join([plain(), other.unwrap()]).unwrap_err().to_string().contains(cause));
    }
    assert!(Samples::join([]).unwrap_err().to_string().contains("runs is empty"));
    let ignored = steady(&velocity, 9.0, 1).with_weights(&[0.0; 6]).unwrap();
    let joined = Samples::join([plain(), ignored]).unwrap();
    assert_eq!(Fitter::automatic().fit(&joined).unwrap().counted_rows(&joined), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn rows_out_of_order_are_no_restart() {
    let mut time = ticks(40, 1.0);
    time.swap(20, 21);
    let error = Trajectory::from_positions(&time, &time, &time).unwrap_err();
    assert!(error.to_string().starts_with("time[21] is 20.0"));
}
