#version 450
layout(binding = 0) uniform sampler2DShadow depths;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

// One bit for each of three comparisons, so that the colour tells which have passed.
float bits(float first, float second, float third) {
    return (first + 2.0 * second + 4.0 * third) / 7.0;
}

void main() {
    vec3 at = vec3(uv, 0.2 + 0.6 * uv.x);
    color.r = bits(texture(depths, at), textureOffset(depths, at, ivec2(1, 2)), textureLod(depths, at.yxz, 0.0));
    color.g = bits(textureProj(depths, vec4(at, 1.0) * 3.0), texture(depths, at * vec3(8, 8, 1)), 0.0);
    vec4 near = textureGather(depths, uv + 1.0 / 128.0, at.z);
    color.b = bits(near.x, near.y, near.z);
    color.a = near.w;
}
