//! Sums, frames, directions and pointers.

use std::sync::Arc;

use friction_models::prelude::*;
use nalgebra::{Matrix3, Rotation2, Vector3, vector};

use crate::common::*;

#[test]
fn anisotropy_turns_with_the_frame() -> Outcome {
    let skate = Stribeck::new(vector![1.5, 0.3, 0.0], vector![1.0, 0.2, 0.0], 0.5)?
        .plus(Viscous::new(vector![0.1, 0.7, 0.2])?);
    let (first, second) =
        (Matrix3::from(rotation([0.3, -1.0, 2.0])), Matrix3::from(rotation([1.0, 0.2, 0.5])));
    let (turned, frame, local) =
        (skate.rotated(first)?.rotated(second)?, second * first, Vector3::new(0.3, -0.4, 0.1));
    let expected = frame * skate.force_under(local, 2.0);
    assert_all_within(
        turned.force_under(frame * local, 2.0).as_slice(),
        expected.as_slice(),
        1e-14,
    );
    assert_all_within(
        turned.sliding_force(frame * local, 2.0).as_slice(),
        expected.as_slice(),
        1e-14,
    );
    assert_all_within(
        turned.jacobian(frame * local).as_slice(),
        (frame * skate.jacobian(local) * frame.transpose()).as_slice(),
        1e-14,
    );
    assert_all_within(turned.frame().unwrap().as_slice(), frame.as_slice(), 1e-15);
    Ok(())
}

#[test]
fn a_bristle_state_stays_in_the_laws_axes() -> Outcome {
    let law = LuGre::new(Stribeck::new([1.5, 0.3], [1.0, 0.2], 0.01)?, 100.0)?
        .plus(Viscous::new([0.5, 0.0])?);
    let north = law.rotated([[0.0, 1.0], [-1.0, 0.0]])?;
    let mut state = north.rest_state();
    assert_all_within(&north.step(&mut state, [0.0, 2.0], 1.0), &[0.0, -2.0], 1e-15);
    assert_all_within(&state, &[0.01, 0.0], 1e-17);
    assert_all_within(&north.steady_state([0.0, 2.0]), &[0.01, 0.0], 1e-17);
    assert_eq!(north.state_scale(), [0.015, 0.003]);
    Ok(())
}

#[test]
fn a_frame_from_f32_is_polished_and_a_skewed_one_refused() -> Outcome {
    let law = Coulomb::new(vector![1.0, 0.2])?;
    let rough = Rotation2::new(0.7_f32).into_inner().cast::<f64>() * 1.00002;
    let polished = *law.rotated(rough)?.rotation();
    assert_all_within((polished.transpose() * polished).as_slice(), &[1.0, 0.0, 0.0, 1.0], 2e-15);
    assert_all_within(polished.as_slice(), Rotation2::new(0.7).matrix().as_slice(), 1e-7);
    assert_refused(law.rotated(rough * 1.001), "orthonormal");
    Ok(())
}

#[test]
fn each_direction_has_its_own_law() -> Outcome {
    let law = Asymmetric::new(
        Coulomb::new(2.0)?.plus(Viscous::new(0.5)?),
        Stribeck::new(4.0, 3.0, 1e-3)?.plus(Viscous::new(1.0)?),
    );
    assert_eq!((law.force(2.0), law.force(-2.0), law.force(0.0)), (-3.0, 5.0, 0.0));
    assert_eq!((law.jacobian(2.0), law.jacobian(-2.0)), (-0.5, -1.0));
    assert_eq!((law.sliding_force(2.0, 2.0), law.sliding_force(-2.0, 2.0)), (-5.0, 8.0));
    assert_eq!((law.breakaway_limits(&1.0, 1.0), law.breakaway_limits(&-1.0, 1.0)), (2.0, 4.0));
    assert_eq!((law.limits_are_constant(), law.ellipsoid_count()), (false, 1));
    Ok(())
}

/// Answers each provided method with a mark that no default would give.
struct Marked;

impl Model<f64> for Marked {}
impl Law<f64> for Marked {
    fn add_force(&self, _: &[f64], _: f64, _: &mut [f64]) {}
    fn add_jacobian(&self, _: &[f64], _: f64, out: &mut [f64]) {
        out[0] += 7.0;
    }
}
impl DryLaw<f64> for Marked {
    fn limits(&self, _: &f64, _: f64, _: f64) -> f64 {
        1.0
    }
    fn breakaway_limits(&self, _: &f64, _: f64) -> f64 {
        7.0
    }
    fn limits_are_constant(&self) -> bool {
        true
    }
    fn add_damping(&self, _: &f64, out: &mut [f64]) {
        out[0] += 7.0;
    }
}

#[test]
fn pointers_and_combinators_forward_provided_methods() -> Outcome {
    fn assert_marked<L: Law<f64> + DryLaw<f64>>(law: L) {
        let mut damping = [0.0];
        law.add_damping(&1.0, &mut damping);
        assert_eq!(
            (
                law.jacobian(1.0),
                law.breakaway_limits(&1.0, 1.0),
                law.limits_are_constant(),
                damping
            ),
            (7.0, 7.0, true, [7.0])
        );
    }
    assert_marked::<&Marked>(&Marked);
    assert_marked(Box::new(Marked));
    assert_marked(Arc::new(Marked));
    assert_marked(Marked.plus(Viscous::new(0.0)?));
    assert_marked(Viscous::new(0.0)?.plus(Marked));
    assert_marked(Marked.rotated(-1.0)?);
    assert_marked(Asymmetric::new(Marked, Marked));
    Ok(())
}

#[test]
fn wrapped_stateful_laws_keep_their_modes_and_their_start() -> Outcome {
    let elements = MaxwellSlip::new(Stribeck::new(1.0, 1.0, 1.0)?, [10.0], [1.0], 1.0)?;
    let wrapped = Box::new(elements.plus(Viscous::new(1.0)?).rotated(-1.0)?);
    let mut state = [0.2, 0.0];
    assert!(!wrapped.switch_modes(&mut state, &[1.0]) && wrapped.switch_modes(&mut state, &[-1.0]));
    assert_eq!(state, [0.2, 1.0]);
    let rock = super::rate_state::rock(Evolution::Aging).plus(Viscous::new(1.0)?).rotated(-1.0)?;
    let boxed: Box<dyn StatefulLaw<f64, State = f64>> = Box::new(rock);
    assert_eq!(boxed.sliding_start(), Some(-2.0));
    Ok(())
}

#[test]
fn dynamic_laws_know_their_axes() -> Outcome {
    let levels = nalgebra::dvector![1.0, 0.5, 0.2];
    let curve = Stribeck::new(levels.clone(), levels.clone(), 1.0)?;
    let laws: [&dyn Model<f64, nalgebra::DVector<f64>>; 6] = [
        &curve,
        &StaticKinetic::new(levels.clone(), levels.clone())?,
        &LuGre::new(curve.clone(), 1.0)?,
        &Dahl::new(levels, 1.0)?,
        &friction_models::Drake::new(1.0, 1.0, 1.0)?.plus(&curve),
        &(&curve).rotated(nalgebra::DMatrix::identity(3, 3))?,
    ];
    assert_eq!(laws.map(Model::axes), [Some(3); 6]);
    Ok(())
}

#[test]
fn dry_laws_describe_themselves_to_the_solvers() -> Outcome {
    struct Plain;
    impl Model<f64> for Plain {}
    impl DryLaw<f64> for Plain {
        fn limits(&self, _: &f64, speed: f64, _: f64) -> f64 {
            speed
        }
    }
    let (dry, oil) = (Coulomb::new(1.0)?, Viscous::new(1.0)?);
    let laws: [(&dyn DryLaw<f64>, bool, usize); 8] = [
        (&dry, true, 1),
        (&StaticKinetic::new(2.0, 1.0)?, true, 1),
        (&Stribeck::new(1.0, 1.0, 1.0)?, true, 1),
        (&Stribeck::new(2.0, 1.0, 1.0)?.rotated(-1.0)?, false, 1),
        (&Plain, false, 1),
        (&oil.rotated(1.0)?, true, 0),
        (&Asymmetric::new(oil, oil), true, 0),
        (&dry.plus(Plain).rotated(1.0)?, false, 2),
    ];
    for (law, is_constant, ellipsoids) in laws {
        assert_eq!((law.limits_are_constant(), law.ellipsoid_count()), (is_constant, ellipsoids));
    }
    assert_eq!(dry.rotated(-1.0)?.plus(oil.rotated(1.0)?).frame(), Some(-1.0));
    assert_eq!(oil.rotated(1.0)?.plus(dry.rotated(-1.0)?).frame(), Some(-1.0));
    Ok(())
}
