#version 450
// Right: 7 4 3 1 5
// Constants that WGSL would evaluate and refuse, in code that never runs.
layout(local_size_x_id = 3) in;
layout(constant_id = 0) const int COUNT = 3;
layout(constant_id = 1) const int ZERO = 0;
layout(constant_id = 2) const float LARGE = 3e38;
layout(binding = 0) buffer Results { float o[]; };
layout(binding = 1) uniform Numbers { vec4 n; };
const float TABLE[] = { 5.0, 1.0 / 0.0, 3.402823466e38 };
const int MORE = COUNT + 1;
shared float row[MORE * gl_WorkGroupSize.x];
void main() {
    int i = int(n.y);
    if (n.x > 0.0) {
        o[9] = i / 0 + i % 0 + (i << 32) + i / ZERO + 5 / ZERO + bitfieldExtract(i, 30, 8) + (ZERO - 2147483647 - 5);
        o[9] = LARGE * LARGE + sqrt(-LARGE) + clamp(n.x, 1.0, 0.0) + smoothstep(1.0, 1.0, n.x) + ldexp(n.x, 500);
        o[9] = n[ZERO + 9] + row[ZERO - 1] + packHalf2x16(vec2(LARGE)) + uint(ZERO - 1) + (LARGE * mat2(LARGE))[0].x;
    }
    row[MORE - 1] = 7.0;
    o[0] = row[3];
    o[1] = row.length();
    o[2] = COUNT;
    o[3] = float(TABLE[i] > TABLE[i + 1]);
    o[4] = TABLE[i - 1];
}
