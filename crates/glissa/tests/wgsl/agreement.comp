#version 450
// Right: 6 4 14 2
// WGSL cannot see that all invocations take the same way to these barriers.
layout(local_size_x = 4) in;
layout(binding = 0) buffer Results { float results[4]; uint rounds; };
shared uint total, left;
uint limit = gl_NumWorkGroups.x + 1u;

void repeat(uint times) {
    for (uint i = 0u; i < times; i++) {
        atomicAdd(total, 1u);
        barrier();
    }
}

void main() {
    uint own = gl_LocalInvocationID.x;
    if (own == 3u) {
        total = 0u;
        left = 2u;
        rounds = 2u;
    }
    memoryBarrierBuffer();
    barrier();
    atomicAdd(total, own);
    barrier();
    if (total == 0u) return;
    results[0] = total;
    switch (total) {
        case 6u: barrier(); results[1] = 4.0; break;
        default: results[1] = 5.0;
    }
    repeat(rounds);
    results[2] = total;
    uint steps = 0u;
    do {
        barrier();
        if (own == 0u) left--;
        steps++;
        barrier();
    } while (left > 0u && steps <= limit);
    if (own == 2u) results[3] = steps;
}
