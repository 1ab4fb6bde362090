//! Diagnoses what a fit leaves unexplained, and tests whether the data support a richer model.

pub(super) mod candidates;
pub(super) mod cause;
pub(super) mod choice;
pub(super) mod partial_test;
pub(super) mod rest;
pub(super) mod stepwise;
pub(super) mod warning;
