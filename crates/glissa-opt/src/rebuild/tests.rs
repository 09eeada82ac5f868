use expect_test::expect;

use crate::testing::{check, check_rebuild};

#[test]
fn a_variable_that_a_branch_stores_to_gets_a_phi() {
    check_rebuild(
        "%local = OpVariable %own_int Function %a = OpLoad %int %i OpStore %local %1 %p = OpSLessThan %bool %a %0
         OpSelectionMerge %end None OpBranchConditional %p %then %end
         %then = OpLabel %q = OpSDiv %int %3 %a OpStore %local %q OpBranch %end
         %end = OpLabel %r = OpLoad %int %local OpStore %n %r OpReturn",
        expect![[r#"
            function main {
                %0: int = Load i
                %1: bool = SLessThan %0, 0
                @0: if %1 {
                    %2: int = SDiv 3, %0
                    break @0
                } else {
                    break @0
                }
                %3: int = Phi %2, 1
                Store n, %3
                Return
            }
        "#]],
    );
}

#[test]
fn a_branch_on_a_constant_keeps_one_side() {
    check_rebuild(
        "%p = OpSLessThan %bool %2 %1 OpSelectionMerge %end None OpBranchConditional %p %then %else
         %then = OpLabel OpStore %n %1 OpBranch %end %else = OpLabel OpStore %n %2 OpBranch %end
         %end = OpLabel OpReturn",
        expect![[r#"
            function main {
                Store n, 2
                Return
            }
        "#]],
    );
}

#[test]
fn a_load_is_reused_until_a_buffer_is_written() {
    check_rebuild(
        "%first = OpAccessChain %buffer_int %data %0 %second = OpAccessChain %buffer_int %data %1
         %a = OpLoad %int %first %b = OpLoad %int %first %sum = OpIAdd %int %a %b OpStore %second %sum
         %c = OpLoad %int %first OpStore %n %c OpReturn",
        expect![[r#"
            function main {
                %0: *int = AccessChain data, 0
                %1: *int = AccessChain data, 1
                %2: int = Load %0
                %3: int = IAdd %2, %2
                Store %1, %3
                %4: int = Load %0
                Store n, %4
                Return
            }
        "#]],
    );
}

#[test]
fn an_indexed_constant_becomes_a_table() {
    check_rebuild(
        "%local = OpVariable %own_triple Function OpStore %local %one_two_three %a = OpLoad %int %i
         %at = OpAccessChain %own_int %local %a %r = OpLoad %int %at OpStore %n %r OpReturn",
        expect![[r#"
            function main {
                %0: int = Load i
                %1: *int = AccessChain table({1, 2, 3}), %0
                %2: int = Load %1
                Store n, %2
                Return
            }
        "#]],
    );
}

#[test]
fn a_loop_that_asks_is_unrolled_and_its_array_split() {
    check(
        "%local = OpVariable %own_triple Function %a = OpLoad %int %i OpBranch %loop
         %loop = OpLabel %k = OpPhi %int %0 %entry %next %body %more = OpSLessThan %bool %k %3
         OpLoopMerge %end %body Unroll OpBranchConditional %more %body %end
         %body = OpLabel %at = OpAccessChain %own_int %local %k %product = OpIMul %int %a %k OpStore %at %product
         %next = OpIAdd %int %k %1 OpBranch %loop
         %end = OpLabel %last = OpAccessChain %own_int %local %2 %r = OpLoad %int %last OpStore %n %r OpReturn",
        expect![[r#"
            function main {
                %0: int = Load i
                %1: int = IMul %0, 2
                Store n, %1
                Return
            }
        "#]],
    );
}

#[test]
fn an_unrolled_loop_breaks_with_the_values_of_its_turn() {
    check(
        "%a = OpLoad %int %i OpBranch %loop
         %loop = OpLabel %k = OpPhi %int %0 %entry %next %step %twice = OpIMul %int %k %2 %more = OpSLessThan %bool %k %3
         OpLoopMerge %end %step Unroll OpBranchConditional %more %body %end
         %body = OpLabel OpStore %n %k %found = OpIEqual %bool %a %k OpBranchConditional %found %end %step
         %step = OpLabel %next = OpIAdd %int %k %1 OpBranch %loop
         %end = OpLabel OpStore %n %twice OpReturn",
        expect![[r#"
            function main {
                %0: int = Load i
                @0: block {
                    Store n, 0
                    %1: bool = IEqual %0, 0
                    @1: if %1 {
                        break @0
                    } else {
                        break @1
                    }
                    Store n, 1
                    %2: bool = IEqual %0, 1
                    @2: if %2 {
                        break @0
                    } else {
                        break @2
                    }
                    Store n, 2
                    %3: bool = IEqual %0, 2
                    @3: if %3 {
                        break @0
                    } else {
                        break @3
                    }
                    break @0
                }
                %4: int = Phi 0, 2, 4, 6
                Store n, %4
                Return
            }
        "#]],
    );
}

#[test]
fn a_case_has_a_phi_for_what_falls_into_it() {
    check_rebuild(
        "%a = OpLoad %int %i OpSelectionMerge %end None OpSwitch %a %end 1 %one 2 %two
         %one = OpLabel OpBranch %two
         %two = OpLabel %r = OpPhi %int %2 %entry %3 %one OpStore %n %r OpBranch %end
         %end = OpLabel OpReturn",
        expect![[r#"
            function main {
                %0: int = Load i
                @0: switch %0 {
                case [1]:
                    fall through
                case [2]:
                    %1: int = Phi 2, 3
                    Store n, %1
                    break @0
                default:
                    break @0
                }
                Return
            }
        "#]],
    );
}
