#version 450
layout(binding = 0) uniform sampler2D map;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color.r = texelFetch(map, ivec2(gl_FragCoord.xy) & 7, 0).r;
    color.g = fract(gl_FragCoord.x) * gl_FragCoord.y / 16.0;
    color.b = gl_FragCoord.z + gl_FragCoord.w * uv.x;
    color.a = gl_FrontFacing ? 0.25 : 0.75;
}
