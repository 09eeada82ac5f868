//! The active resources of a program, for `TProgram`.

use std::ffi::{CString, c_char, c_int};

use glissa::Stage;
use glissa::reflect::ListingOption::{self, *};
use glissa::reflect::ListingTooLong;

use crate::linked::Linked;
use crate::program::{Program, require_linked};
use crate::types::{self, TypeTable};
use crate::{c_text, error, logged};

/// In the order of the bits of `EShReflectionOptions`.
const OPTIONS: [ListingOption; 9] = [
    StrictArraySuffix,
    BasicArraySuffix,
    IntermediateIo,
    SeparateBuffers,
    AllBlockVariables,
    UnwrapIoBlocks,
    AllIoVariables,
    SharedStd140Buffers,
    SharedStd140Uniforms,
];

/// `glissa_object_t`. A number that does not apply is -1.
#[repr(C)]
pub struct Object {
    name: *const c_char,
    section: c_int,
    offset: c_int,
    gl_type: c_int,
    size: c_int,
    index: c_int,
    binding: c_int,
    members: c_int,
    array_stride: c_int,
    top_level_stride: c_int,
    stages: u32,
    /// An index into the types.
    ty: c_int,
}

/// `glissa_reflection_t`
#[repr(C)]
pub struct Reflection {
    objects: *const Object,
    count: usize,
    text: *const c_char,
    local_size: [u32; 3],
    tile_shading_rate: [u32; 3],
    types: *const types::Row,
    type_count: usize,
}

/// What a [`Reflection`] points into.
#[derive(Default)]
pub struct Listing {
    names: Vec<CString>,
    objects: Vec<Object>,
    text: CString,
    types: TypeTable,
}

impl Listing {
    fn new(linked: &Linked, options: &[ListingOption]) -> Result<Listing, ListingTooLong> {
        let table = linked.session.active_resources(&linked.program, options).complete()?;
        let mut listing = Listing { text: c_text(&table.text(linked.program.stages())), ..Listing::default() };
        let number = |value: Option<u32>| value.map_or(-1, |value| value as c_int);
        for (section, name, entry) in table.rows() {
            let name = c_text(name);
            listing.objects.push(Object {
                name: name.as_ptr(),
                section: section as c_int,
                offset: number(entry.offset),
                gl_type: entry.gl_type as c_int,
                size: entry.size as c_int,
                index: number(entry.index),
                binding: number(entry.binding),
                members: number(entry.members),
                array_stride: entry.array_stride as c_int,
                top_level_stride: entry.top_level_stride as c_int,
                stages: entry.stages,
                ty: number(entry.subject.map(|subject| listing.types.index_of(&linked.session, subject))),
            });
            listing.names.push(name);
        }
        Ok(listing)
    }

    /// It is valid as long as the listing is.
    fn reflection(&self, linked: &Linked) -> Reflection {
        let compute = linked.program.stages().iter().find(|unit| unit.env.stage == Stage::Compute);
        let layout = compute.map(|unit| &unit.layout);
        Reflection {
            objects: self.objects.as_ptr(),
            count: self.objects.len(),
            text: self.text.as_ptr(),
            local_size: layout.map_or([0; 3], |layout| layout.local_size.map(|size| size.unwrap_or(1))),
            tile_shading_rate: layout.map_or([0; 3], |layout| layout.tile_shading_rate.map(|size| size.unwrap_or(0))),
            types: self.types.rows().as_ptr(),
            type_count: self.types.rows().len(),
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn glissa_program_reflect(
    program: Option<&mut Program>,
    bits: c_int,
    out: Option<&mut Reflection>,
) -> c_int {
    let (Some(Program { linked, log, listing, .. }), Some(out)) = (program, out) else { return 0 };
    let options: Vec<_> =
        (0..).zip(OPTIONS).filter(|(bit, _)| bits >> bit & 1 != 0).map(|(_, option)| option).collect();
    logged(log, || {
        let linked = require_linked(linked)?;
        *listing = Listing::new(linked, &options).map_err(|problem| error(&problem.to_string()))?;
        *out = listing.reflection(linked);
        Ok(String::new())
    })
}
