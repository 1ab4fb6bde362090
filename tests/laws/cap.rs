//! A state beyond the law's limit, as after a change of parameters, is capped at that limit.

use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use friction_models::{Coords, Error};

use crate::common::*;

fn bristles<V: Coords<f64>>(level: V) -> Result<LuGre<f64, V>, Error> {
    LuGre::new(Stribeck::new(level.clone(), level, 0.01)?, 1e5)?.with_bristle_damping(100.0)
}

/// A unit mass holds a push of 3 at a level of 0.5. Then the level falls to 0.1.
fn check<L: StatefulLaw<f64>>(law: impl Fn(f64) -> Result<L, Error>) -> Outcome {
    let (strong, weak) = (law(0.5)?, law(0.1)?);
    let (mut body, mut held) =
        (Body::new(1.0, 0.0)?.with_normal_load(GRAVITY)?, strong.rest_state());
    for _ in 0..1000 {
        body.step_stateful(&strong, &mut held, 3.0, 0.01);
    }
    assert!(body.position() < 1e-3 && body.velocity().abs() < 1e-12);
    let limit = 0.1 * GRAVITY;

    let mut state = held.clone();
    for _ in 0..5000 {
        body.step_stateful(&weak, &mut state, 3.0, 1e-3);
    }
    assert_relative(body.position(), 0.5 * (3.0 - limit) * 25.0, 1e-3);

    let (mut states, mut forces) = (vec![held.clone(); 70], [0.0; 70]);
    weak.step_batch_vectors(&mut states, &[0.0; 70], &[GRAVITY; 70], 1e-3, &mut forces)?;
    assert_all_within(&forces, &[-limit; 70], 1e-14);

    // For an ODE solver, the cap is a switch of modes that is reported once.
    let mut state = held.clone();
    assert!(weak.switch_modes_under(state.components_mut(), &[0.0], GRAVITY));
    assert!(!weak.switch_modes_under(state.components_mut(), &[0.0], GRAVITY));
    assert_within(weak.step_under(&mut state, 0.0, GRAVITY, 0.0), -limit, 1e-14);
    Ok(())
}

#[test]
fn a_body_slides_once_the_level_has_fallen() -> Outcome {
    check(|level| Dahl::new(level, 1e5))?;
    check(|level| Dahl::new(level, 1e5)?.with_shape(0.5))?;
    check(bristles)?;
    check(|level| ElastoPlastic::new(bristles(level)?, 5e-7))?;
    check(|level| Ok(Tyre::new(bristles(level)?, 0.2)?.rolling_at(0.0)))?;
    check(|level| {
        MaxwellSlip::new(Stribeck::new(level, level, 0.01)?, [4e4, 6e4], [0.4, 0.6], 100.0)
    })
}

/// Each component is within its axis's limit, but the vector is 27 % beyond the limit circle.
#[test]
fn the_cap_in_a_plane_keeps_the_direction() -> Outcome {
    let (law, held) = (bristles([0.1; 2])?, [0.9e-6, -0.9e-6]);
    let expected = [-0.1, 0.1].map(|force| force * 0.5_f64.sqrt());
    assert_all_within(&law.step(&mut held.clone(), [0.0; 2], 1e-3), &expected, 1e-15);
    let (mut states, mut forces) = ([held; 70], [[0.0; 2]; 70]);
    law.step_batch_vectors(&mut states, &[[0.0; 2]; 70], &[1.0; 70], 1e-3, &mut forces)?;
    assert_all_within(&forces[0], &expected, 1e-15);
    Ok(())
}

#[test]
fn no_motion_reaches_the_cap() -> Outcome {
    let law = LuGre::new(Stribeck::new([0.8, 0.3, 0.05], [0.5, 0.25, 0.02], 0.01)?, 1e4)?;
    let mut state = law.rest_state();
    for step in 0..20_000 {
        let phase = f64::from(step / 7);
        let velocity = [1.0, 2.3, 3.7].map(|pace: f64| 0.01 * (pace * phase).sin().powi(5));
        law.step(&mut state, velocity, 3e-3);
        assert!(!law.switch_modes(&mut state, &velocity), "{state:?}");
    }
    Ok(())
}
