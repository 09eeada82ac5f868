//! The signatures of texture and image functions, which follow from the sampler's shape and the function's traits.

use glissa_ir::{BuiltinId, Direction, Precision, Type, TypeId, Types};
use glissa_language::{Dim, Environment, Extension, Sampler, SamplerKind, Scalar, Stage};
use glissa_spirv::Op;
use smallvec::{SmallVec, smallvec};

use crate::{Form, Lowering, Overload, Parameter, Traits, declared};

type Parameters = SmallVec<[Parameter; 4]>;

/// Every sampler, texture and image type.
pub fn samplers() -> impl Iterator<Item = Sampler> {
    use SamplerKind::*;
    let shapes = [Combined, Texture, Image, Subpass, Attachment, External, Yuv].into_iter().flat_map(|kind| {
        [Dim::D1, Dim::D2, Dim::D3, Dim::Cube, Dim::Rect, Dim::Buffer].into_iter().flat_map(move |dim| {
            // The three bits are `arrayed`, `shadow` and `multisample`.
            Scalar::all().flat_map(move |scalar| (0..8).map(move |bits| (kind, dim, scalar, bits)))
        })
    });
    let sampler = |(kind, dim, scalar, bits): (_, _, _, u8)| glissa_language::Sampler {
        kind,
        scalar,
        dim,
        arrayed: bits & 1 != 0,
        shadow: bits & 2 != 0,
        multisample: bits & 4 != 0,
    };
    shapes.map(sampler).filter(|sampler| sampler.exists())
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
            signatures.emit(signatures.texel(), &[TypeId::INT][..sampler.multisample.into()]);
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

    fn sample(&mut self) {
        let Sampler { kind, dim, arrayed, shadow, multisample, scalar } = self.sampler;
        let proj = self.has(Traits::PROJ);
        let lod = self.has(Traits::LOD);
        let grad = self.has(Traits::GRAD);
        let is_external = kind != SamplerKind::Combined;
        if multisample
            || dim == Dim::Buffer
            || self.lacks_sparse_form()
            || proj && (dim == Dim::Cube || arrayed)
            || lod && dim == Dim::Rect
            || self.has(Traits::OFFSET) && dim == Dim::Cube
            || self.has(Traits::CLAMP) && !grad && !self.has_derivatives()
            || is_external && self.has(!Traits::PROJ)
        {
            return;
        }
        // Core GLSL has no level or bias for these; GL_EXT_texture_shadow_lod adds them for plain floats.
        let lacks_bias = shadow && arrayed && dim != Dim::D1;
        let lacks_lod = lacks_bias || shadow && dim == Dim::Cube;
        let extended = scalar == Scalar::F32 && !self.has(Traits::SPARSE | Traits::CLAMP);
        if lod && lacks_lod && !extended {
            return;
        }
        let takes_bias = !lod
            && !grad
            && dim != Dim::Rect
            && if lacks_bias { extended } else { is_external || self.has_derivatives() };
        let texel = if shadow { TypeId::scalar(scalar) } else { self.texel() };
        // The reference value follows the coordinates, and is never before the third component. The divisor comes last.
        let size = if shadow { self.coordinates().max(2) + 1 } else { self.coordinates() } + u8::from(proj);
        for &real in self.coordinate_scalars() {
            // The reference value stands alone where it does not fit in the coordinates, or is wider than they are.
            let compares = shadow && (size > 4 || real == Scalar::F16);
            let size = size - u8::from(compares);
            // `textureProj` also takes a `vec4` for a 1D or 2D texture.
            for size in [size, 4].into_iter().take(if proj && !shadow && size < 4 { 2 } else { 1 }) {
                let one = TypeId::scalar(real);
                let gradient = TypeId::vector(real, self.dimensions());
                let mut parameters = plain(&[TypeId::vector(real, size)]);
                let optional = [
                    (compares, TypeId::FLOAT),
                    (lod, one),
                    (grad, gradient),
                    (grad, gradient),
                    (self.has(Traits::OFFSET), ints(self.dimensions())),
                    (self.has(Traits::CLAMP), one),
                ];
                parameters.extend(optional.iter().filter(|entry| entry.0).map(|entry| Parameter::of(entry.1)));
                let result = self.result(texel, &mut parameters);
                if takes_bias {
                    self.emit_with(
                        result,
                        Precision::None,
                        parameters.iter().copied().chain([Parameter::of(one)]).collect(),
                    );
                }
                self.emit_with(result, Precision::None, parameters);
            }
        }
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
            parameters.extend(optional.iter().filter(|entry| entry.0).map(|entry| Parameter::of(entry.1)));
            let result = self.result(self.texel(), &mut parameters);
            self.emit_with(result, Precision::None, parameters.clone());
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
                let level = &[TypeId::INT][..usize::from(self.has_levels() && kind != SamplerKind::Image)];
                self.emit_with(size, if self.env.is_es() { Precision::High } else { Precision::None }, plain(level));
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
        self.emit_with(result, if self.env.is_es() { Precision::High } else { Precision::None }, parameters);
    }

    fn image_atomic(&mut self) {
        let scalar = self.sampler.scalar;
        let op = self.lowering.op(scalar);
        let is_arithmetic =
            matches!(op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT | Op::AtomicExchange);
        let is_access = matches!(op, Op::AtomicLoad | Op::AtomicStore);
        let precision = if scalar.is_integer() { Precision::High } else { Precision::None };
        let mut values: SmallVec<[TypeId; 3]> = smallvec![];
        if scalar.is_integer()
            || (is_arithmetic || is_access)
                && (self.env.desktop_at_least(450) || self.env.is_es() && op == Op::AtomicExchange)
        {
            values.push(if scalar.is_float() { TypeId::FLOAT } else { TypeId::scalar(scalar) });
        }
        if scalar.is_float() && is_arithmetic && self.env.desktop_at_least(430) {
            values.extend([2, 4].map(|size| TypeId::vector(Scalar::F16, size)));
        }
        // The explicit form adds a scope, and one or two pairs of storage classes and semantics.
        let (operands, scope_operands) = match op {
            Op::AtomicLoad => (0, 3),
            Op::AtomicCompareExchange => (2, 5),
            _ => (1, 3),
        };
        for value in values {
            let result = if op == Op::AtomicStore { TypeId::VOID } else { value };
            let mut parameters = self.image_address();
            parameters.extend(
                (0..operands).map(|_| Parameter { precision: declared(precision, self.env), ..Parameter::of(value) }),
            );
            // `imageAtomicLoad` and `imageAtomicStore` have only the explicit form.
            if !is_access {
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
