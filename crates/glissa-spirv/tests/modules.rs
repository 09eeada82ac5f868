//! Builds small modules, and reads them back as text.

use expect_test::expect;
use glissa_spirv::{Builder, Capability, Decoration, Header, Op, Section, assembly, listing, words_from_bytes};

/// A loop whose body returns at once, so that nothing reaches its continue target or its merge block.
fn module() -> Vec<u32> {
    let mut module = Builder::default();
    module.capability(Capability::Float16);
    module.capability(Capability::Shader);
    let void = module.intern(Op::TypeVoid, 0, &[]);
    let float = module.intern(Op::TypeFloat, 0, &[32]);
    let tenth = module.intern(Op::Constant, float, &[0.1f32.to_bits()]);
    assert_eq!(module.intern(Op::TypeFloat, 0, &[32]), float);
    let (ty, id, function) = (module.intern(Op::TypeFunction, 0, &[void]), module.new_id(), module.function());
    module.add_to_head(function, Op::Function, void, id, &[0, ty]);
    module.add_text(Section::Names, Op::Name, 0, &[id], "run");
    let [head, body, merge, next] = [(); 4].map(|()| module.new_block());
    module.set_entry_block(function, head);
    module.append(head, Op::LoopMerge, 0, 0, &[module.label(merge), module.label(next), 0]);
    module.set_merge(head, merge, Some(next));
    module.append(head, Op::Branch, 0, 0, &[module.label(body)]);
    module.add_edge(head, body);
    for block in [next, body] {
        let negated = module.new_id();
        module.append(block, Op::FNegate, float, negated, &[tenth]);
        module.decorate(Op::Decorate, negated, &[Decoration::RelaxedPrecision]);
        module.append(block, Op::Return, 0, 0, &[]);
    }
    module.finish(Header { version: 0x1_0000, generator: 0 }).unwrap()
}

#[test]
fn unreachable_blocks_become_stubs_and_lose_their_decorations() {
    expect![[""]].assert_eq(&listing(&module()).unwrap());
}

#[test]
fn assembly_names_types_and_constants() {
    expect![[""]].assert_eq(&assembly(&module()).unwrap());
}

#[test]
fn damage_is_reported_with_its_offset() {
    let mut words = module();
    words[7] = 0;
    expect![[""]].assert_eq(&listing(&words).unwrap_err().to_string());
    expect![[""]].assert_eq(&words_from_bytes(&[0; 9]).unwrap_err().to_string());
}

#[test]
fn no_damaged_word_makes_the_readers_panic() {
    let whole = module();
    for (index, value) in (5..whole.len()).flat_map(|index| [0, 1, 0x2_0005, u32::MAX].map(|value| (index, value))) {
        let mut words = whole.clone();
        words[index] = value;
        assert_eq!(listing(&words).is_ok(), assembly(&words).is_ok());
    }
}

#[test]
fn an_overlong_instruction_is_refused() {
    let mut module = Builder::default();
    module.global(Op::TypeStruct, 0, &vec![1; 70_000]);
    assert!(module.finish(Header { version: 0x1_0000, generator: 0 }).is_err());
}
