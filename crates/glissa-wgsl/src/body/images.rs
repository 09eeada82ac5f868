//! Sampling, fetching, storing and querying.

use std::rc::Rc;

use glissa_spirv::Op;
use glissa_spirv::enumerants::{BuiltIn, Dim, ImageOperands};
use glissa_ssa::Value;

use super::{Body, Item, Operation, resigned};
use crate::interface::Stage;
use crate::syntax::{Expr, Stmt};
use crate::textures::{Handle, Texture};
use crate::types::Scalar;
use crate::usage::compares_depth;
use crate::{Result, lacks, sound};

const ONLY_SMALL_OFFSETS: &str = "texel offsets but constants from -8 to 7";

/// The optional operands of an instruction.
#[derive(Default)]
struct Options {
    bias: Option<Value>,
    level: Option<Value>,
    gradients: Option<[Value; 2]>,
    offset: Option<Value>,
    /// An array with an offset for each of the four texels of a gather.
    offsets: Option<Value>,
    sample: Option<Value>,
}

impl Options {
    /// They follow `required` other operands.
    fn of(operation: Operation, required: usize) -> Result<Options> {
        use ImageOperands as I;
        let mask = ImageOperands(operation.literals.first().copied().unwrap_or(0));
        if mask.intersects(I::Offsets) {
            return lacks(ONLY_SMALL_OFFSETS);
        }
        if mask.intersects(I::MinLod) {
            return lacks("clamp for the level of one sample");
        }
        let mut rest = operation.operands.iter().copied().skip(required);
        let mut next = |is_there: bool| is_there.then(|| sound(rest.next())).transpose();
        Ok(Options {
            bias: next(mask.intersects(I::Bias))?,
            level: next(mask.intersects(I::Lod))?,
            gradients: next(mask.intersects(I::Grad))?.zip(next(mask.intersects(I::Grad))?).map(Into::into),
            offset: next(mask.intersects(I::ConstOffset) || mask.intersects(I::Offset))?,
            offsets: next(mask.intersects(I::ConstOffsets))?,
            sample: next(mask.intersects(I::Sample))?,
        })
    }
}

impl Texture {
    /// How many components a position has, without the layer.
    fn dimensions(&self) -> u32 {
        match self.dim {
            Dim::Dim1D => 1,
            Dim::Dim3D | Dim::Cube => 3,
            _ => 2,
        }
    }
}

fn component(vector: &Expr, index: u32) -> Expr {
    vector.clone().member(["x", "y", "z", "w"][index as usize])
}

impl Body<'_, '_> {
    fn handle(&mut self, value: Value) -> Result<Handle> {
        if let Item::Handle(handle) = self.item(value)? { Ok(handle) } else { lacks("textures in variables") }
    }

    fn texture(&mut self, operation: Operation) -> Result<Rc<Texture>> {
        sound(self.handle(operation.operand(0)?)?.texture)
    }

    /// `OpSampledImage`, or `OpImage`, which has no sampler.
    pub(super) fn combine(&mut self, operation: Operation) -> Result<Item> {
        let sampler = operation.operands.get(1).map(|&it| self.handle(it)).transpose()?.and_then(|it| it.sampler);
        Ok(Item::Handle(Handle { texture: Some(self.texture(operation)?), sampler }))
    }

    pub(super) fn image(&mut self, op: Op, operation: Operation) -> Result<Expr> {
        let texture = self.texture(operation)?;
        let count = |name| Expr::call(name, std::slice::from_ref(&texture.name));
        let number = match op {
            Op::ImageFetch | Op::ImageRead => return self.read_texel(&texture, operation),
            _ if (Op::ImageSampleImplicitLod..=Op::ImageDrefGather).contains(&op) => {
                return self.sample(op, &texture, operation);
            }
            Op::ImageQueryLevels => count("textureNumLevels"),
            Op::ImageQuerySamples => count("textureNumSamples"),
            Op::ImageQuerySize | Op::ImageQuerySizeLod => {
                let mut arguments = vec![texture.name.clone()];
                if let Some(&level) = operation.operands.get(1) {
                    arguments.push(self.integer(level)?);
                }
                let size = Expr::call("textureDimensions", &arguments);
                if texture.is_arrayed { Expr::call("vec3u", &[size, count("textureNumLayers")]) } else { size }
            }
            _ => return lacks("`textureQueryLod`"),
        };
        self.as_result(number, Scalar::U32, operation)
    }

    /// A level or a sample, which WGSL wants not to be a negative constant.
    fn integer(&mut self, operand: Value) -> Result<Expr> {
        let value = self.value(operand)?;
        Ok(if self.module.index(operand).is_some() { value } else { self.at_run_time(value) })
    }

    /// The position within a layer, and the component after it, if the coordinate has one.
    fn position(&mut self, texture: &Texture, coordinate: Value) -> Result<(Expr, Option<Expr>)> {
        let value = self.value(coordinate)?;
        let dimensions = texture.dimensions();
        if self.numeric_of(coordinate)?.count <= dimensions {
            return Ok((value, None));
        }
        let value = self.at_run_time(value);
        let value = self.atom(value);
        Ok((value.clone().member(&"xyz"[..dimensions as usize]), Some(component(&value, dimensions))))
    }

    /// The texture, the position and the layer of one texel.
    fn texel(&mut self, texture: &Texture, coordinate: Value, offset: Option<Value>) -> Result<Vec<Expr>> {
        if texture.dim == Dim::SubpassData {
            let position = self.writer.builtin_input(BuiltIn::FragCoord, "gl_FragCoord")?.member("xy");
            return Ok(vec![texture.name.clone(), Expr::call("vec2i", &[position])]);
        }
        let (mut position, layer) = self.position(texture, coordinate)?;
        if let Some(offset) = offset {
            let scalar = self.numeric_of(coordinate)?.scalar;
            position = self.at_run_time(position).binary("+", &self.value_as(offset, scalar)?);
        }
        Ok([texture.name.clone(), position].into_iter().chain(layer.filter(|_| texture.is_arrayed)).collect())
    }

    fn read_texel(&mut self, texture: &Texture, operation: Operation) -> Result<Expr> {
        let options = Options::of(operation, 2)?;
        let mut arguments = self.texel(texture, operation.operand(1)?, options.offset)?;
        match options.sample.or(options.level) {
            Some(_) if texture.is_storage => return lacks("levels in storage images"),
            Some(which) => arguments.push(self.integer(which)?),
            None if texture.is_storage => {}
            None => arguments.push(Expr::constant("0")),
        }
        self.color(texture, Expr::call("textureLoad", &arguments), operation)
    }

    /// A texel as the instruction gives it. That of a depth texture is a scalar in WGSL.
    fn color(&mut self, texture: &Texture, mut texel: Expr, operation: Operation) -> Result<Expr> {
        if texture.is_depth {
            texel = Expr::call("vec4f", &[texel, Expr::constant("0.0"), Expr::constant("0.0"), Expr::constant("1.0")]);
        }
        let count = self.writer.numeric(operation.ty)?.count as usize;
        let texel = if count < 4 { texel.member(&"xyz"[..count]) } else { texel };
        self.as_result(texel, texture.scalar, operation)
    }

    pub(super) fn write_texel(&mut self, operation: Operation) -> Result<()> {
        let texture = self.texture(operation)?;
        if Options::of(operation, 3)?.level.is_some() {
            return lacks("levels in storage images");
        }
        let mut arguments = self.texel(&texture, operation.operand(1)?, None)?;
        let ty = self.numeric_of(operation.operand(2)?)?;
        let mut texel = vec![resigned(self.value(operation.operand(2)?)?, ty, texture.scalar)];
        texel.extend((ty.count..4).map(|_| Expr::constant("0")));
        arguments.push(if ty.count == 4 {
            texel.remove(0)
        } else {
            Expr::call(texture.scalar.times(4).name(), &texel)
        });
        self.block.push(Stmt::Simple(Expr::call("textureStore", &arguments)));
        Ok(())
    }

    fn sample(&mut self, op: Op, texture: &Texture, operation: Operation) -> Result<Expr> {
        let compares = compares_depth(op);
        let gathers = matches!(op, Op::ImageGather | Op::ImageDrefGather);
        let options = Options::of(operation, if compares || gathers { 3 } else { 2 })?;
        if texture.scalar.is_integer() && !gathers {
            return lacks("sampling of integer textures; `texelFetch` reads them");
        }
        let sampler = sound(self.handle(operation.operand(0)?)?.sampler)?;
        let (mut position, next) = self.position(texture, operation.operand(1)?)?;
        let mut reference = if compares { Some(self.value(operation.operand(2)?)?) } else { None };
        if (Op::ImageSampleProjImplicitLod..=Op::ImageSampleProjDrefExplicitLod).contains(&op) {
            let divisor = sound(next.clone())?;
            position = position.binary("/", &divisor);
            reference = reference.map(|it| it.binary("/", &divisor));
        }
        let layer = next.filter(|_| texture.is_arrayed).map(|it| Expr::call("i32", &[Expr::call("round", &[it])]));

        let mut arguments = Vec::new();
        if op == Op::ImageGather && !texture.is_depth {
            let component = self.module.index(operation.operand(2)?).filter(|&it| it < 4);
            let Some(component) = component else {
                return lacks("`textureGather` of a component that is not a constant");
            };
            arguments.push(Expr::constant(component.to_string()));
        }
        arguments.extend([texture.name.clone(), sampler, position].into_iter().chain(layer).chain(reference));
        let name = self.choose_level(op, texture, &options, &mut arguments)?;
        if texture.dim == Dim::Dim1D && (name != "textureSample" || options.offset.is_some()) {
            return lacks("levels, offsets or samples outside fragment shaders for 1D textures");
        }
        if let Some(offset) = options.offset {
            arguments.push(self.offset(offset)?);
        }
        let value = match options.offsets {
            Some(offsets) => self.gather_each(name, arguments, offsets, texture.scalar)?,
            None => Expr::call(name, &arguments),
        };
        if compares || gathers {
            self.as_result(value, texture.scalar, operation)
        } else {
            self.color(texture, value, operation)
        }
    }

    fn offset(&mut self, offset: Value) -> Result<Expr> {
        if !self.is_known(offset, |it| (-8..8).contains(&(it as i32))) {
            return lacks(ONLY_SMALL_OFFSETS);
        }
        self.value_as(offset, Scalar::I32)
    }

    /// `textureGatherOffsets`, as a gather for each offset. The last component of a gather is the texel at its offset.
    fn gather_each(&mut self, name: &str, arguments: Vec<Expr>, offsets: Value, scalar: Scalar) -> Result<Expr> {
        if offsets.is_inst() || self.module.declared(offsets).op != Op::ConstantComposite {
            return lacks(ONLY_SMALL_OFFSETS);
        }
        let arguments: Vec<Expr> = arguments.into_iter().map(|it| self.atom(it)).collect();
        let mut texels = Vec::new();
        for &offset in self.module.operands_of(offsets) {
            let mut arguments = arguments.clone();
            arguments.push(self.offset(offset)?);
            texels.push(Expr::call(name, &arguments).member("w"));
        }
        Ok(Expr::call(scalar.times(4).name(), &texels))
    }

    /// Adds the arguments that choose the level of detail, and gives the function that takes them.
    fn choose_level(
        &mut self,
        op: Op,
        texture: &Texture,
        options: &Options,
        arguments: &mut Vec<Expr>,
    ) -> Result<&'static str> {
        let compares = compares_depth(op);
        let is_zero = |this: &Self, value: Value| this.is_known(value, |bits| bits << 1 == 0);
        Ok(match (options.bias, options.level, options.gradients) {
            (None, None, None) if op == Op::ImageGather => "textureGather",
            (None, None, None) if op == Op::ImageDrefGather => "textureGatherCompare",
            _ if matches!(op, Op::ImageGather | Op::ImageDrefGather) => return lacks("level for `textureGather`"),
            (None, None, None) if compares && self.writer.stage != Stage::Fragment => "textureSampleCompareLevel",
            (None, None, None) => {
                self.allow_derivatives()?;
                if compares { "textureSampleCompare" } else { "textureSample" }
            }
            (_, Some(level), _) if compares && is_zero(self, level) => "textureSampleCompareLevel",
            (_, _, Some([x, y])) if compares && is_zero(self, x) && is_zero(self, y) => "textureSampleCompareLevel",
            (_, Some(level), _) if !compares => {
                let level = self.value(level)?;
                let level = if texture.is_depth { self.builtin("i32", vec![level]) } else { level };
                arguments.push(level);
                "textureSampleLevel"
            }
            _ if texture.is_depth => return lacks("bias, gradient or level other than 0 for depth textures"),
            (_, _, Some([x, y])) => {
                arguments.extend([self.value(x)?, self.value(y)?]);
                "textureSampleGrad"
            }
            (bias, ..) => {
                self.allow_derivatives()?;
                let bias = self.value(sound(bias)?)?;
                arguments.push(bias);
                "textureSampleBias"
            }
        })
    }
}
