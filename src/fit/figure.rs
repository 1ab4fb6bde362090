//! Numbers as reports and warnings print them.

use std::fmt::{self, Display, Formatter};

/// A number with as many significant digits as the precision asks for, or else six.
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
