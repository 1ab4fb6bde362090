//! Runs in other units, at other tolerances and in `f32`, against a tight run and the law's bound.

use friction_models::Error;

use crate::build::Builder;
use crate::scene::{Kind, Range, Scene, UNIT_SYSTEMS};
use crate::tally::{Tally, is_quick, seeds};
use crate::trace::{Trace, trace, trace_f64};

const TIGHT: f64 = 1e-11;

/// The chain's method is of third order, so it cannot afford `TIGHT`.
const TIGHT_CHAIN: f64 = 1e-9;

/// Scenes that the quick sweep adds, since few others have their like: a creep up to the drive's
/// speed, a cycle that peaks at its end, `f32` steps too short to change the solution, and a dip
/// that only just counts as a stop.
const RARE_SEEDS: [u64; 4] = [541, 989, 1273, 2115];

#[test]
fn runs_agree_across_units_tolerances_and_scalars() {
    let mut tally = Tally::default();
    for seed in seeds(32).chain(RARE_SEEDS.into_iter().filter(|_| is_quick())) {
        let scene = Scene::drawn(seed, Range::Wide);
        let is_chain = scene.kind == Kind::Chain;
        let tight = Some(if is_chain { TIGHT_CHAIN } else { TIGHT });
        let reference = match trace_f64(&scene, tight) {
            Ok(reference) => reference,
            // A drive far below the Stribeck velocity can give many tiny slips, and the tight run
            // spends up to some 7,000 steps on each.
            Err(Error::TooManySteps { ringing_period: None, time, .. })
                if trace_f64(&scene.until(time), Some(1e-6))
                    .is_ok_and(|run| run.events.len() > 80) =>
            {
                tally.count("error: too many slips for the tight run's step limit");
                continue;
            }
            Err(error) => {
                tally.error(seed, &scene, "tight", &error);
                continue;
            }
        };
        let converted = scene.in_units(UNIT_SYSTEMS[(seed / 16 % 4) as usize]);
        let loose = [1e-6, 1e-5, 1e-4][(seed / 16 % 3) as usize];
        // Each run with its error allowed, as a share of the run's length and of its forces.
        let mut runs = vec![
            ("default", trace_f64(&converted, None), if is_chain { 1e-3 } else { 1e-5 }),
            ("loose", trace_f64(&converted, Some(loose)), f64::min(1e3 * loose, 0.02)),
        ];
        if scene.axes < 3 {
            runs.push(("f32", single(&converted), 0.02));
        }
        for (name, run, allowed) in runs {
            let run = match run {
                Ok(run) => run,
                Err(error) => {
                    tally.error(seed, &scene, name, &error);
                    continue;
                }
            };
            // Where a change of input by a twentieth of the error allowed does as much, no run
            // at this tolerance could be right.
            let is_sensitive = || {
                let share = 0.05 * allowed;
                let inputs = ["stiffness", "kinetic", "speed", "mass", "damping"].into_iter();
                // A graze makes the result jump, so one size of change may happen to do little.
                let shares = [1.0, -1.0, 0.4, -0.4, 0.15, -0.15].map(|part| part * share);
                let nudged = inputs.flat_map(|input| shares.map(|by| scene.nudged(input, by)));
                nudged.chain(scene.jolted(share)).any(|changed| {
                    trace_f64(&changed, tight)
                        .is_ok_and(|changed| difference(&changed, &reference, allowed).is_some())
                })
            };
            match difference(&run, &reference, allowed) {
                _ if run.violation > allowed => {
                    tally.fault(
                        seed,
                        &scene,
                        &format!("{name}: beyond bounds by {:e}", run.violation),
                    );
                }
                None => tally.count("right"),
                Some(what)
                    if what.contains(" events, ") && grazes(&scene, &run, &reference, allowed) =>
                {
                    tally.count("a dip grazes the speed that counts as a stop")
                }
                Some(_) if is_sensitive() => tally.count("too sensitive to judge"),
                Some(what) => tally.fault(seed, &scene, &format!("{name}: {what}")),
            }
        }
    }
    tally.finish(0.93);
}

fn single(scene: &Scene) -> Result<Trace<f64>, Error> {
    let build = Builder { scene, scalar: &|_, value| value as f32, tolerance: None };
    let Trace { figures, force, speed, events, violation } = trace(&build)?;
    let figures = figures.into_iter().map(|(name, value)| (name, f64::from(value))).collect();
    Ok(Trace { figures, force, speed, events, violation })
}

/// Whether the speed dips, between two of the run's events, to within `allowed` of half the drive's.
/// Runs that agree that well on the motion may still disagree on whether the block stopped.
fn grazes(scene: &Scene, run: &Trace<f64>, reference: &Trace<f64>, allowed: f64) -> bool {
    let Some(speed) = &reference.speed else { return false };
    run.events.windows(2).any(|pair| {
        let speeds = (0..=200).map(|i| speed(pair[0] + (pair[1] - pair[0]) * f64::from(i) / 200.0));
        (2.0 * speeds.fold(f64::INFINITY, f64::min) / scene.value("speed") - 1.0).abs() < allowed
    })
}

/// What differs by more than `allowed`. A slip may be so brief that a small error in its time is
/// a large one in force, so the force is looked for within that error of the time.
fn difference(run: &Trace<f64>, reference: &Trace<f64>, allowed: f64) -> Option<String> {
    // The last samples are left out, since the reference cannot look past its end.
    for share in (1..=98).map(|index| f64::from(index) / 100.0) {
        let window = (share - allowed).max(0.0)..=(share + allowed).min(1.0);
        for (axis, found) in (run.force)(share).into_iter().enumerate() {
            let is_met = |points: u32| {
                let (start, width) = (window.start(), window.end() - window.start());
                let even =
                    (0..=points).map(|index| start + width * f64::from(index) / f64::from(points));
                let events = reference.events.iter().copied().filter(|time| window.contains(time));
                let forces: Vec<f64> =
                    even.chain(events).map(|time| (reference.force)(time.min(1.0))[axis]).collect();
                forces.iter().any(|force| found <= force + allowed)
                    && forces.iter().any(|force| found >= force - allowed)
            };
            if !is_met(2) && !is_met(2000) {
                let expected = (reference.force)(share)[axis];
                return Some(format!("the force at {share} is {found}, not {expected}"));
            }
        }
    }
    // An event at the very end may fall on either side of it.
    let is_cut = |trace: &Trace<f64>| trace.events.last().is_some_and(|time| *time > 1.0 - allowed);
    if run.figures.len() != reference.figures.len() && !is_cut(run) && !is_cut(reference) {
        return Some(format!("{} events, not {}", run.events.len(), reference.events.len()));
    }
    let is_momentary =
        |name: &str| ["position", "velocity", "spring force", "friction", "heat"].contains(&name);
    let pairs =
        run.figures.iter().zip(&reference.figures).filter(|(found, _)| !is_momentary(found.0));
    pairs
        .filter(|(found, expected)| {
            (found.1 - expected.1).abs() > allowed * expected.1.abs().max(1.0) || found.1.is_nan()
        })
        .map(|(found, expected)| format!("the {} is {}, not {}", found.0, found.1, expected.1))
        .next()
}
