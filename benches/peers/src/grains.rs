//! A batch of contacts between grains, beside single calls, a plain loop and C++.

#[path = "../../grain_scene/mod.rs"]
mod grain_scene;

use std::any::type_name;
use std::array::from_fn;
use std::hint::black_box;
use std::path::Path;

use anyhow::{Result, ensure};
use friction_models::contact::GrainState;
use friction_models::nalgebra::convert;
use grain_scene::{DT, batched, by_hand, columns, scene};

use crate::cpp::Cpp;
use crate::timing::{best_of, interleaved};
use crate::workload::Float;

pub fn compare(work: &Path) -> Result<()> {
    println!("\nGrains: our time per contact, and each peer's time over ours\n");
    println!(
        "| Scalar | Contacts | Ours, ns | Single calls | Rust loop | C++ |\n|---|{}",
        "--:|".repeat(5)
    );
    for count in [1024, 4096, 1 << 20] {
        row::<f64>(count, work)?;
        row::<f32>(count, work)?;
    }
    Ok(())
}

fn row<T: Float>(count: usize, work: &Path) -> Result<()> {
    let (steps, dt) = (scene::<T>(count), convert(DT));
    let given = steps.each_ref().map(|contacts| columns(contacts));
    let (narrow, wide) = (Cpp::<T>::load(work, 256)?, Cpp::<T>::load(work, 512)?);
    let [mut ours, mut theirs]: [[Vec<T>; 9]; 2] = from_fn(|_| from_fn(|_| vec![T::zero(); count]));
    for given in &given {
        batched(given, &mut ours, dt);
        wide.step_grains(given, &mut theirs, dt);
    }
    let agrees = |(a, b): (&T, &T)| (*a - *b).abs() <= T::default_epsilon() * convert(100.0);
    ensure!(
        ours.iter().flatten().zip(theirs.iter().flatten()).all(agrees),
        "C++ disagrees on grains"
    );

    let mut states = vec![GrainState::default(); count];
    let [mut springs, mut forces] = from_fn(|_| vec![[T::zero(); 3]; count]);
    let [batch, single, plain, narrow, wide] = interleaved((400_000 / count).max(8), || {
        Ok([
            best_of(3, || given.iter().for_each(|given| batched(given, &mut ours, dt))),
            best_of(3, || {
                for contacts in black_box(&steps) {
                    for ((contact, state), force) in
                        contacts.iter().zip(&mut states).zip(&mut forces)
                    {
                        *force = contact.step(state, dt);
                    }
                    black_box(&mut forces);
                }
            }),
            best_of(3, || {
                for contacts in black_box(&steps) {
                    for ((contact, spring), force) in
                        contacts.iter().zip(&mut springs).zip(&mut forces)
                    {
                        *force = by_hand(contact, spring, dt);
                    }
                    black_box(&mut forces);
                }
            }),
            best_of(3, || given.iter().for_each(|given| narrow.step_grains(given, &mut ours, dt))),
            best_of(3, || given.iter().for_each(|given| wide.step_grains(given, &mut ours, dt))),
        ])
    })?;
    let (scalar, time) = (type_name::<T>(), batch * 1e9 / (2 * count) as f64);
    let [single, plain, cpp] = [single, plain, narrow.min(wide)].map(|peer| peer / batch);
    println!("| {scalar} | {count} | {time:.2} | {single:.1} | {plain:.1} | {cpp:.2} |");
    Ok(())
}
