#version 450
layout(binding = 0) uniform sampler2D map;
layout(binding = 1) uniform sampler2DArray layers;
layout(binding = 2) uniform sampler3D volume;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy) / 8;
    color.r = texelFetch(map, at, 1).r;
    color.g = texelFetchOffset(map, at, 0, ivec2(4, 1)).g;
    color.b = texelFetchOffset(layers, ivec3(at, at.x % 3), 0, ivec2(2, 0)).b;
    color.a = texelFetch(volume, ivec3(at.x, at.y / 2, at.y), 1).a;
}
