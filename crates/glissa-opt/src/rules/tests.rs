use expect_test::expect;

use crate::testing::check;

#[test]
fn constants_of_two_operations_are_joined() {
    check(
        "%a = OpLoad %int %i %b = OpIAdd %int %1 %a %c = OpISub %int %b %3 %d = OpIMul %int %c %1 OpStore %n %d OpReturn",
        expect![[r#"
            function main {
                %0: int = Load i
                %1: int = IAdd %0, -2
                Store n, %1
                Return
            }
        "#]],
    );
}

#[test]
fn a_negation_goes_into_a_subtraction_and_no_float_is_regrouped() {
    check(
        "%a = OpLoad %float %x %b = OpFAdd %float %a %unit %c = OpFAdd %float %b %unit %d = OpFNegate %float %a
         %e = OpFAdd %float %c %d OpStore %f %e OpReturn",
        expect![[r#"
            function main {
                %0: float = Load x
                %1: float = FAdd %0, 1.0
                %2: float = FAdd %1, 1.0
                %3: float = FSub %2, %0
                Store f, %3
                Return
            }
        "#]],
    );
}

#[test]
fn components_of_one_vector_become_a_shuffle() {
    check(
        "%a = OpLoad %vec4 %v %r = OpCompositeExtract %float %a 0 %g = OpCompositeExtract %float %a 1
         %b = OpCompositeConstruct %vec4 %g %r %g %unit OpStore %color %b OpReturn",
        expect![[r#"
            function main {
                %0: floatx4 = Load v
                %1: floatx4 = VectorShuffle %0, splat(1.0) [1, 0, 1, 7]
                Store color, %1
                Return
            }
        "#]],
    );
}

#[test]
fn a_negated_comparison_is_its_opposite() {
    check(
        "%a = OpLoad %int %i %less = OpSLessThan %bool %a %2 %not = OpLogicalNot %bool %less
         %both = OpLogicalAnd %bool %not %true %r = OpSelect %int %both %a %3 OpStore %n %r OpReturn",
        expect![[r#"
            function main {
                %0: int = Load i
                %1: bool = SGreaterThanEqual %0, 2
                %2: int = Select %1, %0, 3
                Store n, %2
                Return
            }
        "#]],
    );
}
