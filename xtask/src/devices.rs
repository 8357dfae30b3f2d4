//! The devices that `cases`, `programs` and `fuzz` run on.

use crate::Result;
use argotc::cli::run::Build;
use argotc_run::{Arguments, Checks, Device, Kernel, Reference, Report, Vulkan};

/// Lavapipe's, which the cases that use wave operations assume.
const SUBGROUP_SIZE: u32 = 8;

pub fn reference(checks: Checks) -> Reference {
    Reference { checks, subgroup_size: SUBGROUP_SIZE }
}

pub fn open(name: &str, checks: Checks) -> Result<Box<dyn Device>> {
    Ok(match name {
        "reference" => Box::new(reference(checks)),
        "vulkan" => Box::new(Vulkan::default()),
        "vulkan-validated" => Box::new(Vulkan::validating()),
        "glsl" | "wgsl" | "hlsl" => Box::new(crate::translated::Translated::open(name, Vulkan::default())?),
        "cpu" => Box::new(argotc_run::Cpu),
        "cuda-source" => Box::new(ThroughNvcc::default()),
        "ptx" => Box::new(argotc_run::Cuda::default()),
        "metal" => Box::new(crate::metal::device::MetalOnCpu::new()?),
        _ => return Err(format!("there is no device `{name}`; xtask/src/devices.rs lists them").into()),
    })
}

/// Compiles CUDA source with nvcc, and runs that on the GPU.
#[derive(Default)]
struct ThroughNvcc(argotc_run::Cuda);

impl Device for ThroughNvcc {
    fn target(&self) -> argotc_base::Target {
        argotc_base::Target::Cuda
    }

    fn is_lost(&self) -> bool {
        self.0.is_lost()
    }

    fn run(&mut self, kernel: &Kernel, groups: [u32; 3], arguments: &mut Arguments) -> argotc_run::Result<Report> {
        let code =
            nvcc(kernel.code, self.0.driver()?.architecture).or_else(|fault| argotc_run::error(fault.to_string()))?;
        self.0.run(&Kernel { code: &code, ..*kernel }, groups, arguments)
    }
}

/// Gives a cubin.
pub fn nvcc(source: &[u8], architecture: u32) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let (input, output) = (folder.path().join("kernel.cu"), folder.path().join("kernel.cubin"));
    std::fs::write(&input, source)?;
    let mut command = std::process::Command::new("nvcc");
    let printed =
        command.args(["-w", "-cubin", &format!("-arch=sm_{architecture}"), "-o"]).arg(&output).arg(input).output()?;
    std::fs::read(output)
        .map_err(|_| format!("nvcc failed: {}", String::from_utf8_lossy(&printed.stderr).trim()).into())
}

/// Lets `?` pass on what a device reports.
pub fn message<T>(result: argotc_run::Result<T>) -> Result<T> {
    result.map_err(|diagnostic| diagnostic.message.into())
}

pub fn dispatch(device: &mut dyn Device, build: &Build, groups: [u32; 3], arguments: &mut Arguments) -> Result {
    message(build.kernel().and_then(|kernel| device.run(&kernel, groups, arguments)).map(drop))
}
