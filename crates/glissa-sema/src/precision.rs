//! Default precisions, and how precision flows through an expression: up from the operands that have one, then down
//! into those that do not.

use glissa_ir::{ExprId, ExprKind, Precision, Qualifiers, Type, TypeId};
use glissa_language::{Dim, Environment, Opaque, Sampler, SamplerKind, Scalar, Stage};
use glissa_source::Span;
use glissa_syntax::tree;
use smallvec::SmallVec;

use crate::checker::Checker;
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
    /// Whether to warn that `float` and `int` default to `highp`: until a statement has set each, and only once.
    unstated: [bool; 2],
}

impl DefaultPrecisions {
    pub fn new(env: &Environment) -> Self {
        let matter = env.is_es() || env.is_vulkan();
        let high = if matter { Precision::High } else { Precision::None };
        let is_fragment = env.stage == Stage::Fragment;
        let (float, int) = if env.is_es() && is_fragment { (Precision::None, Precision::Medium) } else { (high, high) };
        let flat = Sampler::plain(SamplerKind::Combined);
        let low = [flat, Sampler { dim: Dim::Cube, ..flat }, Sampler::plain(SamplerKind::External)];
        DefaultPrecisions {
            numeric: NumericDefaults { float, int },
            samplers: if env.is_es() { low.map(|sampler| (sampler, Precision::Low)).to_vec() } else { Vec::new() },
            other_samplers: if env.is_es() { Precision::None } else { high },
            unstated: [is_fragment && env.is_vulkan() && !env.is_es(); 2],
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

impl Checker<'_> {
    fn stated_precision(&mut self, precision: tree::Precision, span: Span) -> Precision {
        self.require(&features::PRECISION_STATEMENT, span);
        match precision {
            tree::Precision::Low => Precision::Low,
            tree::Precision::Medium => Precision::Medium,
            tree::Precision::High => Precision::High,
        }
    }

    pub(crate) fn precision_qualifier(&mut self, precision: tree::Precision, span: Span) -> Precision {
        if std::mem::take(&mut self.precisions.unstated).contains(&true) {
            let problem = problem!(BadPrecision, span, "whatever has no precision qualifier is `highp` in this shader");
            self.warn(problem.help("state the defaults, as in `precision mediump int; precision highp float;`"));
        }
        let precision = self.stated_precision(precision, span);
        if self.has_precision() { precision } else { Precision::None }
    }

    pub(crate) fn precision_statement(&mut self, precision: tree::Precision, ty: tree::TypeId, span: Span) {
        let stated = self.stated_precision(precision, span);
        let precision = if self.has_precision() { stated } else { Precision::None };
        let ty = self.type_specifier(ty);
        match self.shape(ty) {
            Type::Error => {}
            Type::Sampler(sampler) => self.precisions.set_sampler(sampler, precision),
            Type::Scalar(Scalar::F32) => {
                (self.precisions.numeric.float, self.precisions.unstated[0]) = (precision, false)
            }
            Type::Scalar(Scalar::I32) => {
                (self.precisions.numeric.int, self.precisions.unstated[1]) = (precision, false)
            }
            Type::Opaque(Opaque::AtomicUint) => {
                rules!(self, BadPrecision, span;
                    precision != Precision::High => "an atomic counter is always `highp`";
                );
            }
            _ => {
                let problem = problem!(BadPrecision, span, "`{}` cannot have a default precision", self.spell(ty));
                self.report(problem.note("only `float`, `int` and the opaque types can"));
            }
        }
    }

    /// The default for a type that takes a precision.
    fn default_precision(&self, ty: TypeId) -> Option<Precision> {
        let defaults = &self.precisions;
        match self.innermost(ty) {
            Type::Sampler(sampler) => {
                let known = defaults.samplers.iter().find(|known| known.0 == DefaultPrecisions::key(sampler));
                Some(known.map_or(defaults.other_samplers, |known| known.1))
            }
            Type::Opaque(Opaque::AtomicUint) => Some(Precision::High),
            Type::CoopMatrix(_) | Type::CoopVector(..) | Type::LongVector(..) => None,
            _ => match self.innermost_scalar(ty)? {
                Scalar::F32 => Some(defaults.numeric.float),
                Scalar::I32 | Scalar::U32 => Some(defaults.numeric.int),
                _ => None,
            },
        }
    }

    /// Gives a declaration its default precision, and checks the one that it has.
    pub(crate) fn apply_default_precision(&mut self, ty: TypeId, qualifiers: &mut Qualifiers, span: Span) {
        if !self.has_precision() || ty == TypeId::ERROR {
            return;
        }
        let stated = qualifiers.precision;
        let Some(default) = self.default_precision(ty) else {
            let is_generic =
                matches!(self.innermost(ty), Type::CoopMatrix(_) | Type::CoopVector(..) | Type::LongVector(..));
            rules!(self, BadPrecision, span;
                stated != Precision::None && !is_generic => "`{}` takes no precision qualifier", self.spell(ty);
            );
            return;
        };
        if self.innermost(ty) == Type::Opaque(Opaque::AtomicUint)
            && !matches!(stated, Precision::None | Precision::High)
        {
            error!(self, BadPrecision, span, "an atomic counter is always `highp`");
        }
        qualifiers.precision = if stated == Precision::None { default } else { stated };
        if qualifiers.precision == Precision::None {
            let element = self.innermost_scalar(ty).map_or(self.ir.types.innermost(ty), TypeId::scalar);
            let name = self.spell(element);
            let problem = problem!(BadPrecision, span, "`{name}` has no default precision here");
            self.lenient(problem.help(format!("add `precision mediump {name};`, or qualify this declaration")));
            qualifiers.precision = Precision::Medium;
            if element == TypeId::FLOAT {
                self.precisions.numeric.float = Precision::Medium;
            }
        }
    }

    fn takes_precision(&self, expr: ExprId) -> bool {
        matches!(self.innermost_scalar(self.type_of(expr)), Some(Scalar::F32 | Scalar::I32 | Scalar::U32))
    }

    /// Gives `precision` to `expr` and its operands, stopping wherever there already is one.
    #[inline]
    pub(crate) fn push_precision(&mut self, expr: ExprId, precision: Precision) {
        if precision != Precision::None && self.ir[expr].precision == Precision::None {
            self.spread_precision(expr, precision);
        }
    }

    #[inline(never)]
    fn spread_precision(&mut self, expr: ExprId, precision: Precision) {
        let mut pending = SmallVec::<[ExprId; 8]>::new();
        let mut next = Some(expr);
        while let Some(expr) = next {
            let scalar = self.innermost_scalar(self.type_of(expr));
            let takes = matches!(scalar, Some(Scalar::F32 | Scalar::I32 | Scalar::U32 | Scalar::F16));
            if self.ir[expr].precision == Precision::None && takes {
                self.ir[expr].precision = precision;
                match self.ir[expr].kind {
                    ExprKind::Constant(_) | ExprKind::Variable(_) => {}
                    ExprKind::Select(_, yes, no) => pending.extend([yes, no]),
                    _ => pending.extend(self.ir.operands(expr)),
                }
            }
            next = pending.pop();
        }
    }

    /// Gives an operation the highest precision of its operands, and shares it among them.
    pub(crate) fn join_precision(&mut self, expr: ExprId, operands: &[ExprId]) {
        if self.has_precision() && self.takes_precision(expr) {
            let highest = operands.iter().map(|&operand| self.ir[operand].precision).max().unwrap_or_default();
            self.ir[expr].precision = highest;
            operands.iter().for_each(|&operand| self.push_precision(operand, highest));
        }
    }
}
