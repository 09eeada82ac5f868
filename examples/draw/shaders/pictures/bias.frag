#version 450
layout(binding = 0) uniform sampler2D map;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color.rg = texture(map, uv * 4.0, uv.y < 0.5 ? 1.0 : 2.0).rg;
    color.b = texture(map, uv * 16.0, -1.0).b;
    color.a = textureProj(map, vec3(uv * 8.0, 2.0), 1.0).a;
}
