//! Fits rate-and-state friction to a record of a driven slider.

mod drive;
mod experiment;
mod polyline;
mod record;
mod recorded;
mod response;
mod result;
mod step;

pub use recorded::RecordedDrive;
pub use result::RateStateFit;
pub use step::VelocityStep;
