//! A differentiable function that reaches its values through a struct, a generic function and an interface.

use super::expressions::typed;
use super::generator::{Generator, Hole, Node, fixed, line};
use super::types::{FLOAT, Type};

/// Declarations, and a call of them. None has a differentiable property, on which slangc crashes.
const HELPERS: [(&str, &str); 6] = [
    (
        "struct Pair : IDifferentiable { float first; no_diff float second; }\n[Differentiable] float through(float a, float b) { Pair pair = { a, b }; return pair.first * pair.second; }",
        "through(@, @)",
    ),
    ("[Differentiable] T square<T : IFloat>(T a, T b) { return a * a + b; }", "square(@, @)"),
    (
        "struct Cell : IDifferentiable { float2 held; [Differentiable] __init(float a, float b) { held = float2(a, b); } [Differentiable] float area() { return held.x * held.y; } }",
        "Cell(@, @).area()",
    ),
    (
        "interface IScale { [Differentiable] float scale(float a); }\nstruct Twice : IScale { [Differentiable] float scale(float a) { return a * a; } }\n[Differentiable] float scaled<T : IScale>(T by, float a, float b) { return by.scale(a) - b; }",
        "scaled(Twice(), @, @)",
    ),
    (
        "[Differentiable] void grow(inout float a, float b) { a *= b; }\n[Differentiable] float grown(float a, float b) { float held[2] = { a, b }; grow(held[0], held[1]); return held[0]; }",
        "grown(@, @)",
    ),
    (
        "[Differentiable] float picked(float a, float b) { let pair = makeTuple(a, b * a); return pair._1 + pair._0; }",
        "picked(@, @)",
    ),
];

impl Generator {
    fn smooth(&mut self, call: &str, depth: usize) -> Node {
        let Some(depth) = depth.checked_sub(1) else {
            return typed(&FLOAT, self.random.pick(&["x", "y", "x", "y", "1.5"]), Vec::new());
        };
        let texts = [
            call,
            call,
            "(@ * @)",
            "(@ - @)",
            "sin(@)",
            "(x < y ? @ : @)",
            "dot(float2(@, y), float2(@))",
            "(detach(@) * x)",
        ];
        let text = self.random.pick(&texts);
        typed(&FLOAT, text, text.matches('@').map(|_| self.smooth(call, depth)).collect())
    }

    pub fn derivative(&mut self) -> Node {
        let (name, (helper, call)) = (self.name("smooth"), self.random.pick(&HELPERS));
        let (first, slopes) = match self.random.one_in(2) {
            true => ("let result = fwd_diff(f)(diffPair(x, 1.0), diffPair(y, 0.5));", "float2(result.p, result.d)"),
            false => ("var p = diffPair(x), q = diffPair(y);\nbwd_diff(f)(p, q, 2.0);", "float2(p.d, q.d)"),
        };
        let parts = vec![self.smooth(call, 2), self.shown(&FLOAT, fixed(slopes, Vec::new()))];
        let point = || Hole::Index(5);
        self.add(&Type::Void, format!("{name}::slopes(@, @)"), vec![point(), point()]);
        let function = "[Differentiable] float f(float x, float y) { return @; }";
        line(
            format!("namespace {name} {{\n{helper}\n{function}\nvoid slopes(float x, float y) {{\n{first}\n@}}\n}}"),
            parts,
        )
    }
}
