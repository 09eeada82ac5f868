#version 450
// Right: 1 1 1 1 -2.5 -2 0.75 3 -1 1 4 1 1 2 -2 2 -3 1
layout(binding = 0) buffer Results { float o[]; };
layout(binding = 1) uniform Numbers { vec4 n[4]; };
float is_identity(mat4 m) { return float(distance(m * vec4(1, 2, 3, 4), vec4(1, 2, 3, 4)) < 0.001); }
void main() {
    mat4 m = mat4(n[0], n[1].wxzy, n[2] * n[2], n[3].zyxw) + mat4(3.0);
    o[0] = is_identity(inverse(m) * m);
    o[1] = is_identity(mat4(inverse(mat3(m)) * mat3(m)));
    o[2] = is_identity(mat4(inverse(mat2(m)) * mat2(m)));
    o[3] = float(isinf(n[0].y * (1.0 / 0.0)));
    float whole;
    o[4] = modf(-2.5 * n[0].y, whole) + whole;
    o[5] = whole;
    int exponent;
    o[6] = frexp(n[1].z, exponent);
    o[7] = exponent;
    int high, low;
    imulExtended(-int(n[0].w), 0x40000000, high, low);
    o[8] = high;
    uint carry, wide, narrow;
    uaddCarry(0xffffffffu, uint(n[0].z), carry);
    o[9] = carry;
    umulExtended(0xffffffffu, uint(n[1].y), wide, narrow);
    o[10] = wide;
    usubBorrow(uint(n[0].y), 2u, carry);
    o[11] = carry;
    o[12] = normalize(n[0].w);
    o[13] = reflect(-n[0].z, 1.0);
    o[14] = faceforward(n[0].z, 1.0, 1.0);
    o[15] = outerProduct(n[0].yz, n[0].xyz)[1][1];
    o[16] = bitfieldExtract(int(n[1].y), 0, 3);
    o[17] = uint(-int(n[0].y)) >> 31;
}
