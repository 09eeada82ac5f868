//! Draws a Julia set. The shaders are GLSL, and become WGSL when this crate is compiled.

use glissa_macros::include_glsl_as_wgsl;
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use wgpu::{BindingResource, BufferUsages, TextureUsages};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The width and the height of the picture.
pub const SIZE: u32 = 256;

const VERTEX: &str = include_glsl_as_wgsl!("shaders/cover.vert");
const FRAGMENT: &str = include_glsl_as_wgsl!("shaders/julia.frag");
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// The bindings that glissa adds: for the push constants, and for the sampler of the combined sampler at binding 0.
const PUSH_CONSTANT_BINDING: u32 = 499;
const SAMPLER_BINDING: u32 = 500;

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub fn new(required_features: wgpu::Features) -> Result<Gpu> {
        let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
        let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        Ok(Gpu { device, queue })
    }

    pub fn module(&self, wgsl: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    pub fn buffer(&self, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    }

    /// Runs the commands, and gives the bytes that they leave in a buffer.
    pub fn finish(&self, commands: wgpu::CommandEncoder, result: &wgpu::Buffer) -> Result<Vec<u8>> {
        self.queue.submit([commands.finish()]);
        let (sender, mapped) = std::sync::mpsc::channel();
        result.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        mapped.recv()??;
        Ok(result.get_mapped_range(..)?.to_vec())
    }

    /// The pixels, row by row, as RGBA. A pixel has the colour of the step at which its point escapes.
    pub fn draw_julia_set(&self, seed: [f32; 2], zoom: f32, palette: &[[u8; 4]; 32]) -> Result<Vec<u8>> {
        let pipeline = self.pipeline();
        let palette = self.device.create_texture_with_data(
            &self.queue,
            &texture_of(palette.len() as u32, 1, TextureUsages::TEXTURE_BINDING),
            TextureDataOrder::default(),
            palette.as_flattened(),
        );
        let palette = palette.create_view(&Default::default());
        let sampler = self.device.create_sampler(&Default::default());
        // WGSL rounds the size of the block up to 16 bytes.
        let view = [seed[0], seed[1], zoom, 0.0].map(f32::to_le_bytes);
        let view = self.buffer(view.as_flattened(), BufferUsages::UNIFORM);
        let resources = [
            (0, BindingResource::TextureView(&palette)),
            (SAMPLER_BINDING, BindingResource::Sampler(&sampler)),
            (PUSH_CONSTANT_BINDING, view.as_entire_binding()),
        ];
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
        });
        self.draw(&pipeline, &group)
    }

    fn pipeline(&self) -> wgpu::RenderPipeline {
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module: &self.module(VERTEX),
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: &self.module(FRAGMENT),
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(FORMAT.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    fn draw(&self, pipeline: &wgpu::RenderPipeline, group: &wgpu::BindGroup) -> Result<Vec<u8>> {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let target = self.device.create_texture(&texture_of(SIZE, SIZE, usage));
        let mut commands = self.device.create_command_encoder(&Default::default());
        let attachment = wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store },
        };
        let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        let mut pass = commands.begin_render_pass(&descriptor);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, group, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);

        let pixels = self.buffer(&vec![0; (SIZE * SIZE * 4) as usize], BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(SIZE * 4), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &pixels, layout };
        commands.copy_texture_to_buffer(target.as_image_copy(), destination, target.size());
        self.finish(commands, &pixels)
    }
}

fn texture_of(width: u32, height: u32, usage: TextureUsages) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}
