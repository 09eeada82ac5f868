//! Reads glslang's flags.

use glissa::reflect::ListingOption;
use glissa::{
    Backing, Compiler, DebugInfo, Limits, Optimization, Profile, ResourceKind, Source, SpirvVersion, Stage, Switch,
    Target, VulkanVersion,
};

use crate::arguments::{Arguments, minor_version, number};
use crate::builds::Build;
use crate::{Failure, MessageFormat, input, warnings};

/// The end of a message about an unknown stage.
pub const STAGES: &str =
    "the stages are vert, tesc, tese, geom, frag, comp, task, mesh, rgen, rint, rahit, rchit, rmiss and rcall";

/// Something to print in place of compiling.
#[derive(Clone, Copy)]
pub enum Query {
    Help,
    Version,
    BareVersion,
    Limits,
    /// The page of a bug check.
    Explanation(glissa::Check),
}

#[derive(Default)]
pub struct Flags {
    pub compiler: Compiler,
    pub query: Option<Query>,
    pub files: Vec<String>,
    /// The `.conf` files, once they are taken out of `files`.
    pub limit_files: Vec<String>,
    /// The files that `--host` names.
    pub host_files: Vec<String>,
    pub stdin: bool,
    pub stage: Option<Stage>,
    /// Each file is compiled as each of these stages, with that macro defined.
    pub stage_macros: Vec<(Stage, String)>,
    pub include_directories: Vec<String>,
    pub absolute_paths: bool,
    pub target: Option<Target>,
    pub spirv: Option<SpirvVersion>,
    pub debug_info: DebugInfo,
    pub link: bool,
    pub preprocess: bool,
    pub disassemble: bool,
    pub output: Option<String>,
    pub depfile: Option<String>,
    pub hexadecimal: bool,
    pub variable_name: Option<String>,
    pub listing: bool,
    pub assembly: bool,
    pub validate: bool,
    pub active_resources: bool,
    pub listing_options: Vec<ListingOption>,
    pub reflect_json: bool,
    pub optimization: Option<Optimization>,
    pub message_format: MessageFormat,
    pub quiet: bool,
    pub silent: bool,
    pub cascade: bool,
    /// Why some flags do nothing, as they do nothing for GLSL in glslang.
    pub idle: Vec<&'static str>,
    entry_point: Option<String>,
    source_entry_point: Option<String>,
}

fn switch(flag: &str) -> Option<Switch> {
    Some(match flag {
        "-R" => Switch::RelaxedVulkan,
        "-r" | "--relaxed-errors" => Switch::RelaxedErrors,
        "-w" | "--suppress-warnings" => Switch::NoWarnings,
        "--amb" | "--auto-map-binding" | "--auto-map-bindings" => Switch::AutoBindings,
        "--aml" | "--auto-map-locations" => Switch::AutoLocations,
        "--auto-sampled-textures" => Switch::AutoSampledTextures,
        "--bindings-per-resource-type" => Switch::BindingsPerKind,
        "--discard-is-terminate" => Switch::DiscardIsTerminate,
        "--iy" | "--invert-y" => Switch::InvertY,
        "--ku" | "--keep-uncalled" => Switch::KeepUncalled,
        "--legacy" => Switch::Legacy,
        "--lto" => Switch::OptimizeIo,
        "--hlsl-offsets" => Switch::HlslOffsets,
        "--nan-clamp" => Switch::NanClamp,
        "--no-link" => Switch::NoLink,
        "--nsf" | "--no-storage-format" => Switch::NoStorageFormat,
        "--relax-set-binding-limits" => Switch::RelaxedBindingLimits,
        "--validate-io" => Switch::ValidateIo,
        _ => return None,
    })
}

fn stage_named(word: &str) -> Result<Stage, Failure> {
    Stage::from_suffix(word).ok_or_else(|| format!("there is no stage `{word}`; {STAGES}").into())
}

fn shifted_kind(flag: &str) -> Option<ResourceKind> {
    let long = flag.strip_prefix("--shift-").and_then(|rest| rest.trim_end_matches('s').strip_suffix("-binding"));
    Some(match long.unwrap_or(flag) {
        "--ssb" | "sampler" => ResourceKind::Sampler,
        "--stb" | "texture" => ResourceKind::Texture,
        "--sib" | "image" => ResourceKind::Image,
        "--sub" | "--scb" | "ubo" | "cbuffer" => ResourceKind::UniformBuffer,
        "--sbb" | "ssbo" => ResourceKind::StorageBuffer,
        "--suavb" | "uav" => ResourceKind::UnorderedAccess,
        "--scsb" | "combined-sampler" => ResourceKind::CombinedSampler,
        "--sab" | "as" => ResourceKind::AccelerationStructure,
        _ => return None,
    })
}

fn listing_option(flag: &str) -> Option<ListingOption> {
    Some(match flag.strip_prefix("--reflect-")? {
        "strict-array-suffix" => ListingOption::StrictArraySuffix,
        "basic-array-suffix" => ListingOption::BasicArraySuffix,
        "intermediate-io" => ListingOption::IntermediateIo,
        "separate-buffers" => ListingOption::SeparateBuffers,
        "all-block-variables" => ListingOption::AllBlockVariables,
        "unwrap-io-blocks" => ListingOption::UnwrapIoBlocks,
        "all-io-variables" => ListingOption::AllIoVariables,
        "shared-std140-ubo" => ListingOption::SharedStd140Uniforms,
        "shared-std140-ssbo" => ListingOption::SharedStd140Buffers,
        _ => return None,
    })
}

impl Flags {
    pub fn parse(mut arguments: Arguments) -> Result<Flags, Failure> {
        let mut flags = Flags::default();
        while let Some(word) = arguments.next() {
            if !word.starts_with('-') {
                flags.files.push(arguments.file(word));
                continue;
            }
            let flag =
                if word.starts_with("--") && !word.starts_with("--host=") { word.to_ascii_lowercase() } else { word };
            if let Some(switch) = switch(&flag) {
                flags.change(|compiler| compiler.enable(switch));
            } else if let Some(kind) = shifted_kind(&flag) {
                flags.shift(kind, &flag, &mut arguments)?;
            } else if let Some(option) = listing_option(&flag) {
                flags.listing_options.push(option);
            } else if !flags.plain(&flag) {
                flags.with_value(&flag, &mut arguments)?;
            }
        }
        flags.check()?;
        flags.rename_entry_point();
        Ok(flags)
    }

    /// Moves the `.conf` files from the shaders to a list of their own.
    pub fn read_limits(&mut self) -> Result<Limits, Failure> {
        let mut limits = Limits::default();
        self.limit_files = self.files.extract_if(.., |path| path.ends_with(".conf")).collect();
        for path in &self.limit_files {
            limits = Limits::from_conf(&input::read_text(path)?).map_err(|problem| format!("{path}: {problem}"))?;
        }
        Ok(limits)
    }

    /// Gives the compiler the flags that depend on each other. `command_line` goes into debug information.
    pub fn configure(&mut self, limits: Limits, command_line: String) {
        let mut compiler = std::mem::take(&mut self.compiler).hint_wording(crate::hints::for_glslang);
        compiler = compiler.limits(limits).target(self.target.unwrap_or(Target::Glsl)).debug_info(self.debug_info);
        compiler = compiler.set(Switch::RequireValidModules, self.optimization.is_some());
        if let Some(version) = self.spirv {
            compiler = compiler.spirv_version(version);
        }
        if matches!(self.debug_info, DebugInfo::NonSemantic | DebugInfo::NonSemanticWithSource) {
            compiler =
                compiler.invocation(command_line, std::env::current_dir().unwrap_or_default().display().to_string());
        }
        self.compiler = if self.link || self.preprocess {
            compiler.include_files(self.include_directories.iter().map(|name| Source::path_of(name).into_owned()))
        } else {
            compiler.includer(|_| Err("files are read only with `-l`, `-E`, `-V` or `-G`".into()))
        };
    }

    fn change(&mut self, change: impl FnOnce(Compiler) -> Compiler) {
        self.compiler = change(std::mem::take(&mut self.compiler));
    }

    fn rename_entry_point(&mut self) {
        match (self.entry_point.take(), self.source_entry_point.take()) {
            (Some(name), Some(source)) => self.change(|compiler| compiler.entry_point(name).source_entry_point(source)),
            (Some(name), None) if name != "main" => {
                self.idle.push("`-e` renames `main` only together with `--sep main`")
            }
            _ => {}
        }
    }

    fn use_vulkan(&mut self) {
        if !matches!(self.target, Some(Target::Vulkan(_))) {
            self.target = Some(Target::Vulkan(VulkanVersion::V1_0));
        }
    }

    /// Gives whether `flag` is one that stands alone.
    fn plain(&mut self, flag: &str) -> bool {
        match flag {
            "-h" | "--help" => self.query = Some(Query::Help),
            "-v" | "--version" => self.query = Some(Query::Version),
            "-dumpversion" | "-dumpfullversion" => self.query = Some(Query::BareVersion),
            "-c" => self.query = Some(Query::Limits),
            "-V" | "-V100" => self.use_vulkan(),
            "-G" | "-G100" => self.target = Some(Target::OpenGl),
            "-H" => {
                self.listing = true;
                self.target.get_or_insert(Target::Vulkan(VulkanVersion::V1_0));
            }
            "-E" => self.preprocess = true,
            "-l" => self.link = true,
            "-d" => self.change(|compiler| compiler.default_version(110, Profile::None)),
            "-g" if matches!(self.debug_info, DebugInfo::NonSemantic | DebugInfo::NonSemanticWithSource) => {}
            "-g" => self.debug_info = DebugInfo::Lines,
            "-g0" => self.debug_info = DebugInfo::Stripped,
            "-gV" => self.debug_info = DebugInfo::NonSemantic,
            "-gVS" => self.debug_info = DebugInfo::NonSemanticWithSource,
            "-O" => self.optimization = Some(Optimization::Speed),
            "-Os" => self.optimization = Some(Optimization::Size),
            "-Od" => self.optimization = None,
            "-q" => self.active_resources = true,
            "--reflect=json" => self.reflect_json = true,
            "-s" => self.silent = true,
            "-x" => self.hexadecimal = true,
            "--absolute-path" => self.absolute_paths = true,
            "--disassemble" => self.disassemble = true,
            "--error-column" => self.message_format.style.column = true,
            "--quiet" => self.quiet = true,
            "--spirv-dis" => self.assembly = true,
            "--spirv-val" => self.validate = true,
            "--stdin" => self.stdin = true,
            "-C" => self.cascade = true,
            // Messages are always given in full, and one thread is fast enough.
            "--enhanced-msgs" | "-t" => {}
            _ => return false,
        }
        true
    }

    fn with_value(&mut self, flag: &str, arguments: &mut Arguments) -> Result<(), Failure> {
        match flag {
            "-o" => self.output = Some(arguments.value(flag)?),
            "--depfile" => self.depfile = Some(arguments.value(flag)?),
            "--vn" | "--variable-name" => {
                self.variable_name = Some(arguments.value(flag)?);
                self.hexadecimal = true;
            }
            "-S" => self.stage = Some(stage_named(&arguments.value(flag)?)?),
            "--stage-macro" => self.stage_macros.push((stage_named(&arguments.value(flag)?)?, arguments.value(flag)?)),
            "-e" | "--entry-point" => self.entry_point = Some(arguments.value(flag)?),
            "--sep" | "--source-entrypoint" => self.source_entry_point = Some(arguments.value(flag)?),
            "--generator" => self.change_with(arguments.number(flag)?, Compiler::generator),
            "--uniform-base" => self.change_with(arguments.number(flag)?, Compiler::uniform_base),
            "--d" | "--define-macro" => self.define(&arguments.value(flag)?),
            "--u" | "--undef-macro" => self.change_with(arguments.value(flag)?, Compiler::undefine),
            "--p" | "--preamble-text" => self.change_with(arguments.value(flag)?, Compiler::preamble),
            "--client" => match arguments.value(flag)?.as_str() {
                "vulkan100" => self.use_vulkan(),
                "opengl100" => self.target = Some(Target::OpenGl),
                other => return Err(format!("`--client` takes `vulkan100` or `opengl100`, not `{other}`").into()),
            },
            "--sdub" | "--set-default-uniform-block" => {
                let name = arguments.value(flag)?;
                let set = arguments.number(flag)?;
                let binding = arguments.number(flag)?;
                self.change(|compiler| compiler.default_uniform_block(name, set, binding));
            }
            "--sacb" | "--set-atomic-counter-block" => {
                let name = arguments.value(flag)?;
                let set = arguments.number(flag)?;
                self.change(|compiler| compiler.atomic_counter_blocks(name, set));
            }
            "--sbs" | "--set-block-backing" | "--set-block-storage" => {
                let name = arguments.value(flag)?;
                let backing = match arguments.value(flag)?.as_str() {
                    "uniform" => Backing::Uniform,
                    "buffer" => Backing::Buffer,
                    "push_constant" => Backing::PushConstant,
                    other => {
                        return Err(
                            format!("`{flag}` takes `uniform`, `buffer` or `push_constant`, not `{other}`").into()
                        );
                    }
                };
                self.change(|compiler| compiler.block_backing(name, backing));
            }
            "--target-env" => self.target_environment(&arguments.value(flag)?)?,
            "--glsl-version" => self.force_version(&arguments.value(flag)?)?,
            "--rsb" | "--resource-set-binding" | "--resource-set-bindings" => self.resource_sets(flag, arguments)?,
            _ if flag == "--host" || flag.starts_with("--host=") => {
                self.compiler =
                    input::apply_host(std::mem::take(&mut self.compiler), flag, arguments, &mut self.host_files)?;
            }
            _ if flag.starts_with("-W") => self.compiler = warnings::apply(std::mem::take(&mut self.compiler), flag)?,
            _ if warnings::is_explain(flag) => {
                self.query = Some(Query::Explanation(warnings::explained(flag, arguments)?))
            }
            _ => return self.with_joined_value(flag, arguments),
        }
        Ok(())
    }

    fn with_joined_value(&mut self, flag: &str, arguments: &mut Arguments) -> Result<(), Failure> {
        let is_hlsl = matches!(flag, "-D" | "--fua")
            || ["--hlsl-", "-fhlsl", "--flatten-uniform"].iter().any(|it| flag.starts_with(it));
        match flag.split_at_checked(2).unwrap_or((flag, "")) {
            _ if is_hlsl => return Err(format!("`{flag}` is for HLSL, and glissa compiles only GLSL").into()),
            ("-i" | "-m", "") | ("--", "dump-builtin-symbols") => {
                return Err(format!("`{flag}` shows glslang's own workings, so glissa does not have it").into());
            }
            ("-D", definition) => self.define(definition),
            ("-U", _) => self.change_with(arguments.joined_value(flag, "-U")?, Compiler::undefine),
            ("-P", _) => self.change_with(arguments.joined_value(flag, "-P")?, Compiler::preamble),
            ("-I", _) => {
                self.include_directories.push(arguments.joined_value(flag, "-I").map(|name| arguments.file(name))?)
            }
            ("-u", pair) => {
                let pair = pair.split_once(':').and_then(|(name, location)| Some((name, number(location)?)));
                let (name, location) = pair.ok_or("write `-u` as `-uname:location`")?;
                self.change(|compiler| compiler.uniform_location(name, location));
            }
            _ => match flag.split_once('=') {
                Some(("--diagnostics", format)) => self.message_format.set(format)?,
                _ => return Err(format!("there is no option `{flag}`; `--help` lists them").into()),
            },
        }
        Ok(())
    }

    fn change_with<T>(&mut self, value: T, change: fn(Compiler, T) -> Compiler) {
        self.change(|compiler| change(compiler, value));
    }

    fn define(&mut self, definition: &str) {
        let (name, value) = definition.split_once('=').unwrap_or((definition, ""));
        self.change(|compiler| compiler.define(name, value));
    }

    fn target_environment(&mut self, word: &str) -> Result<(), Failure> {
        if let Some(version) = minor_version(word, "vulkan1.", &VulkanVersion::ALL) {
            self.target = Some(Target::Vulkan(version));
        } else if let Some(version) = minor_version(word, "spirv1.", &SpirvVersion::ALL) {
            self.spirv = Some(version);
        } else if word == "opengl" {
            self.target = Some(Target::OpenGl);
        } else {
            return Err(format!(
                "`--target-env` takes vulkan1.0 to vulkan1.4, spirv1.0 to spirv1.6 or opengl, not `{word}`"
            )
            .into());
        }
        Ok(())
    }

    fn force_version(&mut self, word: &str) -> Result<(), Failure> {
        const VERSIONS: &str = "100 110 120 130 140 150 300es 310es 320es 330 400 410 420 430 440 450 460";
        let version = VERSIONS.split(' ').find(|&known| known == word).and_then(|known| known[..3].parse().ok());
        let version = version.ok_or_else(|| format!("`--glsl-version` takes one of {VERSIONS}, not `{word}`"))?;
        self.change(|compiler| compiler.force_version(version, word.ends_with("es").then_some(Profile::Es)));
        Ok(())
    }

    /// `[stage] base`, or `[stage] base set base set …`
    fn shift(&mut self, kind: ResourceKind, flag: &str, arguments: &mut Arguments) -> Result<(), Failure> {
        let stage = arguments.next_if(Stage::from_suffix);
        let mut next = Some(arguments.number(flag)?);
        while let Some(base) = next {
            let set = arguments.next_if(number);
            self.change(|compiler| compiler.shift_bindings(kind, stage, set, base));
            next = set.and_then(|_| arguments.next_if(number));
        }
        Ok(())
    }

    /// `[stage] set`, or `[stage] register set binding …`
    fn resource_sets(&mut self, flag: &str, arguments: &mut Arguments) -> Result<(), Failure> {
        let stage = arguments.next_if(Stage::from_suffix);
        if let Some(set) = arguments.next_if(number) {
            self.change(|compiler| compiler.default_set(stage, set));
            return Ok(());
        }
        self.idle.push("the names after `--rsb` are those of HLSL registers, so they place nothing in GLSL");
        loop {
            let _register = arguments.value(flag)?;
            let _set = arguments.number(flag)?;
            let _binding = arguments.number(flag)?;
            let mut rest = arguments.rest();
            if rest.next().is_none_or(|word| word.starts_with('-')) || rest.next().and_then(number).is_none() {
                return Ok(());
            }
        }
    }

    fn check(&mut self) -> Result<(), Failure> {
        self.link |= self.target.is_some() || self.compiler.chosen_host().is_some() && !self.preprocess;
        self.stage = self.stage.or(self.stage_macros.first().map(|row| row.0));
        let makes_modules = self.target.is_some();
        let is_identifier = |name: &String| {
            !name.starts_with(|it: char| it.is_ascii_digit())
                && !name.is_empty()
                && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
        };
        let problems = [
            (self.preprocess && self.link, "`-E` cannot be used with `-l`, `-V` or `-G`"),
            (self.output.is_some() && !makes_modules, "`-o` needs `-V` or `-G`, since nothing else writes a file"),
            (self.spirv.is_some() && !makes_modules, "a version of SPIR-V needs `-V` or `-G` as well"),
            ((self.active_resources || self.reflect_json) && !self.link, "reflection needs `-l`, `-V` or `-G`"),
            (
                self.source_entry_point.is_some() && self.entry_point.is_none(),
                "`--sep` needs `-e` to give the new name",
            ),
            (self.output.is_some() && self.stage_macros.len() > 1, "`-o` cannot name the modules of several stages"),
            (self.stdin && self.stage.is_none(), "`--stdin` needs `-S` to give the stage"),
            (
                self.stdin && self.files.iter().any(|file| !file.ends_with(".conf")),
                "`--stdin` cannot be used with shader files",
            ),
            (!self.variable_name.iter().all(is_identifier), "`--vn` needs a name that is an identifier in C"),
        ];
        problems.iter().find(|row| row.0 && self.query.is_none()).map_or(Ok(()), |row| Err(row.1.into()))
    }
}

/// The shaders that the command line would compile.
pub(crate) fn builds(arguments: Arguments) -> Result<Vec<Build>, Failure> {
    let mut flags = Flags::parse(arguments)?;
    let limits = flags.read_limits()?;
    flags.configure(limits, String::new());
    let mut builds = Vec::new();
    for name in &flags.files {
        if flags.stage_macros.is_empty() {
            builds.push(Build::new(&flags.compiler, name, flags.stage, flags.link));
        }
        for (stage, stage_macro) in &flags.stage_macros {
            builds.push(Build::new(&flags.compiler.clone().define(stage_macro, ""), name, Some(*stage), flags.link));
        }
    }
    Ok(builds)
}
