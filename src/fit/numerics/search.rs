//! The global minimum of a separable problem: a grid, then a polish of its best valleys.

use super::nnls::solve_subset;
use super::separable::{Axis, Problem, Solution, gram_of};
use super::statistics::{add_multiple, dot};

/// How many of the grid's valleys are polished.
const STARTS: usize = 3;

/// A sketch with fewer groups than this cannot stand in for its rows.
const GROUPS_PER_UNKNOWN: usize = 8;

/// A sketch's minima are polished on all rows if their cost is within this ratio of the best.
const CLOSE_CALL: f64 = 2.0;

const MAX_ITERATIONS: usize = 60;
const MAX_RETREATS: usize = 12;

/// The polish ends when a step promises less than this share of one row's cost, which makes
/// that step a thousandth of a standard error.
const TOLERANCE: f64 = 1e-6;

/// The best solution within the bounds, or `None` if the basis exists nowhere on the grid.
/// `progress` is told the share of the work done.
pub(crate) fn minimise(problem: &Problem<'_>, progress: &mut dyn FnMut(f64)) -> Option<Solution> {
    let sketch = problem.basis.sketch().and_then(|(basis, groups)| {
        let count = groups.iter().max()? + 1;
        let unknowns = problem.units.len() + problem.axes.len();
        let is_worthwhile = (GROUPS_PER_UNKNOWN * unknowns..=groups.len() / 2).contains(&count);
        is_worthwhile.then(|| {
            minima(&problem.grouped(basis.as_ref(), &groups, count), &mut |share| {
                progress(0.7 * share)
            })
        })
    });
    let Some(mut starts) = sketch.filter(|starts| !starts.is_empty()) else {
        return minima(problem, progress).into_iter().next();
    };
    let limit = CLOSE_CALL * starts[0].cost;
    starts.retain(|start| start.cost <= limit);
    starts.dedup_by(|a, b| a.cost - b.cost <= 1e-6 * b.cost);
    let polished = starts.into_iter().enumerate().filter_map(|(rank, start)| {
        progress(0.7 + 0.3 * rank as f64 / STARTS as f64);
        polish(problem, start.point)
    });
    polished.min_by(|a, b| a.cost.total_cmp(&b.cost))
}

/// The bottoms of the grid's best valleys, the lowest first.
fn minima(problem: &Problem<'_>, progress: &mut dyn FnMut(f64)) -> Vec<Solution> {
    let mut scratch = problem.scratch();
    let nodes: usize = problem.axes.iter().map(|axis| axis.points).product();
    let costs: Vec<f64> = (0..nodes)
        .map(|node| {
            progress(0.6 * node as f64 / nodes as f64);
            let fitted = problem.project(&grid_point(&problem.axes, node), &mut scratch);
            fitted.map_or(f64::INFINITY, |(_, cost)| cost)
        })
        .collect();
    let mut valleys: Vec<usize> = (0..nodes)
        .filter(|&node| costs[node].is_finite())
        .filter(|&node| neighbours(&problem.axes, node).all(|other| costs[node] <= costs[other]))
        .collect();
    valleys.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));
    // A plateau counts once.
    valleys.dedup_by(|a, b| costs[*a] - costs[*b] <= 1e-13 * problem.target_square);
    let polished = valleys.iter().take(STARTS).enumerate().filter_map(|(rank, &node)| {
        progress(0.6 + 0.4 * rank as f64 / STARTS as f64);
        polish(problem, grid_point(&problem.axes, node))
    });
    let mut minima: Vec<Solution> = polished.collect();
    minima.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    minima
}

/// Each axis with the node's index along it and the stride between its nodes.
fn indices(axes: &[Axis], node: usize) -> impl Iterator<Item = (Axis, usize, usize)> {
    axes.iter().scan(1, move |stride, &axis| {
        let own = std::mem::replace(stride, *stride * axis.points);
        Some((axis, node / own % axis.points, own))
    })
}

fn grid_point(axes: &[Axis], node: usize) -> Vec<f64> {
    let coordinate = |(axis, index, _): (Axis, usize, usize)| {
        let share = index as f64 / (axis.points - 1) as f64;
        axis.low * (1.0 - share) + axis.high * share
    };
    indices(axes, node).map(coordinate).collect()
}

fn neighbours(axes: &[Axis], node: usize) -> impl Iterator<Item = usize> {
    indices(axes, node).flat_map(move |(axis, index, stride)| {
        let below = (index > 0).then(|| node - stride);
        below.into_iter().chain((index + 1 < axis.points).then_some(node + stride))
    })
}

/// The local minimum near `start`, by Levenberg and Marquardt's method within the bounds.
pub(crate) fn polish(problem: &Problem<'_>, start: Vec<f64>) -> Option<Solution> {
    let mut scratch = problem.scratch();
    let mut best = problem.solve_at(start, &mut scratch)?;
    let mut damping = 1e-4;
    for _ in 0..MAX_ITERATIONS {
        match improve(problem, &best, &mut damping, &mut scratch) {
            Some(better) => best = better,
            None => break,
        }
    }
    Some(best)
}

/// One step downhill, or `None` at the bottom.
fn improve(
    problem: &Problem<'_>,
    current: &Solution,
    damping: &mut f64,
    scratch: &mut [Vec<f64>],
) -> Option<Solution> {
    let axes = &problem.axes;
    let slopes: Vec<_> =
        (0..axes.len()).map(|axis| slope(problem, current, axis, scratch)).collect();
    let gram = gram_of(&slopes);
    let pull: Vec<f64> = slopes.iter().map(|slope| -dot(slope, &current.residuals)).collect();
    let negligible =
        TOLERANCE * current.cost / current.residuals.len() as f64 + 1e-10 * problem.rounding_cost();
    let can_move = |&axis: &usize| {
        let bound = if pull[axis] < 0.0 { axes[axis].low } else { axes[axis].high };
        current.point[axis] != bound && gram[(axis, axis)] > negligible
    };
    let free: Vec<usize> = (0..axes.len()).filter(can_move).collect();
    for _ in 0..MAX_RETREATS {
        let mut damped = gram.clone();
        damped.set_diagonal(&(gram.diagonal() * (1.0 + *damping)));
        let step = solve_subset(&damped, &pull, &free)?;
        let promise = dot(&step, &pull);
        if promise <= negligible {
            return None;
        }
        let longest = step.iter().fold(1.0, |longest: f64, part| longest.max(part.abs()));
        let mut attempt = |stretch: f64| {
            let moved = |k: usize| current.point[k] + stretch * step[k];
            let point = (0..axes.len()).map(|k| moved(k).max(axes[k].low).min(axes[k].high));
            problem.solve_at(point.collect(), scratch).filter(|trial| trial.cost < current.cost)
        };
        let Some(trial) = attempt(1.0 / longest) else {
            *damping = (*damping * 10.0).max(1e-3);
            continue;
        };
        *damping /= 10.0;
        // Large residuals bend the cost in a way that the slopes miss. The parabola through the
        // trial sees it, and saves the many short steps that would follow.
        let stretch = 1.0 / (2.0 - (current.cost - trial.cost) / promise).max(0.25);
        let refined = (longest == 1.0 && (stretch - 1.0).abs() > 0.1).then(|| attempt(stretch));
        return Some(refined.flatten().filter(|other| other.cost < trial.cost).unwrap_or(trial));
    }
    None
}

/// The residuals' derivative along an axis, with the coefficients following.
fn slope(problem: &Problem<'_>, at: &Solution, axis: usize, scratch: &mut [Vec<f64>]) -> Vec<f64> {
    let (probe, step) = problem.probe(&at.point, axis);
    let Some(Solution { residuals: mut slope, .. }) = problem.solve_at(probe, scratch) else {
        return vec![0.0; at.residuals.len()];
    };
    add_multiple(&mut slope, -1.0, &at.residuals);
    slope.iter_mut().for_each(|change| *change *= step.recip());
    slope
}
