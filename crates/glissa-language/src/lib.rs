//! The tables of the language: versions, stages, extensions, types and limits. Nothing here knows of any phase.

mod builtin;
mod environment;
mod extension;
mod extension_list;
mod formats;
mod limits;
pub mod name_table;
mod qualifier_word;
mod stage;
mod types;
mod variables;

pub use builtin::{Builtin, BuiltinTraits};
pub use environment::{Client, Environment, Profile, SpirvVersion, Target, VulkanVersion};
pub use extension::{Behavior, ExtensionSet};
pub use extension_list::Extension;
pub use formats::Format;
pub use limits::{Limit, Limits};
pub use qualifier_word::QualifierWord;
pub use stage::{Stage, StageSet};
pub use types::{BasicType, Dim, Generic, Opaque, Sampler, SamplerKind, Scalar};
pub use variables::{BuiltinNumber, BuiltinType, BuiltinVariable, BuiltinWord};
