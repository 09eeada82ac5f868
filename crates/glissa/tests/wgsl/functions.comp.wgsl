const CONSTANT = mat4x4f(vec4f(3.0, 0.0, 0.0, 0.0), vec4f(0.0, 3.0, 0.0, 0.0), vec4f(0.0, 0.0, 3.0, 0.0), vec4f(0.0, 0.0, 0.0, 3.0));

struct Numbers {
    n: array<vec4f, 4>,
}

struct Results {
    o: array<f32>,
}

struct ResType {
    member: f32,
    member_1: f32,
}

struct ResType_1 {
    member: f32,
    member_1: i32,
}

struct ResType_2 {
    member: i32,
    member_1: i32,
}

struct ResType_3 {
    member: u32,
    member_1: u32,
}

@group(0) @binding(1) var<uniform> numbers: Numbers;
@group(0) @binding(0) var<storage, read_write> results: Results;

fn inverse_mat4x4f(m: mat4x4f) -> mat4x4f {
    let a = m[0].xyz;
    let b = m[1].xyz;
    let c = m[2].xyz;
    let d = m[3].xyz;
    let s = cross(a, b);
    let t = cross(c, d);
    let u = a * m[1].w - b * m[0].w;
    let v = c * m[3].w - d * m[2].w;
    let rows = mat4x4f(
        vec4f(cross(b, v) + t * m[1].w, -dot(b, t)),
        vec4f(cross(v, a) - t * m[0].w, dot(a, t)),
        vec4f(cross(d, u) + s * m[3].w, -dot(d, s)),
        vec4f(cross(u, c) - s * m[2].w, dot(c, s)),
    );
    return transpose(rows) * (1.0 / (dot(s, v) + dot(t, u)));
}

fn inverse_mat3x3f(m: mat3x3f) -> mat3x3f {
    return transpose(mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) * (1.0 / determinant(m));
}

fn inverse_mat2x2f(m: mat2x2f) -> mat2x2f {
    return mat2x2f(m[1].y, -m[0].y, -m[1].x, m[0].x) * (1.0 / determinant(m));
}

fn from_bits_f32(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

fn isinf_f32(x: f32) -> bool {
    return (bitcast<u32>(x) & u32(0x7fffffff)) == u32(0x7f800000);
}

fn high_product_i32(x: i32, y: i32) -> i32 {
    let half = u32(16);
    let mask = i32(0xffff);
    let first = (x >> half) * (y & mask) + i32(u32((x & mask) * (y & mask)) >> half);
    let second = (x & mask) * (y >> half) + (first & mask);
    return (x >> half) * (y >> half) + (first >> half) + (second >> half);
}

fn high_product_u32(x: u32, y: u32) -> u32 {
    let half = u32(16);
    let mask = u32(0xffff);
    let first = (x >> half) * (y & mask) + (((x & mask) * (y & mask)) >> half);
    let second = (x & mask) * (y >> half) + (first & mask);
    return (x >> half) * (y >> half) + (first >> half) + (second >> half);
}

fn is_identity(m: mat4x4f) -> f32 {
    return select(0.0, 1.0, distance(m * vec4f(1.0, 2.0, 3.0, 4.0), vec4f(1.0, 2.0, 3.0, 4.0)) < 0.001);
}

fn main_body() {
    let t = mat4x4f(vec4f(numbers.n[0]), vec4f(numbers.n[1].wxzy), vec4f(numbers.n[2] * numbers.n[2]), vec4f(numbers.n[3].zyxw));
    let m = mat4x4f(t[0] + CONSTANT[0], t[1] + CONSTANT[1], t[2] + CONSTANT[2], t[3] + CONSTANT[3]);
    results.o[0] = is_identity(inverse_mat4x4f(m) * m);
    let t_1 = inverse_mat3x3f(mat3x3f(m[0].xyz, m[1].xyz, m[2].xyz)) * mat3x3f(m[0].xyz, m[1].xyz, m[2].xyz);
    results.o[1] = is_identity(mat4x4f(vec4f(t_1[0].x, t_1[0].y, t_1[0].z, 0.0), vec4f(t_1[1].x, t_1[1].y, t_1[1].z, 0.0), vec4f(t_1[2].x, t_1[2].y, t_1[2].z, 0.0), vec4f(0.0, 0.0, 0.0, 1.0)));
    let t_2 = inverse_mat2x2f(mat2x2f(m[0].xy, m[1].xy)) * mat2x2f(m[0].xy, m[1].xy);
    results.o[2] = is_identity(mat4x4f(vec4f(t_2[0].x, t_2[0].y, 0.0, 0.0), vec4f(t_2[1].x, t_2[1].y, 0.0, 0.0), vec4f(0.0, 0.0, 1.0, 0.0), vec4f(0.0, 0.0, 0.0, 1.0)));
    results.o[3] = select(0.0, 1.0, isinf_f32(numbers.n[0].y * from_bits_f32(0x7f800000u)));
    let t_3 = modf(-2.5 * numbers.n[0].y);
    let t_4 = ResType(t_3.fract, t_3.whole);
    let whole = t_4.member_1;
    results.o[4] = t_4.member + whole;
    results.o[5] = whole;
    let t_5 = frexp(numbers.n[1].z);
    let t_6 = ResType_1(t_5.fract, t_5.exp);
    let exponent = t_6.member_1;
    results.o[6] = t_6.member;
    results.o[7] = f32(exponent);
    let t_7 = -i32(numbers.n[0].w);
    let t_8 = 1073741824;
    let t_9 = ResType_2(t_7 * t_8, high_product_i32(t_7, t_8));
    let low = t_9.member;
    let high = t_9.member_1;
    results.o[8] = f32(high);
    let t_10 = 0xffffffffu;
    let t_11 = u32(numbers.n[0].z);
    var carry = ResType_3(t_10 + t_11, u32(t_10 + t_11 < t_10)).member_1;
    results.o[9] = f32(carry);
    let t_12 = 0xffffffffu;
    let t_13 = u32(numbers.n[1].y);
    let t_14 = ResType_3(t_12 * t_13, high_product_u32(t_12, t_13));
    let narrow = t_14.member;
    let wide = t_14.member_1;
    results.o[10] = f32(wide);
    let t_15 = u32(numbers.n[0].y);
    let t_16 = 2u;
    carry = ResType_3(t_15 - t_16, u32(t_15 < t_16)).member_1;
    results.o[11] = f32(carry);
    results.o[12] = normalize(vec2f(numbers.n[0].w, 0)).x;
    results.o[13] = reflect(vec2f(-numbers.n[0].z, 0), vec2f(1.0, 0)).x;
    results.o[14] = faceForward(vec2f(numbers.n[0].z, 0), vec2f(1.0, 0), vec2f(1.0, 0)).x;
    results.o[15] = mat3x2f(numbers.n[0].yz * numbers.n[0].xyz.x, numbers.n[0].yz * numbers.n[0].xyz.y, numbers.n[0].yz * numbers.n[0].xyz.z)[1].y;
    results.o[16] = f32(extractBits(i32(numbers.n[1].y), 0u, 3u));
    results.o[17] = f32(u32(-i32(numbers.n[0].y)) >> 31u);
}

@compute @workgroup_size(1u, 1u, 1u)
fn main() {
    main_body();
}
