//! `argotc run`: its arguments and files, and what the reference interpreter reports.

use crate::command_line::Folder;

fn kernel(declarations: &str, threads: u32, body: &str) -> Folder {
    let header = format!("[shader(\"compute\")] [numthreads({threads}, 1, 1)]");
    let source = format!("{declarations}\n{header} void main(uint id : SV_DispatchThreadID) {{\n{body}\n}}\n");
    Folder::with(&[("a.slang", &source)])
}

const PARAMETERS: &str = "struct Item { float3 at; int tag; } struct Tuning { float2x3 scale; bool on; } \
    RWStructuredBuffer<Item> items; ConstantBuffer<Tuning> tuning; uniform int shift; uniform int* more; \
    struct Table { StructuredBuffer<int> rows; } Table tables[2]; [vk::constant_id(3)] const int factor = 1; RWByteAddressBuffer unused;";

fn parameters_bind_by_name(device: &str) {
    let body = "if (tuning.on) items[id].at *= tuning.scale[id];\n\
        items[id].tag = items[id].tag * factor + shift + tables[1].rows[0]; more[id] += 1; if (id == 1) printf(\"id %d\\n\", id);";
    let sets = "--set items=1,2,3,4,5,6,7,8 --set tuning.scale=1,2,3,10,20,30 --set on=true --set shift=-100 \
        --set more=7,8 --set tables[1].rows=1000 --set factor=2 --set unused=1";
    let line = format!(
        "run a.slang --device {device} --groups 2 {sets} --print items --print more --print items[1].tag --time"
    );
    let outcome = kernel(PARAMETERS, 1, body).succeed(&line);
    assert_eq!(outcome.out, "id 1\n1 4 9 908 50 120 210 916\n8 9\n916\n");
    assert!(outcome.err.starts_with("device time: "), "{}", outcome.err);
}

/// The picture goes through a PNG file and a `.npy` file, and is then filtered.
fn images_are_saved_and_sampled(device: &str) {
    let paint =
        kernel("RWTexture2D<float4> image;", 4, "image[uint2(id & 1, id >> 1)] = float4(id & 1, id >> 1, 0.2, 1);");
    paint
        .succeed(&format!("run a.slang --device {device} --set image=zeros:2x2 --save image=a.png --save image=a.npy"));
    assert!(paint.read("a.npy").contains("'descr': '<f4', 'fortran_order': False, 'shape': (2, 2, 4,)"));
    let filter =
        "Texture2D image; SamplerState how; RWStructuredBuffer<int4> data; [shader(\"compute\")] [numthreads(1, 1, 1)]
        void main() {
            data[0] = int4(round(image.SampleLevel(how, float2(0.375, 1.5), 0) * 100));
            data[1] = int4(image.GatherGreen(how, float2(0.5)));
        }";
    paint.write("b.slang", filter.as_bytes());
    for (sets, colour) in [("image=@a.png", "25 50 20 100"), ("image=@a.npy --set how=nearest", "0 100 20 100")] {
        let outcome =
            paint.succeed(&format!("run b.slang --device {device} --set {sets} --set data=zeros:2 --print data"));
        assert_eq!(outcome.out, format!("{colour} 1 1 0 0\n"));
    }
}

#[test]
fn the_interpreter_takes_every_kind_of_argument() {
    parameters_bind_by_name("reference");
    images_are_saved_and_sampled("reference");
}

#[test]
#[ignore = "needs a Vulkan device and the validation layer"]
fn vulkan_takes_every_kind_of_argument() {
    parameters_bind_by_name("vulkan");
    images_are_saved_and_sampled("vulkan");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_buffer_that_only_a_derivative_uses_is_bound() {
    let declarations = "RWStructuredBuffer<float> data; void note(inout DifferentialPair<float> x, float d) { data[0] = d; } \
        [BackwardDerivative(note)] float inner(float x) { return x; } [Differentiable] float outer(float x) { return 3 * inner(x); }";
    let folder = kernel(declarations, 1, "var x = diffPair(1.0); bwd_diff(outer)(x, 2.0);");
    assert_eq!(folder.succeed("run a.slang --device vulkan --set data=0 --print data").out, "6\n");
}

#[test]
#[ignore = "needs a C++ compiler"]
fn the_last_buffer_among_the_globals_has_its_count_on_the_cpu() {
    let body = "uint count, stride; data.GetDimensions(count, stride); data[0] = base + count;";
    let folder = kernel("uniform uint base; RWStructuredBuffer<uint> data;", 1, body);
    assert_eq!(
        folder.succeed("run a.slang --device cpu --set base=10 --set data=zeros:3 --print data").out,
        "13 0 0\n"
    );
}

#[test]
#[ignore = "needs a C++ compiler"]
fn vectors_of_booleans_are_loaded_and_stored_on_the_cpu() {
    let body = "flags[1] = !flags[0]; data[0] = uint(flags[id + 1].x) + 2 * uint(flags[id + 1].y);";
    let folder = kernel("RWStructuredBuffer<bool2> flags; RWStructuredBuffer<uint> data;", 1, body);
    let line = "run a.slang --device cpu --set flags=true,false,true,false --set data=zeros:1 --print data";
    assert_eq!(folder.succeed(line).out, "2\n");
}

#[test]
fn buffers_pass_through_files() {
    let folder = kernel("RWStructuredBuffer<int3> data;", 2, "data[id] *= 2;");
    folder.succeed("run a.slang --set data=1,2,3,4,5,6 --save data=a.npy");
    folder.succeed("run a.slang --set data=@a.npy --save data=a.bin");
    assert_eq!(folder.read("a.bin").len(), 32);
    assert_eq!(folder.succeed("run a.slang --set data=@a.bin --print data").out, "8 16 24 32 40 48\n");
}

#[test]
fn a_wrong_argument_is_named_with_what_exists() {
    let folder = kernel(PARAMETERS, 1, "items[0].tag = 1;");
    folder.write("short.bin", &[0; 5]);
    folder.write("text.png", b"text");
    for (options, status, message) in [
        ("--set item=1", 1, "there is no parameter `item`; the kernel has `"),
        ("--print nothing", 1, "`tuning.scale`, `tuning.on`"),
        ("--groups 1", 1, "the buffer `items` has no elements"),
        ("--set items=1,2,3", 1, "each element of `items` takes 4 numbers, so 3 do not fit"),
        ("--set tuning.scale=1", 1, "`tuning.scale` takes 6 numbers, and is given 1"),
        ("--set shift=1.5", 1, "`shift` holds `i32` values, and 1.5 is not one"),
        ("--set shift=x", 1, "`x`, given to `shift`, is not a number"),
        ("--set tables[2].rows=1", 1, "there is no parameter `tables[2].rows`"),
        ("--set items=zeros:99999999999", 1, "would be larger than 2 GiB"),
        ("--set items=@short.bin", 1, "each element of `items` has 16 bytes, so 5 do not fit"),
        ("--set items=@text.png", 1, "cannot use `text.png`: it is not a PNG file"),
        ("--set items=@missing.npy", 1, "cannot use `missing.npy`"),
        ("--set items=zeros:1 --save items=a.npy", 1, "a `.npy` file holds numbers of one type"),
        ("--set items=zeros:1 --save items=a.png", 1, "only an image has a width and a height"),
        ("--device gpu", 2, "`--device` takes reference or vulkan"),
        ("--groups 0", 2, "`--groups` takes up to three counts above zero"),
        ("--gruops 2", 2, "did you mean `--groups`?"),
        ("--device vulkan --subgroup-size 4", 2, "`--subgroup-size` is for the reference device"),
        ("-o a.spv", 2, "`argotc run` writes no code"),
    ] {
        let outcome = folder.run(&format!("run a.slang {options}"));
        assert!(outcome.status == status && outcome.err.contains(message), "{options}: {}", outcome.err);
    }
}

/// Each fault is on the first line of the body.
#[test]
fn the_interpreter_stops_at_each_fault_unless_told_not_to() {
    for (check, body, message, thread) in [
        ("bounds", "data[id + 1] = 1;", "out of bounds: the index is 4, and the length 4", 3),
        ("bounds", "int few[3] = { 1, 2, 3 }; data[id] = few[id];", "the index is 3, and the length 3", 3),
        ("uninitialized", "int seen = tile[id];\ndata[id] = seen + 1;", "read of uninitialised memory", 0),
        ("uninitialized", "data[id] = 1 / (int(id) - 2);", "the result of `div` is undefined", 2),
        ("races", "tile[id] = id; data[id] = tile[3 - id];", "data race: read of byte 12 of `tile`", 0),
        ("races", "data[0] += id;", "data race: write to byte 0 of `data`", 0),
        ("barriers", "if (id < 3) GroupMemoryBarrierWithGroupSync();", "thread (3, 0, 0) does not reach it", 0),
        ("loops", "for (int i = 0; i < 2000 + data[id]; i++) tile[id] = i;", "runaway loop", 0),
    ] {
        let folder = kernel("RWStructuredBuffer<int> data; groupshared int tile[4];", 4, body);
        let line = "run a.slang -O0 --set data=zeros:4 --max-rounds 1000";
        let outcome = folder.run(line);
        for expected in [message, "a.slang:3:", &format!("in thread ({thread}, 0, 0)")] {
            assert!(outcome.status == 1 && outcome.err.contains(expected), "{body}: {}", outcome.err);
        }
        folder.succeed(&format!("{line} --no-check {check}"));
    }
}

#[test]
fn copying_what_is_partly_uninitialised_is_no_fault() {
    let body = "float4 v; v.x = 3; float4 twice = v * 2; tile[id] = twice; GroupMemoryBarrierWithGroupSync(); data[id] = tile[1 - id].x;";
    let folder = kernel("RWStructuredBuffer<float> data; groupshared float4 tile[2];", 2, body);
    assert_eq!(folder.succeed("run a.slang -O0 --set data=zeros:2 --print data").out, "6 6\n");
}

#[test]
fn neighbouring_bytes_do_not_race() {
    let folder = kernel("[format(\"r8\")] RWTexture1D<float> image;", 4, "image[id] = id & 1;");
    assert_eq!(folder.succeed("run a.slang --set image=zeros:4 --print image").out, "0 1 0 1\n");
}

#[test]
fn subgroups_have_the_size_that_is_asked_for() {
    let folder = kernel(
        "RWStructuredBuffer<uint> data;",
        8,
        "if (id != 1) data[id] = WavePrefixSum(id) + 100 * WaveGetLaneCount();",
    );
    let sums =
        |size| folder.succeed(&format!("run a.slang --subgroup-size {size} --set data=zeros:8 --print data")).out;
    assert_eq!(sums(4), "400 0 400 402 400 404 409 415\n");
    assert_eq!(sums(8), "800 0 800 802 805 809 814 820\n");
}

#[test]
fn the_example_draws_its_picture() {
    let folder = Folder::with(&[("a.slang", include_str!("../../../../examples/mandelbrot.slang"))]);
    let outcome = folder.succeed("run a.slang --set image=zeros:5x3 --save image=a.png --print image");
    let channels: Vec<&str> = outcome.out.split_whitespace().collect();
    assert_eq!(channels[7 * 4..8 * 4], ["0", "0", "0", "1"], "the middle is in the set");
    assert_ne!(channels[..3], ["0", "0", "0"], "a corner is not");
    assert!(folder.read("a.png").contains("PNG"));
}

#[test]
fn printf_takes_strings() {
    let body = r#"printf("%d%% %s|%5s|%-4.2s|%u\n", 7, "1%d", "ab", "xyz", id);"#;
    assert_eq!(kernel("", 1, body).succeed("run a.slang").out, "7% 1%d|   ab|xy  |0\n");
}
