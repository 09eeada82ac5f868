#version 450
layout(binding = 0) uniform samplerCube sky;
layout(binding = 1) uniform samplerCubeArray skies;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

vec3 direction() {
    vec3 face = vec3(fract(uv * vec2(4, 2)) * 2.0 - 1.0, uv.y < 0.5 ? 1.0 : -1.0);
    return uv.x < 0.25 ? face.zxy : uv.x < 0.5 ? face.yzx : face;
}

void main() {
    color.r = texture(sky, direction(), -4.0).r;
    color.g = textureLod(sky, direction(), 1.0).g;
    color.ba = textureLod(skies, vec4(direction(), uv.x * 1.5), 2.0).ba;
}
