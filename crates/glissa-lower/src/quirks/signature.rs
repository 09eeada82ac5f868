//! The name of a function in the module, which spells out its parameters' types: `blend(vf4;f1;`.

use std::fmt::Write;

use glissa_ir::{ExprKind, Function, Length, Type, TypeId};
use glissa_language::{Dim, Opaque, Sampler, SamplerKind, Scalar};

use crate::input::Input;

/// glslang writes the leading digits of its number for a specialization constant, which are the same for all:
/// `void f(float a[N])` is `f(f1[s216172782];`.
const SYMBOL_DIGITS: &str = "216172782";

fn scalar_code(scalar: Scalar) -> &'static str {
    if scalar == Scalar::F32 { "f" } else { scalar.prefix() }
}

fn digit(number: u8) -> &'static str {
    &"01234"[number.into()..][..1]
}

fn sampler_code(sampler: Sampler, out: &mut String) {
    let Sampler { kind, scalar, dim, arrayed, shadow, multisample } = sampler;
    *out += scalar.prefix();
    out.push(match kind {
        SamplerKind::Image => 'I',
        SamplerKind::Sampler => 'p',
        SamplerKind::Combined | SamplerKind::External | SamplerKind::Yuv => 's',
        SamplerKind::Texture => 't',
        SamplerKind::Subpass | SamplerKind::Attachment => 'I',
    });
    let dim = match (kind, dim) {
        (SamplerKind::Sampler | SamplerKind::Attachment, _) => "",
        (SamplerKind::Subpass, _) => "P",
        (_, Dim::D1) => "1",
        (_, Dim::D2) => "2",
        (_, Dim::D3) => "3",
        (_, Dim::Cube) => "C",
        (_, Dim::Rect) => "R2",
        (_, Dim::Buffer) => "B",
    };
    let marks = [
        (arrayed, "A"),
        (shadow, "S"),
        (kind == SamplerKind::External, "E"),
        (kind == SamplerKind::Yuv, "Y"),
        (true, dim),
        (multisample, "M"),
    ];
    out.extend(marks.iter().filter(|mark| mark.0).map(|mark| mark.1));
}

pub fn function_name(input: &Input, function: &Function) -> String {
    let mut out = String::with_capacity(64);
    out.extend([input.names.text(function.name), "("]);
    let mut add = |ty| {
        type_code(input, ty, &mut out);
        out.push(';');
    };
    match &function.written_types {
        Some(types) => types.iter().copied().for_each(add),
        None => function.parameters.iter().for_each(|&parameter| add(input.ir[parameter].ty)),
    }
    out
}

fn length_code(input: &Input, length: Length, [open, close]: [char; 2], out: &mut String) {
    let _ = match input.ir.types.length(length) {
        Length::Fixed(count) => write!(out, "{open}{count}{close}"),

        Length::Specialized { expr, .. } if matches!(input.ir[expr].kind, ExprKind::Variable(_)) => {
            write!(out, "{open}s{SYMBOL_DIGITS}{close}")
        }
        Length::Specialized { .. } => write!(out, "{open}s{close}"),
        Length::Implicit(_) => write!(out, "{open}0{close}"),
    };
}

fn type_code(input: &Input, ty: TypeId, out: &mut String) {
    let types = &input.ir.types;
    // Nested structures can double the name at each level. One this long fits no instruction anyway.
    if out.len() > 4 * 0xffff {
        return;
    }
    let mut parameters = Vec::new();
    let mut parameterized = |prefix: &str, scalar: Option<Scalar>, list: &[Length]| {
        parameters.extend_from_slice(list);
        format!("{prefix}{}1", scalar.map_or("", scalar_code))
    };
    match types[types.innermost(ty)] {
        Type::Scalar(scalar) => out.extend([scalar_code(scalar), "1"]),
        Type::Vector(scalar, size) => out.extend(["v", scalar_code(scalar), digit(size)]),
        Type::Matrix(scalar, columns, rows) => out.extend(["m", scalar_code(scalar), digit(columns), digit(rows)]),
        Type::Sampler(sampler) => {
            sampler_code(sampler, out);
            out.push('1');
        }
        Type::Struct(id) => {
            out.extend([
                if types[id].block.is_some() { "block-" } else { "struct-" },
                input.names.text(types[id].name),
            ]);
            for member in &types[id].members {
                out.push('-');
                type_code(input, *types.declared_members.get(&(id, member.name)).unwrap_or(&member.ty), out);
            }
            out.push('1');
        }
        Type::Opaque(Opaque::AtomicUint) => *out += "au1",
        Type::Opaque(Opaque::AccelerationStructure) => *out += "as1",
        Type::Opaque(Opaque::RayQuery) => *out += "rq1",
        Type::Opaque(Opaque::HitObjectNV) => *out += "ho1",
        Type::Opaque(Opaque::HitObjectEXT) => *out += "ho1",
        Type::Spirv(_) => *out += "spv-t1",
        Type::LongVector(scalar, length) => *out += &parameterized("", Some(scalar), &[length]),
        Type::CoopVector(scalar, length) => *out += &parameterized("coopvec", Some(scalar), &[length]),
        Type::Tensor(scalar, rank) => *out += &parameterized("T", Some(scalar), &[Length::Fixed(rank)]),
        Type::TensorLayout(list) => *out += &parameterized("tl", None, &types.parameters[list]),
        Type::TensorView(list) => *out += &parameterized("tv", None, &types.parameters[list]),
        Type::CoopMatrix(id) => {
            let matrix = types.coop_matrices[id];
            let list = match matrix.usage {
                Some(usage) => [matrix.scope, matrix.rows, matrix.columns, usage],
                None => [Length::Fixed(matrix.scalar.bits()), matrix.scope, matrix.rows, matrix.columns],
            };
            *out += &parameterized("", Some(matrix.scalar), &list);
        }
        _ => out.push('1'),
    }
    for length in parameters {
        length_code(input, length, ['<', '>'], out);
    }
    types.dimensions(ty).for_each(|length| length_code(input, length, ['[', ']'], out));
}
