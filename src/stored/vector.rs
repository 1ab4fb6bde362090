//! Vectors as plain lists, whatever their type.
//!
//! nalgebra's own form for dynamic sizes holds a null, which TOML cannot express.

use core::any::TypeId;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{self, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::Error;
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::scalar::Real;

/// A bare scalar is stored as a number, and every other vector as a list.
pub(super) struct List<T, V>(pub(super) V, PhantomData<T>);

pub(super) fn list<T: Real, V: Coords<T>>(vector: &V) -> List<T, V> {
    List(vector.clone(), PhantomData)
}

fn is_scalar<T: 'static, V: 'static>() -> bool {
    TypeId::of::<V>() == TypeId::of::<T>()
}

impl<T: Real + Serialize, V: Coords<T>> Serialize for List<T, V> {
    fn serialize<Z: Serializer>(&self, serializer: Z) -> Result<Z::Ok, Z::Error> {
        if is_scalar::<T, V>() {
            self.0.at(0).serialize(serializer)
        } else {
            serializer.collect_seq(self.0.components())
        }
    }
}

impl<'de, T: Real + Deserialize<'de>, V: Coords<T>> Deserialize<'de> for List<T, V> {
    fn deserialize<Z: Deserializer<'de>>(deserializer: Z) -> Result<Self, Z::Error> {
        let vector = if is_scalar::<T, V>() {
            V::filled(1, T::deserialize(deserializer)?)
        } else {
            let entries = Entries {
                blank: |count| V::filled(count, T::zero()),
                slots: V::components_mut,
                expected: "a list of numbers",
            };
            entries.read(V::AXES, deserializer)?
        };
        Ok(Self(vector, PhantomData))
    }
}

/// Reads a list into a vector, a matrix or an array.
struct Entries<T, X> {
    /// Makes a value to read into, given the list's length. A type of fixed size ignores the
    /// length.
    blank: fn(usize) -> X,
    slots: fn(&mut X) -> &mut [T],
    /// What to call the list in an error.
    expected: &'static str,
}

impl<'de, T: Real + Deserialize<'de>, X> Entries<T, X> {
    #[cfg_attr(not(feature = "alloc"), expect(unused_variables))]
    fn read<Z: Deserializer<'de>>(self, axes: Option<usize>, from: Z) -> Result<X, Z::Error> {
        #[cfg(feature = "alloc")]
        if axes.is_none() {
            let numbers = alloc::vec::Vec::<T>::deserialize(from)?;
            let mut value = (self.blank)(numbers.len());
            let slots = (self.slots)(&mut value);
            if slots.len() != numbers.len() {
                return Err(de::Error::invalid_length(numbers.len(), &self.expected));
            }
            slots.copy_from_slice(&numbers);
            return Ok(value);
        }
        from.deserialize_seq(self)
    }
}

impl<'de, T: Deserialize<'de>, X> Visitor<'de> for Entries<T, X> {
    type Value = X;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.expected)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<X, A::Error> {
        let mut value = (self.blank)(0);
        let slots = (self.slots)(&mut value);
        let expected = slots.len();
        let wrong_length =
            |found: usize| de::Error::custom(Error::Length { name: "a list", expected, found });
        for (index, slot) in slots.iter_mut().enumerate() {
            *slot = list.next_element()?.ok_or_else(|| wrong_length(index))?;
        }
        let mut found = expected;
        while list.next_element::<IgnoredAny>()?.is_some() {
            found += 1;
        }
        if found == expected { Ok(value) } else { Err(wrong_length(found)) }
    }
}

/// A matrix is stored as one list, column after column.
pub(super) struct Columns<T: Real, V: Coords<T>>(pub(super) V::Matrix);

impl<T: Real + Serialize, V: Coords<T>> Serialize for Columns<T, V> {
    fn serialize<Z: Serializer>(&self, serializer: Z) -> Result<Z::Ok, Z::Error> {
        serializer.collect_seq(self.0.entries())
    }
}

impl<'de, T: Real + Deserialize<'de>, V: Coords<T>> Deserialize<'de> for Columns<T, V> {
    fn deserialize<Z: Deserializer<'de>>(deserializer: Z) -> Result<Self, Z::Error> {
        let blank = |count: usize| V::Matrix::zeroed(count.isqrt());
        let expected = "a square matrix as one list of numbers";
        Entries { blank, expected, slots: V::Matrix::entries_mut }
            .read(V::AXES, deserializer)
            .map(Self)
    }
}

/// An array of any length, read from a list. serde's own arrays stop at 32 entries.
pub(super) struct Array<X, const N: usize>(pub(super) [X; N]);

impl<'de, X: Deserialize<'de>, const N: usize> Deserialize<'de> for Array<X, N> {
    fn deserialize<Z: Deserializer<'de>>(deserializer: Z) -> Result<Self, Z::Error> {
        let blank = |_| core::array::from_fn(|_| Slot(None));
        let slots: fn(&mut [Slot<X>; N]) -> &mut [Slot<X>] = |slots| slots;
        let filled = deserializer.deserialize_seq(Entries { blank, slots, expected: "a list" })?;
        Ok(Self(filled.map(|slot| slot.0.expect("the list has filled every slot"))))
    }
}

/// A place for one entry, which is empty until it has been read.
struct Slot<X>(Option<X>);

impl<'de, X: Deserialize<'de>> Deserialize<'de> for Slot<X> {
    fn deserialize<Z: Deserializer<'de>>(deserializer: Z) -> Result<Self, Z::Error> {
        X::deserialize(deserializer).map(|entry| Self(Some(entry)))
    }
}
