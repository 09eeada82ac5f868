#include "camera.glsl"

float lambert(vec3 normal) { return max(dot(normalize(normal), sun), 0.0); }
