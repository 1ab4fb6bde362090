//! The laws' names and keys, and reading the values that a user gave them.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Value;
use crate::error::{Error, Result};
use crate::friction::Transition;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, real, to_f64};

/// The limit on the key `axes`. No contact or arm has more, and a typo cannot exhaust the memory.
const MAX_AXES: usize = 1024;

/// The keys that hold a value for each axis, in the laws that have one.
const PER_AXIS: [&str; 5] =
    ["breakaway", "kinetic", "transition_velocity", "viscous", "slip_stiffness"];

/// The parameters whose names in a constructor's error are other words than their keys.
const RENAMED: [(&str, &str); 3] = [
    ("transition velocities", "transition_velocity"),
    ("the level at rest", "breakaway"),
    ("the level at speed", "kinetic"),
];

pub(super) const TRANSITIONS: [(&str, Transition); 3] = [
    ("linear", Transition::Linear),
    ("polynomial", Transition::Polynomial),
    ("tanh", Transition::Tanh),
];

/// Keys with their values, in the order in which they are shown.
pub(super) type Pairs<T> = Vec<(&'static str, Value<T>)>;

/// Which law it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Name {
    Viscous,
    Coulomb,
    StaticKinetic,
    Stribeck,
    Tabulated,
    Simscape,
    Drake,
    BrownMcPhee,
    Dahl,
    LuGre,
    Tyre,
    ElasticCoulomb,
    ElastoPlastic,
    MaxwellSlip,
    RateState,
}

/// The name of each law in settings files. Stored files hold these, so none may ever change.
const NAMES: [(&str, Name); 15] = [
    ("viscous", Name::Viscous),
    ("coulomb", Name::Coulomb),
    ("static_kinetic", Name::StaticKinetic),
    ("stribeck", Name::Stribeck),
    ("tabulated", Name::Tabulated),
    ("simscape", Name::Simscape),
    ("drake", Name::Drake),
    ("brown_mcphee", Name::BrownMcPhee),
    ("dahl", Name::Dahl),
    ("lugre", Name::LuGre),
    ("tyre", Name::Tyre),
    ("elastic_coulomb", Name::ElasticCoulomb),
    ("elasto_plastic", Name::ElastoPlastic),
    ("maxwell_slip", Name::MaxwellSlip),
    ("rate_state", Name::RateState),
];

impl Name {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        NAMES.into_iter().map(|entry| entry.1)
    }

    pub(super) fn parse(word: &str) -> Result<Self> {
        choose("law", word, &NAMES)
    }

    pub(super) fn word(self) -> &'static str {
        word_for(self, &NAMES)
    }

    pub(super) fn has_one_axis(self) -> bool {
        matches!(self, Self::ElastoPlastic | Self::MaxwellSlip | Self::RateState)
    }

    /// Every key that the law takes.
    pub(super) fn keys(self) -> Vec<&'static str> {
        const LEVELS: &[&str] = &["breakaway", "kinetic"];
        const FALL: &[&str] = &["stribeck_velocity", "shape", "rising"];
        const RAMP: &[&str] = &["transition_velocity", "transition", "smooth"];
        const BRISTLES: &[&str] = &["stiffness", "bristle_damping", "damping_velocity"];
        let groups: &[&[&str]] = match self {
            Self::Viscous => &[&["smooth"]],
            Self::Coulomb => &[&["kinetic"], RAMP],
            Self::StaticKinetic => &[LEVELS],
            Self::Stribeck => &[LEVELS, FALL, RAMP],
            Self::Tabulated => {
                &[&["speeds", "levels", "breakaway", "transition_velocity", "smooth"]]
            }
            Self::Simscape => &[LEVELS, &["breakaway_velocity"]],
            Self::Drake | Self::BrownMcPhee => &[LEVELS, &["transition_velocity"]],
            Self::Dahl => &[&["kinetic", "stiffness", "shape"]],
            Self::LuGre => &[LEVELS, FALL, BRISTLES],
            Self::Tyre => &[
                LEVELS,
                FALL,
                BRISTLES,
                &["patch_length", "rolling_speed"],
                &["slip_stiffness", "elastic_share"],
            ],
            Self::ElasticCoulomb => &[&["kinetic", "stiffness", "damping"]],
            Self::ElastoPlastic => &[LEVELS, FALL, BRISTLES, &["elastic_limit"]],
            Self::MaxwellSlip => &[LEVELS, FALL, &["stiffnesses", "weights", "attraction"]],
            Self::RateState => &[
                &["reference_friction", "reference_velocity", "direct_effect", "evolution_effect"],
                &["slip_distance", "evolution", "stress_weakening", "regularized"],
            ],
        };
        [&groups.concat()[..], &["viscous", "axes"]].concat()
    }
}

/// Whether two names are equal, ignoring case, `_`, `-` and spaces.
pub(crate) fn is_same_name(first: &str, second: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).map(|c| c.to_ascii_lowercase())
    }
    letters(first).eq(letters(second))
}

pub(super) fn refusal(key: &str, message: String) -> Error {
    Error::Setting { key: key.into(), message: message.into() }
}

fn choose<X: Copy>(key: &str, word: &str, choices: &[(&str, X)]) -> Result<X> {
    let found = choices.iter().find(|choice| is_same_name(choice.0, word));
    found.map(|choice| choice.1).ok_or_else(|| {
        let words: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        refusal(key, format!("{key} is {word:?}, but must be one of: {}", words.join(", ")))
    })
}

pub(super) fn word_for<X: PartialEq>(value: X, choices: &[(&'static str, X)]) -> &'static str {
    choices.iter().find(|choice| choice.1 == value).expect("each choice has a word").0
}

/// A law's name with the values that it was given. Every key is one that the law takes.
#[derive(Clone, Debug)]
pub(super) struct Settings<T> {
    pub(super) name: Name,
    pub(super) pairs: Pairs<T>,
}

impl<T: Real> Settings<T> {
    /// These settings with some values added or replaced.
    pub(super) fn with(&self, changes: &mut dyn Iterator<Item = (&str, Value<T>)>) -> Result<Self> {
        let (keys, mut pairs) = (self.name.keys(), Pairs::new());
        for (written, value) in changes {
            let Some(&key) = keys.iter().find(|key| is_same_name(key, written)) else {
                return Err(self.wrong_key(written, "has no key"));
            };
            if pairs.iter().any(|pair| pair.0 == key) {
                return Err(refusal(key, format!("{key} is given twice")));
            }
            pairs.push((key, value));
        }
        pairs.extend(self.pairs.iter().cloned());
        // The sort is stable, so of two values for one key the new one comes first, and stays.
        pairs.sort_by_key(|pair| keys.iter().position(|key| *key == pair.0));
        pairs.dedup_by_key(|pair| pair.0);
        Ok(Self { name: self.name, pairs })
    }

    /// A constructor's error, with the parameter spelled as its key.
    pub(super) fn with_key(&self, mut error: Error) -> Error {
        if let Error::Parameter { name, .. } = &mut error {
            let spelled = self.name.keys().into_iter().find(|key| is_same_name(key, name));
            let renamed = RENAMED.iter().find(|pair| pair.0 == *name).map(|pair| pair.1);
            *name = spelled.or(renamed).unwrap_or(name);
        }
        error
    }

    fn wrong_key(&self, key: &str, problem: &str) -> Error {
        let (law, keys) = (self.name.word(), self.name.keys().join(", "));
        refusal(key, format!("the law {law} {problem} {key:?}; its keys are: {keys}"))
    }

    pub(super) fn get(&self, key: &str) -> Option<&Value<T>> {
        self.pairs.iter().find(|pair| pair.0 == key).map(|pair| &pair.1)
    }

    /// The value of `key`, converted by `read`. `form` completes "must be …" in the error message.
    fn read<X>(&self, key: &str, form: &str, read: impl Fn(&Value<T>) -> Option<X>) -> Result<X> {
        let value = self.get(key).ok_or_else(|| self.wrong_key(key, "needs the key"))?;
        let law = self.name.word();
        read(value)
            .ok_or_else(|| refusal(key, format!("{key} is {value}, but for {law} must be {form}")))
    }

    pub(super) fn number(&self, key: &str) -> Result<T> {
        self.read(key, "one number", |value| match value {
            Value::Number(number) => Some(*number),
            Value::List(list) if list.len() == 1 => Some(list[0]),
            _ => None,
        })
    }

    /// A list of any length. A bare number is a list of one.
    pub(super) fn list(&self, key: &str) -> Result<Vec<T>> {
        self.read(key, "a list of numbers", |value| match value {
            Value::Number(number) => Some(alloc::vec![*number]),
            Value::List(list) => Some(list.clone()),
            _ => None,
        })
    }

    pub(super) fn vector<V: Coords<T>>(&self, key: &str, axes: usize) -> Result<V> {
        let form = match axes {
            1 => "one number".into(),
            _ => format!("one number, or a list of {axes} with one for each axis"),
        };
        self.read(key, &form, |value| match value {
            Value::Number(number) => Some(V::filled(axes, *number)),
            Value::List(list) if list.len() == axes => Some(V::copied_from(list)),
            _ => None,
        })
    }

    /// A flag that is not given is off.
    pub(super) fn flag(&self, key: &str) -> Result<bool> {
        let read =
            |value: &Value<T>| if let Value::Flag(flag) = value { Some(*flag) } else { None };
        self.get(key).map_or(Ok(false), |_| self.read(key, "true or false", read))
    }

    /// One of `choices`. The first is the default.
    pub(super) fn choice<X: Copy>(&self, key: &str, choices: &[(&str, X)]) -> Result<X> {
        match self.get(key) {
            None => Ok(choices[0].1),
            Some(Value::Word(word)) => choose(key, word, choices),
            Some(other) => choose(key, &format!("{other}"), choices),
        }
    }

    /// Applies `set` to `law` with the number under `key`, if that key is given.
    pub(super) fn apply<L>(&self, law: L, key: &str, set: fn(L, T) -> Result<L>) -> Result<L> {
        if self.get(key).is_some() { set(law, self.number(key)?) } else { Ok(law) }
    }

    /// The number of axes, from the vector type, the key `axes` or the length of a per-axis list.
    /// `None` if none of them fixes it.
    pub(super) fn axes<V: Coords<T>>(&self) -> Result<Option<usize>> {
        let listed = PER_AXIS.iter().find_map(|key| match self.get(key) {
            Some(Value::List(list)) if !list.is_empty() => Some(list.len()),
            _ => None,
        });
        if self.get("axes").is_none() {
            return Ok(V::AXES.or(listed));
        }
        let form = match V::AXES {
            Some(axes) => format!("{axes}, as in the program's vectors"),
            None => format!("a whole number from 1 to {MAX_AXES}"),
        };
        self.read("axes", &form, |value| {
            let Value::Number(number) = value else { return None };
            let axes = to_f64(*number) as usize;
            let is_possible = V::AXES.map_or((1..=MAX_AXES).contains(&axes), |fixed| axes == fixed);
            (is_possible && real::<T>(axes as f64) == *number).then_some(Some(axes))
        })
    }
}
