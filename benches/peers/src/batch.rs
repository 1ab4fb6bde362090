//! Every kernel on a batch that fits the cache, beside plain Rust, C++ and NumPy.

use std::any::type_name;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::cpp::Cpp;
use crate::plain;
use crate::python::Python;
use crate::timing::{best_of, interleaved};
use crate::workload::{Float, Kind, Workload};

const CONTACTS: usize = 4096;
const ROUNDS: usize = 150;
const CALLS: usize = 6;

/// Our time per contact in nanoseconds, then how many times as long each peer takes.
type Row = [f64; 4];

pub fn compare(work: &Path) -> Result<()> {
    let python = &mut Python::start(work)?;
    println!("\n{CONTACTS} contacts: our time per contact, and each peer's time over ours\n");
    println!(
        "| Law | Axes | f64, ns | Rust loop | C++ | NumPy | f32, ns | Rust loop | C++ | NumPy |"
    );
    println!("|---|{}", "--:|".repeat(9));
    let mut table = Vec::new();
    for kind in [Kind::Viscous, Kind::Coulomb, Kind::Stribeck, Kind::Dahl, Kind::LuGre] {
        let rows = [
            [row::<f64, 1>(kind, work, python)?, row::<f32, 1>(kind, work, python)?],
            [row::<f64, 2>(kind, work, python)?, row::<f32, 2>(kind, work, python)?],
            [row::<f64, 3>(kind, work, python)?, row::<f32, 3>(kind, work, python)?],
        ];
        for (axes, pair) in (1..).zip(rows) {
            println!("| {kind:?} | {axes} |{}", cells(pair));
            let is_streaming = kind == Kind::Viscous || (kind, axes) == (Kind::Coulomb, 1);
            table.push((is_streaming, pair));
        }
    }
    for (name, all) in [("Geometric mean", true), ("The same, of rows with a root or `exp`", false)]
    {
        let rows: Vec<_> = table.iter().filter(|(is_streaming, _)| all || !is_streaming).collect();
        let mean = |scalar: usize, column: usize| {
            let logarithms = rows.iter().map(|(_, pair)| pair[scalar][column].ln());
            (logarithms.sum::<f64>() / rows.len() as f64).exp()
        };
        println!("| {name} | |{}", cells([0, 1].map(|s| [0, 1, 2, 3].map(|c| mean(s, c)))));
    }
    Ok(())
}

fn cells(pair: [Row; 2]) -> String {
    pair.map(|[ours, rust, cpp, numpy]| format!(" {ours:.2} | {rust:.1} | {cpp:.2} | {numpy:.1} |"))
        .concat()
}

fn row<T: Float, const N: usize>(kind: Kind, work: &Path, python: &mut Python) -> Result<Row> {
    let w = &mut Workload::<T, N>::new(CONTACTS);
    let (ours, narrow, wide) = (w.ours(kind)?, Cpp::load(work, 256)?, Cpp::load(work, 512)?);
    let (inputs, scalar) = (work.join("inputs.bin"), type_name::<T>());
    std::fs::write(&inputs, bytemuck::cast_slice(&w.flattened()))?;

    let expected = w.first_forces(&ours);
    let size = expected.iter().fold(0.0, |size, force| force.abs().max(size));
    let tolerance = 32.0 * T::default_epsilon().into() * size;
    for (peer, forces) in [
        ("plain Rust", w.first_forces(|w| plain::evaluate(kind, w))),
        ("256-bit C++", w.first_forces(|w| narrow.evaluate(kind, w))),
        ("512-bit C++", w.first_forces(|w| wide.evaluate(kind, w))),
        ("NumPy", python.ask(&format!("batch {kind:?} {scalar} {N} {}", inputs.display()))?),
    ] {
        let agrees = forces.len() == expected.len()
            && forces.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= tolerance);
        ensure!(agrees, "{peer} disagrees on {kind:?} with {N} axes in {scalar}");
    }

    let [ours, rust, narrow, wide, numpy] = interleaved(ROUNDS, || {
        Ok([
            best_of(CALLS, || ours(w)),
            best_of(CALLS, || plain::evaluate(kind, w)),
            best_of(CALLS, || narrow.evaluate(kind, w)),
            best_of(CALLS, || wide.evaluate(kind, w)),
            python.best_of(CALLS)?,
        ])
    })?;
    Ok([ours * 1e9 / CONTACTS as f64, rust / ours, narrow.min(wide) / ours, numpy / ours])
}
