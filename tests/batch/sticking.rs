//! Scenes of many sticking masses, against closed forms.

use approx::assert_relative_eq;
use friction_models::Result;
use friction_models::law::DryBatch;
use friction_models::prelude::*;
use nalgebra::dvector;

const GRAVITY: f64 = 9.81;

/// Grains on slopes from flat to 45°, which hold up to `atan 0.5`.
#[test]
fn grains_on_slopes_hold_still_or_slide_at_the_kinetic_rate() -> Result<()> {
    let floor = StaticKinetic::new([0.5_f32; 2], [0.3; 2])?;
    let slopes: Vec<f64> = (0..333).map(|index| f64::from(index) / 333.0).collect();
    let masses: Vec<f32> = (0..333).map(|index| 10_f32.powi(index % 9 - 6)).collect();
    let weight = |index: usize| f64::from(masses[index]) * GRAVITY / slopes[index].hypot(1.0);
    let loads: Vec<f32> = (0..333).map(|index| weight(index) as f32).collect();
    let downhill = |index: usize| [0.6, -0.8].map(|x| (x * weight(index) * slopes[index]) as f32);
    let forces: Vec<_> = (0..333).map(downhill).collect();
    let (mut velocities, mut friction) = (vec![[0.0; 2]; 333], forces.clone());
    for _ in 0..120 {
        floor.resolve_batch_vectors(
            &mut velocities,
            &forces,
            &masses,
            &loads,
            1.0 / 60.0,
            &mut friction,
        )?;
    }
    for (index, &slope) in slopes.iter().enumerate() {
        if slope < 0.5 {
            assert_eq!((velocities[index], friction[index]), ([0.0; 2], forces[index].map(|f| -f)));
        } else {
            let speed = (2.0 * GRAVITY * (slope - 0.3) / slope.hypot(1.0)) as f32;
            assert_relative_eq!(
                velocities[index][..],
                [0.6 * speed, -0.8 * speed],
                max_relative = 1e-5
            );
        }
    }
    Ok(())
}

#[test]
fn coasting_masses_stop_on_time_and_stay() -> Result<()> {
    let start: Vec<f64> = (0..101).map(|index| (f64::from(index) - 50.3) / 10.0).collect();
    let (mut v, mut friction) = (start.clone(), start.clone());
    let (floor, masses, loads) = (Coulomb::new(0.5)?, [2.0; 101], [2.0 * GRAVITY; 101]);
    for step in 1..=150 {
        floor.resolve_batch([&mut v], [&[0.0; 101]], &masses, &loads, 0.01, [&mut friction])?;
        for (&v, &start) in v.iter().zip(&start) {
            let left = start.abs() - 0.5 * GRAVITY * 0.01 * f64::from(step);
            let error = if left > 0.0 { 1e-13 } else { 0.0 };
            assert!((v - left.max(0.0).copysign(start)).abs() <= error, "{start} at step {step}");
        }
    }
    Ok(())
}

#[test]
fn laws_without_a_kernel_take_single_steps() -> Result<()> {
    // Backward Euler on drag: m·(v' − v)/dt = −μ·N − b·v'.
    let oiled = Coulomb::new(0.5)?.plus(Viscous::new(10.0)?);
    let (mut v, mut friction) = ([3.0, 0.1], [7.0; 2]);
    oiled.resolve_batch([&mut v], [&[0.0; 2]], &[1.0; 2], &[10.0; 2], 0.1, [&mut friction])?;
    assert_relative_eq!(
        [v, friction].as_flattened(),
        [1.25, 0.0, -17.5, -1.0].as_slice(),
        epsilon = 1e-14
    );

    let blade = Coulomb::new(dvector![0.0, 0.5])?;
    let (mut v, mut friction) = ([dvector![2.0, 0.1]], [dvector![7.0, 7.0]]);
    blade.resolve_batch_vectors(
        &mut v,
        &[dvector![1.0, 1.0]],
        &[1.0],
        &[10.0],
        0.1,
        &mut friction,
    )?;
    assert_eq!(v[0], dvector![2.1, 0.0]);
    assert_relative_eq!(friction[0], dvector![0.0, -2.0], epsilon = 1e-15);
    Ok(())
}

#[test]
fn pinned_and_lifted_masses_fly_on_and_bad_ones_spoil_no_neighbour() -> Result<()> {
    let masses = [f64::INFINITY, 1.0, 0.0, -1.0, f64::NAN, 1.0];
    let (loads, mut v, mut friction) = ([4.0, -4.0, 4.0, 4.0, 4.0, 4.0], [0.3; 6], [7.0; 6]);
    Coulomb::new(0.5)?.resolve_batch(
        [&mut v],
        [&[0.0; 6]],
        &masses,
        &loads,
        0.25,
        [&mut friction],
    )?;
    assert_eq!([v[0], v[1], v[5]], [0.3, 0.3, 0.0]);
    assert_eq!([friction[0], friction[1], friction[5]], [-2.0, 0.0, -1.2]);
    assert!(v[2..5].iter().chain(&friction[2..5]).all(|value| value.is_nan()));
    Ok(())
}

#[test]
fn a_bad_call_names_its_cause_and_writes_nothing() -> Result<()> {
    let (floor, ones, mut v, mut out) = (Coulomb::new(0.5)?, [1.0; 3], [7.0; 3], [7.0; 3]);
    for (force, masses, dt, cause) in [
        (&ones[1..], &ones[..], 0.1, "force"),
        (&ones, &ones[1..], 0.1, "masses"),
        (&ones, &ones, 0.0, "dt"),
        (&ones, &ones, f64::NAN, "dt"),
    ] {
        let by_axis = floor.resolve_batch([&mut v], [force], masses, &ones, dt, [&mut out]);
        let by_vector = floor.resolve_batch_vectors(&mut v, force, masses, &ones, dt, &mut out);
        for error in [by_axis.unwrap_err(), by_vector.unwrap_err()] {
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
    assert_eq!([v, out], [[7.0; 3]; 2]);
    Ok(())
}
