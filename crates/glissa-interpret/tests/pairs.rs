//! Pairs of shaders that mean the same, and pairs that a wrong optimiser would take to mean the same.

use glissa::{Compiler, Source, Stage, Target, VulkanVersion};
use glissa_interpret::{Effort, Verdict, compare};

const HEAD: &str = "#version 460
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_nonuniform_qualifier : require
    #extension GL_EXT_debug_printf : require
    #extension GL_KHR_shader_subgroup_arithmetic : require
    layout(binding = 0) uniform In { int i, j; uint u; float x, y, z; layout(row_major) mat2x3 m; };
    layout(binding = 1) buffer A { int a; int b; float f; int list[]; };
    layout(binding = 2) buffer B { int other; };
    layout(binding = 3) volatile buffer V { int flag; };
    layout(binding = 4, r32i) uniform iimage2D image;
    layout(binding = 5) uniform sampler2D map;
    layout(binding = 6) uniform sampler2D maps[4];
    layout(binding = 7) buffer Many { int one; } many[4];
    layout(buffer_reference) buffer Far { int far; };
    layout(push_constant) uniform Push { Far near; };
    layout(constant_id = 3) const int N = 2;\n";

fn module(stage: Stage, body: &str) -> Vec<u32> {
    let own = match stage {
        Stage::Compute => "shared int s, t; int id = int(gl_LocalInvocationIndex);",
        Stage::Geometry => "layout(points) in; layout(points, max_vertices = 2) out;",
        _ => "layout(location = 0) in float v; layout(location = 0) out float o;",
    };
    let source = Source::new("pair", stage, format!("{HEAD}{own}\nvoid main() {{ {body} }}"));
    Compiler::new().target(Target::Vulkan(VulkanVersion::V1_2)).compile(&source).unwrap().words().to_vec()
}

fn verdict(stage: Stage, before: &str, after: &str) -> Verdict {
    compare(&module(stage, before), &module(stage, after), Effort { runs: 64, steps: 5000 }).verdict
}

fn assert_different(stage: Stage, pairs: &[(&str, &str)]) {
    for (before, after) in pairs {
        assert!(matches!(verdict(stage, before, after), Verdict::Different(_)), "{before}");
    }
}

#[test]
fn arithmetic_agrees_with_the_constants_that_the_compiler_folds() {
    let variables = "int p = -7, q = 3; uint r = 0xf0000011u; float g = 2.5, h = -0.75; vec2 w = vec2(1, 2);
        mat2x3 k = mat2x3(1, 2, 3, 4, 5, 6);";
    let constants = format!("const {}", variables.replace("; ", "; const ").replace(";\n", "; const"));
    for expression in [
        "p / q + (p >> 1) * 10 + (q << 4) * 100 + (~p ^ q | 64) * 1000",
        "int(r / 5u + r % 7u + (r >> 28) + uint(r > 9u) + uint(p < q))",
        "min(p, q) + 10 * max(p, q) + 100 * clamp(p, -2, q) + 1000 * abs(p) + sign(p)",
        "int(int8_t(r + 127u)) + int(uint16_t(p)) + int(int64_t(p) * int64_t(r) >> 32)",
        "int((g * h - g / 4.0 + floor(h) + ceil(g) + fract(h) + step(h, g) + roundEven(g)) * 64.0)",
        "int(dot(k * w, vec3(1, 10, 100)) + (vec3(1, 2, 3) * k).y * 1000.0)",
        "int(transpose(k)[2].x + outerProduct(w, vec3(3, 4, 5))[1].y * 10.0 + (k * mat2(w, w.yx))[1].z * 100.0)",
        "int(any(lessThan(w, vec2(2)))) + 2 * int(all(lessThan(w, vec2(2)))) + int(mix(w, w.yx, bvec2(1, 0)).x) * 4",
    ] {
        let [run, folded] = [variables, &constants].map(|start| format!("{start} a = {expression};"));
        assert_eq!(verdict(Stage::Compute, &run, &folded), Verdict::Same, "{expression}");
        assert_different(Stage::Compute, &[(&run, &folded.replace("a = ", "a = 1 + "))]);
    }
}

#[test]
fn what_means_the_same_is_the_same() {
    for (before, after) in [
        ("int n = 0; for (int k = 0; k < 3; k++) n += i; a = n;", "a = 3 * i;"),
        (
            "switch (i) { case 1: b = 1; default: a = 2; break; case 2: a = 3; }",
            "if (i == 1) b = 1; a = i == 2 ? 3 : 2;",
        ),
        ("a = 1; a = 2; b = a; other = other;", "b = 2; a = 2;"),
        ("f = m[1].z;", "mat2x3 copy = m; f = copy[1][2];"),
        ("int never; a = never; b = 1;", "a = 9; b = 1;"),
        ("a = 1 << 32 + (i & 1);", ""),
        ("f = x / 0.0 - x / 0.0;", "f = uintBitsToFloat(0xffc00123u);"),
        ("uint p = 0x50u; a = findLSB(p) + 10 * findMSB(p) + 100 * bitCount(p);", "a = 264;"),
        ("int p = 0xf0; a = bitfieldExtract(p, 4, 4); b = bitfieldInsert(p, 1, 5, 2);", "a = -1; b = 0xb0;"),
        ("uint high, low; umulExtended(u, 0x80000000u, high, low); a = int(high);", "a = int(u >> 1);"),
        ("a = int(unpack8(u).y);", "a = int(u >> 8 & 255u);"),
        ("int dead = t; s = i; barrier(); a = s;", "s = i; barrier(); a = s;"),
        ("float dead = sin(y); f = sin(x) + sin(x);", "float once = sin(x); f = once + once;"),
        (
            "for (int k = 0; k < 2; k++) if (id == k) a += subgroupAdd(i);",
            "if (id == 0) a += subgroupAdd(i); if (id == 1) a += subgroupAdd(i);",
        ),
    ] {
        assert_eq!(verdict(Stage::Compute, before, after), Verdict::Same, "{before}");
    }
}

#[test]
fn float_algebra_that_is_not_exact_shows() {
    let pairs = [
        ("f = (x + y) + z;", "f = x + (y + z);"),
        ("f = x * y + z;", "f = fma(x, y, z);"),
        ("f = x + 0.0;", "f = x;"),
        ("f = x * 0.0;", "f = 0.0;"),
        ("f = x - x;", "f = 0.0;"),
        ("a = int(!(x < y));", "a = int(x >= y);"),
        ("f = float(float16_t(x));", "f = x;"),
    ];
    assert_different(Stage::Compute, &pairs);
}

#[test]
fn loads_and_stores_that_cross_a_write_show() {
    let pairs = [
        ("a = 1; other = 2; b = a;", "a = 1; other = 2; b = 1;"),
        ("a = 1; near.far = 2; b = a;", "a = 1; near.far = 2; b = 1;"),
        ("list[0] = 1; list[i & 1] = 2; b = list[0];", "list[0] = 1; list[i & 1] = 2; b = 1;"),
        ("s = 1; barrier(); a = s;", "s = 1; barrier(); a = 1;"),
        ("s = 1; barrier(); s = 2;", "barrier(); s = 2;"),
        ("s = 1; t = 2;", "s = 2; t = 1;"),
        ("a = 1; atomicAdd(a, 1); b = a;", "a = 1; atomicAdd(a, 1); b = 1;"),
        ("a = flag + flag;", "a = 2 * flag;"),
        (
            "a = imageLoad(image, ivec2(0)).x; imageStore(image, ivec2(i), ivec4(1)); b = imageLoad(image, ivec2(0)).x;",
            "int once = imageLoad(image, ivec2(0)).x; a = once; imageStore(image, ivec2(i), ivec4(1)); b = once;",
        ),
    ];
    assert_different(Stage::Compute, &pairs);
    let moved = "gl_Position = vec4(x); EmitVertex(); gl_Position = vec4(y); EmitVertex();";
    assert_different(Stage::Geometry, &[(moved, "EmitVertex(); gl_Position = vec4(y); EmitVertex();")]);
}

#[test]
fn what_is_moved_across_a_branch_shows() {
    let pairs = [
        ("if (id == 1) a = subgroupAdd(i);", "int early = subgroupAdd(i); if (id == 1) a = early;"),
        ("if (j != 0) a = i / j;", "int early = i / j; if (j != 0) a = early;"),
        ("int w[2] = {1, 2}; if (u < 2) a = w[u];", "int w[2] = {1, 2}; int early = w[u]; if (u < 2) a = early;"),
    ];
    assert_different(Stage::Compute, &pairs);
    let pairs = [
        ("float early = dFdx(x); if (v > 0.0) o = early;", "if (v > 0.0) o = dFdx(x);"),
        ("vec4 early = texture(map, vec2(x)); if (v > 0.0) o = early.x;", "if (v > 0.0) o = texture(map, vec2(x)).x;"),
        ("a = 1; if (v > 0.0) discard; a = 2;", "if (v > 0.0) discard; a = 2;"),
    ];
    assert_different(Stage::Fragment, &pairs);
}

#[test]
fn lost_effects_and_values_show() {
    let pairs = [
        ("a = N;", "a = 2;"),
        ("a = 0;", "int never; a = never;"),
        ("a = 1;", "while (true) a = 1;"),
        ("barrier(); barrier();", "barrier();"),
        ("debugPrintfEXT(\"%d\", i);", "debugPrintfEXT(\"%x\", i);"),
        ("atomicAdd(a, i);", "atomicAdd(b, i);"),
        ("f = pow(x, y);", "f = pow(y, x);"),
    ];
    assert_different(Stage::Compute, &pairs);
}

#[test]
fn changed_decorations_show() {
    let pairs = [
        ("o = texture(maps[nonuniformEXT(i)], vec2(v)).x;", "o = texture(maps[i], vec2(v)).x;"),
        ("many[nonuniformEXT(i)].one = 1;", "many[i].one = 1;"),
        ("precise float sum = x * y + z; o = sum;", "o = x * y + z;"),
        ("o = x * y;", "mediump float p = x, q = y; o = p * q;"),
    ];
    assert_different(Stage::Fragment, &pairs);
    assert_eq!(verdict(Stage::Fragment, pairs[2].1, pairs[2].0), Verdict::Same);
}

#[test]
fn a_run_that_cannot_go_on_proves_nothing() {
    for body in ["bool never; if (never) a = 1;", "int w[2]; w[2 + (i & 1)] = 1;", "while (true) {}"] {
        let module = module(Stage::Compute, body);
        assert!(matches!(compare(&module, &module, Effort::default()).verdict, Verdict::Inconclusive(_)), "{body}");
    }
}

#[test]
fn phis_take_their_values_at_once() {
    let module = |stored: &str| {
        let text = format!(
            "OpEntryPoint Fragment %main \"main\" %out  OpDecorate %out Location 0
            %void = OpTypeVoid  %fn = OpTypeFunction %void  %bool = OpTypeBool  %int = OpTypeInt 32 1
            %pointer = OpTypePointer Output %int  %out = OpVariable %pointer Output
            %one = OpConstant %int 1  %two = OpConstant %int 2
            %main = OpFunction %void None %fn  %start = OpLabel  OpBranch %loop
            %loop = OpLabel  %a = OpPhi %int %one %start %b %loop  %b = OpPhi %int %two %start %a %loop
            %again = OpIEqual %bool %a %one  OpLoopMerge %end %loop None  OpBranchConditional %again %loop %end
            %end = OpLabel  OpStore %out {stored}  OpReturn  OpFunctionEnd"
        );
        glissa_spirv::assemble(text, 0x0001_0000).unwrap()
    };
    assert_eq!(compare(&module("%b"), &module("%one"), Effort::default()).verdict, Verdict::Same);
    assert_ne!(compare(&module("%b"), &module("%two"), Effort::default()).verdict, Verdict::Same);
}

#[test]
fn a_loop_that_waits_for_another_invocation_is_seen() {
    assert_different(
        Stage::Compute,
        &[
            ("while (other == 0) {} a = 1;", "a = 1;"),
            ("while (imageLoad(image, ivec2(0)).x == 0) {} a = 1;", "a = 1;"),
        ],
    );
    let with_temporary = "bool waits = true; while (waits) waits = other == 0; a = b;";
    assert_eq!(verdict(Stage::Compute, with_temporary, "while (other == 0) {} a = b;"), Verdict::Same);
}
