// What every pass knows of the frame.
#ifndef FRAME_GLSL
#define FRAME_GLSL

#define MAX_LIGHTS 16
#define SATURATE(x) clamp((x), 0.0, 1.0)

const float PI = 3.14159265359;

struct Light {
    vec4 position; // w is 0 for the sun
    vec3 color;
    float radius;
};

layout(std140, set = 0, binding = 0) uniform Frame {
    mat4 view;
    mat4 projection;
    mat4 toShadow[4];
    vec4 cascadeEnds;
    vec3 eye;
    float exposure;
    Light lights[MAX_LIGHTS];
    uint lightCount;
} frame;

#endif
