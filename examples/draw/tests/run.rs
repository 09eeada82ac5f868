//! Runs compiled shaders, and checks what they compute.

use draw::Gpu;
use glissa::{Compiler, Source, Stage, Switch};

/// One triangle that covers the whole picture.
const COVER: [f32; 12] = [-1.0, -1.0, 0.0, 1.0, 3.0, -1.0, 0.0, 1.0, -1.0, 3.0, 0.0, 1.0];

/// The four pixels of a 2 by 2 picture.
fn draw(compiler: &Compiler, vertex: &str, fragment: &str, uniforms: &[&[f32]]) -> Vec<[u8; 4]> {
    let sources =
        [Source::new("test.vert", Stage::Vertex, vertex), Source::new("test.frag", Stage::Fragment, fragment)];
    let program = compiler.link(&sources).unwrap();
    let mut gpu = Gpu::new().unwrap();
    let buffers: Vec<_> = uniforms.iter().map(|contents| gpu.buffer(contents).unwrap()).collect();
    let vertices = gpu.buffer(&COVER).unwrap();
    gpu.draw(&program, &buffers, vertices, 2).unwrap()
}

#[test]
fn a_compute_shader_fills_its_buffer() {
    let main = "#version 450
        layout(local_size_x = 4) in;
        layout(binding = 3) buffer Data { float values[]; };
        struct Walk { int steps; int peak; };
        Walk collatz(int n);
        void main() {
            uint i = gl_GlobalInvocationID.x;
            Walk walk = collatz(int(values[i]));
            switch (i) {
                case 0: values[i] = (mat2(1, 2, 3, 4) * vec2(walk.steps, 1)).y; break;
                case 1: walk.peak++;
                default: values[i] = walk.steps * 1000 + walk.peak;
            }
        }";
    let library = "#version 450
        struct Walk { int steps; int peak; };
        Walk collatz(int n) {
            Walk walk = Walk(0, n);
            for (; n != 1; walk.steps++) walk.peak = max(walk.peak, n = n % 2 == 0 ? n / 2 : 3 * n + 1);
            return walk;
        }";
    let sources =
        [Source::new("main.comp", Stage::Compute, main), Source::new("collatz.comp", Stage::Compute, library)];
    let program = Compiler::new().link(&sources).unwrap();
    let mut gpu = Gpu::new().unwrap();
    let buffer = gpu.buffer(&[3.0, 6.0, 7.0, 1.0]).unwrap();
    gpu.dispatch(&program, &[buffer], 1).unwrap();
    assert_eq!(gpu.read(buffer).unwrap(), [18.0, 8017.0, 16052.0, 1.0]);
}

#[test]
fn fragments_are_shaded_and_discarded() {
    let vertex = "#version 450
        layout(location = 2) in vec4 position;
        layout(location = 0) out vec2 place;
        void main() { place = position.xy; gl_Position = position; }";
    let fragment = "#version 450
        layout(binding = 1) uniform Paint { float red; vec2 rest; };
        layout(location = 0) in vec2 place;
        layout(location = 0) out vec4 color;
        void main() {
            if (all(greaterThan(place, vec2(0)))) discard;
            color = vec4(red, step(0.0, place) * rest, 1);
        }";
    let pixels = draw(&Compiler::new(), vertex, fragment, &[&[0.2, 9.0, 0.4, 0.6]]);
    assert_eq!(pixels, [[51, 0, 0, 255], [51, 102, 0, 255], [51, 0, 153, 255], [0; 4]]);
}

#[test]
fn legacy_stages_agree_on_their_uniforms_and_varyings() {
    let vertex = "#version 110
        attribute vec4 position;
        uniform float red;
        varying vec2 place;
        varying float shade;
        void main() { place = position.xy; shade = red; gl_Position = position; }";
    let fragment = "#version 110
        uniform vec2 rest;
        varying float shade;
        varying vec2 place;
        void main() { gl_FragColor = vec4(shade, step(0.0, place) * rest, 1.0); }";
    let pixels = draw(&Compiler::new().enable(Switch::Legacy), vertex, fragment, &[&[0.2, 9.0, 0.4, 0.6]]);
    assert_eq!(pixels, [[51, 0, 0, 255], [51, 102, 0, 255], [51, 0, 153, 255], [51, 102, 153, 255]]);
}
