//! `Mechanism` beside SciPy scripts with events at equal error, and its cost against the number of
//! contacts.

use std::f64::consts::{PI, TAU};
use std::path::Path;

use anyhow::{Context, Result};
use friction_models::Drake;
use friction_models::prelude::*;
use friction_models::stick_slip::{Contact, Mechanism, Now};
use nalgebra::{DMatrix, DVector};

use crate::python::Python;
use crate::timing::{best_of, interleaved};

const METHODS: [&str; 3] = ["RK45", "DOP853", "LSODA"];

type Solver<'a> = &'a mut dyn FnMut(f64) -> Result<Vec<f64>>;

pub fn compare(work: &Path) -> Result<()> {
    let python = &mut Python::start(work)?;
    println!("\nMechanisms, at equal error in the final state\n");
    println!(
        "| Problem | Error | Ours, ms | SciPy's best, over ours | Its method | Tolerances |\n|---|--:|--:|--:|---|---|"
    );
    for (name, level, ratio) in
        [("Den Hartog, no stops", 0.2, 0.7), ("Den Hartog, with stops", 0.6, 0.5)]
    {
        let duration = 50.25 * TAU / ratio;
        let ours = &mut |tolerance| den_hartog(tolerance, level, ratio, duration);
        contest(python, name, ours, "den_hartog", &format!("{level} {ratio} {duration}"))?;
    }
    contest(python, "Coupled clutches", &mut clutches, "clutches", "")?;

    beside_the_spring_block()?;

    println!("\nA shaken row of blocks for 20 s\n");
    println!("| Contacts | Dry, ms | Events | µs an event | LuGre, ms |\n|--:|--:|--:|--:|--:|");
    let floor = Stribeck::new(0.5, 0.3, 0.01)?;
    let bristles = LuGre::new(floor, 1e4)?.with_bristle_damping(100.0)?;
    for count in [5, 10, 20, 50] {
        let dry = row_of_blocks(count, &|row| Contact::dry(StaticKinetic::new(0.5, 0.3)?, [row]))?;
        let stateful = row_of_blocks(count, &|row| Contact::stateful(bristles, [row]))?;
        let events = dry.simulate(20.0)?.events().len();
        let [dry, stateful] = [(dry, 10), (stateful, 1)]
            .map(|(it, calls)| best_of(calls, || drop(it.simulate(20.0).unwrap())) * 1e3);
        println!(
            "| {count} | {dry:.2} | {events} | {:.0} | {stateful:.0} |",
            dry * 1e3 / events as f64
        );
    }
    Ok(())
}

/// One pulled block by both simulators, and an Iwan joint against its number of elements.
fn beside_the_spring_block() -> Result<()> {
    let (curve, block) = (Stribeck::new(1.5, 1.0, 0.01)?, SpringBlock::new(1.0, 2.0, 0.1)?);
    let (smooth, bristles) =
        (Drake::new(1.5, 1.0, 1e-4)?, LuGre::new(curve, 1e5)?.with_bristle_damping(316.0)?);
    let pulled = |contact| {
        Mechanism::new(1.0_f64, 0.0)?
            .with_force(|now| 2.0 * (0.1 * now.time - now.position))
            .with_contact(contact)
    };
    let rows: [(_, _, &dyn Fn() -> bool); 3] = [
        ("dry", Contact::dry(curve, [1.0])?, &|| block.simulate(&curve, 100.0).is_ok()),
        ("smooth", Contact::smooth::<f64>(smooth, [1.0])?, &|| {
            block.simulate_smooth(&smooth, 100.0).is_ok()
        }),
        ("LuGre", Contact::stateful(bristles, [1.0])?, &|| {
            block.simulate_stateful(&bristles, 100.0).is_ok()
        }),
    ];
    println!(
        "\nOne pulled block for 100 s\n\n| Law | SpringBlock, ms | Mechanism, over that |\n|---|--:|--:|"
    );
    for (name, contact, own) in rows {
        let general = pulled(contact)?;
        let [own, general] = interleaved(10, || {
            Ok([
                best_of(3, || assert!(own())),
                best_of(3, || drop(general.simulate(100.0).unwrap())),
            ])
        })?;
        println!("| {name} | {:.2} | {:.1} |", own * 1e3, general / own);
    }

    println!("\nTen forced periods of Maxwell slip\n\n| Elements | SpringBlock, ms |\n|--:|--:|");
    for count in [10, 30, 100] {
        let slips = Row::from_fn(count, |i, _| (i as f64 + 0.5) / count as f64);
        let joint = MaxwellSlip::new(
            Stribeck::new(0.5, 0.5, 1.0)?,
            slips.map(|_| 1.0 / count as f64),
            &slips / slips.sum(),
            10.0,
        )?;
        let drive = Drive::from_fn(|time: f64| 0.7 * time.cos());
        let time =
            best_of(2, || drop(block.simulate_stateful_with(&joint, &drive, 10.0 * TAU).unwrap()));
        println!("| {count} | {:.0} |", time * 1e3);
    }
    Ok(())
}

fn contest(
    python: &mut Python,
    name: &str,
    ours: Solver<'_>,
    problem: &str,
    settings: &str,
) -> Result<()> {
    let command =
        |method: &str, tolerance: f64| format!("{problem} {method} {tolerance:e} {settings}");
    let reference = python.ask(&command("DOP853", 3e-14))?;
    // From 1e-12 to 1e-3, two to a decade.
    let tolerances: Vec<f64> = (-24..=-6).map(|step| 10_f64.powf(f64::from(step) / 2.0)).collect();
    let errors = |solve: Solver<'_>| -> Result<Vec<f64>> {
        let error = |found: Vec<f64>| {
            found.iter().zip(&reference).fold(0.0_f64, |worst, (a, b)| worst.max((a - b).abs()))
        };
        tolerances.iter().map(|&tolerance| Ok(error(solve(tolerance)?))).collect()
    };
    let own_errors = errors(ours)?;
    let peers =
        METHODS.map(|method| errors(&mut |tolerance| python.ask(&command(method, tolerance))));
    for target in [1e-5, 1e-8] {
        // The loosest tolerance that meets the target, as does the next tighter one.
        let loosest = |errors: &[f64]| {
            errors
                .windows(2)
                .rposition(|pair| pair.iter().all(|&error| error <= target))
                .map(|index| tolerances[index + 1])
        };
        let own =
            loosest(&own_errors).with_context(|| format!("{name} never agrees: {own_errors:?}"))?;
        let mut rows = Vec::new();
        for (method, errors) in METHODS.iter().zip(&peers) {
            let Some(tolerance) = errors.as_ref().ok().and_then(|errors| loosest(errors)) else {
                continue;
            };
            python.ask(&command(method, tolerance))?;
            let [time, peer] =
                interleaved(8, || Ok([best_of(10, || drop(ours(own))), python.best_of(1)?]))?;
            rows.push((peer / time, time * 1e3, method, tolerance));
        }
        let (ratio, time, method, tolerance) =
            rows.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).context("SciPy never agrees")?;
        println!(
            "| {name} | {target:e} | {time:.3} | {ratio:.0} | {method} | {own:.0e}, {tolerance:.0e} |"
        );
    }
    Ok(())
}

fn den_hartog(tolerance: f64, level: f64, ratio: f64, duration: f64) -> Result<Vec<f64>> {
    let run = Mechanism::new(1.0_f64, 0.0)?
        .with_force(|now| (ratio * now.time).sin() - now.position)
        .with_contact(Contact::dry(Coulomb::new(level)?, [1.0])?)?
        .with_tolerance(tolerance)?
        .simulate(duration)?;
    let end = run.at(duration)?;
    Ok(vec![end.position, end.velocity])
}

fn clutches(tolerance: f64) -> Result<Vec<f64>> {
    let clutch = |row: [f64; 4]| Contact::dry(StaticKinetic::new(0.55, 0.5)?, [row]);
    let pressed_from = |start: f64, time: f64| if time < start { 0.0 } else { 20.0 };
    let run = Mechanism::new(nalgebra::Matrix4::identity().into(), [10.0_f64, 0.0, 0.0, 0.0])?
        .with_force(|now| [10.0 * (10.0 * PI * now.time).sin(), 0.0, 0.0, 0.0])
        .with_contact(
            clutch([-1.0, 1.0, 0.0, 0.0])?.with_load_fn(|now| 20.0 * (0.4 * PI * now.time).cos()),
        )?
        .with_contact(
            clutch([0.0, -1.0, 1.0, 0.0])?.with_load_fn(|now| pressed_from(0.4, now.time)),
        )?
        .with_contact(
            clutch([0.0, 0.0, -1.0, 1.0])?.with_load_fn(|now| pressed_from(0.9, now.time)),
        )?
        .with_breakpoints([0.4, 0.9])?
        .with_longest_step(0.05)?
        .with_tolerance(tolerance)?
        .simulate(1.5)?;
    Ok(run.at(1.5)?.velocity.to_vec())
}

type Row = DVector<f64>;

/// Unequal masses on a floor, tied to their neighbours and each shaken in a phase of its own.
fn row_of_blocks<'a>(
    count: usize,
    contact: &dyn Fn(Row) -> friction_models::Result<Contact<'a, f64, Row>>,
) -> Result<Mechanism<'a, f64, Row>> {
    let masses = Row::from_fn(count, |i, _| 1.0 + 0.3 * (i as f64).sin());
    let force = move |now: &Now<'_, f64, Row>| {
        let pull = |own: usize, other: usize| {
            now.position.get(other).map_or(0.0, |other| other - now.position[own])
        };
        Row::from_fn(count, |i, _| {
            (now.time + i as f64).sin() + 2.0 * (pull(i, i + 1) + pull(i, i.wrapping_sub(1)))
        })
    };
    let mut row =
        Mechanism::new(DMatrix::from_diagonal(&masses), Row::zeros(count))?.with_force(force);
    for block in 0..count {
        row = row.with_contact(contact(Row::from_fn(count, |i, _| f64::from(i == block)))?)?;
    }
    Ok(row)
}
