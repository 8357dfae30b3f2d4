//! Turns Khronos's JSON grammar into the tables and constants of `crates/spirv/src/grammar`.
//! The tables hold indices and no pointers, so loading the compiler relocates nothing in them.

use crate::{Result, root};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::path::Path;

pub const USAGE: &str = "FOLDER [--check]    FOLDER is include/spirv/unified1 of SPIRV-Headers";

/// The extended instruction sets: grammar file, import name (a final dot stands for any version) and module.
const SETS: &[(&str, &str, &str)] = &[
    ("glsl.std.450", "GLSL.std.450", "glsl"),
    ("opencl.std.100", "OpenCL.std", "opencl"),
    ("debuginfo", "DebugInfo", ""),
    ("opencl.debuginfo.100", "OpenCL.DebugInfo.100", ""),
    ("nonsemantic.shader.debuginfo", "NonSemantic.Shader.DebugInfo.", "debug_info"),
    ("nonsemantic.debugprintf", "NonSemantic.DebugPrintf", "debug_printf"),
    ("nonsemantic.debugbreak", "NonSemantic.DebugBreak", "debug_break"),
    ("nonsemantic.clspvreflection", "NonSemantic.ClspvReflection.", ""),
    ("nonsemantic.vkspreflection", "NonSemantic.VkspReflection.", ""),
    ("spv-amd-gcn-shader", "SPV_AMD_gcn_shader", ""),
    ("spv-amd-shader-ballot", "SPV_AMD_shader_ballot", ""),
    ("spv-amd-shader-explicit-vertex-parameter", "SPV_AMD_shader_explicit_vertex_parameter", ""),
    ("spv-amd-shader-trinary-minmax", "SPV_AMD_shader_trinary_minmax", ""),
];

const HEADER: &str = "// Written by `cargo xtask spirv-grammar`; do not edit.
// From the SPIR-V grammar in SPIRV-Headers: Copyright 2014-2024 The Khronos Group Inc., MIT licence.\n";

pub fn run(arguments: &[String]) -> Result {
    let (folder, check) = match arguments {
        [folder] => (Path::new(folder), false),
        [folder, flag] if flag == "--check" => (Path::new(folder), true),
        _ => return Err(format!("usage: cargo xtask spirv-grammar {USAGE}").into()),
    };
    let tables = Tables::read(folder)?;
    for (name, text) in [("generated_tables.rs", tables.data()?), ("generated_names.rs", tables.names()?)] {
        let path = root().join("crates/spirv/src/grammar").join(name);
        if !check {
            std::fs::write(path, text)?;
        } else if std::fs::read_to_string(path)? != text {
            return Err(format!("{name} does not match the grammar in {}", folder.display()).into());
        }
    }
    Ok(())
}

fn load(folder: &Path, name: &str) -> Result<Value> {
    let path = folder.join(name);
    let text = std::fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(serde_json::from_str(&text)?)
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn number(value: &Value) -> Result<u64> {
    match text(value).strip_prefix("0x") {
        Some(digits) => Ok(u64::from_str_radix(digits, 16)?),
        None => value.as_u64().map_or_else(|| Ok(text(value).parse()?), Ok),
    }
}

/// `FOrdLessThan` becomes `F_ORD_LESS_THAN`.
fn upper_snake(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut result = String::from(if letters[0].is_ascii_digit() { "_" } else { "" });
    for (index, letter) in letters.iter().enumerate() {
        let starts_word = index > 0
            && letter.is_uppercase()
            && letters[index - 1] != '_'
            && (letters[index - 1].is_lowercase() || letters.get(index + 1).is_some_and(|next| next.is_lowercase()));
        if starts_word {
            result.push('_');
        }
        result.push(letter.to_ascii_uppercase());
    }
    result
}

/// An operand kind or an instruction set.
struct Table {
    name: String,
    category: String,
    /// The grammar that defines it: 0 for the core, else one more than the index in `SETS`.
    origin: usize,
    /// The module that gets a constant for each entry; none if empty.
    module: String,
    entries: Vec<Entry>,
}

struct Entry {
    name: String,
    value: u64,
    json: Value,
}

impl Table {
    fn new(name: &str, category: &str, origin: usize, module: &str, entries: &Value) -> Result<Table> {
        let entry = |json: &Value| -> Result<Entry> {
            let name = json.get("opname").unwrap_or(&json["enumerant"]);
            let value = number(json.get("opcode").unwrap_or(&json["value"]))?;
            Ok(Entry { name: text(name).into(), value, json: json.clone() })
        };
        let mut entries = items(entries).iter().map(entry).collect::<Result<Vec<_>>>()?;
        entries.sort_by_key(|entry| entry.value);
        Ok(Table { name: name.into(), category: category.into(), origin, module: module.into(), entries })
    }
}

/// A flat array in which equal runs are stored once.
#[derive(Default)]
struct Pool {
    items: Vec<usize>,
    starts: HashMap<Vec<usize>, usize>,
}

impl Pool {
    /// The run as the tables refer to it: its start, then its length in the low byte.
    fn add(&mut self, run: Vec<usize>) -> usize {
        let length = run.len();
        let start = *self.starts.entry(run).or_insert_with_key(|run| {
            self.items.extend(run);
            self.items.len() - length
        });
        if length == 0 { 0 } else { start << 8 | length }
    }
}

struct Tables(Vec<Table>);

impl Tables {
    fn read(folder: &Path) -> Result<Tables> {
        let mut tables = Vec::new();
        let core = ("", "Op", "op");
        for (origin, &(file, name, module)) in std::iter::once(&core).chain(SETS).enumerate() {
            let file = if origin == 0 { "spirv.core".into() } else { format!("extinst.{file}") };
            let grammar = load(folder, &format!("{file}.grammar.json"))?;
            tables.push(Table::new(name, "Instructions", origin, module, &grammar["instructions"])?);
            for kind in items(&grammar["operand_kinds"]) {
                let name = text(&kind["kind"]);
                let module = if origin == 0 { upper_snake(name).to_lowercase() } else { String::new() };
                tables.push(Table::new(name, text(&kind["category"]), origin, &module, &kind["enumerants"])?);
            }
        }
        Ok(Tables(tables))
    }

    fn kind(&self, name: &str, origin: usize) -> Result<usize> {
        let find = |origin| self.0.iter().position(|table| table.name == name && table.origin == origin);
        find(origin).or(find(0)).ok_or_else(|| format!("unknown operand kind {name}").into())
    }

    fn capability(&self, name: &Value) -> Result<usize> {
        let named = |entry: &&Entry| entry.name == text(name) || items(&entry.json["aliases"]).contains(name);
        let entry = self.0[self.kind("Capability", 0)?].entries.iter().find(named);
        Ok(entry.ok_or_else(|| format!("unknown capability {name}"))?.value as usize)
    }

    fn data(&self) -> Result<String> {
        let (mut letters, mut lists) = (Pool::default(), Pool::default());
        let mut name = |name: &str| letters.add(name.bytes().map(usize::from).collect());
        let (mut tables, mut entries, mut spellings) = (Vec::new(), Vec::new(), Vec::new());
        for table in &self.0 {
            let first = (entries.len(), spellings.len());
            let mut sorted = BTreeMap::new();
            for Entry { name: spelling, value, json } in &table.entries {
                sorted.insert(spelling.as_str(), entries.len());
                sorted.extend(items(&json["aliases"]).iter().map(|alias| (text(alias), entries.len())));
                let operands = items(json.get("operands").unwrap_or(&json["parameters"])).iter().map(|operand| {
                    let quantifier = ["", "?", "*"].iter().position(|&mark| mark == text(&operand["quantifier"]));
                    Ok(quantifier.ok_or("unknown quantifier")? << 8
                        | self.kind(text(&operand["kind"]), table.origin)?)
                });
                let operands = lists.add(operands.collect::<Result<_>>()?);
                let capabilities = items(&json["capabilities"]).iter().map(|name| self.capability(name));
                let capabilities = lists.add(capabilities.collect::<Result<_>>()?);
                let extensions = lists.add(items(&json["extensions"]).iter().map(|json| name(text(json))).collect());
                let version = match text(&json["version"]) {
                    "None" => "255",
                    version => version.strip_prefix("1.").unwrap_or("0"),
                };
                let name = name(spelling);
                entries.push(format!("[{value}, {name}, {operands}, {capabilities}, {extensions}, {version}]"));
            }
            spellings.extend(sorted.into_iter().map(|(spelling, entry)| format!("[{}, {entry}]", name(spelling))));
            let (name, category) = (name(&table.name), &table.category);
            let ranges = format!("{}..{}, {}..{}", first.0, entries.len(), first.1, spellings.len());
            tables.push(format!("Table({name}, Category::{category}, {ranges})"));
        }

        let mut out = format!("{HEADER}\nuse super::{{Category, Table}};\n");
        array(&mut out, "TABLES", "Table", &tables, 2)?;
        array(&mut out, "ENTRIES", "[u32; 6]", &entries, 3)?;
        array(&mut out, "SPELLINGS", "[u32; 2]", &spellings, 6)?;
        array(&mut out, "LISTS", "u32", &lists.items.iter().map(usize::to_string).collect::<Vec<_>>(), 12)?;
        out.push_str("\npub(super) const TEXT: &str = \"");
        for line in letters.items.chunks(116) {
            out.push_str("\\\n");
            out.extend(line.iter().map(|&letter| letter as u8 as char));
        }
        Ok(out + "\";\n")
    }

    fn names(&self) -> Result<String> {
        let mut out = format!("{HEADER}\npub mod kind {{\n    use crate::grammar::Kind;\n");
        for (index, table) in self.0.iter().enumerate().filter(|(_, table)| !table.module.is_empty()) {
            writeln!(out, "    pub const {}: Kind = Kind({index});", table.module.to_uppercase())?;
        }
        out.push_str("}\n");
        for table in self.0.iter().filter(|table| !table.module.is_empty() && !table.entries.is_empty()) {
            writeln!(out, "\npub mod {} {{", table.module)?;
            for Entry { name, value, .. } in &table.entries {
                let name = if table.module == "op" { &name[2..] } else { name };
                writeln!(out, "    pub const {}: u32 = {value};", upper_snake(name))?;
            }
            out.push_str("}\n");
        }
        Ok(out)
    }
}

fn array(out: &mut String, name: &str, element: &str, rows: &[String], per_line: usize) -> Result {
    writeln!(out, "\n#[rustfmt::skip]\npub(super) static {name}: [{element}; {}] = [", rows.len())?;
    for line in rows.chunks(per_line) {
        writeln!(out, "    {},", line.join(", "))?;
    }
    Ok(writeln!(out, "];")?)
}
