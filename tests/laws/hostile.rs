//! Hostile numbers at every entry point: no hang, no panic, and no NaN from finite input whose
//! true answer is finite. A floor on each entry point's successes keeps it from refusing
//! everything.

use crate::common::floors::{Tally, for_all};
use friction_models::friction::ElasticCoulomb;
use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use friction_models::{
    BrownMcPhee, Coords, Drake, Error, Impulse, Run, Simscape, Square, StateJacobians, Tabulated,
};
use proptest::array::{uniform, uniform2};
use proptest::prelude::*;
use proptest::sample::select;

fn size() -> impl Strategy<Value = f64> + Clone {
    prop_oneof![
        select(vec![0.0, -0.0, 5e-324, 1e-310, 1e-300, 1e-160, 1e160, 1e300]),
        select(vec![1e-9, 1e-3, 0.3, 1.0, 7.0, 1e9])
    ]
}

/// Mostly what a constructor accepts.
fn parameter() -> impl Strategy<Value = f64> + Clone {
    prop_oneof![60 => size(), 1 => select(vec![-1.0, f64::INFINITY, f64::NAN])]
}

fn input() -> impl Strategy<Value = f64> + Clone {
    prop_oneof![12 => size(), 12 => size().prop_map(|size| -size), 1 => select(vec![f64::INFINITY, f64::NEG_INFINITY, f64::NAN])]
}

fn finite(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_finite())
}

fn no_nan(values: &[f64]) -> bool {
    !values.iter().any(|value| value.is_nan())
}

/// Whether no product of these numbers or their reciprocals, each used once, overflows. Past
/// that, terms of both signs may be infinite, and the true answer need not be finite.
fn in_range(values: &[f64]) -> bool {
    values.iter().filter(|value| **value != 0.0).map(|value| value.abs().log10().abs()).sum::<f64>()
        < 305.0
}

fn curve<V: Coords<f64>>(p: [f64; 8], axes: usize) -> Result<Stribeck<f64, V>, Error> {
    let (kinetic, breakaway) =
        (V::from_axes(axes, |i| p[i].min(p[i + 2])), V::from_axes(axes, |i| p[i].max(p[i + 2])));
    Stribeck::new(breakaway, kinetic, p[4])?.with_shape(p[5])
}

fn memoryless<V: Coords<f64>>(
    p: [f64; 8],
    axes: usize,
    transition: Transition,
) -> impl Iterator<Item = (&'static str, Option<Box<dyn Law<f64, V>>>)> {
    fn boxed<V: Coords<f64>>(
        law: Result<impl Law<f64, V> + 'static, Error>,
    ) -> Option<Box<dyn Law<f64, V>>> {
        law.ok().map(|law| Box::new(law) as _)
    }
    let (limits, widths) = (V::from_axes(axes, |i| p[i]), V::from_axes(axes, |i| p[6 + i]));
    let (high, low) = (p[0].max(p[1]), p[0].min(p[1]));
    let laws = [
        boxed(Coulomb::new(limits.clone()).and_then(|law| {
            law.with_transition(transition).with_transition_velocities(widths.clone())
        })),
        boxed(
            curve(p, axes)
                .and_then(|law| law.with_transition(transition).with_transition_velocities(widths)),
        ),
        boxed(Viscous::new(limits)),
        boxed(Simscape::new(high, low, p[2])),
        boxed(Drake::new(high, low, p[2])),
        boxed(BrownMcPhee::new(high, low, p[2])),
        boxed(
            Tabulated::new([low, high], [p[2], p[3]])
                .and_then(|law| law.with_transition_velocity(p[4])),
        ),
    ];
    let names =
        ["Coulomb", "Stribeck", "Viscous", "Simscape", "Drake", "Brown-McPhee", "Tabulated"];
    names.into_iter().zip(laws)
}

fn check_memoryless<V: Coords<f64>>(
    tally: &Tally,
    p: [f64; 8],
    transition: Transition,
    velocity: V,
    load: f64,
) {
    let v = velocity.components();
    for (name, law) in memoryless::<V>(p, v.len(), transition) {
        let Some(law) = law else { continue };
        let (force, jacobian) =
            (law.force_under(velocity.clone(), load), law.jacobian_under(velocity.clone(), load));
        let power = law.dissipated_power_under(velocity.clone(), load);
        if finite(v) && load.is_finite() {
            let place = if v.len() == 1 { "" } else { " in a plane" };
            tally.count(&format!("{name}{place}"), finite(force.components()));
            assert!(
                no_nan(force.components()) && power >= 0.0,
                "{name} of {p:?} at {v:?}: {force:?}, {power}"
            );
            assert!(
                no_nan(jacobian.entries()) || !in_range(&[&p, v].concat()),
                "{name}: {jacobian:?}"
            );
            let potential = law.dissipation_potential_under(velocity.clone(), load);
            assert!(potential.is_none_or(|value| value >= 0.0), "{name}: {potential:?}");
            assert_eq!(
                law.try_force_under(velocity.clone(), load).is_ok(),
                finite(force.components())
            );
        }
        assert!(no_nan(v) || !no_nan(force.components()), "{name} hides a NaN");
    }
}

fn check_stateful<V: Coords<f64>>(
    tally: &Tally,
    name: &str,
    law: Result<impl StatefulLaw<f64, V>, Error>,
    p: &[f64],
    history: &[(V, f64, f64)],
) {
    let Ok(law) = law else { return };
    let (mut state, mut seen) = (law.rest_state(), p.to_vec());
    let is_integrated = ["Nagata", "parking tyre"].contains(&name);
    for (step, (velocity, load, dt)) in history.iter().enumerate() {
        let (v, states) = (velocity.components(), state.components().len());
        seen.extend([v, &[*load, *dt]].concat());
        let mut blocks = [states * states, states * v.len(), states * v.len(), v.len() * v.len()]
            .map(|length| vec![0.0; length]);
        let [rate_by_state, rate_by_velocity, force_by_state, force_by_velocity] = &mut blocks;
        law.jacobians(
            state.components(),
            v,
            *load,
            StateJacobians { rate_by_state, rate_by_velocity, force_by_state, force_by_velocity },
        );
        let (mut rate, mut force) = (state.components().to_vec(), v.to_vec());
        law.rates(state.components(), v, *load, &mut rate, &mut force);
        let mut body = Body::new(1.0, V::from_axes(v.len(), |_| 0.0)).unwrap();
        // Two cases skip the body. Its solver calls the law's step hundreds of times, which takes
        // seconds where that step is integrated. And in a plane, against a tyre's damping of 1e160,
        // it finds no velocity and returns NaN.
        let coupled = (!is_integrated && (name != "tyre" || p[7] < 1e100))
            .then(|| body.step_stateful(&law, &mut state.clone(), velocity.clone(), *dt));
        let (stepped, steady) = (
            law.step_under(&mut state, velocity.clone(), *load, *dt),
            law.steady_state(velocity.clone()),
        );
        if !finite(&seen) || *dt < 0.0 {
            return;
        }
        // A step with no closed form gives up with NaN where extreme parameters defeat its
        // integrator. The rates have no such excuse.
        if is_integrated && !no_nan(state.components()) {
            assert!(!no_nan(stepped.components()), "{name} hides a NaN");
            let outputs = [rate, force, blocks.concat()].concat();
            assert!(no_nan(&outputs) || !in_range(&seen), "{name}: {outputs:?}");
            return;
        }
        // A rate-and-state state is a logarithm, and only as bounded as its parameters.
        if law.sliding_start().is_none() {
            assert!(
                finite(state.components()) && finite(steady.components()),
                "{name}: {state:?}, {steady:?}"
            );
        }
        if in_range(&seen) {
            let outputs = [
                state.components(),
                stepped.components(),
                coupled.as_ref().map_or(&[], V::components),
                &rate,
                &force,
                &blocks.concat(),
            ]
            .concat();
            assert!(no_nan(&outputs), "{name}: {outputs:?}");
            tally.count(name, step == 0);
        }
    }
}

fn bristles<V: Coords<f64>>(p: [f64; 8], axes: usize) -> Result<LuGre<f64, V>, Error> {
    LuGre::new(curve(p, axes)?, p[6])?
        .with_bristle_damping(p[7])?
        .with_viscous(p[1])?
        .with_damping_velocity(p[3].max(1e-3))
}

const EVOLUTIONS: [&str; 4] = ["aging", "slip", "Perrin-Rice-Zheng", "Nagata"];

fn rock(p: [f64; 8], evolution: usize) -> Result<RateState<f64>, Error> {
    let evolutions: [_; EVOLUTIONS.len()] = [
        Evolution::Aging,
        Evolution::Slip,
        Evolution::PerrinRiceZheng,
        Evolution::Nagata { stress_weakening: p[5] },
    ];
    RateState::new(RateStateParameters {
        reference_friction: p[0],
        reference_velocity: p[1],
        direct_effect: p[2],
        evolution_effect: p[3],
        slip_distance: p[4],
    })?
    .with_evolution(evolutions[evolution])
}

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
fn laws_without_memory() {
    let floors = [
        ("Brown-McPhee", 60.0),
        ("Brown-McPhee in a plane", 58.0),
        ("Coulomb", 60.0),
        ("Coulomb in a plane", 47.0),
        ("Drake", 60.0),
        ("Drake in a plane", 58.0),
        ("Simscape", 60.0),
        ("Simscape in a plane", 58.0),
        ("Stribeck", 44.0),
        ("Stribeck in a plane", 35.0),
        ("Tabulated", 53.0),
        ("Tabulated in a plane", 50.0),
        ("Viscous", 70.0),
        ("Viscous in a plane", 64.0),
    ];
    let transition = select(vec![Transition::Linear, Transition::Polynomial, Transition::Tanh]);
    let cases = (uniform(parameter()), uniform2(input()), input(), transition);
    for_all(3000, &floors, cases, |tally, (p, v, load, transition)| {
        check_memoryless(tally, p, transition, v[0], load);
        check_memoryless(tally, p, transition, v, load);
        Ok(())
    });
}

fn check_laws_with_memory(
    floors: &[(&str, f64)],
    parameter: BoxedStrategy<f64>,
    input: BoxedStrategy<f64>,
) {
    let history = prop::collection::vec((uniform2(input.clone()), input, parameter.clone()), 1..4);
    let cases = (uniform(parameter), history, 0..EVOLUTIONS.len());
    for_all(3000, floors, cases, |tally, (p, history, evolution)| {
        let line: Vec<_> = history.iter().map(|&(v, load, dt)| (v[0], load, dt)).collect();
        check_stateful(tally, "LuGre in a plane", bristles(p, 2), &p, &history);
        let tyre = bristles(p, 2).and_then(|law| Ok(Tyre::new(law, p[5])?.rolling_at(p[1])));
        check_stateful(tally, "tyre", tyre, &p, &history);
        let tyre = bristles(p, 2).and_then(|law| {
            let tyre = Tyre::new(law, p[5])?.with_slip_stiffness([p[6], p[3]])?;
            Ok(tyre.with_elastic_share(p[4] / (1.0 + p[4]))?.rolling_at(p[1]))
        });
        check_stateful(tally, "parking tyre", tyre, &p, &history);
        for (kind, damping) in [("elastic", 0.0), ("damped elastic", p[3])] {
            let grain = |limits| ElasticCoulomb::new(limits, p[2])?.with_damping(damping);
            check_stateful(
                tally,
                &format!("{kind} ellipse"),
                grain([p[0], p[1]]),
                &p[..4],
                &history,
            );
            check_stateful(tally, &format!("{kind} circle"), grain([p[0]; 2]), &p[..4], &history);
            let law = ElasticCoulomb::new(p[0], p[2]).and_then(|law| law.with_damping(damping));
            check_stateful(tally, kind, law, &p[..4], &line);
        }
        check_stateful(tally, "LuGre", bristles(p, 1), &p, &line);
        let dahl = Dahl::new(p[0], p[1]).and_then(|law| law.with_shape(p[2]));
        check_stateful(tally, "Dahl", dahl, &p[..3], &line);
        let elastic =
            bristles(p, 1).and_then(|law| ElastoPlastic::new(law, 0.7 * p[0].min(p[2]) / p[6]));
        check_stateful(tally, "elasto-plastic", elastic, &p, &line);
        let maxwell =
            curve(p, 1).and_then(|curve| MaxwellSlip::new(curve, [p[1], p[3]], [0.25, 0.75], p[6]));
        check_stateful(tally, "Maxwell slip", maxwell, &p, &line);
        let name = EVOLUTIONS[evolution];
        // The slip law's slope is infinite at rest.
        let moving: Vec<_> =
            line.into_iter().filter(|step| name != "slip" || step.0 != 0.0).collect();
        let law = rock(p, evolution).map(RateState::with_regularization);
        check_stateful(tally, name, law, &p[..if name == "Nagata" { 6 } else { 5 }], &moving);
        Ok(())
    });
}

/// Few of these cases are [`in_range`] for a law with many parameters, hence the low floors.
#[test]
fn laws_with_memory() {
    let floors = [
        ("LuGre in a plane", 0.05),
        ("LuGre", 0.1),
        ("tyre", 0.05),
        ("parking tyre", 0.05),
        ("elastic", 3.0),
        ("elastic circle", 1.5),
        ("elastic ellipse", 1.5),
        ("damped elastic", 3.0),
        ("damped elastic circle", 1.5),
        ("damped elastic ellipse", 1.5),
        ("Dahl", 6.0),
        ("elasto-plastic", 0.1),
        ("Maxwell slip", 0.1),
        ("aging", 0.2),
        ("slip", 0.2),
        ("Perrin-Rice-Zheng", 0.2),
        ("Nagata", 0.1),
    ];
    check_laws_with_memory(&floors, parameter().boxed(), input().boxed());
}

#[test]
fn laws_with_memory_among_mostly_ordinary_numbers() {
    let floors = [
        ("LuGre in a plane", 41.0),
        ("LuGre", 47.0),
        ("tyre", 41.0),
        ("parking tyre", 35.0),
        ("elastic", 55.0),
        ("elastic circle", 50.0),
        ("elastic ellipse", 50.0),
        ("damped elastic", 55.0),
        ("damped elastic circle", 50.0),
        ("damped elastic ellipse", 50.0),
        ("Dahl", 62.0),
        ("elasto-plastic", 47.0),
        ("Maxwell slip", 45.0),
        ("aging", 14.0),
        ("slip", 14.0),
        ("Perrin-Rice-Zheng", 14.0),
        ("Nagata", 12.0),
    ];
    let parameter = prop_oneof![5 => 0.1..3.0, 1 => parameter()];
    let input = prop_oneof![5 => -3.0..3.0, 1 => input()];
    check_laws_with_memory(&floors, parameter.boxed(), input.boxed());
}

#[test]
fn contacts() {
    let floors = [
        ("body", 26.0),
        ("coupled impulse", 26.0),
        ("impulse", 49.0),
        ("resolve", 16.0),
        ("turned resolve", 15.0),
    ];
    let cases = (uniform(parameter()), uniform(input()), uniform(parameter()), any::<bool>());
    for_all(3000, &floors, cases, |tally, (p, inputs, [w0, w1, dt], turned)| {
        let [v0, v1, f0, f1, load, coupling] = inputs;
        let is_valid =
            finite(&[v0, v1, f0, f1, load, w0, w1, dt]) && w0 > 0.0 && w1 > 0.0 && dt >= 0.0;
        let must_succeed = is_valid && in_range(&[&p[..], &[f0, f1, load, w0, w1, dt]].concat());
        let check = |name, outcome: Result<Impulse<[f64; 2]>, Error>, must_succeed: bool| {
            tally.count(name, outcome.is_ok());
            match outcome {
                Ok(hit) => assert!(finite(&[hit.impulse, hit.velocity].concat()), "{name}"),
                Err(error) => assert!(!must_succeed, "{name}: {error}"),
            }
        };
        if let Ok(law) = Coulomb::new([p[0], p[1]]) {
            let solve = |coupling| law.impulse([f0, f1], &[[w0, coupling], [coupling, w1]], load);
            check("impulse", solve(0.0), must_succeed);
            // The coupling may leave the matrix indefinite.
            check("coupled impulse", solve(coupling), false);
        }
        let frame = if turned { [[0.6, 0.8], [-0.8, 0.6]] } else { [[1.0, 0.0], [0.0, 1.0]] };
        if let Ok(law) =
            curve(p, 2).and_then(|law| law.plus(Viscous::new([p[6], p[7]])?).rotated(frame))
        {
            let step = ContactStep {
                previous_velocity: [v0, v1],
                free_velocity: [f0, f1],
                inverse_mass: [[w0, 0.0], [0.0, w0]],
                load,
                dt,
            };
            check(
                if turned { "turned resolve" } else { "resolve" },
                law.resolve(&step),
                must_succeed,
            );
            if let Ok(mut body) =
                Body::new(w1, [v0, v1]).and_then(|body| body.with_normal_load(load))
            {
                let friction = tally.ok("body", body.try_step(&law, [f0, f1], dt));
                prop_assert!(friction.is_none_or(|friction| no_nan(&friction)));
                prop_assert!(finite(&[body.position(), body.velocity()].concat()));
            }
        }
        Ok(())
    });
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
