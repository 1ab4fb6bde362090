//! `AnyLaw`, the one type that holds any built-in law.

use alloc::format;
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::kinds::with_own_state;
use super::parts::{Core, Parts, with_law};
use super::settings::{Name, Settings, refusal};
use super::{AnyDry, AnySmooth, AnyState, AnyStateful, Value};
use crate::contact::Body;
use crate::error::{Error, Result};
use crate::law::{ContactStep, DryLaw, Impulse, Law, StatefulLaw, Sum, state_size};
use crate::numerics::check;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, is_float};

/// Any built-in law, with one type of state and one `resolve`. The [module](super) lists the laws
/// and their keys.
///
/// Get one from a file with the `serde` feature, from [`new`](Self::new), or with `From` out of a
/// built-in law, alone or plus [`Viscous`](crate::Viscous). A law that can stick is a dry one
/// unless `smooth` is set. Its results are those of the law itself, to the last bit, except that
/// two viscous terms are merged into one.
///
/// | To | Call |
/// |---|---|
/// | step one contact, or one body | [`resolve`](Self::resolve), [`step_body`](Self::step_body) |
/// | show and change the parameters | [`parameters`](Self::parameters), [`with_parameter`](Self::with_parameter) |
/// | use it in joints, constraints, batches or simulations | [`dry`](Self::dry), [`smooth`](Self::smooth), [`stateful`](Self::stateful) |
///
/// A step allocates nothing at fixed sizes, except for Maxwell slip and for rate-and-state with
/// several state variables.
#[derive(Clone, Debug)]
pub struct AnyLaw<T: Real, V: Coords<T> = T> {
    /// The keys as the user gave them. Defaults are left out, so that each edit recomputes them.
    settings: Settings<T>,
    kind: Kind<T, V>,
}

#[derive(Clone, Debug)]
enum Kind<T: Real, V: Coords<T>> {
    Dry(AnyDry<T, V>),
    Smooth(AnySmooth<T, V>),
    /// The law, and the length of its state.
    Stateful(AnyStateful<T, V>, usize),
}

/// Two laws are equal if their parameters are, whether those were given or are defaults.
impl<T: Real, V: Coords<T>> PartialEq for AnyLaw<T, V> {
    fn eq(&self, other: &Self) -> bool {
        self.settings.name == other.settings.name && self.parameters() == other.parameters()
    }
}

impl<T: Real, V: Coords<T>> Kind<T, V> {
    fn of(parts: Parts<T, V>, is_smooth: bool) -> Self {
        use Name::*;
        match parts.core.name() {
            Viscous | Coulomb | Stribeck | Tabulated if is_smooth => Self::Smooth(AnySmooth(parts)),
            Viscous | Coulomb | StaticKinetic | Stribeck | Tabulated => Self::Dry(AnyDry(parts)),
            Simscape | Drake | BrownMcPhee => Self::Smooth(AnySmooth(parts)),
            Dahl | LuGre | Tyre | ElasticCoulomb | ElastoPlastic | MaxwellSlip | RateState => {
                let law: AnyStateful<T, V> = AnyStateful(parts, PhantomData);
                let size = state_size(&law);
                Self::Stateful(law, size)
            }
        }
    }
}

/// Evaluates `$body` with `$law` bound to the law of this kind in `$parts`, plus its drag.
macro_rules! with_whole_law {
    ($kind:ident $law:ident in $parts:expr => $body:expr) => {
        with_law!($kind $law in $parts => match &$parts.drag {
            None => $body,
            Some(drag) => {
                let $law = &Sum::new($law, drag);
                $body
            }
        })
    };
}

/// Evaluates the arm for the law's kind, with `$law` bound to the concrete law, so that a step
/// dispatches once and not at each evaluation. `$own` is the state in that law's own type.
macro_rules! by_kind {
    ($any:ident, $state:ident, |$law:ident| $dry:expr, $smooth:expr, |$own:ident| $stateful:expr) => {{
        $state.check_law($any.settings.name)?;
        match &$any.kind {
            Kind::Dry(AnyDry(parts)) => with_whole_law!(dry $law in parts => $dry),
            Kind::Smooth(AnySmooth(parts)) => with_whole_law!(smooth $law in parts => $smooth),
            Kind::Stateful(AnyStateful(parts, _), size) => {
                check::length("state", *size, $state.values().len())?;
                let numbers = $state.values_mut();
                with_whole_law!(stateful $law in parts => with_own_state(numbers, |$own| $stateful))
            }
        }
    }};
}

impl<T: Real, V: Coords<T>> AnyLaw<T, V> {
    /// The law of this name, with these keys.
    ///
    /// ```
    /// use friction_models::config::AnyLaw;
    ///
    /// let keys = [("kinetic", [0.5, 0.2].into()), ("stiffness", 1e4.into())];
    /// let law = AnyLaw::<f64, [f64; 2]>::new("Dahl", keys)?;
    /// assert_eq!(law.name(), "dahl");
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Setting`], which lists what is possible: the law or a key is unknown, a key is
    /// missing or given twice, a value has the wrong form, or the law lacks these axes. Or the
    /// law's constructor refuses a value.
    pub fn new<'a>(law: &str, keys: impl IntoIterator<Item = (&'a str, Value<T>)>) -> Result<Self> {
        Self::built(
            Settings { name: Name::parse(law)?, pairs: Vec::new() }.with(&mut keys.into_iter())?,
        )
    }

    fn built(settings: Settings<T>) -> Result<Self> {
        let parts = settings.build().map_err(|error| settings.with_key(error))?;
        Ok(Self { kind: Kind::of(parts, settings.flag("smooth")?), settings })
    }

    pub(super) fn of(parts: Parts<T, V>, is_smooth: bool) -> Self {
        let mut settings = Settings { name: parts.core.name(), pairs: parts.describe(is_smooth) };
        // Drop these keys where they equal their defaults, so that they still follow the other keys
        // after an edit. Dual numbers keep them, since equal values may differ in derivative.
        for key in ["breakaway", "transition_velocity"].into_iter().filter(|_| is_float::<T>()) {
            let pairs = settings.pairs.iter().filter(|pair| pair.0 != key).cloned().collect();
            let fewer = Settings { name: settings.name, pairs };
            if fewer.build::<V>().is_ok_and(|built| built.core == parts.core) {
                settings = fewer;
            }
        }
        Self { settings, kind: Kind::of(parts, is_smooth) }
    }

    pub(super) fn parts(&self) -> &Parts<T, V> {
        match &self.kind {
            Kind::Dry(AnyDry(parts))
            | Kind::Smooth(AnySmooth(parts))
            | Kind::Stateful(AnyStateful(parts, _), _) => parts,
        }
    }

    /// The keys as they were given.
    #[cfg(feature = "serde")]
    pub(crate) fn given(&self) -> &[(&'static str, Value<T>)] {
        &self.settings.pairs
    }

    /// The names of all laws that have this vector type's axes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        Name::all()
            .filter(|name| !name.has_one_axis() || matches!(V::AXES, None | Some(1)))
            .map(Name::word)
    }

    /// The law's name, such as `lugre`.
    pub fn name(&self) -> &'static str {
        self.settings.name.word()
    }

    /// Each key with its value, defaults included. A key with neither, such as a `damping_velocity`
    /// that was never set, is left out.
    pub fn parameters(&self) -> Vec<(&'static str, Value<T>)> {
        self.parts().describe(matches!(self.kind, Kind::Smooth(_)))
    }

    /// The law with one key changed, through its constructors.
    ///
    /// An existing state stays usable. If it holds more force than the new law allows, the next
    /// step caps it. The state of a rate-and-state law is relative to `reference_velocity` and
    /// `slip_distance`, so changing those changes the age that it represents. A single number
    /// applies to every axis.
    ///
    /// ```
    /// use friction_models::config::{AnyLaw, Value};
    /// use friction_models::prelude::*;
    ///
    /// let floor = AnyLaw::from(Coulomb::new([0.5, 0.2])?).with_parameter("kinetic", 0.25)?;
    /// assert_eq!(floor.parameters()[0], ("kinetic", Value::Number(0.25)));
    /// let floor = floor.with_parameter("smooth", Value::Flag(true))?;
    /// assert_eq!(floor.smooth()?.force([0.0, 2.0]), [0.0, -0.25]);
    /// assert!(floor.with_parameter("kinetic", -1.0).is_err());
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn with_parameter(&self, key: &str, value: impl Into<Value<T>>) -> Result<Self> {
        self.with_parameters([(key, value.into())])
    }

    /// The law with several keys changed at once, such as both columns of a table. A change to
    /// `axes`, or to the number of elements or state variables, needs a new state.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn with_parameters<'a>(
        &self,
        keys: impl IntoIterator<Item = (&'a str, Value<T>)>,
    ) -> Result<Self> {
        // Keep the number of axes explicitly. With dynamic vectors it may come only from the length
        // of a list, which this change may replace.
        let mut axes = self.parameters().into_iter().filter(|pair| pair.0 == "axes");
        Self::built(self.settings.with(&mut axes)?.with(&mut keys.into_iter())?)
    }

    /// The state of an unloaded contact at rest.
    pub fn rest_state(&self) -> AnyState<T, V> {
        let numbers =
            if let Kind::Stateful(law, _) = &self.kind { Some(law.rest_state()) } else { None };
        AnyState::new(self.settings.name, numbers.as_ref().map_or(&[], Coords::components))
    }

    /// One step of one contact, by [`resolve`](DryLaw::resolve),
    /// [`resolve_smooth`](Law::resolve_smooth) or
    /// [`resolve_stateful`](StatefulLaw::resolve_stateful), as the law's kind asks.
    ///
    /// # Errors
    /// As that call, or the state belongs to another law. The state is then unchanged.
    #[inline]
    pub fn resolve(
        &self,
        state: &mut AnyState<T, V>,
        step: &ContactStep<T, V>,
    ) -> Result<Impulse<V>> {
        self.check_axes(step.free_velocity.dim())?;
        // A law with memory gets a copy of `step`. Otherwise its call would force `step` into
        // memory for the dry and the smooth laws too, which are quick only with it in registers.
        by_kind!(self, state, |law| law.resolve(step), law.resolve_smooth(step), |numbers| law
            .resolve_stateful(numbers, &step.copied()))
    }

    /// Advances a body by `dt` under an applied force, and returns the friction force.
    ///
    /// It takes the [`Body`] step of the law's kind. That page says where to evaluate springs for
    /// each.
    ///
    /// # Errors
    /// As [`Body::try_step`] and its two siblings, or the state belongs to another law. The body
    /// and the state are then unchanged.
    #[inline]
    pub fn step_body(
        &self,
        body: &mut Body<T, V>,
        state: &mut AnyState<T, V>,
        force: V,
        dt: T,
    ) -> Result<V> {
        self.check_axes(force.dim())?;
        by_kind!(
            self,
            state,
            |law| body.try_step(law, force, dt),
            body.try_step_smooth(law, force, dt),
            |numbers| body.try_step_stateful(law, numbers, force, dt)
        )
    }

    /// The law as a [`DryLaw`]. Clone it to keep it.
    ///
    /// ```
    /// use friction_models::{config::AnyLaw, prelude::*};
    ///
    /// let law = AnyLaw::from(StaticKinetic::new(0.5_f64, 0.3)?);
    /// let block = SpringBlock::new(1.0, 1000.0, 0.01)?.with_normal_load(9.81)?;
    /// let run = block.simulate(law.dry()?, 10.0)?;
    /// assert!(run.cycle().is_some_and(|cycle| (cycle.period - 0.50185).abs() < 1e-5));
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// The law is of another kind.
    pub fn dry(&self) -> Result<&AnyDry<T, V>> {
        if let Kind::Dry(law) = &self.kind { Ok(law) } else { Err(self.wrong_kind("a dry law")) }
    }

    /// The law as a smooth [`Law`]. Clone it to keep it.
    ///
    /// # Errors
    /// The law is of another kind.
    pub fn smooth(&self) -> Result<&AnySmooth<T, V>> {
        if let Kind::Smooth(law) = &self.kind {
            Ok(law)
        } else {
            Err(self.wrong_kind("a smooth law"))
        }
    }

    /// The law as a [`StatefulLaw`]. Clone it to keep it.
    ///
    /// # Errors
    /// The law is of another kind.
    pub fn stateful(&self) -> Result<&AnyStateful<T, V>> {
        if let Kind::Stateful(law, _) = &self.kind {
            Ok(law)
        } else {
            Err(self.wrong_kind("a law with memory"))
        }
    }

    /// Checks a vector's length, if the law fixes one. With dynamic vectors, a law such as a table
    /// accepts any length unless the key `axes` was given.
    #[inline(always)]
    fn check_axes(&self, axes: usize) -> Result<()> {
        check::length("velocity", V::AXES.or(self.parts().axes).unwrap_or(axes), axes)
    }

    #[cold]
    fn wrong_kind(&self, wanted: &str) -> Error {
        let switches = self.settings.name.keys().contains(&"smooth");
        let found = match self.kind {
            Kind::Dry(_) if switches => "dry, unless `smooth = true`",
            Kind::Dry(_) => "dry",
            Kind::Smooth(_) if switches => "smooth, because `smooth = true`",
            Kind::Smooth(_) => "smooth",
            Kind::Stateful(..) => "one with memory",
        };
        refusal("law", format!("this needs {wanted}, but the law {} is {found}", self.name()))
    }
}
