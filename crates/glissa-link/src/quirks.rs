//! What is checked, named or listed in a certain way only because glslang does so.

use glissa_ir::{Length, Member, Packing, Type, TypeId, Types};
use glissa_language::Builtin;

/// After `layout(triangles) in;`, a later unit's `in float g[];` must be indexed at 2: its size so far is compared
/// with that of the primitive.
pub fn elements_so_far(types: &Types, length: Length) -> Option<u32> {
    if let Length::Implicit(open) = length { Some(types.implicit[open].used) } else { types.count_of(length) }
}

/// Under `-R`, `struct S { sampler2D t; };` keeps a member `int /*t*/` in the sampler's place.
pub fn name_of_placeholder(member: &str) -> String {
    format!("/*{member}*/")
}

/// `-q` counts one element for the array of `buffer B { int a[]; };`, but none in the scalar layout.
pub fn lists_last_member_as_empty(types: &Types, packing: Packing, last: &Member) -> bool {
    packing == Packing::Scalar && types.is_unsized(last.ty)
}

/// With `--reflect-unwrap-io-blocks`, what `out gl_PerVertex { vec4 gl_Position; };` leaves out is still listed,
/// without a type.
pub fn is_listed_though_left_out(member: &Member) -> bool {
    matches!(
        member.qualifiers.builtin,
        Some(Builtin::Position | Builtin::PointSize | Builtin::ClipDistance | Builtin::CullDistance)
    )
}

/// With `--reflect-strict-array-suffix` and `--reflect-all-block-variables`, `S s = buffer.s;` does not count as a use
/// of the structure.
pub fn overlooks_whole_use(types: &Types, ty: TypeId, top_level_stride: u32) -> bool {
    matches!(types[ty], Type::Struct(_)) && top_level_stride == 0
}
