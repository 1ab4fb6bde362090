//! Runs in other units, at other tolerances and in `f32`, against a tight run and the law's bound.

use friction_models::Error;

use super::build::Builder;
use super::difference::{Difference, Quantity, differences};
use super::scene::{Kind, Range, Scene, UNIT_SYSTEMS};
use super::tally::{Excuse, Sweep, Verdict};
use super::trace::{Trace, trace, trace_f64};

const TIGHT: f64 = 1e-11;

/// The chain's method is of third order, so it cannot afford `TIGHT`.
const TIGHT_CHAIN: f64 = 1e-9;

/// The largest change of input that tests a scene's sensitivity, as a share of the error allowed.
const NUDGE: f64 = 0.05;

/// A nudge explains a run's difference if it makes one of at least this share of its size.
const SAME_SIZE: f64 = 0.5;

const SWEEP: Sweep = Sweep {
    quick_seeds: 32,
    // A creep up to the drive's speed; a cycle that peaks at its end; `f32` steps too short to
    // change the solution; a dip in speed that only just counts as a stop; a Stribeck peak between
    // the integrator's stages, on a Maxwell element; a velocity that jitters across the kink at
    // rest; and a drive too slow for `f32` on a law that has no peak.
    rare_seeds: &[412, 541, 713, 938, 989, 1273, 2115],
    excused: &[],
    known_faults: &[],
    least_share: 0.93,
};

#[test]
fn runs_agree_across_units_tolerances_and_scalars() {
    SWEEP.run(|seed| Scene::drawn(seed, Range::Wide), judge_scene);
}

fn tight_run(scene: &Scene) -> Result<Trace<f64>, Error> {
    trace_f64(scene, Some(if scene.kind == Kind::Chain { TIGHT_CHAIN } else { TIGHT }))
}

fn judge_scene(seed: u64, scene: &Scene) -> Vec<(&'static str, Verdict)> {
    let reference = tight_run(scene);
    if let Err(error) = &reference {
        let excuse = Excuse::for_reference(scene, error)
            .or_else(|| slips_too_often(scene, error).then_some(Excuse::ReferenceSlipsTooOften));
        match excuse {
            // Every other run must then run away too.
            Some(Excuse::RunsAway) => {}
            Some(excuse) => return vec![("tight", Verdict::Excused(excuse))],
            None => return vec![("tight", Verdict::Fault(error.to_string()))],
        }
    }
    let converted = scene.in_units(UNIT_SYSTEMS[(seed / 16 % 4) as usize]);
    let loose = [1e-6, 1e-5, 1e-4][(seed / 16 % 3) as usize];
    // Each run with its error allowed, as a share of the run's length and of its forces.
    let mut runs = vec![
        (
            "default",
            trace_f64(&converted, None),
            if scene.kind == Kind::Chain { 1e-3 } else { 1e-5 },
        ),
        ("loose", trace_f64(&converted, Some(loose)), f64::min(1e3 * loose, 0.02)),
    ];
    if scene.axes < 3 {
        runs.push(("f32", single(&converted), 0.02));
    }
    let verdict = |run: Result<Trace<f64>, Error>, allowed: f64| match (run, &reference) {
        (Ok(run), Ok(reference)) => judge_run(scene, &run, reference, allowed),
        (Err(Error::Runaway { .. }), Err(_)) => Verdict::Excused(Excuse::RunsAway),
        (Ok(_), Err(error)) => Verdict::Fault(format!("it finished, but {error}")),
        (Err(error), _) => Verdict::Fault(error.to_string()),
    };
    runs.into_iter().map(|(name, run, allowed)| (name, verdict(run, allowed))).collect()
}

/// A drive far below the Stribeck velocity can give many tiny slips, and the tight run spends up to
/// some 7,000 steps on each.
fn slips_too_often(scene: &Scene, error: &Error) -> bool {
    let Error::TooManySteps { time, .. } = error else { return false };
    trace_f64(&scene.until(*time), Some(1e-6)).is_ok_and(|run| run.events.len() > 80)
}

fn judge_run(scene: &Scene, run: &Trace<f64>, reference: &Trace<f64>, allowed: f64) -> Verdict {
    if run.violation > allowed {
        return Verdict::Fault(format!("beyond bounds by {:e}", run.violation));
    }
    let mut unexplained = differences(run, reference, allowed);
    if unexplained.is_empty() {
        return Verdict::Right;
    }
    unexplained.retain(|difference| {
        difference.quantity != Quantity::Events || !grazes(scene, run, reference, allowed)
    });
    if unexplained.is_empty() {
        return Verdict::Excused(Excuse::GrazesAStop);
    }
    // A difference is excused if a change of input far below the error allowed causes one like it,
    // since no run at this tolerance could then be right.
    for changed in nudged(scene, NUDGE * allowed).filter_map(|changed| tight_run(&changed).ok()) {
        let effects = differences(&changed, reference, allowed);
        unexplained.retain(|difference| !effects.iter().any(|effect| explains(effect, difference)));
        if unexplained.is_empty() {
            return Verdict::Excused(Excuse::TooSensitive);
        }
    }
    Verdict::Fault(format!("{unexplained:?}"))
}

fn explains(effect: &Difference, difference: &Difference) -> bool {
    effect.quantity == difference.quantity
        && difference.size.is_finite()
        && effect.size >= SAME_SIZE * difference.size
}

/// The scene with each main input changed by up to `share` of itself, and with a jolting drive.
fn nudged(scene: &Scene, share: f64) -> impl Iterator<Item = Scene> {
    let inputs = ["stiffness", "kinetic", "speed", "mass", "damping"].into_iter();
    // The result jumps where a dip in speed only just becomes a stop, so one size of change may
    // happen to do little. Try several.
    let shares = [1.0, -1.0, 0.4, -0.4, 0.15, -0.15].map(|part| part * share);
    inputs
        .flat_map(move |input| shares.map(|by| scene.nudged(input, by)))
        .chain(scene.jolted(share))
}

fn single(scene: &Scene) -> Result<Trace<f64>, Error> {
    let build = Builder { scene, scalar: &|_, value| value as f32, tolerance: None };
    let Trace { figures, force, speed, events, violation } = trace(&build)?;
    let figures = figures.into_iter().map(|(name, value)| (name, f64::from(value))).collect();
    Ok(Trace { figures, force, speed, events, violation })
}

/// Whether the speed dips, between two of the run's events, to within `allowed` of half the
/// drive's. Runs that agree that well on the motion may still disagree on whether the block
/// stopped.
fn grazes(scene: &Scene, run: &Trace<f64>, reference: &Trace<f64>, allowed: f64) -> bool {
    let Some(speed) = &reference.speed else { return false };
    run.events.windows(2).any(|pair| {
        let speeds = (0..=200).map(|i| speed(pair[0] + (pair[1] - pair[0]) * f64::from(i) / 200.0));
        (2.0 * speeds.fold(f64::INFINITY, f64::min) / scene.value("speed") - 1.0).abs() < allowed
    })
}
