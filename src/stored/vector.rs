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
            deserializer.deserialize_seq(ListVisitor(PhantomData))?
        };
        Ok(Self(vector, PhantomData))
    }
}

struct ListVisitor<T, V>(PhantomData<(T, V)>);

impl<'de, T: Real + Deserialize<'de>, V: Coords<T>> Visitor<'de> for ListVisitor<T, V> {
    type Value = V;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of numbers")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<V, A::Error> {
        #[cfg(feature = "alloc")]
        if V::AXES.is_none() {
            return Ok(V::copied_from(&alloc::vec::Vec::deserialize(
                de::value::SeqAccessDeserializer::new(list),
            )?));
        }
        let mut vector = V::filled(0, T::zero());
        read_exactly(list, vector.components_mut())?;
        Ok(vector)
    }
}

fn read_exactly<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(
    mut list: A,
    out: &mut [T],
) -> Result<(), A::Error> {
    let expected = out.len();
    let wrong_length =
        |found: usize| de::Error::custom(Error::Length { name: "a list", expected, found });
    for (index, slot) in out.iter_mut().enumerate() {
        *slot = list.next_element()?.ok_or_else(|| wrong_length(index))?;
    }
    let mut found = expected;
    while list.next_element::<IgnoredAny>()?.is_some() {
        found += 1;
    }
    if found == expected { Ok(()) } else { Err(wrong_length(found)) }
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
        deserializer.deserialize_seq(ColumnsVisitor::<T, V>(PhantomData)).map(Self)
    }
}

struct ColumnsVisitor<T, V>(PhantomData<(T, V)>);

impl<'de, T: Real + Deserialize<'de>, V: Coords<T>> Visitor<'de> for ColumnsVisitor<T, V> {
    type Value = V::Matrix;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a square matrix as one list of numbers")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<V::Matrix, A::Error> {
        #[cfg(feature = "alloc")]
        if V::AXES.is_none() {
            let entries =
                alloc::vec::Vec::<T>::deserialize(de::value::SeqAccessDeserializer::new(list))?;
            let mut matrix = V::Matrix::zeroed(entries.len().isqrt());
            if matrix.entries().len() != entries.len() {
                return Err(de::Error::invalid_length(entries.len(), &self));
            }
            matrix.entries_mut().copy_from_slice(&entries);
            return Ok(matrix);
        }
        let mut matrix = V::Matrix::zeroed(0);
        read_exactly(list, matrix.entries_mut())?;
        Ok(matrix)
    }
}
