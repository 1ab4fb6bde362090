//! Compensators treat the joints of an arm one by one.

use friction_models::law::PerAxis;
use friction_models::prelude::*;

use crate::common::*;

#[test]
fn a_joint_gets_its_own_push_whatever_its_neighbour_does() -> Outcome {
    let laws = [StaticKinetic::new(4.0, 3.0)?, StaticKinetic::new(0.8, 0.4)?];
    let arm = Feedforward::<_, _, [f64; 2]>::new(PerAxis::new(laws)?).with_dead_band(0.01)?;
    let (assist, mut travel) = (BreakawayFeedforward::new(arm, 1e-3)?, [0.0; 2]);
    for _ in 0..100 {
        assert_eq!(assist.step(&mut travel, [1.0, 1e-4], 0.01)[1], 0.0);
    }
    assert_eq!(assist.step(&mut travel, [1.0, 0.1], 0.01), [3.0, 0.8]);

    // On any path, the arm gets what each joint would get alone.
    let alone = |law| BreakawayFeedforward::new(Feedforward::new(law).with_dead_band(0.01)?, 1e-3);
    let (joints, mut travels) = ([alone(laws[0])?, alone(laws[1])?], travel);
    for step in 0..500 {
        let reference = [0.05, 0.13].map(|pace| 0.05 * (pace * f64::from(step)).sin());
        let expected =
            [0, 1].map(|joint| joints[joint].step(&mut travels[joint], reference[joint], 0.01));
        assert_all_within(&assist.step(&mut travel, reference, 0.01), &expected, 1e-14);
    }
    Ok(())
}

#[test]
fn each_joint_has_the_dead_band_to_itself() -> Outcome {
    let reference = [1.0, 1e-4];
    let smooth = PerAxis::new([Coulomb::new(3.0)?, Coulomb::new(0.4)?])?;
    let oiled = Model::<f64, [f64; 2]>::at_load(smooth, 1.0)?.plus(Viscous::new([0.5; 2])?);
    assert_eq!(Feedforward::new(oiled).with_dead_band(0.01)?.effort(reference), [3.5, 0.0]);
    let bristles = Feedforward::new(PerAxis::new([Dahl::new(3.0, 1e9)?, Dahl::new(0.4, 1e9)?])?);
    assert_all_within(
        &bristles.with_dead_band(0.01)?.step(&mut [0.0; 2], reference, 1.0),
        &[3.0, 0.0],
        1e-15,
    );

    // For a single contact, the dead band applies to the norm of the velocity.
    let contact = Feedforward::new(Coulomb::new([1.0, 1.0])?).with_dead_band(0.01)?;
    assert_relative(contact.effort(reference)[1], 1e-4, 1e-8);
    Ok(())
}

#[test]
fn each_axis_is_capped_by_itself_and_then_the_whole() -> Outcome {
    let arm = Feedforward::new(PerAxis::new([Coulomb::new(8.0)?, Coulomb::new(3.0)?])?);
    let capped = arm.with_axis_limits([4.0, 5.0])?;
    assert_eq!(capped.effort([-1.0, 1.0]), [-4.0, 3.0]);
    assert_all_within(&capped.with_limit(2.5)?.effort([-1.0, 1.0]), &[-2.0, 1.5], 1e-15);
    assert!(capped.effort([f64::NAN, 1.0])[0].is_nan());
    assert_refused(arm.with_axis_limits([1.0, -1.0]), "axis limits[1] is -1.0");
    let dynamic = Feedforward::new(Coulomb::new(nalgebra::dvector![1.0, 1.0])?);
    assert_refused(dynamic.with_axis_limits(nalgebra::dvector![1.0]), "must have length 2");
    Ok(())
}

#[test]
fn a_lost_reference_on_one_joint_leaves_the_others_their_push() -> Outcome {
    let arm = PerAxis::new([StaticKinetic::new(3.0, 2.0)?, StaticKinetic::new(1.0, 0.5)?])?;
    let assist = BreakawayFeedforward::new(Feedforward::new(arm), 1e-3)?;
    for lost in [f64::NAN, f64::INFINITY] {
        let effort = assist.step(&mut [0.0; 2], [lost, 1.0], 1e-3);
        assert!(effort[0].is_nan() && effort[1] == 1.0, "{effort:?}");
    }
    Ok(())
}
