#version 450
layout(binding = 0) uniform sampler3D volume;
layout(binding = 1) uniform sampler1D ramp;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec3 at = vec3(uv, uv.x);
    color.r = texture(volume, at).r;
    color.g = textureLodOffset(volume, at.zxy, 1.0, ivec3(1, 0, -1)).g;
    color.b = texture(ramp, uv.y).b;
    color.a = texelFetch(ramp, int(uv.x * float(textureSize(ramp, 0))), 0).a;
}
