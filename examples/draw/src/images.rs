//! Images to draw on and to sample. Each stays in the general layout.

use ash::vk;

use crate::{Gpu, Result};

pub const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

/// An image with a sampler that takes the nearest texel of the nearest level, and repeats.
#[derive(Clone, Copy)]
pub struct Texture(pub(crate) vk::DescriptorImageInfo);

/// The kind and the size of an image. Its format is `D16_UNORM`, or has four bytes for a texel.
#[derive(Clone, Copy)]
pub struct Shape {
    pub view: vk::ImageViewType,
    pub format: vk::Format,
    pub extent: vk::Extent3D,
    pub layers: u32,
    pub levels: u32,
}

impl Shape {
    pub fn flat(extent: vk::Extent2D) -> Shape {
        Shape { view: vk::ImageViewType::TYPE_2D, format: FORMAT, extent: extent.into(), layers: 1, levels: 1 }
    }

    fn is_depth(self) -> bool {
        self.format == vk::Format::D16_UNORM
    }

    fn aspect(self) -> vk::ImageAspectFlags {
        if self.is_depth() { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
    }

    /// The copies between the image and a buffer that has its levels one after the other.
    pub(crate) fn copies(self) -> Vec<vk::BufferImageCopy> {
        let texel_bytes = if self.is_depth() { 2 } else { 4 };
        let mut copies = Vec::new();
        let mut offset = 0;
        for level in 0..self.levels {
            let vk::Extent3D { width, height, depth } = self.extent;
            let [width, height, depth] = [width, height, depth].map(|size| (size >> level).max(1));
            let layers = vk::ImageSubresourceLayers::default().aspect_mask(self.aspect());
            let copy = vk::BufferImageCopy::default()
                .buffer_offset(offset)
                .image_subresource(layers.mip_level(level).layer_count(self.layers))
                .image_extent(vk::Extent3D { width, height, depth });
            copies.push(copy);
            offset += u64::from(width * height * depth * self.layers * texel_bytes);
        }
        copies
    }
}

impl Gpu {
    /// A texture that is one row of texels.
    pub fn texture(&mut self, row: &[[u8; 4]]) -> Result<Texture> {
        self.shaped_texture(Shape::flat(vk::Extent2D { width: row.len() as u32, height: 1 }), row)
    }

    /// `words` must fill all levels. The sampler of a depth texture compares by `<`.
    pub fn shaped_texture(&mut self, shape: Shape, words: &[[u8; 4]]) -> Result<Texture> {
        let (image, image_view) = self.image(shape, vk::ImageUsageFlags::SAMPLED)?;
        let texels = self.buffer(&words.iter().copied().map(f32::from_ne_bytes).collect::<Vec<_>>())?;
        let image_layout = vk::ImageLayout::GENERAL;
        // SAFETY: `commands` is recording, and the buffer holds a texel for each of the image's.
        self.run(|device, commands| unsafe {
            device.cmd_copy_buffer_to_image(commands, texels.handle, image, image_layout, &shape.copies());
        })?;
        let info = vk::SamplerCreateInfo::default()
            .max_lod(vk::LOD_CLAMP_NONE)
            .compare_enable(shape.is_depth())
            .compare_op(vk::CompareOp::LESS);
        // SAFETY: such a sampler is valid on any device.
        let sampler = unsafe { self.device.create_sampler(&info, None)? };
        let sampler = self.own(sampler, ash::Device::destroy_sampler);
        Ok(Texture(vk::DescriptorImageInfo { sampler, image_view, image_layout }))
    }

    pub(crate) fn image(&mut self, shape: Shape, usage: vk::ImageUsageFlags) -> Result<(vk::Image, vk::ImageView)> {
        use vk::ImageViewType as View;
        let (image_type, flags) = match shape.view {
            View::TYPE_1D => (vk::ImageType::TYPE_1D, Default::default()),
            View::TYPE_3D => (vk::ImageType::TYPE_3D, Default::default()),
            View::CUBE | View::CUBE_ARRAY => (vk::ImageType::TYPE_2D, vk::ImageCreateFlags::CUBE_COMPATIBLE),
            _ => (vk::ImageType::TYPE_2D, Default::default()),
        };
        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(image_type)
            .format(shape.format)
            .extent(shape.extent)
            .mip_levels(shape.levels)
            .array_layers(shape.layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(shape.aspect())
            .level_count(shape.levels)
            .layer_count(shape.layers);
        // SAFETY: the image gets memory that meets its requirements before it is used.
        unsafe {
            let image = self.own(self.device.create_image(&info, None)?, ash::Device::destroy_image);
            let memory = self.allocate(self.device.get_image_memory_requirements(image), Default::default())?;
            self.device.bind_image_memory(image, memory, 0)?;
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(shape.view)
                .format(shape.format)
                .subresource_range(whole);
            self.run(|device, commands| {
                let barrier = [vk::ImageMemoryBarrier2::default()
                    .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
                    .new_layout(vk::ImageLayout::GENERAL)
                    .image(image)
                    .subresource_range(whole)];
                device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&barrier));
            })?;
            Ok((image, self.own(self.device.create_image_view(&info, None)?, ash::Device::destroy_image_view)))
        }
    }
}
