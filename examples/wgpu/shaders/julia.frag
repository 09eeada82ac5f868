#version 450
// naga's GLSL front end has no combined samplers, which nearly every shader for Vulkan or OpenGL uses.
layout(binding = 0) uniform sampler2D palette;
layout(push_constant) uniform View { vec2 seed; float zoom; } view;
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;

const int MOST_STEPS = 32;

int stepsToEscape(vec2 z) {
    int steps = 0;
    for (; steps < MOST_STEPS && dot(z, z) < 4.0; steps++) z = mat2(z, -z.y, z.x) * z + view.seed;
    return steps;
}

vec4 shade(sampler2D colors, int steps) {
    return texture(colors, vec2((steps + 0.5) / MOST_STEPS, 0.5));
}

void main() {
    int steps = stepsToEscape(place * view.zoom);
    if (steps == MOST_STEPS) discard;
    color = shade(palette, steps);
}
