//! Every `throw` and `try` needs a `catch` or a function that throws.

use super::{Validator, each_part};
use crate::tree::{ExprKind, Stmt, StmtKind};
use crate::*;
use argotc_base::Span;

/// Where an error would go.
#[derive(Clone)]
struct Handlers {
    /// `None` catches anything.
    caught: Vec<Option<Ty>>,
    in_defer: bool,
}

impl Validator<'_> {
    pub(super) fn check_error_handling(&mut self, function: DefId, body: &tree::Body) {
        let caught = self.signature(function).throws.map(Some).into_iter().collect();
        self.follow_errors(&body.statements, body, &Handlers { caught, in_defer: false });
    }

    fn follow_errors(&mut self, stmts: &[Stmt], code: &tree::Body, handlers: &Handlers) {
        for stmt in stmts {
            let (exprs, blocks) = stmt.children();
            exprs.iter().for_each(|expr| each_part(expr, &mut |part| self.follow_call(part, handlers)));
            match &stmt.kind {
                StmtKind::Throw(error) => self.check_handled(error.ty, stmt.span, handlers, [30115, 30113]),
                StmtKind::Defer(body) => {
                    self.follow_errors(body, code, &Handlers { caught: Vec::new(), in_defer: true })
                }
                StmtKind::Catch { body, error, handler } => {
                    let mut inner = handlers.clone();
                    inner.caught.push(error.map(|local| code.locals[local].ty));
                    self.follow_errors(body, code, &inner);
                    self.follow_errors(handler, code, handlers);
                }
                _ => blocks.into_iter().for_each(|block| self.follow_errors(block, code, handlers)),
            }
        }
    }

    fn follow_call(&mut self, expr: &tree::Expr, handlers: &Handlers) {
        if let ExprKind::Try(call) = &expr.kind
            && let ExprKind::Call(callee, _) = call.kind
            && let Some(error) = self.signature(callee.def).throws
        {
            let error = self.substitute(error, callee.args);
            self.check_handled(error, expr.span, handlers, [30093, 30114]);
        }
    }

    /// `codes` are for outside and inside a `defer`.
    fn check_handled(&mut self, error: Ty, span: Span, handlers: &Handlers, codes: [u32; 2]) {
        let is_open = |ty| self.types.mentions(ty, Mentions::PARAM | Mentions::ERROR) || self.is_interface(ty);
        if handlers.caught.iter().any(|caught| caught.is_none_or(|ty| ty == error || is_open(ty) || is_open(error))) {
            return;
        }
        let remedy =
            if handlers.in_defer { "a `catch` inside the `defer`" } else { "a `catch`, or `throws` on the function" };
        let message = format!("an error of type `{}` needs {remedy}", self.program.type_name(error));
        self.reject(codes[usize::from(handlers.in_defer)], span, message);
    }
}
