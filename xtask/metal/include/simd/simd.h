// Metal's <simd/simd.h> adds nothing that shaders need beyond <metal_stdlib>.
#include <metal_stdlib>
