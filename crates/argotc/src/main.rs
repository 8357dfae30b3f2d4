//! With glibc the program starts without Rust's runtime, which reads `/proc/self/maps` and sets up a signal stack.
#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn main() -> std::process::ExitCode {
    argotc::cli::main().into()
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the C library is a foreign interface")]
mod glibc {
    use std::ffi::c_int;
    use std::io::Write;

    const SIGPIPE: c_int = 13;
    const SIG_IGN: usize = 1;
    const M_TRIM_THRESHOLD: c_int = -1;
    const M_MMAP_THRESHOLD: c_int = -3;
    const MADV_POPULATE_WRITE: c_int = 23;
    const PAGE_BYTES: usize = 4096;

    /// About what a small shader needs.
    const FIRST_HEAP_BYTES: usize = 160 << 10;

    unsafe extern "C" {
        fn signal(number: c_int, handler: usize) -> usize;
        fn mallopt(parameter: c_int, value: c_int) -> c_int;
        fn madvise(start: usize, bytes: usize, advice: c_int) -> c_int;
    }

    /// One call costs less than a fault for each page. An older kernel refuses it, which does no harm.
    fn fault_in_heap() {
        unsafe {
            mallopt(M_TRIM_THRESHOLD, 4 << 20);
            mallopt(M_MMAP_THRESHOLD, 1 << 20);
        }
        let block = Vec::<u8>::with_capacity(FIRST_HEAP_BYTES + PAGE_BYTES);
        let start = block.as_ptr().expose_provenance().next_multiple_of(PAGE_BYTES);
        unsafe { madvise(start, FIRST_HEAP_BYTES, MADV_POPULATE_WRITE) };
    }

    #[unsafe(no_mangle)]
    extern "C" fn main() -> c_int {
        // A closed pipe is then an error to report.
        unsafe { signal(SIGPIPE, SIG_IGN) };
        fault_in_heap();
        let status = argotc::cli::main();
        _ = std::io::stdout().flush();
        status.into()
    }
}
