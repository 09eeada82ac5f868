#version 450

layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;

void main() {
    vec3 hue = 0.55 + 0.45 * cos(6.2831853 * (place.x + vec3(0.0, 0.33, 0.67)));
    float height = sqrt(max(1.0 - place.y * place.y, 0.0));
    float shine = pow(max(dot(vec2(place.y, height), normalize(vec2(-0.4, 1.0))), 0.0), 40.0);
    color = vec4(hue * height + 0.5 * shine, 1.0);
}
