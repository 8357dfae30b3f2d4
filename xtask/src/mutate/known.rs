//! The classes of differences from slangc that `docs/compatibility.md` lists.

/// A difference is of a class if it has all the phrases of one of the class's rows.
const CLASSES: &[(&str, &[&[&str]])] = &[
    ("slangc crashes, or reports a fault of its own", &[&["slangc: it crashes"], &["slangc:", "[E99"]]),
    ("a buffer is written at an index that is not an integer", &[&["slangc: error[E30011]", "] "]]),
    ("`SV_DispatchThreadID` has 16 or 64 bits", &[&["slangc: error[E38024]", "_t"]]),
    ("a result converts to a type that slangc has marked `no_diff`", &[&["slangc: error[E30019]", "type 'no_diff "]]),
];

pub fn class_of(difference: &str) -> Option<&'static str> {
    let fits = |row: &&[&str]| row.iter().all(|phrase| difference.contains(phrase));
    CLASSES.iter().find(|(_, rows)| rows.iter().any(fits)).map(|class| class.0)
}
