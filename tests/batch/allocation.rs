//! Batch calls allocate nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use friction_models::Result;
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
    // Some contacts need the scalar law, and there is a tail.
    let v: [f64; COUNT] = std::array::from_fn(|index| [0.1, 0.0, 1e200, f64::NAN][index % 4]);
    let (vectors, loads) = (v.map(|v| [v; 2]), [2.0; COUNT]);
    let [mut fx, mut fy, mut zx, mut zy] = [[0.0; COUNT]; 4];
    let [mut forces, mut states] = [[[0.0; 2]; COUNT]; 2];
    let (curve, oil) = (Stribeck::new([1.5; 2], [1.0; 2], 0.01)?, Viscous::new([0.4; 2])?);
    let (turned, lugre) = (curve.rotated([[0.0, 1.0], [-1.0, 0.0]])?, LuGre::new(curve, 1e5)?);
    let dynamic = [Coulomb::new(dvector![1.0, 0.2])?, Coulomb::new(dvector![1e200, 0.2])?];

    let before = ALLOCATIONS.get();
    for law in [&curve.plus(oil) as &dyn Law<f64, [f64; 2]>, &curve.plus(curve), &turned] {
        law.force_batch([&v, &v], &loads, [&mut fx, &mut fy])?;
        law.force_batch_vectors(&vectors, &loads, &mut forces)?;
    }
    for law in &dynamic {
        law.force_batch([&v, &v], &loads, [&mut fx, &mut fy])?;
    }
    for dt in [1e-3, 0.0] {
        lugre.step_batch([&mut zx, &mut zy], [&v, &v], &loads, dt, [&mut fx, &mut fy])?;
        lugre.step_batch_vectors(&mut states, &vectors, &loads, dt, &mut forces)?;
    }
    assert_eq!(ALLOCATIONS.get(), before);

    drop(black_box(Box::new(1)));
    assert_eq!(ALLOCATIONS.get(), before + 1, "the counter counts");
    Ok(())
}
