//! Whole simulations of stick-slip, and the analysis of their runs.
//!
//! | Choose | When | You get |
//! |---|---|---|
//! | [`SpringBlock`] | a spring pulls one mass | a [`Run`], with its [`Event`]s, [`Cycle`]s, [`Regime`] and [`Energy`] |
//! | [`Mechanism`] | there are several masses or contacts, changing loads, or forces of your own | a [`MechanismRun`], with its [`ContactEvent`]s and [`Energy`] |
//! | [`Slider`] | a testing machine loads rate-and-state friction, and inertia plays no part | a [`SliderRun`] |
//! | [`Chain`] | many blocks pull on each other, as on a fault | a [`ChainRun`], with its [`SlipEvent`]s |
//!
//! A [`Drive`] gives a block or a slider steps, holds and reversals. [`SpringBlock::stability`] and
//! [`SpringBlock::critical_velocity`] tell whether a design will stick-slip. To step a mass in your
//! own loop instead, see [`contact`](crate::contact).
//!
//! ```
//! use friction_models::friction::StaticKinetic;
//! use friction_models::stick_slip::SpringBlock;
//!
//! let block = SpringBlock::new(1.0_f64, 1000.0, 0.01)?.with_normal_load(9.81)?;
//! let run = block.simulate(&StaticKinetic::new(0.5, 0.3)?, 10.0)?;
//! assert!(run.cycle().is_some_and(|cycle| (cycle.period - 0.50185).abs() < 1e-5));
//! # Ok::<(), friction_models::Error>(())
//! ```
//!
//! <div style="overflow-x: auto">
#![cfg_attr(doc, doc = include_str!("../../docs/pictures/stick_slip.svg"))]
//! </div>

mod approach;
mod block;
mod chain;
mod creep;
mod cycle;
mod design;
mod drive;
mod dry;
mod exact;
mod mechanics;
#[cfg(target_has_atomic = "ptr")]
mod mechanism;
mod oscillator;
mod pattern;
mod phases;
mod presliding;
mod recorder;
mod regime;
mod results;
mod run;
mod settings;
mod simulate;
mod slider;
mod slip_detector;
mod smooth;
mod stateful;
mod storage;
mod turn;

pub use block::SpringBlock;
pub use chain::{Chain, ChainRun, SlipEvent};
pub use cycle::Cycle;
pub use design::{CycleEstimate, Stability};
pub use drive::Drive;
#[cfg(target_has_atomic = "ptr")]
pub use mechanism::{
    Contact, ContactEvent, ContactMoment, Mechanism, MechanismRun, Moment, Now, Signal,
};
pub use regime::Regime;
pub use results::{Energy, Event, EventKind, Sample};
pub use run::Run;
pub use slider::{Slider, SliderRun, SliderSample};
