#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"

layout(constant_id = 0) const bool HAS_SHADOWS = true;
layout(constant_id = 1) const float CUTOFF = 0.5;

layout(set = 0, binding = 1) uniform sampler2DArrayShadow shadows;
layout(set = 0, binding = 2) uniform samplerCube sky;
layout(set = 2, binding = 0) uniform sampler2D albedoMap;
layout(set = 2, binding = 1) uniform sampler2D normalMap;
layout(set = 2, binding = 2) uniform sampler2D finishMap;

layout(location = 0) in vec3 inPosition;
layout(location = 1) in vec3 inNormal;
layout(location = 2) in vec2 inUv;
layout(location = 3) in vec4 inTangent;
layout(location = 0) out vec4 outColor;

struct Surface {
    vec3 albedo, normal, toEye;
    float metal, rough;
};

/* The share of the light that is mirrored,
   which grows towards the rim. */
vec3 mirrored(float cosine, vec3 headOn)
{
    return headOn + (1.0 - headOn) * pow(1.0 - cosine, 5.0);
}

float facets(float cosine, float rough)
{
    float a = rough * rough * rough * rough;
    float d = cosine * cosine * (a - 1.0) + 1.0;
    return a / (PI * d * d);
}

float unshaded(float cosine, float rough)
{
    float k = (rough + 1.0) * (rough + 1.0) / 8.0;
    return cosine / (cosine * (1.0 - k) + k);
}

void reach(in Light light, out vec3 direction, out float strength)
{
    if (light.position.w == 0.0) {
        direction = normalize(light.position.xyz);
        strength = 1.0;
        return;
    }
    vec3 apart = light.position.xyz - inPosition;
    direction = normalize(apart);
    strength = SATURATE(1.0 - length(apart) / light.radius) / max(dot(apart, apart), 1e-4);
}

float sunlit()
{
    float depth = -(frame.view * vec4(inPosition, 1)).z;
    int cascade = 0;
    while (cascade < 3 && depth > frame.cascadeEnds[cascade])
        cascade++;
    vec4 at = frame.toShadow[cascade] * vec4(inPosition, 1);
    vec2 texel = 1.0 / vec2(textureSize(shadows, 0).xy);
    float sum = 0.0;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            sum += texture(shadows, vec4(at.xy + vec2(x, y) * texel, cascade, at.z));
    return sum / 9.0;
}

vec3 shade(Surface s, vec3 toLight)
{
    vec3 halfway = normalize(s.toEye + toLight);
    float nl = SATURATE(dot(s.normal, toLight)), nv = SATURATE(dot(s.normal, s.toEye));
    vec3 f = mirrored(SATURATE(dot(halfway, s.toEye)), mix(vec3(0.04), s.albedo, s.metal));
    float shine = facets(SATURATE(dot(s.normal, halfway)), s.rough) * unshaded(nl, s.rough) * unshaded(nv, s.rough);
    return ((vec3(1.0) - f) * (1.0 - s.metal) * s.albedo / PI + f * shine / (4.0 * nl * nv + 0.001)) * nl;
}

void main()
{
    vec4 base = texture(albedoMap, inUv);
    if (base.a < CUTOFF)
        discard;

    vec3 n = normalize(gl_FrontFacing ? inNormal : -inNormal), t = normalize(inTangent.xyz);
    Surface s;
    s.albedo = pow(base.rgb, vec3(2.2));
    s.normal = normalize(mat3(t, cross(n, t) * inTangent.w, n) * (texture(normalMap, inUv).xyz * 2.0 - 1.0));
    s.toEye = normalize(frame.eye - inPosition);
    s.metal = texture(finishMap, inUv).b;
    s.rough = texture(finishMap, inUv).g;

    vec3 color = textureLod(sky, reflect(-s.toEye, s.normal), s.rough * 8.0).rgb * 0.1;
    for (uint i = 0u; i < min(frame.lightCount, MAX_LIGHTS); ++i) {
        vec3 direction;
        float strength;
        reach(frame.lights[i], direction, strength);
        if (strength <= 0.0)
            continue;
        if (HAS_SHADOWS && i == 0u)
            strength *= sunlit();
        color += shade(s, direction) * frame.lights[i].color * strength;
    }
#ifdef SHOW_NORMALS
    outColor = vec4(s.normal * 0.5 + 0.5, 1.0);
#else
    outColor.rgb = vec3(1.0) - exp(-color * frame.exposure);
    outColor.a = base.a;
#endif
}
