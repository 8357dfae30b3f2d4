//! The classes of differences from slangc that `docs/compatibility.md` lists.

/// A difference is of a class if it has all the phrases of one of the class's rows.
const CLASSES: &[(&str, &[&[&str]])] =
    &[("slangc crashes, or reports a fault of its own", &[&["slangc: it crashes"], &["slangc:", "E99"]])];

pub fn class_of(difference: &str) -> Option<&'static str> {
    let fits = |row: &&[&str]| row.iter().all(|phrase| difference.contains(phrase));
    CLASSES.iter().find(|(_, rows)| rows.iter().any(fits)).map(|class| class.0)
}
