//! Converts each built-in law into an [`AnyLaw`]. A law that can stick becomes a dry one.

use nalgebra::DVector;

use super::AnyLaw;
use super::parts::{Core, Parts, one_axis};
use crate::friction::{Coulomb, ElasticCoulomb, StaticKinetic};
use crate::law::Sum;
use crate::lugre::{Dahl, ElastoPlastic, Elements, LuGre, MaxwellSlip, RollingTyre, Tyre};
use crate::numerics::check::assert_length;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, is_float, saturated};
use crate::rate_state::{RateState, RateStateParameters};
use crate::stribeck::{BrownMcPhee, Drake, Simscape, Stribeck, Tabulated};
use crate::viscous::Viscous;

/// The `expect` message for rebuilding a law from parameters that its constructor already accepted.
const VALID: &str = "a built law has valid parameters";

impl<T: Real, V: Coords<T>> From<Core<T, V>> for Parts<T, V> {
    fn from(core: Core<T, V>) -> Self {
        Self::new(core, None, None)
    }
}

macro_rules! convert {
    ($($variant:ident: $law:ty),*) => {$(
        impl<T: Real, V: Coords<T>> From<$law> for AnyLaw<T, V> {
            fn from(law: $law) -> Self {
                Self::of(Core::$variant(law).into(), false)
            }
        }
    )*};
}

convert!(
    Viscous: Viscous<T, V>, Coulomb: Coulomb<T, V>, StaticKinetic: StaticKinetic<T, V>,
    Stribeck: Stribeck<T, V>, Simscape: Simscape<T>, Drake: Drake<T>, BrownMcPhee: BrownMcPhee<T>,
    Dahl: Dahl<T, V>, ElasticCoulomb: ElasticCoulomb<T, V>
);

impl<T: Real, V: Coords<T>, S: AsRef<[T]>> From<Tabulated<T, S>> for AnyLaw<T, V> {
    fn from(law: Tabulated<T, S>) -> Self {
        let table = Tabulated::new(law.speeds().into(), law.levels().into())
            .and_then(|table| table.with_breakaway(law.breakaway()))
            .and_then(|table| table.with_transition_velocity(law.transition_velocity()));
        Self::of(Core::Tabulated(table.expect(VALID)).into(), false)
    }
}

/// Converts the law that `wrap` builds from `bristles`. Their viscous term moves to the separate
/// drag, where every other law keeps it.
fn of_bristles<T: Real, V: Coords<T>>(
    bristles: &LuGre<T, V>,
    wrap: impl FnOnce(LuGre<T, V>) -> Core<T, V>,
) -> AnyLaw<T, V> {
    let drag =
        Viscous::new(bristles.curve().kinetic().mapped(|_| bristles.viscous())).expect(VALID);
    let drag = Some(drag).filter(|_| !(is_float::<T>() && bristles.viscous().is_zero()));
    let core = wrap(bristles.clone().with_viscous(T::zero()).expect(VALID));
    AnyLaw::of(Parts::new(core, drag, None), false)
}

impl<T: Real, V: Coords<T>> From<LuGre<T, V>> for AnyLaw<T, V> {
    fn from(law: LuGre<T, V>) -> Self {
        of_bristles(&law, Core::LuGre)
    }
}

impl<T: Real, V: Coords<T>> From<RollingTyre<T, V>> for AnyLaw<T, V> {
    fn from(law: RollingTyre<T, V>) -> Self {
        let tyre = |tread| law.tyre().clone().with_bristles(tread);
        of_bristles(law.tyre().bristles(), |tread| Core::Tyre(tyre(tread).rolling_at(law.speed())))
    }
}

/// The tyre at a `rolling_speed` of zero.
impl<T: Real, V: Coords<T>> From<Tyre<T, V>> for AnyLaw<T, V> {
    fn from(tyre: Tyre<T, V>) -> Self {
        tyre.rolling_at(T::zero()).into()
    }
}

impl<T: Real> From<ElastoPlastic<T>> for AnyLaw<T> {
    fn from(law: ElastoPlastic<T>) -> Self {
        let rebuilt = |bristles| ElastoPlastic::new(bristles, law.elastic_limit()).expect(VALID);
        of_bristles(law.bristles(), |bristles| Core::ElastoPlastic(one_axis(rebuilt(bristles))))
    }
}

impl<T: Real, E: Elements<T>> From<MaxwellSlip<T, E>> for AnyLaw<T> {
    fn from(law: MaxwellSlip<T, E>) -> Self {
        let [stiffnesses, weights] =
            [law.stiffnesses(), law.weights()].map(|list| DVector::copied_from(list.components()));
        let law = MaxwellSlip::new(*law.curve(), stiffnesses, weights, law.attraction());
        Self::of(Core::MaxwellSlip(one_axis(law.expect(VALID))).into(), false)
    }
}

impl<T: Real, S: Coords<T>> From<RateState<T, S>> for AnyLaw<T> {
    fn from(law: RateState<T, S>) -> Self {
        let core = match law.parameters().slip_distance.dim() {
            1 => Core::RateState(one_axis(with_state_type(&law))),
            _ => Core::RateStates(one_axis(with_state_type(&law))),
        };
        Self::of(core.into(), false)
    }
}

fn with_state_type<T: Real, S: Coords<T>, R: Coords<T>>(law: &RateState<T, S>) -> RateState<T, R> {
    let given = law.parameters();
    let copy = RateState::new(RateStateParameters {
        reference_friction: given.reference_friction,
        reference_velocity: given.reference_velocity,
        direct_effect: given.direct_effect,
        evolution_effect: R::copied_from(given.evolution_effect.components()),
        slip_distance: R::copied_from(given.slip_distance.components()),
    });
    let copy = copy.and_then(|copy| copy.with_evolution(law.evolution())).expect(VALID);
    if law.is_regularized() { copy.with_regularization() } else { copy }
}

/// A law plus its drag.
///
/// # Panics
/// The two have dynamic vectors of different lengths.
impl<T: Real, V: Coords<T>, L: Clone + Into<Self>> From<Sum<L, Viscous<T, V>>> for AnyLaw<T, V> {
    fn from(sum: Sum<L, Viscous<T, V>>) -> Self {
        let (law, extra) = (sum.first().clone().into(), sum.second().coefficient());
        let Parts { core, drag, axes } = law.parts().clone();
        assert_length("viscous coefficient", axes.unwrap_or(extra.dim()), extra.dim());
        let raised = |drag: Option<&Viscous<T, V>>| {
            let total = drag
                .map_or(extra.clone(), |drag| drag.coefficient().added(extra).mapped(saturated));
            Viscous::new(total).expect(VALID)
        };
        let parts = match &core {
            Core::Viscous(own) => Core::Viscous(raised(Some(own))).into(),
            _ => Parts::new(core, Some(raised(drag.as_ref())), axes),
        };
        Self::of(parts, law.smooth().is_ok())
    }
}
