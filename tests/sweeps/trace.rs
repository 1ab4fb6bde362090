//! Runs a scene, and reduces the result to numbers without units.

use std::rc::Rc;

use friction_models::prelude::*;
use friction_models::{Coords, Error, Real, Run};

use super::build::{Builder, lift, plain};
use super::scene::{Kind, Scene};

/// Below the default, so that a stalled run ends soon.
const STEP_LIMIT: usize = 300_000;

pub struct Trace<T> {
    /// Results that are smooth in the parameters while the sequence of events stays the same.
    pub figures: Vec<(&'static str, T)>,
    /// The spring's force on each axis, against the share of the run.
    pub force: Box<dyn Fn(f64) -> Vec<f64>>,
    /// The block's speed against the share of the run, where there is one block that can stop.
    pub speed: Option<Box<dyn Fn(f64) -> f64>>,
    /// The shares of the run at which events happen.
    pub events: Vec<f64>,
    /// The larger of friction's excess over the law's bound and the energy imbalance, without
    /// units.
    pub violation: f64,
}

/// Runs a scene of one or two axes.
pub fn trace<T: Real>(build: &Builder<'_, T>) -> Result<Trace<T>, Error> {
    let scene = build.scene;
    match scene.kind {
        Kind::Slider if scene.variant % 8 < 4 => slider(build, &build.rock::<T, 1>([1.0], [1.0])?),
        Kind::Slider => slider(build, &build.rock::<[T; 2], 2>([0.6, 0.4], [1.0, 5.0])?),
        Kind::Chain => chain(build),
        Kind::MaxwellSlip => stateful(build, &build.maxwell()?),
        Kind::LuGre | Kind::Dahl | Kind::Elastic if scene.axes > 1 => {
            stateful(build, &*build.bristles::<[T; 2]>()?)
        }
        Kind::LuGre | Kind::Dahl | Kind::Elastic | Kind::ElastoPlastic | Kind::RateState => {
            stateful(build, &*build.scalar_memory()?)
        }
        _ if scene.axes == 1 => memoryless::<T, T>(build),
        _ => memoryless::<T, [T; 2]>(build),
    }
}

/// Runs any scene. Three axes are compiled for `f64` alone, to save build time.
pub fn trace_f64(scene: &Scene, tolerance: Option<f64>) -> Result<Trace<f64>, Error> {
    let build = Builder { scene, scalar: &|_, value| value, tolerance };
    match scene.kind {
        _ if scene.axes < 3 => trace(&build),
        Kind::LuGre | Kind::Dahl | Kind::Elastic => {
            stateful(&build, &*build.bristles::<[f64; 3]>()?)
        }
        _ => memoryless::<f64, [f64; 3]>(&build),
    }
}

pub fn is_dry(kind: Kind) -> bool {
    matches!(kind, Kind::StaticKinetic | Kind::Stribeck | Kind::Table)
}

fn memoryless<T: Real, V: Coords<T>>(build: &Builder<'_, T>) -> Result<Trace<T>, Error> {
    let block = build.block::<V>()?.with_step_limit(STEP_LIMIT);
    let (drive, duration) = (build.drive()?, build.get("duration"));
    let run = if is_dry(build.scene.kind) {
        block.simulate_with(&*build.dry()?, &drive, duration)?
    } else {
        block.simulate_smooth_with(&*build.smooth()?, &drive, duration)?
    };
    reduced(build.scene, run)
}

fn stateful<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized>(
    build: &Builder<'_, T>,
    law: &L,
) -> Result<Trace<T>, Error> {
    let block = build.block::<V>()?.with_step_limit(STEP_LIMIT);
    reduced(build.scene, block.simulate_stateful_with(law, &build.drive()?, build.get("duration"))?)
}

fn reduced<T: Real, V: Coords<T>>(scene: &Scene, run: Run<T, V>) -> Result<Trace<T>, Error> {
    let [time, length, speed, force] =
        ["time scale", "length scale", "speed scale", "force scale"].map(|name| scene.value(name));
    let last = |vector: &V, scale: f64| vector.components()[scene.axes - 1] / lift(scale);
    let (middle, end, energy) = (run.at(lift(0.61 * time))?, run.at(run.duration())?, run.energy());
    let mut figures = vec![
        ("position", last(&end.position, length)),
        ("velocity", last(&middle.velocity, speed)),
        ("spring force", last(&middle.spring_force, force)),
        ("heat", energy.dissipated / lift(force * length)),
    ];
    if let Some(cycle) = run.cycles().next() {
        figures.push(("period", cycle.period / lift(time)));
        figures.push(("stick time", cycle.stick_time / lift(time)));
        figures.push(("jump", last(&cycle.jump, length)));
        figures.push(("peak velocity", last(&cycle.peak_velocity, speed)));
    }
    let parts = [energy.drive_work, energy.stored, energy.dissipated].map(|part| plain(part).abs());
    let mut violation =
        plain(energy.imbalance()).abs() / parts.into_iter().fold(force * length, f64::max);
    // Bristles deflect at most a few times as fast as the block moves, so the bound on friction
    // allows for their damping at ten times its speed.
    if let Some(breakaway) = scene.find("breakaway") {
        let load = scene.value("load");
        let drag = scene.find("viscous").unwrap_or(0.0)
            + scene.find("bristle damping").map_or(0.0, |damping| 10.0 * damping * load);
        // Brown and McPhee's curve peaks a little above its breakaway level.
        let level = breakaway * load * if scene.kind == Kind::BrownMcPhee { 1.001 } else { 1.0 };
        for sample in run.samples(500) {
            let bound = level + drag * peak(&sample.velocity);
            violation = violation.max((peak(&sample.friction_force) - bound) / force);
        }
    }
    let events = run.events().iter().map(|event| plain(event.time) / time).collect();
    let sample =
        Rc::new(move |share: f64| run.at(run.duration() * lift(share)).expect("a time in the run"));
    let speed = {
        let sample = Rc::clone(&sample);
        move |share| {
            sample(share).velocity.components().iter().map(|&v| plain(v)).fold(0.0, f64::hypot)
        }
    };
    let force = move |share: f64| {
        sample(share).spring_force.components().iter().map(|&value| plain(value) / force).collect()
    };
    Ok(Trace { figures, force: Box::new(force), speed: Some(Box::new(speed)), events, violation })
}

fn peak<T: Real>(vector: &impl Coords<T>) -> f64 {
    vector.components().iter().fold(0.0, |peak, &value| peak.max(plain(value).abs()))
}

fn slider<T: Real, S: Coords<T>>(
    build: &Builder<'_, T>,
    law: &RateState<T, S>,
) -> Result<Trace<T>, Error> {
    let slider = Slider::new(build.get("stiffness"), T::zero())?.with_step_limit(STEP_LIMIT);
    let slider = slider.with_tolerance(build.tolerance.map_or(slider.tolerance(), lift))?;
    let run = slider.simulate_with(law, &build.drive()?, build.get("duration"))?;
    let [time, length, speed, force] = ["time scale", "length scale", "speed scale", "force scale"]
        .map(|name| lift::<T>(build.scene.value(name)));
    let (middle, start) = (run.at(time * lift(0.61))?, build.get("kinetic"));
    let figures = vec![
        ("position", run.at(run.duration())?.position / length),
        ("velocity", middle.velocity / speed),
        ("friction", (middle.friction - start) / force),
        ("critical stiffness", law.critical_stiffness() * length / force * lift(0.01)),
    ];
    let force = move |share: f64| {
        let sample = run.at(run.duration() * lift(share)).expect("a time in the run");
        vec![plain((sample.friction - start) / force)]
    };
    Ok(Trace { figures, force: Box::new(force), speed: None, events: Vec::new(), violation: 0.0 })
}

/// A chain is chaotic, so only its first two events count.
fn chain<T: Real>(build: &Builder<'_, T>) -> Result<Trace<T>, Error> {
    let positions = [0.3, -1.0, 0.6, -0.2].map(|share| build.get("offset") * lift(share));
    let chain = Chain::new(build.block()?, positions.len(), build.get("coupling"))?
        .with_initial_positions(positions)?;
    let chain = chain.clone().with_tolerance(build.tolerance.map_or(chain.tolerance(), lift))?;
    let [time, length, force] =
        ["time scale", "length scale", "force scale"].map(|name| build.scene.value(name));
    let mut run = chain.start(build.dry::<T>()?)?;
    let (mut figures, mut events) = (Vec::new(), Vec::new());
    for event in run.events_until(build.get("duration")).take(2) {
        let event = event?;
        figures.push(("start", event.start / lift(time)));
        figures.push(("end", (event.start + event.duration) / lift(time)));
        figures.push(("moment", event.moment / lift(4.0 * length)));
        events.push(plain(event.start) / time);
    }
    let violation = plain(run.energy().imbalance()).abs() / (4.0 * force * length);
    Ok(Trace { figures, force: Box::new(|_| Vec::new()), speed: None, events, violation })
}
