//! Access chains into a descriptor heap, which count in bytes.

use glissa_ir::{Flags, VariableId};
use glissa_language::Scalar;
use glissa_spirv::{BlockId, Capability, Decoration, Gives, Id, Op, StorageClass, joined};
use rustc_hash::FxHashMap;

use crate::code::Code;
use crate::interface::decorations;
use crate::module::Module;
use crate::module::marks::Target;

/// Where the declarations with a `heap_offset` start.
#[derive(Default)]
pub struct HeapStarts {
    /// The type through which a heap is stepped.
    bytes: Option<Id>,
    by_block: FxHashMap<(VariableId, BlockId), Id>,
}

/// The part of a place that lies in a heap.
#[derive(Clone)]
pub struct Path {
    pub variable: VariableId,
    pub view: Id,
    /// The declaration's `heap_offset`.
    pub offset: Option<Id>,
    /// Where a buffer's descriptor is followed: the number of indices before that, the buffer's class and type.
    pub buffer: Option<(usize, u32, Id)>,
}

/// Makes the access chain for the part of a path that lies in the heap. Gives the pointer, and the number of indices
/// that it used.
pub(super) fn follow_heap(code: &mut Code, path: &Path, heap: Id, indices: &[Id], flags: Flags) -> (Id, usize) {
    let ty = code.module.type_of(heap);
    // Apply the `heap_offset`. The pointer is reused only within one block, where it is sure to dominate.
    let start = match (path.offset, code.heap_starts.by_block.get(&(path.variable, code.block()))) {
        (None, _) => heap,
        (_, Some(&start)) => start,
        (Some(offset), None) => {
            let start = code.module.new_id();
            let bytes = code.heap_starts.bytes.unwrap_or_else(|| byte_array_type(&mut code.module));
            code.heap_starts.bytes = Some(bytes);
            code.append(Op::UntypedAccessChainKHR, Gives::Value { ty, id: start }, &[bytes, heap, offset]);
            code.heap_starts.by_block.insert((path.variable, code.block()), start);
            start
        }
    };
    let depth = path.buffer.map_or(indices.len(), |buffer| buffer.0);
    let descriptor = code.op(Op::UntypedAccessChainKHR, ty, &joined(&[path.view, start], &indices[..depth]));
    // If the path goes on into a buffer, turn its descriptor into an ordinary typed pointer.
    let Some((_, class, block)) = path.buffer else { return (descriptor, depth) };
    let ty = code.module.pointer_type(class, block);
    let buffer = code.op(Op::BufferPointerEXT, ty, &[descriptor]);
    if class != StorageClass::Uniform {
        let access = flags & (Flags::READONLY | Flags::WRITEONLY);
        decorations::decorate_memory(&mut code.module, Target::Id(buffer), access);
    }
    (buffer, depth)
}

fn byte_array_type(module: &mut Module) -> Id {
    let byte = module.scalar_type(Scalar::U8);
    let bytes = module.new_type(Op::TypeRuntimeArray, &[byte]);
    module.decorate(bytes, &[Decoration::ArrayStride, 1]);
    module.capability(Capability::Int8);
    bytes
}
