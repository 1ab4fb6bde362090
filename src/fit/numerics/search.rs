//! Finds the global minimum of a separable problem by a grid search, and then a *polish*
//! (Levenberg-Marquardt) of the grid's best local minima.

use super::linear::{Column, NormalEquations};
use super::separable::{Coordinate, Problem, Slopes, Solution};

/// The number of the grid's local minima that are polished. The lowest node need not lie in the
/// basin of the global minimum.
const STARTS: usize = 3;

/// The fewest groups of rows per unknown for which the search runs on group means. Fewer would not
/// represent the rows.
const GROUPS_PER_UNKNOWN: usize = 8;

/// Grouping may change the order of minima, so all within this ratio of the best cost are kept.
const CLOSE_COST_RATIO: f64 = 2.0;

/// Polished minima whose costs differ by less than this share are the same minimum.
const SAME_MINIMUM: f64 = 1e-6;

/// A grid cost is ‖y‖² less a sum, so a difference below this share of ‖y‖² is cancellation noise.
const GRID_COST_ROUNDING: f64 = 1e-13;

/// How far inside a bound [`off_bound`] restarts, in grid spacings: far enough for the other
/// coordinates to have an effect, and near enough for the polished ones to stay right.
const INSIDE_BOUND: f64 = 0.25;

/// Limits on the steps of a polish, and on the tries of one step, so that neither can run forever.
const MAX_STEPS: usize = 60;
const MAX_TRIES: usize = 12;

/// The initial damping is so low that the first step is nearly Gauss-Newton. A failed try raises
/// the damping to at least this and multiplies it by the factor. A good try divides it.
const FIRST_DAMPING: f64 = 1e-4;
const DAMPING_FACTOR: f64 = 10.0;

/// A line search lengthens a step by at most this factor, since a flat parabola has no minimum.
const MAX_STRETCH: f64 = 4.0;

/// The line search skips a change of step length below this share, which would add under 1 % to the
/// fall in cost.
const LEAST_STRETCH: f64 = 0.1;

/// The polish ends when the predicted fall in cost is below this share of the mean squared
/// residual. The step is then a thousandth of a standard error.
const TOLERANCE: f64 = 1e-6;

/// Exact data have no standard error, so the polish also ends at this share of the rounding cost.
const EXACT_TOLERANCE: f64 = 1e-10;

/// A callback that is told a rough share of the work done, from 0 to 1.
pub(crate) type Progress<'a> = &'a mut dyn FnMut(f64);

/// The best solution within the bounds, or `None` if the basis exists nowhere on the grid.
pub(crate) fn minimise(problem: &Problem, progress: Progress<'_>) -> Option<Solution> {
    let of_groups = problem.basis.grouped().and_then(|(basis, groups)| {
        let count = groups.iter().max()? + 1;
        // Grouping is worthwhile only if it at least halves the rows.
        let worthwhile = GROUPS_PER_UNKNOWN * problem.unknowns.names.len()..=groups.len() / 2;
        let mut progress = |share| progress(0.7 * share);
        worthwhile
            .contains(&count)
            .then(|| minima(&problem.grouped(basis, &groups, count), &mut progress))
    });
    let Some(mut starts) = of_groups.filter(|starts| !starts.is_empty()) else {
        return minima(problem, progress).into_iter().next();
    };
    let limit = CLOSE_COST_RATIO * starts[0].cost;
    starts.retain(|start| start.cost <= limit);
    starts.dedup_by(|a, b| a.cost - b.cost <= SAME_MINIMUM * b.cost);
    // A solution holds several full columns, so keep only the point while comparing minima.
    let mut best = (f64::INFINITY, starts[0].point.clone());
    for (rank, start) in starts.iter().enumerate().filter(|_| starts.len() > 1) {
        progress(0.7 + 0.3 * rank as f64 / starts.len() as f64);
        if let Some(found) = polish(problem, &start.point).filter(|found| found.cost < best.0) {
            best = (found.cost, found.point);
        }
    }
    polish(problem, &best.1)
}

/// The grid's best local minima after polishing, the lowest first.
fn minima(problem: &Problem, progress: Progress<'_>) -> Vec<Solution> {
    let (grid, mut scratch) = (&problem.unknowns.coordinates, problem.scratch());
    let nodes: usize = grid.iter().map(|coordinate| coordinate.nodes).product();
    let cost_at = |node: usize| {
        progress(0.6 * node as f64 / nodes as f64);
        let fitted = problem.project(&grid_point(grid, node), &mut scratch);
        fitted.map_or(f64::INFINITY, |(_, cost)| cost)
    };
    let costs: Vec<f64> = (0..nodes).map(cost_at).collect();
    let mut valleys: Vec<usize> = (0..nodes)
        .filter(|&node| costs[node].is_finite())
        .filter(|&node| neighbours(grid, node).all(|other| costs[node] <= costs[other]))
        .collect();
    valleys.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));
    // Every node of a flat region is a local minimum, but the region should count only once.
    valleys.dedup_by(|a, b| costs[*a] - costs[*b] <= GRID_COST_ROUNDING * problem.target_square());
    let starts = valleys.iter().take(STARTS).map(|&node| grid_point(grid, node)).collect();
    let mut minima = polish_each(problem, starts, &mut |share| progress(0.6 + 0.4 * share));
    if let Some(better) = minima.first().and_then(|best| off_bound(problem, best, &mut scratch)) {
        minima.insert(0, better);
    }
    minima
}

/// A lower minimum just inside a bound on which `best` lies.
///
/// On a bound another coordinate may have no effect, as the Stribeck velocity has none without a
/// peak. The polish then cannot see the way down, so that coordinate's nodes are tried one by one.
fn off_bound(problem: &Problem, best: &Solution, scratch: &mut [Column]) -> Option<Solution> {
    let (grid, mut trials) = (&problem.unknowns.coordinates, Vec::new());
    for (held, bounds) in grid.iter().enumerate().filter(|&(k, own)| best.point[k] == own.low) {
        for (moved, other) in grid.iter().enumerate().filter(|&(k, _)| k != held) {
            for node in 0..other.nodes {
                let mut point = best.point.clone();
                (point[held], point[moved]) = (bounds.at(INSIDE_BOUND), other.at(node as f64));
                trials.extend(problem.project(&point, scratch).map(|(_, cost)| (cost, point)));
            }
        }
    }
    let (_, start) = trials.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
    polish(problem, &start).filter(|other| other.cost < best.cost)
}

/// The local minimum near each start, the lowest first.
fn polish_each(problem: &Problem, starts: Vec<Vec<f64>>, progress: Progress<'_>) -> Vec<Solution> {
    let mut minima = Vec::new();
    for (rank, start) in starts.into_iter().enumerate() {
        progress(rank as f64 / STARTS as f64);
        minima.extend(polish(problem, &start));
    }
    minima.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    minima
}

/// Each coordinate, with the node's index along it and the stride between its nodes.
fn indices(grid: &[Coordinate], node: usize) -> impl Iterator<Item = (&Coordinate, usize, usize)> {
    grid.iter().scan(1, move |stride, coordinate| {
        let own = std::mem::replace(stride, *stride * coordinate.nodes);
        Some((coordinate, node / own % coordinate.nodes, own))
    })
}

fn grid_point(grid: &[Coordinate], node: usize) -> Vec<f64> {
    indices(grid, node).map(|(coordinate, index, _)| coordinate.at(index as f64)).collect()
}

fn neighbours(grid: &[Coordinate], node: usize) -> impl Iterator<Item = usize> {
    indices(grid, node).flat_map(move |(coordinate, index, stride)| {
        let below = (index > 0).then(|| node - stride);
        below.into_iter().chain((index + 1 < coordinate.nodes).then_some(node + stride))
    })
}

/// The local minimum near `start`, by Levenberg and Marquardt's method within the bounds.
pub(crate) fn polish(problem: &Problem, start: &[f64]) -> Option<Solution> {
    Some(descend(problem, problem.solution_at(start)?))
}

/// [`polish`] from a start that is solved already.
pub(crate) fn descend(problem: &Problem, mut best: Solution) -> Solution {
    let mut damping = FIRST_DAMPING;
    for _ in 0..MAX_STEPS {
        let Slopes { held, refitted } = problem.slopes(&best);
        let equations = NormalEquations::new(&refitted, &best.residuals);
        // Free these columns, so that the trial steps can reuse their memory.
        drop(refitted);
        match improve(problem, &best, &equations, &mut damping) {
            Some(better) => best = better,
            None => {
                best.slopes = held.into();
                break;
            }
        }
    }
    best
}

/// One step downhill, given the normal equations of the slopes, or `None` at the minimum.
fn improve(
    problem: &Problem,
    current: &Solution,
    equations: &NormalEquations,
    damping: &mut f64,
) -> Option<Solution> {
    let Solution { point, residuals, cost, .. } = current;
    let bounds = &problem.unknowns.coordinates;
    let NormalEquations { gram, moment: descent } = equations;
    let negligible =
        TOLERANCE * cost / residuals.len() as f64 + EXACT_TOLERANCE * problem.rounding_cost();
    let can_move = |&k: &usize| {
        let bound = if descent[k] < 0.0 { bounds[k].low } else { bounds[k].high };
        point[k] != bound && gram[(k, k)] > negligible
    };
    let free: Vec<usize> = (0..point.len()).filter(can_move).collect();
    for _ in 0..MAX_TRIES {
        let mut damped = equations.clone();
        damped.gram.set_diagonal(&(gram.diagonal() * (1.0 + *damping)));
        let step = damped.solve_subset(&free, 0.0)?;
        let predicted_fall = step.dot(descent);
        if predicted_fall <= negligible {
            return None;
        }
        // No coordinate moves by more than 1, which is already a large change.
        let longest = step.iter().fold(1.0, |longest: f64, part| longest.max(part.abs()));
        let attempt = |stretch: f64| {
            let moved: Vec<f64> = point.iter().zip(&step).map(|(x, dx)| x + stretch * dx).collect();
            problem.solution_at(&moved).filter(|trial| trial.cost < *cost)
        };
        let Some(trial) = attempt(1.0 / longest) else {
            *damping = damping.max(FIRST_DAMPING) * DAMPING_FACTOR;
            continue;
        };
        *damping /= DAMPING_FACTOR;
        // Large residuals give the cost a curvature that Gauss-Newton misses. A parabola through
        // the trial captures it, so try its minimum too, which saves many short steps.
        let stretch = (2.0 - (cost - trial.cost) / predicted_fall).max(1.0 / MAX_STRETCH).recip();
        if longest != 1.0 || (stretch - 1.0).abs() <= LEAST_STRETCH {
            return Some(trial);
        }
        // The trial seldom wins, so it is freed here and solved again if it does.
        let trial_cost = trial.cost;
        drop(trial);
        return attempt(stretch).filter(|other| other.cost < trial_cost).or_else(|| attempt(1.0));
    }
    None
}
