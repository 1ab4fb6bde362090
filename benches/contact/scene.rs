//! The two scenes in which 64 independent bodies take steps of 1 ms.
//!
//! In the calm one each has its own mass and force. About a third are stuck, and some stop or turn
//! back on the way. In the busy one the forces swing, and a quarter of the steps stop or break
//! away.

use std::array::from_fn;
use std::hint::black_box;

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::contest::Work;

pub const BODIES: usize = 64;
pub const STEPS: usize = 32;
pub const DT: f64 = 1e-3;
const LOAD: f64 = 9.81;

/// The busy scene runs through this many times [`STEPS`] before it repeats, which is more than a
/// processor's branch predictor remembers.
const BUSY_ROUNDS: usize = 64;

#[derive(Clone, Copy, Debug)]
pub enum Scene {
    Calm,
    /// With the share of the full force that acts.
    Busy(f64),
}

impl Scene {
    pub fn name(self, call: &str) -> String {
        format!("{call}, {}", if matches!(self, Self::Calm) { "calm" } else { "busy" })
    }
}

/// A body as a user would keep it.
#[derive(Clone, Copy)]
pub struct Plain<const N: usize> {
    pub mass: f64,
    pub load: f64,
    pub position: [f64; N],
    pub velocity: [f64; N],
}

/// Each body at the start of the calm scene, with the force on it.
fn calm<const N: usize>() -> Vec<(Plain<N>, [f64; N])> {
    let mut random = StdRng::seed_from_u64(1);
    let body = |index: usize| {
        let speed = if index.is_multiple_of(2) { 0.0 } else { 0.5 };
        let velocity = from_fn(|_| speed * random.random_range(-1.0..1.0));
        let force = from_fn(|_| random.random_range(-7.0..7.0) / (N as f64).sqrt());
        (
            Plain { mass: random.random_range(0.5..2.0), load: LOAD, position: [0.0; N], velocity },
            force,
        )
    };
    (0..BODIES).map(body).collect()
}

/// The bodies at the start of a scene, and the force on each in each step.
fn script<const N: usize>(scene: Scene) -> (Vec<Plain<N>>, Vec<[f64; N]>) {
    let Scene::Busy(share) = scene else {
        let (bodies, forces): (_, Vec<_>) = calm().into_iter().unzip();
        return (bodies, forces.repeat(STEPS));
    };
    let (sizes, rates) = ([9.0 * share, 5.0 * share], [0.013, 0.007]);
    let force = |k: usize| from_fn(|axis| sizes[axis] * (rates[axis] * k as f64 + 0.3).sin());
    let resting = Plain { mass: 1.0, load: LOAD, position: [0.0; N], velocity: [0.0; N] };
    (vec![resting; BODIES], (0..BODIES * STEPS * BUSY_ROUNDS).map(force).collect())
}

/// Takes [`STEPS`] steps of every body. The law and the step are opaque, as when read from a file.
///
/// `step` is called in one place only, so that the compiler inlines it as it would in a user's
/// loop.
pub fn steps<const N: usize, P: 'static, B: Clone + 'static>(
    scene: Scene,
    law: P,
    build: impl Fn(Plain<N>) -> B,
    step: impl Fn(&P, &mut B, [f64; N], f64) + 'static,
) -> Work {
    let (start, forces) = script(scene);
    let start: Vec<B> = start.into_iter().map(build).collect();
    let (mut bodies, mut next) = (start.clone(), 0);
    Box::new(move || {
        if next == forces.len() {
            bodies.clone_from_slice(&start);
            next = 0;
        }
        for forces in forces[next..][..BODIES * STEPS].chunks(BODIES) {
            let (law, dt) = black_box((&law, DT));
            for (body, force) in black_box(&mut bodies).iter_mut().zip(forces) {
                step(law, body, *force, dt);
            }
        }
        next += BODIES * STEPS;
    })
}
