//! What atomic operations and barriers ask of their memory, scope and semantics.

use glissa_builtins::{BuiltinFunction as F, Effects, Form, Traits};
use glissa_ir::{BuiltinId, Constness, ExprId, Storage};
use glissa_language::{Extension, Stage};
use glissa_source::{Diagnostic, Span};

use crate::context::Context;
use crate::expr::access;

/// The bits of `gl_Semantics…`.
const ACQUIRE: i64 = 0x2;

const RELEASE: i64 = 0x4;

const ACQUIRE_RELEASE: i64 = 0x8;

const MAKE_AVAILABLE: i64 = 0x2000;

const MAKE_VISIBLE: i64 = 0x4000;

const VOLATILE: i64 = 0x8000;

const ORDERINGS: i64 = ACQUIRE | RELEASE | ACQUIRE_RELEASE;

/// The bits of `gl_StorageSemantics…`.
const STORAGE_CLASSES: i64 = 0x40 | 0x100 | 0x800 | 0x1000;

/// The values of `gl_Scope…`.
const WORKGROUP: i64 = 2;

const SUBGROUP: i64 = 3;

const INVOCATION: i64 = 4;

const SHADER_CALL: i64 = 6;

pub(super) fn check_atomic(cx: &Context, overload: BuiltinId, arguments: &[ExprId], at: Span) {
    if cx.scalar(cx.type_of(arguments[0])).is_none() {
        return;
    }
    let storage = access::qualifiers_of(cx, arguments[0]).storage;
    let is_memory = matches!(
        storage,
        Storage::Buffer | Storage::Shared | Storage::TaskPayloadShared | Storage::ResourceHeap | Storage::Spirv(_)
    );
    rules!(cx, BadArgument, at;
        !is_memory => "`{}` works on a member of a buffer block, or on a `shared` variable", F::of(overload);
    );
    // The plain forms have at most three arguments. More than that are a scope and semantics.
    if arguments.len() > 3 {
        check_semantics(cx, overload, arguments, at);
    }
}

/// Checks an explicit scope and semantics. The last arguments are one pair of storage classes and semantics, or two
/// pairs for a compare-and-swap.
pub(super) fn check_semantics(cx: &Context, overload: BuiltinId, arguments: &[ExprId], at: Span) {
    cx.require_extension(&[Extension::KHR_memory_scope_semantics], "an explicit scope", at);
    let lowering = glissa_builtins::lowering(overload);
    let pairs = if lowering.has(Traits::COMPARES) { 2 } else { 1 };
    let numbers: Vec<i64> = arguments.iter().map(|&argument| cx.ir.constant_integer(argument).unwrap_or(0)).collect();
    let is_barrier = lowering.form == Form::ScopedBarrier;
    let access = lowering.effects & (Effects::READS | Effects::WRITES);
    // The capability for cooperative matrices allows specialization constants here.
    let is_cooperative = [Extension::KHR_cooperative_matrix, Extension::NV_cooperative_matrix]
        .into_iter()
        .any(|extension| cx.directives.extensions.requested.contains(extension));
    let loosest = if is_cooperative { Constness::Specialization } else { Constness::Constant };
    let stated = if is_barrier { arguments } else { &arguments[arguments.len().saturating_sub(2 * pairs + 1)..] };
    if cx.env.is_spirv() && cx.constness(stated) > loosest {
        cx.warn(Diagnostic::invalid_module(at, "SPIR-V needs scopes and semantics to be plain constants"));
    }
    if cx.env.is_vulkan() && !numbers.is_empty() && cx.constness(stated) == Constness::Constant {
        check_scopes(cx, &numbers[numbers.len() - stated.len()..], pairs, at);
    }
    let mut orderings = numbers.rchunks_exact(2).map(|pair| Ordering { storage: pair[0], semantics: pair[1] });
    let Some(last) = orderings.next() else { return };
    if !lowering.has(Traits::COMPARES) {
        return check_ordering(cx, overload, last, access, at);
    }
    // A compare-and-swap only reads in its unequal case, whose pair comes last.
    check_ordering(cx, overload, last, Effects::READS, at);
    if let Some(equal) = orderings.next() {
        check_ordering(cx, overload, equal, access, at);
        check_cases_agree(cx, equal, last, at);
    }
}

/// One pair of arguments.
#[derive(Clone, Copy)]
struct Ordering {
    storage: i64,
    semantics: i64,
}

fn check_ordering(cx: &Context, overload: BuiltinId, pair: Ordering, access: Effects, at: Span) {
    let Ordering { storage, semantics } = pair;
    let function = F::of(overload);
    let is_barrier = glissa_builtins::lowering(overload).form == Form::ScopedBarrier;
    let ordering = semantics & ORDERINGS;
    let acquires = ordering & (ACQUIRE | ACQUIRE_RELEASE) != 0;
    let releases = ordering & (RELEASE | ACQUIRE_RELEASE) != 0;
    rules!(cx, BadArgument, at;
        semantics & !(ORDERINGS | MAKE_AVAILABLE | MAKE_VISIBLE | VOLATILE) != 0 || storage & !STORAGE_CLASSES != 0
            => "these are not `gl_StorageSemantics…` and `gl_Semantics…` bits";
        ordering.count_ones() > 1 || ordering == 0 && function == F::MemoryBarrier
            => "the semantics need one of acquire, release and acquire-release";
        access == Effects::READS && releases || access == Effects::WRITES && acquires
            => "a load cannot release, and a store cannot acquire";
        (storage == 0) != (ordering == 0) => "storage classes and an ordering are given together, or not at all";
        function == F::ControlBarrierArrive && acquires || function == F::ControlBarrierWait && releases
            => "arriving only releases, and waiting only acquires";
        semantics & MAKE_AVAILABLE != 0 && !releases || semantics & MAKE_VISIBLE != 0 && !acquires
            => "making available needs release, and making visible needs acquire";
        is_barrier && semantics & VOLATILE != 0 => "a barrier cannot be volatile";
    );
}

/// For the two cases of a compare-and-swap.
fn check_cases_agree(cx: &Context, equal: Ordering, unequal: Ordering, at: Span) {
    let asks_more = unequal.storage & !equal.storage != 0
        || unequal.semantics & MAKE_VISIBLE & !equal.semantics != 0
        || unequal.semantics & ACQUIRE != 0 && equal.semantics & (ACQUIRE | ACQUIRE_RELEASE) == 0;
    rules!(cx, BadArgument, at;
        asks_more => "the unequal case cannot ask for more than the equal one";
        (equal.semantics ^ unequal.semantics) & VOLATILE != 0 => "both semantics are volatile, or neither";
    );
}

/// `numbers` are a control barrier's execution scope, the memory scope, and the pairs.
fn check_scopes(cx: &Context, numbers: &[i64], pairs: usize, at: Span) {
    let (scopes, semantics) = numbers.split_at(numbers.len().saturating_sub(2 * pairs));
    let Some((&memory, execution)) = scopes.split_last() else { return };
    let has_workgroup = matches!(cx.env.stage, Stage::Compute | Stage::Task | Stage::Mesh | Stage::TessControl);
    let faults = [
        (!(1..=SHADER_CALL).contains(&memory), "Vulkan has no such scope"),
        (
            execution.iter().any(|&scope| scope != WORKGROUP && scope != SUBGROUP),
            "under Vulkan, only a workgroup or a subgroup can wait at a barrier",
        ),
        (scopes.contains(&WORKGROUP) && !has_workgroup, "this stage has no workgroup"),
        (memory == SHADER_CALL && !cx.env.stage.is_ray_tracing(), "only ray tracing has the scope of a shader call"),
        (
            memory == INVOCATION && semantics.get(1).is_some_and(|bits| bits & ORDERINGS != 0),
            "under Vulkan, the scope of one invocation needs relaxed semantics",
        ),
    ];
    if let Some((_, message)) = faults.into_iter().find(|fault| fault.0) {
        cx.warn(Diagnostic::invalid_module(at, message));
    }
}
