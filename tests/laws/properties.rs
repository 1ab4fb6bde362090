//! What makes a force friction, in `f32` and `f64`.

macro_rules! friction_properties {
    ($module:ident, $real:ty) => {
        mod $module {
            use friction_models::prelude::*;
            use nalgebra::{DVector, Vector3};
            use proptest::array::uniform3;
            use proptest::prelude::*;

            use crate::common::*;

            type Real = $real;
            type Vector = [Real; 3];
            const ROUNDING: f64 = 16.0 * Real::EPSILON as f64;

            fn narrow(values: [f64; 3]) -> Vector {
                values.map(|value| value as Real)
            }

            fn wide(values: Vector) -> [f64; 3] {
                values.map(|value| value as f64)
            }

            fn power(force: [f64; 3], velocity: Vector) -> f64 {
                -(0..3).map(|axis| force[axis] * velocity[axis] as f64).sum::<f64>()
            }

            fn velocity() -> impl Strategy<Value = Vector> {
                uniform3(signed(-8.0, 3.0)).prop_map(narrow)
            }

            fn coulomb() -> impl Strategy<Value = Coulomb<Real, Vector>> {
                let shapes = prop_oneof![Just(Transition::Linear), Just(Transition::Polynomial), Just(Transition::Tanh)];
                (limits(-2.0, 2.0), uniform3(decades(-6.0, -2.0)), shapes).prop_map(|(limits, transitions, shape)| {
                    Coulomb::new(narrow(limits)).unwrap().with_transition_velocities(narrow(transitions)).unwrap().with_transition(shape)
                })
            }

            fn stribeck(base: &Coulomb<Real, Vector>) -> Stribeck<Real, Vector> {
                let kinetic = *base.kinetic();
                let curve = Stribeck::new(kinetic.map(|limit| 1.5 * limit), kinetic, 0.01).unwrap().with_shape(1.5).unwrap();
                curve.with_transition_velocities(*base.transition_velocities()).unwrap().with_transition(base.transition())
            }

            proptest! {
                #![proptest_config(seeded(1000))]

                #[test]
                fn friction_never_adds_energy_and_is_odd(law in coulomb(), v in velocity()) {
                    let laws: [&dyn Law<Real, Vector>; 2] = [&law, &stribeck(&law).plus(Viscous::new([0.1, 0.0, 2.0])?)];
                    for law in laws {
                        prop_assert!(law.dissipated_power(v) >= 0.0);
                        prop_assert_eq!(law.force(v.map(|v| -v)), law.force(v).map(|force| -force));
                    }
                }

                #[test]
                fn the_force_stays_inside_the_ellipsoid(law in coulomb(), v in velocity()) {
                    let (force, limits) = (wide(law.force(v)), wide(*law.kinetic()));
                    let shares = [0, 1, 2].map(|axis| if force[axis] == 0.0 { 0.0 } else { force[axis] / limits[axis] });
                    prop_assert!(norm(&shares) <= 1.0 + ROUNDING);
                }

                #[test]
                fn sliding_out_dissipates_every_other_force(limits in limits::<3>(-2.0, 2.0), v in uniform3(signed(-5.0, 3.0)), rival in uniform3(-1.0..1.0)) {
                    let (law, v) = (Coulomb::new(narrow(limits))?, narrow(v));
                    let best = power(wide(law.force(v)), v);
                    let limits = wide(*law.kinetic());
                    let on_surface = [0, 1, 2].map(|axis| limits[axis] * rival[axis] / norm(&rival));
                    prop_assert!(power(on_surface, v) <= best * (1.0 + ROUNDING));
                    // The ellipsoid's support function is the most that any force can reach.
                    assert_relative(best, norm(&[0, 1, 2].map(|axis| limits[axis] * v[axis] as f64)), ROUNDING);
                }

                #[test]
                fn the_pair_sums_to_zero(law in coulomb(), a in velocity(), b in velocity()) {
                    let (on_a, on_b) = law.force_pair_under(a, b, 3.0);
                    prop_assert_eq!([0, 1, 2].map(|axis| on_a[axis] + on_b[axis]), [0.0; 3]);
                    prop_assert_eq!(on_a, law.force_under([0, 1, 2].map(|axis| a[axis] - b[axis]), 3.0));
                }

                #[test]
                fn all_vector_types_agree(limits in limits::<3>(-2.0, 2.0), v in velocity()) {
                    let limits = narrow(limits);
                    let array = Coulomb::new(limits)?;
                    let fixed = Coulomb::new(Vector3::from(limits))?;
                    let dynamic = Coulomb::new(DVector::from_row_slice(&limits))?;
                    prop_assert_eq!(array.force(v), Vector::from(fixed.force(v.into())));
                    prop_assert_eq!(DVector::from_row_slice(&array.force(v)), dynamic.force(DVector::from_row_slice(&v)));
                    let jacobian = dynamic.jacobian(DVector::from_row_slice(&v));
                    prop_assert_eq!(array.jacobian(v).concat(), jacobian.as_slice());
                    prop_assert_eq!(array.jacobian(v), <[Vector; 3]>::from(fixed.jacobian(v.into())));
                    let scalar = Coulomb::new(limits[0])?.force(v[0]);
                    prop_assert_eq!([scalar], Coulomb::new([limits[0]])?.force([v[0]]));
                    assert_relative(array.force([v[0], 0.0, 0.0])[0] as f64, scalar as f64, ROUNDING);
                }

                #[test]
                fn a_change_of_units_changes_nothing(law in coulomb(), v in velocity(), units in uniform3(-0.5..0.5)) {
                    let [force_unit, speed_unit, _] = narrow(units.map(|share: f64| (Real::MAX as f64).powf(share * 1.2)));
                    let converted = Coulomb::new(law.kinetic().map(|limit| limit * force_unit))?
                        .with_transition_velocities(law.transition_velocities().map(|speed| speed * speed_unit))?
                        .with_transition(law.transition());
                    let force = wide(converted.force(v.map(|v| v * speed_unit))).map(|force| force / force_unit as f64);
                    let expected = wide(law.force(v));
                    assert_all_within(&force, &expected, ROUNDING * norm(&expected));
                }
            }
        }
    };
}

friction_properties!(single, f32);
friction_properties!(double, f64);
