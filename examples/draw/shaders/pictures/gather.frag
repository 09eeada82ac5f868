#version 450
layout(binding = 0) uniform sampler2D map;
layout(binding = 1) uniform sampler2DArray layers;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec2 at = uv + 1.0 / 128.0;
    if (uv.y < 0.25) color = textureGather(map, at);
    else if (uv.y < 0.5) color = textureGatherOffset(map, at, ivec2(-1, 2), 3);
    else if (uv.y < 0.75) color = textureGather(layers, vec3(at, 1.6), 2);
    else color = textureGatherOffsets(map, at, ivec2[](ivec2(0, 0), ivec2(3, -1), ivec2(-2, 2), ivec2(1, 5)), 1);
}
