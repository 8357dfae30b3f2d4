//! The CPU device: it loads the kernel's shared library, and spreads the workgroups over all cores.
#![expect(unsafe_code, reason = "the kernel is foreign code")]

use crate::{Arguments, Device, Kernel, Report, Result, error, failure};
use argotc_base::Target;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

/// A workgroup keeps its shared memory and its threads' values on the stack.
const STACK_BYTES: usize = 256 << 20;
/// Each core takes about this many runs of workgroups, so that none waits long for the last.
const RUNS_PER_CORE: u64 = 16;

/// The first and the past-the-end workgroup, the entry point's parameters, and the global ones.
type Entry = unsafe extern "C" fn(*const [u32; 6], usize, usize);

#[derive(Default)]
pub struct Cpu;

/// Memory that the kernel may load whole vectors from.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; 64]);

impl Device for Cpu {
    fn target(&self) -> Target {
        Target::Cpp
    }

    fn run(&mut self, kernel: &Kernel, groups: [u32; 3], arguments: &mut Arguments) -> Result<Report> {
        let cannot_load =
            |cause: &dyn std::fmt::Display| failure(format!("cannot load the kernel's shared library: {cause}"));
        let folder = tempfile::tempdir().map_err(|cause| cannot_load(&cause))?;
        let path = folder.path().join(libloading::library_filename("kernel"));
        std::fs::write(&path, kernel.code).map_err(|cause| cannot_load(&cause))?;
        let library = unsafe { libloading::Library::new(&path) }.map_err(|cause| cannot_load(&cause))?;
        let entry =
            *unsafe { library.get::<Entry>(kernel.c_name().as_bytes()) }.map_err(|cause| cannot_load(&cause))?;

        let lines =
            |resource: &crate::Resource| vec![Line([0; 64]); resource.padded_size().div_ceil(size_of::<Line>()) + 1];
        let mut memory: Vec<Vec<Line>> = arguments.resources.iter().map(lines).collect();
        let addresses: Vec<u64> =
            memory.iter_mut().map(|lines| lines.as_mut_ptr().expose_provenance() as u64).collect();
        for (lines, bytes) in memory.iter_mut().zip(arguments.linked_bytes(&addresses)) {
            lines
                .iter_mut()
                .zip(bytes.chunks(size_of::<Line>()))
                .for_each(|(line, part)| line.0[..part.len()].copy_from_slice(part));
        }
        let block = |name| {
            arguments
                .resources
                .iter()
                .position(|resource| resource.name == name)
                .map_or(0, |index| addresses[index] as usize)
        };
        let start = Instant::now();
        spread(entry, groups, block("$entry"), block("$globals"))?;
        let time = start.elapsed();
        for (resource, lines) in
            arguments.resources.iter_mut().zip(&memory).filter(|(resource, _)| resource.is_writable)
        {
            resource
                .bytes
                .chunks_mut(size_of::<Line>())
                .zip(lines)
                .for_each(|(part, line)| part.copy_from_slice(&line.0[..part.len()]));
        }
        Ok(Report { time, ..Report::default() })
    }
}

fn spread(entry: Entry, groups: [u32; 3], arguments: usize, globals: usize) -> Result {
    let [width, height, depth] = groups.map(u64::from);
    let cores = std::thread::available_parallelism().map_or(1, |count| count.get() as u64);
    let length = (width * height * depth / (cores * RUNS_PER_CORE)).clamp(1, width.max(1));
    let (runs_in_row, next) = (width.div_ceil(length), AtomicU64::new(0));
    let run_count = runs_in_row * height * depth;
    let work = || {
        while let Some(run) = Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&run| run < run_count) {
            let (x, y, z) = (run % runs_in_row * length, run / runs_in_row % height, run / runs_in_row / height);
            let range = [x, y, z, width.min(x + length), y + 1, z + 1].map(|bound| bound as u32);
            unsafe { entry(&range, arguments, globals) };
        }
    };
    std::thread::scope(|scope| {
        let start = |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).map(drop);
        (0..cores.min(run_count)).try_for_each(start).or_else(|cause| error(format!("cannot start a thread: {cause}")))
    })
}
