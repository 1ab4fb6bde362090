//! The stored form of a law that is chosen at run time: one flat table, as a person would write it.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::config::{AnyLaw, AnyState, Value, is_same_name};
use crate::numerics::scalar::real;
use crate::{Coords, Real};

stored! {
    impl[T: Real, V: Coords<T>] AnyState<T, V>, storing[T] |state| {
        law: String = state.law(),
        values: Vec<T> = state.values(),
    } => Self::restored(&law, &values)
}

impl<T: Serialize> Serialize for Value<T> {
    fn serialize<Z: Serializer>(&self, serializer: Z) -> Result<Z::Ok, Z::Error> {
        match self {
            Self::Number(number) => number.serialize(serializer),
            Self::List(list) => list.serialize(serializer),
            Self::Flag(flag) => flag.serialize(serializer),
            Self::Word(word) => word.serialize(serializer),
        }
    }
}

/// A serde visitor that builds an `X`, guided by the types that a self-describing format reports.
struct Reader<X>(PhantomData<X>);

impl<'de, T: Real> Deserialize<'de> for Value<T> {
    fn deserialize<Z: Deserializer<'de>>(deserializer: Z) -> Result<Self, Z::Error> {
        deserializer.deserialize_any(Reader::<Self>(PhantomData))
    }
}

impl<'de, T: Real> Visitor<'de> for Reader<Value<T>> {
    type Value = Value<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a number, a list of numbers, a word, or true or false")
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value<T>, E> {
        Ok(Value::Flag(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value<T>, E> {
        Ok(Value::Number(real(number as f64)))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value<T>, E> {
        Ok(Value::Number(real(number as f64)))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value<T>, E> {
        Ok(Value::Number(real(number)))
    }

    fn visit_str<E>(self, word: &str) -> Result<Value<T>, E> {
        Ok(Value::Word(word.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Value<T>, A::Error> {
        let numbers = Vec::<f64>::deserialize(de::value::SeqAccessDeserializer::new(list))?;
        Ok(Value::List(numbers.into_iter().map(real).collect()))
    }

    fn visit_map<A: MapAccess<'de>>(self, _: A) -> Result<Value<T>, A::Error> {
        Err(de::Error::custom(format_args!(
            "expected {}, but found a table; a law's keys are all on one level, so read a law \
             under a header into a struct with an `AnyLaw` field of that name",
            &self as &dyn de::Expected
        )))
    }
}

impl<T: Real + Serialize, V: Coords<T>> Serialize for AnyLaw<T, V> {
    fn serialize<Z: Serializer>(&self, serializer: Z) -> Result<Z::Ok, Z::Error> {
        let mut table = serializer.serialize_map(Some(1 + self.given().len()))?;
        table.serialize_entry("law", self.name())?;
        self.given().iter().try_for_each(|(key, value)| table.serialize_entry(key, value))?;
        table.end()
    }
}

impl<'de, T: Real, V: Coords<T>> Deserialize<'de> for AnyLaw<T, V> {
    fn deserialize<Z: Deserializer<'de>>(deserializer: Z) -> Result<Self, Z::Error> {
        deserializer.deserialize_map(Reader::<Self>(PhantomData))
    }
}

impl<'de, T: Real, V: Coords<T>> Visitor<'de> for Reader<AnyLaw<T, V>> {
    type Value = AnyLaw<T, V>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a table with the key `law`, and that law's parameters")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<AnyLaw<T, V>, A::Error> {
        let (mut law, mut keys) = (None, Vec::new());
        while let Some(key) = table.next_key::<String>()? {
            if !is_same_name(&key, "law") {
                // JSON's null means that the key is not set.
                keys.extend(table.next_value::<Option<Value<T>>>()?.map(|value| (key, value)));
            } else if law.replace(table.next_value::<String>()?).is_some() {
                return Err(de::Error::duplicate_field("law"));
            }
        }
        let Some(law) = law else {
            let names = AnyLaw::<T, V>::names().collect::<Vec<_>>().join(", ");
            return Err(de::Error::custom(format_args!(
                "the key \"law\" is missing; it must be one of: {names}"
            )));
        };
        let keys = keys.iter().map(|(key, value)| (key.as_str(), value.clone()));
        AnyLaw::new(&law, keys).map_err(de::Error::custom)
    }
}
