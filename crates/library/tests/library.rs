//! The library checks, its index agrees with its text, and the templates expand as documented.

#[path = "../build/template.rs"]
mod template;

use argotc_library::{Item, TEXT, all, extensions_conforming, extensions_with_member, lookup};
use argotc_sema::{Options, Program};

fn text(item: Item) -> &'static str {
    &TEXT[item.range().start as usize..item.range().end as usize]
}

fn only(parent: Option<Item>, name: &str) -> Item {
    let found: Vec<Item> = lookup(parent, name).collect();
    assert_eq!(found.len(), 1, "{name}");
    found[0]
}

fn expand(source: &str) -> Result<String, String> {
    let mut out = String::new();
    template::Expander::default().expand(source, &mut out).map(|()| out)
}

#[test]
fn every_item_is_found_by_its_name_and_by_its_parent() {
    for item in all() {
        assert!(item.is_extension() || lookup(item.parent(), item.name()).any(|found| found == item), "{}", text(item));
        if let Some(parent) = item.parent() {
            assert!(parent.members().any(|member| member == item), "{}", text(item));
            assert_eq!(extensions_with_member(item.name()).any(|found| found == parent), parent.is_extension());
        }
    }
    assert_eq!(lookup(None, "noSuchFunction").len(), 0);
}

#[test]
fn a_range_is_a_header_or_a_whole_declaration() {
    for item in all() {
        if item.is_container() {
            assert!(TEXT[item.range().end as usize..].trim_start().starts_with('{'), "{}", text(item));
        } else {
            assert!(text(item).ends_with([';', '}']), "{}", text(item));
        }
    }
    assert_eq!(text(only(None, "SamplerState")), "[__opaque(sampler)] struct SamplerState");
}

#[test]
fn items_know_what_they_are() {
    let pair = only(None, "DifferentialPair");
    assert!(pair.is_type() && pair.is_generic() && !pair.is_glsl());
    let fields: Vec<&str> = pair.members().filter(|member| member.is_field()).map(Item::name).collect();
    assert_eq!(fields, ["primal", "differential"]);
    assert_eq!(lookup(Some(pair), "$init").len(), 2);
    assert!(only(None, "vec3").is_glsl());
    assert!(lookup(None, "operator<<=").all(Item::is_generic));
    assert!(only(Some(only(None, "IFunc")), "operator()").parent().is_some_and(Item::is_type));
}

#[test]
fn a_namespace_opened_twice_is_one_item() {
    let linalg = only(None, "linalg");
    assert!(linalg.is_namespace());
    for name in ["CoopMat", "TensorLayout"] {
        assert_eq!(only(Some(linalg), name).parent(), Some(linalg));
    }
}

#[test]
fn extensions_name_their_type_and_never_an_alias() {
    assert!(extensions_with_member("SampleLevel").all(|found| found.extended_name() == Some("_Texture")));
    assert!(extensions_conforming().any(|found| found.extended_name().is_none()));
    for name in all().filter_map(Item::extended_name) {
        assert!(lookup(None, name).all(Item::is_container), "{name}");
    }
}

#[test]
fn templates_repeat_choose_and_substitute() {
    let source = "@list OPS =\n| add; + // a comment\n| or; `|`\n@for name; op in @OPS | none\n\
        @if $name != none\n${name}s $op\n@else\n[$op]\n@end\n@end";
    assert_eq!(expand(source).as_deref(), Ok("adds +\nors |\n[]\n"));
}

#[test]
fn a_faulty_template_is_refused() {
    for (source, cause) in [("$x", "not bound"), ("@for x in a", "malformed"), ("@for x in @Y\n@end", "no list")] {
        assert!(expand(source).is_err_and(|message| message.contains(cause)), "{source}");
    }
}

#[test]
fn every_declaration_checks_without_a_diagnostic() {
    let mut program = Program::new(Options::default());
    program.check_library();
    let mut report = String::new();
    for diagnostic in program.syntax.diagnostics.iter() {
        let place = program.syntax.sources.locate(diagnostic.span);
        let line = place.map(|place| format!("{}^{}", place.before, place.rest.trim_end())).unwrap_or_default();
        report += &format!("{} {} | {line}\n", diagnostic.message, diagnostic.label);
    }
    assert!(report.is_empty(), "\n{report}");
}
