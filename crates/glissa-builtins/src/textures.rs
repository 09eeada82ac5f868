//! The signatures of texture and image functions, which follow from the sampler's shape and the function's traits.

use glissa_ir::{BuiltinId, Direction, Precision, Type, TypeId, Types};
use glissa_language::{Dim, Environment, Extension, Sampler, SamplerKind, Scalar, Stage};
use glissa_spirv::Op;
use smallvec::{SmallVec, smallvec};

use crate::{Form, Lowering, Overload, Parameter, Traits, declared};

type Parameters = SmallVec<[Parameter; 4]>;

/// Every sampler, texture and image type.
pub fn samplers() -> Vec<Sampler> {
    use SamplerKind::{Attachment, Combined, External, Image, Subpass, Texture, Yuv};
    let mut samplers = Vec::new();
    for kind in [Combined, Texture, Image, Subpass, Attachment, External, Yuv] {
        for dim in [Dim::D1, Dim::D2, Dim::D3, Dim::Cube, Dim::Rect, Dim::Buffer] {
            for scalar in Scalar::all() {
                for (multisample, shadow) in [(false, false), (false, true), (true, false)] {
                    for arrayed in [false, true] {
                        samplers.push(Sampler { kind, scalar, dim, arrayed, shadow, multisample });
                    }
                }
            }
        }
    }
    samplers.retain(|sampler| sampler.exists());
    samplers
}

/// Whether any function takes this type here.
fn has_functions(sampler: Sampler, env: &Environment) -> bool {
    let by_kind = match sampler.kind {
        SamplerKind::Texture | SamplerKind::Subpass | SamplerKind::Attachment => env.is_vulkan(),
        SamplerKind::External | SamplerKind::Yuv => env.is_es() && !env.is_spirv(),
        _ => true,
    };
    let by_dim = match sampler.dim {
        Dim::D1 => !env.is_es(),
        Dim::Rect => env.desktop_at_least(if sampler.scalar == Scalar::F32 { 130 } else { 140 }),
        Dim::Buffer => env.desktop_at_least(140) || env.es_at_least(310),
        Dim::Cube => !sampler.arrayed || env.desktop_at_least(130) || env.es_at_least(310),
        Dim::D2 | Dim::D3 => !sampler.multisample || env.desktop_at_least(140) || env.es_at_least(310),
    };
    by_kind && by_dim && (sampler.scalar != Scalar::F16 || env.desktop_at_least(450))
}

/// Makes the overloads of one function for one sampler.
struct Signatures<'a> {
    id: BuiltinId,
    env: &'a Environment,
    lowering: &'static Lowering,
    sampler: Sampler,
    types: &'a mut Types,
    requires: &'static [Extension],
    out: &'a mut dyn FnMut(Overload),
}

pub fn overloads(id: BuiltinId, env: &Environment, sampler: Sampler, types: &mut Types, out: &mut dyn FnMut(Overload)) {
    let row = crate::row(id);
    let lowering = row.lowering();
    if !has_functions(sampler, env) || lowering.has(Traits::IMAGE) != (sampler.kind == SamplerKind::Image) {
        return;
    }
    let mut signatures = Signatures { id, env, lowering, sampler, types, requires: row.requires(env), out };
    let is_texture = matches!(sampler.kind, SamplerKind::Combined | SamplerKind::Texture);
    let is_external = matches!(sampler.kind, SamplerKind::External | SamplerKind::Yuv);
    match lowering.form {
        Form::Sample if lowering.has(Traits::FETCH) && (is_texture || is_external) => signatures.fetch(),
        Form::Sample | Form::ModalGather if lowering.has(Traits::GATHER) => signatures.gather(),
        Form::Sample if sampler.is_combined() => signatures.sample(),
        Form::Query if is_texture || is_external || sampler.kind == SamplerKind::Image => signatures.query(),
        Form::Image => signatures.image(),
        Form::ImageAtomic => signatures.image_atomic(),
        Form::Subpass if sampler.kind == SamplerKind::Subpass => {
            signatures.emit(signatures.texel(), if sampler.multisample { &[TypeId::INT] } else { &[] });
        }
        Form::Attachment if sampler.kind == SamplerKind::Attachment => {
            signatures.emit(signatures.texel(), &[]);
            signatures.emit(signatures.texel(), &[TypeId::INT]);
        }
        Form::FragmentMask if sampler.multisample && sampler.scalar != Scalar::F16 => signatures.fragment_mask(),
        _ => {}
    }
}

fn ints(count: u8) -> TypeId {
    TypeId::vector(Scalar::I32, count)
}

fn plain(types: &[TypeId]) -> Parameters {
    types.iter().map(|&ty| Parameter::of(ty)).collect()
}

/// Appends those of the parameters that are present.
fn push_present(parameters: &mut Parameters, optional: &[(bool, TypeId)]) {
    for &(is_present, ty) in optional {
        if is_present {
            parameters.push(Parameter::of(ty));
        }
    }
}

impl Signatures<'_> {
    fn has(&self, traits: Traits) -> bool {
        self.lowering.has(traits)
    }

    fn texel(&self) -> TypeId {
        TypeId::vector(self.sampler.scalar, 4)
    }

    /// The dimensions of one layer.
    fn dimensions(&self) -> u8 {
        match self.sampler.dim {
            Dim::D1 | Dim::Buffer => 1,
            Dim::D2 | Dim::Rect => 2,
            Dim::D3 | Dim::Cube => 3,
        }
    }

    fn coordinates(&self) -> u8 {
        self.dimensions() + u8::from(self.sampler.arrayed)
    }

    fn has_levels(&self) -> bool {
        !matches!(self.sampler.dim, Dim::Rect | Dim::Buffer) && !self.sampler.multisample
    }

    fn has_derivatives(&self) -> bool {
        self.env.stage == Stage::Fragment
            || self.env.stage == Stage::Compute && (self.env.desktop_at_least(420) || self.env.es_at_least(320))
    }

    /// The component types of coordinates: a half-float sampler takes halves too.
    fn coordinate_scalars(&self) -> &'static [Scalar] {
        if self.sampler.scalar == Scalar::F16 { &[Scalar::F32, Scalar::F16] } else { &[Scalar::F32] }
    }

    fn high_in_essl(&self) -> Precision {
        if self.env.is_es() { Precision::High } else { Precision::None }
    }

    fn lacks_sparse_form(&self) -> bool {
        self.has(Traits::SPARSE) && matches!(self.sampler.dim, Dim::D1 | Dim::Buffer)
    }

    fn emit(&mut self, result: TypeId, parameters: &[TypeId]) {
        self.emit_with(result, Precision::None, plain(parameters));
    }

    /// `rest` are the parameters after the sampler.
    fn emit_with(&mut self, result: TypeId, precision: Precision, mut rest: Parameters) {
        let ty = self.types.intern(Type::Sampler(self.sampler));
        rest.insert(0, Parameter::of(ty));
        let result_precision = declared(precision, self.env);
        (self.out)(Overload { id: self.id, result, result_precision, params: rest, requires: self.requires });
    }

    /// A sparse function gives the texel through an `out` parameter, and a residency code as its result.
    fn result(&self, texel: TypeId, parameters: &mut Parameters) -> TypeId {
        if !self.has(Traits::SPARSE) {
            return texel;
        }
        parameters.push(Parameter { direction: Direction::Out, ..Parameter::of(texel) });
        TypeId::INT
    }

    /// Whether core GLSL has no bias for it. GL_EXT_texture_shadow_lod may add one.
    fn lacks_core_bias(&self) -> bool {
        self.sampler.shadow && self.sampler.arrayed && self.sampler.dim != Dim::D1
    }

    /// Whether GL_EXT_texture_shadow_lod adds the level or the bias that core GLSL lacks.
    fn has_shadow_lod_form(&self) -> bool {
        self.sampler.scalar == Scalar::F32 && !self.has(Traits::SPARSE | Traits::CLAMP)
    }

    fn can_sample(&self) -> bool {
        let Sampler { kind, dim, arrayed, shadow, multisample, .. } = self.sampler;
        let lacks_core_lod = self.lacks_core_bias() || shadow && dim == Dim::Cube;
        let is_missing = multisample
            || dim == Dim::Buffer
            || self.lacks_sparse_form()
            || self.has(Traits::PROJ) && (dim == Dim::Cube || arrayed)
            || self.has(Traits::LOD) && (dim == Dim::Rect || lacks_core_lod && !self.has_shadow_lod_form())
            || self.has(Traits::OFFSET) && dim == Dim::Cube
            || self.has(Traits::CLAMP) && !self.has(Traits::GRAD) && !self.has_derivatives()
            // An external sampler has only `texture` and `textureProj`.
            || kind != SamplerKind::Combined && self.has(!Traits::PROJ);
        !is_missing
    }

    fn sample_takes_bias(&self) -> bool {
        if self.has(Traits::LOD | Traits::GRAD) || self.sampler.dim == Dim::Rect {
            return false;
        }
        if self.lacks_core_bias() {
            return self.has_shadow_lod_form();
        }
        self.sampler.kind != SamplerKind::Combined || self.has_derivatives()
    }

    fn sample(&mut self) {
        if !self.can_sample() {
            return;
        }
        let shadow = self.sampler.shadow;
        let proj = self.has(Traits::PROJ);
        // The reference value follows the coordinates, and is never before the third component. The divisor comes last.
        let size = if shadow { self.coordinates().max(2) + 1 } else { self.coordinates() } + u8::from(proj);
        for &real in self.coordinate_scalars() {
            // The reference value stands alone where it does not fit in the coordinates, or is wider than they are.
            if shadow && (size > 4 || real == Scalar::F16) {
                self.sample_at(real, &[TypeId::vector(real, size - 1), TypeId::FLOAT]);
                continue;
            }
            self.sample_at(real, &[TypeId::vector(real, size)]);
            // `textureProj` also takes a `vec4` for a 1D or 2D texture.
            if proj && !shadow && size < 4 {
                self.sample_at(real, &[TypeId::vector(real, 4)]);
            }
        }
    }

    /// `real` is the component type of the coordinates, which `leading` starts with.
    fn sample_at(&mut self, real: Scalar, leading: &[TypeId]) {
        let one = TypeId::scalar(real);
        let gradient = TypeId::vector(real, self.dimensions());
        let mut parameters = plain(leading);
        let optional = [
            (self.has(Traits::LOD), one),
            (self.has(Traits::GRAD), gradient),
            (self.has(Traits::GRAD), gradient),
            (self.has(Traits::OFFSET), ints(self.dimensions())),
            (self.has(Traits::CLAMP), one),
        ];
        push_present(&mut parameters, &optional);
        let texel = if self.sampler.shadow { TypeId::scalar(self.sampler.scalar) } else { self.texel() };
        let result = self.result(texel, &mut parameters);
        if self.sample_takes_bias() {
            let mut with_bias = parameters.clone();
            with_bias.push(Parameter::of(one));
            self.emit_with(result, Precision::None, with_bias);
        }
        self.emit_with(result, Precision::None, parameters);
    }

    fn fetch(&mut self) {
        let Sampler { kind, dim, shadow, multisample, .. } = self.sampler;
        let is_external = matches!(kind, SamplerKind::External | SamplerKind::Yuv);
        let lacks_offset = dim == Dim::Buffer || multisample || is_external;
        if shadow || dim == Dim::Cube || self.lacks_sparse_form() || self.has(Traits::OFFSET) && lacks_offset {
            return;
        }
        let mut parameters = plain(&[ints(self.coordinates())]);
        if !matches!(dim, Dim::Rect | Dim::Buffer) {
            parameters.push(Parameter::of(TypeId::INT));
        }
        if self.has(Traits::OFFSET) {
            parameters.push(Parameter::of(ints(self.dimensions())));
        }
        let result = self.result(self.texel(), &mut parameters);
        self.emit_with(result, Precision::None, parameters);
    }

    fn gather(&mut self) {
        let Sampler { kind, dim, shadow, multisample, scalar, .. } = self.sampler;
        let lod = self.has(Traits::LOD);
        let is_modal = self.lowering.form == Form::ModalGather;
        if kind != SamplerKind::Combined
            || !matches!(dim, Dim::D2 | Dim::Cube | Dim::Rect)
            || multisample
            || dim == Dim::Cube && self.has(Traits::OFFSET | Traits::OFFSETS)
            || lod && (shadow || dim == Dim::Rect)
            || is_modal && (shadow || dim != Dim::D2 || scalar == Scalar::F16)
        {
            return;
        }
        let takes_bias = !(lod || shadow || is_modal)
            && dim != Dim::Rect
            && (self.has_derivatives() || matches!(self.env.stage, Stage::Task | Stage::Mesh))
            && self.env.desktop_at_least(450);
        let offsets = self.types.array(ints(2), 4);
        for &real in self.coordinate_scalars() {
            let mut parameters = plain(&[TypeId::vector(real, self.coordinates())]);
            let optional = [
                (shadow, TypeId::FLOAT),
                (lod, TypeId::scalar(real)),
                (self.has(Traits::OFFSET), ints(2)),
                (self.has(Traits::OFFSETS), offsets),
            ];
            push_present(&mut parameters, &optional);
            let result = self.result(self.texel(), &mut parameters);
            self.emit_with(result, Precision::None, parameters.clone());
            // The component to gather, and then the bias.
            if !shadow {
                parameters.push(Parameter::of(TypeId::INT));
                self.emit_with(result, Precision::None, parameters.clone());
            }
            if takes_bias {
                parameters.push(Parameter::of(TypeId::scalar(real)));
                self.emit_with(result, Precision::None, parameters);
            }
        }
    }

    fn query(&mut self) {
        let Sampler { kind, dim, multisample, .. } = self.sampler;
        match self.lowering.op(Scalar::F32) {
            Op::ImageQuerySizeLod => {
                // A cube has three coordinates, but its faces have only a width and a height.
                let size = ints(self.coordinates() - u8::from(dim == Dim::Cube));
                let takes_level = self.has_levels() && kind != SamplerKind::Image;
                self.emit_with(size, self.high_in_essl(), plain(if takes_level { &[TypeId::INT] } else { &[] }));
            }
            Op::ImageQuerySamples if multisample => self.emit(TypeId::INT, &[]),
            Op::ImageQueryLevels if self.has_levels() => self.emit(TypeId::INT, &[]),
            Op::ImageQueryLod if self.has_levels() && kind == SamplerKind::Combined => {
                for &real in self.coordinate_scalars() {
                    self.emit(TypeId::vector(Scalar::F32, 2), &[TypeId::vector(real, self.dimensions())]);
                }
            }
            _ => {}
        }
    }

    /// The coordinates of an image, where a cube's layer and face are one number, and the sample.
    fn image_address(&self) -> Parameters {
        let mut parameters = plain(&[ints(self.coordinates().min(3))]);
        if self.sampler.multisample {
            parameters.push(Parameter::of(TypeId::INT));
        }
        parameters
    }

    fn image(&mut self) {
        if self.lacks_sparse_form() || self.has(Traits::LOD) && !self.has_levels() {
            return;
        }
        let mut parameters = self.image_address();
        if self.has(Traits::LOD) {
            parameters.push(Parameter::of(TypeId::INT));
        }
        if self.lowering.op(Scalar::F32) == Op::ImageWrite {
            parameters.push(Parameter::of(self.texel()));
            return self.emit_with(TypeId::VOID, Precision::None, parameters);
        }
        let result = self.result(self.texel(), &mut parameters);
        self.emit_with(result, self.high_in_essl(), parameters);
    }

    /// The types of the values that an atomic operation on the image may take.
    fn atomic_values(&self, op: Op) -> SmallVec<[TypeId; 3]> {
        let scalar = self.sampler.scalar;
        if scalar.is_integer() {
            return smallvec![TypeId::scalar(scalar)];
        }
        let is_arithmetic =
            matches!(op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT | Op::AtomicExchange);
        let takes_float = if self.env.is_es() {
            op == Op::AtomicExchange
        } else {
            self.env.desktop_at_least(450) && (is_arithmetic || matches!(op, Op::AtomicLoad | Op::AtomicStore))
        };
        let mut values = SmallVec::new();
        if takes_float {
            values.push(TypeId::FLOAT);
        }
        // GL_NV_shader_atomic_fp16_vector.
        if is_arithmetic && self.env.desktop_at_least(430) {
            values.extend([2, 4].map(|size| TypeId::vector(Scalar::F16, size)));
        }
        values
    }

    fn image_atomic(&mut self) {
        let scalar = self.sampler.scalar;
        let op = self.lowering.op(scalar);
        let precision = if scalar.is_integer() { Precision::High } else { Precision::None };
        // The explicit form adds a scope, and one or two pairs of storage classes and semantics.
        let (operands, scope_operands) = match op {
            Op::AtomicLoad => (0, 3),
            Op::AtomicCompareExchange => (2, 5),
            _ => (1, 3),
        };
        for value in self.atomic_values(op) {
            let result = if op == Op::AtomicStore { TypeId::VOID } else { value };
            let mut parameters = self.image_address();
            parameters.extend(
                (0..operands).map(|_| Parameter { precision: declared(precision, self.env), ..Parameter::of(value) }),
            );
            // `imageAtomicLoad` and `imageAtomicStore` have only the explicit form.
            if !matches!(op, Op::AtomicLoad | Op::AtomicStore) {
                self.emit_with(result, precision, parameters.clone());
            }
            if matches!(self.types[value], Type::Scalar(_)) && (scalar.is_integer() || !self.env.is_es()) {
                parameters.extend((0..scope_operands).map(|_| Parameter::of(TypeId::INT)));
                self.emit_with(result, if op == Op::AtomicStore { Precision::None } else { precision }, parameters);
            }
        }
    }

    fn fragment_mask(&mut self) {
        let mut parameters: SmallVec<[TypeId; 2]> = match self.sampler.kind {
            SamplerKind::Combined => smallvec![ints(self.coordinates())],
            SamplerKind::Subpass if self.env.stage == Stage::Fragment => smallvec![],
            _ => return,
        };
        if self.lowering.op(Scalar::F32) == Op::FragmentMaskFetchAMD {
            return self.emit(TypeId::UINT, &parameters);
        }
        parameters.push(TypeId::UINT);
        self.emit(self.texel(), &parameters);
    }
}
