diagnostic(off, derivative_uniformity);

struct Surface {
    uv: vec3f,
    layer: i32,
    turn: mat2x2f,
}

struct Push {
    weights: array<f32, 2>,
}

struct Input {
    @builtin(front_facing) front_facing: bool,
    @location(0) surface_uv: vec3f,
    @location(1) @interpolate(flat) surface_layer: i32,
    @location(2) @interpolate(linear, centroid) surface_turn_0: vec2f,
    @location(3) @interpolate(linear, centroid) surface_turn_1: vec2f,
    @builtin(position) gl_FragCoord: vec4f,
    @builtin(sample_index) sample_index: u32,
}

struct Output {
    @location(0) color_0: vec4f,
    @location(1) color_1: vec4f,
    @builtin(sample_mask) sample_mask: u32,
    @builtin(frag_depth) frag_depth: f32,
}

@group(0) @binding(0) var albedo: texture_2d<f32>;
@group(0) @binding(500) var albedo_sampler: sampler;
@group(0) @binding(499) var<storage, read> push: Push;
@group(0) @binding(1) var cascades: texture_depth_2d_array;
@group(0) @binding(501) var cascades_sampler: sampler_comparison;
@group(0) @binding(2) var sky: texture_cube<f32>;
@group(0) @binding(3) var smooth_sampler: sampler;
@group(0) @binding(6) var below: texture_2d<f32>;
@group(0) @binding(4) var ids: texture_multisampled_2d<u32>;
@group(0) @binding(504) var ids_sampler: sampler;
@group(0) @binding(5) var marks: texture_storage_2d_array<rgba8unorm, write>;

var<private> gl_FrontFacing: bool;
var<private> surface: Surface;
var<private> color: array<vec4f, 2>;
var<private> gl_FragCoord: vec4f;
var<private> gl_SampleID: i32;
var<private> gl_SampleMask: array<i32, 1>;
var<private> gl_FragDepth: f32;

fn blur(image: texture_2d<f32>, image_sampler: sampler, at: vec2f) -> vec4f {
    return textureSampleBias(image, image_sampler, at, 0.5, vec2i(1, -1)) + textureGather(2, image, image_sampler, at);
}

fn main_body() {
    if !gl_FrontFacing {
        discard;
    }
    color[0] = blur(albedo, albedo_sampler, surface.turn * surface.uv.xy) + textureSample(albedo, albedo_sampler, surface.uv.xy / surface.uv.z) * push.weights[1];
    let t = vec4f(surface.uv.xy, f32(surface.layer), 0.5);
    color[0] *= (textureSampleCompare(cascades, cascades_sampler, t.xy, i32(round(t.z)), t.w) + f32(vec3i(vec3u(textureDimensions(cascades, 0), textureNumLayers(cascades))).z));
    color[1] = textureSampleGrad(sky, smooth_sampler, surface.uv, dpdx(surface.uv), vec3f(0.0)) + textureLoad(below, vec2i(gl_FragCoord.xy), 0);
    color[1] += vec4f(textureLoad(ids, vec2i(1), gl_SampleID) + vec4u(u32(i32(textureNumLevels(sky)))));
    let t_1 = vec3i(1, 2, surface.layer);
    textureStore(marks, t_1.xy, t_1.z, color[1]);
    gl_SampleMask[0] = 1;
    gl_FragDepth = 0.5;
}

@fragment
fn main(input: Input) -> Output {
    gl_FrontFacing = input.front_facing;
    surface.uv = input.surface_uv;
    surface.layer = input.surface_layer;
    surface.turn[0] = input.surface_turn_0;
    surface.turn[1] = input.surface_turn_1;
    gl_FragCoord = input.gl_FragCoord;
    gl_SampleID = i32(input.sample_index);
    main_body();
    return Output(color[0], color[1], u32(gl_SampleMask[0]), gl_FragDepth);
}
