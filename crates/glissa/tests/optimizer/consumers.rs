//! Shapes that drivers and translators rely on, although `spirv-val` does not ask for them.

use expect_test::expect;

use super::{check, count, optimized};

#[test]
fn each_block_loads_the_images_that_it_samples() {
    check(
        "layout(binding = 1) uniform sampler2D map;
        layout(binding = 2) uniform texture2D plain[2];
        layout(binding = 3) uniform sampler linear;
        vec2 wrapped(vec2 p) { while (p.x > 1.0) p.x -= 1.0; return p; }
        void main() {
            color = textureLod(map, v.xy, 0);
            if (x > 0.5) color += textureLod(map, v.xy, 0) + textureLod(map, v.zw, 1);
            color += texture(sampler2D(plain[i & 1], linear), wrapped(w.xy));
        }",
        expect![[r#"
            L0: t1=ImageSampleExplicitLod(Load(map) VectorShuffle(v v 0 1) Lod 0) Store(color t1) SelectionMerge(L2) BranchConditional(FOrdGreaterThan(x 0.5) L1 L2)
            L1: Store(color FAdd(t1 FAdd(t1 ImageSampleExplicitLod(Load(map) VectorShuffle(v v 2 3) Lod 1)))) Branch(L2)
            L2: t3=VectorShuffle(w w 0 1) Branch(L3)
            L3: t4=Phi(t3 L2 t6 L4) t5=Extract(t4 0) LoopMerge(L5 L4) BranchConditional(FOrdGreaterThan(t5 1) L4 L5)
            L4: t6=Insert(FSub(t5 1) t4 0) Branch(L3)
            L5: Store(color FAdd(Load(color) ImageSampleImplicitLod(SampledImage(Load(plain.BitwiseAnd(i 1)) Load(linear)) t4))) Return
        "#]],
    );
}

#[test]
fn the_handle_of_a_volatile_image_is_loaded_where_it_is_used() {
    let module = optimized(
        "layout(binding = 1, r32i) volatile uniform iimage2D image;
        int root(int n) { while (n > 2) n /= 2; return n; }
        void main() { imageStore(image, ivec2(0), ivec4(root(i))); }",
    );
    assert_eq!(count(&module, "OpImageWrite"), 1);
}

#[test]
fn a_constant_that_makes_an_instruction_undefined_is_loaded() {
    check(
        "layout(binding = 1) buffer Two { int two[2]; };
        void use(int k) { if (i > k + 5) o.n = two[k] + j / (k - 2) + (j << 16 * k) + int(v[k + 2]); }
        void main() { use(2); }",
        expect![[r#"
            L0: 18=Variable(2) 28=Variable(0) 32=Variable(32) 37=Variable(4) SelectionMerge(L2) BranchConditional(SGreaterThan(i 7) L1 L2)
            L1: Store(o.0 IAdd(IAdd(IAdd(Load(_.0.Load(18)) SDiv(j Load(28))) ShiftLeftLogical(j Load(32))) ConvertFToS(Load(v.Load(37))))) Branch(L2)
            L2: Return
        "#]],
    );
}

#[test]
fn what_naga_lacks_is_not_made() {
    let module = optimized(
        "layout(binding = 1) uniform Matrices { mat4 a, b; };
        void main() {
            mat4 m = a, n = b;
            if (x > 0.5) m = n;
            bvec2 less = lessThan(v.xy, w.xy);
            uint infinity = 0x7f800000u;
            color = m * v + vec4(mix(bvec2(false), lessThan(v.zw, w.zw), less), 0, uintBitsToFloat(infinity));
            o.n = int(u & (0u - u));
        }",
    );
    assert_eq!(["OpSNegate", "OpLogicalAnd", "OpPhi", "OpBitcast"].map(|op| count(&module, op)), [0, 0, 1, 2]);
}

#[test]
fn a_case_ends_in_a_jump_of_its_own() {
    check(
        "void main() { for (int k = 0; k < i; k++) { switch (j + k) { case 1: if (x > 0.0) continue; o.n++; continue; } o.f++; } }",
        expect![[r#"
            L0: Branch(L1)
            L1: t0=Phi(0 L0 t3 L7) LoopMerge(L8 L7) BranchConditional(SLessThan(t0 i) L2 L8)
            L2: SelectionMerge(L6) Switch(IAdd(j t0) L6 1 L3)
            L3: SelectionMerge(L5) BranchConditional(FOrdGreaterThan(x 0) L4 L5)
            L4: Branch(L7)
            L5: Store(o.0 IAdd(Load(o.0) 1)) Branch(L7)
            L6: Store(o.1 FAdd(Load(o.1) 1)) Branch(L7)
            L7: t3=IAdd(t0 1) Branch(L1)
            L8: Return
        "#]],
    );
}

#[test]
fn pointers_and_the_operands_of_atomics_are_made_again_out_of_scope() {
    check(
        "void main() { int k = 0; do { o.list[i & 3] += 2; } while (++k < j); atomicAdd(o.list[i & 3], k); }",
        expect![[r#"
            L0: Branch(L1)
            L1: t0=Phi(0 L0 t2 L2) Store(o.2.BitwiseAnd(i 3) IAdd(Load(o.2.BitwiseAnd(i 3)) 2)) LoopMerge(L3 L2) Branch(L2)
            L2: t2=IAdd(t0 1) BranchConditional(SLessThan(t2 j) L1 L3)
            L3: t3=AtomicIAdd(o.2.BitwiseAnd(i 3) 1 0 CopyObject(t2)) Return
        "#]],
    );
}

#[test]
fn a_conditional_break_within_an_if_keeps_its_merge_block() {
    check(
        "void main() { for (int k = 0; k < i; k++) { if (k > j) { o.n = k; if (o.list[k] == 0) break; o.n = 0; } } }",
        expect![[r#"
            L0: Branch(L1)
            L1: t0=Phi(0 L0 t2 L7) LoopMerge(L8 L7) BranchConditional(SLessThan(t0 i) L2 L8)
            L2: SelectionMerge(L6) BranchConditional(SGreaterThan(t0 j) L3 L6)
            L3: Store(o.0 t0) SelectionMerge(L5) BranchConditional(IEqual(Load(o.2.t0) 0) L4 L5)
            L4: Branch(L8)
            L5: Store(o.0 0) Branch(L6)
            L6: Branch(L7)
            L7: t2=IAdd(t0 1) Branch(L1)
            L8: Return
        "#]],
    );
}

/// naga would take a branch to the loop's merge block for a break from the switch, and go on with the loop.
#[test]
fn a_return_leaves_a_switch_before_it_leaves_the_loop() {
    check(
        "int find() { for (int k = 0; k < i; k++) { switch (o.list[k]) { case 1: return k; } o.f++; } return -1; }
        void main() { o.n = find(); }",
        expect![[r#"
            L0: Branch(L1)
            L1: t0=Phi(undef L0 t3 L6) t1=Phi(false L0 t4 L6) t2=Phi(0 L0 t6 L6) LoopMerge(L7 L6) BranchConditional(SLessThan(t2 i) L2 L7)
            L2: SelectionMerge(L4) Switch(Load(o.2.t2) L3 1 L4)
            L3: Branch(L4)
            L4: t3=Phi(t2 L2 t0 L3) t4=Phi(true L2 t1 L3) BranchConditional(t4 L7 L5)
            L5: Store(o.1 FAdd(Load(o.1) 1)) Branch(L6)
            L6: t6=IAdd(t2 1) Branch(L1)
            L7: t7=Phi(t0 L1 t3 L4) t8=Phi(t1 L1 t4 L4) Store(o.0 Select(t8 t7 -1)) Return
        "#]],
    );
}
