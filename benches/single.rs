//! Single calls and the exact spring-block, each beside what a user would write by hand.
//!
//! `cargo bench --bench single` prints the ratios from interleaved best-of-many timings, and then
//! runs criterion on the same work.

mod contest;

use std::hint::black_box;

use contest::{Contest, Work};
use friction_models::friction::ElasticCoulomb;
use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

const CALLS: usize = 1024;

fn velocities<const N: usize>() -> Vec<[f64; N]> {
    let mut random = StdRng::seed_from_u64(1);
    (0..CALLS).map(|_| std::array::from_fn(|_| random.random_range(-1.0..1.0))).collect()
}

/// One call per velocity. The barrier on each result keeps the calls single, not vectorised.
fn calls<const N: usize, P: 'static, R>(
    parameters: P,
    call: impl Fn(&P, [f64; N]) -> R + 'static,
) -> Work {
    let velocities = velocities::<N>();
    Box::new(move || {
        let parameters = black_box(&parameters);
        for &velocity in &velocities {
            black_box(call(parameters, velocity));
        }
    })
}

/// The formula with no guard: NaN at rest, and wrong at extreme sizes.
#[inline(always)]
fn bare_force<const N: usize>(
    (limits, transitions): &([f64; N], [f64; N]),
    v: [f64; N],
) -> [f64; N] {
    if N == 1 {
        return [-limits[0] * (v[0] / transitions[0]).clamp(-1.0, 1.0); N];
    }
    let (mut slip, mut ratio) = (0.0, 0.0);
    for axis in 0..N {
        slip += (limits[axis] * v[axis]).powi(2);
        ratio += (v[axis] / transitions[axis]).powi(2);
    }
    let scale = -ratio.sqrt().min(1.0) / slip.sqrt();
    std::array::from_fn(|axis| limits[axis] * limits[axis] * v[axis] * scale)
}

fn force<const N: usize>() -> Contest {
    let limits: [f64; N] = std::array::from_fn(|axis| 1.0 / (1.0 + axis as f64));
    let (law, bare) = (Coulomb::new(limits).unwrap(), (limits, [1e-6; N]));
    for v in velocities::<N>() {
        assert!((law.force(v)[0] - bare_force(&bare, v)[0]).abs() < 1e-14);
    }
    Contest {
        name: format!("force, {N}-D"),
        ours: calls(law, |law, v| law.force(v)),
        by_hand: calls(bare, bare_force),
    }
}

/// The holding impulse, clamped to the circle: right only for isotropic contacts.
#[inline(always)]
fn bare_clamp(
    &(friction, mobility, normal_impulse): &(f64, f64, f64),
    v: [f64; 2],
) -> ([f64; 2], [f64; 2], bool) {
    let hold = v.map(|v| -v / mobility);
    let (size, limit) = ((hold[0] * hold[0] + hold[1] * hold[1]).sqrt(), friction * normal_impulse);
    let impulse = if size > limit { hold.map(|part| part * (limit / size)) } else { hold };
    (impulse, [v[0] + mobility * impulse[0], v[1] + mobility * impulse[1]], size <= limit)
}

fn impulse(
    name: &str,
    limits: [f64; 2],
    inverse_mass: [[f64; 2]; 2],
    normal_impulse: f64,
) -> Contest {
    let contact = (Coulomb::new(limits).unwrap(), inverse_mass, normal_impulse);
    Contest {
        name: format!("impulse, {name}"),
        ours: calls(contact, |(law, inverse_mass, normal_impulse), v| {
            let hit = law.impulse(v, inverse_mass, *normal_impulse).unwrap();
            (hit.impulse, hit.velocity, hit.stuck)
        }),
        by_hand: calls((limits[0], inverse_mass[0][0], normal_impulse), bare_clamp),
    }
}

/// One step of a contact per velocity. Each contact has a state of its own, as in an engine.
fn steps<P: 'static>(
    parameters: P,
    step: impl Fn(&P, &mut [f64; 2], [f64; 2]) -> [f64; 2] + 'static,
) -> Work {
    let (velocities, mut states) = (velocities::<2>(), vec![[0.0; 2]; CALLS]);
    let mut turn = 1.0;
    Box::new(move || {
        let parameters = black_box(&parameters);
        // Every round undoes the last, so that a contact that sticks goes on sticking.
        turn = -turn;
        for (state, velocity) in states.iter_mut().zip(&velocities) {
            black_box(step(parameters, state, velocity.map(|part| part * turn)));
        }
    })
}

/// A contest of two steps, which must agree over a history.
fn stepping<P: 'static, Q: 'static>(
    name: &str,
    law: P,
    ours: impl Fn(&P, &mut [f64; 2], [f64; 2]) -> [f64; 2] + 'static,
    (numbers, by_hand): (Q, impl Fn(&Q, &mut [f64; 2], [f64; 2]) -> [f64; 2] + 'static),
) -> Contest {
    let [mut our_state, mut their_state] = [[0.0; 2]; 2];
    for v in velocities::<2>() {
        let (found, bare) = (ours(&law, &mut our_state, v), by_hand(&numbers, &mut their_state, v));
        assert!((found[0] - bare[0]).hypot(found[1] - bare[1]) < 1e-8 * bare[0].hypot(bare[1]));
    }
    Contest { name: name.into(), ours: steps(law, ours), by_hand: steps(numbers, by_hand) }
}

/// The spring, clamped to the circle, with no guard.
#[inline(always)]
fn bare_spring(
    &[friction, stiffness, load, dt]: &[f64; 4],
    s: &mut [f64; 2],
    v: [f64; 2],
) -> [f64; 2] {
    let trial = [s[0] - stiffness * dt * v[0], s[1] - stiffness * dt * v[1]];
    let (square, limit) = (trial[0] * trial[0] + trial[1] * trial[1], friction * load);
    *s = if square > limit * limit {
        trial.map(|part| part * (limit / square.sqrt()))
    } else {
        trial
    };
    *s
}

fn elastic(name: &str, load: f64) -> Contest {
    let law = ElasticCoulomb::new([0.5; 2], 2e3).unwrap();
    stepping(
        &format!("ElasticCoulomb, {name}"),
        (law, load, 1e-3),
        #[inline(always)]
        |(law, load, dt), spring, v| law.step_under(spring, v, *load, *dt),
        ([0.5, 2e3, load, 1e-3], bare_spring),
    )
}

struct BareTyre {
    breakaway: [f64; 2],
    kinetic: [f64; 2],
    stribeck_velocity: f64,
    stiffness: f64,
    damping: f64,
    patch: f64,
    rolling: f64,
    load: f64,
    dt: f64,
}

/// The exact step's formula with no guard: NaN at rest, and cancellation at a small slip.
#[inline(always)]
fn bare_bristles<const ROLLS: bool>(p: &BareTyre, z: &mut [f64; 2], v: [f64; 2]) -> [f64; 2] {
    let drop = (-(v[0] * v[0] + v[1] * v[1]) / p.stribeck_velocity.powi(2)).exp();
    let k = [0, 1].map(|i| p.kinetic[i] + (p.breakaway[i] - p.kinetic[i]) * drop);
    let slip = ((k[0] * v[0]).powi(2) + (k[1] * v[1]).powi(2)).sqrt();
    let mut force = [0.0; 2];
    for i in 0..2 {
        let mut rate = p.stiffness * slip / (k[i] * k[i]);
        if ROLLS {
            let x = rate * p.patch / p.rolling;
            rate /= 1.0 - (1.0 - (-x).exp()) / x;
        }
        let steady = v[i] / rate;
        z[i] = steady + (z[i] - steady) * (-rate * p.dt).exp();
        force[i] = -p.load * (p.stiffness * z[i] + p.damping * (v[i] - rate * z[i]));
    }
    force
}

/// A tyre at the speed `rolling`, or plain LuGre with the same parameters if that is `None`.
fn bristles(name: &str, rolling: Option<f64>, dt: f64) -> Contest {
    let (breakaway, kinetic, load) = ([1.2, 1.1], [0.8, 0.75], 4e3);
    let curve = Stribeck::new(breakaway, kinetic, 5.0).unwrap();
    let law = LuGre::new(curve, 200.0).and_then(|law| law.with_bristle_damping(1.0)).unwrap();
    let bare = BareTyre {
        breakaway,
        kinetic,
        stribeck_velocity: 5.0,
        stiffness: 200.0,
        damping: 1.0,
        patch: 0.2,
        rolling: rolling.unwrap_or(0.0),
        load,
        dt,
    };
    match rolling {
        Some(speed) => stepping(
            name,
            (Tyre::new(law, 0.2).unwrap(), speed, load, dt),
            |(tyre, speed, load, dt), z, v| tyre.rolling_at(*speed).step_under(z, v, *load, *dt),
            (bare, bare_bristles::<true>),
        ),
        None => stepping(
            name,
            (law, load, dt),
            |(law, load, dt), z, v| law.step_under(z, v, *load, *dt),
            (bare, bare_bristles::<false>),
        ),
    }
}

/// Velocity Verlet with a stick test, at 1 ms. Returns the final position.
fn verlet([mass, stiffness, drive, breakaway, kinetic]: [f64; 5]) -> f64 {
    let (dt, inverse_mass) = (1e-3, 1.0 / mass);
    let (mut position, mut velocity, mut acceleration) = (0.0, 0.0_f64, 0.0);
    for step in 1..=10_000 {
        position += (velocity + 0.5 * dt * acceleration) * dt;
        let spring = stiffness * (drive * dt * f64::from(step) - position);
        if velocity == 0.0 && acceleration == 0.0 && spring.abs() <= breakaway {
            continue;
        }
        let direction = if velocity == 0.0 { spring.signum() } else { velocity.signum() };
        let next = (spring - direction * kinetic) * inverse_mass;
        velocity += 0.5 * dt * (acceleration + next);
        acceleration = next;
        if velocity * direction <= 0.0 && spring.abs() <= breakaway {
            (velocity, acceleration) = (0.0, 0.0);
        }
    }
    position
}

fn stick_slip() -> Contest {
    let block =
        SpringBlock::new(1.0, 1000.0, 0.01).and_then(|block| block.with_normal_load(9.81)).unwrap();
    let (floor, numbers) =
        (StaticKinetic::new(0.5, 0.3).unwrap(), [1.0, 1000.0, 0.01, 4.905, 2.943]);
    assert!(
        (block.simulate(&floor, 10.0).unwrap().at(10.0).unwrap().position - verlet(numbers)).abs()
            < 1e-3
    );
    Contest {
        name: "stick-slip, 10 s".into(),
        ours: Box::new(move || {
            drop(black_box(black_box(&block).simulate(black_box(&floor), 10.0)))
        }),
        by_hand: Box::new(move || _ = black_box(verlet(black_box(numbers)))),
    }
}

fn main() {
    let coupled = [[1.0, 0.2], [0.2, 2.0]];
    let mut contests = [
        force::<1>(),
        force::<2>(),
        force::<3>(),
        impulse("isotropic", [0.5; 2], [[2.0, 0.0], [0.0, 2.0]], 0.1),
        impulse("anisotropic, fast sliding", [1.0, 0.2], coupled, 0.01),
        impulse("anisotropic, near sticking", [1.0, 0.2], coupled, 0.5),
        elastic("sticking", 1e3),
        elastic("slipping", 0.01),
        bristles("LuGre, 1 kHz", None, 1e-3),
        bristles("Tyre, 20 m/s, 60 Hz", Some(20.0), 1.0 / 60.0),
        bristles("Tyre, 20 m/s, 1 kHz", Some(20.0), 1e-3),
        bristles("Tyre, 80 m/s, 1 kHz", Some(80.0), 1e-3),
        stick_slip(),
    ];
    contest::run(&mut contests);
}
