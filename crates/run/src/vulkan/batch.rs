//! One command buffer, and the objects that live as long as it does.

use super::context::Context;
use super::failed;
use crate::{Result, error, failure};
use ash::prelude::VkResult;
use ash::vk;
use std::cell::RefCell;
use std::ffi::{CStr, CString};

type Destroy<H> = unsafe fn(&ash::Device, H, Option<&vk::AllocationCallbacks<'_>>);

pub(super) struct Batch<'c> {
    pub context: &'c Context,
    pub device: &'c ash::Device,
    pub commands: vk::CommandBuffer,
    cleanups: RefCell<Vec<Box<dyn FnOnce() + 'c>>>,
}

fn word(code: &[u8], at: usize) -> Option<u32> {
    code.as_chunks().0.get(at).copied().map(u32::from_le_bytes)
}

/// Where the instructions with this opcode start, in words.
fn instructions(code: &[u8], opcode: u32) -> impl Iterator<Item = usize> {
    let starts = std::iter::successors(Some(5), move |&at| Some(at + (word(code, at)? >> 16).max(1) as usize));
    starts.filter(move |&at| word(code, at).is_some_and(|first| first & 0xffff == opcode))
}

/// A driver may ignore a mode for denormals that it lacks.
fn check_denormals(context: &Context, code: &[u8]) -> Result {
    const EXECUTION_MODE: u32 = 16;
    const PRESERVE: u32 = 4459;
    const FLUSH_TO_ZERO: u32 = 4460;
    let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut floats);
    // Sound: the device belongs to this instance, and the chain outlives the call.
    unsafe { context.instance().1.get_physical_device_properties2(context.physical, &mut properties) };
    for at in instructions(code, EXECUTION_MODE) {
        let (Some(mode), Some(bits)) = (word(code, at + 2), word(code, at + 3)) else { continue };
        let is_offered = match (mode, bits) {
            (PRESERVE, 16) => floats.shader_denorm_preserve_float16,
            (PRESERVE, 32) => floats.shader_denorm_preserve_float32,
            (PRESERVE, 64) => floats.shader_denorm_preserve_float64,
            (FLUSH_TO_ZERO, 16) => floats.shader_denorm_flush_to_zero_float16,
            (FLUSH_TO_ZERO, 32) => floats.shader_denorm_flush_to_zero_float32,
            (FLUSH_TO_ZERO, 64) => floats.shader_denorm_flush_to_zero_float64,
            _ => continue,
        };
        if is_offered == vk::FALSE {
            let verb = if mode == PRESERVE { "keep" } else { "flush" };
            return error(format!("the device cannot be asked to {verb} {bits}-bit denormals"));
        }
    }
    Ok(())
}

/// The names of the entry points in SPIR-V.
pub(super) fn entry_names(code: &[u8]) -> impl Iterator<Item = CString> {
    const ENTRY_POINT: u32 = 15;
    let entries = instructions(code, ENTRY_POINT);
    entries.filter_map(|at| CStr::from_bytes_until_nul(code.get((at + 3) * 4..)?).ok().map(CStr::to_owned))
}

impl<'c> Batch<'c> {
    pub fn begin(context: &'c Context) -> Result<Batch<'c>> {
        let device = &context.device;
        let mut batch = Batch { context, device, commands: vk::CommandBuffer::null(), cleanups: RefCell::default() };
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(context.family);
        let pool = batch.own(unsafe { device.create_command_pool(&info, None) }, ash::Device::destroy_command_pool)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        batch.commands = unsafe { device.allocate_command_buffers(&info) }.map_err(failed("record commands"))?[0];
        unsafe { device.begin_command_buffer(batch.commands, &Default::default()) }
            .map_err(failed("record commands"))?;
        Ok(batch)
    }

    /// Takes over a new object, to destroy it with the batch.
    pub fn own<H: Copy + 'c>(&self, created: VkResult<H>, destroy: Destroy<H>) -> Result<H> {
        let kind = std::any::type_name::<H>().rsplit("::").next().unwrap_or_default();
        let handle = created.map_err(|code| failure(format!("Vulkan failed to create a {kind}: {code}")))?;
        let device = self.device;
        self.cleanups.borrow_mut().push(Box::new(move || unsafe { destroy(device, handle, None) }));
        Ok(handle)
    }

    /// A shader module, and the name of its entry point.
    pub fn shader(&self, code: &[u8]) -> Result<(vk::ShaderModule, CString)> {
        let words: Vec<u32> = code.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let Some(name) = entry_names(code).next() else { return error("the SPIR-V has no entry point") };
        check_denormals(self.context, code)?;
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        Ok((
            self.own(unsafe { self.device.create_shader_module(&info, None) }, ash::Device::destroy_shader_module)?,
            name,
        ))
    }

    pub fn pipeline(
        &self,
        created: std::result::Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> Result<vk::Pipeline> {
        self.own(created.map(|pipelines| pipelines[0]).map_err(|(_, code)| code), ash::Device::destroy_pipeline)
    }

    /// Makes all that came before visible to all that follows, the host included.
    pub fn barrier(&self, images: &[vk::ImageMemoryBarrier]) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let any = Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ;
        let memory = [vk::MemoryBarrier::default().src_access_mask(Access::MEMORY_WRITE).dst_access_mask(any)];
        let (before, after) = (Stage::ALL_COMMANDS, Stage::ALL_COMMANDS | Stage::HOST);
        unsafe {
            self.device.cmd_pipeline_barrier(self.commands, before, after, Default::default(), &memory, &[], images)
        };
    }

    pub fn submit_and_wait(&self) -> Result {
        self.barrier(&[]);
        let (device, queue, commands) = (self.device, self.context.queue, [self.commands]);
        unsafe { device.end_command_buffer(self.commands) }.map_err(failed("record commands"))?;
        let submission = [vk::SubmitInfo::default().command_buffers(&commands)];
        unsafe {
            device.queue_submit(queue, &submission, vk::Fence::null()).and_then(|()| device.queue_wait_idle(queue))
        }
        .map_err(failed("run the commands"))
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        self.cleanups.take().into_iter().rev().for_each(|cleanup| cleanup());
    }
}
