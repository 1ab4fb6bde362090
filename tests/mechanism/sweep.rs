//! Random mechanisms, judged by their energy account, their friction limits and a tighter run.
//!
//! `FRICTION_SWEEP=20` draws twenty times as many, and `FRICTION_SEED=7` runs and prints one.

use friction_models::friction::ElasticCoulomb;
use friction_models::law::PerAxis;
use friction_models::prelude::*;
use friction_models::stick_slip::{Contact, Mechanism, MechanismRun};
use friction_models::{Drake, Error};
use nalgebra::{DMatrix, DVector};
use rand::prelude::*;

const SEEDS: u64 = 48;

/// Seeds with rare cases: redundant contacts at their very limit, on lines and in a plane; a
/// Maxwell element that switches at a breakaway; and a planar contact that slides as slowly as a
/// smooth contact beside it creeps.
const RARE_SEEDS: [u64; 5] = [274, 449, 470, 720, 484];

/// The error allowed in position against the tighter run, as a share of the largest travel. The
/// default tolerance is 1e-9 a step.
const AGREEMENT: f64 = 1e-5;

/// The energy imbalance allowed, as a share of the sum of work, kinetic energy and heat.
const BALANCE: f64 = 1e-6;

type Vector = DVector<f64>;

/// The size of a contact's force in units of its breakaway limits under a load of 1.
type Level = Box<dyn Fn(&[f64]) -> f64>;

struct Scene {
    mechanism: Mechanism<'static, f64, Vector>,
    duration: f64,
    /// For each dry contact.
    levels: Vec<Option<Level>>,
    words: String,
}

fn row(random: &mut StdRng, count: usize) -> Vector {
    let (first, second) = (random.random_range(0..count), random.random_range(0..count));
    match random.random_range(0..4) {
        0 => Vector::from_fn(count, |_, _| random.random_range(-1.0..1.0)),
        1 if first != second => {
            Vector::from_fn(count, |i, _| f64::from(i == first) - f64::from(i == second))
        }
        _ => Vector::from_fn(count, |i, _| f64::from(i == first)),
    }
}

/// A contact in a scene whose speeds are about `speed` and whose slips about `length`.
fn contact(
    random: &mut StdRng,
    kind: u32,
    count: usize,
    [speed, length]: [f64; 2],
) -> Result<(Contact<'static, f64, Vector>, Option<Level>), Error> {
    let (rows, kinetic) = ([row(random, count), row(random, count)], random.random_range(0.1..0.6));
    let breakaway =
        kinetic * if random.random_bool(0.3) { 1.0 } else { random.random_range(1.0..1.8) };
    let (line, ratio) =
        ([rows[0].clone()], if random.random() { 1.0 } else { random.random_range(0.3..1.0) });
    let curve = Stribeck::new(breakaway, kinetic, speed * random.random_range(0.02..0.5))?;
    let ellipse = Stribeck::new(
        [breakaway, breakaway * ratio],
        [kinetic, kinetic * ratio],
        curve.stribeck_velocity(),
    )?;
    let stiffness = 10_f64.powf(random.random_range(1.0..4.0)) / length;
    let damping = (stiffness * length).sqrt() / speed * 0.5;
    let on_a_line: Level = Box::new(move |force| force[0].abs() / breakaway);
    let in_a_plane: Level = Box::new(move |force| force[0].hypot(force[1] / ratio) / breakaway);
    Ok(match kind {
        0..=2 => (Contact::dry(StaticKinetic::new(breakaway, kinetic)?, line)?, Some(on_a_line)),
        3 => (Contact::dry(curve, line)?, Some(on_a_line)),
        4 => {
            let joints = PerAxis::new([StaticKinetic::new(breakaway, kinetic)?; 2])?;
            (
                Contact::dry::<[f64; 2]>(joints, rows)?,
                Some(Box::new(move |force: &[f64]| force[0].abs().max(force[1].abs()) / breakaway)),
            )
        }
        5 => (Contact::dry(ellipse, rows)?, Some(in_a_plane)),
        6 => (
            Contact::dry(StaticKinetic::new(*ellipse.breakaway(), *ellipse.kinetic())?, rows)?,
            Some(in_a_plane),
        ),
        7 => (Contact::smooth::<f64>(Drake::new(breakaway, kinetic, speed * 1e-4)?, line)?, None),
        8 => (Contact::smooth(ellipse.with_transition_velocities([speed * 1e-4; 2])?, rows)?, None),
        9 => (
            Contact::stateful(LuGre::new(curve, stiffness)?.with_bristle_damping(damping)?, line)?,
            None,
        ),
        10 => (
            Contact::stateful(
                LuGre::new(ellipse, stiffness)?.with_bristle_damping(damping)?,
                rows,
            )?,
            None,
        ),
        11 => (
            Contact::stateful(
                MaxwellSlip::new(
                    curve,
                    [stiffness, stiffness / 5.0],
                    [0.4, 0.6],
                    30.0 * speed / length,
                )?,
                line,
            )?,
            None,
        ),
        _ => (
            Contact::stateful(
                ElasticCoulomb::new(kinetic, stiffness)?.with_damping(damping)?,
                line,
            )?,
            None,
        ),
    })
}

fn scene(seed: u64) -> Result<Scene, Error> {
    let random = &mut StdRng::seed_from_u64(seed);
    let (count, contacts) = (random.random_range(1..=4), random.random_range(1..=4));
    // Forces stay near 1, while lengths and times cover six decades each.
    let [length, time] = [(); 2].map(|()| 10_f64.powf(random.random_range(-4.0..2.0)));
    let (speed, mut matrix) = (length / time, |size: f64| {
        let root = DMatrix::from_fn(count, count, |_, _| random.random_range(-1.0..1.0));
        (&root * root.transpose() + DMatrix::identity(count, count) * 0.3) * size
    });
    let (mass, stiffness, damping) =
        (matrix(time / speed), matrix(1.0 / length), matrix(0.05 / speed));
    let mut vector =
        |size: f64| Vector::from_fn(count, |_, _| size * random.random_range(-1.0..1.0));
    let (amplitude, position, velocity) = (vector(1.5), vector(length * 0.5), vector(speed));
    let (frequency, is_moving) = (random.random_range(0.3..2.0) / time, random.random_bool(0.3));
    let mut mechanism = Mechanism::new(mass, velocity * f64::from(is_moving))?
        .with_initial_position(position)?
        .with_force(move |now| {
            &amplitude * (frequency * now.time).sin()
                - &stiffness * &now.position
                - &damping * &now.velocity
        });
    let (mut levels, mut words) =
        (Vec::new(), format!("{count} coordinates, length {length:.1e}, time {time:.1e}"));
    let kinds = *[5, 7, 13].choose(random).unwrap();
    for _ in 0..contacts {
        let kind = random.random_range(0..kinds);
        let (mut contact, level) = contact(random, kind, count, [speed, length])?;
        if random.random_bool(0.25) {
            let axes = 1 + usize::from([4, 5, 6, 8, 10].contains(&kind));
            contact = contact
                .with_surface_velocity((0..axes).map(|_| speed * random.random_range(-0.3..0.3)))?;
        }
        // A swing above 1 lifts the contact off.
        let (swing, frequency) =
            (*[0.0, 0.0, 0.5, 1.5].choose(random).unwrap(), random.random_range(0.5..3.0) / time);
        words += &format!("\n  kind {kind}, swing {swing}, {contact:?}");
        if swing > 0.0 {
            contact = contact.with_load_fn(move |now| {
                1.0 + swing * (frequency * now.time).sin() + 0.1 * now.position[0] / length
            });
        }
        mechanism = mechanism.with_contact(contact)?;
        levels.push(level);
    }
    Ok(Scene {
        mechanism: mechanism.with_step_limit(200_000),
        duration: 10.0 * time,
        levels,
        words,
    })
}

/// What is wrong with a run by itself, if anything.
fn fault(scene: &Scene, run: &MechanismRun<'_, f64, Vector>) -> Result<Option<String>, Error> {
    let energy = run.energy()?;
    let size = energy.drive_work.abs() + energy.kinetic.abs() + energy.dissipated.abs();
    if energy.imbalance().abs() > BALANCE * size {
        return Ok(Some(format!("{energy:?} is off by {:e}", energy.imbalance() / size)));
    }
    for moment in run.samples(101)? {
        for (contact, level) in moment.contacts.iter().zip(&scene.levels) {
            let power: f64 =
                contact.force.iter().zip(&contact.velocity).map(|(force, slip)| force * slip).sum();
            let breaks_a_rule = |level: &Level| {
                level(&contact.force) > contact.load.max(0.0) + 1e-5
                    || power * scene.duration > 1e-6 * size
            };
            if level.as_ref().is_some_and(breaks_a_rule) {
                return Ok(Some(format!("at {}: {contact:?}", moment.time)));
            }
        }
    }
    Ok(None)
}

fn judge(scene: &Scene) -> Result<Option<String>, Error> {
    let run = scene.mechanism.simulate(scene.duration)?;
    if let Some(fault) = fault(scene, &run)? {
        return Ok(Some(fault));
    }
    let tight = scene.mechanism.clone().with_tolerance(1e-11)?.simulate(scene.duration)?;
    let (lowest, highest) = tight.range(0.0, scene.duration)?;
    let pairs = run.samples(20)?.into_iter().zip(tight.samples(20)?);
    let miss = pairs
        .map(|(found, expected)| (found.position - expected.position).amax())
        .fold(0.0, f64::max);
    let travel = (highest - lowest).amax();
    Ok((miss > AGREEMENT * travel)
        .then(|| format!("it misses the tighter run by {:e}", miss / travel)))
}

#[test]
fn random_mechanisms_keep_their_energy_and_their_limits() {
    let setting = |name: &str| {
        std::env::var(name).ok().map(|text| text.parse::<u64>().expect("a whole number"))
    };
    let seeds: Vec<u64> = match setting("FRICTION_SEED") {
        Some(seed) => vec![seed],
        None => (0..SEEDS * setting("FRICTION_SWEEP").unwrap_or(1)).chain(RARE_SEEDS).collect(),
    };
    let fault = |seed: u64| {
        let scene = scene(seed).expect("a valid scene");
        let fault = judge(&scene).unwrap_or_else(|error| Some(error.to_string()))?;
        Some(format!("seed {seed}: {fault}\n  {}", scene.words))
    };
    let faults: Vec<String> = seeds.into_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}
