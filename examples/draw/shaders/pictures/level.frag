#version 450
layout(binding = 0) uniform sampler2D map;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    float level = floor(uv.x * 3.0);
    color = vec4(textureLod(map, uv, level).rg, textureLod(map, uv, 1.75).b, textureLod(map, uv, -3.0).a);
}
