//! Compiles GLSL and ESSL to SPIR-V.
//!
//! A [`Compiler`] holds options and nothing else, so it is cheap to make and can be shared between threads.
//!
//! ```
//! use glissa::{Compiler, Source, Stage};
//!
//! let text = "#version 450
//!     layout(location = 0) out vec4 color;
//!     void main() { color = vec4(BRIGHTNESS); }";
//! let compiler = Compiler::new().define("BRIGHTNESS", "0.5");
//! let output = compiler.compile(&Source::new("flat.frag", Stage::Fragment, text))?;
//! assert_eq!(output.words()[0], 0x0723_0203);
//! # Ok::<(), glissa::Error>(())
//! ```

#![warn(missing_docs)]

mod assemble;
mod choices;
mod compiler;
mod hints;
mod host;
mod includes;
mod limits;
mod message;
mod module;
mod optimize;
mod output;
mod paths;
mod pipeline;
mod processes;
mod recipe;
mod render;
mod shaderc;
mod source;
pub mod steps;
mod tools;
mod validate;
pub mod wgsl;

pub use assemble::AssemblerOptions;
pub use choices::{DebugInfo, Switch, Target};
pub use compiler::Compiler;
pub use glissa_hosts::ParseError as HostError;
pub use glissa_language::{Profile, SpirvVersion, Stage, VulkanVersion};
pub use glissa_link::{Backing, BlockPlace, RelaxedBlocks, ResourceKind};
pub use glissa_lint::{Check, CheckGroup, Checks, UnknownCheck};
pub use glissa_preprocess::{Cache, ClientMacros, IncludeRequest, Included};
pub use glissa_source::{Hint, Severity};
pub use glissa_spirv::AssemblyStyle;
pub use hints::HintWording;
pub use host::Host;
pub use includes::{IncludeCallbacks, check_include_size};
pub use limits::Limits;
pub use message::{Edit, Error, Label, Location, Message, Phase};
pub use module::{InvalidModule, Module};
pub use optimize::{Optimization, OptimizeError, Optimized, OptimizerOptions};
pub use output::Output;
pub use recipe::{PassError, Recipe};
pub use render::{Heading, Style};
pub use source::Source;
pub use tools::ToolError;

/// The options and the findings of [`Module::validate`].
pub mod validation {
    pub use glissa_val::{
        Descriptor, DescriptorLayout, Environment, Finding, Limit, Options, Relaxation, SourceLine, Verdict,
    };
}

/// The interface of a program: see [`Output::reflection`].
pub mod reflect {
    pub use glissa_link::reflect::{
        BlockMember, ConstantValue, DescriptorKind, InterfaceVariable, ListingOption, ListingTooLong, Reflection,
        Resource, SpecializationConstant, StageInterface,
    };
}

/// The formatter. It changes only the space between tokens.
///
/// ```
/// use glissa::format::{Indentation, format};
///
/// assert_eq!(format(b"float x=-y*2.;", Indentation::Spaces(4)), b"float x = -y * 2.;\n");
/// ```
pub mod format {
    pub use glissa_format::{Indentation, Respacing, format, respacings};
}
