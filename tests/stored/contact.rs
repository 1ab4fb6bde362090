use friction_models::contact::{ContactPlane, FrictionConstraint, GrainState};
use friction_models::law::PerAxis;
use friction_models::prelude::*;

use crate::common::*;
use crate::{assert_round_trips, assert_stored, assert_unloadable};

#[test]
fn an_engines_parts_are_stored_exactly() -> Outcome {
    let joints = [StaticKinetic::new(4.0, 3.0)?, StaticKinetic::new(1.0, 0.5)?];
    assert_stored("per_axis", PerAxis::new(joints)?);
    assert_stored("per_axis", PerAxis::new(joints.to_vec())?);
    assert_stored(
        "contact_plane",
        ContactPlane::new([0.0, 0.0, 2.0])?.with_heading([0.0, 1.0, 0.0])?,
    );
    assert_round_trips(&ContactPlane::new([0.3, -0.7, 2.0])?.tilted_to([0.1, 0.9, 0.2])?);

    let (blade, identity) = (PerAxis::new(joints)?, [[1.0, 0.0], [0.0, 1.0]]);
    let mut grip = FrictionConstraint::new(1e-3)?;
    assert_round_trips(&grip);
    grip.prepare(&blade, [0.0, 2.0], &identity, 0.5)?;
    grip.solve(&blade, [1.0, 2.0], 0.5);
    assert_stored("friction_constraint", grip);
    let mut loaded: FrictionConstraint<f64, [f64; 2]> =
        toml::from_str(&assert_round_trips(&grip)).unwrap();
    assert_eq!(loaded.prepare(&blade, [0.0, 1.75], &identity, 1.0)?, [-2.0, -0.5]);

    assert_unloadable::<PerAxis<[Coulomb<f64>; 2]>>(
        r#"{"laws": [{"kinetic": 1}]}"#,
        "has length 1",
    );
    assert_unloadable::<PerAxis<Vec<Coulomb<f64>>>>(r#"{"laws": []}"#, "is empty");
    assert_unloadable::<ContactPlane<f64>>(
        r#"{"normal": [0, 0, 1], "heading": [0, 0, 1]}"#,
        "along the normal",
    );
    Ok(())
}

#[test]
fn what_f32_has_not_yet_added_is_stored_too() -> Outcome {
    let mut body = Body::new(1.0_f32, 1000.0)?.with_position(1e6)?;
    body.step(&Coulomb::new(0.01)?, 0.0, 1e-5);
    let mut drive = Drivetrain::new(Gear::new(2.0_f32, 1.0)?, 1.0, 0.0)?
        .with_angle(300.0)?
        .with_velocity(0.01)?;
    drive.step(1e-9, 0.0, 1e-3);
    for text in [assert_round_trips(&body), assert_round_trips(&drive)] {
        assert_eq!(text.matches("_remainder").count(), 2, "{text}");
    }
    Ok(())
}

#[test]
fn a_grain_and_a_half_weakened_contact_are_stored_exactly() -> Outcome {
    assert_stored("grain_state", GrainState::new([0.8, 0.5, -0.6], [0.6, 0.0, 0.8])?);
    assert_round_trips(&GrainState::new([0.0; 3], [0.3, -0.7, 2.0])?);
    assert_round_trips(&GrainState::<f32>::default());

    let rock = StaticKinetic::new(2.0, 1.0)?;
    let mut fault = FrictionConstraint::new(0.0)?.with_weakening_distance(1.0)?;
    assert_round_trips(&fault);
    fault.prepare(&rock, 2.0, &1e-9, 0.125)?;
    fault.solve(&rock, 2.0, 0.125);
    assert_stored("weakening_constraint", fault);
    let mut loaded: FrictionConstraint<f64> = toml::from_str(&assert_round_trips(&fault)).unwrap();
    loaded.prepare(&rock, 2.0, &1e-9, 0.125)?;
    loaded.solve(&rock, 2.0, 0.125);
    assert_eq!(loaded.impulse(), -1.5 * 0.125);
    Ok(())
}
