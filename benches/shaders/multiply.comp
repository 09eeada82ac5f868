#version 450
// Multiplies a matrix of packed weights by one of floats, a tile at a time.
#extension GL_EXT_control_flow_attributes : enable
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require

#ifndef BITS
#define BITS 4
#endif

#if BITS == 8
#define WEIGHT(pack, i) (int(pack.bytes[i]) - 128)
#elif BITS == 4
#define WEIGHT(pack, i) (int((uint(pack.bytes[(i) / 2]) >> ((i) % 2 * 4)) & 0xFu) - 8)
#elif BITS == 2 && !defined(SIGNED)
#define WEIGHT(pack, i) int((uint(pack.bytes[(i) / 4]) >> ((i) % 4 * 2)) & 3u)
#else
#error the weights have 2, 4 or 8 bits
#endif

#define TILE 32
#define SIDE 4
#define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))

layout(local_size_x_id = 0, local_size_y = 1, local_size_z = 1) in;
layout(constant_id = 1) const uint ACTIVATION = 0;

struct Pack {
    float16_t scale;
    uint8_t bytes[TILE * BITS / 8];
};

layout(binding = 0) readonly buffer A { Pack weights[]; };
layout(binding = 1) readonly buffer B { float inputs[]; };
layout(binding = 2) writeonly buffer C { float16_t outputs[]; };
layout(binding = 3) buffer D { uint overflows; };
layout(push_constant) uniform Shape { uint rows; uint columns; uint depth; uint stride; } shape;

shared float left[TILE * (TILE + 1)];
shared float right[TILE * (TILE + 1)];

uint cell(const uint row, const uint column) { return row * (TILE + 1) + column; }

float unused(float x) { return 0.5 * x * (1.0 + tanh(0.79788456 * (x + 0.044715 * x * x * x))); }

float activate(float x) {
    switch (ACTIVATION) {
    case 1: return max(x, 0.0);
    case 2: x /= 1.0 + exp(-x); break;
    default: break;
    }
    return x;
}

void load(const uvec2 corner, const uint pack) {
    for (uint i = gl_LocalInvocationID.x; i < TILE * TILE; i += gl_WorkGroupSize.x) {
        const uint row = i / TILE, k = i % TILE;
        const uint at = (corner.y + row) * CEIL_DIV(shape.depth, TILE) + pack;
        const bool is_inside = corner.y + row < shape.rows && pack * TILE + k < shape.depth;
        left[cell(row, k)] = is_inside ? float(weights[at].scale) * WEIGHT(weights[at], k) : 0.0;
        right[cell(row, k)] = inputs[(corner.x + row) * shape.stride + pack * TILE + k];
    }
}

void main() {
    const uvec2 corner = gl_WorkGroupID.xy * TILE;
    const uvec2 own = uvec2(gl_LocalInvocationID.x % (TILE / SIDE), gl_LocalInvocationID.x / (TILE / SIDE)) * SIDE;
    float sums[SIDE * SIDE];
    [[unroll]] for (uint i = 0; i < SIDE * SIDE; i++) {
        sums[i] = 0.0f;
    }
    for (uint pack = 0; pack < CEIL_DIV(shape.depth, TILE); pack++) {
        load(corner, pack);
        barrier();
        for (uint k = 0; k < TILE; k++) {
            [[unroll]] for (uint y = 0; y < SIDE; y++) {
                [[unroll]] for (uint x = 0; x < SIDE; x++) {
                    sums[y * SIDE + x] = fma(left[cell(own.y + y, k)], right[cell(own.x + x, k)], sums[y * SIDE + x]);
                }
            }
        }
        barrier();
    }
    uint too_large = 0;
    [[unroll]] for (uint i = 0; i < SIDE * SIDE; i++) {
        const uvec2 at = corner + own + uvec2(i % SIDE, i / SIDE);
        if (all(lessThan(at, uvec2(shape.columns, shape.rows)))) {
            outputs[at.y * shape.columns + at.x] = float16_t(activate(sums[i]));
            too_large += uint(abs(sums[i]) > 65504.0);
        }
    }
    too_large = subgroupAdd(too_large);
    if (subgroupElect()) {
        atomicAdd(overflows, too_large);
    }
}
