@id(0) override COUNT: i32 = 3;
@id(1) override ZERO: i32 = 0;
@id(2) override LARGE: f32 = 3e38;
@id(3) override local_size_x: u32 = 1u;
override row_length = u32(COUNT + 1) * local_size_x;

struct Numbers {
    n: vec4f,
}

struct Results {
    o: array<f32>,
}

@group(0) @binding(1) var<uniform> numbers: Numbers;
@group(0) @binding(0) var<storage, read_write> results: Results;

var<workgroup> row: array<f32, row_length>;

fn from_bits_f32(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

fn CONSTANT() -> array<f32, 3> {
    return array<f32, 3>(5.0, from_bits_f32(0x7f800000u), 3.4028234663852886e38);
}

fn mod_i32(x: i32, y: i32) -> i32 {
    let rest = x % y;
    return select(rest, rest + y, (rest != i32()) & ((rest ^ y) < i32()));
}

fn main_body() {
    var c = 0;
    var c_1 = 32u;
    var c_2 = ZERO;
    var c_3 = ZERO;
    let specialized = 5 / c_3;
    var c_4 = 30u;
    var c_5 = 8u;
    var c_6 = ZERO;
    let specialized_1 = c_6 - 2147483647;
    let specialized_2 = specialized_1 - 5;
    var c_7 = LARGE;
    var c_8 = LARGE;
    var c_9 = 1.0;
    var c_10 = 1.0;
    var c_11 = 500;
    var c_12 = ZERO;
    let specialized_3 = c_12 + 9;
    var c_13 = ZERO;
    let specialized_4 = c_13 - 1;
    let specialized_5 = vec2f(LARGE);
    var c_14 = ZERO;
    let specialized_6 = c_14 - 1;
    let specialized_7 = u32(specialized_6 + 0);
    var c_15 = mat2x2f(vec2f(LARGE, 0.0), vec2f(0.0, LARGE));
    var c_16 = COUNT;
    let MORE = c_16 + 1;
    let specialized_8 = MORE - 1;
    var c_17 = 3;
    let specialized_9 = u32(MORE + 0);
    let specialized_10 = vec3u(local_size_x, 1u, 1u);
    let specialized_11 = specialized_10.x;
    let specialized_12 = specialized_9 * specialized_11;
    var c_18 = COUNT;
    let indexable = CONSTANT();
    let indexable_1 = CONSTANT();
    let indexable_2 = CONSTANT();
    let i = i32(numbers.n.y);
    if numbers.n.x > 0.0 {
        results.o[9] = f32(i / c + mod_i32(i, 0) + (i << c_1) + i / c_2 + specialized + extractBits(i, c_4, c_5) + specialized_2);
        results.o[9] = c_7 * LARGE + sqrt(-c_8) + clamp(numbers.n.x, c_9, 0.0) + smoothstep(c_10, 1.0, numbers.n.x) + ldexp(numbers.n.x, c_11);
        results.o[9] = numbers.n[specialized_3] + row[specialized_4] + f32(pack2x16float(specialized_5)) + f32(specialized_7) + (c_15 * LARGE)[0].x;
    }
    row[specialized_8] = 7.0;
    results.o[0] = row[c_17];
    results.o[1] = f32(specialized_12);
    results.o[2] = f32(c_18);
    results.o[3] = select(0.0, 1.0, indexable[i] > indexable_1[i + 1]);
    results.o[4] = indexable_2[i - 1];
}

@compute @workgroup_size(local_size_x, 1u, 1u)
fn main() {
    main_body();
}
