//! A mass for the user's own fixed-step loop.

mod drag;
mod dry;
mod general;
mod implicit;
mod joints;
mod motion;
mod path;
mod quick;
mod slide;
mod state;

pub use state::Body;
