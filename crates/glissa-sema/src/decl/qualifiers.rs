//! Reads a list of qualifiers: what each word means, where it exists, and how words combine.

use glissa_ir::{Direction, Flags, Modes, Precision, Qualifiers, SpirvOperands, Storage, Unit};
use glissa_language::{Extension, Profile, QualifierWord, Stage};
use glissa_source::Span;
use glissa_syntax::List;
use glissa_syntax::tree::{Qualifier, QualifierKind, Tree};

use crate::checker::Checker;
use crate::context::Context;
use crate::decl::{Declared, intrinsics, layout_ids};
use crate::features::Feature;
use crate::scopes::Scopes;
use crate::{builtins, features, precision};

enum Meaning {
    Storage(Storage),
    Flag(Flags),
}

/// What a word means, the stages that have it (all, if none is listed), and the versions.
fn meaning(word: QualifierWord, stage: Stage) -> (Meaning, &'static [Stage], Option<&'static Feature>) {
    use Meaning::{Flag as F, Storage as S};
    use QualifierWord as W;
    use Stage::*;
    match word {
        W::Const => (S(Storage::Const), &[], None),
        // `in` and `out` are read as parameter qualifiers, and `read_as_stage_storage` changes that elsewhere.
        W::In => (S(Storage::Parameter(Direction::In)), &[], None),
        W::Out => (S(Storage::Parameter(Direction::Out)), &[], None),
        W::InOut => (S(Storage::Parameter(Direction::InOut)), &[], None),
        W::Uniform => (S(Storage::Uniform), &[], None),
        W::Buffer => (S(Storage::Buffer), &[], None),
        W::Shared => (S(Storage::Shared), &[Compute, Mesh, Task], Some(&features::SHARED)),
        W::Attribute => (S(Storage::In), &[Vertex], None),
        W::Varying => (S(if stage == Vertex { Storage::Out } else { Storage::In }), &[], None),
        W::TaskPayloadSharedEXT => (S(Storage::TaskPayloadShared), &[Task, Mesh], None),
        W::RayPayloadNV | W::RayPayloadEXT => (S(Storage::RayPayload), &[RayGen, ClosestHit, AnyHit, Miss], None),
        W::RayPayloadInNV | W::RayPayloadInEXT => (S(Storage::RayPayloadIn), &[ClosestHit, AnyHit, Miss], None),
        W::HitAttributeNV | W::HitAttributeEXT => (S(Storage::HitAttribute), &[Intersect, ClosestHit, AnyHit], None),
        W::CallableDataNV | W::CallableDataEXT => {
            (S(Storage::CallableData), &[RayGen, ClosestHit, Miss, Callable], None)
        }
        W::CallableDataInNV | W::CallableDataInEXT => (S(Storage::CallableDataIn), &[Callable], None),
        W::HitObjectAttributeNV => (S(Storage::HitObjectAttributeNV), &[RayGen, ClosestHit, Miss], None),
        W::HitObjectAttributeEXT => (S(Storage::HitObjectAttributeEXT), &[RayGen, ClosestHit, Miss], None),
        W::TileImageEXT => (S(Storage::TileImage), &[Fragment], None),
        W::ResourceHeap => (S(Storage::ResourceHeap), &[], None),
        W::SamplerHeap => (S(Storage::SamplerHeap), &[], None),
        W::Centroid => (F(Flags::CENTROID), &[], Some(&features::CENTROID)),
        W::Sample => (F(Flags::SAMPLE), &[], None),
        W::Patch => (F(Flags::PATCH), &[TessControl, TessEvaluation], None),
        W::Flat => (F(Flags::FLAT), &[], Some(&features::INTERPOLATION)),
        W::Smooth => (F(Flags::SMOOTH), &[], Some(&features::INTERPOLATION)),
        W::NoPerspective => (F(Flags::NOPERSPECTIVE), &[], Some(&features::NOPERSPECTIVE)),
        W::ExplicitInterpAMD => (F(Flags::EXPLICIT_INTERPOLATION), &[], None),
        W::PerVertexNV => (F(Flags::PER_VERTEX_NV), &[], Some(&features::BARYCENTRIC_NV)),
        W::PerVertexEXT => (F(Flags::PER_VERTEX), &[], Some(&features::BARYCENTRIC)),
        W::PerPrimitiveNV | W::PerPrimitiveEXT => (F(Flags::PER_PRIMITIVE), &[Fragment, Mesh], None),
        W::PerViewNV => (F(Flags::PER_VIEW), &[Mesh], None),
        W::TaskNV => (F(Flags::PER_TASK), &[Task, Mesh], None),
        W::Invariant => (F(Flags::INVARIANT), &[], Some(&features::INVARIANT)),
        W::Precise => (F(Flags::PRECISE), &[], Some(&features::PRECISE)),
        W::Coherent => (F(Flags::COHERENT), &[], None),
        W::DeviceCoherent => (F(Flags::DEVICE_COHERENT), &[], None),
        W::QueueFamilyCoherent => (F(Flags::QUEUE_FAMILY_COHERENT), &[], None),
        W::WorkgroupCoherent => (F(Flags::WORKGROUP_COHERENT), &[], None),
        W::SubgroupCoherent => (F(Flags::SUBGROUP_COHERENT), &[], None),
        W::ShaderCallCoherent => (F(Flags::SHADER_CALL_COHERENT), &[], None),
        W::NonPrivate => (F(Flags::NONPRIVATE), &[], None),
        W::Volatile => (F(Flags::VOLATILE), &[], None),
        W::Restrict => (F(Flags::RESTRICT), &[], None),
        W::ReadOnly => (F(Flags::READONLY), &[], None),
        W::WriteOnly => (F(Flags::WRITEONLY), &[], None),
        W::NonTemporal => (F(Flags::NONTEMPORAL), &[], None),
        W::NonUniformEXT => (F(Flags::NONUNIFORM), &[], None),
        W::SpirvByReference => (F(Flags::SPIRV_BY_REFERENCE), &[], None),
        W::SpirvLiteral => (F(Flags::SPIRV_LITERAL), &[], None),
    }
}

/// The groups of qualifiers, in the order that versions before GLSL 4.20 and ESSL 3.10 demand.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Precise,
    Invariant,
    Interpolation,
    Auxiliary,
    Const,
    Storage,
    Precision,
}

/// `None` for a qualifier that may stand anywhere.
fn rank(kind: QualifierKind, stage: Stage) -> Option<Rank> {
    let word = match kind {
        QualifierKind::Word(word) => word,
        QualifierKind::Precision(_) => return Some(Rank::Precision),
        _ => return None,
    };
    match meaning(word, stage).0 {
        Meaning::Flag(Flags::PRECISE) => Some(Rank::Precise),
        Meaning::Flag(Flags::INVARIANT) => Some(Rank::Invariant),
        Meaning::Flag(flag) if Flags::INTERPOLATION.contains(flag) => Some(Rank::Interpolation),
        Meaning::Flag(flag) if Flags::AUXILIARY.contains(flag) => Some(Rank::Auxiliary),
        Meaning::Flag(_) => None,
        Meaning::Storage(Storage::Const) => Some(Rank::Const),
        Meaning::Storage(_) => Some(Rank::Storage),
    }
}

pub(super) fn read(checker: &mut Checker, list: List<Qualifier>) -> Declared {
    let mut declared = Declared::default();
    for qualifier in list.ids() {
        let Qualifier { kind, span } = checker.tree[qualifier];
        let qualifiers = &mut declared.qualifiers;
        match kind {
            QualifierKind::Word(word) => {
                qualifier_word(&checker.cx, &checker.scopes, &mut checker.unit, word, qualifiers, span)
            }
            QualifierKind::Precision(precision) => {
                rules!(checker.cx, BadQualifier, span;
                    qualifiers.precision != Precision::None => "there can be only one precision qualifier";
                );
                qualifiers.precision =
                    precision::precision_qualifier(&checker.cx, &mut checker.precisions, precision, span);
            }
            QualifierKind::Layout(items) => {
                items.ids().for_each(|item| layout_ids::layout_item(checker, checker.tree[item], &mut declared))
            }
            QualifierKind::Subroutine(_) => error!(checker.cx, Unavailable, span, "subroutines are not supported"),
            QualifierKind::SpirvDecorate(arguments) => {
                intrinsics::spirv_decorate(checker, SpirvOperands::Literals, arguments, qualifiers)
            }
            QualifierKind::SpirvDecorateId(arguments) => {
                intrinsics::spirv_decorate(checker, SpirvOperands::Ids, arguments, qualifiers)
            }
            QualifierKind::SpirvDecorateString(arguments) => {
                intrinsics::spirv_decorate(checker, SpirvOperands::Strings, arguments, qualifiers)
            }
            QualifierKind::SpirvStorageClass(arguments) => {
                qualifiers.storage = Storage::Spirv(intrinsics::spirv_number(checker, arguments))
            }
        }
    }
    if list.len() > 1 && !(checker.cx.env.desktop_at_least(420) || checker.cx.env.es_at_least(310)) {
        check_qualifier_order(&checker.cx, &checker.tree, list);
    }
    declared
}

fn check_qualifier_order(cx: &Context, tree: &Tree, list: List<Qualifier>) {
    let list = &tree[list];
    let span = list[0].span;
    let mut last = Rank::Precise;
    let ranks = list.iter().filter_map(|qualifier| {
        last = match qualifier.kind {
            // Where precision means nothing, it may also stand before the storage.
            QualifierKind::Precision(_) if !cx.has_precision() => last.max(Rank::Const),
            kind => rank(kind, cx.env.stage)?,
        };
        Some(last)
    });
    if !ranks.is_sorted() && !cx.is_on(Extension::ARB_shading_language_420pack, span) {
        let problem = problem!(BadQualifier, span, "this version fixes the order of qualifiers");
        cx.report(
            problem
                .note("the order is `precise`, `invariant`, interpolation, `centroid` or `patch`, storage, precision"),
        );
    }
}

fn qualifier_word(
    cx: &Context,
    scopes: &Scopes,
    unit: &mut Unit,
    word: QualifierWord,
    qualifiers: &mut Qualifiers,
    span: Span,
) {
    let (meaning, stages, feature) = meaning(word, cx.env.stage);
    if !stages.is_empty() && !stages.contains(&cx.env.stage) {
        cx.require_stage(stages, &format!("`{}`", word.name()), span);
    }
    if let Some(feature) = feature {
        cx.require(feature, span);
    }
    match word {
        QualifierWord::Attribute | QualifierWord::Varying => check_retired(cx, word.name(), span),
        QualifierWord::Precise => unit.layout.modes |= Modes::PRECISE,
        _ => {}
    }
    let is_global_only = match meaning {
        Meaning::Storage(storage) => {
            add_storage(cx, storage, qualifiers, span);
            !matches!(storage, Storage::Const | Storage::Parameter(_))
        }
        Meaning::Flag(flag) => {
            add_flag(cx, unit, flag, word, qualifiers, span);
            (Flags::INTERPOLATION | Flags::AUXILIARY | Flags::INVARIANT).contains(flag)
        }
    };
    rules!(cx, BadQualifier, span;
        is_global_only && !scopes.is_global() => "`{}` belongs at file scope", word.name();
    );
}

fn add_storage(cx: &Context, storage: Storage, qualifiers: &mut Qualifiers, span: Span) {
    use Direction::*;
    // Only two pairs combine: `in out` is `inout`, and `const in` is a read-only parameter.
    qualifiers.storage = match (qualifiers.storage, storage) {
        (Storage::Temporary, _) => storage,
        (Storage::Parameter(In), Storage::Parameter(Out)) | (Storage::Parameter(Out), Storage::Parameter(In)) => {
            Storage::Parameter(InOut)
        }
        (Storage::Parameter(In), Storage::Const) | (Storage::Const, Storage::Parameter(In)) => Storage::ReadOnly,
        (first, _) => {
            error!(cx, BadQualifier, span, "`{}` cannot go with `{}`", storage.keyword(), first.keyword());
            first
        }
    };
}

fn add_flag(cx: &Context, unit: &Unit, flag: Flags, word: QualifierWord, qualifiers: &mut Qualifiers, span: Span) {
    let auxiliary = Flags::CENTROID | Flags::PATCH | Flags::SAMPLE | Flags::PER_VERTEX | Flags::PER_VERTEX_NV;
    // A declaration takes at most one qualifier from each of these groups.
    let rivals = [Flags::INTERPOLATION, auxiliary, Flags::ANY_COHERENT].into_iter().find(|group| group.contains(flag));
    rules!(cx, BadQualifier, span;
        qualifiers.has(rivals.unwrap_or(flag)) => "`{}` repeats or contradicts an earlier qualifier", word.name();
    );
    if (Flags::SCOPED - Flags::SHADER_CALL_COHERENT).contains(flag) {
        cx.require_extension(&[Extension::KHR_memory_scope_semantics], &format!("`{}`", word.name()), span);
    }
    if flag == Flags::NONTEMPORAL && !(cx.env.is_spirv() && unit.layout.modes.contains(Modes::USE_VULKAN_MEMORY_MODEL))
    {
        let problem = problem!(NoEffect, span, "`nontemporal` does nothing outside the Vulkan memory model");
        cx.warn(problem.help("add `#pragma use_vulkan_memory_model`"));
    }
    qualifiers.flags |= flag;
}

/// Gives `in` and `out` the meaning that they have outside a parameter list.
pub(super) fn read_as_stage_storage(cx: &Context, qualifiers: &mut Qualifiers, span: Span) {
    if let Storage::Parameter(direction) = qualifiers.storage {
        cx.require(&features::STAGE_IN_OUT, span);
        rules!(cx, BadQualifier, span; direction == Direction::InOut => "`inout` is only for parameters";);
        qualifiers.storage = if direction == Direction::Out { Storage::Out } else { Storage::In };
        if builtins::invariant_by_pragma(cx, qualifiers.storage, span) {
            qualifiers.flags |= Flags::INVARIANT;
        }
    }
    let may_vary = matches!(qualifiers.storage, Storage::In | Storage::Global | Storage::Temporary);
    rules!(cx, BadQualifier, span;
        qualifiers.has(Flags::NONUNIFORM) && !may_vary
            => "`nonuniformEXT` cannot go with `{}`", qualifiers.storage.keyword();
        qualifiers.has(Flags::SPIRV_BY_REFERENCE | Flags::SPIRV_LITERAL) => "this qualifier is only for parameters";
    );
}

pub(crate) fn check_invariant(cx: &Context, qualifiers: &Qualifiers, span: Span) {
    // Older versions allow `invariant` on an input too, to match the output before it.
    let takes_inputs = !(cx.env.desktop_at_least(420) || cx.env.es_at_least(300)) && cx.env.stage != Stage::Vertex;
    let fits = qualifiers.storage == Storage::Out || qualifiers.storage == Storage::In && takes_inputs;
    rules!(cx, BadQualifier, span;
        qualifiers.has(Flags::INVARIANT) && !fits => "`invariant` is for the outputs of a stage";
    );
}

/// For `attribute` and `varying`.
fn check_retired(cx: &Context, word: &str, span: Span) {
    let profile = cx.env.profile;
    let version = cx.env.version;
    let help = "write `in` or `out`";
    if profile == Profile::Core && version >= 420 || profile == Profile::Es && version >= 300 {
        cx.report(problem!(Deprecated, span, "`{word}` is no longer part of this version").help(help));
    } else if matches!(profile, Profile::Core | Profile::None) && version >= 130 {
        cx.warn(problem!(Deprecated, span, "`{word}` is deprecated since version 130").help(help));
    }
}
