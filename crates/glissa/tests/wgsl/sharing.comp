#version 450
// Right: 28 8 7 5 28
layout(local_size_x = 8) in;
layout(binding = 0) buffer Results { float o[8]; uvec2 counters; };
layout(binding = 1) uniform Numbers { vec4 n; };
shared float sums[8];
shared struct { int most; uint turns; } state;
void reduce(uint width) {
    for (uint step = width / 2; step > 0; step /= 2) {
        if (gl_LocalInvocationIndex < step) sums[gl_LocalInvocationIndex] += sums[gl_LocalInvocationIndex + step];
        memoryBarrierShared();
        barrier();
    }
}
void main() {
    uint id = gl_LocalInvocationIndex;
    if (gl_WorkGroupID.x > n.y) return;
    if (id == 0) { state.most = 0; state.turns = 0; counters = uvec2(0, 4); }
    sums[id] = id;
    memoryBarrierBuffer();
    barrier();
    atomicMax(state.most, int(id));
    atomicAdd(state.turns, 1u);
    atomicCompSwap(counters.y, 4u, 5u);
    atomicAdd(counters.x, id);
    reduce(uint(n.z * 4.0));
    groupMemoryBarrier();
    barrier();
    if (id == 0) { o[0] = sums[0]; o[1] = state.turns; o[2] = state.most; o[3] = counters.y; o[4] = counters.x; }
}
