//! `fwd_diff` and `bwd_diff`: the signatures of derivatives, and the ones that users supply.

use crate::term::{Overloads, Term};
use crate::tree::{Custom, Expr, ExprKind};
use crate::*;
use argotc_base::{Span, Symbol};
use argotc_syntax::ast::{self, Keyword, Modifiers};
use argotc_syntax::sym;

const CUSTOMS: [(Custom, Symbol, Symbol); 3] = [
    (Custom::Derivative(DerivativeMode::Forward), sym::FORWARD_DERIVATIVE, sym::FORWARD_DERIVATIVE_OF),
    (Custom::Derivative(DerivativeMode::Backward), sym::BACKWARD_DERIVATIVE, sym::BACKWARD_DERIVATIVE_OF),
    (Custom::PrimalSubstitute, sym::PRIMAL_SUBSTITUTE, sym::PRIMAL_SUBSTITUTE_OF),
];

impl Program {
    pub fn derivative(&mut self, of: DefId, mode: DerivativeMode) -> DefId {
        if let Some(&known) = self.tables.derivatives.get(&(of, mode)) {
            return known;
        }
        let original = self.defs[of];
        let def = self.new_def(DefKind::Function, original.name, original.span, original.parent);
        self.defs[def] = Def { origin: Origin::Derivative { of, mode }, ..original };
        self.facts[def].under_equality = self.facts[of].under_equality;
        self.tables.derivatives.insert((of, mode), def);
        def
    }

    /// The function that `def` is a derivative of, to any order, or `def` itself.
    pub fn underived(&self, def: DefId) -> DefId {
        if let Origin::Derivative { of, .. } = self.defs[def].origin { self.underived(of) } else { def }
    }

    /// `Backward` if it can be differentiated both ways.
    pub fn differentiability(&self, def: DefId) -> Option<DerivativeMode> {
        let def = self.underived(def);
        let has = |names: &[Symbol]| names.iter().any(|&name| self.has_attribute(def, name));
        let has_custom = |custom| self.tables.customs.get(&(def, custom)).is_some_and(Option::is_some);
        let both_ways =
            [sym::DIFFERENTIABLE, sym::BACKWARD_DIFFERENTIABLE, sym::BACKWARD_DERIVATIVE, sym::TREAT_AS_DIFFERENTIABLE];
        if has(&both_ways) || has_custom(Custom::Derivative(DerivativeMode::Backward)) {
            return Some(DerivativeMode::Backward);
        }
        if has(&[sym::FORWARD_DIFFERENTIABLE, sym::FORWARD_DERIVATIVE])
            || has_custom(Custom::Derivative(DerivativeMode::Forward))
        {
            return Some(DerivativeMode::Forward);
        }
        self.differentiability(self.tables.customs.get(&(def, Custom::PrimalSubstitute)).copied()??.def)
    }

    /// The pair that carries a value of `ty` with its derivative, and whether `ty` is a differentiable pointer.
    pub fn pair_type(&mut self, ty: Ty) -> Option<(Ty, bool)> {
        if let Some(item) = self.item_of_pack(ty) {
            let (pair, is_pointer) = self.pair_type(item)?;
            return Some((self.expand(pair, ty), is_pointer));
        }
        let ty = self.types.unmodified(ty);
        let is_pointer = self.differential(ty).is_none();
        if is_pointer {
            self.differential_by("IDifferentiablePtrType", ty)?;
        }
        let (pair, args) = (
            self.library_def(if is_pointer { "DifferentialPtrPair" } else { "DifferentialPair" })?,
            self.types.list(&[ty]),
        );
        Some((self.make(Type::Nominal(pair.with(args))), is_pointer))
    }

    pub(crate) fn derivative_signature(&mut self, of: DefId, mode: DerivativeMode) -> Signature {
        let original = self.signature(of);
        let returns_no_diff = self.defs[of].modifiers.contains(Modifiers::NO_DIFF) || self.has_no_diff_result(of);
        let result_pair = self.pair_type(original.result).filter(|_| !returns_no_diff);
        let mut signature = Signature { params: Vec::new(), ..*original };
        for &param in &original.params {
            let pair = self.pair_type(param.ty).filter(|_| !param.no_diff);
            let param = Param { has_default: false, ..param };
            signature.params.extend(match (mode, pair, param.direction) {
                (DerivativeMode::Forward, Some((ty, _)), _) | (_, Some((ty, true)), _) => Some(Param { ty, ..param }),
                (DerivativeMode::Forward, None, _) => Some(param),
                (_, Some(_), Direction::Out) => {
                    self.differential(param.ty).map(|ty| Param { ty, direction: Direction::In, ..param })
                }
                (_, Some((ty, _)), _) => Some(Param { ty, direction: Direction::InOut, ..param }),
                (_, None, Direction::Out) => None,
                (_, None, Direction::InOut) => Some(Param { direction: Direction::In, ..param }),
                (_, None, _) => Some(param),
            });
        }
        if mode == DerivativeMode::Forward {
            signature.result = result_pair.map_or(original.result, |(pair, _)| pair);
        } else {
            let gradient = self.differential(original.result).filter(|_| result_pair.is_some());
            signature.params.extend(gradient.map(|ty| Param::new(Symbol::EMPTY, ty, Direction::In)));
            signature.result = Ty::VOID;
        }
        signature
    }

    fn has_no_diff_result(&self, function: DefId) -> bool {
        let Some(ast::DeclKind::Func { result: Some(result), .. }) = self.decl_kind(function) else { return false };
        matches!(self.syntax.ast[result].kind, ast::ExprKind::Modified { modifiers, .. } if modifiers.contains(Modifiers::NO_DIFF))
    }

    fn function_overloads(&mut self, operand: ast::ExprId, span: Span) -> Option<Overloads> {
        let overloads = match self.term(operand) {
            term if term.is_error() => return None,
            Term::Overloads(overloads) => Some(*overloads),
            Term::Value(callable) => self.call_operator(callable),
            Term::Type(ty) => Some(Overloads::new(sym::INIT, self.constructors(ty), None)),
            _ => None,
        };
        if overloads.is_none() {
            self.error(codes::BAD_DERIVATIVE, span, "expected a function");
        }
        overloads
    }

    pub(crate) fn derivative_term(&mut self, operand: ast::ExprId, mode: DerivativeMode, span: Span) -> Term {
        let Some(mut overloads) = self.function_overloads(operand, span) else { return Term::error(span) };
        overloads.candidates.iter_mut().for_each(|candidate| candidate.def = self.derivative(candidate.def, mode));
        Term::Overloads(Box::new(overloads))
    }

    /// A method's derivative takes `this` as a pair if it is differentiable. A plain value gets no derivative.
    pub(crate) fn pass_this_to_derivative(
        &mut self,
        callee: DefRef,
        this: Option<Expr>,
        param: Param,
        span: Span,
    ) -> Expr {
        let wanted = self.substitute(param.ty, callee.args);
        if let Some(pair) = this.as_ref().filter(|this| this.ty == wanted) {
            return self.pass(pair.clone(), wanted, param.direction);
        }
        let this = self.receiver(callee, this, span);
        if this.ty == wanted {
            return this;
        }
        let pair = self.construct(wanted, vec![this], span);
        let saved = self.temporary(wanted, span);
        self.cx.frame.locals[saved].is_written = true;
        self.local_expr(saved, span).wrap(|local| ExprKind::Let(saved, Box::new(pair), local), wanted)
    }

    /// The function that a user gave as this one's derivative or primal substitute.
    pub fn custom(&mut self, function: DefRef, custom: Custom) -> Option<DefRef> {
        if !self.tables.customs.contains_key(&(function.def, custom)) {
            let found = self.named_custom(function.def, custom);
            self.tables.customs.insert((function.def, custom), found);
        }
        let found = self.tables.customs[&(function.def, custom)]?;
        Some(self.substitute_ref(found, function.args))
    }

    /// Resolves `[ForwardDerivative(f)]` and its like as a call with the arguments that it will get.
    fn named_custom(&mut self, function: DefId, custom: Custom) -> Option<DefRef> {
        let (_, name, _) = CUSTOMS.into_iter().find(|&(kind, ..)| kind == custom)?;
        let attribute = self.attribute(function, name).filter(|_| self.underived(function) == function)?;
        let expected = if let Custom::Derivative(mode) = custom { self.derivative(function, mode) } else { function };
        let signature = self.signature(expected);
        self.within(function, |this| {
            let overloads = this.function_overloads(attribute.args.first()?, attribute.span)?;
            this.choose_for_signature(overloads, &signature, function, attribute.span)
        })
    }

    /// The overload that can be called with the parameters of `signature`. Its `this` may be an ordinary parameter.
    fn choose_for_signature(
        &mut self,
        overloads: Overloads,
        signature: &Signature,
        generic: DefId,
        span: Span,
    ) -> Option<DefRef> {
        let all: Vec<Expr> = signature.params.iter().map(|param| self.expr(ExprKind::Error, param.ty, span)).collect();
        let explicit = &all[usize::from(signature.has_this)..];
        let own: TyVec = self.defs[generic].params().map(|param| self.types.intern(Type::Param(param))).collect();
        let with_own_args = Overloads { written: overloads.written.clone().or(Some(own)), ..overloads.clone() };
        let tries =
            [(&overloads, explicit), (&with_own_args, explicit), (&overloads, &all[..]), (&with_own_args, &all[..])];
        let chosen = tries.into_iter().find_map(|(overloads, args)| self.choose_overload(overloads, args).ok());
        if chosen.is_none() {
            let failure = self.choose_overload(&overloads, explicit).err()?;
            self.report_overload_failure(&overloads, explicit, failure, span);
        }
        Some(chosen?.callee)
    }

    /// Files the customs that `function` names, or that it is itself by `[ForwardDerivativeOf(f)]` and its like.
    pub(crate) fn check_customs(&mut self, function: DefId) {
        for (custom, name, reverse_name) in CUSTOMS {
            if self.has_attribute(function, name) {
                let args = self.identity_args(function);
                self.custom(function.with(args), custom);
            }
            if let Some(original) = self.attribute(function, reverse_name).and_then(|attribute| attribute.args.first())
            {
                self.file_custom(function, original, custom);
            }
        }
    }

    pub(crate) fn check_func_extensions(&mut self) {
        for (function, target) in self.tables.func_extensions.clone() {
            let (mode, args) = match self.syntax.ast[target].kind {
                ast::ExprKind::Keyword { keyword: Keyword::FwdDiff, args } => (DerivativeMode::Forward, args),
                ast::ExprKind::Keyword { keyword: Keyword::BwdDiff, args } => (DerivativeMode::Backward, args),
                _ => {
                    self.report(argotc_base::Diagnostic::unsupported(
                        self.syntax.ast[target].span,
                        "extending this kind of function",
                    ));
                    continue;
                }
            };
            args.first()
                .into_iter()
                .for_each(|original| self.file_custom(function, original, Custom::Derivative(mode)));
        }
    }

    fn file_custom(&mut self, function: DefId, original: ast::ExprId, custom: Custom) {
        let span = self.syntax.ast[original].span;
        let signature = self.signature(function);
        let found = self.within(function, |this| {
            let mut overloads = this.function_overloads(original, span)?;
            if let Custom::Derivative(mode) = custom {
                overloads
                    .candidates
                    .iter_mut()
                    .for_each(|candidate| candidate.def = this.derivative(candidate.def, mode));
            }
            let is_method = overloads.candidates.iter().all(|candidate| this.needs_instance(candidate.def));
            let signature = Signature {
                has_this: signature.has_this || (is_method && !signature.params.is_empty()),
                ..Signature::clone(&signature)
            };
            this.choose_for_signature(overloads, &signature, function, span)
        });
        let Some(found) = found else { return };
        // The original's arguments are in terms of this function's parameters; the table needs the reverse.
        let original = self.underived(found.def);
        let (identity, mut inference) = (self.identity_args(original), self.begin_inference(function, Tys::EMPTY));
        for (pattern, actual) in self.types.items(found.args).into_iter().zip(self.types.items(identity)) {
            self.unify(&mut inference, pattern, actual, crate::infer::Firmness::Exact);
        }
        match self.within(original, |this| this.finish_inference(inference)) {
            Ok(args) => _ = self.tables.customs.insert((original, custom), Some(function.with(args))),
            Err(failure) => {
                let message = format!(
                    "this does not cover every use of the original: {}",
                    self.describe_inference_failure(failure)
                );
                self.error(codes::BAD_DERIVATIVE, span, message);
            }
        }
    }
}
