//! The median and the worst time of each call that is meant for a control loop.
//!
//! `cargo bench --bench deadline` draws 400 scenes for each row, and takes 50 steps in each.
//! Masses, levels, stiffnesses and the step's length vary over decades. The force jumps at random,
//! up to three times the friction level, so that most steps stop, break away or turn. Add a word to
//! pick rows.

use std::array::from_fn;
use std::hint::black_box;
use std::time::Instant;

use friction_models::Result;
use friction_models::contact::FrictionConstraint;
use friction_models::friction::ElasticCoulomb;
use friction_models::law::PerAxis;
use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use friction_models::stribeck::Tabulated;
use nalgebra::SMatrix;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

const SCENES: u64 = 400;
const STEPS: usize = 50;

/// Each step is timed this often from the same state. The best time is that of the work itself,
/// without the machine's interruptions.
const REPEATS: usize = 5;

/// The step of an arm's controller, in seconds.
const ARM_DT: f64 = 1.0 / 240.0;

struct Draw(StdRng);

impl Draw {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0.random_range(low..high)
    }

    fn decades(&mut self, low: f64, high: f64) -> f64 {
        10_f64.powf(self.between(low, high))
    }

    /// Kinetic levels of about 1, to match the applied forces, which reach ±3.
    fn levels<const N: usize>(&mut self, are_equal: bool) -> [f64; N] {
        from_fn(|_| if are_equal { 1.0 } else { self.between(0.3, 1.5) })
    }

    fn floor<const N: usize>(&mut self, is_round: bool) -> Result<StaticKinetic<f64, [f64; N]>> {
        let (kinetic, ratio) = (self.levels(is_round), self.between(1.0, 2.0));
        StaticKinetic::new(kinetic.map(|level| ratio * level), kinetic)
    }

    fn curve<const N: usize>(&mut self) -> Result<Stribeck<f64, [f64; N]>> {
        let floor = self.floor(false)?;
        Stribeck::new(*floor.breakaway(), *floor.kinetic(), self.decades(-3.0, -1.0))
    }

    fn joint_curve(&mut self) -> Result<Stribeck<f64>> {
        Stribeck::new(self.between(1.0, 2.0), 1.0, self.decades(-3.0, -1.0))
    }

    fn lugre<V: friction_models::Coords<f64>>(
        &mut self,
        curve: Stribeck<f64, V>,
    ) -> Result<LuGre<f64, V>> {
        let stiffness = self.decades(3.0, 6.0);
        LuGre::new(curve, stiffness)?.with_bristle_damping(stiffness.sqrt())
    }

    fn rock(&mut self, evolution: Evolution<f64>) -> Result<RateState<f64>> {
        let law = RateState::new(RateStateParameters {
            reference_friction: 0.6,
            reference_velocity: self.decades(-6.0, 0.0),
            direct_effect: self.between(0.04, 0.06),
            evolution_effect: self.between(0.02, 0.08),
            slip_distance: self.decades(-6.0, -3.0),
        })?;
        Ok(law.with_evolution(evolution)?.with_regularization())
    }

    /// A table of five rows whose level rises by about `slope` for each unit of speed. With a
    /// `bend`, the slope of each row differs from that by up to so many decades.
    fn table(&mut self, slope: f64, bend: f64) -> Result<Tabulated<f64, [f64; 5]>> {
        let (speeds, mut levels) = ([0.0, 0.01, 0.05, 0.3, 2.0], [1.0; 5]);
        for row in 1..5 {
            let own = slope * self.decades(-1.0, 1.0).powf(bend);
            levels[row] = levels[row - 1] + own * (speeds[row] - speeds[row - 1]);
        }
        Tabulated::new(speeds, levels)
    }

    /// The inverse mass of an arm: links that couple all joints, and rotors of about this inertia.
    fn arm(&mut self, rotor: f64) -> [[f64; 7]; 7] {
        let links = SMatrix::<f64, 7, 7>::from_fn(|row, column| {
            self.between(-1.0, 1.0) * 0.6_f64.powi(row as i32) * f64::from(row <= column)
        });
        let mass = links * links.transpose() + SMatrix::identity() * rotor;
        let inverse = mass.cholesky().expect("the rotors make it definite").inverse();
        (0.5 * (inverse + inverse.transpose())).into()
    }
}

/// Prints one row. `scene` gives a state, and a function that advances it one step under a force.
fn row<const N: usize, S: Clone, F: Fn(&mut S, [f64; N])>(
    name: &str,
    scene: impl Fn(&mut Draw) -> Result<(S, F)>,
) -> Result<()> {
    let word = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    if !name.contains(&word) {
        return Ok(());
    }
    let mut times = Vec::new();
    for seed in 0..SCENES {
        let mut draw = Draw(StdRng::seed_from_u64(seed));
        let (mut state, step) = scene(&mut draw)?;
        let mut force = [0.0; N];
        for _ in 0..STEPS {
            if draw.0.random_ratio(1, 3) {
                force = from_fn(|_| draw.between(-3.0, 3.0));
            }
            let time = |_| {
                let (mut copy, start) = (state.clone(), Instant::now());
                step(black_box(&mut copy), black_box(force));
                start.elapsed().as_secs_f64() * 1e6
            };
            times.push((0..REPEATS).map(time).fold(f64::INFINITY, f64::min));
            step(&mut state, force);
        }
    }
    times.sort_by(f64::total_cmp);
    let [median, rare, worst] =
        [0.5, 0.99, 1.0].map(|at| times[(at * (times.len() - 1) as f64) as usize]);
    println!("| {name} | {median:.2} | {rare:.2} | {worst:.1} |");
    Ok(())
}

fn body<const N: usize>(draw: &mut Draw) -> Result<(Body<f64, [f64; N]>, f64)> {
    Ok((Body::new(draw.decades(-2.0, 1.0), [0.0; N])?, draw.decades(-4.0, -1.5)))
}

fn dry<const N: usize, L: DryLaw<f64, [f64; N]>>(
    name: &str,
    law: fn(&mut Draw) -> Result<L>,
) -> Result<()> {
    row(&format!("`Body::step`, {name}"), |draw| {
        let (law, (body, dt)) = (law(draw)?, body(draw)?);
        Ok((body, move |body: &mut Body<_, _>, force| _ = body.try_step(&law, force, dt).unwrap()))
    })
}

fn smooth<const N: usize, L: Law<f64, [f64; N]>>(
    name: &str,
    law: fn(&mut Draw) -> Result<L>,
) -> Result<()> {
    row(&format!("`Body::step_smooth`, {name}"), |draw| {
        let (law, (body, dt)) = (law(draw)?, body(draw)?);
        Ok((body, move |body: &mut Body<_, _>, force| {
            body.try_step_smooth(&law, force, dt).unwrap();
        }))
    })
}

/// Two rows: the law's own step at a given velocity, and a body's step.
fn stateful<const N: usize, L: StatefulLaw<f64, [f64; N]>>(
    name: &str,
    law: fn(&mut Draw) -> Result<L>,
) -> Result<()> {
    row(&format!("`step`, {name}"), |draw| {
        let (law, speed, dt) = (law(draw)?, draw.decades(-8.0, 0.0), draw.decades(-4.0, -1.5));
        Ok((law.rest_state(), move |state: &mut L::State, share: [f64; N]| {
            assert!(law.step(state, share.map(|share| share * speed), dt)[0].is_finite());
        }))
    })?;
    row(&format!("`Body::step_stateful`, {name}"), |draw| {
        let (law, (body, dt)) = (law(draw)?, body(draw)?);
        Ok(((body, law.rest_state()), move |(body, state): &mut (Body<_, _>, _), force| {
            body.try_step_stateful(&law, state, force, dt).unwrap();
        }))
    })
}

fn pushed<const N: usize>(
    velocity: [f64; N],
    force: [f64; N],
    inverse_mass: [[f64; N]; N],
) -> ContactStep<f64, [f64; N]> {
    let gained = |axis: usize| (0..N).map(|k| inverse_mass[k][axis] * force[k]).sum::<f64>();
    let free_velocity = from_fn(|axis| velocity[axis] + gained(axis) * ARM_DT);
    ContactStep { previous_velocity: velocity, free_velocity, inverse_mass, load: 1.0, dt: ARM_DT }
}

fn arm<L: DryLaw<f64>>(
    name: &str,
    rotor: f64,
    joint: impl Fn(&mut Draw) -> Result<L>,
) -> Result<()> {
    row(&format!("`PerAxis::resolve`, seven joints, {name}"), |draw| {
        let inverse_mass = draw.arm(rotor);
        let law = PerAxis::new(from_fn::<L, 7, _>(|_| joint(draw).unwrap()))?;
        Ok(([0.0; 7], move |velocity: &mut [f64; 7], force| {
            *velocity = law.resolve(&pushed(*velocity, force, inverse_mass)).unwrap().velocity;
        }))
    })
}

fn contacts() -> Result<()> {
    let coupled = |draw: &mut Draw| {
        let (mobility, coupling) = (draw.decades(-1.0, 2.0), draw.between(-0.9, 0.9));
        [[1.0, coupling], [coupling, 1.0]].map(|column| column.map(|entry| entry * mobility))
    };
    row("`resolve`, two unequal axes, coupled", |draw| {
        let (law, inverse_mass) = (draw.floor(false)?, coupled(draw));
        Ok(([0.0; 2], move |velocity: &mut [f64; 2], force| {
            *velocity = law.resolve(&pushed(*velocity, force, inverse_mass)).unwrap().velocity;
        }))
    })?;
    row("`FrictionConstraint`, the same: `prepare` and one `solve`", |draw| {
        let (law, inverse_mass) = (draw.floor(false)?, coupled(draw));
        let start = (FrictionConstraint::new(0.0)?, [0.0; 2]);
        Ok((
            start,
            move |(grip, velocity): &mut (FrictionConstraint<_, _>, [f64; 2]), force: [f64; 2]| {
                grip.prepare(&law, *velocity, &inverse_mass, ARM_DT).unwrap();
                let warm: [f64; 2] = grip.impulse();
                let force = from_fn(|axis| force[axis] + warm[axis] / ARM_DT);
                let free = pushed(*velocity, force, inverse_mass).free_velocity;
                let change = grip.solve(&law, free, ARM_DT).map(|impulse| impulse / ARM_DT);
                *velocity = pushed(free, change, inverse_mass).free_velocity;
            },
        ))
    })?;
    row("`PerAxis::resolve_stateful`, seven joints, LuGre", |draw| {
        let inverse_mass = draw.arm(0.05);
        let joint = |_| draw.joint_curve().and_then(|curve| draw.lugre(curve)).unwrap();
        let law = PerAxis::new(from_fn::<_, 7, _>(joint))?;
        Ok(([[0.0; 7]; 2], move |[velocity, state]: &mut [[f64; 7]; 2], force| {
            let step = pushed(*velocity, force, inverse_mass);
            *velocity = law.resolve_stateful(state, &step).unwrap().velocity;
        }))
    })
}

fn drives() -> Result<()> {
    row("`BreakawayFeedforward::step`, Stribeck", |draw| {
        let assist = BreakawayFeedforward::new(Feedforward::new(draw.joint_curve()?), 1e-3)?;
        Ok((0.0, move |travel: &mut f64, [reference]: [f64; 1]| {
            black_box(assist.step(travel, 0.01 * reference, ARM_DT));
        }))
    })?;
    row("`Drivetrain::step`", |draw| {
        let gear = Gear::new(10.0, draw.between(0.6, 1.0))?;
        let start = Drivetrain::new(gear, draw.decades(-3.0, -1.0), draw.decades(-2.0, 0.0))?;
        Ok((start, |drive: &mut Drivetrain<_, _>, [torque, load]: [f64; 2]| {
            drive.try_step(torque, 10.0 * load, ARM_DT).unwrap();
        }))
    })
}

/// A law of one axis, for vectors of length one.
fn single<L>(law: Result<L>) -> Result<PerAxis<[L; 1]>> {
    PerAxis::new([law?])
}

fn main() -> Result<()> {
    println!("| Call | Median, µs | 99 % | Worst |\n|---|--:|--:|--:|");
    dry::<1, _>("one axis", |draw| draw.floor(true))?;
    dry::<2, _>("two equal axes", |draw| draw.floor(true))?;
    dry::<2, _>("two unequal axes", |draw| draw.floor(false))?;
    dry::<3, _>("three unequal axes, Stribeck", Draw::curve)?;
    smooth::<1, _>("Coulomb", |_| Coulomb::new([1.0]))?;
    smooth::<1, _>("Stribeck", Draw::curve)?;
    smooth::<2, _>("Stribeck, two unequal axes", Draw::curve)?;
    stateful::<1, _>("LuGre", |draw| draw.curve().and_then(|curve| draw.lugre(curve)))?;
    stateful::<2, _>("LuGre, two unequal axes", |draw| {
        draw.curve().and_then(|curve| draw.lugre(curve))
    })?;
    stateful::<1, _>("elasto-plastic", |draw| {
        let bristles = draw.joint_curve().and_then(|curve| draw.lugre(curve))?;
        single(ElastoPlastic::new(bristles, 0.7 / bristles.stiffness()))
    })?;
    stateful::<1, _>("Maxwell slip, four elements", |draw| {
        let stiffnesses = [8.0, 4.0, 2.0, 1.0].map(|share| share * draw.decades(3.0, 4.0));
        single(MaxwellSlip::new(draw.joint_curve()?, stiffnesses, [0.25; 4], 100.0))
    })?;
    stateful::<2, _>("`ElasticCoulomb`, two unequal axes", |draw| {
        ElasticCoulomb::new(draw.levels(false), draw.decades(3.0, 6.0))
    })?;
    stateful::<2, _>("a tyre with an elastic share", |draw| {
        let tyre = Tyre::new(LuGre::new(draw.curve()?, draw.decades(2.0, 3.0))?, 0.2)?;
        Ok(tyre.with_elastic_share(0.5)?.rolling_at(draw.decades(-3.0, 1.0)))
    })?;
    stateful::<1, _>("regularised aging law", |draw| single(draw.rock(Evolution::Aging)))?;
    stateful::<1, _>("regularised Nagata", |draw| {
        single(draw.rock(Evolution::Nagata { stress_weakening: 2.0 }))
    })?;
    contacts()?;
    drives()?;
    arm("static/kinetic", 0.05, |draw| StaticKinetic::new(draw.between(1.0, 2.0), 1.0))?;
    for (name, rotor, slope) in [("", 0.05, 2.0), ("steep, light rotors: ", 1e-4, 300.0)] {
        arm(&format!("{name}`Viscous`"), rotor, |_| {
            Ok(Coulomb::new(1.0)?.plus(Viscous::new(slope)?))
        })?;
        arm(&format!("{name}a straight table"), rotor, |draw| draw.table(slope, 0.0))?;
        arm(&format!("{name}a bent table"), rotor, |draw| draw.table(slope, 1.0))?;
        arm(&format!("{name}bent, with breakaway"), rotor, |draw| {
            draw.table(slope, 1.0)?.with_breakaway(1.5)
        })?;
    }
    Ok(())
}
