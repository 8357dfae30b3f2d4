//! The vendor's matrix product, as the yardstick for ours.
#![expect(unsafe_code, reason = "cuBLAS is a foreign interface")]

use super::examples::Problem;
use crate::Result;
use crate::devices::message;
use argotc_run::CudaDriver;
use libloading::Library;
use std::time::Duration;

/// `CUDA_R_16F`, `CUDA_R_32F`, `CUBLAS_COMPUTE_32F` and `CUBLAS_GEMM_DEFAULT`.
const HALF: i32 = 2;
const FLOAT: i32 = 0;
const IN_FLOATS: i32 = 68;
const ANY_ALGORITHM: i32 = -1;

#[rustfmt::skip]
type Product = unsafe extern "C" fn(u64, i32, i32, i32, i32, i32, *const f32, u64, i32, i32, u64, i32, i32, *const f32, u64, i32, i32, i32, i32) -> i32;

/// On the same data and with the same types, and checked in the same way.
pub fn time_product(problem: &Problem, rounds: usize, repeats: u32) -> Result<Duration> {
    let driver = message(CudaDriver::open())?;
    // It stays loaded, since the driver keeps pointers into it.
    let library = Box::leak(Box::new(unsafe { Library::new(libloading::library_filename("cublas")) }?));
    let create = unsafe { library.get::<unsafe extern "C" fn(*mut u64) -> i32>(b"cublasCreate_v2") }?;
    let product = unsafe { library.get::<Product>(b"cublasGemmEx") }?;
    let check =
        |status| if status == 0 { Ok(()) } else { argotc_run::error(format!("cuBLAS failed with status {status}")) };
    let mut handle = 0;
    message(check(unsafe { create(&mut handle) }))?;
    let upload = |(_, bytes): &(&str, Vec<u8>)| {
        driver.allocate(bytes.len()).and_then(|address| driver.upload(address, bytes).map(|()| address))
    };
    let [a, b, c] = message(problem.inputs.iter().map(upload).collect::<argotc_run::Result<Vec<u64>>>())?[..] else {
        return Err("a product has three matrices".into());
    };
    let n = problem.size as i32;
    // cuBLAS is column-major, so swapping the factors gives our row-major product.
    let multiply = |_| {
        check(unsafe {
            product(handle, 0, 0, n, n, n, &1.0, b, HALF, n, a, HALF, n, &0.0, c, FLOAT, n, IN_FLOATS, ANY_ALGORITHM)
        })
    };
    let mut best = Duration::MAX;
    for _ in 0..rounds {
        best = best.min(message(driver.time(&mut || (0..repeats).try_for_each(multiply)))? / repeats);
    }
    let mut output = vec![0; problem.size * problem.size * 4];
    message(driver.download(c, &mut output))?;
    super::check(problem, &output)?;
    Ok(best)
}
