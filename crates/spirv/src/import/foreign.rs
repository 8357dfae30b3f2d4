//! What the IR has no operation for stays SPIR-V, as `asm`. It can be written as SPIR-V again, and to no other
//! target.

use super::index::WHOLE;
use super::{Importer, Source};
use crate::binary::{Context, Operand, Result, split_string};
use crate::grammar::{Category, Kind, decoration, kind, op};
use argotc_ir::{Asm, AsmInst, AsmOperand, ConstantKind, Control, Operands, TypeId, Value};

pub(super) fn takes_ids(kind: Kind, value: u32) -> bool {
    kind.get(value).is_some_and(|entry| entry.operands().any(|operand| operand.kind.category() == Category::Id))
}

#[derive(Default)]
struct Block {
    instructions: Vec<AsmInst>,
    arguments: Operands,
}

impl Importer<'_> {
    fn add_asm(&mut self, block: &mut Block, opcode: u32, operands: Vec<AsmOperand>) {
        let opcode = self.module.names.intern(&kind::OP.describe(opcode));
        block.instructions.push(AsmInst { opcode, operands, span: self.span });
    }

    /// Gives the operands of the `asm` that runs the block.
    fn finish_asm(&mut self, mut block: Block) -> Operands {
        block.arguments.insert(0, Value::index(self.module.asm.len() as u32));
        self.module.asm.push(Asm::Spirv(block.instructions));
        block.arguments
    }

    fn has_layout(&self, ty: u32) -> bool {
        self.index.has(ty, decoration::ARRAY_STRIDE) || self.index.decoration(ty, 0, decoration::OFFSET).is_some()
    }

    fn asm_id(&mut self, block: &mut Block, id: u32) -> Result<AsmOperand> {
        let definition = self.index.source(self.index.definition(id));
        let value = match definition.opcode {
            op::EXT_INST_IMPORT => {
                let (set, name) =
                    (self.module.names.intern("set"), self.module.names.intern(&split_string(definition.args).0));
                self.add_asm(block, op::EXT_INST_IMPORT, vec![AsmOperand::Id(set), AsmOperand::String(name)]);
                return Ok(AsmOperand::Id(set));
            }
            op::FUNCTION => self.function_value(id)?,
            _ if self.has_layout(id) && definition.opcode != op::TYPE_POINTER => {
                return self.stored_type(id, None).map(AsmOperand::Type);
            }
            _ if definition.ty == 0 && definition.opcode != op::STRING => return self.ty(id).map(AsmOperand::Type),
            _ => self.value(id)?,
        };
        block.arguments.push(value);
        Ok(AsmOperand::Argument(block.arguments.len() as u32 - 1))
    }

    /// The instruction at the current span, with `result` as its result.
    fn asm_operands(&mut self, block: &mut Block, result: &AsmOperand) -> Result<Vec<AsmOperand>> {
        let instruction = self.index.binary.instruction_at(self.span.start as usize);
        let mut decoded = Vec::new();
        Context::default().decode(instruction, u32::MAX, |operand| {
            decoded.push(match operand {
                Operand::Word(kind, word) => Ok((kind, word)),
                Operand::Number(_, bits) => Ok((kind::LITERAL_INTEGER, bits as u32)),
                Operand::String(words) => Err(split_string(words).0),
            });
        })?;
        let operand = |decoded| match decoded {
            Ok((kind::ID_RESULT, _)) => Ok(result.clone()),
            Ok((kind, id)) if Kind::category(kind) == Category::Id => self.asm_id(block, id),
            Ok((_, word)) => Ok(AsmOperand::Number(word)),
            Err::<_, String>(text) => Ok(AsmOperand::String(self.module.names.intern(&text))),
        };
        decoded.into_iter().map(operand).collect()
    }

    /// Copies the decorations of `id` to the block's result.
    fn asm_decorations(&mut self, block: &mut Block, id: u32) -> Result {
        for (which, words) in self.index.decorations(id, WHOLE) {
            let mut operands = vec![AsmOperand::Result, AsmOperand::Number(which)];
            let takes_ids = takes_ids(kind::DECORATION, which);
            for &word in words {
                operands.push(if takes_ids { self.asm_id(block, word)? } else { AsmOperand::Number(word) });
            }
            if !matches!(which, decoration::USER_SEMANTIC | decoration::USER_TYPE_GOOGLE) {
                self.add_asm(block, if takes_ids { op::DECORATE_ID } else { op::DECORATE }, operands);
            }
        }
        Ok(())
    }

    pub(super) fn foreign(&mut self, source: Source) -> Result<Value> {
        if !self.options.for_spirv {
            return self.unsupported("on this target, the instruction");
        }
        let name = kind::OP.describe(source.opcode);
        if ["OpType", "OpConstant", "OpSpecConstant", "OpExecutionMode"].iter().any(|start| name.starts_with(start)) {
            return self.malformed("it cannot stand in a function");
        }
        let (mut block, ty) = (Block::default(), if source.ty == 0 { TypeId::VOID } else { self.ty(source.ty)? });
        if self.has_layout(source.ty)
            && self.module.pointee(ty).is_none()
            && self.index.definition(source.ty).opcode != op::TYPE_UNTYPED_POINTER_KHR
        {
            let stored = AsmOperand::Id(self.module.names.intern("stored"));
            let operands = self.asm_operands(&mut block, &stored)?;
            self.add_asm(&mut block, source.opcode, operands);
            self.add_asm(&mut block, op::COPY_LOGICAL, vec![AsmOperand::Type(ty), AsmOperand::Result, stored]);
        } else {
            let operands = self.asm_operands(&mut block, &AsmOperand::Result)?;
            self.add_asm(&mut block, source.opcode, operands);
        }
        self.asm_decorations(&mut block, source.id)?;
        let operands = self.finish_asm(block);
        self.emit(Control::Asm, ty, &operands)
    }

    /// A type, a constant or a variable, as a constant expression.
    pub(super) fn foreign_declaration(&mut self, source: Source) -> Result<Value> {
        if !self.options.for_spirv {
            return self.unsupported("on this target, the declaration");
        }
        let (mut block, outer) = (Block::default(), std::mem::replace(&mut self.specializing, true));
        let operands = self.asm_operands(&mut block, &AsmOperand::Result)?;
        self.add_asm(&mut block, source.opcode, operands);
        self.asm_decorations(&mut block, source.id)?;
        self.specializing = outer;
        let ty = match &block.instructions[0].operands[0] {
            &AsmOperand::Type(ty) if source.ty != 0 => self.module.value_type(ty),
            _ => TypeId::U32,
        };
        let operands = self.finish_asm(block);
        Ok(self.module.intern_constant(ty, ConstantKind::Expression(Control::Asm.into(), operands.as_slice().into())))
    }
}
