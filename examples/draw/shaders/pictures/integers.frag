#version 450
layout(binding = 0) uniform usampler2D counts;
layout(binding = 1) uniform isampler2D deltas;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    ivec2 at = ivec2(uv * 8.0);
    color.r = float(texelFetch(counts, at, 0).r) / 255.0;
    color.g = float(texelFetch(deltas, at / 2, 1).g + 128) / 255.0;
    color.ba = vec2(textureGather(counts, uv + 1.0 / 128.0, 2).xz) / 255.0;
}
