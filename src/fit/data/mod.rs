//! Turns a log into checked samples: clocks, filters, dwells, and the choice of rows.

pub(super) mod alignment;
pub(super) mod angle;
pub(super) mod clock;
pub(super) mod dwell;
pub(super) mod input;
pub(super) mod motion;
pub(super) mod plateau;
pub(super) mod resampled;
pub(super) mod rows;
pub(super) mod samples;
pub(super) mod selection;
pub(super) mod spikes;
pub(super) mod trajectory;
