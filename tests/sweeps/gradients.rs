//! Dual numbers against central differences, by every parameter.

use friction_models::Error;
use num_dual::Dual64;

use super::build::Builder;
use super::scene::{Kind, Scene};
use super::tally::{Excuse, Sweep, Verdict, is_quick};
use super::trace::{trace, trace_f64};

/// The error allowed in `p·∂q/∂p`, where the figure `q` is of order 1.
const ALLOWED: f64 = 1e-4;

/// The relative step of the differences. The runs' own errors, divided by it, stay below `ALLOWED`.
const STEP: f64 = 5e-5;

const SWEEP: Sweep = Sweep {
    quick_seeds: 16,
    rare_seeds: &[],
    excused: &[
        (6, "viscous", Excuse::DifferencesDiverge),
        (10, "later time", Excuse::DifferencesDiverge),
        (12, "load", Excuse::DifferencesDiverge),
    ],
    known_faults: &[],
    least_share: 0.9,
};

#[test]
fn derivatives_match_central_differences() {
    SWEEP.run(Scene::mild, judge_scene);
}

/// The tolerance of the run with dual numbers, and that of the runs for the differences.
fn tolerances(scene: &Scene) -> (Option<f64>, f64) {
    if scene.kind == Kind::Chain { (Some(1e-10), 1e-10) } else { (None, 1e-11) }
}

fn judge_scene(seed: u64, scene: &Scene) -> Vec<(&'static str, Verdict)> {
    // Each law reads only some of a scene's parameters.
    let read = std::cell::RefCell::new(Vec::new());
    let note = |name: &str, value: f64| {
        read.borrow_mut().push(name.to_owned());
        value
    };
    if let Err(error) = trace(&Builder { scene, scalar: &note, tolerance: tolerances(scene).0 }) {
        return vec![("plain", judge_error(scene, &error))];
    }
    let inputs = scene.inputs().filter(|input| read.borrow().iter().any(|name| name == input));
    // The quick sweep takes every fifth parameter, and any other takes all.
    let stride = if is_quick() { 5 } else { 1 };
    let chosen = inputs.skip(seed as usize % stride).step_by(stride);
    chosen.map(|input| (input, judge_derivatives(scene, input))).collect()
}

/// An error is excused only if the tight run has one with the same excuse.
fn judge_error(scene: &Scene, error: &Error) -> Verdict {
    let shared = trace_f64(scene, Some(tolerances(scene).1)).err();
    let shared = shared.and_then(|error| Excuse::for_reference(scene, &error));
    match Excuse::for_reference(scene, error) {
        Some(excuse) if shared == Some(excuse) => Verdict::Excused(excuse),
        _ => Verdict::Fault(error.to_string()),
    }
}

fn judge_derivatives(scene: &Scene, input: &str) -> Verdict {
    let (tolerance, tight) = tolerances(scene);
    let seeded =
        |name: &str, value: f64| Dual64::new(value, if name == input { value } else { 0.0 });
    let dual = match trace(&Builder { scene, scalar: &seeded, tolerance }) {
        Ok(dual) => dual,
        Err(error) => return Verdict::Fault(error.to_string()),
    };
    let slopes = |step: f64| -> Option<Vec<f64>> {
        let [above, below] = [step, -step].map(|share| {
            trace_f64(&scene.nudged(input, share), Some(tight))
                .ok()
                .filter(|run| run.events.len() == dual.events.len())
        });
        let pairs = above?.figures.into_iter().zip(below?.figures);
        Some(pairs.map(|(above, below)| (above.1 - below.1) / (2.0 * step)).collect())
    };
    let is_close = |a: f64, b: f64, allowed: f64| (a - b).abs() <= allowed * b.abs().max(1.0);
    let Some(expected) = slopes(STEP) else { return Verdict::Excused(Excuse::EventsChange) };
    let wrong: Vec<usize> = (0..expected.len())
        .filter(|&index| !is_close(dual.figures[index].1.eps, expected[index], ALLOWED))
        .collect();
    if wrong.is_empty() {
        return Verdict::Right;
    }
    let wider = slopes(3.0 * STEP);
    let is_certain = |&index: &usize| {
        wider.as_ref().is_some_and(|wider| is_close(wider[index], expected[index], 0.3 * ALLOWED))
    };
    let Some(index) = wrong.into_iter().find(is_certain) else {
        return Verdict::Excused(Excuse::DifferencesDiverge);
    };
    let (name, found) = dual.figures[index];
    Verdict::Fault(format!(
        "the derivative of the {name} is {}, not {}",
        found.eps, expected[index]
    ))
}
