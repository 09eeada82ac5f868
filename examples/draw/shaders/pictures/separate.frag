#version 450
layout(binding = 0) uniform texture2D first;
layout(binding = 1) uniform texture2DArray second;
layout(binding = 2) uniform texture2D depths;
layout(binding = 3) uniform sampler nearest;
layout(binding = 4) uniform samplerShadow depthTest;
layout(binding = 5) uniform sampler raw;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color.r = texture(sampler2D(first, nearest), uv).r;
    color.g = texture(sampler2DArray(second, nearest), vec3(uv, 2.0)).g;
    color.b = texture(sampler2DShadow(depths, depthTest), vec3(uv, 0.5));
    color.a = texture(sampler2D(depths, raw), uv).r;
}
