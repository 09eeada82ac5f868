//! `cargo run --example pictures -- VERTEX FRAGMENT…` draws with each fragment shader, and prints its pixels for
//! `pictures.mjs`. The textures are noise, so that a wrong texel, layer or level has a wrong colour.

use std::error::Error;

use ash::vk;
use draw::{Descriptor, Gpu, Shape};
use glissa::reflect::{DescriptorKind, Resource};
use glissa::{Compiler, Source};

const PICTURE_SIZE: u32 = 32;
const TEXTURE_SIZE: u32 = 8;
const LEVELS: u32 = 3;
/// Enough for any of the textures.
const WORDS: u32 = 2048;
/// One triangle that covers the whole picture.
const COVER: [f32; 12] = [-1.0, -1.0, 0.0, 1.0, 3.0, -1.0, 0.0, 1.0, -1.0, 3.0, 0.0, 1.0];

fn noise(binding: u32) -> Vec<[u8; 4]> {
    let scramble = |number: u32| (number ^ number >> 15).wrapping_mul(0x9e37_79b9);
    (0..WORDS).map(|index| scramble(scramble(binding * WORDS + index + 1)).to_le_bytes()).collect()
}

/// What buffers and push constants hold.
fn ramp<const N: usize>() -> [f32; N] {
    std::array::from_fn(|index| index as f32 / 32.0)
}

/// A type such as `texture2D` does not tell whether it holds depths, so the name does.
fn shape_of(resource: &Resource) -> Shape {
    use vk::ImageViewType as View;
    let has = |word| resource.type_name.contains(word);
    let (view, height, depth, layers) = match () {
        _ if has("1D") => (View::TYPE_1D, 1, 1, 1),
        _ if has("2DArray") => (View::TYPE_2D_ARRAY, TEXTURE_SIZE / 2, 1, 3),
        _ if has("3D") => (View::TYPE_3D, TEXTURE_SIZE / 2, TEXTURE_SIZE, 1),
        _ if has("CubeArray") => (View::CUBE_ARRAY, TEXTURE_SIZE, 1, 12),
        _ if has("Cube") => (View::CUBE, TEXTURE_SIZE, 1, 6),
        _ => (View::TYPE_2D, TEXTURE_SIZE, 1, 1),
    };
    let format = match resource.type_name.chars().next() {
        _ if resource.name.starts_with("depth") => vk::Format::D16_UNORM,
        Some('u') => vk::Format::R8G8B8A8_UINT,
        Some('i') => vk::Format::R8G8B8A8_SINT,
        _ => vk::Format::R8G8B8A8_UNORM,
    };
    // WebGPU's 1D textures have one level.
    let levels = if view == View::TYPE_1D { 1 } else { LEVELS };
    Shape { view, format, extent: vk::Extent3D { width: TEXTURE_SIZE, height, depth }, layers, levels }
}

fn picture(vertex: &str, fragment: &str) -> Result<Vec<[u8; 4]>, Box<dyn Error>> {
    let program = Compiler::new().link(&[Source::from_file(vertex)?, Source::from_file(fragment)?])?;
    let mut gpu = Gpu::new()?;
    gpu.push_constants = ramp();
    let mut descriptors = Vec::new();
    for resource in &program.reflection().resources {
        descriptors.push(match resource.kind {
            DescriptorKind::UniformBuffer => Descriptor::Buffer(gpu.buffer(&ramp::<64>())?),
            _ => Descriptor::Texture(gpu.shaped_texture(shape_of(resource), &noise(resource.binding))?),
        });
    }
    let vertices = gpu.buffer(&COVER)?;
    gpu.draw(&program, &descriptors, vertices, PICTURE_SIZE)
}

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<String> = std::env::args().skip(1).collect();
    let (vertex, fragments) = paths.split_first().ok_or("usage: pictures VERTEX FRAGMENT…")?;
    for fragment in fragments {
        println!("{:?} {fragment}", picture(vertex, fragment)?.as_flattened());
    }
    Ok(())
}
