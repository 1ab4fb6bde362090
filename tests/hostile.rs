//! Hostile numbers at every entry point: no hang, no panic, and no NaN from finite input whose
//! true answer is finite.

mod common;

use common::seeded;
use friction_models::prelude::*;
use friction_models::{
    BrownMcPhee, Coords, Drake, Error, Run, Simscape, Square, StateJacobians, Tabulated,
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
) -> Vec<Box<dyn Law<f64, V>>> {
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
    laws.into_iter().flatten().collect()
}

fn check_memoryless<V: Coords<f64>>(p: [f64; 8], transition: Transition, velocity: V, load: f64) {
    let v = velocity.components();
    for (index, law) in memoryless::<V>(p, v.len(), transition).iter().enumerate() {
        let (force, jacobian) =
            (law.force_under(velocity.clone(), load), law.jacobian_under(velocity.clone(), load));
        let power = law.dissipated_power_under(velocity.clone(), load);
        if finite(v) && load.is_finite() {
            assert!(
                no_nan(force.components()) && power >= 0.0,
                "law {index} of {p:?} at {v:?}: {force:?}, {power}"
            );
            assert!(
                no_nan(jacobian.entries()) || !in_range(&[&p, v].concat()),
                "law {index}: {jacobian:?}"
            );
            assert_eq!(
                law.try_force_under(velocity.clone(), load).is_ok(),
                finite(force.components())
            );
        }
        assert!(no_nan(v) || !no_nan(force.components()), "law {index} hides a NaN");
    }
}

fn check_stateful<V: Coords<f64>>(
    name: &str,
    law: Result<impl StatefulLaw<f64, V>, Error>,
    p: &[f64],
    history: &[(V, f64, f64)],
) {
    let Ok(law) = law else { return };
    let (mut state, mut seen) = (law.rest_state(), p.to_vec());
    for (velocity, load, dt) in history {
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
        let coupled = body.step_stateful(&law, &mut state.clone(), velocity.clone(), *dt);
        let (stepped, steady) = (
            law.step_under(&mut state, velocity.clone(), *load, *dt),
            law.steady_state(velocity.clone()),
        );
        if !finite(&seen) || *dt < 0.0 {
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
                coupled.components(),
                &rate,
                &force,
                &blocks.concat(),
            ]
            .concat();
            assert!(no_nan(&outputs), "{name}: {outputs:?}");
        }
    }
}

fn bristles<V: Coords<f64>>(p: [f64; 8], axes: usize) -> Result<LuGre<f64, V>, Error> {
    LuGre::new(curve(p, axes)?, p[6])?
        .with_bristle_damping(p[7])?
        .with_viscous(p[1])?
        .with_damping_velocity(p[3].max(1e-3))
}

fn rock(p: [f64; 8], evolution: usize) -> Result<RateState<f64>, Error> {
    let evolutions = [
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
fn check_run<V: Coords<f64>>(run: Result<Run<f64, V>, Error>, numbers: &[f64]) {
    let Ok(run) = run else { return };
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

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn laws_without_memory(p in uniform(parameter()), v in uniform2(input()), load in input(), transition in select(vec![Transition::Linear, Transition::Polynomial, Transition::Tanh])) {
        check_memoryless(p, transition, v[0], load);
        check_memoryless(p, transition, v, load);
    }

    #[test]
    fn laws_with_memory(p in uniform(parameter()), history in prop::collection::vec((uniform2(input()), input(), parameter()), 1..4), evolution in 0..3_usize) {
        let line: Vec<(f64, f64, f64)> = history.iter().map(|&(v, load, dt)| (v[0], load, dt)).collect();
        check_stateful("LuGre in a plane", bristles(p, 2), &p, &history);
        check_stateful("LuGre", bristles(p, 1), &p, &line);
        check_stateful("Dahl", Dahl::new(p[0], p[1]).and_then(|law| law.with_shape(p[2])), &p[..3], &line);
        check_stateful("elasto-plastic", bristles(p, 1).and_then(|law| ElastoPlastic::new(law, 0.7 * p[0].min(p[2]) / p[6])), &p, &line);
        check_stateful("Maxwell slip", curve(p, 1).and_then(|curve| MaxwellSlip::new(curve, [p[1], p[3]], [0.25, 0.75], p[6])), &p, &line);
        // The slip law's slope is infinite at rest.
        let moving: Vec<(f64, f64, f64)> = line.into_iter().filter(|step| evolution != 1 || step.0 != 0.0).collect();
        check_stateful("rate-and-state", rock(p, evolution).map(RateState::with_regularization), &p[..5], &moving);
    }

    #[test]
    fn contacts(p in uniform(parameter()), [v0, v1, f0, f1, load, coupling] in uniform(input()), [w0, w1, dt] in uniform(parameter()), turned: bool) {
        let inverse_mass = [[w0, 0.0], [0.0, w1]];
        let is_valid = finite(&[v0, v1, f0, f1, load, w0, w1, dt]) && w0 > 0.0 && w1 > 0.0 && dt >= 0.0;
        let mut outcomes = Vec::new();
        if let Ok(law) = Coulomb::new([p[0], p[1]]) {
            outcomes.push(law.impulse([f0, f1], &inverse_mass, load));
            prop_assert!(law.impulse([f0, f1], &[[w0, coupling], [coupling, w1]], load).map_or(true, |hit| finite(&[hit.impulse, hit.velocity].concat())));
        }
        let frame = if turned { [[0.6, 0.8], [-0.8, 0.6]] } else { [[1.0, 0.0], [0.0, 1.0]] };
        if let Ok(law) = curve(p, 2).and_then(|law| law.plus(Viscous::new([p[6], p[7]])?).rotated(frame)) {
            let step = ContactStep { previous_velocity: [v0, v1], free_velocity: [f0, f1], inverse_mass: [[w0, 0.0], [0.0, w0]], load, dt };
            outcomes.push(law.resolve(&step));
            if let Ok(mut body) = Body::new(w1, [v0, v1]).and_then(|body| body.with_normal_load(load)) {
                let friction = body.try_step(&law, [f0, f1], dt);
                prop_assert!(friction.map_or(true, |friction| no_nan(&friction)) && finite(&[body.position(), body.velocity()].concat()));
            }
        }
        for outcome in outcomes {
            match outcome {
                Ok(hit) => prop_assert!(finite(&[hit.impulse, hit.velocity].concat())),
                Err(error) => prop_assert!(!is_valid || !in_range(&[&p[..], &[f0, f1, load, w0, w1, dt]].concat()) || turned, "{error}"),
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn simulations(p in uniform(parameter()), [mass, stiffness, damping, duration] in uniform(parameter()), [drive, across, position, velocity, load] in uniform(input()), evolution in 0..4_usize) {
        let numbers = [&p[..], &[mass, stiffness, damping, duration, drive, across, position, velocity, load]].concat();
        let line = SpringBlock::new(mass, stiffness, drive)
            .and_then(|block| block.with_damping(damping)?.with_normal_load(load)?.with_initial_position(position)?.with_initial_velocity(velocity));
        if let (Ok(block), Ok(law)) = (line.map(|block| block.with_event_limit(200).with_step_limit(200)), curve::<f64>(p, 1)) {
            let levels = StaticKinetic::new(*law.breakaway(), *law.kinetic())?;
            check_run(block.simulate(&levels, duration), &numbers);
            check_run(block.simulate(&law, duration), &numbers);
            check_run(block.simulate_with(&law, &Drive::from_fn(|time: f64| drive * time.cos()), duration), &numbers);
            check_run(bristles(p, 1).and_then(|law| block.simulate_stateful(&law, duration)), &numbers);
            check_run(rock(p, evolution).and_then(|law| block.simulate_stateful(&law, duration)), &numbers);
            let laws: [&dyn DryLaw<f64>; 2] = [&levels, &law];
            for law in laws {
                prop_assert!(block.critical_velocity(law).map_or(true, |speed| finite(speed.as_slice())));
                prop_assert!(block.stability(law).map_or(true, |stability| finite(&[stability.net_damping, stability.growth_rate])));
                prop_assert!(block.estimate(law).map_or(true, |estimate| no_nan(&[estimate.period, estimate.frequency, estimate.jump])));
            }
        }
        if let (Ok(block), Ok(law)) = (SpringBlock::new(mass, stiffness, [drive, across]), curve(p, 2)) {
            check_run(block.with_step_limit(200).simulate(&law, duration), &numbers);
        }
        if let Ok(law) = rock(p, evolution) {
            prop_assert!(law.critical_stiffness() >= 0.0);
            if let Ok(run) = Slider::new(stiffness, drive).and_then(|slider| slider.with_step_limit(200).simulate(&law, duration)) {
                prop_assert!(run.samples(3).all(|at| no_nan(&[at.friction, at.position, at.velocity, at.state])));
            }
        }
    }
}
