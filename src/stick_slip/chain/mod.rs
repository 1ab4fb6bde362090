//! The Burridge-Knopoff chain.

mod block_step;
mod catalogue;
mod glance;
mod run;
mod schedule;
mod settings;

pub use catalogue::SlipEvent;
pub use run::ChainRun;
pub use settings::Chain;
