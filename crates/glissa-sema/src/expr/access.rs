//! The parts of a value: members and swizzles.

use glissa_ir::{ExprFlags, ExprId, ExprKind, Flags, Qualifiers, Storage, Swizzle, Type, TypeId, Value};
use glissa_language::Scalar;
use glissa_source::Span;
use glissa_syntax::tree::Ident;

use crate::checker::Checker;
use crate::{features, fold};

impl Checker<'_> {
    /// The qualifiers of the variable or block member that `expr` is a part of.
    pub(crate) fn qualifiers_of(&self, mut expr: ExprId) -> Qualifiers {
        let (mut flags, mut innermost) = (Flags::empty(), None::<Qualifiers>);
        let outer = loop {
            expr = match self.ir[expr].kind {
                ExprKind::Variable(id) => break self.ir[id].qualifiers,
                ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => base,
                ExprKind::Member(base, index) => {
                    let member = self.member(self.type_of(base), index).map(|member| member.qualifiers);
                    let member = self.sure_or(member, Qualifiers::default(), self.span_of(expr));
                    flags |= member.flags;
                    innermost.get_or_insert(member);
                    if matches!(self.shape(self.type_of(base)), Type::Reference(_)) {
                        break Qualifiers::of(Storage::Buffer);
                    }
                    base
                }
                _ => break Qualifiers::default(),
            };
        };
        Qualifiers { storage: outer.storage, flags: flags | outer.flags, ..innermost.unwrap_or(outer) }
    }

    pub(super) fn selection(&mut self, kind: ExprKind, base: ExprId, ty: TypeId, span: Span) -> ExprId {
        let node = self.node(kind, ty, span);
        self.ir[node].precision = self.ir[base].precision;
        self.inherit_nonuniform(node, base);
        node
    }

    pub(super) fn constant_selection(&mut self, base: ExprId, ty: TypeId, offset: usize, span: Span) -> Option<ExprId> {
        let ExprKind::Constant(values) = self.ir[base].kind else { return None };
        Some(self.selection(ExprKind::Constant(values.slice(offset, self.ir.types.components(ty))), base, ty, span))
    }

    pub(super) fn field(&mut self, base: ExprId, field: Ident, span: Span) -> ExprId {
        self.check_workgroup_size_is_known(base);
        let ty = self.type_of(base);
        match self.shape(ty) {
            Type::Error => {}
            _ if self.is_always_the_method(field.name) => {
                let problem = problem!(BadMethod, field.span, "`length` is a method, and needs `()`");
                let is_member = self.ir.types.struct_of(ty).is_some();
                self.report(if is_member {
                    problem.note("glslang lets no member be selected by this name")
                } else {
                    problem
                });
            }
            Type::Struct(id) | Type::Reference(id) => match self.structs.member_index(&self.ir.types, id, field.name) {
                Some(index) => return self.member_access(base, index, field.span, span),
                None => {
                    let members = self.ir.types[id].members.iter().map(|member| self.text(member.name));
                    let near = self.nearest(self.text(field.name), members);
                    let problem = problem!(
                        NoSuchMember,
                        field.span,
                        "`{}` has no member `{}`",
                        self.spell(ty),
                        self.text(field.name)
                    );
                    self.report(problem.did_you_mean(field.span, near));
                }
            },
            Type::Scalar(scalar) => return self.swizzle(base, scalar, 1, field, span),
            Type::Vector(scalar, size) => return self.swizzle(base, scalar, size, field, span),

            _ => error!(self, NoSuchMember, field.span, "`{}` has no members or swizzles", self.spell(ty)),
        }
        self.invalid(span)
    }

    pub(super) fn member_access(&mut self, base: ExprId, index: u32, at: Span, span: Span) -> ExprId {
        let whole = self.type_of(base);
        let Some(member) = self.member(whole, index) else { return self.invalid(span) };
        let (ty, name, hidden) = (member.ty, member.name, member.hidden);
        let Qualifiers { precision, flags, builtin, .. } = member.qualifiers;
        if hidden {
            error!(self, NoSuchMember, at, "`{}` was left out when its block was redeclared", self.text(name));
        } else if let Some(block) = builtin.and_then(|_| self.ir.base_variable(base)) {
            self.check_builtin_use(block, Some(index), at);
        }
        if flags.intersects((Flags::ANY_COHERENT | Flags::NONPRIVATE) - Flags::COHERENT) {
            self.unit.layout.modes |= glissa_ir::Modes::SCOPED_COHERENCE;
        }
        let ty = self.with_current_size(ty);
        let folded = self.ir.constant(base).is_some().then(|| {
            (0..index)
                .filter_map(|before| self.member(whole, before))
                .map(|member| self.ir.types.components(member.ty))
                .sum()
        });
        let node = folded.and_then(|offset| self.constant_selection(base, ty, offset, span));
        let node = node.unwrap_or_else(|| self.selection(ExprKind::Member(base, index), base, ty, span));
        let expr = &mut self.ir[node];
        (expr.precision, expr.at) = (precision, at);
        if flags.contains(Flags::NONUNIFORM) {
            expr.flags |= ExprFlags::NONUNIFORM;
        }
        node
    }

    fn swizzle(&mut self, base: ExprId, scalar: Scalar, size: u8, field: Ident, span: Span) -> ExprId {
        if size == 1 {
            self.require(&features::SCALAR_SWIZZLE, field.span);
        }
        let swizzle = match parse_swizzle(self.text(field.name), size) {
            Ok(swizzle) => swizzle,
            Err(reason) => {
                let problem = problem!(
                    BadSwizzle,
                    field.span,
                    "`.{}` does not fit `{}`",
                    self.text(field.name),
                    self.spell(self.type_of(base))
                );
                self.report(problem.label(field.span, reason));
                return self.invalid(span);
            }
        };
        let ty = TypeId::vector(scalar, swizzle.len);
        if size > 1 && swizzle.len > 1 {
            self.require_arithmetic(ty, "a swizzle", field.span);
        }
        let node = match (size, swizzle.lanes(), self.ir.constant(base)) {
            (1, [_], _) => return base,
            (1, ..) => self.construct(ty, &[base], span),
            (_, lanes, Some(values)) => {
                let values: fold::Values =
                    lanes.iter().filter_map(|&lane| values.get(usize::from(lane)).copied()).collect();
                return self.constant(ty, &values, span);
            }
            (_, &[lane], None) => {
                let index = self.constant(TypeId::INT, &[Value::Int(lane.into())], field.span);
                self.selection(ExprKind::Index(base, index), base, ty, span)
            }
            _ => self.selection(ExprKind::Swizzle(base, swizzle), base, ty, span),
        };
        self.ir[node].constness = self.ir[base].constness;
        self.ir[node].at = field.span;
        node
    }
}

fn parse_swizzle(text: &str, size: u8) -> Result<Swizzle, &'static str> {
    if text.len() > 4 {
        return Err("a swizzle has at most four letters");
    }
    let mut swizzle = Swizzle { len: text.len() as u8, lanes: [0; 4] };
    let mut set = None;
    for (letter, lane) in text.bytes().zip(&mut swizzle.lanes) {
        let place =
            b"xyzwrgbastpq".iter().position(|&known| known == letter).ok_or("the letters are xyzw, rgba or stpq")?;
        if *set.get_or_insert(place / 4) != place / 4 {
            return Err("the letters come from different sets");
        }
        *lane = place as u8 % 4;
        if *lane >= size {
            return Err("this selects a component past the end");
        }
    }
    Ok(swizzle)
}
