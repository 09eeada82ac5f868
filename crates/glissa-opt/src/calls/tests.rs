use expect_test::expect;

use crate::testing::check;

#[test]
fn a_callee_with_an_early_return_becomes_a_selection() {
    check(
        "%a = OpLoad %int %i %r = OpFunctionCall %int %callee %a OpStore %n %r OpReturn OpFunctionEnd
         %callee = OpFunction %int None %function %k = OpFunctionParameter %int %start = OpLabel
         %negative = OpSLessThan %bool %k %0 OpSelectionMerge %rest None OpBranchConditional %negative %early %rest
         %early = OpLabel OpReturnValue %0
         %rest = OpLabel %double = OpIMul %int %k %2 OpReturnValue %double",
        expect![[r#"
            function main {
                %0: int = Load i
                %1: bool = SLessThan %0, 0
                %2: int = IMul %0, 2
                %3: int = Select %1, 0, %2
                Store n, %3
                Return
            }
        "#]],
    );
}

#[test]
fn a_return_from_a_loop_sets_a_flag() {
    check(
        "%a = OpLoad %int %i %r = OpFunctionCall %int %callee %a OpStore %n %r OpReturn OpFunctionEnd
         %callee = OpFunction %int None %function %limit = OpFunctionParameter %int %start = OpLabel OpBranch %loop
         %loop = OpLabel %k = OpPhi %int %0 %start %next %again %more = OpSLessThan %bool %k %limit
         OpLoopMerge %end %again None OpBranchConditional %more %body %end
         %body = OpLabel %found = OpIEqual %bool %k %3 OpSelectionMerge %on None OpBranchConditional %found %early %on
         %early = OpLabel OpReturnValue %k %on = OpLabel OpBranch %again
         %again = OpLabel %next = OpIAdd %int %k %1 OpBranch %loop
         %end = OpLabel OpReturnValue %1",
        expect![[r#"
            function main {
                %0: int = Load i
                @0: loop {
                    %1: int = Phi 0, %4
                    %2: bool = SLessThan %1, %0
                    @1: if !%2 {
                        break @0
                    } else {
                        break @1
                    }
                    %3: bool = IEqual %1, 3
                    @2: if %3 {
                        break @0
                    } else {
                        break @2
                    }
                    continue @0
                } continuing {
                    %4: int = IAdd %1, 1
                    repeat
                }
                %5: int = Phi undefined, %1
                %6: bool = Phi false, true
                %7: int = Select %6, %5, 1
                Store n, %7
                Return
            }
        "#]],
    );
}

#[test]
fn a_function_that_asks_not_to_be_inlined_stays() {
    check(
        "%r = OpFunctionCall %int %callee %1 OpStore %n %r OpReturn OpFunctionEnd
         %callee = OpFunction %int DontInline %function %k = OpFunctionParameter %int %start = OpLabel OpReturnValue %k",
        expect![[r#"
            function main {
                %0: int = FunctionCall callee, 1
                Store n, %0
                Return
            }
        "#]],
    );
}
