//! Images to draw on and to sample. Each is RGBA with 8 bits a channel, and stays in the general layout.

use ash::vk;

use crate::{Gpu, Result};

pub const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
const COLOR: vk::ImageAspectFlags = vk::ImageAspectFlags::COLOR;
const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

/// An image with a sampler that takes the nearest texel.
#[derive(Clone, Copy)]
pub struct Texture(pub(crate) vk::DescriptorImageInfo);

/// A copy between a buffer and all of an image.
pub fn whole(extent: vk::Extent2D) -> vk::BufferImageCopy {
    let layers = vk::ImageSubresourceLayers::default().aspect_mask(COLOR).layer_count(1);
    vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent.into())
}

impl Gpu {
    /// A texture that is one row of texels.
    pub fn texture(&mut self, row: &[[u8; 4]]) -> Result<Texture> {
        let extent = vk::Extent2D { width: row.len() as u32, height: 1 };
        let (image, image_view) = self.image(extent)?;
        let texels = self.buffer(&row.iter().copied().map(f32::from_ne_bytes).collect::<Vec<_>>())?;
        let image_layout = vk::ImageLayout::GENERAL;
        // SAFETY: `commands` is recording, and the buffer holds a texel for each of the image's.
        self.run(|device, commands| unsafe {
            device.cmd_copy_buffer_to_image(commands, texels.handle, image, image_layout, &[whole(extent)]);
        })?;
        // SAFETY: the default sampler is valid on any device.
        let sampler = unsafe { self.device.create_sampler(&Default::default(), None)? };
        let sampler = self.own(sampler, ash::Device::destroy_sampler);
        Ok(Texture(vk::DescriptorImageInfo { sampler, image_view, image_layout }))
    }

    pub(crate) fn image(&mut self, extent: vk::Extent2D) -> Result<(vk::Image, vk::ImageView)> {
        use vk::ImageUsageFlags as Usage;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(extent.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(Usage::COLOR_ATTACHMENT | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        // SAFETY: the image gets memory that meets its requirements before it is used.
        unsafe {
            let image = self.own(self.device.create_image(&info, None)?, ash::Device::destroy_image);
            let memory = self.allocate(self.device.get_image_memory_requirements(image), Default::default())?;
            self.device.bind_image_memory(image, memory, 0)?;
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(FORMAT)
                .subresource_range(WHOLE_IMAGE);
            self.run(|device, commands| {
                let barrier = [vk::ImageMemoryBarrier2::default()
                    .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
                    .new_layout(vk::ImageLayout::GENERAL)
                    .image(image)
                    .subresource_range(WHOLE_IMAGE)];
                device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&barrier));
            })?;
            Ok((image, self.own(self.device.create_image_view(&info, None)?, ash::Device::destroy_image_view)))
        }
    }
}
