//! The options of a compile.

use std::path::PathBuf;
use std::sync::Arc;

use glissa_hosts::Rules;
use glissa_language::Client;
use glissa_link::{Backing, BindingShift, BlockPlace, Mapping, RelaxedBlocks};
use glissa_preprocess::{Cache, ClientMacros, Reading};

use crate::includes::{IncludeCallbacks, Includes, Overlay};
use crate::{
    Checks, DebugInfo, Error, HintWording, Host, IncludeRequest, Included, Limits, Output, Profile, ResourceKind,
    Source, SpirvVersion, Stage, Switch, Target, VulkanVersion, pipeline,
};

type FindBugs = fn(&glissa_lint::Shader, Checks) -> Vec<glissa_source::Diagnostic>;

/// A line of the preamble.
#[derive(Clone, Debug)]
pub(crate) enum Preamble {
    Define(String, String),
    Undefine(String),
    Text(String),
}

/// Options, set by chaining, and the ways to compile with them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Compiler {
    pub(crate) is_shaderc: bool,
    pub(crate) target: Target,
    pub(crate) spirv: Option<SpirvVersion>,
    pub(crate) default_version: (u16, Profile),
    pub(crate) forced_version: Option<(u16, Option<Profile>)>,
    pub(crate) preamble: Vec<Preamble>,
    pub(crate) host: Option<Host>,
    pub(crate) client_macros: Option<ClientMacros>,
    pub(crate) includes: Includes,
    pub(crate) overlay: Overlay,
    pub(crate) cache: Option<Cache>,
    pub(crate) entry_point: Option<String>,
    pub(crate) source_entry_point: Option<String>,
    pub(crate) requested_entry_point: Option<String>,
    pub(crate) limits: Limits,
    pub(crate) debug_info: DebugInfo,
    pub(crate) command_line: String,
    pub(crate) working_folder: String,
    pub(crate) generator: u32,
    pub(crate) mapping: Mapping,
    pub(crate) relaxed_blocks: RelaxedBlocks,
    pub(crate) hint_wording: HintWording,
    pub(crate) checks: Checks,
    /// Only [`Compiler::checks`] names the code of the checks, so a program that never calls that is linked without it.
    pub(crate) find_bugs: Option<FindBugs>,
    /// A bit for each [`Switch`].
    switches: u32,
}

impl Default for Compiler {
    fn default() -> Compiler {
        Compiler::new()
    }
}

impl Compiler {
    /// Compiles for Vulkan 1.0 as `glslang -V` does. It reads no file, so `#include` fails until
    /// [`Compiler::include_files`] or [`Compiler::includer`] is called.
    pub fn new() -> Compiler {
        Compiler {
            is_shaderc: false,
            target: Target::Vulkan(VulkanVersion::V1_0),
            spirv: None,
            default_version: (100, Profile::Es),
            forced_version: None,
            preamble: Vec::new(),
            host: None,
            client_macros: None,
            includes: Includes::Forbidden,
            overlay: Overlay::default(),
            cache: None,
            entry_point: None,
            source_entry_point: None,
            requested_entry_point: None,
            limits: Limits::default(),
            debug_info: DebugInfo::default(),
            command_line: String::new(),
            working_folder: String::new(),
            generator: 0,
            mapping: Mapping::default(),
            relaxed_blocks: RelaxedBlocks::default(),
            hint_wording: crate::hints::for_rust,
            checks: Checks::default(),
            find_bugs: None,
            switches: 0,
        }
    }

    /// Compiles as glslc and libshaderc do: `#include` needs no `#extension`, and the default limits are theirs.
    pub fn shaderc() -> Compiler {
        Compiler {
            is_shaderc: true,
            default_version: (110, Profile::None),
            limits: Limits::shaderc(),
            ..Compiler::new()
        }
    }

    /// Sets what to compile for.
    pub fn target(self, target: Target) -> Compiler {
        Compiler { target, ..self }
    }

    /// Overrides the version of SPIR-V that goes with the target.
    pub fn spirv_version(self, version: SpirvVersion) -> Compiler {
        Compiler { spirv: Some(version), ..self }
    }

    /// The version of a shader that has no `#version`.
    pub fn default_version(self, version: u16, profile: Profile) -> Compiler {
        Compiler { default_version: (version, profile), ..self }
    }

    /// Overrides `#version`. Without a profile, that of the shader stays.
    pub fn force_version(self, version: u16, profile: Option<Profile>) -> Compiler {
        Compiler { forced_version: Some((version, profile)), ..self }
    }

    /// As `#define name value` after `#version`. The name may have parameters, as in `SQUARE(x)`.
    /// After [`Compiler::shaderc`], a second definition of a name replaces the first, and a line end in the value
    /// ends the macro unless it follows a backslash.
    pub fn define(mut self, name: impl Into<String>, value: impl Into<String>) -> Compiler {
        let name = name.into();
        if self.is_shaderc {
            self.preamble.retain(|line| !matches!(line, Preamble::Define(earlier, _) if *earlier == name));
        }
        self.preamble.push(Preamble::Define(name, value.into()));
        self
    }

    /// As `#undef name` after `#version`.
    pub fn undefine(mut self, name: impl Into<String>) -> Compiler {
        self.preamble.push(Preamble::Undefine(name.into()));
        self
    }

    /// Text to read after `#version`.
    pub fn preamble(mut self, text: impl Into<String>) -> Compiler {
        self.preamble.push(Preamble::Text(text.into()));
        self
    }

    /// Reads each shader as `host` does. That may set the default version, and `#include` needs no `#extension`.
    pub fn host(self, host: Host) -> Compiler {
        Compiler { default_version: host.0.version.unwrap_or(self.default_version), host: Some(host), ..self }
    }

    /// What [`Compiler::host`] has set.
    pub fn chosen_host(&self) -> Option<&Host> {
        self.host.as_ref()
    }

    /// Lets `#include` read files: beside the including file for `"name"`, then in `directories`.
    pub fn include_files(self, directories: impl IntoIterator<Item: Into<PathBuf>>) -> Compiler {
        Compiler { includes: Includes::Files(directories.into_iter().map(Into::into).collect()), ..self }
    }

    /// Resolves each `#include` through a function. Its error is the reason why there is no such file.
    ///
    /// ```
    /// use glissa::{Compiler, Included, Source, Stage};
    ///
    /// let compiler = Compiler::shaderc().includer(|request| match request.name {
    ///     "size.glsl" => Ok(Included { name: request.name.into(), text: b"#define SIZE 64".as_slice().into() }),
    ///     _ => Err("it is not in the archive".into()),
    /// });
    /// let text = "#version 450\n#include \"size.glsl\"\nlayout(local_size_x = SIZE) in;\nvoid main() {}";
    /// let output = compiler.compile(&Source::new("fill.comp", Stage::Compute, text))?;
    /// assert_eq!(output.files().collect::<Vec<_>>(), ["fill.comp", "size.glsl"]);
    /// # Ok::<(), glissa::Error>(())
    /// ```
    pub fn includer(
        self,
        resolve: impl Fn(IncludeRequest) -> Result<Included, String> + Send + Sync + 'static,
    ) -> Compiler {
        Compiler { includes: Includes::Custom(Arc::new(resolve)), ..self }
    }

    /// As [`Compiler::includer`], for a program that must also know when a file has been read.
    pub fn include_callbacks(self, callbacks: impl IncludeCallbacks + 'static) -> Compiler {
        Compiler { includes: Includes::Custom(Arc::new(callbacks)), ..self }
    }

    /// Resolves each `#include` as `other` does.
    pub fn include_like(self, other: &Compiler) -> Compiler {
        Compiler { includes: other.includes.clone(), ..self }
    }

    /// Under [`Compiler::include_files`], asks `read` for each file by its name before the disk is tried. An editor gives
    /// its unsaved texts so.
    pub fn include_overlay(self, read: impl Fn(&str) -> Option<Arc<[u8]>> + Send + Sync + 'static) -> Compiler {
        Compiler { overlay: Overlay(Some(Arc::new(read))), ..self }
    }

    /// Shares what is learnt of each file with the other compilers that have this cache. No result changes.
    pub fn cache(self, cache: &Cache) -> Compiler {
        Compiler { cache: Some(cache.clone()), ..self }
    }

    /// The directories that were given to [`Compiler::include_files`].
    pub fn include_directories(&self) -> &[PathBuf] {
        if let Includes::Files(directories) = &self.includes { directories } else { &[] }
    }

    /// The values of the macros `VULKAN` and `GL_SPIRV`, in place of those that the target gives.
    pub fn client_macros(self, macros: ClientMacros) -> Compiler {
        Compiler { client_macros: Some(macros), ..self }
    }

    /// The name that libshaderc's caller asked for as the entry point. It shows only in debug information.
    pub fn requested_entry_point(self, name: impl Into<String>) -> Compiler {
        Compiler { requested_entry_point: Some(name.into()), ..self }
    }

    /// The name that `main` has in the module.
    pub fn entry_point(self, name: impl Into<String>) -> Compiler {
        Compiler { entry_point: Some(name.into()), ..self }
    }

    /// The name of the entry point in the source, which in GLSL can only be `main`.
    pub fn source_entry_point(self, name: impl Into<String>) -> Compiler {
        Compiler { source_entry_point: Some(name.into()), ..self }
    }

    /// Sets the resource limits, which shaders read as `gl_MaxDrawBuffers` and the like.
    pub fn limits(self, limits: Limits) -> Compiler {
        Compiler { limits, ..self }
    }

    /// Sets how much a module says about its source.
    pub fn debug_info(self, debug_info: DebugInfo) -> Compiler {
        Compiler { debug_info, ..self }
    }

    /// The command line and working directory that non-semantic debug information records.
    pub fn invocation(self, command_line: impl Into<String>, directory: impl Into<String>) -> Compiler {
        Compiler { command_line: command_line.into(), working_folder: directory.into(), ..self }
    }

    /// The generator word of each module's header. It is 0 unless set.
    pub fn generator(self, generator: u32) -> Compiler {
        Compiler { generator, ..self }
    }

    /// How the helps of messages name options. Unless this is called, they name those of this library.
    ///
    /// ```
    /// use glissa::{Compiler, Hint, Source, Stage};
    ///
    /// let compiler = Compiler::new().hint_wording(|hint| match hint {
    ///     Hint::AutoLocations => Some("tick \"Number inputs\"".into()),
    ///     _ => None,
    /// });
    /// let source = Source::new("a.frag", Stage::Fragment, "#version 450\nin vec2 uv;");
    /// let error = compiler.compile(&source).unwrap_err();
    /// assert_eq!(error.messages()[0].hints(), [Hint::AutoLocations]);
    /// assert_eq!(error.messages()[0].helps()[1], "or tick \"Number inputs\"");
    /// ```
    pub fn hint_wording(self, hint_wording: HintWording) -> Compiler {
        Compiler { hint_wording, ..self }
    }

    /// Sets which bug checks run. Their findings are warnings, or errors where `checks` says so.
    ///
    /// ```
    /// use glissa::{Checks, Compiler, Source, Stage};
    ///
    /// let text = "#version 450
    ///     layout(location = 0) out float total;
    ///     void main() { float sum; sum += 1.0; total = sum; }";
    /// let compiler = Compiler::new().checks(Checks::all().with("no-unused")?);
    /// let output = compiler.compile(&Source::new("sum.frag", Stage::Fragment, text))?;
    /// assert_eq!(output.warnings()[0].code(), "uninitialized");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn checks(self, checks: Checks) -> Compiler {
        Compiler { checks, find_bugs: Some(glissa_lint::check), ..self }
    }

    /// What [`Compiler::checks`] has set.
    pub fn chosen_checks(&self) -> Checks {
        self.checks
    }

    /// Turns a switch on or off.
    pub fn set(mut self, switch: Switch, on: bool) -> Compiler {
        if on {
            self.switches |= switch.bit();
        } else {
            self.switches &= !switch.bit();
        }
        self.mapping.auto_bindings = self.has(Switch::AutoBindings);
        self.mapping.auto_locations = self.has(Switch::AutoLocations);
        self.mapping.bindings_per_kind = self.has(Switch::BindingsPerKind);
        self
    }

    /// Turns a switch on.
    pub fn enable(self, switch: Switch) -> Compiler {
        self.set(switch, true)
    }

    /// Whether a switch is on.
    pub fn has(&self, switch: Switch) -> bool {
        self.switches & switch.bit() != 0
    }

    /// Adds `base` to the bindings of one kind of resource, in one stage or all, and in one set or all.
    pub fn shift_bindings(mut self, kind: ResourceKind, stage: Option<Stage>, set: Option<u32>, base: u32) -> Compiler {
        self.mapping.shifts.push(BindingShift { kind, stage, set, base });
        self
    }

    /// The descriptor set of the resources that name none, in one stage or all.
    pub fn default_set(mut self, stage: Option<Stage>, set: u32) -> Compiler {
        self.mapping.default_sets.push((stage, set));
        self
    }

    /// The first location that [`Switch::AutoLocations`] gives to a loose uniform.
    pub fn uniform_base(mut self, location: u32) -> Compiler {
        self.mapping.uniform_base = location;
        self
    }

    /// The location that [`Switch::AutoLocations`] gives to one loose uniform.
    pub fn uniform_location(mut self, name: impl Into<String>, location: u32) -> Compiler {
        self.mapping.uniform_locations.push((name.into(), location));
        self
    }

    /// Under [`Switch::RelaxedVulkan`], names and places the block that holds the loose uniforms.
    pub fn default_uniform_block(mut self, name: impl Into<String>, set: u32, binding: u32) -> Compiler {
        self.relaxed_blocks.uniforms = BlockPlace { name: Some(name.into()), set: Some(set), binding: Some(binding) };
        self
    }

    /// Under [`Switch::RelaxedVulkan`], names and places the blocks that hold the atomic counters.
    pub fn atomic_counter_blocks(mut self, name: impl Into<String>, set: u32) -> Compiler {
        self.relaxed_blocks.counters = BlockPlace { name: Some(name.into()), set: Some(set), binding: None };
        self
    }

    /// What [`Compiler::default_uniform_block`] and [`Compiler::atomic_counter_blocks`] set, to be changed one by one.
    pub fn relaxed_blocks_mut(&mut self) -> &mut RelaxedBlocks {
        &mut self.relaxed_blocks
    }

    /// Under [`Switch::RelaxedVulkan`], changes what kind of block the one called `name` is.
    pub fn block_backing(mut self, name: impl Into<String>, backing: Backing) -> Compiler {
        self.relaxed_blocks.backings.push((name.into(), backing));
        self
    }

    /// Compiles a stage that is one shader.
    pub fn compile(&self, source: &Source) -> Result<Output, Error> {
        self.link(std::slice::from_ref(source))
    }

    /// Compiles a program. Shaders of one stage are joined, and the stages are checked against each other.
    pub fn link(&self, sources: &[Source]) -> Result<Output, Error> {
        pipeline::compile(self, sources)
    }

    /// As [`Compiler::link`], but it makes no module. It takes less time, and misses only what shows in the SPIR-V: a
    /// construct or a size that SPIR-V lacks, or an invalid module.
    pub fn analyze(&self, sources: &[Source]) -> Result<Output, Error> {
        pipeline::without_modules(self, sources)
    }

    /// Checks one shader alone, as `glCompileShader` does: it needs no `main`, and gives no module.
    pub fn validate(&self, source: &Source) -> Result<Output, Error> {
        pipeline::validate(self, source)
    }

    /// Runs only the preprocessor, for [`Output::text`].
    pub fn preprocess(&self, source: &Source) -> Result<Output, Error> {
        pipeline::preprocess(self, source)
    }

    /// The stage that `#pragma shader_stage(…)` names, if the shader has one.
    pub fn declared_stage(&self, source: &Source) -> Result<Option<Stage>, Error> {
        pipeline::declared_stage(self, source)
    }

    pub(crate) fn language_target(&self) -> glissa_language::Target {
        let (client, spirv) = match self.target {
            Target::Vulkan(version) => (Client::Vulkan(version), version.spirv()),
            Target::OpenGl => (Client::OpenGl, SpirvVersion::V1_0),
            Target::Glsl if self.host_rules() == Rules::Vulkan => {
                (Client::Vulkan(VulkanVersion::V1_1), SpirvVersion::V1_3)
            }
            Target::Glsl => return glissa_language::Target::default(),
        };
        let relaxed_vulkan = client != Client::OpenGl && self.has(Switch::RelaxedVulkan);
        glissa_language::Target { spirv: self.spirv.or(Some(spirv)), client: Some(client), relaxed_vulkan }
    }

    pub(crate) fn is_legacy(&self) -> bool {
        self.has(Switch::Legacy) && self.target != Target::Glsl || self.host_rules() == Rules::Driver
    }

    /// How shaders are read, unless they have two readings and fail in this one.
    pub(crate) fn first_reading(&self) -> Reading {
        match self.host_rules() {
            Rules::Driver => Reading::AlwaysDriver,
            _ if self.is_legacy() => Reading::ByVersion,
            _ => Reading::Target,
        }
    }

    /// Whether modules say where their code comes from.
    pub(crate) fn has_source_info(&self) -> bool {
        !matches!(self.debug_info, DebugInfo::Stripped | DebugInfo::Names)
    }

    pub(crate) fn changes_backings(&self) -> bool {
        self.language_target().relaxed_vulkan && !self.relaxed_blocks.backings.is_empty()
    }

    pub(crate) fn preamble_text(&self, source: &Source) -> String {
        // A macro is one line, so nothing after a line end can become a directive of its own. The space at its end
        // keeps a last backslash from joining the next line to it.
        let one_line = |text: &str| text.replace(['\n', '\r'], " ");
        let mut text = String::new();
        for line in self.preamble.iter().chain(&source.preamble) {
            text += &match line {
                // Programs give libshaderc values that go on over several lines, with a backslash at each end.
                Preamble::Define(name, value) if self.is_shaderc => format!("#define {name} {value} \n"),
                Preamble::Define(name, value) => {
                    format!("#define {} {} \n", one_line(name), one_line(value))
                }
                Preamble::Undefine(name) => format!("#undef {} \n", one_line(name)),
                Preamble::Text(line) => format!("{line}\n"),
            };
        }
        text
    }
}
