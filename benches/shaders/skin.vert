#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"

layout(location = 0) in vec3 inPosition;
layout(location = 1) in vec3 inNormal;
layout(location = 2) in vec2 inUv;
layout(location = 3) in vec4 inTangent;
layout(location = 4) in uvec4 inJoints;
layout(location = 5) in vec4 inWeights;

layout(std430, set = 1, binding = 0) readonly buffer Joints { mat4 joints[]; };
layout(push_constant) uniform Draw { mat4 model; uint firstJoint; } draw;

layout(location = 0) out vec3 outPosition;
layout(location = 1) out vec3 outNormal;
layout(location = 2) out vec2 outUv;
layout(location = 3) out vec4 outTangent;

out gl_PerVertex { vec4 gl_Position; };

void main()
{
    uvec4 at = inJoints + draw.firstJoint;
    mat4 skin = inWeights.x * joints[at.x] + inWeights.y * joints[at.y]
              + inWeights.z * joints[at.z] + inWeights.w * joints[at.w];
    mat4 toWorld = draw.model * skin;
    vec4 world = toWorld * vec4(inPosition, 1.0);

    outPosition = world.xyz / world.w;
    outNormal = normalize(transpose(inverse(mat3(toWorld))) * inNormal);
    outTangent = vec4(mat3(toWorld) * inTangent.xyz, inTangent.w);
    outUv = inUv;
    gl_Position = frame.projection * frame.view * world;
}
