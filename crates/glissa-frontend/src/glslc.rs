//! Reads glslc's flags.

use glissa::{
    Compiler, DebugInfo, Heading, Limits, Optimization, Profile, ResourceKind, Source, SpirvVersion, Stage, Switch,
    Target, VulkanVersion,
};

use crate::arguments::{Arguments, c_number, minor_version, number};
use crate::builds::Build;
use crate::{Failure, MessageFormat, input, warnings};

/// Something to print in place of compiling.
#[derive(Clone, Copy)]
pub enum Query {
    Help,
    Version,
    Limits,
    /// The page of a bug check.
    Explanation(glissa::Check),
}

/// How far to go. A later variant overrides an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Product {
    /// One module, in `a.spv`.
    #[default]
    Program,
    Modules,
    Assembly,
    Text,
    Dependencies,
}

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
    pub limit_files: Vec<String>,
    /// The files that `--host` names.
    pub host_files: Vec<String>,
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
    let long = ["vertex", "tesscontrol", "tesseval", "geometry", "fragment", "compute"];
    long.iter().zip(Stage::ALL).find(|row| *row.0 == word).map(|row| row.1).or_else(|| Stage::from_suffix(word))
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
        let limits = std::mem::take(&mut flags.limits);
        let directories = std::mem::take(&mut flags.include_directories);
        let optimizes = flags.optimization.is_some();
        flags.change(|compiler| {
            compiler
                .set(Switch::RequireValidModules, optimizes)
                .hint_wording(crate::hints::for_glslc)
                .limits(limits.without_language_settings())
                .include_files(directories.iter().map(|name| Source::path_of(name).into_owned()))
        });
        if flags.emits_wgsl {
            flags.change(Compiler::for_wgsl);
        }
        flags.check()?;
        Ok(flags)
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
            "-E" | "-M" | "-MM" => {
                self.product = self.product.max(if flag == "-E" { Product::Text } else { Product::Dependencies });
                self.change(|compiler| compiler.enable(Switch::NoWarnings));
            }
            "-MD" => self.writes_dependencies = true,
            "-MF" => self.dependency_file = Some(arguments.value(flag)?),
            "-MT" => self.dependency_target = Some(arguments.value(flag)?),
            "-O" => self.optimization = Some(Optimization::Speed),
            "-Os" => self.optimization = Some(Optimization::Size),
            "-O0" => self.optimization = None,
            "-g" => self.change(|compiler| compiler.debug_info(DebugInfo::Lines)),
            "-gV" | "-gVS" => {
                let level = if flag == "-gV" { DebugInfo::NonSemantic } else { DebugInfo::NonSemanticWithSource };
                self.change(|compiler| compiler.debug_info(level));
            }
            "--watch" => self.watches = true,
            "--reflect=json" => self.reflects = true,
            "-flimit-file" => {
                let path = arguments.value(flag).map(|name| arguments.file(name))?;
                self.limits.apply(&input::read_text(&path)?)?;
                self.limit_files.push(path);
            }
            _ if flag.starts_with("-fhlsl") || flag == "-fresource-set-binding" => {
                return Err(format!("`{flag}` is for HLSL, and glissa compiles only GLSL").into());
            }
            _ if flag == "--host" || flag.starts_with("--host=") => {
                self.compiler =
                    input::apply_host(std::mem::take(&mut self.compiler), flag, arguments, &mut self.host_files)?;
            }
            _ if flag.starts_with("-W") => self.compiler = warnings::apply(std::mem::take(&mut self.compiler), flag)?,
            _ if warnings::is_explain(flag) => {
                self.query = Some(Query::Explanation(warnings::explained(flag, arguments)?))
            }
            _ if flag.starts_with("-o") => self.output = Some(arguments.joined_value(flag, "-o")?),
            _ if flag.starts_with("-I") => {
                self.include_directories.push(arguments.joined_value(flag, "-I").map(|name| arguments.file(name))?)
            }
            _ if flag.starts_with("-D") => {
                let definition = arguments.joined_value(flag, "-D")?;
                let (name, value) = definition.split_once('=').unwrap_or((&definition, ""));
                if name.starts_with("GL_") {
                    return Err(
                        format!("`{name}` cannot be defined, since names that begin with `GL_` are reserved").into()
                    );
                }
                self.change(|compiler| compiler.define(name, value));
            }
            _ if flag.starts_with("-x") => match arguments.joined_value(flag, "-x")?.as_str() {
                "glsl" => {}
                other => return Err(format!("glissa compiles only GLSL, so `-x` cannot be `{other}`").into()),
            },
            _ => {
                let unknown = || Failure(format!("there is no option `{flag}`; `--help` lists them"));
                let (name, value) = flag.split_once('=').ok_or_else(unknown)?;
                return self.setting(name, value)?.ok_or_else(|| {
                    format!("`{flag}` is not understood; `--help` lists the options and their values").into()
                });
            }
        }
        Ok(())
    }

    /// `name=value`. Gives nothing if either is unknown.
    fn setting(&mut self, name: &str, value: &str) -> Result<Option<()>, Failure> {
        Ok(match name {
            "-flimit" => Some(self.limits.apply(value)?),
            "--diagnostics" => Some(self.message_format.set(value)?),
            // It names the entry point of HLSL. That of GLSL is `main` whatever it says.
            "-fentry-point" => Some(()),
            "-fmax-id-bound" => c_number(value).map(|bound| self.id_bound = Some(bound)),
            "--generator" => number(value).map(|word| self.change(|compiler| compiler.generator(word))),
            "-fshader-stage" => stage_named(value).map(|stage| self.stage = Some(stage)),
            "--emit" => matches!(value, "wgsl" | "spirv").then(|| self.emits_wgsl = value == "wgsl"),
            "-mfmt" => {
                let formats = [("bin", Format::Binary), ("num", Format::Numbers), ("c", Format::C)];
                formats.iter().find(|row| row.0 == value).map(|row| self.format = Some(row.1))
            }
            "-std" => version(value)
                .map(|(version, profile)| self.change(|compiler| compiler.force_version(version, Some(profile)))),
            "--target-spv" => minor_version(value, "spv1.", &SpirvVersion::ALL)
                .map(|version| self.change(|compiler| compiler.spirv_version(version))),
            "--target-env" => {
                let target = match value {
                    "vulkan" => Some(Target::Vulkan(VulkanVersion::V1_0)),
                    "opengl" | "opengl4.5" => Some(Target::OpenGl),
                    _ => minor_version(value, "vulkan1.", &VulkanVersion::ALL).map(Target::Vulkan),
                };
                target.map(|target| self.change(|compiler| compiler.target(target)))
            }
            _ => None,
        })
    }

    fn check(&self) -> Result<(), Failure> {
        let several = self.inputs.len() > 1;
        let lists_dependencies = self.writes_dependencies || self.product == Product::Dependencies;
        let names_dependencies = self.dependency_file.is_some() || self.dependency_target.is_some();
        let problems = [
            (self.inputs.is_empty(), "no input files"),
            (
                several && self.product == Product::Program,
                "several files cannot be linked; pass `-c` to compile each alone",
            ),
            (
                several && self.output.is_some() && self.product < Product::Text,
                "`-o` cannot name the outputs of several files",
            ),
            (
                self.reflects && self.output.as_deref() == Some("-"),
                "`--reflect=json` and `-o -` cannot share standard output",
            ),
            (
                self.reflects && self.product >= Product::Text,
                "`--reflect=json` needs a compile, which `-E` and `-M` leave out",
            ),
            (
                self.watches && (self.product >= Product::Text || self.inputs.iter().any(|input| input.path == "-")),
                "`--watch` compiles files, so it cannot go with `-`, `-E` or `-M`",
            ),
            (self.watches && self.message_format.sarif, "`--watch` never ends, so it cannot write a SARIF log"),
            (names_dependencies && !lists_dependencies, "`-MF` and `-MT` need `-M` or `-MD`"),
            (names_dependencies && several, "`-MF` and `-MT` are for one input file"),
            (
                self.writes_dependencies && self.product == Product::Dependencies,
                "`-M` and `-MD` cannot be used together",
            ),
            (
                self.format.is_some() && self.product > Product::Modules,
                "`-mfmt` is for modules, and not for `-S`, `-E` or `-M`",
            ),
            (
                self.emits_wgsl && (self.format.is_some() || matches!(self.product, Product::Assembly | Product::Text)),
                "`--emit=wgsl` cannot go with `-S`, `-E` or `-mfmt`",
            ),
        ];
        problems.iter().find(|row| row.0 && self.query.is_none()).map_or(Ok(()), |row| Err(row.1.into()))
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
pub(crate) fn builds(arguments: Arguments) -> Result<Vec<Build>, Failure> {
    let flags = Flags::parse(arguments)?;
    let shaders =
        flags.inputs.iter().filter(|input| !input.path.ends_with(".spvasm") && !input.path.ends_with(".hlsl"));
    Ok(shaders.map(|input| Build::new(&flags.compiler, &input.path, input.stage, true)).collect())
}
