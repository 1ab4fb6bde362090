//! What a fit leaves unexplained, and whether the data support a richer model.

pub(super) mod choice;
pub(super) mod omission;
pub(super) mod rest;
pub(super) mod warning;
