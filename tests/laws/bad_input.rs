//! Bad input gets an error that names it.

use friction_models::prelude::*;
use friction_models::{BrownMcPhee, Drake, Simscape, Tabulated};
use nalgebra::{DMatrix, DVector, dvector};

use crate::common::*;

#[test]
fn parameters_out_of_range_are_named_with_their_value() -> Outcome {
    let (dry, curve) = (Coulomb::new([1.0; 2])?, Stribeck::new(2.0, 1.0, 0.1)?);
    let (bristles, rock) =
        (LuGre::new(curve, 10.0)?, *super::rate_state::rock(Evolution::Aging).parameters());
    for bad in [-1.5, f64::NAN, f64::INFINITY] {
        let named = |name: &str| format!("{name} is {bad:?}");
        assert_refused(Coulomb::new([1.0, bad]), &named("kinetic[1]"));
        assert_refused(dry.with_transition_velocity(bad), &named("transition velocity"));
        assert_refused(
            dry.with_transition_velocities([bad, 1.0]),
            &named("transition velocities[0]"),
        );
        assert_refused(Viscous::new(bad), &named("viscous coefficient"));
        assert_refused(StaticKinetic::new(bad, 0.0), &named("breakaway"));
        assert_refused(Stribeck::new(2.0, bad, 1.0), &named("kinetic"));
        assert_refused(Stribeck::new(2.0, 1.0, bad), &named("Stribeck velocity"));
        assert_refused(curve.with_shape(bad), &named("shape"));
        assert_refused(Simscape::new(2.0, 1.0, bad), &named("breakaway velocity"));
        assert_refused(Drake::new(2.0, 1.0, bad), &named("transition velocity"));
        assert_refused(BrownMcPhee::new(2.0, 1.0, bad), &named("transition velocity"));
        assert_refused(Tabulated::new([0.0, 1.0], [1.0, bad]), &named("levels[1]"));
        assert_refused(Tabulated::new([0.0], [1.0])?.with_breakaway(bad), &named("breakaway"));
        assert_refused(LuGre::new(curve, bad), &named("stiffness"));
        assert_refused(bristles.with_bristle_damping(bad), &named("bristle damping"));
        assert_refused(bristles.with_damping_velocity(bad), &named("damping velocity"));
        assert_refused(bristles.with_viscous(bad), &named("viscous coefficient"));
        assert_refused(Dahl::new(bad, 1.0), &named("kinetic"));
        assert_refused(Dahl::new(1.0, 1.0)?.with_shape(bad), &named("shape"));
        assert_refused(ElastoPlastic::new(bristles, bad), &named("elastic limit"));
        assert_refused(
            MaxwellSlip::new(curve, [1.0, bad], [0.5; 2], 1.0),
            &named("stiffnesses[1]"),
        );
        assert_refused(MaxwellSlip::new(curve, [1.0], [1.0], bad), &named("attraction"));
        assert_refused(
            RateState::new(RateStateParameters { direct_effect: bad, ..rock }),
            &named("direct effect"),
        );
        assert_refused(
            RateState::new(RateStateParameters { slip_distance: bad, ..rock }),
            &named("slip distance"),
        );
        assert_refused(
            RateState::new(rock)?.with_evolution(Evolution::Nagata { stress_weakening: bad }),
            &named("stress weakening"),
        );
    }
    assert_refused(dry.with_transition_velocity(0.0), "is 0.0, but must be finite and positive");
    Ok(())
}

#[test]
fn parameters_that_contradict_each_other_are_refused() -> Outcome {
    let curve = Stribeck::new(2.0, 1.0, 0.1)?;
    assert_refused(
        StaticKinetic::new([1.0, 0.3], [1.0, 0.5]),
        "kinetic[1] is 0.5, but must be at most the breakaway",
    );
    assert_refused(
        Tabulated::new([0.0, 2.0, 1.0], [1.0; 3]),
        "speeds[2] is 1.0, but must be above the one before",
    );
    assert_refused(Tabulated::new([1.0, 1.0], [1.0; 2]), "speeds[1]");
    assert_refused(LuGre::new(Stribeck::new(1.0, 0.0, 0.1)?, 1.0), "positive where breakaway is");
    assert_refused(LuGre::new(curve, 1e-308), "overflows");
    assert_refused(ElastoPlastic::new(LuGre::new(curve, 10.0)?, 0.1), "below kinetic / stiffness");
    assert_refused(
        MaxwellSlip::new(curve, [1.0; 2], [0.5, 0.25], 1.0),
        "the sum of the weights is 0.75",
    );
    assert_refused(MaxwellSlip::new(curve, [1e-308], [1.0], 1.0), "overflows");
    let no_evolution = RateStateParameters {
        evolution_effect: 0.0,
        ..*super::rate_state::rock(Evolution::Aging).parameters()
    };
    assert_refused(
        RateState::new(no_evolution)?.with_evolution(Evolution::Nagata { stress_weakening: 2.0 }),
        "nonzero for Nagata",
    );
    Ok(())
}

#[test]
fn lengths_are_checked() -> Outcome {
    let law = Coulomb::new(dvector![1.0, 0.2])?;
    assert_refused(Coulomb::new(DVector::<f64>::zeros(0)), "kinetic is empty");
    assert_refused(Viscous::<f64, [f64; 0]>::new([]), "is empty");
    assert_refused(
        StaticKinetic::new(dvector![1.0, 1.0], dvector![0.5]),
        "kinetic has length 1, but must have length 2",
    );
    assert_refused(law.clone().with_transition_velocities(dvector![1.0]), "has length 1");
    assert_refused(Tabulated::new(vec![0.0, 1.0], vec![1.0]), "levels has length 1");
    assert_refused((&law).rotated(DMatrix::identity(3, 3)), "frame has length 3");
    assert_refused((&law).rotated(DMatrix::identity(2, 3)), "frame has length 6");
    assert_refused(law.try_force(dvector![1.0]), "velocity has length 1, but must have length 2");
    assert_refused(
        law.plus(Viscous::new(dvector![1.0])?).try_force(dvector![1.0, 1.0]),
        "must have length 1",
    );
    Ok(())
}

#[test]
fn try_force_checks_what_force_passes_on() -> Outcome {
    let law = Viscous::new([1e200, 1.0])?;
    assert_refused(law.try_force([1.0, f64::NAN]), "velocity[1] is NaN");
    assert_refused(law.try_force_under([1.0; 2], f64::INFINITY), "load is inf");
    assert_refused(law.try_force([1e200, 1.0]), "force overflows");
    assert_eq!(law.try_force([1.0, 2.0])?, [-1e200, -2.0]);
    Ok(())
}

#[test]
#[should_panic(expected = "velocity has length 3, but must have length 2")]
fn a_hot_call_panics_with_both_lengths() {
    Coulomb::new(dvector![1.0, 0.2]).unwrap().force(dvector![1.0, 1.0, 1.0]);
}
