//! The stored form of laws, states and results, for the `serde` feature.
//!
//! The form is spelled out here and not derived, so that private fields can change without
//! breaking stored files. Loading goes through the constructors, so a loaded value is valid.

/// Implements `Serialize` and `Deserialize` from a list of fields, each with its stored type and
/// how to read it, and an expression that builds the value from them. `storing` names the type
/// parameters that must be storable. `Option` fields may be left out; unknown ones are refused.
///
/// A binary format may identify fields by position, so a new field would make older files
/// unreadable. The fields after `added` are therefore stored in text formats only, and saving a
/// value that sets one in a binary format is an error. An optional second name between the bars, as
/// in `|law, is_text|`, is bound to whether the format is text.
macro_rules! stored {
    (
        impl[$($generics:tt)*] $kind:ty, storing[$($part:ident),*] |$value:ident $(, $is_text:ident)?| {
            $($field:ident: $stored:ty = $read:expr,)*
        } added {
            $($added:ident: $added_stored:ty = $added_read:expr,)+
        } => $build:expr
    ) => {
        #[allow(non_camel_case_types)]
        const _: () = {
            #[derive(serde::Deserialize)]
            #[serde(deny_unknown_fields)]
            struct Fields<$($field),*> {
                $($field: $field,)*
            }

            #[derive(serde::Serialize, serde::Deserialize)]
            #[serde(deny_unknown_fields, rename = "Fields")]
            struct Whole<$($field,)* $($added),*> {
                $($field: $field,)*
                $(#[serde(skip_serializing_if = "Option::is_none")] $added: Option<$added>,)*
            }

            impl<$($generics)*> serde::Serialize for $kind where $($part: serde::Serialize,)* {
                fn serialize<Z: serde::Serializer>(&self, serializer: Z) -> Result<Z::Ok, Z::Error> {
                    let ($value, is_text) = (self, serializer.is_human_readable());
                    $(let $is_text = is_text;)?
                    $(
                        let $added = $added_read;
                        if $added.is_some() && !is_text {
                            return Err(serde::ser::Error::custom(concat!(
                                stringify!($added),
                                " can be stored only in a text format, such as TOML or JSON"
                            )));
                        }
                    )*
                    Whole { $($field: $read,)* $($added),* }.serialize(serializer)
                }
            }

            impl<'de, $($generics)*> serde::Deserialize<'de> for $kind where $($part: serde::Deserialize<'de>,)* {
                fn deserialize<Z: serde::Deserializer<'de>>(deserializer: Z) -> Result<Self, Z::Error> {
                    let is_text = deserializer.is_human_readable();
                    $(let $is_text = is_text;)?
                    let Whole { $($field,)* $($added),* } = if is_text {
                        Whole::<$($stored,)* $($added_stored),*>::deserialize(deserializer)?
                    } else {
                        let Fields { $($field,)* } = Fields::deserialize(deserializer)?;
                        Whole { $($field,)* $($added: None),* }
                    };
                    let build = move || -> $crate::Result<Self> { $build };
                    build().map_err(serde::de::Error::custom)
                }
            }
        };
    };
    (
        impl[$($generics:tt)*] $kind:ty, storing[$($part:ident),*] |$value:ident| {
            $($field:ident: $stored:ty = $read:expr,)*
        } => $build:expr
    ) => {
        // Each field has a type parameter of the same name, so that one struct serves for both
        // saving and loading.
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
