//! The classes of differences from slangc that `docs/compatibility.md` lists.

/// A difference is of a class if it has all the phrases of one of the class's rows. Once it is shrunk, its mutations
/// count as a part of it.
const CLASSES: &[(&str, &[&[&str]])] = &[
    ("slangc crashes, or reports a fault of its own", &[&["slangc: it crashes"], &["but slangc:", "[E99"]]),
    (
        "argotc converts a number where slangc has no implicit conversion",
        &[
            &["but slangc: error[E30019]", "expected an expression of type 'no_diff "],
            &["but slangc: error[E30019]", "expected an expression of type 'matrix<"],
            &["but slangc: error[E30019]", "expected an expression of type 'Conditional<"],
            &["but slangc: error[E30019]", "expected an expression of type 'linalg.CoopMat<"],
            &["but slangc: error[E30019]", "expected an expression of type 'DifferentialPair<matrix<"],
            &["but slangc: error[E30019]", "expected an expression of type '(", ") -> "],
            &["but slangc: error[E30019]", "becomes `bool"],
            &["but slangc: error[E39999]", "bitwise/shift operator"],
            &["but slangc: error[E38106]"],
        ],
    ),
    (
        "argotc updates a `bool`, or converts a number that is written to, where slangc does not",
        &[
            &["but slangc: error[E39999]", "=' applicable to arguments of type (bool"],
            &["but slangc: error[E39999]", "=' applicable to arguments of type (vector<bool"],
            &["but slangc: error[E30019]", "'Atomic<int>', got 'bool'"],
            &["but slangc: error[E30047]"],
        ],
    ),
    ("a buffer is written at an index that is not an integer", &[&["but slangc: error[E30011]", "] ="]]),
    ("`SV_DispatchThreadID` has 16 or 64 bits", &[&["but slangc: error[E38024]", "_t"]]),
    (
        "argotc knows a value at compile time that slangc does not",
        &[
            &["but slangc:", "does not evaluate to a compile-time constant"],
            &["but slangc:", "could not extract value from integer constant"],
            &["but slangc: error[E32003]"],
            &["but slangc: error[E56002]"],
        ],
    ),
    ("slangc takes a float where an attribute needs an integer", &[&["refused", "expected an integer", "| ["]]),
    (
        "slangc takes a `static const` local whose value is not constant, and reads it uninitialised",
        &[&["refused", "[E30015]", "| static const "]],
    ),
    (
        "a qualifier stands where it means nothing, and only one of the compilers refuses it",
        &[
            &["[E30603]", "private "],
            &["but slangc: error[E30604]", "becomes `public "],
            &["but slangc: error[E33180]", "becomes `internal "],
            &["but slangc: error[E30011]", "becomes `constexpr "],
            &["but slangc: error[E30048]", "becomes `globallycoherent "],
            &["but slangc: error[E40013]", "becomes `static const "],
            &["refused", "becomes `groupshared "],
        ],
    ),
    (
        "a varying of three or four 64-bit numbers takes two locations, and in slangc one",
        &[
            &["reflection differs: .entryPoints", ".binding.", "becomes `double"],
            &["reflection differs: .entryPoints", ".binding.", "int64_t"],
        ],
    ),
    (
        "reflection has a semantic or an offset that slangc leaves out",
        &[
            &["reflection", ".semanticName is", "absent by slangc"],
            &["reflection", ".elementType.fields[", "absent by slangc"],
        ],
    ),
    ("a constructor reads a field before setting it", &[&["values", "nan by slangc", "`=` becomes"]]),
    (
        "a parameter that its stage cannot have as an input is reflected in another way",
        &[
            &["reflection differs: .entryPoints", "`uniform` becomes ``"],
            &["reflection differs: .entryPoints", "`out` becomes ``"],
        ],
    ),
    ("a `RayQuery` that is an `in` parameter can be advanced", &[&["but slangc: error[E30067]", "becomes ``"]]),
    ("reflection counts the slots for interface types in another way", &[&["reflection", "[existentialObjectParam]"]]),
    (
        "slangc ignores `push_constant` on a `ParameterBlock`, and takes a `packoffset` for a semantic",
        &[
            &["reflection", "[pushConstantBuffer]", "becomes `ParameterBlock`"],
            &["reflection", "is \"uniform\", and \"varyingInput\""],
        ],
    ),
];

pub fn class_of(difference: &str) -> Option<&'static str> {
    let fits = |row: &&[&str]| row.iter().all(|phrase| difference.contains(phrase));
    CLASSES.iter().find(|(_, rows)| rows.iter().any(fits)).map(|class| class.0)
}
