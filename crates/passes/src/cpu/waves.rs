//! Wave ops on the CPU. One segment leaves each thread's operand in an array, and the next reads its wave's.

use super::threads::Splitter;
use argotc_base::Diagnostic;
use argotc_ir::{Arith, Bits, Builder, Builtin, Compare, Math, Op, Reduce, Scalar, ScanKind, Subgroup, TypeId, Value};

/// As many as an AVX2 register has 32-bit lanes.
pub const WAVE_SIZE: u32 = 8;

/// Two arrays with an element for each thread.
#[derive(Clone, Copy)]
pub struct Exchange {
    /// Whether it reached the op.
    pub present: Value,
    pub values: Value,
}

/// The op that a reduction repeats, and what it starts from. Only sums and products are scanned. For the others,
/// taking a lane's own value twice changes nothing.
pub fn combining(builder: &mut Builder, op: Reduce, own: Value) -> (Op, Value) {
    let ty = builder.type_of(own);
    match op {
        Reduce::Add => (Arith::Add.into(), builder.module.number(ty, 0.0)),
        Reduce::Mul => (Arith::Mul.into(), builder.module.number(ty, 1.0)),
        Reduce::Xor => (Arith::Xor.into(), builder.module.number(ty, 0.0)),
        Reduce::Min => (Math::Min.into(), own),
        Reduce::Max => (Math::Max.into(), own),
        Reduce::And => (Arith::And.into(), own),
        Reduce::Or => (Arith::Or.into(), own),
    }
}

impl Splitter<'_> {
    fn lane(&mut self) -> Value {
        self.rewriter.apply(Arith::Rem, &[self.thread, Value::index(WAVE_SIZE)])
    }

    fn of_lane(&mut self, array: Value, lane: Value) -> Value {
        let first = self.rewriter.apply(Arith::And, &[self.thread, Value::index(Value::MAX_INDEX & !(WAVE_SIZE - 1))]);
        let lane = self.rewriter.apply(Arith::Rem, &[lane, Value::index(WAVE_SIZE)]);
        let thread = self.rewriter.apply(Arith::Add, &[first, lane]);
        let element = self.rewriter.access(array, thread);
        self.rewriter.load(element)
    }

    /// A bit for each lane that is present, and whose value is `wanted` if that is given.
    fn lanes_with(&mut self, exchange: Exchange, wanted: Option<bool>) -> Value {
        (0..WAVE_SIZE).fold(Value::index(0), |mask, lane| {
            let mut counts = self.of_lane(exchange.present, Value::index(lane));
            if let Some(wanted) = wanted {
                let (value, wanted) =
                    (self.of_lane(exchange.values, Value::index(lane)), self.rewriter.module.bool(wanted));
                let matches = self.rewriter.compare(Compare::Eq, value, wanted);
                counts = self.rewriter.apply(Arith::And, &[counts, matches]);
            }
            let bit = self.rewriter.select(counts, Value::index(1 << lane), Value::index(0));
            self.rewriter.apply(Arith::Or, &[mask, bit])
        })
    }

    fn ballot_of(&mut self, bits: Value) -> Value {
        let ty = self.rewriter.module.vector_type(Scalar::U32, 4);
        self.rewriter.construct(ty, &[bits, Value::index(0), Value::index(0), Value::index(0)])
    }

    pub fn lane_mask(&mut self, builtin: Builtin) -> Option<Value> {
        let (lane, one, all) = (self.lane(), Value::index(1), Value::index((1 << WAVE_SIZE) - 1));
        let own = self.rewriter.apply(Arith::Shl, &[one, lane]);
        let below = self.rewriter.apply(Arith::Sub, &[own, one]);
        let up_to = self.rewriter.apply(Arith::Or, &[below, own]);
        let bits = match builtin {
            Builtin::SubgroupEqMask => own,
            Builtin::SubgroupLtMask => below,
            Builtin::SubgroupLeMask => up_to,
            Builtin::SubgroupGeMask => self.rewriter.apply(Arith::Xor, &[below, all]),
            Builtin::SubgroupGtMask => self.rewriter.apply(Arith::Xor, &[up_to, all]),
            _ => return None,
        };
        Some(self.ballot_of(bits))
    }

    /// `later` holds the operands after the first.
    pub fn wave_result(&mut self, op: Op, exchange: Exchange, later: &[Value]) -> Result<Value, Diagnostic> {
        use Subgroup::*;
        let (lane, given) = (self.lane(), later.first().copied().unwrap_or(Value::NONE));
        let source = match op {
            Op::Reduce(op) => return Ok(self.reduction(op, exchange, given)),
            Op::Subgroup(op @ (All | Any | QuadAll | QuadAny)) => {
                let is_any = matches!(op, Any | QuadAny);
                let mut found = self.lanes_with(exchange, Some(is_any));
                if matches!(op, QuadAll | QuadAny) {
                    let first = self.rewriter.apply(Arith::And, &[lane, Value::index(WAVE_SIZE - 4)]);
                    let quad = self.rewriter.apply(Arith::Shl, &[Value::index(15), first]);
                    found = self.rewriter.apply(Arith::And, &[found, quad]);
                }
                return Ok(self.rewriter.compare(
                    if is_any { Compare::Ne } else { Compare::Eq },
                    found,
                    Value::index(0),
                ));
            }
            Op::Subgroup(Ballot) => {
                let bits = self.lanes_with(exchange, Some(true));
                return Ok(self.ballot_of(bits));
            }
            Op::Subgroup(op @ (Elect | BroadcastFirst)) => {
                let present = self.lanes_with(exchange, None);
                let first = self.rewriter.emit(Bits::FirstBitLow, TypeId::U32, &[present]);
                if op == Elect {
                    return Ok(self.rewriter.compare(Compare::Eq, first, lane));
                }
                first
            }
            Op::Subgroup(Broadcast | Shuffle) => given,
            Op::Subgroup(ShuffleXor) => self.rewriter.apply(Arith::Xor, &[lane, given]),
            Op::Subgroup(ShuffleUp) => self.rewriter.apply(Arith::Sub, &[lane, given]),
            Op::Subgroup(ShuffleDown) => self.rewriter.apply(Arith::Add, &[lane, given]),
            Op::Subgroup(QuadBroadcast) => {
                let first = self.rewriter.apply(Arith::And, &[lane, Value::index(WAVE_SIZE - 4)]);
                self.rewriter.apply(Arith::Add, &[first, given])
            }
            Op::Subgroup(QuadSwap) => {
                let flipped = Value::index(self.rewriter.module.as_u32(given).unwrap_or(0) % 3 + 1);
                self.rewriter.apply(Arith::Xor, &[lane, flipped])
            }
            _ => return Err(Diagnostic::unsupported(self.rewriter.span, format_args!("on the CPU, `{}`", op.name()))),
        };
        Ok(self.of_lane(exchange.values, source))
    }

    fn reduction(&mut self, op: Reduce, exchange: Exchange, kind: Value) -> Value {
        let kind = self.rewriter.module.as_u32(kind).and_then(|kind| ScanKind::ALL.get(kind as usize).copied());
        let own_lane = self.lane();
        let own = self.of_lane(exchange.values, own_lane);
        let (combine, start) = combining(&mut self.rewriter, op, own);
        (0..WAVE_SIZE).map(Value::index).fold(start, |total, lane| {
            let (mut counts, value) = (self.of_lane(exchange.present, lane), self.of_lane(exchange.values, lane));
            if let Some(kind @ (ScanKind::Inclusive | ScanKind::Exclusive)) = kind {
                let is_before = self.rewriter.compare(
                    if kind == ScanKind::Inclusive { Compare::Le } else { Compare::Lt },
                    lane,
                    own_lane,
                );
                counts = self.rewriter.apply(Arith::And, &[counts, is_before]);
            }
            let combined = self.rewriter.apply(combine, &[total, value]);
            self.rewriter.select(counts, combined, total)
        })
    }
}
