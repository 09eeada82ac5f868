use expect_test::expect;

use crate::testing::check_sweep;

#[test]
fn stores_to_a_variable_that_nothing_reads_go() {
    check_sweep(
        "%local = OpVariable %own_int Function %a = OpLoad %int %i %b = OpIAdd %int %a %1 OpStore %local %b
         OpStore %n %a OpReturn",
        expect![[r#"
            function main {
                %0: int = Load i
                Store n, %0
                Return
            }
        "#]],
    );
}

#[test]
fn a_component_that_nothing_reads_is_not_computed() {
    check_sweep(
        "%a = OpLoad %float %x %b = OpFMul %float %a %a %c = OpCompositeConstruct %vec4 %a %b %b %b
         %d = OpFAdd %vec4 %c %c %r = OpCompositeExtract %float %d 0 OpStore %f %r OpReturn",
        expect![[r#"
            function main {
                %0: float = Load x
                %1: floatx4 = CompositeConstruct %0, undefined, undefined, undefined
                %2: floatx4 = FAdd %1, %1
                %3: float = CompositeExtract %2 [0]
                Store f, %3
                Return
            }
        "#]],
    );
}

#[test]
fn a_loop_without_effect_goes_unless_it_may_be_waiting() {
    check_sweep(
        "%flag = OpAccessChain %buffer_int %data %0 OpBranch %idle
         %idle = OpLabel %a = OpLoad %int %i %p = OpIEqual %bool %a %0
         OpLoopMerge %between %idle None OpBranchConditional %p %idle %between
         %between = OpLabel OpBranch %wait
         %wait = OpLabel %b = OpLoad %int %flag %q = OpIEqual %bool %b %0
         OpLoopMerge %end %wait None OpBranchConditional %q %wait %end
         %end = OpLabel OpReturn",
        expect![[r#"
            function main {
                %0: *int = AccessChain data, 0
                @0: loop {
                    %1: int = Load %0
                    %2: bool = IEqual %1, 0
                    continue @0
                } continuing {
                    repeat if %2
                }
                Return
            }
        "#]],
    );
}
