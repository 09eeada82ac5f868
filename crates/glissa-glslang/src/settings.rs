//! The functions that set a shader's options.

use std::ffi::{c_char, c_int};

use glissa::{Backing, Compiler, ResourceKind, Switch};

use crate::shader::Shader;
use crate::{entry, text};

/// The options that a program takes from all its shaders. Each is for the stage of its own.
#[derive(Clone)]
pub enum Placement {
    Shift(ResourceKind, Option<u32>, u32),
    DefaultSet(u32),
    Location(String, u32),
    Backing(String, Backing),
}

/// In the order of `glissa_switch_t`.
const SWITCHES: [Switch; 10] = {
    use Switch::*;
    [
        AutoBindings,
        AutoLocations,
        RelaxedVulkan,
        BindingsPerKind,
        InvertY,
        NoStorageFormat,
        NanClamp,
        DiscardIsTerminate,
        AutoSampledTextures,
        NoLink,
    ]
};
/// How many of them `glslang_shader_options_t` has, as bits.
const OPTION_BITS: usize = 4;

type Handle<'a> = Option<&'a mut Shader>;

impl Placement {
    pub fn apply(&self, compiler: Compiler, stage: glissa::Stage) -> Compiler {
        match self {
            Placement::Shift(kind, set, base) => compiler.shift_bindings(*kind, Some(stage), *set, *base),
            Placement::DefaultSet(set) => compiler.default_set(Some(stage), *set),
            Placement::Location(name, location) => compiler.uniform_location(name, *location),
            Placement::Backing(name, backing) => compiler.block_backing(name, *backing),
        }
    }
}

fn change(shader: Handle, change: impl FnOnce(Compiler) -> Compiler) {
    if let Some(shader) = shader {
        shader.unit.compiler = change(std::mem::take(&mut shader.unit.compiler));
    }
}

fn place(shader: Handle, placement: Result<Placement, &'static str>) {
    match (shader, placement) {
        (Some(shader), Ok(placement)) => shader.unit.placements.push(placement),
        (Some(shader), Err(reason)) => shader.refusal = Some(reason),
        (None, _) => {}
    }
}

fn shift(shader: Handle, kind: c_int, set: Option<u32>, base: u32) {
    use ResourceKind::*;
    let kinds = [
        Sampler,
        Texture,
        Image,
        UniformBuffer,
        StorageBuffer,
        UnorderedAccess,
        CombinedSampler,
        AccelerationStructure,
    ];
    let kind = entry(&kinds, kind).ok_or("the bindings of this kind of resource cannot be shifted");
    if kind.is_ok() || base != 0 {
        place(shader, kind.map(|kind| Placement::Shift(kind, set, base)));
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_shift_binding(shader: Handle, kind: c_int, base: u32) {
    shift(shader, kind, None, base);
}

/// As in glslang, a shift by 0 for one set leaves that for all sets in force.
#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_shift_binding_for_set(shader: Handle, kind: c_int, base: u32, set: u32) {
    shift(shader.filter(|_| base != 0), kind, Some(set), base);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_shader_set_resource_set_binding(
    shader: Handle,
    words: *const *const c_char,
    count: u32,
) {
    // More words are triples that name HLSL's registers.
    if count == 1 && !words.is_null() {
        let set = unsafe { text(*words) }.parse().map_err(|_| "the descriptor set for all resources must be a number");
        place(shader, set.map(Placement::DefaultSet));
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_shader_set_preamble(shader: Handle, preamble: *const c_char) {
    shader.into_iter().for_each(|shader| shader.unit.preamble = unsafe { text(preamble) });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_shader_set_entry_point(shader: Handle, name: *const c_char) {
    change(shader, |compiler| compiler.entry_point(unsafe { text(name) }));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_shader_set_source_entry_point(shader: Handle, name: *const c_char) {
    change(shader.filter(|_| !name.is_null()), |compiler| compiler.source_entry_point(unsafe { text(name) }));
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_set_invert_y(shader: Handle, on: bool) {
    change(shader, |compiler| compiler.set(Switch::InvertY, on));
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_set_options(shader: Handle, bits: c_int) {
    let wanted = SWITCHES[..OPTION_BITS].iter().enumerate().filter(|(bit, _)| bits >> bit & 1 != 0);
    change(shader, |compiler| wanted.fold(compiler, |compiler, (_, &switch)| compiler.enable(switch)));
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_set_glsl_version(shader: Handle, version: c_int) {
    change(shader.filter(|_| version != 0), |compiler| compiler.force_version(version.try_into().unwrap_or(0), None));
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_set_default_uniform_block_set_and_binding(mut shader: Handle, set: u32, binding: u32) {
    unsafe {
        glissa_shader_set(shader.as_deref_mut(), Setting::UniformsSet, set, std::ptr::null());
        glissa_shader_set(shader, Setting::UniformsBinding, binding, std::ptr::null());
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_shader_set_default_uniform_block_name(shader: Handle, name: *const c_char) {
    unsafe { glissa_shader_set(shader, Setting::UniformsName, 0, name) }
}

#[unsafe(no_mangle)]
pub extern "C" fn glissa_shader_switch(shader: Handle, switch: c_int, on: bool) {
    if let Some(switch) = entry(&SWITCHES, switch) {
        change(shader, |compiler| compiler.set(switch, on));
    }
}

/// `glissa_setting_t`
#[repr(C)]
#[expect(dead_code, reason = "only C++ makes some of them")]
pub enum Setting {
    UniformBase,
    UniformLocation,
    BlockStorage,
    UniformsName,
    UniformsSet,
    UniformsBinding,
    CountersName,
    CountersSet,
    SourceFile,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glissa_shader_set(shader: Handle, setting: Setting, number: u32, name: *const c_char) {
    let (Some(shader), name) = (shader, unsafe { text(name) }) else { return };
    let blocks = glissa::steps::relaxed_blocks(&mut shader.unit.compiler);
    match setting {
        Setting::UniformBase => change(Some(shader), |compiler| compiler.uniform_base(number)),
        Setting::UniformLocation => shader.unit.placements.push(Placement::Location(name, number)),
        Setting::BlockStorage => {
            let backing = entry(&[Backing::Uniform, Backing::Buffer, Backing::PushConstant], number);
            shader.unit.placements.extend(backing.map(|backing| Placement::Backing(name, backing)));
        }
        Setting::UniformsName => blocks.uniforms.name = Some(name),
        Setting::UniformsSet => blocks.uniforms.set = Some(number),
        Setting::UniformsBinding => blocks.uniforms.binding = Some(number),
        Setting::CountersName => blocks.counters.name = Some(name),
        Setting::CountersSet => blocks.counters.set = Some(number),
        Setting::SourceFile => shader.unit.name = name,
    }
}
