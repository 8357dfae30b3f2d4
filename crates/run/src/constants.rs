//! The values of numeric constants, once the specialisation constants are settled.

use crate::{Result, Specialization, error};
use argotc_base::FxHashMap;
use argotc_ir::{ConstantKind, Data, Module, Numbers, Op, Value, evaluate_whole};

pub(crate) struct Constants<'m> {
    pub module: &'m Module,
    overrides: FxHashMap<u32, u64>,
    known: FxHashMap<Value, Option<Numbers>>,
}

impl<'m> Constants<'m> {
    pub fn new(module: &'m Module, specializations: &[Specialization]) -> Constants<'m> {
        let overrides = specializations.iter().map(|constant| (constant.id, constant.value.bits)).collect();
        Constants { module, overrides, known: FxHashMap::default() }
    }

    pub fn length(&mut self, value: Value) -> Result<u32> {
        let length = self.numbers(value).and_then(|numbers| numbers.element.extend(numbers.bits[0]).try_into().ok());
        length.map_or_else(|| error("with these specialisation constants, a size is negative or undefined"), Ok)
    }

    /// `None` if it is undefined, or not a scalar, vector or matrix.
    pub fn numbers(&mut self, value: Value) -> Option<Numbers> {
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        let numbers = self.evaluate(value);
        self.known.insert(value, numbers);
        numbers
    }

    fn evaluate(&mut self, value: Value) -> Option<Numbers> {
        let module = self.module;
        let mut result = Numbers::zero(module, module.type_of_constant(value))?;
        let (op, operands) = match module.constant(value) {
            Some(ConstantKind::Specialization { id, default, .. }) => {
                result.bits[0] = *self.overrides.get(id).unwrap_or(default);
                return Some(result);
            }
            Some(ConstantKind::Composite(parts)) => (Data::Construct.into(), parts),
            Some(ConstantKind::Expression(op, operands)) => (*op, operands),
            _ => return Numbers::of_constant(module, value),
        };
        if let (Op::Data(Data::Extract), Some(ConstantKind::Composite(parts))) =
            (op, module.constant(*operands.first()?))
        {
            let index = self.length(operands[1]).ok()?;
            return self.numbers(*parts.get(index as usize)?);
        }
        let operands: Vec<Numbers> = operands.iter().map(|&operand| self.numbers(operand)).collect::<Option<_>>()?;
        let count = result.lanes().len();
        let lanes: Vec<u64> = match op {
            Op::Data(Data::Construct) => operands.iter().flat_map(Numbers::lanes).copied().collect(),
            Op::Data(Data::Extract) => operands[0].lanes().chunks(count).nth(operands[1].bits[0] as usize)?.into(),
            Op::Data(Data::Insert) => {
                let (mut lanes, part) = (operands[0].lanes().to_vec(), operands[2].lanes());
                lanes.chunks_mut(part.len()).nth(operands[1].bits[0] as usize)?.copy_from_slice(part);
                lanes
            }
            Op::Data(Data::Shuffle) => {
                let both = [operands[0].lanes(), operands[1].lanes()].concat();
                operands[2..].iter().map(|lane| both[lane.bits[0] as usize]).collect()
            }
            Op::Data(Data::Select) => {
                let conditions = operands[0].lanes().iter().cycle().zip(0..count);
                conditions.map(|(&condition, lane)| operands[2 - condition as usize].bits[lane]).collect()
            }
            _ => return evaluate_whole(op, &operands, result),
        };
        result.bits[..count].copy_from_slice(&lanes);
        Some(result)
    }
}
