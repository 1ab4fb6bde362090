//! Hostile numbers among ordinary ones: no panic, no hang, and no refusal of what is ordinary.

use friction_models::contact::{ContactPlane, FrictionConstraint};
use friction_models::law::PerAxis;
use friction_models::prelude::*;

use super::scenes::*;

const HOSTILE: [f64; 9] =
    [0.0, -0.0, 5e-324, 1e-300, 1e-160, 1e160, 1e300, f64::INFINITY, f64::NAN];

fn finite(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_finite())
}

#[test]
fn engines_parts_answer_or_refuse() {
    let (mut answered, mut hostile_cases) = ([0_u32; 5], 0);
    for mut draw in scenes(3000) {
        let mut is_ordinary = true;
        let numbers: [f64; 14] = std::array::from_fn(|index| {
            let sign = if index >= 8 && draw.one_in(2) { -1.0 } else { 1.0 };
            let is_hostile = draw.one_in(12);
            is_ordinary &= !is_hostile;
            sign * if is_hostile {
                HOSTILE[draw.between(0.0, 9.0) as usize]
            } else {
                draw.between(0.1, 3.0)
            }
        });
        let [first, second, drag, w0, w1, dt, load, mass, v0, v1, f0, f1, n0, n1] = numbers;
        let curve = |level: f64| {
            Ok::<_, friction_models::Error>(
                Stribeck::new(1.5 * level, level, 0.1)?.plus(Viscous::new(drag)?),
            )
        };
        let (Ok(first_joint), Ok(second_joint)) = (curve(first), curve(second)) else { continue };
        let joints = PerAxis::new([first_joint, second_joint]).unwrap();
        let ribbed = Stribeck::new([1.5 * first, 1.5 * second], [first, second], 0.1).unwrap();
        let (before, after, hinge) = ([v0, v1], [f0, f1], [[w0 * w0, w0 * w1], [w0 * w1, w1 * w1]]);

        let swept = |law: &dyn DryLaw<f64, [f64; 2]>| {
            let mut grip = FrictionConstraint::new(1e-3).unwrap();
            grip.prepare(law, before, &hinge, dt).is_ok() && finite(&grip.solve(law, after, load))
        };
        let step = ContactStep {
            previous_velocity: before,
            free_velocity: after,
            inverse_mass: hinge,
            load,
            dt,
        };
        let resolved = joints
            .resolve(&step)
            .inspect(|hit| assert!(finite(&hit.impulse) && finite(&hit.velocity)));
        let plane =
            ContactPlane::new([n0, n1, mass]).and_then(|plane| plane.tilted_to([n1, n0, mass]));
        let plane = plane.inspect(|plane| {
            assert!((dot(&plane.heading(), &plane.heading()) - 1.0).abs() < 1e-14)
        });
        let smooth = Body::new(mass, before).and_then(|body| body.with_normal_load(load));
        let smooth = smooth.is_ok_and(|mut body| {
            finite(&body.step_smooth(&ribbed, after, dt)) && finite(&body.velocity())
        });

        let outcomes = [swept(&joints), swept(&ribbed), resolved.is_ok(), plane.is_ok(), smooth];
        assert!(!is_ordinary || outcomes == [true; 5], "scene {}: {outcomes:?}", draw.seed);
        if !is_ordinary {
            hostile_cases += 1;
            answered
                .iter_mut()
                .zip(outcomes)
                .for_each(|(count, outcome)| *count += u32::from(outcome));
        }
    }
    // Most hostile numbers are valid, and many are ones that a call does not read.
    assert!(
        answered.iter().all(|count| 2 * count > hostile_cases),
        "{answered:?} of {hostile_cases}"
    );
}
