// The shaders of the Example menu.

import type { Settings } from "./settings";

export const EXAMPLES: Record<string, Partial<Settings>> = {
  "Rings (Shadertoy)": {
    stage: "frag",
    source: `// With mainImage and no #version, a shader is Shadertoy's.
// Drag in the picture to move the light.

float distanceToRings(vec3 p) {
    p.xz *= mat2(cos(0.4 * iTime), sin(0.4 * iTime), -sin(0.4 * iTime), cos(0.4 * iTime));
    float first = length(vec2(length(p.xy + vec2(0.45, 0.0)) - 0.85, p.z));
    float second = length(vec2(length(p.xz - vec2(0.45, 0.0)) - 0.85, p.y));
    return min(first, second) - 0.24;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = (2.0 * fragCoord - iResolution.xy) / iResolution.y;
    vec3 ray = normalize(vec3(uv.x, uv.y - 0.8, -2.6));
    vec3 p = vec3(0.0, 1.2, 3.9);
    for (int i = 0; i < 48; i++) p += ray * min(distanceToRings(p), 1.0);

    vec3 color = mix(vec3(0.05, 0.06, 0.12), vec3(0.16, 0.2, 0.36), uv.y * 0.5 + 0.5);
    if (distanceToRings(p) < 0.01) {
        vec2 e = vec2(0.01, 0.0);
        vec3 near = vec3(distanceToRings(p + e.xyy), distanceToRings(p + e.yxy), distanceToRings(p + e.yyx));
        vec3 normal = normalize(near - distanceToRings(p));
        vec3 light = normalize(vec3(4.0 * iMouse.xy / iResolution.xy - vec2(1.0, -1.0), 1.5));
        color = (0.55 + 0.45 * cos(1.6 * p.x + vec3(0.0, 2.0, 4.0))) * (0.2 + max(dot(normal, light), 0.0));
        color += pow(max(dot(reflect(ray, normal), light), 0.0), 32.0);
    }
    fragColor = vec4(color, 1.0);
}
`,
  },
  Lighting: {
    stage: "frag",
    source: `#version 450

// Reflection shows the padding that std140 puts into this block.
layout(set = 0, binding = 0) uniform Light {
    float ambient;
    vec3 direction;
    mat3 tint;
    float weights[2];
} light;
layout(set = 0, binding = 1) uniform sampler2D albedo;

layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 color;

float lambert(vec3 n) {
    return max(dot(normalize(n), -light.direction), 0.0);
}

void main() {
    vec3 base = light.tint * texture(albedo, uv).rgb;
    float strength = light.ambient + lambert(normal);
    color = vec4(base * strength * light.weights[0], 1.0);
}
`,
  },
  Particles: {
    stage: "comp",
    source: `#version 450

layout(local_size_x = 64) in;
layout(constant_id = 0) const float GRAVITY = 9.81;

struct Particle {
    vec3 position;
    vec3 velocity;
    uint state;
};

layout(binding = 0) buffer Swarm {
    uint count;
    Particle particles[];
};
layout(push_constant) uniform Step { float dt; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= count) return;
    switch (particles[i].state) {
    case 0:
        particles[i].velocity.y -= GRAVITY * dt;
        break;
    case 1:
        particles[i].velocity *= 0.98;
        break;
    }
    particles[i].position += particles[i].velocity * dt;
}
`,
  },
  "Ray generation": {
    stage: "rgen",
    source: `#version 460
#extension GL_EXT_ray_tracing : require

layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1, rgba8) uniform writeonly image2D picture;
layout(location = 0) rayPayloadEXT vec3 radiance;

void main() {
    vec2 at = (vec2(gl_LaunchIDEXT.xy) + 0.5) / vec2(gl_LaunchSizeEXT.xy);
    vec3 direction = normalize(vec3(at * 2.0 - 1.0, 1.0));
    traceRayEXT(scene, gl_RayFlagsOpaqueEXT, 0xff, 0, 0, 0,
                vec3(0.0), 0.01, direction, 100.0, 0);
    imageStore(picture, ivec2(gl_LaunchIDEXT.xy), vec4(radiance, 1.0));
}
`,
  },
  "Bugs that compile": {
    stage: "frag",
    source: `#version 450

layout(binding = 0) uniform sampler2D layers[8];
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int layer;
layout(location = 0) out vec4 color;

void main() {
    vec4 sum;
    for (int i = -1; i <= 1; i++) {
        sum += texture(layers[layer], uv + vec2(i, 0) / 512.0);
    }
    color = sum * (1 / 3);
}
`,
  },
  "Two mistakes": {
    stage: "vert",
    source: `#version 450

layout(push_constant) uniform Camera { mat4 transform; };
layout(location = 0) in vec3 position;

void main() {
    vec4 world = vec4(positoin, 1.0);
    gl_Position = transform * world
}
`,
  },
};
