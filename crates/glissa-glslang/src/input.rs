//! `glslang_input_t` and `glslang_messages_t`

use std::ffi::{c_char, c_int};

use glissa::{Compiler, Message, Profile, Style, Switch};

use crate::environment::Environment;
use crate::includes::Callbacks;
use crate::limits::Resource;

/// The bits of `glslang_messages_t`.
pub mod messages {
    pub const RELAXED_ERRORS: u32 = 1;
    pub const SUPPRESS_WARNINGS: u32 = 1 << 1;
    const TREE: u32 = 1 << 2;
    pub const SPIRV_RULES: u32 = 1 << 3;
    pub const VULKAN_RULES: u32 = 1 << 4;
    pub const READ_HLSL: u32 = 1 << 6;
    pub const KEEP_UNCALLED: u32 = 1 << 8;
    pub const HLSL_OFFSETS: u32 = 1 << 9;
    pub const DEBUG_INFO: u32 = 1 << 10;
    const SYMBOL_TABLE: u32 = 1 << 14;
    pub const COLUMNS: u32 = 1 << 17;
    pub const LINK_TIME_OPTIMIZATION: u32 = 1 << 18;
    pub const VALIDATE_IO: u32 = 1 << 19;
    pub const RELAXED_BINDING_LIMITS: u32 = 1 << 20;

    pub const TREE_OR_SYMBOLS: u32 = TREE | SYMBOL_TABLE;
}

// `glslang_profile_t`
const CORE_PROFILE: c_int = 1 << 1;
const COMPATIBILITY_PROFILE: c_int = 1 << 2;
const ES_PROFILE: c_int = 1 << 3;

const PARSE_SWITCHES: [(u32, Switch); 4] = [
    (messages::RELAXED_ERRORS, Switch::RelaxedErrors),
    (messages::SUPPRESS_WARNINGS, Switch::NoWarnings),
    (messages::HLSL_OFFSETS, Switch::HlslOffsets),
    (messages::RELAXED_BINDING_LIMITS, Switch::RelaxedBindingLimits),
];
const LINK_SWITCHES: [(u32, Switch); 4] = [
    (messages::SUPPRESS_WARNINGS, Switch::NoWarnings),
    (messages::KEEP_UNCALLED, Switch::KeepUncalled),
    (messages::LINK_TIME_OPTIMIZATION, Switch::OptimizeIo),
    (messages::VALIDATE_IO, Switch::ValidateIo),
];

#[repr(C)]
pub struct Input<'a> {
    pub environment: Environment,
    pub code: *const c_char,
    pub version: DefaultVersion,
    pub is_forward_compatible: c_int,
    pub messages: u32,
    resource: Option<&'a Resource>,
    pub callbacks: Callbacks,
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct DefaultVersion {
    pub number: c_int,
    profile: c_int,
    is_forced: c_int,
}

fn with_switches(mut compiler: Compiler, table: &[(u32, Switch)], messages: u32) -> Compiler {
    for &(bit, switch) in table {
        if messages & bit != 0 {
            compiler = compiler.enable(switch);
        }
    }
    compiler
}

pub fn for_linking(compiler: Compiler, messages: u32) -> Compiler {
    with_switches(compiler, &LINK_SWITCHES, messages)
}

pub fn render(all: &[Message], bits: u32) -> String {
    Style { column: bits & messages::COLUMNS != 0, ..Style::default() }.render_all(all)
}

impl DefaultVersion {
    fn apply(self, compiler: Compiler) -> Compiler {
        let version = self.number.try_into().unwrap_or(0);
        let profile = match self.profile {
            CORE_PROFILE => Profile::Core,
            COMPATIBILITY_PROFILE => Profile::Compatibility,
            ES_PROFILE => Profile::Es,
            _ if matches!(version, 100 | 300 | 310 | 320) => Profile::Es,
            _ => Profile::None,
        };
        let compiler = compiler.default_version(version, profile);
        if self.is_forced != 0 { compiler.force_version(version, Some(profile)) } else { compiler }
    }
}

impl Input<'_> {
    pub fn apply(&self, compiler: Compiler) -> Compiler {
        let compiler = with_switches(self.version.apply(compiler), &PARSE_SWITCHES, self.messages);
        compiler.limits(self.resource.map(Resource::limits).unwrap_or_default())
    }
}
