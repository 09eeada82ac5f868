//! Runs glissa's WGSL on wgpu.

use draw_with_wgpu::{Gpu, SIZE};
use wgpu::BufferUsages;

/// As `julia.frag` computes it.
fn steps_to_escape(mut z: [f32; 2], seed: [f32; 2]) -> u8 {
    let mut steps = 0;
    while steps < 32 && z[0] * z[0] + z[1] * z[1] < 4.0 {
        z = [z[0] * z[0] - z[1] * z[1] + seed[0], 2.0 * z[0] * z[1] + seed[1]];
        steps += 1;
    }
    steps
}

#[test]
fn each_pixel_has_the_colour_of_its_steps() {
    let (seed, zoom) = ([-0.8, 0.156], 1.6);
    let palette = std::array::from_fn(|step| [step as u8, 200, 100, 255]);
    let pixels = Gpu::new(wgpu::Features::empty()).unwrap().draw_julia_set(seed, zoom, &palette).unwrap();
    let mut wrong = 0;
    for (index, pixel) in (0..).zip(pixels.chunks(4)) {
        let [x, y] = [index % SIZE, index / SIZE].map(|it| ((it as f32 + 0.5) / SIZE as f32 * 2.0 - 1.0) * zoom);
        let expected = palette.get(usize::from(steps_to_escape([x, -y], seed))).unwrap_or(&[0, 0, 0, 255]);
        wrong += u32::from(pixel != expected);
    }
    // A point on the border between two colours may round either way.
    assert!(pixels.len() == (SIZE * SIZE * 4) as usize && wrong < SIZE, "{wrong} pixels are wrong");
}

#[test]
fn naga_refuses_the_glsl() {
    let parse = |text: &str| {
        wgpu::naga::front::glsl::Frontend::default().parse(&wgpu::naga::ShaderStage::Fragment.into(), text).map(drop)
    };
    assert!(parse("#version 450\nlayout(location = 0) out vec4 color;\nvoid main() { color = vec4(1); }").is_ok());
    assert!(parse(include_str!("../shaders/julia.frag")).is_err());
}

/// The bits of a small whole number as a 16-bit float.
fn half(number: u16) -> u16 {
    let Some(exponent) = number.checked_ilog2() else { return 0 };
    (exponent as u16 + 15) << 10 | (number << (10 - exponent)) & 0x3ff
}

#[test]
fn floats_of_16_bits_have_their_layouts_and_values() {
    let gpu = Gpu::new(wgpu::Features::SHADER_F16).unwrap();
    let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &gpu.module(glissa_macros::include_glsl_as_wgsl!("tests/halves.comp")),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let numbers: Vec<u8> = (0..128).flat_map(|index| half(index).to_le_bytes()).collect();
    let data = gpu.buffer(&numbers, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let given = gpu.buffer(&numbers, BufferUsages::UNIFORM);
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[(0, data.as_entire_binding()), (1, given.as_entire_binding())].map(entry),
    });
    let mut commands = gpu.device.create_command_encoder(&Default::default());
    let mut pass = commands.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    let result = gpu.buffer(&[0; 21 * 4], BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    commands.copy_buffer_to_buffer(&data, 64, &result, 0, result.size());
    let bytes = gpu.finish(commands, &result).unwrap();

    let found: Vec<f32> = bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)).collect();
    let (read, computed) = found.split_at(12);
    assert_eq!(read, [3.0, 1.0, 7.0, 9.0, 34.0, 37.0, 16.0, 8.0, 24.0, 25.0, 51.0, 6.0]);
    assert_eq!(computed, [1.0, 1.25, 0.25, 2.0, -1.5, 1.0, 4.0, 1.0, 20.0]);
}
