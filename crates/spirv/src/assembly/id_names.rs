//! Readable names for ids, from `OpName` and from what a type or a constant is.

use crate::binary::{Binary, Context, split_string};
use crate::grammar::{decoration, fp_encoding, kind, op};
use argotc_base::FxHashMap;

/// Names of nested types grow with their depth; past this length the number is used.
const MAX_LENGTH: usize = 200;

#[derive(Default)]
pub(super) struct IdNames {
    names: FxHashMap<u32, String>,
    /// For each name in use, the next suffix to try.
    taken: FxHashMap<String, u32>,
}

impl IdNames {
    pub fn of(binary: &Binary) -> IdNames {
        let (mut names, mut context) = (IdNames::default(), Context::default());
        for instruction in binary.instructions().take_while(|instruction| instruction.opcode != op::FUNCTION) {
            context.record(instruction.opcode, instruction.words, false);
            if let Some((id, name)) = names.suggest(&context, instruction.opcode, instruction.words) {
                names.assign(id, &name);
            }
        }
        names
    }

    pub fn get(&self, id: u32) -> Option<&str> {
        self.names.get(&id).map(String::as_str)
    }

    fn suggest(&self, context: &Context, opcode: u32, words: &[u32]) -> Option<(u32, String)> {
        let name = |id| self.get(id).map_or_else(|| id.to_string(), String::from);
        Some(match (opcode, words) {
            (op::NAME, &[id, ..]) => (id, split_string(&words[1..]).0),
            (op::DECORATE, &[id, decoration::BUILT_IN, which]) => {
                (id, format!("gl_{}", kind::BUILT_IN.describe(which)))
            }
            (op::TYPE_VOID, &[id]) => (id, "void".into()),
            (op::TYPE_BOOL, &[id]) => (id, "bool".into()),
            (op::TYPE_INT, &[id, bits @ (8 | 16 | 32 | 64), signed]) => {
                let base = ["char", "short", "int", "long"][bits.ilog2() as usize - 3];
                (id, [if signed == 0 { "u" } else { "" }, base].concat())
            }
            (op::TYPE_FLOAT, &[id, 16]) => (id, "half".into()),
            (op::TYPE_FLOAT, &[id, 32]) => (id, "float".into()),
            (op::TYPE_FLOAT, &[id, 64]) => (id, "double".into()),
            (op::TYPE_FLOAT, &[id, 16, fp_encoding::B_FLOAT16KHR]) => (id, "bfloat16".into()),
            (op::TYPE_VECTOR, &[id, element, count]) => (id, format!("v{count}{}", name(element))),
            (op::TYPE_MATRIX, &[id, column, count]) => (id, format!("mat{count}{}", name(column))),
            (op::TYPE_ARRAY, &[id, element, length]) => (id, format!("_arr_{}_{}", name(element), name(length))),
            (op::TYPE_RUNTIME_ARRAY, &[id, element]) => (id, format!("_runtimearr_{}", name(element))),
            (op::TYPE_STRUCT, &[id, ..]) => (id, format!("_struct_{id}")),
            (op::TYPE_POINTER, &[id, class, pointee]) => {
                (id, format!("_ptr_{}_{}", kind::STORAGE_CLASS.describe(class), name(pointee)))
            }
            (op::CONSTANT_TRUE, &[_, id]) => (id, "true".into()),
            (op::CONSTANT_FALSE, &[_, id]) => (id, "false".into()),
            (op::CONSTANT, &[ty, id, low, ..]) => {
                let bits = u64::from(low) | words.get(3).map_or(0, |&high| u64::from(high) << 32);
                (id, format!("{}_{}", name(ty), context.number(words)?.format(bits).replace('-', "n")))
            }
            _ => return None,
        })
    }

    fn assign(&mut self, id: u32, wanted: &str) {
        if self.names.contains_key(&id) || wanted.is_empty() || wanted.len() > MAX_LENGTH {
            return;
        }
        let mut base = wanted.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        if base.starts_with(|letter: char| letter.is_ascii_digit()) {
            base.insert(0, '_');
        }
        let mut name = base.clone();
        while self.taken.contains_key(&name) {
            let suffix = self.taken.entry(base.clone()).or_default();
            name = format!("{base}_{suffix}");
            *suffix += 1;
        }
        self.taken.insert(name.clone(), 0);
        self.names.insert(id, name);
    }
}
