//! The indexed view of a module.

use glissa_spirv::enumerants::{Decoration, MemoryAccess, StorageClass};
use glissa_spirv::view::{FlawKind, Says, View};
use glissa_spirv::{Op, Version, assemble};

/// The assembler numbers the ids as they first occur.
const DECLARATIONS: &str = r#"OpName %S "S" OpDecorate %S Block OpMemberDecorate %S 0 Offset 8
    %long = OpTypeInt 64 0 %S = OpTypeStruct %long %void = OpTypeVoid %procedure = OpTypeFunction %void
    %zero = OpConstant %long 0"#;
const S: u32 = 1;
const ZERO: u32 = 5;

fn module(functions: &str) -> Vec<u32> {
    assemble(format!("{DECLARATIONS} {functions}"), Version::new(1, 3).0).unwrap()
}

#[test]
fn ids_have_definitions_types_and_annotations() {
    let words = module("");
    let view = View::new(&words).unwrap();
    assert_eq!(view.header().version.to_string(), "1.3");
    assert_eq!(view.definition(S).map(|it| it.op), Some(Op::TypeStruct));
    assert_eq!(view.type_of(ZERO).map(|it| it.operands), Some(&[64, 0][..]));
    let said: Vec<_> = view.annotations(S).map(|it| (it.member, it.says)).collect();
    let decorations = [(None, Says::Decoration(Decoration::Block)), (Some(0), Says::Decoration(Decoration::Offset))];
    assert_eq!(said, [&[(None, Says::Name)][..], &decorations].concat());
    assert_eq!([Decoration::Block, Decoration::Offset].map(|it| view.decoration(S, it)), [Some(&[][..]), None]);
}

#[test]
fn blocks_and_their_successors_follow_the_width_of_a_switch() {
    let words = module(
        "%f = OpFunction %void None %procedure %entry = OpLabel OpSelectionMerge %end None OpSwitch %zero %end 7 %case
        %case = OpLabel OpBranch %end %end = OpLabel OpReturn OpFunctionEnd",
    );
    let view = View::new(&words).unwrap();
    let function = &view.functions()[0];
    let blocks = view.blocks(function);
    assert_eq!(blocks.iter().map(|block| block.merge.is_some()).collect::<Vec<_>>(), [true, false, false]);
    let successors = view.successors(&view.at(blocks[0].terminator));
    assert_eq!(successors.map(|label| view.block_index(function, label)).collect::<Vec<_>>(), [Some(2), Some(1)]);
    assert_eq!(view.declarations().last().map(|it| it.op), Some(Op::Function));
    assert!(view.flaws().is_empty());
}

#[test]
fn flaws_of_form_are_listed_and_do_not_stop_the_view() {
    let mut words = module(
        "%f = OpFunction %void None %procedure OpReturn %entry = OpLabel %zero = OpUndef %long %next = OpLabel OpReturn",
    );
    const UNKNOWN_OPCODE: u32 = 0x1_fde8;
    words.push(UNKNOWN_OPCODE);
    let flaws: Vec<FlawKind> = View::new(&words).unwrap().flaws().iter().map(|flaw| flaw.kind).collect();
    use FlawKind::*;
    assert_eq!(flaws, [OutsideBlock, DefinedTwice, NoTerminator, UnknownOpcode, NoFunctionEnd]);
}

#[test]
fn enumerants_print_as_their_names() {
    let mask = MemoryAccess::Volatile | MemoryAccess::Aligned;
    assert_eq!(format!("{:?} {mask:?} {:?}", StorageClass::Input, Decoration(65_000)), "Input Volatile|Aligned 65000");
}
