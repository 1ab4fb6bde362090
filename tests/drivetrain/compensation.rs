use approx::assert_relative_eq;
use friction_models::Result;
use friction_models::prelude::*;
use nalgebra::dvector;
use proptest::prelude::*;

use super::either_way;
use crate::common::{assert_refused, seeded};

#[test]
fn full_compensation_lets_a_body_coast() -> Result<()> {
    let law = Stribeck::new(0.5_f64, 0.3, 0.1)?.plus(Viscous::new(2.0)?);
    let effort = Feedforward::new(&law).effort_under(0.1, 10.0);
    assert_relative_eq!(effort, 3.0 + 2.0 * (-1.0_f64).exp() + 0.2, max_relative = 1e-15);
    let mut body = Body::new(1.0, 0.1)?.with_normal_load(10.0)?;
    body.step(&law, effort, 0.1);
    assert_relative_eq!(body.velocity(), 0.1, max_relative = 1e-14);
    Ok(())
}

#[test]
fn the_gain_comes_before_the_limit_which_keeps_the_direction() -> Result<()> {
    let assist = Feedforward::new(Viscous::new(dvector![2.0, 2.0])?)
        .with_gain(0.5)?
        .with_limit(10.0)?
        .with_dead_band(0.625)?;
    assert_eq!(assist.effort(dvector![0.375, 0.5]), dvector![0.0, 0.0]);
    assert_eq!(assist.effort(dvector![0.5, 0.5]), dvector![0.5, 0.5]);
    assert_eq!(assist.effort(dvector![6.0, -8.0]), dvector![6.0, -8.0]);
    assert_relative_eq!(assist.effort(dvector![30.0, -40.0]), dvector![6.0, -8.0]);
    assert_eq!(assist.effort(dvector![f64::MAX, 1.0]), dvector![10.0, 0.0]);
    Ok(())
}

#[test]
fn the_push_fades_with_travel_and_returns_with_each_move() -> Result<()> {
    let up = StaticKinetic::new(3.0_f64, 2.0)?.plus(Viscous::new(1.0)?);
    let law = Asymmetric::new(up, StaticKinetic::new(5.0, 1.0)?);
    let assist = BreakawayFeedforward::new(Feedforward::new(law), 0.02)?;
    let mut travel = 0.0;
    for _ in 0..2 {
        for step in 0..10 {
            let expected = 2.0 + 0.1 + (-0.5 * f64::from(step)).exp();
            assert_relative_eq!(assist.step(&mut travel, 0.1, 0.1), expected, epsilon = 1e-14);
        }
        assert_eq!(assist.step(&mut travel, 0.0, 0.1), 0.0);
    }
    assist.step(&mut travel, 0.1, 9.0);
    assert_eq!(assist.step_under(&mut travel, -0.1, 2.0, 0.1), -10.0);
    Ok(())
}

#[test]
fn going_round_a_circle_is_one_move() -> Result<()> {
    let law = StaticKinetic::new([3.0, 3.0], [2.0, 2.0])?;
    let assist = BreakawayFeedforward::new(Feedforward::new(law), 5.0)?;
    let mut travel = [0.0, 0.0];
    for angle in (0..100).map(|step| 0.1 * f64::from(step)) {
        let [x, y] = assist.step(&mut travel, [angle.cos(), angle.sin()], 0.1);
        let level = 2.0 + (-angle / 5.0).exp();
        assert_relative_eq!(x, level * angle.cos(), epsilon = 1e-13);
        assert_relative_eq!(y, level * angle.sin(), epsilon = 1e-13);
    }
    Ok(())
}

#[test]
fn the_push_follows_a_rotated_law() -> Result<()> {
    let law = StaticKinetic::new([3.0, 7.0], [2.0, 1.0])?.rotated([[0.0, 1.0], [-1.0, 0.0]])?;
    let assist = BreakawayFeedforward::new(Feedforward::new(law), 1.0)?;
    assert_eq!(assist.step(&mut [0.0, 0.0], [1.0, 0.0], 0.1), [7.0, 0.0]);
    Ok(())
}

#[test]
fn the_stateful_form_follows_presliding() -> Result<()> {
    let dahl = Feedforward::new(Dahl::new(2.0_f64, 1000.0)?).with_gain(0.5)?;
    let mut state = dahl.rest_state();
    for step in 1..20 {
        let expected = 3.0 * (1.0 - (-0.05 * f64::from(step)).exp());
        assert_relative_eq!(dahl.step_under(&mut state, 0.1, 3.0, 1e-3), expected, epsilon = 1e-14);
    }
    Ok(())
}

#[test]
fn bad_parameters_are_named() -> Result<()> {
    let assist = Feedforward::new(Coulomb::new(1.0)?);
    assert_refused(assist.with_gain(-1.0), "gain is -1.0");
    assert_refused(assist.with_limit(f64::NAN), "limit is NaN");
    assert_refused(assist.with_dead_band(-1.0), "dead band is -1.0");
    assert_refused(BreakawayFeedforward::new(assist, 0.0), "fade distance is 0.0");
    let two = Feedforward::new(Coulomb::new([1.0, 2.0])?.plus(Coulomb::new([2.0, 1.0])?));
    assert_refused(BreakawayFeedforward::new(two, 1.0), "a sum of dry laws");
    Ok(())
}

proptest! {
    #![proptest_config(seeded(300))]

    /// No compensator reads the measured velocity, so only its own state could give an effort at a
    /// reference of zero.
    #[test]
    fn a_reference_of_zero_gives_exactly_zero_after_any_history(
        history in prop::collection::vec(either_way(), 0..20),
        zero in prop_oneof![Just(0.0), Just(-0.0)],
    ) {
        let curve = Stribeck::new(1.5_f64, 1.0, 0.01)?;
        let plain = Feedforward::new(curve);
        let pushing = BreakawayFeedforward::new(plain, 0.1)?;
        let lugre = Feedforward::new(LuGre::new(curve, 1e4)?.with_bristle_damping(10.0)?);
        let (mut travel, mut bristles) = (0.0, lugre.rest_state());
        for reference in history {
            pushing.step(&mut travel, reference, 1e-3);
            lugre.step(&mut bristles, reference, 1e-3);
        }
        let efforts = [
            plain.effort(zero),
            pushing.step(&mut travel, zero, 1e-3),
            lugre.step(&mut bristles, zero, 1e-3),
        ];
        prop_assert_eq!(efforts.map(f64::to_bits), [0; 3]);
    }
}
