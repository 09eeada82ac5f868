//! Variables, loads and stores.

use expect_test::expect;
use glissa::{Optimization, OptimizerOptions};

use super::{check, compiled, count, optimized, optimized_with, options};

#[test]
fn locals_and_privates_become_values() {
    check(
        "struct S { float a; int b[2]; }; S g = S(1.0, int[](2, 3));
         void main() { g.b[1] = i; S s = g; if (x > y) { s.a = x; o.n = 0; } o.f = s.a + s.b[1]; }",
        expect![[r#"
            L0: SelectionMerge(L2) BranchConditional(FOrdGreaterThan(x y) L1 L2)
            L1: Store(o.0 0) Branch(L2)
            L2: t1=Phi(x L1 1 L0) Store(o.1 FAdd(t1 ConvertSToF(i))) Return
        "#]],
    );
}

#[test]
fn a_constant_array_becomes_a_table() {
    check(
        "const int T[] = {4, 5, 6}; int copy[3] = T;
         void main() { o.n = T[i] + T[j] + copy[i] + copy[1]; }",
        expect![[r#"
            L0: t0=Variable({4 5 6}) t1=Load(t0.i) Store(o.0 IAdd(IAdd(IAdd(t1 Load(t0.j)) t1) 5)) Return
        "#]],
    );
}

#[test]
fn only_the_indexed_member_stays_in_memory() {
    check(
        "struct S { float a; int b[4]; };
         void main() { S s; s.a = x; s.b[i] = 1; s.b[j] = 2; o.f = s.a + s.b[i]; }",
        expect![[r#"
            L0: s=Variable() Store(s.i 1) Store(s.j 2) Store(o.1 FAdd(x ConvertSToF(Load(s.i)))) Return
        "#]],
    );
}

#[test]
fn a_copy_is_read_at_its_source() {
    check(
        "layout(binding = 1) uniform B { vec4 a[4]; } b;
         void main() { vec4 c[4] = b.a; color = c[i]; }",
        expect![[r#"
            L0: Store(color Load(b.0.i)) Return
        "#]],
    );
}

#[test]
fn a_copy_stays_if_its_source_may_change_or_not_be_indexed() {
    check(
        "layout(binding = 1) buffer B { int a[4]; } b;
         void main() { int c[4] = b.a; o.n = 1; o.f = c[i]; }",
        expect![[r#"
            L0: c=Variable() Store(c CopyLogical(Load(b.0))) Store(o.0 1) Store(o.1 ConvertSToF(Load(c.i))) Return
        "#]],
    );
    check(
        "layout(push_constant) uniform B { int a[4]; } b;
         void main() { int c[4] = b.a; o.f = c[i]; }",
        expect![[r#"
            L0: c=Variable() Store(c CopyLogical(Load(b.0))) Store(o.1 ConvertSToF(Load(c.i))) Return
        "#]],
    );
}

#[test]
fn stores_that_nothing_reads_go() {
    check(
        "void main() { int a[4]; a[i] = 1; color = v; color = w; }",
        expect![[r#"
        L0: Store(color w) Return
    "#]],
    );
}

#[test]
fn a_load_repeats_only_until_something_may_write() {
    check(
        "layout(binding = 1) readonly buffer B { int k; } b;
         void main() { o.f = b.k * b.k; o.n = b.k; atomicAdd(o.n, b.k); o.f = b.k; }",
        expect![[r#"
            L0: t1=Load(b.0) Store(o.1 ConvertSToF(IMul(t1 t1))) Store(o.0 Load(b.0)) t4=AtomicIAdd(o.0 1 0 Load(b.0)) Store(o.1 ConvertSToF(Load(b.0))) Return
        "#]],
    );
}

#[test]
fn a_loop_loads_again() {
    check(
        "void main() { int k = o.n; while (o.n < k + 2) o.n++; }",
        expect![[r#"
            L0: Branch(L1)
            L1: t1=Load(o.0) LoopMerge(L4 L3) BranchConditional(SLessThan(t1 IAdd(Load(o.0) 2)) L2 L4)
            L2: Store(o.0 IAdd(t1 1)) Branch(L3)
            L3: Branch(L1)
            L4: Return
        "#]],
    );
}

#[test]
fn volatile_and_coherent_loads_stay() {
    check(
        "layout(binding = 1) volatile buffer B { int k; } b; layout(binding = 2) coherent buffer C { int k; } c;
         void main() { int unused = b.k; o.n = c.k + c.k; }",
        expect![[r#"
            L0: t0=Load(b.0) Store(o.0 IAdd(Load(c.0) Load(c.0))) Return
        "#]],
    );
}

#[test]
fn components_of_an_output_are_stored_together() {
    check(
        "void main() { color.rgb = v.zyx; color.a = 1.0; }",
        expect![[r#"
        L0: Store(color VectorShuffle(v {1 1 1 1} 2 1 0 7)) Return
    "#]],
    );
    check(
        "void main() { color = v; color.a *= x; }",
        expect![[r#"
        L0: Store(color Insert(FMul(Extract(v 3) x) v 3)) Return
    "#]],
    );
    check(
        "void main() { color.r = x; if (x > y) discard; color.gba = v.gba; }",
        expect![[r#"
        L0: Store(color.0 x) SelectionMerge(L2) BranchConditional(FOrdGreaterThan(x y) L1 L2)
        L1: Kill
        L2: Store(color.1 Extract(v 1)) Store(color.2 Extract(v 2)) Store(color.3 Extract(v 3)) Return
    "#]],
    );
}

#[test]
fn marks_are_part_of_a_value() {
    let module = optimized(
        "layout(binding = 1) uniform sampler2D all[];
         vec4 look(int at) { return texture(all[nonuniformEXT(at)], v.xy); }
         void main() { precise float exact = x * y + x; o.f = x * y; mediump float low = x; low *= low; color = look(i) * exact * low; }",
    );
    assert_eq!(
        ["NonUniform", "NoContraction", "RelaxedPrecision", "OpFMul"].map(|it| count(&module, it)),
        [3, 2, 1, 3]
    );
}

#[test]
fn unused_resources_go_unless_they_are_preserved() {
    let module =
        compiled("layout(location = 7) sample in float rate; void main() { int unused = o.n + i + COUNT; rate; }");
    let kept = |edit: fn(&mut OptimizerOptions)| {
        let mut options = options(Optimization::Speed);
        edit(&mut options);
        let module = optimized_with(&module, &options);
        ["%color", "%rate", "%o", "%i", "%COUNT"]
            .into_iter()
            .filter(|name| count(&module, name) > 0)
            .collect::<String>()
    };
    assert_eq!(kept(|_| {}), "%color%rate");
    assert_eq!(kept(|it| it.preserve_bindings = true), "%color%rate%o");
    assert_eq!(kept(|it| it.preserve_interface = true), "%color%rate%o%i");
    assert_eq!(kept(|it| it.preserve_spec_constants = true), "%color%rate%COUNT");
}

#[test]
fn a_loop_may_wait_for_another_invocation() {
    let declarations = "layout(binding = 1) coherent buffer Shared { int flag; };
        layout(binding = 2, r32i) coherent uniform iimage2D image;";
    for wait in ["flag", "o.list[0]", "imageLoad(image, ivec2(0)).x"] {
        let module = optimized(&format!("{declarations} void main() {{ while ({wait} == 0) {{}} o.n = 1; }}"));
        assert_eq!(count(&module, "OpLoopMerge"), 1, "{wait}");
    }
    let unused_sum = optimized("void main() { int sum = 0; for (int k = 0; k < i; k++) sum += o.list[k]; }");
    assert_eq!(count(&unused_sum, "OpLoopMerge"), 0);
}
