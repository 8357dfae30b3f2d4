//! The CUDA driver, opened at run time, and the objects made with it.

use crate::{Result, error, failure};
use libloading::Library;
use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::time::Duration;

/// Any object of the driver, or an address on the device.
pub type Handle = u64;

const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
const COMPUTE_CAPABILITY: [i32; 2] = [75, 76];

/// Calls a function of the driver. Each argument comes with its C type.
macro_rules! call {
    ($driver:expr, $name:ident($($argument:expr => $ty:ty),*)) => {{
        let function = $driver.function::<unsafe extern "C" fn($($ty),*) -> i32>(stringify!($name))?;
        $driver.check(stringify!($name), unsafe { function($($argument),*) })
    }};
}
pub(super) use call;

/// A context on the first device, current on this thread.
pub struct Driver {
    library: Library,
    context: Handle,
    /// Such as 90 for `sm_90`.
    pub architecture: u32,
    /// What has been made since the last `release`, each with the function that frees it.
    owned: RefCell<Vec<(&'static str, Handle)>>,
}

impl Driver {
    pub fn open() -> Result<Driver> {
        let library = unsafe { Library::new(LIBRARY) }.map_err(|cause| {
            failure(format!("the CUDA driver is missing ({cause}); it comes with NVIDIA's graphics driver, and `--device reference` needs none"))
        })?;
        let mut driver = Driver { library, context: 0, architecture: 0, owned: RefCell::default() };
        let (mut device, mut context) = (0, 0);
        call!(driver, cuInit(0 => u32))?;
        call!(driver, cuDeviceGet(&mut device => *mut i32, 0 => i32))?;
        for attribute in COMPUTE_CAPABILITY {
            let mut digit = 0;
            call!(driver, cuDeviceGetAttribute(&mut digit => *mut u32, attribute => i32, device => i32))?;
            driver.architecture = driver.architecture * 10 + digit;
        }
        call!(driver, cuCtxCreate_v2(&mut context => *mut Handle, 0 => u32, device => i32))?;
        driver.context = context;
        Ok(driver)
    }

    pub(super) fn function<F: Copy>(&self, name: &str) -> Result<F> {
        let symbol = unsafe { self.library.get::<F>(name.as_bytes()) };
        symbol.map(|function| *function).map_err(|_| failure(format!("the CUDA driver is too old: it lacks `{name}`")))
    }

    pub(super) fn check(&self, name: &str, status: i32) -> Result {
        if status == 0 {
            return Ok(());
        }
        let mut text = c"an unknown error".as_ptr();
        let describe = self.function::<unsafe extern "C" fn(i32, *mut *const c_char) -> i32>("cuGetErrorString")?;
        let is_known = unsafe { describe(status, &mut text) } == 0;
        error(format!(
            "CUDA failed in `{name}`: {}",
            if is_known { unsafe { CStr::from_ptr(text) }.to_string_lossy() } else { status.to_string().into() }
        ))
    }

    pub(super) fn own(&self, destructor: &'static str, handle: Handle) -> Handle {
        self.owned.borrow_mut().push((destructor, handle));
        handle
    }

    /// Frees everything. After a fault the driver refuses, and the context takes it all with it.
    pub fn release(&self) {
        for (destructor, handle) in self.owned.take().into_iter().rev() {
            if let Ok(destroy) = self.function::<unsafe extern "C" fn(Handle) -> i32>(destructor) {
                unsafe { destroy(handle) };
            }
        }
    }

    pub fn allocate(&self, size: usize) -> Result<Handle> {
        let mut address = 0;
        call!(self, cuMemAlloc_v2(&mut address => *mut Handle, size.max(1) => usize))?;
        Ok(self.own("cuMemFree_v2", address))
    }

    pub fn upload(&self, address: Handle, bytes: &[u8]) -> Result {
        call!(self, cuMemcpyHtoD_v2(address => Handle, bytes.as_ptr() => *const u8, bytes.len() => usize))
    }

    pub fn download(&self, address: Handle, bytes: &mut [u8]) -> Result {
        call!(self, cuMemcpyDtoH_v2(bytes.as_mut_ptr() => *mut u8, address => Handle, bytes.len() => usize))
    }

    /// Compiles PTX or loads a cubin. A failure comes with the compiler's own message.
    pub(super) fn load(&self, code: &[u8]) -> Result<Handle> {
        const LOG_OPTIONS: [i32; 2] = [5, 6];
        let (image, mut log, mut module) = ([code, &[0]].concat(), vec![0u8; 4096], 0);
        let mut values = [log.as_mut_ptr() as usize, log.len() - 1];
        let loaded = call!(self, cuModuleLoadDataEx(
            &mut module => *mut Handle, image.as_ptr() => *const u8,
            2 => u32, LOG_OPTIONS.as_ptr() => *const i32, values.as_mut_ptr() => *mut usize
        ));
        let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
        loaded.map_err(|fault| failure(format!("{}\n{log}", fault.message).trim_end()))?;
        Ok(self.own("cuModuleUnload", module))
    }

    /// After a fault in a kernel this fails for the rest of the process.
    pub(super) fn wait(&self) -> Result {
        call!(self, cuCtxSynchronize())
    }

    /// How long the device takes over what `work` queues.
    pub fn time(&self, work: &mut dyn FnMut() -> Result) -> Result<Duration> {
        let (mut events, mut milliseconds) = ([0; 2], 0f32);
        for event in &mut events {
            call!(self, cuEventCreate(event => *mut Handle, 0 => u32))?;
            self.own("cuEventDestroy_v2", *event);
        }
        call!(self, cuEventRecord(events[0] => Handle, std::ptr::null() => *const c_void))?;
        work()?;
        call!(self, cuEventRecord(events[1] => Handle, std::ptr::null() => *const c_void))?;
        self.wait()?;
        call!(self, cuEventElapsedTime(&mut milliseconds => *mut f32, events[0] => Handle, events[1] => Handle))?;
        Ok(Duration::from_secs_f32(milliseconds.max(0.0) / 1e3))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        if self.context != 0 {
            self.release();
            self.own("cuCtxDestroy_v2", self.context);
            self.release();
        }
    }
}
