#version 450
layout(binding = 0) uniform sampler2D map;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec2 step = vec2(exp2(floor(uv.y * 3.0)) / 8.0, 0.0);
    color.rg = textureGrad(map, uv, step, vec2(0)).rg;
    color.ba = textureGradOffset(map, uv, vec2(0), step.yx, ivec2(1, -2)).ba;
}
