#version 450
layout(binding = 0) uniform sampler2D map;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(texture(map, uv).rg, texture(map, uv.yx * 8.0).b, texture(map, -uv * 16.0).a);
}
