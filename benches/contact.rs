//! The calls of a user's own loop, each beside the few lines that it replaces.
//!
//! `cargo bench --bench contact` steps 64 independent bodies 32 times, in two scenes. In the calm one
//! each has its own mass and force. About a third are stuck, and some stop or turn back on the way.
//! In the busy one the forces swing, and a quarter of the steps stop or break away.

mod contest;

use std::array::from_fn;
use std::hint::black_box;

use contest::{Contest, Work};
use friction_models::contact::FrictionConstraint;
use friction_models::law::PerAxis;
use friction_models::prelude::*;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

const BODIES: usize = 64;
const STEPS: usize = 32;
const DT: f64 = 1e-3;
const LOAD: f64 = 9.81;

/// The busy scene runs through this many times [`STEPS`] before it repeats, which is more than a
/// processor's branch predictor remembers.
const BUSY_ROUNDS: usize = 64;

#[derive(Clone, Copy, Debug)]
enum Scene {
    Calm,
    /// With the share of the full force that acts.
    Busy(f64),
}

impl Scene {
    fn name(self, call: &str) -> String {
        format!("{call}, {}", if matches!(self, Self::Calm) { "calm" } else { "busy" })
    }
}

/// A body as a user would keep it.
#[derive(Clone, Copy)]
struct Plain<const N: usize> {
    mass: f64,
    load: f64,
    position: [f64; N],
    velocity: [f64; N],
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

/// Steps a copy of every body. The law and the step are opaque, as when read from a file.
fn steps<const N: usize, P: 'static, B: Copy + 'static>(
    scene: Scene,
    law: P,
    build: impl Fn(Plain<N>) -> B,
    step: impl Fn(&P, &mut B, [f64; N], f64) + 'static,
) -> Work {
    if let Scene::Busy(share) = scene {
        let (sizes, rates) = ([9.0 * share, 5.0 * share], [0.013, 0.007]);
        let force = |k: usize| from_fn(|axis| sizes[axis] * (rates[axis] * k as f64 + 0.3).sin());
        let forces: Vec<[f64; N]> = (0..BODIES * STEPS * BUSY_ROUNDS).map(force).collect();
        let resting = Plain { mass: 1.0, load: LOAD, position: [0.0; N], velocity: [0.0; N] };
        let (mut bodies, mut round) = ([build(resting); BODIES], 0);
        return Box::new(move || {
            round = (round + 1) % BUSY_ROUNDS;
            for forces in forces[round * BODIES * STEPS..][..BODIES * STEPS].chunks(BODIES) {
                let (law, dt) = black_box((&law, DT));
                for (body, force) in black_box(&mut bodies).iter_mut().zip(forces) {
                    step(law, body, *force, dt);
                }
            }
        });
    }
    let start: Vec<_> = calm::<N>().into_iter().map(|(body, force)| (build(body), force)).collect();
    let mut bodies = start.clone();
    Box::new(move || {
        bodies.copy_from_slice(&start);
        for _ in 0..STEPS {
            let (law, dt) = black_box((&law, DT));
            for (body, force) in black_box(&mut bodies) {
                step(law, body, *force, dt);
            }
        }
    })
}

fn body<const N: usize>(plain: Plain<N>) -> Body<f64, [f64; N]> {
    Body::new(plain.mass, plain.velocity)
        .and_then(|body| body.with_normal_load(plain.load))
        .unwrap()
}

#[inline(always)]
fn length<const N: usize>(v: [f64; N]) -> f64 {
    (1..N).fold(v[0] * v[0], |sum, axis| sum + v[axis] * v[axis]).sqrt()
}

/// The plain clamp: take up to `level·load·dt/mass` off the speed.
#[inline(always)]
fn clamp<const N: usize>(level: f64, body: &mut Plain<N>, force: [f64; N], dt: f64) {
    let gain = dt / body.mass;
    let free: [f64; N] = from_fn(|axis| body.velocity[axis] + force[axis] * gain);
    let reach = level * body.load * gain;
    if N == 1 {
        body.velocity[0] =
            if free[0].abs() <= reach { 0.0 } else { free[0] - reach.copysign(free[0]) };
    } else {
        let kept = (1.0 - reach / length(free)).max(0.0);
        (0..N).for_each(|axis| body.velocity[axis] = free[axis] * kept);
    }
    (0..N).for_each(|axis| body.position[axis] += body.velocity[axis] * dt);
}

#[inline(always)]
fn two_levels<const N: usize>(levels: &[f64; 2], body: &mut Plain<N>, force: [f64; N], dt: f64) {
    clamp(
        if body.velocity.iter().all(|&part| part == 0.0) { levels[0] } else { levels[1] },
        body,
        force,
        dt,
    );
}

#[inline(always)]
fn stribeck([breakaway, kinetic, fall]: [f64; 3], speed: f64) -> f64 {
    kinetic + (breakaway - kinetic) * (-(speed / fall).powi(2)).exp()
}

fn dry<const N: usize>(
    scene: Scene,
    name: &str,
    law: impl DryLaw<f64, [f64; N]> + 'static,
    by_hand: Work,
) -> Contest {
    let ours = steps(scene, law, body, |law, body, force, dt| _ = body.step(law, force, dt));
    Contest { name: scene.name(&format!("Body::step, {name}")), ours, by_hand }
}

fn resolve(scene: Scene) -> Contest {
    let law = StaticKinetic::new([0.5; 2], [0.3; 2]).unwrap();
    let ours = steps(
        scene,
        law,
        |plain: Plain<2>| plain,
        |law, body, force, dt| {
            let (mobility, previous_velocity) = (1.0 / body.mass, body.velocity);
            let free_velocity =
                from_fn(|axis| previous_velocity[axis] + force[axis] * (dt * mobility));
            let inverse_mass = [[mobility, 0.0], [0.0, mobility]];
            let step =
                ContactStep { previous_velocity, free_velocity, inverse_mass, load: body.load, dt };
            body.velocity = law.resolve(&step).unwrap().velocity;
            (0..2).for_each(|axis| body.position[axis] += body.velocity[axis] * dt);
        },
    );
    Contest {
        name: scene.name("resolve, isotropic, 2-D"),
        ours,
        by_hand: steps(scene, [0.5, 0.3], |plain| plain, two_levels::<2>),
    }
}

/// LuGre beside an explicit coupling to the mass, which is unstable at a step a few times as long.
fn bristles(scene: Scene) -> Contest {
    let curve = Stribeck::new([0.5], [0.3], 0.1).unwrap();
    let law = LuGre::new(curve, 1e4)
        .and_then(|law| law.with_bristle_damping(30.0)?.with_viscous(0.4))
        .unwrap();
    let ours = steps(
        scene,
        law,
        |plain| (body(plain), [0.0]),
        |law, (body, state), force, dt| {
            body.step_stateful(law, state, force, dt);
        },
    );
    let numbers = ([0.5, 0.3, 0.1], [1e4, 30.0, 0.4]);
    let by_hand = steps(
        scene,
        numbers,
        |plain: Plain<1>| (plain, 0.0),
        |&(curve, sigma), (body, z), [force], dt| {
            // The exact step of the bristles keeps them bounded, so that no `exp` meets NaN.
            let (v, level) = (body.velocity[0], stribeck(curve, body.velocity[0]));
            let (steady, relaxation) = (level.copysign(v) / sigma[0], sigma[0] * v.abs() / level);
            *z = steady + (*z - steady) * (-relaxation * dt).exp();
            let friction =
                body.load * (sigma[0] * *z + sigma[1] * (v - relaxation * *z)) + sigma[2] * v;
            body.velocity[0] += (force - friction) * dt / body.mass;
            body.position[0] += body.velocity[0] * dt;
        },
    );
    Contest { name: scene.name("Body::step_stateful, LuGre"), ours, by_hand }
}

fn smooth(scene: Scene) -> Contest {
    let ours = steps(
        scene,
        Coulomb::new([0.3]).and_then(|law| law.with_transition_velocity(1e-4)).unwrap(),
        body,
        |law, body, force, dt| _ = body.step_smooth(law, force, dt),
    );
    let by_hand = steps(
        scene,
        0.3,
        |plain: Plain<1>| plain,
        |&level, body, force, dt| clamp(level, body, force, dt),
    );
    Contest { name: scene.name("Body::step_smooth, Coulomb"), ours, by_hand }
}

/// Sweeps over prepared contacts, beside a clamp of the summed impulse to its circle.
fn sweeps() -> Contest {
    let law = StaticKinetic::new([0.5; 2], [0.3; 2]).unwrap();
    let prepared = |plain: Plain<2>| {
        let (mut grip, mobility) = (FrictionConstraint::new(1e-3).unwrap(), 1.0 / plain.mass);
        grip.prepare(&law, plain.velocity, &[[mobility, 0.0], [0.0, mobility]], DT).unwrap();
        (plain.velocity, mobility, plain.load * DT, grip)
    };
    // A little of the force comes in with each sweep, as a neighbour's impulse would.
    let ours = steps(
        Scene::Calm,
        law,
        prepared,
        |law, (velocity, mobility, normal_impulse, grip), force, dt| {
            let pushed = from_fn(|axis| velocity[axis] + force[axis] * (dt / STEPS as f64));
            let change = grip.solve(law, pushed, *normal_impulse);
            *velocity = from_fn(|axis| pushed[axis] + *mobility * change[axis]);
        },
    );
    let prepared =
        |plain: Plain<2>| (plain.velocity, 1.0 / plain.mass, plain.load * DT, plain.mass, [0.0; 2]);
    let by_hand = steps(
        Scene::Calm,
        0.5,
        prepared,
        |level, (velocity, mobility, normal_impulse, mass, impulse), force, dt| {
            let pushed: [f64; 2] =
                from_fn(|axis| velocity[axis] + force[axis] * (dt / STEPS as f64));
            let wanted: [f64; 2] = from_fn(|axis| impulse[axis] - *mass * pushed[axis]);
            let (size, limit) = (length(wanted), level * *normal_impulse);
            let total = if size > limit {
                [wanted[0] * (limit / size), wanted[1] * (limit / size)]
            } else {
                wanted
            };
            *velocity = from_fn(|axis| pushed[axis] + *mobility * (total[axis] - impulse[axis]));
            *impulse = total;
        },
    );
    Contest { name: "FrictionConstraint::solve, isotropic".into(), ours, by_hand }
}

/// One step of 64 six-joint arms, beside 20 Gauss-Seidel sweeps, which are not exact.
fn joints() -> Contest {
    let mut random = StdRng::seed_from_u64(1);
    let limits = [9.0, 7.0, 4.0, 1.0, 0.8, 0.3];
    let arm = |_| {
        let root = nalgebra::Matrix6::<f64>::from_fn(|_, _| random.random_range(-1.0..1.0));
        let inverse_mass = root * root.transpose() + nalgebra::Matrix6::identity() * 0.1;
        let torque =
            nalgebra::Vector6::from(limits.map(|limit| limit * random.random_range(-1.5..1.5)));
        let previous: [f64; 6] =
            from_fn(|_| if random.random() { 0.0 } else { random.random_range(-1.0..1.0) });
        let free_velocity = (inverse_mass * torque * DT + nalgebra::Vector6::from(previous)).into();
        ContactStep::<f64, [f64; 6]> {
            previous_velocity: previous,
            free_velocity,
            inverse_mass: inverse_mass.into(),
            load: 1.0,
            dt: DT,
        }
    };
    let (arms, law) = (
        (0..BODIES).map(arm).collect::<Vec<_>>(),
        PerAxis::new(limits.map(|limit| Coulomb::new(limit).unwrap())).unwrap(),
    );
    let same_arms = arms.clone();
    let sweep = move |step: &ContactStep<f64, [f64; 6]>, limits: &[f64; 6]| {
        let (mut velocity, mut impulse) = (step.free_velocity, [0.0; 6]);
        let masses: [f64; 6] = from_fn(|joint| 1.0 / step.inverse_mass[joint][joint]);
        for _ in 0..20 {
            for joint in 0..6 {
                let limit = limits[joint] * step.dt;
                let total =
                    (impulse[joint] - masses[joint] * velocity[joint]).max(-limit).min(limit);
                let change = total - std::mem::replace(&mut impulse[joint], total);
                (0..6)
                    .for_each(|other| velocity[other] += step.inverse_mass[joint][other] * change);
            }
        }
        (impulse, velocity)
    };
    Contest {
        name: "PerAxis::resolve, six joints".into(),
        ours: Box::new(move || {
            arms.iter().for_each(|step| _ = black_box(black_box(&law).resolve(step).unwrap()))
        }),
        by_hand: Box::new(move || {
            same_arms.iter().for_each(|step| _ = black_box(sweep(step, black_box(&limits))))
        }),
    }
}

fn bodies(scene: Scene) -> [Contest; 8] {
    let on_a_curve = || {
        steps(
            scene,
            ([0.5, 0.3, 0.1], 0.4),
            |plain: Plain<1>| plain,
            |&(curve, drag), body, [force], dt| {
                clamp(
                    stribeck(curve, body.velocity[0]),
                    body,
                    [force - drag * body.velocity[0]],
                    dt,
                );
            },
        )
    };
    let curve = Stribeck::new([0.5], [0.3], 0.1).unwrap();
    let round = || steps(scene, [0.5, 0.3], |plain| plain, two_levels::<2>);
    [
        dry(
            scene,
            "static/kinetic, 1-D",
            StaticKinetic::new([0.5], [0.3]).unwrap(),
            steps(scene, [0.5, 0.3], |plain| plain, two_levels::<1>),
        ),
        dry(scene, "isotropic, 2-D", StaticKinetic::new([0.5; 2], [0.3; 2]).unwrap(), round()),
        dry(
            scene,
            "anisotropic, 2-D",
            StaticKinetic::new([0.6, 0.4], [0.4, 0.2]).unwrap(),
            round(),
        ),
        dry(scene, "Stribeck, 1-D", curve, on_a_curve()),
        dry(
            scene,
            "Stribeck plus viscous, 1-D",
            curve.plus(Viscous::new([0.4]).unwrap()),
            on_a_curve(),
        ),
        resolve(scene),
        smooth(scene),
        bristles(if let Scene::Busy(_) = scene { Scene::Busy(0.2) } else { scene }),
    ]
}

fn main() {
    let bodies = [Scene::Calm, Scene::Busy(1.0)].into_iter().flat_map(bodies);
    contest::run(&mut bodies.chain([sweeps(), joints()]).collect::<Vec<_>>());
}
