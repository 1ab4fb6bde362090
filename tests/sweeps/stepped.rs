//! Whole runs against a `Body` in a loop of fine, fixed steps, which shares no integrator with
//! them.

use friction_models::Coords;
use friction_models::Error;
use friction_models::prelude::*;

use super::build::Builder;
use super::scene::{Kind, Scene};
use super::tally::{Sweep, Verdict};
use super::trace::{is_dry, trace_f64};

/// The spring's force is compared this often.
const SAMPLES: u32 = 50;

/// The steps between two samples. Each loop takes four times as many as the one before.
const REFINEMENTS: [u32; 6] = [1000, 4000, 16_000, 64_000, 256_000, 1_024_000];

/// The loop is of first order, so each refinement should cut its error fourfold. Where an event
/// falls within a step is luck, so threefold will do.
const LEAST_GAIN: f64 = 3.0;

/// The error allowed in the force of the finer loop, as a share of the forces at work.
const ALLOWED: f64 = 2e-3;

/// An error below this may be the run's own, which no finer loop removes.
const RUN_ERROR: f64 = 1e-5;

const SWEEP: Sweep =
    Sweep { quick_seeds: 16, rare_seeds: &[], excused: &[], known_faults: &[], least_share: 1.0 };

#[test]
fn runs_agree_with_a_finely_stepped_body() {
    SWEEP.run(Scene::mild, |_, scene| match scene.kind {
        Kind::RateState | Kind::Slider | Kind::Chain => Vec::new(),
        _ => vec![("stepped", judge(scene))],
    });
}

fn judge(scene: &Scene) -> Verdict {
    let run = trace_f64(scene, None).expect("a mild scene runs");
    let mut errors = Vec::new();
    // The order shows only once the steps resolve every brief slip.
    for steps in REFINEMENTS {
        let forces = stepped(scene, steps).expect("a valid scene");
        let error = (1..=SAMPLES).zip(forces).fold(0.0, |worst: f64, (sample, force)| {
            let off = (force - (run.force)(f64::from(sample) / f64::from(SAMPLES))[0]).abs();
            if off <= worst || worst.is_nan() { worst } else { off }
        });
        let converges = errors.last().is_some_and(|coarser| LEAST_GAIN * error <= *coarser);
        if error < RUN_ERROR || (converges && error < ALLOWED) {
            return Verdict::Right;
        }
        errors.push(error);
    }
    Verdict::Fault(format!("the force's errors are {errors:?}"))
}

/// The spring's force on the first axis at each sample, with `steps` between two samples.
fn stepped(scene: &Scene, steps: u32) -> Result<Vec<f64>, Error> {
    let build = Builder { scene, scalar: &|_, value| value, tolerance: None };
    match scene.kind {
        Kind::MaxwellSlip => with_memory(&build, steps, &build.maxwell()?),
        Kind::LuGre | Kind::Dahl | Kind::Elastic if scene.axes > 1 => {
            with_memory(&build, steps, &*build.bristles::<[f64; 2]>()?)
        }
        Kind::LuGre | Kind::Dahl | Kind::Elastic | Kind::ElastoPlastic => {
            with_memory(&build, steps, &*build.scalar_memory()?)
        }
        _ if scene.axes == 1 => memoryless::<f64>(&build, steps),
        _ => memoryless::<[f64; 2]>(&build, steps),
    }
}

fn with_memory<V: Coords<f64>, L: StatefulLaw<f64, V> + ?Sized>(
    build: &Builder<'_, f64>,
    steps: u32,
    law: &L,
) -> Result<Vec<f64>, Error> {
    let start = build.block::<V>()?.initial_velocity().cloned();
    let steady = |velocity: V| law.steady_state_under(velocity, build.get("load"));
    let mut state = start.map_or_else(|| law.rest_state(), steady);
    pulled(build, steps, &mut |body, force, dt| {
        drop(body.step_stateful(law, &mut state, force, dt))
    })
}

fn memoryless<V: Coords<f64>>(build: &Builder<'_, f64>, steps: u32) -> Result<Vec<f64>, Error> {
    if is_dry(build.scene.kind) {
        let law = build.dry::<V>()?;
        return pulled(build, steps, &mut |body, force, dt| drop(body.step(&*law, force, dt)));
    }
    let (law, load) = (build.smooth::<V>()?, build.get("load"));
    let frictionless = Coulomb::new(V::from_axes(build.scene.axes, |_| 0.0))?;
    pulled(build, steps, &mut |body, mut force: V, dt| {
        law.add_force(body.velocity().components(), load, force.components_mut());
        body.step(&frictionless, force, dt);
    })
}

/// Moves a body under a force for a time.
type Stepper<'a, V> = dyn FnMut(&mut Body<f64, V>, V, f64) + 'a;

fn pulled<V: Coords<f64>>(
    build: &Builder<'_, f64>,
    steps: u32,
    step: &mut Stepper<'_, V>,
) -> Result<Vec<f64>, Error> {
    let (block, velocity, axes) = (build.block::<V>()?, build.velocity::<V>(), build.scene.axes);
    let or_zero =
        |setting: Option<&V>| setting.cloned().unwrap_or_else(|| V::from_axes(axes, |_| 0.0));
    let mut body = Body::new(block.mass(), or_zero(block.initial_velocity()))?
        .with_position(or_zero(block.initial_position()))?
        .with_normal_load(block.normal_load())?;
    let (dt, mut anchor) = (build.get("duration") / f64::from(steps * SAMPLES), [0.0; 2]);
    let mut forces = Vec::new();
    for index in 0..steps * SAMPLES {
        let drive = velocity((f64::from(index) + 0.5) * dt);
        let force = V::from_axes(axes, |axis| {
            let (x, v) = (body.position().components()[axis], body.velocity().components()[axis]);
            let stretch = anchor[axis] - x + 0.5 * dt * (drive.components()[axis] - v);
            anchor[axis] += dt * drive.components()[axis];
            block.stiffness() * stretch - block.damping() * v
        });
        step(&mut body, force, dt);
        if (index + 1) % steps == 0 {
            let stretch = anchor[0] - body.position().components()[0];
            forces.push(block.stiffness() * stretch / build.get("force scale"));
        }
    }
    Ok(forces)
}
