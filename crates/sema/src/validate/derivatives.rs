//! Where a derivative would be lost without a word, and loops that cannot be run backwards.

use super::{Validator, each_expr, each_part, each_stmt, root_of};
use crate::tree::{Body, Custom, Expr, ExprKind, LocalId, Loop, StmtKind};
use crate::*;
use argotc_base::{Code, Diagnostic, FxHashMap, FxHashSet, Span};
use argotc_syntax::ast::{Attribute, Modifiers};
use argotc_syntax::sym;

/// One differentiable function. The order of its statements is ignored.
struct Analysis<'a, 'b> {
    validator: &'a mut Validator<'b>,
    mode: DerivativeMode,
    signature: &'a Signature,
    /// What is stored in each local, or in a part of it.
    stores: FxHashMap<LocalId, Vec<&'a Expr>>,
    /// The locals whose derivative is wanted.
    wanted: FxHashSet<LocalId>,
    carrying: FxHashMap<LocalId, bool>,
}

impl Validator<'_> {
    /// For `[ForwardDerivative]`, `[BackwardDerivative]` or `[PrimalSubstituteOf]` on `function`.
    pub(super) fn check_custom_derivative(&mut self, function: DefId, attribute: Attribute) {
        let mode = match attribute.name {
            sym::FORWARD_DERIVATIVE => DerivativeMode::Forward,
            sym::BACKWARD_DERIVATIVE => DerivativeMode::Backward,
            _ => return self.check_primal_substitute(function, attribute.span),
        };
        let named = function.with(self.identity_args(function));
        let Some(DefRef { def: custom, .. }) = self.custom(named, Custom::Derivative(mode)) else { return };
        let Def { module, modifiers, .. } = self.defs[function];
        let (here, there) = (&self.modules[module], self.defs[custom].module);
        if self.needs_instance(custom) && modifiers.contains(Modifiers::STATIC) {
            self.reject(31156, attribute.span, "the derivative of a static function is static");
        } else if modifiers.contains(Modifiers::PUBLIC)
            && here.imports.contains(&there)
            && !here.exported.contains(&there)
        {
            self.reject(31162, attribute.span, "a public function's derivative must come from an `__exported import`");
        }
    }

    fn check_primal_substitute(&mut self, substitute: DefId, span: Span) {
        let is_it = |(&(_, kind), found): (&(DefId, Custom), &Vec<crate::custom_derivative::Given>)| {
            kind == Custom::PrimalSubstitute && found.iter().any(|it| it.function.def == substitute)
        };
        let original = self.tables.customs.iter().find(|&entry| is_it(entry)).map(|(&(original, _), _)| original);
        if original.is_some_and(|it| self.has_attribute(it, sym::DIFFERENTIABLE))
            && self.differentiability(substitute).is_none()
        {
            self.reject(31158, span, "the substitute of a differentiable function is differentiable too");
        }
    }

    pub(super) fn check_derivative_flow(&mut self, function: DefId, body: &Body) {
        let marks = [sym::DIFFERENTIABLE, sym::BACKWARD_DIFFERENTIABLE, sym::FORWARD_DIFFERENTIABLE];
        let Some(mark) = marks.into_iter().find(|&mark| self.has_attribute(function, mark)) else { return };
        let mode = if mark == sym::FORWARD_DIFFERENTIABLE { DerivativeMode::Forward } else { DerivativeMode::Backward };
        let named = function.with(self.identity_args(function));
        let customs = [
            Custom::Derivative(DerivativeMode::Forward),
            Custom::Derivative(DerivativeMode::Backward),
            Custom::PrimalSubstitute,
        ];
        if customs.into_iter().any(|custom| self.custom(named, custom).is_some()) {
            return;
        }
        let signature = self.signature(function);
        for param in signature.explicit_params().iter().filter(|it| it.direction == Direction::ConstRef && !it.no_diff)
        {
            if let Some(def) = param.def.filter(|_| self.differential(param.ty).is_some()) {
                let span = self.defs[def].span;
                self.reject(38034, span, "a differentiable parameter cannot be `__constref`");
            }
        }
        let returns_derivative = !self.defs[function].modifiers.contains(Modifiers::NO_DIFF);
        let (stores, wanted, carrying) = Default::default();
        Analysis { validator: self, mode, signature: &signature, stores, wanted, carrying }
            .run(body, returns_derivative);
    }
}

fn is_literal(expr: &Expr) -> bool {
    let mut is_literal = true;
    each_part(expr, &mut |part| {
        is_literal &= !matches!(part.kind, ExprKind::Local(_) | ExprKind::Call(..) | ExprKind::Storage(..));
    });
    is_literal
}

impl<'a> Analysis<'a, '_> {
    fn run(&mut self, body: &'a Body, returns_derivative: bool) {
        let (mut results, mut assignments) = (Vec::new(), Vec::new());
        each_stmt(&body.statements, &mut |stmt| match &stmt.kind {
            StmtKind::Let(local, Some(value)) => self.stores.entry(*local).or_default().push(value),
            StmtKind::Return(Some(value)) if returns_derivative => results.push(value),
            StmtKind::Loop(repeated) if !self.is_bounded(repeated, body) => {
                let error =
                    Diagnostic::error(Code(30510), stmt.span, "a loop in a differentiable function needs a bound");
                self.validator.report(error.with_help("write `[MaxIters(n)]` or `[ForceUnroll]` before it"));
            }
            _ => {}
        });
        each_expr(&body.statements, &mut |expr| match &expr.kind {
            ExprKind::Assign(place, value) | ExprKind::Update { place, new: value, .. } => {
                assignments.push((&**place, &**value))
            }
            ExprKind::Let(local, value, _) => self.stores.entry(*local).or_default().push(value),
            _ => {}
        });
        for &(place, value) in &assignments {
            if let ExprKind::Local(local) = root_of(place).kind
                && self.keeps_derivative(place) == Some(true)
            {
                self.stores.entry(local).or_default().push(value);
                if self.param(local).is_some_and(|param| param.direction.writes()) {
                    results.push(value);
                }
            }
        }
        while let Some(result) = results.pop() {
            self.want(result, &mut results);
        }
        for (place, value) in assignments {
            if self.keeps_derivative(place) == Some(false) && self.carries(value, 0) {
                let error =
                    Diagnostic::error(Code(41031), place.span, "this cannot hold a derivative, which would be lost");
                self.validator.report(error.with_help("if that is meant, store `detach(value)`"));
            }
        }
    }

    /// Whether the loop states a bound, or counts toward a constant.
    fn is_bounded(&self, repeated: &Loop, body: &Body) -> bool {
        let attributes = &self.validator.syntax.ast[repeated.attributes];
        if attributes.iter().any(|it| matches!(it.name, sym::MAX_ITERS | sym::FORCE_UNROLL)) {
            return true;
        }
        let Some(condition) = &repeated.condition else { return false };
        let counter = repeated.step.as_ref().and_then(|step| match &step.kind {
            ExprKind::Update { place, .. } | ExprKind::Assign(place, _) => Some(&root_of(place).kind),
            _ => None,
        });
        let mut is_bounded = true;
        each_part(condition, &mut |part| {
            if let ExprKind::Local(local) = part.kind {
                is_bounded &= matches!(counter, Some(&ExprKind::Local(counter)) if counter == local)
                    || body.locals[local].constant.is_some();
            }
        });
        is_bounded
    }

    fn param(&self, local: LocalId) -> Option<&Param> {
        self.signature.params.get(local.0 as usize)
    }

    fn is_differentiable(&mut self, expr: &Expr) -> bool {
        self.validator.differential(expr.ty).is_some()
    }

    /// `None` if it depends on an accessor, a pointer or a generic argument.
    fn keeps_derivative(&mut self, place: &Expr) -> Option<bool> {
        match &place.kind {
            ExprKind::Local(local) if let Some(param) = self.param(*local) => {
                Some(!(param.no_diff && param.direction.writes()))
            }
            ExprKind::Local(_) => Some(true),
            ExprKind::Global(_) => Some(false),
            ExprKind::Field(base, _) if !self.is_differentiable(base) => {
                let is_result = matches!(root_of(base).kind, ExprKind::Local(local) if self.param(local).is_some());
                (is_result || !self.validator.types.mentions(base.ty, Mentions::PARAM)).then_some(false)
            }
            ExprKind::Field(base, _) | ExprKind::Swizzle(base, _) | ExprKind::Index(base, _) => {
                self.keeps_derivative(base)
            }
            ExprKind::Storage(_, args) => {
                self.validator.kind_name(args.first()?.ty).ends_with("structured_buffer").then_some(false)
            }
            _ => None,
        }
    }

    /// Whether the value surely depends on a differentiable input.
    fn carries(&mut self, expr: &Expr, depth: u32) -> bool {
        const REACH: u32 = 200;
        if depth > REACH || !self.is_differentiable(expr) {
            return false;
        }
        match &expr.kind {
            ExprKind::NoDiff(_) | ExprKind::Storage(..) | ExprKind::Deref(_) | ExprKind::Field(..) => false,
            ExprKind::Local(local) => {
                if let Some(&known) = self.carrying.get(local) {
                    return known;
                }
                self.carrying.insert(*local, false);
                let stores = self.stores.get(local).cloned().unwrap_or_default();
                let is_input = self.param(*local).is_some_and(|it| !it.no_diff && it.direction != Direction::Out);
                let is_cut = stores.iter().any(|value| self.is_detached(value));
                let carries = !is_cut && (is_input || stores.into_iter().any(|value| self.carries(value, depth + 1)));
                self.carrying.insert(*local, carries);
                carries
            }
            ExprKind::Call(callee, args) => {
                if self.is_detached(expr) || self.validator.differentiability(callee.def).is_none() {
                    return false;
                }
                let signature = self.validator.signature(callee.def);
                self.validator.has_attribute(callee.def, sym::BACKWARD_DERIVATIVE)
                    || args
                        .iter()
                        .zip(&signature.params)
                        .any(|(arg, param)| !param.no_diff && self.carries(arg, depth + 1))
            }
            _ => expr.children().into_iter().any(|child| self.carries(child, depth + 1)),
        }
    }

    fn is_detached(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::NoDiff(_))
            || expr.named().is_some_and(|def| self.validator.is_library_named(def, "detach"))
    }

    /// Follows what a result is made from, and reports calls that have no derivative.
    fn want(&mut self, expr: &'a Expr, pending: &mut Vec<&'a Expr>) {
        if self.is_detached(expr) || !self.is_differentiable(expr) {
            return;
        }
        match &expr.kind {
            ExprKind::Local(local) if self.wanted.insert(*local) => {
                pending.extend(self.stores.get(local).into_iter().flatten())
            }
            ExprKind::Storage(..) | ExprKind::Field(..) | ExprKind::Deref(_) => {}
            ExprKind::Call(callee, args) => {
                let signature = self.validator.signature(callee.def);
                let inputs = args.iter().zip(&signature.params).filter(|(_, param)| !param.no_diff).map(|(arg, _)| arg);
                if self.has_derivative(*callee) {
                    return pending.extend(inputs);
                }
                let Def { kind, name, modifiers, .. } = self.validator.defs[callee.def];
                let is_exempt =
                    kind != DefKind::Function || name == sym::INIT || modifiers.contains(Modifiers::NO_DIFF);
                if !is_exempt
                    && self.validator.is_written(callee.def)
                    && inputs.into_iter().any(|arg| !is_literal(arg) && self.is_differentiable(arg))
                {
                    let direction = if self.mode == DerivativeMode::Forward { "forward" } else { "backward" };
                    let message = format!("`{}` has no {direction} derivative", self.validator.name_of(callee.def));
                    let help = "mark it `[Differentiable]`, or write `no_diff` before the call";
                    self.validator.report(Diagnostic::error(Code(41022), expr.span, message).with_help(help));
                }
            }
            _ => pending.extend(expr.children()),
        }
    }

    fn has_derivative(&mut self, callee: DefRef) -> bool {
        let is_forward_only = self.validator.has_attribute(callee.def, sym::FORWARD_DIFFERENTIABLE);
        match self.validator.differentiability(callee.def) {
            Some(DerivativeMode::Forward) => self.mode == DerivativeMode::Forward || !is_forward_only,
            Some(DerivativeMode::Backward) => true,
            None => self.validator.custom(callee, Custom::PrimalSubstitute).is_some(),
        }
    }
}
