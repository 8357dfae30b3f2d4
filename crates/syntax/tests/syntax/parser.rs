use crate::outline::Outline;
use crate::{Files, deep, faults, new_syntax};
use argotc_syntax::Syntax;
use argotc_syntax::ast::{StmtId, Unit};

/// With the body of the last function.
fn parse(text: &str) -> (Syntax, Unit, Option<StmtId>) {
    let mut syntax = new_syntax();
    let file = syntax.add_file("a.slang".as_ref(), text.into()).unwrap();
    let unit = syntax.parse_file(file, &Default::default(), &Files(&[]));
    let body = syntax.ast.decls.ids().filter_map(|decl| syntax.parse_body(decl)).collect::<Vec<_>>().pop();
    (syntax, unit, body)
}

fn check_bodies(cases: &[(&str, &str)]) {
    for (body, expected) in cases {
        let (syntax, _, block) =
            parse(&format!("void f(int a, int b) {{ {body} }} struct S {{}} struct G<T> {{}} int v;"));
        assert!(!syntax.diagnostics.iter().any(|it| it.is_error()), "{body}: {:?}", syntax.diagnostics);
        assert_eq!(Outline(&syntax).stmt(&syntax.ast[block.unwrap()]), *expected, "{body}");
    }
}

#[test]
fn operators_bind_as_in_c() {
    check_bodies(&[
        ("a + b * 2 == 3 && a << 1 | b;", "(((a + (b * 2)) == 3) && ((a << 1) | b))"),
        ("a = b = a - b - 1;", "(a = (b = ((a - b) - 1)))"),
        ("a ? b : v ? 1 : 2;", "(a ? b : (v ? 1 : 2))"),
        ("-a++ is S;", "is(Neg(PostInc(a)), S)"),
        ("expand g(each a + 1);", "expand(g((each(a) + 1)))"),
        ("g((int x) => x + 1, sizeof(S*));", "g(lambda, SizeOf(S*))"),
    ]);
}

#[test]
fn names_settle_what_is_ambiguous() {
    check_bodies(&[
        ("(S)-a; (v)-a; (float)(a).x; (a)(b).x;", "cast(S, Neg(a)); (v - a); cast(float, a.x); a(b).x"),
        ("S * p; a * b; v * a;", "p: S*; (a * b); (v * a)"),
        ("{ int S; (S)-a; } (S)-a;", "S: int; (S - a); cast(S, Neg(a))"),
        ("g(a < b, v > (1)); g(u.x < b, v > (1));", "g((a < b), (v > 1)); g((u.x < b), (v > 1))"),
        ("u.Load<S>(0); u.n < b >> 1;", "u.Load«S»(0); (u.n < (b >> 1))"),
        ("G<vector<int, (4 >> 1)>> x; a = G<G<S>>.n;", "x: G«vector«int, (4 >> 1)»»; (a = G«G«S»».n)"),
        ("int sample; sample = 1; line.x; out[0] = 1;", "sample: int; (sample = 1); line.x; (out[0] = 1)"),
        ("int x[2][3], *p, y;", "x: int[3][2], p: int*, y: int"),
    ]);
}

#[test]
fn literals_get_slangs_types_and_values() {
    check_bodies(&[
        ("g(2147483648, -2147483648, 0xFFFFFFFF, 1L);", "g(2147483648i64, Neg(2147483648), 4294967295u32, 1)"),
        ("g(1uLL, 017, 0b1_01, 'A', '\\x{100}');", "g(1u64, 15, 5, 65u32, 256u32)"),
        ("g(0.1, 0.1h, .1L, 1.#INF);", "g(0.10000000149011612f32, 0.0999755859375f16, 0.1f64, inff32)"),
        ("g(0xC.8p0, 0x1.ffffffp0, 1e-2lf, 1.xx, 1.f);", "g(12.5f32, 1.9999998807907104f32, 0.01f64, 1.xx, 1f32)"),
        (r#"g("a\n\101" "\u00e9" R"x(\")x");"#, r#"g("a\nAé\\\"")"#),
    ]);
}

#[test]
fn buffers_and_inline_structs_become_plain_declarations() {
    let (syntax, unit, _) = parse(
        "cbuffer B : register(b1) { int x; } __transparent_block { struct { int y; } s[2]; } __ignored_block { any { } text }
         layout(std430) buffer Data { int z; } data;",
    );
    let decls: Vec<_> = syntax.ast[unit.decls].iter().map(|decl| Outline(&syntax).decl(decl)).collect();
    let expected = [
        "SLANG_ParameterGroup_B",
        "B: ConstantBuffer«SLANG_ParameterGroup_B»",
        "SLANG_anonymous_0",
        "s: SLANG_anonymous_0[2]",
        "SLANG_ParameterGroup_Data",
        "data: GLSLShaderStorageBuffer«SLANG_ParameterGroup_Data, Std430DataLayout»",
    ];
    assert_eq!(decls, expected);
}

#[test]
fn each_fault_is_reported_once_and_parsing_goes_on() {
    let (syntax, ..) = parse(
        "int a = ;
         struct S { namespace N {} }
         public private int b;
         Texture2D t : register(t);
         void f() {
             int x = (1 + ];
             x = 1q;
             x = 2
         }",
    );
    assert_eq!(faults(&syntax), [(20002, 1), (30102, 2), (31202, 3), (39008, 4), (20002, 6), (39999, 7), (20001, 9)]);
}

#[test]
fn nesting_works_to_200_levels_and_is_refused_far_beyond() {
    deep(|| {
        let shapes = [
            ("void f() { x = ", "(", "1", ")", "; }"),
            ("void f() { x = ", "-g(", "1", ")", "; }"),
            ("void f() { x = ", "{", "1", "}", "; }"),
            ("void f() { x = 1", " + 1", "", "", "; }"),
            ("void f() { x", ".y", "", "", "; }"),
            ("void f() {", "if (x) {", "", "}", "}"),
            ("void f() {", "if (x) {} else ", "{}", "", "}"),
            ("void f() { ", "vector<", "int", ">", " x; }"),
            ("int x", "[1]", "", "", ";"),
            ("", "struct S {", "", "}", ""),
            ("#define F(x) x\nint x = ", "F(", "1", ")", ";"),
            ("#if ", "(", "1", ")", "\n#endif"),
        ];
        for (start, open, middle, close, end) in shapes {
            let codes = |depth| {
                let (syntax, ..) = parse(&[start, &open.repeat(depth), middle, &close.repeat(depth), end].concat());
                syntax.diagnostics.iter().map(|diagnostic| diagnostic.code).collect::<Vec<_>>()
            };
            assert_eq!(codes(200), [], "{open}");
            assert_eq!(codes(5000), [argotc_base::Code::LIMIT], "{open}");
        }
    });
}

#[test]
fn random_tokens_neither_hang_nor_panic() {
    let words: Vec<_> = "( ) { } [ ] < > >> ; , . : :: = => -> * & ? $ $$ % # ## \n \\ \" ' 1 1.e 0x a S int if else for do \
        catch case struct enum interface extension namespace property get __subscript __init func let where each expand \
        in layout cbuffer typedef operator spirv_asm __target_switch __generic #define #if #endif #include é"
        .split(' ')
        .collect();
    let mut state = 1u64;
    let mut word = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        words[(state >> 33) as usize % words.len()]
    };
    for round in 0..4000 {
        let soup = (0..round % 40).map(|_| word()).collect::<Vec<_>>().join(" ");
        let (syntax, ..) = parse(&if round % 2 == 0 { soup } else { format!("void f() {{ {soup} }}") });
        for diagnostic in &syntax.diagnostics {
            assert!(syntax.sources.locate(diagnostic.span).is_some(), "{diagnostic:?}");
        }
    }
}
