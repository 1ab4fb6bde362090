//! The stored form of laws, states and results, for the `serde` feature.
//!
//! The form is spelled out here and not derived, so that private fields can change without
//! breaking stored files. Loading goes through the constructors, so a loaded value is valid.

/// Implements `Serialize` and `Deserialize` from a list of fields, each with its stored type and
/// how to read it, and an expression that builds the value from them. `storing` names the type
/// parameters that must be storable. `Option` fields may be left out; unknown ones are refused.
macro_rules! stored {
    (
        impl[$($generics:tt)*] $kind:ty, storing[$($part:ident),*] |$value:ident| {
            $($field:ident: $stored:ty = $read:expr,)*
        } => $build:expr
    ) => {
        // Each field's name also names its type, so that one struct serves both directions.
        #[allow(non_camel_case_types)]
        const _: () = {
            #[derive(serde::Serialize, serde::Deserialize)]
            #[serde(deny_unknown_fields)]
            struct Fields<$($field),*> {
                $($field: $field,)*
            }

            impl<$($generics)*> serde::Serialize for $kind where $($part: serde::Serialize,)* {
                fn serialize<Z: serde::Serializer>(&self, serializer: Z) -> Result<Z::Ok, Z::Error> {
                    let $value = self;
                    Fields { $($field: $read,)* }.serialize(serializer)
                }
            }

            impl<'de, $($generics)*> serde::Deserialize<'de> for $kind where $($part: serde::Deserialize<'de>,)* {
                fn deserialize<Z: serde::Deserializer<'de>>(deserializer: Z) -> Result<Self, Z::Error> {
                    let Fields { $($field,)* } = Fields::<$($stored),*>::deserialize(deserializer)?;
                    let build = move || -> $crate::Result<Self> { $build };
                    build().map_err(serde::de::Error::custom)
                }
            }
        };
    };
}

#[cfg(feature = "alloc")]
mod chain;
#[cfg(feature = "alloc")]
mod config;
mod drivetrain;
mod laws;
mod motion;
mod vector;

use crate::error::Result;

/// Applies a `with_*` method if its field was given.
fn with<L, X>(value: L, field: Option<X>, set: impl FnOnce(L, X) -> Result<L>) -> Result<L> {
    match field {
        Some(field) => set(value, field),
        None => Ok(value),
    }
}
