//! Which types may be a base, and of what.

use super::Validator;
use crate::*;
use argotc_syntax::ast::DeclKind;

impl Validator<'_> {
    pub(super) fn check_inheritance(&mut self, def: DefId) {
        let Def { span, module, .. } = self.defs[def];
        let bases = self.bases(def);
        let bases = self.types.items(bases);
        let is_class = |this: &Self, def| matches!(this.decl_kind(def), Some(DeclKind::Struct { is_class: true, .. }));
        for &ty in &bases {
            let Some(DefRef { def: base, .. }) = self.types.nominal(ty) else { continue };
            let (is_foreign, kind) = (self.defs[base].module != module, self.defs[base].kind);
            let (code, fault) = match kind {
                _ if is_foreign && self.attribute_named(base, "sealed").is_some() => {
                    (30830, "is `[sealed]` in its module")
                }
                DefKind::Struct if is_foreign && self.attribute_named(base, "open").is_none() => {
                    (30831, "is of another module, and not `[open]`")
                }
                DefKind::Struct if is_class(self, base) != is_class(self, def) => {
                    (30811, "cannot be a base here: structs and classes do not mix")
                }
                _ if matches!(self.decl_kind(def), Some(DeclKind::Struct { alias: Some(_), .. }))
                    && !self.alias_conforms(def, ty) =>
                {
                    (38029, "is not among the interfaces of the type after the `=`")
                }
                _ => continue,
            };
            let message = format!("`{}` {fault}", self.name_of(base));
            self.reject(code, span, message);
        }
        let names =
            |name| bases.iter().any(|&it| self.types.nominal(it).is_some_and(|it| self.is_library_named(it.def, name)));
        if names("IDifferentiable") && names("IDifferentiablePtrType") {
            self.reject(30311, span, "a type cannot be both a differentiable value and a differentiable pointer");
        }
    }

    /// Whether it is a struct with no constructor of its own, which cannot be built because a base has one.
    pub(super) fn skips_base_constructor(&mut self, ty: Ty) -> bool {
        let Some(base) = self.plain_struct(ty).and_then(|named| self.base_struct(named)) else { return false };
        !self.has_written_constructor(ty) && (self.has_written_constructor(base) || self.skips_base_constructor(base))
    }

    fn alias_conforms(&mut self, def: DefId, interface: Ty) -> bool {
        let ty = self.type_of(def);
        self.within(def, |this| this.conforms(ty, interface))
    }
}
