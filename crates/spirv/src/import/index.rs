//! The first pass: checks the grammar and the layout of the module, and notes where everything is.

use super::Source;
use crate::binary::{
    Binary, Context, HEADER_WORDS, Instruction, Operand, Result, split_string, string_words, with_string,
};
use crate::grammar::{
    Category, Outline, Rest, addressing_model, built_in, capability, decoration, kind, memory_model, op,
};
use argotc_base::{Diagnostic, Span};

/// In place of a member's index, for a decoration of the id itself.
pub(super) const WHOLE: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
pub(super) struct Definition {
    offset: u32,
    /// The offset of its `OpName`, or 0.
    name: u32,
    /// Where its annotations start.
    annotations: u32,
    /// It leads to a use of a resource that is marked `NonUniform`.
    non_uniform: bool,
}

/// A decoration, or a member's name.
#[derive(Clone, Copy)]
struct Annotation<'a> {
    target: u32,
    member: u32,
    /// `None` for a name.
    decoration: Option<u32>,
    operands: &'a [u32],
}

pub(super) struct Index<'a> {
    pub binary: &'a Binary,
    /// For each id, the number of its definition. Number 0 stands for none.
    numbers: Vec<u32>,
    pub definitions: Vec<Definition>,
    /// In order of target and member.
    annotations: Vec<Annotation<'a>>,
    pub entry_points: Vec<Instruction<'a>>,
    /// In order of entry point.
    pub modes: Vec<Instruction<'a>>,
    pub variables: Vec<u32>,
    pub specializations: Vec<u32>,
    /// The constant that is the built-in `WorkgroupSize`.
    pub workgroup_size: Option<u32>,
    /// Whether some image is not just loaded and used, but passed, chosen or stored.
    pub moves_images: bool,
    pub has_precise_operations: bool,
    /// The import of GLSL.std.450, or 0.
    pub glsl: u32,
    pub has_untyped_pointers: bool,
    pub environment: crate::Options,
}

/// The target of a well-formed name, or of a decoration with only numbers. These are a third of a typical module.
fn plain_annotation_target(instruction: Instruction) -> Option<u32> {
    let is_plain = match (instruction.opcode, instruction.words) {
        (op::NAME, [_, name @ ..]) | (op::MEMBER_NAME, [_, _, name @ ..]) => string_words(name) == Some(name.len()),
        (op::DECORATE, [_, which, numbers @ ..]) | (op::MEMBER_DECORATE, [_, _, which, numbers @ ..]) => {
            let operands = kind::DECORATION.get(*which)?.operands();
            let are_numbers = operands.map(|operand| operand.kind == kind::LITERAL_INTEGER);
            are_numbers.eq(numbers.iter().map(|_| true))
        }
        _ => false,
    };
    is_plain.then(|| instruction.words[0])
}

impl<'a> Index<'a> {
    pub fn of(binary: &'a Binary) -> Result<Index<'a>> {
        let minor_version = binary.minor_version();
        let mut index = Index {
            binary,
            numbers: vec![0; binary.bound() as usize],
            definitions: Vec::with_capacity(binary.words().len() / 4),
            annotations: Vec::with_capacity(64),
            entry_points: Vec::new(),
            modes: Vec::new(),
            variables: Vec::with_capacity(32),
            specializations: Vec::new(),
            workgroup_size: None,
            moves_images: false,
            has_precise_operations: false,
            glsl: 0,
            has_untyped_pointers: false,
            environment: crate::Options { minor_version, demote_to_helper: true, ..Default::default() },
        };
        index.definitions.push(Definition::default());
        let (mut context, mut in_function, mut has_model) = (Context::default(), false, false);
        // Ids that are used before they are defined, with the offset of the use.
        let (mut forward, mut names, mut groups) = (Vec::with_capacity(128), Vec::with_capacity(64), Vec::new());
        for instruction in binary.instructions() {
            let result = index.check_grammar(instruction, &mut context, &mut forward)?;
            if result != 0 {
                if std::mem::replace(&mut index.numbers[result as usize], index.definitions.len() as u32) != 0 {
                    return Err(instruction.error(format_args!("%{result} is defined twice")));
                }
                index.definitions.push(Definition { offset: instruction.offset as u32, ..Definition::default() });
            }
            match instruction.opcode {
                op::FUNCTION | op::FUNCTION_END if in_function == (instruction.opcode == op::FUNCTION) => {
                    return Err(instruction.error("the starts and ends of functions do not pair up"));
                }
                op::FUNCTION | op::FUNCTION_END => in_function = !in_function,
                op::NAME => names.push(instruction),
                op::GROUP_DECORATE | op::GROUP_MEMBER_DECORATE => groups.push(instruction),
                op::VARIABLE if !in_function => index.variables.push(result),
                op::MEMORY_MODEL => has_model = index.memory_model(instruction).map(|()| true)?,
                _ => index.note(instruction),
            }
        }
        if let Some(&(id, offset)) = forward.iter().find(|(id, _)| index.numbers[*id as usize] == 0) {
            return Err(binary.instruction_at(offset).error(format_args!("%{id} is never defined")));
        }
        if in_function || !has_model {
            let problem = if in_function { "it ends inside a function" } else { "it has no OpMemoryModel" };
            return Err(crate::binary::malformed(binary.words().len(), problem));
        }
        for name in names {
            let number = index.number(name.words[0]);
            index.definitions[number].name = name.offset as u32;
        }
        index.modes.sort_by_key(|mode| mode.words[0]);
        index.sort_annotations();
        if !groups.is_empty() {
            index.apply_groups(&groups)?;
        }
        index.trace_non_uniform();
        index.environment.workgroup_size_builtin = index.workgroup_size.is_some();
        Ok(index)
    }

    /// Gives the id that the instruction defines, or 0.
    fn check_grammar(
        &self,
        instruction: Instruction,
        context: &mut Context,
        forward: &mut Vec<(u32, usize)>,
    ) -> Result<u32> {
        if let Some(target) = plain_annotation_target(instruction).filter(|&id| id != 0 && id < self.binary.bound()) {
            forward.push((target, instruction.offset));
            return Ok(0);
        }
        let (outline, words) = (Outline::of(instruction.opcode), instruction.words);
        let result_at = outline.has_result.then_some(usize::from(outline.has_result_type));
        // Most instructions are ids that are defined already, and perhaps plain numbers.
        let ids = match outline.rest {
            Rest::Optional => Some(words).filter(|words| words.len() == outline.ids.into()),
            Rest::AnyIds => Some(words).filter(|words| words.len() >= outline.ids.into()),
            Rest::AnyIntegers => words.get(..outline.ids.into()),
            Rest::Other => None,
        };
        let is_sound = |(at, &id): (usize, &u32)| {
            self.numbers
                .get(id as usize)
                .is_some_and(|&number| if Some(at) == result_at { id != 0 } else { number != 0 })
        };
        if !(context.has_only_narrow_integers() && ids.is_some_and(|ids| ids.iter().enumerate().all(is_sound))) {
            context.decode(instruction, self.binary.bound(), |operand| match operand {
                Operand::Word(kind::ID_RESULT, _) => {}
                Operand::Word(kind, id) if kind.category() == Category::Id && self.numbers[id as usize] == 0 => {
                    forward.push((id, instruction.offset));
                }
                _ => {}
            })?;
        }
        Ok(result_at.map_or(0, |at| words[at]))
    }

    fn memory_model(&mut self, instruction: Instruction) -> Result {
        self.environment.vulkan_memory_model = instruction.words[1] == memory_model::VULKAN;
        if matches!(instruction.words[0], addressing_model::PHYSICAL32 | addressing_model::PHYSICAL64) {
            return Err(Box::new(Diagnostic::unsupported(Span::NONE, "OpenCL SPIR-V as input")));
        }
        Ok(())
    }

    fn note(&mut self, instruction: Instruction<'a>) {
        let mut annotate = |target, member, decoration, operands| {
            self.annotations.push(Annotation { target, member, decoration, operands });
        };
        match (instruction.opcode, instruction.words) {
            (op::DECORATE | op::DECORATE_ID | op::DECORATE_STRING, [target, which, rest @ ..]) => {
                annotate(*target, WHOLE, Some(*which), rest);
            }
            (op::MEMBER_DECORATE | op::MEMBER_DECORATE_STRING, [target, member, which, rest @ ..]) => {
                annotate(*target, *member, Some(*which), rest);
            }
            (op::MEMBER_NAME, [target, member, name @ ..]) => annotate(*target, *member, None, name),
            (op::CAPABILITY, &[capability]) => {
                self.environment.capabilities.push(capability);
                self.environment.nvidia_reordering |= capability == capability::SHADER_INVOCATION_REORDER_NV;
            }
            (op::EXTENSION, name) => self.environment.extensions.push(split_string(name).0),
            (op::TYPE_UNTYPED_POINTER_KHR, _) => self.has_untyped_pointers = true,
            (op::EXT_INST_IMPORT, [id, name @ ..]) if with_string(name, |name| name == kind::GLSL.name()) => {
                self.glsl = *id
            }
            (op::ENTRY_POINT, _) => self.entry_points.push(instruction),
            (op::EXECUTION_MODE | op::EXECUTION_MODE_ID, _) => self.modes.push(instruction),
            (op::SPEC_CONSTANT | op::SPEC_CONSTANT_TRUE | op::SPEC_CONSTANT_FALSE, &[_, id, ..]) => {
                self.specializations.push(id);
            }
            (op::FUNCTION_PARAMETER | op::PHI | op::SELECT | op::VARIABLE, &[ty, ..]) => {
                self.moves_images |= self.leads_to_image(ty);
            }
            _ => {}
        }
    }

    fn leads_to_image(&self, ty: u32) -> bool {
        let inner = |ty: &u32| match (self.definition(*ty).opcode, self.definition(*ty).words) {
            (op::TYPE_POINTER, &[_, _, inner]) | (op::TYPE_ARRAY | op::TYPE_RUNTIME_ARRAY, &[_, inner, ..]) => {
                Some(inner)
            }
            _ => None,
        };
        std::iter::successors(Some(ty), inner).take(8).any(|ty| self.definition(ty).opcode == op::TYPE_IMAGE)
    }

    fn sort_annotations(&mut self) {
        self.annotations.sort_by_key(|annotation| (annotation.target, annotation.member));
        for (position, annotation) in self.annotations.iter().enumerate().rev() {
            let number = self.number(annotation.target);
            self.definitions[number].annotations = position as u32;
            self.has_precise_operations |=
                matches!(annotation.decoration, Some(decoration::NO_CONTRACTION | decoration::FP_FAST_MATH_MODE));
            if annotation.decoration == Some(decoration::BUILT_IN)
                && annotation.operands == [built_in::WORKGROUP_SIZE]
                && self.definition(annotation.target).opcode != op::VARIABLE
            {
                self.workgroup_size = Some(annotation.target);
            }
        }
    }

    fn apply_groups(&mut self, groups: &[Instruction<'a>]) -> Result {
        let mut added = Vec::new();
        for group in groups {
            for target in group.words[1..].chunks(if group.opcode == op::GROUP_DECORATE { 1 } else { 2 }) {
                let (target, member) = (target[0], target.get(1).copied().unwrap_or(WHOLE));
                added.extend(self.annotations(group.words[0], WHOLE).map(|&copy| Annotation {
                    target,
                    member,
                    ..copy
                }));
                if added.len() > 16 * self.binary.words().len() {
                    return Err(group.error("the group applies too many decorations"));
                }
            }
        }
        self.annotations.append(&mut added);
        self.sort_annotations();
        Ok(())
    }

    /// Producers mark any of the index, the address and the handle. This carries the mark back to the address.
    fn trace_non_uniform(&mut self) {
        let marked =
            self.annotations.iter().filter(|annotation| annotation.decoration == Some(decoration::NON_UNIFORM));
        let mut pending: Vec<u32> = marked.map(|annotation| annotation.target).collect();
        while let Some(id) = pending.pop() {
            let (number, source) = (self.number(id), self.source(self.definition(id)));
            if !std::mem::replace(&mut self.definitions[number].non_uniform, true) {
                match source.opcode {
                    op::SAMPLED_IMAGE => pending.extend(source.args),
                    op::LOAD | op::IMAGE | op::COPY_OBJECT | op::ACCESS_CHAIN | op::IMAGE_TEXEL_POINTER => {
                        pending.push(source.args[0]);
                    }
                    _ => {}
                }
            }
        }
    }

    pub fn number(&self, id: u32) -> usize {
        self.numbers.get(id as usize).map_or(0, |&number| number as usize)
    }

    /// An `OpNop` if there is none.
    pub fn definition(&self, id: u32) -> Instruction<'a> {
        match self.definitions[self.number(id)].offset as usize {
            ..HEADER_WORDS => Instruction { offset: 0, opcode: op::NOP, words: &[] },
            offset => self.binary.instruction_at(offset),
        }
    }

    pub fn source(&self, instruction: Instruction<'a>) -> Source<'a> {
        let (opcode, outline) = (instruction.opcode, Outline::of(instruction.opcode));
        match *instruction.words {
            [ty, id, ref args @ ..] if outline.has_result_type => Source { opcode, ty, id, args },
            [id, ref args @ ..] if outline.has_result => Source { opcode, ty: 0, id, args },
            ref args => Source { opcode, ty: 0, id: 0, args },
        }
    }

    /// The id of a value's type.
    pub fn type_of(&self, id: u32) -> u32 {
        self.source(self.definition(id)).ty
    }

    pub fn is_non_uniform(&self, id: u32) -> bool {
        self.definitions[self.number(id)].non_uniform
    }

    fn annotations(&self, target: u32, member: u32) -> impl Iterator<Item = &Annotation<'a>> {
        let mut rest = &self.annotations[self.definitions[self.number(target)].annotations as usize..];
        if rest.first().is_some_and(|first| first.target == target && first.member < member) {
            rest = &rest[rest.partition_point(|other| (other.target, other.member) < (target, member))..];
        }
        rest.iter().take_while(move |other| (other.target, other.member) == (target, member))
    }

    pub fn decorations(&self, target: u32, member: u32) -> impl Iterator<Item = (u32, &'a [u32])> {
        self.annotations(target, member).filter_map(|annotation| Some((annotation.decoration?, annotation.operands)))
    }

    /// The decoration's operand, or 0 if it takes none.
    pub fn decoration(&self, target: u32, member: u32, which: u32) -> Option<u32> {
        let (_, operands) = self.decorations(target, member).find(|&(other, _)| other == which)?;
        Some(operands.first().copied().unwrap_or(0))
    }

    pub fn has(&self, target: u32, which: u32) -> bool {
        self.decoration(target, WHOLE, which).is_some()
    }

    pub fn name(&self, id: u32) -> Option<&'a [u32]> {
        let offset = self.definitions[self.number(id)].name as usize;
        (offset != 0).then(|| &self.binary.instruction_at(offset).words[1..])
    }

    pub fn member_name(&self, id: u32, member: u32) -> Option<&'a [u32]> {
        let name = self.annotations(id, member).find(|annotation| annotation.decoration.is_none())?;
        Some(name.operands)
    }

    /// The operand of an `OpString` or an `OpExtInstImport`.
    pub fn string(&self, id: u32) -> Option<String> {
        let definition = self.definition(id);
        matches!(definition.opcode, op::STRING | op::EXT_INST_IMPORT).then(|| split_string(&definition.words[1..]).0)
    }
}
