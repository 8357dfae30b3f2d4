//! Turns a kernel for one thread into a function for a whole workgroup, which loops over the threads in each segment.
//!
//! A value that outlives its segment gets an array with an element for each thread. Each thread also has a state:
//! 0 while it runs, or else the place that it has jumped to. The workgroup walks through every region of a construct
//! that is split, and a thread wakes when its place comes. So threads may diverge around a wave op.
//! Afterwards the only inputs are the workgroup's, and there are no barriers, wave ops or writable private globals.

use super::segments::{Fact, analyze, is_meeting};
use super::waves::{self, WAVE_SIZE};
use crate::counting::Counting;
use crate::{Context, OPTIMIZE, Pass};
use argotc_base::{Diagnostic, FxHashMap, FxHashSet, IdVec, Stage};
use argotc_ir::{
    Arith, Builtin, Compare, Control, Function, FunctionFlags, Global, GlobalFlags, GlobalId, InstId, Memory, Module,
    Op, Operands, Rewriter, Scalar, Space, Structure, TypeId, Value,
};

/// Brings all that differs by thread into the entry points. It follows [`OPTIMIZE`], which writes the derivatives.
pub const INLINE_PER_THREAD: Pass = Pass { name: "inline-per-thread", run: inline };
pub const THREADS: Pass = Pass { name: "threads", run };

const RUNNING: Value = Value::index(0);
const FINISHED: Value = Value::index(Value::MAX_INDEX);

fn is_per_thread(global: &Global) -> bool {
    let is_variable = global.space == Space::Private && !global.flags.contains(GlobalFlags::READ_ONLY);
    is_variable
        || (global.space == Space::Input
            && !matches!(global.builtin, Some(Builtin::WorkgroupId | Builtin::NumWorkgroups)))
}

fn inline(module: &mut Module, context: &mut Context) -> Result<(), Diagnostic> {
    let mut is_forced = vec![false; module.functions.len()];
    for id in module.live_functions() {
        let function = &module.functions[id];
        let differs = |operand: &Value| {
            operand.as_global().is_some_and(|global| is_per_thread(&module.globals[global]))
                || operand.as_function().is_some_and(|callee| is_forced[callee.0 as usize])
        };
        if function.ids().any(|inst| is_meeting(function[inst].op) || function.operands(inst).iter().any(differs)) {
            is_forced[id.0 as usize] = true;
            module.functions[id].flags = FunctionFlags::FORCE_INLINE;
        }
    }
    module.entry_points.iter().for_each(|entry| is_forced[entry.function.0 as usize] = false);
    if is_forced.contains(&true) { (OPTIMIZE.run)(module, context) } else { Ok(()) }
}

fn run(module: &mut Module, context: &mut Context) -> Result<(), Diagnostic> {
    for entry in module.entry_points.clone().into_iter().filter(|entry| entry.stage == Stage::Compute) {
        let old = std::mem::take(&mut module.functions[entry.function]);
        let [Some(x), Some(y), Some(z)] = entry.workgroup_size.map(|size| module.as_u32(size)) else {
            return Err(Diagnostic::unsupported(old.span, "on the CPU, a workgroup size that is not fixed"));
        };
        let facts = analyze(module, &old);
        let group =
            module.globals.iter().find(|(_, global)| global.builtin == Some(Builtin::WorkgroupId)).map(|(id, _)| id);
        let group = group.unwrap_or_else(|| {
            let (name, ty) = (module.names.intern("workgroup_id"), module.vector_type(Scalar::U32, 3));
            module.add_global(Global {
                builtin: Some(Builtin::WorkgroupId),
                ..Global::new(name, Space::Input, ty, old.span)
            })
        });
        let (slots, globals, carried, exchanges, open, loops) = Default::default();
        let (rewriter, structure, none) = (Rewriter::new(module, &old), Structure::of(&old), Value::NONE);
        let mut splitter = Splitter {
            rewriter,
            structure,
            facts,
            size: [x, y, z],
            group,
            slots,
            globals,
            carried,
            exchanges,
            open,
            loops,
            states: none,
            thread: none,
            body: none,
            segment: 0,
        };
        splitter.rewrite()?;
        module.functions[entry.function] = splitter.finish();
        context.untidy.push(entry.function);
    }
    Ok(())
}

pub(super) struct Splitter<'a> {
    pub rewriter: Rewriter<'a>,
    structure: Structure,
    facts: IdVec<InstId, Fact>,
    size: [u32; 3],
    group: GlobalId,
    /// The array of each value and variable that crosses segments.
    slots: FxHashMap<InstId, Value>,
    /// What stands for each global that differs by thread: an array for a private one, a variable for an input.
    globals: Vec<(GlobalId, Value)>,
    /// The parameters of split constructs, which jumps write straight into their arrays.
    carried: FxHashSet<InstId>,
    /// For each segment that ends with a wave op.
    exchanges: FxHashMap<u32, waves::Exchange>,
    /// The split constructs that are open. A loop has its new opener, and a flag for whether any thread repeats.
    open: Vec<(Value, Value)>,
    /// Absent if there is one segment.
    states: Value,
    /// The current segment: its loops, the thread's index, and the block that a thread leaves when it stops running.
    loops: Vec<Counting>,
    pub thread: Value,
    body: Value,
    segment: u32,
}

impl<'a> Splitter<'a> {
    fn finish(self) -> Function {
        self.rewriter.finish()
    }

    fn old(&self) -> &'a Function {
        self.rewriter.old
    }

    fn thread_count(&self) -> u32 {
        self.size.iter().product()
    }

    /// One element for each thread, and enough more to fill the last wave.
    fn array_of(&mut self, element: TypeId) -> Value {
        let length = self.thread_count().next_multiple_of(WAVE_SIZE);
        let ty = self.rewriter.module.array_type(element, length);
        self.rewriter.variable(ty)
    }

    fn zeroed_array_of(&mut self, element: TypeId) -> Value {
        let array = self.array_of(element);
        let ty = self.rewriter.pointee(array).0;
        let zero = self.rewriter.module.zero(ty);
        self.rewriter.store(array, zero);
        array
    }

    fn own(&mut self, array: Value) -> Value {
        self.rewriter.access(array, self.thread)
    }

    fn store_own(&mut self, array: Value, value: Value) {
        let element = self.own(array);
        self.rewriter.store(element, value);
    }

    /// All arrays are declared first, where every segment sees them.
    fn declare(&mut self) {
        let old = self.old();
        for id in old.ids() {
            let (Fact { splits, crosses, is_repeatable, .. }, inst) = (self.facts[id], old[id]);
            if splits && matches!(inst.op, Op::Control(_)) {
                for param in old.params_after(id) {
                    let array = self.array_of(old[param].ty);
                    self.slots.insert(param, array);
                    self.carried.insert(param);
                }
            } else if crosses && !is_repeatable && inst.ty != TypeId::VOID && !self.slots.contains_key(&id) {
                let stored = self.rewriter.module.pointee(inst.ty).filter(|_| inst.op == Memory::Variable.into());
                let array = self.array_of(stored.map_or(inst.ty, |(pointee, _)| pointee));
                self.slots.insert(id, array);
            }
            if splits && is_meeting(inst.op) && inst.op != Memory::Barrier.into() {
                let ty =
                    old.operand(id, 0).present().map_or(TypeId::BOOL, |value| self.rewriter.module.type_of(old, value));
                let exchange =
                    waves::Exchange { present: self.zeroed_array_of(TypeId::BOOL), values: self.zeroed_array_of(ty) };
                self.exchanges.insert(self.facts[id].segment - 1, exchange);
            }
            for global in old.operands(id).iter().filter_map(|operand| operand.as_global()) {
                let definition = &self.rewriter.module.globals[global];
                if is_per_thread(definition) && !self.globals.iter().any(|&(known, _)| known == global) {
                    let ty = definition.ty;
                    let stand_in =
                        if definition.space == Space::Input { self.rewriter.variable(ty) } else { self.array_of(ty) };
                    self.globals.push((global, stand_in));
                }
            }
        }
        if self.facts.values().iter().any(|fact| fact.splits) {
            self.states = self.zeroed_array_of(TypeId::U32);
        }
    }

    fn rewrite(&mut self) -> Result<(), Diagnostic> {
        let old = self.old();
        // A wave op's later operands are read after it has ended its segment.
        for id in old.ids().filter(|&id| is_meeting(old[id].op)) {
            for operand in old.operands(id).iter().skip(1).filter_map(|operand| operand.as_inst()) {
                self.cross(operand);
            }
        }
        self.declare();
        self.begin_segment(RUNNING)?;
        for (global, array) in self.globals.clone() {
            if let Some(initializer) = self.rewriter.module.globals[global].initializer.present() {
                self.store_own(array, initializer);
            }
        }
        for id in old.ids() {
            self.rewriter.span = old[id].span;
            match old[id].op {
                Op::Control(op) if self.facts[id].splits => self.split_at_marker(op, id)?,
                Op::Control(op) if op.is_terminator() && self.leaves_segment(op, id) => self.jump(op, id),
                Op::Control(Control::Param) if self.carried.contains(&id) => {}
                Op::Memory(Memory::Variable) if self.slots.contains_key(&id) => {}
                Op::Memory(Memory::Barrier) => self.next_segment()?,
                op if is_meeting(op) => {
                    let exchange = self.exchanges[&self.segment];
                    let (value, yes) =
                        (old.operand(id, 0).present().map(|value| self.fetch(value)), self.rewriter.module.bool(true));
                    self.store_own(exchange.present, yes);
                    self.store_own(exchange.values, value.unwrap_or(yes));
                    self.next_segment()?;
                    let later: Operands = old.operands(id).iter().skip(1).map(|&operand| self.fetch(operand)).collect();
                    let result = self.wave_result(old[id].op, exchange, &later)?;
                    self.define(id, result);
                }
                _ => {
                    let value = self.copy(id);
                    self.define(id, value);
                }
            }
        }
        self.end_segment();
        Ok(())
    }

    fn cross(&mut self, id: InstId) {
        self.facts[id].crosses = true;
        if self.facts[id].is_repeatable {
            self.old()
                .operands(id)
                .iter()
                .filter_map(|operand| operand.as_inst())
                .for_each(|operand| self.cross(operand));
        }
    }

    fn copy(&mut self, id: InstId) -> Value {
        let operands: Operands = self.old().operands(id).iter().map(|&operand| self.fetch(operand)).collect();
        // What stands for a global is in another space.
        if self.old()[id].op == Memory::Access.into() {
            return self.rewriter.access(operands[0], operands[1]);
        }
        self.rewriter.copy_with(id, &operands)
    }

    fn define(&mut self, id: InstId, value: Value) {
        self.rewriter.bind(id, value);
        if let Some(&array) = self.slots.get(&id) {
            self.store_own(array, value);
        }
    }

    /// An old operand, as the current thread has it in the current segment.
    fn fetch(&mut self, operand: Value) -> Value {
        if let Some(&(global, stand_in)) = self.globals.iter().find(|&&(global, _)| operand == global.into()) {
            return if self.rewriter.module.globals[global].space == Space::Input {
                stand_in
            } else {
                self.own(stand_in)
            };
        }
        let Some(id) = operand.as_inst() else { return operand };
        let (op, is_here) = (self.old()[id].op, self.facts[id].segment == self.segment);
        match self.slots.get(&id) {
            Some(&array) if op == Memory::Variable.into() => self.own(array),
            Some(&array) if !is_here || self.carried.contains(&id) => {
                let element = self.own(array);
                self.rewriter.load(element)
            }
            None if !is_here && self.facts[id].is_repeatable => self.copy(id),
            _ => self.rewriter.map(operand),
        }
    }

    /// Gives the parameters after `marker` their values, all read before any is written.
    fn carry(&mut self, values: &[Value], marker: InstId) {
        let values: Operands = values.iter().map(|&value| self.fetch(value)).collect();
        self.old()
            .params_after(marker)
            .zip(values)
            .for_each(|(param, value)| self.store_own(self.slots[&param], value));
    }

    fn wait_at(&mut self, place: Value) {
        if !self.states.is_none() {
            self.store_own(self.states, place);
        }
    }

    fn leaves_segment(&self, op: Control, id: InstId) -> bool {
        !op.is_jump() || self.old().operand(id, 0).as_inst().is_some_and(|target| self.facts[target].splits)
    }

    fn jump(&mut self, op: Control, id: InstId) {
        let (target, values) = match self.old().operands(id).split_first() {
            Some((target, values)) if op.is_jump() => (target.as_inst().unwrap_or(id), values),
            _ => (id, &[][..]),
        };
        let destination = match op {
            Control::Exit => self.structure.end(target),
            Control::Continue => self.structure.next_marker(target),
            Control::Fallthrough => InstId(id.0 + 1),
            _ => target,
        };
        self.carry(values, destination);
        match (op, self.open.last()) {
            (Control::Repeat, Some(&(_, repeats))) => {
                let yes = self.rewriter.module.bool(true);
                self.rewriter.store(repeats, yes);
            }
            _ => self.wait_at(if op.is_jump() { Value::index(destination.0) } else { FINISHED }),
        }
        self.rewriter.jump(Control::Exit, self.body, &[]);
    }

    fn split_at_marker(&mut self, op: Control, id: InstId) -> Result<(), Diagnostic> {
        let operands = self.old().operands(id);
        match op {
            Control::If => {
                let (condition, otherwise) = (self.fetch(operands[0]), Value::index(self.structure.next_marker(id).0));
                let place = self.rewriter.select(condition, RUNNING, otherwise);
                self.wait_at(place);
            }
            Control::Loop => self.carry(operands, id),
            Control::Switch => self.choose_case(id),
            _ => {}
        }
        self.end_segment();
        match (op, self.open.last()) {
            (Control::Loop, _) => {
                let (rounds, no) = (self.rewriter.begin(Control::Loop, &[]), self.rewriter.module.bool(false));
                let repeats = self.rewriter.variable(TypeId::BOOL);
                self.rewriter.store(repeats, no);
                self.open.push((rounds, repeats));
            }
            _ if op.is_opener() => self.open.push((Value::NONE, Value::NONE)),
            (Control::End, Some(&(rounds, repeats))) if !rounds.is_none() => {
                let any_repeats = self.rewriter.load(repeats);
                self.rewriter.exit_if(any_repeats, false, rounds);
                self.rewriter.end();
            }
            _ => {}
        }
        self.open.truncate(self.open.len() - usize::from(op == Control::End));
        self.segment += 1;
        self.begin_segment(if op.is_opener() { RUNNING } else { Value::index(id.0) })
    }

    fn choose_case(&mut self, switch: InstId) {
        let (operands, end) = (self.old().operands(switch), self.structure.end(switch));
        let cases: Vec<InstId> = std::iter::successors(Some(switch), |&it| Some(self.structure.next_marker(it)))
            .skip(1)
            .take_while(|&it| it != end)
            .collect();
        let selector = self.fetch(operands[0]);
        let default = cases.iter().find(|&&case| self.old().operands(case).contains(&Value::NONE));
        let mut place = Value::index(default.unwrap_or(&end).0);
        for case in cases {
            self.carry(&operands[1..], case);
            for label in self.old().operands(case).iter().filter_map(|label| label.present()) {
                let matches = self.rewriter.compare(Compare::Eq, selector, label);
                place = self.rewriter.select(matches, Value::index(case.0), place);
            }
        }
        self.wait_at(place);
    }

    fn next_segment(&mut self) -> Result<(), Diagnostic> {
        self.end_segment();
        self.segment += 1;
        self.begin_segment(RUNNING)
    }

    /// Opens the loops over the threads. The running ones, and those that wait at `waking`, go on into the body.
    fn begin_segment(&mut self, waking: Value) -> Result<(), Diagnostic> {
        let mut position = [Value::index(0); 3];
        self.thread = Value::index(0);
        for axis in (0..3).rev().filter(|&axis| self.size[axis] > 1).collect::<Vec<usize>>() {
            let size = Value::index(self.size[axis]);
            let counting = Counting::begin(&mut self.rewriter, size);
            let outer = self.rewriter.apply(Arith::Mul, &[self.thread, size]);
            (position[axis], self.thread) = (counting.index, self.rewriter.apply(Arith::Add, &[outer, counting.index]));
            self.loops.push(counting);
        }
        for (global, variable) in self.globals.clone() {
            if let Global { space: Space::Input, builtin, ty, span, .. } = self.rewriter.module.globals[global] {
                let value = builtin.and_then(|builtin| self.input(builtin, position));
                let value = value.ok_or_else(|| {
                    Diagnostic::unsupported(span.or(self.old().span), "on the CPU, this system value")
                })?;
                let value = self.rewriter.bitcast(value, ty);
                self.rewriter.store(variable, value);
            }
        }
        // A thread that does not reach the wave op at the end of this segment takes no part in it.
        if let Some(exchange) = self.exchanges.get(&self.segment).copied() {
            let no = self.rewriter.module.bool(false);
            self.store_own(exchange.present, no);
        }
        self.body = self.rewriter.begin(Control::Block, &[]);
        if !self.states.is_none() {
            let state = self.own(self.states);
            let state = self.rewriter.load(state);
            let tests = [RUNNING, waking].map(|place| self.rewriter.compare(Compare::Eq, state, place));
            let runs = self.rewriter.apply(Arith::Or, &tests);
            self.rewriter.exit_if(runs, false, self.body);
            if waking != RUNNING {
                self.wait_at(RUNNING);
            }
        }
        Ok(())
    }

    fn end_segment(&mut self) {
        self.rewriter.end();
        while let Some(counting) = self.loops.pop() {
            counting.end(&mut self.rewriter);
        }
    }

    fn input(&mut self, builtin: Builtin, position: [Value; 3]) -> Option<Value> {
        let (builder, wave_size) = (&mut self.rewriter, Value::index(WAVE_SIZE));
        let triple = builder.module.vector_type(Scalar::U32, 3);
        Some(match builtin {
            Builtin::LocalInvocationId => builder.construct(triple, &position),
            Builtin::GlobalInvocationId => {
                let (group, size, within) = (
                    builder.load(self.group.into()),
                    builder.construct(triple, &self.size.map(Value::index)),
                    builder.construct(triple, &position),
                );
                let group = builder.bitcast(group, triple);
                let first = builder.apply(Arith::Mul, &[group, size]);
                builder.apply(Arith::Add, &[first, within])
            }
            Builtin::LocalInvocationIndex => self.thread,
            Builtin::SubgroupSize => wave_size,
            Builtin::SubgroupId => builder.apply(Arith::Div, &[self.thread, wave_size]),
            Builtin::SubgroupLocalInvocationId => builder.apply(Arith::Rem, &[self.thread, wave_size]),
            Builtin::NumSubgroups => Value::index(self.thread_count().div_ceil(WAVE_SIZE)),
            _ => return self.lane_mask(builtin),
        })
    }
}
