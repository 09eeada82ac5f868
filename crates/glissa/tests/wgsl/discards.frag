#version 450
layout(location = 0) in vec2 steps;
layout(location = 0) out vec4 color;

void clip(float margin) {
    if (margin <= 0.0) discard;
}

void march(float stride) {
    for (float t = 0.0; t < 1.0; t += stride) color.g += t;
}

void main() {
    color = vec4(0);
    for (float before = 0.0; before < steps.y; before++) color.a++;
    for (float left = steps.y;; left--) {
        clip(left);
        if (fract(left) < 0.25) break;
    }
    if (steps.x <= 0.0) discard;
    march(steps.x);
    for (int i = 0; i < 4; i++) color.b += dFdx(color.g);
}
