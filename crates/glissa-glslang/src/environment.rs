//! Whom a shader is for. glslang takes that from the messages, the dialect, the client and the target together.

use std::ffi::c_int;

use glissa::{ClientMacros, Compiler, SpirvVersion, Target, VulkanVersion};

use crate::entry;
use crate::input::messages;

// `glslang_source_t`
const NO_LANGUAGE: c_int = 0;
const HLSL: c_int = 2;

// `glslang_target_language_t`
const NO_TARGET: c_int = 0;

// `glslang_client_t`
const VULKAN: c_int = 1;
const OPENGL: c_int = 2;

/// The first fields of `glslang_input_t`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Environment {
    language: c_int,
    pub stage: c_int,
    pub client: c_int,
    client_version: u32,
    target_language: c_int,
    target_version: u32,
}

/// The client whose extension of GLSL a shader is written in, and the version of that extension.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub client: c_int,
    pub version: c_int,
}

/// What the messages, the dialect, the client and the target come to. glslang lets a shader be for Vulkan and
/// for OpenGL at once.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Rules {
    spirv: Option<SpirvVersion>,
    vulkan: Option<VulkanVersion>,
    macros: ClientMacros,
}

impl Rules {
    pub fn new(environment: Environment, dialect: Dialect, bits: u32) -> Result<Rules, &'static str> {
        let language = environment.language;
        if language == HLSL || language == NO_LANGUAGE && bits & messages::READ_HLSL != 0 {
            return Err("glissa compiles only GLSL, and not HLSL");
        }
        let mut rules = Rules::of_messages(bits);
        let version = u32::try_from(dialect.version).ok().filter(|&version| version > 0);
        match dialect.client {
            _ if language == NO_LANGUAGE => {}
            VULKAN => rules.macros.vulkan = version,
            OPENGL => rules.macros.gl_spirv = version,
            _ => {}
        }
        if environment.client == VULKAN {
            // It is packed as by `VK_MAKE_VERSION`.
            let minor = environment.client_version >> 12 & 0x3ff;
            rules.vulkan = Some(entry(&VulkanVersion::ALL, minor).unwrap_or(VulkanVersion::V1_0));
        }
        if environment.target_language != NO_TARGET {
            let known = SpirvVersion::ALL.into_iter().find(|it| it.word() == environment.target_version);
            rules.spirv = Some(known.unwrap_or(SpirvVersion::V1_0));
        }
        Ok(rules)
    }

    /// What the bits of `glslang_messages_t` say of the target. Older programs set nothing else.
    fn of_messages(bits: u32) -> Rules {
        let mut rules = Rules::default();
        if bits & messages::SPIRV_RULES != 0 {
            rules.spirv = Some(SpirvVersion::V1_0);
        }
        if bits & messages::VULKAN_RULES != 0 {
            rules.vulkan = Some(VulkanVersion::V1_0);
            rules.macros.vulkan = Some(ClientMacros::USUAL_VALUE);
        } else if rules.spirv.is_some() {
            rules.macros.gl_spirv = Some(ClientMacros::USUAL_VALUE);
        }
        rules
    }

    pub fn target(&self) -> Target {
        match (self.vulkan, self.spirv) {
            (Some(version), _) => Target::Vulkan(version),
            (None, Some(_)) => Target::OpenGl,
            (None, None) => Target::Glsl,
        }
    }

    /// The rules for the module of a shader that has no target. OpenGL's keep its loose uniforms, as glslang does.
    pub fn with_module(self) -> Rules {
        Rules { spirv: self.spirv.or(Some(SpirvVersion::V1_0)), ..self }
    }

    pub fn apply(&self, compiler: Compiler) -> Compiler {
        let compiler = compiler.target(self.target()).spirv_version(self.spirv.unwrap_or(SpirvVersion::V1_0));
        compiler.client_macros(self.macros)
    }

    /// The texts of the `OpModuleProcessed` instructions that record these rules.
    pub fn processes(&self) -> Vec<String> {
        let is_opengl = self.macros.gl_spirv.is_some();
        let mut list = Vec::new();
        if self.vulkan.is_some() {
            list.push("client vulkan100".into());
        }
        if is_opengl {
            list.push("client opengl100".into());
        }
        if let Some(version) = self.spirv.filter(|&version| version != SpirvVersion::V1_0) {
            list.push(format!("target-env spirv1.{}", version as u8));
        }
        if let Some(version) = self.vulkan {
            list.push(format!("target-env vulkan1.{}", version as u8));
        }
        if is_opengl {
            list.push("target-env opengl".into());
        }
        list
    }
}
