//! `argotc run` gives the same answer on every device, or says why it cannot.

use crate::command_line::{Folder, Outcome};

const DEVICES: [&str; 4] = ["reference", "vulkan", "cpu", "opencl"];

fn kernel(declarations: &str, threads: u32, body: &str) -> Folder {
    let head = format!("[shader(\"compute\")] [numthreads({threads}, 1, 1)]");
    let source = format!("{declarations}\n{head} void main(uint id : SV_DispatchThreadID) {{ {body} }}");
    Folder::with(&[("a.slang", &source)])
}

fn assert_everywhere(folder: &Folder, options: &str, expected: &str) {
    for device in DEVICES {
        assert_eq!(folder.succeed(&format!("run a.slang --device {device} {options}")).out, expected, "{device}");
    }
}

fn assert_refused(outcome: Outcome, cause: &str) {
    assert!(outcome.status == 1 && outcome.err.contains(cause), "no `{cause}` in: {}", outcome.err);
}

#[test]
#[ignore = "needs Vulkan, OpenCL and a C++ compiler"]
fn only_buffers_that_are_used_need_contents() {
    let buffers = "RWStructuredBuffer<int> a, b; struct P { RWStructuredBuffer<int> c, d; }; ParameterBlock<P> p;";
    let folder = kernel(buffers, 1, "a[0] = p.c[0];");
    assert_everywhere(&folder, "--set a=0 --set p.c=4 --print a", "4\n");
    folder.succeed("pack a.slang -o a.argot --for sharedlib");
    assert_eq!(folder.succeed("run a.argot --set a=0 --set p.c=4 --print a").out, "4\n");
    for input in ["a.slang", "a.argot"] {
        assert_refused(folder.run(&format!("run {input} --device cpu --set a=0")), "`p.c` has no elements");
    }
}

#[test]
#[ignore = "needs Vulkan, OpenCL and a C++ compiler"]
fn a_texel_is_what_its_format_holds() {
    let body = "image[uint2(0)] = values[0]; AllMemoryBarrier(); values[0] = image[uint2(0)];";
    for (format, expected) in [("rgba8", "0 1 1 0\n"), ("rg16f", "-1.5 2048 0 1\n"), ("rgba8_snorm", "-1 1 1 0\n")] {
        let declared = format!("[format(\"{format}\")] RWTexture2D<float4> image; RWStructuredBuffer<float4> values;");
        let options = "--set image=zeros:1x1 --set values=-1.5,2048.5,0.9999,0.001 --print values";
        for device in ["reference", "vulkan", "cpu"] {
            let outcome = kernel(&declared, 1, body).succeed(&format!("run a.slang --device {device} {options}"));
            assert_eq!(outcome.out, expected, "{format} on {device}");
        }
    }
}

#[test]
#[ignore = "needs Vulkan, OpenCL and a C++ compiler"]
fn a_value_read_between_barriers_is_kept() {
    let exchange = "RWStructuredBuffer<int> values; groupshared int box[4];
        int pass(int value, uint id) {
            box[id] = value; GroupMemoryBarrierWithGroupSync();
            int got = box[(id + 1) % 4]; GroupMemoryBarrierWithGroupSync();
            return got;
        }";
    let folder = kernel(exchange, 4, "int x = values[id]; values[id] = pass(x, id) + pass(x * 10, id);");
    assert_everywhere(&folder, "--set values=1,2,3,4 --print values", "22 33 44 11\n");
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_specialisation_constant_in_an_archive_has_its_default() {
    let folder = kernel("[vk::constant_id(1)] const int COUNT = 3; RWStructuredBuffer<int> a;", 1, "a[0] = COUNT;");
    folder.succeed("pack a.slang -o a.argot --for sharedlib");
    assert_eq!(folder.succeed("run a.argot --set a=0 --print a").out, "3\n");
    assert_eq!(folder.succeed("run a.argot --set a=0 --set COUNT=9 --print a").out, "9\n");
}

#[test]
fn a_block_without_a_name_goes_by_that_of_its_type() {
    let folder = kernel("struct Results { int at; }; RWStructuredBuffer<Results> unnamed;", 1, "unnamed[0].at++;");
    let listing = folder.succeed("a.slang -target spirv-asm").out;
    let block = listing.lines().find_map(|line| line.strip_suffix(" Block")?.split('%').nth(1)).unwrap();
    let kept = listing.lines().filter(|line| !line.contains("OpName"));
    let named = format!("OpName %{block} \"Results\"\nOpMemberName");
    folder.write("a.spvasm", kept.collect::<Vec<_>>().join("\n").replacen("OpMemberName", &named, 1).as_bytes());
    assert_eq!(folder.succeed("run a.spvasm --set Results=4 --print Results").out, "5\n");
}

#[test]
#[ignore = "needs lavapipe, OpenCL and a C++ compiler"]
fn what_a_device_lacks_is_named() {
    let data = "RWStructuredBuffer<float> data;";
    let run = |folder: &Folder, device: &str| folder.run(&format!("run a.slang --device {device} --set data=1"));
    assert_refused(run(&kernel(data, 1, "data[0] = float(BFloat16(data[0]));"), "vulkan"), "spvBFloat16TypeKHR");
    let large = kernel(&format!("{data} groupshared float all[1 << 26];"), 1, "all[id] = 1; data[0] = all[id + 1];");
    let wide = kernel(&format!("{data} [WaveSize(128)]"), 128, "data[0] = WaveActiveSum(1);");
    for device in ["vulkan", "opencl"] {
        assert_refused(run(&large, device), "group-shared memory");
    }
    for device in &DEVICES[1..] {
        assert_refused(run(&wide, device), "128");
    }
    assert_everywhere(&kernel(&format!("{data} [WaveSize(128)]"), 1, "data[0]++;"), "--set data=1 --print data", "2\n");
}

#[test]
fn cuda_converts_to_the_format_of_a_variable_or_a_field() {
    let textures =
        "[format(\"rgba8\")] RWTexture2D<float4> a; RWTexture2D<float4> b; RWStructuredBuffer<float4> values;
        struct P { [format(\"rgba8\")] RWTexture2D<float4> c; }; ParameterBlock<P> p;";
    for texture in ["a", "p.c"] {
        let code = kernel(textures, 1, &format!("{texture}[id.xx] = values[0];")).succeed("a.slang -target ptx").out;
        assert!(code.contains("sust.b.2d.v4.b8") || code.contains("sust.b.2d.b32"), "{code}");
    }
    let chosen = kernel(textures, 1, "var one = a; if (id == 1) one = b; one[id.xx] = values[0];");
    assert_refused(chosen.run("a.slang -target ptx"), "format");
}

#[test]
fn memory_that_is_waited_for_is_read_each_time_or_refused() {
    let texture = kernel("globallycoherent RWTexture2D<float> ready;", 1, "while (ready[id.xx] == 0) {}");
    for target in ["ptx", "cuda"] {
        assert!(texture.succeed(&format!("a.slang -target {target}")).out.contains("suld.b.2d.cg.b32"), "{target}");
    }
    let shared = kernel("volatile groupshared float ready;", 2, "if (id == 0) ready = 1; while (ready == 0) {}");
    assert_refused(shared.run("a.slang -target wgsl"), "volatile");
}

#[test]
fn a_wave_size_that_a_target_lacks_is_an_error() {
    let folder = kernel("RWStructuredBuffer<uint> data; [WaveSize(64)]", 64, "data[0] = WaveGetLaneCount();");
    for target in ["cpp", "cuda", "ptx", "metal", "opencl-spirv"] {
        assert_refused(folder.run(&format!("a.slang -target {target} -o a.out")), "WaveSize(64)");
    }
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_kernel_that_crashes_is_an_error() {
    let folder = kernel("RWStructuredBuffer<float> values;", 256, "values[id] *= 2;");
    assert_refused(folder.run("run a.slang --device cpu --groups 100 --set values=1,2"), "crashed");
}

#[test]
#[ignore = "needs nvcc"]
fn cuda_arguments_skip_the_padding_of_their_struct() {
    let source = "RWStructuredBuffer<float> data; [shader(\"compute\")] [numthreads(1, 1, 1)]
        void main(uniform int8_t a, uniform half3 b, uniform int8_t c) { data[0] = a + b.y + c; }";
    let folder = Folder::with(&[("a.slang", source)]);
    folder.succeed("a.slang -target cuda -o a.cu");
    assert!(folder.read("a.cu").contains("&_all + 12) = _argument2;"));
    let mut nvcc = std::process::Command::new("nvcc");
    let output = nvcc.args(["-ptx", "a.cu"]).current_dir(folder.0.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
