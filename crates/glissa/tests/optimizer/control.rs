//! Branches, switches and loops.

use expect_test::expect;

use super::{check, count, optimized};

#[test]
fn a_branch_on_a_constant_goes() {
    check(
        "void main() { int k = 2; if (k > 1) o.n = 1; else o.n = 2; while (k < 0) o.n++; }",
        expect![[r#"
        L0: Store(o.0 1) Return
    "#]],
    );
}

#[test]
fn a_switch_on_a_constant_keeps_its_fall_through() {
    check(
        "void main() { int k = 2, s = 0; switch (k) { case 1: s = 1; case 2: s += i; default: s *= j; break; case 3: s = 9; } o.n = s; }",
        expect![[r#"
            L0: Store(o.0 IMul(i j)) Return
        "#]],
    );
}

#[test]
fn a_switch_has_phis_where_cases_fall() {
    check(
        "void main() { int s = 0; switch (i) { case 1: s = j; default: s += 2; case 4: o.n = s; break; case 5: s = 7; } o.f = s; }",
        expect![[r#"
            L0: SelectionMerge(L4) Switch(i L2 1 L1 4 L3 5 L4)
            L1: Branch(L2)
            L2: t1=Phi(0 L0 j L1) t2=IAdd(t1 2) Branch(L3)
            L3: t3=Phi(0 L0 t2 L2) Store(o.0 t3) Branch(L4)
            L4: t4=Phi(t3 L3 7 L0) Store(o.1 ConvertSToF(t4)) Return
        "#]],
    );
}

#[test]
fn a_small_branch_becomes_a_selection() {
    check(
        "void main() { vec4 c = v; if (x > y) c = c * w + v; color = c; }",
        expect![[r#"
            L0: Store(color Select(FOrdGreaterThan(x y) FAdd(FMul(v w) v) v)) Return
        "#]],
    );
}

#[test]
fn what_a_branch_guards_stays_behind_it() {
    check(
        "void main() { int k = 0; if (j != 0) k = i / j; o.n = k; }",
        expect![[r#"
        L0: SelectionMerge(L2) BranchConditional(INotEqual(j 0) L1 L2)
        L1: t1=SDiv(i j) Branch(L2)
        L2: t2=Phi(t1 L1 0 L0) Store(o.0 t2) Return
    "#]],
    );
    check(
        "void main() { int k = 0; if (i < 4) k = o.list[i]; o.n = k; }",
        expect![[r#"
        L0: SelectionMerge(L2) BranchConditional(SLessThan(i 4) L1 L2)
        L1: t1=Load(o.2.i) Branch(L2)
        L2: t2=Phi(t1 L1 0 L0) Store(o.0 t2) Return
    "#]],
    );
    check(
        "void main() { float k = 0.0; if (i < 4) k = dFdx(x); o.f = k; }",
        expect![[r#"
        L0: SelectionMerge(L2) BranchConditional(SLessThan(i 4) L1 L2)
        L1: t0=DPdx(x) Branch(L2)
        L2: t1=Phi(t0 L1 0 L0) Store(o.1 t1) Return
    "#]],
    );
    check(
        "void main() { int k = 0; [[dont_flatten]] if (i < 4) k = j + 1; o.n = k; }",
        expect![[r#"
        L0: SelectionMerge(L2 DontFlatten) BranchConditional(SLessThan(i 4) L1 L2)
        L1: t0=IAdd(j 1) Branch(L2)
        L2: t1=Phi(t0 L1 0 L0) Store(o.0 t1) Return
    "#]],
    );
}

#[test]
fn neighbours_are_not_asked_once_for_two_places() {
    check(
        "void main() { float a = dFdx(x) + dFdx(x); int s = subgroupAdd(i); if (x < y) o.f = a * dFdx(x) * subgroupAdd(i) * s; }",
        expect![[r#"
            L0: t1=DPdx(x) SelectionMerge(L2) BranchConditional(FOrdLessThan(x y) L1 L2)
            L1: Store(o.1 FMul(FMul(FMul(FAdd(t1 t1) DPdx(x)) ConvertSToF(GroupNonUniformIAdd(3 Reduce i))) ConvertSToF(GroupNonUniformIAdd(3 Reduce i)))) Branch(L2)
            L2: Return
        "#]],
    );
}

#[test]
fn constructs_without_effect_go() {
    check(
        "void main() { int s = 0; for (int k = 0; k < i; k++) { if (k == j) break; s += k; } switch (i) { case 1: s = 2; } }",
        expect![[r#"
            L0: Return
        "#]],
    );
}

#[test]
fn a_loop_without_end_stays() {
    // No run of it ends, so the interpreter has nothing to compare.
    let module = super::compiled("void main() { for (;;) {} }");
    let optimized = module.optimize(&super::options(glissa::Optimization::Speed)).unwrap().module;
    expect![[r#"
        function main
        L0: Branch(L1)
        L1: LoopMerge(L3 L2) Branch(L2)
        L2: Branch(L1)
        L3: Unreachable
    "#]]
    .assert_eq(&super::code(&optimized));
}

#[test]
fn a_loop_that_never_repeats_is_none() {
    check(
        "void main() { do { if (i > 0) break; o.n = 1; } while (false); o.f = x; }",
        expect![[r#"
        L0: SelectionMerge(L2) BranchConditional(SGreaterThan(i 0) L2 L1)
        L1: Store(o.0 1) Branch(L2)
        L2: Store(o.1 x) Return
    "#]],
    );
}

#[test]
fn a_loop_carries_only_what_changes() {
    check(
        "void main() { int s = 0, c = 5; for (int k = 0; k < i; k++) { int t = k * c; if (t == j) continue; s += t; c = c; } o.n = s + c; }",
        expect![[r#"
            L0: Branch(L1)
            L1: t0=Phi(0 L0 t4 L4) t1=Phi(0 L0 t5 L4) LoopMerge(L5 L4) BranchConditional(SLessThan(t1 i) L2 L5)
            L2: t2=IMul(t1 5) BranchConditional(IEqual(t2 j) L4 L3)
            L3: t3=IAdd(t0 t2) Branch(L4)
            L4: t4=Phi(t0 L2 t3 L3) t5=IAdd(t1 1) Branch(L1)
            L5: Store(o.0 IAdd(t0 5)) Return
        "#]],
    );
}

#[test]
fn a_loop_unrolls_when_asked() {
    check(
        "void main() { int a[3]; [[unroll]] for (int k = 0; k < 3; k++) { a[k] = k; if (k == 1) continue; [[unroll]] for (int l = 0; l <= k; l++) a[k] *= o.list[l]; } o.n = a[0] + a[1] + a[2]; }",
        expect![[r#"
            L0: Store(o.0 IAdd(1 IMul(IMul(IMul(2 Load(o.2.0)) Load(o.2.1)) Load(o.2.2)))) Return
        "#]],
    );
}

#[test]
fn a_do_loop_unrolls_with_its_break() {
    check(
        "void main() { int k = 0, s = 1; [[unroll]] do { s *= o.list[k]; if (s > i) break; o.f = k; } while (++k < 2); o.n = s + k; }",
        expect![[r#"
            L0: SelectionMerge(L4) Switch(0 L1)
            L1: t0=Load(o.2.0) BranchConditional(SGreaterThan(t0 i) L4 L2)
            L2: Store(o.1 0) t3=IMul(t0 Load(o.2.1)) BranchConditional(SGreaterThan(t3 i) L4 L3)
            L3: Store(o.1 1) Branch(L4)
            L4: t4=Phi(0 L1 1 L2 2 L3) t5=Phi(t0 L1 t3 L2 t3 L3) Store(o.0 IAdd(t5 t4)) Return
        "#]],
    );
}

#[test]
fn the_continues_of_an_unrolled_loop_with_a_break_become_branches() {
    check(
        "void main() { int s = 0; [[unroll]] for (int k = 0; k < 2; k++) { if (k == i) continue; s += o.list[k]; if (s == j) break; if (s < 0) continue; o.f = s; } o.n = s; }",
        expect![[r#"
            L0: SelectionMerge(L14) Switch(0 L1)
            L1: SelectionMerge(L7) BranchConditional(IEqual(0 i) L7 L2)
            L2: t0=Load(o.2.0) SelectionMerge(L4) BranchConditional(IEqual(t0 j) L3 L4)
            L3: Branch(L14)
            L4: SelectionMerge(L6) BranchConditional(SLessThan(t0 0) L6 L5)
            L5: Store(o.1 ConvertSToF(t0)) Branch(L6)
            L6: Branch(L7)
            L7: t1=Phi(0 L1 t0 L6) SelectionMerge(L13) BranchConditional(IEqual(1 i) L13 L8)
            L8: t2=IAdd(t1 Load(o.2.1)) SelectionMerge(L10) BranchConditional(IEqual(t2 j) L9 L10)
            L9: Branch(L14)
            L10: SelectionMerge(L12) BranchConditional(SLessThan(t2 0) L12 L11)
            L11: Store(o.1 ConvertSToF(t2)) Branch(L12)
            L12: Branch(L13)
            L13: t3=Phi(t1 L7 t2 L12) Branch(L14)
            L14: t4=Phi(t0 L3 t2 L9 t3 L13) Store(o.0 t4) Return
        "#]],
    );
}

#[test]
fn a_loop_with_a_break_stays_only_for_a_nested_continue() {
    let bodies = [
        ("if (k == i) break; o.list[k] = j;", 0),
        ("if (k == i) { o.f++; if (x > y) break; continue; } o.list[k] = j;", 0),
        ("if (k == 1) continue; if (k == 2) break; if (k == j) continue; o.list[k]++;", 0),
        ("if (k == i) break; if (k > j) { o.f++; if (x > y) continue; o.f++; } o.list[k] = j;", 1),
    ];
    for (body, loops) in bodies {
        for form in ["do { @ } while (++k < 4);", "for (; k < 4; k++) { @ }"] {
            let text = format!("void main() {{ int k = 0; [[unroll]] {} o.n = k; }}", form.replace('@', body));
            assert_eq!(count(&optimized(&text), "OpLoopMerge"), loops, "{text}");
        }
    }
}

/// The outer loop takes `last` for its next turn, which is the only use after the inner one.
#[test]
fn an_unrolled_loop_hands_its_values_to_the_loop_around_it() {
    let module = optimized(
        "void main() {
             int last = 0;
             for (int r = 0; r < (i & 3); r++) {
                 o.n += last;
                 int k = 0;
                 [[unroll]] do { last = o.list[k] + r; if (last > j) break; } while (++k < 3);
             }
         }",
    );
    assert_eq!(count(&module, "OpLoopMerge"), 1);
}

#[test]
fn a_tiny_loop_unrolls_unless_forbidden() {
    check(
        "void main() { int k = 0; do o.list[k] = i; while (++k < 2); [[dont_unroll]] for (k = 0; k < 1; k++) o.n = j; }",
        expect![[r#"
            L0: Store(o.2.0 i) Store(o.2.1 i) Branch(L1)
            L1: t1=Phi(0 L0 t2 L3) LoopMerge(L4 L3 DontUnroll) BranchConditional(SLessThan(t1 1) L2 L4)
            L2: Store(o.0 j) Branch(L3)
            L3: t2=IAdd(t1 1) Branch(L1)
            L4: Return
        "#]],
    );
}

#[test]
fn a_loop_with_an_open_count_keeps_its_request() {
    check(
        "void main() { [[unroll]] for (int k = 0; k < COUNT; k++) o.list[k] = i; }",
        expect![[r#"
            L0: Branch(L1)
            L1: t0=Phi(0 L0 t1 L3) LoopMerge(L4 L3 Unroll) BranchConditional(SLessThan(t0 COUNT) L2 L4)
            L2: Store(o.2.t0 i) Branch(L3)
            L3: t1=IAdd(t0 1) Branch(L1)
            L4: Return
        "#]],
    );
}

#[test]
fn an_unrolled_index_is_never_a_negative_constant() {
    check(
        "void main() { [[unroll]] for (int k = -1; k < 1; k++) if (k + i > 9) o.list[k] = j; }",
        expect![[r#"
            L0: 22=Variable(-1) SelectionMerge(L2) BranchConditional(SGreaterThan(IAdd(-1 i) 9) L1 L2)
            L1: Store(o.2.Load(22) j) Branch(L2)
            L2: SelectionMerge(L4) BranchConditional(SGreaterThan(i 9) L3 L4)
            L3: Store(o.2.0 j) Branch(L4)
            L4: Return
        "#]],
    );
}

/// After KhronosGroup/SPIRV-Tools#5815, where the result is 0.
#[test]
fn a_dead_continue_keeps_the_loops_result() {
    check(
        "bool never() { uint z = 0u; return z != 0u; }
         void main() {
             int bits = 0, mask = 0;
             for (int r = 0; r < (i == 0 ? 2 : 1); r++) {
                 if (never()) { if (never()) continue; break; }
                 else { for (int k = 0; k < 3; k++) bits = 6; mask = bits; }
             }
             o.n = mask;
         }",
        expect![[r#"
            L0: Branch(L1)
            L1: t0=Phi(0 L0 6 L2) t1=Phi(0 L0 t2 L2) LoopMerge(L3 L2) BranchConditional(SLessThan(t1 Select(IEqual(i 0) 2 1)) L2 L3)
            L2: t2=IAdd(t1 1) Branch(L1)
            L3: Store(o.0 t0) Return
        "#]],
    );
}

/// `both` is new in each turn. `kept` and `read` are not, since a side of their `if` lacks a store, or loads first.
#[test]
fn a_variable_that_both_sides_store_is_not_carried_round_a_loop() {
    check(
        "void main() {
             float both, kept, read;
             for (int k = 0; k < i; k++) {
                 if (k > j) both = sin(x); else both = cos(x);
                 if (k == 0) kept = both; else o.n = k;
                 if (k == 0) read = sin(kept); else read = sin(read);
                 if (read > y) break;
                 o.f = kept;
             }
         }",
        expect![[r#"
            L0: Branch(L1)
            L1: t0=Phi(undef L0 t7 L12) t1=Phi(undef L0 t10 L12) t2=Phi(0 L0 t11 L12) LoopMerge(L13 L12) BranchConditional(SLessThan(t2 i) L2 L13)
            L2: SelectionMerge(L5) BranchConditional(SGreaterThan(t2 j) L3 L4)
            L3: t3=Sin(x) Branch(L5)
            L4: t4=Cos(x) Branch(L5)
            L5: t5=Phi(t3 L3 t4 L4) t6=IEqual(t2 0) SelectionMerge(L7) BranchConditional(t6 L7 L6)
            L6: Store(o.0 t2) Branch(L7)
            L7: t7=Phi(t5 L5 t0 L6) SelectionMerge(L10) BranchConditional(t6 L8 L9)
            L8: t8=Sin(t7) Branch(L10)
            L9: t9=Sin(t1) Branch(L10)
            L10: t10=Phi(t8 L8 t9 L9) BranchConditional(FOrdGreaterThan(t10 y) L13 L11)
            L11: Store(o.1 t7) Branch(L12)
            L12: t11=IAdd(t2 1) Branch(L1)
            L13: Return
        "#]],
    );
}
