//! The law inside an [`AnyLaw`](super::AnyLaw).

use alloc::vec::Vec;

use nalgebra::DVector;

use super::settings::Name;
use crate::friction::{Coulomb, ElasticCoulomb, StaticKinetic};
use crate::law::{Model, PerAxis};
use crate::lugre::{Dahl, ElastoPlastic, LuGre, MaxwellSlip, RollingTyre};
use crate::numerics::coords::Coords;
use crate::numerics::scalar::Real;
use crate::rate_state::RateState;
use crate::stribeck::{BrownMcPhee, Drake, Simscape, Stribeck, Tabulated};
use crate::viscous::Viscous;

/// Wraps a one-axis law in `PerAxis`, so that it implements the law traits for any vector type.
pub(super) type OneAxis<L> = PerAxis<[L; 1]>;

pub(super) fn one_axis<L>(law: L) -> OneAxis<L> {
    PerAxis::new([law]).expect("one law is enough")
}

/// One of the built-in laws. The viscous term of LuGre's bristles is zero here; `Parts` holds it.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Core<T: Real, V: Coords<T>> {
    Viscous(Viscous<T, V>),
    Coulomb(Coulomb<T, V>),
    StaticKinetic(StaticKinetic<T, V>),
    Stribeck(Stribeck<T, V>),
    Tabulated(Tabulated<T, Vec<T>>),
    Simscape(Simscape<T>),
    Drake(Drake<T>),
    BrownMcPhee(BrownMcPhee<T>),
    Dahl(Dahl<T, V>),
    LuGre(LuGre<T, V>),
    Tyre(RollingTyre<T, V>),
    ElasticCoulomb(ElasticCoulomb<T, V>),
    ElastoPlastic(OneAxis<ElastoPlastic<T>>),
    MaxwellSlip(OneAxis<MaxwellSlip<T, DVector<T>>>),
    /// One state variable has a variant of its own, because it needs no allocation.
    RateState(OneAxis<RateState<T>>),
    RateStates(OneAxis<RateState<T, DVector<T>>>),
}

/// A law plus its drag. Its results equal those of their [`Sum`](crate::law::Sum), to the last bit.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Parts<T: Real, V: Coords<T>> {
    pub(super) core: Core<T, V>,
    pub(super) drag: Option<Viscous<T, V>>,
    /// `None` for a law that takes dynamic vectors of any length.
    pub(super) axes: Option<usize>,
}

impl<T: Real, V: Coords<T>> Core<T, V> {
    pub(super) fn name(&self) -> Name {
        match self {
            Self::Viscous(_) => Name::Viscous,
            Self::Coulomb(_) => Name::Coulomb,
            Self::StaticKinetic(_) => Name::StaticKinetic,
            Self::Stribeck(_) => Name::Stribeck,
            Self::Tabulated(_) => Name::Tabulated,
            Self::Simscape(_) => Name::Simscape,
            Self::Drake(_) => Name::Drake,
            Self::BrownMcPhee(_) => Name::BrownMcPhee,
            Self::Dahl(_) => Name::Dahl,
            Self::LuGre(_) => Name::LuGre,
            Self::Tyre(_) => Name::Tyre,
            Self::ElasticCoulomb(_) => Name::ElasticCoulomb,
            Self::ElastoPlastic(_) => Name::ElastoPlastic,
            Self::MaxwellSlip(_) => Name::MaxwellSlip,
            Self::RateState(_) | Self::RateStates(_) => Name::RateState,
        }
    }
}

/// Evaluates `$body` with `$law` bound to the concrete law in `$parts`. The first token names the
/// law's kind, or lists the variants that it can be.
macro_rules! with_law {
    (dry $($rest:tt)*) => {
        with_law!([Viscous Coulomb StaticKinetic Stribeck Tabulated] $($rest)*)
    };
    (smooth $($rest:tt)*) => {
        with_law!([Viscous Coulomb Stribeck Tabulated Simscape Drake BrownMcPhee] $($rest)*)
    };
    (stateful $($rest:tt)*) => {
        with_law!(
            [Dahl LuGre Tyre ElasticCoulomb ElastoPlastic MaxwellSlip RateState RateStates] $($rest)*
        )
    };
    ([$($variant:ident)*] $law:ident in $parts:expr => $body:expr) => {
        match &$parts.core {
            $(Core::$variant($law) => $body,)*
            #[allow(unreachable_patterns)]
            _ => unreachable!("`AnyLaw` hands a law out only as its own kind"),
        }
    };
}

pub(super) use with_law;

impl<T: Real, V: Coords<T>> Parts<T, V> {
    /// `axes` is used only if neither the law nor its drag fixes the number of axes.
    pub(super) fn new(core: Core<T, V>, drag: Option<Viscous<T, V>>, axes: Option<usize>) -> Self {
        let parts = Self { core, drag, axes };
        let own = with_law!(
            [Viscous Coulomb StaticKinetic Stribeck Tabulated Simscape Drake BrownMcPhee Dahl LuGre
             Tyre ElasticCoulomb ElastoPlastic MaxwellSlip RateState RateStates]
            law in parts => Model::<T, V>::axes(law)
        );
        Self { axes: own.or(parts.drag.as_ref().and_then(Model::axes)).or(axes), ..parts }
    }
}
