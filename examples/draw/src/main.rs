//! `cargo run -- picture.png` compiles the three shaders in `shaders/` and draws with them. A further `-O`
//! or `-Os` optimises them first.

use std::error::Error;
use std::fs::File;
use std::path::Path;

use draw::{Descriptor, Gpu};
use glissa::{Compiler, Optimization, Source};

const SIZE: u32 = 384;
const WORKGROUPS: u32 = 8;
const VERTICES: u32 = WORKGROUPS * 64 * 6;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).unwrap_or("ribbon.png".into());
    let shader = |name| Source::from_file(Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders").join(name));
    let compiler = Compiler::new();
    let compute = compiler.compile(&shader("ribbon.comp")?)?;
    let graphics = compiler.link(&[shader("ribbon.vert")?, shader("ribbon.frag")?])?;

    let mut gpu = Gpu::new()?;
    gpu.optimization = match std::env::args().nth(2).as_deref() {
        None => None,
        Some("-O") => Some(Optimization::Speed),
        Some("-Os") => Some(Optimization::Size),
        Some(other) => return Err(format!("`{other}` is not `-O` or `-Os`").into()),
    };
    let vertices = gpu.buffer(&[0.0; VERTICES as usize * 4])?;
    gpu.dispatch(&compute, &[Descriptor::Buffer(vertices)], WORKGROUPS)?;
    let pixels = gpu.draw(&graphics, &[], vertices, SIZE)?;

    let mut encoder = png::Encoder::new(File::create(&path)?, SIZE, SIZE);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(pixels.as_flattened())?;
    println!("wrote {path}");
    Ok(())
}
