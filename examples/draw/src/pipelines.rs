//! Turns a compiled program into a pipeline, and runs it once.

use ash::vk;
use glissa::reflect::DescriptorKind;
use glissa::{Compiler, Output, Stage};

use crate::images::FORMAT;
use crate::{Buffer, Gpu, Result, Shape, Texture};

/// What one resource of a program is bound to.
#[derive(Clone, Copy)]
pub enum Descriptor {
    Buffer(Buffer),
    Texture(Texture),
}

impl Gpu {
    /// Runs a compute shader, with one descriptor for each of its resources in the order of their bindings.
    pub fn dispatch(&mut self, program: &Output, descriptors: &[Descriptor], workgroups: u32) -> Result<()> {
        let (layout, set) = self.bind(program, descriptors)?;
        let info = vk::ComputePipelineCreateInfo::default().stage(self.stages(program)?[0]).layout(layout);
        // SAFETY: the module and the layout live as long as the `Gpu`.
        let created = unsafe { self.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        let pipeline = self.own(created.map_err(|failure| failure.1)?[0], ash::Device::destroy_pipeline);
        // SAFETY: `commands` is recording, and the set was made for this pipeline's layout.
        self.run(|device, commands| unsafe {
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            device.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::COMPUTE, layout, 0, &[set], &[]);
            device.cmd_dispatch(commands, workgroups, 1, 1);
        })
    }

    /// Draws triangles of one `vec4` for each vertex on a clear square. Gives its pixels, row by row.
    pub fn draw(
        &mut self,
        program: &Output,
        descriptors: &[Descriptor],
        vertices: Buffer,
        size: u32,
    ) -> Result<Vec<[u8; 4]>> {
        let extent = vk::Extent2D { width: size, height: size };
        let shape = Shape::flat(extent);
        let (layout, set) = self.bind(program, descriptors)?;
        let pipeline = self.graphics_pipeline(program, layout, extent)?;
        let (image, view) = self.image(shape, vk::ImageUsageFlags::COLOR_ATTACHMENT)?;
        let pushed = self.push_constants.map(f32::to_ne_bytes);
        let pixels = self.buffer(&vec![0.0; (size * size) as usize])?;
        // SAFETY: `commands` is recording, and all the handles live as long as the `Gpu`.
        self.run(|device, commands| unsafe {
            let target = [vk::RenderingAttachmentInfo::default()
                .image_view(view)
                .image_layout(vk::ImageLayout::GENERAL)
                .load_op(vk::AttachmentLoadOp::CLEAR)];
            device.cmd_begin_rendering(
                commands,
                &vk::RenderingInfo::default().render_area(extent.into()).layer_count(1).color_attachments(&target),
            );
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
            device.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::GRAPHICS, layout, 0, &[set], &[]);
            device.cmd_push_constants(commands, layout, vk::ShaderStageFlags::ALL, 0, pushed.as_flattened());
            device.cmd_bind_vertex_buffers(commands, 0, &[vertices.handle], &[0]);
            device.cmd_draw(commands, vertices.floats as u32 / 4, 1, 0, 0);
            device.cmd_end_rendering(commands);
        })?;
        // SAFETY: `commands` is recording, and the buffer has room for every pixel.
        self.run(|device, commands| unsafe {
            device.cmd_copy_image_to_buffer(commands, image, vk::ImageLayout::GENERAL, pixels.handle, &shape.copies());
        })?;
        Ok(self.read(pixels)?.into_iter().map(f32::to_ne_bytes).collect())
    }

    fn stages(&mut self, program: &Output) -> Result<Vec<vk::PipelineShaderStageCreateInfo<'static>>> {
        let stage = |module: &glissa::Module| {
            let optimized = self.optimization.map(|goal| Compiler::new().optimize(module, goal)).transpose()?;
            let module = optimized.as_ref().unwrap_or(module);
            // SAFETY: the words are a whole SPIR-V module.
            let created = unsafe {
                self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(module.words()), None)?
            };
            let flag = match module.stage() {
                Some(Stage::Vertex) => vk::ShaderStageFlags::VERTEX,
                Some(Stage::Fragment) => vk::ShaderStageFlags::FRAGMENT,
                Some(Stage::Compute) => vk::ShaderStageFlags::COMPUTE,
                _ => return Err("only vertex, fragment and compute shaders can be run".into()),
            };
            let module = self.own(created, ash::Device::destroy_shader_module);
            Ok(vk::PipelineShaderStageCreateInfo::default().stage(flag).module(module).name(c"main"))
        };
        program.modules().iter().map(stage).collect()
    }

    fn bind(
        &mut self,
        program: &Output,
        descriptors: &[Descriptor],
    ) -> Result<(vk::PipelineLayout, vk::DescriptorSet)> {
        use vk::DescriptorType as Type;
        let kinds = [
            Type::UNIFORM_BUFFER,
            Type::STORAGE_BUFFER,
            Type::COMBINED_IMAGE_SAMPLER,
            Type::SAMPLED_IMAGE,
            Type::SAMPLER,
        ];
        let describe = |resource: &glissa::reflect::Resource| {
            let kind = match resource.kind {
                DescriptorKind::StorageBuffer => Type::STORAGE_BUFFER,
                DescriptorKind::CombinedImageSampler => Type::COMBINED_IMAGE_SAMPLER,
                DescriptorKind::SampledImage => Type::SAMPLED_IMAGE,
                DescriptorKind::Sampler => Type::SAMPLER,
                _ => Type::UNIFORM_BUFFER,
            };
            vk::DescriptorSetLayoutBinding::default()
                .binding(resource.binding)
                .descriptor_type(kind)
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::ALL)
        };
        let bindings: Vec<_> = program.reflection().resources.iter().map(describe).collect();
        if bindings.len() != descriptors.len() {
            return Err(format!("the program needs {} descriptors", bindings.len()).into());
        }
        // SAFETY: the layouts and the set are all made from the same bindings.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let sets = [self.own(
                self.device.create_descriptor_set_layout(&info, None)?,
                ash::Device::destroy_descriptor_set_layout,
            )];
            let sizes = kinds.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: bindings.len() as u32 + 1 });
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = self.own(self.device.create_descriptor_pool(&info, None)?, ash::Device::destroy_descriptor_pool);
            let set = self.device.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&sets),
            )?[0];
            bindings.iter().zip(descriptors).for_each(|(binding, &it)| self.write_descriptor(set, binding, it));
            let pushed = [vk::PushConstantRange::default()
                .stage_flags(vk::ShaderStageFlags::ALL)
                .size(size_of_val(&self.push_constants) as u32)];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&pushed);
            let layout = self.device.create_pipeline_layout(&info, None)?;
            Ok((self.own(layout, ash::Device::destroy_pipeline_layout), set))
        }
    }

    fn write_descriptor(&self, set: vk::DescriptorSet, binding: &vk::DescriptorSetLayoutBinding, to: Descriptor) {
        let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding.binding);
        let write = write.descriptor_type(binding.descriptor_type);
        let (range, image);
        let write = match to {
            Descriptor::Buffer(buffer) => {
                range = [vk::DescriptorBufferInfo::default().buffer(buffer.handle).range(vk::WHOLE_SIZE)];
                write.buffer_info(&range)
            }
            Descriptor::Texture(Texture(info)) => {
                image = [info];
                write.image_info(&image)
            }
        };
        // SAFETY: the set is not in use yet, and what `write` points to is still alive.
        unsafe { self.device.update_descriptor_sets(&[write], &[]) }
    }

    fn graphics_pipeline(
        &mut self,
        program: &Output,
        layout: vk::PipelineLayout,
        extent: vk::Extent2D,
    ) -> Result<vk::Pipeline> {
        let stages = self.stages(program)?;
        let location = program.reflection().stages[0]
            .inputs
            .first()
            .and_then(|input| input.location)
            .ok_or("the vertex shader has no input")?;
        let bindings = [vk::VertexInputBindingDescription::default().stride(16)];
        let attributes =
            [vk::VertexInputAttributeDescription::default().location(location).format(vk::Format::R32G32B32A32_SFLOAT)];
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let (viewports, scissors) = (
            [vk::Viewport::default().width(extent.width as f32).height(extent.height as f32).max_depth(1.0)],
            [extent.into()],
        );
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let multisample =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let writes = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes);
        let mut rendering = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[FORMAT]);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .color_blend_state(&blend)
            .layout(layout)
            .push_next(&mut rendering);
        // SAFETY: all that `info` points to lives until the end of this function.
        let created = unsafe { self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
        Ok(self.own(created.map_err(|failure| failure.1)?[0], ash::Device::destroy_pipeline))
    }
}
