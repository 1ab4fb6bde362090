//! Steps that stop and break away all the time. Plain floats take them on the quick path, and dual
//! numbers on the general one.

use friction_models::Real;
use friction_models::prelude::*;
use nalgebra::convert;
use num_dual::Dual64;

use crate::common::*;

/// Each kind of law that the quick path takes or must refuse.
fn laws<T: Real>() -> friction_models::Result<Vec<Box<dyn DryLaw<T>>>> {
    let [high, low, knee, drag] = [4.905, 2.943, 2e-3, 150.0].map(convert::<f64, T>);
    let (levels, oil) = (StaticKinetic::new(high, low)?, Viscous::new(drag)?);
    Ok(vec![
        Box::new(levels),
        Box::new(levels.plus(oil)),
        Box::new(Stribeck::new(high, low, knee)?.plus(oil)),
        Box::new(Stribeck::rising(low, high, knee)?),
        Box::new(Asymmetric::new(levels, Coulomb::new(T::zero())?.plus(oil))),
    ])
}

#[test]
fn the_quick_path_takes_the_general_ones_steps() -> Outcome {
    for (quick, general) in laws::<f64>()?.iter().zip(laws::<Dual64>()?) {
        let (mut body, mut twin) =
            (Body::new(1.0, 0.0)?, Body::new(Dual64::from(1.0), 0.0.into())?);
        let mut turns = 0;
        for step in 0..3000 {
            let (force, before) = (9.0 * (0.832 * f64::from(step) + 0.3).sin(), body.velocity());
            let friction = body.step(quick, force, 1e-3);
            assert_within(friction, twin.step(&general, force.into(), 1e-3.into()).re, 1e-10);
            assert_within(body.velocity(), twin.velocity().re, 1e-13);
            assert_within(body.position(), twin.position().re, 1e-12);
            assert_eq!(body.is_stuck(), twin.is_stuck());
            turns += u32::from(before != 0.0 && before * body.velocity() <= 0.0);
        }
        assert!(turns > 200, "{turns}");
    }
    Ok(())
}
