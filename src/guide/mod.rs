//! The manual. Start with the [tutorial].
//!
//! | Page | Topic |
//! |---|---|
//! | [Tutorial](tutorial) | a box on a slope, from creep to a mechanism, in ten minutes |
//! | [Choosing a model](choosing) | which law for which job; signs, loads and units |
//! | [Integrating](integrating) | your own loop, engine or ODE solver; laws from a settings file |
//! | [Mechanisms](mechanisms) | simulating masses, controllers and clutches |
//! | [Calibration](calibration) | fitting a law to a log |
//! | [Drivetrains](drivetrains) | rolling, gears, ropes and compensation |
//! | [Your own law](own_law) | a formula of your own, in every call |
//! | [Other tools](other_tools) | parameters from Modelica, MuJoCo, Drake and others |
//! | [Examples](examples) | programs to run and read |
//! | [Accuracy](accuracy) | results against closed forms and other projects |
//! | [Performance](performance) | typical and worst times, beside other code |
//! | [Architecture](architecture) | the layout, the checks, and upgrading |

/// Makes a module of each page in `docs`, whose snippets are then doctests.
///
/// In Markdown the first definition of a link's label counts. So those of `links.md`, which lead to
/// these modules and to embedded pictures, take the place of the page's own relative paths.
macro_rules! pages {
    ($($page:ident),*) => {$(
        #[cfg(any(doc, doctest))]
        #[cfg_attr(not(doctest), doc = include_str!("links.md"))]
        #[doc = include_str!(concat!("../../docs/", stringify!($page), ".md"))]
        pub mod $page {}
    )*};
}

pages!(tutorial, choosing, integrating, mechanisms, calibration, drivetrains, own_law, other_tools);
pages!(examples, accuracy, performance, architecture);
