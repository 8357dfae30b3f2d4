//! The CPU device: it loads the kernel's shared library, and spreads the workgroups over all cores.
#![expect(unsafe_code, reason = "the kernel is foreign code")]

mod texture;

use crate::{Arguments, Device, Kernel, Report, ResourceKind, Result, Sampler, error, failure};
use argotc_base::Target;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;
use texture::HostTexture;

/// A workgroup keeps its shared memory and its threads' values on the stack.
const STACK_BYTES: usize = 256 << 20;
/// Each core takes about this many runs of workgroups, so that none waits long for the last.
const RUNS_PER_CORE: u64 = 16;

/// The first and the past-the-end workgroup and the number of all, the entry point's parameters, and the global ones.
type Entry = unsafe extern "C" fn(*const [u32; 9], usize, usize);

unsafe extern "C" {
    fn fflush(stream: usize) -> i32;
}

#[derive(Default)]
pub struct Cpu {
    /// How many cores to use, if not all.
    pub cores: Option<usize>,
}

/// Memory that the kernel may load whole vectors from.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; 64]);

impl Device for Cpu {
    fn target(&self) -> Target {
        Target::Cpp
    }

    fn description(&self) -> Result<Vec<String>> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") && is_x86_feature_detected!("bmi2") {
            return Ok(vec![if is_x86_feature_detected!("avx512vl") { "avx512" } else { "avx2" }.into()]);
        }
        Ok(Vec::new())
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
        let textures: Vec<Option<HostTexture>> =
            arguments.resources.iter().map(|resource| Some(HostTexture::new(resource, resource.texture?))).collect();
        let samplers: Vec<Sampler> = arguments.resources.iter().map(|resource| resource.sampler).collect();
        let address = |(index, lines): (usize, &mut Vec<Line>)| match &textures[index] {
            Some(texture) => std::ptr::from_ref(texture).expose_provenance(),
            None if arguments.resources[index].kind == ResourceKind::Sampler => {
                std::ptr::from_ref(&samplers[index]).expose_provenance()
            }
            None => lines.as_mut_ptr().expose_provenance(),
        };
        let addresses: Vec<u64> = memory.iter_mut().enumerate().map(address).map(|address| address as u64).collect();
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
        let cores = self.cores.or(std::thread::available_parallelism().ok().map(usize::from)).unwrap_or(1);
        spread(entry, groups, cores as u64, block("$entry"), block("$globals"))?;
        let time = start.elapsed();
        // What `printf` wrote comes before whatever the caller prints.
        unsafe { fflush(0) };
        for (index, resource) in arguments.resources.iter_mut().enumerate().filter(|(_, it)| it.is_writable) {
            if let Some(texture) = &textures[index] {
                texture.read_back(resource);
                continue;
            }
            resource
                .bytes
                .chunks_mut(size_of::<Line>())
                .zip(&memory[index])
                .for_each(|(part, line)| part.copy_from_slice(&line.0[..part.len()]));
        }
        Ok(Report { time, ..Report::default() })
    }
}

fn spread(entry: Entry, groups: [u32; 3], cores: u64, arguments: usize, globals: usize) -> Result {
    let [width, height, depth] = groups.map(u64::from);
    let length = (width * height * depth / (cores * RUNS_PER_CORE)).clamp(1, width.max(1));
    let (runs_in_row, next) = (width.div_ceil(length), AtomicU64::new(0));
    let run_count = runs_in_row * height * depth;
    let work = || {
        while let Some(run) = Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&run| run < run_count) {
            let (x, y, z) = (run % runs_in_row * length, run / runs_in_row % height, run / runs_in_row / height);
            let range = [x, y, z, width.min(x + length), y + 1, z + 1, width, height, depth].map(|bound| bound as u32);
            unsafe { entry(&range, arguments, globals) };
        }
    };
    std::thread::scope(|scope| {
        let start = |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).map(drop);
        (0..cores.min(run_count)).try_for_each(start).or_else(|cause| error(format!("cannot start a thread: {cause}")))
    })
}
