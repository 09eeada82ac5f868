#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_scalar_block_layout : require
// Each half of both buffers starts as its own index, so a value tells the offset that it was read from.
layout(binding = 0, scalar) buffer Data {
    float16_t first;
    f16vec3 tight;
    layout(row_major) f16mat2x3 rows;
    f16mat2 columns;
    float16_t list[3];
    layout(offset = 64) float results[];
};
layout(binding = 1) uniform Given { float16_t spaced[2]; f16mat2 square; f16vec3 last; } given;
layout(constant_id = 0) const float16_t GAIN = 1.5hf;
shared f16vec2 pair;
int count = 0;

void give(float16_t value) { results[count++] = value; }
void give(f16vec2 value) { give(value.x); give(value.y); }

void main() {
    give(tight.zx);
    give(rows[1].yz);
    give(columns * tight.xy);
    give(list[int(tight.y)]);
    give(given.spaced[1]);
    give(given.square[1]);
    give(given.last.z * GAIN);
    rows[0] = tight.zyx;
    give(rows[0][2] + rows[1][0]);
    pair = inverse(f16mat2(tight.y, 0, 0, 4))[1] + mod(-tight.z, 2.0hf);
    give(pair);
    float16_t whole;
    give(modf(tight.z * 0.75hf, whole));
    give(whole);
    give(clamp(-tight.z, -2.0hf, 0.0hf) + smoothstep(0.0hf, 4.0hf, tight.y));
    give(unpackFloat2x16(packFloat2x16(tight.xy) + 0x04000000u));
    give(float16_t(isinf(tight.y * 65504.0hf)));
    give(float16_t(count));
}
