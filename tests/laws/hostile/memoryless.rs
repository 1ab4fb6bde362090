//! The force, Jacobian, power and potential of each law without memory.

use friction_models::prelude::*;
use friction_models::{BrownMcPhee, Coords, Drake, Error, Simscape, Square, Tabulated};
use proptest::array::{uniform, uniform2};
use proptest::sample::select;

use super::{curve, finite, in_range, input, no_nan, parameter};
use crate::common::floors::{Tally, for_all};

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
