//! Default precisions, and how precision flows through an expression: up from the operands that have one, then down
//! into those that do not.

use glissa_ir::{ExprId, ExprKind, Precision, Qualifiers, Type, TypeId};
use glissa_language::{Dim, Environment, Opaque, Sampler, SamplerKind, Scalar, Stage};
use glissa_source::Span;
use glissa_syntax::tree;
use smallvec::SmallVec;

use crate::checker::Checker;
use crate::context::Context;
use crate::decl::types;
use crate::features;

#[derive(Clone, Copy)]
pub(crate) struct NumericDefaults {
    float: Precision,
    int: Precision,
}

pub(crate) struct DefaultPrecisions {
    /// Braces restore these. Defaults for samplers outlive their scope.
    numeric: NumericDefaults,
    samplers: Vec<(Sampler, Precision)>,
    other_samplers: Precision,
    /// Whether to warn that `float` defaults to `highp`. A precision statement ends that, and so does one warning.
    warn_of_float: bool,
    /// The same for `int`.
    warn_of_int: bool,
}

impl DefaultPrecisions {
    pub fn new(env: &Environment) -> Self {
        let matter = env.is_es() || env.is_vulkan();
        let high = if matter { Precision::High } else { Precision::None };
        let is_fragment = env.stage == Stage::Fragment;
        let (float, int) = if env.is_es() && is_fragment { (Precision::None, Precision::Medium) } else { (high, high) };
        let warns = is_fragment && env.is_vulkan() && !env.is_es();
        let flat = Sampler::plain(SamplerKind::Combined);
        let low = [flat, Sampler { dim: Dim::Cube, ..flat }, Sampler::plain(SamplerKind::External)];
        DefaultPrecisions {
            numeric: NumericDefaults { float, int },
            samplers: if env.is_es() { low.map(|sampler| (sampler, Precision::Low)).to_vec() } else { Vec::new() },
            other_samplers: if env.is_es() { Precision::None } else { high },
            warn_of_float: warns,
            warn_of_int: warns,
        }
    }

    /// What is to be restored at a closing brace.
    pub fn numeric(&self) -> NumericDefaults {
        self.numeric
    }

    pub fn restore(&mut self, numeric: NumericDefaults) {
        self.numeric = numeric;
    }

    /// A texture shares its default with the combined sampler of its shape.
    fn key(sampler: Sampler) -> Sampler {
        match sampler.kind {
            SamplerKind::Texture | SamplerKind::Yuv => Sampler { kind: SamplerKind::Combined, ..sampler },
            _ => sampler,
        }
    }

    fn set_sampler(&mut self, sampler: Sampler, precision: Precision) {
        self.samplers.retain(|known| known.0 != Self::key(sampler));
        self.samplers.push((Self::key(sampler), precision));
    }
}

fn stated_precision(cx: &Context, precision: tree::Precision, span: Span) -> Precision {
    cx.require(&features::PRECISION_STATEMENT, span);
    match precision {
        tree::Precision::Low => Precision::Low,
        tree::Precision::Medium => Precision::Medium,
        tree::Precision::High => Precision::High,
    }
}

pub(crate) fn precision_qualifier(
    cx: &Context,
    precisions: &mut DefaultPrecisions,
    precision: tree::Precision,
    span: Span,
) -> Precision {
    if precisions.warn_of_float || precisions.warn_of_int {
        precisions.warn_of_float = false;
        precisions.warn_of_int = false;
        let problem = problem!(BadPrecision, span, "whatever has no precision qualifier is `highp` in this shader");
        cx.warn(problem.help("state the defaults, as in `precision mediump int; precision highp float;`"));
    }
    let precision = stated_precision(cx, precision, span);
    if cx.has_precision() { precision } else { Precision::None }
}

pub(crate) fn precision_statement(checker: &mut Checker, precision: tree::Precision, ty: tree::TypeId, span: Span) {
    let stated = stated_precision(&checker.cx, precision, span);
    let precision = if checker.cx.has_precision() { stated } else { Precision::None };
    let ty = types::type_specifier(checker, ty);
    match checker.cx.shape(ty) {
        Type::Error => {}
        Type::Sampler(sampler) => checker.precisions.set_sampler(sampler, precision),
        Type::Scalar(Scalar::F32) => {
            checker.precisions.numeric.float = precision;
            checker.precisions.warn_of_float = false;
        }
        Type::Scalar(Scalar::I32) => {
            checker.precisions.numeric.int = precision;
            checker.precisions.warn_of_int = false;
        }
        Type::Opaque(Opaque::AtomicUint) => {
            rules!(checker.cx, BadPrecision, span;
                precision != Precision::High => "an atomic counter is always `highp`";
            );
        }
        _ => {
            let problem = problem!(BadPrecision, span, "`{}` cannot have a default precision", checker.cx.spell(ty));
            checker.cx.report(problem.note("only `float`, `int` and the opaque types can"));
        }
    }
}

/// The default for a type that takes a precision.
fn default_precision(cx: &Context, defaults: &DefaultPrecisions, ty: TypeId) -> Option<Precision> {
    match cx.innermost(ty) {
        Type::Sampler(sampler) => {
            let known = defaults.samplers.iter().find(|known| known.0 == DefaultPrecisions::key(sampler));
            Some(known.map_or(defaults.other_samplers, |known| known.1))
        }
        Type::Opaque(Opaque::AtomicUint) => Some(Precision::High),
        Type::CoopMatrix(_) | Type::CoopVector(..) | Type::LongVector(..) => None,
        _ => match cx.innermost_scalar(ty)? {
            Scalar::F32 => Some(defaults.numeric.float),
            Scalar::I32 | Scalar::U32 => Some(defaults.numeric.int),
            _ => None,
        },
    }
}

/// Gives a declaration its default precision, and checks the one that it has.
pub(crate) fn apply_default(
    cx: &Context,
    precisions: &mut DefaultPrecisions,
    ty: TypeId,
    qualifiers: &mut Qualifiers,
    span: Span,
) {
    if !cx.has_precision() || ty == TypeId::ERROR {
        return;
    }
    let stated = qualifiers.precision;
    let Some(default) = default_precision(cx, precisions, ty) else {
        let is_generic = matches!(
            cx.innermost(ty),
            Type::CoopMatrix(_) | Type::CoopVector(..) | Type::LongVector(..) | Type::Tensor(..)
        );
        rules!(cx, BadPrecision, span;
            stated != Precision::None && !is_generic => "`{}` takes no precision qualifier", cx.spell(ty);
        );
        return;
    };
    if cx.innermost(ty) == Type::Opaque(Opaque::AtomicUint) && !matches!(stated, Precision::None | Precision::High) {
        error!(cx, BadPrecision, span, "an atomic counter is always `highp`");
    }
    qualifiers.precision = if stated == Precision::None { default } else { stated };
    if qualifiers.precision == Precision::None {
        let element = cx.innermost_scalar(ty).map_or(cx.ir.types.innermost(ty), TypeId::scalar);
        let name = cx.spell(element);
        let problem = problem!(BadPrecision, span, "`{name}` has no default precision here");
        cx.lenient(problem.help(format!("add `precision mediump {name};`, or qualify this declaration")));
        // Go on with `mediump`, so that the missing default for `float` is reported only once.
        qualifiers.precision = Precision::Medium;
        if element == TypeId::FLOAT {
            precisions.numeric.float = Precision::Medium;
        }
    }
}

fn takes_precision(cx: &Context, expr: ExprId) -> bool {
    matches!(cx.innermost_scalar(cx.type_of(expr)), Some(Scalar::F32 | Scalar::I32 | Scalar::U32))
}

/// Gives `precision` to `expr` and its operands, stopping wherever there already is one.
#[inline]
pub(crate) fn push_precision(cx: &mut Context, expr: ExprId, precision: Precision) {
    if precision != Precision::None && cx.ir[expr].precision == Precision::None {
        spread_precision(cx, expr, precision);
    }
}

#[inline(never)]
fn spread_precision(cx: &mut Context, expr: ExprId, precision: Precision) {
    let mut pending = SmallVec::<[ExprId; 8]>::new();
    let mut next = Some(expr);
    while let Some(expr) = next {
        let scalar = cx.innermost_scalar(cx.type_of(expr));
        let takes = matches!(scalar, Some(Scalar::F32 | Scalar::I32 | Scalar::U32 | Scalar::F16));
        if cx.ir[expr].precision == Precision::None && takes {
            cx.ir[expr].precision = precision;
            match cx.ir[expr].kind {
                ExprKind::Constant(_) | ExprKind::Variable(_) => {}
                // The condition of `?:` has no part in the result's precision.
                ExprKind::Select(_, yes, no) => pending.extend([yes, no]),
                _ => pending.extend(cx.ir.operands(expr)),
            }
        }
        next = pending.pop();
    }
}

/// Gives an operation the highest precision of its operands, and shares it among them.
pub(crate) fn join_precision(cx: &mut Context, expr: ExprId, operands: &[ExprId]) {
    if cx.has_precision() && takes_precision(cx, expr) {
        let highest = operands.iter().map(|&operand| cx.ir[operand].precision).max().unwrap_or_default();
        cx.ir[expr].precision = highest;
        for &operand in operands {
            push_precision(cx, operand, highest);
        }
    }
}
