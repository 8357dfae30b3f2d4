[require(spirv, hlsl)] void impossible() {} //~ error 36111
[require(spvRayQueryKRH)] void misspelt() {} //~ error 36105
[require(sm_6_0)] void newer() {}
[require(sm_5_0)] void older() { newer(); } //~ error 36104
[require(sm_6_5)] void newest() { newer(); }
[require(compute)] void discards() { discard; } //~ error 36117
[require(spirv)] void onlySpirv() {}
[require(spirv)] [require(hlsl)] void both() { __target_switch { case spirv: onlySpirv(); default: return; } }
[require(glsl)] interface I {}
[require(hlsl)] struct S : I {} //~ error 36118
[require(glsl)] extension S {} //~ error 36100
