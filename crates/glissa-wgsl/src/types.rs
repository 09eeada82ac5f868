//! The types of values. How a buffer stores them is the matter of `layout`.

use std::fmt;
use std::rc::Rc;

use glissa_spirv::enumerants::{Decoration, StorageClass};
use glissa_ssa::{Shape, TypeId};

use crate::names::{Scope, string_of};
use crate::writer::Writer;
use crate::{Result, lacks, refuse, sound};

/// Browsers make no value with more elements.
const MOST_ELEMENTS: u32 = 65535;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    I32,
    U32,
    F32,
    F16,
}

impl Scalar {
    pub fn is_integer(self) -> bool {
        matches!(self, Scalar::I32 | Scalar::U32)
    }

    pub fn bytes(self) -> u32 {
        if self == Scalar::F16 { 2 } else { 4 }
    }

    pub fn name(self) -> &'static str {
        self.times(1).name()
    }

    pub fn times(self, count: u32) -> Numeric {
        Numeric { scalar: self, count }
    }
}

/// A scalar, or a vector of up to four.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Numeric {
    pub scalar: Scalar,
    pub count: u32,
}

impl Numeric {
    pub fn of(self, scalar: Scalar) -> Numeric {
        Numeric { scalar, ..self }
    }

    /// The name of a matrix with columns of this type.
    pub fn matrix_name(self, columns: u32) -> String {
        format!("mat{columns}x{}{}", self.count, if self.scalar == Scalar::F16 { 'h' } else { 'f' })
    }

    pub fn name(self) -> &'static str {
        let by_count = match self.scalar {
            Scalar::Bool => ["bool", "vec2<bool>", "vec3<bool>", "vec4<bool>"],
            Scalar::I32 => ["i32", "vec2i", "vec3i", "vec4i"],
            Scalar::U32 => ["u32", "vec2u", "vec3u", "vec4u"],
            Scalar::F32 => ["f32", "vec2f", "vec3f", "vec4f"],
            Scalar::F16 => ["f16", "vec2h", "vec3h", "vec4h"],
        };
        by_count[self.count as usize - 1]
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Writer<'_> {
    pub fn numeric(&mut self, ty: TypeId) -> Result<Numeric> {
        let module = self.module;
        let (component, count) = match module[ty].shape {
            Shape::Vector { component, count: count @ 2..=4 } => (component, count),
            Shape::Vector { .. } => return lacks("vectors of more than four components"),
            _ => (ty, 1),
        };
        let scalar = match (module[component].shape, module.literals_of(component)) {
            (Shape::Bool, _) => Scalar::Bool,
            (Shape::Integer, [32, 0]) => Scalar::U32,
            (Shape::Integer, [32, _]) => Scalar::I32,
            (Shape::Integer, [width, _]) => return lacks(format_args!("{width}-bit integers")),
            (Shape::Float, [32]) => Scalar::F32,
            (Shape::Float, [16]) => {
                self.enable("enable f16", "shader-f16");
                Scalar::F16
            }
            (Shape::Float, [width]) => return lacks(format_args!("{width}-bit floats")),
            (Shape::Float, _) => return lacks("floats with other encodings than IEEE 754's"),
            _ => return self.refuse_type(component),
        };
        Ok(scalar.times(count))
    }

    fn refuse_type<T>(&self, ty: TypeId) -> Result<T> {
        match (self.module[ty].shape, self.module.declared(ty).op) {
            (Shape::Pointer { class: StorageClass::PhysicalStorageBuffer, .. }, _) => lacks("buffer references"),
            _ if self.module[ty].contents.has_handle => {
                lacks("textures, samplers or acceleration structures in variables or structures")
            }
            (Shape::Pointer { .. }, _) => lacks("pointers as values"),
            (Shape::Other { .. }, glissa_ssa::Opcode::Core(op)) => {
                lacks(format_args!("type like `{}`", crate::name_of(op)))
            }
            _ => sound(None),
        }
    }

    pub fn type_name(&mut self, ty: TypeId) -> Result<String> {
        if let Some(name) = self.type_names.get(&ty) {
            return Ok(name.clone());
        }
        let name = self.nested(|this| this.spell(ty))?;
        self.type_names.insert(ty, name.clone());
        Ok(name)
    }

    fn spell(&mut self, ty: TypeId) -> Result<String> {
        Ok(match self.module[ty].shape {
            Shape::Matrix { column, count } => self.numeric(column)?.matrix_name(count),
            Shape::Array { element, .. } => match self.part_count(ty)? {
                length @ ..=MOST_ELEMENTS => format!("array<{}, {length}>", self.type_name(element)?),
                _ => return lacks(format_args!("arrays of more than {MOST_ELEMENTS} elements outside buffers")),
            },
            Shape::RuntimeArray { .. } => return refuse("an array without a size cannot be a value in WGSL"),
            Shape::Struct => {
                // Where a buffer can hold the structure as it is, one declaration serves both.
                if self.module.is_decorated(ty, Decoration::Offset)
                    && let Some(name) = self.plain_structure(ty)?
                {
                    return Ok(name);
                }
                let mut members = Vec::new();
                for (member, name) in self.module.members(ty).zip(self.member_names(ty).iter()) {
                    members.push(format!("{name}: {}", self.type_name(member)?));
                }
                let wanted = self.own_name(ty).unwrap_or("Structure".into());
                self.declare_structure(&wanted, &members)?
            }
            _ => self.numeric(ty)?.name().to_owned(),
        })
    }

    pub fn declare_structure(&mut self, wanted: &str, members: &[String]) -> Result<String> {
        const MOST_MEMBERS: usize = 1023;
        if !(1..=MOST_MEMBERS).contains(&members.len()) {
            return lacks(format_args!("structures of {} members", members.len()));
        }
        let name = self.names.global(wanted);
        self.text.types.extend(["struct ", &name, " {\n"]);
        for member in members {
            self.text.types.extend(["    ", member, ",\n"]);
        }
        self.text.types.push_str("}\n\n");
        Ok(name)
    }

    pub fn member_names(&mut self, ty: TypeId) -> Rc<[String]> {
        let make = || {
            let own_names = self.module.member_names(ty);
            let mut scope = Scope::with_capacity(own_names.len());
            own_names.into_iter().map(|own| scope.member(own.map(string_of).as_deref().unwrap_or("member"))).collect()
        };
        self.member_names.entry(ty).or_insert_with(make).clone()
    }

    /// How many members, elements, columns or components a type has.
    pub fn part_count(&mut self, ty: TypeId) -> Result<u32> {
        match self.module[ty].shape {
            Shape::Array { length, .. } => match self.default_value(length)? {
                0 => lacks("arrays of no elements"),
                length => Ok(length),
            },
            _ => sound(self.module.member_count(ty)),
        }
    }

    pub fn part_type(&self, ty: TypeId, index: u32) -> Result<TypeId> {
        sound(if self.module[ty].shape == Shape::Struct {
            self.module.member_type(ty, index)
        } else {
            self.module.element(ty)
        })
    }
}
