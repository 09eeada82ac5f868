//! Reads glslang's flags.

mod names;
mod placement;

use glissa::reflect::ListingOption;
use glissa::{
    Compiler, DebugInfo, Limits, Optimization, Profile, Source, SpirvVersion, Stage, Switch, Target, VulkanVersion,
};

use self::names::{listing_option, shifted_kind, stage_named, switch};
use crate::arguments::{Arguments, is_long, minor_version};
use crate::builds::Build;
use crate::shared::{self, EXPLAIN, HOST};
use crate::{Failure, MessageFormat, Query, SettingsFiles};

/// The end of a message about an unknown stage.
pub const STAGES: &str =
    "the stages are vert, tesc, tese, geom, frag, comp, task, mesh, rgen, rint, rahit, rchit, rmiss and rcall";

#[derive(Default)]
pub struct Flags {
    pub compiler: Compiler,
    pub query: Option<Query>,
    pub files: Vec<String>,
    pub settings_files: SettingsFiles,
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
    /// Print no names of files.
    pub quiet: bool,
    /// Print no messages.
    pub silent: bool,
    /// With `-E`, report the errors after the first too.
    pub cascade: bool,
    /// A warning for each flag that was given and has no effect, here as in glslang.
    pub warnings: Vec<&'static str>,
    entry_point: Option<String>,
    source_entry_point: Option<String>,
}

impl Flags {
    pub fn parse(mut arguments: Arguments) -> Result<Flags, Failure> {
        let mut flags = Flags::default();
        while let Some(word) = arguments.next() {
            if !word.starts_with('-') {
                flags.files.push(arguments.file(word));
                continue;
            }
            // glslang ignores the case of a long flag. The value of `--host=` may be a path, and must keep its own.
            let flag = if word.starts_with("--") && !is_long(&word, HOST) { word.to_ascii_lowercase() } else { word };
            if let Some(switch) = switch(&flag) {
                flags.change(|compiler| compiler.enable(switch));
            } else if let Some(kind) = shifted_kind(&flag) {
                flags.shift(kind, &flag, &mut arguments)?;
            } else if let Some(option) = listing_option(&flag) {
                flags.listing_options.push(option);
            } else if !flags.without_value(&flag) {
                flags.with_value(&flag, &mut arguments)?;
            }
        }
        // A target or a host implies linking, and the first `--stage-macro` stands in for `-S`.
        flags.link |= flags.target.is_some() || flags.compiler.chosen_host().is_some() && !flags.preprocess;
        flags.stage = flags.stage.or(flags.stage_macros.first().map(|&(stage, _)| stage));
        if flags.query.is_none() {
            flags.check()?;
        }
        flags.rename_entry_point();
        Ok(flags)
    }

    /// Takes the `.conf` files out of `files`, and gives the limits of the last.
    pub fn read_limits(&mut self) -> Result<Limits, Failure> {
        let mut limits = Limits::default();
        for path in self.files.extract_if(.., |path| path.ends_with(".conf")) {
            let text = self.settings_files.read(&path)?;
            limits = Limits::from_conf(&text).map_err(|problem| format!("{path}: {problem}"))?;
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
                self.warnings.push("`-e` renames `main` only together with `--sep main`")
            }
            _ => {}
        }
    }

    fn use_vulkan(&mut self) {
        if !matches!(self.target, Some(Target::Vulkan(_))) {
            self.target = Some(Target::Vulkan(VulkanVersion::V1_0));
        }
    }

    /// Applies a flag that takes no value. Gives false for any other.
    fn without_value(&mut self, flag: &str) -> bool {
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
            "--sdub" | "--set-default-uniform-block" => self.default_uniform_block(flag, arguments)?,
            "--sacb" | "--set-atomic-counter-block" => self.atomic_counter_blocks(flag, arguments)?,
            "--sbs" | "--set-block-backing" | "--set-block-storage" => self.block_backing(flag, arguments)?,
            "--target-env" => self.target_environment(&arguments.value(flag)?)?,
            "--glsl-version" => self.force_version(&arguments.value(flag)?)?,
            "--rsb" | "--resource-set-binding" | "--resource-set-bindings" => self.resource_sets(flag, arguments)?,
            _ if is_long(flag, HOST) => {
                let host = shared::host(flag, arguments, self.compiler.chosen_host(), &mut self.settings_files)?;
                self.change_with(host, Compiler::host);
            }
            _ if is_long(flag, EXPLAIN) => self.query = Some(shared::explanation(flag, arguments)?),
            _ if flag.starts_with("-W") => {
                self.compiler = shared::with_warning(std::mem::take(&mut self.compiler), flag)?;
            }
            _ => return self.with_joined_value(flag, arguments),
        }
        Ok(())
    }

    fn with_joined_value(&mut self, flag: &str, arguments: &mut Arguments) -> Result<(), Failure> {
        // `-D` alone says that the input is HLSL.
        let is_hlsl = matches!(flag, "-D" | "--fua")
            || ["--hlsl-", "-fhlsl", "--flatten-uniform"].iter().any(|it| flag.starts_with(it));
        match flag.split_at_checked(2).unwrap_or((flag, "")) {
            _ if is_hlsl => return Err(shared::hlsl_option(flag)),
            ("-i" | "-m", "") | ("--", "dump-builtin-symbols") => {
                return Err(format!("`{flag}` shows glslang's own workings, so glissa does not have it").into());
            }
            ("-D", definition) => self.define(definition),
            ("-U", _) => self.change_with(arguments.joined_value(flag, "-U")?, Compiler::undefine),
            ("-P", _) => self.change_with(arguments.joined_value(flag, "-P")?, Compiler::preamble),
            ("-I", _) => {
                let name = arguments.joined_value(flag, "-I")?;
                self.include_directories.push(arguments.file(name));
            }
            ("-u", pair) => self.uniform_location(pair)?,
            _ if let Some(format) = flag.strip_prefix("--diagnostics=") => self.message_format.set(format)?,
            _ => return Err(shared::unknown_option(flag)),
        }
        Ok(())
    }

    fn change_with<T>(&mut self, value: T, change: fn(Compiler, T) -> Compiler) {
        self.change(|compiler| change(compiler, value));
    }

    fn define(&mut self, definition: &str) {
        let (name, value) = shared::split_definition(definition);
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

    fn check(&self) -> Result<(), Failure> {
        let makes_modules = self.target.is_some();
        let lacks_new_name = self.source_entry_point.is_some() && self.entry_point.is_none();
        let has_shader_files = self.files.iter().any(|file| !file.ends_with(".conf"));
        let has_bad_name = self.variable_name.as_deref().is_some_and(|name| !is_c_identifier(name));
        shared::refuse_conflicts(&[
            (self.preprocess && self.link, "`-E` cannot be used with `-l`, `-V` or `-G`"),
            (self.output.is_some() && !makes_modules, "`-o` needs `-V` or `-G`, since nothing else writes a file"),
            (self.spirv.is_some() && !makes_modules, "a version of SPIR-V needs `-V` or `-G` as well"),
            ((self.active_resources || self.reflect_json) && !self.link, "reflection needs `-l`, `-V` or `-G`"),
            (lacks_new_name, "`--sep` needs `-e` to give the new name"),
            (self.output.is_some() && self.stage_macros.len() > 1, "`-o` cannot name the modules of several stages"),
            (self.stdin && self.stage.is_none(), "`--stdin` needs `-S` to give the stage"),
            (self.stdin && has_shader_files, "`--stdin` cannot be used with shader files"),
            (has_bad_name, "`--vn` needs a name that is an identifier in C"),
        ])
    }
}

fn is_c_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
}

/// The shaders that the command line would compile.
pub(crate) fn builds(arguments: Arguments) -> Result<Vec<Build>, Failure> {
    let mut flags = Flags::parse(arguments)?;
    let limits = flags.read_limits()?;
    flags.configure(limits, String::new());
    let mut builds = Vec::new();
    for name in &flags.files {
        let build = |compiler, stage| Build {
            compiler,
            path: Source::path_of(name).into(),
            stage,
            is_linked: flags.link,
            settings: flags.settings_files.stamps().clone(),
        };
        if flags.stage_macros.is_empty() {
            builds.push(build(flags.compiler.clone(), flags.stage));
        }
        for (stage, stage_macro) in &flags.stage_macros {
            builds.push(build(flags.compiler.clone().define(stage_macro, ""), Some(*stage)));
        }
    }
    Ok(builds)
}
