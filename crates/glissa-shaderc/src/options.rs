//! `shaderc_compile_options_t`

use std::ffi::{c_char, c_int, c_void};

use glissa::{
    Compiler, DebugInfo, Limits, Optimization, ResourceKind, SpirvVersion, Stage, Switch, Target, VulkanVersion,
};

use crate::compile::forced_stage;
use crate::includes::{Callbacks, Release, Resolve};
use crate::{PROFILES, counted_text};

// `shaderc_target_env`
const VULKAN: c_int = 0;
const OPENGL: c_int = 1;
/// `shaderc_env_version_opengl_4_5`
const OPENGL_VERSION: u32 = 450;

/// Why nothing can be compiled with what was set. The setters have no result, so the compile reports it.
#[derive(Clone, Default)]
pub(crate) struct Refusals {
    environment: Option<&'static str>,
    spirv_version: Option<&'static str>,
    limit: Option<&'static str>,
}

impl Refusals {
    pub(crate) fn first(&self) -> Option<&'static str> {
        self.environment.or(self.spirv_version).or(self.limit)
    }
}

#[derive(Clone)]
pub struct Options {
    pub(crate) compiler: Compiler,
    limits: Limits,
    pub(crate) is_hlsl: bool,
    pub(crate) optimization: Option<Optimization>,
    pub(crate) callbacks: Option<Callbacks>,
    pub(crate) refusals: Refusals,
    pub(crate) id_bound: Option<u32>,
}

impl Default for Options {
    fn default() -> Options {
        let compiler = Compiler::shaderc()
            .hint_wording(crate::hints::word)
            .includer(|_| Err("no include callbacks are set".into()));
        Options {
            compiler,
            limits: Limits::shaderc(),
            is_hlsl: false,
            optimization: None,
            callbacks: None,
            refusals: Refusals::default(),
            id_bound: None,
        }
    }
}

type Handle<'a> = Option<&'a mut Options>;

fn change(options: Handle, change: impl FnOnce(Compiler) -> Compiler) {
    if let Some(options) = options {
        options.compiler = change(std::mem::take(&mut options.compiler));
    }
}

fn entry<T: Copy>(table: &[T], index: impl TryInto<usize>) -> Option<T> {
    table.get(index.try_into().ok()?).copied()
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_initialize() -> Box<Options> {
    Box::default()
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_clone(options: Option<&Options>) -> Box<Options> {
    Box::new(options.cloned().unwrap_or_default())
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_release(_: Option<Box<Options>>) {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderc_compile_options_add_macro_definition(
    options: Handle,
    name: *const c_char,
    name_length: usize,
    value: *const c_char,
    value_length: usize,
) {
    // SAFETY: the C interface takes each of the two as that many bytes, or null.
    let (name, value) = unsafe { (counted_text(name, name_length), counted_text(value, value_length)) };
    change(options, |compiler| compiler.define(name, value));
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_set_source_language(options: Handle, language: c_int) {
    if let Some(options) = options {
        options.is_hlsl = language != 0;
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_set_generate_debug_info(options: Handle) {
    change(options, |compiler| compiler.debug_info(DebugInfo::Lines));
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_set_optimization_level(options: Handle, level: c_int) {
    // In the order of `shaderc_optimization_level`.
    let levels = [None, Some(Optimization::Size), Some(Optimization::Speed)];
    if let Some(options) = options {
        options.optimization = entry(&levels, level).flatten();
        let compiler = std::mem::take(&mut options.compiler);
        options.compiler = compiler.set(Switch::RequireValidModules, options.optimization.is_some());
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_set_forced_version_profile(options: Handle, version: c_int, profile: c_int) {
    change(options, |compiler| compiler.force_version(version.try_into().unwrap_or(0), entry(&PROFILES, profile)));
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_set_include_callbacks(
    options: Handle,
    resolve: Option<Resolve>,
    release: Option<Release>,
    user_data: *mut c_void,
) {
    let callbacks = resolve.map(|resolve| Callbacks { resolve, release, user_data });
    if let Some(options) = options {
        options.callbacks = callbacks;
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_set_suppress_warnings(options: Handle) {
    change(options, |compiler| compiler.enable(Switch::NoWarnings));
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_set_warnings_as_errors(options: Handle) {
    change(options, |compiler| compiler.enable(Switch::WarningsAreErrors));
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_set_target_env(options: Handle, environment: c_int, version: u32) {
    let Some(options) = options else { return };
    // A Vulkan version is packed as by `VK_MAKE_VERSION`.
    let major = version >> 22;
    let minor = version >> 12 & 0x3ff;
    let known = if major == 1 { entry(&VulkanVersion::ALL, minor) } else { None };
    let target = match (environment, version) {
        (VULKAN, OPENGL_VERSION) => None,
        (VULKAN, _) => Some(Target::Vulkan(known.unwrap_or(VulkanVersion::V1_0))),
        (OPENGL, _) => Some(Target::OpenGl),
        _ => None,
    };
    options.refusals.environment =
        target.is_none().then_some("the target environment must be Vulkan or OpenGL, with its own version");
    change(Some(options), |compiler| compiler.target(target.unwrap_or(Target::Glsl)));
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_set_target_spirv(options: Handle, word: u32) {
    let Some(options) = options else { return };
    let version = SpirvVersion::ALL.into_iter().find(|version| version.word() == word);
    options.refusals.spirv_version = version.is_none().then_some("the version of SPIR-V must be 1.0 to 1.6");
    if let Some(version) = version {
        change(Some(options), |compiler| compiler.spirv_version(version));
    }
}

/// `shaderc_limit` counts the limits in the order of a `.conf` file.
#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_set_limit(options: Handle, limit: c_int, value: c_int) {
    let Some(options) = options else { return };
    let named = options.limits.iter().nth(limit as usize);
    if named.is_none_or(|(name, _)| options.limits.set(&name, value).is_err()) {
        options.refusals.limit = Some("a limit that does not exist was set");
    }
    let limits = options.limits.clone();
    change(Some(options), |compiler| compiler.limits(limits));
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_set_max_id_bound(options: Handle, bound: u32) {
    if let Some(options) = options {
        options.id_bound = Some(bound);
    }
}

fn shift(options: Handle, stage: Option<Stage>, kind: c_int, base: u32) {
    use ResourceKind::*;
    // In the order of `shaderc_uniform_kind`.
    if let Some(kind) = entry(&[Image, Sampler, Texture, UniformBuffer, StorageBuffer, UnorderedAccess], kind) {
        change(options, |compiler| compiler.shift_bindings(kind, stage, None, base));
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_set_binding_base(options: Handle, kind: c_int, base: u32) {
    shift(options, None, kind, base);
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_set_binding_base_for_stage(
    options: Handle,
    shader_kind: c_int,
    kind: c_int,
    base: u32,
) {
    if let Some(stage) = forced_stage(shader_kind) {
        shift(options, Some(stage), kind, base);
    }
}

macro_rules! switches {
    ($($function:ident => $switch:ident,)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $function(options: Handle, on: bool) {
            change(options, |compiler| compiler.set(Switch::$switch, on));
        }
    )*};
}

switches! {
    shaderc_compile_options_set_auto_bind_uniforms => AutoBindings,
    shaderc_compile_options_set_auto_map_locations => AutoLocations,
    shaderc_compile_options_set_auto_combined_image_sampler => AutoSampledTextures,
    shaderc_compile_options_set_vulkan_rules_relaxed => RelaxedVulkan,
    shaderc_compile_options_set_hlsl_offsets => HlslOffsets,
    shaderc_compile_options_set_invert_y => InvertY,
    shaderc_compile_options_set_nan_clamp => NanClamp,
    shaderc_compile_options_set_preserve_bindings => PreserveBindings,
}

/// These matter only to HLSL, which is refused at the compile.
macro_rules! without_effect {
    ($($function:ident($($parameter:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $function(_: Handle, $(_: $parameter),*) {}
    )*};
}

without_effect! {
    shaderc_compile_options_set_hlsl_io_mapping(bool);
    shaderc_compile_options_set_hlsl_functionality1(bool);
    shaderc_compile_options_set_hlsl_16bit_types(bool);
    shaderc_compile_options_set_hlsl_register_set_and_binding(*const c_char, *const c_char, *const c_char);
    shaderc_compile_options_set_hlsl_register_set_and_binding_for_stage(c_int, *const c_char, *const c_char, *const c_char);
}
