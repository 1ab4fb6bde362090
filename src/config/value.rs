//! The value of one key in a law's settings.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

/// The value of one of an [`AnyLaw`](super::AnyLaw)'s keys.
///
/// A number, an array or a `Vec` converts into one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<T> {
    /// One number. For a key with a value for each axis, it stands for all of them.
    Number(T),
    /// A number for each axis, row of a table or element.
    List(Vec<T>),
    /// A switch, such as `smooth`.
    Flag(bool),
    /// A choice, such as `tanh`.
    Word(String),
}

impl<T> From<T> for Value<T> {
    fn from(number: T) -> Self {
        Self::Number(number)
    }
}

impl<T, const N: usize> From<[T; N]> for Value<T> {
    fn from(list: [T; N]) -> Self {
        Self::List(list.into())
    }
}

impl<T> From<Vec<T>> for Value<T> {
    fn from(list: Vec<T>) -> Self {
        Self::List(list)
    }
}

/// Formats the value as it would appear in a TOML file.
impl<T: fmt::Debug> fmt::Display for Value<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(formatter, "{number:?}"),
            Self::List(list) => write!(formatter, "{list:?}"),
            Self::Flag(flag) => write!(formatter, "{flag}"),
            Self::Word(word) => write!(formatter, "{word:?}"),
        }
    }
}
