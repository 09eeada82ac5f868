//! Constructors of vectors, matrices, aggregates and combined samplers.

use glissa_ir::{Expr, ExprId, Precision, Type};
use glissa_language::Scalar;
use glissa_spirv::{Id, Op, Words};

use crate::Lowerer;
use crate::emit::Marks;

impl Lowerer<'_> {
    pub fn constructor(&mut self, expr: &Expr, arguments: &[ExprId]) -> Id {
        let mut values = Words::new();
        if let (Type::Sampler(_), &[texture, sampler]) = (self.ir.types[expr.ty], arguments)
            && self.ir.types.sampler_of(self.ir[sampler].ty).is_some_and(|sampler| sampler.shadow)
        {
            self.declare_depth_texture(texture);
        }
        while values.len() < arguments.len() {
            values.push(self.next_argument(arguments, &values));
        }
        let (ty, marks) = (self.result_type(expr), Marks::of(expr));
        if self.debug.is_tracking() {
            self.at(self.expression_place(expr));
        }
        let Some(&first) = values.first() else { return self.module.intern(Op::ConstantNull, ty, &[]) };
        let id = match self.ir.types[expr.ty] {
            Type::Struct(_) | Type::Array(..) => self.aggregate(ty, values),
            Type::Matrix(scalar, ..) => self.matrix(ty, scalar, &values, marks.precision),
            Type::Sampler(_) if self.module.op(ty) == Op::TypeImage => first,
            Type::Sampler(_) if values.len() == 2 => self.op(Op::SampledImage, ty, &values),
            Type::Sampler(_) => self.unsupported(expr.span, "a bindless handle"),
            Type::Reference(_) => self.op(Op::Bitcast, ty, &[first]),
            Type::CoopMatrix(_) if self.is_scalar(first) => self.composite(ty, &[first]),
            Type::CoopMatrix(_) => self.convert_cooperative_matrix(first, ty, Marks::default()),
            _ => self.vector(ty, &values, marks.precision),
        };
        self.mark_nonuniform(id, marks.nonuniform)
    }

    pub fn composite(&mut self, ty: Id, constituents: &[Id]) -> Id {
        if self.is_specializing() && constituents.iter().all(|&id| self.is_constant(id)) {
            self.composite_constant(ty, constituents)
        } else if self.replicates(ty, constituents) {
            self.op(Op::CompositeConstructReplicateEXT, ty, &constituents[..1])
        } else {
            self.op(Op::CompositeConstruct, ty, constituents)
        }
    }

    /// A structure or an array, from parts that may have other layouts than its own.
    pub fn aggregate(&mut self, ty: Id, mut parts: Words) -> Id {
        for (index, part) in (0..).zip(&mut parts) {
            *part = self.relayout(*part, self.contained(ty, index));
        }
        self.composite(ty, &parts)
    }

    /// A scalar in every lane of the shape of `like`. Anything else stays as it is.
    pub fn widen(&mut self, value: Id, like: Id, precision: Precision) -> Id {
        if !matches!(self.module.op(like), Op::TypeVector | Op::TypeVectorIdEXT) || !self.is_scalar(value) {
            return value;
        }
        let ty = self.reshaped(like, self.type_of(value));
        let count = if self.module.op(ty) == Op::TypeVectorIdEXT { 1 } else { self.constituents(ty) };
        let id = self.composite(ty, &Words::from_elem(value, count as usize));
        self.relax(id, precision)
    }

    /// The first `count` scalars of the values.
    fn scalars(&mut self, values: &[Id], count: usize, precision: Precision) -> Words {
        let mut scalars = Words::new();
        for &value in values {
            if self.is_scalar(value) {
                scalars.push(value);
                continue;
            }
            let ty = self.type_of(value);
            let (component, is_matrix) = (self.innermost(ty), self.module.op(ty) == Op::TypeMatrix);
            let rows = if is_matrix { self.constituents(self.contained(ty, 0)) } else { 1 };
            for index in (0..self.constituents(ty) * rows).take(count.saturating_sub(scalars.len())) {
                let scalar =
                    self.extract(value, component, &[index / rows, index % rows][..1 + usize::from(is_matrix)]);
                scalars.push(self.relax(scalar, precision));
            }
        }
        scalars.truncate(count);
        scalars
    }

    /// A vector, or a scalar.
    fn vector(&mut self, ty: Id, values: &[Id], precision: Precision) -> Id {
        match *values {
            [only] if self.is_scalar(only) => return self.widen(only, ty, precision),
            [only] if self.type_of(only) == ty => return only,
            // Between a cooperative vector and a long one.
            [only]
                if self.is_vector(only)
                    && [self.class_of(only), self.module.op(ty)].contains(&Op::TypeVectorIdEXT)
                    && self.width_of(only) == self.constituents(ty) =>
            {
                return self.op(Op::Bitcast, ty, &[only]);
            }
            _ => {}
        }
        let scalars = self.scalars(values, self.constituents(ty) as usize, precision);
        if let (&[only], Op::TypeBool | Op::TypeInt | Op::TypeFloat) = (&scalars[..], self.module.op(ty)) {
            return only;
        }
        let id = self.composite(ty, &scalars);
        self.relax(id, precision)
    }

    fn matrix(&mut self, ty: Id, scalar: Scalar, values: &[Id], precision: Precision) -> Id {
        let column_type = self.contained(ty, 0);
        let (columns, rows) = (self.constituents(ty), self.constituents(column_type));
        let (first, source) = (values[0], self.type_of(values[0]));
        let from_matrix = self.module.op(source) == Op::TypeMatrix;
        let (source_columns, source_rows) = (self.constituents(source), self.constituents(self.contained(source, 0)));
        let mut parts = Words::new();
        if from_matrix && source_columns >= columns && source_rows >= rows {
            for index in 0..columns {
                let column = self.constituent(first, index);
                self.relax(column, precision);
                parts.push(if source_rows == rows {
                    column
                } else {
                    self.swizzle(column, &[0, 1, 2][..rows as usize], precision)
                });
            }
        } else if source == column_type
            && values.len() == columns as usize
            && values.iter().all(|&value| value == first)
        {
            parts.extend_from_slice(values);
        } else {
            // The cells start as the identity, so its two constants are made whether or not any is left.
            let [one, zero] = [1, 0].map(|number| self.number(scalar, number));
            let diagonal = if values.len() == 1 && self.is_scalar(first) { first } else { one };
            let mut cells: Words =
                (0..columns * rows).map(|cell| if cell / rows == cell % rows { diagonal } else { zero }).collect();
            if from_matrix {
                for cell in (0..columns * rows).filter(|cell| cell / rows < source_columns && cell % rows < source_rows)
                {
                    let id = self.extract(first, self.innermost(ty), &[cell / rows, cell % rows]);
                    cells[cell as usize] = self.relax(id, precision);
                }
            } else if values.len() > 1 || !self.is_scalar(first) {
                let given = self.scalars(values, cells.len(), precision);
                cells[..given.len()].copy_from_slice(&given);
            }
            for column in cells.chunks(rows as usize) {
                let column = self.composite(column_type, column);
                parts.push(self.relax(column, precision));
            }
        }
        let id = self.composite(ty, &parts);
        self.relax(id, precision)
    }
}
