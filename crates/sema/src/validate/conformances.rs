//! Rules between a type's members and the interfaces that it names, beyond their having to match.

use super::Validator;
use crate::constraints::Demand;
use crate::*;
use argotc_syntax::ast::{self, ExprKind, Modifiers};
use argotc_syntax::sym;

impl Validator<'_> {
    /// For a struct or an extension.
    pub(super) fn check_implementations(&mut self, holder: DefId) {
        let overrides = |this: &Self, member: DefId| this.defs[member].modifiers.contains(Modifiers::OVERRIDE);
        if self.bases(holder).is_empty() {
            let members = self.members(holder).into_iter().filter(|_| self.defs[holder].kind == DefKind::Struct);
            if let Some(span) = members.filter(|&it| overrides(self, it)).map(|it| self.defs[it].span).next() {
                self.reject(30854, span, "this overrides nothing: its type names no interface");
            }
            return;
        }
        let this = self.self_type(holder);
        for interface in self.stated_interfaces(holder) {
            let Some(named) = self.types.nominal(interface) else { continue };
            let args = self.extend_args(named.args, &[this]);
            for member in self.members(holder) {
                if self.defs[member].kind == DefKind::Function
                    && let Some(requirement) = self.requirement_met_by(member, named.def.with(args))
                {
                    self.check_implementation(member, requirement);
                }
            }
        }
    }

    /// The method of `interface` that has the name and the parameter types of `method`.
    fn requirement_met_by(&mut self, method: DefId, interface: DefRef) -> Option<DefId> {
        let Def { name, own_params, .. } = self.defs[method];
        let own = self.signature(method);
        self.direct_members(interface.def, name).into_iter().find(|&requirement| {
            let def = self.defs[requirement];
            if def.kind != DefKind::Function || def.own_params > 0 || own_params > 0 {
                return false;
            }
            let required = self.signature(requirement);
            let (ours, theirs) = (own.explicit_params(), required.explicit_params());
            let is_same = |(ours, theirs): (&Param, &Param)| {
                self.within(method, |this| this.substitute(theirs.ty, interface.args)) == ours.ty
            };
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(is_same)
        })
    }

    fn check_implementation(&mut self, method: DefId, requirement: DefId) {
        let Def { span, modifiers, .. } = self.defs[method];
        if self.has_code(requirement) && self.is_written(requirement) && !modifiers.contains(Modifiers::OVERRIDE) {
            self.reject(30853, span, "this replaces the interface's default, so it needs `override`");
        }
        let (ours, theirs) = (self.signature(method), self.signature(requirement));
        for (ours, theirs) in ours.explicit_params().iter().zip(theirs.explicit_params()) {
            if let Some(param) = ours.def.filter(|_| ours.direction.writes() && !theirs.direction.writes()) {
                let span = self.defs[param].span;
                self.reject(38108, span, "the interface passes this parameter in another direction");
            }
        }
    }

    pub(super) fn check_constraints(&mut self, def: DefId) {
        if self.facts[def].constraints.is_empty() {
            return;
        }
        for constraint in self.constraints(def) {
            let is_this =
                matches!(self.types[constraint.subject], Type::Param(it) if self.defs[it].name == sym::THIS_TYPE);
            let is_own_pack = matches!(self.types[constraint.subject], Type::Param(it) if self.defs[it].parent == def)
                && self.is_pack(constraint.subject);
            let (code, message) = match constraint.demand {
                Demand::Equals(other) if self.is_interface(other) => {
                    (30404, "a type cannot equal an interface; constrain it with `:`")
                }
                Demand::Conforms(bound) if self.plain_struct(bound).is_some() => {
                    (30401, "only an interface can constrain a type")
                }
                Demand::NonEmpty if !is_own_pack => (30413, "`nonempty` takes a pack that this declaration introduces"),
                Demand::NonEmpty if constraint.is_optional => (30415, "`nonempty` cannot be optional"),
                _ if is_this && self.defs[def].kind == DefKind::Interface => {
                    (30427, "`This` cannot be constrained; give the interface a base")
                }
                _ => continue,
            };
            self.reject(code, constraint.span, message);
        }
    }

    /// A generic type's defaults must meet its constraints.
    pub(super) fn check_default_argument(&mut self, param: DefId) {
        let Some(ast::DeclKind::TypeParam { default: Some(written), .. }) = self.decl_kind(param) else { return };
        let ast::Expr { kind: ExprKind::Name(_), span } = self.syntax.ast[written] else { return };
        let Some(default) = self.default_arg(param, Tys::EMPTY).filter(|&it| self.plain_struct(it).is_some()) else {
            return;
        };
        let owner = self.defs[param].parent;
        for constraint in self.constraints(owner) {
            if let Demand::Conforms(bound) = constraint.demand
                && self.types[constraint.subject] == Type::Param(param)
                && !constraint.is_optional
                && !self.types.mentions(bound, Mentions::PARAM)
                && !self.within(owner, |this| this.conforms(default, bound))
            {
                let message = format!("this default does not conform to `{}`", self.program.type_name(bound));
                self.reject(38029, span, message);
            }
        }
    }
}
