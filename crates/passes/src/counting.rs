//! Writes loops that count from zero.

use argotc_ir::{Arith, Builder, Compare, Control, TypeId, Value};

/// An open loop. Its body is what is written until [`Counting::end`].
pub struct Counting {
    pub rounds: Value,
    pub index: Value,
}

impl Counting {
    /// `count` is a `u32`.
    pub fn begin(builder: &mut Builder, count: Value) -> Counting {
        let rounds = builder.begin(Control::Loop, &[Value::index(0)]);
        let index = builder.param(TypeId::U32);
        let is_done = builder.compare(Compare::Ge, index, count);
        builder.exit_if(is_done, true, rounds);
        Counting { rounds, index }
    }

    pub fn end(self, builder: &mut Builder) {
        builder.jump(Control::Continue, self.rounds, &[self.index]);
        builder.divide(Control::Continuing, &[]);
        let index = builder.param(TypeId::U32);
        let next = builder.apply(Arith::Add, &[index, Value::index(1)]);
        builder.jump(Control::Repeat, self.rounds, &[next]);
        builder.end();
    }
}
