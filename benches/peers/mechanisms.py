"""Mechanisms as a careful SciPy user writes them: `solve_ivp` between events, on plain floats."""

import itertools
import math

import numpy as np
from scipy.integrate import solve_ivp


def terminal(function, direction):
    function.terminal, function.direction = True, direction
    return function


def den_hartog(method, tolerance, level, ratio, duration):
    """The position and velocity at the end, under the force sin(ratio·t) − x."""

    def force(t, y):
        return math.sin(ratio * t) - y[0]

    time, y, direction = 0.0, [0.0, 0.0], 0.0
    options = dict(method=method, rtol=tolerance, atol=tolerance)
    while True:
        if direction:
            stop = terminal(lambda t, y: direction * y[1] + 1e-13, -1)
            run = solve_ivp(
                lambda t, y: (y[1], force(t, y) - direction * level), (time, duration), y, events=stop, **options
            )
        else:
            # Nothing moves, so only a limit on the step keeps it from passing the breakaway.
            start = terminal(lambda t, y: abs(force(t, y)) - level, 1)
            run = solve_ivp(lambda t, y: (0.0, 0.0), (time, duration), y, events=start, max_step=0.3 / ratio, **options)
        time, y = run.t[-1], run.y[:, -1].tolist()
        if run.status == 0:
            return y
        y[1], push = 0.0, force(time, y)
        direction = math.copysign(1.0, push) if not direction or abs(push) > level else 0.0


def clutches(method, tolerance):
    """The four speeds at 1.5 s of the `coupled_clutches` example."""
    rows = np.array([[-1.0, 1, 0, 0], [0, -1, 1, 0], [0, 0, -1, 1]])

    def loads(t, stage):
        return np.array([max(20 * math.cos(0.4 * math.pi * t), 0.0), 20.0 * (stage > 0), 20.0 * (stage > 1)])

    def equations(modes, stage):
        """The accelerations and torques. A mode is a clutch's direction of slip, 0 if stuck."""
        stuck = modes == 0
        holding = -np.linalg.pinv(rows[stuck].T) if stuck.any() else None

        def evaluate(t):
            torques = -0.5 * modes * loads(t, stage)
            total = torques @ rows
            total[0] += 10 * math.sin(10 * math.pi * t)
            if holding is not None:
                torques[stuck] = holding @ total
                total += torques[stuck] @ rows[stuck]
            return total, torques

        return evaluate

    def choose(t, speeds, stage):
        slips, limits = rows @ speeds, 0.55 * loads(t, stage)
        options = [(0, 1, -1) if abs(slip) < 1e-9 else (np.sign(slip),) for slip in slips]
        for modes in sorted(itertools.product(*options), key=np.count_nonzero):
            modes = np.array(modes, float)
            accelerations, torques = equations(modes, stage)(t)
            onward = modes * (rows @ accelerations)
            fits = np.where(modes == 0, (abs(torques) <= limits) & (limits > 0), (abs(slips) >= 1e-9) | (onward >= 0))
            if fits.all():
                return modes

    time, speeds = 0.0, np.array([10.0, 0, 0, 0])
    # The first load reaches zero at 1.25 s.
    for stage, end in enumerate([0.4, 0.9, 1.25, 1.5]):
        while time < end:
            modes = choose(time, speeds, stage)
            evaluate = equations(modes, stage)

            def event(i):
                if modes[i]:
                    return terminal(lambda t, y: modes[i] * (y[i + 1] - y[i]) + 1e-12, -1)
                return terminal(lambda t, y: 0.55 * loads(t, stage)[i] + 1e-11 - abs(evaluate(t)[1][i]), -1)

            events = [event(i) for i in range(3) if loads(time + 1e-9, stage)[i] > 0]
            options = dict(method=method, rtol=tolerance, atol=tolerance, events=events, max_step=0.05)
            run = solve_ivp(lambda t, y: evaluate(t)[0], (time, end), speeds, **options)
            time, speeds = run.t[-1], run.y[:, -1]
    return speeds
