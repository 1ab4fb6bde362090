//! Feed-forward for controllers: the effort that cancels the friction a move is expected to meet.

mod breakaway;
mod feedforward;

pub use breakaway::BreakawayFeedforward;
pub use feedforward::Feedforward;
