//! The calls of a user's own loop, each beside the few lines that it replaces.
//!
//! `cargo bench --bench contact` times them in a calm [scene] and in a busy one. Add `-- --list`
//! for the table of ratios alone, and a word to pick rows.

#[path = "../contest/mod.rs"]
mod contest;
mod scene;

use std::array::from_fn;
use std::convert::identity;
use std::hint::black_box;

use contest::{Contest, Work};
use friction_models::Error;
use friction_models::config::{AnyLaw, Value};
use friction_models::contact::FrictionConstraint;
use friction_models::law::PerAxis;
use friction_models::prelude::*;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use scene::{BODIES, DT, Plain, STEPS, Scene, steps};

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
fn stribeck([breakaway, kinetic, fall]: [f64; 3], speed: f64) -> f64 {
    kinetic + (breakaway - kinetic) * (-(speed / fall).powi(2)).exp()
}

fn step_dry<const N: usize>(scene: Scene, law: impl DryLaw<f64, [f64; N]> + 'static) -> Work {
    steps(scene, law, body, |law, body, force, dt| _ = body.step(law, force, dt))
}

/// Moves a body as an engine does, where `resolve` gives the velocity after its contact's step.
#[inline(always)]
fn through_contact<const N: usize>(
    body: &mut Plain<N>,
    force: [f64; N],
    dt: f64,
    resolve: impl FnOnce(&ContactStep<f64, [f64; N]>) -> [f64; N],
) {
    let (mobility, previous_velocity, load) = (1.0 / body.mass, body.velocity, body.load);
    let free_velocity = from_fn(|axis| previous_velocity[axis] + force[axis] * (dt * mobility));
    let inverse_mass = from_fn(|i| from_fn(|j| if i == j { mobility } else { 0.0 }));
    body.velocity =
        resolve(&ContactStep { previous_velocity, free_velocity, inverse_mass, load, dt });
    (0..N).for_each(|axis| body.position[axis] += body.velocity[axis] * dt);
}

fn resolve_dry<const N: usize>(scene: Scene, law: impl DryLaw<f64, [f64; N]> + 'static) -> Work {
    steps(scene, law, identity, |law, body, force, dt| {
        through_contact(body, force, dt, |step| law.resolve(step).unwrap().velocity)
    })
}

fn step_smooth<const N: usize>(scene: Scene, law: impl Law<f64, [f64; N]> + 'static) -> Work {
    steps(scene, law, body, |law, body, force, dt| _ = body.step_smooth(law, force, dt))
}

fn resolve_smooth<const N: usize>(scene: Scene, law: impl Law<f64, [f64; N]> + 'static) -> Work {
    steps(scene, law, identity, |law, body, force, dt| {
        through_contact(body, force, dt, |step| law.resolve_smooth(step).unwrap().velocity)
    })
}

trait Bristles: StatefulLaw<f64, [f64; 1], State = [f64; 1]> + 'static {}
impl<L: StatefulLaw<f64, [f64; 1], State = [f64; 1]> + 'static> Bristles for L {}

fn step_stateful(scene: Scene, law: impl Bristles) -> Work {
    let build = |plain| (body(plain), [0.0]);
    steps(scene, law, build, |law, (body, state), force, dt| {
        body.step_stateful(law, state, force, dt);
    })
}

fn resolve_stateful(scene: Scene, law: impl Bristles) -> Work {
    let build = |plain| (plain, [0.0]);
    steps(scene, law, build, |law, (body, state), force, dt| {
        through_contact(body, force, dt, |step| law.resolve_stateful(state, step).unwrap().velocity)
    })
}

fn step_any<const N: usize>(scene: Scene, law: AnyLaw<f64, [f64; N]>) -> Work {
    let rest = law.rest_state();
    let build = |plain| (body(plain), rest.clone());
    steps(scene, law, build, |law, (body, state), force, dt| {
        law.step_body(body, state, force, dt).unwrap();
    })
}

fn resolve_any<const N: usize>(scene: Scene, law: AnyLaw<f64, [f64; N]>) -> Work {
    let rest = law.rest_state();
    let build = |plain| (plain, rest.clone());
    steps(scene, law, build, |law, (body, state), force, dt| {
        through_contact(body, force, dt, |step| law.resolve(state, step).unwrap().velocity)
    })
}

/// LuGre coupled explicitly to the mass. It is stable at 1 ms, but not at a few times that.
fn explicit_bristles(scene: Scene) -> Work {
    let numbers = ([0.5, 0.3, 0.1], [1e4, 30.0, 0.4]);
    let build = |plain: Plain<1>| (plain, 0.0);
    steps(scene, numbers, build, |&(curve, sigma), (body, z), [force], dt| {
        // The exact step of the bristles keeps them bounded, so that no `exp` meets NaN.
        let (v, level) = (body.velocity[0], stribeck(curve, body.velocity[0]));
        let (steady, relaxation) = (level.copysign(v) / sigma[0], sigma[0] * v.abs() / level);
        *z = steady + (*z - steady) * (-relaxation * dt).exp();
        let friction =
            body.load * (sigma[0] * *z + sigma[1] * (v - relaxation * *z)) + sigma[2] * v;
        body.velocity[0] += (force - friction) * dt / body.mass;
        body.position[0] += body.velocity[0] * dt;
    })
}

fn two_level_clamp<const N: usize>(scene: Scene) -> Work {
    steps(scene, [0.5, 0.3], identity, |&[breakaway, kinetic], body: &mut Plain<N>, force, dt| {
        let is_at_rest = body.velocity.iter().all(|&part| part == 0.0);
        clamp(if is_at_rest { breakaway } else { kinetic }, body, force, dt);
    })
}

fn one_level_clamp<const N: usize>(scene: Scene) -> Work {
    steps(scene, 0.3, identity, |&level, body: &mut Plain<N>, force, dt| {
        clamp(level, body, force, dt);
    })
}

fn clamp_on_a_curve(scene: Scene) -> Work {
    let numbers = ([0.5, 0.3, 0.1], 0.4);
    steps(scene, numbers, identity, |&(curve, drag), body: &mut Plain<1>, [force], dt| {
        let [velocity] = body.velocity;
        clamp(stribeck(curve, velocity), body, [force - drag * velocity], dt);
    })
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

/// In the rows of `AnyLaw`, the "by hand" column is the same call with the law's concrete type.
fn bodies(scene: Scene) -> Result<Vec<Contest>, Error> {
    let (line, round) =
        (StaticKinetic::new([0.5], [0.3])?, StaticKinetic::new([0.5; 2], [0.3; 2])?);
    let oval = StaticKinetic::new([0.6, 0.4], [0.4, 0.2])?;
    let curve = Stribeck::new([0.5], [0.3], 0.1)?;
    let oiled = curve.plus(Viscous::new([0.4])?);
    let ramp = Coulomb::new([0.3])?.with_transition_velocity(1e-4)?;
    let round_ramp = Coulomb::new([0.3; 2])?.with_transition_velocity(1e-4)?;
    let peaked = curve.with_transition_velocity(1e-4)?;
    let any_ramp = AnyLaw::from(ramp).with_parameter("smooth", Value::Flag(true))?;
    let lugre = LuGre::new(curve, 1e4)?.with_bristle_damping(30.0)?.with_viscous(0.4)?;
    // `AnyLaw` holds the viscous term as a law of its own.
    let summed = lugre.with_viscous(0.0)?.plus(Viscous::new([0.4])?);
    // The bristles get a fifth of the busy force, so that they mostly hold.
    let (s, weak) = (scene, if let Scene::Busy(_) = scene { Scene::Busy(0.2) } else { scene });
    let rows = [
        ("step, static/kinetic, 1-D", step_dry(s, line), two_level_clamp::<1>(s)),
        ("step, isotropic, 2-D", step_dry(s, round), two_level_clamp::<2>(s)),
        ("step, anisotropic, 2-D", step_dry(s, oval), two_level_clamp::<2>(s)),
        ("step, Stribeck, 1-D", step_dry(s, curve), clamp_on_a_curve(s)),
        ("step, Stribeck plus viscous, 1-D", step_dry(s, oiled), clamp_on_a_curve(s)),
        ("resolve, isotropic, 2-D", resolve_dry(s, round), two_level_clamp::<2>(s)),
        ("step_smooth, Coulomb, 1-D", step_smooth(s, ramp), one_level_clamp::<1>(s)),
        ("step_smooth, Coulomb, 2-D", step_smooth(s, round_ramp), one_level_clamp::<2>(s)),
        ("step_smooth, Stribeck, 1-D", step_smooth(s, peaked), clamp_on_a_curve(s)),
        ("resolve_smooth, Coulomb, 1-D", resolve_smooth(s, ramp), one_level_clamp::<1>(s)),
        ("step_stateful, LuGre", step_stateful(weak, lugre), explicit_bristles(weak)),
        ("resolve_stateful, LuGre", resolve_stateful(weak, lugre), explicit_bristles(weak)),
        ("AnyLaw::step_body, dry, 1-D", step_any(s, line.into()), step_dry(s, line)),
        ("AnyLaw::step_body, dry, 2-D", step_any(s, round.into()), step_dry(s, round)),
        ("AnyLaw::step_body, smooth", step_any(s, any_ramp.clone()), step_smooth(s, ramp)),
        ("AnyLaw::step_body, LuGre", step_any(weak, summed.into()), step_stateful(weak, summed)),
        ("AnyLaw::resolve, dry, 2-D", resolve_any(s, round.into()), resolve_dry(s, round)),
        ("AnyLaw::resolve, smooth", resolve_any(s, any_ramp), resolve_smooth(s, ramp)),
        (
            "AnyLaw::resolve, LuGre",
            resolve_any(weak, summed.into()),
            resolve_stateful(weak, summed),
        ),
    ];
    let contest = |(call, ours, by_hand)| Contest { name: scene.name(call), ours, by_hand };
    Ok(rows.map(contest).into())
}

fn main() -> Result<(), Error> {
    let mut contests = bodies(Scene::Calm)?;
    contests.extend(bodies(Scene::Busy(1.0))?);
    contests.extend([sweeps(), joints()]);
    contest::run(&mut contests);
    Ok(())
}
