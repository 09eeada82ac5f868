#version 450

layout(set = 0, binding = 0) uniform sampler2D albedo;
layout(push_constant) uniform Light {
    vec3 direction;
    float ambient;
} light;

layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    float diffuse = max(dot(normalize(normal), -light.direction), 0.0);
    color = texture(albedo, uv) * (light.ambient + diffuse);
}
