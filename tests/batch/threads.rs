//! The parallel calls give the serial calls' bits with any number of threads.

use friction_models::law::DryBatch;
use friction_models::prelude::*;
use friction_models::{Result, sweep};
use rayon::ThreadPoolBuilder;

const COUNT: usize = 100_003;

fn with_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn results_are_identical_for_any_thread_count() -> Result<()> {
    let speed = |index: usize| if index % 1000 == 7 { 1e200 } else { 0.02 * (index as f64).sin() };
    let (vx, vy): (Vec<_>, Vec<_>) = (0..COUNT).map(|i| (speed(i), speed(3 * i))).unzip();
    let loads: Vec<_> = (0..COUNT).map(|index| (index % 17) as f64).collect();
    let paired = |x: &[f64], y: &[f64]| x.iter().zip(y).map(|(&x, &y)| [x, y]).collect::<Vec<_>>();
    let (velocities, zeros) = (paired(&vx, &vy), vec![[0.0; 2]; COUNT]);
    let curve = Stribeck::new([1.5, 0.4], [1.0, 0.2], 0.01)?;
    let lugre = LuGre::new(curve, 1e4)?.with_bristle_damping(50.0)?;

    let [mut forces, mut states, mut step_forces] = [(); 3].map(|()| zeros.clone());
    curve.force_batch_vectors(&velocities, &loads, &mut forces)?;
    lugre.step_batch_vectors(&mut states, &velocities, &loads, 1e-3, &mut step_forces)?;
    for threads in [1, 2, 5] {
        with_threads(threads, || -> Result<()> {
            let [mut fx, mut fy, mut zx, mut zy] = [(); 4].map(|()| vec![0.0; COUNT]);
            curve.par_force_batch([&vx, &vy], &loads, [&mut fx, &mut fy])?;
            assert!(paired(&fx, &fy) == forces);
            lugre.par_step_batch(
                [&mut zx, &mut zy],
                [&vx, &vy],
                &loads,
                1e-3,
                [&mut fx, &mut fy],
            )?;
            assert!(paired(&zx, &zy) == states && paired(&fx, &fy) == step_forces);

            let (mut z, mut out) = (zeros.clone(), zeros.clone());
            curve.par_force_batch_vectors(&velocities, &loads, &mut out)?;
            assert!(out == forces);
            lugre.par_step_batch_vectors(&mut z, &velocities, &loads, 1e-3, &mut out)?;
            assert!(z == states && out == step_forces);
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn sticking_is_identical_for_any_thread_count() -> Result<()> {
    let wave = |rate: f64| (0..COUNT).map(|index| (rate * index as f64).sin()).collect::<Vec<_>>();
    let (start, push, loads) = (wave(1.0), wave(0.7), wave(0.3));
    let masses: Vec<_> = wave(0.1).iter().map(|wave| 1.1 + wave).collect();
    let floor = StaticKinetic::new(9.0, 6.0)?;
    let (mut velocities, mut friction) = (start.clone(), start.clone());
    floor.resolve_batch([&mut velocities], [&push], &masses, &loads, 0.1, [&mut friction])?;
    for threads in [1, 2, 5] {
        with_threads(threads, || -> Result<()> {
            let [mut v, mut w, mut f, mut g] = [(); 4].map(|()| start.clone());
            floor.par_resolve_batch([&mut v], [&push], &masses, &loads, 0.1, [&mut f])?;
            floor.par_resolve_batch_vectors(&mut w, &push, &masses, &loads, 0.1, &mut g)?;
            assert!(v == velocities && w == velocities && f == friction && g == friction);
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn unequal_lengths_are_refused_before_any_thread_writes() -> Result<()> {
    let (ones, mut z, mut out) = (vec![1.0; COUNT], vec![7.0; COUNT], vec![7.0; COUNT]);
    let (oil, dahl) = (Viscous::new(1.0)?, Dahl::new(1.0, 1e3)?);
    assert!(oil.par_force_batch([&ones[1..]], &ones, [&mut out]).is_err());
    assert!(oil.par_force_batch_vectors(&ones, &ones[1..], &mut out).is_err());
    assert!(dahl.par_step_batch([&mut z[1..]], [&ones], &ones, 0.1, [&mut out]).is_err());
    assert!(dahl.par_step_batch_vectors(&mut z[1..], &ones, &ones, 0.1, &mut out).is_err());
    let floor = Coulomb::new(1.0)?;
    assert!(
        floor.par_resolve_batch([&mut z], [&ones], &ones[1..], &ones, 0.1, [&mut out]).is_err()
    );
    assert!(
        floor.par_resolve_batch_vectors(&mut z, &ones[1..], &ones, &ones, 0.1, &mut out).is_err()
    );
    assert!(z.iter().chain(&out).all(|&value| value == 7.0));
    Ok(())
}

#[test]
fn a_sweep_keeps_the_order_of_its_parameters() {
    let levels: Vec<_> = (0..100).map(f64::from).collect();
    let expected: Vec<_> = levels.iter().map(|level| -level).collect();
    for threads in [1, 3] {
        let run = |&level: &f64| Coulomb::new(level).unwrap().force(1.0);
        assert_eq!(with_threads(threads, || sweep(&levels, run)), expected);
    }
}
