#version 450
layout(binding = 0) uniform sampler2D map;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void clip(float margin) {
    if (margin < 0.001) discard;
}

void main() {
    color = texture(map, uv);
    clip(color.a - 0.2);
    // Only `discard` ends this loop for some pixels.
    for (float left = color.r;; left -= 0.25) {
        if (left < 0.0) discard;
        if (left < 0.15) break;
    }
    // This one would never end for the pixels that are discarded before it.
    float stride = floor(uv.x * 8.0) / 8.0;
    clip(stride);
    for (float t = 0.0; t < 1.0; t += stride) color.b *= 0.875;
}
