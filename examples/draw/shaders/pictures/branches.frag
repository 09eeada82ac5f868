#version 450
layout(binding = 0) uniform sampler2D map;
layout(binding = 1) uniform sampler2D other;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    // Each quad of pixels takes one path, but WGSL cannot know that.
    int cell = int(uv.x * 4.0);
    color = vec4(0);
    switch (cell) {
        case 0: color.r = texture(map, uv * 8.0).r;
        case 1: color.g = texture(other, uv).g; break;
        default:
            for (int i = 0; i < cell; i++) color += texture(map, uv + float(i) / 8.0) / 3.0;
    }
    if (uv.y > 0.5) return;
    color.a = texture(other, uv * 16.0).a;
}
