//! Expressions and statements with their structure made visible.

use argotc_syntax::Syntax;
use argotc_syntax::ast::*;

pub struct Outline<'a>(pub &'a Syntax);

impl Outline<'_> {
    fn list(&self, list: List<ExprId>) -> String {
        list.iter().map(|id| self.expr(id)).collect::<Vec<_>>().join(", ")
    }

    pub fn expr(&self, id: ExprId) -> String {
        let (names, show) = (&self.0.names, |id| self.expr(id));
        match self.0.ast[id].kind {
            ExprKind::Name(name) => names[name].into(),
            ExprKind::Int { value, scalar, .. } => format!("{value}{}", scalar.name().replace("i32", "")),
            ExprKind::Float { value, scalar, .. } => format!("{value}{}", scalar.name()),
            ExprKind::String(text) => format!("{:?}", &names[text]),
            ExprKind::Paren(inner) => show(inner),
            ExprKind::Member { base, name, .. } => format!("{}.{}", show(base), &names[name]),
            ExprKind::Call { callee, args } => format!("{}({})", show(callee), self.list(args)),
            ExprKind::Index { base, args } => format!("{}[{}]", show(base), self.list(args)),
            ExprKind::Generic { base, args } => format!("{}«{}»", show(base), self.list(args)),
            ExprKind::Unary { op, operand } => format!("{op:?}({})", show(operand)),
            ExprKind::Binary { op, lhs, rhs, .. } => format!("({} {} {})", show(lhs), op.name(), show(rhs)),
            ExprKind::Assign { lhs, rhs, .. } => format!("({} = {})", show(lhs), show(rhs)),
            ExprKind::Conditional { condition, then, otherwise } => {
                format!("({} ? {} : {})", show(condition), show(then), show(otherwise))
            }
            ExprKind::Cast { ty, operand } => format!("cast({}, {})", show(ty), show(operand)),
            ExprKind::Pointer(pointee) => format!("{}*", show(pointee)),
            ExprKind::Is { value, ty } => format!("is({}, {})", show(value), show(ty)),
            ExprKind::Expand(pattern) => format!("expand({})", show(pattern)),
            ExprKind::Each(pack) => format!("each({})", show(pack)),
            ExprKind::Keyword { keyword, args } => format!("{keyword:?}({})", self.list(args)),
            ExprKind::Lambda(_) => "lambda".into(),
            other => format!("{other:?}"),
        }
    }

    pub fn decl(&self, decl: &Decl) -> String {
        let name = &self.0.names[decl.name];
        match decl.kind {
            DeclKind::Var { ty: Some(ty), .. } => format!("{name}: {}", self.expr(ty)),
            _ => name.into(),
        }
    }

    pub fn stmt(&self, stmt: &Stmt) -> String {
        match stmt.kind {
            StmtKind::Expr(expr) => self.expr(expr),
            StmtKind::Decl(decls) => self.0.ast[decls].iter().map(|it| self.decl(it)).collect::<Vec<_>>().join(", "),
            StmtKind::Block(body) => self.0.ast[body].iter().map(|it| self.stmt(it)).collect::<Vec<_>>().join("; "),
            other => format!("{other:?}"),
        }
    }
}
