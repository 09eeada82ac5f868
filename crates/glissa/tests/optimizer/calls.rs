//! Inlining.

use expect_test::expect;
use glissa::Optimization;

use super::{check, compiled, count, optimized_with, options};

#[test]
fn parameters_become_values() {
    check(
        "void swap(inout int p, out int q, int r) { q = p; p = r; }
         void main() { int a = i, b; swap(a, b, j); swap(b, a, 1); o.n = a - b; }",
        expect![[r#"
            L0: Store(o.0 ISub(i 1)) Return
        "#]],
    );
}

#[test]
fn early_returns_become_selections() {
    check(
        "float pick(float a) { if (a < 0.0) return 0.0; if (a > y) return y; return a * a; }
         void main() { o.f = pick(x); }",
        expect![[r#"
            L0: Store(o.1 Select(FOrdLessThan(x 0) 0 Select(FOrdGreaterThan(x y) y FMul(x x)))) Return
        "#]],
    );
}

#[test]
fn one_early_return_becomes_a_branch() {
    check(
        "void put() { if (i < 0) return; o.list[i] = j; }
         void main() { put(); o.f = x; }",
        expect![[r#"
            L0: SelectionMerge(L2) BranchConditional(SLessThan(i 0) L2 L1)
            L1: Store(o.2.i j) Branch(L2)
            L2: Store(o.1 x) Return
        "#]],
    );
}

#[test]
fn a_return_leaves_its_loops() {
    check(
        "int find() { for (int k = 0; k < i; k++) switch (o.list[k]) { case 1: return k; } return -1; }
         void main() { o.n = find(); }",
        expect![[r#"
            L0: Branch(L1)
            L1: t0=Phi(undef L0 t3 L5) t1=Phi(false L0 t4 L5) t2=Phi(0 L0 t5 L5) LoopMerge(L6 L5) BranchConditional(SLessThan(t2 i) L2 L6)
            L2: SelectionMerge(L4) Switch(Load(o.2.t2) L3 1 L4)
            L3: Branch(L4)
            L4: t3=Phi(t2 L2 t0 L3) t4=Phi(true L2 t1 L3) BranchConditional(t4 L6 L5)
            L5: t5=IAdd(t2 1) Branch(L1)
            L6: t6=Phi(t0 L1 t3 L4) t7=Phi(t1 L1 t4 L4) Store(o.0 Select(t7 t6 -1)) Return
        "#]],
    );
}

#[test]
fn a_function_that_never_returns_ends_its_caller() {
    check(
        "int stop() { discard; return 0; }
         void main() { if (x < y) { o.n = stop(); o.f = x; } color = v; }",
        expect![[r#"
            L0: SelectionMerge(L2) BranchConditional(FOrdLessThan(x y) L1 L2)
            L1: Kill
            L2: Store(color v) Return
        "#]],
    );
}

#[test]
fn a_discard_stays_out_of_a_continue_construct() {
    check(
        "int next(int k) { if (k == j) discard; return k + 1; }
         void main() { for (int k = 0; k < i; k = next(k)) o.n++; }",
        expect![[r#"
            L0: param=Variable() Branch(L1)
            L1: t0=Phi(0 L0 t2 L3) LoopMerge(L4 L3) BranchConditional(SLessThan(t0 i) L2 L4)
            L2: Store(o.0 IAdd(Load(o.0) 1)) Branch(L3)
            L3: Store(param t0) t2=FunctionCall(next_i1_ param) Branch(L1)
            L4: Return
            function next_i1_
            L5: t3=Load(k) SelectionMerge(L7) BranchConditional(IEqual(t3 j) L6 L7)
            L6: Kill
            L7: ReturnValue(IAdd(t3 1))
        "#]],
    );
}

#[test]
fn a_sampled_image_follows_its_use() {
    check(
        "layout(binding = 1) uniform texture2D t; layout(binding = 2) uniform sampler s;
         vec2 at() { if (i > 0) o.n = 1; return v.xy; }
         void main() { color = texture(sampler2D(t, s), at()); }",
        expect![[r#"
            L0: SelectionMerge(L2) BranchConditional(SGreaterThan(i 0) L1 L2)
            L1: Store(o.0 1) Branch(L2)
            L2: Store(color ImageSampleImplicitLod(SampledImage(Load(t) Load(s)) VectorShuffle(v v 0 1))) Return
        "#]],
    );
}

#[test]
fn for_size_only_what_gets_smaller_is_inlined() {
    let module = compiled(
        "float twice(float a) { return a + a; }
         float once(float a) { return sin(cos(tan(exp(log(a * x + y) * x + y) * x + y) * x + y) * x + y); }
         float large(float a) { return sin(cos(tan(exp(log(a * y + x) * y + x) * y + x) * y + x) * y + x); }
         void main() { o.f = twice(twice(once(large(large(large(x)))))); }",
    );
    let calls = |goal| count(&optimized_with(&module, &options(goal)), "OpFunctionCall");
    assert_eq!([calls(Optimization::Speed), calls(Optimization::Size)], [0, 3]);
}

#[test]
fn growth_has_a_budget() {
    let level = |n: usize| format!("void f{}() {{ f{n}(); o.n++; f{n}(); }}", n + 1);
    let tree = format!("void f0() {{ o.f *= x; }} {} void main() {{ f30(); }}", (0..30).map(level).collect::<String>());
    let nest = "[[unroll]] for (int k = 0; k < 100; k++) ".repeat(5);
    for text in [tree, format!("void main() {{ {nest} o.n++; }}")] {
        let module = compiled(&text).optimize(&options(Optimization::Speed)).unwrap().module;
        assert!(module.words().len() < 500_000, "{} words", module.words().len());
    }
}

/// SPIR-V allows 1,023 levels.
#[test]
fn inlining_stops_before_constructs_nest_too_deep() {
    let level = |n: usize| format!("void f{}() {{ if (o.n++ > 0) f{n}(); }}", n + 1);
    let text =
        format!("void f0() {{ o.f *= x; }} {} void main() {{ f1500(); }}", (0..1500).map(level).collect::<String>());
    let module = compiled(&text);
    let small_stack = std::thread::Builder::new().stack_size(128 << 10);
    let optimize = move || module.optimize(&options(Optimization::Speed)).unwrap().module;
    assert_eq!(count(&small_stack.spawn(optimize).unwrap().join().unwrap(), "OpFunctionCall"), 1);
}
