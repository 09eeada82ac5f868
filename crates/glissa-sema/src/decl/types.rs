//! Type specifiers.

use glissa_ir::{Type, TypeId};
use glissa_language::{BasicType, Opaque};
use glissa_source::{Name, Span};
use glissa_syntax::tree;
use glissa_syntax::tree::TypeKind;

use crate::builtins;
use crate::checker::Checker;
use crate::context::Context;
use crate::decl::{arrays, generic_types, intrinsics, structs};
use crate::scopes::Symbol;

pub(crate) fn basic_type(cx: &mut Context, basic: BasicType) -> TypeId {
    cx.ir.types.intern(match basic {
        BasicType::Void => Type::Void,
        BasicType::Scalar(scalar) => Type::Scalar(scalar),
        BasicType::Vector(scalar, size) => Type::Vector(scalar, size),
        BasicType::Matrix(scalar, columns, rows) => Type::Matrix(scalar, columns, rows),
        BasicType::Sampler(sampler) => Type::Sampler(sampler),
        BasicType::Opaque(opaque) => Type::Opaque(opaque),
        BasicType::Generic(_) => Type::Error,
    })
}

pub(crate) fn type_specifier(checker: &mut Checker, id: tree::TypeId) -> TypeId {
    let element = element_type(checker, id);
    arrays::with_dimensions(checker, element, checker.tree[id].dimensions)
}

/// The type without the specifier's own dimensions.
pub(super) fn element_type(checker: &mut Checker, id: tree::TypeId) -> TypeId {
    let tree::TypeSpecifier { kind, arguments, span, .. } = checker.tree[id];
    match kind {
        TypeKind::Basic(BasicType::Generic(generic)) => generic_types::generic_type(checker, generic, arguments, span),
        _ if !arguments.is_empty() => {
            error!(checker.cx, BadTypeParameter, span, "this type takes no parameters");
            TypeId::ERROR
        }
        TypeKind::Basic(basic) => {
            if basic == BasicType::Opaque(Opaque::AtomicUint)
                && checker.cx.env.is_vulkan()
                && !checker.cx.env.target.relaxed_vulkan
            {
                checker.cx.report(
                    problem!(WrongTarget, span, "Vulkan has no `atomic_uint`")
                        .help("use `atomicAdd` on a member of a buffer block"),
                );
            }
            if matches!(basic, BasicType::Sampler(sampler) if sampler.kind == glissa_language::SamplerKind::Subpass) {
                checker.cx.require_stage(&[glissa_language::Stage::Fragment], "a subpass input", span);
            }
            basic_type(&mut checker.cx, basic)
        }
        TypeKind::Named(name) => named_type(checker, name, span.start()),
        TypeKind::Struct { name, members } => structs::structure(checker, name, members, span),
        TypeKind::Spirv(arguments) => intrinsics::spirv_type(checker, arguments),
    }
}

fn named_type(checker: &mut Checker, name: Name, span: Span) -> TypeId {
    let problem = match builtins::resolve(checker, name, span) {
        Some(Symbol::Type(ty)) => return ty,
        Some(_) => problem!(WrongKindOfName, span, "`{}` is not a type", checker.cx.text(name)),
        None => glissa_syntax::unavailable_keyword(checker.cx.text(name), &checker.cx.env, span).unwrap_or_else(|| {
            let types =
                checker.scopes.names().filter(|&name| matches!(checker.scopes.get(name), Some(Symbol::Type(_))));
            let common =
                "float int uint bool vec2 vec3 vec4 ivec2 uvec2 mat3 mat4 sampler2D samplerCube image2D".split(' ');
            let translated = crate::other_languages::translated(checker.cx.text(name));
            let known = types.map(|name| checker.cx.text(name)).chain(common);
            let near = translated.as_deref().or_else(|| checker.cx.nearest(checker.cx.text(name), known));
            problem!(Undeclared, span, "there is no type `{}` here", checker.cx.text(name)).did_you_mean(span, near)
        }),
    };
    checker.cx.report(problem);
    TypeId::ERROR
}
