//! What code needs of its target and stage: inferred through calls, and held to `[require]` and to the profile.

use super::{each_expr, each_part, each_stmt, library_limits};
use crate::tree::{Expr, ExprKind, Stmt, StmtKind, TargetCase};
use crate::*;
use argotc_base::capability::{self, Capabilities, Family, Requirement};
use argotc_base::{Code, Diagnostic, FxHashMap, FxHashSet, Span, Stage, Symbol, Target, closest_name};
use argotc_syntax::ast::{self, AttributeStyle, DeclKind};
use argotc_syntax::sym;

/// Where entry points are to run.
pub struct Destination<'a> {
    pub target: Target,
    /// From `-profile` and `-capability`. With none, any feature may be used.
    pub capabilities: Vec<&'a str>,
    pub checks_capabilities: bool,
    /// Whether needing more than the profile has is an error.
    pub is_restrictive: bool,
}

/// `None` is no limit, which nearly all code has.
type Need = Option<Box<Requirement>>;

fn add(need: &mut Need, more: Option<&Requirement>) {
    if let Some(more) = more {
        let all = need.get_or_insert_with(|| Box::new(Requirement::ANYWHERE));
        **all = all.and(more);
    }
}

struct Inference<'a> {
    program: &'a mut Program,
    table: Option<Capabilities>,
    /// What `[require]` states, or else what the code needs.
    needs: FxHashMap<DefId, Need>,
    has_limited_types: bool,
}

impl Program {
    fn inference(&mut self) -> Inference<'_> {
        let is_limited_type = |def| self.defs[def].kind == DefKind::Struct && self.has_attribute(def, sym::REQUIRE);
        let has_limited_types = self.defs.ids().any(is_limited_type);
        Inference { program: self, table: None, needs: FxHashMap::default(), has_limited_types }
    }

    pub(super) fn check_declared_capabilities(&mut self, written: &[DefId]) {
        let is_marked = |&def: &DefId| self.has_attribute(def, sym::REQUIRE);
        let marked: Vec<DefId> = written.iter().copied().filter(is_marked).collect();
        if marked.is_empty() {
            return;
        }
        let mut inference = self.inference();
        marked.into_iter().for_each(|def| inference.check_declared(def));
    }

    pub(super) fn check_target_names(&mut self, cases: &[TargetCase]) {
        let mut inference = self.inference();
        cases.iter().for_each(|case| _ = case.capability.map(|name| inference.named(name, case.span)));
    }

    /// Checks what the entry points, and all that they call, need.
    pub fn validate_entry_points(&mut self, entries: &[(DefId, Stage)], destination: &Destination) {
        let (mut inference, mut reached) = (self.inference(), Vec::new());
        for &(function, stage) in entries {
            reached.extend(inference.infer_from(function));
            reached.extend(inference.program.signature(function).params.iter().filter_map(|param| param.def));
            if destination.checks_capabilities {
                inference.check_entry_point(function, stage, destination);
            }
        }
        let (mut validator, mut seen) = (self.validator(), FxHashSet::default());
        for def in reached {
            validator.check_returns_on(destination.target, def);
            let Def { kind, span, .. } = validator.defs[def];
            if matches!(Family::of(destination.target), Family::Cpp | Family::Cuda) {
                continue;
            }
            for (_, span) in validator.tables.local_addresses.clone().into_iter().filter(|it| it.0 == def) {
                validator.reject(31160, span, "on this target a local variable has no address");
            }
            if matches!(kind, DefKind::Global | DefKind::Param) {
                let ty = validator.type_of(def);
                validator.check_buffer_elements(ty, span, 0, &mut seen);
            }
        }
    }

    /// For a type that interface values from outside the shader may hold, which are copied as bytes.
    pub fn validate_dynamic_type(&mut self, ty: Ty) {
        if let Some(named) = self.plain_struct(ty)
            && self.validator().contents(ty).contains(super::storage::Contents::NOT_COPYABLE)
        {
            self.reject(
                41014,
                self.defs[named.def].span,
                "an interface value cannot hold this type, which cannot be copied",
            );
        }
    }

    /// On these targets a path with no `return` is an error, unless optimisation might remove the path.
    fn check_returns_on(&mut self, target: Target, function: DefId) {
        let def = self.defs[function];
        let is_strict = matches!(target, Target::Spirv | Target::Glsl | Target::Wgsl | Target::Metal);
        if !is_strict || def.kind != DefKind::Function {
            return;
        }
        let Some(body) = self.body(function).filter(|body| self.lacks_return(function, body)) else { return };
        let (runtime, mut might_fold) = (super::runtime::Runtime::of(self, function, &body), false);
        each_stmt(&body.statements, &mut |stmt| {
            might_fold |= match &stmt.kind {
                StmtKind::If { condition: value, .. } | StmtKind::Switch { value, .. } => !runtime.varies(self, value),
                StmtKind::Loop(repeated) => !repeated.condition.as_ref().is_some_and(|it| runtime.varies(self, it)),
                _ => !stmt.children().1.is_empty() && !matches!(stmt.kind, StmtKind::Block(..)),
            };
        });
        if !might_fold {
            self.reject(
                41009,
                def.span,
                format!("for {}, a function must return a value on every path", target.name()),
            );
        }
    }
}

impl Inference<'_> {
    fn named(&mut self, name: Symbol, span: Span) -> Requirement {
        self.table.get_or_insert_default().get(self.program.text(name)).unwrap_or_else(|| {
            let text = self.program.text(name);
            let help = closest_name(text, capability::names()).map(|known| format!("did you mean `{known}`?"));
            let error = Diagnostic::error(Code(36105), span, format!("unknown capability `{text}`"));
            self.program.report(error.with_help(help.unwrap_or_default()));
            Requirement::ANYWHERE
        })
    }

    /// All of `a, b + c`. Several stages are alternatives.
    fn conjunction(&mut self, names: impl Iterator<Item = ast::ExprId>) -> Requirement {
        let (mut all, mut stages, mut pending) = (Requirement::ANYWHERE, None, names.collect::<Vec<_>>());
        while let Some(ast::Expr { kind, span }) = pending.pop().map(|id| self.program.syntax.ast[id]) {
            match kind {
                ast::ExprKind::Binary { lhs, rhs, .. } => pending.extend([lhs, rhs]),
                ast::ExprKind::Name(name) if Stage::parse(self.program.text(name)).is_some() => {
                    stages = Some(stages.unwrap_or(Requirement::NOWHERE).or(&self.named(name, span)));
                }
                ast::ExprKind::Name(name) => all = all.and(&self.named(name, span)),
                _ => self.program.reject(36105, span, "expected the name of a capability"),
            }
        }
        stages.map_or(all, |stages| all.and(&stages))
    }

    /// What the `[require]`s on `def` itself state.
    fn written(&mut self, def: DefId) -> Option<Requirement> {
        let mut any = None;
        for id in self.program.defs[def].attributes {
            let ast::Attribute { name: sym::REQUIRE, args, span, style: AttributeStyle::Brackets } =
                self.program.syntax.ast[id]
            else {
                continue;
            };
            let mut alternative = self.conjunction(args.iter());
            if alternative.is_impossible() {
                self.program.reject(36111, span, "no target and stage have all of these capabilities");
                alternative = Requirement::ANYWHERE;
            }
            any = Some(any.unwrap_or(Requirement::NOWHERE).or(&alternative));
        }
        any
    }

    /// With those of the types around it, whose targets it may add to.
    fn declared(&mut self, def: DefId) -> Option<Requirement> {
        let Def { parent, kind, .. } = self.program.defs[def];
        let outer = (self.program.defs[parent].kind != DefKind::Namespace).then(|| self.declared(parent)).flatten();
        match (self.written(def), outer) {
            (Some(own), Some(outer)) if kind != DefKind::Struct => Some(own.and(&outer).or(&own.except(&outer))),
            (own, outer) => own.or(outer),
        }
    }

    /// The user's functions and variables that `expr` itself runs or names.
    fn uses(&self, expr: &Expr) -> Option<DefId> {
        let named = if let ExprKind::Initializer(named) = expr.kind { named.def } else { expr.named()? };
        let named = if let Origin::Derivative { of, .. } = self.program.defs[named].origin { of } else { named };
        let is_storage = matches!(expr.kind, ExprKind::Storage(..)) && !self.program.defs[named].is_library();
        Some(if is_storage { self.program.accessors(named).get.unwrap_or(named) } else { named })
    }

    /// Fills in `needs` for all that `root` reaches, callees first, and gives the user's definitions that are new.
    fn infer_from(&mut self, root: DefId) -> Vec<DefId> {
        let (mut pending, mut order) = (vec![(root, false)], Vec::new());
        while let Some((def, callees_done)) = pending.pop() {
            let Def { parent, kind, .. } = self.program.defs[def];
            if callees_done {
                let need = self.declared(def).map(Box::new).or_else(|| self.needed_by_code(def));
                self.needs.insert(def, need);
                order.push(def);
            } else if self.needs.contains_key(&def) {
            } else if self.program.defs[def].is_library() {
                let limit = if self.program.defs[parent].kind == DefKind::Namespace {
                    library_limits::of_function
                } else {
                    library_limits::of_method
                };
                let mut need = limit(self.program.name_of(def)).or_else(|| self.written(def));
                if let Some(feature) =
                    library_limits::feature_of(self.program.name_of(parent), self.program.name_of(def))
                {
                    need = self
                        .table
                        .get_or_insert_default()
                        .get(feature)
                        .map(|it| it.or(&Requirement::ANYWHERE.except(&it)));
                }
                self.needs.insert(def, need.map(Box::new));
            } else {
                self.needs.insert(def, None);
                pending.push((def, true));
                if let Some(body) =
                    (!matches!(kind, DefKind::Property | DefKind::Subscript)).then(|| self.program.body(def)).flatten()
                {
                    each_expr(&body.statements, &mut |expr| pending.extend(self.uses(expr).map(|used| (used, false))));
                }
            }
        }
        order
    }

    fn needed_by_code(&mut self, def: DefId) -> Need {
        let mut need = None;
        if self.has_limited_types && self.program.defs[def].kind == DefKind::Function {
            let signature = self.program.signature(def);
            signature
                .params
                .iter()
                .map(|it| it.ty)
                .chain([signature.result])
                .for_each(|ty| self.add_type(&mut need, ty));
        }
        if !matches!(self.program.defs[def].kind, DefKind::Property | DefKind::Subscript)
            && let Some(body) = self.program.body(def)
        {
            self.add_block(&mut need, &body.statements);
        }
        need
    }

    fn add_type(&mut self, need: &mut Need, ty: Ty) {
        let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(ty) = pending.pop() {
            if !seen.insert(ty) {
                continue;
            }
            pending.extend(self.program.types[ty].children(&self.program.types));
            if let Some(named) = self.program.plain_struct(ty) {
                add(need, self.written(named.def).as_ref());
                pending.extend(self.program.field_defs(named.def).into_iter().map(|field| self.program.type_of(field)));
            }
        }
    }

    fn add_block(&mut self, need: &mut Need, stmts: &[Stmt]) {
        for stmt in stmts {
            let (exprs, blocks) = stmt.children();
            for expr in exprs {
                each_part(expr, &mut |part| {
                    add(need, self.uses(part).and_then(|used| self.needs.get(&used)?.as_deref()))
                });
            }
            match &stmt.kind {
                StmtKind::Discard => add(need, Some(&Requirement::only(Family::ALL, &[Stage::Fragment]))),
                StmtKind::TargetSwitch(cases) | StmtKind::StageSwitch(cases) => {
                    add(need, Some(&self.switch(cases, matches!(stmt.kind, StmtKind::TargetSwitch(_)))))
                }
                _ => blocks.into_iter().for_each(|block| self.add_block(need, block)),
            }
        }
    }

    fn switch(&mut self, cases: &[TargetCase], is_by_target: bool) -> Requirement {
        let (mut any, mut named) = (Requirement::NOWHERE, Requirement::NOWHERE);
        let mut labels = Vec::new();
        let (defaults, others): (Vec<_>, Vec<_>) = cases.iter().partition(|case| case.capability.is_none());
        for case in others.into_iter().chain(defaults) {
            let label = case.capability.map(|name| self.named(name, case.span));
            if label.is_some_and(|it| {
                Family::ALL.iter().filter(|&&family| it.supports(family)).count() > 1 && it != Requirement::ANYWHERE
            }) && is_by_target
            {
                self.program.reject(36109, case.span, "a case names one target, or a feature of one");
            }
            let is_rival = |earlier: &Requirement| {
                let differs = |family| {
                    label.is_some_and(|it| {
                        [it.given(earlier), earlier.given(&it)].iter().all(|rest| !rest.features(family).is_empty())
                    })
                };
                Family::ALL.iter().any(|&family| differs(family))
            };
            if labels.iter().any(is_rival) {
                self.program.reject(
                    36120,
                    case.span,
                    "neither this case nor an earlier one for its target implies the other",
                );
            }
            labels.extend(label);
            // A case for a feature leaves the rest of its target to the default.
            let is_whole = label.is_some_and(|it| Family::ALL.iter().all(|&family| it.features(family).is_empty()));
            let mut need = Some(Box::new(label.unwrap_or(Requirement::ANYWHERE.except(&named))));
            self.add_block(&mut need, &case.body);
            any = need.map_or(any, |need| any.or(&need));
            named = label.filter(|_| is_whole).map_or(named, |label| named.or(&label));
        }
        any
    }

    fn check_declared(&mut self, def: DefId) {
        let Some(mut declared) = self.declared(def) else { return };
        let Def { kind, span, parent, .. } = self.program.defs[def];
        let extension = [def, parent].into_iter().find(|&it| self.program.defs[it].kind == DefKind::Extension);
        let extended = extension.map(|it| self.program.type_of(it)).and_then(|ty| self.program.types.nominal(ty));
        if let Some(limit) = extended.and_then(|named| self.written(named.def))
            && self.written(def).is_some_and(|own| own.and(&limit).is_impossible())
            && (kind != DefKind::Function
                || self.program.needs_instance(def)
                || self.program.defs[def].name == sym::INIT)
        {
            self.program.reject(36100, span, "this requires a target or stage that the extended type does not have");
        }
        match kind {
            DefKind::Struct | DefKind::Interface => self.check_bases(def, &declared),
            DefKind::Function => {
                self.check_against_requirement(def, &declared);
                let stage = self
                    .program
                    .attribute(def, sym::SHADER)
                    .and_then(|it| capability::stage_named(self.program.string_argument(it, 0)?));
                declared = stage.map_or(declared, |stage| declared.and(&Requirement::only(Family::ALL, &[stage])));
                self.infer_from(def);
                if let Some(needed) = self.needed_by_code(def) {
                    self.check_covers(def, &declared, &needed, "its code");
                }
            }
            _ => {}
        }
    }

    fn check_bases(&mut self, def: DefId, declared: &Requirement) {
        let bases = self.program.bases(def);
        for base in self.program.types.items(bases) {
            if let Some(limit) = self.program.types.nominal(base).and_then(|named| self.written(named.def)) {
                self.check_matches(def, declared, &limit, "its base");
            }
        }
    }

    /// For a method with the name of one requirement of an interface that its type lists.
    fn check_against_requirement(&mut self, method: DefId, declared: &Requirement) {
        let Def { parent, name, .. } = self.program.defs[method];
        let bases =
            if self.program.defs[parent].kind == DefKind::Namespace { Tys::EMPTY } else { self.program.bases(parent) };
        for base in self.program.types.items(bases) {
            if let Some(interface) = self.program.types.nominal(base).filter(|_| self.program.is_interface(base))
                && let [requirement] = self.program.direct_members(interface.def, name)[..]
                && let Some(limit) = self.written(requirement)
            {
                self.check_matches(method, declared, &limit, "the interface's requirement");
            }
        }
    }

    /// `def` must run exactly where `limit` does, and need no more there.
    fn check_matches(&mut self, def: DefId, declared: &Requirement, limit: &Requirement, other: &str) {
        let span = self.program.defs[def].span;
        if let Some((family, stage)) = declared.except(limit).or(&limit.except(declared)).example() {
            let message = format!(
                "this and {other} differ on whether {} shaders for {} are allowed",
                stage.name(),
                family.name()
            );
            self.program.reject(36118, span, message);
        } else if let Some(missing) = self.missing(declared, limit) {
            self.program.reject(36114, span, format!("this requires `{missing}`, which {other} does not"));
        }
    }

    /// The features that `needed` has beyond `given`, on the first family where `given` runs and there are any.
    fn missing(&mut self, needed: &Requirement, given: &Requirement) -> Option<String> {
        let missing = needed.given(given);
        let family =
            Family::ALL.iter().find(|&&family| given.supports(family) && !missing.features(family).is_empty())?;
        Some(self.table.get_or_insert_default().describe(missing.features(*family)).join("`, `"))
    }

    fn check_covers(&mut self, def: DefId, declared: &Requirement, needed: &Requirement, what: &str) {
        let (span, name) = (self.program.defs[def].span, self.program.name_of(def).to_owned());
        let is_real = Requirement::ANYWHERE.except(&Requirement::only(&[Family::Other], Stage::ALL));
        if let Some((family, stage)) = declared.and(&is_real).except(needed).example() {
            let message = format!(
                "`{name}` is declared for {} shaders on {}, where {what} cannot run",
                stage.name(),
                family.name()
            );
            let error = self
                .with_call_chain(Diagnostic::error(Code(36117), span, message), def, &|it| !it.allows(family, stage));
            self.program.report(error);
        } else if let Some(missing) = self.missing(needed, declared) {
            self.program.reject(
                36104,
                span,
                format!("`{name}` uses `{missing}`, which its `[require]` does not state"),
            );
        }
    }

    fn check_entry_point(&mut self, function: DefId, stage: Stage, destination: &Destination) {
        let (family, span) = (Family::of(destination.target), self.program.defs[function].span);
        let name = self.program.name_of(function).to_owned();
        let mut need = self.needs.get(&function).cloned().flatten();
        if need.as_ref().is_some_and(|need| !need.allows(family, stage)) {
            let message =
                format!("`{name}` uses something that {} shaders for {} do not have", stage.name(), family.name());
            let error = self.with_call_chain(Diagnostic::error(Code(36107), span, message), function, &|it| {
                !it.allows(family, stage)
            });
            return self.program.report(error);
        }
        if let Some(body) = self.program.body(function) {
            each_stmt(&body.statements, &mut |stmt| {
                if let StmtKind::RequireCapability(names) = stmt.kind {
                    add(&mut need, Some(&self.conjunction(names.iter())));
                }
            });
        }
        let Some(need) = need.filter(|_| !destination.capabilities.is_empty()) else { return };
        let table = self.table.get_or_insert_default();
        let given = destination.capabilities.iter().filter_map(|name| table.get(name)).filter(|it| it.supports(family));
        let features = given.fold(Default::default(), |all: capability::Features, it| all.union(it.features(family)));
        let missing = table.describe(need.features(family).without(features)).join("`, `");
        if !missing.is_empty() {
            let message = format!("`{name}` needs `{missing}`, which the profile does not have");
            if destination.is_restrictive {
                self.program.reject(41013, span, message)
            } else {
                self.program.caution(41012, span, message)
            }
        }
    }

    /// Adds a note for each call on the way from `def` to what `is_culprit`.
    fn with_call_chain(
        &mut self,
        mut error: Diagnostic,
        mut def: DefId,
        is_culprit: &dyn Fn(&Requirement) -> bool,
    ) -> Diagnostic {
        const LONGEST: usize = 32;
        while error.notes.len() < LONGEST && !self.program.defs[def].is_library() {
            let has_code = matches!(self.program.decl_kind(def), Some(DeclKind::Func { .. } | DeclKind::Var { .. }));
            let Some(body) = has_code.then(|| self.program.body(def)).flatten() else { break };
            let mut next = None;
            each_expr(&body.statements, &mut |expr| {
                let is_it = |used: &DefId| self.needs.get(used).and_then(Option::as_deref).is_some_and(is_culprit);
                next = next.or(self.uses(expr).filter(is_it).map(|used| (used, expr.span)));
            });
            let Some((used, span)) = next else {
                let mut discard = None;
                each_stmt(&body.statements, &mut |it| {
                    discard = discard.or(matches!(it.kind, StmtKind::Discard).then_some(it.span))
                });
                return match (discard, self.program.attribute(def, sym::REQUIRE)) {
                    (Some(span), _) => error.with_note_at(span, "`discard` is for fragment shaders"),
                    (_, Some(attribute)) => error.with_note_at(attribute.span, "the requirement is stated here"),
                    _ => error,
                };
            };
            error = error
                .with_note_at(span, format!("`{}` uses `{}`", self.program.name_of(def), self.program.name_of(used)));
            def = used;
        }
        error
    }
}
