//! Runs of the spring-block and the slider, and the spring-block's design figures.

use friction_models::prelude::*;
use friction_models::{Coords, Error, Run};
use proptest::array::uniform;
use proptest::prelude::*;

use super::{EVOLUTIONS, bristles, curve, finite, in_range, input, no_nan, parameter, rock};
use crate::common::floors::{Tally, for_all};

#[track_caller]
fn check_run<V: Coords<f64>>(
    tally: &Tally,
    name: &str,
    run: Result<Run<f64, V>, Error>,
    numbers: &[f64],
) {
    let Some(run) = tally.ok(name, run) else { return };
    let (_, energy) = (run.cycle(), run.energy());
    assert!(run.events().is_sorted_by_key(|event| event.time));
    for at in run.samples(3) {
        let values =
            [at.position, at.velocity, at.drive_position, at.spring_force, at.friction_force]
                .map(|v| v.components().to_vec())
                .concat();
        assert!(no_nan(&values), "{values:?} at {} from {numbers:?}", at.time);
    }
    assert!(!in_range(&[numbers, numbers].concat()) || !energy.imbalance().is_nan(), "{energy:?}");
}

#[test]
fn simulations() {
    let floors = [
        ("LuGre", 4.0),
        ("closed form", 13.0),
        ("critical velocity, curve", 16.0),
        ("critical velocity, two levels", 18.0),
        ("driven", 2.0),
        ("estimate, curve", 14.0),
        ("estimate, two levels", 14.0),
        ("in a plane", 11.0),
        ("integrated", 11.0),
        ("rate-and-state", 1.0),
        ("slider", 20.0),
        ("stability, curve", 15.0),
        ("stability, two levels", 15.0),
    ];
    let cases = (uniform(parameter()), uniform(parameter()), uniform(input()), 0..EVOLUTIONS.len());
    for_all(400, &floors, cases, |tally, (p, parameters, inputs, evolution)| {
        let [mass, stiffness, damping, duration] = parameters;
        let [drive, across, position, velocity, load] = inputs;
        let numbers = [&p[..], &parameters, &inputs].concat();
        let line = SpringBlock::new(mass, stiffness, drive).and_then(|block| {
            let block = block.with_damping(damping)?.with_normal_load(load)?;
            let block = block.with_initial_position(position)?.with_initial_velocity(velocity)?;
            Ok(block.with_event_limit(200).with_step_limit(200))
        });
        if let (Ok(block), Ok(law)) = (line, curve::<f64>(p, 1)) {
            let check = |name, run| check_run(tally, name, run, &numbers);
            let levels = StaticKinetic::new(*law.breakaway(), *law.kinetic())?;
            let swaying = Drive::from_fn(|time: f64| drive * time.cos());
            check("closed form", block.simulate(&levels, duration));
            check("integrated", block.simulate(&law, duration));
            check("driven", block.simulate_with(&law, &swaying, duration));
            check("LuGre", bristles(p, 1).and_then(|law| block.simulate_stateful(&law, duration)));
            check(
                "rate-and-state",
                rock(p, evolution).and_then(|law| block.simulate_stateful(&law, duration)),
            );
            let laws: [(_, &dyn DryLaw<f64>); 2] = [("two levels", &levels), ("curve", &law)];
            for (name, law) in laws {
                let speed =
                    tally.ok(&format!("critical velocity, {name}"), block.critical_velocity(law));
                prop_assert!(speed.is_none_or(|speed| finite(speed.as_slice())));
                let found = tally.ok(&format!("stability, {name}"), block.stability(law));
                prop_assert!(found.is_none_or(|at| finite(&[at.net_damping, at.growth_rate])));
                let cycle = tally.ok(&format!("estimate, {name}"), block.estimate(law));
                prop_assert!(cycle.is_none_or(|at| no_nan(&[at.period, at.frequency, at.jump])));
            }
        }
        if let (Ok(block), Ok(law)) =
            (SpringBlock::new(mass, stiffness, [drive, across]), curve(p, 2))
        {
            let run = block.with_step_limit(200).simulate(&law, duration);
            check_run(tally, "in a plane", run, &numbers);
        }
        if let Ok(law) = rock(p, evolution) {
            prop_assert!(law.critical_stiffness() >= 0.0);
            let run = Slider::new(stiffness, drive)
                .and_then(|slider| slider.with_step_limit(200).simulate(&law, duration));
            for at in tally.ok("slider", run).iter().flat_map(|run| run.samples(3)) {
                prop_assert!(no_nan(&[at.friction, at.position, at.velocity, at.state]));
            }
        }
        Ok(())
    });
}
