//! What a shader is written in and compiled for.

use crate::Stage;

/// The profile that a shader's `#version` names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[warn(missing_docs)]
pub enum Profile {
    /// Desktop GLSL before 1.50, which had no profiles.
    #[default]
    None,
    /// `core`: desktop GLSL without the removed features.
    Core,
    /// `compatibility`: desktop GLSL with the fixed-function built-ins.
    Compatibility,
    /// `es`: the OpenGL ES Shading Language.
    Es,
}

impl Profile {
    /// The word after the number in `#version`.
    pub const fn name(self) -> &'static str {
        match self {
            Profile::None => "",
            Profile::Core => "core",
            Profile::Compatibility => "compatibility",
            Profile::Es => "es",
        }
    }
}

/// The discriminant is the minor version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[warn(missing_docs)]
pub enum SpirvVersion {
    /// SPIR-V 1.0
    V1_0,
    /// SPIR-V 1.1
    V1_1,
    /// SPIR-V 1.2
    V1_2,
    /// SPIR-V 1.3
    V1_3,
    /// SPIR-V 1.4
    V1_4,
    /// SPIR-V 1.5
    V1_5,
    /// SPIR-V 1.6
    V1_6,
}

impl SpirvVersion {
    /// Every version, oldest first.
    pub const ALL: [SpirvVersion; 7] =
        [Self::V1_0, Self::V1_1, Self::V1_2, Self::V1_3, Self::V1_4, Self::V1_5, Self::V1_6];

    /// The version word of a module's header.
    pub const fn word(self) -> u32 {
        0x0001_0000 | (self as u32) << 8
    }
}

/// The discriminant is the minor version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[warn(missing_docs)]
pub enum VulkanVersion {
    /// Vulkan 1.0
    V1_0,
    /// Vulkan 1.1
    V1_1,
    /// Vulkan 1.2
    V1_2,
    /// Vulkan 1.3
    V1_3,
    /// Vulkan 1.4
    V1_4,
}

impl VulkanVersion {
    /// Every version, oldest first.
    pub const ALL: [VulkanVersion; 5] = [Self::V1_0, Self::V1_1, Self::V1_2, Self::V1_3, Self::V1_4];

    /// The newest SPIR-V that every driver of this version takes.
    pub const fn spirv(self) -> SpirvVersion {
        match self {
            VulkanVersion::V1_0 => SpirvVersion::V1_0,
            VulkanVersion::V1_1 => SpirvVersion::V1_3,
            VulkanVersion::V1_2 => SpirvVersion::V1_5,
            VulkanVersion::V1_3 | VulkanVersion::V1_4 => SpirvVersion::V1_6,
        }
    }
}

/// The API whose rules apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Client {
    Vulkan(VulkanVersion),
    OpenGl,
}

/// The default is plain validation, with no SPIR-V.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Target {
    pub spirv: Option<SpirvVersion>,
    pub client: Option<Client>,
    /// GL_EXT_vulkan_glsl_relaxed.
    pub relaxed_vulkan: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Environment {
    /// As in `#version`: 100, 450 and so on.
    pub version: u16,
    pub profile: Profile,
    pub stage: Stage,
    pub target: Target,
}

impl Environment {
    pub const fn is_es(&self) -> bool {
        matches!(self.profile, Profile::Es)
    }

    /// Whether this is desktop GLSL of this version or a later one.
    pub const fn desktop_at_least(&self, version: u16) -> bool {
        !self.is_es() && self.version >= version
    }

    /// Whether this is ESSL of this version or a later one.
    pub const fn es_at_least(&self, version: u16) -> bool {
        self.is_es() && self.version >= version
    }

    /// Whether the version reaches `desktop` or `es`, whichever applies. This is for the rows of tables, where 0 means
    /// never.
    pub const fn at_least(&self, desktop: u16, es: u16) -> bool {
        let needed = if self.is_es() { es } else { desktop };
        needed != 0 && self.version >= needed
    }

    pub const fn is_spirv(&self) -> bool {
        self.target.spirv.is_some()
    }

    pub fn spirv_at_least(&self, version: SpirvVersion) -> bool {
        self.target.spirv >= Some(version)
    }

    pub const fn is_vulkan(&self) -> bool {
        self.vulkan().is_some()
    }

    pub const fn vulkan(&self) -> Option<VulkanVersion> {
        match self.target.client {
            Some(Client::Vulkan(version)) => Some(version),
            _ => None,
        }
    }

    /// SPIR-V under OpenGL's rules.
    pub const fn is_opengl(&self) -> bool {
        matches!(self.target.client, Some(Client::OpenGl))
    }
}
