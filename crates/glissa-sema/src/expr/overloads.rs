//! Chooses among the overloads of a function.

use glissa_ir::{Direction, Type, TypeId};
use glissa_language::{Extension, Scalar};
use glissa_source::Span;
use smallvec::SmallVec;

use crate::context::Context;
use crate::expr::conversions;
use crate::expr::conversions::{is_conversion, is_promotion};
use crate::features::EXPLICIT_TYPES;

/// The parameters of one overload, as many as the call has arguments.
pub(super) type Signature = SmallVec<[(TypeId, Direction); 4]>;

pub(super) enum Choice {
    Found(usize),
    /// The best so far, and one that it does not beat.
    Ambiguous(usize, usize),
    Nothing,
}

/// How a version tells a better conversion from a worse one.
#[derive(Clone, Copy, PartialEq)]
enum Ranking {
    ExactOnly,
    /// Any two overloads that need conversions are ambiguous.
    Unranked,
    Glsl400,
    ExplicitTypes,
    /// GL_NV_gpu_shader5: the narrowest type of the same kind, from 32 bits up.
    SameKind,
}

fn ranking(cx: &Context, span: Span) -> Ranking {
    let explicit = cx.any_on(EXPLICIT_TYPES, span);
    match (cx.env.is_es(), cx.env.version) {
        (false, _) if cx.is_on(Extension::NV_gpu_shader5, span) => Ranking::SameKind,
        (true, 310..) | (false, 400..) if explicit => Ranking::ExplicitTypes,
        (true, _) if cx.is_on(Extension::EXT_shader_implicit_conversions, span) => Ranking::Unranked,
        (true, _) | (false, ..120) => Ranking::ExactOnly,
        (false, 400..) => Ranking::Glsl400,
        _ if cx
            .any_on(&[Extension::ARB_gpu_shader_fp64, Extension::ARB_gpu_shader5, Extension::NV_gpu_shader5], span) =>
        {
            Ranking::Glsl400
        }
        _ => Ranking::Unranked,
    }
}

/// The first argument that cannot be passed to its parameter.
pub(super) fn misfit(cx: &mut Context, signature: &Signature, arguments: &[TypeId], span: Span) -> Option<usize> {
    let exact_only = ranking(cx, span) == Ranking::ExactOnly;
    signature.iter().zip(arguments).position(|(&(parameter, direction), &argument)| {
        !conversions::passes_as_is(cx, argument, parameter)
            && (exact_only
                || direction != Direction::Out && !conversions::converts(cx, argument, parameter, span)
                || direction != Direction::In && !conversions::converts(cx, parameter, argument, span))
    })
}

pub(super) fn choose(cx: &mut Context, candidates: &[Signature], arguments: &[TypeId], span: Span) -> Choice {
    let fits = |index: &usize| candidates[*index].len() == arguments.len();
    let viable: SmallVec<[usize; 8]> = (0..candidates.len())
        .filter(fits)
        .filter(|&index| misfit(cx, &candidates[index], arguments, span).is_none())
        .collect();
    let Some(&first) = viable.first() else { return Choice::Nothing };
    let ranking = ranking(cx, span);
    // The cooperative functions take 64-bit offsets only when they are given one.
    let is_cooperative = arguments
        .iter()
        .any(|&ty| matches!(cx.shape(ty), Type::CoopMatrix(_) | Type::CoopVector(..) | Type::LongVector(..)));
    // Whether some argument converts better for `a` than for `b`.
    let beats = |a: usize, b: usize| {
        let mut triples = arguments.iter().zip(&candidates[a]).zip(&candidates[b]);
        triples.any(|((&from, a), b)| {
            let narrows_offset = is_cooperative && (a.0, b.0) == (TypeId::UINT, TypeId::scalar(Scalar::U64));
            narrows_offset || converts_better(cx, ranking, from, a.0, b.0)
        })
    };
    // The best overload converts some argument better than each other one does, and none worse. One pass finds the only
    // possible winner, and a second confirms it.
    let best =
        viable.iter().fold(first, |best, &next| if beats(next, best) && !beats(best, next) { next } else { best });
    let rival = viable.iter().find(|&&other| other != best && (beats(other, best) || !beats(best, other)));
    rival.map_or(Choice::Found(best), |&rival| Choice::Ambiguous(best, rival))
}

fn converts_better(cx: &Context, ranking: Ranking, from: TypeId, better: TypeId, worse: TypeId) -> bool {
    let is_exact = conversions::same_type(cx, from, better);
    let other_is_exact = conversions::same_type(cx, from, worse);
    let (Some(from), Some(better), Some(worse)) = (cx.scalar(from), cx.scalar(better), cx.scalar(worse)) else {
        return false;
    };
    match ranking {
        Ranking::ExactOnly | Ranking::Unranked => false,
        _ if is_exact || other_is_exact => !other_is_exact,
        Ranking::Glsl400 if from == Scalar::F32 && better == Scalar::F64 => worse != Scalar::F64,
        Ranking::SameKind => {
            let is_kin =
                |to: Scalar| (to.is_float(), to.is_signed()) == (from.is_float(), from.is_signed()) && to.bits() >= 32;
            let rank = |to: Scalar| (is_kin(to), (is_kin(to) || to.is_float()) && to.bits() == 32);
            rank(better) > rank(worse)
        }
        Ranking::Glsl400 => better == Scalar::F32 && worse == Scalar::F64,
        Ranking::ExplicitTypes => {
            let rank = |to| (is_promotion(from, to), is_conversion(from, to));
            rank(better) > rank(worse)
        }
    }
}
