//! Rules about the source that the compiler does not check.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// A module may import from earlier layers, and from its own as long as that makes no cycle.
const LAYERS: [&[&str]; 8] = [
    &["error", "numerics"],
    &["simd"],
    &["law"],
    &["friction", "stribeck", "viscous", "lugre", "rate_state", "contact"],
    &["config"],
    &["gear", "compensation", "stick_slip"],
    &["fit"],
    &["stored", "approximate", "guide"],
];

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The code in a file or below a folder, without comments and unit tests.
fn code(path: &Path) -> String {
    if path.file_stem().is_some_and(|stem| stem == "tests") {
        return String::new();
    }
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return String::new();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    lines.flat_map(|line| [line.split("//").next().unwrap(), "\n"]).collect()
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

/// The first segment of a path, or of each path in a `{group}`.
fn first_segments(path: &str) -> Vec<&str> {
    if !path.starts_with('{') {
        return vec![first_word(path)];
    }
    let (mut depth, mut segments) = (0, Vec::new());
    for (at, c) in path.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        match (depth, c) {
            (0, _) => break,
            (1, '{' | ',') => segments.push(first_word(&path[at + 1..])),
            _ => {}
        }
    }
    segments.retain(|segment| !segment.is_empty());
    segments
}

/// For each top-level module, the others that it uses, directly or through a name of the root.
fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let root = code(&source().join("lib.rs"));
    let mut homes = BTreeMap::new();
    for export in root.split("\npub use ").skip(1) {
        let path = export.split(';').next().unwrap();
        let names = first_segments(path.rsplit("::").next().unwrap());
        homes.extend(names.into_iter().map(|name| (name, first_word(path))));
    }
    let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
    for entry in source().read_dir().unwrap() {
        let path = entry.unwrap().path();
        let (module, code) = (path.file_stem().unwrap().to_str().unwrap(), code(&path));
        if module != "lib" && !code.is_empty() {
            let names = code.split("crate::").skip(1).flat_map(first_segments);
            let used = names.map(|name| homes.get(name).copied().unwrap_or(name));
            let others = used.filter(|used| *used != module).map(str::to_owned);
            imports.entry(module.to_owned()).or_default().extend(others);
        }
    }
    imports
}

#[test]
fn imports_point_one_way() {
    let layer = |module: &str| {
        let layer = LAYERS.iter().position(|layer| layer.contains(&module));
        layer.unwrap_or_else(|| panic!("`{module}` is in no layer"))
    };
    let mut imports = imports();
    assert!(imports["fit"].contains("stribeck"), "the imports were not read");
    for (module, used) in &imports {
        let highest = layer(module);
        for used in used {
            assert!(layer(used) <= highest, "`{module}` imports from `{used}`, a later layer");
        }
    }
    // Taking away the modules that need none of the remaining ones leaves only cycles.
    for _ in 0..imports.len() {
        let remaining: BTreeSet<_> = imports.keys().cloned().collect();
        imports.retain(|_, used| !used.is_disjoint(&remaining));
    }
    assert!(imports.is_empty(), "some of these import each other: {imports:#?}");
}

/// The methods in the block that `text` starts with, except those that take `self` by value.
fn methods<'a>(text: &'a str, end: &str) -> BTreeSet<&'a str> {
    let signatures = text.split(end).next().unwrap().split(" fn ").skip(1);
    let by_value = |signature: &str| first_word(signature.split_once('(').unwrap().1) == "self";
    signatures.filter(|signature| !by_value(signature)).map(first_word).collect()
}

/// A provided method that is left out still compiles, and silently ignores the law's override.
#[test]
fn pointers_forward_every_method() {
    let (traits, forward) = (code(&source().join("law")), code(&source().join("law/forward.rs")));
    for name in ["Model", "Law", "DryLaw", "StatefulLaw"] {
        let (_, declared) = traits.split_once(&format!("pub trait {name}<")).unwrap();
        let (_, forwarded) = forward.split_once(&format!(" {name}<T, V> for $pointer")).unwrap();
        let (declared, forwarded) = (methods(declared, "\n}"), methods(forwarded, "impl<"));
        assert!(!declared.is_empty(), "the methods of `{name}` were not read");
        let forgotten: Vec<_> = declared.difference(&forwarded).collect();
        assert!(forgotten.is_empty(), "src/law/forward.rs lacks {forgotten:?} of `{name}`");
    }
}

/// The methods of the four traits whose doc begins with the mark `kind`.
pub fn methods_marked(kind: &str) -> BTreeSet<String> {
    let files = ["model", "memoryless", "dry", "stateful"];
    let read = |file: &str| std::fs::read_to_string(source().join(format!("law/{file}.rs")));
    let text = files.map(|file| read(file).unwrap()).concat();
    let docs = text.split(&format!("    /// *{kind}:* ")).skip(1).collect::<Vec<_>>();
    docs.iter().map(|doc| first_word(doc.split_once("\n    fn ").unwrap().1).to_owned()).collect()
}

#[test]
fn every_trait_method_is_marked_as_describing_or_derived() {
    let (traits, mut marked) = (code(&source().join("law")), methods_marked("Describes"));
    marked.append(&mut methods_marked("Derived"));
    for name in ["Model", "Law", "DryLaw", "StatefulLaw"] {
        let (_, declared) = traits.split_once(&format!("pub trait {name}<")).unwrap();
        // The kernels are hidden, and no part of the contract.
        for method in methods(declared, "\n}").into_iter().filter(|name| !name.ends_with("kernel"))
        {
            assert!(marked.contains(method), "`{name}::{method}` has no mark");
        }
    }
}
