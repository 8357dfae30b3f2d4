//! Places, buffers, atomics and barriers.

use super::Flavor;
use super::types::{is_runtime_array, slice_element};
use crate::expression::{Operation, Precedence};
use crate::printer::{Printer, emit};
use argotc_ir::{Atomic, GlobalFlags, InstFlags, Memory, MemoryClasses, Scalar, Scope, TypeId, Value};

const VIEW: &str = "template <typename To, typename From> FUNCTION To @(From from, unsigned unit, unsigned new_unit) {
    return To{(decltype(To::data))from.data, from.count * unit / new_unit};
}";

const CPU_UPDATE: &str = "template <typename T, typename F> FUNCTION T @(T& place, T value, F change) {
    T old, changed;
    __atomic_load(&place, &old, __ATOMIC_RELAXED);
    do changed = change(old, value);
    while (!__atomic_compare_exchange(&place, &old, &changed, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
    return old;
}";

const CUDA_UPDATE: &str = "template <typename Bits, typename T, typename F> FUNCTION T @(T& place, T value, F change) {
    union { Bits bits; T value; } old, changed;
    for (old.bits = *(volatile Bits*)&place;;) {
        changed.value = change(old.value, value);
        Bits seen = ::atomicCAS((Bits*)&place, old.bits, changed.bits);
        if (seen == old.bits) return old.value;
        old.bits = seen;
    }
}";

/// The bytes that a buffer's count counts, and those of one element.
fn units(printer: &Printer, pointer: TypeId) -> Option<(u32, u32)> {
    let (stride, block) = (slice_element(printer.module, pointer)?.1, printer.module.pointee(pointer)?.0);
    Some((if printer.module.struct_of(block)?.flags.contains(GlobalFlags::BYTE_ADDRESS) { 1 } else { stride }, stride))
}

impl Flavor {
    pub(super) fn spell_place(self, printer: &mut Printer, pointer: Value) -> Precedence {
        let (module, pointee) = (printer.module, printer.pointee(pointer));
        match printer.as_access(pointer) {
            Some((buffer, _)) if slice_element(module, printer.type_of(buffer)).is_some() => {
                printer.value(buffer, Precedence::Postfix);
                printer.push(".data");
                Precedence::Postfix
            }
            // A field of no size is not a member.
            Some((whole, index))
                if let Some(record) =
                    module.struct_of(printer.pointee(whole)).filter(|record| record.layout.is_some())
                    && self.measure(module, pointee).0 == 0 =>
            {
                printer.push(if is_runtime_array(module[pointee]) { "(" } else { "*(" });
                printer.type_id(printer.type_of(pointer));
                printer.push(")((char*)&");
                printer.place(whole, Precedence::Unary);
                emit!(printer, " + {})", record.fields[index.as_index().unwrap_or(0) as usize].offset);
                Precedence::Unary
            }
            None if is_runtime_array(module[pointee]) && !printer.names_memory(pointer) => printer.bare_value(pointer),
            _ => printer.c_place(pointer),
        }
    }

    pub(super) fn memory(self, printer: &mut Printer, op: Memory, operation: Operation) -> Precedence {
        let first = operation.optional(0).unwrap_or(Value::NONE);
        let is_shared = matches!(op, Memory::LoadCoherent | Memory::StoreCoherent)
            || operation.flags.intersects(InstFlags::VOLATILE | InstFlags::COHERENT);
        let is_number = printer
            .module
            .lanes(printer.pointee(first))
            .is_some_and(|(scalar, count)| count == 1 && scalar != Scalar::F16);
        match op {
            Memory::Load | Memory::LoadCoherent | Memory::Store | Memory::StoreCoherent if is_shared && is_number => {
                self.volatile(
                    printer,
                    first,
                    matches!(op, Memory::Store | Memory::StoreCoherent).then(|| operation.operands[1]),
                )
            }
            Memory::Load | Memory::Store | Memory::NonUniform => printer.c_operation(operation),
            Memory::Offset => {
                printer.template("($T)((char*)#0 + (long long)#1 * #2)", operation);
                Precedence::Unary
            }
            Memory::ArrayLength if let Some((unit, stride)) = units(printer, printer.type_of(first)) => printer
                .template(
                    &format!("$T(#0.count{})", if unit == stride { String::new() } else { format!(" / {stride}") }),
                    operation,
                ),
            Memory::View
                if let (Some((unit, _)), Some((new_unit, _))) =
                    (units(printer, printer.type_of(first)), units(printer, operation.ty)) =>
            {
                self.helper(printer, "view", VIEW);
                printer.template(&format!("<$T>($0, {unit}, {new_unit})"), operation)
            }
            Memory::Fence if self == Flavor::Cpu => {
                printer.template("__atomic_thread_fence(__ATOMIC_SEQ_CST)", operation)
            }
            Memory::Fence | Memory::Barrier => {
                let setting = |from_end: usize| {
                    printer.module.as_u32(operation.operands[operation.operands.len() - from_end]).unwrap_or(0)
                };
                let reaches_device =
                    setting(2) <= Scope::Device as u32 && setting(1) & !MemoryClasses::WORKGROUP.bits() != 0;
                let text = match (op, reaches_device) {
                    (Memory::Barrier, _) if setting(3) != Scope::Workgroup as u32 => {
                        return printer.c_operation(operation);
                    }
                    (Memory::Barrier, true) => "__threadfence(), __syncthreads()",
                    (Memory::Barrier, false) => "__syncthreads()",
                    (_, true) => "__threadfence()",
                    (_, false) => "__threadfence_block()",
                };
                printer.template(text, operation)
            }
            _ => printer.c_operation(operation),
        }
    }

    fn volatile(self, printer: &mut Printer, pointer: Value, stored: Option<Value>) -> Precedence {
        printer.push("*(volatile ");
        printer.type_id(printer.pointee(pointer));
        printer.push("*)&");
        printer.place(pointer, Precedence::Unary);
        if let Some(value) = stored {
            printer.push(" = ");
            printer.argument(value);
        }
        Precedence::Unary
    }

    pub(super) fn atomic(self, printer: &mut Printer, op: Atomic, operation: Operation) -> Precedence {
        let (pointer, ty) = (operation.operands[0], printer.pointee(operation.operands[0]));
        let value_count = usize::from(op != Atomic::Load) + usize::from(op == Atomic::CompareExchange);
        let is_ordered =
            operation.optional(1 + value_count).is_some_and(|order| printer.module.as_u32(order) != Some(0));
        let Some((scalar, 1)) = printer.module.lanes(ty).filter(|(scalar, _)| scalar.bits() >= 32) else {
            return printer.c_operation(operation);
        };
        if is_ordered && (self == Flavor::Cuda || value_count == 0 || op == Atomic::Store) {
            printer.unsupported("this atomic with an ordering");
        }
        let (native, change) = match op {
            Atomic::Load | Atomic::Store => {
                return self.volatile(printer, pointer, (op == Atomic::Store).then(|| operation.operands[1]));
            }
            Atomic::Add => (["__atomic_fetch_add", "::atomicAdd"], "old + value"),
            Atomic::Sub => (["__atomic_fetch_sub", "::atomicSub"], "old - value"),
            Atomic::And => (["__atomic_fetch_and", "::atomicAnd"], "old & value"),
            Atomic::Or => (["__atomic_fetch_or", "::atomicOr"], "old | value"),
            Atomic::Xor => (["__atomic_fetch_xor", "::atomicXor"], "old ^ value"),
            Atomic::Min => (["", "::atomicMin"], "value < old ? value : old"),
            Atomic::Max => (["", "::atomicMax"], "value > old ? value : old"),
            Atomic::Exchange => (["__atomic_exchange_n", "::atomicExch"], "value"),
            Atomic::CompareExchange if scalar.is_float() => return printer.c_operation(operation),
            Atomic::CompareExchange => (["__sync_val_compare_and_swap", "::atomicCAS"], ""),
        };
        let native = native[self as usize];
        let is_native = match self {
            Flavor::Cpu => scalar.is_integer() && !native.is_empty(),
            Flavor::Cuda if scalar.is_float() => op == Atomic::Add,
            Flavor::Cuda => scalar.bits() == 32 || op != Atomic::Sub,
        };
        if !is_native {
            self.helper(printer, "atomic_update", if self == Flavor::Cpu { CPU_UPDATE } else { CUDA_UPDATE });
            printer.push(["", if scalar.bits() == 32 { "<unsigned>" } else { "<unsigned long long>" }][self as usize]);
            printer.push("(");
            printer.place(pointer, Precedence::Conditional);
            return printer.template(&format!(", $1, []($T old, $T value) {{ return $T({change}); }})"), operation);
        }
        // CUDA has most 64-bit atomics only for the unsigned type.
        let is_recast = self == Flavor::Cuda && scalar == Scalar::I64 && !matches!(op, Atomic::Min | Atomic::Max);
        printer.template(&format!("$T({native}({}&", if is_recast { "(unsigned long long*)" } else { "" }), operation);
        printer.place(pointer, Precedence::Unary);
        let last = match (op, self) {
            (Atomic::CompareExchange, _) => ", $2",
            (_, Flavor::Cpu) => ", __ATOMIC_SEQ_CST",
            (_, Flavor::Cuda) => "",
        };
        printer.template(&format!(", $1{last}))"), operation)
    }
}
