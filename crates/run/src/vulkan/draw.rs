//! Draws triangles offscreen, so that tests can check the graphics stages by their pixels.

use super::Vulkan;
use super::batch::Batch;
use super::bindings::Bindings;
use super::storage::format_of;
use crate::{Arguments, Result, TexelFormat, Texture};
use argotc_base::Stage;
use argotc_ir::{Dim, Scalar};
use ash::vk;

const COLOUR: TexelFormat = TexelFormat { channels: 4, scalar: Scalar::U8, normalized: true, depth: false };
const DEPTH: TexelFormat = TexelFormat { channels: 1, scalar: Scalar::F32, normalized: false, depth: true };

pub struct Drawing<'a> {
    /// SPIR-V with one entry point each. A mesh pipeline is launched as one workgroup.
    pub stages: &'a [(Stage, &'a [u8])],
    /// How many floats each location takes.
    pub attributes: &'a [u8],
    /// Three vertices for each triangle, with their attributes in order.
    pub vertices: &'a [f32],
    /// The picture's width and height.
    pub size: u32,
}

fn stage_flag(stage: Stage) -> vk::ShaderStageFlags {
    match stage {
        Stage::Vertex => vk::ShaderStageFlags::VERTEX,
        Stage::Hull => vk::ShaderStageFlags::TESSELLATION_CONTROL,
        Stage::Domain => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
        Stage::Geometry => vk::ShaderStageFlags::GEOMETRY,
        Stage::Amplification => vk::ShaderStageFlags::TASK_EXT,
        Stage::Mesh => vk::ShaderStageFlags::MESH_EXT,
        _ => vk::ShaderStageFlags::FRAGMENT,
    }
}

impl Drawing<'_> {
    fn area(&self) -> vk::Rect2D {
        vk::Extent2D { width: self.size, height: self.size }.into()
    }

    fn has(&self, stage: Stage) -> bool {
        self.stages.iter().any(|&(other, _)| other == stage)
    }

    fn floats_per_vertex(&self) -> u32 {
        self.attributes.iter().copied().map(u32::from).sum()
    }

    fn pipeline(&self, batch: &Batch, layout: vk::PipelineLayout) -> Result<vk::Pipeline> {
        let shaders = self
            .stages
            .iter()
            .map(|&(stage, code)| Ok((stage_flag(stage), batch.shader(code)?)))
            .collect::<Result<Vec<_>>>()?;
        let stages: Vec<_> = shaders
            .iter()
            .map(|(stage, (module, name))| {
                vk::PipelineShaderStageCreateInfo::default().stage(*stage).module(*module).name(name)
            })
            .collect();
        let formats = [
            vk::Format::R32_SFLOAT,
            vk::Format::R32G32_SFLOAT,
            vk::Format::R32G32B32_SFLOAT,
            vk::Format::R32G32B32A32_SFLOAT,
        ];
        let (mut attributes, mut offset) = (Vec::new(), 0);
        for (&floats, location) in self.attributes.iter().zip(0..) {
            attributes.push(vk::VertexInputAttributeDescription {
                location,
                binding: 0,
                format: formats[usize::from(floats) - 1],
                offset,
            });
            offset += 4 * u32::from(floats);
        }
        let streams = [vk::VertexInputBindingDescription::default().stride(offset)];
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&streams)
            .vertex_attribute_descriptions(&attributes);
        let topology = if self.has(Stage::Hull) {
            vk::PrimitiveTopology::PATCH_LIST
        } else {
            vk::PrimitiveTopology::TRIANGLE_LIST
        };
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let patches = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(3);
        let (viewports, scissors) =
            ([vk::Viewport::default().width(self.size as f32).height(self.size as f32).max_depth(1.0)], [self.area()]);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(vk::CompareOp::LESS);
        let unblended =
            [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&unblended);
        let colours = [format_of(COLOUR)];
        let mut targets = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&colours)
            .depth_attachment_format(format_of(DEPTH));
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .tessellation_state(&patches)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .layout(layout)
            .push_next(&mut targets);
        batch.pipeline(unsafe { batch.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) })
    }
}

impl Vulkan {
    /// Draws with a depth test onto transparent black, and gives the pixels in rows. It needs Vulkan 1.3.
    pub fn draw(&mut self, drawing: &Drawing, arguments: &mut Arguments) -> Result<Vec<[u8; 4]>> {
        let context = self.context(false)?;
        let batch = Batch::begin(context)?;
        let bindings = Bindings::new(&batch, arguments)?;
        let pipeline = drawing.pipeline(&batch, bindings.layout)?;
        let target = |format, texel: [u8; 4], usage| {
            let extent = [drawing.size, drawing.size, 1];
            let texture = Texture {
                dim: Dim::D2,
                arrayed: false,
                extent,
                levels: 1,
                layers: 1,
                format,
                components: 4,
                element: argotc_ir::Scalar::F32,
            };
            let (view, storage) =
                batch.image("the picture", texture, &texel.repeat(drawing.size.pow(2) as usize), usage)?;
            Result::Ok((
                vk::RenderingAttachmentInfo::default().image_view(view).image_layout(vk::ImageLayout::GENERAL),
                storage,
            ))
        };
        let (colour, mut picture) = target(COLOUR, [0; 4], vk::ImageUsageFlags::COLOR_ATTACHMENT)?;
        let (depth, _) = target(DEPTH, 1f32.to_le_bytes(), vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT)?;
        let bytes: Vec<u8> = drawing.vertices.iter().flat_map(|float| float.to_le_bytes()).collect();
        let (vertices, _) = batch.buffer(&bytes, vk::BufferUsageFlags::VERTEX_BUFFER)?;
        bindings.bind(&batch, vk::PipelineBindPoint::GRAPHICS);
        let (device, commands, colours) = (batch.device, batch.commands, [colour]);
        let rendering =
            vk::RenderingInfo::default().render_area(drawing.area()).layer_count(1).color_attachments(&colours);
        unsafe {
            device.cmd_begin_rendering(commands, &rendering.depth_attachment(&depth));
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
            device.cmd_bind_vertex_buffers(commands, 0, &[vertices], &[0]);
            if drawing.has(Stage::Mesh) {
                context.mesh_shading().cmd_draw_mesh_tasks(commands, 1, 1, 1);
            } else {
                device.cmd_draw(commands, drawing.vertices.len() as u32 / drawing.floats_per_vertex(), 1, 0, 0);
            }
            device.cmd_end_rendering(commands);
        }
        batch.barrier(&[]);
        batch.download(&picture);
        bindings.finish(&batch, arguments)?;
        context.take_messages().map(|_| picture.bytes().as_chunks().0.to_vec())
    }
}
