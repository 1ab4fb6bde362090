//! Formats numbers for reports and warnings.

use std::fmt::{self, Display, Formatter};

/// Prints with the format's precision as the number of significant digits, or six by default.
pub(super) struct Figure(pub(super) f64);

impl Display for Figure {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let scientific = format!("{:.*e}", out.precision().unwrap_or(6).max(1) - 1, self.0);
        let rounded: f64 = scientific.parse().unwrap_or(self.0);
        // Outside this range the leading or trailing zeros would be hard to count.
        let is_short = rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs());
        let text = if is_short { format!("{}", rounded + 0.0) } else { format!("{rounded:e}") };
        write!(out, "{text:>width$}", width = out.width().unwrap_or(0))
    }
}
