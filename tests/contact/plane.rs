//! `ContactPlane`.

use friction_models::Real;
use friction_models::contact::{ContactPlane, FrictionConstraint};
use friction_models::prelude::*;
use nalgebra::{Matrix3, Rotation3, Vector3, convert};

use super::scenes::*;
use crate::common::*;

#[test]
fn a_thousand_random_slopes_hold() {
    fn sweep<T: Real>() {
        for mut draw in scenes(1000) {
            let (slope, bearing) = (draw.between(0.0, 0.49).atan(), draw.between(-3.2, 3.2));
            let normal = [slope.sin() * bearing.cos(), slope.sin() * bearing.sin(), slope.cos()];
            let plane = ContactPlane::new(cast::<T, 3>(normal)).unwrap();
            let (normal, lift) = (Vector3::from(plane.normal()), convert::<f64, T>);
            let floor = StaticKinetic::new([lift(0.5); 2], [lift(0.3); 2]).unwrap();
            let (mut grip, dt) = (FrictionConstraint::new(lift(1e-4)).unwrap(), lift(1.0 / 60.0));
            let (mobility, mut velocity) =
                (plane.inverse_mass(&Matrix3::identity().into()), Vector3::zeros());
            for _ in 0..30 {
                let warm =
                    grip.prepare(&floor, plane.to_plane(velocity.into()), &mobility, dt).unwrap();
                velocity += Vector3::from(plane.to_world(warm)) - Vector3::z() * lift(GRAVITY) * dt;
                let normal_impulse = -velocity.dot(&normal);
                velocity += normal * normal_impulse;
                let change = grip.solve(&floor, plane.to_plane(velocity.into()), normal_impulse);
                velocity += Vector3::from(plane.to_world(change));
                assert!(
                    grip.is_stuck() && norm(&plain::<T, 3>(velocity.into())) <= epsilon::<T>(),
                    "scene {}",
                    draw.seed
                );
            }
            // A body that lands along the normal is at rest, whatever the rounding.
            assert_eq!(plane.to_plane((normal * lift(-3.7)).into()), [T::zero(); 2]);
        }
    }
    sweep::<f64>();
    sweep::<f32>();
}

#[test]
fn the_axes_are_the_heading_and_normal_cross_heading() -> Outcome {
    let plane = ContactPlane::new([0.0, 0.0, 1e-300])?.with_heading([0.0, 2.0, 5.0])?;
    assert_eq!((plane.normal(), plane.heading()), ([0.0, 0.0, 1.0], [0.0, 1.0, 0.0]));
    assert_eq!(plane.to_plane([1.0, 2.0, 3.0]), [2.0, -1.0]);
    assert_eq!(plane.to_world([2.0, -1.0]), [1.0, 2.0, 0.0]);
    assert_eq!(
        plane.inverse_mass(&[[2.0, 0.5, 0.1], [0.5, 3.0, 0.2], [0.1, 0.2, 4.0]]),
        [[3.0, -0.5], [-0.5, 2.0]]
    );
    Ok(())
}

#[test]
fn tilting_is_the_smallest_rotation_and_does_not_drift() -> Outcome {
    for mut draw in scenes(200) {
        let (from, to) = (Vector3::from(draw.vector(1.0)), Vector3::from(draw.vector(1.0)));
        let plane = ContactPlane::new(from.into())?;
        let turned = Rotation3::rotation_between(&from, &to).unwrap()
            * Vector3::from(plane.to_world([0.6, -0.8]));
        assert_all_within(
            &plane.tilted_to(to.into())?.to_world([0.6, -0.8]),
            turned.as_slice(),
            1e-12,
        );
    }
    // Round a cone, the axes come back turned by the solid angle that it encloses.
    let normal = |step: u32| {
        let (sine, cosine) = (f64::from(step) * std::f64::consts::TAU / 1e4).sin_cos();
        cast::<f32, 3>([0.6 * cosine, 0.6 * sine, 0.8])
    };
    let start = ContactPlane::new(normal(0))?;
    let end = (1..=10_000).try_fold(start, |plane, step| plane.tilted_to(normal(step)))?;
    let [along, across] = plain(start.to_plane(end.heading()));
    assert_within(across.atan2(along), std::f64::consts::TAU * 0.2, 1e-4);
    assert_within(along.hypot(across), 1.0, 3e-7);
    Ok(())
}

#[test]
fn a_hinge_that_moves_nearly_along_the_normal_is_not_refused() {
    fn sweep<T: Real>() {
        for mut draw in scenes(20_000) {
            let normal = Vector3::from(draw.vector(1.0));
            let size =
                if draw.one_in(8) { 0.0 } else { epsilon::<T>().powf(draw.between(0.0, 0.7)) };
            let j = Vector3::from(cast::<T, 3>((normal + Vector3::from(draw.vector(size))).into()));
            let plane = ContactPlane::new(cast::<T, 3>(normal.into())).unwrap();
            let mobility = plane.inverse_mass(&(j * j.transpose()).into());
            let hit = Coulomb::new([T::one(); 2]).unwrap().impulse(
                plane.to_plane(j.into()),
                &mobility,
                T::one(),
            );
            assert!(
                hit.is_ok_and(|hit| norm(&plain(hit.impulse)) <= 1.0 + 1e-5),
                "scene {}",
                draw.seed
            );
        }
    }
    sweep::<f64>();
    sweep::<f32>();
}

#[test]
fn bad_directions_are_refused() -> Outcome {
    assert_refused(ContactPlane::new([0.0; 3]), "the normal's length is 0.0");
    assert_refused(ContactPlane::new([0.0, f64::NAN, 1.0]), "normal[1] is NaN");
    let plane = ContactPlane::new([1.0, 2.0, 3.0])?;
    assert_refused(plane.with_heading([0.0; 3]), "the heading's length");
    assert_refused(plane.with_heading([-0.1, -0.2, -0.3]), "does not lie along the normal");
    assert_refused(plane.tilted_to([-0.1, -0.2, -0.3]), "does not flip");
    assert_refused(plane.tilted_to([f64::INFINITY, 0.0, 0.0]), "normal[0] is inf");
    Ok(())
}
