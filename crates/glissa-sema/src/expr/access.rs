//! Indexing, members, swizzles and `length()`.

use glissa_ir::{
    Constness, ExprFlags, ExprId, ExprKind, Flags, Length, Qualifiers, Storage, StructId, Swizzle, Type, TypeId, Value,
};
use glissa_language::{Extension, Opaque, Scalar, Stage};
use glissa_source::{Name, Span, nearest};
use glissa_syntax::tree::Ident;

use crate::checker::Checker;
use crate::{features, fold};

/// Structures with more members than this are searched through a map.
const SHORT_STRUCT: usize = 16;

impl Checker<'_> {
    /// The qualifiers of the variable or block member that `expr` is a part of.
    pub(crate) fn qualifiers_of(&self, mut expr: ExprId) -> Qualifiers {
        let (mut flags, mut innermost) = (Flags::empty(), None::<Qualifiers>);
        let outer = loop {
            expr = match self.ir[expr].kind {
                ExprKind::Variable(id) => break self.ir[id].qualifiers,
                ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => base,
                ExprKind::Member(base, index) => {
                    let member =
                        self.member(self.type_of(base), index).map(|member| member.qualifiers).unwrap_or_default();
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

    pub(super) fn index_expression(&mut self, base: ExprId, index: ExprId, at: Span, span: Span) -> ExprId {
        let (ty, index_type) = (self.type_of(base), self.type_of(index));
        let widest = if self.is_on(Extension::EXT_shader_64bit_indexing, at) { 64 } else { 32 };
        if !matches!(self.shape(index_type), Type::Scalar(scalar) if scalar.is_integer() && scalar.bits() <= widest) {
            rules!(self, BadIndex, self.span_of(index); index_type != TypeId::ERROR => "an index must be an integer, not `{}`", self.spell(index_type););
            return self.invalid(span);
        }
        if matches!(self.shape(ty), Type::Reference(_)) {
            return self.index_reference(base, index, at, span);
        }
        let Some(element) = self.ir.types.element(ty) else {
            rules!(self, BadIndex, at; ty != TypeId::ERROR => "`{}` cannot be indexed: it is no array, vector or matrix", self.spell(ty););
            return self.invalid(span);
        };
        if let ExprKind::Variable(id) = self.ir[base].kind {
            self.interface.only_measured.take_if(|array| *array == id);
        }
        if matches!(self.shape(ty), Type::Vector(..)) {
            self.require_arithmetic(ty, "indexing a vector", at);
        }
        match self.ir.constant_integer(index) {
            Some(position) => {
                let position = self.check_constant_index(ty, position, self.span_of(index));
                if let Some(builtin) = self.ir.types.is_unsized(ty).then(|| self.qualifiers_of(base).builtin).flatten()
                {
                    let count = position.min(i32::MAX as usize) as u32 + 1;
                    self.check_builtin_size(builtin, count, at);
                    if builtin.starts_with("gl_SampleMask") && !self.env.is_es() {
                        self.check_sample_mask_size(count, at);
                    }
                }
                let size = if self.ir.constant(base).is_some() { self.ir.types.components(element) } else { 0 };
                let each = if matches!(self.shape(ty), Type::CoopMatrix(_)) { 0 } else { size };
                if let Some(part) = self.constant_part(base, element, position.saturating_mul(each), span) {
                    return part;
                }
            }
            None => self.check_variable_index(base, index, at),
        }
        let node = self.part(ExprKind::Index(base, index), base, element, span);
        self.ir[node].at = at;
        self.ir[node].constness = self.constness(&[base, index]);
        self.inherit_nonuniform(node, index);
        node
    }

    fn part(&mut self, kind: ExprKind, base: ExprId, ty: TypeId, span: Span) -> ExprId {
        let node = self.node(kind, ty, span);
        self.ir[node].precision = self.ir[base].precision;
        self.inherit_nonuniform(node, base);
        node
    }

    fn constant_part(&mut self, base: ExprId, ty: TypeId, offset: usize, span: Span) -> Option<ExprId> {
        let ExprKind::Constant(values) = self.ir[base].kind else { return None };
        Some(self.part(ExprKind::Constant(values.slice(offset, self.ir.types.components(ty))), base, ty, span))
    }

    /// Gives the nearest index that is in range.
    fn check_constant_index(&mut self, ty: TypeId, index: i64, span: Span) -> usize {
        let length = match self.shape(ty) {
            Type::Vector(_, count) | Type::Matrix(_, count, _) => Some(Length::Fixed(count.into())),
            Type::Array(_, length) | Type::LongVector(_, length) | Type::CoopVector(_, length) => Some(length),
            _ => None,
        };
        let count = match length {
            Some(Length::Implicit(id)) => {
                let used = &mut self.ir.types.implicit[id].used;
                *used = (*used).max(index.clamp(0, i32::MAX.into()) as u32 + 1);
                None
            }
            Some(Length::Specialized { expr, .. })
                if !self.is_array(ty) || !matches!(self.ir[expr].kind, ExprKind::Variable(_)) =>
            {
                None
            }
            _ => length.and_then(|length| self.ir.types.count_of(length)),
        };
        if index < 0 || count.is_some_and(|count| index >= count.into()) {
            error!(self, BadIndex, span, "index {index} is outside `{}`", self.spell(ty));
            return 0;
        }
        index as usize
    }

    fn check_variable_index(&mut self, base: ExprId, index: ExprId, at: Span) {
        let ty = self.type_of(base);
        self.restrict_index(base, index);
        let Type::Array(_, length) = self.shape(ty) else { return };
        let qualifiers = self.qualifiers_of(base);
        if let Length::Implicit(id) = length {
            self.check_runtime_sizable(base, &qualifiers, at);
            self.ir.types.implicit[id].variably_indexed = true;
        }
        if self.ir.types.is_block(ty) {
            match qualifiers.storage {
                Storage::Buffer if self.env.is_es() => {
                    error!(
                        self,
                        MissingFeature, at, "a run-time index into an array of buffer blocks is not part of ESSL"
                    );
                }
                Storage::Uniform if self.env.at_least(150, 100) => self.require(&features::VARIABLE_BLOCK_INDEX, at),
                _ => {}
            }
        } else if self.env.stage == Stage::Fragment
            && qualifiers.storage == Storage::Out
            && qualifiers.builtin != Some("gl_SampleMask")
        {
            self.require(&features::VARIABLE_OUTPUT_INDEX, at);
        } else if self.ir.types.sampler_of(ty).is_some() && self.env.version >= 130 {
            self.require(&features::VARIABLE_SAMPLER_INDEX, at);
        }
    }

    fn check_runtime_sizable(&mut self, base: ExprId, qualifiers: &Qualifiers, at: Span) {
        let ty = self.type_of(base);
        let is_heap = qualifiers.has(Flags::DESCRIPTOR_HEAP) || qualifiers.storage.is_heap();
        if self.is_runtime_array(base)
            || is_heap
            || matches!(qualifiers.builtin, Some("gl_SampleMask" | "gl_SampleMaskIn"))
        {
            return;
        }
        if qualifiers.storage == Storage::Uniform && self.is_last_member(base) {
            return self.require_extension(
                &[Extension::EXT_uniform_buffer_unsized_array],
                "a run-time array in a uniform block",
                at,
            );
        }
        let is_handle = matches!(
            self.innermost(ty),
            Type::Sampler(_) | Type::Tensor(..) | Type::Opaque(Opaque::AccelerationStructure | Opaque::RayQuery)
        );
        if is_handle || self.ir.types.is_block(ty) && qualifiers.storage.is_uniform_or_buffer() {
            return self.require_extension(
                &[Extension::EXT_nonuniform_qualifier],
                "a run-time index into descriptors without a size",
                at,
            );
        }
        let problem = problem!(BadIndex, at, "an array needs a size before it takes a run-time index");
        self.report(problem.help("give the size in the declaration, or declare the layout that sets it first"));
    }

    fn is_last_member(&self, expr: ExprId) -> bool {
        let ExprKind::Member(base, index) = self.ir[expr].kind else { return false };
        self.member(self.type_of(base), index + 1).is_none()
    }

    fn is_runtime_array(&self, expr: ExprId) -> bool {
        self.is_last_member(expr) && self.qualifiers_of(expr).storage == Storage::Buffer
    }

    pub(super) fn field(&mut self, base: ExprId, field: Ident, span: Span) -> ExprId {
        self.check_workgroup_size_is_known(base);
        let ty = self.type_of(base);
        match self.shape(ty) {
            Type::Error => {}
            Type::Struct(id) | Type::Reference(id) => match self.member_place(id, field.name) {
                Some(index) => return self.member_access(base, index, field.span, span),
                None => {
                    let members = self.ir.types[id].members.iter().map(|member| self.text(member.name));
                    let near = self.wants_suggestions().then(|| nearest(self.text(field.name), members)).flatten();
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
            _ if self.text(field.name) == "length" => {
                error!(self, BadMethod, field.span, "`length` is a method, and needs `()`")
            }
            _ => error!(self, NoSuchMember, field.span, "`{}` has no members or swizzles", self.spell(ty)),
        }
        self.invalid(span)
    }

    fn member_place(&mut self, id: StructId, name: Name) -> Option<u32> {
        let members = &self.ir.types[id].members;
        if members.len() <= SHORT_STRUCT {
            return members.iter().position(|member| member.name == name).map(|index| index as u32);
        }
        if !self.member_places.contains_key(&(id, members[0].name)) {
            self.member_places.extend(members.iter().zip(0..).map(|(member, index)| ((id, member.name), index)));
        }
        self.member_places.get(&(id, name)).copied()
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
            self.unit.layout.modes |= glissa_ir::Modes::USE_VULKAN_MEMORY_MODEL;
        }
        let ty = self.settled(ty);
        let folded = self.ir.constant(base).is_some().then(|| {
            (0..index)
                .filter_map(|before| self.member(whole, before))
                .map(|member| self.ir.types.components(member.ty))
                .sum()
        });
        let node = folded.and_then(|offset| self.constant_part(base, ty, offset, span));
        let node = node.unwrap_or_else(|| self.part(ExprKind::Member(base, index), base, ty, span));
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
                self.part(ExprKind::Index(base, index), base, ty, span)
            }
            _ => self.part(ExprKind::Swizzle(base, swizzle), base, ty, span),
        };
        self.ir[node].constness = self.ir[base].constness;
        self.ir[node].at = field.span;
        node
    }

    pub(super) fn method(&mut self, base: ExprId, method: Ident, arguments: usize, span: Span) -> ExprId {
        let (ty, at) = (self.type_of(base), method.span);
        let result = match self.text(method.name) {
            "length" => Scalar::I32,
            "length64" if self.is_on(Extension::EXT_shader_64bit_indexing, at) => Scalar::I64,
            other => {
                error!(self, BadMethod, at, "there is no method `{other}`; the only one is `length`");
                return self.invalid(span);
            }
        };
        rules!(self, BadMethod, at; arguments != 0 => "`length()` takes no arguments";);
        let result = TypeId::scalar(result);
        let length = match self.shape(ty) {
            Type::Array(_, length) => {
                self.require(&features::ARRAY_OBJECTS, at);
                length
            }
            Type::Vector(_, count) | Type::Matrix(_, count, _) => {
                self.require(&features::VECTOR_LENGTH, at);
                Length::Fixed(count.into())
            }

            Type::CoopMatrix(_) | Type::CoopVector(..) | Type::LongVector(..) => {
                return self.node(ExprKind::Length(base), result, span);
            }
            _ => {
                rules!(self, BadMethod, at; ty != TypeId::ERROR => "`{}` has no length", self.spell(ty););
                return self.invalid(span);
            }
        };
        match length {
            Length::Fixed(count) => self.constant(result, &[Value::Int(count.into())], span),
            Length::Specialized { expr, .. } => {
                let at = self.ir.base_variable(base).map_or(span, |array| self.ir[array].span);
                let size = glissa_ir::Expr { span, at, constness: Constness::Specialization, ..self.ir[expr] };
                let copy = self.ir.exprs.push(size);
                if result == TypeId::INT { copy } else { self.convert(copy, Scalar::I64) }
            }
            Length::Implicit(_) if self.is_runtime_array(base) => {
                let is_referenced = matches!(self.ir[base].kind, ExprKind::Member(of, _) if matches!(self.shape(self.type_of(of)), Type::Reference(_)));
                rules!(self, BadMethod, at; is_referenced => "an array behind a buffer reference has no known length";);
                self.node(ExprKind::Length(base), result, span)
            }
            Length::Implicit(_)
                if matches!(self.qualifiers_of(base).builtin, Some("gl_SampleMask" | "gl_SampleMaskIn"))
                    && self.env.is_es() =>
            {
                let words = (self.limit(glissa_language::Limit::MaxSamples) + 31) / 32;
                self.constant(result, &[Value::Int(words)], span)
            }
            Length::Implicit(_) => {
                error!(self, BadMethod, at, "this array has no size yet, so it has no `length()`");
                self.constant(result, &[Value::Int(1)], span)
            }
        }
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
