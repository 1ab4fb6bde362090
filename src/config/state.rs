//! The state of a law that is chosen at run time.

use alloc::format;

use nalgebra::DVector;

use super::settings::{Name, refusal};
use crate::error::{Error, Result};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::Real;

/// The state of an [`AnyLaw`](super::AnyLaw), from its [`rest_state`](super::AnyLaw::rest_state).
/// It is empty for a law without memory.
///
/// It knows which law it belongs to, so that no other law misreads it. Clone it to roll a step
/// back, or store it with the `serde` feature to restart from it.
#[derive(Clone, Debug, PartialEq)]
pub struct AnyState<T: Real, V: Coords<T> = T> {
    name: Name,
    numbers: Numbers<T, V>,
}

#[derive(Clone, Debug, PartialEq)]
enum Numbers<T: Real, V> {
    /// A state as long as the fixed-size vector `V`, stored without allocation.
    Fixed(V),
    Dynamic(DVector<T>),
}

impl<T: Real, V: Coords<T>> AnyState<T, V> {
    pub(super) fn new(name: Name, values: &[T]) -> Self {
        let numbers = match V::AXES == Some(values.len()) {
            true => Numbers::Fixed(V::copied_from(values)),
            false => Numbers::Dynamic(DVector::copied_from(values)),
        };
        Self { name, numbers }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn restored(law: &str, values: &[T]) -> Result<Self> {
        if !values.is_empty() {
            crate::numerics::check::Rule::Finite.check_each("values", values)?;
        }
        Ok(Self::new(Name::parse(law)?, values))
    }

    /// The name of the law that it belongs to.
    pub fn law(&self) -> &'static str {
        self.name.word()
    }

    /// The numbers of that law's own state, such as the bristles' deflection on each axis.
    pub fn values(&self) -> &[T] {
        match &self.numbers {
            Numbers::Fixed(vector) => vector.components(),
            Numbers::Dynamic(vector) => vector.components(),
        }
    }

    #[inline]
    pub(super) fn values_mut(&mut self) -> &mut [T] {
        match &mut self.numbers {
            Numbers::Fixed(vector) => vector.components_mut(),
            Numbers::Dynamic(vector) => vector.components_mut(),
        }
    }

    #[inline(always)]
    pub(super) fn check_law(&self, name: Name) -> Result<()> {
        if self.name == name { Ok(()) } else { Err(self.wrong_law(name)) }
    }

    #[cold]
    fn wrong_law(&self, name: Name) -> Error {
        let (found, law) = (self.law(), name.word());
        let message = format!(
            "the state belongs to the law {found}, and not to {law}; take a new one from `rest_state`"
        );
        refusal("law", message)
    }
}
