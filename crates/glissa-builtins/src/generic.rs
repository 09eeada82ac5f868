//! Binds the `T`, `N` and `M` of a generic signature.

use glissa_ir::{BuiltinId, Length, Type, TypeId, Types};
use glissa_language::{BasicType, Environment, Generic, Scalar};

use crate::tables::{Arity, Array, COOPERATIVE, LONG, Pattern, Row, Shape, Size, mask};
use crate::{Overload, Parameter, declared};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// `T` is the arguments' own component type.
    Exact,
    Convertible,
}

/// A value of `N`: a scalar or a short vector, a long vector, or a cooperative one.
#[derive(Clone, Copy)]
enum Width {
    Plain(u8),
    Long(Length),
    Cooperative(Length),
}

#[derive(Clone, Copy)]
struct Binding {
    t: Scalar,
    n: Width,
    m: u8,
}

/// The values that `T` may take, as a [`mask`].
fn scalars(row: &Row, env: &Environment) -> u32 {
    let known = if env.desktop_at_least(450) || env.es_at_least(310) {
        u32::MAX
    } else if env.desktop_at_least(150) {
        mask(&[Scalar::I32, Scalar::U32, Scalar::F64])
    } else if env.desktop_at_least(130) || env.es_at_least(300) {
        mask(&[Scalar::I32, Scalar::U32])
    } else {
        0
    };
    row.scalars | row.dated_scalars & known
}

fn members(mask: u32) -> impl Iterator<Item = Scalar> {
    Scalar::all().filter(move |&scalar| mask >> scalar as u32 & 1 != 0)
}

/// Appends the overloads of one row that might take these arguments.
pub fn overloads(
    id: BuiltinId,
    env: &Environment,
    args: &[TypeId],
    search: Search,
    types: &mut Types,
    out: &mut Vec<Overload>,
) {
    let row = crate::row(id);
    let count = row.parameters().len();
    if args.len() < count || args.len() > count && row.arity != Arity::Variadic {
        return;
    }
    let Some((own, n, m)) = bind(row, args, types) else { return };
    let differs = |(pattern, &arg): (&Pattern, &TypeId)| {
        matches!(pattern.shape, Shape::Vector(None, _)) && types.scalar_of(arg) != own
    };
    // Beside a long vector, not even a scalar is converted: `max(v, 0)` is an error if `v` holds floats.
    if matches!(n, Width::Long(_)) && row.parameters().iter().zip(args).any(differs) {
        return;
    }
    let allowed = scalars(row, env);
    let mut push = |t| out.extend(instantiate(id, env, Binding { t, n, m }, args, types));
    match own {
        // The components of long and cooperative vectors are never converted for a built-in function.
        Some(own) if search == Search::Exact || !matches!(n, Width::Plain(_)) => {
            if allowed >> own as u32 & 1 != 0 {
                push(own);
            }
        }
        _ => members(allowed).for_each(push),
    }
}

/// Infers `T`, `N` and `M` from the arguments. `T` is that of the first argument whose parameter has a `T`, unless a
/// later one is a long vector.
fn bind(row: &Row, args: &[TypeId], types: &Types) -> Option<(Option<Scalar>, Width, u8)> {
    let mut own = None;
    let mut n = None;
    let mut m = 2;
    for (pattern, &arg) in row.parameters().iter().zip(args) {
        let arg = if pattern.array == Array::No { arg } else { types.element(arg)? };
        // The first argument with an `N` decides it, unless a later one is a long or cooperative vector.
        let mut size = |size: Size, width: Width| match (size, width, n) {
            (Size::N, _, None) | (Size::N, Width::Long(_) | Width::Cooperative(_), Some(Width::Plain(_))) => {
                n = Some(width)
            }
            (Size::M, Width::Plain(count), _) => m = count,
            _ => {}
        };
        let (Shape::Vector(component, first) | Shape::Matrix(component, first, _)) = pattern.shape else { continue };
        match (pattern.shape, types[arg]) {
            (Shape::Matrix(_, _, second), Type::Matrix(_, columns, rows)) => {
                size(first, Width::Plain(columns));
                size(second, Width::Plain(rows));
            }
            (Shape::Matrix(..), _) => return None,
            (_, Type::Scalar(_)) => size(first, Width::Plain(1)),
            (_, Type::Vector(_, count)) => size(first, Width::Plain(count)),
            (_, Type::LongVector(_, length)) if row.sizes & LONG != 0 => size(first, Width::Long(length)),
            // Where no long vector is taken, a short one that is spelt `vector<float, 3>` may still be.
            (_, Type::LongVector(_, length)) => {
                size(first, Width::Plain(u8::try_from(types.count_of(length)?).unwrap_or(u8::MAX)))
            }
            (_, Type::CoopVector(_, length)) => size(first, Width::Cooperative(length)),
            _ => return None,
        }
        let is_long = matches!(types[arg], Type::LongVector(..)) && first == Size::N;
        if component.is_none() && (own.is_none() || is_long) {
            own = types.scalar_of(arg);
        }
    }
    let n = n.unwrap_or(Width::Plain(1));
    let bit = match n {
        Width::Plain(count @ 1..=4) => 1 << count,
        Width::Plain(_) => 0,
        Width::Long(_) => LONG,
        Width::Cooperative(_) => COOPERATIVE,
    };
    (row.sizes & bit != 0 && (2..=4).contains(&m)).then_some((own, n, m))
}

/// Appends the overloads of one row for all scalars, short vectors and matrices.
pub fn expand(id: BuiltinId, env: &Environment, types: &mut Types, out: &mut Vec<Overload>) {
    let row = crate::row(id);
    let has_m = row
        .parameters()
        .iter()
        .any(|pattern| matches!(pattern.shape, Shape::Vector(_, Size::M) | Shape::Matrix(_, _, Size::M)));
    let last_m = if has_m { 4 } else { 2 };
    for t in members(scalars(row, env)) {
        for n in (1..=4).filter(|n| row.sizes >> n & 1 != 0) {
            for m in 2..=last_m {
                out.extend(instantiate(id, env, Binding { t, n: Width::Plain(n), m }, &[], types));
            }
        }
    }
}

fn instantiate(
    id: BuiltinId,
    env: &Environment,
    binding: Binding,
    args: &[TypeId],
    types: &mut Types,
) -> Option<Overload> {
    let row = crate::row(id);
    let mut params = smallvec::SmallVec::<[Parameter; 4]>::new();
    for (index, pattern) in row.parameters().iter().enumerate() {
        let ty = binding.resolve(pattern, args.get(index).copied(), types)?;
        let &Pattern { direction, precision, constant, .. } = pattern;
        params.push(Parameter { ty, direction, precision: declared(precision, env), constant });
    }
    // The arguments that `...` takes.
    params.extend(args.iter().skip(params.len()).map(|&ty| Parameter::of(ty)));
    let result = match row.result().shape {
        Shape::Argument(index) => params[usize::from(index)].ty,
        Shape::Named(name) => {
            let unknown = types.intern_parameters(Vec::new());
            let is_view = BasicType::from_name(name.text()) == Some(BasicType::Generic(Generic::TensorView));
            types.intern(if is_view { Type::TensorView(unknown) } else { Type::TensorLayout(unknown) })
        }
        _ => binding.resolve(row.result(), None, types)?,
    };
    let result_precision = declared(row.result().precision, env);
    Some(Overload { id, result, result_precision, params, requires: row.requires(env) })
}

impl Binding {
    fn width(self, size: Size) -> Width {
        match size {
            Size::Fixed(count @ ..=4) => Width::Plain(count),
            Size::Fixed(count) => Width::Long(Length::Fixed(count.into())),
            Size::N => self.n,
            Size::M => Width::Plain(self.m),
        }
    }

    fn resolve(self, pattern: &Pattern, arg: Option<TypeId>, types: &mut Types) -> Option<TypeId> {
        match pattern.array {
            Array::No => self.resolve_shape(pattern.shape, arg, types),
            Array::Of(length) => {
                self.resolve_shape(pattern.shape, None, types).map(|ty| types.array(ty, length.into()))
            }
            Array::Any => {
                let Type::Array(element, _) = types[arg?] else { return None };
                let fits = self.resolve_shape(pattern.shape, Some(element), types) == Some(element);
                if fits { arg } else { None }
            }
        }
    }

    fn resolve_shape(self, shape: Shape, arg: Option<TypeId>, types: &mut Types) -> Option<TypeId> {
        Some(match shape {
            Shape::Void => TypeId::VOID,
            Shape::Function => TypeId::FUNCTION,
            Shape::Any | Shape::Argument(_) => arg?,
            Shape::Vector(scalar, size) => match (scalar.unwrap_or(self.t), self.width(size)) {
                (scalar, Width::Plain(count)) => TypeId::vector(scalar, count),
                (scalar, Width::Long(length)) => types.intern(Type::LongVector(scalar, length)),
                (scalar, Width::Cooperative(length)) => types.intern(Type::CoopVector(scalar, length)),
            },
            Shape::Matrix(scalar, columns, rows) => match (self.width(columns), self.width(rows)) {
                (Width::Plain(columns), Width::Plain(rows)) => TypeId::matrix(scalar.unwrap_or(self.t), columns, rows),
                _ => return None,
            },
            Shape::Named(name) => match BasicType::from_name(name.text())? {
                BasicType::Sampler(sampler) => types.intern(Type::Sampler(sampler)),
                BasicType::Opaque(opaque) => types.intern(Type::Opaque(opaque)),
                BasicType::Generic(generic) => arg.filter(|&arg| is_instance(generic, arg, types))?,
                _ => return None,
            },
        })
    }
}

fn is_instance(generic: Generic, ty: TypeId, types: &Types) -> bool {
    match (generic, types[ty]) {
        (Generic::CoopMatrix, Type::CoopMatrix(matrix)) => types.coop_matrices[matrix].usage.is_some(),
        (Generic::CoopMatrixNV(_), Type::CoopMatrix(matrix)) => types.coop_matrices[matrix].usage.is_none(),
        (Generic::CoopVector, Type::CoopVector(..))
        | (Generic::Tensor, Type::Tensor(..))
        | (Generic::TensorLayout, Type::TensorLayout(_))
        | (Generic::TensorView, Type::TensorView(_)) => true,
        _ => false,
    }
}
