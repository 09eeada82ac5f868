//! Runs shaders whose result the specification fixes, where glslang's module gives another.

mod lowering;

use glissa::Stage;
use glissa_interpret::{Effort, Verdict, compare};
use lowering::{Case, shader};

fn words(case: Case) -> Vec<u32> {
    case.compile().unwrap_or_else(|error| panic!("{error}")).words().to_vec()
}

/// Checks that two bodies of `main` leave the same in memory, for several values of each specialization constant.
#[track_caller]
fn alike(declarations: &str, body: &str, plain: &str) {
    for target in [|case: Case| case, Case::vulkan_1_3] {
        let [tested, expected] = [body, plain].map(|body| {
            let text = format!("buffer Out {{ int result; }}; {declarations} void main() {{ {body} }}");
            words(target(shader(Stage::Compute, "EXT_shader_explicit_arithmetic_types_int64", &text)))
        });
        assert_eq!(compare(&expected, &tested, Effort::default()).verdict, Verdict::Same, "{body}");
    }
}

const CALLS: &str = "int g = 1; int next() { g *= 3; return g; } int far() { return next(); }
    int pair(int a, int b) { return a * 10 + b; } int bump(inout int a) { return ++a; }
    int add(inout int a, int b) { return a += b; } void put(out int a, int b) { a = b; g = 0; }";

#[test]
fn an_argument_is_read_before_the_next_is_evaluated() {
    for (body, result) in [
        ("result = pair(g, next());", 13),
        ("result = pair(g, far());", 13),
        ("int i = 1; result = pair(i, i++);", 11),
        ("int i = 1; result = pair(i, bump(i));", 12),
        ("int i = 1; result = pair((g, i), i = 5);", 15),
        ("ivec2 v = ivec2(1, 2); result = pair(v.yx.x, v[g] = 7);", 27),
        ("result = pair(g, (frexp(4.0, g), 0));", 10),
        ("int i = 1; add(i, i = 5); result = i;", 6),
    ] {
        alike(CALLS, body, &format!("result = {result};"));
    }
    let plain = "int old = result; result = old * 10 + atomicAdd(result, 1);";
    alike(CALLS, "result = pair(result, atomicAdd(result, 1));", plain);
}

#[test]
fn the_place_of_a_converted_output_is_fixed_at_the_call() {
    for (call, result) in [("put(a[g], 7)", 70), ("put(a[i++], i)", 1), ("put(a[i], ++i)", 1), ("put(a[i], 7)", 7)] {
        let body = format!("float a[2] = float[](0, 0); int i = 0; {call}; result = int(a[1] * 10 + a[0]);");
        alike(CALLS, &body, &format!("result = {result};"));
    }
}

const SIZED: &str = "layout(constant_id = 0) const int N = 3;
    struct Kernel { int w[N + 1]; }; struct Mask { bool on[N]; };
    buffer K { Kernel kernel; }; buffer M { Mask mask; }; buffer F { bool flags[N]; };
    int last(Kernel k) { return k.w[N]; } void set(inout Kernel k) { k.w[N] = 5; } Kernel get() { return kernel; }
    bool last(Mask m) { return m.on[N - 1]; } bool last(bool all[N]) { return all[N - 1]; }";

#[test]
fn a_copy_has_every_element_of_a_specialized_array() {
    alike(SIZED, "result = last(kernel) + last(get());", "result = kernel.w[N] * 2;");
    alike(SIZED, "set(kernel);", "for (int i = 0; i < N; i++) kernel.w[i] = kernel.w[i]; kernel.w[N] = 5;");
    alike(SIZED, "result = int(last(mask)) + int(last(flags));", "result = int(mask.on[N - 1]) + int(flags[N - 1]);");
}

#[test]
fn an_unsigned_specialization_constant_widens_without_its_sign() {
    let constant = "layout(constant_id = 0) const uint U = 0xf0000000u;";
    alike(constant, "result = int(uint64_t(U) >> 31);", "uint u = U; result = int(u >> 31);");
}

/// Writes random calls with side effects, and works out their results by the rules of the specification.
struct Generator {
    seed: u64,
    /// The elements of `a`, then `g`.
    memory: [i32; 5],
}

const G: usize = 4;

const GENERATED: &str = "int a[4] = int[](1, 2, 3, 4); int g = 5; float converted[4] = float[](0, 0, 0, 0);
    int next() { return g = g * 3 & 255; } int mix3(int x, int y, int z) { return x + 3 * y + 7 * z & 255; }
    int add(inout int x, int y) { x = x + y & 255; return y; } int put(out int x, int y) { x = y; return next(); }";

impl Generator {
    fn below(&mut self, limit: u64) -> u64 {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.seed >> 33) % limit
    }

    fn next(&mut self) -> i32 {
        self.memory[G] = (self.memory[G] * 3) & 255;
        self.memory[G]
    }

    fn place(&mut self, depth: u32) -> (String, usize) {
        if depth == 0 || self.below(3) == 0 {
            let at = self.below(5) as usize;
            return (if at == G { "g".into() } else { format!("a[{at}]") }, at);
        }
        let (index, value) = self.value(depth - 1, &mut None);
        (format!("a[{index} & 3]"), value as usize & 3)
    }

    /// `converted` is for the one call, if any, that may write an `int` to an element of an array of `float`.
    fn value(&mut self, depth: u32, converted: &mut Option<[i32; 4]>) -> (String, i32) {
        let kind = if converted.is_some() { 7 } else { self.below(if depth == 0 { 3 } else { 7 }) };
        let depth = depth.saturating_sub(1);
        if kind == 0 {
            return ("next()".into(), self.next());
        }
        if kind == 3 {
            let [x, y, z] = [(); 3].map(|()| self.value(depth, &mut None));
            return (format!("mix3({}, {}, {})", x.0, y.0, z.0), (x.1 + 3 * y.1 + 7 * z.1) & 255);
        }
        let (place, at) = self.place(depth);
        let old = self.memory[at];
        if kind < 3 {
            self.memory[at] += kind as i32 - 1;
            return (if kind == 1 { place } else { format!("{place}++") }, old);
        }
        let (text, value) = self.value(depth, &mut None);
        let (text, result, written) = match (kind, converted) {
            (4, _) => (format!("({place} = {text})"), value, value),
            (5, _) => (format!("add({place}, {text})"), value, (old + value) & 255),
            (_, None) => (format!("put({place}, {text})"), self.next(), value),
            (_, Some(floats)) => {
                floats[old as usize & 3] = value;
                return (format!("put(converted[{place} & 3], {text})"), self.next());
            }
        };
        self.memory[at] = written;
        (text, result)
    }
}

#[test]
fn random_calls_give_the_results_that_the_specification_fixes() {
    for seed in 0..300 {
        let mut generator = Generator { seed, memory: [1, 2, 3, 4, 5] };
        let mut floats = (seed % 3 == 0).then_some([0; 4]);
        let (text, value) = generator.value(4, &mut floats);
        let state = generator.memory.into_iter().chain(floats.unwrap_or_default());
        let expected = state.fold(value, |sum, part| sum.wrapping_mul(31).wrapping_add(part));
        let body = format!(
            "int sum = {text}; for (int i = 0; i < 4; i++) sum = sum * 31 + a[i]; sum = sum * 31 + g;
            for (int i = 0; i < 4; i++) sum = sum * 31 + int(converted[i]); result = sum;"
        );
        alike(GENERATED, &body, &format!("result = int({}u);", expected as u32));
    }
}
