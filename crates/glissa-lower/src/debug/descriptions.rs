//! NonSemantic.Shader.DebugInfo's descriptions of types. Each is made right after the type that it describes.

use glissa_ir::{Member, Struct, Type, TypeId};
use glissa_language::{Sampler, Scalar};
use glissa_spirv::{DebugInfo, Gives, Id, Op, Section, StorageClass, Words, joined};

use crate::debug::Position;
use crate::module::Module;
use crate::module::shapes::BOOL;
use crate::walk::Walk;
use crate::{debug, quirks};

/// `FlagIsPublic`
pub const PUBLIC: u32 = 3;

/// The tag of a composite that is a structure.
const STRUCTURE: u32 = 1;

/// The encodings of `DebugTypeBasic`.
const BOOLEAN: u32 = 2;
const FLOAT: u32 = 3;
const SIGNED: u32 = 4;
const UNSIGNED: u32 = 6;

/// A type's description, or the instruction that says that there is none.
pub(super) fn description_of(module: &mut Module, ty: Id) -> Id {
    match module.debug.descriptions.get(&ty) {
        Some(&known) => known,
        None if module.op(ty) == Op::TypeVoid => ty,
        None => no_description(module),
    }
}

/// Whether a parameter is described as what it points at. A `const` buffer reference is too, and even a `const`
/// array, as its element.
pub(super) fn is_indirect(module: &Module, parameter_type: Id) -> bool {
    matches!(module.op(parameter_type), Op::TypePointer | Op::TypeArray)
}

pub(super) fn parameter_description(module: &mut Module, ty: Id) -> Id {
    description_of(module, if is_indirect(module, ty) { module.contained(ty, 0) } else { ty })
}

pub(super) fn no_description(module: &mut Module) -> Id {
    let none =
        module.debug.none.unwrap_or_else(|| debug::definition(module, DebugInfo::DebugInfoNone, |_| Words::new()));
    *module.debug.none.insert(none)
}

pub fn describe_type(module: &mut Module, ty: Id) {
    if !module.debug.is_describing() {
        return;
    }
    let operands = Words::from_slice(module.operands(ty));
    let description = match module.op(ty) {
        Op::TypeBool | Op::TypeInt | Op::TypeFloat => describe_scalar(module, ty),
        Op::TypeVector => {
            let count = module.uints(&operands[1..]);
            // glslang's `DebugTypeVector` is invalid for a long vector.
            let instruction =
                if operands[1] > 4 { DebugInfo::DebugTypeVectorIdEXT } else { DebugInfo::DebugTypeVector };
            describe_with(module, instruction, operands[0], |_| count)
        }
        Op::TypeMatrix => describe_with(module, DebugInfo::DebugTypeMatrix, operands[0], |module| {
            joined(&module.uints(&operands[1..]), &[module.boolean(true)])
        }),
        Op::TypeArray => describe_with(module, DebugInfo::DebugTypeArray, operands[0], |_| operands[1..].into()),
        Op::TypeRuntimeArray => {
            describe_with(module, DebugInfo::DebugTypeArray, operands[0], |module| module.uints(&[0]))
        }
        Op::TypeVectorIdEXT => {
            describe_with(module, DebugInfo::DebugTypeVectorIdEXT, operands[0], |_| operands[1..].into())
        }
        Op::TypeCooperativeMatrixKHR => {
            describe_with(module, DebugInfo::DebugTypeCooperativeMatrixKHR, operands[0], |_| operands[1..].into())
        }
        Op::TypePointer if !module.debug.descriptions.contains_key(&operands[1]) => no_description(module),
        Op::TypePointer => {
            let class = module.uint(operands[0]);
            describe_with(module, DebugInfo::DebugTypePointer, operands[1], |module| {
                joined(&[class], &module.uints(&[0]))
            })
        }
        Op::TypeFunction => debug::definition(module, DebugInfo::DebugTypeFunction, |module| {
            let mut described = joined(&module.uints(&[PUBLIC]), &[description_of(module, operands[0])]);
            described.extend(operands[1..].iter().map(|&parameter| parameter_description(module, parameter)));
            described
        }),

        Op::TypeSampler => describe_opaque(module, "sampler"),
        Op::TypeAccelerationStructureKHR => describe_opaque(module, "accelerationStructure"),
        Op::TypeRayQueryKHR => describe_opaque(module, "rayQuery"),
        Op::TypeHitObjectNV => describe_opaque(module, "hitObjectNV"),
        Op::TypeHitObjectEXT => describe_opaque(module, "hitObjectEXT"),
        _ => return,
    };
    module.debug.descriptions.insert(ty, description);
}

/// Describes an image or sampled image type, whose instruction does not tell its name in GLSL.
pub fn describe_image_type(module: &mut Module, ty: Id, sampler: Sampler) {
    if module.debug.is_describing() {
        let description = describe_opaque(module, &sampler.to_string());
        module.debug.descriptions.insert(ty, description);
    }
}

fn describe_with(module: &mut Module, instruction: u32, base: Id, rest: impl FnOnce(&mut Module) -> Words) -> Id {
    let base = description_of(module, base);
    debug::definition(module, instruction, |module| joined(&[base], &rest(module)))
}

fn describe_scalar(module: &mut Module, ty: Id) -> Id {
    let Some(scalar) = module.scalar_of(ty) else { return no_description(module) };
    let encoding = match scalar {
        Scalar::Bool => BOOLEAN,
        _ if scalar.is_float() => FLOAT,
        _ if scalar.is_signed() => SIGNED,
        _ => UNSIGNED,
    };
    if scalar.is_storage_float() {
        debug::require_version_101(module);
        quirks::make_tried_encodings(module, module.operand(ty, 1));
    }
    let name = module.string(scalar.name());
    debug::definition(module, DebugInfo::DebugTypeBasic, |module| {
        let mut operands = joined(&[name], &module.uints(&[scalar.bits(), encoding, 0]));
        if scalar.is_storage_float() {
            operands.push(module.uint(module.operand(ty, 1)));
        }
        operands
    })
}

/// The operands of `DebugTypeComposite` up to its parent scope.
fn composite_head(module: &mut Module, name: &str, position: Position) -> Words {
    let name = module.string(name);
    let tag = module.uint(STRUCTURE);
    let source = debug::source_of(module, position.file);
    Words::from_slice(&[name, tag, source, module.uint(position.line), module.uint(0), debug::compilation_unit(module)])
}

fn describe_opaque(module: &mut Module, name: &str) -> Id {
    debug::definition(module, DebugInfo::DebugTypeComposite, |module| {
        joined(
            &composite_head(module, name, module.position()),
            &[module.string(format!("@{name}")), no_description(module), module.uint(PUBLIC)],
        )
    })
}

/// The type that a member is described as. A block holds its booleans as integers, and still calls them booleans.
pub fn described_member(walk: &mut Walk, ty: TypeId, held: Id) -> Id {
    let types = &walk.input.ir.types;
    match types[ty] {
        _ if !walk.code.module.debug.is_describing()
            || types.scalar_of(types.innermost(ty)) != Some(Scalar::Bool)
            || walk.code.module.scalars_in(held) == BOOL =>
        {
            held
        }
        Type::Array(element, length) => {
            let element = described_member(walk, element, walk.code.module.contained(held, 0));
            let Some(count) = types.count_of(length) else { return held };
            let count = walk.code.module.int(count as i32);
            walk.code.module.shared_type(Op::TypeArray, &[element, count])
        }
        _ => walk.ty(ty),
    }
}

/// glslang places a structure where it is first used. That is followed as long as both are in the main file, where a
/// debugger still finds the members. Any other is placed where it is defined.
fn position_of_struct(module: &mut Module, definition: &Struct) -> Position {
    let first_use = module.position();
    let is_builtin = definition.members.first().is_some_and(|member| member.qualifiers.builtin.is_some());
    if is_builtin {
        return first_use;
    }
    let is_included = module.input.sources.include_chain(definition.span).next().is_some();
    match module.position_of(definition.span) {
        Some(defined) if defined.file != first_use.file || is_included => defined,
        _ => first_use,
    }
}

pub fn describe_struct(module: &mut Module, ty: Id, definition: &Struct, members: &[&Member], member_types: &[Id]) {
    if !module.debug.is_describing() {
        return;
    }
    let mut described = Words::new();
    for (member, &member_type) in members.iter().zip(member_types) {
        let member_type = description_of(module, member_type);
        let span = if member.qualifiers.builtin.is_some() { glissa_source::Span::NONE } else { member.span };
        described.push(debug::definition(module, DebugInfo::DebugTypeMember, |module| {
            let name = module.string(module.input.names.text(member.name));
            let head = joined(&[name, member_type], &debug::place_operands(module, span));
            // The offset and the size are not stated.
            joined(&head, &module.uints(&[0, 0, PUBLIC]))
        }));
    }
    let description = debug::definition(module, DebugInfo::DebugTypeComposite, |module| {
        let position = position_of_struct(module, definition);
        let head = composite_head(module, module.input.names.text(definition.name), position);
        // The linkage name repeats the name, and the size is not stated.
        joined(&joined(&head, &[head[0], module.uint(0), module.uint(PUBLIC)]), &described)
    });
    module.debug.descriptions.insert(ty, description);
}

/// Describes a reference whose block has no description yet.
pub fn describe_forward_pointer(module: &mut Module, pointer: Id) {
    let Some(set) = module.debug.set else { return };
    module.extension("SPV_KHR_relaxed_extended_instruction");
    let class = module.uint(StorageClass::PhysicalStorageBuffer);
    let id = module.new_id();
    let void = module.void_type();
    let flags = module.uint(0);
    // `void` holds the place of the block.
    let operands = [set, DebugInfo::DebugTypePointer, void, class, flags];
    module.add(Section::Globals, Op::ExtInstWithForwardRefsKHR, Gives::Value { ty: void, id }, &operands);
    module.debug.descriptions.insert(pointer, id);
}

/// Fills in the block that [`describe_forward_pointer`] left open.
pub fn complete_pointer(module: &mut Module, pointer: Id, block: Id) {
    // After the set and the instruction's number.
    const BASE_TYPE: usize = 2;
    if let [Some(&pointer), Some(&block)] = [pointer, block].map(|ty| module.debug.descriptions.get(&ty)) {
        module.set_operand(pointer, BASE_TYPE, block);
    }
}
