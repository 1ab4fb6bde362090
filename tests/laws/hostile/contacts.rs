//! One sticking step in a plane: an impulse, `resolve` and a body.

use friction_models::prelude::*;
use friction_models::{Error, Impulse};
use proptest::array::uniform;
use proptest::prelude::*;

use super::{curve, finite, in_range, input, no_nan, parameter};
use crate::common::floors::for_all;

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
