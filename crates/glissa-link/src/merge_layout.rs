//! Joins what two units declare about their stage.

use glissa_ir::{Modes, StageLayout};

/// Adds `other` to `layout`, and gives the names of the qualifiers on which they disagree.
pub fn merge(layout: &mut StageLayout, other: StageLayout) -> Vec<&'static str> {
    let origin = Modes::ORIGIN_UPPER_LEFT | Modes::PIXEL_CENTER_INTEGER;
    let mut conflicts = vec![
        (layout.modes ^ other.modes).intersects(origin).then_some("the redeclaration of `gl_FragCoord`"),
        join(&mut layout.input_primitive, other.input_primitive, "the input primitive"),
        join(&mut layout.output_primitive, other.output_primitive, "the output primitive"),
        join(&mut layout.spacing, other.spacing, "the vertex spacing"),
        join(&mut layout.winding, other.winding, "the winding order"),
        join(&mut layout.depth, other.depth, "the depth layout"),
        join(&mut layout.stencil, other.stencil, "the stencil layout"),
        join(&mut layout.interlock, other.interlock, "the interlock ordering"),
        join(&mut layout.vertices, other.vertices, "the number of vertices"),
        join(&mut layout.primitives, other.primitives, "`max_primitives`"),
        join(&mut layout.invocations, other.invocations, "`invocations`"),
        join(&mut layout.views, other.views, "`num_views`"),
    ];
    for axis in 0..3 {
        conflicts.push(join(&mut layout.local_size[axis], other.local_size[axis], "the local size"));
        conflicts.push(join(&mut layout.local_size_ids[axis], other.local_size_ids[axis], "the ids of the local size"));
        conflicts.push(join(&mut layout.tile_shading_rate[axis], other.tile_shading_rate[axis], "the shading rate"));
    }
    for (index, theirs) in other.xfb_buffers {
        let ours = layout.xfb_buffers.entry(index).or_default();
        conflicts.push(join(&mut ours.stride, theirs.stride, "`xfb_stride`"));
        ours.implicit_stride = ours.implicit_stride.max(theirs.implicit_stride);
        ours.alignment = ours.alignment.max(theirs.alignment);
        ours.captured.extend(theirs.captured);
    }
    layout.modes |= other.modes;
    layout.requests.extend(other.requests);
    layout.blend_equations |= other.blend_equations;
    layout.spirv_extensions.extend(other.spirv_extensions);
    layout.spirv_capabilities.extend(other.spirv_capabilities);
    layout.spirv_modes.extend(other.spirv_modes);
    conflicts.into_iter().flatten().collect()
}

/// Takes `theirs` if we have none. Gives `name` if both have one, and they differ.
fn join<T: PartialEq>(ours: &mut Option<T>, theirs: Option<T>, name: &'static str) -> Option<&'static str> {
    match (&ours, theirs) {
        (None, theirs) => *ours = theirs,
        (Some(ours), Some(theirs)) if *ours != theirs => return Some(name),
        _ => {}
    }
    None
}
