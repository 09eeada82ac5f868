#version 450
layout(binding = 0) uniform sampler2DArray layers;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    // A layer is rounded, and then clamped.
    vec3 at = vec3(uv, uv.x * 6.0 - 2.0);
    color.rg = texture(layers, at).rg;
    color.b = textureLodOffset(layers, at, 1.0, ivec2(1, 1)).b;
    color.a = textureGrad(layers, at, vec2(0.5, 0), vec2(0)).a;
}
