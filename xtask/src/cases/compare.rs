//! Compares a case's outputs with the manifest, within the judge's tolerances.

use super::{Case, bind, list, text};
use crate::Result;
use argotc_ir::Scalar;
use argotc_run::{Arguments, Number, Typed};
use serde_json::Value;

fn matches(expected: &Value, actual: Typed) -> bool {
    let Some(wanted) = Number::parse(expected.to_string().trim_matches('"')) else { return expected.is_null() };
    is_close(wanted, actual)
}

pub fn is_close(wanted: Number, actual: Typed) -> bool {
    let (relative, absolute) = match actual.scalar {
        Scalar::F16 => (4e-3, 1e-3),
        Scalar::F32 => (1e-4, 1e-5),
        Scalar::F64 => (1e-6, 1e-7),
        _ => return wanted == actual.number(),
    };
    let (wanted, actual) = (wanted.to_f64(), actual.number().to_f64());
    let distance = (wanted - actual).abs();
    let is_close = distance.is_finite() && distance <= (relative * wanted.abs().max(actual.abs())).max(absolute);
    is_close || wanted == actual || wanted.is_nan() && actual.is_nan()
}

pub fn outputs(case: &Case, arguments: &mut Arguments) -> Result {
    for output in list(case, "expect") {
        let (name, values) = (text(output, "name"), list(output, "values"));
        let described = list(case, "resources")
            .iter()
            .find(|resource| resource["name"] == name)
            .ok_or("an output is no resource")?;
        let mut located = bind::locate(described, arguments)?;
        located.sort_by_key(|&index| !(arguments.resources[index].is_used && arguments.resources[index].is_writable));
        let &resource = located.first().ok_or(format!("there is no parameter `{name}`"))?;
        let scalar = Scalar::from_name(text(output, "type")).ok_or("unknown type")?;
        let mut actual = arguments.resources[resource].bytes.chunks_exact(scalar.bytes() as usize);
        for (index, expected) in values.iter().enumerate() {
            let actual = Typed::read(scalar, actual.next().ok_or(format!("`{name}` is too short"))?);
            if !matches(expected, actual) {
                return Err(format!("{name}[{index}] is {actual}, and should be {expected}").into());
            }
        }
    }
    Ok(())
}
