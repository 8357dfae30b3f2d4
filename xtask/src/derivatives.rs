//! Checks derivatives from source: against finite differences, against their formulas at the ends of each type's
//! range, and past a loop's bound.

use crate::options::Options;
use crate::random::Random;
use crate::{Result, devices, root};
use argotc_ir::{Scalar, float_from_bits, float_to_bits};
use argotc_run::{Checks, Device};
use std::f64::consts::{LN_2, LN_10};

pub const USAGE: &str = "[--device NAME] [--count N] [--seed N]";

pub fn run(arguments: &[String]) -> Result {
    let mut options = Options::new(arguments);
    let name: String = options.value("--device")?.unwrap_or("reference".into());
    let (count, seed) = (options.value("--count")?.unwrap_or(4), options.value("--seed")?.unwrap_or(1));
    options.finish()?;
    let mut device = devices::open(&name, Checks::default())?;
    let mut failures = differences(&mut *device, &mut Random(seed), count)?;
    for (ty, scalar) in [("half", Scalar::F16), ("float", Scalar::F32), ("double", Scalar::F64)] {
        if scalar != Scalar::F64 || !["metal", "wgsl"].contains(&name.as_str()) {
            failures.extend(extremes(&mut *device, ty, scalar)?);
        }
    }
    failures.extend(overrun(&mut *device)?);
    failures.iter().for_each(|failure| println!("FAIL {failure}"));
    println!("{name}: {} failures", failures.len());
    if failures.is_empty() { Ok(()) } else { Err("some derivatives are wrong".into()) }
}

/// Gives a difference quotient and both derivatives along `d`, of `f` and then of its forward derivative.
const MEASURE: &str = "
    [Differentiable] float first(float3 p, no_diff float3 d) { return f(p.x, p.y, p.z); }
    [Differentiable] float second(float3 p, no_diff float3 d) { return fwd_diff(first)(diffPair(p, d), d).d; }
    #define MEASURE(g, at) { var pair = diffPair(p); bwd_diff(g)(pair, d, 1.0); results[at + 2] = dot(pair.d, d); } \\
        results[at] = (g(p + 0.002 * d, d) - g(p - 0.002 * d, d)) / 0.004; results[at + 1] = fwd_diff(g)(diffPair(p, d), d).d;
    void measure(float3 p, float3 d, uint at) { MEASURE(first, at) MEASURE(second, at + 3) }
    #undef MEASURE
";

fn differences(device: &mut dyn Device, random: &mut Random, count: usize) -> Result<Vec<String>> {
    let mut source = std::fs::read_to_string(root().join("tests/derivatives/paths.slang"))?;
    let mut names: Vec<String> =
        source.lines().filter_map(|line| Some(line.strip_prefix("namespace ")?.into())).collect();
    // Few devices have cooperative vectors.
    names.retain(|name| device.is_interpreter() || !name.starts_with("cooperative"));
    source += "RWStructuredBuffer<float> operands, results;\n";
    let mut calls = String::new();
    for (position, name) in names.iter().enumerate() {
        source += &format!("namespace {name} {{ {MEASURE} }}\n");
        calls += &format!("{name}::measure(p, d, 6 * ({} * i + {position}));\n", names.len());
    }
    source += &format!(
        "float3 read(uint at) {{ return float3(operands[at], operands[at + 1], operands[at + 2]); }}
        [shader(\"compute\")] [numthreads(1, 1, 1)]
        void computeMain(uint i : SV_DispatchThreadID) {{ float3 p = read(6 * i), d = read(6 * i + 3); {calls} }}"
    );
    let ranges = [(0.3, 0.01), (0.55, 0.01), (0.8, 0.01), (0.0, 1.0), (0.0, 1.0), (0.0, 1.0)];
    let mut draw = |(middle, reach): (f64, f64)| middle + reach * (random.below(2001) as f64 / 1000.0 - 1.0);
    let operands: Vec<f64> = (0..count).flat_map(|_| ranges.map(&mut draw)).collect();
    let results = devices::compute(device, &source, count, &operands, 6 * count * names.len())?;
    let is_right = |three: &[f64]| three[1..].iter().all(|it| (it - three[0]).abs() <= 0.01 * (0.2 + three[0].abs()));
    let rows = results.chunks(6).zip(names.iter().cycle());
    Ok(rows.filter(|(row, _)| !row.chunks(3).all(is_right)).map(|(row, name)| format!("{name}: {row:?}")).collect())
}

type Slope = fn(f64) -> f64;

/// A function of `x`, where `one` is 1 and `V` a vector of two, and its slope, which is NaN where it has none.
const SLOPES: &[(&str, Slope)] = &[
    ("sqrt(x)", |x| 0.5 / x.sqrt()),
    ("rsqrt(x)", |x| -0.5 / x.sqrt() / x),
    ("rcp(x)", |x| -1.0 / x / x),
    ("length(V(x * T(0.75), x))", |x| if x == 0.0 { 0.0 } else { 1.25 * x.signum() }),
    ("distance(V(x * T(0.75), T(0)), V(T(0), detach(x)))", |x| if x == 0.0 { 0.0 } else { 0.45 * x.signum() }),
    ("normalize(V(x * T(0.75), detach(x))).x", |x| 0.384 / x.abs()),
    ("pow(x, one + one)", |x| 2.0 * x),
    ("pow(x, one * T(3))", |x| 3.0 * x * x),
    ("pow(x, one)", |_| 1.0),
    ("pow(x, one - one)", |_| 0.0),
    ("pow(x, -one)", |x| -1.0 / x / x),
    ("pow(x, one * T(1.5))", |x| 1.5 * x.sqrt()),
    ("pow(one + one, x)", |x| x.exp2() * LN_2),
    ("log(x)", |x| 1.0 / x.sqrt().powi(2)),
    ("log2(x)", |x| 1.0 / x.sqrt().powi(2) / LN_2),
    ("log10(x)", |x| 1.0 / x.sqrt().powi(2) / LN_10),
    ("atan2(x, detach(x))", |x| 0.5 / x),
    ("atan2(detach(x), x)", |x| -0.5 / x),
    ("atan(x)", |x| 1.0 / (1.0 + x * x)),
    ("asin(x)", |x| 1.0 / ((1.0 - x) * (1.0 + x)).sqrt()),
    ("acos(x)", |x| -1.0 / ((1.0 - x) * (1.0 + x)).sqrt()),
    ("tanh(x)", |x| x.cosh().powi(-2)),
    ("asinh(x)", |x| 1.0 / x.hypot(1.0)),
    ("acosh(x)", |x| 1.0 / (x - 1.0).sqrt() / (x + 1.0).sqrt()),
    ("atanh(x)", |x| if x.abs() < 1.0 { 1.0 / ((1.0 - x) * (1.0 + x)) } else { f64::NAN }),
];

fn extremes(device: &mut dyn Device, ty: &str, scalar: Scalar) -> Result<Vec<String>> {
    let (tiny, huge, near_one, tolerance): (f64, f64, f64, f64) = match scalar {
        Scalar::F16 => (2e-4, 4e3, 0.999, 1e-2),
        Scalar::F32 => (1e-30, 1e30, 0.9999999, 1e-4),
        _ => (1e-300, 1e300, 1.0 - 1e-15, 1e-12),
    };
    let sizes = [tiny, tiny.sqrt(), 0.5, near_one, 3.0, 5.0, 20.0, huge.sqrt(), huge];
    let points = sizes.into_iter().flat_map(|it| [it, -it]).chain([0.0]);
    let points: Vec<f64> = points.map(|it| float_from_bits(scalar, float_to_bits(scalar, it))).collect();
    let stored = if scalar == Scalar::F64 { ty } else { "float" };
    let mut source =
        format!("typealias T = {ty}; typealias V = {ty}2; RWStructuredBuffer<{stored}> operands, results;\n");
    let mut calls = String::new();
    for (n, (function, _)) in SLOPES.iter().enumerate() {
        source += &format!("[Differentiable] T f{n}(T x, no_diff T one) {{ return {function}; }}\n");
        calls += &format!("results[at++] = fwd_diff(f{n})(diffPair(x, one), one).d;\n");
        calls += &format!("pair = diffPair(x); bwd_diff(f{n})(pair, one, one); results[at++] = pair.d;\n");
    }
    source += &format!(
        "[shader(\"compute\")] [numthreads(1, 1, 1)] void computeMain(uint i : SV_DispatchThreadID) {{
            T one = T(operands[0]), x = T(operands[1 + i]); DifferentialPair<T> pair; uint at = i * {}; {calls}
        }}",
        2 * SLOPES.len()
    );
    let operands = [&[1.0], &points[..]].concat();
    let results = devices::compute(device, &source, points.len(), &operands, 2 * SLOPES.len() * points.len())?;
    let cases = points.iter().flat_map(|&x| SLOPES.iter().map(move |&(function, slope)| (x, function, slope(x))));
    let failure = |((x, function, wanted), both): ((f64, &str, f64), &[f64])| {
        let is_in_range = (wanted == 0.0 && x.abs() <= 20.0) || (tiny / 2.0..=huge * 2.0).contains(&wanted.abs());
        let is_right = both.iter().all(|slope| (slope - wanted).abs() <= tolerance * wanted.abs());
        (is_in_range && !is_right).then(|| format!("{function} of {ty} at {x:e}: {both:?} for {wanted:e}"))
    };
    Ok(cases.zip(results.chunks(2)).filter_map(failure).collect())
}

const LOOPS: &str = "
    RWStructuredBuffer<float> operands, results;
    [BackwardDerivative(addToGradient)] float weight() { return 2.0; }
    void addToGradient(float gradient) { results[2] += gradient; }
    [Differentiable] float f(float x, float first[1], int rounds) {
        float sum = 0;
        [MaxIters(3)] for (int i = 0; i < rounds; i++) sum = i == 1 ? sum + first[0] : weight() * x * (sum + 1);
        return sum;
    }
    [shader(\"compute\")] [numthreads(1, 1, 1)] void computeMain() {
        var x = diffPair(1.0);
        var first = diffPair<float[1]>({ 1.0 });
        bwd_diff(f)(x, first, int(operands[0]), 1.0);
        results[0] = x.d;
        results[1] = first.d[0];
    }";

fn overrun(device: &mut dyn Device) -> Result<Vec<String>> {
    let failure = |rounds: f64| {
        let outcome = devices::compute(device, LOOPS, 1, &[rounds], 3);
        let is_right = match &outcome {
            Ok(gradients) if rounds == 3.0 => gradients == &[12.0, 2.0, 6.0],
            Ok(gradients) => !device.is_interpreter() && gradients.iter().all(|it| it.is_nan()),
            Err(error) => rounds > 3.0 && error.to_string().contains("ran past its `[MaxIters(3)]`"),
        };
        (!is_right).then(|| format!("{rounds} rounds of at most 3: {outcome:?}"))
    };
    Ok([3.0, 4.0, 5000.0].into_iter().filter_map(failure).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn derivatives_are_right_in_the_interpreter() {
        super::run(&[]).unwrap();
    }

    #[test]
    #[ignore = "needs a Vulkan device"]
    fn a_loop_past_its_bound_gives_nan_on_vulkan() {
        assert_eq!(super::overrun(&mut argotc_run::Vulkan::default()).unwrap(), [""; 0]);
    }
}
