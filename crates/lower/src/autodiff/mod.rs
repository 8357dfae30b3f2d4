//! Slang's derivatives in terms of the IR's (see `argotc_ir::Differentiation`).
//!
//! The IR gives a derivative the type of its value, and passes it apart. Slang gives it the type's `Differential`, and
//! passes pairs. This module writes the functions that go between the two, and tells the IR which calls a derivative
//! passes through.

mod algebra;
mod convert;
mod custom;
mod derived;

use crate::Lowerer;
use crate::call::Parameter;
use crate::instance::Passing;
use argotc_base::FxHashSet;
use argotc_ir::{self as ir, Control, Data, DerivativeRule, FunctionId, InstFlags, InstId, OperandRole, TypeId, Value};
use argotc_sema::tree::{Custom, Expr};
use argotc_sema::{DefId, DefRef, DerivativeMode, Direction, Origin, Ty};
use argotc_syntax::sym;
use smallvec::SmallVec;

#[derive(Default)]
pub struct Autodiff {
    /// The functions that users gave as derivatives, which are differentiated in turn without being marked.
    customs: FxHashSet<DefId>,
    /// The types that were looked at for a `dzero` and a `dadd` of their own.
    examined: FxHashSet<Ty>,
}

/// How a parameter or a result is paired with its derivative.
#[derive(Clone, Copy)]
struct Pairing {
    primal: Ty,
    differential: Ty,
    pair: TypeId,
    is_pointer: bool,
}

/// A function's parameters and result, each with its pairing if it is differentiable.
struct Shape {
    parameters: SmallVec<[(Parameter, Option<Pairing>); 6]>,
    result: Option<Pairing>,
}

fn direction(mode: DerivativeMode) -> ir::Direction {
    match mode {
        DerivativeMode::Forward => ir::Direction::Forward,
        DerivativeMode::Backward => ir::Direction::Backward,
    }
}

fn is_written(parameter: &Parameter) -> bool {
    matches!(parameter.direction, Direction::Out | Direction::InOut | Direction::Ref)
}

impl Lowerer<'_> {
    pub(crate) fn detach(&mut self, value: Value) -> Value {
        let is_plain = value.is_none()
            || value.is_constant()
            || self.builder.module.pointee(self.builder.type_of(value)).is_some();
        if is_plain { value } else { self.builder.apply(Data::Attach, &[value]) }
    }

    /// For a value that goes into an interface value of type `ty`.
    pub(crate) fn detach_unless_differentiable(&mut self, value: Value, ty: Ty) -> Value {
        let keeps = !self.program.uses_derivatives() || self.program.pair_type(ty).is_some();
        if keeps { value } else { self.detach(value) }
    }

    pub(crate) fn no_diff(&mut self, expr: &Expr) -> Value {
        let first = self.builder.function.len() as u32;
        let value = self.value(expr);
        for id in (first..self.builder.function.len() as u32).map(InstId) {
            if self.builder.function[id].op == Control::Call.into() {
                self.builder.flag(id.into(), InstFlags::DETACHED);
            }
        }
        self.detach(value)
    }

    /// Stands first in a loop's body.
    pub(crate) fn bound_rounds(&mut self, most: Option<Ty>) {
        let most = most.map(|most| self.concrete(most)).and_then(|most| self.program.types.as_int(most));
        if let Some(most) = most.and_then(|most| u32::try_from(most).ok()) {
            let most = self.builder.module.u32(most);
            self.builder.effect(Control::MaxIterations, &[most]);
        }
    }

    /// The forward derivative's signature tells which parameters are differentiable.
    fn shape(&mut self, function: DefRef) -> Shape {
        let forward = self.program.derivative_at(function, DerivativeMode::Forward).with(function.args);
        let [parameters, paired] = [function, forward].map(|function| {
            let signature = self.program.signature(function.def);
            self.parameters(function, &signature)
        });
        let results = [function, forward].map(|function| self.result_of(function));
        let parameters = parameters.into_iter().zip(paired).map(|(own, paired)| (own, self.pairing(own.ty, paired.ty)));
        Shape { parameters: parameters.collect(), result: self.pairing(results[0], results[1]) }
    }

    fn pairing(&mut self, primal: Ty, pair: Ty) -> Option<Pairing> {
        let (primal, pair) = (self.program.types.unmodified(primal), self.program.types.unmodified(pair));
        let named = self.program.types.nominal(pair).filter(|_| pair != primal)?;
        let differential = self.program.fields(named).get(1)?.ty;
        let is_pointer = self.program.defs[named.def].name != sym::DIFFERENTIAL_PAIR;
        Some(Pairing { primal, differential, pair: self.value_type(pair), is_pointer })
    }

    /// Tells the IR how derivatives pass through calls of an instance.
    pub(crate) fn describe(&mut self, callee: DefRef, passing: &[Passing], function: FunctionId) {
        if self.program.defs[callee.def].kind != argotc_sema::DefKind::Function {
            return;
        }
        let is_derivative = matches!(self.program.defs[callee.def].origin, Origin::Derivative { .. })
            || self.shared.autodiff.customs.contains(&callee.def);
        let is_marked = self.program.is_marked_differentiable(callee.def, DerivativeMode::Forward)
            && self.program.attribute(callee.def, sym::TREAT_AS_DIFFERENTIABLE).is_none();
        let mut rule =
            DerivativeRule { body: (is_derivative || is_marked).then_some(function), ..DerivativeRule::default() };
        let shape = self.shape(callee);
        rule.operands = self.roles(&shape);
        if let Some(substitute) = self.program.custom(callee, Custom::PrimalSubstitute) {
            rule.body = Some(self.instance(substitute, passing.into()));
        }
        let result = self.builder.module.functions[function].result;
        [rule.forward, rule.backward] = [DerivativeMode::Forward, DerivativeMode::Backward].map(|mode| {
            self.has_custom(callee, mode).then(|| self.custom_adapter(callee, &shape, passing, result, mode))
        });
        self.builder.module.differentiation.rules.insert(function, rule);
    }

    fn has_custom(&mut self, callee: DefRef, mode: DerivativeMode) -> bool {
        self.program.custom(callee, Custom::Derivative(mode)).is_some()
            || mode == DerivativeMode::Backward && self.program.custom(callee, Custom::Apply).is_some()
    }

    fn roles(&mut self, shape: &Shape) -> Vec<OperandRole> {
        let role = |pairing: Option<Pairing>| match pairing {
            Some(pairing) if pairing.is_pointer => OperandRole::PAIRED,
            Some(_) => OperandRole::empty(),
            None => OperandRole::DETACHED,
        };
        let of_parameter = |&(parameter, pairing): &(Parameter, Option<Pairing>)| {
            role(pairing) | if is_written(&parameter) { OperandRole::empty() } else { OperandRole::READ_ONLY }
        };
        shape.parameters.iter().map(of_parameter).chain([role(shape.result)]).collect()
    }
}
