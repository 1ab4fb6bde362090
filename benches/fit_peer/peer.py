"""The same global search in SciPy: the same bounds and grid, non-negative least squares at each
node, and a bounded polish of the three best valleys. It evaluates the grid on every row, where
ours groups rows of nearly equal speed, and it stops at the parameters, where ours writes a report.

Usage: peer.py CASES.json...  (one file for each round of our timings; the best time counts)
"""

import json
import math
import sys
import time
import warnings

import numpy as np
import scipy
from scipy.integrate import odeint
from scipy.ndimage import generate_binary_structure, minimum_filter
from scipy.optimize import least_squares, nnls


def axis(low, high, per_decade):
    points = max(math.ceil(math.log10(high / low) * per_decade), 1) + 1
    return np.linspace(math.log(low), math.log(high), points)


def search(columns, effort, axes, **settings):
    def solve(point):
        matrix = np.column_stack(columns(*np.exp(point)))
        coefficients, _ = nnls(matrix, effort)
        return coefficients, matrix @ coefficients - effort

    nodes = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    costs = np.apply_along_axis(lambda node: nnls(np.column_stack(columns(*np.exp(node))), effort)[1], -1, nodes)
    is_valley = costs == minimum_filter(costs, footprint=generate_binary_structure(len(axes), 1))
    _, distinct = np.unique(costs[is_valley].round(10), return_index=True)
    bounds = [a[0] for a in axes], [a[-1] for a in axes]
    starts = nodes[is_valley][distinct[:3]]
    polished = [least_squares(lambda p: solve(p)[1], start, bounds=bounds, **settings) for start in starts]
    best = min(polished, key=lambda result: result.cost)
    coefficients, residuals = solve(best.x)
    return coefficients, np.exp(best.x), math.sqrt(np.mean(residuals**2))


def stribeck_velocities(velocity, per_decade):
    speeds = np.abs(velocity[velocity != 0])
    rank = min(len(speeds) // 100, 10)
    return axis(np.partition(speeds, rank)[rank] / 2, speeds.max() * 2, per_decade)


def reaches(travel, per_decade):
    return axis(np.abs(travel).mean() / 1000, np.ptp(np.cumsum(travel)) * 10, per_decade)


def bristle_levels(steady, travel, reach):
    """The exact step. Only the recurrence itself is a Python loop; NumPy does the rest."""
    left = np.exp(-np.abs(travel / (reach * steady)))
    level, levels = 0.0, []
    for factor, gain in zip(left.tolist(), (steady * (1 - left)).tolist()):
        level = level * factor + gain
        levels.append(level)
    return np.array(levels)


def travels(times, velocity):
    return velocity * np.diff(times, prepend=times[0])


def stribeck(_, velocity, effort):
    sign = np.sign(velocity)
    columns = lambda knee: [sign * np.exp(-((velocity / knee) ** 2)), sign, velocity]
    (drop, kinetic, viscous), (knee,), rmse = search(columns, effort, [stribeck_velocities(velocity, 6)])
    return dict(breakaway=kinetic + drop, kinetic=kinetic, viscous=viscous, stribeck_velocity=knee), rmse


def dahl(times, velocity, effort):
    travel, sign = travels(times, velocity), np.copysign(1.0, velocity)
    columns = lambda reach: [bristle_levels(sign, travel, reach), velocity]
    (kinetic, viscous), (reach,), rmse = search(columns, effort, [reaches(travel, 3)])
    return dict(kinetic=kinetic, viscous=viscous, stiffness=kinetic / reach), rmse


def lugre(times, velocity, effort):
    travel = travels(times, velocity)

    def columns(reach, ratio, knee):
        steady = np.copysign(1 + (ratio - 1) * np.exp(-((velocity / knee) ** 2)), velocity)
        levels = bristle_levels(steady, travel, reach)
        return [levels, velocity * (1 - levels / steady), velocity]

    axes = [reaches(travel, 1.5), axis(1, 8, 4), stribeck_velocities(velocity, 1.5)]
    (kinetic, damping, viscous), (reach, ratio, knee), rmse = search(columns, effort, axes)
    curve = dict(breakaway=kinetic * ratio, kinetic=kinetic, viscous=viscous, stribeck_velocity=knee)
    return curve | dict(stiffness=kinetic / reach, bristle_damping=damping), rmse


def rate_state(times, velocity, friction):
    """The velocity step is given. The level and trend have no bound, so they are projected out."""
    before, after, is_after = velocity[0], velocity[-1], times >= 0
    lines = np.column_stack([np.ones_like(times), times * velocity])
    basis, _ = np.linalg.qr(lines)
    detrended = lambda values: values - basis @ (basis.T @ values)

    def response(effect, stiffness, distance):
        ratio = math.sinh(math.log(effect))

        def rates(y, _):
            speed = math.exp(min(y[0] - ratio * y[1], 30))
            return stiffness * (after / before - speed), math.exp(min(-y[1], 30)) - speed

        change = np.zeros_like(times)
        with warnings.catch_warnings(action="ignore"):
            y, report = odeint(rates, [0, 0], times[is_after] * before / distance, rtol=1e-7, atol=1e-7, full_output=True)
        if report["message"] == "Integration successful.":
            change[is_after] = y[:, 0]
        return change

    slip = after * times[-1]
    axes = [np.linspace(math.asinh(-3), math.asinh(12), 7), axis(0.03, 1000, 1), axis(slip / 3000, slip, 1.5)]
    (a,), point, rmse = search(lambda *p: [detrended(response(*p))], detrended(friction), axes, diff_step=1e-4)
    level, trend = np.linalg.lstsq(lines, friction - a * response(*point))[0]
    law = dict(direct_effect=a, evolution_effect=a * math.sinh(math.log(point[0])), slip_distance=point[2])
    return law | dict(stiffness=a * point[1] / point[2], reference_friction=level, trend=trend), rmse


def best_time(run):
    times = []
    while len(times) < 3 or sum(times) < 1:
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return result, min(times)


def main():
    print(f"SciPy {scipy.__version__}, NumPy {np.__version__}")
    print(f"{'model':<11}{'samples':>8}{'ours, ms':>11}{'SciPy, ms':>11}{'ratio':>7}   largest difference")
    agrees = True
    for rounds in zip(*(json.load(open(path)) for path in sys.argv[1:])):
        case, ours = rounds[0], min(each["seconds"] for each in rounds)
        times, velocity, effort = (np.array(case[name]) for name in ("time", "velocity", "effort"))
        fit = {"stribeck": stribeck, "dahl": dahl, "lugre": lugre, "rate-state": rate_state}[case["model"]]
        (parameters, rmse), theirs = best_time(lambda: fit(times, velocity, effort))
        pairs = [(parameters[name], value) for name, value in case["parameters"].items()] + [(rmse, case["rmse"])]
        difference = max(abs(a - b) / max(abs(a), abs(b), 1e-300) for a, b in pairs)
        agrees &= difference < 1e-3
        print(f"{case['model']:<11}{len(effort):>8}{1e3 * ours:>11.3f}{1e3 * theirs:>11.1f}{theirs / ours:>7.1f}   {difference:.0e}")
    sys.exit(0 if agrees else "the results differ by more than 0.1 %")


if __name__ == "__main__":
    main()
