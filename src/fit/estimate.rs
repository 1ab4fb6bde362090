//! Fitted parameters and their uncertainties.

use super::parameter::Parameter;
use crate::error::{Error, Result};

/// A fitted value and how well the data determine it.
///
/// The uncertainty allows for correlated residuals. It is linearised about the fit, so it holds
/// for parameters off their bounds, and it cannot see errors that the model absorbs, such as a
/// wrong sensor gain.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Estimate {
    /// What was fitted.
    pub parameter: Parameter,
    /// The best value.
    pub value: f64,
    /// Its standard error, or `None` if other values fit just as well.
    pub standard_error: Option<f64>,
    /// The 95 % confidence interval, cut off at zero where the parameter cannot be negative.
    pub interval: Option<[f64; 2]>,
}

pub(super) fn find<'a>(estimates: &'a [Estimate], parameter: &Parameter) -> Option<&'a Estimate> {
    estimates.iter().find(|estimate| estimate.parameter == *parameter)
}

/// The value of a parameter that a law needs, or an error if it is missing.
pub(super) fn required(estimates: &[Estimate], parameter: Parameter) -> Result<f64> {
    let estimate = find(estimates, &parameter);
    estimate.map(|found| found.value).ok_or(Error::Missing { what: "a parameter of this law" })
}
