// The laws as branch-free loops that the compiler vectorises, exp included. They have no guards
// for range, NaN or lift-off.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

// These two mirror src/workload.rs.
enum Kind { VISCOUS, COULOMB, STRIBECK, DAHL, LUGRE };

template <class T> struct Parameters {
    T kinetic[3], breakaway[3];
    T transition_velocity, stribeck_velocity, viscous, stiffness, damping, dt;
};

template <class T> struct Slices {
    const T *velocity[3], *loads;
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

template <class T, int N, Kind KIND>
[[gnu::noinline]] void loop(const Parameters<T> &parameters, const Slices<T> &slices) {
    const Parameters<T> p = parameters;
    const Slices<T> s = slices;
#pragma GCC ivdep
    for (std::size_t i = 0; i < s.count; ++i) contact<T, N, KIND>(p, s, i);
}

template <class T, int N> void by_kind(Kind kind, const Parameters<T> &p, const Slices<T> &s) {
    switch (kind) {
    case VISCOUS: return loop<T, N, VISCOUS>(p, s);
    case COULOMB: return loop<T, N, COULOMB>(p, s);
    case STRIBECK: return loop<T, N, STRIBECK>(p, s);
    case DAHL: return loop<T, N, DAHL>(p, s);
    case LUGRE: return loop<T, N, LUGRE>(p, s);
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
