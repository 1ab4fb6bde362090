//! Forces against values computed with 60 digits.

use friction_models::prelude::*;
use nalgebra::DVector;

use crate::common::*;

#[test]
fn coulomb_matches_to_1e_14_over_the_whole_range() -> Outcome {
    for case in reference("coulomb.json") {
        let vector = |key: &str| DVector::from_vec(numbers(&case[key]));
        let law = Coulomb::new(vector("limit"))?
            .with_transition_velocities(vector("transition_velocity"))?;
        let (force, expected) = (law.force(vector("velocity")), numbers(&case["force"]));
        assert_all_within(force.as_slice(), &expected, 1e-14 * norm(&expected));
        assert!(force.iter().all(|force| *force != 0.0 || force.is_sign_positive()), "{case}");
        if let (Ok(limit), Ok(transition), Ok(velocity)) = (
            <[f64; 2]>::try_from(numbers(&case["limit"])),
            numbers(&case["transition_velocity"]).try_into(),
            numbers(&case["velocity"]).try_into(),
        ) {
            assert_eq!(
                Coulomb::new(limit)?.with_transition_velocities(transition)?.force(velocity),
                force.as_slice()
            );
        }
    }
    Ok(())
}

#[test]
fn stribeck_plus_viscous_matches_to_1e_14() -> Outcome {
    for case in reference("stribeck.json") {
        let get = |key: &str| number(&case[key]);
        let curve = Stribeck::new(get("breakaway"), get("kinetic"), get("stribeck_velocity"))?
            .with_shape(get("shape"))?;
        assert_relative(
            curve.plus(Viscous::new(get("viscous"))?).force(get("velocity")),
            get("force"),
            1e-14,
        );
    }
    Ok(())
}

#[test]
fn f32_is_range_safe() -> Outcome {
    let law = Coulomb::new([3.0_f32, 3.0])?;
    for (size, share) in [(1e20, 1.0), (5e37, 1.0), (1e-20, 5e-14), (1e-30, 5e-24)] {
        let force = law.force([3.0 * size, -4.0 * size]).map(f64::from);
        assert_all_within(&force, &[-1.8 * share, 2.4 * share], 1e-6 * share);
    }
    Ok(())
}

#[test]
fn transitions_have_their_shapes() -> Outcome {
    let half_way = [
        (Transition::Linear, 0.5),
        (Transition::Polynomial, 203.0 / 256.0),
        (Transition::Tanh, 0.5_f64.tanh()),
    ];
    for (transition, share) in half_way {
        let line = Coulomb::new(2.0)?.with_transition_velocity(10.0)?.with_transition(transition);
        let plane =
            Coulomb::new([2.0; 2])?.with_transition_velocity(10.0)?.with_transition(transition);
        assert_within(line.force(-5.0), 2.0 * share, 1e-15);
        assert_all_within(&plane.force([3.0, 4.0]), &[-1.2 * share, -1.6 * share], 1e-15);
        assert_eq!((line.force(1e3), line.transition()), (-2.0, transition));
    }
    assert_eq!(Coulomb::new(2.0)?.with_transition(Transition::Polynomial).force(1e-6), -2.0);
    Ok(())
}

#[test]
fn load_scales_the_dry_part_and_lifts_off_at_zero() -> Outcome {
    let law = Coulomb::new([0.5, 0.5])?.plus(Viscous::new([1.0, 2.0])?);
    assert_all_within(&law.force_under([3.0, 4.0], 10.0), &[-6.0, -12.0], 1e-14);
    assert_within(law.dissipated_power_under([3.0, 4.0], 10.0), 66.0, 1e-13);
    assert_within(law.dissipated_power([3.0, 4.0]), 43.5, 1e-13);
    for load in [0.0, -0.0, -5.0] {
        assert_eq!(law.force_under([3.0, 4.0], load), [-3.0, -8.0]);
        assert_eq!(law.jacobian_under([3.0, 4.0], load), [[-1.0, 0.0], [0.0, -2.0]]);
    }
    let mut out = [7.0; 2];
    law.force_into(&[3.0, 4.0], &mut out);
    assert_all_within(&out, &[-3.3, -8.4], 1e-14);
    assert!(law.force_under([3.0, 4.0], f64::NAN).iter().all(|force| force.is_nan()));
    assert!(Coulomb::new([1.0, 0.0])?.force([1.0, f64::NAN]).iter().all(|force| force.is_nan()));
    Ok(())
}

#[test]
fn stribeck_ignores_motion_along_frictionless_axes() -> Outcome {
    let law = Stribeck::new([2.0, 0.0], [1.0, 0.0], 0.5)?;
    let level = 1.0 + (-1.0_f64).exp();
    assert_all_within(&law.force([0.5, 100.0]), &[-level, 0.0], 1e-15);
    assert_all_within(&law.sliding_force([0.5, 100.0], 2.0), &[-2.0 * level, 0.0], 1e-14);
    Ok(())
}
