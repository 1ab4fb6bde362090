//! A spring in series with a slider.

mod cap;
mod dynamics;
mod law;

pub use law::ElasticCoulomb;
