//! Constant folding, checked by the compiler itself: an array's size is negative unless the claim holds.

use glissa::{Compiler, Source, Stage};

fn holds(claim: &str) -> bool {
    let text = format!(
        "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n\
         struct P {{ int a; vec2 b; }};\nconst P p[2] = {{ P(1, vec2(2, 3)), {{ 4, vec2(5) }} }};\n\
         float proof[({claim}) ? 1 : -1];\nvoid main() {{}}"
    );
    Compiler::new().compile(&Source::new("claim.vert", Stage::Vertex, text)).is_ok()
}

#[test]
fn true_claims_fold_to_true() {
    for claim in [
        "7 / 2 == 3 && -7 % 2 == -1 && (1u << 31) == 0x80000000u && (-8 >> 1) == -4",
        "0x7fffffff + 1 == int(0x80000000u) && uint(-1) == 4294967295u",
        "int(3e9) == int(0x80000000u) && uint(5e9) == 705032704u && step(0.0 / 0.0, 1.0) == 1.0",
        "1 / 0 == 0x7fffffff && 5 % 0 == 5 && isinf(1.0 / 0.0)",
        "mat2(1, 2, 3, 4) * vec2(1, 10) == vec2(31, 42) && vec2(1, 10) * mat2(1, 2, 3, 4) == vec2(21, 43)",
        "mat3(mat2(2))[2] == vec3(0, 0, 1) && mat2(3)[1] == vec2(0, 3)",
        "vec4(1, 2, 3, 4).wzy == vec3(4, 3, 2) && ivec2(vec3(1.9, -1.9, 0)) == ivec2(1, -1)",
        "p[0].b.y == 3.0 && p[1].a == 4 && p.length() == 2 && p[0] != p[1]",
        "clamp(5, 0, 3) == 3 && length(vec2(3, 4)) == 5.0 && cross(vec3(1, 0, 0), vec3(0, 1, 0)).z == 1.0",
    ] {
        assert!(holds(claim), "{claim}");
    }
    assert!(!holds("1 == 2"));
}

#[test]
fn folds_that_glslang_gets_wrong() {
    assert!(holds("(ivec2(1, 2) == ivec2(1, 2)) == true"));
    assert!(holds("abs(-5s) == 5s && abs(int8_t(-5)) == int8_t(5)"));
    assert!(holds("abs(-5l) == 5l && sign(-5l) == -1l"));
    assert!(holds("mat2[1][2](mat2[2](mat2(1), mat2(3)))[0][1] == mat2(3)"));
    assert!(holds("u64vec2(1333333333333333259ul, 85ul) % 4398046511104ul == u64vec2(3960841000203ul, 85ul)"));
}

#[test]
fn no_comparison_but_inequality_holds_for_a_nan() {
    let nan = "uintBitsToFloat(0x7fc00000u)";
    for operator in ["<", "<=", ">", ">=", "=="] {
        assert!(holds(&format!("!({nan} {operator} 1.0) && !(1.0lf {operator} {nan})")), "{operator}");
    }
    for function in ["lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual", "equal"] {
        assert!(holds(&format!("!any({function}(vec2({nan}, 1), vec2(1, {nan})))")), "{function}");
    }
    assert!(holds(&format!(
        "{nan} != {nan} && vec2({nan}) != vec2({nan}) && !(P(1, vec2({nan})) == P(1, vec2({nan})))"
    )));
}
