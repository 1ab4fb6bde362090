//! Rodas5P, an adaptive, L-stable Rosenbrock method of order 5 with dense output of order 4.
//!
//! The coefficients are Gerd Steinebach's (2023). The tests check both orders.

use super::response::Response;
use super::step::Step;
use super::system::System;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, real};

/// The method's diagonal coefficient.
const GAMMA: f64 = 0.21193756319429014;

/// Where in the step each stage is taken.
const NODES: [f64; 8] = [
    0.0,
    0.6358126895828704,
    0.4095798393397535,
    0.9769306725060716,
    0.4288403609558664,
    1.0,
    1.0,
    1.0,
];

/// How much of `∂f/∂t` each stage takes.
const TIME_WEIGHTS: [f64; 8] = [
    GAMMA,
    -0.42387512638858027,
    -0.3384627126235924,
    1.8046452872882734,
    2.325825639765069,
    0.0,
    0.0,
    0.0,
];

/// The arguments of the first six stages. Each later one adds the stage before it.
#[rustfmt::skip]
const ARGUMENTS: [&[f64]; 6] = [
    &[],
    &[3.0],
    &[2.849394379747939, 0.45842242204463923],
    &[-6.954028509809101, 2.489845061869568, -10.358996098473584],
    &[2.8029986275628964, 0.5072464736228206, -0.3988312541770524, -0.04721187230404641],
    &[-7.502846399306121, 2.561846144803919, -11.627539656261098, -0.18268767659942256, 0.030198172008377946],
];

/// How much of each earlier stage goes into the right-hand side of a stage.
#[rustfmt::skip]
const COUPLINGS: [&[f64]; 8] = [
    &[],
    &[-14.155112264123755],
    &[-17.97296035885952, -2.859693295451294],
    &[147.12150275711716, -1.41221402718213, 71.68940251302358],
    &[165.43517024871676, -0.4592823456491126, 42.90938336958603, -5.961986721573306],
    &[24.854864614690072, -3.0009227002832186, 47.4931110020768, 5.5814197821558125, -0.6610691825249471],
    &[30.91273214028599, -3.1208243349937974, 77.79954646070892, 34.28646028294783, -19.097331116725623, -28.087943162872662],
    &[37.80277123390563, -3.2571969029072276, 112.26918849496327, 66.9347231244047, -40.06618937091002, -54.66780262877968, -9.48861652309627],
];

/// The weights of the stages in the three coefficients of the dense output.
#[rustfmt::skip]
const DENSE: [[f64; 8]; 3] = [
    [25.948786856663858, -2.5579724845846235, 10.433815404888879, -2.3679251022685204, 0.524948541321073, 1.1241088310450404, 0.4272876194431874, -0.17202221070155493],
    [-9.91568850695171, -0.9689944594115154, 3.0438037242978453, -24.495224566215796, 20.176138334709044, 15.98066361424651, -6.789040303419874, -6.710236069923372],
    [11.419903575922262, 2.8879645146136994, 72.92137995996029, 80.12511834622643, -52.072871366152654, -59.78993625266729, -0.15582684282751913, 4.883087185713722],
];

/// One step of the method, its error estimate, and its response. `border` is that of the Jacobian.
#[inline]
pub(super) fn attempt<'a, T: Real, Y: Coords<T>>(
    system: &impl System<T, Y>,
    time: T,
    y: &Y,
    span: T,
    rate: &Y,
    (jacobian, border): (&'a Y::Matrix, usize),
) -> (Step<T, Y>, Y, Response<'a, T, Y>) {
    let inverse_span = T::one() / span;
    let solver = Response::new(jacobian, border, inverse_span * real(1.0 / GAMMA));
    let time_slope = system.time_slope(time, span, y);
    let mut stages: [Y; 8] = core::array::from_fn(|_| y.zeros_like());
    let mut change = y.zeros_like();
    // Unrolled, so that every coefficient is a constant.
    macro_rules! take_stages {
        ($($stage:literal)*) => {$(
            change = match ARGUMENTS.get($stage) {
                Some(weights) => combination(weights, &stages),
                None => change.added(&stages[usize::saturating_sub($stage, 1)]),
            };
            let mut right = if $stage == 0 {
                rate.clone()
            } else {
                system
                    .rate(time + span * real(NODES[$stage]), &y.added(&change))
                    .add_scaled(inverse_span, &combination(COUPLINGS[$stage], &stages))
            };
            if let Some(slope) = &time_slope {
                right = right.add_scaled(span * real(TIME_WEIGHTS[$stage]), slope);
            }
            stages[$stage] = solver.to(&right);
        )*};
    }
    take_stages!(0 1 2 3 4 5 6 7);
    let change = change.added(&stages[7]);
    let dense = [
        combination(&DENSE[0], &stages),
        combination(&DENSE[1], &stages),
        combination(&DENSE[2], &stages),
    ];
    let [.., estimate] = stages;
    let (start, end) = (y.clone(), y.added(&change));
    (Step { time, span, start, end, event: None, change, dense }, estimate, solver)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn combination<T: Real, Y: Coords<T>>(weights: &[f64], stages: &[Y]) -> Y {
    let mut sum = stages[0].scaled(real(weights.first().copied().unwrap_or(0.0)));
    for (&weight, stage) in weights.iter().zip(stages).skip(1) {
        // In place, since a vector on the heap would be allocated anew for each term.
        for (total, &part) in sum.components_mut().iter_mut().zip(stage.components()) {
            *total += real::<T>(weight) * part;
        }
    }
    sum
}

#[cfg(test)]
pub(super) mod tests {
    use super::{Step, System, attempt};

    /// `y' = −2·t·y²`, solved by `1 / (1 + t²)`: nonlinear and not autonomous.
    pub(crate) struct Bell;

    impl System<f64, f64> for Bell {
        fn rate(&self, time: f64, y: &f64) -> f64 {
            -2.0 * time * y * y
        }
        fn scale(&self, _: &f64) -> f64 {
            1.0
        }
        fn jacobian(&self, time: f64, y: &f64) -> f64 {
            -4.0 * time * y
        }
        fn time_slope(&self, _: f64, _: f64, y: &f64) -> Option<f64> {
            Some(-2.0 * y * y)
        }
    }

    fn exact(time: f64) -> f64 {
        1.0 / (1.0 + time * time)
    }

    /// Checks the orders of a method that takes a step from a time and a value.
    pub(crate) fn assert_orders(method: impl Fn(f64, f64, f64) -> Step<f64, f64>) {
        let errors = |span: f64| {
            let step = method(1.5, exact(1.5), span);
            ((step.end - exact(1.5 + span)).abs(), (step.at(0.4) - exact(1.5 + 0.4 * span)).abs())
        };
        let (coarse, fine) = (errors(0.04), errors(0.02));
        let (step_order, dense_order) =
            ((coarse.0 / fine.0).log2() - 1.0, (coarse.1 / fine.1).log2() - 1.0);
        assert!((step_order - 5.0).abs() < 0.3, "{step_order}");
        assert!((dense_order - 4.0).abs() < 0.3, "{dense_order}");
    }

    #[test]
    fn steps_have_order_five_and_the_interpolant_order_four() {
        assert_orders(|time, y, span| {
            attempt(&Bell, time, &y, span, &Bell.rate(time, &y), (&Bell.jacobian(time, &y), 1)).0
        });
    }
}
