#version 450
layout(binding = 0) uniform sampler2D map;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color.rg = textureOffset(map, uv, ivec2(-8, 7)).rg;
    color.b = textureLodOffset(map, uv, 1.0, ivec2(3, 0)).b;
    color.a = textureOffset(map, uv * 4.0, ivec2(0, 1), 1.0).a;
}
