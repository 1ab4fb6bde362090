//! Batch calls and the other hot calls allocate nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use friction_models::Result;
use friction_models::config::AnyLaw;
use friction_models::friction::ElasticCoulomb;
use friction_models::law::{DryBatch, PerAxis};
use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use nalgebra::dvector;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn batch_calls_allocate_nothing() -> Result<()> {
    const COUNT: usize = 1501;
    // The extreme speeds fall back to the scalar law, and the count leaves a partial SIMD block.
    let v: [f64; COUNT] = std::array::from_fn(|index| [0.1, 0.0, 1e200, f64::NAN][index % 4]);
    let (vectors, loads) = (v.map(|v| [v; 2]), [2.0; COUNT]);
    let [mut fx, mut fy, mut zx, mut zy] = [[0.0; COUNT]; 4];
    let [mut forces, mut states] = [[[0.0; 2]; COUNT]; 2];
    let (curve, oil) = (Stribeck::new([1.5; 2], [1.0; 2], 0.01)?, Viscous::new([0.4; 2])?);
    let (turned, lugre) = (curve.rotated([[0.0, 1.0], [-1.0, 0.0]])?, LuGre::new(curve, 1e5)?);
    let dynamic = [Coulomb::new(dvector![1.0, 0.2])?, Coulomb::new(dvector![1e200, 0.2])?];
    let servo = curve.at_load(1.0)?.plus(curve);
    let (grain, tyre) = (ElasticCoulomb::new([0.5, 0.2], 2e3)?, Tyre::new(lugre, 0.2)?);
    let (sand, floor) = (ElasticCoulomb::new([0.5; 2], 2e3)?, Coulomb::new([0.5; 2])?);

    let before = ALLOCATIONS.get();
    for law in [&floor as &dyn DryLaw<f64, [f64; 2]>, &curve] {
        law.resolve_batch([&mut zx, &mut zy], [&v, &v], &loads, &loads, 0.1, [&mut fx, &mut fy])?;
        law.resolve_batch_vectors(&mut states, &vectors, &loads, &loads, 0.1, &mut forces)?;
    }
    for law in [&curve.plus(oil) as &dyn Law<f64, [f64; 2]>, &curve.plus(curve), &turned, &servo] {
        law.force_batch([&v, &v], &loads, [&mut fx, &mut fy])?;
        law.force_batch_vectors(&vectors, &loads, &mut forces)?;
    }
    for law in &dynamic {
        law.force_batch([&v, &v], &loads, [&mut fx, &mut fy])?;
    }
    for dt in [1e-3, 0.0] {
        lugre.step_batch([&mut zx, &mut zy], [&v, &v], &loads, dt, [&mut fx, &mut fy])?;
        lugre.step_batch_vectors(&mut states, &vectors, &loads, dt, &mut forces)?;
        tyre.rolling_at(3.0).step_batch_vectors(&mut states, &vectors, &loads, dt, &mut forces)?;
        grain.step_batch_vectors(&mut states, &vectors, &loads, dt, &mut forces)?;
        sand.step_batch_vectors(&mut states, &vectors, &loads, dt, &mut forces)?;
    }
    assert_eq!(ALLOCATIONS.get(), before);

    drop(black_box(Box::new(1)));
    assert_eq!(ALLOCATIONS.get(), before + 1, "the counter counts");
    Ok(())
}

#[test]
fn single_calls_allocate_nothing() -> Result<()> {
    let curve = Stribeck::new([1.5, 0.6, 0.3], [1.0, 0.4, 0.2], 0.01)?;
    let frame = [[0.6, 0.8, 0.0], [-0.8, 0.6, 0.0], [0.0, 0.0, 1.0]];
    let law = curve.plus(Viscous::new([0.4; 3])?).rotated(frame)?;
    let (lugre, line) = (LuGre::new(curve, 1e5)?, Stribeck::new(1.5, 1.0, 0.01)?);
    let maxwell = MaxwellSlip::new(line, [4e4, 1e4], [0.4, 0.6], 100.0)?;
    let elastic = ElastoPlastic::new(LuGre::new(line, 1e5)?, 7e-6)?;
    let parameters = RateStateParameters {
        reference_friction: 0.6,
        reference_velocity: 1.0,
        direct_effect: 0.01,
        evolution_effect: [0.01, 0.005],
        slip_distance: [1.0, 10.0],
    };
    let rock =
        RateState::new(parameters)?.with_evolution(Evolution::Nagata { stress_weakening: 2.0 })?;
    let dynamic = Stribeck::new(dvector![1.5, 0.6, 0.3], dvector![1.0, 0.4, 0.2], 0.01)?
        .plus(Viscous::new(dvector![0.4, 0.4, 0.4])?)
        .plus(Coulomb::new(dvector![1.0, 0.2, 0.0])?);
    let (mut body, mut bristles) = (Body::new(1.0, [0.0; 3])?, lugre.rest_state());
    let joints = PerAxis::new([elastic; 3])?;
    let mut chosen = [AnyLaw::from(lugre), AnyLaw::from(curve)].map(|law| (law.rest_state(), law));

    let before = ALLOCATIONS.get();
    for v in [[0.0; 3], [0.3, -0.2, 0.1], [1e200, 1.0, 0.0]].map(black_box) {
        black_box((law.force(v), law.force_pair(v, [1.0; 3]), law.try_force(v)?, law.jacobian(v)));
        dynamic.force_into(&v, black_box(&mut [0.0; 3]));
        black_box(Coulomb::new([1.0, 0.2, 0.5])?.impulse(
            v,
            &[[1.0, 0.1, 0.0], [0.1, 2.0, 0.0], [0.0, 0.0, 1.0]],
            0.01,
        )?);
        black_box((body.step(&law, v, 0.01), body.step_stateful(&lugre, &mut bristles, v, 0.01)));
        black_box((
            maxwell.step(&mut maxwell.rest_state(), v[0], 0.01),
            elastic.step(&mut 0.0, v[0], 1e-4),
        ));
        let inverse_mass = [[1.0, 0.1, 0.0], [0.1, 2.0, 0.0], [0.0, 0.0, 0.0]];
        let step = ContactStep {
            previous_velocity: [0.0; 3],
            free_velocity: v,
            inverse_mass,
            load: 1.0,
            dt: 0.01,
        };
        black_box((law.resolve_smooth(&step)?, joints.resolve_stateful(&mut [0.0; 3], &step)?));
        for (state, law) in &mut chosen {
            black_box(law.resolve(state, &step)?);
        }
        black_box(rock.step(&mut rock.rest_state(), 2.0 + v[1], 0.5));
    }
    assert_eq!(ALLOCATIONS.get(), before);
    Ok(())
}

#[test]
fn a_longer_exact_run_allocates_no_more_often() -> Result<()> {
    let floor = StaticKinetic::new(5.0, 3.0)?;
    let allocations = |damping: f64, duration: f64| {
        let before = ALLOCATIONS.get();
        SpringBlock::new(1.0, 1000.0, 0.01)?
            .with_damping(damping)?
            .simulate(&floor, duration)
            .map(|_| ALLOCATIONS.get() - before)
    };
    assert_eq!(allocations(80.0, 1e12)?, allocations(80.0, 1.0)?);
    assert_eq!(allocations(0.0, 1e4)?, allocations(0.0, 10.0)?);
    Ok(())
}
