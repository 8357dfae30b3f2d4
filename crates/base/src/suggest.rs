//! "Did you mean".

/// The candidate most like `wanted`, if one is close enough to be a slip of the hand. Ties go by spelling.
pub fn closest_name<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 100;
    let allowed = (wanted.len() + 1) / 3;
    candidates
        .into_iter()
        .filter(|name| *name != wanted && name.len() <= LONGEST && name.len().abs_diff(wanted.len()) <= allowed)
        .map(|name| (distance(wanted.as_bytes(), name.as_bytes()), name))
        .filter(|&(distance, _)| distance <= allowed && distance * 2 < wanted.len())
        .min()
        .map(|(_, name)| name)
}

/// Insertions, deletions, replacements and swaps of neighbours. A change of case is free.
fn distance(a: &[u8], b: &[u8]) -> usize {
    let mut rows: [Vec<usize>; 3] = std::array::from_fn(|_| (0..=b.len()).collect());
    for i in 0..a.len() {
        rows.rotate_left(1);
        let [older, previous, row] = &mut rows;
        row[0] = i + 1;
        for j in 0..b.len() {
            let replace = previous[j] + usize::from(!a[i].eq_ignore_ascii_case(&b[j]));
            row[j + 1] = replace.min(previous[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j] {
                row[j + 1] = row[j + 1].min(older[j - 1] + 1);
            }
        }
    }
    rows[2][b.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_are_found_and_strangers_are_not() {
        let names = ["normalize", "length", "float3", "x", "Texture2D"];
        for (wanted, found) in [("normalise", "normalize"), ("lenght", "length"), ("texture2d", "Texture2D")] {
            assert_eq!(closest_name(wanted, names), Some(found));
        }
        for wanted in ["y", "colour", "length"] {
            assert_eq!(closest_name(wanted, names), None);
        }
    }
}
