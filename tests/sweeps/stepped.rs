//! Whole runs against a `Body` in a loop of fine, fixed steps, which shares no integrator with them.

use friction_models::Coords;
use friction_models::Error;
use friction_models::prelude::*;

use crate::build::Builder;
use crate::scene::{Kind, Range, Scene};
use crate::tally::{Tally, seeds};
use crate::trace::{is_dry, trace_f64};

/// The spring's force is compared this often.
const SAMPLES: u32 = 50;

#[test]
fn runs_agree_with_a_finely_stepped_body() {
    let mut tally = Tally::default();
    for seed in seeds(16) {
        let mut scene = Scene::drawn(seed, Range::Mild);
        scene.axes = scene.axes.min(2);
        if matches!(scene.kind, Kind::RateState | Kind::Slider | Kind::Chain) {
            continue;
        }
        let run = trace_f64(&scene, None).expect("a mild scene runs");
        let error = |steps: u32| {
            let forces = stepped(&scene, steps).expect("a valid scene");
            (1..=SAMPLES).zip(forces).fold(0.0, |worst: f64, (sample, force)| {
                let off = (force - (run.force)(f64::from(sample) / f64::from(SAMPLES))[0]).abs();
                if off <= worst { worst } else { off }
            })
        };
        // The loop is of first order, so its error must be small, and vanish as its steps shrink.
        // It begins to vanish only once the steps resolve every brief slip.
        let coarse = error(1000);
        let has_fallen = |steps: u32| error(steps) < f64::max(2e-3, 0.25 * coarse);
        if coarse < 2e-3 || has_fallen(16_000) || has_fallen(256_000) {
            tally.count("right");
        } else {
            tally.fault(seed, &scene, &format!("the force is off by {coarse:e}"));
        }
    }
    tally.finish(1.0);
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
