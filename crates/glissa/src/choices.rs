//! The values that the options of a [`Compiler`] choose among.

#[cfg(doc)]
use crate::Compiler;
use crate::VulkanVersion;

/// The API that will run the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// SPIR-V for this version of Vulkan.
    Vulkan(VulkanVersion),
    /// SPIR-V for OpenGL 4.5 or later.
    OpenGl,
    /// GLSL as an OpenGL driver takes it, in any version. Shaders are checked and linked, but give no module.
    Glsl,
}

/// How much a module says about its source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DebugInfo {
    /// Not even names, as with `-g0`.
    Stripped,
    /// The names of variables, types and functions.
    #[default]
    Names,
    /// Names, source text and line numbers, as with `-g`.
    Lines,
    /// NonSemantic.Shader.DebugInfo.100, as with `-gV`.
    NonSemantic,
    /// That with the source text, as with `-gVS`. RenderDoc and Nsight step through such modules.
    NonSemanticWithSource,
}

/// An option that is on or off. All start off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Switch {
    /// Give a binding to each resource that has none.
    AutoBindings,
    /// Give a location to each input, output and loose uniform that has none.
    AutoLocations,
    /// Count automatic bindings from 0 for each kind of resource.
    BindingsPerKind,
    /// Turn textures into combined samplers, and drop the separate samplers.
    AutoSampledTextures,
    /// Allow larger numbers in `layout(set)` and `layout(binding)`.
    RelaxedBindingLimits,
    /// GL_EXT_vulkan_glsl_relaxed: loose uniforms, atomic counters and `gl_VertexID` under Vulkan.
    RelaxedVulkan,
    /// Turn some errors into warnings.
    RelaxedErrors,
    /// Compile shaders that were written for an OpenGL driver: GLSL 1.10 to 3.30, and ESSL 1.00 and 3.00. Locations
    /// and bindings are given out by name over the stages of a [`Compiler::link`].
    Legacy,
    /// Negate the `y` of `gl_Position`.
    InvertY,
    /// `min`, `max` and `clamp` prefer the operand that is not NaN.
    NanClamp,
    /// `discard` ends the invocation, even where it could demote it.
    DiscardIsTerminate,
    /// Only recorded in debug information: as in glslang, it leaves the formats of GLSL images alone.
    NoStorageFormat,
    /// Keep the functions that nothing calls.
    KeepUncalled,
    /// Compile each shader alone, with no entry point, and export all its functions.
    NoLink,
    /// Each input that is read needs an output in the stage before.
    ValidateIo,
    /// Drop the outputs that the next stage does not read.
    OptimizeIo,
    /// [`Compiler::optimize`] keeps the resources that nothing uses.
    PreserveBindings,
    /// Give no warnings, apart from those that `#extension … : warn` asks for.
    NoWarnings,
    /// Turn warnings into errors, apart from those that glslang does not give.
    WarningsAreErrors,
    /// Blocks that do not state their packing place their members as HLSL does.
    HlslOffsets,
    /// [`Compiler::optimize`] keeps all that an entry point lists: its unused inputs, too.
    PreserveInterface,
    /// A module that [`Compiler::optimize`] would refuse as invalid is an error at its line, and no warning.
    RequireValidModules,
}

impl Switch {
    pub(crate) fn bit(self) -> u32 {
        1 << self as u32
    }
}
