//! `glslang_input_t` and `glslang_messages_t`

use std::ffi::{c_char, c_int};

use glissa::{Compiler, Message, Profile, SpirvVersion, Style, Switch, Target, VulkanVersion};

use crate::entry;
use crate::includes::Callbacks;
use crate::limits::Resource;

const HLSL: c_int = 2;
const SPIRV_RULES: u32 = 1 << 3;
const VULKAN_RULES: u32 = 1 << 4;
const READ_HLSL: u32 = 1 << 6;
const COLUMNS: u32 = 1 << 17;
pub const TREE_OR_SYMBOLS: u32 = 1 << 2 | 1 << 14;

const PARSE_SWITCHES: [(u32, Switch); 4] = [
    (1, Switch::RelaxedErrors),
    (1 << 1, Switch::NoWarnings),
    (1 << 9, Switch::HlslOffsets),
    (1 << 20, Switch::RelaxedBindingLimits),
];
const LINK_SWITCHES: [(u32, Switch); 4] = [
    (1 << 1, Switch::NoWarnings),
    (1 << 8, Switch::KeepUncalled),
    (1 << 18, Switch::OptimizeIo),
    (1 << 19, Switch::ValidateIo),
];

/// What a shader is written in, and for.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Environment {
    language: c_int,
    pub stage: c_int,
    client: c_int,
    client_version: u32,
    target_language: c_int,
    target_version: u32,
}

#[repr(C)]
pub struct Input<'a> {
    pub environment: Environment,
    pub code: *const c_char,
    default_version: c_int,
    default_profile: c_int,
    is_version_forced: c_int,
    _is_forward_compatible: c_int,
    pub messages: u32,
    resource: Option<&'a Resource>,
    pub callbacks: Callbacks,
}

fn with_switches(compiler: Compiler, table: &[(u32, Switch)], messages: u32) -> Compiler {
    table.iter().filter(|row| messages & row.0 != 0).fold(compiler, |compiler, row| compiler.enable(row.1))
}

pub fn for_linking(compiler: Compiler, messages: u32) -> Compiler {
    with_switches(compiler, &LINK_SWITCHES, messages)
}

pub fn render(all: &[Message], messages: u32) -> String {
    Style { column: messages & COLUMNS != 0, ..Style::default() }.render_all(all)
}

impl Environment {
    /// Without a client, the messages choose, as in programs from before there were clients.
    pub fn target(&self, messages: u32) -> Result<(Target, SpirvVersion), &'static str> {
        if self.language == HLSL || self.language == 0 && messages & READ_HLSL != 0 {
            return Err("glissa compiles only GLSL, and not HLSL");
        }
        let is_spirv = self.target_language != 0 || messages & SPIRV_RULES != 0;
        let target = match self.client {
            1 => Target::Vulkan(
                entry(&VulkanVersion::ALL, self.client_version >> 12 & 0x3ff).unwrap_or(VulkanVersion::V1_0),
            ),
            0 if messages & VULKAN_RULES != 0 => Target::Vulkan(VulkanVersion::V1_0),
            _ if is_spirv => Target::OpenGl,
            _ => Target::Glsl,
        };
        let spirv =
            SpirvVersion::ALL.into_iter().find(|it| self.target_language != 0 && it.word() == self.target_version);
        Ok((target, spirv.unwrap_or(SpirvVersion::V1_0)))
    }
}

impl Input<'_> {
    pub fn apply(&self, compiler: Compiler) -> Compiler {
        let profiles = [(2, Profile::Core), (4, Profile::Compatibility), (8, Profile::Es)];
        let profile = profiles.iter().find(|row| row.0 == self.default_profile).map(|row| row.1);
        let version = self.default_version.try_into().unwrap_or(0);
        let profile =
            profile.unwrap_or(if matches!(version, 100 | 300 | 310 | 320) { Profile::Es } else { Profile::None });
        let mut compiler = with_switches(compiler.default_version(version, profile), &PARSE_SWITCHES, self.messages);
        if self.is_version_forced != 0 {
            compiler = compiler.force_version(version, Some(profile));
        }
        compiler.limits(self.resource.map(Resource::limits).unwrap_or_default())
    }
}
