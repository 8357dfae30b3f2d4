#![no_main]

mod tokens;

use argotc::{Error, Format, Module, Options, Request};
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::io::ErrorKind;
use std::sync::{LazyLock, Mutex};

const OTHER_FORMATS: [Format; 8] = [
    Format::Metal,
    Format::Hlsl,
    Format::Glsl,
    Format::Wgsl,
    Format::Cuda,
    Format::Ptx,
    Format::Cpp,
    Format::OpenClSpirv,
];

/// With these the author writes the instructions, and answers for them.
const TARGET_CODE: [&str; 4] = ["spirv_asm", "vk::ext_", "vk::spirv_", "__intrinsic_"];

/// Most changes to the source leave the code as it was, and then spirv-val and the other back ends have nothing to add.
static SEEN: LazyLock<Mutex<HashSet<u64, RandomState>>> = LazyLock::new(Mutex::default);

fn is_new(code: &[u8]) -> bool {
    let mut seen = SEEN.lock().unwrap();
    let hash = seen.hasher().hash_one(code);
    seen.insert(hash)
}

fn unless_refused<T>(result: Result<T, Error>) -> Option<T> {
    result.inspect_err(|error| assert!(error.diagnostics().iter().all(|it| it.code() != 99999), "{error}")).ok()
}

/// libFuzzer's handler inherits `SA_ONSTACK`. Without it, an input that overflows the stack is not saved.
fn handle_faults_on_a_spare_stack() {
    let room = vec![0u8; 1 << 20].leak();
    let stack = libc::stack_t { ss_sp: room.as_mut_ptr().cast(), ss_flags: 0, ss_size: room.len() };
    // SAFETY: the stack is never freed, and an action of zeros is the default one.
    unsafe {
        let action = libc::sigaction { sa_flags: libc::SA_ONSTACK, ..std::mem::zeroed() };
        assert_eq!(libc::sigaltstack(&stack, std::ptr::null_mut()), 0);
        assert_eq!(libc::sigaction(libc::SIGSEGV, &action, std::ptr::null_mut()), 0);
    }
}

libfuzzer_sys::fuzz_target!(init: handle_faults_on_a_spare_stack(), |bytes: &[u8]| {
    let options = Options::new().resolver(|_| Err(ErrorKind::NotFound.into()));
    let Some(module) = unless_refused(Module::from_source("fuzz.slang", bytes, &options)) else { return };
    let request = Request::new(Format::Spirv).flags(["-fvk-use-entrypoint-name"]);
    let Some(output) = unless_refused(module.compile(&request)) else { return };
    output.reflection_json();
    if !is_new(output.bytes()) {
        return;
    }
    OTHER_FORMATS.into_iter().for_each(|format| _ = unless_refused(module.compile(&Request::new(format))));
    let text = String::from_utf8_lossy(bytes);
    if !TARGET_CODE.iter().any(|word| text.contains(word)) {
        module.compile(&request.flags(["-validate-spirv"])).unwrap_or_else(|error| panic!("{error}"));
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    if seed.is_multiple_of(4) {
        return libfuzzer_sys::fuzzer_mutate(data, size, most);
    }
    let mutated = tokens::mutate(&data[..size], seed);
    let size = mutated.len().min(most);
    data[..size].copy_from_slice(&mutated[..size]);
    size
});
