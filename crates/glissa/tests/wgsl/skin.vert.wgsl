struct Padded_vec2f {
    @size(16) value: vec2f,
}

struct Bone {
    place: array<Padded_vec2f, 3>,
    weight: f32,
}

struct Padded_Bone {
    @size(64) value: Bone,
}

struct Padded_f32 {
    @size(16) value: f32,
}

struct Skeleton {
    view: array<vec4f, 4>,
    bones: array<Padded_Bone, 8>,
    scales: array<Padded_f32, 8>,
}

struct Input {
    @location(0) position: vec3f,
    @location(1) turn_0: vec2f,
    @location(2) turn_1: vec2f,
    @builtin(instance_index) instance_index: u32,
}

struct Output {
    @location(0) trail_0: vec2f,
    @location(1) trail_1: vec2f,
    @location(2) @interpolate(flat) instance: i32,
    @builtin(position) @invariant position: vec4f,
}

@group(1) @binding(0) var<uniform> skeleton: Skeleton;

var<private> position: vec3f;
var<private> turn: mat2x2f;
var<private> trail: array<vec2f, 2>;
var<private> gl_InstanceIndex: i32;
var<private> instance: i32;
var<private> gl_Position: vec4f;
var<private> gl_PointSize: f32; // WebGPU draws each point one pixel wide.

fn main_body() {
    var sum = vec2f(0.0);
    for (var i = 0; i < 8 && skeleton.bones[i].value.weight > 0.0; i++) {
        sum += mat3x2f(skeleton.bones[i].value.place[0].value, skeleton.bones[i].value.place[1].value, skeleton.bones[i].value.place[2].value) * position * skeleton.scales[i].value;
    }
    trail = array<vec2f, 2>(sum, turn * sum);
    instance = gl_InstanceIndex;
    gl_Position = mat4x4f(vec4f(skeleton.view[0].x, skeleton.view[1].x, skeleton.view[2].x, skeleton.view[3].x), vec4f(skeleton.view[0].y, skeleton.view[1].y, skeleton.view[2].y, skeleton.view[3].y), vec4f(skeleton.view[0].z, skeleton.view[1].z, skeleton.view[2].z, skeleton.view[3].z), vec4f(skeleton.view[0].w, skeleton.view[1].w, skeleton.view[2].w, skeleton.view[3].w)) * vec4f(sum, position.z, 1.0);
    gl_PointSize = 4.0;
}

@vertex
fn main(input: Input) -> Output {
    position = input.position;
    turn[0] = input.turn_0;
    turn[1] = input.turn_1;
    gl_InstanceIndex = i32(input.instance_index);
    main_body();
    return Output(trail[0], trail[1], instance, gl_Position);
}
