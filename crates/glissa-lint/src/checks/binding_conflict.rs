//! `binding-conflict`: two resources at one binding, which no one descriptor can serve.

use glissa_ir::{Flags, Ir, Slot, Storage, Type, Variable};
use glissa_language::{Dim, Opaque, SamplerKind};
use glissa_source::{Code, Diagnostic};
use rustc_hash::FxHashMap;

use crate::Program;
use crate::findings::Findings;

const COMBINED: &str = "a combined image sampler";
const TEXTURE: &str = "a texture";
const SAMPLER: &str = "a sampler";

/// The kind of descriptor that a variable needs.
fn kind(ir: &Ir, variable: &Variable) -> Option<&'static str> {
    Some(match ir.types[ir.types.innermost(variable.ty)] {
        _ if variable.qualifiers.has(Flags::PUSH_CONSTANT | Flags::SHADER_RECORD) => return None,
        Type::Struct(_) if variable.qualifiers.storage == Storage::Buffer => "a storage buffer",
        Type::Struct(_) => "a uniform buffer",
        Type::Opaque(Opaque::AccelerationStructure) => "an acceleration structure",
        Type::Sampler(sampler) => match (sampler.kind, sampler.dim) {
            (SamplerKind::Image, Dim::Buffer) => "a storage texel buffer",
            (_, Dim::Buffer) => "a uniform texel buffer",
            (SamplerKind::Image, _) => "a storage image",
            (SamplerKind::Subpass, _) => "an input attachment",
            (SamplerKind::Texture, _) => TEXTURE,
            (SamplerKind::Sampler, _) => SAMPLER,
            _ => COMBINED,
        },
        _ => return None,
    })
}

pub fn check(program: &Program, findings: &mut Findings) {
    let ir = program.ir;
    let shader = program.shader;
    // OpenGL counts the bindings of each kind apart.
    if !shader.unit.env.is_vulkan() || shader.shifts_bindings {
        return;
    }
    let mut first_at = FxHashMap::default();
    for variable in shader.unit.globals.iter().map(|&id| &ir[id]) {
        let layout = &variable.qualifiers.layout;
        let (Some(binding), Some(own)) = (layout.get(Slot::Binding), kind(ir, variable)) else { continue };
        // Vulkan asks nothing of what is not used. Arrays without a size are mostly views of one mutable heap.
        if !variable.used || ir.types.is_unsized(variable.ty) {
            continue;
        }
        let set = layout.get(Slot::Set).unwrap_or(0);
        let (other, place) = *first_at.entry([set, binding]).or_insert((own, variable.span));
        // One combined image sampler may be read as a texture and as a sampler.
        if own != other && ![own, other].iter().all(|kind| [COMBINED, TEXTURE, SAMPLER].contains(kind)) {
            let message = format!("set {set}, binding {binding} is both {other} and {own}");
            findings.push(
                Diagnostic::new(Code::BindingConflict, variable.span, message)
                    .label(place, format!("this is {other}"))
                    .help("give each a binding of its own"),
            );
        }
    }
}
