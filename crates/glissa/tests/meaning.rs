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
fn a_compound_assignment_reads_its_target_before_its_right_side() {
    for (body, result) in [
        ("g += next(); result = g;", 4),
        ("g -= 2 * far(); result = g;", -5),
        ("int i = 1; i += bump(i); result = i;", 3),
        ("int i = 2; i *= i++; result = i;", 4),
        ("int i = 1; i <<= (i = 3); result = i;", 8),
        ("int a[2] = int[](1, 2); a[g] += bump(a[1]); result = a[1];", 5),
        ("ivec2 v = ivec2(1, 2); v.yx += ivec2(bump(v.x)); result = v.x * 10 + v.y;", 34),
        ("float f = 1; f += (put(f, 7), 2); result = int(f);", 3),
    ] {
        alike(CALLS, body, &format!("result = {result};"));
    }
    alike(CALLS, "result += atomicAdd(result, 1);", "result = result + atomicAdd(result, 1);");
}

#[test]
fn a_switch_may_end_in_a_statement_without_code() {
    for last in ["{}", ";", "int unused;"] {
        let body = format!("switch (result) {{ case 1: result = 5; default: {last} }}");
        alike("", &body, "if (result == 1) result = 5;");
    }
    assert!(shader(Stage::Compute, "", "void main() { switch (1) { case 0: {} default: } }").compile().is_err());
}

#[test]
fn the_place_of_a_converted_output_is_fixed_at_the_call() {
    for (call, result) in [("put(a[g], 7)", 70), ("put(a[i++], i)", 1), ("put(a[i], ++i)", 1), ("put(a[i], 7)", 7)] {
        let body = format!("float a[2] = float[](0, 0); int i = 0; {call}; result = int(a[1] * 10 + a[0]);");
        alike(CALLS, &body, &format!("result = {result};"));
    }
}

#[test]
fn an_argument_is_read_before_the_place_of_a_converted_output_is_found() {
    let function = "int first(int a, out int b) { b = 0; return a; }";
    alike(function, "float f[2]; int i = 1; result = first(i, f[i--]);", "result = 1;");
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
fn an_array_passes_for_one_whose_size_is_computed_alike() {
    let functions = "layout(constant_id = 0) const int N = 3; buffer A { int stored[N + 1]; };
        int last(int a[N + 1]) { return a[N]; } void set(inout int a[N + 1]) { a[N] += 5; }
        int kept(const int a[N + 1]) { return a[N]; }";
    alike(functions, "int a[N + 1]; a[N] = 2; set(a); result = last(a) + kept(a);", "result = 14;");
    alike(functions, "result = last(stored);", "result = stored[N];");
    let other = format!("{functions} void main() {{ int a[N * 2 - 2]; last(a); }}");
    assert!(shader(Stage::Compute, "", &other).compile().is_err());
}

#[test]
fn an_unsigned_specialization_constant_widens_without_its_sign() {
    let constant = "layout(constant_id = 0) const uint U = 0xf0000000u;";
    alike(constant, "result = int(uint64_t(U) >> 31);", "uint u = U; result = int(u >> 31);");
}

#[test]
fn a_constant_declared_in_a_condition_is_the_test() {
    alike("", "result = 1; while (const bool goes_on = false) { result = 2; break; }", "result = 1;");
    alike("", "for (; const bool goes_on = true;) { result = 2; break; }", "result = 2;");
    let switch = "layout(constant_id = 0) const bool ON = false;";
    alike(switch, "while (const bool goes_on = ON) { result = 2; break; }", "if (ON) result = 2;");
}

#[test]
fn a_computed_constant_has_its_value_wherever_it_is_named() {
    let table = "layout(constant_id = 0) const int N = 1;
        const int table[4] = int[](1, 2, 3, 4); const int STEP = table[N & 3];";
    for body in [
        "for (int i = 0; i < result % 4; i += STEP) {} result = STEP;",
        "do { if (result > 0) break; } while (STEP < 0); result = STEP;",
        "if (result > 0) { result = table[N & 3]; return; result = STEP; } result = STEP;",
    ] {
        alike(table, body, "result = table[N & 3];");
    }
    let global = format!("{table} int first = STEP; int second() {{ return STEP; }}");
    alike(&global, "result = first + second() + STEP;", "result = 3 * table[N & 3];");
}
