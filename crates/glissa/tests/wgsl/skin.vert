#version 450
struct Bone { mat3x2 place; float weight; };
layout(set = 1, binding = 0) uniform Skeleton { layout(row_major) mat4 view; Bone bones[8]; float scales[8]; };
layout(location = 0) in vec3 position;
layout(location = 1) in mat2 turn;
layout(location = 0) out vec2 trail[2];
layout(location = 2) flat out int instance;
invariant gl_Position;
void main() {
    vec2 sum = vec2(0.0);
    for (int i = 0; i < 8 && bones[i].weight > 0.0; i++) sum += bones[i].place * position * scales[i];
    trail = vec2[](sum, turn * sum);
    instance = gl_InstanceIndex;
    gl_Position = view * vec4(sum, position.z, 1.0);
    gl_PointSize = 4.0;
}
