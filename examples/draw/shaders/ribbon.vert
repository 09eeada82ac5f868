#version 450

layout(location = 0) in vec4 vertex;
layout(location = 0) out vec2 place;

void main() {
    place = vertex.zw;
    gl_Position = vec4(vertex.xy, 0.0, 1.0);
}
