#version 450
layout(binding = 0) uniform sampler2D map;
layout(binding = 1) uniform sampler3D volume;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    float q = 1.0 + floor(uv.x * 4.0);
    color.r = textureProj(map, vec3(uv * q, q)).r;
    color.g = textureProjOffset(map, vec4(uv * q, 99.0, q), ivec2(2, 1)).g;
    color.b = textureProjLod(volume, vec4(uv, 0.4, 1.0) * q, 1.0).b;
    color.a = textureProjGrad(map, vec3(uv * q, q), vec2(0.25, 0), vec2(0, 0.25)).a;
}
