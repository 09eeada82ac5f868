#version 450
layout(binding = 0) uniform sampler2D map;
layout(binding = 1) uniform sampler2DArray layers;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform samplerCubeArray cubes;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    int level = int(uv.x * 4.0) % 3;
    ivec3 size = ivec3(textureSize(map, level), 1);
    if (uv.y > 0.25) size = textureSize(layers, level);
    if (uv.y > 0.5) size = textureSize(volume, level);
    if (uv.y > 0.75) size = textureSize(cubes, level);
    color = vec4(size, textureQueryLevels(map)) / 8.0;
}
