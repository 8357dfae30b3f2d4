//! A random vertex shader and the fragment shader that follows it.

use super::interface::{Interface, place};
use crate::random::Random;
use crate::stage_values::{Leaf, Node, Shape, Type, Variable, Writer, remove_variable, statement};
use crate::tree::Role;

const FLOAT: Type = Type::vector("float", 1);
const FLOAT4: Type = Type::vector("float", 4);
const UINT: Type = Type::vector("uint", 1);

/// What so many seeds in a row have in common, so that they can be compiled as one file.
#[derive(Clone, Copy)]
pub struct Settings {
    pub row_major: bool,
    pub inverts_y: bool,
    pub is_optimized: bool,
}

impl Settings {
    pub const SEEDS: u64 = 25;

    pub fn of(seed: u64) -> Settings {
        let group = seed / Settings::SEEDS;
        Settings { row_major: group % 3 == 1, inverts_y: group % 4 == 2, is_optimized: group % 5 != 3 }
    }

    /// For slangc and argotc alike.
    pub fn flags(self) -> Vec<&'static str> {
        let order = if self.row_major { "-matrix-layout-row-major" } else { "-matrix-layout-column-major" };
        [order, "-fvk-use-entrypoint-name"].into_iter().chain(self.inverts_y.then_some("-fvk-invert-y")).collect()
    }
}

#[derive(Clone)]
pub struct Pair {
    pub seed: u64,
    pub samples: u32,
    attributes: Vec<Variable>,
    /// The vertex shader's result is named `result`, and the others are its `out` parameters.
    varyings: Vec<Variable>,
    /// Likewise for the fragment shader.
    targets: Vec<Variable>,
    /// The system values among each stage's parameters.
    system_values: [Vec<Variable>; 2],
    bodies: [Node; 2],
}

fn system_value(name: &str, ty: Type, semantic: &str) -> Variable {
    Variable { semantic: Some(semantic.into()), ..Variable::new(name, Shape::Leaf(ty)) }
}

fn leaves(variables: &[Variable]) -> Vec<Leaf> {
    variables.iter().flat_map(Variable::leaves).collect()
}

fn path_to(name: &str, variables: &[Variable]) -> Option<String> {
    leaves(variables).into_iter().map(|leaf| leaf.path).find(|path| path.rsplit('.').next() == Some(name))
}

/// Makes the outputs parameters, or fields of the result, or some of each. Perhaps it states their locations.
fn arrange(
    random: &mut Random,
    mut outputs: Vec<Variable>,
    system_values: Vec<Variable>,
    result: String,
) -> Vec<Variable> {
    let mut fields = match random.below(4) {
        0 => {
            let odds = random.pick(&[1, 2, 100]);
            // Automatic locations may pass over every stated one, and there are only eight attachments.
            if !result.starts_with("Targets") || outputs.len() < 3 {
                place(random, &mut outputs, odds);
            }
            return [outputs, system_values].concat();
        }
        1 => outputs.split_off(random.below(outputs.len())),
        2 => {
            place(random, &mut outputs, 1);
            std::mem::take(&mut outputs)
        }
        _ => std::mem::take(&mut outputs),
    };
    system_values.into_iter().for_each(|value| fields.insert(random.below(fields.len() + 1), value));
    outputs.push(Variable::new("result", Shape::Struct(result, fields)));
    outputs
}

fn vertex_body(writer: &mut Writer, varyings: &[Variable]) -> Node {
    let mut body = Vec::new();
    for leaf in leaves(varyings) {
        match leaf.path.rsplit('.').next() {
            Some("position") => {
                let text = format!("{} = corner + float4(shift, 0) * corner.w;\n", leaf.path);
                body.push(Node::new(Role::Fixed, text, Vec::new()));
                let nudge = writer.value(Type::vector("float", 2), 0);
                body.push(statement(format!("{}.xy += @ / 1024;", leaf.path), vec![nudge]));
            }
            Some("distance") => body.push(statement(format!("{} = corner.x - corner.y + 0.5;", leaf.path), Vec::new())),
            _ => body.extend(writer.fill(&leaf)),
        }
    }
    Node::sequence(body)
}

fn fragment_body(writer: &mut Writer, inputs: &[Variable], targets: &[Variable], pixel: &str) -> Node {
    let mut body = Vec::new();
    for input in inputs {
        for leaf in input.leaves() {
            // Whether an unused input makes the shader run for each sample is up to the compiler.
            if input.has_modifier("sample") || input.name == "sampleIndex" || !writer.random.one_in(8) {
                body.extend(writer.digest(&leaf));
            }
        }
    }
    for _ in 0..writer.random.below(3) {
        let name = writer.random.pick(&["ddx", "ddy", "fwidth", "ddx_fine", "ddy_fine", "ddx_coarse", "ddy_coarse"]);
        body.push(statement(format!("sum += {name}(@);"), vec![writer.value(FLOAT4, 1)]));
    }
    match writer.random.below(6) {
        0 => body.push(statement("if ((@ + pick) % 3 == 0) discard;", vec![writer.value(UINT, 1)])),
        1 => body.push(statement(format!("clip({pixel}.xy - float2(1, 2));"), Vec::new())),
        _ => {}
    }
    for leaf in leaves(targets) {
        let path = &leaf.path;
        body.extend(match path.rsplit('.').next() {
            Some("total") => vec![statement(format!("{path} = sum;"), Vec::new())],
            Some("depth") => vec![statement(format!("{path} = 1 - {pixel}.z / (2 + pick % 3);"), Vec::new())],
            Some("farther") => vec![statement(format!("{path} = 0.875 + pick % 4 / 32.0;"), Vec::new())],
            Some("mask") => vec![statement(format!("{path} = pick + @;"), vec![writer.value(UINT, 0)])],
            _ => writer.fill(&leaf),
        });
    }
    Node::sequence(body)
}

impl Pair {
    pub fn new(seed: u64, suits_slangc: bool) -> Pair {
        let random = &mut Random(seed);
        let row_major = Settings::of(seed).row_major;
        let mut interface = Interface { random, seed, row_major, suits_slangc, names: 0, texture_coordinates: 0 };
        let (mut attributes, varyings, targets) = (interface.attributes(), interface.varyings(), interface.targets());
        for given in
            [system_value("corner", FLOAT4, "POSITION"), system_value("shift", Type::vector("float", 3), "SHIFT")]
        {
            attributes.insert(random.below(attributes.len() + 1), given);
        }
        let odds = random.pick(&[1, 2, 100]);
        if random.one_in(3) {
            if odds == 1 {
                place(random, &mut attributes, 1);
            }
            attributes = vec![Variable::new("given", Shape::Struct(format!("Attributes{seed}"), attributes))];
        } else {
            place(random, &mut attributes, odds);
        }
        let mut some = |odds: usize, values: &[(&str, Type, &str)]| -> Vec<Variable> {
            values
                .iter()
                .filter(|_| random.one_in(odds))
                .map(|&(name, ty, semantic)| system_value(name, ty, semantic))
                .collect()
        };
        let system_values = [
            some(2, &[("vertexId", UINT, "SV_VertexID"), ("instanceId", UINT, "SV_InstanceID")]),
            some(
                4,
                &[
                    ("isFront", Type::vector("bool", 1), "SV_IsFrontFace"),
                    ("sampleIndex", UINT, "SV_SampleIndex"),
                    ("covered", UINT, "SV_Coverage"),
                    ("primitive", UINT, "SV_PrimitiveID"),
                ],
            ),
        ];
        let mut written = some(4, &[("depth", FLOAT, "SV_Depth"), ("farther", FLOAT, "SV_DepthGreaterEqual")]);
        written.truncate(1);
        written.extend(some(5, &[("mask", UINT, "SV_Coverage")]));
        // Lavapipe loses `noperspective` values when it clips.
        let may_clip = !varyings.iter().any(|varying| varying.has_modifier("noperspective"));
        let mut position = some(4, &[("distance", FLOAT, "SV_ClipDistance")][..usize::from(may_clip)]);
        position.push(system_value("position", FLOAT4, "SV_Position"));
        let varyings = arrange(random, varyings, position, format!("Varyings{seed}"));
        let targets = arrange(random, targets, written, format!("Targets{seed}"));

        let inputs = [&varyings[..], &system_values[1]].concat();
        let inputs = as_inputs(&inputs);
        let readable = [leaves(&attributes), leaves(&system_values[0])].concat();
        let vertex = vertex_body(&mut Writer { random, readable }, &varyings);
        let pixel = path_to("position", &inputs).unwrap_or_default();
        let readable = leaves(&inputs);
        let fragment = fragment_body(&mut Writer { random, readable }, &inputs, &targets, &pixel);
        let samples = random.pick(&[1, 4]);
        Pair { seed, samples, attributes, varyings, targets, system_values, bodies: [vertex, fragment] }
    }

    pub fn entry_names(&self) -> [String; 2] {
        ["vertex", "fragment"].map(|stage| format!("{stage}{}", self.seed))
    }

    pub fn source(&self) -> String {
        self.with_inputs(as_inputs(&self.varyings))
    }

    /// There a result comes before the `out` parameters, and on Vulkan after them.
    pub fn source_for_direct3d(&self) -> String {
        let mut inputs = as_inputs(&self.varyings);
        inputs.sort_by_key(|input| input.name != "between");
        self.with_inputs(inputs)
    }

    fn with_inputs(&self, inputs: Vec<Variable>) -> String {
        let lists = [&self.attributes, &self.varyings, &self.targets];
        let definitions: String = lists.into_iter().flatten().map(Variable::definitions).collect();
        let [corner, shift] = ["corner", "shift"].map(|name| path_to(name, &self.attributes).unwrap_or(name.into()));
        let mut prologue = format!("uint pick = uint({corner}.x * 8 + 64);\n");
        if corner != "corner" {
            prologue += &format!("float4 corner = {corner};\nfloat3 shift = {shift};\n");
        }
        let vertex = self.function(0, &self.attributes, &self.varyings, &prologue);
        let pixel = path_to("position", &inputs).unwrap_or("position".into());
        let prologue = format!("uint pick = uint({pixel}.x) + 3 * uint({pixel}.y);\nfloat4 sum = 0;\n");
        let read: String = inputs.iter().filter(|input| input.name == "between").map(Variable::definition).collect();
        format!("{definitions}{read}\n{vertex}\n{}\n", self.function(1, &inputs, &self.targets, &prologue))
    }

    /// Every output starts as zeros, so that any statement of the body may be left out.
    fn function(&self, stage: usize, inputs: &[Variable], outputs: &[Variable], prologue: &str) -> String {
        let (result, outputs): (Vec<_>, Vec<_>) = outputs.iter().partition(|output| output.name == "result");
        let inputs = inputs.iter().chain(&self.system_values[stage]).map(|input| input.declaration(""));
        let parameters: Vec<_> = inputs.chain(outputs.iter().map(|output| output.declaration("out "))).collect();
        let mut start: String = outputs.iter().map(|output| format!("{} = {{}};\n", output.name)).collect();
        let ty = result.first().map_or("void".into(), |result| result.type_name());
        start.extend(result.first().map(|_| format!("{ty} result = {{}};\n")));
        let end = if result.is_empty() { "" } else { "return result;\n" };
        let (name, kind) = (&self.entry_names()[stage], ["vertex", "fragment"][stage]);
        let text =
            format!("[shader(\"{kind}\")]\n{ty} {name}({}) {{\n{prologue}{start}@{end}}}\n", parameters.join(", "));
        Node::new(Role::Fixed, text, vec![self.bodies[stage].clone()]).source()
    }

    /// Drops statements, and then the variables that the rest can do without.
    pub fn shrink(&mut self, still_fails: &mut dyn FnMut(&Pair) -> bool) {
        for stage in [1, 0] {
            let mut body = self.bodies[stage].clone();
            body.shrink(&mut |candidate| {
                let mut pair = self.clone();
                pair.bodies[stage] = candidate.clone();
                still_fails(&pair)
            });
            self.bodies[stage] = body;
        }
        let mut position = 0;
        loop {
            let (mut pair, mut left) = (self.clone(), position);
            let lists = [&mut pair.attributes, &mut pair.varyings, &mut pair.targets]
                .into_iter()
                .chain(&mut pair.system_values);
            if !{ lists }.any(|list| remove_variable(list, &mut left, true)) {
                return;
            }
            if still_fails(&pair) { *self = pair } else { position += 1 }
        }
    }
}

/// The fragment shader's parameters, without the clip distance, which WGSL does not tell it.
fn as_inputs(varyings: &[Variable]) -> Vec<Variable> {
    let input = |varying: &Variable| match &varying.shape {
        Shape::Struct(name, fields) if varying.name == "result" => {
            Variable::new("between", Shape::Struct(format!("Read{name}"), as_inputs(fields)))
        }
        _ => varying.clone(),
    };
    varyings.iter().filter(|varying| varying.name != "distance").map(input).collect()
}
