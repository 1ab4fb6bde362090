//! Errors, wrappers, and the laws and types that have no kernel.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use approx::assert_relative_eq;
use friction_models::Result;
use friction_models::prelude::*;
use nalgebra::{DVector, Vector2, dvector};
use num_dual::Dual64;

/// Speeds of both signs. A batch works in chunks of 256 or 1,024 contacts, so 2,503 fill several
/// chunks and leave a partial one.
fn speeds() -> Vec<f64> {
    (0..2503).map(|index| f64::from(index - 1200) / 100.0).collect()
}

fn message(result: Result<()>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn wrong_lengths_are_refused_before_anything_is_written() -> Result<()> {
    let law = Coulomb::new([1.0, 0.2])?;
    let (long, short) = ([1.0; 40], [1.0; 39]);
    let (mut fx, mut fy, mut forces) = ([7.0; 40], [7.0; 40], [[7.0; 2]; 40]);
    assert_eq!(
        message(law.force_batch([&long, &short], &long, [&mut fx, &mut fy])),
        "a velocity slice (one entry per load) has length 39, but must have length 40"
    );
    assert_eq!(
        message(law.force_batch([&long, &long], &long, [&mut fx, &mut fy[..3]])),
        "an output slice (one entry per load) has length 3, but must have length 40"
    );
    assert_eq!(
        message(law.force_batch([&long], &long, [&mut fx])),
        "velocity has length 1, but must have length 2"
    );
    assert_eq!(
        message(law.force_batch_vectors(&[[1.0; 2]; 40], &short, &mut forces)),
        "loads has length 39, but must have length 40"
    );
    assert_eq!(
        message(law.force_batch_vectors(&[[1.0; 2]; 39], &short, &mut forces)),
        "out has length 40, but must have length 39"
    );
    assert_eq!((fx, fy, forces), ([7.0; 40], [7.0; 40], [[7.0; 2]; 40]));
    law.force_batch([&[], &[]], &[], [&mut [], &mut []])?;
    law.force_batch_vectors(&[], &[], &mut [])
}

#[test]
fn bad_steps_are_refused_before_anything_is_written() -> Result<()> {
    let law = Dahl::new(1.0, 1e3)?;
    let (ones, mut z, mut other, mut out) = ([1.0; 40], [7.0; 40], [7.0; 40], [7.0; 40]);
    for dt in [-1e-3, f64::NAN, f64::INFINITY] {
        let expected = format!("dt is {dt:?}, but must be finite and not negative");
        assert_eq!(message(law.step_batch([&mut z], [&ones], &ones, dt, [&mut out])), expected);
        assert_eq!(message(law.step_batch_vectors(&mut z, &ones, &ones, dt, &mut out)), expected);
    }
    assert_eq!(
        message(law.step_batch([&mut z[1..]], [&ones], &ones, 0.1, [&mut out])),
        "a state slice (one entry per load) has length 39, but must have length 40"
    );
    assert_eq!(
        message(law.step_batch([&mut z, &mut other], [&ones], &ones, 0.1, [&mut out])),
        "state has length 2, but must have length 1"
    );
    assert_eq!(
        message(law.step_batch_vectors(&mut z[1..], &ones, &ones, 0.1, &mut out)),
        "states has length 39, but must have length 40"
    );
    assert_eq!([z, other, out], [[7.0; 40]; 3]);
    Ok(())
}

#[test]
fn each_dynamic_vector_is_checked() -> Result<()> {
    let law = Viscous::new(dvector![1.0, 2.0])?;
    let (good, bad) =
        ([dvector![7.0, 7.0], dvector![7.0, 7.0]], [dvector![7.0, 7.0], dvector![7.0]]);
    let (mut good_out, mut bad_out) = (good.clone(), bad.clone());
    assert_eq!(
        message(law.force_batch_vectors(&bad, &[1.0; 2], &mut good_out)),
        "a velocity has length 1, but must have length 2"
    );
    assert_eq!(
        message(law.force_batch_vectors(&good, &[1.0; 2], &mut bad_out)),
        "an output vector has length 1, but must have length 2"
    );
    let mismatched = law.plus(Viscous::new(dvector![1.0])?);
    assert!(mismatched.force_batch_vectors(&good, &[1.0; 2], &mut good_out).is_err());
    assert_eq!((good_out, bad_out), (good, bad));
    Ok(())
}

#[test]
#[should_panic(expected = "has length 2, but must have length 3")]
fn the_hook_panics_with_both_lengths() {
    Viscous::new(1.0).unwrap().add_forces(&[&[1.0; 2]], &[1.0; 3], &mut [&mut [0.0; 3]]);
}

#[cfg(feature = "std")]
#[test]
fn pointers_and_sums_keep_the_kernel() -> Result<()> {
    fn has_kernel(law: impl Law<f64, [f64; 1]>) -> bool {
        law.kernel().is_some()
    }
    fn has_step_kernel(law: impl StatefulLaw<f64, [f64; 1]>) -> bool {
        law.step_kernel(1e-3).is_some()
    }
    let (curve, oil) = (Stribeck::new([1.5], [1.0], 0.01)?, Viscous::new([0.4])?);
    let boxed: Box<dyn Law<f64, [f64; 1]>> = Box::new(curve.plus(oil));
    assert!(has_kernel(&boxed) && has_kernel(Arc::new(Coulomb::new([1.0])?)));
    assert!(has_kernel(oil.plus(&boxed).plus(oil)) && has_kernel(boxed));
    let lugre = Box::new(LuGre::new(curve, 1e5)?);
    assert!(has_step_kernel(&lugre) && has_step_kernel(lugre.plus(oil)));
    assert!(has_kernel(curve.at_load(2.0)?.plus(oil)));
    assert!(has_step_kernel(LuGre::new(curve, 1e5)?.at_load(2.0)?.plus(oil)));
    assert!(has_step_kernel(Arc::new(Dahl::new([1.0], 1e5)?)));
    Ok(())
}

/// Quadratic drag, which counts the contacts that reach its own batch hook.
#[derive(Default)]
struct AirDrag(AtomicUsize);

impl Model<f64> for AirDrag {}
impl Law<f64> for AirDrag {
    fn add_force(&self, velocity: &[f64], _: f64, out: &mut [f64]) {
        out[0] -= velocity[0] * velocity[0].abs();
    }

    fn add_forces(&self, velocity: &[&[f64]], loads: &[f64], out: &mut [&mut [f64]]) {
        self.0.fetch_add(loads.len(), Ordering::Relaxed);
        out[0].iter_mut().zip(velocity[0]).for_each(|(force, v)| *force -= v * v.abs());
    }
}

#[test]
fn pointers_and_sums_keep_a_users_hook() -> Result<()> {
    let (air, v) = (Arc::new(AirDrag::default()), speeds());
    let law: Box<dyn Law<f64>> = Box::new(Arc::clone(&air).plus(Viscous::new(2.0)?));
    let (loads, mut out) = (vec![1.0; v.len()], vec![7.0; v.len()]);
    Batch::force_batch(&&law, [&v], &loads, [&mut out])?;
    assert_eq!(air.0.load(Ordering::Relaxed), v.len());
    let expected: Vec<_> = v.iter().map(|v| -v * v.abs() - 2.0 * v).collect();
    assert_eq!(out, expected);
    out.fill(7.0);
    law.force_batch_vectors(&v, &loads, &mut out)?;
    assert_eq!(out, expected);
    Ok(())
}

#[test]
fn a_pinned_law_ignores_the_loads_of_a_batch() -> Result<()> {
    let (air, v) = (Arc::new(AirDrag::default()), speeds());
    let loads: Vec<_> = (0..v.len()).map(|index| (index % 7) as f64 - 1.0).collect();
    let (dry, mut out) = (Coulomb::new(0.5)?, vec![7.0; v.len()]);
    let way = |v: f64| if v == 0.0 { 0.0 } else { v.signum() };
    let check = |out: &[f64], expected: &dyn Fn(f64, f64) -> f64| {
        for ((&found, &v), &load) in out.iter().zip(&v).zip(&loads) {
            assert_relative_eq!(found, expected(v, load.max(0.0)), max_relative = 1e-14);
        }
    };
    dry.at_load(4.0)?.at_load(9.0)?.force_batch([&v], &loads, [&mut out])?;
    check(&out, &|v, _| -2.0 * way(v));
    dry.plus(Arc::clone(&air)).at_load(4.0)?.plus(dry).force_batch([&v], &loads, [&mut out])?;
    check(&out, &|v, load| -(2.0 + 0.5 * load) * way(v) - v * v.abs());
    assert_eq!(air.0.load(Ordering::Relaxed), v.len());

    let (bearing, mut states) = (Dahl::new(0.5, 10.0)?.at_load(4.0)?, vec![0.0; v.len()]);
    bearing.step_batch([&mut states], [&v], &loads, 0.01, [&mut out])?;
    bearing.step_batch_vectors(&mut states, &v, &loads, 0.04, &mut out)?;
    check(&out, &|v, _| 2.0 * way(v) * (-v.abs()).exp_m1());

    let mut out = [[0.0; 2]; 9];
    let wide = Coulomb::new(DVector::from_element(9, 1.5))?.at_load(2.0)?;
    wide.force_batch([&[1.0, -1.0]; 9], &[0.0; 2], out.each_mut().map(|axis| &mut axis[..]))?;
    assert_relative_eq!(out.as_flattened(), [[-1.0, 1.0]; 9].as_flattened(), epsilon = 1e-15);
    Ok(())
}

#[test]
fn long_slices_of_vectors_keep_their_order() -> Result<()> {
    let velocities: Vec<_> = speeds().iter().map(|&v| Vector2::new(v, 1.0)).collect();
    let loads: Vec<_> = (0..velocities.len()).map(|index| 1.0 + index as f64).collect();
    let (mut states, mut out) = (vec![Vector2::zeros(); loads.len()], velocities.clone());
    let law = Dahl::new(Vector2::new(0.5, 0.5), 1e4)?;
    law.step_batch_vectors(&mut states, &velocities, &loads, 1.0, &mut out)?;
    for (index, velocity) in velocities.iter().enumerate() {
        let level = 0.5 * velocity.normalize();
        assert_relative_eq!(states[index] * 1e4, level, max_relative = 1e-14);
        assert_relative_eq!(out[index], -level * loads[index], max_relative = 1e-14);
    }
    Ok(())
}

#[test]
fn dynamic_vectors_of_any_length_work() -> Result<()> {
    for axes in [1, 2, 3, 4, 9] {
        let law = Coulomb::new(DVector::from_element(axes, 0.5))?;
        let velocities = vec![DVector::from_fn(axes, |axis, _| 1.0 + axis as f64); 37];
        let mut out = velocities.clone();
        law.force_batch_vectors(&velocities, &[2.0; 37], &mut out)?;
        assert_relative_eq!(out[36], -velocities[36].normalize(), max_relative = 1e-14);
    }
    let mut out = [[7.0; 2]; 9];
    let law = Coulomb::new(DVector::from_element(9, 3.0))?;
    law.force_batch([&[1.0, -1.0]; 9], &[1.0; 2], out.each_mut().map(|axis| &mut axis[..]))?;
    assert_relative_eq!(out.as_flattened(), [[-1.0, 1.0]; 9].as_flattened(), epsilon = 1e-15);
    Ok(())
}

#[test]
fn dual_numbers_keep_their_derivatives() -> Result<()> {
    let law = Coulomb::new(Dual64::from_re(0.5).derivative())?;
    let (v, loads) = ([Dual64::from_re(2.0); 9], [Dual64::from_re(10.0); 9]);
    let [mut by_axis, mut by_vector] = [v; 2];
    law.force_batch([&v], &loads, [&mut by_axis])?;
    law.force_batch_vectors(&v, &loads, &mut by_vector)?;
    for force in by_axis.into_iter().chain(by_vector) {
        assert_eq!((force.re, force.eps), (-5.0, -10.0));
    }
    Ok(())
}

#[test]
fn stateful_laws_without_a_kernel_take_single_steps() -> Result<()> {
    let shaped = Dahl::new(1.0, 1e3)?.with_shape(0.5)?;
    let with_air = Dahl::new(1.0, 1e3)?.plus(AirDrag::default());
    let with_dry = Dahl::new(1.0, 1e3)?.plus(Coulomb::new(0.3)?);
    for law in [&shaped as &dyn StatefulLaw<f64, State = f64>, &with_air, &with_dry] {
        let (v, loads) = ([0.3, -2.0, 0.0], [1.0, 2.0, 3.0]);
        let [mut z, mut z_single, mut out] = [[1e-4; 3]; 3];
        law.step_batch([&mut z], [&v], &loads, 1e-3, [&mut out])?;
        let single = [0, 1, 2].map(|i| law.step_under(&mut z_single[i], v[i], loads[i], 1e-3));
        assert_eq!((z, out), (z_single, single));
    }
    Ok(())
}
