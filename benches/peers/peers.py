"""The NumPy and SciPy peers. Reads a command per line and answers each with a line of numbers."""

import functools
import math
import sys
import time

import numpy as np
from scipy.integrate import solve_ivp

import mechanisms


def batch(kind, parameters, v, loads, applied, masses):
    """A function that returns the forces for velocities of shape (axes, contacts)."""
    axes = len(v)
    kinetic, breakaway = parameters[:axes, None], parameters[3 : 3 + axes, None]
    transition, stribeck, viscous, stiffness, damping, dt = parameters[6:]
    drop, tiny = breakaway - kinetic, np.finfo(v.dtype).tiny
    z, out = np.zeros_like(v), np.empty_like(v)

    def squares(x):
        return np.square(x[0]) if axes == 1 else np.einsum("ij,ij->j", x, x)

    def levels(speed2):
        k = drop * np.exp(speed2 * (-1 / stribeck**2))
        k += kinetic
        return k

    def dry(k, speed2=None):
        if axes == 1:
            np.multiply(v, -1 / transition, out=out)
            np.clip(out, -1, 1, out=out)
            np.multiply(out, k, out=out)
            return np.multiply(out, loads, out=out)
        slip = k * v
        scale = (squares(v) if speed2 is None else speed2) * (1 / transition**2)
        np.minimum(scale, 1, out=scale)
        scale /= squares(slip) + tiny
        np.sqrt(scale, out=scale)
        scale *= loads
        slip *= -k
        return np.multiply(slip, scale, out=out)

    def bristles(k, damped):
        if axes == 1:
            rate, steady = np.abs(v) * (stiffness / k), np.copysign(k / stiffness, v)
        else:
            rate = np.sqrt(squares(k * v) + tiny) * (stiffness / (k * k))
            steady = v / rate
        gap = z - steady
        gap *= np.exp(rate * -dt)
        np.add(steady, gap, out=z)
        np.multiply(z, -stiffness, out=out)
        if damped:
            gap *= rate
            gap *= damping
            np.add(out, gap, out=out)
        return np.multiply(out, loads, out=out)

    def stribeck_viscous():
        speed2 = squares(v)
        return np.subtract(dry(levels(speed2), speed2), viscous * v, out=out)

    def clamp_to_ball(x, radius):
        if axes == 1:
            return np.clip(x, -radius, radius, out=out)
        return np.multiply(x, np.minimum(radius / np.sqrt(squares(x) + tiny), 1), out=out)

    def elastic():
        np.subtract(z, stiffness * dt * v, out=z)
        np.copyto(z, clamp_to_ball(z, kinetic[0] * loads))
        return out

    def sticking(drops):
        inertia, limit = masses * (1 / dt), kinetic[0] * loads
        demand = v * inertia
        demand += applied
        if drops:
            grip = breakaway[0] * loads
            holds = (np.einsum("ij,ij->j", v, demand) <= 0) & (squares(applied) <= grip * grip)
            limit = np.where(holds, grip, limit)
        demand -= clamp_to_ball(demand, limit)
        np.divide(demand, inertia, out=v)
        return np.negative(out, out=out)

    return {
        "Elastic": elastic,
        "Sticking": lambda: sticking(False),
        "Breakaway": lambda: sticking(True),
        "Viscous": lambda: np.multiply(v, -viscous, out=out),
        "Coulomb": lambda: dry(kinetic),
        "Stribeck": stribeck_viscous,
        "Dahl": lambda: bristles(kinetic, False),
        "LuGre": lambda: np.subtract(bristles(levels(squares(v)), True), viscous * v, out=out),
    }[kind]


def lugre_block(tolerance, scales, times):
    """The classic LuGre spring-block, as in src/lugre_block.rs: a function giving positions."""
    sigma0, sigma1, sigma2, spring, drive = 1e5, math.sqrt(1e5), 0.4, 2.0, 0.1

    def rates(t, y):
        x, v, z = y.tolist()
        dz = v - sigma0 * abs(v) * z / (1 + 0.5 * math.exp(-1e6 * v * v))
        return v, spring * (drive * t - x) - sigma0 * z - sigma1 * dz - sigma2 * v, dz

    def jacobian(_, y):
        _, v, z = y.tolist()
        drop = 0.5 * math.exp(-1e6 * v * v)
        level = 1 + drop
        by_z = -sigma0 * abs(v) / level
        by_v = 1 - sigma0 * z / level * (math.copysign(1, v) + 2e6 * v * abs(v) * drop / level)
        return [[0, 1, 0], [-spring, -sigma1 * by_v - sigma2, -sigma0 - sigma1 * by_z], [0, by_v, by_z]]

    options = dict(t_eval=times, jac=jacobian, rtol=tolerance, atol=tolerance * np.array(scales))
    return lambda: solve_ivp(rates, (0, times[-1]), [0, 0, 0], "LSODA", **options).y[0]


def main():
    work = None
    for line in sys.stdin:
        command, *words = line.split()
        if command == "batch":
            kind, dtype, axes, path = words[0], words[1], int(words[2]), " ".join(words[3:])
            data = np.fromfile(path, {"f32": np.float32, "f64": np.float64}[dtype])
            v, (loads,), applied, (masses,) = np.split(data[12:].reshape(2 * axes + 2, -1), [axes, axes + 1, -1])
            work = batch(kind, data[:12], v.copy(), loads.copy(), applied.copy(), masses.copy())
            work()
            answer = work().ravel().tolist()
        elif command == "lugre":
            numbers = [float(word) for word in words]
            work = lugre_block(numbers[0], numbers[1:4], numbers[4:])
            answer = np.ravel(work()).tolist()
        elif command in ("den_hartog", "clutches"):
            work = functools.partial(getattr(mechanisms, command), words[0], *map(float, words[1:]))
            answer = np.ravel(work()).tolist()
        elif command == "time":
            answer = []
            for _ in range(int(words[0])):
                start = time.perf_counter()
                work()
                answer.append(time.perf_counter() - start)
        else:
            raise ValueError(f"unknown command {command!r}")
        print(*answer, flush=True)


if __name__ == "__main__":
    main()
