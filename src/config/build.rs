//! Builds a law from its settings, through the law's own constructors.

use alloc::format;
use alloc::vec::Vec;

use nalgebra::DVector;

use super::parts::{Core, Parts, one_axis};
use super::settings::{Name, Settings, TRANSITIONS, refusal};
use crate::error::Result;
use crate::friction::{Coulomb, ElasticCoulomb, StaticKinetic};
use crate::lugre::{Dahl, ElastoPlastic, LuGre, MaxwellSlip, Tyre};
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, is_float};
use crate::rate_state::{Evolution, RateState, RateStateParameters};
use crate::stribeck::{BrownMcPhee, Drake, Simscape, Stribeck, Tabulated};
use crate::viscous::Viscous;

pub(super) fn evolutions<T>(stress_weakening: T) -> [(&'static str, Evolution<T>); 4] {
    [
        ("aging", Evolution::Aging),
        ("slip", Evolution::Slip),
        ("perrin_rice_zheng", Evolution::PerrinRiceZheng),
        ("nagata", Evolution::Nagata { stress_weakening }),
    ]
}

impl<T: Real> Settings<T> {
    pub(super) fn build<V: Coords<T>>(&self) -> Result<Parts<T, V>> {
        let told = self.axes::<V>()?;
        let axes = told.unwrap_or(1);
        if self.name.has_one_axis() && axes != 1 {
            let others: Vec<_> =
                Name::all().filter(|name| !name.has_one_axis()).map(Name::word).collect();
            let (law, others) = (self.name.word(), others.join(", "));
            let message = format!(
                "the law {law} has one axis, and not {axes}; these have any number: {others}"
            );
            return Err(refusal("law", message));
        }
        let core = self.core(axes)?;
        let has_drag = self.get("viscous").is_some() && self.name != Name::Viscous;
        let drag =
            has_drag.then(|| Viscous::new(self.vector::<V>("viscous", axes)?)).transpose()?;
        // Drop a viscous term of zero, since a law with drag has no SIMD kernel for sticking.
        let drag = drag.filter(|drag| !(is_float::<T>() && drag.coefficient().all_zero()));
        Ok(Parts::new(core, drag, told))
    }

    fn core<V: Coords<T>>(&self, axes: usize) -> Result<Core<T, V>> {
        let (number, vector) = (|key| self.number(key), |key| self.vector::<V>(key, axes));
        let has = |key| self.get(key).is_some();
        Ok(match self.name {
            Name::Viscous => Core::Viscous(Viscous::new(vector("viscous")?)?),
            Name::Coulomb => {
                let mut law = Coulomb::new(vector("kinetic")?)?;
                if has("transition_velocity") {
                    law = law.with_transition_velocities(vector("transition_velocity")?)?;
                }
                Core::Coulomb(law.with_transition(self.choice("transition", &TRANSITIONS)?))
            }
            Name::StaticKinetic => {
                Core::StaticKinetic(StaticKinetic::new(vector("breakaway")?, vector("kinetic")?)?)
            }
            Name::Stribeck => {
                let mut law = self.curve(axes)?;
                if has("transition_velocity") {
                    law = law.with_transition_velocities(vector("transition_velocity")?)?;
                }
                Core::Stribeck(law.with_transition(self.choice("transition", &TRANSITIONS)?))
            }
            Name::Tabulated => {
                let law = Tabulated::new(self.list("speeds")?, self.list("levels")?)?;
                let law = self.apply(law, "breakaway", Tabulated::with_breakaway)?;
                Core::Tabulated(self.apply(
                    law,
                    "transition_velocity",
                    Tabulated::with_transition_velocity,
                )?)
            }
            Name::Simscape => Core::Simscape(self.peaked(Simscape::new, "breakaway_velocity")?),
            Name::Drake => Core::Drake(self.peaked(Drake::new, "transition_velocity")?),
            Name::BrownMcPhee => {
                Core::BrownMcPhee(self.peaked(BrownMcPhee::new, "transition_velocity")?)
            }
            Name::Dahl => {
                let law = Dahl::new(vector("kinetic")?, number("stiffness")?)?;
                Core::Dahl(self.apply(law, "shape", Dahl::with_checked_shape)?)
            }
            Name::LuGre => Core::LuGre(self.bristles(axes)?),
            Name::Tyre => {
                let mut tyre = Tyre::new(self.bristles(axes)?, number("patch_length")?)?;
                if has("slip_stiffness") {
                    tyre = tyre.with_slip_stiffness(vector("slip_stiffness")?)?;
                }
                let tyre = self.apply(tyre, "elastic_share", Tyre::with_elastic_share)?;
                let finite = |_, speed| Rule::Finite.check("rolling speed", speed);
                Core::Tyre(tyre.rolling_at(self.apply(T::zero(), "rolling_speed", finite)?))
            }
            Name::ElasticCoulomb => {
                let law = ElasticCoulomb::new(vector("kinetic")?, number("stiffness")?)?;
                Core::ElasticCoulomb(self.apply(law, "damping", ElasticCoulomb::with_damping)?)
            }
            Name::ElastoPlastic => Core::ElastoPlastic(one_axis(ElastoPlastic::new(
                self.bristles(1)?,
                number("elastic_limit")?,
            )?)),
            Name::MaxwellSlip => {
                let list = |key| self.list(key).map(DVector::from_vec);
                let law = MaxwellSlip::new(
                    self.curve(1)?,
                    list("stiffnesses")?,
                    list("weights")?,
                    number("attraction")?,
                )?;
                Core::MaxwellSlip(one_axis(law))
            }
            Name::RateState if self.list("evolution_effect")?.len() == 1 => {
                Core::RateState(one_axis(self.rock()?))
            }
            Name::RateState => Core::RateStates(one_axis(self.rock()?)),
        })
    }

    fn peaked<L>(&self, new: fn(T, T, T) -> Result<L>, velocity: &str) -> Result<L> {
        new(self.number("breakaway")?, self.number("kinetic")?, self.number(velocity)?)
    }

    fn curve<V: Coords<T>>(&self, axes: usize) -> Result<Stribeck<T, V>> {
        let (breakaway, kinetic) = (self.vector("breakaway", axes)?, self.vector("kinetic", axes)?);
        let new = if self.flag("rising")? { Stribeck::rising } else { Stribeck::new };
        let curve = new(breakaway, kinetic, self.number("stribeck_velocity")?)?;
        self.apply(curve, "shape", Stribeck::with_shape)
    }

    fn bristles<V: Coords<T>>(&self, axes: usize) -> Result<LuGre<T, V>> {
        let law = LuGre::new(self.curve(axes)?, self.number("stiffness")?)?;
        let law = self.apply(law, "bristle_damping", LuGre::with_bristle_damping)?;
        self.apply(law, "damping_velocity", LuGre::with_damping_velocity)
    }

    fn rock<S: Coords<T>>(&self) -> Result<RateState<T, S>> {
        let (effects, distances) = (self.list("evolution_effect")?, self.list("slip_distance")?);
        check::length("slip distance", effects.len(), distances.len())?;
        let law = RateState::new(RateStateParameters {
            reference_friction: self.number("reference_friction")?,
            reference_velocity: self.number("reference_velocity")?,
            direct_effect: self.number("direct_effect")?,
            evolution_effect: S::copied_from(&effects),
            slip_distance: S::copied_from(&distances),
        })?;
        let valid = |_, constant| Rule::NonNegative.check("stress weakening", constant);
        let stress_weakening = self.apply(T::zero(), "stress_weakening", valid)?;
        let evolution = self.choice("evolution", &evolutions(stress_weakening))?;
        if matches!(evolution, Evolution::Nagata { .. }) {
            self.number("stress_weakening")?;
        }
        let law = law.with_evolution(evolution)?;
        Ok(if self.flag("regularized")? { law.with_regularization() } else { law })
    }
}
