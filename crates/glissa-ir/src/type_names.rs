//! Types spelt as in GLSL, for messages.

use std::fmt::Write;

use glissa_language::BasicType;
use glissa_source::Names;

use crate::{Length, Type, TypeId, Types};

impl Types {
    pub fn spell(&self, ty: TypeId, names: &Names) -> String {
        let number = |length| self.count_of(length).map(|count| count.to_string()).unwrap_or_default();
        let numbers = |lengths: &[Length]| lengths.iter().map(|&length| number(length)).collect::<Vec<_>>().join(", ");
        let mut text = match self[self.innermost(ty)] {
            Type::Error | Type::Array(..) => "{unknown}".into(),
            Type::Void => "void".into(),
            Type::String => "string".into(),
            Type::Function => "function".into(),
            Type::Scalar(scalar) => scalar.name().into(),
            Type::Vector(scalar, size) => BasicType::Vector(scalar, size).to_string(),
            Type::Matrix(scalar, columns, rows) => BasicType::Matrix(scalar, columns, rows).to_string(),
            Type::Sampler(sampler) => sampler.to_string(),
            Type::Opaque(opaque) => BasicType::Opaque(opaque).to_string(),
            Type::Struct(id) | Type::Reference(id) => match names.text(self[id].name) {
                "" => "struct".into(),
                name => name.into(),
            },
            Type::LongVector(scalar, length) => format!("vector<{}, {}>", scalar.name(), number(length)),
            Type::CoopVector(scalar, length) => format!("coopvecNV<{}, {}>", scalar.name(), number(length)),
            Type::CoopMatrix(id) => {
                let matrix = self.coop_matrices[id];
                let shape = numbers(&[matrix.scope, matrix.rows, matrix.columns]);
                match matrix.usage {
                    Some(usage) => format!("coopmat<{}, {shape}, {}>", matrix.scalar.name(), number(usage)),
                    None => format!(
                        "{}coopmatNV<{}, {shape}>",
                        &matrix.scalar.name().replace('d', "f")[..1],
                        matrix.scalar.bits()
                    ),
                }
            }
            Type::Tensor(scalar, rank) => format!("tensorARM<{}, {rank}>", scalar.name()),
            Type::TensorLayout(id) => format!("tensorLayoutNV<{}>", numbers(&self.parameters[id])),
            Type::TensorView(id) => format!("tensorViewNV<{}>", numbers(&self.parameters[id])),
            Type::Spirv(id) => format!("spirv_type(id = {})", self.spirv[id].instruction.id),
        };
        for length in self.dimensions(ty) {
            let _ = write!(text, "[{}]", number(length));
        }
        text
    }
}
