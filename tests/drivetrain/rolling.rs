use approx::assert_relative_eq;
use friction_models::Result;
use friction_models::prelude::*;

use crate::common::assert_refused;

#[test]
fn a_solid_ball_stops_on_time_and_stays() -> Result<()> {
    let (mass, radius, dt) = (3.0_f64, 0.05, 1e-3);
    let floor = Coulomb::rolling([0.01, 0.01], radius)?;
    let mut ball = Body::new(1.4 * mass * radius * radius, [0.6 / radius, 0.8 / radius])?
        .with_normal_load(mass * 9.81)?;
    let mut rolling_steps = 0;
    for _ in 0..20_000 {
        ball.step(&floor, [0.0, 0.0], dt);
        rolling_steps += u32::from(!ball.is_stuck());
    }
    let deceleration = 0.01 * 9.81 / 1.4;
    let [x, y] = ball.position();
    assert_relative_eq!(f64::from(rolling_steps) * dt, 1.0 / deceleration, epsilon = dt);
    assert_relative_eq!(x.hypot(y) * radius, 0.5 / deceleration, max_relative = 1e-11);

    let slope_that_holds = 0.009 * mass * 9.81 * radius;
    ball.step(&floor, [slope_that_holds, 0.0], 3600.0);
    assert_eq!((ball.position(), ball.velocity()), ([x, y], [0.0, 0.0]));
    Ok(())
}

#[test]
fn twisting_equals_the_integral_over_the_contact() -> Result<()> {
    for inner in [0.0, 0.1, 0.299] {
        let rings = (0..10_000).map(|ring| inner + (0.3 - inner) * (f64::from(ring) + 0.5) / 1e4);
        let mean_lever = rings.clone().map(|r| r * r).sum::<f64>() / rings.sum::<f64>();
        let torque = Coulomb::twisting_ring(0.4, inner, 0.3)?.force_under(-2.0, 50.0);
        assert_relative_eq!(torque, 0.4 * 50.0 * mean_lever, max_relative = 1e-8);
    }
    assert_relative_eq!(Coulomb::twisting(0.4, 0.3)?.force(1.0), -0.08);
    assert_relative_eq!(Coulomb::twisting_ring(0.4, 0.3, 0.3)?.force(1.0), -0.12);
    Ok(())
}

#[test]
fn bearings_add_up_and_still_hold() -> Result<()> {
    let spindle = Coulomb::rolling(0.005, 0.02)?
        .plus(Coulomb::twisting(0.15, 0.003)?)
        .plus(Viscous::new(0.01)?);
    assert_relative_eq!(spindle.force_under(3.0, 1000.0), -(0.1 + 0.3 + 0.03));
    let mut shaft = Body::new(1.0, 0.0)?.with_normal_load(1000.0)?;
    shaft.step(&spindle, 0.399, 1.0);
    assert!(shaft.is_stuck());
    shaft.step(&spindle, 0.401, 1.0);
    assert!(shaft.velocity() > 0.0);
    Ok(())
}

#[test]
fn bad_parameters_are_named() {
    assert_refused(Coulomb::rolling([0.1, -0.1], 1.0), "rolling coefficient[1] is -0.1");
    assert_refused(Coulomb::rolling(0.1, 0.0), "radius is 0.0");
    assert_refused(Coulomb::rolling(1e300, 1e300), "the coefficient times the radius overflows");
    assert_refused(Coulomb::twisting(f64::NAN, 1.0), "sliding coefficient is NaN");
    assert_refused(Coulomb::twisting_ring(0.1, 2.0, 1.0), "inner radius is 2.0");
}
