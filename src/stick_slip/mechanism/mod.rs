//! Any mechanism with a constant mass matrix and any number of frictional contacts.

mod contact;
mod control;
mod equations;
mod events;
mod forced;
mod friction;
mod jacobian;
mod model;
mod modes;
mod restraint;
mod results;
mod run;
mod scales;
mod settings;
mod sharing;
mod signal;
mod simulate;

pub use contact::Contact;
pub use results::{ContactEvent, ContactMoment, Moment, Now};
pub use run::MechanismRun;
pub use settings::Mechanism;
pub use signal::Signal;
