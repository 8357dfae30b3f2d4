//! Rules for single statements and expressions.

use super::attributes::Place;
use super::storage::Contents;
use super::{Validator, each_part, each_stmt, root_of};
use crate::tree::{AsmInst, AsmOperand, Body, Case, Expr, ExprKind, Stmt, StmtKind};
use crate::*;
use argotc_base::{Code, Diagnostic, FxHashSet, Span};
use argotc_syntax::ast::{AsmOperandKind, BinaryOp, Modifiers, Version};
use argotc_syntax::sym;

impl Validator<'_> {
    pub(super) fn check_usage(&mut self, def: DefId, body: &Body) {
        let is_glsl = self.modules[self.defs[def].module].language.glsl;
        each_stmt(&body.statements, &mut |stmt| {
            self.check_stmt(stmt, body);
            for expr in stmt.children().0 {
                each_part(expr, &mut |part| self.check_expr(def, part, body));
                if is_glsl {
                    self.check_readable(expr);
                }
            }
        });
    }

    fn check_stmt(&mut self, stmt: &Stmt, body: &Body) {
        let (attributes, place) = match &stmt.kind {
            StmtKind::Let(local, _) => {
                let local = &body.locals[*local];
                self.check_local_modifiers(local);
                self.check_written_type(local.ty, local.span);
                return;
            }
            StmtKind::Expr(expr) => return self.check_discarded(expr),
            StmtKind::If { attributes, .. } => (*attributes, Place::Branch),
            StmtKind::Switch { attributes, cases, value, .. } => {
                self.check_cases(cases, value.span);
                (*attributes, Place::Branch)
            }
            StmtKind::Loop(repeated) => {
                repeated.step.iter().for_each(|step| self.check_discarded(step));
                (repeated.attributes, Place::Loop)
            }
            _ => return,
        };
        for id in attributes {
            let attribute = self.syntax.ast[id];
            self.check_placement(attribute, &[place]);
        }
    }

    fn check_cases(&mut self, cases: &[Case], span: Span) {
        let mut seen = FxHashSet::default();
        let mut labels = cases.iter().flat_map(|case| &case.labels);
        if let Some(&repeated) = labels.find(|&&label| label != Ty::ERROR && !seen.insert(label)) {
            let message = format!("this `switch` has two cases for {}", self.program.type_name(repeated));
            self.reject(30605, span, message);
        }
    }

    fn check_discarded(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Binary(BinaryOp::Eq, ..) => self.caution(30058, expr.span, "the result of `==` is unused; did you mean `=`?"),
            ExprKind::Call(callee, _) if self.defs[callee.def].name != sym::INIT && self.attribute_named(callee.def, "NoDiscard").is_some() => {
                let message = format!("the result of `{}` must be used", self.name_of(callee.def));
                self.reject(30059, expr.span, message);
            }
            ExprKind::Sequence(first, second) => [first, second].into_iter().for_each(|part| self.check_discarded(part)),
            ExprKind::Conditional(parts) => parts[1..].iter().for_each(|part| self.check_discarded(part)),
            _ => {}
        }
    }

    fn check_expr(&mut self, user: DefId, expr: &Expr, body: &Body) {
        if let Some(named) = expr.named() {
            self.check_availability(user, named, expr.span);
        }
        match &expr.kind {
            ExprKind::Call(callee, args) if !self.defs[callee.def].is_library() => self.check_mutated_param(user, callee.def, args, expr.span, body),
            ExprKind::SpirvAsm(insts) => self.check_asm(insts),
            _ => {}
        }
    }

    /// `[deprecated]` and `[RemovedSince]`.
    pub(super) fn check_availability(&mut self, user: DefId, named: DefId, span: Span) {
        for id in self.defs[named].attributes {
            let attribute = self.syntax.ast[id];
            let version = match self.modules[self.defs[user].module].language.version {
                Version::Legacy => 2018,
                Version::V2025 => 2025,
                Version::V2026 => 2026,
            };
            let (diagnostic, reason) = if attribute.name == sym::DEPRECATED {
                (Diagnostic::warning(Code(31200), span, format!("`{}` is deprecated", self.name_of(named))), 0)
            } else if attribute.name == sym::REMOVED_SINCE && self.literal_argument(attribute, 0).is_some_and(|since| since <= version) {
                (Diagnostic::error(Code(31207), span, format!("`{}` was removed from the language", self.name_of(named))), 1)
            } else {
                continue;
            };
            let diagnostic = diagnostic.with_label(self.string_argument(attribute, reason).unwrap_or_default());
            self.report(diagnostic);
        }
    }

    fn check_mutated_param(&mut self, user: DefId, callee: DefId, args: &[Expr], span: Span, body: &Body) {
        let Some(ExprKind::Local(local)) = args.first().map(|this| &root_of(this).kind) else { return };
        if !self.has_attribute(callee, sym::MUTATING) || self.defs[user].kind != DefKind::Function {
            return;
        }
        let signature = self.signature(user);
        let Some(param) = signature.params.get(local.0 as usize).filter(|it| it.direction == Direction::In) else { return };
        let name = self.text(body.locals[*local].name);
        let message = format!("this changes a copy: the caller does not see changes to the `in` parameter `{name}`");
        if self.contents(param.ty).contains(Contents::NOT_COPYABLE) { self.reject(30067, span, message) } else { self.caution(30068, span, message) }
    }

    /// Reports reads of GLSL's `writeonly` buffers and fields.
    fn check_readable(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Assign(_, value) => self.check_readable(value),
            ExprKind::Field(..) if self.is_write_only(expr) => self.reject(30119, expr.span, "this is `writeonly`"),
            ExprKind::Call(..) | ExprKind::Storage(..) | ExprKind::AddressOf(_) => {}
            _ => expr.children().into_iter().for_each(|child| self.check_readable(child)),
        }
    }

    fn is_write_only(&mut self, place: &Expr) -> bool {
        let has_modifier = |this: &Self, def: DefId| this.defs[def].modifiers.contains(Modifiers::WRITEONLY);
        match &place.kind {
            ExprKind::Global(named) => has_modifier(self, named.def),
            ExprKind::Deref(base) | ExprKind::Index(base, _) => self.is_write_only(base),
            ExprKind::Field(base, index) => {
                let field = self.plain_struct(base.ty).and_then(|named| self.fields(named).get(*index as usize)?.def);
                field.is_some_and(|field| has_modifier(self, field)) || self.is_write_only(base)
            }
            _ => false,
        }
    }

    fn check_asm(&mut self, insts: &[AsmInst]) {
        for inst in &insts[..insts.len().saturating_sub(1)] {
            for operand in &inst.operands {
                if let AsmOperand::Plain(operand) = operand
                    && matches!(operand.kind, AsmOperandKind::Result)
                {
                    self.reject(29101, operand.span, "`result` belongs in the last instruction");
                }
            }
        }
    }
}
