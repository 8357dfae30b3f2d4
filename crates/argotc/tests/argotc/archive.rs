//! `pack`, `extract`, and `inspect` and `run` on archives.

use crate::command_line::Folder;
use std::process::Command;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

const KERNELS: &str = "RWStructuredBuffer<int> data; RWStructuredBuffer<int> idle;
    [vk::constant_id(1)] const int bias = 4;
    [numthreads(1, 1, 1)] void add(uniform int amount) { data[0] += amount + bias; }
    [numthreads(1, 1, 1)] void main(uniform int other, uniform int amount) { data[0] *= amount - other; }";

fn with_tiles() -> Folder {
    Folder::with(&[("a.slang", include_str!("../../../../examples/tiles.slang"))])
}

fn bytes(folder: &Folder, name: &str) -> Vec<u8> {
    std::fs::read(folder.0.path().join(name)).unwrap()
}

fn refusal(folder: &Folder, line: &str, status: i32) -> String {
    let outcome = folder.run(line);
    assert_eq!(outcome.status, status, "{line}: {}", outcome.err);
    outcome.err
}

#[test]
fn a_device_gets_its_best_variant_and_that_is_what_a_plain_compile_gives() {
    let folder = with_tiles();
    folder.succeed(
        "pack a.slang --for spirv+cooperative_matrix --for spirv --for spirv:vulkan_1_1 --for ptx --for ptx:sm_80 \
         --for metal --for glsl --for hlsl --for cpp --for cpp:avx512 --for cpp:avx2 -o a.argot",
    );
    let choices = [
        ("spirv", "spirv"),
        ("spirv:spirv_1_4", "spirv -profile spirv_1_3"),
        ("spirv:vulkan_1_3+spvCooperativeMatrixKHR", "spirv -capability cooperative_matrix"),
        ("ptx:cuda_sm_7_5", "ptx"),
        ("ptx:cuda_sm_12_0", "ptx -profile cuda_sm_8_0"),
        ("metal:metallib_3_2", "metal"),
        ("cpp:avx2", "cpp -capability avx2"),
        ("cpp:x86-64-v4", "cpp -capability avx512"),
    ];
    for (device, flags) in choices {
        folder.succeed(&format!("extract a.argot --for {device} -o picked -reflection-json picked.json"));
        folder.succeed(&format!("a.slang -target {flags} -o plain -reflection-json plain.json"));
        assert!(bytes(&folder, "picked") == bytes(&folder, "plain"), "{device}");
        assert_eq!(folder.read("picked.json"), folder.read("plain.json"));
    }
    let lacks = [
        ("spirv:spirv_1_2", "`spirv:vulkan_1_1` needs spirv_1_3"),
        ("hlsl:sm_6_0", "`hlsl` needs sm_6_2"),
        ("glsl:gl_460", "GL_KHR_vulkan_glsl"),
        ("wgsl", "`metal` needs a device that loads metal"),
    ];
    for (device, reason) in lacks {
        assert!(refusal(&folder, &format!("extract a.argot --for {device}"), 1).contains(reason), "{device}");
    }
    assert!(folder.succeed("inspect a.argot").out.contains("matrix16x16x16_f16_f16_f32_f32"));
}

#[test]
fn an_opencl_variant_needs_what_its_code_uses() {
    let uses = [
        ("RWStructuredBuffer<float> a;", "a[0] = 1;", "spirv_1_0"),
        ("RWStructuredBuffer<double> a;", "a[0] *= a[1];", "cl_khr_fp64, spirv_1_0"),
        ("RWStructuredBuffer<Atomic<int64_t>> a;", "a[0].add(1);", "cl_khr_int64_base_atomics, spirv_1_0"),
        (
            "RWStructuredBuffer<Atomic<int64_t>> a;",
            "a[0].max(1);",
            "cl_khr_int64_base_atomics, cl_khr_int64_extended_atomics, spirv_1_0",
        ),
        ("WTexture3D<float4> a;", "a.Store(uint3(0), 1);", "cl_khr_3d_image_writes, opencl_images, spirv_1_0"),
        ("RWTexture2D<float4> a;", "a[0] += 1;", "opencl_read_write_images, spirv_1_0"),
    ];
    for (parameter, statement, needs) in uses {
        let folder =
            Folder::with(&[("a.slang", &format!("{parameter} [numthreads(1, 1, 1)] void main() {{ {statement} }}"))]);
        folder.succeed("pack a.slang --for opencl-spirv -o a.argot");
        let listing = folder.succeed("inspect a.argot").out;
        assert!(listing.contains(&format!("needs: opencl-spirv, {needs}\n")), "{listing}");
    }
}

#[test]
fn opencl_widths_and_versions_do_not_stand_for_each_other() {
    let folder = Folder::with(&[("a.slang", KERNELS)]);
    folder.succeed("pack a.slang --for opencl-spirv:opencl_2_2 --for opencl-spirv+opencl_simd_8 -o a.argot");
    let said = refusal(&folder, "extract a.argot --for opencl-spirv:opencl_3_0+opencl_simd_16", 1);
    assert!(said.contains("needs spirv_1_2") && said.contains("wave8"), "{said}");
    folder.succeed("extract a.argot --for opencl-spirv:opencl_2_2 -o a.spv");
    folder.succeed("extract a.argot --for opencl-spirv:opencl_3_0+opencl_simd_8 -o b.spv");
    assert_eq!(["a.spv", "b.spv"].map(|name| bytes(&folder, name)[5]), [2, 0]);
}

fn is_reproducible(devices: &[&str]) -> bool {
    let [first, second] = [1, 8].map(|jobs| {
        let folder = with_tiles();
        let source = folder.0.path().join("a.slang").display().to_string();
        let own = ["pack".into(), source, "-o=a.argot".into(), format!("--jobs={jobs}")];
        let args: Vec<String> = own.into_iter().chain(devices.iter().map(|it| format!("--for={it}"))).collect();
        let outcome = folder.feed(&args.iter().map(String::as_str).collect::<Vec<_>>(), "");
        assert_eq!(outcome.status, 0, "{}", outcome.err);
        bytes(&folder, "a.argot")
    });
    first == second
}

#[test]
fn neither_the_folder_nor_the_threads_change_the_bytes() {
    assert!(is_reproducible(&[
        "spirv",
        "spirv+cooperative_matrix",
        "opencl-spirv",
        "ptx",
        "metal",
        "wgsl",
        "glsl",
        "hlsl",
        "cpp"
    ]));
}

#[test]
#[ignore = "needs ptxas, DXC and a C++ compiler"]
fn nor_do_they_change_what_other_tools_make() {
    assert!(is_reproducible(&["sharedlib", "cubin:sm_80", "dxil:sm_6_6"]));
}

#[test]
fn each_kernel_of_an_archive_can_be_run_and_extracted() {
    let folder = Folder::with(&[("a.slang", KERNELS)]);
    folder.succeed("pack a.slang --for spirv --for glsl --for metal -o a.argot -depfile a.d");
    assert_eq!(folder.read("a.d"), "a.argot: a.slang\n");
    let run = "run a.argot --device reference --set data=10 --set idle=1 --set amount=3 --print data";
    assert_eq!(folder.succeed(&format!("{run} -entry add --set bias=100")).out, "113\n");
    assert_eq!(folder.succeed(&format!("{run} -entry main --set other=1")).out, "20\n");
    assert!(refusal(&folder, run, 1).contains("`add`, `main`"));
    assert!(refusal(&folder, &format!("{run} -entry add -O0"), 2).contains("compiled already"));
    assert!(refusal(&folder, "extract a.argot --for glsl", 1).contains("`add`, `main` with `-entry`"));
    assert!(folder.succeed("extract a.argot --for glsl -entry add").out.contains("bias"));
    assert!(
        folder
            .succeed("inspect a.argot --json")
            .out
            .contains(r#""name": "main", "stage": "compute", "symbol": "main_0""#)
    );

    folder.succeed("a.slang -target spirv -entry add -o a.spv");
    folder.succeed("pack a.spv --for spirv:spirv_1_3 --for metal -o a.argot");
    assert_eq!(folder.succeed("run a.argot --device reference --set data=10 --set amount=3 --print data").out, "17\n");
}

#[test]
fn an_archive_of_version_1_keeps_running() {
    let folder = Folder::with(&[]);
    folder.write("a.argot", include_bytes!("../../../pack/tests/version-1.argot"));
    let (twos, threes) = (["2"; 256].join(","), ["3"; 256].join(","));
    let sets = format!("--set a={twos} --set b={threes} --set c=zeros:256 --set usedMatrixUnits=1 --set size=16");
    let printed = folder.succeed(&format!("run a.argot --device reference --no-check races {sets} --print c")).out;
    assert_eq!(printed, ["96"; 256].join(" ") + "\n");
    assert!(refusal(&folder, "run a.argot --device cpu", 1).contains("`ptx` needs a device that loads ptx"));
}

#[test]
fn mistakes_are_named_and_leave_the_old_archive() {
    let folder = Folder::with(&[
        ("a.slang", "[shader(\"geometry\")] [maxvertexcount(1)] void main(point float4 a[1] : A) {}"),
        ("a.argot", "old"),
    ]);
    let mistakes = [
        ("pack a.slang -o a.argot", 2, "--for"),
        ("pack a.slang --for spirv", 2, "`-o`"),
        ("pack a.slang --for spirv+spvFloat61 -o a.argot", 2, "unknown capability"),
        ("pack a.slang --for metal+spvRayQueryKHR -o a.argot", 2, "has no `spvRayQueryKHR`"),
        ("pack a.slang --for spirv+cl_khr_fp16 -o a.argot", 2, "has no `cl_khr_fp16`"),
        ("pack a.slang --for opencl-spirv:vulkan_1_3 -o a.argot", 2, "has no `spirv_1_6`"),
        ("pack a.slang --for spirv -source-embed-style u8 -o a.argot", 2, "plain compile"),
        ("pack a.slang --for spirv: -o a.argot", 2, "not of the form"),
        ("pack a.slang --for spirv -target metal -o a.argot", 2, "`-target`"),
        ("pack a.slang --for spirv --jobs 0 -o a.argot", 2, "above zero"),
        ("pack a.slang --for spirv --for wgsl -o a.argot", 1, "compiling for `wgsl`"),
        ("inspect a.argot", 1, "not an archive"),
        ("a.argot -target spirv", 1, "argotc extract"),
    ];
    for (line, status, message) in mistakes {
        let said = refusal(&folder, line, status);
        assert!(said.contains(message), "{line}: {said}");
    }
    assert_eq!(folder.read("a.argot"), "old");
}

#[test]
#[ignore = "needs Vulkan and OpenCL drivers and a C++ compiler"]
fn one_archive_gives_the_right_values_on_each_device() {
    let mut check = Command::new(format!("{ROOT}/bench/check-archive"));
    let output = check
        .args([env!("CARGO_BIN_EXE_argotc"), "vulkan=spirv", "opencl=opencl-spirv", "cpu=sharedlib"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}
