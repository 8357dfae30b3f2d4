// What a GLSL file sees in place of the `glsl` module's declarations of these names, or besides them.

@for X; sizes in @VECTORS
[Differentiable] $X sign<T : __BuiltinSignedArithmeticType$sizes>($X x) { return __op(sign, x); }
@end

typealias sampler = SamplerState;
typealias samplerShadow = SamplerComparisonState;

@for prefix; S in @PREFIXES
typealias ${prefix}samplerBuffer = Buffer<${S}4>;
typealias ${prefix}textureBuffer = Buffer<${S}4>;
@for name in @TEXTURES
typealias ${prefix}texture$name = Texture$name<${S}4>;
@end
@end

// `sampler2D(texture, sampler)` and its kin.
@for name; shape; array; ms in @TEXTURES
@for T; generics; shadow in T; <T : ITexelElement>; 0 | float; ; 1
extension$generics _Texture<$T, __Shape$shape, $array, $ms, 0, 0, $shadow, 1, 0>
{
    @for Sampler in SamplerState | SamplerComparisonState
    @if $shadow == 0
    __init(Texture$name<T> image, $Sampler state) { return __op<This>(image_combine, image, state); }
    @else
    __init(Texture$name<float4> image, $Sampler state) { return __op<This>(image_combine, image, state); }
    @end
    @end
}
@end
@end

void EmitVertex() { __op(emit_vertex); }
void EndPrimitive() { __op(end_primitive); }
void SetMeshOutputsEXT(uint vertexCount, uint primitiveCount) { SetMeshOutputCounts(vertexCount, primitiveCount); }
void EmitMeshTasksEXT(uint x, uint y, uint z) { __op(emit_declared_tasks, x, y, z); }
