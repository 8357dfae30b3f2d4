//! Builds a new function from an old one. This is how every pass changes code.

use crate::{Builder, Function, FunctionId, InstId, Module, Operands, Value};
use argotc_base::IdVec;

/// A [`Builder`] that also knows what each old instruction became.
pub struct Rewriter<'a> {
    pub builder: Builder<'a>,
    pub old: &'a Function,
    replacements: IdVec<InstId, Value>,
}

impl<'a> Rewriter<'a> {
    pub fn new(module: &'a mut Module, old: &'a Function) -> Rewriter<'a> {
        let builder = Builder::new(module, old.without_body());
        Rewriter { builder, old, replacements: vec![Value::NONE; old.len()].into() }
    }

    /// Rebuilds a function in place. `replace` sees each old instruction in order, and gives the value that
    /// stands for it (`Value::NONE` if it needs none), or `None` to have it copied.
    pub fn run(module: &mut Module, id: FunctionId, replace: &mut dyn FnMut(&mut Rewriter, InstId) -> Option<Value>) {
        let old = std::mem::take(&mut module.functions[id]);
        let mut rewriter = Rewriter::new(module, &old);
        for inst in old.ids() {
            rewriter.builder.span = old[inst].span;
            match replace(&mut rewriter, inst) {
                Some(value) => rewriter.bind(inst, value),
                None => _ = rewriter.copy(inst),
            }
        }
        module.functions[id] = rewriter.finish();
    }

    pub fn finish(self) -> Function {
        self.builder.finish()
    }

    /// What an operand of the old function is in the new one.
    #[inline]
    pub fn map(&self, old: Value) -> Value {
        old.as_inst().map_or(old, |id| self.replacements[id])
    }

    pub fn bind(&mut self, old: InstId, new: Value) {
        self.replacements[old] = new;
        self.builder.name(new, self.old[old].name);
    }

    /// An old instruction's operand, as a value of the new function.
    pub fn operand(&self, old: InstId, index: usize) -> Value {
        self.map(self.old.operand(old, index))
    }

    pub fn operands(&self, old: InstId) -> Operands {
        self.old.map_operands(old, |operand| self.map(operand))
    }

    pub fn copy(&mut self, old: InstId) -> Value {
        self.copy_with(old, &self.operands(old))
    }

    /// Copies an instruction with other operands, which are values of the new function.
    pub fn copy_with(&mut self, old: InstId, operands: &[Value]) -> Value {
        let inst = self.old[old];
        self.builder.span = inst.span;
        let new = self.builder.emit(inst.op, inst.ty, operands);
        self.builder.flag(new, inst.flags);
        self.bind(old, new);
        new
    }
}

impl<'a> std::ops::Deref for Rewriter<'a> {
    type Target = Builder<'a>;
    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl std::ops::DerefMut for Rewriter<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}
