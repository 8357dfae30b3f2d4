//! The Rust source that `Module::embed` writes, compiled and used.

use crate::command_line::Folder;
use argotc::{Format, Module, Options, Request};
use std::process::Command;

const SHADER: &str = "
    struct Light { float3 colour; bool on; double power; float type; }
    struct u32 { float2 self; }
    struct Scene { float first; float3x2 turn; float weights[3]; float after; Light lights[2]; u32 odd; bool2 pair; }
    ConstantBuffer<Scene> scene;
    RWStructuredBuffer<Light> lights;
    uniform float gain;
    [numthreads(1, 1, 1)] void main(uniform uint count) { lights[count] = scene.lights[0]; lights[0].type = gain; }";

/// Numbers the scalars in the order of the source, and writes the bytes.
const HOST: &str = r#"
    fn main() {
        use std140::*;
        let light = |n: f32| Light { colour: [n, n + 1.0, n + 2.0], on: 1, power: (n + 3.0).into(), type_: n + 4.0, ..Default::default() };
        let scene = Scene {
            first: 1.0,
            turn: [[2.0, 4.0, 6.0], [3.0, 5.0, 7.0]].map(Padded::new),
            weights: [8.0, 9.0, 10.0].map(Padded::new),
            after: 11.0,
            lights: [light(12.0), light(17.0)],
            odd: u32_2 { self_: [22.0, 23.0], ..u32_2::ZERO },
            pair: [0, 1],
            ..Default::default()
        };
        let bytes = unsafe { std::slice::from_raw_parts((&raw const scene).cast::<u8>(), size_of::<Scene>()) };
        std::fs::write("scene.bin", bytes).unwrap();
        assert_eq!((bindings::GLOBALS, bindings::SCENE, bindings::LIGHTS), ((0, 0), (0, 1), (0, 2)));
        assert_eq!((size_of::<MainUniforms>(), Globals::ZERO.gain), (4, 0.0));
        assert!(CODE.starts_with(&[3, 2, 0x23, 7]) && CODE.as_ptr().addr() % 16 == 0);
    }"#;

#[test]
fn generated_structs_have_the_layout_of_each_target() {
    let (folder, mut host) = (Folder::with(&[("a.slang", SHADER)]), HOST.to_owned());
    let root = folder.0.path();
    let layouts = [
        ("std140", Format::Spirv, None),
        ("scalar", Format::Spirv, Some("-fvk-use-scalar-layout")),
        ("direct3d", Format::Hlsl, Some("-matrix-layout-row-major")),
        ("metal", Format::Metal, Some("-Ddouble=half")),
        ("cuda", Format::Ptx, None),
        ("cpu", Format::Cpp, None),
    ];
    for (name, format, flag) in layouts {
        let module = Module::load(root.join("a.slang"), &Options::new().flags(flag)).unwrap();
        let directives = module.embed(&Request::new(format), root.join(name).with_extension("rs")).unwrap();
        assert!(directives.starts_with(&format!("cargo::rerun-if-changed={}\n", root.join("a.slang").display())));
        host += &format!("\nmod {name} {{ include!(\"{name}.rs\"); }}");
    }
    folder.write("host.rs", host.as_bytes());
    let rustc = std::env::var_os("RUSTC").unwrap_or("rustc".into());
    let built = Command::new(rustc)
        .arg(root.join("host.rs"))
        .args(["--edition=2021", "-Dwarnings", "--out-dir"])
        .arg(root)
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    assert!(Command::new(root.join("host")).current_dir(root).status().unwrap().success());
    let printed = folder.succeed("run a.slang --set scene=@scene.bin --set lights=zeros:1 --print scene").out;
    assert_eq!(printed, "1 2 3 4 5 6 7 8 9 10 11 12 13 14 1 15 16 17 18 19 1 20 21 22 23 0 1\n");
}
