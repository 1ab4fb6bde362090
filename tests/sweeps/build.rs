//! A scene's laws, block and drive, in any scalar.

use friction_models::friction::ElasticCoulomb;
use friction_models::prelude::*;
use friction_models::{BrownMcPhee, Coords, Drake, Error, Real, Simscape, Tabulated};

use super::scene::{Kind, Pull, Scene};

pub fn lift<T: Real>(value: f64) -> T {
    nalgebra::convert(value)
}

pub fn plain<T: Real>(value: T) -> f64 {
    nalgebra::convert_unchecked(value)
}

pub struct Builder<'a, T> {
    pub scene: &'a Scene,
    /// Turns a named parameter into the scalar, which may give it a derivative.
    pub scalar: &'a dyn Fn(&str, f64) -> T,
    pub tolerance: Option<f64>,
}

impl<T: Real> Builder<'_, T> {
    pub fn get(&self, name: &str) -> T {
        (self.scalar)(name, self.scene.value(name))
    }

    fn or_zero(&self, name: &str) -> T {
        self.scene.find(name).map_or(T::zero(), |_| self.get(name))
    }

    fn levels<V: Coords<T>>(&self, name: &str) -> V {
        V::from_axes(self.scene.axes, |axis| {
            (0..axis).fold(self.get(name), |level, _| level * self.get("anisotropy"))
        })
    }

    /// A unit vector, turned further by `turns` times half the bearing.
    fn heading<V: Coords<T>>(&self, turns: f64) -> V {
        let (sine, cosine) = (self.or_zero("bearing") * lift(1.0 + 0.5 * turns)).sin_cos();
        let last = if self.scene.axes == 3 { [sine * cosine, sine * sine] } else { [sine; 2] };
        V::from_axes(self.scene.axes, |axis| [cosine, last[0], last[1]][axis])
    }

    fn vector<V: Coords<T>>(&self, name: &str, turns: f64) -> V {
        scaled(&self.heading(turns), self.get(name))
    }

    pub fn block<V: Coords<T>>(&self) -> Result<SpringBlock<T, V>, Error> {
        let velocity: V = self.vector("speed", 0.0);
        let block = SpringBlock::new(self.get("mass"), self.get("stiffness"), velocity.clone())?
            .with_normal_load(self.get("load"))?
            .with_damping(self.or_zero("damping"))?;
        let block = block.clone().with_tolerance(self.tolerance.map_or(block.tolerance(), lift))?;
        match self.scene.pull {
            Pull::Flying => block.with_initial_velocity(velocity),
            Pull::Released => block.with_initial_position(self.vector("offset", 0.0)),
            _ => Ok(block),
        }
    }

    /// The drive's velocity as a function of time.
    pub fn velocity<V: Coords<T>>(&self) -> impl Fn(T) -> V + Send + Sync + use<T, V> {
        let (wave, frequency) = (self.or_zero("wave"), self.or_zero("wave frequency"));
        let (pieces, jolt, duration) =
            (self.pieces::<V>(), self.or_zero("jolt"), self.scene.value("time scale"));
        move |time| {
            let piece = pieces.iter().rfind(|piece| piece.0 <= time).expect("a time in the run");
            let jump = jolt * lift((200.0 * plain(time) / duration).sin().signum());
            scaled(&piece.1, T::one() + wave * (frequency * time).sin() + jump)
        }
    }

    fn pieces<V: Coords<T>>(&self) -> Vec<(T, V)> {
        let first: V = self.vector("speed", 0.0);
        let still = scaled(&first, T::zero());
        match self.scene.pull {
            Pull::Released => vec![(T::zero(), still)],
            Pull::Pieces => vec![
                (T::zero(), first),
                (self.get("hold time"), still),
                (self.get("later time"), self.vector("later speed", 1.0)),
            ],
            _ => vec![(T::zero(), first)],
        }
    }

    pub fn drive<V: Coords<T>>(&self) -> Result<Drive<'static, T, V>, Error> {
        if self.scene.pull == Pull::Wave || self.scene.find("jolt").is_some() {
            return Ok(Drive::from_fn(self.velocity()));
        }
        Drive::piecewise(self.pieces())
    }

    fn viscous<V: Coords<T>>(&self) -> Result<Viscous<T, V>, Error> {
        Viscous::new(V::from_axes(self.scene.axes, |_| self.or_zero("viscous")))
    }

    fn transition(&self) -> Transition {
        [Transition::Linear, Transition::Polynomial, Transition::Tanh][self.scene.variant % 3]
    }

    fn curve<V: Coords<T>>(&self) -> Result<Stribeck<T, V>, Error> {
        let (breakaway, kinetic) = (self.levels("breakaway"), self.levels("kinetic"));
        Stribeck::new(breakaway, kinetic, self.get("stribeck velocity"))?
            .with_shape(self.get("shape"))?
            .with_transition(self.transition())
            .with_transition_velocity(self.get("transition velocity"))
    }

    fn table(&self) -> Result<Tabulated<T, [T; 3]>, Error> {
        let (speed, kinetic) = (self.get("stribeck velocity"), self.get("kinetic"));
        Tabulated::new(
            [T::zero(), speed, speed + speed],
            [self.get("breakaway"), kinetic, kinetic],
        )?
        .with_transition_velocity(self.get("transition velocity"))
    }

    pub fn dry<V: Coords<T>>(&self) -> Result<Box<dyn DryLaw<T, V>>, Error> {
        let viscous = self.viscous::<V>()?;
        let is_curved = self.scene.kind == Kind::Chain && self.scene.variant.is_multiple_of(2);
        let law: Box<dyn DryLaw<T, V>> = match self.scene.kind {
            Kind::Stribeck => Box::new(self.curve()?),
            Kind::Table => Box::new(self.table()?),
            _ if is_curved => {
                Box::new(self.table()?.with_breakaway(self.get("breakaway") * lift(1.05))?)
            }
            _ => Box::new(StaticKinetic::new(self.levels("breakaway"), self.levels("kinetic"))?),
        };
        Ok(Box::new(law.plus(viscous)))
    }

    pub fn smooth<V: Coords<T>>(&self) -> Result<Box<dyn Law<T, V>>, Error> {
        let (breakaway, kinetic) = (self.get("breakaway"), self.get("kinetic"));
        let speed = self.get("transition velocity");
        let law: Box<dyn Law<T, V>> = match self.scene.kind {
            Kind::SmoothCoulomb => Box::new(
                Coulomb::new(self.levels("kinetic"))?
                    .with_transition(self.transition())
                    .with_transition_velocity(speed)?,
            ),
            Kind::SmoothStribeck => Box::new(self.curve()?),
            Kind::SmoothTable => Box::new(self.table()?),
            Kind::Simscape => Box::new(Simscape::new(breakaway, kinetic, speed)?),
            Kind::Drake => Box::new(Drake::new(breakaway, kinetic, speed)?),
            _ => Box::new(BrownMcPhee::new(breakaway, kinetic, speed)?),
        };
        Ok(Box::new(law.plus(self.viscous::<V>()?)))
    }

    fn lugre<V: Coords<T>>(&self) -> Result<LuGre<T, V>, Error> {
        LuGre::new(self.curve()?, self.get("bristle stiffness"))?
            .with_bristle_damping(self.get("bristle damping"))?
            .with_viscous(self.or_zero("viscous"))
    }

    /// A law with memory that has a form on several axes.
    pub fn bristles<V: Coords<T>>(&self) -> Result<Box<dyn StatefulLaw<T, V, State = V>>, Error> {
        Ok(match self.scene.kind {
            Kind::Dahl => {
                Box::new(Dahl::new(self.levels("kinetic"), self.get("bristle stiffness"))?)
            }
            Kind::Elastic => {
                let [stiffness, damping] = ["bristle stiffness", "bristle damping"]
                    .map(|name| self.get(name) * self.get("load"));
                let spring = ElasticCoulomb::new(self.levels("kinetic"), stiffness)?;
                Box::new(if self.scene.variant < 8 {
                    spring.with_damping(damping)?
                } else {
                    spring
                })
            }
            _ => Box::new(self.lugre()?),
        })
    }

    /// A law with one axis and one state variable.
    pub fn scalar_memory(&self) -> Result<Box<dyn StatefulLaw<T, T, State = T>>, Error> {
        Ok(match self.scene.kind {
            Kind::Dahl => Box::new(
                Dahl::new(self.get("kinetic"), self.get("bristle stiffness"))?
                    .with_shape(self.get("shape"))?,
            ),
            Kind::ElastoPlastic => {
                Box::new(ElastoPlastic::new(self.lugre()?, self.get("elastic limit"))?)
            }
            Kind::RateState => Box::new(self.rock([1.0], [1.0])?),
            _ => self.bristles()?,
        })
    }

    pub fn maxwell(&self) -> Result<MaxwellSlip<T, [T; 2]>, Error> {
        let stiffnesses = [0.7, 0.3].map(|share| self.get("bristle stiffness") * lift(share));
        MaxwellSlip::new(self.curve()?, stiffnesses, [0.4, 0.6].map(lift), self.get("attraction"))
    }

    /// Rate-and-state friction, with shares of b and of D for each state variable.
    pub fn rock<S: Coords<T>, const N: usize>(
        &self,
        effects: [f64; N],
        distances: [f64; N],
    ) -> Result<RateState<T, S>, Error> {
        let nagata = Evolution::Nagata { stress_weakening: self.get("c") };
        let evolutions = [Evolution::Aging, Evolution::Slip, Evolution::PerrinRiceZheng, nagata];
        let law = RateState::new(RateStateParameters {
            reference_friction: self.get("kinetic"),
            reference_velocity: self.get("reference velocity"),
            direct_effect: self.get("a"),
            evolution_effect: S::from_axes(N, |i| self.get("b") * lift(effects[i])),
            slip_distance: S::from_axes(N, |i| self.get("slip distance") * lift(distances[i])),
        })?
        .with_evolution(evolutions[self.scene.variant % 4])?;
        Ok(if self.scene.variant >= 12 { law.with_regularization() } else { law })
    }
}

fn scaled<T: Real, V: Coords<T>>(vector: &V, factor: T) -> V {
    V::from_axes(vector.components().len(), |axis| vector.components()[axis] * factor)
}
