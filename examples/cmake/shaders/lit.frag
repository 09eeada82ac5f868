#version 450
#extension GL_GOOGLE_include_directive : require
#include "light.glsl"

layout(location = 0) in vec3 normal;
layout(location = 0) out vec4 color;

void main() { color = vec4(vec3(lambert(normal)), 1.0); }
