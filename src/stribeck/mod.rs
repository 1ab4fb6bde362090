//! Levels that change with speed: the Stribeck curve, other tools' curves, and tables.

mod brown_mcphee;
mod drake;
mod exponential;
mod isotropic;
mod simscape;
mod tabulated;

pub use brown_mcphee::BrownMcPhee;
pub use drake::Drake;
pub use exponential::Stribeck;
pub use simscape::Simscape;
pub use tabulated::Tabulated;
