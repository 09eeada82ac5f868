//! The functions that set a shader's options.

use std::ffi::{c_char, c_int};

use glissa::steps::Provenance;
use glissa::{Backing, Switch};

use crate::settings::{Placement, Settings};
use crate::shader::Shader;
use crate::{bytes, entry, text};

/// In the order of `glissa_switch_t`. Debug information records the word when the switch is turned on.
const SWITCHES: [(Switch, Option<&str>); 10] = [
    (Switch::AutoBindings, Some("auto-map-bindings")),
    (Switch::AutoLocations, Some("auto-map-locations")),
    (Switch::RelaxedVulkan, None),
    (Switch::BindingsPerKind, Some("bindings-per-resource-type")),
    (Switch::InvertY, Some("invert-y")),
    (Switch::NoStorageFormat, Some("no-storage-format")),
    (Switch::NanClamp, None),
    (Switch::DiscardIsTerminate, Some("discard-is-terminate")),
    (Switch::AutoSampledTextures, None),
    (Switch::NoLink, None),
];
/// The first this many of them are also the bits of `glslang_shader_options_t`.
const OPTION_BITS: usize = 4;

type Handle<'a> = Option<&'a Shader>;

fn change(shader: Handle, change: impl FnOnce(&mut Settings)) {
    if let Some(shader) = shader {
        change(&mut shader.settings.lock());
    }
}

fn turn(settings: &mut Settings, switch: Switch, on: bool) {
    settings.change(|compiler| compiler.set(switch, on));
    if on && let Some(&(_, Some(process))) = SWITCHES.iter().find(|&&(listed, _)| listed == switch) {
        settings.record(process);
    }
}

fn shift(settings: &mut Settings, kind: c_int, set: Option<u32>, base: u32) {
    // `glslang_resource_type_t` numbers them in the same order.
    let Some((kind, word)) = entry(&Provenance::SHIFTS, kind) else {
        if base != 0 {
            settings.refusal = Some("the bindings of this kind of resource cannot be shifted");
        }
        return;
    };
    settings.placements.push(Placement::Shift { kind, set, base });
    match set {
        _ if base == 0 => {}
        Some(set) => settings.record(format!("shift-{word}-binding {base} {set}")),
        None => settings.record(format!("shift-{word}-binding {base}")),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_shift_binding(shader: Handle, kind: c_int, base: u32) {
    change(shader, |settings| shift(settings, kind, None, base));
}

/// As in glslang, a shift by 0 for one set leaves that for all sets in force.
#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_shift_binding_for_set(shader: Handle, kind: c_int, base: u32, set: u32) {
    if base != 0 {
        change(shader, |settings| shift(settings, kind, Some(set), base));
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_shader_set_resource_set_binding(
    shader: Handle,
    words: *const *const c_char,
    count: u32,
) {
    let count = if words.is_null() { 0 } else { count as usize };
    // SAFETY: There are `count` words, and each ends in a zero.
    let words: Vec<String> = (0..count).map(|index| unsafe { text(*words.add(index)) }).collect();
    change(shader, |settings| {
        settings.placements.retain(|placement| !matches!(placement, Placement::DefaultSet(_)));
        if !words.is_empty() {
            settings.record(format!("resource-set-binding {}", words.join(" ")));
        }
        // More words are triples that name HLSL's registers.
        if let [word] = &words[..] {
            match word.parse() {
                Ok(set) => settings.placements.push(Placement::DefaultSet(set)),
                Err(_) => settings.refusal = Some("the descriptor set for all resources must be a number"),
            }
        }
    });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_shader_set_preamble(shader: Handle, preamble: *const c_char) {
    // SAFETY: The text ends in a zero, or is null.
    change(shader, |settings| settings.preamble = unsafe { text(preamble) });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_shader_set_entry_point(shader: Handle, name: *const c_char) {
    if !name.is_null() {
        // SAFETY: The name ends in a zero.
        change(shader, |settings| settings.set_entry_point(&unsafe { text(name) }));
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_shader_set_source_entry_point(shader: Handle, name: *const c_char) {
    // SAFETY: The name ends in a zero, or is null.
    let name = unsafe { text(name) };
    change(shader, |settings| settings.source_entry_point = Some(name).filter(|name| !name.is_empty()));
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_set_invert_y(shader: Handle, on: bool) {
    change(shader, |settings| turn(settings, Switch::InvertY, on));
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_set_options(shader: Handle, bits: c_int) {
    for (bit, &(switch, _)) in SWITCHES[..OPTION_BITS].iter().enumerate() {
        if bits >> bit & 1 != 0 {
            change(shader, |settings| turn(settings, switch, true));
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_set_glsl_version(shader: Handle, version: c_int) {
    change(shader, |settings| settings.overriding_version = version);
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_set_default_uniform_block_set_and_binding(shader: Handle, set: u32, binding: u32) {
    change(shader, |settings| {
        let block = &mut settings.compiler.relaxed_blocks_mut().uniforms;
        block.set = Some(set);
        block.binding = Some(binding);
    });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_shader_set_default_uniform_block_name(shader: Handle, name: *const c_char) {
    // SAFETY: The name ends in a zero, or is null.
    unsafe { glissa_shader_set(shader, Setting::UniformsName, 0, name) }
}

#[unsafe(no_mangle)]
pub extern "C" fn glissa_shader_switch(shader: Handle, switch: c_int, on: bool) {
    if let Some((switch, _)) = entry(&SWITCHES, switch) {
        change(shader, |settings| turn(settings, switch, on));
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
    SourceText,
    DebugInfo,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glissa_shader_set(shader: Handle, setting: Setting, number: u32, start: *const c_char) {
    // SAFETY: For the settings that have a name, it ends in a zero or is null.
    let name = || unsafe { text(start) };
    change(shader, |settings| {
        let blocks = settings.compiler.relaxed_blocks_mut();
        match setting {
            Setting::UniformBase => settings.placements.push(Placement::UniformBase(number)),
            Setting::UniformLocation => settings.placements.push(Placement::Location(name(), number)),
            Setting::BlockStorage => {
                let backing = entry(&[Backing::Uniform, Backing::Buffer, Backing::PushConstant], number);
                settings.placements.extend(backing.map(|backing| Placement::Backing(name(), backing)));
            }
            Setting::UniformsName => blocks.uniforms.name = Some(name()),
            Setting::UniformsSet => blocks.uniforms.set = Some(number),
            Setting::UniformsBinding => blocks.uniforms.binding = Some(number),
            Setting::CountersName => blocks.counters.name = Some(name()),
            Setting::CountersSet => blocks.counters.set = Some(number),
            Setting::SourceFile if start.is_null() => {}
            Setting::SourceFile => settings.provenance.name = name(),
            // SAFETY: The number is the length of the text.
            Setting::SourceText => settings.provenance.text.extend(unsafe { bytes(start, number as usize) }),
            Setting::DebugInfo => settings.provenance.has_declarations = number != 0,
        }
    });
}
