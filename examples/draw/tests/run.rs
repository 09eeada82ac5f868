//! Runs compiled shaders, and checks what they compute.

use draw::{Descriptor, Gpu};
use glissa::{Compiler, Source, Stage, Switch};

/// One triangle that covers the whole picture.
const COVER: [f32; 12] = [-1.0, -1.0, 0.0, 1.0, 3.0, -1.0, 0.0, 1.0, -1.0, 3.0, 0.0, 1.0];

const STRIPES: [[u8; 4]; 2] = [[10, 20, 30, 255], [200, 100, 0, 255]];

/// The four pixels of a 2 by 2 picture. The resources are `uniforms`, and then perhaps a texture of `STRIPES`.
fn draw(compiler: &Compiler, vertex: &str, fragment: &str, uniforms: &[&[f32]]) -> Vec<[u8; 4]> {
    let sources =
        [Source::new("test.vert", Stage::Vertex, vertex), Source::new("test.frag", Stage::Fragment, fragment)];
    let program = compiler.link(&sources).unwrap();
    let mut gpu = Gpu::new().unwrap();
    let mut descriptors: Vec<_> = uniforms.iter().map(|it| Descriptor::Buffer(gpu.buffer(it).unwrap())).collect();
    descriptors.resize(program.reflection().resources.len(), Descriptor::Texture(gpu.texture(&STRIPES).unwrap()));
    let vertices = gpu.buffer(&COVER).unwrap();
    gpu.draw(&program, &descriptors, vertices, 2).unwrap()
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
    gpu.dispatch(&program, &[Descriptor::Buffer(buffer)], 1).unwrap();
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

#[test]
fn essl_100_samples_a_texture_from_a_structure() {
    let vertex = "attribute vec4 position; varying vec3 uvq;
        void main() { uvq = vec3(position.xy + 1.0, 2.0); gl_Position = position; }";
    let fragment = "precision mediump float;
        struct Layer { float gain; sampler2D map; };
        uniform Layer layer; varying vec3 uvq;
        vec4 shade(Layer it) { return texture2DProj(it.map, uvq) * (gl_FragCoord.y < 1.0 ? 1.0 : it.gain); }
        void main() { gl_FragData[0] = shade(layer); }";
    let pixels = draw(&Compiler::new().enable(Switch::Legacy), vertex, fragment, &[&[0.2, 0.0, 0.0, 0.0]]);
    assert_eq!(pixels, [STRIPES[0], STRIPES[1], [2, 4, 6, 51], [40, 20, 0, 51]]);
}

#[test]
fn fixed_function_variables_carry_their_values() {
    let vertex = "#version 120
        void main() {
            gl_Position = ftransform();
            gl_FrontColor = vec4(0.2, 0, 0, 1);
            gl_TexCoord[1] = gl_Vertex * 0.5 + 0.5;
        }";
    let fragment = "#version 120
        uniform sampler2D map;
        void main() { gl_FragColor = gl_Color + texture2D(map, gl_TexCoord[1].st).g * vec4(0, 1, 0, 0); }";
    let mirror = [-1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0];
    let pixels = draw(&Compiler::new().enable(Switch::Legacy), vertex, fragment, &[&mirror]);
    assert_eq!(pixels, [[51, 100, 0, 255], [51, 20, 0, 255], [51, 100, 0, 255], [51, 20, 0, 255]]);
}

#[test]
fn inverting_y_turns_the_picture_over() {
    let fragment = "#version 450
        layout(location = 0) in float y; layout(location = 0) out vec4 color;
        void main() { color = vec4(step(0.0, y)); }";
    for body in ["gl_Position = position; y = position.y;", "gl_Position = position; y = gl_Position.y;"] {
        let vertex = format!(
            "#version 450\nlayout(location = 0) in vec4 position; layout(location = 0) out float y; void main() {{ {body} }}"
        );
        let pixels = draw(&Compiler::new().enable(Switch::InvertY), &vertex, fragment, &[]);
        assert_eq!(pixels, [[255; 4], [255; 4], [0; 4], [0; 4]]);
    }
}

#[test]
fn relaxed_counters_count_in_a_buffer() {
    let shader = "#version 460
        layout(local_size_x = 8) in;
        uniform float limit;
        layout(binding = 1) uniform atomic_uint below, rest;
        void main() { if (gl_LocalInvocationIndex < limit) atomicCounterIncrement(below); else atomicCounterAdd(rest, 10); }";
    let compiler = Compiler::new().enable(Switch::RelaxedVulkan).default_uniform_block("Globals", 0, 0);
    let program = compiler.compile(&Source::new("count.comp", Stage::Compute, shader)).unwrap();
    let mut gpu = Gpu::new().unwrap();
    let buffers = [gpu.buffer(&[3.0]).unwrap(), gpu.buffer(&[0.0, 0.0]).unwrap()];
    gpu.dispatch(&program, &buffers.map(Descriptor::Buffer), 1).unwrap();
    assert_eq!(gpu.read(buffers[1]).unwrap().into_iter().map(f32::to_bits).collect::<Vec<_>>(), [3, 50]);
}
