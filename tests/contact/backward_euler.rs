//! Seeded scenes of every built-in smooth law and law with memory, bare and under each combinator.
//! Each step is replayed through the law's own call. `FRICTION_SWEEP=20` draws twenty times as
//! many.

use friction_models::config::{AnyLaw, Value};
use friction_models::law::PerAxis;
use friction_models::prelude::*;
use friction_models::{Coords, Error, Impulse, Real, Square};
use nalgebra::{DMatrix, DVector, convert, convert_unchecked};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

/// Each of the two scalars takes this many scenes of `STEPS`, which makes 100,000 steps in all.
const SCENES: u64 = 1250;
const STEPS: u32 = 40;

const SMOOTH: [&str; 7] =
    ["coulomb", "stribeck", "tabulated", "simscape", "drake", "brown_mcphee", "viscous"];
const STATEFUL: [&str; 7] =
    ["dahl", "lugre", "tyre", "elastic_coulomb", "elasto_plastic", "maxwell_slip", "rate_state"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Wrapper {
    Bare,
    Plus,
    AtLoad,
    Rotated,
    /// A sum hides the frame, so the search must find the law's axes by itself.
    RotatedPlus,
    Asymmetric,
    PerAxis,
    RotatedPerAxis,
}

struct Scene {
    random: StdRng,
    axes: usize,
    /// The largest friction coefficient, about.
    level: f64,
    mass: f64,
    load: f64,
    /// The law's axes, as columns.
    frame: DMatrix<f64>,
    /// What was drawn, for the message of a failure.
    description: String,
}

fn vector<T: Real, V: Coords<T>>(values: &DVector<f64>) -> V {
    V::from_axes(values.len(), |axis| convert(values[axis]))
}

fn matrix<T: Real, M: Square<T>>(values: &DMatrix<f64>) -> M {
    let mut matrix = M::zeroed(values.nrows());
    matrix.entries_mut().iter_mut().zip(values).for_each(|(entry, &value)| *entry = convert(value));
    matrix
}

fn plain<T: Real>(values: &[T]) -> DVector<f64> {
    DVector::from_iterator(values.len(), values.iter().map(|&value| convert_unchecked(value)))
}

/// What the checks need of a law of either kind.
trait Stepped<T: Real, V: Coords<T>> {
    /// Takes the step, and keeps the state from before it.
    fn resolve(&mut self, step: &ContactStep<T, V>) -> Result<Impulse<V>, Error>;
    /// The force of that step at a velocity, and whether it leads to the state that the step gave.
    fn replay(&self, velocity: V, step: &ContactStep<T, V>) -> (V, bool);
}

struct Smooth<L>(L);

impl<T: Real, V: Coords<T>, L: Law<T, V>> Stepped<T, V> for Smooth<L> {
    fn resolve(&mut self, step: &ContactStep<T, V>) -> Result<Impulse<V>, Error> {
        self.0.resolve_smooth(step)
    }

    fn replay(&self, velocity: V, step: &ContactStep<T, V>) -> (V, bool) {
        (self.0.force_under(velocity, step.load), true)
    }
}

struct Stateful<L, S> {
    law: L,
    before: S,
    after: S,
}

impl<T: Real, V: Coords<T>, S: Coords<T>, L: StatefulLaw<T, V, State = S>> Stepped<T, V>
    for Stateful<L, S>
{
    fn resolve(&mut self, step: &ContactStep<T, V>) -> Result<Impulse<V>, Error> {
        self.before = self.after.clone();
        self.law.resolve_stateful(&mut self.after, step)
    }

    fn replay(&self, velocity: V, step: &ContactStep<T, V>) -> (V, bool) {
        let mut state = self.before.clone();
        (self.law.step_under(&mut state, velocity, step.load, step.dt), state == self.after)
    }
}

fn stateful<T: Real, const N: usize, L: StatefulLaw<T, [T; N]>>(law: L) -> Stateful<L, L::State> {
    Stateful { before: law.rest_state(), after: law.rest_state(), law }
}

impl Scene {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low * (high / low).powf(self.random.random())
    }

    fn signed(&mut self, count: usize) -> DVector<f64> {
        DVector::from_fn(count, |_, _| self.random.random_range(-1.0..1.0))
    }

    fn rotation(&mut self) -> DMatrix<f64> {
        DMatrix::from_column_slice(self.axes, self.axes, self.signed(self.axes.pow(2)).as_slice())
            .qr()
            .q()
    }

    /// A law of this name with plausible parameters.
    fn law<T: Real, V: Coords<T>>(&mut self, name: &str) -> AnyLaw<T, V> {
        let axes = V::AXES.expect("a fixed size");
        let is_isotropic =
            self.random.random_bool(0.4) || ["simscape", "drake", "brown_mcphee"].contains(&name);
        let shares: Vec<f64> = (0..axes)
            .map(|axis| match axis {
                _ if is_isotropic || axis == 0 => 1.0,
                _ if self.random.random_bool(0.1) => 0.0,
                _ => self.between(0.05, 1.0),
            })
            .collect();
        let number = |value: f64| Value::Number(convert::<f64, T>(value));
        let list =
            |values: &[f64]| Value::List(values.iter().map(|&value| convert(value)).collect());
        let levels = |level: f64| match is_isotropic {
            true => number(level),
            false => list(&shares.iter().map(|share| share * level).collect::<Vec<_>>()),
        };
        let (breakaway, kinetic) = (self.level, self.level / self.between(1.0, 2.5));
        let (fall, stiffness) = (self.between(1e-4, 0.1), self.between(1e2, 1e7));
        let ramp = fall * self.between(1e-3, 0.3);
        let damping = self.between(0.01, 2.0) * (stiffness * self.mass / self.load).sqrt();
        let damping = if self.random.random_bool(0.5) { damping } else { 0.0 };
        let word = |words: &[&str], random: &mut StdRng| {
            Value::Word(words[random.random_range(0..words.len())].into())
        };
        let transition = word(&["linear", "polynomial", "tanh"], &mut self.random);
        let mut keys = vec![("breakaway", levels(breakaway)), ("kinetic", levels(kinetic))];
        let curve =
            [("stribeck_velocity", number(fall)), ("shape", number(self.between(1.0, 2.0)))];
        let bristles = [("stiffness", number(stiffness)), ("bristle_damping", number(damping))];
        let smooth = [("transition_velocity", number(ramp)), ("smooth", Value::Flag(true))];
        let own = match name {
            "viscous" => {
                vec![("viscous", levels(self.load * self.between(0.01, 1e4))), smooth[1].clone()]
            }
            "coulomb" => [&keys[1..], &smooth, &[("transition", transition)]].concat(),
            "stribeck" => [&keys[..], &curve, &smooth, &[("transition", transition)]].concat(),
            "tabulated" => {
                let table = [
                    ("speeds", list(&[0.0, fall, 1.0])),
                    ("levels", list(&[breakaway, kinetic, breakaway])),
                ];
                [table, smooth].concat()
            }
            "simscape" => [&keys[..], &[("breakaway_velocity", number(fall))]].concat(),
            "drake" | "brown_mcphee" => [&keys[..], &smooth[..1]].concat(),
            "dahl" => {
                let shape = if axes == 1 { self.between(0.5, 2.0) } else { 1.0 };
                vec![keys.remove(1), bristles[0].clone(), ("shape", number(shape))]
            }
            "lugre" => [&keys[..], &curve, &bristles].concat(),
            "tyre" => {
                let speed =
                    if self.random.random_bool(0.3) { 0.0 } else { self.between(0.01, 50.0) };
                let patch = [("patch_length", number(0.2)), ("rolling_speed", number(speed))];
                [&keys[..], &curve, &bristles, &patch].concat()
            }
            "elastic_coulomb" => {
                vec![
                    keys.remove(1),
                    ("stiffness", number(stiffness * self.load)),
                    ("damping", number(damping * self.load)),
                ]
            }
            "elasto_plastic" => [
                &keys[..],
                &curve,
                &bristles,
                &[("elastic_limit", number(0.7 * kinetic / stiffness))],
            ]
            .concat(),
            "maxwell_slip" => {
                let elements = [
                    ("stiffnesses", list(&[0.7 * stiffness, 0.3 * stiffness])),
                    ("weights", list(&[0.4, 0.6])),
                    ("attraction", number(self.between(1.0, 1e3))),
                ];
                [&keys[..], &curve, &elements].concat()
            }
            _ => {
                let direct = self.level * self.between(0.01, 0.03);
                vec![
                    ("reference_friction", number(self.level)),
                    ("reference_velocity", number(self.between(1e-6, 1e-3))),
                    ("direct_effect", number(direct)),
                    ("evolution_effect", number(direct * self.between(0.5, 1.6))),
                    ("slip_distance", number(self.between(1e-6, 1e-2))),
                    ("evolution", word(&["aging", "slip", "perrin_rice_zheng"], &mut self.random)),
                    ("regularized", Value::Flag(true)),
                ]
            }
        };
        let law = AnyLaw::new(name, own).unwrap();
        let shown: Vec<_> =
            law.parameters().iter().map(|(key, value)| format!("{key} {value}")).collect();
        self.description += &format!("\n  {name}: {}", shown.join(", "));
        law
    }

    /// Round, coupled, or singular.
    fn inverse_mass(&mut self) -> DMatrix<f64> {
        let form = self.random.random_range(0..4);
        let mobilities = DVector::from_fn(self.axes, |axis, _| match form {
            1 | 2 if axis > 0 => self.between(0.03, 3.0),
            3 if axis > 0 && (axis == 1 || self.random.random()) => 0.0,
            _ => 1.0,
        });
        let turn = if form == 0 || self.random.random_bool(0.2) {
            DMatrix::identity(self.axes, self.axes)
        } else {
            self.rotation()
        };
        &turn * DMatrix::from_diagonal(&mobilities) * turn.transpose() / self.mass
    }

    /// Pushes a contact to and fro about its limit, under a load that changes and sometimes goes.
    fn run<T: Real, V: Coords<T>>(&mut self, law: &mut dyn Stepped<T, V>) -> Result<(), String> {
        let (inverse_mass, dt) = (self.inverse_mass(), self.between(1e-4, 1.0 / 30.0));
        let limit = self.level * self.load;
        let (steady, swing) = (
            self.signed(self.axes) * limit,
            self.signed(self.axes) * limit * self.between(0.01, 2.0),
        );
        let speed = if self.random.random() { 0.0 } else { self.between(1e-4, 20.0) };
        let mut velocity: V = vector(&(&inverse_mass * self.signed(self.axes) * self.mass * speed));
        for index in 0..STEPS {
            let push = &steady + &swing * (0.4 * f64::from(index)).sin();
            let load = if self.random.random_bool(0.02) {
                0.0
            } else {
                self.load * self.between(0.9, 1.1)
            };
            let step = ContactStep {
                free_velocity: vector(&(plain(velocity.components()) + &inverse_mass * push * dt)),
                previous_velocity: velocity,
                inverse_mass: matrix(&inverse_mass),
                load: convert(load),
                dt: convert(dt),
            };
            let hit = law.resolve(&step).map_err(|error| format!("{error} in {step:?}"))?;
            self.judge(law, &step, &hit)
                .map_err(|fault| format!("{fault} in {hit:?} of {step:?}"))?;
            velocity = hit.velocity;
        }
        Ok(())
    }

    /// The velocity must follow from the impulse, and the impulse from the law at that velocity.
    fn judge<T: Real, V: Coords<T>>(
        &self,
        law: &dyn Stepped<T, V>,
        step: &ContactStep<T, V>,
        hit: &Impulse<V>,
    ) -> Result<(), String> {
        let (epsilon, dt): (f64, f64) =
            (convert_unchecked(T::default_epsilon()), convert_unchecked(step.dt));
        let [free, velocity, impulse] =
            [&step.free_velocity, &hit.velocity, &hit.impulse].map(|part| plain(part.components()));
        let inverse_mass = DMatrix::from_column_slice(
            self.axes,
            self.axes,
            plain(step.inverse_mass.entries()).as_slice(),
        );
        let (change, speed) = (inverse_mass.norm() * impulse.norm(), free.norm() + velocity.norm());
        let allowed = 4.0 * epsilon.sqrt() * change
            + 64.0 * epsilon * speed
            + f64::from(f32::MIN_POSITIVE).sqrt();
        let unexplained = (&velocity - &free - &inverse_mass * &impulse).norm();
        if unexplained.is_nan() || unexplained > allowed {
            return Err(format!("momentum is off by {unexplained:e}"));
        }
        let (force, has_the_state) = law.replay(hit.velocity.clone(), step);
        // A turned law steps in its own axes, so its velocity comes back with other last bits.
        if !has_the_state && self.frame.is_identity(0.0) {
            return Err("the state is not that of the velocity".into());
        }
        let exact = plain(force.components()) * dt;
        if (&inverse_mass * (&exact - &impulse)).norm() <= allowed {
            return Ok(());
        }
        // A force may be steeper than the scalar resolves, or jump at rest. On each of the law's
        // axes the impulse must then lie between those at the neighbouring velocities.
        let nudge = 64.0 * epsilon * (speed + change);
        let local = |impulse: DVector<f64>| self.frame.transpose() * impulse;
        let (mut low, mut high) = (local(exact.clone()), local(exact));
        let sides = (-128..=128).map(|share| nudge * (f64::from(share) / 128.0).powi(3));
        for (axis, side) in sides.flat_map(|side| (0..self.axes).map(move |axis| (axis, side))) {
            let neighbour = vector(&(&velocity + self.frame.column(axis) * side));
            let there = local(plain(law.replay(neighbour, step).0.components()) * dt);
            (low, high) = (low.inf(&there), high.sup(&there));
        }
        let nearest = &self.frame * local(impulse.clone()).sup(&low).inf(&high);
        let miss = (&inverse_mass * (nearest - impulse)).norm();
        if miss <= allowed {
            Ok(())
        } else {
            Err(format!("the law's impulse is off by {:.1e} of that allowed", miss / allowed))
        }
    }

    /// Runs a law of this name under any wrapper but `Asymmetric`.
    fn on_axes<T: Real, const N: usize>(
        &mut self,
        name: &str,
        wrapper: Wrapper,
    ) -> Result<(), String> {
        if matches!(wrapper, Wrapper::Rotated | Wrapper::RotatedPlus | Wrapper::RotatedPerAxis) {
            self.frame = self.rotation();
        }
        let (frame, load) = (matrix::<T, [[T; N]; N]>(&self.frame), convert::<f64, T>(self.load));
        let drag = self.signed(N).abs() * self.load * self.between(0.01, 100.0);
        let drag = Viscous::new(vector::<T, [T; N]>(&drag)).unwrap();
        macro_rules! wrapped {
            ($kind:expr, $as_kind:ident) => {
                if matches!(wrapper, Wrapper::PerAxis | Wrapper::RotatedPerAxis) {
                    let joints =
                        [(); N].map(|()| self.law::<T, T>(name).$as_kind().unwrap().clone());
                    let arm = PerAxis::new(joints).unwrap();
                    if wrapper == Wrapper::PerAxis {
                        return self.run::<T, [T; N]>(&mut $kind(arm));
                    }
                    self.run(&mut $kind(Model::<T, [T; N]>::rotated(arm, frame).unwrap()))
                } else {
                    let law = self.law::<T, [T; N]>(name).$as_kind().unwrap().clone();
                    match wrapper {
                        Wrapper::Plus => self.run(&mut $kind(law.plus(drag))),
                        Wrapper::AtLoad => self.run(&mut $kind(law.at_load(load).unwrap())),
                        Wrapper::Rotated => self.run(&mut $kind(law.rotated(frame).unwrap())),
                        Wrapper::RotatedPlus => {
                            self.run(&mut $kind(law.rotated(frame).unwrap().plus(drag)))
                        }
                        _ => self.run(&mut $kind(law)),
                    }
                }
            };
        }
        if SMOOTH.contains(&name) {
            wrapped!(Smooth, smooth)
        } else {
            wrapped!(stateful::<T, N, _>, stateful)
        }
    }
}

fn run_scene<T: Real>(seed: u64) -> Result<(), String> {
    use Wrapper::*;
    let name = [SMOOTH, STATEFUL].concat()[seed as usize % 14];
    let wrapper = [Bare, Plus, AtLoad, Rotated, RotatedPlus, Asymmetric, PerAxis, RotatedPerAxis]
        [seed as usize / 14 % 8];
    let mut random = StdRng::seed_from_u64(seed);
    let is_line = STATEFUL[4..].contains(&name) && !matches!(wrapper, PerAxis | RotatedPerAxis);
    let axes = if is_line || wrapper == Asymmetric {
        1
    } else {
        [1, 2, 2, 3, 3][random.random_range(0..5)]
    };
    let frame = DMatrix::identity(axes, axes);
    let mut scene =
        Scene { random, axes, level: 0.0, mass: 0.0, load: 0.0, frame, description: String::new() };
    (scene.level, scene.mass) = (scene.between(0.05, 1.2), scene.between(0.01, 1e3));
    scene.load = scene.mass * scene.between(1.0, 1e3);
    let outcome = match axes {
        1 if wrapper == Asymmetric && SMOOTH.contains(&name) => {
            let [forward, backward] =
                [(); 2].map(|()| scene.law::<T, T>(name).smooth().unwrap().clone());
            scene.run(&mut Smooth(friction_models::Asymmetric::new(forward, backward)))
        }
        1 => scene.on_axes::<T, 1>(name, wrapper),
        2 => scene.on_axes::<T, 2>(name, wrapper),
        _ => scene.on_axes::<T, 3>(name, wrapper),
    };
    outcome.map_err(|fault| {
        format!("seed {seed}, {name}, {wrapper:?}, {axes} axes: {fault}{}", scene.description)
    })
}

fn sweep<T: Real>() {
    let setting = |name: &str| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let all = 0..SCENES * setting("FRICTION_SWEEP").unwrap_or(1);
    let seeds = setting("FRICTION_SEED").map_or(all, |seed| seed..seed + 1);
    let faults: Vec<String> = seeds.filter_map(|seed| run_scene::<T>(seed).err()).collect();
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn every_step_meets_its_equation_in_f64() {
    sweep::<f64>();
}

#[test]
fn every_step_meets_its_equation_in_f32() {
    sweep::<f32>();
}
