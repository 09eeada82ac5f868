//! What may be written, and what may be read.

use glissa_ir::{Constness, ExprFlags, ExprId, ExprKind, Flags, Modes, Storage, Type, VariableId};
use glissa_language::{Builtin, Extension, Stage};
use glissa_source::{Name, Span};

use crate::checker::Checker;

impl Checker<'_> {
    /// Reports a target that cannot be written.
    pub(super) fn check_writable(&mut self, target: ExprId, at: Span) -> bool {
        if self.is_error(target) {
            return true;
        }
        let Some(reason) = self.why_read_only(target, at) else { return true };
        let (problem, declared) = match self.declaration_of(target) {
            Some((name, declared)) => {
                (problem!(NotAssignable, at, "cannot write to `{}`: {reason}", self.text(name)), declared)
            }
            None => (problem!(NotAssignable, at, "cannot write to this: {reason}"), Span::NONE),
        };
        self.report(problem.label(self.span_of(target), "written here").label(declared, "declared here"));
        false
    }

    /// The name that `expr` starts with, and where that is declared.
    fn declaration_of(&self, mut expr: ExprId) -> Option<(Name, Span)> {
        let mut member = None;
        loop {
            expr = match self.ir[expr].kind {
                ExprKind::Variable(id) if self.ir[id].name == Name::EMPTY => return member,
                ExprKind::Variable(id) => return Some((self.ir[id].name, self.ir[id].span)),
                ExprKind::Member(base, index) => {
                    member = self.member(self.type_of(base), index).map(|member| (member.name, member.span));
                    base
                }
                ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => base,
                _ => return None,
            };
        }
    }

    fn why_read_only(&mut self, target: ExprId, at: Span) -> Option<&'static str> {
        let (mut part, mut flags) = (target, Flags::empty());
        if self.scalar(self.type_of(target)).is_none() {
            let shape = self.innermost(self.type_of(target));
            let is_bindless = matches!(shape, Type::Sampler(_)) && self.is_on(Extension::ARB_bindless_texture, at);
            if matches!(shape, Type::Sampler(_) | Type::Opaque(_) | Type::Void) && !is_bindless {
                return Some("its type is opaque");
            }
        }
        loop {
            part = match self.ir[part].kind {
                ExprKind::Swizzle(base, swizzle) => {
                    let lanes = swizzle.lanes();
                    if (1..lanes.len()).any(|lane| lanes[..lane].contains(&lanes[lane])) {
                        return Some("the swizzle repeats a component");
                    }
                    base
                }
                ExprKind::Index(base, index) => {
                    self.check_own_vertex(base, index);
                    base
                }
                ExprKind::Member(base, index) => {
                    flags |= self.member(self.type_of(base), index)?.qualifiers.flags;
                    if self.ignores_readonly(base) {
                        return None;
                    } else if flags.contains(Flags::READONLY) {
                        return Some("it is `readonly`");
                    }
                    base
                }
                ExprKind::Variable(id) => return self.why_variable_is_read_only(id),
                _ if self.ir[part].constness != Constness::Runtime => return Some("it is a constant"),
                _ => return Some("it is a value, not a variable"),
            };
        }
    }

    fn why_variable_is_read_only(&mut self, id: VariableId) -> Option<&'static str> {
        let qualifiers = &self.ir[id].qualifiers;
        let modes = &mut self.unit.layout.modes;
        match qualifiers.storage {
            Storage::Const | Storage::ReadOnly => Some("it is a constant"),
            Storage::Uniform => Some("it is a uniform"),
            Storage::In => Some("it is an input"),
            Storage::ResourceHeap | Storage::SamplerHeap => None,
            Storage::Buffer if qualifiers.has(Flags::READONLY) => Some("it is `readonly`"),
            Storage::Buffer if qualifiers.has(Flags::SHADER_RECORD) => Some("a shader record is read-only"),
            Storage::HitAttribute if self.env.stage != Stage::Intersect => {
                Some("only an intersection shader sets hit attributes")
            }
            Storage::TaskPayloadShared if self.env.stage == Stage::Mesh => Some("only a task shader sets the payload"),
            Storage::Out if qualifiers.builtin == Some(Builtin::FragStencilRefARB) => {
                *modes |= Modes::STENCIL_REPLACING;
                None
            }
            Storage::Out if matches!(qualifiers.builtin, Some(Builtin::FragDepth | Builtin::FragDepthEXT)) => {
                *modes |= Modes::DEPTH_REPLACING;
                (self.env.is_es() && modes.contains(Modes::EARLY_FRAGMENT_TESTS))
                    .then_some("the depth test has already run")
            }
            _ => None,
        }
    }

    /// A tessellation control shader writes only the outputs of its own vertex.
    fn check_own_vertex(&mut self, base: ExprId, index: ExprId) {
        let ExprKind::Variable(array) = self.ir[base].kind else { return };
        let qualifiers = &self.ir[array].qualifiers;
        if self.env.stage == Stage::TessControl && qualifiers.storage == Storage::Out && !qualifiers.has(Flags::PATCH) {
            let is_invocation = |id: VariableId| self.ir[id].qualifiers.builtin == Some(Builtin::InvocationID);
            let is_own = matches!(self.ir[index].kind, ExprKind::Variable(id) if is_invocation(id));
            rules!(self, NotAssignable, self.span_of(index);
                !is_own => "a per-vertex output is written only at `[gl_InvocationID]`";
            );
        }
    }

    #[inline]
    pub(super) fn check_workgroup_size_is_known(&mut self, value: ExprId) {
        if self.ir[value].flags.contains(ExprFlags::TOO_EARLY) {
            let problem = problem!(NotReadable, self.span_of(value), "`gl_WorkGroupSize` has no value yet");
            self.report(problem.help("declare `layout(local_size_x = …) in;` above this"));
        }
    }

    /// Reports a value that cannot be read.
    #[inline]
    pub(crate) fn check_readable(&mut self, value: ExprId, at: Span) {
        self.check_workgroup_size_is_known(value);
        let (mut part, mut flags) = (value, Flags::empty());
        loop {
            part = match self.ir[part].kind {
                ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => base,
                ExprKind::Member(base, index) => {
                    flags |=
                        self.member(self.type_of(base), index).map_or(Flags::empty(), |member| member.qualifiers.flags);
                    if matches!(self.shape(self.type_of(base)), Type::Reference(_)) {
                        break;
                    }
                    base
                }
                ExprKind::Variable(id) => {
                    let explicit = if part == value { Flags::empty() } else { Flags::EXPLICIT_INTERPOLATION };
                    flags = (flags - Flags::EXPLICIT_INTERPOLATION) | (self.ir[id].qualifiers.flags - explicit);
                    break;
                }
                _ => break,
            };
        }
        rules!(self, NotReadable, at;
            flags.contains(Flags::WRITEONLY) => "cannot read what is `writeonly`";
            flags.contains(Flags::EXPLICIT_INTERPOLATION)
                => "an `__explicitInterpAMD` input is read with `interpolateAtVertexAMD`";
        );
    }
}
