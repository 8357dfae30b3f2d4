//! Declarations of one name in one scope that cannot stand together.

use super::Validator;
use crate::*;
use argotc_base::{Code, Diagnostic, FxHashMap};
use argotc_syntax::ast::{DeclKind, Modifiers};
use argotc_syntax::sym;

impl Validator<'_> {
    pub(super) fn check_redeclarations(&mut self) {
        let mut groups: Vec<_> = self.tables.names.iter().filter(|(_, defs)| defs.len() > 1).collect();
        groups.sort_unstable_by_key(|(_, defs)| defs[0]);
        let groups: Vec<_> = groups.into_iter().map(|(&(scope, _), defs)| (scope, defs.clone())).collect();
        for (scope, mut defs) in groups {
            // What is only exposed here, like a constant buffer's field, may be ambiguous but does not conflict.
            defs.retain(|def| self.is_written(*def) && self.container(self.defs[*def].parent) == scope);
            defs.retain(|def| !self.defs[*def].modifiers.contains(Modifiers::TRANSPARENT));
            for module in
                defs.chunk_by(|&a, &b| self.program.defs[a].module == self.program.defs[b].module).collect::<Vec<_>>()
            {
                self.check_group(module);
            }
        }
    }

    fn check_group(&mut self, defs: &[DefId]) {
        let mut signatures = FxHashMap::default();
        let is_linked = |def: &Def| def.modifiers.intersects(Modifiers::EXTERN | Modifiers::EXPORT);
        for &def in defs {
            let (first, this) = (self.defs[defs[0]], self.defs[def]);
            match (first.kind, this.kind) {
                (DefKind::Function, DefKind::Function) => {
                    let Some(key) = self.overload_key(def) else { continue };
                    let earlier = *signatures.entry(key.clone()).or_insert(def);
                    if earlier != def {
                        self.check_same_signature(earlier, def);
                        if self.has_code(def) {
                            signatures.insert(key, def);
                        }
                    }
                }
                (DefKind::Namespace, DefKind::Namespace) | (DefKind::Subscript, DefKind::Subscript) => {}
                _ if def == defs[0] || is_linked(&first) && is_linked(&this) => {}
                _ => self.conflict(30200, defs[0], def, "is already declared"),
            }
        }
    }

    /// What tells overloads apart. Generic functions can also differ in their constraints, and have no key.
    fn overload_key(&mut self, function: DefId) -> Option<Vec<(Ty, bool)>> {
        let def = self.defs[function];
        let signature = self.signature(function);
        let constraints = self.syntax.ast[def.syntax()?].generics.constraints;
        let is_comparable = def.own_params == 0 && constraints.is_empty();
        let is_special = def.modifiers.intersects(Modifiers::PREFIX | Modifiers::POSTFIX | Modifiers::EXTERN)
            || self.syntax.ast[def.attributes].iter().any(|it| it.name == sym::KW_SPECIALIZED_FOR_TARGET);
        let key: Vec<_> = signature.explicit_params().iter().map(|it| (it.ty, it.direction != Direction::In)).collect();
        (is_comparable && !is_special && key.iter().all(|&(ty, _)| ty != Ty::ERROR)).then_some(key)
    }

    fn check_same_signature(&mut self, earlier: DefId, def: DefId) {
        let results = [earlier, def].map(|it| self.signature(it).result);
        let has_body = |def| matches!(self.decl_kind(def), Some(DeclKind::Func { body: Some(_), .. }));
        if results[0] != results[1] && !results.contains(&Ty::ERROR) {
            self.conflict(30202, earlier, def, "is already declared with these parameters and another result");
        } else if has_body(earlier) && has_body(def) && self.defs[def].name != sym::INIT {
            self.conflict(30201, earlier, def, "already has a body");
        }
    }

    pub(super) fn conflict(&mut self, code: u32, earlier: DefId, def: DefId, fault: &str) {
        let error = Diagnostic::error(Code(code), self.defs[def].span, format!("`{}` {fault}", self.name_of(def)));
        let error = error.with_note_at(self.defs[earlier].span, "the earlier declaration");
        self.report(error);
    }

    /// For parameters and generic parameters.
    pub(super) fn check_distinct(&mut self, defs: impl Iterator<Item = DefId>) {
        let mut seen = FxHashMap::default();
        for def in defs {
            let name = self.defs[def].name;
            if let Some(earlier) = seen.insert(name, def).filter(|_| name != argotc_base::Symbol::EMPTY) {
                self.conflict(30200, earlier, def, "is already declared");
            }
        }
    }
}
