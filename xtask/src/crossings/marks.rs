//! The qualifiers and attributes, the places where they can be written, and what each target's code shows of them.

use argotc::Format::{self, *};

/// For each target, the text of which code has more with a qualifier than without it. Any one of a target's
/// alternatives, parted by `|`, will do. [`REFUSED`] is an error, and a target without a row is not asked.
pub type Signs = &'static [(Format, &'static str)];

pub const REFUSED: &str = "an error";

/// A program in which `@` stands where the qualifier is written.
pub struct Crossing {
    pub qualifier: &'static str,
    pub program: String,
    pub signs: Signs,
    /// Whether it is also compiled to SPIR-V, and that to each target.
    pub is_imported_too: bool,
}

const COHERENT_BUFFER: Signs = &[
    (SpirvAsm, "Coherent|MakePointer"),
    (Hlsl, "globallycoherent"),
    (Glsl, "coherent"),
    (Metal, "coherent(device)"),
    (Wgsl, REFUSED),
    (Cuda, "volatile"),
    (Cpp, "volatile|__atomic_"),
    (Ptx, ".relaxed.gpu|.volatile"),
    (OpenClSpirv, "Volatile"),
];
const VOLATILE_BUFFER: Signs = &[
    (SpirvAsm, "Volatile"),
    (Hlsl, "globallycoherent"),
    (Glsl, "volatile"),
    (Metal, "volatile"),
    (Wgsl, "atomicLoad"),
    (Cuda, "volatile"),
    (Cpp, "volatile|__atomic_"),
    (Ptx, ".volatile"),
    (OpenClSpirv, "Volatile"),
];
const COHERENT_IMAGE: Signs = &[
    (SpirvAsm, "Coherent"),
    (Hlsl, "globallycoherent"),
    (Glsl, "coherent"),
    (Metal, "memory_coherence_device"),
    (Wgsl, REFUSED),
];
const VOLATILE_IMAGE: Signs = &[
    (SpirvAsm, "Volatile"),
    (Hlsl, "globallycoherent"),
    (Glsl, "volatile"),
    (Metal, "memory_coherence_device"),
    (Wgsl, REFUSED),
];
const VOLATILE_SHARED: Signs = &[
    (SpirvAsm, "Volatile"),
    (Hlsl, "GroupMemoryBarrier()"),
    (Glsl, "memoryBarrier|MemoryBarrier"),
    (Metal, "volatile threadgroup"),
    (Wgsl, "atomicLoad"),
    (Cuda, "volatile"),
    (Ptx, ".volatile"),
    (OpenClSpirv, "Volatile"),
];
const PRECISE: Signs = &[
    (SpirvAsm, "NoContraction"),
    (Hlsl, "precise "),
    (Glsl, "precise_multiply("),
    (Metal, "precise_multiply("),
    (Wgsl, REFUSED),
    (Cuda, "rounded("),
    (Cpp, "rounded("),
    (Ptx, "mul.rn"),
    (OpenClSpirv, "ContractionOff"),
];
/// The other targets take any index.
const NON_UNIFORM: Signs = &[(SpirvAsm, " NonUniform"), (Hlsl, "NonUniformResourceIndex"), (Glsl, "[nonuniformEXT")];
const ORDERED: Signs = &[
    (SpirvAsm, "OpBeginInvocationInterlockEXT"),
    (Hlsl, "RasterizerOrdered"),
    (Glsl, "beginInvocationInterlockARB"),
    (Metal, "raster_order_group"),
    (Wgsl, REFUSED),
];

const COMPUTE: &str = "[shader(\"compute\")] [numthreads(4, 1, 1)] void main(uint id : SV_DispatchThreadID";
const FRAGMENT: &str = "[shader(\"fragment\")] float4 main(nointerpolation uint id : ID";

/// Declarations, further parameters of the entry point, and the resource in a statement `{R}`. `T` is its type.
const RESOURCE_PLACES: [(&str, &str, &str); 13] = [
    ("@ {T} r;", "", "r"),
    ("@ {T} r[2];", "", "r[1]"),
    ("struct S { float x; @ {T} r; }; uniform S s;", "", "s.r"),
    ("struct S { @ {T} r; }; uniform S s[2];", "", "s[1].r"),
    ("struct S { float x; @ {T} r; }; ParameterBlock<S> s;", "", "s.r"),
    ("struct S { float x; @ {T} r; }; ParameterBlock<S> s; {T} part(S of) { return of.r; }", "", "part(s)"),
    ("struct S { {T} r; }; uniform @ S s;", "", "s.r"),
    ("", ", uniform @ {T} r", "r"),
    ("@ {T} r; {T} same({T} it) { return it; }", "", "same(r)"),
    ("{T} r; {T} same(@ {T} it) { return it; }", "", "same(r)"),
    ("@ {T} r; @ {T} other;", "", "(id > 1 ? r : other)"),
    ("typedef @ {T} Named; Named r;", "", "r"),
    ("uniform @ DescriptorHandle<{T} > r;", "", "{T}(r)"),
];
/// Each with a statement that reads and writes it.
const RESOURCES: [(&str, &str); 4] = [
    ("StructuredBuffer<uint>", "let it = {R}; it[id] = it[0] + 1;"),
    ("StructuredBuffer<Pair>", "let it = {R}; it[id] = it[0];"),
    ("ByteAddressBuffer", "let it = {R}; it.Store(id * 4, it.Load(0) + 1);"),
    ("Texture2D<float>", "let it = {R}; it[uint2(id, 0)] = it[uint2(0, 0)] + 1;"),
];

/// Declarations, and statements that compute `{E}` toward something precise. `a` and `b` are `float4`.
const PRECISE_PLACES: [(&str, &str); 12] = [
    ("", "@ float4 x = {E}; result[id] = x;"),
    ("", "@ float4 x = a; for (uint i = 0; i < id; i++) x.yx = ({E}).xy; result[id] = x;"),
    ("", "float4 early = {E}; @ float4 x = early; result[id] = x;"),
    ("struct S { @ float4 x; };", "S s; s.x = {E}; result[id] = s.x;"),
    ("struct S { @ float4 x[2]; }; RWStructuredBuffer<S> kept;", "kept[id].x[1] = {E};"),
    ("struct S { float4 x; };", "@ S s = { {E} }; result[id] = s.x;"),
    ("[noinline] float4 same(@ float4 x) { return x; }", "result[id] = same({E});"),
    ("[noinline] void give(float4 a, float4 b, @ out float4 x) { x = {E}; }", "give(a, b, result[id]);"),
    ("[noinline] @ float4 make(float4 a, float4 b) { return {E}; }", "result[id] = make(a, b);"),
    ("[noinline] float4 make(float4 a, float4 b) { return {E}; }", "@ float4 x = make(a, b); result[id] = x;"),
    (
        "[noinline] void give(float4 a, float4 b, out float4 x) { x = {E}; }",
        "@ float4 x; give(a, b, x); result[id] = x;",
    ),
    ("static @ float4 x;", "x = {E}; result[id] = x;"),
];
const PRODUCTS: [&str; 3] = ["a * b + a", "float4(dot(a, b))", "mul(float4x4(a, b, b, a), b)"];

/// Declarations, and statements that leave a texture `t`.
const NON_UNIFORM_PLACES: [(&str, &str); 10] = [
    ("{T} all[8];", "let t = all[@(id)];"),
    ("{T} all[8];", "let t = all[int(@(id)) * 2 + 1];"),
    ("{T} all[2][4];", "let t = all[1][@(id)];"),
    ("{T} all[8];", "uint i = 0; for (uint n = 0; n < id; n++) i += @(n); let t = all[i];"),
    ("{T} all[8];", "uint kept[2] = { 0, @(id) }; let t = all[kept[id & 1]];"),
    ("{T} all[8];", "let t = @(all[id]);"),
    ("struct S { float x; {T} t; }; uniform S all[4];", "let t = all[@(id)].t;"),
    ("{T} all[8]; [noinline] uint marked(uint i) { return @(i); }", "let t = all[marked(id)];"),
    ("{T} all[8]; [noinline] float read(uint i) { let t = all[i]; return {R}; }", "return read(@(id));"),
    ("uniform uint base;", "{T} t = DescriptorHandle<{T} >(uint2(@(id) + base, 0));"),
];
const INDEXED: [(&str, &str); 2] = [("Texture2D<float>", "t.Load(int3(0, 0, 0))"), ("StructuredBuffer<float>", "t[0]")];

const RECONVERGES: Signs = &[(SpirvAsm, "MaximallyReconvergesKHR"), (Glsl, "maximally_reconverges")];
const WIDE: Signs =
    &[(SpirvAsm, "Shader64BitIndexingEXT"), (Hlsl, REFUSED), (Glsl, REFUSED), (Metal, REFUSED), (Wgsl, REFUSED)];
const QUADS: Signs = &[(SpirvAsm, "QuadDerivativesKHR"), (Glsl, "quad_derivatives")];
const FULL_QUADS: Signs = &[(SpirvAsm, "RequireFullQuadsKHR"), (Glsl, "full_quads")];

/// Each with its entry point, and whether a function that it calls may have it instead.
const ATTRIBUTES: [(&str, &str, bool, Signs); 9] = [
    ("[MaximallyReconverges]", COMPUTE, true, RECONVERGES),
    ("[MaximallyReconverges]", FRAGMENT, true, RECONVERGES),
    ("[Shader64BitIndexing]", COMPUTE, true, WIDE),
    ("[require(spvShader64BitIndexingEXT)]", COMPUTE, true, WIDE),
    ("[QuadDerivatives]", FRAGMENT, true, QUADS),
    ("[RequireFullQuads]", FRAGMENT, true, FULL_QUADS),
    (
        "[DerivativeGroupLinear]",
        COMPUTE,
        false,
        &[(SpirvAsm, "DerivativeGroupLinear"), (Glsl, "derivative_group_linear")],
    ),
    ("[WaveSize(32)]", COMPUTE, false, &[(Hlsl, "WaveSize(32)"), (Wgsl, REFUSED)]),
    (
        "[earlydepthstencil]",
        FRAGMENT,
        false,
        &[
            (SpirvAsm, "EarlyFragmentTests"),
            (Hlsl, "earlydepthstencil"),
            (Glsl, "early_fragment_tests"),
            (Metal, "early_fragment_tests"),
            (Wgsl, REFUSED),
        ],
    ),
];

const LOOPS: Signs = &[
    (SpirvAsm, "OpLoopMerge"),
    (Hlsl, "while|for ("),
    (Glsl, "while|for ("),
    (Metal, "while|for ("),
    (Cuda, "while|for ("),
    (Ptx, "bra"),
];
const PRECISE_IN_DRAWS: Signs =
    &[(SpirvAsm, "NoContraction"), (Hlsl, "precise "), (Glsl, "precise "), (Metal, "precise_")];

/// Whole programs. A choice between resources is made by a number that differs between lanes only with the "qualifier".
const OTHERS: [(&str, &str, Signs); 7] = [
    (
        "globallycoherent",
        "@ RWStructuredBuffer<uint> flag; [noinline] bool is_set() { return flag[0] != 0; }\n\
         [shader(\"compute\")] [numthreads(1, 1, 1)] void main() { while (!is_set()) {} flag[1] = 1; }",
        LOOPS,
    ),
    (
        "volatile",
        "uniform @ uint* flag;\n[shader(\"compute\")] [numthreads(1, 1, 1)] void main() { while (*flag == 0) {} flag[1] = 1; }",
        LOOPS,
    ),
    (
        "precise",
        "[shader(\"vertex\")] void main(float4 a : A, @ out float4 at : SV_Position) { at = a * a + a; }",
        PRECISE_IN_DRAWS,
    ),
    (
        "precise",
        "[shader(\"vertex\")] @ float4 main(float4 a : A) : SV_Position { return a * a + a; }",
        PRECISE_IN_DRAWS,
    ),
    (
        "precise",
        "struct Corner { @ float4 at : SV_Position; }; uniform float4 a;\n\
         [shader(\"mesh\")] [numthreads(3, 1, 1)] [outputtopology(\"triangle\")]\n\
         void main(uint id : SV_GroupIndex, out vertices Corner corners[3], out indices uint3 triangles[1])\n\
         { SetMeshOutputCounts(3, 1); corners[id].at = a * a + a; triangles[0] = uint3(0, 1, 2); }",
        PRECISE_IN_DRAWS,
    ),
    (
        "id +",
        "Texture2D all[4]; uniform uint n;\n[shader(\"fragment\")] float4 main(nointerpolation uint id : ID) : SV_Target\n\
         { Texture2D t = all[0]; for (uint i = 0; i < @ n; i++) t = all[i]; return t.Load(int3(0, 0, 0)); }",
        NON_UNIFORM,
    ),
    (
        "id +",
        "Texture2D one, other; SamplerState s; uniform uint n;\n\
         [shader(\"fragment\")] float4 main(nointerpolation uint id : ID, float2 at : AT) : SV_Target\n\
         { Texture2D t = @ n > 0 ? one : other; return t.Sample(s, at); }",
        &[(SpirvAsm, "OpSelect %v4float")],
    ),
];

fn program(declarations: &str, entry: &str, parameters: &str, body: &str) -> String {
    let (semantic, end) = if entry.ends_with(FRAGMENT) { (" : SV_Target", " return 0;") } else { ("", "") };
    format!("{declarations}\n{entry}{parameters}){semantic}\n{{ {body}{end} }}\n")
}

pub fn all() -> Vec<Crossing> {
    let mut all = Vec::new();
    let mut add =
        |qualifier, program, signs, is_imported_too| all.push(Crossing { qualifier, program, signs, is_imported_too });
    for (place, (declarations, parameters, resource)) in RESOURCE_PLACES.into_iter().enumerate() {
        for (kind, (ty, statement)) in RESOURCES.into_iter().enumerate() {
            let is_image = ty.starts_with("Texture");
            // Other buffers than the first differ only in how they are read.
            if place > 0 && kind > 0 && !is_image {
                continue;
            }
            let declarations = format!("struct Pair {{ float2 x; uint y; }};\n{declarations}");
            let with = |entry| program(&declarations, entry, parameters, &statement.replace("{R}", resource));
            let qualified = with(COMPUTE).replace("{T}", &format!("RW{ty}"));
            add(
                "globallycoherent",
                qualified.clone(),
                if is_image { COHERENT_IMAGE } else { COHERENT_BUFFER },
                place < 2,
            );
            if !declarations.contains("typedef") {
                add("volatile", qualified, if is_image { VOLATILE_IMAGE } else { VOLATILE_BUFFER }, place < 2);
            }
            add(
                "RasterizerOrdered",
                with(FRAGMENT).replace("@ ", "").replace("{T}", &format!("@{ty}")),
                ORDERED,
                false,
            );
        }
    }
    for (qualifier, signs) in [("globallycoherent", COHERENT_BUFFER), ("volatile", VOLATILE_BUFFER)] {
        let declarations = "struct S { uint x; @ uint y; }; RWStructuredBuffer<S> r;";
        for body in ["r[id].y = r[0].y + 1;", "r[id] = r[0];"] {
            add(qualifier, program(declarations, COMPUTE, "", body), signs, false);
        }
    }
    let reads_shared = "kept[id] = id; while (kept[0] == 1) {} r[id] = kept[1];";
    let shared = program("@ groupshared uint kept[4]; RWStructuredBuffer<uint> r;", COMPUTE, "", reads_shared);
    add("volatile", shared, VOLATILE_SHARED, true);
    for (qualifier, program, signs) in OTHERS {
        add(qualifier, program.into(), signs, false);
    }
    for (place, (declarations, body)) in PRECISE_PLACES.into_iter().enumerate() {
        let body = format!("float4 a = result[0], b = result[1]; {body}");
        let text = program(&format!("RWStructuredBuffer<float4> result;\n{declarations}"), COMPUTE, "", &body);
        for product in &PRODUCTS[..if place == 0 { PRODUCTS.len() } else { 1 }] {
            add("precise", text.replace("{E}", product), PRECISE, place == 0);
        }
    }
    for (place, (declarations, body)) in NON_UNIFORM_PLACES.into_iter().enumerate() {
        for (ty, read) in INDEXED {
            let body = if body.starts_with("return") { body.into() } else { format!("{body} return {{R}};") };
            let text = format!("{declarations}\n{FRAGMENT}) : SV_Target\n{{ {body} }}\n");
            add("NonUniformResourceIndex", text.replace("{T}", ty).replace("{R}", read), NON_UNIFORM, place < 2);
        }
    }
    for (attribute, entry, is_inherited, signs) in ATTRIBUTES {
        let declarations = "RWStructuredBuffer<uint> r;\n{ON}uint next(uint n) { return n + 1; }";
        let on =
            |function, entry: &str| program(&declarations.replace("{ON}", function), entry, "", "r[id] = next(r[0]);");
        add(attribute, on("", &format!("@ {entry}")), signs, !attribute.starts_with("[WaveSize"));
        if is_inherited {
            add(attribute, on("@ ", entry), signs, false);
        }
    }
    all
}
