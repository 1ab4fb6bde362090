//! Derivative-free searches in one variable, for costs that may have steps.

/// The most halvings or doublings in a search. Thirty span a factor of a billion.
const MOST_HALVINGS: usize = 30;

/// A search ends once this many values tie with the best.
const ENOUGH_TIES: usize = 5;

/// `first`, twice that, and so on up to `last`.
pub(crate) fn doublings(first: f64, last: f64) -> impl Iterator<Item = f64> + Clone {
    let all = std::iter::successors(Some(first), |value| Some(2.0 * value));
    all.take(MOST_HALVINGS).take_while(move |&value| value <= last)
}

/// The value with the least cost, and that cost. A cost that is not finite does not count.
pub(crate) fn least(
    values: impl IntoIterator<Item = f64>,
    mut cost: impl FnMut(f64) -> f64,
) -> Option<(f64, f64)> {
    let costs = values.into_iter().map(|value| (value, cost(value)));
    costs.filter(|(_, cost)| cost.is_finite()).min_by(|a, b| a.1.total_cmp(&b.1))
}

/// Minimises the cost within `reach` of `start`. `start` and the result are `(value, cost)`.
///
/// Costs within the share `tolerance` of the least tie with it. A cost with steps may hide its
/// minimum at either end of a stretch of ties, so the gaps there are bisected until there are
/// [`ENOUGH_TIES`].
pub(crate) fn refine(
    start: (f64, f64),
    reach: f64,
    tolerance: f64,
    mut cost: impl FnMut(f64) -> f64,
) -> (f64, f64) {
    let mut points =
        vec![(start.0 - reach, f64::INFINITY), start, (start.0 + reach, f64::INFINITY)];
    let mut best = start;
    for _ in 0..2 * MOST_HALVINGS {
        let ties =
            |point: &(f64, f64)| point.1 <= best.1 * (1.0 + tolerance) && point.1.is_finite();
        let ends = points.iter().position(ties).zip(points.iter().rposition(ties));
        let Some((first, last)) = ends.filter(|(first, last)| last - first + 1 < ENOUGH_TIES)
        else {
            break;
        };
        let width = |gap: usize| points[gap + 1].0 - points[gap].0;
        let gap = if width(first - 1) > width(last) { first - 1 } else { last };
        let middle = points[gap].0 + width(gap) / 2.0;
        let point = (middle, cost(middle));
        points.insert(gap + 1, point);
        best = if point.1 < best.1 { point } else { best };
    }
    best
}

/// The least distance up to `farthest` at which `is_far` holds, to 10 %. It must hold at every
/// greater distance too.
pub(crate) fn threshold(farthest: f64, mut is_far: impl FnMut(f64) -> bool) -> f64 {
    let (mut distance, mut halvings) = (farthest, MOST_HALVINGS as f64);
    while halvings > 0.15 {
        halvings /= 2.0;
        let nearer = distance / halvings.exp2();
        if is_far(nearer) {
            distance = nearer;
        }
    }
    distance
}
