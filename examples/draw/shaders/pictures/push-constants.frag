#version 450
layout(binding = 0) uniform sampler2D map;
layout(binding = 1) uniform Tint { float weights[2]; mat2 turn; } tint;
layout(push_constant) uniform Pushed { float gain; vec2 shift; mat2 turn; float taps[3]; } pushed;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec4 texel = texture(map, uv + pushed.shift);
    color.rg = pushed.turn * texel.rg + pushed.gain;
    color.b = pushed.taps[int(uv.x * 3.0)] + tint.weights[1] * texel.b;
    color.a = (texel.ba * tint.turn).y;
}
