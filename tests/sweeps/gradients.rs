//! Dual numbers against central differences, by every parameter.

use num_dual::Dual64;

use crate::build::Builder;
use crate::scene::{Kind, Range, Scene};
use crate::tally::{Tally, is_quick, seeds};
use crate::trace::{trace, trace_f64};

/// The error allowed in `p·∂q/∂p`, where the figure `q` is of order 1.
const ALLOWED: f64 = 1e-4;

/// The relative step of the differences. The runs' own errors, divided by it, stay below `ALLOWED`.
const STEP: f64 = 5e-5;

#[test]
fn derivatives_match_central_differences() {
    let mut tally = Tally::default();
    for seed in seeds(16) {
        let mut scene = Scene::drawn(seed, Range::Mild);
        scene.axes = scene.axes.min(2);
        let (tolerance, tight) =
            if scene.kind == Kind::Chain { (Some(1e-10), 1e-10) } else { (None, 1e-11) };
        // Each law reads only some of a scene's parameters.
        let read = std::cell::RefCell::new(Vec::new());
        let note = |name: &str, value: f64| {
            read.borrow_mut().push(name.to_owned());
            value
        };
        if let Err(error) = trace(&Builder { scene: &scene, scalar: &note, tolerance }) {
            tally.error(seed, &scene, "plain", &error);
            continue;
        }
        let inputs = scene.inputs().filter(|input| read.borrow().iter().any(|name| name == input));
        // The quick sweep takes every fifth parameter, and any other takes all.
        let stride = if is_quick() { 5 } else { 1 };
        for input in inputs.skip(seed as usize % stride).step_by(stride) {
            let seeded = |name: &str, value: f64| {
                Dual64::new(value, if name == input { value } else { 0.0 })
            };
            let dual = match trace(&Builder { scene: &scene, scalar: &seeded, tolerance }) {
                Ok(dual) => dual,
                Err(error) => {
                    tally.error(seed, &scene, input, &error);
                    continue;
                }
            };
            let slopes = |step: f64| {
                let [above, below] = [step, -step].map(|share| {
                    trace_f64(&scene.nudged(input, share), Some(tight))
                        .ok()
                        .filter(|run| run.events.len() == dual.events.len())
                });
                let pairs = above?.figures.into_iter().zip(below?.figures);
                Some(
                    pairs
                        .map(|(above, below)| (above.1 - below.1) / (2.0 * step))
                        .collect::<Vec<f64>>(),
                )
            };
            let is_close =
                |a: f64, b: f64, allowed: f64| (a - b).abs() <= allowed * b.abs().max(1.0);
            let Some(expected) = slopes(STEP) else {
                tally.count("the events change");
                continue;
            };
            let wrong = (0..expected.len())
                .find(|&i| !is_close(dual.figures[i].1.eps, expected[i], ALLOWED));
            let Some(index) = wrong else {
                tally.count("right");
                continue;
            };
            let (name, found) = dual.figures[index];
            if slopes(3.0 * STEP)
                .is_some_and(|wider| is_close(wider[index], expected[index], 0.3 * ALLOWED))
            {
                let what =
                    format!("d {name} / d {input} is {}, not {}", found.eps, expected[index]);
                tally.fault(seed, &scene, &what);
            } else {
                tally.count("the differences do not converge");
            }
        }
    }
    tally.finish(0.9);
}
