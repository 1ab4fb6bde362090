//! The rates, Jacobians and steps of each law with memory.

use friction_models::friction::ElasticCoulomb;
use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use friction_models::{Coords, Error, StateJacobians};
use proptest::array::{uniform, uniform2};
use proptest::prelude::*;

use super::{EVOLUTIONS, bristles, curve, finite, in_range, input, no_nan, parameter, rock};
use crate::common::floors::{Tally, for_all};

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
