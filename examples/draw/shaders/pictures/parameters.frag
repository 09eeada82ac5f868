#version 450
layout(binding = 0) uniform sampler2D left;
layout(binding = 1) uniform sampler2D right;
layout(binding = 2) uniform sampler2DShadow depths;
layout(binding = 3) uniform texture2D loose;
layout(binding = 4) uniform sampler nearest;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

vec4 tap(sampler2D map, vec2 texels) {
    return texture(map, uv + texels / vec2(textureSize(map, 0)));
}

vec4 blurred(sampler2D map) {
    vec4 sum = vec4(0);
    for (int i = -1; i <= 1; i++) sum += tap(map, vec2(i, 2 * i));
    return sum / 3.0;
}

float lit(sampler2DShadow map, float depth) {
    return texture(map, vec3(uv, depth));
}

vec4 joined(texture2D image, sampler how) {
    return texture(sampler2D(image, how), uv.yx);
}

void main() {
    color.r = blurred(left).r;
    color.g = blurred(right).g;
    color.b = lit(depths, 0.3);
    color.a = joined(loose, nearest).a;
}
