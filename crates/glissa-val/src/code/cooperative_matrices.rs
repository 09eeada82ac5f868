//! The instructions of cooperative matrices.

use glissa_spirv::enumerants::{
    Capability, CooperativeMatrixLayout as Layout, CooperativeMatrixOperands, CooperativeMatrixReduce as Reduce,
    CooperativeMatrixUse as Use, Decoration, StorageClass as Storage, TensorAddressingOperands as Addressing,
};
use glissa_spirv::{Id, Op, bits};

use super::functions;
use super::memory::{self, Access};
use super::patterns::{self, ANY_LENGTH, BOOL, I32, INT, Pattern, SAME, U32};
use crate::check::{Check, NO_VUID, Outcome};
use crate::module::{Module, Type};

/// The operands of a cooperative matrix's type. Each is `None` if it can be specialized, and then agrees with any
/// value.
#[derive(Clone, Copy)]
struct Shape {
    scope: Option<i64>,
    rows: Option<i64>,
    columns: Option<i64>,
    usage: Option<i64>,
}

fn agree(one: Option<i64>, other: Option<i64>) -> bool {
    one.is_none() || other.is_none() || one == other
}

impl Shape {
    fn of(module: &Module, ty: &Type) -> Shape {
        let [scope, rows, columns, usage] = [1, 2, 3, 4].map(|index| module.integer(module.operand_of(ty.id, index)));
        Shape { scope, rows, columns, usage }
    }

    /// That of a type which must be a cooperative matrix.
    fn required(c: &Check, ty: &Type, what: &str) -> Outcome<Shape> {
        let is_old = (Op::CooperativeMatrixLoadNV..=Op::CooperativeMatrixLengthNV).contains(&c.inst.op);
        let proper = if is_old { Op::TypeCooperativeMatrixNV } else { Op::TypeCooperativeMatrixKHR };
        require!(c, ty.op == proper, "{what} must be of an Op{}", proper.name().unwrap_or_default());
        Ok(Shape::of(c, ty))
    }

    fn has_size_of(self, other: Shape) -> bool {
        agree(self.scope, other.scope) && agree(self.rows, other.rows) && agree(self.columns, other.columns)
    }

    fn may_be(self, usage: Use) -> bool {
        agree(self.usage, Some(usage.0.into()))
    }
}

pub fn have_same_shape(module: &Module, one: &Type, other: &Type) -> bool {
    let [first, second] = [one, other].map(|ty| Shape::of(module, ty));
    one.op == other.op && first.has_size_of(second) && agree(first.usage, second.usage)
}

/// Whether a conversion may give a matrix another use.
pub fn can_convert(module: &Module, from: &Type, to: &Type) -> bool {
    let [source, target] = [from, to].map(|ty| Shape::of(module, ty));
    let is_allowed = module.has(Capability::CooperativeMatrixConversionsEXT)
        || module.has(Capability::CooperativeMatrixConversionsNV) && source.may_be(Use::MatrixAccumulatorKHR);
    let is_transposed = agree(source.rows, target.columns) && agree(source.columns, target.rows);
    let may_transpose = module.has(Capability::CooperativeMatrixConversionsEXT) && agree(source.scope, target.scope);
    from.op == Op::TypeCooperativeMatrixKHR
        && from.op == to.op
        && is_allowed
        && (source.has_size_of(target) || may_transpose && is_transposed)
}

pub fn instruction(c: &Check) -> Outcome {
    match c.inst.op {
        Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixLoadNV => transfer(c, Access::Read),
        Op::CooperativeMatrixStoreKHR | Op::CooperativeMatrixStoreNV => transfer(c, Access::Write),
        Op::CooperativeMatrixLoadTensorNV => tensor_transfer(c, Access::Read),
        Op::CooperativeMatrixStoreTensorNV => tensor_transfer(c, Access::Write),
        Op::CooperativeMatrixMulAddKHR | Op::CooperativeMatrixMulAddNV => multiply(c),
        Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV => {
            Shape::required(c, c.ty(c.operand(0)), "the operand")?;
            patterns::check(c, signature![U32])
        }
        Op::CooperativeMatrixGetCoordinateEXT => {
            Shape::required(c, c.operand_type(0), "the operand")?;
            patterns::check(c, signature![I32.vector(2); Pattern::Unchecked, I32])
        }
        Op::CooperativeMatrixConvertUseEXT | Op::CooperativeMatrixTransposeNV => change_use(c),
        Op::CooperativeMatrixReduceEXT => reduce(c),
        Op::CooperativeMatrixPerElementOpEXT => per_element(c),
        Op::CompositeConstructCoopMatQCOM => with_array(c, c.result_type(), c.operand_type(0)),
        Op::CompositeExtractCoopMatQCOM => with_array(c, c.operand_type(0), c.result_type()),
        _ => Ok(()),
    }
}

/// The first operand, which must point into memory that invocations share.
pub fn shared_pointer<'a>(c: &Check<'a>) -> Outcome<&'a Type> {
    let pointer = memory::pointer(c, 0)?;
    let is_shared =
        matches!(pointer.storage, Storage::Workgroup | Storage::StorageBuffer | Storage::PhysicalStorageBuffer);
    let vuid = if (Op::CooperativeMatrixLoadKHR..=Op::CooperativeMatrixStoreKHR).contains(&c.inst.op) {
        "Pointer-08973"
    } else {
        NO_VUID
    };
    vulkan!(c, vuid, is_shared, "the pointer must point into a storage buffer or Workgroup storage");
    Ok(pointer)
}

fn transfer(c: &Check, access: Access) -> Outcome {
    // The index of the operand after the pointer, and in a store after the matrix.
    let first = if access == Access::Read { 1 } else { 2 };
    let matrix = if access == Access::Read { c.result_type() } else { c.operand_type(1) };
    Shape::required(c, matrix, "the matrix")?;
    let pointer = shared_pointer(c)?;
    let is_typed = pointer.op == Op::TypePointer;
    require!(
        c,
        !is_typed || c.element(pointer).is_numeric(),
        "the pointer must point to a scalar or a vector of numbers"
    );
    if matrix.op == Op::TypeCooperativeMatrixNV {
        patterns::operand(c, first, &INT)?;
        patterns::operand(c, first + 1, &Pattern::Constant(&BOOL))?;
    } else {
        patterns::operand(c, first, &Pattern::Constant(&I32))?;
        match c.integer(c.operand(first)).map(|layout| Layout(layout as u32)) {
            Some(Layout::RowMajorKHR | Layout::ColumnMajorKHR) => {
                require!(c, c.has_operand(first + 1), "this layout needs a stride");
            }
            Some(Layout::RowBlockedInterleavedARM | Layout::ColumnBlockedInterleavedARM) => {
                c.needs(Capability::CooperativeMatrixLayoutsARM, "this layout")?;
            }
            _ => {}
        }
        if c.has_operand(first + 1) {
            patterns::operand(c, first + 1, &INT)?;
        }
    }
    if c.has_operand(first + 2) {
        memory::operands(c, first + 2, access, pointer, &Type::NONE)?;
    }
    Ok(())
}

fn tensor_transfer(c: &Check, access: Access) -> Outcome {
    let matrix = c.operand_type(1);
    Shape::required(c, matrix, "the object")?;
    require!(c, access == Access::Write || matrix == c.result_type(), "the object must have the result's type");
    let pointer = shared_pointer(c)?;
    patterns::operand(c, 2, &Pattern::Declared(Op::TypeTensorLayoutNV))?;
    let mut next = memory::operands(c, 3, access, pointer, &Type::NONE)?;
    for bit in bits(c.operand(next)).map(Addressing) {
        next += 1;
        if bit == Addressing::TensorView {
            patterns::operand(c, next, &Pattern::Declared(Op::TypeTensorViewNV))?;
        } else {
            require!(c, access == Access::Read, "a store has no function to decode");
            decoder(c, c.operand(next), bit)?;
        }
    }
    Ok(())
}

/// The function with which a load from a tensor decodes its elements. `kind` is the bit that it belongs to.
fn decoder(c: &Check, function: Id, kind: Addressing) -> Outcome {
    let matrix = c.operand_type(1);
    let layout = c.operand_type(2);
    let Some((result, &[block, ref coordinates @ ..])) = functions::signature(c, function) else {
        return c.fail(format_args!("%{function} is no function that decodes"));
    };
    let result = c.ty(result);
    let fits = result.is_vector() == (kind == Addressing::DecodeVectorFunc) && result.element == matrix.element;
    require!(c, fits, "the function that decodes must return the matrix's component type");
    let is_physical = c.ty(block).storage == Storage::PhysicalStorageBuffer;
    require!(c, is_physical, "the function's first parameter is a physical pointer");
    let dimensions = c.integer(c.operand_of(layout.id, 0));
    let is_coordinate = |&id: &Id| {
        let ty = c.ty(id);
        Pattern::Array(ANY_LENGTH, &I32).fits(c, ty) && (ty.count == 0 || agree(dimensions, Some(ty.count.into())))
    };
    let are_coordinates = coordinates.len() == 2 && coordinates.iter().all(is_coordinate);
    require!(c, are_coordinates, "the function's other two parameters are arrays with an integer for each dimension");
    Ok(())
}

fn multiply(c: &Check) -> Outcome {
    let types = [c.operand_type(0), c.operand_type(1), c.operand_type(2), c.result_type()];
    let a = Shape::required(c, types[0], "A")?;
    let b = Shape::required(c, types[1], "B")?;
    let added = Shape::required(c, types[2], "C")?;
    let result = Shape::required(c, types[3], "the result")?;
    for sum in [added, result] {
        let product = Shape { columns: b.columns, ..a };
        let fits = sum.has_size_of(product) && agree(sum.scope, b.scope) && added.has_size_of(result);
        require!(
            c,
            fits && agree(a.columns, b.rows) && agree(a.scope, b.scope),
            "the matrices' scopes or sizes do not agree"
        );
        require!(c, sum.may_be(Use::MatrixAccumulatorKHR), "C and the result must have the use of an accumulator");
    }
    require!(
        c,
        a.may_be(Use::MatrixAKHR) && b.may_be(Use::MatrixBKHR),
        "A and B must have the uses MatrixA and MatrixB"
    );
    // The mask has a bit for each of A, B, C and the result, in that order.
    for (index, ty) in types.iter().enumerate() {
        let is_signed = c.operand(3) & CooperativeMatrixOperands::MatrixASignedComponentsKHR.0 << index != 0;
        advise!(c, !is_signed || ty.has_integers(), "only integers can be signed");
    }
    Ok(())
}

fn change_use(c: &Check) -> Outcome {
    let from = Shape::required(c, c.operand_type(0), "the operand")?;
    let to = Shape::required(c, c.result_type(), "the result")?;
    let transposed = Shape { rows: from.columns, columns: from.rows, ..from };
    if c.inst.op == Op::CooperativeMatrixTransposeNV {
        require!(c, to.has_size_of(transposed), "the result must have the operand's scope, and its sizes swapped");
        let fits = from.may_be(Use::MatrixAccumulatorKHR) && to.may_be(Use::MatrixBKHR);
        require!(c, fits, "the operand must be an accumulator, and the result have the use MatrixB");
        return Ok(());
    }
    let is_transposed = c.decorations.has(c.inst.id, Decoration::CooperativeMatrixTransposeEXT);
    require!(
        c,
        to.has_size_of(if is_transposed { transposed } else { from }),
        "the two matrices' scopes or sizes do not agree"
    );
    require!(
        c,
        c.operand_type(0).element == c.result_type().element,
        "both matrices must have the same component type"
    );
    Ok(())
}

fn reduce(c: &Check) -> Outcome {
    let component = c.result_type().element;
    let from = Shape::required(c, c.operand_type(0), "the operand")?;
    let to = Shape::required(c, c.result_type(), "the result")?;
    require!(c, c.operand_type(0).element == component, "both matrices must have the same component type");
    let are_sums = from.may_be(Use::MatrixAccumulatorKHR) && to.may_be(Use::MatrixAccumulatorKHR);
    require!(c, are_sums && agree(from.scope, to.scope), "both matrices must be accumulators of the same scope");
    let half = |size: Option<i64>| size.map(|size| size / 2);
    let fits = match Reduce(c.operand(1)) {
        Reduce::Row => agree(from.rows, to.rows),
        Reduce::Column => agree(from.columns, to.columns),
        Reduce::CooperativeMatrixReduce2x2 => agree(half(from.rows), to.rows) && agree(half(from.columns), to.columns),
        both => both.0 == Reduce::Row.0 | Reduce::Column.0,
    };
    require!(c, fits, "the result's size does not suit the kind of reduction");
    let combines = functions::signature(c, c.operand(2)) == Some((component, &[component; 2]));
    require!(c, combines, "the function must take two components and return one");
    Ok(())
}

fn per_element(c: &Check) -> Outcome {
    Shape::required(c, c.result_type(), "the result")?;
    patterns::operand(c, 0, &SAME)?;
    let component = c.result_type().element;
    let Some((result, &[row, column, element, ref further @ ..])) = functions::signature(c, c.operand(1)) else {
        return c.fail(format_args!("%{} is no function of a row, a column and a component", c.operand(1)));
    };
    require!(c, c.ty(row).is_int32() && c.ty(column).is_int32(), "the function's row and column are 32-bit integers");
    require!(
        c,
        result == component && element == component,
        "the function must take and return the matrix's component type"
    );
    let passed = c.operands_from(2).iter().map(|&id| c.type_of(id));
    let passed = passed.map(|ty| if ty.is_cooperative_matrix() { ty.element } else { ty.id });
    require!(c, passed.eq(further.iter().copied()), "the further operands must suit the function's further parameters");
    Ok(())
}

/// Each invocation has a row of the matrix in its array, or a column of a B matrix. It may be packed in words.
fn with_array(c: &Check, matrix: &Type, array: &Type) -> Outcome {
    let shape = Shape::required(c, matrix, "the matrix")?;
    require!(c, array.op == Op::TypeArray, "the other side must be an array");
    let is_packed = U32.fits(c, c.element(array));
    let is_accumulator = shape.may_be(Use::MatrixAccumulatorKHR);
    advise!(c, is_packed || array.element == matrix.element, "the array holds the matrix's component type, or words");
    let length = if shape.usage == Some(Use::MatrixBKHR.0.into()) { shape.rows } else { shape.columns };
    let is_whole = array.element == matrix.element && array.may_have(length.unwrap_or(0) as u32);
    require!(
        c,
        is_accumulator || is_whole || is_packed && array.may_have(8),
        "the array must hold one line of the matrix"
    );
    Ok(())
}
