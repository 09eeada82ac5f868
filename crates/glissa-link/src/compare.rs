//! Whether two declarations of one global, in different units, agree.

use glissa_ir::{Flags, Ir, Length, MatrixOrder, Member, Qualifiers, Slot, StructId, Type, TypeId, Value, VariableId};
use glissa_source::{Code, Diagnostic, Name, Names, Span};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::linker::{Linker, declarations_differ, label_both, title};

/// How two declarations come to meet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meeting {
    SameStage,
    /// A uniform or buffer of two stages.
    SharedResource,
    /// An output and the next stage's input.
    Interface,
    /// The same under Vulkan, where both have one location. The names of structures and members then mean nothing.
    Location,
}

impl Meeting {
    fn is_interface(self) -> bool {
        matches!(self, Meeting::Interface | Meeting::Location)
    }
}

/// For each type of a later unit, the earlier unit's type that was found to be the same.
pub type Twins = FxHashMap<TypeId, TypeId>;

/// One side of a comparison.
#[derive(Clone, Copy)]
pub struct Declared {
    pub id: VariableId,
    /// The variable's type, or for an array of vertices that of one vertex.
    pub ty: TypeId,
}

impl Declared {
    pub fn whole(ir: &Ir, id: VariableId) -> Declared {
        Declared { id, ty: ir[id].ty }
    }
}

struct Mismatch {
    /// The end of "two declarations differ in …".
    what: String,
    /// The earlier and the later place, if the difference lies within a structure.
    places: Option<(Span, Span)>,
}

impl Mismatch {
    fn of(what: impl Into<String>) -> Mismatch {
        Mismatch { what: what.into(), places: None }
    }
}

impl Linker<'_> {
    /// Reports how `second` differs from `first`. An array that one declares with `[]` takes its size from the other.
    pub(crate) fn compare(&mut self, first: Declared, second: Declared, meeting: Meeting, twins: &mut Twins) {
        let mismatch = match unify(self.ir, self.names, first.ty, second.ty, meeting, twins) {
            Ok(()) => variable_difference(self.options, self.ir, first.id, second.id, meeting).map(Mismatch::of),
            Err(mismatch) => Some(mismatch),
        };
        let a = &self.ir[first.id];
        let b = &self.ir[second.id];
        if let Some(Mismatch { what, places }) = mismatch {
            let (earlier, later) = places.unwrap_or((a.span, b.span));
            let problem = declarations_differ(self.ir, self.names, first.id, &what);
            self.diagnostics.push(label_both(problem, earlier, later));
        } else if a.name != b.name && !meeting.is_interface() {
            let message = format!("the block `{}` has two instance names", title(self.ir, self.names, first.id));
            let problem = Diagnostic::new(Code::InstanceNames, Span::NONE, message);
            self.diagnostics.push(label_both(problem, a.span, b.span));
        }
    }
}

/// What two variables differ in, apart from their types.
fn variable_difference(
    options: &Options,
    ir: &Ir,
    first: VariableId,
    second: VariableId,
    meeting: Meeting,
) -> Option<&'static str> {
    let a = &ir[first];
    let b = &ir[second];
    let theirs = qualifiers_to_compare(options, ir, first, second, meeting);
    if let Some(what) = qualifier_difference(&a.qualifiers, &theirs, meeting) {
        return Some(what);
    }
    let value = |id: VariableId| ir.constant(ir[id].value?);
    if let (Some(ours), Some(theirs)) = (value(first), value(second))
        && !are_same_constant(ours, theirs)
        && a.qualifiers.builtin.is_none()
    {
        return Some("their initializers");
    }
    let is_resource = !meeting.is_interface() && a.qualifiers.storage.is_uniform_or_buffer();
    let only_one_is_named = (a.name == Name::EMPTY) != (b.name == Name::EMPTY);
    (is_resource && only_one_is_named).then_some("having an instance name")
}

/// Drivers hold a uniform to one precision only if both stages use it, so old shaders may differ in that.
fn qualifiers_to_compare(
    options: &Options,
    ir: &Ir,
    first: VariableId,
    second: VariableId,
    meeting: Meeting,
) -> Qualifiers {
    let mut qualifiers = ir[second].qualifiers;
    let is_used_by_both = ir[first].used && ir[second].used;
    if options.legacy && meeting == Meeting::SharedResource && !is_used_by_both {
        qualifiers.precision = ir[first].qualifiers.precision;
    }
    qualifiers
}

/// Whether two types of one stage are the same.
pub(crate) fn same_type(ir: &mut Ir, names: &Names, ours: TypeId, theirs: TypeId, twins: &mut Twins) -> bool {
    unify(ir, names, ours, theirs, Meeting::SameStage, twins).is_ok()
}

/// Checks that two types are the same, adds them to `twins`, and settles the sizes of their arrays.
fn unify(
    ir: &mut Ir,
    names: &Names,
    ours: TypeId,
    theirs: TypeId,
    meeting: Meeting,
    twins: &mut Twins,
) -> Result<(), Mismatch> {
    if ours == theirs || twins.get(&theirs) == Some(&ours) {
        return Ok(());
    }
    // Set first, since a `buffer_reference` block can refer to itself.
    twins.insert(theirs, ours);
    // `Ok(false)` says that they differ as a whole, so that the message is to name both. An error names a part.
    let agreed = match (ir.types[ours], ir.types[theirs]) {
        (Type::Error, _) | (_, Type::Error) => Ok(true),
        (Type::Array(a, m), Type::Array(b, n)) => {
            unify(ir, names, a, b, meeting, twins).and_then(|()| unify_lengths(ir, m, n))
        }
        (Type::Struct(a), Type::Struct(b)) | (Type::Reference(a), Type::Reference(b)) => {
            unify_structs(ir, names, a, b, meeting, twins)
        }
        (Type::LongVector(a, m), Type::LongVector(b, n)) | (Type::CoopVector(a, m), Type::CoopVector(b, n))
            if a == b =>
        {
            unify_lengths(ir, m, n)
        }
        _ => Ok(false),
    };
    if let Ok(true) = agreed {
        return Ok(());
    }
    twins.remove(&theirs);
    agreed?;
    let spell = |ty| ir.types.spell(ty, names);
    Err(Mismatch::of(format!("type: `{}` and `{}`", spell(ours), spell(theirs))))
}

/// An array without a size takes the other's, or both grow to what either needs.
fn unify_lengths(ir: &mut Ir, ours: Length, theirs: Length) -> Result<bool, Mismatch> {
    let types = &mut ir.types;
    match (types.length(ours), types.length(theirs)) {
        (Length::Implicit(a), Length::Implicit(b)) => {
            let other = types.implicit[b];
            let joined = &mut types.implicit[a];
            joined.used = joined.used.max(other.used);
            joined.variably_indexed |= other.variably_indexed;
            types.implicit[b] = *joined;
        }
        (Length::Implicit(open), sized) | (sized, Length::Implicit(open)) => {
            let size = types.count_of(sized).unwrap_or(0);
            let used = types.implicit[open].used;
            if used > size {
                let what = format!("size: one has {size} elements, and the other is indexed at {}", used - 1);
                return Err(Mismatch::of(what));
            }
            types.implicit[open].given = Some(sized);
        }
        (a, b) => return Ok(types.count_of(a) == types.count_of(b)),
    }
    Ok(true)
}

fn unify_structs(
    ir: &mut Ir,
    names: &Names,
    ours: StructId,
    theirs: StructId,
    meeting: Meeting,
    twins: &mut Twins,
) -> Result<bool, Mismatch> {
    let a = &ir.types[ours];
    let b = &ir.types[theirs];
    if a.name != b.name && meeting != Meeting::Location {
        return Ok(false);
    }
    let is_block = a.block.is_some();
    let places = (a.span, b.span);
    let mut a = a.members.clone();
    let mut b = b.members.clone();
    // Each unit sees only the members of a built-in block that its version, extensions and redeclaration give.
    if a.first().is_some_and(|member| member.qualifiers.builtin.is_some()) {
        let visible_in = |members: &[Member], name| members.iter().any(|it| it.name == name && !it.hidden);
        a.retain(|member| !member.hidden && visible_in(&b, member.name));
        b.retain(|member| visible_in(&a, member.name));
    }
    for (a, b) in a.iter().zip(&b) {
        let places = Some((a.span, b.span));
        if a.name != b.name && meeting != Meeting::Location {
            let name = names.text(a.name);
            let other = names.text(b.name);
            return Err(Mismatch { what: format!("the name of a member: `{name}` and `{other}`"), places });
        }
        unify(ir, names, a.ty, b.ty, meeting, twins)
            .map_err(|inner| Mismatch { places: inner.places.or(places), ..inner })?;
        if is_block && let Some(what) = member_difference(&a.qualifiers, &b.qualifiers) {
            return Err(Mismatch { what: format!("{what} of the member `{}`", names.text(a.name)), places });
        }
    }
    if a.len() != b.len() {
        return Err(Mismatch {
            what: format!("the number of members: {} and {}", a.len(), b.len()),
            places: Some(places),
        });
    }
    Ok(true)
}

/// A NaN is the same as itself here.
fn are_same_constant(a: &[Value], b: &[Value]) -> bool {
    let is_nan = |value: &Value| value.as_f64().is_nan();
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b || is_nan(a) && is_nan(b))
}

fn first_difference(rows: &[(bool, &'static str)]) -> Option<&'static str> {
    rows.iter().find(|&&(differs, _)| differs).map(|&(_, what)| what)
}

fn is_row_major(qualifiers: &Qualifiers) -> bool {
    qualifiers.order == Some(MatrixOrder::RowMajor)
}

fn member_difference(a: &Qualifiers, b: &Qualifiers) -> Option<&'static str> {
    let differ = |slot| a.layout.get(slot) != b.layout.get(slot);
    first_difference(&[
        (is_row_major(a) != is_row_major(b), "the matrix order"),
        (differ(Slot::Offset), "the offset"),
        (differ(Slot::Align), "the alignment"),
        (differ(Slot::Location), "the location"),
        (differ(Slot::Component), "the component"),
    ])
}

fn qualifier_difference(a: &Qualifiers, b: &Qualifiers, meeting: Meeting) -> Option<&'static str> {
    let same_stage = meeting == Meeting::SameStage;
    let flags = a.flags ^ b.flags;
    // `smooth` is the default, so it is the same whether it is written or not.
    let interpolation = Flags::INTERPOLATION.difference(Flags::SMOOTH) | Flags::CENTROID | Flags::SAMPLE | Flags::PATCH;
    let differ = |slot| a.layout.get(slot) != b.layout.get(slot);
    // One declaration may leave these to the other.
    let clash = |slot| a.layout.has(slot) && b.layout.has(slot) && differ(slot);
    first_difference(&[
        (!meeting.is_interface() && a.storage != b.storage, "storage"),
        (!meeting.is_interface() && a.precision != b.precision, "precision"),
        (same_stage && flags.intersects(Flags::INVARIANT), "`invariant`"),
        (same_stage && flags.intersects(Flags::PRECISE), "`precise`"),
        (same_stage && flags.intersects(interpolation), "interpolation"),
        (flags.intersects(Flags::MEMORY), "memory qualifiers"),
        (is_row_major(a) != is_row_major(b), "matrix order"),
        (a.packing != b.packing, "packing"),
        (clash(Slot::Location), "location"),
        (differ(Slot::Component), "component"),
        (differ(Slot::Index), "index"),
        (clash(Slot::Binding), "binding"),
        (clash(Slot::Offset), "offset"),
    ])
}
