//! Which warnings are shown, and which are errors.

use argotc_base::{Code, Diagnostic, FxHashSet, Severity};
use argotc_syntax::{WarningAction, WarningRegion};

/// slangc's names for the warnings that both compilers give, each before its number.
const NAMES: &str = "octal-literal 10002 directive-expects-expression 15204 \
    undefined-identifier-in-preprocessor-expression 15205 macro-redefinition 15400 macro-not-defined 15401 \
    invalid-token-paste-result 15503 unknown-pragma-directive-ignored 15601 pragma-warning-pop-empty 15611 \
    pragma-warning-push-not-popped 15612 pragma-warning-unknown-specifier 15613 user-defined-warning 15901 \
    unintended-empty-statement 20101 use-of-non-short-circuiting-operator 30056 dangling-equality-expr 30058 \
    mutating-method-on-function-input-parameter-warning 30068 unrecommended-implicit-conversion 30081 \
    implicit-conversion-to-double 30082 inheritance-unstable 30816 \
    generic-param-in-extension-not-referenced-by-target-type 30856 unknown-attribute-name 31000 \
    deprecated-usage 31200 deprecated-bracket-attributes-placement 31204 deprecated-modifier-usage 31231 \
    specified-stage-doesnt-match-attribute 38006 unhandled-mod-on-entry-point-parameter 38010 \
    non-uniform-entry-point-parameter-treated-as-uniform 38040 parameter-bindings-overlap 39001 \
    global-uniform-not-expected 39019 register-modifier-but-no-vk-binding-nor-shift 39029 \
    integer-literal-too-large 40004 float-literal-unrepresentable 40009 float-literal-too-small 40010 \
    unreachable-code 41000 missing-return 41010 profile-implicitly-upgraded 41012 using-uninitialized-out 41015 \
    using-uninitialized-variable 41016 returning-with-uninitialized-out 41018";

#[derive(Clone, Debug, Default)]
pub struct WarningPolicy {
    pub all_are_errors: bool,
    /// In command-line order; `None` shows the warning as it is.
    changes: Vec<(Code, Option<WarningAction>)>,
}

fn code_of(id: &str) -> Option<Code> {
    let number = NAMES.split(' ').skip_while(|word| *word != id).nth(1).filter(|_| id.contains('-'));
    number.unwrap_or(id.trim_start_matches('E')).parse().ok().map(Code)
}

impl WarningPolicy {
    /// `ids` are numbers or names, with commas between. A warning that argotc never gives needs no change.
    pub fn change(&mut self, ids: &str, action: Option<WarningAction>) {
        self.changes.extend(ids.split(',').filter_map(code_of).map(|code| (code, action)));
    }

    /// Drops repeats and the warnings that are off, and turns others into errors.
    pub fn apply(&self, diagnostics: &mut Vec<Diagnostic>, regions: &[WarningRegion]) {
        let (mut seen, mut shown_once) = (FxHashSet::default(), FxHashSet::default());
        diagnostics.retain_mut(|diagnostic| {
            let Diagnostic { code, span, .. } = *diagnostic;
            if !seen.insert((code, span, diagnostic.message.clone())) {
                return false;
            }
            if diagnostic.is_error() {
                return true;
            }
            let pragma =
                regions.iter().find(|it| it.code == code && (it.span.start..it.span.end).contains(&span.start));
            let flag = || self.changes.iter().rfind(|(changed, _)| *changed == code)?.1;
            let action = pragma.map(|region| region.action).or_else(flag);
            if self.all_are_errors || action == Some(WarningAction::Error) {
                diagnostic.severity = Severity::Error;
            }
            match action {
                Some(WarningAction::Disable) => false,
                Some(WarningAction::Once) => shown_once.insert(code),
                _ => true,
            }
        });
    }
}
