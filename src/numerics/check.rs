//! Parameter checks. Each test is phrased so that NaN fails it.

use crate::error::{Error, Result};
use crate::numerics::coords::Square;
use crate::numerics::scalar::{Real, to_f64};

/// A rule for one number.
#[derive(Clone, Copy)]
pub(crate) enum Rule {
    Finite,
    NonNegative,
    Positive,
}

impl Rule {
    #[inline]
    fn allows<T: Real>(self, value: T) -> bool {
        value.is_finite()
            && match self {
                Self::Finite => true,
                Self::NonNegative => value >= T::zero(),
                Self::Positive => value > T::zero(),
            }
    }

    fn wording(self) -> &'static str {
        match self {
            Self::Finite => "finite",
            Self::NonNegative => "finite and not negative",
            Self::Positive => "finite and positive",
        }
    }

    /// Passes `value` on if it keeps the rule.
    #[inline]
    pub(crate) fn check<T: Real>(self, name: &'static str, value: T) -> Result<T> {
        require(self.allows(value), name, value, self.wording())
    }

    /// Checks that there are values, and that each keeps the rule.
    #[inline]
    pub(crate) fn check_each<T: Real>(self, name: &'static str, values: &[T]) -> Result<()> {
        require_each(name, values, self.wording(), |_, value| self.allows(value))
    }
}

/// Passes `value` on if `holds`; `rule` completes "must be …".
#[inline]
pub(crate) fn require<T: Real>(
    holds: bool,
    name: &'static str,
    value: T,
    rule: &'static str,
) -> Result<T> {
    if holds {
        Ok(value)
    } else {
        Err(Error::Parameter { name, index: None, value: to_f64(value), rule })
    }
}

/// Checks that there are values, and that `holds(index, value)` for each.
#[inline]
pub(crate) fn require_each<T: Real>(
    name: &'static str,
    values: &[T],
    rule: &'static str,
    holds: impl Fn(usize, T) -> bool,
) -> Result<()> {
    if values.is_empty() {
        return Err(Error::Empty { name });
    }
    match (0..values.len()).find(|&index| !holds(index, values[index])) {
        None => Ok(()),
        Some(index) => Err(Error::Parameter {
            name,
            index: (values.len() > 1).then_some(index),
            value: to_f64(values[index]),
            rule,
        }),
    }
}

/// Checks that `values` rise strictly.
pub(crate) fn ascending<T: Real>(name: &'static str, values: &[T]) -> Result<()> {
    require_each(name, values, "above the one before it", |index, value| {
        index == 0 || value > values[index - 1]
    })
}

#[inline]
pub(crate) fn length(name: &'static str, expected: usize, found: usize) -> Result<()> {
    if found == expected { Ok(()) } else { Err(Error::Length { name, expected, found }) }
}

/// Checks that `values` has `axes` entries, all finite.
#[inline]
pub(crate) fn vector<T: Real>(name: &'static str, axes: usize, values: &[T]) -> Result<()> {
    length(name, axes, values.len())?;
    Rule::Finite.check_each(name, values)
}

/// [`vector`] for a list that may be empty.
#[cfg(feature = "alloc")]
pub(crate) fn any_vector<T: Real>(name: &'static str, count: usize, values: &[T]) -> Result<()> {
    if count == 0 { length(name, 0, values.len()) } else { vector(name, count, values) }
}

/// Checks that `matrix` is `axes` by `axes` and finite.
#[inline]
pub(crate) fn square<T: Real>(
    name: &'static str,
    axes: usize,
    matrix: &impl Square<T>,
) -> Result<()> {
    length(name, axes, matrix.row_count())?;
    length(name, axes * axes, matrix.entries().len())?;
    Rule::Finite.check_each(name, matrix.entries())
}

/// Checks that a result computed from finite input is finite.
#[inline]
pub(crate) fn no_overflow<T: Real>(name: &'static str, values: &[T]) -> Result<()> {
    if values.iter().all(|value| value.is_finite()) {
        Ok(())
    } else {
        Err(Error::Overflow { name })
    }
}

/// The length check of hot calls, which return no `Result`. It folds away at fixed sizes.
#[inline(always)]
#[track_caller]
pub(crate) fn assert_length(name: &'static str, expected: usize, found: usize) {
    if found != expected {
        wrong_length(name, expected, found);
    }
}

#[cold]
#[track_caller]
fn wrong_length(name: &'static str, expected: usize, found: usize) -> ! {
    panic!("{}", Error::Length { name, expected, found })
}
