#version 450
// Lays a ribbon along a trefoil knot: two triangles for each invocation.

layout(local_size_x = 64) in;

layout(binding = 0) buffer Ribbon {
    vec4 vertices[]; // The position, then how far along and how far across the ribbon it is.
};

const float TAU = 6.2831853;
const vec2 CORNERS[6] = {{0, -1}, {1, -1}, {0, 1}, {0, 1}, {1, -1}, {1, 1}};

vec2 knot(float along) {
    float angle = along * TAU;
    return vec2(sin(angle) + 2.0 * sin(2.0 * angle), cos(angle) - 2.0 * cos(2.0 * angle) + 0.45) * 0.28;
}

void main() {
    uint segment = gl_GlobalInvocationID.x;
    float segments = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
    for (int corner = 0; corner < CORNERS.length(); corner++) {
        float along = (segment + CORNERS[corner].x) / segments;
        vec2 tangent = normalize(knot(along + 0.001) - knot(along - 0.001));
        vec2 position = knot(along) + vec2(-tangent.y, tangent.x) * CORNERS[corner].y * 0.11;
        vertices[segment * 6 + corner] = vec4(position, along, CORNERS[corner].y);
    }
}
