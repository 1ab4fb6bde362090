// The laws as branch-free loops that the compiler vectorises, exp included. They have no guards
// for range, NaN or lift-off.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

// These two mirror src/workload.rs.
enum Kind { VISCOUS, COULOMB, STRIBECK, DAHL, LUGRE, ELASTIC, STICKING, BREAKAWAY };

template <class T> struct Parameters {
    T kinetic[3], breakaway[3];
    T transition_velocity, stribeck_velocity, viscous, stiffness, damping, dt;
};

template <class T> struct Slices {
    const T *velocity[3], *loads, *applied[3], *masses;
    T *state[3], *out[3];
    std::size_t count;
};

template <class T, int N, Kind KIND>
[[gnu::always_inline]] inline void contact(const Parameters<T> &p, const Slices<T> &s, std::size_t i) {
    constexpr bool falls = KIND == STRIBECK || KIND == LUGRE;
    const T load = s.loads[i];
    T v[N], k[N], speed2 = 0, slip2 = 0;
    for (int a = 0; a < N; ++a) {
        v[a] = s.velocity[a][i];
        speed2 += v[a] * v[a];
    }
    const T left = falls ? std::exp(-speed2 / (p.stribeck_velocity * p.stribeck_velocity)) : 0;
    for (int a = 0; a < N; ++a) {
        k[a] = p.kinetic[a] + (p.breakaway[a] - p.kinetic[a]) * left;
        slip2 += k[a] * v[a] * k[a] * v[a];
    }
    const T slip = std::sqrt(slip2 + std::numeric_limits<T>::min());
    const T ramp = std::min(T(1), std::sqrt(speed2) / p.transition_velocity);
#pragma GCC unroll 3
    for (int a = 0; a < N; ++a) {
        T level = 0;
        if constexpr (KIND == COULOMB || KIND == STRIBECK) {
            level = N == 1 ? k[a] * std::min(T(1), std::max(T(-1), v[a] / p.transition_velocity))
                           : k[a] * k[a] * v[a] * (ramp / slip);
        } else if constexpr (KIND == DAHL || KIND == LUGRE) {
            const T rate = p.stiffness * (N == 1 ? std::abs(v[a]) / k[a] : slip / (k[a] * k[a]));
            const T steady = (N == 1 ? std::copysign(k[a], v[a]) : k[a] * k[a] * v[a] / slip) / p.stiffness;
            const T gap = (s.state[a][i] - steady) * std::exp(-rate * p.dt);
            s.state[a][i] = steady + gap;
            level = p.stiffness * (steady + gap) - (KIND == LUGRE ? p.damping * rate * gap : 0);
        }
        s.out[a][i] = -load * level - (falls || KIND == VISCOUS ? p.viscous * v[a] : 0);
    }
}

template <class T, int N> [[gnu::always_inline]] inline void clamp_to_ball(T (&x)[N], T radius) {
    if constexpr (N == 1) {
        x[0] = std::min(radius, std::max(-radius, x[0]));
    } else {
        T square = std::numeric_limits<T>::min();
        for (int a = 0; a < N; ++a) square += x[a] * x[a];
        const T share = std::min(T(1), radius / std::sqrt(square));
        for (int a = 0; a < N; ++a) x[a] *= share;
    }
}

template <class T, int N>
[[gnu::always_inline]] inline void elastic(const Parameters<T> &p, const Slices<T> &s, std::size_t i) {
    T spring[N];
    for (int a = 0; a < N; ++a) spring[a] = s.state[a][i] - p.stiffness * p.dt * s.velocity[a][i];
    clamp_to_ball(spring, p.kinetic[0] * s.loads[i]);
    for (int a = 0; a < N; ++a) s.out[a][i] = s.state[a][i] = spring[a];
}

// The state is the velocity. Friction is the force that would stop the mass, clamped to the limit.
template <class T, int N, bool DROPS>
[[gnu::always_inline]] inline void sticking(const Parameters<T> &p, const Slices<T> &s, std::size_t i) {
    const T mass = s.masses[i], load = s.loads[i], grip = p.breakaway[0] * load;
    T demand[N], effort[N], along = 0, push2 = 0;
    for (int a = 0; a < N; ++a) {
        const T v = s.state[a][i], applied = s.applied[a][i];
        effort[a] = demand[a] = applied + v * (mass / p.dt);
        along += v * demand[a];
        push2 += applied * applied;
    }
    const bool holds = DROPS & (along <= 0) & (push2 <= grip * grip);
    clamp_to_ball(effort, holds ? grip : p.kinetic[0] * load);
    const T mobility = p.dt / mass;
    for (int a = 0; a < N; ++a) {
        s.state[a][i] = (demand[a] - effort[a]) * mobility;
        s.out[a][i] = -effort[a];
    }
}

template <class T, int N, Kind KIND>
[[gnu::noinline]] void loop(const Parameters<T> &parameters, const Slices<T> &slices) {
    const Parameters<T> p = parameters;
    const Slices<T> s = slices;
#pragma GCC ivdep
    for (std::size_t i = 0; i < s.count; ++i) {
        if constexpr (KIND == ELASTIC) {
            elastic<T, N>(p, s, i);
        } else if constexpr (KIND == STICKING || KIND == BREAKAWAY) {
            sticking<T, N, KIND == BREAKAWAY>(p, s, i);
        } else {
            contact<T, N, KIND>(p, s, i);
        }
    }
}

template <class T, int N> void by_kind(Kind kind, const Parameters<T> &p, const Slices<T> &s) {
    switch (kind) {
    case VISCOUS: return loop<T, N, VISCOUS>(p, s);
    case COULOMB: return loop<T, N, COULOMB>(p, s);
    case STRIBECK: return loop<T, N, STRIBECK>(p, s);
    case DAHL: return loop<T, N, DAHL>(p, s);
    case LUGRE: return loop<T, N, LUGRE>(p, s);
    case ELASTIC: return loop<T, N, ELASTIC>(p, s);
    case STICKING: return loop<T, N, STICKING>(p, s);
    case BREAKAWAY: return loop<T, N, BREAKAWAY>(p, s);
    }
}

template <class T> void by_axes(Kind kind, int axes, const Parameters<T> &p, const Slices<T> &s) {
    (axes == 1 ? by_kind<T, 1> : axes == 2 ? by_kind<T, 2> : by_kind<T, 3>)(kind, p, s);
}

extern "C" void run_f32(Kind kind, int axes, const Parameters<float> *p, const Slices<float> *s) {
    by_axes(kind, axes, *p, *s);
}

extern "C" void run_f64(Kind kind, int axes, const Parameters<double> *p, const Slices<double> *s) {
    by_axes(kind, axes, *p, *s);
}

// The columns are in the order of ../grain_scene/mod.rs.
template <class T> void grains(const T *const *given, T *const *written, std::size_t count, T dt) {
    const T *in[11];
    T *out[9];
    std::copy_n(given, 11, in);
    std::copy_n(written, 9, out);
#pragma GCC ivdep
    for (std::size_t i = 0; i < count; ++i) {
        T n[3], slip[3], carried[3], spring[3], force[3], closeness = 1, tilt = 0, approach = 0;
        for (int a = 0; a < 3; ++a) {
            n[a] = in[a][i];
            closeness += out[3 + a][i] * n[a];
            tilt += out[a][i] * n[a];
            approach += in[3 + a][i] * n[a];
        }
        for (int a = 0; a < 3; ++a) {
            carried[a] = out[a][i] - tilt / closeness * (out[3 + a][i] + n[a]);
            slip[a] = in[3 + a][i] - approach * n[a];
        }
        const T half = in[6][i] * dt / 2, sine = 2 * half / (1 + half * half);
        const T limit = in[7][i] * in[8][i], elastic = in[9][i] * dt, impedance = elastic + in[10][i];
#pragma GCC unroll 3
        for (int a = 0; a < 3; ++a) {
            const int b = (a + 1) % 3, c = (a + 2) % 3;
            spring[a] = carried[a] + sine * (n[b] * carried[c] - n[c] * carried[b] - half * carried[a]);
            force[a] = spring[a] - impedance * slip[a];
        }
        clamp_to_ball(force, limit);
        for (int a = 0; a < 3; ++a) spring[a] += elastic / impedance * (force[a] - spring[a]);
        clamp_to_ball(spring, limit);
#pragma GCC unroll 3
        for (int a = 0; a < 3; ++a) {
            out[a][i] = spring[a];
            out[3 + a][i] = n[a];
            out[6 + a][i] = force[a];
        }
    }
}

extern "C" void grains_f32(const float *const *given, float *const *written, std::size_t count, float dt) {
    grains(given, written, count, dt);
}

extern "C" void grains_f64(const double *const *given, double *const *written, std::size_t count, double dt) {
    grains(given, written, count, dt);
}
