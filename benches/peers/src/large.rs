//! Batches beyond the cache, and batches on two threads.

use std::any::type_name;
use std::hint::black_box;

use anyhow::{Result, ensure};
use friction_models::prelude::*;
use rayon::ThreadPoolBuilder;

use crate::timing::{best_of, interleaved};
use crate::workload::{Float, Kind, Workload, slices, slices_mut};

pub fn compare() -> Result<()> {
    println!("\n4 million Coulomb contacts with two axes, beside a copy of the same bytes\n");
    println!("| Scalar | Ours, ms | Copy, ms | Ours over copy |\n|---|--:|--:|--:|");
    beside_a_copy::<f64>()?;
    beside_a_copy::<f32>()?;
    println!("\n131,072 LuGre steps with three axes\n");
    println!("| Scalar | One thread, µs | Two threads, µs | Speed-up |\n|---|--:|--:|--:|");
    on_two_threads::<f64>()?;
    on_two_threads::<f32>()
}

/// Reads the three input streams and writes the two output streams, with next to no arithmetic.
fn copy<T: Float>(w: &mut Workload<T, 2>) {
    let ([vx, vy], [fx, fy]) = (&w.velocity, &mut w.out);
    for ((fx, fy), ((&vx, &vy), &load)) in
        fx.iter_mut().zip(fy).zip(vx.iter().zip(vy).zip(&w.loads))
    {
        (*fx, *fy) = (vx + load, vy);
    }
}

fn beside_a_copy<T: Float>() -> Result<()> {
    let w = &mut Workload::<T, 2>::new(4_000_000);
    let ours = w.ours(Kind::Coulomb)?.batch;
    let [ours, copy] =
        interleaved(100, || Ok([best_of(1, || ours(w)), best_of(1, || copy(black_box(w)))]))?;
    println!(
        "| {} | {:.2} | {:.2} | {:.2} |",
        type_name::<T>(),
        ours * 1e3,
        copy * 1e3,
        ours / copy
    );
    Ok(())
}

fn on_two_threads<T: Float>() -> Result<()> {
    let w = &mut Workload::<T, 3>::new(1 << 17);
    let (serial, law) = (w.ours(Kind::LuGre)?.batch, w.lugre()?);
    let pool = ThreadPoolBuilder::new().num_threads(2).build()?;
    let parallel = |w: &mut Workload<T, 3>| {
        let (state, out) = (slices_mut(&mut w.state), slices_mut(&mut w.out));
        let (velocity, loads, dt) = (slices(&w.velocity), &w.loads, w.parameters.dt);
        pool.install(|| law.par_step_batch(state, velocity, loads, dt, out))
            .expect("equal lengths");
    };
    let agrees = w.early_forces(Kind::LuGre, &serial) == w.early_forces(Kind::LuGre, parallel);
    ensure!(agrees, "two threads disagree with one");
    let [one, two] =
        interleaved(400, || Ok([best_of(4, || serial(w)), best_of(4, || parallel(w))]))?;
    println!("| {} | {:.0} | {:.0} | {:.2} |", type_name::<T>(), one * 1e6, two * 1e6, one / two);
    Ok(())
}
