//! `approx` comparisons for results, for the `approx` feature.
//!
//! Numbers are compared one by one, and flags and lengths must be equal.

use approx::{AbsDiffEq, RelativeEq};

use crate::Impulse;

impl<V: AbsDiffEq<Epsilon: Copy>> AbsDiffEq for Impulse<V> {
    type Epsilon = V::Epsilon;

    fn default_epsilon() -> V::Epsilon {
        V::default_epsilon()
    }

    fn abs_diff_eq(&self, other: &Self, epsilon: V::Epsilon) -> bool {
        self.stuck == other.stuck
            && self.impulse.abs_diff_eq(&other.impulse, epsilon)
            && self.velocity.abs_diff_eq(&other.velocity, epsilon)
    }
}

impl<V: RelativeEq<Epsilon: Copy>> RelativeEq for Impulse<V> {
    fn default_max_relative() -> V::Epsilon {
        V::default_max_relative()
    }

    fn relative_eq(&self, other: &Self, epsilon: V::Epsilon, max_relative: V::Epsilon) -> bool {
        self.stuck == other.stuck
            && self.impulse.relative_eq(&other.impulse, epsilon, max_relative)
            && self.velocity.relative_eq(&other.velocity, epsilon, max_relative)
    }
}

#[cfg(feature = "alloc")]
mod simulations {
    use super::{AbsDiffEq, RelativeEq};
    use crate::{
        Coords, Cycle, CycleEstimate, Energy, Event, Real, Sample, SliderSample, SlipEvent,
        Stability,
    };

    fn numbers<T: Real>(value: &impl Coords<T>) -> &[T] {
        value.components()
    }

    macro_rules! comparable {
        ($kind:ident<T $(, $vector:ident)?> { $($field:ident),* $(; $flag:ident)* }) => {
            impl<T: Real $(, $vector: Coords<T>)?> AbsDiffEq for $kind<T $(, $vector)?> {
                type Epsilon = T;

                fn default_epsilon() -> T {
                    T::default_epsilon()
                }

                fn abs_diff_eq(&self, other: &Self, epsilon: T) -> bool {
                    $(self.$flag == other.$flag &&)*
                    $(numbers::<T>(&self.$field).abs_diff_eq(numbers(&other.$field), epsilon))&&*
                }
            }

            impl<T: Real $(, $vector: Coords<T>)?> RelativeEq for $kind<T $(, $vector)?> {
                fn default_max_relative() -> T {
                    T::default_max_relative()
                }

                fn relative_eq(&self, other: &Self, epsilon: T, max_relative: T) -> bool {
                    $(self.$flag == other.$flag &&)*
                    $(numbers::<T>(&self.$field)
                        .relative_eq(numbers(&other.$field), epsilon, max_relative))&&*
                }
            }
        };
    }

    comparable!(Cycle<T, V> {
        start, period, frequency, jump, stick_time, slip_time, stick_fraction, breakaway_force,
        peak_velocity
    });
    comparable!(CycleEstimate<T> { period, frequency, jump, stick_time, slip_time });
    comparable!(Energy<T> { drive_work, stored, kinetic, dissipated });
    comparable!(Event<T, V> { time, position, spring_force; kind });
    comparable!(Sample<T, V> {
        time, position, velocity, drive_position, spring_force, friction_force; stuck
    });
    comparable!(SliderSample<T, S> { time, friction, position, velocity, drive_position, state });
    comparable!(SlipEvent<T> { start, duration, moment; epicenter; blocks });
    comparable!(Stability<T> { net_damping, growth_rate; is_stable });
}
