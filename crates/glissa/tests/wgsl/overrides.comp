#version 450
// Right: 3 8 5 3 1
// Each size has the id of another constant. Only `ROWS` has the same default too.
layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
layout(constant_id = 0) const int LANES = 8;
layout(constant_id = 1) const uint ROWS = 1u;
layout(constant_id = 2) const int TAPS = 3;
layout(binding = 0) buffer Results { float results[]; };
shared float tile[LANES * ROWS + 1];
shared uint counts[gl_WorkGroupSize.x];

void main() {
    float taps[TAPS];
    taps[2] = 3.0;
    tile[8] = 5.0;
    counts[0] = 0u;
    atomicAdd(counts[0], ROWS);
    results[0] = gl_WorkGroupSize.x + gl_WorkGroupSize.y + gl_WorkGroupSize.z;
    results[1] = LANES;
    results[2] = tile[tile.length() - 1];
    results[3] = taps[2];
    results[4] = counts[0];
}
