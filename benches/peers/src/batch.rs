//! Every kernel on a batch that fits the cache, beside plain Rust, C++ and NumPy.

use std::any::type_name;
use std::array::from_fn;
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
type Row = [f64; 5];

pub fn compare(work: &Path) -> Result<()> {
    use Kind::*;
    let python = &mut Python::start(work)?;
    println!("\n{CONTACTS} contacts: our time per contact, and each peer's time over ours");
    let smooth = table(&[Viscous, Coulomb, Stribeck, Dahl, LuGre], work, python)?;
    // The first four rows, viscous and one-axis Coulomb, need no square root or `exp`.
    print_mean("Geometric mean of rows with a root or `exp`", &smooth[4..]);
    print_mean("Geometric mean", &table(&[Sticking, Breakaway, Elastic], work, python)?);
    Ok(())
}

/// Prints a row for each kind and number of axes, with `f64` beside `f32`.
fn table(kinds: &[Kind], work: &Path, python: &mut Python) -> Result<Vec<[Row; 2]>> {
    let peers = "Single calls | Rust loop | C++ | NumPy";
    println!(
        "\n| Law | Axes | f64, ns | {peers} | f32, ns | {peers} |\n|---|{}",
        "--:|".repeat(11)
    );
    let mut table = Vec::new();
    for &kind in kinds {
        let rows = [
            [row::<f64, 1>(kind, work, python)?, row::<f32, 1>(kind, work, python)?],
            [row::<f64, 2>(kind, work, python)?, row::<f32, 2>(kind, work, python)?],
            [row::<f64, 3>(kind, work, python)?, row::<f32, 3>(kind, work, python)?],
        ];
        for (axes, pair) in (1..).zip(rows) {
            println!("| {kind:?} | {axes} |{}", cells(pair));
        }
        table.extend(rows);
    }
    Ok(table)
}

fn print_mean(name: &str, rows: &[[Row; 2]]) {
    let mean = |scalar: usize, column: usize| {
        let logarithms = rows.iter().map(|pair| pair[scalar][column].ln());
        (logarithms.sum::<f64>() / rows.len() as f64).exp()
    };
    println!("| {name} | |{}", cells(from_fn(|scalar| from_fn(|column| mean(scalar, column)))));
}

fn cells(pair: [Row; 2]) -> String {
    let cells = |[ours, single, rust, cpp, numpy]: Row| {
        format!(" {ours:.2} | {single:.1} | {rust:.1} | {cpp:.2} | {numpy:.1} |")
    };
    pair.map(cells).concat()
}

fn row<T: Float, const N: usize>(kind: Kind, work: &Path, python: &mut Python) -> Result<Row> {
    let w = &mut Workload::<T, N>::new(CONTACTS);
    let (ours, narrow, wide) = (w.ours(kind)?, Cpp::load(work, 256)?, Cpp::load(work, 512)?);
    let (inputs, scalar) = (work.join("inputs.bin"), type_name::<T>());
    std::fs::write(&inputs, bytemuck::cast_slice(&w.flattened()))?;

    let expected = w.early_forces(kind, &ours.batch);
    let size = expected.iter().fold(0.0, |size, force| force.abs().max(size));
    let tolerance = 32.0 * T::default_epsilon().into() * size;
    for (peer, forces) in [
        ("a loop of single calls", w.early_forces(kind, &ours.single_calls)),
        ("plain Rust", w.early_forces(kind, |w| plain::evaluate(kind, w))),
        ("256-bit C++", w.early_forces(kind, |w| narrow.evaluate(kind, w))),
        ("512-bit C++", w.early_forces(kind, |w| wide.evaluate(kind, w))),
        ("NumPy", python.ask(&format!("batch {kind:?} {scalar} {N} {}", inputs.display()))?),
    ] {
        let agrees = forces.len() == expected.len()
            && forces.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= tolerance);
        ensure!(agrees, "{peer} disagrees on {kind:?} with {N} axes in {scalar}");
    }

    let [ours, single, rust, narrow, wide, numpy] = interleaved(ROUNDS, || {
        Ok([
            best_of(CALLS, || (ours.batch)(w)),
            best_of(CALLS, || (ours.single_calls)(w)),
            best_of(CALLS, || plain::evaluate(kind, w)),
            best_of(CALLS, || narrow.evaluate(kind, w)),
            best_of(CALLS, || wide.evaluate(kind, w)),
            python.best_of(CALLS)?,
        ])
    })?;
    Ok([
        ours * 1e9 / CONTACTS as f64,
        single / ours,
        rust / ours,
        narrow.min(wide) / ours,
        numpy / ours,
    ])
}
