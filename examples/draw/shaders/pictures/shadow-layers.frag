#version 450
layout(binding = 0) uniform sampler2DArrayShadow depthLayers;
layout(binding = 1) uniform samplerCubeShadow depthCube;
layout(binding = 2) uniform samplerCubeArrayShadow depthCubes;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

// One bit for each of three comparisons, so that the colour tells which have passed.
float bits(float first, float second, float third) {
    return (first + 2.0 * second + 4.0 * third) / 7.0;
}

void main() {
    vec4 at = vec4(uv, uv.y * 2.0, 0.5);
    vec3 direction = vec3(uv * 2.0 - 1.0, -1.0);
    color.r = bits(texture(depthLayers, at), textureGrad(depthLayers, at.yxzw, vec2(0), vec2(0)), 0.0);
    color.g = bits(0.0, texture(depthCube, vec4(direction, uv.x)), texture(depthCubes, vec4(direction.zxy, 1.0), uv.y));
    color.ba = textureGatherOffset(depthLayers, at.xyz + 1.0 / 128.0, 0.4, ivec2(2, 1)).yw;
}
