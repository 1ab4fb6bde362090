//! The stored form of the laws and their states.

use super::vector::{Array, Columns, List, list};
use super::with;
use crate::friction::ElasticCoulomb;
use crate::law::{AtLoad, PerAxis};
use crate::lugre::{RollingTyre, Tyre};
use crate::numerics::check::{self, Rule};
use crate::{
    Asymmetric, BrownMcPhee, Coords, Coulomb, Dahl, Drake, ElastoPlastic, Elements, Evolution,
    LuGre, MaxwellSlip, MaxwellState, Model, RateState, RateStateParameters, Real, Rotated,
    Simscape, StaticKinetic, Stribeck, Sum, Tabulated, Transition, Viscous,
};

stored! {
    impl[T: Real, V: Coords<T>] Coulomb<T, V>, storing[T] |law| {
        kinetic: List<T, V> = list(law.kinetic()),
        transition_velocities: Option<List<T, V>> = Some(list(law.transition_velocities())),
        transition: Option<Transition> = Some(law.transition()),
    } => {
        let law = Self::new(kinetic.0)?.with_transition(transition.unwrap_or_default());
        with(law, transition_velocities.map(|list| list.0), Self::with_transition_velocities)
    }
}

stored! {
    impl[T: Real, V: Coords<T>] StaticKinetic<T, V>, storing[T] |law| {
        breakaway: List<T, V> = list(law.breakaway()),
        kinetic: List<T, V> = list(law.kinetic()),
    } => Self::new(breakaway.0, kinetic.0)
}

stored! {
    impl[T: Real, V: Coords<T>] ElasticCoulomb<T, V>, storing[T] |law| {
        kinetic: List<T, V> = list(law.kinetic()),
        stiffness: T = law.stiffness(),
        damping: Option<T> = Some(law.damping()),
    } => with(Self::new(kinetic.0, stiffness)?, damping, Self::with_damping)
}

stored! {
    impl[T: Real, V: Coords<T>] Viscous<T, V>, storing[T] |law| {
        coefficient: List<T, V> = list(law.coefficient()),
    } => Self::new(coefficient.0)
}

// In a text file, `breakaway` below `kinetic` may be a typing error, so a rising curve needs
// `rising = true`. A binary format has no such field, and infers it from the levels.
stored! {
    impl[T: Real, V: Coords<T>] Stribeck<T, V>, storing[T] |law, is_text| {
        breakaway: List<T, V> = list(law.breakaway()),
        kinetic: List<T, V> = list(law.kinetic()),
        stribeck_velocity: T = law.stribeck_velocity(),
        shape: Option<T> = Some(law.shape()),
        transition_velocities: Option<List<T, V>> = Some(list(law.transition_velocities())),
        transition: Option<Transition> = Some(law.transition()),
    } added {
        rising: bool = (is_text && law.is_rising()).then_some(true),
    } => {
        let mut levels = breakaway.0.components().iter().zip(kinetic.0.components());
        let is_rising = rising.unwrap_or(!is_text && levels.any(|(rest, speed)| rest < speed));
        let new = if is_rising { Self::rising } else { Self::new };
        let law = new(breakaway.0, kinetic.0, stribeck_velocity)?;
        let law = with(law, shape, Self::with_shape)?.with_transition(transition.unwrap_or_default());
        with(law, transition_velocities.map(|list| list.0), Self::with_transition_velocities)
    }
}

macro_rules! stored_peaked_curves {
    ($($curve:ident: $velocity:ident),*) => {$(stored! {
        impl[T: Real] $curve<T>, storing[T] |law| {
            breakaway: T = law.breakaway(),
            kinetic: T = law.kinetic(),
            $velocity: T = law.$velocity(),
        } => Self::new(breakaway, kinetic, $velocity)
    })*};
}

stored_peaked_curves!(
    Simscape: breakaway_velocity, Drake: transition_velocity, BrownMcPhee: transition_velocity
);

stored! {
    impl[T: Real, S: AsRef<[T]>] Tabulated<T, S>, storing[T, S] |law| {
        speeds: S = law.columns().0,
        levels: S = law.columns().1,
        breakaway: Option<T> = Some(law.breakaway()),
        transition_velocity: Option<T> = Some(law.transition_velocity()),
    } => {
        let law = with(Self::new(speeds, levels)?, breakaway, Self::with_breakaway)?;
        with(law, transition_velocity, Self::with_transition_velocity)
    }
}

stored! {
    impl[A, B] Sum<A, B>, storing[A, B] |law| {
        first: A = law.first(),
        second: B = law.second(),
    } => Ok(Self::new(first, second))
}

stored! {
    impl[L, T: Real] AtLoad<L, T>, storing[L, T] |pinned| {
        law: L = pinned.law(),
        load: T = pinned.load(),
    } => Self::new(law, load)
}

#[cfg(feature = "alloc")]
stored! {
    impl[L] PerAxis<alloc::vec::Vec<L>>, storing[L] |joints| {
        laws: alloc::vec::Vec<L> = joints.laws(),
    } => Self::new::<L>(laws)
}

stored! {
    impl[L, const N: usize] PerAxis<[L; N]>, storing[L] |joints| {
        laws: Array<L, N> = &joints.laws()[..],
    } => Self::new(laws.0)
}

stored! {
    impl[P, N] Asymmetric<P, N>, storing[P, N] |law| {
        positive: P = law.positive(),
        negative: N = law.negative(),
    } => Ok(Self::new(positive, negative))
}

stored! {
    impl[L: Model<T, V>, T: Real, V: Coords<T>] Rotated<L, T, V>, storing[L, T] |rotated| {
        law: L = rotated.law(),
        rotation: Columns<T, V> = Columns::<T, V>(rotated.rotation().clone()),
    } => Self::new(law, rotation.0)
}

stored! {
    impl[T: Real, V: Coords<T>] LuGre<T, V>, storing[T] |law| {
        curve: Stribeck<T, V> = law.curve(),
        stiffness: T = law.stiffness(),
        bristle_damping: Option<T> = Some(law.bristle_damping()),
        damping_velocity: Option<T> = law.damping_velocity(),
        viscous: Option<T> = Some(law.viscous()),
    } => {
        let law = with(Self::new(curve, stiffness)?, bristle_damping, Self::with_bristle_damping)?;
        with(with(law, damping_velocity, Self::with_damping_velocity)?, viscous, Self::with_viscous)
    }
}

stored! {
    impl[T: Real, V: Coords<T>] Tyre<T, V>, storing[T] |tyre| {
        bristles: LuGre<T, V> = tyre.bristles(),
        patch_length: T = tyre.patch_length(),
    } added {
        slip_stiffness: List<T, V> = tyre.given_slip_stiffness().map(list::<T, V>),
        elastic_share: T = Some(tyre.elastic_share()).filter(|share| !share.is_zero()),
    } => {
        let tyre = Self::new(bristles, patch_length)?;
        let tyre = with(tyre, slip_stiffness.map(|list| list.0), Self::with_slip_stiffness)?;
        with(tyre, elastic_share, Self::with_elastic_share)
    }
}

stored! {
    impl[T: Real, V: Coords<T>] RollingTyre<T, V>, storing[T] |law| {
        tyre: Tyre<T, V> = law.tyre(),
        speed: T = law.speed(),
    } => Ok(tyre.rolling_at(Rule::Finite.check("rolling speed", speed)?))
}

stored! {
    impl[T: Real, V: Coords<T>] Dahl<T, V>, storing[T] |law| {
        kinetic: List<T, V> = list(law.kinetic()),
        stiffness: T = law.stiffness(),
        shape: Option<T> = Some(law.shape()),
    } => with(Self::new(kinetic.0, stiffness)?, shape, Self::with_checked_shape)
}

stored! {
    impl[T: Real] ElastoPlastic<T>, storing[T] |law| {
        bristles: LuGre<T> = law.bristles(),
        elastic_limit: T = law.elastic_limit(),
    } => Self::new(bristles, elastic_limit)
}

stored! {
    impl[T: Real, E: Elements<T>] MaxwellSlip<T, E>, storing[T] |law| {
        curve: Stribeck<T> = law.curve(),
        stiffnesses: List<T, E> = list(law.stiffnesses()),
        weights: List<T, E> = list(law.weights()),
        attraction: T = law.attraction(),
    } => Self::new(curve, stiffnesses.0, weights.0, attraction)
}

stored! {
    impl[T: Real, const N: usize] MaxwellState<T, N>, storing[T] |state| {
        deflections: List<T, [T; N]> = list(state.deflections()),
        modes: List<T, [T; N]> = list(state.modes()),
    } => {
        Rule::Finite.check_each("deflections", &deflections.0)?;
        let is_mode = |_, mode: T| mode.is_zero() || mode.abs() == T::one();
        check::require_each("modes", &modes.0, "-1, 0 or 1", is_mode)?;
        Ok(Self::from_axes(2 * N, |i| if i < N { deflections.0[i] } else { modes.0[i - N] }))
    }
}

stored! {
    impl[T: Real, S: Coords<T>] RateStateParameters<T, S>, storing[T] |parameters| {
        reference_friction: T = parameters.reference_friction,
        reference_velocity: T = parameters.reference_velocity,
        direct_effect: T = parameters.direct_effect,
        evolution_effect: List<T, S> = list(&parameters.evolution_effect),
        slip_distance: List<T, S> = list(&parameters.slip_distance),
    } => {
        let (evolution_effect, slip_distance) = (evolution_effect.0, slip_distance.0);
        Ok(Self {
            reference_friction, reference_velocity, direct_effect, evolution_effect, slip_distance,
        })
    }
}

stored! {
    impl[T: Real, S: Coords<T>] RateState<T, S>, storing[T] |law| {
        parameters: RateStateParameters<T, S> = law.parameters(),
        evolution: Option<Evolution<T>> = Some(law.evolution()),
        regularized: Option<bool> = Some(law.is_regularized()),
    } => {
        let law = with(Self::new(parameters)?, evolution, Self::with_evolution)?;
        Ok(if regularized == Some(true) { law.with_regularization() } else { law })
    }
}
