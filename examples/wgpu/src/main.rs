//! `cargo run -- julia.ppm` draws the picture, and writes it as a portable pixmap.

use draw_with_wgpu::{Gpu, Result, SIZE};

fn main() -> Result<()> {
    let path = std::env::args().nth(1).unwrap_or("julia.ppm".into());
    let palette = std::array::from_fn(|step| [step * 8, step * step / 4, 96 + step * 2, 255].map(|it| it as u8));
    let pixels = Gpu::new(wgpu::Features::empty())?.draw_julia_set([-0.8, 0.156], 1.6, &palette)?;

    let mut file = format!("P6 {SIZE} {SIZE} 255\n").into_bytes();
    file.extend(pixels.chunks(4).flat_map(|pixel| &pixel[..3]));
    std::fs::write(&path, file)?;
    println!("wrote {path}");
    Ok(())
}
