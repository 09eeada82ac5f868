#version 450
// The fragment shaders beside this one keep clear of the borders between texels and between levels, where two devices
// may differ. `uv` goes from 0 to 1 over 32 pixels, and a texture is 8 texels wide.
layout(location = 0) in vec4 position;
layout(location = 0) out vec2 uv;

void main() {
    uv = position.xy * 0.5 + 0.5;
    gl_Position = vec4(position.xy, 0.25, 1.0) * 2.0;
}
