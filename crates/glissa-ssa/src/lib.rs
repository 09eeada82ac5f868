//! A SPIR-V module in structured SSA form, with its reader, writer, verifier and printer. It knows nothing of GLSL.
//!
//! - A [`Module`] owns the globals: types, constants, variables and debug information. Each kind has its own id type.
//!   Every variable is a global, even one of a function.
//! - A function's body is a flat list of instructions, a [`Code`]. The result of an instruction is named by its position.
//! - There are no blocks. Constructs nest in the list, as [`Control`] describes. So a pass cannot lose the structure
//!   that SPIR-V demands, and what comes earlier in an enclosing region dominates.
//!
//! ```
//! let text = r#"OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main "main" OpName %main "main"
//!     %void = OpTypeVoid %procedure = OpTypeFunction %void
//!     %main = OpFunction %void None %procedure %entry = OpLabel OpReturn OpFunctionEnd"#;
//! let words = glissa_spirv::assemble(text, 0x1_0000).unwrap();
//! let view = glissa_spirv::view::View::new(&words).unwrap();
//! let (module, functions) = glissa_ssa::read(&view, glissa_ssa::ReadOptions::default()).unwrap();
//! assert_eq!(glissa_ssa::print(&module, &functions), "function main {\n    Return\n}\n");
//! ```

mod code;
mod constants;
mod control;
mod debug;
mod decorations;
mod effects;
mod error;
mod ids;
mod inst;
mod module;
mod preamble;
mod print;
mod read;
mod types;
mod variables;
mod verify;
mod write;

pub use code::Code;
pub use constants::{Constant, ConstantValue};
pub use control::{Condition, Control, ENTRY_EDGE, ExitKind, FALL_THROUGH_EDGE, GUARD_LENGTH, LoopPhi, WayOut};
pub use debug::{DebugId, DebugInfo, Description, NamesId, SourceLine};
pub use decorations::{Decorated, DecorationOperands, Decorations};
pub use effects::Effect;
pub use error::Error;
pub use ids::{ConstantId, FunctionId, IdMap, InstId, MetaId, TypeId, Value, ValueKind, Values, VariableId};
pub use inst::{Inst, Literals, Opcode, hash_instruction};
pub use module::{Features, Function, Functions, Module};
pub use preamble::{EntryPoint, Mode, ModeOperands, Preamble, SourceInfo, Text};
pub use print::{print, print_function};
pub use read::{Fold, ReadOptions, read};
pub use types::{Contents, Scalar, ScalarKind, Shape, Type};
pub use variables::{Memory, Variable};
pub use verify::{Stage, Violation, verify};
pub use write::{Keep, write};
