//! Reads glslc's flags.

use glissa::{
    Compiler, DebugInfo, Heading, Limits, Optimization, Profile, ResourceKind, Source, SpirvVersion, Stage, Switch,
    Target, VulkanVersion,
};

use crate::arguments::{Arguments, c_number, is_long, minor_version, number};
use crate::builds::Build;
use crate::shared::{self, EXPLAIN, HOST};
use crate::{Failure, MessageFormat, Notation, Query, SettingsFiles};

/// What the command makes. If the flags ask for several, the one that comes last here wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Product {
    /// One module, in `a.spv`.
    #[default]
    Program,
    /// `-c`
    Modules,
    /// `-S`
    Assembly,
    /// `-E`
    Text,
    /// `-M`
    Dependencies,
}

impl Product {
    pub fn only_preprocesses(self) -> bool {
        matches!(self, Product::Text | Product::Dependencies)
    }

    /// Whether it is a module in words, which `-mfmt` can write in several ways.
    pub fn is_binary(self) -> bool {
        matches!(self, Product::Program | Product::Modules)
    }
}

/// The value of `-mfmt`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Binary,
    Numbers,
    C,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Input {
    pub path: String,
    /// From the last `-fshader-stage` before it.
    pub stage: Option<Stage>,
}

impl Input {
    pub fn is_assembly(&self) -> bool {
        self.stage.is_none() && self.path.ends_with(".spvasm")
    }

    pub fn is_module(&self) -> bool {
        self.stage.is_none() && self.path.ends_with(".spv")
    }
}

#[derive(Clone, Default)]
pub struct Flags {
    pub compiler: Compiler,
    pub query: Option<Query>,
    pub inputs: Vec<Input>,
    pub settings_files: SettingsFiles,
    pub product: Product,
    pub format: Option<Format>,
    pub output: Option<String>,
    pub writes_dependencies: bool,
    pub dependency_file: Option<String>,
    pub dependency_target: Option<String>,
    pub optimization: Option<Optimization>,
    pub id_bound: Option<u32>,
    /// Whether each module is written as WGSL.
    pub emits_wgsl: bool,
    pub reflects: bool,
    pub watches: bool,
    pub message_format: MessageFormat,
    stage: Option<Stage>,
    limits: Limits,
    include_directories: Vec<String>,
}

fn stage_named(word: &str) -> Option<Stage> {
    Some(match word {
        "vertex" => Stage::Vertex,
        "tesscontrol" => Stage::TessControl,
        "tesseval" => Stage::TessEvaluation,
        "geometry" => Stage::Geometry,
        "fragment" => Stage::Fragment,
        "compute" => Stage::Compute,
        _ => return Stage::from_suffix(word),
    })
}

fn format_named(word: &str) -> Option<Format> {
    Some(match word {
        "bin" => Format::Binary,
        "num" => Format::Numbers,
        "c" => Format::C,
        _ => return None,
    })
}

fn target_named(word: &str) -> Option<Target> {
    match word {
        "vulkan" => Some(Target::Vulkan(VulkanVersion::V1_0)),
        "opengl" | "opengl4.5" => Some(Target::OpenGl),
        _ => minor_version(word, "vulkan1.", &VulkanVersion::ALL).map(Target::Vulkan),
    }
}

fn switch(flag: &str) -> Option<Switch> {
    Some(match flag {
        "-fauto-bind-uniforms" => Switch::AutoBindings,
        "-fauto-map-locations" => Switch::AutoLocations,
        "-fauto-combined-image-sampler" => Switch::AutoSampledTextures,
        "-finvert-y" => Switch::InvertY,
        "-fhlsl-offsets" => Switch::HlslOffsets,
        "-fnan-clamp" => Switch::NanClamp,
        "-fpreserve-bindings" => Switch::PreserveBindings,
        "-fpreserve-interface" => Switch::PreserveInterface,
        "-w" => Switch::NoWarnings,
        "--legacy" => Switch::Legacy,
        _ => return None,
    })
}

fn shifted_kind(flag: &str) -> Option<ResourceKind> {
    Some(match flag.strip_prefix("-f")?.strip_suffix("-binding-base")? {
        "sampler" => ResourceKind::Sampler,
        "texture" => ResourceKind::Texture,
        "image" => ResourceKind::Image,
        "ubo" | "cbuffer" => ResourceKind::UniformBuffer,
        "ssbo" => ResourceKind::StorageBuffer,
        "uav" => ResourceKind::UnorderedAccess,
        _ => return None,
    })
}

impl Flags {
    pub fn parse(mut arguments: Arguments) -> Result<Flags, Failure> {
        let mut flags = Flags { compiler: Compiler::shaderc(), limits: Limits::shaderc(), ..Flags::default() };
        flags.message_format.style.heading = Heading::Glslc;
        while let Some(word) = arguments.next() {
            if word == "-" || !word.starts_with('-') {
                flags.inputs.push(Input { path: arguments.file(word), stage: flags.stage });
            } else if let Some(switch) = switch(&word) {
                flags.change(|compiler| compiler.enable(switch));
            } else if let Some(kind) = shifted_kind(&word) {
                let stage = arguments.next_if(stage_named);
                let base = arguments.value(&word)?;
                let base = c_number(&base).ok_or_else(|| format!("`{word}` needs a number, not `{base}`"))?;
                flags.change(|compiler| compiler.shift_bindings(kind, stage, None, base));
            } else {
                flags.flag(&word, &mut arguments)?;
            }
        }
        flags.configure();
        if flags.query.is_none() {
            flags.check()?;
        }
        Ok(flags)
    }

    /// Gives the compiler what several flags add up to.
    fn configure(&mut self) {
        let limits = std::mem::take(&mut self.limits);
        let directories = std::mem::take(&mut self.include_directories);
        self.compiler = std::mem::take(&mut self.compiler)
            .set(Switch::RequireValidModules, self.optimization.is_some())
            .hint_wording(crate::hints::for_glslc)
            .limits(limits.without_language_settings())
            .include_files(directories.iter().map(|name| Source::path_of(name).into_owned()));
        if self.product.only_preprocesses() {
            self.change(|compiler| compiler.enable(Switch::NoWarnings));
        }
        if self.emits_wgsl {
            self.change(Compiler::for_wgsl);
        }
    }

    fn change(&mut self, change: impl FnOnce(Compiler) -> Compiler) {
        self.compiler = change(std::mem::take(&mut self.compiler));
    }

    fn flag(&mut self, flag: &str, arguments: &mut Arguments) -> Result<(), Failure> {
        match flag {
            "-h" | "--help" => self.query = Some(Query::Help),
            "--version" => self.query = Some(Query::Version),
            "--show-limits" => self.query = Some(Query::Limits),
            "-c" => self.product = self.product.max(Product::Modules),
            "-S" => self.product = self.product.max(Product::Assembly),
            "-E" => self.product = self.product.max(Product::Text),
            "-M" | "-MM" => self.product = Product::Dependencies,
            "-MD" => self.writes_dependencies = true,
            "-MF" => self.dependency_file = Some(arguments.value(flag)?),
            "-MT" => self.dependency_target = Some(arguments.value(flag)?),
            "-O" => self.optimization = Some(Optimization::Speed),
            "-Os" => self.optimization = Some(Optimization::Size),
            "-O0" => self.optimization = None,
            "-g" => self.change(|compiler| compiler.debug_info(DebugInfo::Lines)),
            "-gV" => self.change(|compiler| compiler.debug_info(DebugInfo::NonSemantic)),
            "-gVS" => self.change(|compiler| compiler.debug_info(DebugInfo::NonSemanticWithSource)),
            "--watch" => self.watches = true,
            "--reflect=json" => self.reflects = true,
            "-flimit-file" => {
                let name = arguments.value(flag)?;
                self.read_limits(arguments.file(name))?;
            }
            _ => return self.with_joined_value(flag, arguments),
        }
        Ok(())
    }

    fn read_limits(&mut self, path: String) -> Result<(), Failure> {
        let text = self.settings_files.read(&path)?;
        self.limits.apply(&text).map_err(|problem| format!("{path}: {problem}").into())
    }

    fn with_joined_value(&mut self, flag: &str, arguments: &mut Arguments) -> Result<(), Failure> {
        match flag.get(..2).unwrap_or(flag) {
            _ if flag.starts_with("-fhlsl") || flag == "-fresource-set-binding" => {
                return Err(shared::hlsl_option(flag));
            }
            _ if is_long(flag, HOST) => {
                let host = shared::host(flag, arguments, self.compiler.chosen_host(), &mut self.settings_files)?;
                self.change(|compiler| compiler.host(host));
            }
            _ if is_long(flag, EXPLAIN) => self.query = Some(shared::explanation(flag, arguments)?),
            "-W" => self.compiler = shared::with_warning(std::mem::take(&mut self.compiler), flag)?,
            "-o" => self.output = Some(arguments.joined_value(flag, "-o")?),
            "-I" => {
                let name = arguments.joined_value(flag, "-I")?;
                self.include_directories.push(arguments.file(name));
            }
            "-D" => self.define(&arguments.joined_value(flag, "-D")?)?,
            "-x" => match arguments.joined_value(flag, "-x")?.as_str() {
                "glsl" => {}
                other => return Err(format!("glissa compiles only GLSL, so `-x` cannot be `{other}`").into()),
            },
            _ => return self.setting(flag),
        }
        Ok(())
    }

    fn define(&mut self, definition: &str) -> Result<(), Failure> {
        let (name, value) = shared::split_definition(definition);
        if name.starts_with("GL_") {
            return Err(format!("`{name}` cannot be defined, since names that begin with `GL_` are reserved").into());
        }
        self.change(|compiler| compiler.define(name, value));
        Ok(())
    }

    /// Applies a flag of the form `name=value`.
    fn setting(&mut self, flag: &str) -> Result<(), Failure> {
        let (name, value) = flag.split_once('=').ok_or_else(|| bare_option(flag))?;
        match name {
            "-flimit" => self.limits.apply(value)?,
            "--diagnostics" => self.message_format.set(value)?,
            // It names the entry point of HLSL. That of GLSL is `main` whatever it says.
            "-fentry-point" => {}
            "-fmax-id-bound" if let Some(bound) = c_number(value) => self.id_bound = Some(bound),
            "-fshader-stage" if let Some(stage) = stage_named(value) => self.stage = Some(stage),
            "-mfmt" if let Some(format) = format_named(value) => self.format = Some(format),
            "--emit" if matches!(value, "wgsl" | "spirv") => self.emits_wgsl = value == "wgsl",
            "--generator" if let Some(word) = number(value) => self.change(|compiler| compiler.generator(word)),
            "--target-env" if let Some(target) = target_named(value) => self.change(|compiler| compiler.target(target)),
            "--target-spv" if let Some(version) = minor_version(value, "spv1.", &SpirvVersion::ALL) => {
                self.change(|compiler| compiler.spirv_version(version));
            }
            "-std" if let Some((version, profile)) = version(value) => {
                self.change(|compiler| compiler.force_version(version, Some(profile)));
            }
            _ => return Err(format!("`{flag}` is not understood; `--help` lists the options and their values").into()),
        }
        Ok(())
    }

    fn check(&self) -> Result<(), Failure> {
        let several = self.inputs.len() > 1;
        let links = self.product == Product::Program;
        let compiles = !self.product.only_preprocesses();
        let reads_stdin = self.inputs.iter().any(|input| input.path == "-");
        let writes_stdout = self.output.as_deref() == Some("-");
        // For WGSL, there is what WebGPU needs to know of any module.
        let lacks_reflection = self.inputs.iter().any(Input::is_assembly) && !self.emits_wgsl;
        let writes_sarif = self.message_format.notation == Notation::Sarif;
        let prints_rules = self.product == Product::Dependencies;
        let names_rule = self.dependency_file.is_some() || self.dependency_target.is_some();
        let has_other_form = self.format.is_some() || matches!(self.product, Product::Assembly | Product::Text);
        shared::refuse_conflicts(&[
            (self.inputs.is_empty(), "no input files"),
            (several && links, "several files cannot be linked; pass `-c` to compile each alone"),
            (several && self.output.is_some() && compiles, "`-o` cannot name the outputs of several files"),
            (self.reflects && writes_stdout, "`--reflect=json` and `-o -` cannot share standard output"),
            (self.reflects && !compiles, "`--reflect=json` needs a compile, which `-E` and `-M` leave out"),
            (self.reflects && lacks_reflection, "`--reflect=json` describes GLSL, and not a `.spvasm` file"),
            (
                self.watches && (!compiles || reads_stdin),
                "`--watch` compiles files, so it cannot go with `-`, `-E` or `-M`",
            ),
            (self.watches && writes_sarif, "`--watch` never ends, so it cannot write a SARIF log"),
            (names_rule && !self.writes_dependencies && !prints_rules, "`-MF` and `-MT` need `-M` or `-MD`"),
            (names_rule && several, "`-MF` and `-MT` are for one input file"),
            (self.writes_dependencies && prints_rules, "`-M` and `-MD` cannot be used together"),
            (
                self.format.is_some() && !self.product.is_binary(),
                "`-mfmt` is for modules, and not for `-S`, `-E` or `-M`",
            ),
            (self.emits_wgsl && has_other_form, "`--emit=wgsl` cannot go with `-S`, `-E` or `-mfmt`"),
        ])
    }
}

/// The error for a flag that is none of those without a value. `--target-env vulkan1.2` is a habit from glslang.
fn bare_option(flag: &str) -> Failure {
    match flag {
        "-flimit" | "--diagnostics" | "-fentry-point" | "-fmax-id-bound" | "-fshader-stage" | "-mfmt" | "--emit"
        | "--generator" | "--target-env" | "--target-spv" | "-std" | "--reflect" => {
            format!("`{flag}` needs a value, joined to it with `=`").into()
        }
        _ => shared::unknown_option(flag),
    }
}

/// `450`, `450core`, `310es` and the like.
fn version(word: &str) -> Option<(u16, Profile)> {
    let (number, name) = word.split_at_checked(3)?;
    let profile =
        [Profile::None, Profile::Core, Profile::Compatibility, Profile::Es].into_iter().find(|it| it.name() == name)?;
    Some((number.parse().ok()?, profile))
}

/// The shaders that the command line would compile.
pub(crate) fn builds(flags: &Flags) -> Vec<Build> {
    let is_glsl = |input: &&Input| !input.is_assembly() && !input.is_module() && !input.path.ends_with(".hlsl");
    let build = |input: &Input| Build {
        compiler: flags.compiler.clone(),
        path: Source::path_of(&input.path).into(),
        stage: input.stage,
        is_linked: true,
        settings: flags.settings_files.stamps().clone(),
    };
    flags.inputs.iter().filter(is_glsl).map(build).collect()
}
