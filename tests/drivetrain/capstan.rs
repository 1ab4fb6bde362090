use std::f64::consts::PI;

use approx::assert_relative_eq;
use friction_models::Result;
use friction_models::prelude::*;

use crate::common::assert_refused;

/// The largest pull that a rope holds against a tension of 1, by bisection on a body.
fn largest_held(rope: &Coulomb<f64>) -> Result<f64> {
    let (mut held, mut slipped) = (1.0, 1e6);
    for _ in 0..80 {
        let pull = 0.5 * (held + slipped);
        let mut body = Body::new(1.0, 0.0)?.with_normal_load(pull + 1.0)?;
        body.step(rope, pull - 1.0, 0.01);
        *(if body.is_stuck() { &mut held } else { &mut slipped }) = pull;
    }
    Ok(held)
}

#[test]
fn a_rope_holds_the_exponential_of_its_wrap() -> Result<()> {
    assert_relative_eq!(largest_held(&Coulomb::capstan(0.3, PI)?)?, 2.566332, epsilon = 5e-7);
    for (friction, wrap) in [(0.25, 7.0), (0.1, 0.01), (0.5, 6.0 * PI), (0.0, 3.0_f64)] {
        let held = largest_held(&Coulomb::capstan(friction, wrap)?)?;
        assert_relative_eq!(held, (friction * wrap).exp(), max_relative = 1e-11);
    }
    Ok(())
}

/// Two weights over a fixed drum. The tensions depend on the acceleration, and so on the friction.
#[test]
fn a_sliding_rope_accelerates_as_atwoods_machine() -> Result<()> {
    let (rope, ratio) = (Coulomb::capstan(0.3, PI)?, (0.3 * PI).exp());
    let (heavy, light, gravity) = (5.0, 1.0, 9.81);
    let (mut body, mut acceleration) = (Body::new(heavy + light, 0.0)?, 0.0);
    for _ in 0..60 {
        let tensions = heavy * (gravity - acceleration) + light * (gravity + acceleration);
        let before = body.velocity();
        body = body.with_normal_load(tensions)?;
        body.step(&rope, (heavy - light) * gravity, 0.01);
        acceleration = (body.velocity() - before) / 0.01;
    }
    let expected = gravity * (heavy - ratio * light) / (heavy + ratio * light);
    assert_relative_eq!(acceleration, expected, max_relative = 1e-12);
    Ok(())
}

#[test]
fn bad_ropes_are_named_and_endless_ones_hold_everything() -> Result<()> {
    assert_refused(Coulomb::capstan(-0.1, 1.0), "sliding coefficient is -0.1");
    assert_refused(Coulomb::capstan(0.1, f64::NAN), "wrap angle is NaN");
    assert_eq!(*Coulomb::capstan(1e300, 1e300)?.kinetic(), 1.0);
    Ok(())
}
