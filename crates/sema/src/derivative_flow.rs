//! Finds the places where a differentiable function would lose a derivative without saying so.
//!
//! A local *carries* a derivative if any assignment gives it one, and is *wanted* if it can reach a result.

use crate::tree::{Body, Custom, Expr, ExprKind, LocalId, Loop, Stmt, StmtKind};
use crate::*;
use argotc_base::{Code, Diagnostic, IdVec, Span};
use argotc_syntax::ast::Modifiers;

const UNBOUNDED_LOOP: Code = Code(30510);
const MISPLACED_NO_DIFF: Code = Code(38031);
const NOT_DIFFERENTIABLE: Code = Code(41020);
const LOST_IN_CALL: Code = Code(41022);
const LOST_IN_ASSIGNMENT: Code = Code(41031);

/// A value that goes into a place, or with no place into the result.
#[derive(Clone, Copy)]
struct Flow<'a> {
    to: Sink<'a>,
    from: &'a Expr,
    span: Span,
}

#[derive(Clone, Copy)]
enum Sink<'a> {
    Local(LocalId),
    Assigned(&'a Expr),
    /// The argument of a call, which is the value.
    Argument(&'a Expr),
    Result,
}

struct Checker<'a> {
    program: &'a mut Program,
    /// Absent if the body is not differentiated.
    mode: Option<DerivativeMode>,
    flows: Vec<Flow<'a>>,
    carries: IdVec<LocalId, bool>,
    wanted: IdVec<LocalId, bool>,
    /// Parameters that hold no derivative whatever their type.
    excluded: IdVec<LocalId, bool>,
    changed: bool,
}

impl Program {
    pub(crate) fn check_derivative_flow(&mut self, function: DefId) {
        let Some(body) = self.body(function).filter(|_| !self.has_errors()) else { return };
        let is_derived = |&mode: &DerivativeMode| {
            self.is_marked_differentiable(function, mode)
                && !self.is_given(function, Custom::Derivative(mode))
                && !self.is_given(function, Custom::Derivative(DerivativeMode::Forward))
                && !self.is_given(function, Custom::PrimalSubstitute)
        };
        let mode = [DerivativeMode::Backward, DerivativeMode::Forward].into_iter().find(is_derived);
        self.within(function, |program| {
            let nothing = || IdVec::from(vec![false; body.locals.len()]);
            let (carries, wanted, excluded) = (nothing(), nothing(), nothing());
            Checker { program, mode, flows: Vec::new(), carries, wanted, excluded, changed: true }.run(function, &body);
        });
    }
}

impl<'a> Checker<'a> {
    fn run(&mut self, function: DefId, body: &'a Body) {
        self.statements(&body.statements);
        if self.mode.is_none() {
            return;
        }
        let signature = self.program.signature(function);
        for (local, param) in (0..).map(LocalId).zip(&signature.params) {
            let is_paired = !param.no_diff && self.is_differentiable(param.ty);
            self.carries[local] = is_paired && param.direction != Direction::Out;
            self.wanted[local] = is_paired && param.direction.writes();
            self.excluded[local] = param.no_diff && param.direction.writes();
        }
        let returns_derivative = !self.program.has_no_diff_result(function) && self.is_differentiable(signature.result);
        let flows = std::mem::take(&mut self.flows);
        while std::mem::take(&mut self.changed) {
            for flow in &flows {
                if let Some(local) =
                    self.holder(flow.to).filter(|&local| !self.carries[local] && self.is_carried(flow.from))
                {
                    (self.carries[local], self.changed) = (true, true);
                }
            }
        }
        for flow in &flows {
            if let Sink::Assigned(place) = flow.to
                && self.holder(flow.to).is_none()
                && !passes_through_accessor(place)
                && self.is_carried(flow.from)
            {
                let diagnostic =
                    Diagnostic::error(LOST_IN_ASSIGNMENT, flow.span, "this place cannot hold the value's derivative");
                self.program.report(diagnostic.with_help("drop the derivative with `detach`"));
            }
        }
        self.changed = true;
        while std::mem::take(&mut self.changed) {
            for flow in flows.iter().rev() {
                let is_result = matches!(flow.to, Sink::Result) && returns_derivative;
                if is_result || self.holder(flow.to).is_some_and(|local| self.wanted[local]) {
                    self.want(flow.from);
                }
            }
        }
    }

    fn statements(&mut self, statements: &'a [Stmt]) {
        for statement in statements {
            match &statement.kind {
                StmtKind::Let(local, Some(from)) => {
                    self.flows.push(Flow { to: Sink::Local(*local), from, span: from.span })
                }
                StmtKind::Return(Some(from)) => self.flows.push(Flow { to: Sink::Result, from, span: from.span }),
                StmtKind::Loop(repeated) if self.mode.is_some() && !is_bounded(repeated) => {
                    let message = "a loop in a differentiable function needs a bound";
                    let diagnostic = Diagnostic::error(UNBOUNDED_LOOP, statement.span, message);
                    self.program.report(diagnostic.with_help("give it `[MaxIters(count)]` or `[ForceUnroll]`"));
                }
                _ => {}
            }
            let (exprs, blocks) = statement.children();
            exprs.into_iter().for_each(|expr| self.expr(expr));
            blocks.into_iter().for_each(|block| self.statements(block));
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Assign(place, from) => self.flows.push(Flow { to: Sink::Assigned(place), from, span }),
            ExprKind::Update { place, old, new, .. } => self.flows.extend([
                Flow { to: Sink::Local(*old), from: place, span },
                Flow { to: Sink::Assigned(place), from: new, span },
            ]),
            ExprKind::Let(local, from, _) => self.flows.push(Flow { to: Sink::Local(*local), from, span }),
            ExprKind::NoDiff(inner) if matches!(inner.kind, ExprKind::Local(_)) => {
                let diagnostic = Diagnostic::error(MISPLACED_NO_DIFF, span, "`no_diff` applies to a call");
                self.program.report(diagnostic.with_help("drop a value's derivative with `detach`"));
            }
            ExprKind::NoDiff(inner) => return inner.children().into_iter().for_each(|child| self.expr(child)),
            ExprKind::Call(callee, args) => {
                self.check_derivable(callee.def, span);
                let signature = self.program.signature(callee.def);
                let outputs =
                    signature.params.iter().zip(args).filter(|(param, _)| param.direction.writes() && !param.no_diff);
                self.flows.extend(outputs.map(|(_, arg)| Flow { to: Sink::Argument(arg), from: expr, span }));
            }
            _ => {}
        }
        expr.children().into_iter().for_each(|child| self.expr(child));
    }

    fn check_derivable(&mut self, callee: DefId, span: Span) {
        let Origin::Derivative { of, mode } = self.program.defs[callee].origin else { return };
        let original = self.program.underived(of);
        // A backward derivative can be made from a forward one that the user gave.
        let is_transposed = self.program.is_given(original, Custom::Derivative(DerivativeMode::Forward));
        if !self.program.has_derivative(original, mode) && !is_transposed && !self.program.defs[original].is_library() {
            let message = format!("`{}` has no such derivative", self.program.qualified_name(original));
            self.program
                .report(Diagnostic::error(NOT_DIFFERENTIABLE, span, message).with_help("mark it `[Differentiable]`"));
        }
    }

    fn is_differentiable(&mut self, ty: Ty) -> bool {
        self.program.pair_type(ty).is_some_and(|(_, is_pointer)| !is_pointer)
    }

    fn is_excluded_field(&mut self, whole: Ty, index: u32) -> bool {
        let field =
            self.program.plain_struct(whole).and_then(|named| self.program.fields(named).get(index as usize)?.def);
        field.is_some_and(|def| self.program.defs[def].modifiers.contains(Modifiers::NO_DIFF))
    }

    /// The local that keeps the derivative of what goes into `sink`.
    fn holder(&mut self, sink: Sink) -> Option<LocalId> {
        let place = match sink {
            Sink::Local(local) => return Some(local),
            Sink::Result => return None,
            Sink::Assigned(place) | Sink::Argument(place) => place,
        };
        match &place.kind {
            _ if !self.is_differentiable(place.ty) => None,
            &ExprKind::Local(local) => Some(local).filter(|&local| !self.excluded[local]),
            ExprKind::Field(whole, index) if self.is_excluded_field(whole.ty, *index) => None,
            ExprKind::Global(_) | ExprKind::Deref(_) => None,
            ExprKind::Let(_, _, inner) | ExprKind::Sequence(_, inner) => self.holder(Sink::Assigned(inner)),
            _ => self.holder(Sink::Assigned(place.children().first()?)),
        }
    }

    /// The function that an expression calls, and its arguments.
    fn call(&mut self, expr: &'a Expr) -> Option<(DefId, &'a [Expr])> {
        match &expr.kind {
            ExprKind::Call(callee, args) => Some((callee.def, args)),
            ExprKind::Storage(storage, args) => {
                Some((self.program.accessors(storage.def).get.unwrap_or(storage.def), args))
            }
            _ => None,
        }
    }

    /// The parts of an expression that its derivative depends on.
    fn sources(&mut self, expr: &'a Expr) -> Vec<&'a Expr> {
        if let Some((callee, args)) = self.call(expr) {
            let is_detach = self.program.is_library_named(callee, "detach");
            let signature = self.program.signature(callee);
            let inputs = signature
                .params
                .iter()
                .zip(args)
                .filter(|(param, _)| !param.no_diff && param.direction != Direction::Out);
            return inputs.map(|(_, arg)| arg).filter(|_| !is_detach).collect();
        }
        match &expr.kind {
            ExprKind::NoDiff(_) => Vec::new(),
            ExprKind::Field(whole, index) if self.is_excluded_field(whole.ty, *index) => Vec::new(),
            ExprKind::Assign(_, last) | ExprKind::Sequence(_, last) | ExprKind::Let(_, _, last) => vec![last],
            _ => expr.children().into_vec(),
        }
    }

    fn is_carried(&mut self, expr: &'a Expr) -> bool {
        if let Some((callee, _)) = self.call(expr) {
            let has_outputs = self.program.signature(callee).params.iter().any(|param| param.direction.writes());
            let gives_derivative = self.is_differentiable(expr.ty) && !self.program.has_no_diff_result(callee);
            if self.program.differentiability(callee).is_none()
                || !(gives_derivative || has_outputs && expr.ty == Ty::VOID)
            {
                return false;
            }
            if self.program.is_given(callee, Custom::Derivative(DerivativeMode::Backward)) {
                return true;
            }
        } else if !self.is_differentiable(expr.ty) {
            return false;
        }
        match expr.kind {
            ExprKind::Local(local) => self.carries[local],
            _ => self.sources(expr).into_iter().any(|source| self.is_carried(source)),
        }
    }

    fn want(&mut self, expr: &'a Expr) {
        if let ExprKind::Local(local) = expr.kind {
            self.changed |= !std::mem::replace(&mut self.wanted[local], true);
        }
        let mut sources = self.sources(expr);
        sources.retain(|source| self.is_differentiable(source.ty));
        if let (ExprKind::Call(callee, _), Some(mode)) = (&expr.kind, self.mode)
            && let Def { origin: Origin::Source(_), .. } = self.program.defs[callee.def]
            && !self.program.has_derivative(callee.def, mode)
            && !(self.program.has_no_diff_result(callee.def) && expr.ty != Ty::VOID)
            && self.program.differentiability(callee.def).is_none_or(|it| it == DerivativeMode::Forward)
            && !self.program.is_given(callee.def, Custom::Derivative(DerivativeMode::Forward))
        {
            if sources.into_iter().any(|source| self.is_carried(source)) {
                let message = format!("no derivative passes through `{}`", self.program.qualified_name(callee.def));
                let help = "mark the function `[Differentiable]`, or the call `no_diff`";
                self.program.report(Diagnostic::error(LOST_IN_CALL, expr.span, message).with_help(help));
            }
            return;
        }
        sources.into_iter().for_each(|source| self.want(source));
    }
}

/// A setter may have a derivative of its own.
fn passes_through_accessor(place: &Expr) -> bool {
    matches!(place.kind, ExprKind::Storage(..))
        || place.children().first().is_some_and(|inner| passes_through_accessor(inner))
}

/// Whether it has an attribute, or counts: its step changes a local that its condition compares.
fn is_bounded(repeated: &Loop) -> bool {
    fn reads(expr: &Expr, local: LocalId) -> bool {
        matches!(expr.kind, ExprKind::Local(it) if it == local)
            || expr.children().into_iter().any(|child| reads(child, local))
    }
    fn changes_what_is_read(step: &Expr, condition: &Expr) -> bool {
        match &step.kind {
            ExprKind::Update { place, .. } | ExprKind::Assign(place, _) => {
                matches!(place.kind, ExprKind::Local(local) if reads(condition, local))
            }
            _ => step.children().into_iter().any(|child| changes_what_is_read(child, condition)),
        }
    }
    !repeated.attributes.is_empty()
        || repeated
            .step
            .as_ref()
            .zip(repeated.condition.as_ref())
            .is_some_and(|(step, condition)| changes_what_is_read(step, condition))
}
