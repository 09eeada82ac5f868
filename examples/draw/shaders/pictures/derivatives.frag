#version 450
layout(binding = 0) uniform sampler2D map;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    float height = texture(map, uv * 4.0).r;
    color.rg = vec2(dFdxFine(height), dFdyFine(height)) * 0.5 + 0.5;
    color.b = fwidthFine(height) * 0.5;
    color.a = dFdx(uv.x) * 4.0 + dFdyCoarse(uv.y) * 8.0 + fwidth(uv.x - uv.y) * 2.0;
}
