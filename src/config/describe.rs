//! Lists the settings that would build a given law.

use alloc::vec;

use super::Value;
use super::build::evolutions;
use super::parts::{Core, Parts};
use super::settings::{Pairs, TRANSITIONS, word_for};
use crate::friction::Transition;
use crate::lugre::LuGre;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::radius;
use crate::numerics::scalar::{Real, real};
use crate::rate_state::{Evolution, RateState};
use crate::stribeck::Stribeck;

/// A single number if all axes have the same value, and otherwise a list.
fn per_axis<T: Real>(vector: &impl Coords<T>) -> Value<T> {
    radius(vector).map_or_else(|| list(vector.components()), Value::Number)
}

fn list<T: Real>(numbers: &[T]) -> Value<T> {
    Value::List(numbers.into())
}

fn levels<T: Real, V: Coords<T>>(breakaway: &V, kinetic: &V) -> Pairs<T> {
    vec![("breakaway", per_axis(breakaway)), ("kinetic", per_axis(kinetic))]
}

fn numbers<T: Real>(pairs: &[(&'static str, T)]) -> Pairs<T> {
    pairs.iter().map(|&(key, number)| (key, Value::Number(number))).collect()
}

fn ramp<T: Real>(velocities: &impl Coords<T>, shape: Transition) -> Pairs<T> {
    let word = Value::Word(word_for(shape, &TRANSITIONS).into());
    vec![("transition_velocity", per_axis(velocities)), ("transition", word)]
}

fn curve<T: Real, V: Coords<T>>(law: &Stribeck<T, V>) -> Pairs<T> {
    let fall = numbers(&[("stribeck_velocity", law.stribeck_velocity()), ("shape", law.shape())]);
    [levels(law.breakaway(), law.kinetic()), fall, vec![("rising", Value::Flag(law.is_rising()))]]
        .concat()
}

fn bristles<T: Real, V: Coords<T>>(law: &LuGre<T, V>) -> Pairs<T> {
    let own =
        numbers(&[("stiffness", law.stiffness()), ("bristle_damping", law.bristle_damping())]);
    let fade = law.damping_velocity().map(|velocity| ("damping_velocity", velocity));
    [curve(law.curve()), own, numbers(fade.as_slice())].concat()
}

fn rock<T: Real, S: Coords<T>>(law: &RateState<T, S>) -> Pairs<T> {
    let (parameters, evolution) = (law.parameters(), law.evolution());
    let each =
        |vector: &S| if vector.dim() == 1 { per_axis(vector) } else { list(vector.components()) };
    let constant = if let Evolution::Nagata { stress_weakening } = evolution {
        Some(stress_weakening)
    } else {
        None
    };
    let word = word_for(evolution, &evolutions(constant.unwrap_or_else(T::zero)));
    let mut pairs = numbers(&[
        ("reference_friction", parameters.reference_friction),
        ("reference_velocity", parameters.reference_velocity),
        ("direct_effect", parameters.direct_effect),
    ]);
    pairs.extend([
        ("evolution_effect", each(&parameters.evolution_effect)),
        ("slip_distance", each(&parameters.slip_distance)),
        ("evolution", Value::Word(word.into())),
    ]);
    pairs.extend(constant.map(|constant| ("stress_weakening", Value::Number(constant))));
    pairs.push(("regularized", Value::Flag(law.is_regularized())));
    pairs
}

impl<T: Real, V: Coords<T>> Parts<T, V> {
    /// Every key that has a value, with defaults filled in.
    pub(super) fn describe(&self, is_smooth: bool) -> Pairs<T> {
        let mut pairs = self.core.describe();
        if self.core.name().keys().contains(&"smooth") {
            pairs.push(("smooth", Value::Flag(is_smooth)));
        }
        let drag = if let Core::Viscous(law) = &self.core { Some(law) } else { self.drag.as_ref() };
        pairs.push((
            "viscous",
            drag.map_or(Value::Number(T::zero()), |drag| per_axis(drag.coefficient())),
        ));
        let axes = self.axes.filter(|_| V::AXES.is_none());
        pairs.extend(axes.map(|axes| ("axes", Value::Number(real(axes as f64)))));
        pairs
    }
}

impl<T: Real, V: Coords<T>> Core<T, V> {
    fn describe(&self) -> Pairs<T> {
        let peaked = |breakaway, kinetic, velocity| {
            numbers(&[("breakaway", breakaway), ("kinetic", kinetic), velocity])
        };
        match self {
            Self::Viscous(_) => Pairs::new(),
            Self::Coulomb(law) => [
                vec![("kinetic", per_axis(law.kinetic()))],
                ramp(law.transition_velocities(), law.transition()),
            ]
            .concat(),
            Self::StaticKinetic(law) => levels(law.breakaway(), law.kinetic()),
            Self::Stribeck(law) => {
                [curve(law), ramp(law.transition_velocities(), law.transition())].concat()
            }
            Self::Tabulated(law) => {
                let rest = [
                    ("breakaway", law.breakaway()),
                    ("transition_velocity", law.transition_velocity()),
                ];
                [
                    vec![("speeds", list(law.speeds())), ("levels", list(law.levels()))],
                    numbers(&rest),
                ]
                .concat()
            }
            Self::Simscape(law) => peaked(
                law.breakaway(),
                law.kinetic(),
                ("breakaway_velocity", law.breakaway_velocity()),
            ),
            Self::Drake(law) => peaked(
                law.breakaway(),
                law.kinetic(),
                ("transition_velocity", law.transition_velocity()),
            ),
            Self::BrownMcPhee(law) => peaked(
                law.breakaway(),
                law.kinetic(),
                ("transition_velocity", law.transition_velocity()),
            ),
            Self::Dahl(law) => {
                let rest = numbers(&[("stiffness", law.stiffness()), ("shape", law.shape())]);
                [vec![("kinetic", per_axis(law.kinetic()))], rest].concat()
            }
            Self::LuGre(law) => bristles(law),
            Self::Tyre(law) => {
                let tyre = law.tyre();
                let patch = [("patch_length", tyre.patch_length()), ("rolling_speed", law.speed())];
                let mut pairs = [bristles(tyre.bristles()), numbers(&patch)].concat();
                pairs
                    .extend(tyre.given_slip_stiffness().map(|it| ("slip_stiffness", per_axis(it))));
                pairs.push(("elastic_share", Value::Number(tyre.elastic_share())));
                pairs
            }
            Self::ElasticCoulomb(law) => {
                let rest = numbers(&[("stiffness", law.stiffness()), ("damping", law.damping())]);
                [vec![("kinetic", per_axis(law.kinetic()))], rest].concat()
            }
            Self::ElastoPlastic(joint) => {
                let [law] = joint.laws();
                [bristles(law.bristles()), numbers(&[("elastic_limit", law.elastic_limit())])]
                    .concat()
            }
            Self::MaxwellSlip(joint) => {
                let [law] = joint.laws();
                let elements = vec![
                    ("stiffnesses", list(law.stiffnesses().components())),
                    ("weights", list(law.weights().components())),
                    ("attraction", Value::Number(law.attraction())),
                ];
                [curve(law.curve()), elements].concat()
            }
            Self::RateState(joint) => rock(&joint.laws()[0]),
            Self::RateStates(joint) => rock(&joint.laws()[0]),
        }
    }
}
