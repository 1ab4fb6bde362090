//! A massless slider with rate-and-state friction.

mod run;
mod settings;
mod simulate;

pub use run::{SliderRun, SliderSample};
pub use settings::Slider;
