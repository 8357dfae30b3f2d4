// GLSL's combined samplers and the functions on them. A rectangle texture is an ordinary 2D one, as in slangc.

typealias Sampler2DRect<T : ITexelElement = float4> = Sampler2D<T>;
typealias SamplerBuffer<T : ITexelElement = float4, let format : int = 0> = _Texture<T, __ShapeBuffer, 0, 0, 0, 1, 0, 0, format>;
typealias sampler2DRectShadow = Sampler2DShadow;

@for name in @TEXTURES | 2DRect | Buffer
@for prefix; S in @PREFIXES
typealias ${prefix}sampler$name = Sampler$name<${S}4>;
@end
@if $name == 1D | 2D | Cube | 1DArray | 2DArray | CubeArray
typealias sampler${name}Shadow = Sampler${name}Shadow;
@end
@end

// Fields: the shape; whether an array; a location; one without its layer; an offset; a size;
// a location with the value to compare, its parameters and the two operands.
@list SAMPLED =
    | 2D; 0; float2; float2; int2; int2; float3 p; p.xy, p.z
    | 2D; 1; float3; float2; int2; int3; float4 p; p.xyz, p.w
    | Cube; 0; float3; float3; ; int2; float4 p; p.xyz, p.w
    | Cube; 1; float4; float3; ; int3; float4 p, float compare; p, compare
    | 3D; 0; float3; float3; int3; int3
    | 1D; 0; float; float; int; int; float3 p; p.x, p.z
    | 1D; 1; float2; float; int; int2; float3 p; p.xy, p.z

@for shape; array; Location; Plane; Offset; Size; shadowParameters; shadowOperands in @SAMPLED
// Fields: a name's ending; a parameter before the offset; one after it; the operands for bias, level and gradients.
@list DETAILS = ; | ; ; , float bias; , bias | Lod; , float level; ; , _, level | Grad; , $Plane dx, $Plane dy; ; , _, _, dx, dy
@for generics; Texel; Sampler; Shadow; Any in
    | <T : ITexelElement, let samples : int, let format : int>; vector<T.Element, 4>; _Texture<T, __Shape$shape, $array, 0, samples, 0, 0, 1, format>; _Texture<float, __Shape$shape, $array, 0, 0, 0, 1, 1, 0>; <T : ITexelElement, let samples : int, let shadow : int, let combined : int, let format : int>(_Texture<T, __Shape$shape, $array, 0, samples, 0, shadow, combined, format> s

$Size textureSize$Any, int level = 0) { return $Size(__op<u$Size>(image_size, s, level)); }
int textureQueryLevels$Any) { return int(__op<uint>(image_levels, s)); }
float2 textureQueryLod$generics($Sampler s, $Plane p) { return __op(image_query_lod, s, _, p); }

@if $shape != Cube
$Texel texelFetch$Any, $Size p, int level = 0) { return __op(image_load, s, p, level); }
$Texel texelFetchOffset$Any, $Size p, int level, $Offset offset) { return __op(image_load, s, p, level, _, offset); }
@end

// Fields: a name's beginning; its generic parameters; its result; its parameters; the location and the value to compare.
@list FORMS = ; $generics; $Texel; $Sampler s, $Location p; p, _
@if $shape != 3D
@list FORMS = @FORMS | ; ; float; $Shadow s, $shadowParameters; $shadowOperands
float2 textureQueryLod($Shadow s, $Plane p) { return __op(image_query_lod, s, _, p); }
@end
@for projected; P; location; divisor; compares in 1D0; float2; x; y | 1D0; float4; x; w; yes | 2D0; float3; xy; z | 2D0; float4; xy; w; yes | 3D0; float4; xyz; w
@if $shape$array == $projected
@list FORMS = @FORMS | Proj; $generics; $Texel; $Sampler s, $P p; p.$location / p.$divisor, _
@if $compares == yes
@list FORMS = @FORMS | Proj; ; float; $Shadow s, $P p; p.$location / p.w, p.z / p.w
@end
@end
@end

@for form; own; R; parameters; operands in @FORMS
@for detail; before; after; rest in @DETAILS
$R texture$form$detail$own($parameters$before$after) { return __op(image_sample, s, _, $operands, _$rest); }
@if $shape != Cube
$R texture$form${detail}Offset$own($parameters$before, $Offset offset$after) { return __op(image_sample, s, _, $operands, offset$rest); }
@end

// The names from before GLSL 1.30.
@if $array$detail == 0 | 0Lod
@if $R == float
float4 shadow$shape$form$detail($parameters$before$after) { return __op<float>(image_sample, s, _, $operands, _$rest); }
@else
$R texture$shape$form$detail$own($parameters$before$after) { return __op(image_sample, s, _, $operands, _$rest); }
@end
@end
@end
@end

@if $shape == 2D | Cube
@for suffix; parameter; offset in ; ; _ | Offset; , int2 offset; offset | Offsets; , Array<int2, 4> offsets; offsets
@if $shape$suffix != CubeOffset | CubeOffsets
$Texel textureGather$suffix$generics($Sampler s, $Location p$parameter, int component = 0) { return __op(image_gather, s, _, p, _, $offset, component); }
float4 textureGather$suffix($Shadow s, $Location p, float compare$parameter) { return __op(image_gather, s, _, p, compare, $offset); }
@end
@end
@end
@end
@end

vector<T.Element, 4> texelFetchOffset<T : ITexelElement>(Sampler2DRect<T> s, int2 p, int2 offset) { return texelFetchOffset(s, p, 0, offset); }

@for array; Size in 0; int2 | 1; int3
@for Any in <T : ITexelElement, let samples : int, let combined : int, let format : int>(_Texture<T, __Shape2D, $array, 1, samples, 0, 0, combined, format> s
$Size textureSize$Any) { return $Size(__op<u$Size>(image_size, s)); }
int textureSamples$Any) { return int(__op<uint>(image_samples, s)); }
vector<T.Element, 4> texelFetch$Any, $Size p, int sampleIndex) { return __op(image_load, s, p, _, sampleIndex); }
@end
@end

@for Any in <T : ITexelElement, let access : int, let format : int>(_Texture<T, __ShapeBuffer, 0, 0, 0, access, 0, 0, format> s
int textureSize$Any) { return int(__op<uint>(image_size, s)); }
vector<T.Element, 4> texelFetch$Any, int p) { return __op(image_load, s, p); }
@end
